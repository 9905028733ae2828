// Random features, and plain geometry to judge the composed ground by. It shares no code or method with the library.
#pragma once

#include "../support/Support.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace Surface {

/// Millimetres.
struct FPoint {
    double X = 0, Y = 0;
    FPoint operator+(FPoint Other) const { return {X + Other.X, Y + Other.Y}; }
    FPoint operator-(FPoint Other) const { return {X - Other.X, Y - Other.Y}; }
    FPoint operator*(double By) const { return {X * By, Y * By}; }
    double Dot(FPoint Other) const { return X * Other.X + Y * Other.Y; }
    double Cross(FPoint Other) const { return X * Other.Y - Y * Other.X; }
    double Length() const { return std::hypot(X, Y); }
};

inline FPoint Heading(double Radians) { return {std::cos(Radians), std::sin(Radians)}; }

/// How far from A to B the nearest point to P is, from 0 to 1.
inline double PartAlong(FPoint P, FPoint A, FPoint B) {
    const double Squared = (B - A).Dot(B - A);
    return Squared == 0 ? 0 : std::clamp((P - A).Dot(B - A) / Squared, 0.0, 1.0);
}

inline double DistanceTo(FPoint P, FPoint A, FPoint B) { return (P - A - (B - A) * PartAlong(P, A, B)).Length(); }

/// A feature that owns its points.
struct FShape {
    FFeature Feature;
    std::vector<FFeaturePoint> Points;

    FFeature Record() const {
        FFeature Whole = Feature;
        Whole.Points = Points.data();
        Whole.PointCount = Points.size();
        return Whole;
    }

    /// A world position along the feature's own axes.
    FPoint Local(FPoint World) const {
        const FPoint Axis = Heading(Feature.Angle * std::numbers::pi / 32768);
        const FPoint Offset = World - FPoint{double(Feature.CentreX_mm), double(Feature.CentreY_mm)};
        return {Axis.Dot(Offset), Axis.Cross(Offset)};
    }

    FPoint Corner(size_t Index) const {
        return {double(Points[Index % Points.size()].X_mm), double(Points[Index % Points.size()].Y_mm)};
    }

    /// The distance outside the outline. Negative inside.
    double Gap(FPoint World) const {
        const FPoint P = Local(World);
        double Least = INFINITY;
        if (Feature.Kind == EFeatureKind::Path) {
            const auto Half = [&](size_t At) {
                return double(Points[At].HalfWidth_mm != 0 ? Points[At].HalfWidth_mm : Feature.HalfX_mm);
            };
            for (size_t At = 0; At + 1 < Points.size(); ++At) {
                const double Width = std::lerp(Half(At), Half(At + 1), PartAlong(P, Corner(At), Corner(At + 1)));
                Least = std::min(Least, DistanceTo(P, Corner(At), Corner(At + 1)) - Width);
            }
            return Least;
        }
        if (Feature.Shape == EFeatureShape::Disc) {
            return P.Length() - Feature.HalfX_mm;
        }
        if (Feature.Shape == EFeatureShape::Rectangle) {
            const double X = std::abs(P.X) - Feature.HalfX_mm, Y = std::abs(P.Y) - Feature.HalfY_mm;
            return std::max(X, Y) < 0 ? std::max(X, Y) : std::hypot(std::max(X, 0.0), std::max(Y, 0.0));
        }
        double Winding = 0;
        for (size_t At = 0; At < Points.size(); ++At) {
            const FPoint A = Corner(At) - P, B = Corner(At + 1) - P;
            Winding += std::atan2(A.Cross(B), A.Dot(B));
            Least = std::min(Least, DistanceTo({}, A, B));
        }
        return std::abs(Winding) > 1 ? -Least : Least;
    }

    /// The tilted plane, plus a path's height at the nearest point of its centre line.
    double Height(FPoint World) const {
        const FPoint P = Local(World);
        double Least = INFINITY, Along = 0;
        for (size_t At = 0; Feature.Kind == EFeatureKind::Path && At + 1 < Points.size(); ++At) {
            if (const double Distance = DistanceTo(P, Corner(At), Corner(At + 1)); Distance < Least) {
                Least = Distance;
                Along = std::lerp(double(Points[At].Height_mm), double(Points[At + 1].Height_mm),
                                  PartAlong(P, Corner(At), Corner(At + 1)));
            }
        }
        return Feature.Height_mm + Along + (P.X * Feature.TiltX_mm + P.Y * Feature.TiltY_mm) / 1000;
    }
};

/// A seeded map of 3 x 3 tiles, with a spacing from 0.1 to 4 m, and features sized to its cells.
struct FSite {
    static constexpr int32_t Cells = 90;
    std::mt19937 Random;
    double Cell;
    FTerrainGrid Grid;

