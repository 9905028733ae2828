// Made-up ground, for examples that are given no heightmap.
#pragma once

#include "Native/TerrainWorld.h"

#include <vector>

/// Sculpts rolling hills with the Noise brush, and makes them the base of a new world of one-metre cells.
inline FTerrainWorld MakeHills(uint32_t Cells, int32_t Relief_mm) {
    const FTerrainGrid Grid{0, 0, 1000, Cells, Cells};
    FTerrainWorld World;
    FTerrainWorld::Create(Grid, nullptr, World);
    FSculptCommand Noise;
    Noise.Stroke = 1;
    Noise.Brush = EBrushKind::Noise;
    Noise.Falloff = EBrushFalloff::Constant;
    Noise.Radius_mm = Cells * 2000;
    for (const uint32_t Finer : {1U, 8U}) {
        Noise.Seed = Finer;
        Noise.Scale_mm = Cells * 400 / Finer;
        Noise.Strength_mm = Relief_mm / int32_t(Finer * Finer / 4 + 1);
        World.ApplyBrush(Noise);
    }
    std::vector<int32_t> Heights(size_t{Cells + 1} * (Cells + 1));
    World.Query().CopyHeights(0, 0, Cells + 1, Cells + 1, Heights.data());
    FTerrainWorld::Create(Grid, Heights.data(), World);
    return World;
}
