// The shared cases in Bullet, and what only Bullet asks of a shape.
#include "../../query/QuerySupport.h"
#include "../Engine.h"
#include "Native/Adapters/Bullet.h"

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>

#include <deque>

namespace {

constexpr float kStepSeconds = 1.0F / 60;

/// A world with Z up, and the ground in it.
class FBulletEngine : public IEngine {
public:
    explicit FBulletEngine(const FEngineOptions& Given = {}) : Options(OptionsFor(Given)) {
        Physics.setGravity({0, 0, -9.81F});
        Physics.getPairCache()->setInternalGhostPairCallback(&GhostPairs);
        // A compound, as most vehicles are.
        Chassis.addChildShape(btTransform(btQuaternion::getIdentity(), {-1, 0, 0}), &HalfChassis);
        Chassis.addChildShape(btTransform(btQuaternion::getIdentity(), {1, 0, 0}), &HalfChassis);
    }

    ~FBulletEngine() override {
        for (FThing& Thing : Things) {
            Physics.removeCollisionObject(Thing.Object.get());
        }
    }

    void Follow(const FGroundQuery& Query) override { ASSERT_EQ(Ground->Follow(Query), ETerrainStatus::Ok); }

    void Step() override {
        for (FThing& Thing : Things) {
            if (Thing.Goal) {
                btVector3 Way = (*Thing.Goal - Thing.Object->getWorldTransform().getOrigin()) * btVector3(1, 1, 0);
                if (Thing.Character) {
                    Thing.Character->setWalkDirection(Way.safeNormalize() * 2 * kStepSeconds);
                } else {
                    Drive(*Thing.Truck, Way);
                }
            }
        }
        Physics.stepSimulation(kStepSeconds, 0);
    }

    size_t Add(EBody Kind, FWorldXYZ At, FWorldXYZ Velocity) override {
        FThing& Thing = Things.emplace_back();
        const btTransform Pose(btQuaternion::getIdentity(), Place(At));
        if (Kind == EBody::Character) {
            AddCharacter(Thing, Pose);
            return Things.size() - 1;
        }
        btRigidBody::btRigidBodyConstructionInfo Info(Kind == EBody::Truck ? 1500 : 1, nullptr, ShapeOf(Kind));
        Info.m_collisionShape->calculateLocalInertia(Info.m_mass, Info.m_localInertia);
        Info.m_startWorldTransform = Pose;
        Info.m_friction = Kind == EBody::Puck ? 0 : 0.8F;
        Info.m_angularDamping = Kind == EBody::Ball || Kind == EBody::Log ? 0.86F : 0;
        auto* Body = new btRigidBody(Info);
        Thing.Object.reset(Body);
        Body->setLinearVelocity(ToBullet(Velocity));
        Physics.addRigidBody(Body);
        if (Kind == EBody::Truck) {
            AddWheels(Thing, *Body);
        }
        return Things.size() - 1;
    }

    FWorldXYZ Centre(size_t Body) const override {
        const btVector3& At = Things[Body].Object->getWorldTransform().getOrigin();
        FWorldXYZ Point{At.x(), At.y(), At.z()};
        ToGround(Options.Solid.Frame, Point);
        return Point;
    }

    bool IsAsleep(size_t Body) const override { return !Things[Body].Object->isActive(); }
    void HeadFor(size_t Body, FWorldXY Goal) override { Things[Body].Goal = Place({Goal.X, Goal.Y, 0}); }

    std::optional<FEngineHit> Cast(FWorldXYZ From, FWorldXYZ Direction, double Length, double Radius) const override {
        const btVector3 Start = Place(From), End = Start + ToBullet(Direction) * float(Length);
        if (Radius > 0) {
            const btSphereShape Sphere{float(Radius)};
            btCollisionWorld::ClosestConvexResultCallback Hit(Start, End);
            Physics.convexSweepTest(&Sphere, btTransform(btQuaternion::getIdentity(), Start),
                                    btTransform(btQuaternion::getIdentity(), End), Hit);
            return Hit.hasHit() ? std::optional(FEngineHit{Hit.m_closestHitFraction * Length, {}}) : std::nullopt;
        }
        FRayHit Hit(Start, End);
        Physics.rayTest(Start, End, Hit);
        if (!Hit.hasHit()) {
            return {};
        }
        const btVector3& Normal = Hit.m_hitNormalWorld;
        return FEngineHit{Hit.m_closestHitFraction * Length, {Normal.x(), Normal.y(), Normal.z()}, Hit.Class};
    }

protected:
    FBulletGroundOptions Options;
    btDefaultCollisionConfiguration Configuration;
    btCollisionDispatcher Dispatcher{&Configuration};
    btGhostPairCallback GhostPairs;
    btDbvtBroadphase Broadphase;
    btSequentialImpulseConstraintSolver Solver;
    btDiscreteDynamicsWorld Physics{&Dispatcher, &Broadphase, &Solver, &Configuration};
    std::optional<FBulletGround> Ground{std::in_place, Physics, Options};

private:
    struct FThing {
        std::unique_ptr<btCollisionObject> Object;
        std::unique_ptr<btKinematicCharacterController> Character;
        std::unique_ptr<btRaycastVehicle> Truck;
        std::optional<btVector3> Goal;
    };

