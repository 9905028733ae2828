// The shared cases in PhysX, with its character controller and its vehicle SDK.
#include "../Engine.h"
#include "PhysXWorld.h"

#include <cmath>

namespace {

/// The ground is the only thing that a wheel's ray may hit.
const PxFilterData kDrivable(1, 0, 0, 0);

class FPhysXEngine final : public IEngine, FPhysXWorld {
public:
    explicit FPhysXEngine(const FEngineOptions& Given) : Options(OptionsFor(Given)), Ground(*Scene, *Soil, Options) {
        const PxMaterial* Surfaces[] = {Soil.get(), Ice.get()};
        const PxVehicleDrivableSurfaceType Types[] = {{0}, {1}};
        Grip->setup(1, 2, Surfaces, Types);
        Grip->setTypePairFriction(1, 0, 0);
    }

    void Follow(const FGroundQuery& Query) override { ASSERT_EQ(Ground.Follow(Query), ETerrainStatus::Ok); }

    void Step() override {
        for (FThing& Thing : Things) {
            if (Thing.Character != nullptr) {
                Walk(Thing);
            } else if (Thing.Truck != nullptr) {
                Drive(Thing);
            }
        }
        FPhysXWorld::Step();
    }

    size_t Add(EBody Kind, FWorldXYZ At, FWorldXYZ Velocity) override {
        FThing& Thing = Things.emplace_back();
        if (Kind == EBody::Character) {
            PxCapsuleControllerDesc Settings;
            Settings.radius = 0.3F;
            Settings.height = 1.2F;
            Settings.contactOffset = 0.02F;
            Settings.stepOffset = 0.3F;
            Settings.material = Soil.get();
            const PxVec3 Start = Place(At);
            Settings.position = {Start.x, Start.y, Start.z};
            Thing.Character = Characters->createController(Settings);
            return Things.size() - 1;
        }
        Thing.Body.reset(AddBody(ShapeOf(Kind).any(), Place(At), Kind == EBody::Puck ? *Ice : *Soil,
                                 Kind == EBody::Truck ? 1500 : 1));
        Thing.Body->setLinearVelocity(Turned(Velocity));
        Thing.Body->setAngularDamping(Kind == EBody::Ball || Kind == EBody::Log ? 2 : 0);
        if (Kind == EBody::Truck) {
            Thing.Truck.reset(AddWheels(*Thing.Body));
        }
        return Things.size() - 1;
    }

    FWorldXYZ Centre(size_t Body) const override {
        const PxVec3 At = Things[Body].Centre();
        FWorldXYZ Point{At.x, At.y, At.z};
        ToGround(Options.Solid.Frame, Point);
        return Point;
    }

    bool IsAsleep(size_t Body) const override { return Things[Body].Body->isSleeping(); }
    void HeadFor(size_t Body, FWorldXY Goal) override { Things[Body].Goal = Place({Goal.X, Goal.Y, 0}); }

    std::optional<FEngineHit> Cast(FWorldXYZ From, FWorldXYZ Direction, double Length, double Radius) const override {
        if (Radius > 0) {
            PxSweepBuffer Hit;
            Scene->sweep(PxSphereGeometry(float(Radius)), PxTransform(Place(From)), Turned(Direction), float(Length),
                         Hit);
            return Hit.hasBlock ? std::optional(FEngineHit{Hit.block.distance, {}}) : std::nullopt;
        }
        PxRaycastBuffer Hit;
        if (!Scene->raycast(Place(From), Turned(Direction), float(Length), Hit)) {
            return {};
        }
        const uint8_t Class = FPhysXGround::ClassOf(Hit.block.faceIndex);
        EXPECT_EQ(Hit.block.shape->getMaterialFromInternalFaceIndex(Hit.block.faceIndex),
                  Class == kIce ? Ice.get() : Soil.get());
        const PxVec3 Normal = Hit.block.normal;
        return FEngineHit{Hit.block.distance, {Normal.x, Normal.z, Normal.y}, Class};
    }

private:
    struct FThing {
        TOwned<PxRigidDynamic> Body;
        TOwned<PxVehicleNoDrive> Truck;
        PxController* Character = nullptr;
        float FallSpeed = 0;
        std::optional<PxVec3> Goal;

        PxVec3 Centre() const { return Body != nullptr ? Body->getGlobalPose().p : toVec3(Character->getPosition()); }
        PxVec3 Way() const { return (Goal.value_or(Centre()) - Centre()).multiply({1, 0, 1}).getNormalized(); }
    };

    FPhysXGroundOptions OptionsFor(const FEngineOptions& Given) const {
        FPhysXGroundOptions Made;
        Made.Solid.Frame.Origin = Given.Origin;
        Made.Solid.DepthMetres = Given.DepthMetres;
        Made.Materials[kIce] = Ice.get();
        Made.QueryFilter = kDrivable;
        return Made;
    }

