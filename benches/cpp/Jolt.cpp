#include "Jolt.h"

#ifdef ORRERY_HAS_JOLT

#include "Loops.h"

// Jolt's other headers need this one first.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>

namespace {

/// Jolt's Y is up.
JPH::Vec3 ToJolt(double X, double Y, double Z) { return {float(X), float(Z), float(Y)}; }

std::vector<JPH::RayCast> ToJolt(const std::vector<FGroundRay>& Rays) {
    std::vector<JPH::RayCast> Out;
    Out.reserve(Rays.size());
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

JPH::Ref<JPH::Shape> ToJolt(const FGroundShape& Shape) {
    switch (Shape.Kind) {
    case EGroundShapeKind::Sphere:
        return new JPH::SphereShape(float(Shape.Radius));
    case EGroundShapeKind::Capsule:
        return new JPH::CapsuleShape(float(Shape.Half.Z), float(Shape.Radius));
    default:
        return new JPH::BoxShape(ToJolt(Shape.Half.X, Shape.Half.Y, Shape.Half.Z), 0.01F);
    }
}

/// Times `Ask(Field, Cast)` on each cast in turn, and lists its answers.
template <typename TAsk>
FSide TimedCasts(const FGround& Ground, const std::vector<FShapeCast>& Ours, std::vector<double>& Out, TAsk Ask) {
    const auto Field = MakeShape(Ground);
    const auto Shape = ToJolt(Ours.front().Shape);
    std::vector<JPH::ShapeCast> Casts;
    for (const auto& [Own, Ray] : Ours) {
        const auto [X, Y, Z, W] = Own.Rotation;
        const JPH::RayCast Path = ToJolt(std::vector{Ray}).front();
        const JPH::Quat Turn{float(-X), float(-Z), float(-Y), float(W)};
        Casts.emplace_back(Shape, JPH::Vec3::sOne(), JPH::Mat44::sRotationTranslation(Turn, Path.mOrigin),
                           Path.mDirection);
        Out.push_back(Ask(*Field, Casts.back()));
    }
    return Timed([Field, Shape, Casts, Ask](uint64_t Index) { Keep(Ask(*Field, Casts[Index & (Casts.size() - 1)])); });
}

} // namespace

FSide JoltSweeps(const FGround& Ground, const std::vector<FShapeCast>& Casts, std::vector<double>& OutMetres) {
    return TimedCasts(Ground, Casts, OutMetres, [](const JPH::Shape& Field, const JPH::ShapeCast& Cast) {
        JPH::ClosestHitCollisionCollector<JPH::CastShapeCollector> Nearest;
        JPH::CollisionDispatch::sCastShapeVsShapeLocalSpace(Cast, {}, &Field, JPH::Vec3::sOne(), {},
                                                            JPH::Mat44::sIdentity(), {}, {}, Nearest);
        return Cast.mDirection.Length() * (Nearest.HadHit() ? Nearest.mHit.mFraction : 1);
    });
}

FSide JoltContacts(const FGround& Ground, const std::vector<FShapeCast>& Casts, std::vector<double>& OutMetres) {
    return TimedCasts(Ground, Casts, OutMetres, [](const JPH::Shape& Field, const JPH::ShapeCast& Cast) {
        JPH::ClosestHitCollisionCollector<JPH::CollideShapeCollector> Deepest;
        JPH::CollisionDispatch::sCollideShapeVsShape(Cast.mShape, &Field, JPH::Vec3::sOne(), JPH::Vec3::sOne(),
                                                     Cast.mCenterOfMassStart, JPH::Mat44::sIdentity(), {}, {}, {},
                                                     Deepest);
        return Deepest.HadHit() ? Deepest.mHit.mPenetrationDepth : 0;
    });
}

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

FSide JoltSweeps(const FGround&, const std::vector<FShapeCast>&, std::vector<double>&) { return {}; }
FSide JoltContacts(const FGround&, const std::vector<FShapeCast>&, std::vector<double>&) { return {}; }
FSide JoltHeights(const FGround&, const std::vector<FWorldXY>&) { return {}; }
FSide JoltRays(const FGround&, const std::vector<FGroundRay>&, size_t&) { return {}; }
FSide JoltEdits(const FGround&, const std::vector<FSculptCommand>&, const std::vector<FGroundRay>&) { return {}; }

#endif
