// The world to play on: a heightmap, or a made-up valley.
#pragma once

#include "Native/Earthmoving.h"
#include "Native/Heightmap.h"
#include "Native/TerrainWorld.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

/// What the paint layers and the ground classes mean here. The shaders give them their colours.
constexpr uint8_t kDirtLayer = 1, kAsphaltLayer = 2, kConcreteLayer = 3;
constexpr uint8_t kGravelClass = 1, kRockClass = 2;

inline void Check(ETerrainStatus Status) {
    if (Status != ETerrainStatus::Ok) {
        throw std::runtime_error(LastTerrainError());
    }
}

/// A square kilometre, on cells that are small enough for a tyre.
inline void MakeValley(FTerrainWorld& World) {
    const FTerrainGrid Grid{0, 0, 250, 4096, 4096};
    Check(FTerrainWorld::Create(Grid, nullptr, {.HistoryBytes = 0}, World));
    const auto Sculpt = [&](EBrushKind Brush, uint32_t Radius_mm, int32_t Strength_mm, uint32_t Scale_mm) {
        World.ApplyBrush({.Stroke = 1,
                          .Brush = Brush,
                          .CentreX_mm = 512'000,
                          .CentreY_mm = 512'000,
                          .Radius_mm = Radius_mm,
                          .Strength_mm = Strength_mm,
                          .Seed = Scale_mm,
                          .Scale_mm = Scale_mm});
    };
    Sculpt(EBrushKind::Noise, 1'000'000, 110'000, 260'000);
    Sculpt(EBrushKind::Noise, 1'000'000, 20'000, 70'000);
    Sculpt(EBrushKind::Noise, 1'000'000, 3'500, 17'000);
    Sculpt(EBrushKind::Flatten, 420'000, 200'000, 0);
    Sculpt(EBrushKind::Raise, 620'000, -60'000, 0);
    Sculpt(EBrushKind::Noise, 1'000'000, 3'000, 45'000);
    // What was sculpted becomes the authored ground, so that a save holds only the player's edits.
    std::vector<int32_t> Heights(size_t{Grid.CellsX + 1} * (Grid.CellsY + 1));
    Check(World.Query().CopyHeights(0, 0, Grid.CellsX + 1, Grid.CellsY + 1, Heights.data()));
    Check(FTerrainWorld::Create(Grid, Heights.data(), World));
}

inline FTerrainWorld MakeWorld(const char* Heightmap) {
    FTerrainWorld World;
    FHeightmapInfo Info;
    if (Heightmap == nullptr) {
        MakeValley(World);
    } else {
        Check(ImportHeightmap(Heightmap, {}, World, &Info));
    }
    if (Info.bScaleAssumed) { // A picture does not say how high it is.
        Check(ImportHeightmap(Heightmap, {.Scale = HeightmapRange(0, 100)}, World));
    } else if (Info.bSpacingAssumed) { // Nor does a map tile say how wide: make it five times its relief.
        const double Spacing = std::max(1.0, 5 * (Info.MaxMetres - Info.MinMetres) / Info.CellsX);
        Check(ImportHeightmap(Heightmap, {.Spacing_mm = uint32_t(ToMillimetres(Spacing))}, World));
    }
    FGroundMaterial Materials[3];
    Materials[kRockClass].Hardness = kUndiggable;
    Check(World.SetMaterials(Materials, 3));
    return World;
}
