// A camera in the ground's own frame: metres, with Z up, and left-handed. Bullet is given the same frame.
#pragma once

#include "Native/GroundMesh.h"

#include <LinearMath/btVector3.h>

inline FWorldXYZ ToWorld(const btVector3& At) { return {At.x(), At.y(), At.z()}; }
inline btVector3 ToVector(FWorldXYZ At) { return {float(At.X), float(At.Y), float(At.Z)}; }

struct FCamera {
    static constexpr float kVerticalDegrees = 50;

    btVector3 Eye{0, 0, 0};
    float Yaw = 0, Pitch = 0, Near = 0.3F;
    int Width = 1, Height = 1;

    btVector3 Forward() const { return {btCos(Yaw) * btCos(Pitch), btSin(Yaw) * btCos(Pitch), btSin(Pitch)}; }
    btVector3 Right() const { return {-btSin(Yaw), btCos(Yaw), 0}; }
    /// From the middle of the picture to its top edge, and to its right edge, at a depth of 1.
    btVector3 ToTop() const { return Forward().cross(Right()) * btTan(btRadians(kVerticalDegrees / 2)); }
    btVector3 ToSide() const { return Right() * ToTop().length() * float(Width) / float(Height); }

    void LookAt(const btVector3& Target) {
        const btVector3 Way = (Target - Eye).safeNormalize();
        Yaw = btAtan2(Way.y(), Way.x());
        Pitch = btAsin(Way.z());
    }

    btVector3 RayThrough(float X, float Y) const {
        return Forward() + ToSide() * (2 * X / float(Width) - 1) + ToTop() * (1 - 2 * Y / float(Height));
    }

    /// The pixel's X and Y, and the depth.
    btVector3 PixelOf(const btVector3& Point) const {
        const btVector3 Way = Point - Eye;
        const float Depth = Way.dot(Forward());
        return {(1 + Way.dot(ToSide()) / ToSide().length2() / Depth) * float(Width) / 2,
                (1 - Way.dot(ToTop()) / ToTop().length2() / Depth) * float(Height) / 2, Depth};
    }

    bool Sees(const FHostBox& Box) const {
        const btVector3 Min = ToVector({Box.Min[0], Box.Min[1], Box.Min[2]});
        const btVector3 Max = ToVector({Box.Max[0], Box.Max[1], Box.Max[2]});
        for (const btVector3& Edge : {ToSide(), -ToSide(), ToTop(), -ToTop()}) {
            const btVector3 Inward = Forward() - Edge / Edge.length2();
            if (Inward.dot(Min + Max - 2 * Eye) + Inward.absolute().dot(Max - Min) < 0) {
                return false;
            }
        }
        return true;
    }
};
