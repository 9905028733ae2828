// A renderer's copy of the ground: an atlas of the whole map, and rings of finer tiles around the camera.
// A tile is copied when it comes into a ring, and again only when `FarChanges` says so.
#pragma once

#include "Native/TerrainWorld.h"

#include <algorithm>
#include <array>
#include <map>

using FFarPosts = std::array<int32_t, size_t{kFarTilePosts} * kFarTilePosts>;

inline bool Holds(const FTileRange& Range, int32_t X, int32_t Y) {
    return X >= Range.Min.X && X <= Range.Max.X && Y >= Range.Min.Y && Y <= Range.Max.Y;
}

struct FFarLevel {
    /// The tiles that this level keeps. They may reach off the map.
    FTileRange Window;
    std::map<std::pair<int32_t, int32_t>, FFarPosts> Tiles;
    size_t Copies = 0;
};

class FFarField {
public:
    /// The rings, from the finest, and then the atlas.
    std::array<FFarLevel, kCoarsestLevel + 1> Levels;

    /// The camera is over this cell.
    void Update(const FTerrainWorld& World, int32_t CellX, int32_t CellY) {
        DropStaleTiles(World);
        // Taken after `FarChanges`, so it shows every entry that was read.
        const FGroundQuery Ground = World.Query();
        for (uint32_t Level = 0; Level <= kCoarsestLevel; ++Level) {
            const FTileRange Map = Ground.FarTilesOver(FGroundFilter{}.EditTiles, Level);
            FFarLevel& Held = Levels[Level];
            Held.Window = Level == kCoarsestLevel ? Map : RingAround(CellX, CellY, Level);
            std::erase_if(Held.Tiles,
                          [&](auto& Tile) { return !Holds(Held.Window, Tile.first.first, Tile.first.second); });
            for (int32_t Y = Held.Window.Min.Y; Y <= Held.Window.Max.Y; ++Y) {
                for (int32_t X = Held.Window.Min.X; X <= Held.Window.Max.X; ++X) {
                    if (Holds(Map, X, Y) && !Held.Tiles.contains({X, Y})) {
                        Ground.CopyFarTile(Level, {X, Y}, Held.Tiles[{X, Y}].data());
                        ++Held.Copies;
                    }
                }
            }
        }
    }

private:
    /// The 6 x 6 tiles under 3 x 3 of the next level, so that a ring only ever borders the next.
    static FTileRange RingAround(int32_t CellX, int32_t CellY, uint32_t Level) {
        const auto First = [&](int32_t Cell) { return Cell / int32_t(kFarTileCells << (Level + 1)) * 2 - 2; };
        return {{First(CellX), First(CellY)}, {First(CellX) + 5, First(CellY) + 5}};
    }

    void DropStaleTiles(const FTerrainWorld& World) {
        for (FChangesRead Read{0, false, true}; Read.bMore;) {
            FGroundChange Entries[32];
            Read = World.FarChanges(Cursor, Entries, std::size(Entries));
            const FGroundQuery Ground = World.Query();
            for (uint32_t Level = 0; Level <= kCoarsestLevel; ++Level) {
                std::erase_if(Levels[Level].Tiles, [&](const auto& Tile) {
                    const auto Covers = [&](const FGroundChange& Entry) {
                        return (Entry.Levels & FarLevelBit(Level)) != 0 &&
                               Holds(Ground.FarTilesOver(Entry.EditTiles, Level), Tile.first.first, Tile.first.second);
                    };
                    return Read.bReset || std::any_of(Entries, Entries + Read.Count, Covers);
                });
            }
        }
    }

    FGroundCursor Cursor;
};
