// Curved paths.
#include "../io/StorageSupport.h"
#include "Roads.h"

namespace {

using namespace Support;

double Flat(double /*X*/, double /*Y*/) { return 0; }

bool IsOnRoad(const FGroundQuery& Ground, double X, double Y) { return Ground.FeaturesAt({X, Y}, nullptr, 0) == 1; }

TEST(Curve, TheRoadPassesThroughEachControlPointAndNeverAboveTheHighest) {
    for (const uint32_t Spacing_mm : kRoadSpacings_mm) {
        FTerrainWorld World = LandOf(Spacing_mm, 100'000, Flat);
        for (uint32_t Seed = 0; Seed < 3; ++Seed) {
            SCOPED_TRACE(testing::Message() << Spacing_mm << " mm, seed " << Seed);
            std::mt19937 Random(Spacing_mm + Seed);
            const FPoints Points = Wander(Random);
            Commit(World, Seed == 0 ? EFeatureOpKind::Insert : EFeatureOpKind::Replace, RoadThrough(Points, true));
            const FGroundQuery Ground = World.Query();
            int32_t Highest_mm = 0;
            for (const FFeaturePoint& Point : Points) {
                EXPECT_TRUE(IsOnRoad(Ground, Point.X_mm / 1000.0, Point.Y_mm / 1000.0));
                // A triangle cuts across a crest, by more on wider cells.
                EXPECT_NEAR(HeightUnder_mm(Ground, Point.X_mm, Point.Y_mm), Point.Height_mm, 15 + Spacing_mm * 0.04);
                Highest_mm = std::max(Highest_mm, Point.Height_mm);
            }
            EXPECT_LE(std::ranges::max(AllPosts(Ground)), Highest_mm + 15 + Spacing_mm * 0.12);
        }
    }
}

TEST(Curve, AClosedLoopOfFourPointsIsARoundRing) {
    const FPoints Points{{70'000, 50'000}, {50'000, 70'000}, {30'000, 50'000}, {50'000, 30'000}, {70'000, 50'000}};
    FTerrainWorld World = LandOf(500, 100'000, Flat);
    Insert(World, RoadThrough(Points, true));
    const FGroundQuery Ground = World.Query();
    for (int Degrees = 0; Degrees < 360; ++Degrees) {
        const double Angle = Degrees * M_PI / 180;
        for (const double Radius : {17.98, 18.02, 21.98, 22.02}) {
            ASSERT_EQ(IsOnRoad(Ground, 50 + Radius * std::cos(Angle), 50 + Radius * std::sin(Angle)),
                      Radius > 18 && Radius < 22)
                << Degrees << " degrees, " << Radius << " m";
        }
    }
}

TEST(Curve, RepeatedPointsChangeNothing) {
    std::mt19937 Random(1);
    const FPoints Once = Wander(Random);
    FPoints Twice;
    for (const FFeaturePoint& Point : Once) {
        Twice.insert(Twice.end(), 2, Point);
    }
    const auto PostsWith = [](const FFeature& Road) {
        FTerrainWorld World = LandOf(1000, 100'000, Flat);
        Insert(World, Road);
        return AllPosts(World);
    };
    EXPECT_EQ(PostsWith(RoadThrough(Twice, true)), PostsWith(RoadThrough(Once, true)));
    EXPECT_NE(PostsWith(RoadThrough(Once, false)), PostsWith(RoadThrough(Once, true)));
}

TEST(Curve, FindFeatureAndASaveKeepTheControlPoints) {
    std::mt19937 Random(2);
    const FPoints Points = Wander(Random);
    FTerrainWorld World = LandOf(1000, 100'000, Flat), Loaded = LandOf(1000, 100'000, Flat);
    Insert(World, RoadThrough(Points, true));
    ASSERT_EQ(Load(Loaded, SaveOf(World.Query())), kOk);
    FFeature Found;
    ASSERT_TRUE(Loaded.FindFeature(1, Found));
    EXPECT_TRUE(Found.bCurved);
    EXPECT_EQ(ValuesOf(Found), ValuesOf(RoadThrough(Points)));
    EXPECT_EQ(AllPosts(Loaded), AllPosts(World));
}

TEST(Curve, OneWhoseSegmentsReachTooManyTilesIsRefused) {
    FPoints Points;
    for (size_t Index = 0; Index < kMaxPathPoints; ++Index) {
        Points.push_back({Index % 4 < 2 ? 20'000 : 80'000, (Index + 1) % 4 < 2 ? 20'000 : 80'000});
    }
    FTerrainWorld World = LandOf(1000, 100'000, Flat);
    const FFeatureOp Op{EFeatureOpKind::Insert, RoadThrough(Points, true)};
    FFeatureEdit Edit;
    EXPECT_EQ(World.Commit(&Op, 1, Edit), ETerrainStatus::TooLarge);
    EXPECT_TRUE(LastErrorHas("65536 tiles"));
}

} // namespace
