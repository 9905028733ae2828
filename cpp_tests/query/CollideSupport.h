// A slow answer to "how far is this shape from the ground", which shares no method with the library's.
#pragma once

#include "QuerySupport.h"

#include <algorithm>
#include <array>

inline FWorldXYZ operator+(FWorldXYZ A, FWorldXYZ B) { return {A.X + B.X, A.Y + B.Y, A.Z + B.Z}; }
inline FWorldXYZ operator*(FWorldXYZ A, double By) { return {A.X * By, A.Y * By, A.Z * By}; }
inline FWorldXYZ operator-(FWorldXYZ A, FWorldXYZ B) { return A + B * -1; }

namespace QuerySupport {

inline double Dot(FWorldXYZ A, FWorldXYZ B) { return A.X * B.X + A.Y * B.Y + A.Z * B.Z; }
inline double Length(FWorldXYZ A) { return std::sqrt(Dot(A, A)); }
inline FWorldXYZ Unit(FWorldXYZ A) { return A * (1 / Length(A)); }

inline FWorldXYZ Cross(FWorldXYZ A, FWorldXYZ B) {
    return {A.Y * B.Z - A.Z * B.Y, A.Z * B.X - A.X * B.Z, A.X * B.Y - A.Y * B.X};
}

/// From a shape's surface to a point that is counted from its centre. Negative inside. A box's rotation has length 1.
inline double SignedDistance(const FGroundShape& Shape, FWorldXYZ Point) {
    if (Shape.Kind != EGroundShapeKind::Box) {
        const double Squared = Dot(Shape.Half, Shape.Half);
        const double Along = Squared == 0 ? 0 : std::clamp(Dot(Point, Shape.Half) / Squared, -1.0, 1.0);
        return Length(Point - Shape.Half * Along) - Shape.Radius;
    }
    const FWorldXYZ Back{-Shape.Rotation[0], -Shape.Rotation[1], -Shape.Rotation[2]};
    const FWorldXYZ Own = Point + Cross(Back, Cross(Back, Point) + Point * Shape.Rotation[3]) * 2;
    const auto [X, Y, Z] = FWorldXYZ{std::abs(Own.X), std::abs(Own.Y), std::abs(Own.Z)} - Shape.Half;
    return Length({std::max(X, 0.0), std::max(Y, 0.0), std::max(Z, 0.0)}) + std::min(std::max({X, Y, Z}), 0.0);
}

/// The least value of a convex function on 0 to 1, by golden sections.
template <typename TFunction> double Least(const TFunction& Function) {
    constexpr double kSection = 0.381966011250105;
    double Near = 0, Far = 1, Best = kSection, Value = Function(Best);
    for (int Step = 0; Step < 30; ++Step) {
        const double Next = Best + (Far - Best) * kSection, NextValue = Function(Next);
        if (NextValue < Value) {
            Near = Best, Best = Next, Value = NextValue;
        } else {
            Far = Near, Near = Next;
        }
    }
    return Value;
}

inline FWorldXYZ PostOf(const FPlainGround& Ground, int32_t X, int32_t Y) {
    const FWorldXY Place = PlaceOf(Ground.Grid, X, Y);
    return {Place.X, Place.Y, Ground.Post_mm(X, Y) / 1000.0};
}

/// The least `SignedDistance` to any point of the ground, or `Most` if that is less.
inline double Gap(const FPlainGround& Ground, const FGroundShape& Shape, FWorldXYZ Centre, double Most) {
    const double Reach = Shape.Radius + Length(Shape.Half) + Most;
    const auto CellAt = [&](double Metres, int32_t Origin_mm, uint32_t Cells) {
        return int32_t(std::clamp((Metres * 1000 - Origin_mm) / Ground.Grid.Spacing_mm, 0.0, Cells - 1.0));
    };
    const auto Column = [&](double X) { return CellAt(X, Ground.Grid.OriginX_mm, Ground.Grid.CellsX); };
    const auto Row = [&](double Y) { return CellAt(Y, Ground.Grid.OriginY_mm, Ground.Grid.CellsY); };
    for (int32_t Y = Row(Centre.Y - Reach); Y <= Row(Centre.Y + Reach); ++Y) {
        for (int32_t X = Column(Centre.X - Reach); X <= Column(Centre.X + Reach); ++X) {
            for (int32_t Half = 0; Half < 2 && Ground.Class(X, Y) != kHoleClass; ++Half) {
                const FWorldXYZ A = PostOf(Ground, X, Y) - Centre, C = PostOf(Ground, X + 1, Y + 1) - Centre;
                const FWorldXYZ B = PostOf(Ground, X + 1 - Half, Y + Half) - Centre, Middle = (A + B + C) * (1.0 / 3);
                const double Size = std::max({Length(A - Middle), Length(B - Middle), Length(C - Middle)});
                if (SignedDistance(Shape, Middle) - Size < Most) {
                    Most = std::min(Most, Least([&](double U) {
                                        return Least([&](double V) {
                                            return SignedDistance(Shape, A + (B - A + (C - B) * V) * U);
                                        });
                                    }));
                }
            }
        }
    }
    return Most;
}

} // namespace QuerySupport
