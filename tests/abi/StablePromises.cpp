// What major version 0 has promised in the Stable headers. Within a major version, lines are only ever added here.
// It compiles only while every promise holds. scripts/cross-test compiles it for the other platforms too.
#include "Native/GroundJournal.h"

#define MAJOR_VERSION 0

template <typename A, typename B> constexpr bool bSame = false;
template <typename A> constexpr bool bSame<A, A> = true;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define RECORD(Record, Size, Alignment)                                                                                \
    static_assert(sizeof(Record) == Size && alignof(Record) == Alignment, "Stable record " #Record " changed")
#define FIELD(Record, Name, Type, Offset)                                                                              \
    static_assert(bSame<decltype(Record::Name), Type> && offsetof(Record, Name) == Offset,                             \
                  "Stable field " #Record "::" #Name " changed")
#define VALUE(Name, Value) static_assert(static_cast<uint64_t>(Name) == Value, "Stable value " #Name " changed")
#define SYMBOL(Name, ...) static_assert(bSame<decltype(Name), __VA_ARGS__>, "Stable symbol " #Name " changed")
// NOLINTEND(bugprone-macro-parentheses)

RECORD(FTileXY, 8, 4);
FIELD(FTileXY, X, int32_t, 0);
FIELD(FTileXY, Y, int32_t, 4);

RECORD(FTileRange, 16, 4);
FIELD(FTileRange, Min, FTileXY, 0);
FIELD(FTileRange, Max, FTileXY, 8);

RECORD(FWorldXY, 16, 8);
FIELD(FWorldXY, X, double, 0);
FIELD(FWorldXY, Y, double, 8);

RECORD(FWorldXYZ, 24, 8);
FIELD(FWorldXYZ, X, double, 0);
FIELD(FWorldXYZ, Y, double, 8);
FIELD(FWorldXYZ, Z, double, 16);

RECORD(FTerrainGridRecord, 24, 4);
FIELD(FTerrainGridRecord, OriginX_mm, int32_t, 0);
FIELD(FTerrainGridRecord, OriginY_mm, int32_t, 4);
FIELD(FTerrainGridRecord, Spacing_mm, uint32_t, 8);
FIELD(FTerrainGridRecord, CellsX, uint32_t, 12);
FIELD(FTerrainGridRecord, CellsY, uint32_t, 16);
FIELD(FTerrainGridRecord, TileCells, uint32_t, 20);

RECORD(FFarChange, 20, 4);
FIELD(FFarChange, EditTiles, FTileRange, 0);
FIELD(FFarChange, Levels, uint16_t, 16);

RECORD(FGroundPublish, 72, 8);
FIELD(FGroundPublish, Revision, uint64_t, 0);
FIELD(FGroundPublish, Seq, uint64_t, 8);
FIELD(FGroundPublish, Cause, EChangeCause, 16);
FIELD(FGroundPublish, Changed, FTileRange, 20);
FIELD(FGroundPublish, Moved, EGroundChangeWhat, 36);
FIELD(FGroundPublish, FeatureTiles, const FTileRange*, 40);
FIELD(FGroundPublish, FeatureCount, size_t, 48);
FIELD(FGroundPublish, FarChanges, const FFarChange*, 56);
FIELD(FGroundPublish, FarCount, size_t, 64);

RECORD(FGroundCursor, 16, 8);
FIELD(FGroundCursor, Epoch, uint64_t, 0);
FIELD(FGroundCursor, Position, uint64_t, 8);

RECORD(FGroundChange, 72, 8);
FIELD(FGroundChange, Revision, uint64_t, 0);
FIELD(FGroundChange, Seq, uint64_t, 8);
FIELD(FGroundChange, EditTiles, FTileRange, 16);
FIELD(FGroundChange, Min, FWorldXY, 32);
FIELD(FGroundChange, Max, FWorldXY, 48);
FIELD(FGroundChange, Cause, EChangeCause, 64);
FIELD(FGroundChange, What, EGroundChangeWhat, 65);
FIELD(FGroundChange, Levels, uint16_t, 66);

RECORD(FChangesRead, 16, 8);
FIELD(FChangesRead, Count, size_t, 0);
FIELD(FChangesRead, bReset, bool, 8);
FIELD(FChangesRead, bMore, bool, 9);

RECORD(FGroundFilter, 20, 4);
FIELD(FGroundFilter, EditTiles, FTileRange, 0);
FIELD(FGroundFilter, What, EGroundChangeWhat, 16);
FIELD(FGroundFilter, bSkipFar, bool, 17);

RECORD(ETerrainStatus, 1, 1);
VALUE(ETerrainStatus::Ok, 0);
VALUE(ETerrainStatus::InvalidArgument, 1);
VALUE(ETerrainStatus::EmptyObject, 2);
VALUE(ETerrainStatus::BadGrid, 3);
VALUE(ETerrainStatus::OutOfRange, 4);
VALUE(ETerrainStatus::BadPublish, 5);
VALUE(ETerrainStatus::TooLarge, 6);
VALUE(ETerrainStatus::OutOfMemory, 7);
VALUE(ETerrainStatus::InsideListener, 8);
VALUE(ETerrainStatus::Internal, 9);
VALUE(ETerrainStatus::Io, 10);
VALUE(ETerrainStatus::Corrupt, 11);
VALUE(ETerrainStatus::Unsupported, 12);
VALUE(ETerrainStatus::Cancelled, 13);
VALUE(ETerrainStatus::BadFeature, 14);
VALUE(ETerrainStatus::Conflict, 15);

RECORD(EChangeCause, 1, 1);
VALUE(EChangeCause::Stream, 0);
VALUE(EChangeCause::Residency, 1);
VALUE(EChangeCause::Sculpt, 2);
VALUE(EChangeCause::Commit, 3);
VALUE(EChangeCause::Undo, 4);

RECORD(EGroundChangeWhat, 1, 1);
VALUE(EGroundChangeWhat::None, 0);
VALUE(EGroundChangeWhat::Heights, 1);
VALUE(EGroundChangeWhat::GroundClass, 2);
VALUE(EGroundChangeWhat::Paint, 4);
VALUE(EGroundChangeWhat::Features, 8);
VALUE(EGroundChangeWhat::Detail, 16);

VALUE(kEditTileCells, 32);
VALUE(kFarLevels, 16);
VALUE(kFarAllLevels, 65535);
VALUE(kFarJournalMaxPerPublish, 16);
VALUE(kDefaultJournalCapacity, 4096);
VALUE(kMaxJournalCapacity, 16777216);

static_assert(bSame<FTerrainProgress, bool (*)(void*, uint64_t, uint64_t)>, "Stable type FTerrainProgress changed");
SYMBOL(orrery_last_error, const char*());
SYMBOL(orrery_status_name, const char*(ETerrainStatus));
SYMBOL(orrery_status_sentence, const char*(ETerrainStatus));
SYMBOL(orrery_journal_create_abi1, ETerrainStatus(const FTerrainGridRecord*, size_t, const OrreryJournal**));
SYMBOL(orrery_journal_release, void(const OrreryJournal*));
SYMBOL(orrery_journal_publish, ETerrainStatus(const OrreryJournal*, const FGroundPublish*));
SYMBOL(orrery_journal_set_far_data, void(const OrreryJournal*, bool));
SYMBOL(orrery_journal_reset, void(const OrreryJournal*));
SYMBOL(orrery_journal_changes_since, void(const OrreryJournal*, FGroundCursor*, FGroundChange*, size_t, FChangesRead*));
SYMBOL(orrery_journal_view, const OrreryJournalView*(const OrreryJournal*));
SYMBOL(orrery_journal_view_retain, void(const OrreryJournalView*));
SYMBOL(orrery_journal_view_release, void(const OrreryJournalView*));
SYMBOL(orrery_journal_view_changes_since,
       void(const OrreryJournalView*, FGroundCursor*, FGroundChange*, size_t, FChangesRead*));
SYMBOL(orrery_journal_matching_changes_since,
       void(const OrreryJournal*, FGroundCursor*, const FGroundFilter*, FGroundChange*, size_t, FChangesRead*));
SYMBOL(orrery_journal_view_matching_changes_since,
       void(const OrreryJournalView*, FGroundCursor*, const FGroundFilter*, FGroundChange*, size_t, FChangesRead*));
