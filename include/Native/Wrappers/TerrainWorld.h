// The hand-written half of Native/TerrainWorld.h. Include that header, not this one.
#pragma once

/// The enumerator's name, for logs.
inline const char* NameOf(EVectorLevel Level) { return orrery_vector_level_name(Level); }

/// Editable ground. Any thread may call it: edits take the world's lock, and queries never wait.
/// It is empty until `Create`, and must not be moved or destroyed while another thread is calling it.
class FTerrainWorld {
public:
    FTerrainWorld() = default;
    FTerrainWorld(const FTerrainWorld&) = delete;
    FTerrainWorld(FTerrainWorld&& Other) noexcept { *this = static_cast<FTerrainWorld&&>(Other); }
    FTerrainWorld& operator=(const FTerrainWorld&) = delete;
    FTerrainWorld& operator=(FTerrainWorld&& Other) noexcept {
        if (this != &Other) {
            Handle = static_cast<FHandle&&>(Other.Handle);
            Masks.Adopt(Other.Masks.Slot);
            Other.Masks.Slot = nullptr;
        }
        return *this;
    }
    ~FTerrainWorld() = default;

    /// Makes a world from (CellsX + 1) * (CellsY + 1) heights, row by row. Null heights give flat ground at 0.
    static ETerrainStatus Create(const FTerrainGrid& Grid, const int32_t* Heights_mm, FTerrainWorld& Out) {
        return Create(Grid, Heights_mm, FTerrainWorldOptions{}, Out);
    }

    static ETerrainStatus Create(const FTerrainGrid& Grid, const int32_t* Heights_mm,
                                 const FTerrainWorldOptions& Options, FTerrainWorld& Out) {
        const FTerrainGridRecord Record = OrreryGridRecord(Grid);
        return Out.CreateWith(
            [&](const OrreryWorld** Made) { return orrery_world_create_abi2(&Record, Heights_mm, &Options, Made); });
    }

    /// Calls `Make`, which wraps a C function, and takes ownership of the world that it makes if it succeeds.
    template <typename TMake> ETerrainStatus CreateWith(TMake Make) {
        const ETerrainStatus Status = Handle.Replace(Make);
        if (Status == ETerrainStatus::Ok) {
            Masks.Adopt(orrery_world_masks(Native()));
        }
        return Status;
    }

    /// What the C functions take. Null if this world is empty.
    const OrreryWorld* Native() const { return Handle.Get(); }

    /// The newest snapshot.
    FGroundQuery Query() const { return FGroundQuery(orrery_world_query(Native())); }

    /// The masks that this world's brushes may name. `Create` starts it empty.
    FBrushMaskRegistry& BrushMasks() { return Masks; }
    const FBrushMaskRegistry& BrushMasks() const { return Masks; }

    /// Checks and applies a command of any kind, as one publish. Without limits no guard applies, but the command
    /// must still be well formed and within the world's fixed limits.
    ESculptRefusal ApplyBrush(const FSculptCommand& Command, const FSculptLimits* Limits = nullptr) {
        return orrery_world_apply_brush(Native(), &Command, Limits, nullptr);
    }

    /// The same, and what the command moved.
    ESculptRefusal ApplyBrush(const FSculptCommand& Command, const FSculptLimits* Limits, FGroundReport& OutReport) {
        return orrery_world_apply_brush(Native(), &Command, Limits, &OutReport);
    }

    /// What `ApplyBrush` would answer and report. Nothing changes. It takes the world's lock, as an edit does.
    ESculptRefusal PreviewBrush(const FSculptCommand& Command, const FSculptLimits* Limits,
                                FGroundReport& OutReport) const {
        return orrery_world_preview_brush(Native(), &Command, Limits, &OutReport);
    }

    /// Applies commands in order as one publish, skipping those that are refused. Returns how many were accepted.
    /// `OutRefusals`, if given, gets each command's refusal, or `None`.
    size_t ApplyBrushes(const FSculptCommand* Commands, size_t Count, const FSculptLimits* Limits = nullptr,
                        ESculptRefusal* OutRefusals = nullptr) {
        return orrery_world_apply_brushes(Native(), Commands, Count, Limits, OutRefusals);
    }

    /// Writes a height for each of `Posts`, row by row, as one step of a stroke. Only the guards of `Limits` count.
    ETerrainStatus WriteHeights(uint32_t Stroke, const FGroundRect& Posts, const int32_t* Heights_mm,
                                const FSculptLimits* Limits = nullptr, FGroundReport* OutReport = nullptr) {
        return orrery_world_write_heights(Native(), Stroke, &Posts, Heights_mm, Limits, OutReport);
    }

    /// Says what each class of ground is like to dig, from class 0 on. The rest get the default. No ground moves.
    ETerrainStatus SetMaterials(const FGroundMaterial* Materials, size_t Count) {
        return orrery_world_set_materials(Native(), Materials, Count);
    }

    /// Applies all the ops as one publish, or none of them. `OutEdit` can then undo and redo them.
    ETerrainStatus Commit(const FFeatureOp* Ops, size_t Count, FFeatureEdit& OutEdit) {
        return OutEdit.CreateWith([&](const OrreryFeatureEdit** Made) {
            return orrery_world_apply_feature_ops(Native(), Ops, Count, EChangeCause::Commit, Made);
        });
    }

    /// Undoes or redoes an edit. It is refused if any of its features has changed since.
    ETerrainStatus Apply(const FFeatureEdit& Edit, EFeatureEditDirection Direction) {
        return orrery_world_apply_feature_edit(Native(), Edit.Native(), Direction);
    }

