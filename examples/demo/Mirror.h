// What a physics or render thread does: keep its own copy of the heights, from the journal alone.
#pragma once

#include "Native/TerrainWorld.h"

#include <algorithm>
#include <array>
#include <vector>

class FMirror {
public:
    std::vector<int32_t> Heights_mm;
    /// Every entry that it has read, for the picture.
    std::vector<FGroundChange> Seen;

    void CatchUp(const FGroundQuery& Ground) {
        const FTerrainGrid Grid = Ground.Grid();
        std::array<FGroundChange, 64> Entries;
        for (FChangesRead Read{.bMore = true}; Read.bMore;) {
            Read = Ground.ChangesSince(Cursor, Entries.data(), Entries.size());
            if (Read.bReset) {
                Heights_mm.resize(size_t{Grid.CellsX + 1} * (Grid.CellsY + 1));
                Ground.CopyHeights(0, 0, Grid.CellsX + 1, Grid.CellsY + 1, Heights_mm.data());
            }
            for (size_t Index = 0; Index < Read.Count; ++Index) {
                Seen.push_back(Entries[Index]);
                if (!!(Entries[Index].What & EGroundChangeWhat::Heights)) {
                    Refresh(Ground, Grid, Entries[Index].EditTiles);
                }
            }
        }
    }

private:
    void Refresh(const FGroundQuery& Ground, const FTerrainGrid& Grid, const FTileRange& Tiles) {
        const auto First = [&](int32_t Tile) { return uint32_t(Tile) * Grid.TileCells; };
        const uint32_t X = First(Tiles.Min.X), Y = First(Tiles.Min.Y);
        const uint32_t LastX = std::min(First(Tiles.Max.X + 1), Grid.CellsX),
                       LastY = std::min(First(Tiles.Max.Y + 1), Grid.CellsY);
        const size_t Stride = Grid.CellsX + 1;
        Ground.CopyHeights({int32_t(X), int32_t(Y), LastX - X + 1, LastY - Y + 1}, &Heights_mm[Y * Stride + X],
                           {.Row = Stride});
    }

    FGroundCursor Cursor;
};