    struct FRayHit : btCollisionWorld::ClosestRayResultCallback {
        using ClosestRayResultCallback::ClosestRayResultCallback;

        btScalar addSingleResult(btCollisionWorld::LocalRayResult& Hit, bool bWorldNormal) override {
            Class = FBulletGroundShape::ClassOf(Hit.m_localShapeInfo->m_triangleIndex);
            return ClosestRayResultCallback::addSingleResult(Hit, bWorldNormal);
        }

        uint8_t Class = 0;
    };

    static FBulletGroundOptions OptionsFor(const FEngineOptions& Given) {
        FBulletGroundOptions Made;
        Made.Solid = {{Given.Origin}, Given.DepthMetres};
        Made.Grip[kIce] = 0;
        return Made;
    }

    static btVector3 ToBullet(FWorldXYZ Way) { return {float(Way.X), float(Way.Y), float(Way.Z)}; }

    btVector3 Place(FWorldXYZ Point) const {
        ToHost(Options.Solid.Frame, Point);
        return ToBullet(Point);
    }

    btCollisionShape* ShapeOf(EBody Kind) {
        switch (Kind) {
        case EBody::Ball:
            return &Ball;
        case EBody::Log:
            return &Log;
        case EBody::Truck:
            return &Chassis;
        default:
            return &Crate;
        }
    }

    void AddCharacter(FThing& Thing, const btTransform& Pose) {
        auto* Ghost = new btPairCachingGhostObject;
        Thing.Object.reset(Ghost);
        Ghost->setCollisionShape(&Person);
        Ghost->setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
        Ghost->setWorldTransform(Pose);
        Thing.Character = std::make_unique<btKinematicCharacterController>(Ghost, &Person, 0.35F, btVector3(0, 0, 1));
        Physics.addCollisionObject(Ghost, btBroadphaseProxy::CharacterFilter, btBroadphaseProxy::AllFilter);
        Physics.addAction(Thing.Character.get());
    }

    void AddWheels(FThing& Thing, btRigidBody& Body) {
        btRaycastVehicle::btVehicleTuning Tuning;
        Tuning.m_suspensionStiffness = 20;
        Tuning.m_suspensionCompression = Tuning.m_suspensionDamping = 3;
        Tuning.m_maxSuspensionForce = 20'000;
        Thing.Truck = std::make_unique<btRaycastVehicle>(Tuning, &Body, &WheelRays);
        Thing.Truck->setCoordinateSystem(1, 2, 0);
        for (const float Along : {1.4F, -1.4F}) {
            for (const float Across : {-0.9F, 0.9F}) {
                Thing.Truck->addWheel({Along, Across, -0.1F}, {0, 0, -1}, {0, -1, 0}, 0.4F, 0.4F, Tuning, Along > 0)
                    .m_brake = 50;
            }
        }
        Body.setActivationState(DISABLE_DEACTIVATION);
        Physics.addAction(Thing.Truck.get());
    }

    void Drive(btRaycastVehicle& Truck, const btVector3& Towards) {
        const btVector3 Way = Towards * Truck.getChassisWorldTransform().getBasis();
        for (int Index = 0; Index < 4; ++Index) {
            btWheelInfo& Wheel = Truck.getWheelInfo(Index);
            Wheel.m_steering = Wheel.m_bIsFrontWheel ? std::clamp(std::atan2(Way.y(), Way.x()), -0.6F, 0.6F) : 0;
            Wheel.m_engineForce = Truck.getRigidBody()->getLinearVelocity().length() < 5 ? 1500 : 0;
            Wheel.m_brake = 0;
            Wheel.m_frictionSlip = 1.5F * Ground->GripAt(Wheel.m_raycastInfo.m_contactPointWS);
        }
    }

    btSphereShape Ball{0.3F};
    btCapsuleShapeZ Log{0.2F, 0.4F}, Person{0.3F, 1.2F};
    btBoxShape Crate{{0.3F, 0.3F, 0.3F}}, HalfChassis{{1, 1, 0.3F}};
    btCompoundShape Chassis;
    btDefaultVehicleRaycaster WheelRays{&Physics};
    std::deque<FThing> Things;
};

struct Adapter : testing::Test, FBulletEngine {
    FTerrainWorld World = QuerySupport::LevelWorld({0, 0, 1000, 1024, 1024});

