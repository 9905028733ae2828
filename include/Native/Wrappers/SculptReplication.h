// The hand-written half of Native/SculptReplication.h. Include that header, not this one.
#pragma once

/// The enumerator's name, for logs.
inline const char* NameOf(ESculptReplayState State) { return orrery_replay_state_name(State); }

/// A server's state at one position of its log, for late join and for recovery. Cheap to copy. Any thread.
/// The first call that needs its bytes compresses the edited ground, so make that call off the game thread.
class FSculptCheckpoint {
public:
    FSculptCheckpoint() = default;

    /// The position of the newest record that it includes.
    uint64_t Seq() const { return orrery_checkpoint_seq(Handle.Get()); }

    /// The whole checkpoint, for `FSculptReplayer::Join`.
    const uint8_t* Data() const { return orrery_checkpoint_data(Handle.Get()); }
    size_t Size() const { return orrery_checkpoint_size(Handle.Get()); }

    /// How many pieces it splits into, for `FSculptReplayer::ReceivePiece`. 0 if `PieceBytes` is under 48.
    size_t PieceCount(size_t PieceBytes) const { return orrery_checkpoint_piece_count(Handle.Get(), PieceBytes); }

    /// Writes one of those pieces, and returns its length.
    size_t CopyPiece(size_t Index, uint8_t* Out, size_t PieceBytes) const {
        return orrery_checkpoint_copy_piece(Handle.Get(), Index, Out, PieceBytes);
    }

    /// Replaces the file atomically. A failure leaves the old file.
    ETerrainStatus Save(const char* Utf8Path) const { return orrery_checkpoint_save(Handle.Get(), Utf8Path); }

private:
    friend class FSculptAuthority;
    explicit FSculptCheckpoint(const OrreryCheckpoint* Owned) : Handle(Owned) {}

    OrreryDetail::THandle<OrreryCheckpoint, orrery_checkpoint_release, orrery_checkpoint_retain> Handle;
};

/// A file of records that survives its writer being killed.
class FSculptRecordFile : OrreryDetail::FMoveOnly {
public:
    /// Opens the file to append to it, or creates it. Damage after its last `Sync` is truncated.
    static ETerrainStatus Open(const char* Utf8Path, FSculptRecordFile& Out) {
        return Out.Handle.Replace(
            [&](const OrreryRecordFile** Made) { return orrery_record_file_open_abi2(Utf8Path, Made); });
    }

    /// Gives `Sink` each complete record of a file, to replay a match at the host's own pace.
    static ETerrainStatus Read(const char* Utf8Path, FSculptRecordSink Sink, void* Context) {
        return orrery_record_file_read_abi2(Utf8Path, Sink, Context);
    }

    /// Once this returns `Ok`, the record and all before it survive a crash of the process. A duplicate is ignored,
    /// and a gap is refused. After `Io` the record is buffered, and written by the next call that can.
    ETerrainStatus Append(const uint8_t* Record, size_t Size) {
        return orrery_record_file_append(Handle.Get(), Record, Size);
    }

    /// Once this returns `Ok`, every record survives a power cut too.
    ETerrainStatus Sync() { return orrery_record_file_sync(Handle.Get()); }

private:
    OrreryDetail::THandle<OrreryRecordFile, orrery_record_file_release> Handle;
};

/// Keeps a world in step with a server's log. While it lives, that world refuses every other edit.
/// `Seq`, `Missing` and `NeededOverlays` answer on any thread and in any callback, even while another call runs.
class FSculptReplayer : OrreryDetail::FMoveOnly {
public:
    /// The replayer keeps the world alive. It buffers records until it has joined.
    static ETerrainStatus Create(FTerrainWorld& World, FSculptReplayer& Out,
                                 const FSculptReplayerOptions& Options = {}) {
        return Out.Handle.Replace(
            [&](const OrreryReplayer** Made) { return orrery_replayer_create(World.Native(), &Options, Made); });
    }

    /// Loads a running server's checkpoint. If it is of another base or a newer version, or the server has used a mask
    /// that this machine lacks, it says which and changes nothing.
    ETerrainStatus Join(const uint8_t* Data, size_t Size) { return orrery_replayer_join(Handle.Get(), Data, Size); }

    /// Loads a stored checkpoint, whatever masks and command version its server had.
    ETerrainStatus Join(const char* Utf8Path) { return orrery_replayer_join_file(Handle.Get(), Utf8Path); }

