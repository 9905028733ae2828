#include "PhysX.h"

#ifdef ORRERY_HAS_PHYSX

#include <PxPhysicsAPI.h>

#include <algorithm>
#include <cmath>

using namespace physx;

namespace {

/// A heightfield's Y is up.
PxVec3 ToPhysX(FWorldXYZ At) { return {float(At.X), float(At.Z), float(At.Y)}; }

PxGeometryHolder ToPhysX(const FGroundShape& Shape) {
    switch (Shape.Kind) {
    case EGroundShapeKind::Sphere:
        return PxSphereGeometry(float(Shape.Radius));
    case EGroundShapeKind::Capsule:
        return PxCapsuleGeometry(float(Shape.Radius), float(Shape.Half.Z));
    default:
        return PxBoxGeometry(ToPhysX(Shape.Half));
    }
}

/// A capsule lies along X until it is turned.
PxQuat TurnOf(const FGroundShape& Shape) {
    const auto [X, Y, Z, W] = Shape.Rotation;
    return Shape.Kind == EGroundShapeKind::Capsule ? PxQuat(PxHalfPi, {0, 0, 1})
                                                   : PxQuat(float(-X), float(-Z), float(-Y), float(W));
}

/// The ground's range of heights, spread over all 16 bits.
struct FField {
    PxHeightFieldGeometry Geometry;
    PxTransform Pose;

    explicit FField(const FGround& Ground) {
        static PxDefaultAllocator Allocator;
        static PxDefaultErrorCallback Errors;
        static PxPhysics* Physics =
            PxCreatePhysics(PX_PHYSICS_VERSION, *PxCreateFoundation(PX_PHYSICS_VERSION, Allocator, Errors), {});
        Require(Physics != nullptr, "Starting PhysX");

        const auto [Least, Most] = std::ranges::minmax(Ground.Heights_mm);
        const double Middle_mm = (Least + Most) / 2.0, Step_mm = std::max(1, Most - Least) / 65'534.0;
        std::vector<PxHeightFieldSample> Samples(Ground.Heights_mm.size());
        for (size_t Index = 0; Index < Samples.size(); ++Index) {
            // Its rows run along X, and the flag gives it our diagonal.
            PxHeightFieldSample& Sample = Samples[Index % Ground.PostsX() * Ground.PostsY() + Index / Ground.PostsX()];
            Sample.height = PxI16(std::lround((Ground.Heights_mm[Index] - Middle_mm) / Step_mm));
            Sample.setTessFlag();
        }
        PxHeightFieldDesc Given;
        Given.nbRows = Ground.PostsX();
        Given.nbColumns = Ground.PostsY();
        Given.samples.data = Samples.data();
        Given.samples.stride = sizeof(PxHeightFieldSample);
        const float Spacing = float(Ground.Grid.Spacing_mm) / 1000;
        Geometry = {PxCreateHeightField(Given, Physics->getPhysicsInsertionCallback()),
                    {},
                    float(Step_mm / 1000),
                    Spacing,
                    Spacing};
        Require(Geometry.heightField != nullptr, "Making PhysX's heightfield");
        Pose = PxTransform(0, float(Middle_mm / 1000), 0);
    }

    FField(const FField&) = delete;
    FField& operator=(const FField&) = delete;
    ~FField() { Geometry.heightField->release(); }
};

struct FPath {
    PxTransform Start;
    PxVec3 Way;
    float Length;
};

} // namespace

FSide PhysXSweeps(const FGround& Ground, const std::vector<FShapeCast>& Casts, std::vector<double>& OutMetres) {
    const auto Sweep = [Field = std::make_shared<FField>(Ground),
                        Shape = ToPhysX(Casts.front().Shape)](const FPath& Path) {
        PxGeomSweepHit Hit;
        return PxGeometryQuery::sweep(Path.Way, Path.Length, Shape.any(), Path.Start, Field->Geometry, Field->Pose, Hit)
                   ? Hit.distance
                   : Path.Length;
    };
    std::vector<FPath> Paths;
    for (const auto& [Shape, Ray] : Casts) {
        const auto& [From, Way, Length] = Ray;
        Paths.push_back({{ToPhysX(From), TurnOf(Shape)}, ToPhysX(Way).getNormalized(), float(Length)});
        OutMetres.push_back(Sweep(Paths.back()));
    }
    return Timed([Sweep, Paths](uint64_t Index) { Keep(Sweep(Paths[Index & (Paths.size() - 1)])); });
}

#else

FSide PhysXSweeps(const FGround&, const std::vector<FShapeCast>&, std::vector<double>&) { return {}; }

#endif
