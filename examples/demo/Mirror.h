// What a physics or render thread does: keep its own copy of the heights, from the journal alone.
#pragma once

#include "Native/TerrainWorld.h"

#include <array>
#include <vector>

class FMirror {
public:
    std::vector<int32_t> Heights_mm;
    /// Every entry that it has read, for the picture.
    std::vector<FGroundChange> Seen;

    void CatchUp(const FGroundQuery& Ground) {
        const FTerrainGrid Grid = Ground.Grid();
        const size_t Row = Grid.CellsX + 1;
        std::array<FGroundChange, 64> Entries;
        for (FChangesRead Read{.bMore = true}; Read.bMore;) {
            Read = Ground.ChangesSince(Cursor, Entries.data(), Entries.size());
            if (Read.bReset) {
                Heights_mm.resize(Row * (Grid.CellsY + 1));
                Ground.CopyHeights(0, 0, Grid.CellsX + 1, Grid.CellsY + 1, Heights_mm.data());
            }
            for (size_t Index = 0; Index < Read.Count; ++Index) {
                Seen.push_back(Entries[Index]);
                if (!!(Entries[Index].What & EGroundChangeWhat::Heights)) {
                    const FGroundRect Posts = Ground.PostsOf(Entries[Index].EditTiles);
                    Ground.CopyHeights(Posts, &Heights_mm[Posts.Y * Row + Posts.X], {Row});
                }
            }
        }
    }

private:
    FGroundCursor Cursor;
};
