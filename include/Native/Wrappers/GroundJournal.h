// The hand-written half of Native/GroundJournal.h. Include that header, not this one.
#pragma once

ORRERY_FLAG_OPERATORS(EGroundChangeWhat)

/// The bit of `FGroundChange::Levels` for a far level; 0 for a level that does not exist.
constexpr uint16_t FarLevelBit(uint32_t Level) {
    return Level < kFarLevels ? static_cast<uint16_t>(1U << Level) : uint16_t{0};
}

/// The journal as of one publish. It never changes, is cheap to copy, and may outlive its journal. Any thread.
class FGroundJournalView {
public:
    FGroundJournalView() = default;

    /// Copies the entries after the cursor, oldest first, and moves the cursor past them.
    FChangesRead ChangesSince(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) const {
        FChangesRead Read;
        orrery_journal_view_changes_since(Handle.Get(), &Cursor, Out, Capacity, &Read);
        return Read;
    }

    /// The same, but only entries that match the filter, unclipped. The cursor skips the others.
    FChangesRead ChangesSince(FGroundCursor& Cursor, const FGroundFilter& Filter, FGroundChange* Out,
                              size_t Capacity) const {
        FChangesRead Read;
        orrery_journal_view_matching_changes_since(Handle.Get(), &Cursor, &Filter, Out, Capacity, &Read);
        return Read;
    }

private:
    friend class FGroundJournal;
    explicit FGroundJournalView(const OrreryJournalView* Owned) : Handle(Owned) {}

    OrreryDetail::THandle<OrreryJournalView, orrery_journal_view_release, orrery_journal_view_retain> Handle;
};

/// The journal on its own, for an engine that keeps its own terrain. Any thread; writes take a lock.
class FGroundJournal : OrreryDetail::FMoveOnly {
public:
    /// A journal that keeps at least the newest `Capacity` entries, up to `kMaxJournalCapacity`.
    static ETerrainStatus Create(const FTerrainGrid& Grid, size_t Capacity, FGroundJournal& Out) {
        const FTerrainGridRecord Record = OrreryGridRecord(Grid);
        return Out.Handle.Replace(
            [&](const OrreryJournal** Made) { return orrery_journal_create_abi1(&Record, Capacity, Made); });
    }

    /// Adds the entries of one publish. Readers see all of them or none.
    ETerrainStatus Publish(const FGroundPublish& What) { return orrery_journal_publish(Handle.Get(), &What); }

    /// Whether later publishes add far entries. Off at first.
    void SetFarData(bool bOn) { orrery_journal_set_far_data(Handle.Get(), bOn); }

    /// Forgets every entry, as a load must, and lets revisions start again. Older views keep their entries.
    void Reset() { orrery_journal_reset(Handle.Get()); }

    /// The journal as of the newest publish. A host keeps one in each snapshot of its own.
    FGroundJournalView View() const { return FGroundJournalView(orrery_journal_view(Handle.Get())); }

    /// `FGroundJournalView::ChangesSince` on the newest view.
    FChangesRead ChangesSince(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) const {
        FChangesRead Read;
        orrery_journal_changes_since(Handle.Get(), &Cursor, Out, Capacity, &Read);
        return Read;
    }

    /// The same, but only entries that match the filter, unclipped. The cursor skips the others.
    FChangesRead ChangesSince(FGroundCursor& Cursor, const FGroundFilter& Filter, FGroundChange* Out,
                              size_t Capacity) const {
        FChangesRead Read;
        orrery_journal_matching_changes_since(Handle.Get(), &Cursor, &Filter, Out, Capacity, &Read);
        return Read;
    }

private:
    OrreryDetail::THandle<OrreryJournal, orrery_journal_release> Handle;
};
