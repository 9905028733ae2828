#include "QuerySupport.h"

#include <algorithm>

using namespace QuerySupport;

namespace {

constexpr ETerrainStatus Ok = ETerrainStatus::Ok;

TEST(QueryPoint, APlaneHasOneNormalAndOneSlopeEverywhere) {
    const FTerrainGrid Grid{-4000, 9000, 500, 70, 64};
    const FGroundQuery Query = WorldOf(Grid, [](int32_t X, int32_t Y) { return 150 * X - 200 * Y; }).Query();
    FDice Dice(1);
    for (int Point = 0; Point < 2000; ++Point) {
        const FWorldXY Place = AnyPlace(Grid, Dice);
        double Height = 0, Slope = 0;
        FWorldXYZ Normal;
        ASSERT_TRUE(Query.HeightAt(Place, Height) && Query.SlopeAt(Place, Slope) && Query.NormalAt(Place, Normal));
        ASSERT_NEAR(Height, 0.3 * (Place.X + 4) - 0.4 * (Place.Y - 9), 1e-12);
        ASSERT_DOUBLE_EQ(Slope, 0.5);
        ASSERT_LT(std::hypot(Normal.X / Normal.Z + 0.3, Normal.Y / Normal.Z - 0.4,
                             std::hypot(Normal.X, Normal.Y, Normal.Z) - 1),
                  1e-14);
    }
}

TEST(QueryPoint, HeightAndNormalAreThoseOfTheTriangleUnderThePoint) {
    FDice Dice(2);
    std::vector<FTerrainWorld> Worlds = RealWorlds();
    for (const FTerrainGrid& Grid : AwkwardGrids()) {
        Worlds.push_back(WorldOf(Grid, Hills_mm));
    }
    for (FTerrainWorld& World : Worlds) {
        EditAtRandom(World, Dice, 100);
        const FGroundQuery Query = World.Query();
        const FPlainGround Ground(Query);
        for (int Point = 0; Point < 5000; ++Point) {
            const int32_t X = Dice.UpTo(Ground.Grid.CellsX - 1), Y = Dice.UpTo(Ground.Grid.CellsY - 1);
            const double U = Dice.Between(0.001, 0.999), V = Dice.Between(0.001, 0.999);
            const FWorldXY Place = PlaceOf(Ground.Grid, X + U, Y + V);
            const int32_t RiseX = Ground.Post_mm(X + 1, Y + (U < V)) - Ground.Post_mm(X, Y + (U < V));
            const int32_t RiseY = Ground.Post_mm(X + (U >= V), Y + 1) - Ground.Post_mm(X + (U >= V), Y);
            FGroundSample Sample;
            ASSERT_EQ(Query.SamplesAt(&Place, 1, &Sample), Ok);
            ASSERT_EQ(Sample.Class, Ground.Class(X, Y));
            ASSERT_EQ(Sample.bGround, Sample.Class != kHoleClass);
            if (Sample.bGround) {
                ASSERT_NEAR(Sample.HeightMetres, (Ground.Post_mm(X, Y) + RiseX * U + RiseY * V) / 1000, 1e-9);
                ASSERT_NEAR(-Sample.Normal.X / Sample.Normal.Z * Ground.Grid.Spacing_mm, RiseX, 1e-6);
                ASSERT_NEAR(-Sample.Normal.Y / Sample.Normal.Z * Ground.Grid.Spacing_mm, RiseY, 1e-6);
            }
        }
    }
}

TEST(QueryPoint, TheCellAndTheFractionAgreeOnEveryGridLineAndOneUlpEitherSide) {
    const FTerrainGrid Grid{-30'000, -30'000, 300, 200, 200};
    const FGroundQuery Query = WorldOf(Grid, [](int32_t X, int32_t) { return X * 300 - 30'000; }).Query();
    for (int Line = 0; Line <= 200; ++Line) {
        const double On = -30 + Line * 0.3;
        for (const double X : {std::nextafter(On, -100.0), On, std::nextafter(On, 100.0)}) {
            double Height = 0;
            ASSERT_TRUE(Query.HeightAt({X, X}, Height)) << X;
            EXPECT_NEAR(Height, X, 1e-9);
        }
    }
}

TEST(QueryPoint, PaintIsBlendedOverTheSameTriangleAndSumsToOne) {
    FDice Dice(3);
    const FTerrainGrid Grid{0, 0, 1000, 64, 40};
    const FGroundQuery Query = EditedHills(Grid, Dice).Query();
    int Mixed = 0;
    for (int Point = 0; Point < 2000; ++Point) {
        const int32_t X = Dice.UpTo(63), Y = Dice.UpTo(39);
        FGroundPaint Got;
        ASSERT_TRUE(Query.PaintAt({X + 0.25, Y + 0.875}, Got));
        double Sum = 0;
        for (uint8_t Layer = 0; Layer < kPaintLayers; ++Layer) {
            uint8_t Posts[4];
            ASSERT_EQ(Query.CopyPaint({X, Y, 2, 2}, Layer, Posts), Ok);
            ASSERT_NEAR(Got.Weights[Layer], (0.125 * Posts[0] + 0.625 * Posts[2] + 0.25 * Posts[3]) / 255, 1e-6);
            Sum += Got.Weights[Layer];
        }
        ASSERT_NEAR(Sum, 1, 1e-6);
        Mixed += int{Got.Weights[0] < 0.9F};
    }
    EXPECT_GT(Mixed, 100);
}

TEST(QueryPoint, APlaceThatIsOffTheMapOrNotANumberHasNoAnswer) {
    const FGroundQuery Query = LevelWorld({0, 0, 1000, 40, 40}).Query();
    for (const double Bad :
         {-1e-9, 40 + 1e-9, -1e308, 1e308, 4294967297.0, double{INFINITY}, -double{INFINITY}, double{NAN}}) {
        for (const FWorldXY Place : {FWorldXY{Bad, 1}, {1, Bad}}) {
            double Number = 7;
            FWorldXYZ Normal;
            FGroundPaint Weights;
            FGroundHeightRange Range;
            uint8_t Class = 0;
            EXPECT_FALSE(Query.HeightAt(Place, Number) || Query.SlopeAt(Place, Number) ||
                         Query.NormalAt(Place, Normal) || Query.ClassAt(Place, Class) || Query.IsHole(Place) ||
                         Query.PaintAt(Place, Weights) || Query.HeightRangeOver(Place, Place, Range))
                << Bad;
            EXPECT_EQ(Number, 7);
        }
    }
    double Height = 0;
    EXPECT_FALSE(FGroundQuery().HeightAt({}, Height));
    EXPECT_EQ(Query.HeightsAt(nullptr, 1, &Height), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(Query.HeightsAt(nullptr, 0, nullptr), Ok);
}

TEST(QueryPoint, ABatchGivesWhatEachSingleQuestionGivesBitForBit) {
    FDice Dice(4);
    for (const FTerrainGrid& Grid : AwkwardGrids()) {
        const FGroundQuery Query = EditedHills(Grid, Dice).Query();
        std::vector<FWorldXY> Places(1000);
        std::generate(Places.begin(), Places.end(), [&] { return AnyPlace(Grid, Dice); });
        for (int Point = 0; Point < 1000; ++Point) {
            Places.push_back(PlaceOf(Grid, Dice.UpTo(Grid.CellsX + 2) - 1, Dice.UpTo(Grid.CellsY + 2) - 1));
        }
        Places.insert(Places.end(), {{NAN, 0}, {0, INFINITY}, {-1e300, 1e300}});
        std::vector<double> Heights(Places.size());
        std::vector<FGroundSample> Samples(Places.size());
        std::vector<FGroundPaint> Paints(Places.size());
        ASSERT_EQ(Query.HeightsAt(Places.data(), Places.size(), Heights.data()), Ok);
        ASSERT_EQ(Query.SamplesAt(Places.data(), Places.size(), Samples.data()), Ok);
        ASSERT_EQ(Query.PaintsAt(Places.data(), Places.size(), Paints.data()), Ok);
        for (size_t Index = 0; Index < Places.size(); ++Index) {
            const FGroundSample& Got = Samples[Index];
            FGroundSample One;
            FGroundPaint Weights;
            ASSERT_EQ(Query.HeightAt(Places[Index], One.HeightMetres), Got.bGround);
            ASSERT_EQ(Query.NormalAt(Places[Index], One.Normal), Got.bGround);
            ASSERT_EQ(Query.SlopeAt(Places[Index], One.Slope), Got.bGround);
            ASSERT_EQ(Query.ClassAt(Places[Index], One.Class), Got.bOnMap);
            ASSERT_EQ(Query.PaintAt(Places[Index], Weights), Got.bOnMap);
            ASSERT_EQ(Query.IsHole(Places[Index]), Got.bOnMap && !Got.bGround);
            ASSERT_TRUE(Got.bGround ? Heights[Index] == One.HeightMetres : std::isnan(Heights[Index]));
            ASSERT_EQ(std::tie(Got.HeightMetres, Got.Normal.X, Got.Normal.Y, Got.Normal.Z, Got.Slope, Got.Class),
                      std::tie(One.HeightMetres, One.Normal.X, One.Normal.Y, One.Normal.Z, One.Slope, One.Class));
            ASSERT_TRUE(std::ranges::equal(Weights.Weights, Paints[Index].Weights));
        }
    }
}

TEST(QueryRange, IsExactlyTheLowestAndHighestPostAfterEdits) {
    FDice Dice(5);
    std::vector<FTerrainGrid> Grids = AwkwardGrids();
    Grids.insert(Grids.end(), {{0, 0, 1000, 600, 520}, {0, 0, 1000, 16'500, 40}});
    for (const FTerrainGrid& Grid : Grids) {
        const FGroundQuery Query = EditedHills(Grid, Dice).Query();
        for (int Round = 0; Round < 200; ++Round) {
            const FGroundRect Rect = Round == 0 ? AllPosts(Grid) : AnyRectWithin(AllPosts(Grid), Dice);
            std::vector<int32_t> Heights(size_t{Rect.Width} * Rect.Height);
            FGroundHeightRange Range, Over;
            ASSERT_EQ(Query.CopyHeights(Rect, Heights.data()), Ok);
            ASSERT_EQ(Query.HeightRange(Rect, Range), Ok);
            const auto [Low, High] = std::ranges::minmax(Heights);
            ASSERT_EQ(std::tie(Range.Min_mm, Range.Max_mm), std::tie(Low, High));
            if (Rect.Width > 1 && Rect.Height > 1) {
                ASSERT_TRUE(Query.HeightRangeOver(PlaceOf(Grid, Rect.X + 0.4, Rect.Y + 0.4),
                                                  PlaceOf(Grid, Rect.X + Rect.Width - 1.4, Rect.Y + Rect.Height - 1.4),
                                                  Over));
                ASSERT_EQ(std::tie(Over.Min_mm, Over.Max_mm), std::tie(Low, High));
            }
        }
    }
}

TEST(QueryRange, CoversTheLargestWorldWithoutReadingItAndRefusesAnEmptyRectangle) {
    FTerrainWorld World = LevelWorld({0, 0, 1000, kMaxWorldCells, kMaxWorldCells});
    Apply(World, Raise({200'000, 77'000}, 5, -900));
    FGroundHeightRange Range;
    ASSERT_TRUE(World.Query().HeightRangeOver({-double{INFINITY}, 0.5}, {INFINITY, 1e9}, Range));
    EXPECT_EQ(std::pair(Range.Min_mm, Range.Max_mm), std::pair(-900, 0));
    EXPECT_FALSE(World.Query().HeightRangeOver({9, 9}, {8, 9}, Range));
    EXPECT_EQ(World.Query().HeightRange({1, 1, 0, 5}, Range), ETerrainStatus::InvalidArgument);
}

TEST(QueryRange, AFittedScaleUsesAllSixteenBits) {
    const FTerrainGrid Grid{0, 0, 1000, 2, 1};
    const FGroundQuery Query = WorldOf(Grid, [](int32_t X, int32_t) { return X == 1 ? 500'008 : X * 500'000; }).Query();
    FGroundHeightScale Scale;
    std::vector<uint16_t> Values(3);
    ASSERT_EQ(Query.FitHeightScale(AllPosts(Grid), Scale), Ok);
    ASSERT_EQ(Query.CopyHeights16({0, 0, 3, 1}, Scale, Values.data()), Ok);
    EXPECT_EQ(Values, (std::vector<uint16_t>{0, 32768, 65535}));
    ASSERT_EQ(Query.FitHeightScale({1, 0, 1, 2}, Scale), Ok);
    ASSERT_EQ(Query.CopyHeights16({1, 0, 1, 2}, Scale, Values.data()), Ok);
    EXPECT_EQ(std::pair(Scale.Min_mm, int{Values[1]}), std::pair(500'008, 0));
}

} // namespace