    /// `Commit` for ops that came from elsewhere. The cause is `Commit` or `Undo`.
    ETerrainStatus ApplyFeatureOps(const FFeatureOp* Ops, size_t Count, EChangeCause Cause = EChangeCause::Commit) {
        return orrery_world_apply_feature_ops(Native(), Ops, Count, Cause, nullptr);
    }

    /// What `Commit` would answer, and the cut and fill that it would cause. Nothing changes.
    ETerrainStatus PreviewFeatureOps(const FFeatureOp* Ops, size_t Count, FGroundReport& OutReport) const {
        return orrery_world_preview_feature_ops(Native(), Ops, Count, &OutReport);
    }

    /// The feature with this id. It never waits. `Out.Points` stays valid, whatever other threads edit, until
    /// this thread finds another feature or the world is destroyed. It also stays valid while the feature is unchanged.
    bool FindFeature(uint64_t Id, FFeature& Out) const { return orrery_world_find_feature(Native(), Id, &Out); }

    /// `FGroundQuery::Save` of the newest snapshot.
    ETerrainStatus Save(const char* Utf8Path) const { return Query().Save(Utf8Path); }

    /// Replaces every edit with a save's or a checkpoint's. The journal is reset, listeners are told, and undo history
    /// is cleared.
    ETerrainStatus Load(const char* Utf8Path) { return orrery_world_load_file(Native(), Utf8Path, nullptr); }
    ETerrainStatus Load(const char* Utf8Path, FTerrainLoad& How) {
        return orrery_world_load_file(Native(), Utf8Path, &How);
    }
    ETerrainStatus Load(const uint8_t* Data, size_t Size) { return orrery_world_load(Native(), Data, Size, nullptr); }
    ETerrainStatus Load(const uint8_t* Data, size_t Size, FTerrainLoad& How) {
        return orrery_world_load(Native(), Data, Size, &How);
    }

    // Streaming. On a world that is all in memory, these have nothing to do.

    /// Sets the points of interest, in metres. Pages that are now finer than needed are coarsened, in one publish.
    ETerrainStatus SetInterest(const FWorldXY* Points, size_t Count, const FGroundTiers& Tiers = {}) {
        return orrery_world_set_interest(Native(), Points, Count, &Tiers);
    }

    /// The overlays that the last `SetInterest` wants and that have not landed, nearest first.
    /// Returns the total, which may exceed `Capacity`.
    size_t WantedOverlays(FGroundPageRequest* Out, size_t Capacity) const {
        return orrery_world_wanted_overlays(Native(), Out, Capacity);
    }

    /// The overlays that `ApplyBrush` would have to read for this command. It takes the world's lock.
    /// Returns the total, which may exceed `Capacity`.
    size_t OverlaysFor(const FSculptCommand& Command, const FSculptLimits* Limits, FGroundPageRequest* Out,
                       size_t Capacity) const {
        return orrery_world_overlays_for(Native(), &Command, Limits, Out, Capacity);
    }

    /// Makes overlays resident, in one publish. An overlay whose page was edited after it was read is skipped, and
    /// stays wanted.
    ETerrainStatus Land(const FGroundOverlay* Overlays, size_t Count) {
        return orrery_world_land(Native(), reinterpret_cast<const OrreryOverlay* const*>(Overlays), Count);
    }

    /// `SetInterest`, then reads and lands everything wanted, on this thread.
    ETerrainStatus Stream(const FWorldXY* Points, size_t Count, const FGroundTiers& Tiers = {},
                          FTerrainProgress Progress = nullptr, void* Context = nullptr) {
        return orrery_world_stream(Native(), Points, Count, &Tiers, Progress, Context);
    }

    /// Whether later publishes add far entries. Off at first. Cursors are not reset: rebuild after turning it on.
    ETerrainStatus SetFarData(bool bOn) { return orrery_world_set_far_data(Native(), bOn); }

    /// The server record that later publishes include, for `FGroundChange::Seq`. Only for netcode of your own:
    /// an authority or a replayer keeps it itself.
    ETerrainStatus SetRecordSeq(uint64_t Seq) { return orrery_world_set_record_seq(Native(), Seq); }

    /// `FGroundQuery::ChangesSince` on the newest snapshot. A `Query` taken afterwards shows every entry read.
    FChangesRead FarChanges(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) const {
        FChangesRead Read;
        orrery_world_far_changes(Native(), &Cursor, Out, Capacity, &Read);
        return Read;
    }

    /// The newest snapshot's hash. Only what changed since the last call is hashed again.
    uint64_t StateHash() const { return orrery_world_state_hash(Native()); }

    /// The SIMD instruction set that this world's brushes run on.
    EVectorLevel VectorLevel() const { return orrery_world_vector_level(Native()); }

    /// Calls `Listener` after each publish, on the publishing thread. Returns its id, or 0 on failure.
    uint64_t AddListener(FGroundListener Listener, void* Context) {
        return orrery_world_add_listener(Native(), Listener, Context);
    }

    /// The same for a callable that takes a `const FGroundNotice&`. It is not copied: keep it until it is removed.
    template <typename TCallable> uint64_t AddListener(TCallable* Listener) {
        const auto Call = [](void* Context, const FGroundNotice* Notice) {
            (*static_cast<TCallable*>(Context))(*Notice);
        };
        return AddListener(Call, const_cast<void*>(static_cast<const void*>(Listener)));
    }

    /// Whether there was such a listener. Once this returns it is not called again. A listener may remove itself.
    bool RemoveListener(uint64_t Id) { return orrery_world_remove_listener(Native(), Id); }

private:
    using FHandle = OrreryDetail::THandle<OrreryWorld, orrery_world_release>;

    FHandle Handle;
    FBrushMaskRegistry Masks;
};
