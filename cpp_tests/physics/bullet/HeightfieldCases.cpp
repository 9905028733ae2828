// Our heights and rays beside those of a Bullet heightfield that was kept in step from the journal.
#include "../../query/QuerySupport.h"
#include "BulletHeightfield.h"

#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

using namespace QuerySupport;

namespace {

btVector3 ToBullet(FWorldXYZ Point) { return {float(Point.X), float(Point.Y), float(Point.Z)}; }

btCollisionWorld::ClosestRayResultCallback Cast(FBulletHeightfield& Ground, const btVector3& From,
                                                const btVector3& To) {
    btCollisionWorld::ClosestRayResultCallback Hit(From, To);
    // This tries every triangle in the ray's box, which spares the comparison any fault of Bullet's own short cuts.
    Hit.m_flags = btTriangleRaycastCallback::kF_DisableHeightfieldAccelerator;
    btRigidBody& Body = Ground.RigidBody();
    btCollisionWorld::rayTestSingle(btTransform(btQuaternion::getIdentity(), From),
                                    btTransform(btQuaternion::getIdentity(), To), &Body, Body.getCollisionShape(),
                                    Body.getWorldTransform(), Hit);
    return Hit;
}

/// Bullet works in floats, so it gets 5 mm, and may take one ray in 500 to the other side of an edge.
void CompareAfterEdits(FTerrainWorld& World, FDice& Dice) {
    constexpr int Rounds = 5, RaysARound = 1000;
    constexpr double Close = 0.005;
    const FTerrainGrid Grid = World.Query().Grid();
    const double Cell = Grid.Spacing_mm / 1000.0;
    FBulletHeightfield Ground(Grid, 1000);
    ASSERT_EQ(Ground.Follow(World.Query()), size_t{(Grid.CellsX + 31) / 32} * ((Grid.CellsY + 31) / 32));
    int Hits = 0, Disagreements = 0;
    for (int Round = 0; Round < Rounds; ++Round) {
        // Bullet's heightfield has no holes.
        EditAtRandom(World, Dice, 200, /*bHoles=*/false);
        const FGroundQuery Query = World.Query();
        ASSERT_GT(Ground.Follow(Query), 0U);
        ASSERT_EQ(Ground.Follow(Query), 0U);
        for (int Index = 0; Index < RaysARound; ++Index) {
            // Places that a float holds exactly, so that both are asked about the same one.
            const auto AnyFloatPlace = [&] {
                const FWorldXY Place =
                    PlaceOf(Grid, Dice.Between(0.5, Grid.CellsX - 0.5), Dice.Between(0.5, Grid.CellsY - 0.5));
                return FWorldXY{std::round(Place.X * 256) / 256, std::round(Place.Y * 256) / 256};
            };
            const auto [X, Y] = AnyFloatPlace();
            double Z = 0;
            ASSERT_TRUE(Query.HeightAt({X, Y}, Z));
            const auto Down = Cast(Ground, ToBullet({X, Y, Z + 10}), ToBullet({X, Y, Z - 10}));
            ASSERT_TRUE(Down.hasHit());
            ASSERT_NEAR(Down.m_hitPointWorld.z(), Z, Close);

            const FWorldXYZ From{X, Y, Z + Dice.Between(-1, 4) * Cell};
            const FWorldXYZ Along{Dice.Between(-60, 60) * Cell, Dice.Between(-60, 60) * Cell,
                                  Dice.Between(-30, 5) * Cell};
            const auto Theirs = Cast(Ground, ToBullet(From), ToBullet({X + Along.X, Y + Along.Y, From.Z + Along.Z}));
            FGroundHit Ours;
            const bool bHit = Query.Raycast(From, Along, std::hypot(Along.X, Along.Y, Along.Z), Ours);
            Hits += int{bHit};
            if (bHit && Theirs.hasHit()) {
                // Across the surface, since a shallow ray turns a small error in height into a long one along it.
                const btVector3 Normal = ToBullet(Ours.Normal),
                                Apart = Theirs.m_hitPointWorld - ToBullet(Ours.Position);
                Disagreements += int{std::abs(Apart.dot(Normal)) > Close || Apart.length() > Cell / 10 ||
                                     std::abs(Normal.dot(Theirs.m_hitNormalWorld)) < 0.9999};
            } else {
                Disagreements += int{bHit != Theirs.hasHit()};
            }
        }
    }
    std::printf("%d of %d rays hit; %d differ from Bullet's\n", Hits, Rounds * RaysARound, Disagreements);
    EXPECT_GT(Hits, Rounds * RaysARound / 4);
    EXPECT_LE(Disagreements, Rounds * RaysARound / 500);
}

TEST(Heightfield, AgreesOnHeightsAndRaysAfterEdits) {
    FDice Dice(1);
    FTerrainWorld World = WorldOf({-30'000, 7'000, 500, 301, 170}, Hills_mm);
    CompareAfterEdits(World, Dice);
}

TEST(Heightfield, AgreesOnRealGroundAfterEdits) {
    FDice Dice(2);
    std::vector<FTerrainWorld> Worlds = RealWorlds();
    if (Worlds.empty()) {
        GTEST_SKIP() << "ORRERY_TEST_DATA is not set";
    }
    for (FTerrainWorld& World : Worlds) {
        CompareAfterEdits(World, Dice);
    }
}

TEST(Heightfield, SplitsEachCellAlongTheSameDiagonal) {
    const FTerrainGrid Grid{0, 0, 1000, 9, 6};
    const FGroundQuery Query =
        WorldOf(Grid, [](int32_t X, int32_t Y) { return (X + Y) % 2 == 0 ? 1000 : -1000; }).Query();
    FBulletHeightfield Ground(Grid, 10);
    Ground.Follow(Query);
    for (int Y = 0; Y < 6; ++Y) {
        for (int X = 0; X < 9; ++X) {
            double Z = 0;
            ASSERT_TRUE(Query.HeightAt({X + 0.5, Y + 0.5}, Z));
            EXPECT_NEAR(
                Cast(Ground, ToBullet({X + 0.5, Y + 0.5, 5}), ToBullet({X + 0.5, Y + 0.5, -5})).m_hitPointWorld.z(), Z,
                1e-5);
        }
    }
}

} // namespace
