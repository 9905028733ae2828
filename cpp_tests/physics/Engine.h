// A physics engine with our adapter in it, as the shared cases drive it. Each engine's file defines `MakeEngine`.
// Every place is in the ground's own frame: metres, with Z up.
#pragma once

#include "Native/TerrainWorld.h"

#include <memory>
#include <optional>

/// Each is 1 kg unless it says otherwise, has a friction of 0.8, and may sleep.
enum class EBody : uint8_t {
    /// A radius of 0.3 m, with enough angular damping to come to rest.
    Ball,
    /// A cube of 0.6 m.
    Crate,
    /// A capsule of radius 0.2 m and 0.8 m in all.
    Log,
    /// A crate with no friction and no damping.
    Puck,
    /// The engine's character controller, on an upright capsule of radius 0.3 m and 1.8 m in all. It walks at 2 m/s.
    Character,
    /// The engine's vehicle: 1,500 kg, 4 m long and 2 m wide, facing +X, with its centre under 1.2 m above the ground.
    Truck,
};

struct FEngineHit {
    double Distance = 0;
    FWorldXYZ Normal;
    /// As the engine's own means tell it: the material, where the engine has one for each triangle.
    uint8_t Class = 0;
};

struct FEngineOptions {
    FWorldXYZ Origin{};
    double DepthMetres = FGroundSolidOptions().DepthMetres;
};

/// Ground of this class has no friction.
constexpr uint8_t kIce = 3;

class IEngine {
public:
    virtual ~IEngine() = default;

    /// The adapter's one call a frame.
    virtual void Follow(const FGroundQuery& Ground) = 0;
    /// A sixtieth of a second.
    virtual void Step() = 0;

    /// Returns the body's number, from 0.
    virtual size_t Add(EBody Kind, FWorldXYZ Centre, FWorldXYZ Velocity) = 0;
    virtual FWorldXYZ Centre(size_t Body) const = 0;
    virtual bool IsAsleep(size_t Body) const = 0;
    /// From now on a character walks, or a truck steers and drives at up to 5 m/s, towards a place.
    virtual void HeadFor(size_t Body, FWorldXY Goal) = 0;

    /// The engine's ray, or its cast of a sphere if `Radius` is not 0. `Direction` is a unit vector.
    virtual std::optional<FEngineHit> Cast(FWorldXYZ From, FWorldXYZ Direction, double Length, double Radius) const = 0;
};

std::unique_ptr<IEngine> MakeEngine(const FEngineOptions& Options);
