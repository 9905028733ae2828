// What only PhysX asks of a geometry.
#include "../../query/QuerySupport.h"
#include "PhysXWorld.h"

namespace {

struct PhysX : testing::Test, FPhysXWorld {
    PhysX() : FPhysXWorld(PxSceneFlag::eENABLE_STABILIZATION) {}

    FTerrainWorld World = QuerySupport::LevelWorld({0, 0, 250, 128, 128});
    FPhysXGround Ground{*Scene, *Soil};
    TOwned<PxConvexMesh> Mesh{MakeCube()};
    /// A cube of 1 m, whose centre is 3 m from its origin along X.
    PxConvexMeshGeometry Hull{Mesh.get(), PxMeshScale(0.5F)};

    static PxConvexMesh* MakeCube() {
        const PxVec3 Corners[] = {{5, -1, -1}, {5, -1, 1}, {5, 1, -1}, {5, 1, 1},
                                  {7, -1, -1}, {7, -1, 1}, {7, 1, -1}, {7, 1, 1}};
        PxConvexMeshDesc Given;
        Given.points.count = 8;
        Given.points.stride = sizeof(PxVec3);
        Given.points.data = Corners;
        Given.flags = PxConvexFlag::eCOMPUTE_CONVEX;
        return PxCreateConvexMesh(PxCookingParams(PxTolerancesScale()), Given, Sdk().getPhysicsInsertionCallback());
    }

    void Run(int Frames) {
        ASSERT_EQ(Ground.Follow(World.Query()), ETerrainStatus::Ok);
        for (int Frame = 0; Frame < Frames; ++Frame) {
            Step();
        }
    }

    void Raise(int32_t By_mm) {
        FSculptCommand Heap = QuerySupport::Raise({16, 16}, 12, By_mm);
        Heap.Falloff = EBrushFalloff::Constant;
        QuerySupport::Apply(World, Heap);
    }
};

TEST_F(PhysX, AnEmptyQueryIsRefusedAndTheActorGoesWithItsOwner) {
    EXPECT_EQ(Ground.Follow({}), ETerrainStatus::EmptyObject);
    EXPECT_EQ(Ground.Actor(), nullptr);
    {
        FPhysXGround Brief(*Scene, *Soil);
        ASSERT_EQ(Brief.Follow(World.Query()), ETerrainStatus::Ok);
        EXPECT_EQ(Scene->getNbActors(PxActorTypeFlag::eRIGID_STATIC), 1U);
    }
    EXPECT_EQ(Scene->getNbActors(PxActorTypeFlag::eRIGID_STATIC), 0U);
}

TEST_F(PhysX, AConvexMeshThatQueriesCannotSeeFollowsADigAndADump) {
    const TOwned<PxRigidDynamic> Body(AddBody(Hull, {13, 1, 16}, *Soil));
    PxShape* Shape = nullptr;
    Body->getShapes(&Shape, 1);
    Shape->setFlag(PxShapeFlag::eSCENE_QUERY_SHAPE, false);
    float Level = 0;
    for (const int32_t By_mm : {-1000, 4000, -100, -100}) {
        Raise(By_mm);
        Level += float(By_mm) / 1000;
        Run(300);
        EXPECT_NEAR(Body->getWorldBounds().getCenter().y, Level + 0.5, 0.01);
        EXPECT_TRUE(Body->isSleeping());
    }
}

TEST_F(PhysX, EachShapeOverlapsAndSweeps) {
    Run(1);
    const PxGeometryHolder Shapes[] = {PxSphereGeometry(0.5F), PxCapsuleGeometry(0.5F, 1), PxBoxGeometry(1, 0.5F, 2),
                                       Hull};
    for (const PxGeometryHolder& Shape : Shapes) {
        SCOPED_TRACE(Shape.getType());
        for (const float Y : {0.52F, 0.48F, -0.2F, -30.0F}) {
            const PxTransform At(16.1F, Y, 16.2F);
            PxOverlapBuffer Touch;
            EXPECT_EQ(
                Scene->overlap(Shape.any(), At, Touch, PxQueryFilterData(PxQueryFlag::eSTATIC | PxQueryFlag::eANY_HIT)),
                Y < 0.5F);
            PxSweepBuffer Hit;
            // PhysX's default sweep of a box stops 2.5 mm short, and its precise one gives no depth.
            const PxHitFlags Flags = PxHitFlag::eDEFAULT | (Y < 0.5F ? PxHitFlag::eMTD : PxHitFlag::ePRECISE_SWEEP);
            ASSERT_TRUE(Scene->sweep(Shape.any(), At, {0, -1, 0}, 1, Hit, Flags));
            EXPECT_NEAR(Hit.block.distance, Y - 0.5F, 0.002);
            EXPECT_GT(Hit.block.normal.y, 0.999);
        }
        PxSweepBuffer Hit;
        ASSERT_TRUE(Scene->sweep(Shape.any(), PxTransform(10, 4.5F, 16), {0.6F, -0.8F, 0}, PX_MAX_F32, Hit));
        EXPECT_NEAR(Hit.block.distance, 5, 0.005);
        EXPECT_NEAR(Hit.block.position.y, 0, 0.005);
        EXPECT_NEAR(Hit.block.position.x, 13, 3.6);
        EXPECT_GT(Hit.block.normal.y, 0.999);
    }
}

TEST_F(PhysX, RaysFindALargerMapAndAShiftedOrigin) {
    Run(1);
    World = QuerySupport::LevelWorld({0, 0, 1000, 128, 128});
    Run(1);
    Scene->shiftOrigin({100, 3, 100});
    PxRaycastBuffer Hit;
    ASSERT_TRUE(Scene->raycast({0, 0, 0}, {0, -1, 0}, PX_MAX_F32, Hit));
    EXPECT_NEAR(Hit.block.distance, 3, 1e-3);
}

} // namespace
