// The shared cases in Jolt, and what only Jolt asks of a shape.
#include "../../query/QuerySupport.h"
#include "../Engine.h"
#include "JoltWorld.h"

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>

#include <algorithm>
#include <set>

using JPH::Vec3;

namespace {

class FJoltEngine final : public IEngine, FJoltWorld, JPH::ContactListener {
public:
    explicit FJoltEngine(const FEngineOptions& Given) : Options(OptionsFor(Given)), Ground(Physics, kStill, Options) {
        Physics.SetContactListener(this);
    }

    void Follow(const FGroundQuery& Query) override { ASSERT_EQ(Ground.Follow(Query), ETerrainStatus::Ok); }

    void Step() override {
        for (FThing& Thing : Things) {
            if (Thing.Character != nullptr) {
                Walk(*Thing.Character, Thing.Goal);
            } else if (Thing.Goal) {
                Drive(*Thing.Truck, *Thing.Goal);
            }
        }
        FJoltWorld::Step();
    }

    size_t Add(EBody Kind, FWorldXYZ At, FWorldXYZ Velocity) override {
        FThing& Thing = Things.emplace_back();
        if (Kind == EBody::Character) {
            JPH::CharacterVirtualSettings Settings;
            Settings.mShape = new JPH::CapsuleShape(0.6F, 0.3F);
            Thing.Character = new JPH::CharacterVirtual(&Settings, Place(At), JPH::Quat::sIdentity(), &Physics);
            return Things.size() - 1;
        }
        JPH::BodyCreationSettings Settings(ShapeOf(Kind), Place(At), JPH::Quat::sIdentity(), JPH::EMotionType::Dynamic,
                                           kMoving);
        Settings.mLinearVelocity = Turned(Velocity);
        Settings.mFriction = Kind == EBody::Puck ? 0 : 0.8F;
        Settings.mLinearDamping = 0;
        Settings.mAngularDamping = Kind == EBody::Ball || Kind == EBody::Log ? 2 : 0;
        Settings.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
        Settings.mMassPropertiesOverride.mMass = Kind == EBody::Truck ? 1500 : 1;
        JPH::Body& Body = *Physics.GetBodyInterface().CreateBody(Settings);
        Physics.GetBodyInterface().AddBody(Thing.Id = Body.GetID(), JPH::EActivation::Activate);
        if (Kind == EBody::Truck) {
            Thing.Truck = AddWheels(Body);
        }
        return Things.size() - 1;
    }

    FWorldXYZ Centre(size_t Body) const override {
        const FThing& Thing = Things[Body];
        const Vec3 At = Thing.Character != nullptr ? Thing.Character->GetPosition()
                                                   : Physics.GetBodyInterface().GetPosition(Thing.Id);
        FWorldXYZ Point{At.GetX(), At.GetY(), At.GetZ()};
        ToGround(Options.Solid.Frame, Point);
        return Point;
    }

    bool IsAsleep(size_t Body) const override { return !Physics.GetBodyInterface().IsActive(Things[Body].Id); }
    void HeadFor(size_t Body, FWorldXY Goal) override { Things[Body].Goal = Place({Goal.X, Goal.Y, 0}); }

    std::optional<FEngineHit> Cast(FWorldXYZ From, FWorldXYZ Direction, double Length, double Radius) const override {
        const JPH::RRayCast Ray{Place(From), Turned(Direction) * float(Length)};
        if (Radius > 0) {
            const JPH::Ref<JPH::Shape> Ball = new JPH::SphereShape(float(Radius));
            JPH::ClosestHitCollisionCollector<JPH::CastShapeCollector> Nearest;
            Physics.GetNarrowPhaseQuery().CastShape(
                {Ball, Vec3::sOne(), JPH::Mat44::sTranslation(Ray.mOrigin), Ray.mDirection}, {}, Vec3::sZero(),
                Nearest);
            return Nearest.HadHit() ? std::optional(FEngineHit{Nearest.mHit.mFraction * Length, {}}) : std::nullopt;
        }
        JPH::RayCastResult Hit;
        if (!Physics.GetNarrowPhaseQuery().CastRay(Ray, Hit)) {
            return {};
        }
        const JPH::TransformedShape Shape = Physics.GetBodyInterface().GetTransformedShape(Hit.mBodyID);
        const Vec3 Normal = Shape.GetWorldSpaceSurfaceNormal(Hit.mSubShapeID2, Ray.GetPointOnRay(Hit.mFraction));
        const auto* Material = std::ranges::find(Options.Materials, Shape.GetMaterial(Hit.mSubShapeID2),
                                                 &JPH::PhysicsMaterialRefC::GetPtr);
        return FEngineHit{Hit.mFraction * Length,
                          {Normal.GetX(), Normal.GetZ(), Normal.GetY()},
                          uint8_t(Material - Options.Materials)};
    }

private:
    struct FThing {
        JPH::BodyID Id;
        JPH::Ref<JPH::CharacterVirtual> Character;
        JPH::Ref<JPH::VehicleConstraint> Truck;
        std::optional<Vec3> Goal;
    };