    /// Takes a checkpoint's pieces in any order, ignores duplicates, and joins when it has them all.
    ETerrainStatus ReceivePiece(const uint8_t* Piece, size_t Size) {
        return orrery_replayer_receive_piece(Handle.Get(), Piece, Size);
    }

    /// Buffers a record for `Apply`. Records may come in any order, and duplicates are ignored.
    ETerrainStatus Receive(const uint8_t* Record, size_t Size) {
        return orrery_replayer_receive(Handle.Get(), Record, Size);
    }

    /// Applies waiting records in order, until about `MaxWork` tiles have been worked on.
    /// `Diverged` means join again. After `Io`, or `MissingMask` once that mask is registered, call it again.
    ETerrainStatus Apply(uint64_t MaxWork = UINT64_MAX) { return orrery_replayer_apply(Handle.Get(), MaxWork); }

    /// Applies the file's records from the current state up to its newest run. `OtherRun` if none lead there.
    ETerrainStatus ReplayFile(const char* Utf8Path) { return orrery_replayer_replay_file(Handle.Get(), Utf8Path); }

    /// The position of the newest record applied.
    uint64_t Seq() const { return orrery_replayer_seq(Handle.Get()); }

    ESculptReplayState State() const { return orrery_replayer_state(Handle.Get()); }

    /// The gaps among the next 65,536 positions, in order, to ask the server for.
    /// Returns the total, which may exceed `Capacity`.
    size_t Missing(FSculptSeqRange* Out, size_t Capacity) const {
        return orrery_replayer_missing(Handle.Get(), Out, Capacity);
    }

    /// In the state `NeedsPages`, the overlays to read and land. Returns the total, which may exceed `Capacity`.
    size_t NeededOverlays(FGroundPageRequest* Out, size_t Capacity) const {
        return orrery_replayer_needed_overlays(Handle.Get(), Out, Capacity);
    }

    /// The confirmed ground with this client's pending steps on top. It has its own journal, and takes no edits.
    ETerrainStatus PredictedWorld(FTerrainWorld& Out) {
        return Out.CreateWith(
            [&](const OrreryWorld** Made) { return orrery_replayer_predicted_world(Handle.Get(), Made); });
    }

    /// Shows a brush step on the predicted ground at once. Send the step, and the ticket, to the server.
    ESculptRefusal Predict(const FSculptCommand& Command, const FSculptLimits* Limits, uint64_t& OutTicket) {
        return orrery_replayer_predict(Handle.Get(), &Command, Limits, &OutTicket);
    }

    /// Passes on the server's answer to a ticket: `Submit`'s `OutSeq`, which is 0 for a refusal.
    ETerrainStatus Settle(uint64_t Ticket, uint64_t RecordSeq) {
        return orrery_replayer_settle(Handle.Get(), Ticket, RecordSeq);
    }

private:
    friend class FSculptAuthority;

    OrreryDetail::THandle<OrreryReplayer, orrery_replayer_release> Handle;
};

/// The server: it checks players' commands, applies them, and turns every edit into a numbered record.
/// While it lives, its world refuses every other edit. `Seq`, `CopyRecord` and `Checkpoint` answer on any thread and in
/// any callback, even while another call runs.
class FSculptAuthority : OrreryDetail::FMoveOnly {
public:
    /// Starts a run of the log after the world's record position, and clears its undo history. It keeps the world
    /// alive.
    static ETerrainStatus Create(FTerrainWorld& World, FSculptRecordSink Sink, void* Context, FSculptAuthority& Out,
                                 const FSculptAuthorityOptions& Options = {}) {
        return Out.Handle.Replace([&](const OrreryAuthority** Made) {
            return orrery_authority_create(World.Native(), &Options, Sink, Context, Made);
        });
    }

    /// Continues the log that a replayer has applied, on its world, as a server does after a crash.
    /// The replayer can no longer edit that world.
    static ETerrainStatus Resume(const FSculptReplayer& From, FSculptRecordSink Sink, void* Context,
                                 FSculptAuthority& Out, const FSculptAuthorityOptions& Options = {}) {
        return Out.Handle.Replace([&](const OrreryAuthority** Made) {
            return orrery_authority_resume(From.Handle.Get(), &Options, Sink, Context, Made);
        });
    }

