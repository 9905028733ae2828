// Sweeps and contacts of spheres, capsules and boxes.
#include "CollideSupport.h"

using namespace QuerySupport;

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity(), kNan = std::numeric_limits<double>::quiet_NaN();
constexpr FWorldXYZ kDown{0, 0, -1};

FWorldXYZ AnyDirection(FDice& Dice) { return Unit({Dice.Between(-1, 1), Dice.Between(-1, 1), Dice.Between(-1, 1)}); }

FGroundShape AnyShape(FDice& Dice, double Cell) {
    const auto Size = [&] { return Cell * Dice.Between(0.1, 1.5); };
    const double Angle = Dice.UpTo(3) == 0 ? 0 : Dice.Between(0, 3);
    const FWorldXYZ Axis = AnyDirection(Dice), Turn = Axis * std::sin(Angle);
    const FGroundShape Shapes[] = {GroundSphere(Size()), GroundCapsule(Axis * Size(), Size() / 2),
                                   GroundBox({Size(), Size(), Size()}, Turn.X, Turn.Y, Turn.Z, std::cos(Angle))};
    return Shapes[Dice.UpTo(2)];
}

/// From `Low` to `High` cells above a post.
FWorldXYZ AnyPointOver(const FPlainGround& Ground, FDice& Dice, double Low, double High) {
    const FWorldXYZ Offset{Dice.Between(-1, 1), Dice.Between(-1, 1), Dice.Between(Low, High)};
    return PostOf(Ground, Dice.UpTo(Ground.Grid.CellsX), Dice.UpTo(Ground.Grid.CellsY)) +
           Offset * (Ground.Grid.Spacing_mm / 1000.0);
}

bool IsBuried(const FGroundQuery& Query, FWorldXYZ Point) {
    double Height = 0;
    return Query.HeightAt({Point.X, Point.Y}, Height) && Point.Z < Height;
}

/// Level at 0 on 1 m cells, but for a hole in cell (20, 20).
FGroundQuery LevelWithAShaft() {
    FTerrainWorld World = LevelWorld({0, 0, 1000, 100, 100});
    Apply(World, SetClass({20.5, 20.5}, 0.6, kHoleClass));
    return World.Query();
}

TEST(Shapes, ASweepIsClearUntilItsHitAndTouchesThere) {
    FDice Dice(1);
    int Hits = 0, Misses = 0, Inside = 0;
    for (const FTerrainGrid& Grid : AwkwardGrids()) {
        const FGroundQuery Query = EditedHills(Grid, Dice).Query();
        const FPlainGround Ground(Query);
        const double Cell = Grid.Spacing_mm / 1000.0, Slack = 1e-4 * Cell;
        for (int Case = 0; Case < 60; ++Case) {
            SCOPED_TRACE(testing::Message() << Grid.CellsX << " cells, case " << Case);
            const FGroundShape Shape = AnyShape(Dice, Cell);
            const FWorldXYZ From = AnyPointOver(Ground, Dice, 0, 6), Way = Unit(AnyDirection(Dice) + kDown * 0.6);
            const double Most = Cell * (Case % 8 == 0 ? 60 : 8);
            FGroundHit Hit;
            bool bInside = false;
            const bool bHit = Query.Sweep(Shape, From, Way * 3, Most, Hit, &bInside);
            ASSERT_EQ(bInside, IsBuried(Query, From) || Gap(Ground, Shape, From, Slack) < 0);
            ++(bInside ? Inside : bHit ? Hits : Misses);
            for (double Travel = 0; !bInside && Travel < (bHit ? Hit.Distance : Most);) {
                const double Clear = Gap(Ground, Shape, From + Way * Travel, Cell / 2);
                ASSERT_GT(Clear, -Slack) << Travel;
                Travel += std::max(Clear, Cell / 8);
            }
            if (bHit && !bInside) {
                const FWorldXYZ Rest = From + Way * Hit.Distance;
                ASSERT_NEAR(Gap(Ground, Shape, Rest, 2 * Slack), 0, Slack);
                ASSERT_NEAR(SignedDistance(Shape, Hit.Position - Rest), 0, Slack);
                ASSERT_NEAR(Gap(Ground, GroundSphere(0), Hit.Position, 2 * Slack), 0, Slack);
                ASSERT_LT(Dot(Hit.Normal, Way), 0);
                // Only along the true normal does the gap open as fast as the shape moves.
                ASSERT_NEAR(Gap(Ground, Shape, Rest + Hit.Normal * (10 * Slack), Cell), 10 * Slack, Slack);
            }
        }
    }
    EXPECT_GT(std::min({Hits, Misses, Inside}), 20);
}

