// The engine's own world. It keeps the terrain, and uses only a journal and a check from outside.
#pragma once

#include "Native/GroundQuery.h"
#include "Native/SculptCommand.h"

class FTerrainWorld {
public:
    static constexpr size_t kJournalCapacity = 1'000;

    FTerrainWorld();

    const FTerrainGrid& Grid() const { return Layout; }
    FBrushMaskRegistry& BrushMasks() { return Masks; }
    FGroundQuery Query() const { return Newest; }

    ESculptRefusal ApplyBrush(const FSculptCommand& Command, const FSculptLimits& Limits);
    /// Features that are flush with the ground move no post.
    void ApplyFeatureOps(const std::vector<FTileRange>& Footprints, bool bFlush, EChangeCause Cause);
    void SwapOverlays(const std::vector<FFarChange>& Overlays, EChangeCause Cause);
    void Load(const FGroundQuery& Saved);

    void SetRecordSeq(uint64_t Seq) { RecordSeq = Seq; }
    void SetFarData(bool bOn) { Journal.SetFarData(bOn); }

    FChangesRead FarChanges(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) const {
        return Newest.ChangesSince(Cursor, Out, Capacity);
    }

private:
    void Count(FTileRange Range, uint32_t FToyTile::*Answer);
    /// Moves the heights of each rectangle, and publishes.
    void Publish(FGroundPublish What, const std::vector<FFarChange>& Moved);

    FTerrainGrid Layout;
    FBrushMaskRegistry Masks;
    FGroundJournal Journal;
    FGroundQuery Newest;
    uint64_t RecordSeq = 0;
};