    /// Decodes, checks and applies a player's bytes. `OutSeq` gets the position of the record, or 0 on a refusal.
    ESculptRefusal Submit(const FSculptRequest& Request, const uint8_t* Data, size_t Size, uint64_t* OutSeq = nullptr) {
        return orrery_authority_submit(Handle.Get(), &Request, Data, Size, OutSeq);
    }

    /// The same, and what the command moved, to pay or charge the player. After a refusal the report is empty.
    ESculptRefusal Submit(const FSculptRequest& Request, const uint8_t* Data, size_t Size, uint64_t* OutSeq,
                          FGroundReport& OutReport) {
        return orrery_authority_submit_reported(Handle.Get(), &Request, Data, Size, OutSeq, &OutReport);
    }

    /// The server's own edits: as `FTerrainWorld`'s, and into the same log.
    ESculptRefusal ApplyBrush(const FSculptCommand& Command, const FSculptLimits* Limits = nullptr) {
        return orrery_authority_apply_brush(Handle.Get(), &Command, Limits, nullptr);
    }
    ESculptRefusal ApplyBrush(const FSculptCommand& Command, const FSculptLimits* Limits, FGroundReport& OutReport) {
        return orrery_authority_apply_brush(Handle.Get(), &Command, Limits, &OutReport);
    }
    size_t ApplyBrushes(const FSculptCommand* Commands, size_t Count, const FSculptLimits* Limits = nullptr,
                        ESculptRefusal* OutRefusals = nullptr) {
        return orrery_authority_apply_brushes(Handle.Get(), Commands, Count, Limits, OutRefusals);
    }
    ETerrainStatus WriteHeights(uint32_t Stroke, const FGroundRect& Posts, const int32_t* Heights_mm,
                                const FSculptLimits* Limits = nullptr, FGroundReport* OutReport = nullptr) {
        return orrery_authority_write_heights(Handle.Get(), Stroke, &Posts, Heights_mm, Limits, OutReport);
    }
    ETerrainStatus SetMaterials(const FGroundMaterial* Materials, size_t Count) {
        return orrery_authority_set_materials(Handle.Get(), Materials, Count);
    }

    /// `OutReport`, if given, gets the cut and fill, to charge whoever asked for the feature.
    ETerrainStatus Commit(const FFeatureOp* Ops, size_t Count, FFeatureEdit& OutEdit,
                          FGroundReport* OutReport = nullptr) {
        return OutEdit.CreateWith([&](const OrreryFeatureEdit** Made) {
            return orrery_authority_commit(Handle.Get(), Ops, Count, Made, OutReport);
        });
    }
    ETerrainStatus Apply(const FFeatureEdit& Edit, EFeatureEditDirection Direction,
                         FGroundReport* OutReport = nullptr) {
        return orrery_authority_apply_feature_edit(Handle.Get(), Edit.Native(), Direction, OutReport);
    }

    /// The position of the newest record.
    uint64_t Seq() const { return orrery_authority_seq(Handle.Get()); }

    /// Adds a record of the state hash, which every replayer compares with its own. Returns its position, which
    /// is never 0 unless the call failed.
    /// Call it every second or so: it also shows a client that records were lost, or that the server restarted.
    uint64_t RecordHash() { return orrery_authority_record_hash(Handle.Get()); }

    /// Copies a recent record to send again, if it fits, and returns its length. 0 if it is too old: send a checkpoint.
    size_t CopyRecord(uint64_t RecordSeq, uint8_t* Out, size_t Capacity) const {
        return orrery_authority_copy_record(Handle.Get(), RecordSeq, Out, Capacity);
    }

    /// The state as of the newest record. Taking it is quick, and play goes on.
    FSculptCheckpoint Checkpoint() const { return FSculptCheckpoint(orrery_authority_checkpoint(Handle.Get())); }

    /// The earth that a player carries. It is in no checkpoint: keep it with the game's own record of the player.
    ETerrainStatus LoadOf(uint64_t Player, FEarthLoad& Out) const {
        return orrery_authority_load_of(Handle.Get(), Player, &Out);
    }
    ETerrainStatus SetLoad(uint64_t Player, const FEarthLoad& Load) {
        return orrery_authority_set_load(Handle.Get(), Player, &Load);
    }

    /// Forgets a player who has left, with their load.
    ETerrainStatus RemovePlayer(uint64_t Player) { return orrery_authority_remove_player(Handle.Get(), Player); }

private:
    OrreryDetail::THandle<OrreryAuthority, orrery_authority_release> Handle;
};
