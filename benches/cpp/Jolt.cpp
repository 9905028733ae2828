#include "Jolt.h"

#ifdef ORRERY_HAS_JOLT

#include "Loops.h"

// Jolt's other headers need this one first.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>

namespace {

/// Jolt's Y is up.
JPH::Vec3 ToJolt(double X, double Y, double Z) { return {float(X), float(Z), float(Y)}; }

std::vector<JPH::RayCast> ToJolt(const std::vector<FGroundRay>& Rays) {
    std::vector<JPH::RayCast> Out;
    for (const auto& [From, Along, Length] : Rays) {
        Out.push_back({ToJolt(From.X, From.Y, From.Z), ToJolt(Along.X, Along.Y, Along.Z).Normalized() * float(Length)});
    }
    return Out;
}

/// `RoomMetres` is how far edits may go past the ground's own range.
JPH::Ref<JPH::HeightFieldShape> MakeShape(const FGround& Ground, float RoomMetres = 0) {
    if (JPH::Factory::sInstance == nullptr) {
        JPH::RegisterDefaultAllocator();
        JPH::Factory::sInstance = new JPH::Factory;
        JPH::RegisterTypes();
    }
    Require(Ground.PostsX() == Ground.PostsY(), "A square map for Jolt");
    const std::vector<float> Metres = Ground.Metres();
    const double Spacing = Ground.Grid.Spacing_mm / 1000.0;
    JPH::HeightFieldShapeSettings Settings(Metres.data(), JPH::Vec3::sZero(), ToJolt(Spacing, Spacing, 1),
                                           Ground.PostsX());
    Settings.mMinHeightValue = std::ranges::min(Metres) - RoomMetres;
    Settings.mMaxHeightValue = std::ranges::max(Metres) + RoomMetres;
    return static_cast<JPH::HeightFieldShape*>(Settings.Create().Get().GetPtr());
}

bool Cast(const JPH::HeightFieldShape& Shape, const JPH::RayCast& Ray) {
    JPH::RayCastResult Hit;
    return Shape.CastRay(Ray, JPH::SubShapeIDCreator(), Hit);
}

} // namespace

FSide JoltHeights(const FGround& Ground, const std::vector<FWorldXY>& Places) {
    return Timed([Shape = MakeShape(Ground), Places](uint64_t Index) {
        const FWorldXY Place = Places[Index & (Places.size() - 1)];
        JPH::Vec3 Surface;
        JPH::SubShapeID Triangle;
        Keep(Shape->ProjectOntoSurface(ToJolt(Place.X, Place.Y, 0), Surface, Triangle));
    });
}

FSide JoltRays(const FGround& Ground, const std::vector<FGroundRay>& Rays, size_t& OutHits) {
    const auto Shape = MakeShape(Ground);
    const std::vector<JPH::RayCast> Casts = ToJolt(Rays);
    OutHits = size_t(std::ranges::count_if(Casts, [&](const JPH::RayCast& Ray) { return Cast(*Shape, Ray); }));
    return Timed([Shape, Casts](uint64_t Index) { Keep(Cast(*Shape, Casts[Index & (Casts.size() - 1)])); });
}

FSide JoltEdits(const FGround& Ground, const std::vector<FSculptCommand>& Steps, const std::vector<FGroundRay>& Rays) {
    const auto Shape = MakeShape(Ground, 50);
    const auto Floats = std::make_shared<FFloatGround>(FFloatGround{Ground.Metres(), int(Ground.PostsX()), {}});
    const auto Scratch = std::make_shared<JPH::TempAllocatorImpl>(16 << 20);
    return Timed([=, Casts = ToJolt(Rays), Spacing_mm = float(Ground.Grid.Spacing_mm)](uint64_t Index) {
        const FSculptCommand& Command = Steps[Index & (Steps.size() - 1)];
        const FLoopStep Step{float(Command.CentreX_mm) / Spacing_mm, float(Command.CentreY_mm) / Spacing_mm,
                             float(Command.Radius_mm) / Spacing_mm, float(Command.Strength_mm) / 1000};
        TunedLoops.Raise(*Floats, Step);

        // The fewest whole blocks that hold the posts under the brush.
        const uint32_t Block = Shape->GetBlockSize();
        const auto First = [&](float Centre) { return (uint32_t(Centre - Step.Radius) + 1) / Block * Block; };
        const auto Count = [&](float Centre) {
            return (uint32_t(Centre + Step.Radius) / Block + 1) * Block - First(Centre);
        };
        const float* Heights = &Floats->Heights[size_t{First(Step.Y)} * size_t(Floats->Width) + First(Step.X)];
        Shape->SetHeights(First(Step.X), First(Step.Y), Count(Step.X), Count(Step.Y), Heights, Floats->Width, *Scratch);
        Keep(Cast(*Shape, Casts[Index & (Casts.size() - 1)]));
    });
}

#else

FSide JoltHeights(const FGround&, const std::vector<FWorldXY>&) { return {}; }
FSide JoltRays(const FGround&, const std::vector<FGroundRay>&, size_t&) { return {}; }
FSide JoltEdits(const FGround&, const std::vector<FSculptCommand>&, const std::vector<FGroundRay>&) { return {}; }

#endif
