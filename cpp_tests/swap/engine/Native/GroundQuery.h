// The engine's own snapshot. The library has a header of this name too, which the engine's must hide.
#pragma once

#include "Native/GroundJournal.h"
#include "Native/TerrainGrid.h"

#include <array>
#include <vector>

/// Stands in for a tile's ground: each value counts the times that one kind of answer has changed.
struct FToyTile {
    uint32_t Heights = 0, Classes = 0, Paint = 0, Features = 0;
    std::array<uint32_t, 6> FarLevels = {};
};

class FGroundQuery {
public:
    FRevision Revision() const { return Published; }
    const std::vector<FToyTile>& AllTiles() const { return Tiles; }

    FChangesRead ChangesSince(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) const {
        return Journal.ChangesSince(Cursor, Out, Capacity);
    }

private:
    friend class FTerrainWorld;

    FRevision Published = 0;
    std::vector<FToyTile> Tiles;
    FGroundJournalView Journal;
};

/// Calls `Visit` with the index of each tile of the range that is on the map.
template <typename TVisit> void ForEachTile(const FTerrainGrid& Grid, FTileRange Range, TVisit Visit) {
    for (int Y = Range.Min.Y; Y <= Range.Max.Y; ++Y) {
        for (int X = Range.Min.X; X <= Range.Max.X; ++X) {
            if (X >= 0 && Y >= 0 && X < Grid.Tiles(0) && Y < Grid.Tiles(1)) {
                Visit(Y * Grid.Tiles(0) + X);
            }
        }
    }
}