    void Run(int Frames) {
        Follow(World.Query());
        for (int Frame = 0; Frame < Frames; ++Frame) {
            Step();
        }
    }
};

TEST_F(Adapter, AnEmptyQueryIsRefusedAndAddsNoBody) {
    EXPECT_EQ(Ground->Follow({}), ETerrainStatus::EmptyObject);
    EXPECT_EQ(Physics.getNumCollisionObjects(), 0);
}

TEST_F(Adapter, TheLastGroundToLeaveRestoresTheDispatcher) {
    btSphereShape Sphere(1);
    btRigidBody Probe(1, nullptr, &Sphere);
    FBulletGround Outside(Physics, Options);
    const auto IsHooked = [&] {
        const btCollisionObjectWrapper A(nullptr, &Sphere, &Probe, btTransform::getIdentity(), -1, -1),
            B(nullptr, Outside.Body().getCollisionShape(), &Outside.Body(), btTransform::getIdentity(), -1, -1);
        btCollisionAlgorithm* Algorithm = Dispatcher.findAlgorithm(&A, &B, nullptr, BT_CONTACT_POINT_ALGORITHMS);
        const bool bOurs = dynamic_cast<FBulletGroundContacts*>(Algorithm) != nullptr;
        Algorithm->~btCollisionAlgorithm();
        Dispatcher.freeCollisionAlgorithm(Algorithm);
        return bOurs;
    };
    Run(1);
    {
        FBulletGround Second(Physics, Options);
        ASSERT_EQ(Second.Follow(World.Query()), ETerrainStatus::Ok);
        Ground.reset();
        EXPECT_TRUE(IsHooked());
    }
    EXPECT_FALSE(IsHooked());
    EXPECT_EQ(Physics.getNumCollisionObjects(), 0);
}

TEST_F(Adapter, ALongRayOrCastVisitsOnlyItsPath) {
    struct FRay : btTriangleRaycastCallback {
        using btTriangleRaycastCallback::btTriangleRaycastCallback;
        void processTriangle(btVector3*, int, int) override { ++Visits; }
        btScalar reportHit(const btVector3&, btScalar Fraction, int, int) override { return Fraction; }
        int Visits = 0;
    };
    struct FCast : btTriangleConvexcastCallback {
        using btTriangleConvexcastCallback::btTriangleConvexcastCallback;
        void processTriangle(btVector3*, int, int) override { ++Visits; }
        btScalar reportHit(const btVector3&, const btVector3&, btScalar Fraction, int, int) override {
            return Fraction;
        }
        int Visits = 0;
    };
    Run(1);
    const btVector3 From(10, 20, 0.25F), To(1000, 1000, -0.25F);
    const btSphereShape Sphere(0.5F);
    FRay Ray(From, To);
    FCast Sweep(&Sphere, btTransform(btQuaternion::getIdentity(), From),
                btTransform(btQuaternion::getIdentity(), To - btVector3(0, 0, 1)), btTransform::getIdentity(), 0);
    const auto& Shape = static_cast<const btConcaveShape&>(*Ground->Body().getCollisionShape());
    Shape.processAllTriangles(&Ray, {10, 20, -2}, {1000, 1000, 1});
    Shape.processAllTriangles(&Sweep, {10, 20, -2}, {1000, 1000, 1});
    EXPECT_NEAR(Ray.m_hitFraction, 0.5, 1e-5);
    EXPECT_EQ(Ray.Visits, 0);
    EXPECT_GT(Sweep.Visits, 1000);
    EXPECT_LT(Sweep.Visits, 10'000);
}

TEST_F(Adapter, ABuriedBodyIsNotThrownWithoutSplitImpulses) {
    Physics.getSolverInfo().m_splitImpulse = 0;
    const size_t Buried = Add(EBody::Crate, {20, 20, -5}, {});
    for (int Frame = 0; Frame < 400; ++Frame) {
        Run(1);
        ASSERT_LT(Centre(Buried).Z, 1);
    }
    EXPECT_NEAR(Centre(Buried).Z, 0.3, 0.02);
}

TEST_F(Adapter, ABallRollsOverInnerEdgesWithoutAHop) {
    const size_t Rolling = Add(EBody::Ball, {20, 20, 0.3}, {15, 4, 0});
    for (int Frame = 0; Frame < 120; ++Frame) {
        Run(1);
        ASSERT_NEAR(Centre(Rolling).Z, 0.3, 0.002);
    }
    EXPECT_GT(Centre(Rolling).X, 30);
}

TEST_F(Adapter, WheelsSpinOnIce) {
    QuerySupport::Apply(World, QuerySupport::SetClass({20, 80}, 15, kIce));
    const size_t OnSoil = Add(EBody::Truck, {20, 20, 0.8}, {}), OnIce = Add(EBody::Truck, {20, 80, 0.8}, {});
    Run(60);
    HeadFor(OnSoil, {200, 20});
    HeadFor(OnIce, {200, 80});
    Run(180);
    EXPECT_GT(Centre(OnSoil).X, 28);
    EXPECT_NEAR(Centre(OnIce).X, 20, 0.5);
}

} // namespace

std::unique_ptr<IEngine> MakeEngine(const FEngineOptions& Options) { return std::make_unique<FBulletEngine>(Options); }
