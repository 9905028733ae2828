// Plates on square plots.
#pragma once

#include "Rows.h"

#include "Native/TerrainWorld.h"

#include <vector>

constexpr int32_t kPlot_mm = 24'000;

/// A turned plate of 10 x 8 m, with its batters, on the nth plot of a town this many plots wide.
inline FFeature PlateOnPlot(uint64_t Index, uint64_t PlotsWide) {
    const auto Middle = [](uint64_t Plot) { return int32_t(Plot) * kPlot_mm + kPlot_mm / 2; };
    FFeature Plate{Index + 1, Middle(Index % PlotsWide), Middle(Index / PlotsWide), 1500, 5000, 4000};
    Plate.BatterReach_mm = 4000;
    Plate.Angle = uint16_t(Index * 9001);
    return Plate;
}

inline void Apply(FTerrainWorld& World, const std::vector<FFeatureOp>& Ops) {
    Require(World.ApplyFeatureOps(Ops.data(), Ops.size()), "ApplyFeatureOps");
}

/// Puts a plate on each plot from the nth to before `End`.
inline void BuildTown(FTerrainWorld& World, uint64_t First, uint64_t End, uint64_t PlotsWide) {
    std::vector<FFeatureOp> Ops;
    for (uint64_t Index = First; Index < End; ++Index) {
        Ops.push_back({EFeatureOpKind::Insert, PlateOnPlot(Index, PlotsWide)});
    }
    Apply(World, Ops);
}
