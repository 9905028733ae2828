// The engine's own grid, in centimetres and posts: nothing like the library's record.
#pragma once

#include "Native/TerrainTypes.h"

struct FTerrainGrid {
    int CellsPerTile = 24;
    int Posts[2] = {470, 330};
    int Step_cm = 30;
    int Corner_cm[2] = {-7'013, 1'207};

    double Corner_mm(int Axis) const { return Corner_cm[Axis] * 10.0; }
    double Extent_mm(int Axis) const { return (Posts[Axis] - 1) * 10.0 * Step_cm; }
    double Tile_mm() const { return CellsPerTile * 10.0 * Step_cm; }
    int Tiles(int Axis) const { return (Posts[Axis] - 2) / CellsPerTile + 1; }
};