    static FJoltGroundOptions OptionsFor(const FEngineOptions& Given) {
        FJoltGroundOptions Made;
        Made.Solid.Frame.Origin = Given.Origin;
        Made.Solid.DepthMetres = Given.DepthMetres;
        std::ranges::generate(Made.Materials, [] { return new JPH::PhysicsMaterial; });
        return Made;
    }

    static JPH::Shape* ShapeOf(EBody Kind) {
        switch (Kind) {
        case EBody::Ball:
            return new JPH::SphereShape(0.3F);
        case EBody::Log:
            return new JPH::CapsuleShape(0.2F, 0.2F);
        case EBody::Truck:
            return new JPH::BoxShape({2, 0.3F, 1});
        default:
            return new JPH::BoxShape(Vec3::sReplicate(0.3F));
        }
    }

    static Vec3 Turned(FWorldXYZ Way) { return {float(Way.X), float(Way.Z), float(Way.Y)}; }

    Vec3 Place(FWorldXYZ Point) const {
        ToHost(Options.Solid.Frame, Point);
        return {float(Point.X), float(Point.Y), float(Point.Z)};
    }

    JPH::VehicleConstraint* AddWheels(JPH::Body& Body) {
        JPH::VehicleConstraintSettings Settings;
        Settings.mForward = Vec3::sAxisX();
        for (const float Along : {1.4F, -1.4F}) {
            for (const float Across : {-0.9F, 0.9F}) {
                auto* Wheel = new JPH::WheelSettingsWV;
                Wheel->mPosition = {Along, -0.2F, Across};
                Wheel->mWheelForward = Vec3::sAxisX();
                Wheel->mRadius = 0.4F;
                Wheel->mMaxSteerAngle = Along > 0 ? 0.6F : 0;
                Settings.mWheels.emplace_back(Wheel);
            }
        }
        auto* Controller = new JPH::WheeledVehicleControllerSettings;
        Controller->mDifferentials = {{0, 1}, {2, 3}};
        Controller->mDifferentials[0].mEngineTorqueRatio = Controller->mDifferentials[1].mEngineTorqueRatio = 0.5F;
        Settings.mController = Controller;
        auto* Truck = new JPH::VehicleConstraint(Body, Settings);
        Truck->SetVehicleCollisionTester(new JPH::VehicleCollisionTesterCastCylinder(kMoving));
        Physics.AddConstraint(Truck);
        Physics.AddStepListener(Truck);
        return Truck;
    }

    void Walk(JPH::CharacterVirtual& Character, const std::optional<Vec3>& Goal) {
        const bool bStands = Character.GetGroundState() == JPH::CharacterBase::EGroundState::OnGround;
        const Vec3 Way = ((Goal.value_or(Character.GetPosition()) - Character.GetPosition()) * Vec3(1, 0, 1))
                             .NormalizedOr(Vec3::sZero());
        const Vec3 Fall{0, bStands ? 0 : Character.GetLinearVelocity().GetY(), 0};
        Character.SetLinearVelocity(2 * Way + Fall + Physics.GetGravity() * kStepSeconds);
        Character.ExtendedUpdate(kStepSeconds, Physics.GetGravity(), {}, {}, {}, {}, {}, Scratch);
    }