TEST(Shapes, AContactMeasuresARoundShapeAndFreesAnyOther) {
    FDice Dice(2);
    int Clear = 0, Measured = 0, Freed = 0;
    for (const FTerrainGrid& Grid : AwkwardGrids()) {
        const FGroundQuery Query = EditedHills(Grid, Dice).Query();
        const FPlainGround Ground(Query);
        const double Cell = Grid.Spacing_mm / 1000.0, Slack = 1e-4 * Cell;
        for (int Case = 0; Case < 150; ++Case) {
            SCOPED_TRACE(testing::Message() << Grid.CellsX << " cells, case " << Case);
            const FGroundShape Shape = AnyShape(Dice, Cell);
            const FWorldXYZ Centre = AnyPointOver(Ground, Dice, Case % 10 == 0 ? -50 : -1, 2);
            const double Overlap = -Gap(Ground, Shape, Centre, Slack);
            FGroundContact Contact;
            const bool bTouches = Query.Contact(Shape, Centre, Contact), bBuried = IsBuried(Query, Centre);
            ASSERT_EQ(bTouches, bBuried || Overlap > 0);
            if (!bTouches) {
                ++Clear;
                continue;
            }
            const FWorldXYZ Out = Centre + Contact.Normal * Contact.Depth;
            ASSERT_NEAR(SignedDistance(Shape, Contact.Position - Out), 0, Slack);
            if (!bBuried && Overlap < Shape.Radius - Slack) {
                ++Measured;
                ASSERT_NEAR(Contact.Depth, Overlap, Slack);
            } else {
                ++Freed;
                ASSERT_NEAR(Gap(Ground, Shape, Out, 2 * Slack), 0, Slack);
                ASSERT_FALSE(IsBuried(Query, Out));
            }
        }
    }
    EXPECT_GT(std::min({Clear, Measured, Freed}), 30);
}

TEST(Shapes, OnASlopeTheWayOutIsAlongItsNormal) {
    const FGroundQuery Query = WorldOf({0, 0, 1000, 200, 200}, [](int32_t X, int32_t) { return X * 750; }).Query();
    const FWorldXYZ Normal{-0.6, 0, 0.8}, OnSlope{100.3, 90.7, 100.3 * 0.75};
    const std::pair<FGroundShape, double> Reaches[] = {
        {GroundSphere(0.5), 0.5}, {GroundCapsule({0, 0, 1}, 0.5), 1.3}, {GroundBox({1, 2, 0.5}), 1.0}};
    for (const auto& [Shape, Reach] : Reaches) {
        for (const double Depth : {0.01, 0.7, 20.0}) {
            FGroundContact Contact;
            ASSERT_TRUE(Query.Contact(Shape, OnSlope + Normal * (Reach - Depth), Contact));
            EXPECT_NEAR(Contact.Depth, Depth, 1e-6);
            EXPECT_NEAR(Dot(Contact.Normal, Normal), 1, 1e-9);
        }
    }
}

TEST(Shapes, NothingSlipsBetweenTrianglesHoweverSmall) {
    FDice Dice(3);
    const FTerrainGrid Grid{-30'000, 7'001, 300, 100, 75};
    const FGroundQuery Query = WorldOf(Grid, Hills_mm).Query();
    const FPlainGround Ground(Query);
    for (int Case = 0; Case < 3000; ++Case) {
        // Straight at a post, or at a point of an edge.
        const int32_t X = 10 + Dice.UpTo(80), Y = 10 + Dice.UpTo(55);
        const FWorldXYZ Target = (PostOf(Ground, X, Y) + PostOf(Ground, X + Dice.UpTo(1), Y + Dice.UpTo(1))) * 0.5;
        const FWorldXYZ Way = Case % 2 == 0 ? kDown : Unit(kDown + AnyDirection(Dice) * 0.05), From = Target - Way * 30;
        for (const FGroundShape& Shape :
             {GroundSphere(0), GroundSphere(1e-7), GroundCapsule({0, 0, 1e-6}, 0), GroundBox({})}) {
            FGroundHit Hit;
            ASSERT_TRUE(Query.Sweep(Shape, From, Way, kInfinity, Hit)) << Case;
            ASSERT_NEAR(Hit.Distance, 30, 1e-3) << Case;
        }
    }
}

