// A plain journal for one thread: a list per load, of which readers are shown only the newest part.
#pragma once

#include "Native/TerrainGrid.h"

#include <memory>
#include <vector>

constexpr uint32_t kFarJournalMaxPerPublish = 16;
constexpr uint16_t kFarAllLevels = 0xFFFF;
constexpr uint16_t FarLevelBit(uint32_t Level) { return static_cast<uint16_t>(1U << Level); }

enum class EChangeCause { Sculpt, Undo, Commit, Residency, Stream };
enum class EGroundChangeWhat { None = 0, Detail = 1, Features = 2, Paint = 4, GroundClass = 8, Heights = 16 };

constexpr EGroundChangeWhat operator|(EGroundChangeWhat A, EGroundChangeWhat B) {
    return static_cast<EGroundChangeWhat>(static_cast<int>(A) | static_cast<int>(B));
}
constexpr EGroundChangeWhat operator&(EGroundChangeWhat A, EGroundChangeWhat B) {
    return static_cast<EGroundChangeWhat>(static_cast<int>(A) & static_cast<int>(B));
}

struct FGroundChange {
    FRevision Revision = 0;
    uint64_t Seq = 0;
    FTileRange EditTiles;
    FWorldXY Min, Max;
    EChangeCause Cause = EChangeCause::Stream;
    EGroundChangeWhat What = EGroundChangeWhat::None;
    uint16_t Levels = 0;
};

struct FFarChange {
    uint16_t Levels = 0;
    FTileRange EditTiles;
};

struct FGroundPublish {
    EChangeCause Cause = EChangeCause::Stream;
    EGroundChangeWhat Moved = EGroundChangeWhat::None;
    FTileRange Changed;
    uint64_t Revision = 0, Seq = 0;
    size_t FeatureCount = 0, FarCount = 0;
    const FTileRange* FeatureTiles = nullptr;
    const FFarChange* FarChanges = nullptr;
};

struct FGroundCursor {
    int Load = -1;
    size_t Next = 0;
};

struct FChangesRead {
    bool bMore = false, bReset = false;
    size_t Count = 0;
};

class FGroundJournalView {
public:
    FChangesRead ChangesSince(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) const;

private:
    friend class FGroundJournal;

    std::shared_ptr<std::vector<FGroundChange>> Entries;
    int Load = -1;
    size_t End = 0, Kept = 0;
};

class FGroundJournal {
public:
    static ETerrainStatus Create(const FTerrainGrid& Grid, size_t Capacity, FGroundJournal& Out);
    ETerrainStatus Publish(const FGroundPublish& What);
    void SetFarData(bool bOn) { bFarData = bOn; }
    void Reset();
    FGroundJournalView View() const { return Newest; }

private:
    void Add(const FGroundPublish& Publish, FTileRange Tiles, EGroundChangeWhat What, uint16_t Levels);

    FTerrainGrid Grid;
    FGroundJournalView Newest;
    bool bFarData = false;
};
