// Draping a path over the land.
#include "../feature/Roads.h"
#include "../io/StorageSupport.h"

namespace {

using namespace Support;

constexpr FDrapeOptions kFreeEnds{.Start = EDrapeEnd::Free, .End = EDrapeEnd::Free};

double Hills(double X, double Y) { return 3 * std::sin(X / 9) + 2 * std::cos(Y / 7 + X / 20) + std::sin(X * 2) / 5; }

FPoints Draped(const FGroundQuery& Ground, FFeature Road, const FDrapeOptions& Options = {}) {
    FPoints Points(kMaxPathPoints);
    EXPECT_EQ(Ground.DrapePath(Road, Options, Points.data(), Points.size(), Road), kOk) << LastTerrainError();
    EXPECT_FALSE(Road.bCurved);
    Points.resize(Road.PointCount);
    return Points;
}

double Run_mm(const FFeaturePoint& From, const FFeaturePoint& To) {
    return std::hypot(To.X_mm - From.X_mm, To.Y_mm - From.Y_mm);
}

double Grade(const FFeaturePoint& From, const FFeaturePoint& To) {
    return (To.Height_mm - From.Height_mm) / Run_mm(From, To);
}

double SharpestChangeOfGrade(const FPoints& Points) {
    double Sharpest = 0;
    for (size_t At = 2; At < Points.size(); ++At) {
        Sharpest =
            std::max(Sharpest, std::abs(Grade(Points[At - 1], Points[At]) - Grade(Points[At - 2], Points[At - 1])));
    }
    return Sharpest;
}

void ExpectRefusal(const FGroundQuery& Ground, const FFeature& Road, const FDrapeOptions& Options,
                   ETerrainStatus Status, const char* Words) {
    FFeaturePoint Point{7};
    FFeature Out;
    EXPECT_EQ(Ground.DrapePath(Road, Options, &Point, 1, Out), Status) << Words;
    EXPECT_TRUE(LastErrorHas(Words));
    EXPECT_TRUE(Point.X_mm == 7 && Out.Id == 0) << "a refusal writes nothing";
}

TEST(Drape, TheGradeHoldsBetweenThePointsAndOnTheBuiltRoad) {
    for (const uint32_t Spacing_mm : kRoadSpacings_mm) {
        FTerrainWorld World = LandOf(Spacing_mm, 100'000, Hills);
        const FGroundQuery Land = World.Query();
        for (uint32_t Seed = 0; Seed < 4; ++Seed) {
            SCOPED_TRACE(testing::Message() << Spacing_mm << " mm, seed " << Seed);
            std::mt19937 Random(Spacing_mm + Seed);
            const FPoints Clicks = Wander(Random);
            const FDrapeOptions Options{.MaxGrade_mm = 30 + uint32_t(Random() % 100),
                                        .Spacing_mm = 1000 + uint32_t(Random() % 3000),
                                        .Start = EDrapeEnd(Seed % 3),
                                        .End = EDrapeEnd::Free};
            const FPoints Points = Draped(Land, RoadThrough(Clicks, Seed % 2 == 0), Options);
            Commit(World, Seed == 0 ? EFeatureOpKind::Insert : EFeatureOpKind::Replace, RoadThrough(Points));
            const FGroundQuery Built = World.Query();
            double Steepest = 0;
            for (size_t At = 1; At < Points.size(); ++At) {
                const FFeaturePoint &From = Points[At - 1], &To = Points[At];
                Steepest = std::max(Steepest, std::abs(Grade(From, To)) * 1000);
                ASSERT_LE(Run_mm(From, To), Options.Spacing_mm + 4);
                // Triangles only approximate a surface that bends, and less well on wider cells.
                ASSERT_NEAR(HeightUnder_mm(Built, To.X_mm, To.Y_mm), To.Height_mm, 15 + Spacing_mm * 0.05) << At;
            }
            EXPECT_LE(Steepest, Options.MaxGrade_mm + 1e-9);
            EXPECT_GT(Steepest, Options.MaxGrade_mm * 0.9) << "these hills need all of the grade";
        }
    }
}

TEST(Drape, CutAndFillBalance) {
    for (const uint32_t Spacing_mm : kRoadSpacings_mm) {
        const auto Knoll = [](double X, double /*Y*/) { return std::max(0.0, 8 - std::abs(X - 43)); };
        const FGroundQuery Land = LandOf(Spacing_mm, 100'000, Knoll).Query();
        const FPoints Points = Draped(Land, RoadThrough({{0, 50'000}, {100'000, 50'000}}), kFreeEnds);
        ASSERT_EQ(Points.size(), 51U);
        double Cut = 0, Fill = 0;
        for (int32_t X_mm = 50; X_mm < 100'000; X_mm += 100) {
            const size_t At = size_t(X_mm / 2000);
            const double Road_mm = std::lerp(Points[At].Height_mm, Points[At + 1].Height_mm, X_mm % 2000 / 2000.0);
            const double Above_mm = Road_mm - HeightUnder_mm(Land, X_mm, 50'000);
            (Above_mm > 0 ? Fill : Cut) += std::abs(Above_mm);
        }
        EXPECT_NEAR(Cut / Fill, 1, 0.01) << Spacing_mm;
        EXPECT_EQ(Points.back().Height_mm, 0) << "far from the knoll, it lies on the land";
    }
}

// At the least-squares fit, the running sum of the errors is 0 except where the grade is at its limit and pulls that
// way.
TEST(Drape, NoProfileWithinTheGradeIsNearerToTheLand) {
    for (uint32_t Seed = 0; Seed < 20; ++Seed) {
        std::mt19937 Random(Seed);
        std::vector<int32_t> Land_mm{0};
        while (Land_mm.size() < 201) {
            Land_mm.push_back(Land_mm.back() + int32_t(Random() % 1201) - 600);
        }
        const FTerrainWorld World =
            MakeWorld({0, 0, 2000, 200, 4}, [&](int32_t X, int32_t) { return Land_mm[size_t(X)]; });
        const FPoints Points = Draped(World.Query(), RoadThrough({{0, 4000}, {400'000, 4000}}),
                                      With(kFreeEnds, &FDrapeOptions::Rounding_mm, 0));
        ASSERT_EQ(Points.size(), Land_mm.size());
        double Sum_mm = 0;
        for (size_t At = 0; At < 200; ++At) {
            Sum_mm += (Points[At].Height_mm - Land_mm[At]) * (At == 0 ? 0.5 : 1);
            if (std::abs(Sum_mm) > 100) {
                ASSERT_EQ(Points[At + 1].Height_mm - Points[At].Height_mm, Sum_mm > 0 ? 200 : -200)
                    << Seed << ", " << At;
            }
        }
        EXPECT_NEAR(Sum_mm + (Points[200].Height_mm - Land_mm[200]) / 2.0, 0, 100);
    }
}

TEST(Drape, GentleLandIsFollowedWhereverThePathIsCentredAndTurned) {
    const auto Plane = [](double X, double Y) { return 0.05 * X - 0.03 * Y; };
    const FPoints Clicks{{-30'000, 0}, {1700, 0}, {30'000, 0, 0, 3000}};
    FFeature Road = RoadThrough(Clicks);
    Road.CentreX_mm = Road.CentreY_mm = 50'000;
    Road.Height_mm = 7000;
    Road.Angle = 16'384;
    const FPoints Points = Draped(LandOf(1000, 100'000, Plane).Query(), Road, kFreeEnds);
    for (const FFeaturePoint& Point : Points) {
        EXPECT_NEAR(Point.Height_mm + 7000, Plane(50, 50 + Point.X_mm / 1000.0) * 1000, 1);
        EXPECT_NEAR(Point.HalfWidth_mm, Point.X_mm <= 1700 ? 0 : 2000 + (Point.X_mm - 1700) / 28.3, 1);
    }
}

TEST(Drape, ACrestIsRoundedOverTheLengthAskedFor) {
    const FGroundQuery Ridge = LandOf(1000, 100'000, [](double X, double) { return -std::abs(X - 50) / 10; }).Query();
    const FPoints Clicks{{0, 50'000}, {100'000, 50'000}};
    EXPECT_NEAR(SharpestChangeOfGrade(Draped(Ridge, RoadThrough(Clicks), {.Rounding_mm = 0})), 0.2, 0.001);
    EXPECT_NEAR(SharpestChangeOfGrade(Draped(Ridge, RoadThrough(Clicks), {.Rounding_mm = 20'000})), 0.02, 0.001);
}

TEST(Drape, EachEndMeetsTheGroundOrKeepsItsHeight) {
    FTerrainWorld World = MakeWorld(GridOf(100, 100));
    Insert(World, Plate(9, 90, 50, 5, 5, 3000));
    const FPoints Clicks{{10'000, 50'000, -5000}, {90'000, 50'000, 1234}};
    const auto Ends = [&](const FDrapeOptions& Options) {
        const FPoints Points = Draped(World.Query(), RoadThrough(Clicks), Options);
        return std::pair(Points.front().Height_mm, Points.back().Height_mm);
    };
    EXPECT_EQ(Ends({}), std::pair(0, 3000));
    EXPECT_EQ(Ends({.End = EDrapeEnd::Kept}), std::pair(0, 1234));
    EXPECT_EQ(Ends({.Start = EDrapeEnd::Kept}), std::pair(-5000, 3000)) << "exactly 10%";
    ExpectRefusal(World.Query(), RoadThrough(Clicks), {.MaxGrade_mm = 99, .Start = EDrapeEnd::Kept},
                  ETerrainStatus::OutOfRange, "8000 mm apart in height");
}

TEST(Drape, AClosedLoopHasNoStepOrKinkAtItsJoin) {
    const FPoints Clicks{{80'000, 50'000}, {50'000, 80'000}, {20'000, 50'000}, {50'000, 20'000}, {80'000, 50'000}};
    const FGroundQuery Hillside = LandOf(1000, 100'000, [](double X, double Y) { return X / 2 + Y / 9; }).Query();
    FPoints Points = Draped(Hillside, RoadThrough(Clicks, true));
    EXPECT_EQ(Points.front().Height_mm, Points.back().Height_mm);
    Points.push_back(Points[1]);
    EXPECT_LT(SharpestChangeOfGrade(Points), 0.03);
}

TEST(Drape, ARoadIsNotDrapedOverItself) {
    FTerrainWorld World = LandOf(500, 100'000, Hills);
    std::mt19937 Random(3);
    const FPoints Clicks = Wander(Random);
    const auto Drape = [&](uint64_t Id) {
        return Draped(World.Query(), With(RoadThrough(Clicks, true), &FFeature::Id, Id), kFreeEnds);
    };
    const FPoints First = Drape(1);
    Insert(World, RoadThrough(First));
    EXPECT_EQ(ValuesOf(RoadThrough(Drape(1))), ValuesOf(RoadThrough(First)));
    EXPECT_NE(ValuesOf(RoadThrough(Drape(2))), ValuesOf(RoadThrough(First)));
}

TEST(Drape, AStreamedWorldGivesTheSamePointsOrAFailedRead) {
    FTerrainWorld Resident = AuthoredWorld(700, 300);
    FArchive Archive(Resident);
    FTerrainWorld Streamed = Archive.Open();
    for (FTerrainWorld* World : {&Resident, &Streamed}) {
        Apply(*World, Raise(300, 250, 30, 9000));
        Insert(*World, Plate(5, 500, 260, 20, 20, 500));
    }
    StreamNothing(Streamed);
    ASSERT_GT(DetailAt(Streamed, 300, 250), 0);
    const FPoints Clicks{{50'000, 100'000}, {300'000, 250'000}, {500'000, 260'000}, {680'000, 200'000}};
    const FFeature Road = RoadThrough(Clicks, true);
    const int ReadsBefore = Archive.Reads;
    EXPECT_EQ(ValuesOf(RoadThrough(Draped(Streamed.Query(), Road))),
              ValuesOf(RoadThrough(Draped(Resident.Query(), Road))));
    EXPECT_LE(Archive.Reads - ReadsBefore, 12);
    Archive.ReadsLeft = 1;
    ExpectRefusal(Streamed.Query(), Road, {}, ETerrainStatus::Io, "");
}

TEST(Drape, AShortBufferGivesTheCountAndAPathThatCannotBeCommitted) {
    FTerrainWorld World = MakeWorld(GridOf(100, 100));
    const FPoints Clicks{{10'000, 50'000}, {90'000, 50'000}};
    FPoints Points(3, {7});
    FFeatureOp Op;
    ASSERT_EQ(World.Query().DrapePath(RoadThrough(Clicks), {}, Points.data(), 2, Op.Feature), kOk);
    EXPECT_EQ(Op.Feature.PointCount, 41U);
    EXPECT_EQ(std::pair(Points[1].X_mm, Points[2].X_mm), std::pair(12'000, 7));
    FFeatureEdit Edit;
    EXPECT_EQ(World.Commit(&Op, 1, Edit), ETerrainStatus::InvalidArgument);

    // In place, over the control points.
    Points = Clicks;
    Points.resize(41);
    Op.Feature = With(RoadThrough(Points), &FFeature::PointCount, 2);
    ASSERT_EQ(World.Query().DrapePath(Op.Feature, {}, Points.data(), 41, Op.Feature), kOk);
    EXPECT_EQ(Points[40].X_mm, 90'000);
    EXPECT_EQ(World.Commit(&Op, 1, Edit), kOk);
}

TEST(Drape, EachRefusalNamesItsCause) {
    using E = ETerrainStatus;
    FTerrainWorld World = MakeWorld(GridOf(500, 100));
    Apply(World, SetClass(51, 20, 0.8, kHoleClass));
    const FGroundQuery Ground = World.Query();
    const FPoints Long{{0, 50'000}, {500'000, 50'000}};
    ExpectRefusal(Ground, RoadThrough({{10'000, 50'000}, {10'000, 120'000}}), {}, E::OutOfRange,
                  "off the map at (10.000, 102");
    ExpectRefusal(Ground, RoadThrough({{0, 20'100}, {90'000, 20'100}}), {.Spacing_mm = 30'000}, E::OutOfRange,
                  "hole at (50.");
    ExpectRefusal(Ground, RoadThrough(Long), {.Spacing_mm = 100}, E::TooLarge, "needs 5001 points");
    ExpectRefusal(Ground, RoadThrough(Long), {.Spacing_mm = 0}, E::InvalidArgument, "Spacing_mm is 0");
    ExpectRefusal(Ground, RoadThrough(Long), {.End = EDrapeEnd(3)}, E::InvalidArgument, "unknown");
    ExpectRefusal(Ground, With(RoadThrough(Long), &FFeature::Height_mm, INT32_MAX), {.End = EDrapeEnd::Kept},
                  E::OutOfRange, "ends at a height");
    ExpectRefusal(Ground, With(RoadThrough(Long), &FFeature::Height_mm, INT32_MIN), {}, E::OutOfRange, "too far");
    ExpectRefusal(Ground, RoadThrough({{5, 5}, {5, 5}}, true), {}, E::BadFeature, "no area");
    ExpectRefusal(Ground, Plate(1, 9, 9, 2, 2, 0), {}, E::BadFeature, "not a path");
}

} // namespace