    static PxGeometryHolder ShapeOf(EBody Kind) {
        switch (Kind) {
        case EBody::Ball:
            return PxSphereGeometry(0.3F);
        case EBody::Log:
            return PxCapsuleGeometry(0.2F, 0.2F);
        case EBody::Truck:
            return PxBoxGeometry(2, 0.3F, 1);
        default:
            return PxBoxGeometry(PxVec3(0.3F));
        }
    }

    static PxVec3 Turned(FWorldXYZ Way) { return {float(Way.X), float(Way.Z), float(Way.Y)}; }

    PxVec3 Place(FWorldXYZ Point) const {
        ToHost(Options.Solid.Frame, Point);
        return {float(Point.X), float(Point.Y), float(Point.Z)};
    }

    static PxVehicleNoDrive* AddWheels(PxRigidDynamic& Body) {
        PxVehicleWheelsSimData* Wheels = PxVehicleWheelsSimData::allocate(4);
        PxVehicleWheelData Wheel;
        Wheel.mRadius = 0.4F;
        Wheel.mWidth = 0.3F;
        Wheel.mMOI = 1.6F;
        PxVehicleSuspensionData Spring;
        Spring.mSprungMass = Body.getMass() / 4;
        Spring.mSpringStrength = 35'000;
        Spring.mSpringDamperRate = 4500;
        for (PxU32 Index = 0; Index < 4; ++Index) {
            const PxVec3 Hub(Index < 2 ? 1.4F : -1.4F, -0.45F, Index % 2 == 0 ? -0.9F : 0.9F);
            Wheels->setWheelData(Index, Wheel);
            Wheels->setTireData(Index, {});
            Wheels->setSuspensionData(Index, Spring);
            Wheels->setSuspTravelDirection(Index, {0, -1, 0});
            Wheels->setWheelCentreOffset(Index, Hub);
            Wheels->setSuspForceAppPointOffset(Index, Hub);
            Wheels->setTireForceAppPointOffset(Index, Hub);
            Wheels->setWheelShapeMapping(Index, -1);
            Wheels->setSceneQueryFilterData(Index, kDrivable);
        }
        PxVehicleNoDrive* Truck = PxVehicleNoDrive::create(&Sdk(), &Body, *Wheels);
        Wheels->free();
        return Truck;
    }

    static void Walk(FThing& Thing) {
        Thing.FallSpeed += 9.81F * kStepSeconds;
        const PxVec3 Move = (2 * Thing.Way() - PxVec3(0, Thing.FallSpeed, 0)) * kStepSeconds;
        if (Thing.Character->move(Move, 1e-4F, kStepSeconds, {}).isSet(PxControllerCollisionFlag::eCOLLISION_DOWN)) {
            Thing.FallSpeed = 0;
        }
    }

    void Drive(FThing& Thing) {
        const PxVec3 Way = Thing.Body->getGlobalPose().rotateInv(Thing.Way());
        const bool bPulls = Thing.Goal && Thing.Body->getLinearVelocity().magnitude() < 5;
        for (PxU32 Index = 0; Index < 4; ++Index) {
            Thing.Truck->setDriveTorque(Index, bPulls ? 600 : 0);
            Thing.Truck->setBrakeTorque(Index, Thing.Goal ? 0 : 1500);
            Thing.Truck->setSteerAngle(Index,
                                       Thing.Goal && Index < 2 ? PxClamp(std::atan2(-Way.z, Way.x), -0.6F, 0.6F) : 0);
        }
        PxVehicleWheels* Truck = Thing.Truck.get();
        PxVehicleSuspensionRaycasts(Rays.get(), 1, &Truck, nullptr, PxQueryFlag::eSTATIC);
        PxVehicleUpdates(kStepSeconds, Scene->getGravity(), *Grip, 1, &Truck, nullptr);
    }

    FPhysXGroundOptions Options;
    FPhysXGround Ground;
    TOwned<PxControllerManager> Characters{PxCreateControllerManager(*Scene)};
    TOwned<PxBatchQueryExt> Rays{PxCreateBatchQueryExt(*Scene, nullptr, 4, 0, 0, 0, 0, 0)};
    TOwned<PxVehicleDrivableSurfaceToTireFrictionPairs> Grip{
        PxVehicleDrivableSurfaceToTireFrictionPairs::allocate(1, 2)};
    std::vector<FThing> Things;
};

} // namespace

std::unique_ptr<IEngine> MakeEngine(const FEngineOptions& Options) { return std::make_unique<FPhysXEngine>(Options); }