TEST(Shapes, AShapeAtRestSlidesOverInnerEdgesAndCanLeave) {
    const FGroundQuery Query = WorldOf({0, 0, 500, 200, 200}, [](int32_t X, int32_t) { return X * 250; }).Query();
    for (const FGroundShape& Shape : {GroundSphere(0.4), GroundCapsule({0.5, 0, 0.5}, 0.3), GroundBox({1, 2, 0.5})}) {
        FGroundHit Hit;
        FGroundContact Contact;
        ASSERT_TRUE(Query.Sweep(Shape, {30, 30, 50}, kDown, 100, Hit));
        const FWorldXYZ Rest{30, 30, 50 - Hit.Distance};
        EXPECT_FALSE(Query.Contact(Shape, Rest, Contact));
        for (const FWorldXYZ Way : {FWorldXYZ{2, 0, 1}, {-2, 3, -1}, {0, 1, 0}, {0, 0, 1}}) {
            EXPECT_FALSE(Query.Sweep(Shape, Rest, Way, 20, Hit));
        }
        bool bInside = true;
        ASSERT_TRUE(Query.Sweep(Shape, Rest, {1, 0, 0}, 20, Hit, &bInside));
        EXPECT_TRUE(Hit.Distance < 1e-9 && !bInside);
    }
}

TEST(Shapes, AOneCellShaftPassesWhatFitsAndCatchesTheRest) {
    const FGroundQuery Query = LevelWithAShaft();
    FGroundHit Hit;
    EXPECT_FALSE(Query.SweepSphere({20.5, 20.5, 5}, kDown, kInfinity, 0.49, Hit));
    EXPECT_FALSE(Query.Sweep(GroundBox({0.49, 0.49, 2}), {20.5, 20.5, 5}, kDown, kInfinity, Hit));
    ASSERT_TRUE(Query.SweepSphere({20.5, 20.5, 5}, kDown, kInfinity, 1.3, Hit));
    EXPECT_NEAR(Hit.Distance, 5 - 1.2, 1e-6);

    FGroundContact Contact;
    ASSERT_TRUE(Query.Contact(GroundBox({0.3, 0.3, 2}), {20.75, 20.5, 0}, Contact));
    EXPECT_NEAR(Contact.Depth, 0.05, 1e-5);
    EXPECT_NEAR(Contact.Normal.X, -1, 1e-9);
}

TEST(Shapes, ASweepMayStartFarAwayOrInsideTheGround) {
    const FGroundQuery Query = LevelWithAShaft();
    FGroundHit Hit;
    bool bInside = true;
    ASSERT_TRUE(Query.SweepSphere({-1e7, 50.2, 0}, {1, 0, 0}, kInfinity, 2, Hit, &bInside));
    EXPECT_FALSE(bInside);
    EXPECT_NEAR(Hit.Distance, 1e7 - 2, 1e-5);
    for (const double Z : {1.1e12, 3.7e13, 7.3e14}) {
        ASSERT_TRUE(Query.SweepSphere({50, 50, Z}, kDown, kInfinity, 0.3, Hit, &bInside));
        EXPECT_TRUE(!bInside && std::abs(Hit.Distance - Z) < 1) << Z;
    }
    for (const double Z : {0.2, -40.0}) {
        ASSERT_TRUE(Query.SweepSphere({50, 50, Z}, {0, 0, 1}, 0, 0.5, Hit, &bInside));
        EXPECT_TRUE(bInside && Hit.Distance == 0 && Hit.Normal.Z == 1);
    }
}

TEST(Shapes, BadInputIsAMissAndABadShapeSaysWhy) {
    const FGroundQuery Query = LevelWithAShaft();
    FGroundHit Hit;
    EXPECT_FALSE(Query.SweepSphere({kNan, 5, 5}, kDown, 9, 1, Hit));
    EXPECT_FALSE(Query.SweepSphere({5, 5, 5}, {}, 9, 1, Hit));
    EXPECT_FALSE(Query.SweepSphere({5, 5, 5}, kDown, kNan, 1, Hit));
    EXPECT_FALSE(Query.SweepSphere({5, 5, 5}, kDown, -1, 1, Hit));
    const std::pair<FGroundShape, const char*> Refusals[] = {{GroundSphere(-1), "Radius"},
                                                             {GroundSphere(kNan), "Radius"},
                                                             {GroundCapsule({0, kInfinity, 0}, 1), "Half"},
                                                             {GroundBox({1, -1, 1}), "Half"},
                                                             {GroundBox({1, 1, 1}, kNan), "Rotation"}};
    for (const auto& [Shape, Cause] : Refusals) {
        EXPECT_FALSE(Query.Sweep(Shape, {5, 5, 5}, kDown, 9, Hit));
        EXPECT_NE(std::string(LastTerrainError()).find(Cause), std::string::npos) << LastTerrainError();
    }
}

} // namespace