    void Drive(JPH::VehicleConstraint& Truck, Vec3 Goal) {
        const JPH::Body& Body = *Truck.GetVehicleBody();
        const Vec3 Way = Body.GetRotation().Conjugated() * ((Goal - Body.GetPosition()) * Vec3(1, 0, 1));
        static_cast<JPH::WheeledVehicleController*>(Truck.GetController())
            ->SetDriverInput(Body.GetLinearVelocity().Length() < 5 ? 1 : 0,
                             std::clamp(std::atan2(Way.GetZ(), Way.GetX()), -1.0F, 1.0F), 0, 0);
        Physics.GetBodyInterface().ActivateBody(Body.GetID());
    }

    void OnContactAdded(const JPH::Body& A, const JPH::Body& B, const JPH::ContactManifold& Manifold,
                        JPH::ContactSettings& Settings) override {
        const auto* Ice = Options.Materials[kIce].GetPtr();
        if (A.GetShape()->GetMaterial(Manifold.mSubShapeID1) == Ice ||
            B.GetShape()->GetMaterial(Manifold.mSubShapeID2) == Ice) {
            Settings.mCombinedFriction = 0;
        }
    }

    void OnContactPersisted(const JPH::Body& A, const JPH::Body& B, const JPH::ContactManifold& Manifold,
                            JPH::ContactSettings& Settings) override {
        OnContactAdded(A, B, Manifold, Settings);
    }

    FJoltGroundOptions Options;
    FJoltGround Ground;
    std::vector<FThing> Things;
};

struct Jolt : testing::Test, FJoltWorld {
    FTerrainWorld World = QuerySupport::WorldOf({-3000, 500, 500, 45, 38}, QuerySupport::Hills_mm);
    FJoltGround Ground{Physics, kStill};
};

TEST_F(Jolt, AnEmptyQueryIsRefusedAndAddsNoBody) {
    EXPECT_EQ(Ground.Follow({}), ETerrainStatus::EmptyObject);
    EXPECT_EQ(Physics.GetNumBodies(), 0U);
}

TEST_F(Jolt, ListsEachTriangleOnce) {
    QuerySupport::Apply(World, QuerySupport::SetClass({2.25, 3.25}, 0.1, kHoleClass));
    ASSERT_EQ(Ground.Follow(World.Query()), ETerrainStatus::Ok);
    const JPH::TransformedShape Shape = Physics.GetBodyInterface().GetTransformedShape(Ground.Body());
    JPH::Shape::GetTrianglesContext Context;
    Shape.GetTrianglesStart(Context, {Vec3::sZero(), 1000}, Vec3::sZero());
    std::multiset<std::pair<float, float>> Middles;
    JPH::Float3 Corners[96];
    while (const int Count = Shape.GetTrianglesNext(Context, 32, Corners)) {
        for (const JPH::Float3* At = Corners; At < Corners + ptrdiff_t{3} * Count; At += 3) {
            Middles.emplace(At[0].x + At[1].x + At[2].x, At[0].z + At[1].z + At[2].z);
        }
    }
    EXPECT_EQ(Middles.size(), 2U * (45 * 38 - 1));
    EXPECT_EQ(std::ranges::adjacent_find(Middles), Middles.end());
}

TEST_F(Jolt, ASoftBodyRestsOnTheGroundAndComesUpThroughADump) {
    World = QuerySupport::LevelWorld({0, 0, 500, 64, 64});
    const JPH::SoftBodyCreationSettings Cube(JPH::SoftBodySharedSettings::sCreateCube(3, 0.5F), {16, 2, 16},
                                             JPH::Quat::sIdentity(), kMoving);
    const JPH::BodyID Id = Physics.GetBodyInterface().CreateAndAddSoftBody(Cube, JPH::EActivation::Activate);
    for (int Heaped = 0; Heaped < 2; ++Heaped) {
        ASSERT_EQ(Ground.Follow(World.Query()), ETerrainStatus::Ok);
        for (int Frame = 0; Frame < 900; ++Frame) {
            Step();
        }
        EXPECT_NEAR(Physics.GetBodyInterface().GetPosition(Id).GetY(), 0.5 + 0.2 * Heaped, 0.1);
        FSculptCommand Heap = QuerySupport::Raise({16, 16}, 15, 200);
        Heap.Falloff = EBrushFalloff::Constant;
        QuerySupport::Apply(World, Heap);
    }
}

} // namespace

std::unique_ptr<IEngine> MakeEngine(const FEngineOptions& Options) { return std::make_unique<FJoltEngine>(Options); }
