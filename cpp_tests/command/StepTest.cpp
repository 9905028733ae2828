// Where steps fall: the tiles under one, and the places of a stroke's.
#include "../support/Support.h"

#include <cmath>
#include <numbers>
#include <random>

namespace {

using namespace Support;
using enum EBrushKind;
using C = FSculptCommand;

TEST(TileCount, CountsTheUprightBoundsOfTheTurnedBrush) {
    const FTerrainGrid Grid = GridOf(1024, 1024);
    const FSculptCommand Square = Brush(Stamp, 112, 112, 15);
    EXPECT_EQ(BrushTileCount(Square, Grid), 1U);
    EXPECT_EQ(BrushTileCount(With(Square, &C::Angle, 8192), Grid), 9U);
    EXPECT_EQ(BrushTileCount(With(With(Square, &C::Angle, 8192), &C::Brush, Smooth), Grid), 1U);
    const FSculptCommand Strip = With(Brush(Stamp, 16, 112, 60), &C::Aspect, 16);
    EXPECT_EQ(BrushTileCount(Strip, Grid), 3U);
    EXPECT_EQ(BrushTileCount(With(Strip, &C::Angle, 16384), Grid), 5U);
    EXPECT_EQ(BrushTileCount(With(Strip, &C::Aspect, 4096), Grid), 5U);
}

TEST(TileCount, IsClippedToTheGrid) {
    const FTerrainGrid Grid{-50'000, -50'000, 1000, 100, 70, 10};
    EXPECT_EQ(BrushTileCount(With(Brush(Stamp, 0, 0, 1), &C::Radius_mm, UINT32_MAX), Grid), 70U);
    EXPECT_EQ(BrushTileCount(Brush(Stamp, -50, -50, 5), Grid), 1U);
    EXPECT_EQ(BrushTileCount(Brush(Stamp, 60, 0, 5), Grid), 0U);
    EXPECT_EQ(BrushTileCount(Brush(Stamp, 0, -60, 5), Grid), 0U);
}

TEST(TileCount, IsTheLargestNumberOnASenselessGrid) {
    for (const auto Field :
         {&FTerrainGrid::Spacing_mm, &FTerrainGrid::CellsX, &FTerrainGrid::CellsY, &FTerrainGrid::TileCells}) {
        EXPECT_EQ(BrushTileCount(Brush(Stamp, 0, 0, 5), With(GridOf(64, 64), Field, 0)), UINT64_MAX);
    }
}

TEST(TileCount, IncludesTheMapsEdgesAndNothingPastThem) {
    const FTerrainGrid Grid = GridOf(64, 64);
    for (const auto& [X, Tiles] : {std::pair{-5.5, 0U}, {-5, 1U}, {26.5, 1U}, {27, 2U}, {69, 1U}, {69.5, 0U}}) {
        EXPECT_EQ(BrushTileCount(Brush(Stamp, X, 16, 5), Grid), Tiles) << X;
    }
    EXPECT_EQ(BrushTileCount(With(Brush(Stamp, 16, 16, 5), &C::Kind, ESculptKind::EndStroke), Grid), 0U);
}

TEST(TileCount, AgreesWithTracingTheOutline) {
    const FTerrainGrid Grid{-7'000, 3'000, 700, 1000, 1000, 3};
    constexpr double kTurn = 2 * std::numbers::pi;
    std::mt19937 Random(3);
    for (int Round = 0; Round < 200; ++Round) {
        C Command = Brush(Round % 2 == 0 ? Stamp : Smooth, 300.123, 350.456, 1 + double(Random() % 90'000) / 1000);
        Command.Angle = uint16_t(Random());
        Command.Aspect = uint16_t(1 + Random() % 600);
        const double Aspect = double(Command.Aspect) / kUnitAspect, Angle = kTurn * Command.Angle / 65536;
        const double Length = Command.Radius_mm / std::max(Aspect, 1.0), Width = Length * Aspect;
        double ReachX = 0, ReachY = 0;
        for (int Point = 0; Point < 2000; ++Point) {
            double U = std::cos(kTurn * Point / 2000), V = std::sin(kTurn * Point / 2000);
            if (Command.Brush == Stamp) {
                U = std::copysign(1, U);
                V = std::copysign(1, V);
            }
            ReachX = std::max(ReachX, U * Length * std::cos(Angle) - V * Width * std::sin(Angle));
            ReachY = std::max(ReachY, U * Length * std::sin(Angle) + V * Width * std::cos(Angle));
        }
        const auto TilesAlong = [](int32_t Centre, double Reach) {
            return uint64_t((Centre + Reach) / 2100) - uint64_t((Centre - Reach) / 2100) + 1;
        };
        ASSERT_EQ(BrushTileCount(Command, Grid), TilesAlong(Command.CentreX_mm - Grid.OriginX_mm, ReachX) *
                                                     TilesAlong(Command.CentreY_mm - Grid.OriginY_mm, ReachY))
            << Round;
    }
}

using FCentres = std::vector<std::pair<int32_t, int32_t>>;

FCentres StepsTo(FStrokeSpacer& Spacer, FWorldXY Target) {
    std::array<FSculptCommand, 8> Steps;
    FCentres Centres(Spacer.MoveTo(Target, Steps.data(), Steps.size()));
    for (size_t Index = 0; Index < Centres.size(); ++Index) {
        Centres[Index] = {Steps[Index].CentreX_mm, Steps[Index].CentreY_mm};
    }
    return Centres;
}

TEST(Spacer, AGivenSpacingIsMeasuredAlongASlantingPath) {
    FStrokeSpacer Spacer(Brush(Smooth, 0, 0, 8), 5000);
    EXPECT_EQ(StepsTo(Spacer, {10, 20}), (FCentres{{10'000, 20'000}}));
    EXPECT_EQ(StepsTo(Spacer, {10, 20}), FCentres{});
    EXPECT_EQ(StepsTo(Spacer, {2.5, 30}), (FCentres{{7'000, 24'000}, {4'000, 28'000}}));
    EXPECT_EQ(StepsTo(Spacer, {2.5, 32.499}), FCentres{});
    EXPECT_EQ(StepsTo(Spacer, {2.5, 32.4999999}), (FCentres{{2'500, 32'500}}));
}

TEST(Spacer, GoesAsFarOutAsABrushMayAndNoFurther) {
    constexpr int32_t kMost = kSculptMaxCentre_mm;
    FStrokeSpacer Spacer(Brush(Smooth, 0, 0, 8));
    EXPECT_EQ(StepsTo(Spacer, {kMost / 1000.0 + 1, 0}), FCentres{});
    EXPECT_EQ(StepsTo(Spacer, {0, -kMost / 1000.0 - 1}), FCentres{});
    EXPECT_EQ(StepsTo(Spacer, {kMost / 1000.0, -kMost / 1000.0}), (FCentres{{kMost, -kMost}}));
}

} // namespace
