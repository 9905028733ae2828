// A renderer's copy of the ground: an atlas of the whole map, and rings of finer tiles around the camera.
// A tile is copied when it comes into a ring, and again only when the journal says so.
#pragma once

#include "Native/TerrainWorld.h"

#include <array>
#include <map>

using FFarPosts = std::array<int32_t, size_t{kFarTilePosts} * kFarTilePosts>;

inline bool Holds(const FTileRange& Range, int32_t X, int32_t Y) {
    return X >= Range.Min.X && X <= Range.Max.X && Y >= Range.Min.Y && Y <= Range.Max.Y;
}

inline FWorldXY InMetres(const FTerrainGrid& Grid, double CellX, double CellY) {
    return {(Grid.OriginX_mm + CellX * Grid.Spacing_mm) / 1000, (Grid.OriginY_mm + CellY * Grid.Spacing_mm) / 1000};
}

struct FFarLevel {
    /// The tiles that this level keeps. They may reach off the map.
    FTileRange Window;
    std::map<std::pair<int32_t, int32_t>, FFarPosts> Tiles;
    FGroundTileQueue Stale;
    size_t Copies = 0;
};

class FFarField {
public:
    /// The rings, from the finest, and then the atlas.
    std::array<FFarLevel, kCoarsestLevel + 1> Levels;

    explicit FFarField(const FTerrainGrid& Map) : Grid(Map) {
        for (uint8_t Level = 0; Level <= kCoarsestLevel; ++Level) {
            // A reach of 2.5 tiles from a tile corner covers 6 x 6 tiles.
            const double Reach = Level == kCoarsestLevel ? 0 : 2.5 * (kFarTileCells << Level) * Grid.Spacing_mm / 1000;
            FGroundTileQueue::Create({.ReachMetres = Reach, .SlackTiles = 0, .Level = Level}, Levels[Level].Stale);
        }
    }

    /// The camera is over this cell.
    void Update(const FGroundQuery& Ground, int32_t CellX, int32_t CellY) {
        for (uint32_t Level = 0; Level <= kCoarsestLevel; ++Level) {
            FFarLevel& Held = Levels[Level];
            // A ring is the 6 x 6 tiles under 3 x 3 of the next level, so that it only ever borders the next.
            const auto Side = int32_t(kFarTileCells << Level);
            const FTileXY Middle{CellX / (2 * Side) * 2 + 1, CellY / (2 * Side) * 2 + 1};
            Held.Window = Level == kCoarsestLevel
                              ? Ground.FarTilesOver(FGroundFilter{}.EditTiles, Level)
                              : FTileRange{{Middle.X - 3, Middle.Y - 3}, {Middle.X + 2, Middle.Y + 2}};
            const FWorldXY Centre = InMetres(Grid, Middle.X * Side, Middle.Y * Side);
            Held.Stale.Update(Ground, &Centre, 1);
            for (FTileXY Tile; Held.Stale.NextDropped(Tile);) {
                Held.Tiles.erase({Tile.X, Tile.Y});
            }
            for (FGroundTileJob Job; Held.Stale.Next(Job); ++Held.Copies) {
                Ground.CopyFarTile(Level, Job.Tile, Held.Tiles[{Job.Tile.X, Job.Tile.Y}].data());
            }
        }
    }

private:
    FTerrainGrid Grid;
};