    explicit FSite(uint32_t Seed)
        : Random(Seed),
          Cell(std::array{100, 250, 333, 500, 1000, 2000, 4000}[Seed % 7]), Grid{int32_t(Between(-9000, 9000)),
                                                                                 int32_t(Between(-9000, 9000)),
                                                                                 uint32_t(Cell), Cells, Cells} {}

    double Between(double Min, double Max) { return Min + (Max - Min) * (double(Random()) / 4294967296.0); }
    bool OneIn(uint32_t Count) { return Random() % Count == 0; }
    FPoint Post(double X, double Y) const { return {Grid.OriginX_mm + X * Cell, Grid.OriginY_mm + Y * Cell}; }

    /// Up to 35 degrees, in any direction.
    FTerrainWorld Hillside() {
        const FPoint Slope = Heading(Between(0, 7)) * (Between(0, 0.7) * Cell);
        return Support::MakeWorld(Grid, [&](int32_t X, int32_t Y) { return int32_t(Slope.Dot({X - 45.0, Y - 45.0})); });
    }

    /// A level path with no points yet.
    FShape Path(FPoint Centre, double HalfWidth) {
        FFeature Feature{1, int32_t(Centre.X), int32_t(Centre.Y), 0, uint32_t(HalfWidth)};
        Feature.Kind = EFeatureKind::Path;
        Feature.Angle = uint16_t(Random());
        return {Feature, {}};
    }

    /// A rectangle, a disc, a star-shaped polygon or a level, winding, tapered path. It may hang over the map's rim.
    FShape Any(uint64_t Id) {
        FShape Shape = Path(Post(Between(1, Cells - 1), Between(1, Cells - 1)), Between(0.2, 14) * Cell);
        FFeature& Feature = Shape.Feature;
        Feature.Id = Id;
        Feature.HalfY_mm = uint32_t(Between(0.2, 14) * Cell);
        Feature.Height_mm = int32_t(Between(-10, 10) * Cell);
        Feature.Angle = OneIn(3) ? Feature.Angle & 0xC000 : Feature.Angle;
        Feature.BatterReach_mm = std::array{0U, uint32_t(Cell / 2), 16'000U, uint32_t(20 * Cell)}[Random() % 4];
        if (OneIn(2)) {
            Feature.TiltX_mm = int32_t(Between(-200, 200));
            Feature.TiltY_mm = int32_t(Between(-200, 200));
        }
        if (OneIn(4)) {
            FPoint At;
            for (int Index = 0; Index < 5; ++Index) {
                Shape.Points.push_back({int32_t(At.X), int32_t(At.Y), 0, uint32_t(Between(0.3, 4) * Cell)});
                const FPoint Way = Heading(Between(0, 7));
                At = At + Way * (Between(8, 20) * Cell);
            }
            return Shape;
        }
        Feature.Kind = EFeatureKind::Plate;
        Feature.Shape = EFeatureShape(Random() % 3);
        for (int Index = 0; Feature.Shape == EFeatureShape::Polygon && Index < 7; ++Index) {
            const FPoint At = Heading(Index * 0.9) * (Between(2, 16) * Cell);
            Shape.Points.push_back({int32_t(At.X), int32_t(At.Y)});
        }
        return Shape;
    }

    /// Calls `Visit` with random points of the map that are inside the outline.
    template <typename TVisit> void ForPointsIn(const FShape& Shape, TVisit Visit) {
        for (int Try = 0; Try < 3000; ++Try) {
            const double X = Between(0, Cells), Y = Between(0, Cells);
            if (Shape.Gap(Post(X, Y)) < 0) {
                Visit(Post(X, Y));
            }
        }
    }

    /// Calls `Visit` with the position and the index in `AllPosts` of each post that has all its neighbours.
    template <typename TVisit> void ForInnerPosts(TVisit Visit) const {
        for (int32_t Y = 1; Y < Cells; ++Y) {
            for (int32_t X = 1; X < Cells; ++X) {
                Visit(Post(X, Y), size_t(Y) * (Cells + 1) + size_t(X));
            }
        }
    }

    /// The slope of the plane through a post and the next along X and Y.
    double SlopeAt(const std::vector<int32_t>& Posts, size_t At) const {
        return std::hypot(Posts[At + 1] - Posts[At], Posts[At + Cells + 1] - Posts[At]) / Cell;
    }
};

inline double HeightAt(const FGroundQuery& Query, FPoint At) {
    double Metres = NAN;
    Query.HeightAt({At.X / 1000, At.Y / 1000}, Metres);
    return Metres * 1000;
}

} // namespace Surface
