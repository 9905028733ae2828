// Seeded roads on grids of many spacings.
#pragma once

#include "../support/Support.h"

#include <cmath>
#include <random>

namespace Support {

using FPoints = std::vector<FFeaturePoint>;

inline constexpr std::array<uint32_t, 6> kRoadSpacings_mm{100, 250, 500, 1000, 2300, 4000};

/// A path 4 m wide whose points are in the world's own coordinates.
inline FFeature RoadThrough(const FPoints& Points, bool bCurved = false) {
    FFeature Road;
    Road.Id = 1;
    Road.Kind = EFeatureKind::Path;
    Road.HalfX_mm = 2000;
    Road.bCurved = bCurved;
    Road.Points = Points.data();
    Road.PointCount = Points.size();
    return Road;
}

/// A square map whose heights are a function of metres, in metres.
inline FTerrainWorld LandOf(uint32_t Spacing_mm, uint32_t Side_mm,
                            const std::function<double(double, double)>& Height) {
    const double Cell = Spacing_mm / 1000.0;
    const uint32_t Cells = Side_mm / Spacing_mm + 1;
    return MakeWorld({0, 0, Spacing_mm, Cells, Cells},
                     [&](int32_t X, int32_t Y) { return ToMillimetres(Height(X * Cell, Y * Cell)); });
}

/// Six points that wander east across a map of 100 m, and climb or fall by up to 8%.
inline FPoints Wander(std::mt19937& Random) {
    const auto Within = [&](int32_t Max) { return int32_t(Random() % uint32_t(2 * Max + 1)) - Max; };
    FPoints Points{{10'000, 50'000, 2000}};
    while (Points.size() < 6) {
        const FFeaturePoint Last = Points.back();
        Points.push_back({Last.X_mm + 14'000 + Within(3000), Last.Y_mm + Within(8000), Last.Height_mm + Within(880)});
    }
    return Points;
}

inline double HeightUnder_mm(const FGroundQuery& Ground, double X_mm, double Y_mm) {
    double Metres = NAN;
    EXPECT_TRUE(Ground.HeightAt({X_mm / 1000, Y_mm / 1000}, Metres));
    return Metres * 1000;
}

inline std::vector<std::array<int64_t, 4>> ValuesOf(const FFeature& Path) {
    std::vector<std::array<int64_t, 4>> Values;
    for (size_t Index = 0; Index < Path.PointCount; ++Index) {
        const FFeaturePoint& Point = Path.Points[Index];
        Values.push_back({Point.X_mm, Point.Y_mm, Point.Height_mm, Point.HalfWidth_mm});
    }
    return Values;
}

} // namespace Support
