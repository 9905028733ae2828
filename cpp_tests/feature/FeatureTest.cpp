// The feature stack.
#include "../support/Support.h"

#include <cmath>

namespace {

using namespace Support;
using F = FFeature;
using EOp = EFeatureOpKind;
using EDirection = EFeatureEditDirection;
constexpr ETerrainStatus Ok = ETerrainStatus::Ok;

template <size_t Count> FFeature WithPoints(FFeature Feature, const std::array<FFeaturePoint, Count>& Points) {
    Feature.Points = Points.data();
    Feature.PointCount = Count;
    return Feature;
}

FFeature PathOfHalfWidth(uint64_t Id, uint32_t HalfWidth_mm) {
    return With(With(Plate(Id, 0, 0, 0, 0, 0), &F::Kind, EFeatureKind::Path), &F::HalfX_mm, HalfWidth_mm);
}

TEST(Feature, APlateIsLevelAndItsBattersRunAtTheirSlopesToTheGroundOrTheirReach) {
    const auto Section = [](const FFeature& Feature) {
        FTerrainWorld World = MakeWorld(GridOf(64, 64));
        Insert(World, Feature);
        return PostsIn(World.Query(), 31, 32, 7, 1);
    };
    const FFeature Raised = Plate(1, 28, 32, 4, 4, 2500), Sunk = Plate(1, 28, 32, 4, 4, -2500);
    EXPECT_EQ(Section(Raised), (std::vector{2500, 2500, 1833, 1166, 499, 0, 0}));
    EXPECT_EQ(Section(Sunk), (std::vector{-2500, -2500, -1500, -500, 0, 0, 0}));
    EXPECT_EQ(Section(With(With(Sunk, &F::CutSlope_mm, 100), &F::BatterReach_mm, 3000)),
              (std::vector{-2500, -2500, -2400, -1993, 0, 0, 0}));
    EXPECT_EQ(Section(With(Raised, &F::Earthworks, EFeatureEarthworks::CutOnly)), std::vector<int32_t>(7));
    EXPECT_EQ(Section(With(Sunk, &F::Earthworks, EFeatureEarthworks::FillOnly)), std::vector<int32_t>(7));
    EXPECT_EQ(Section(With(Raised, &F::Kind, EFeatureKind::KeepOut)), std::vector<int32_t>(7));
}

TEST(Feature, EachOutlineCoversItsOwnShapeAndSetsItsClassThere) {
    const std::array<FFeaturePoint, 6> Ell{
        {{-70'200, -70'200}, {70'200, -70'200}, {70'200, 200}, {200, 200}, {200, 70'200}, {-70'200, 70'200}}};
    FFeature Base = Plate(1, 100, 100, 60.2, 20.2, 1000);
    Base.BatterReach_mm = 0;
    Base.bSetsClass = true;
    Base.GroundClass = 6;
    const std::vector<std::pair<FFeature, bool (*)(double, double)>> Shapes{
        {With(Base, &F::Angle, 8192),
         [](double X, double Y) { return std::abs(X + Y) < 60.2 * M_SQRT2 && std::abs(X - Y) < 20.2 * M_SQRT2; }},
        {With(Base, &F::Shape, EFeatureShape::Disc), [](double X, double Y) { return std::hypot(X, Y) < 60.2; }},
        {WithPoints(With(Base, &F::Shape, EFeatureShape::Polygon), Ell),
         [](double X, double Y) { return std::max(std::abs(X), std::abs(Y)) < 70.2 && std::min(X, Y) < 0.2; }}};
    for (const auto& [Feature, Inside] : Shapes) {
        FTerrainWorld World = MakeWorld(GridOf(200, 165));
        Insert(World, Feature);
        for (int32_t Y = 0; Y < 165; ++Y) {
            for (int32_t X = 0; X < 200; ++X) {
                ASSERT_TRUE(PostAt(World, X, Y) == 1000 || !Inside(X - 100, Y - 100)) << X << ", " << Y;
                ASSERT_EQ(ClassAt(World, X, Y), Inside(X - 99.5, Y - 99.5) ? 6 : 0) << X << ", " << Y;
            }
        }
    }
}

TEST(Feature, ATiltTurnsWithItsPlateAndItsBatterStartsFromTheEdge) {
    for (const EFeatureShape Shape : {EFeatureShape::Rectangle, EFeatureShape::Disc}) {
        FTerrainWorld World = MakeWorld(GridOf(64, 64));
        Insert(World,
               With(With(With(Plate(1, 32, 32, 5, 5, 3000), &F::TiltX_mm, 200), &F::Angle, 16384), &F::Shape, Shape));
        EXPECT_EQ((std::array{PostAt(World, 35, 32), PostAt(World, 32, 29), PostAt(World, 32, 37)}),
                  (std::array{3000, 2400, 4000}));
        // The rectangle's side is on a line of posts. A disc's plane goes on for a cell's diagonal.
        const double Verge = Shape == EFeatureShape::Disc ? M_SQRT2 : 0;
        EXPECT_NEAR(PostAt(World, 32, 39), 4000 + Verge * 200 - (2 - Verge) * 667, 1);
    }
}

TEST(Feature, APathFollowsItsHeightsAndWidths) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    const std::array<FFeaturePoint, 3> Points{
        {{10'000, 32'000, 0}, {90'000, 32'000, 8000}, {90'000, 112'000, 8000, 6000}}};
    Insert(World, WithPoints(PathOfHalfWidth(1, 2000), Points));
    EXPECT_EQ(PostsIn(World.Query(), 50, 34, 1, 3), (std::vector{4000, 4000, 3609}));
    EXPECT_EQ(PostsIn(World.Query(), 94, 72, 3, 1), (std::vector{8000, 8000, 7609}));
    EXPECT_EQ(PostAt(World, 30, 100), 0);
}

TEST(Feature, ThePublishIsTheChangedRangeThenEveryFootprintThenFarEntries) {
    FTerrainWorld World = MakeWorld(GridOf(512, 512));
    World.SetFarData(true);
    World.SetRecordSeq(5);
    const FFeature Before = Plate(1, 48, 48, 4, 4, 1000), After = Plate(1, 304, 48, 4, 4, 0);
    EXPECT_EQ(Corners(FeatureFootprint(Before, GridOf(512, 512)).EditTiles), (FCorners{0, 0, 2, 2}));
    Insert(World, Before);
    FFeatureEdit Move;
    const auto Moved = EntriesOf(World, [&] { Move = Commit(World, EOp::Replace, After); });
    const auto Undone = EntriesOf(World, [&] { World.Apply(Move, EDirection::Undo); });
    for (const auto& [Entries, Cause] : {std::pair{Moved, EChangeCause::Commit}, {Undone, EChangeCause::Undo}}) {
        ASSERT_EQ(Entries.size(), 3U);
        EXPECT_EQ(std::tuple(Entries[0].What, Corners(Entries[0].EditTiles)),
                  std::tuple(EWhat::Heights | EWhat::GroundClass, FCorners{1, 1, 1, 1}));
        EXPECT_EQ(std::tuple(Entries[1].What, Corners(Entries[1].EditTiles)),
                  std::tuple(EWhat::Features, FCorners{0, 0, 10, 2}));
        EXPECT_EQ(std::tuple(Entries[2].Levels, Corners(Entries[2].EditTiles), Entries[2].Cause, Entries[2].Seq),
                  std::tuple(kFarAllLevels, FCorners{1, 1, 1, 1}, Cause, 5U));
    }
}

TEST(Feature, APlateFlushWithTheGroundGivesTheFeaturesEntryAloneAndChangesTheHash) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128), Level(700));
    World.SetFarData(true);
    const uint64_t Before = World.StateHash();
    const auto Entries = EntriesOf(World, [&] { Insert(World, Plate(1, 48, 48, 4, 4, 700)); });
    ASSERT_EQ(Entries.size(), 1U);
    EXPECT_EQ(Entries[0].What, EWhat::Features);
    EXPECT_NE(World.StateHash(), Before);
}

TEST(Feature, RemovingEveryFeatureGivesBackTheSculptedGroundAndItsHash) {
    FTerrainWorld Built = MakeWorld(GridOf(100, 100), Rough), Bare = MakeWorld(GridOf(100, 100), Rough);
    Insert(Built, With(With(Plate(1, 50, 50, 9, 6, 9000), &F::bSetsClass, true), &F::GroundClass, kHoleClass));
    Insert(Built, Plate(2, 60, 55, 9, 6, 15'000));
    for (FTerrainWorld* World : {&Built, &Bare}) {
        Apply(*World, Raise(55, 50, 25, 4000));
        Apply(*World, Brush(EBrushKind::Smooth, 60, 50, 25, 4000));
        Apply(*World, SetClass(50, 50, 25, 2));
    }
    EXPECT_EQ(std::pair(PostAt(Built, 60, 55), ClassAt(Built, 50, 50)), std::pair(15'000, int{kHoleClass}));
    Commit(Built, EOp::Remove, {1});
    Commit(Built, EOp::Remove, {2});
    EXPECT_EQ(AllPosts(Built), AllPosts(Bare));
    EXPECT_EQ(Built.StateHash(), Bare.StateHash());
}

TEST(Feature, SculptingBesideOneReformsItsBatterAndBeneathItCountsAsMovedWithNoVolume) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    Insert(World, Plate(1, 20, 32, 8, 8, 0));
    Apply(World, Hard(Raise(32, 32, 3.5, 9000)));
    EXPECT_EQ(PostsIn(World.Query(), 28, 32, 4, 1), (std::vector{0, 1000, 2000, 3000}));
    FGroundReport Report;
    EXPECT_EQ(EntriesOf(World, [&] { World.ApplyBrush(Raise(20, 32, 3, 500), nullptr, Report); }).at(0).What,
              EWhat::Heights);
    EXPECT_EQ(Report.Fill_m3, 0);
}

TEST(Feature, UndoingARemovalPutsItBackAtItsPlaceInTheOrderHereAndElsewhere) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64)), Elsewhere = MakeWorld(GridOf(64, 64));
    FFeatureEdit Removal;
    for (FTerrainWorld* Each : {&World, &Elsewhere}) {
        Insert(*Each, Plate(9, 32, 32, 8, 8, 1000));
        Insert(*Each, Plate(2, 32, 32, 4, 4, 2000));
        Commit(*Each, EOp::Replace, Plate(9, 32, 32, 8, 8, 500));
        Removal = Commit(*Each, EOp::Remove, {9});
    }
    FFeatureOp Op;
    ASSERT_EQ(Removal.Ops(EDirection::Undo, &Op, 1), 1U);
    ASSERT_EQ(Elsewhere.ApplyFeatureOps(&Op, 1, EChangeCause::Undo), Ok);
    ASSERT_EQ(World.Apply(Removal, EDirection::Undo), Ok);
    EXPECT_EQ(std::pair(PostAt(World, 32, 32), PostAt(World, 39, 32)), std::pair(2000, 500));
    EXPECT_EQ(Elsewhere.StateHash(), World.StateHash());
    ASSERT_EQ(World.Apply(Removal, EDirection::Redo), Ok);
    EXPECT_EQ(PostAt(World, 39, 32), 0);
}

TEST(Feature, OneBadOpRefusesThemAllWithItsCause) {
    FTerrainWorld World = MakeWorld(GridOf(100'000, 10), Level(0));
    const FFeatureEdit First = Insert(World, Plate(1, 5, 5, 2, 2, 100));
    Commit(World, EOp::Replace, Plate(1, 5, 5, 2, 2, 200));
    const auto Before = std::pair(World.StateHash(), World.Query().Revision());
    const std::array<FFeaturePoint, 3> InLine{{{0, 0}, {1000, 1000}, {5000, 5000}}};
    std::array<FFeaturePoint, 60> ToAndFro{};
    for (size_t Index = 0; Index < ToAndFro.size(); Index += 2) {
        ToAndFro[Index].X_mm = 100'000'000;
    }
    const FFeature Good = Plate(3, 5, 5, 2, 2, 100), Polygon = With(Good, &F::Shape, EFeatureShape::Polygon);
    for (const auto& [Op, Cause] : std::vector<std::pair<FFeatureOp, const char*>>{
             {{EOp::Insert, With(Good, &F::Id, 1)}, "already a feature 1"},
             {{EOp::Insert, With(Good, &F::Id, 2)}, "already a feature 2"},
             {{EOp::Insert, With(Good, &F::Id, 0)}, "may not be 0"},
             {{EOp::Remove, Good}, "no feature 3"},
             {{EOp::Replace, Good}, "no feature 3"},
             {{EOp(7), Good}, "not a kind"},
             {{EOp::Insert, With(Good, &F::Kind, 9)}, "unknown setting"},
             {{EOp::Insert, With(Good, &F::GroundClass, 16)}, "class 16"},
             {{EOp::Insert, With(Good, &F::HalfY_mm, 0)}, "no area"},
             {{EOp::Insert, WithPoints(Polygon, InLine)}, "no area"},
             {{EOp::Insert, WithPoints(PathOfHalfWidth(3, 0), InLine)}, "no area"},
             {{EOp::Insert, Polygon}, "at least 3"},
             {{EOp::Insert, With(Polygon, &F::PointCount, SIZE_MAX)}, "past the limit"},
             {{EOp::Insert, With(Polygon, &F::PointCount, 3)}, "Points is null"},
             {{EOp::Insert, With(Good, &F::BatterReach_mm, UINT32_MAX)}, "past the limit"},
             {{EOp::Insert, WithPoints(PathOfHalfWidth(3, 1000), ToAndFro)}, "more than 65536 tiles"},
             {{EOp::Insert, With(Good, &F::CentreY_mm, 40'000)}, "off the map"}}) {
        const std::array Ops{FFeatureOp{EOp::Insert, Plate(2, 50, 5, 2, 2, 900)}, Op};
        EXPECT_NE(World.ApplyFeatureOps(Ops.data(), Ops.size()), Ok);
        EXPECT_TRUE(LastErrorHas(Cause));
    }
    const FFeatureOp Op{EOp::Insert, Good};
    EXPECT_EQ(World.ApplyFeatureOps(&Op, 1, EChangeCause::Sculpt), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(World.Apply(First, EDirection::Undo), ETerrainStatus::Conflict);
    EXPECT_EQ(World.Apply({}, EDirection::Undo), ETerrainStatus::EmptyObject);
    EXPECT_EQ(std::pair(World.StateHash(), World.Query().Revision()), Before);
    FFeature Found;
    EXPECT_FALSE(World.FindFeature(2, Found));
}

TEST(Feature, TheKeepOutMarginGuardsTheOutlineAndRefusesNothing) {
    for (const uint32_t Margin : {2U, 70U}) {
        FTerrainWorld World = MakeWorld(GridOf(200, 64));
        Insert(World, With(Plate(1, 26, 32, 4, 4, 0), &F::Kind, EFeatureKind::KeepOut));
        const FSculptLimits Limits = With(WideLimits(), &FSculptLimits::KeepOutMargin_mm, Margin * 1000);
        const auto Edge = int32_t(30 + Margin);
        for (const FSculptCommand& Step : {Raise(Edge, 32, 9, 100), Paint(Edge, 32, 9, 1), SetClass(Edge, 32, 9, 1)}) {
            Apply(World, Hard(Step), &Limits);
        }
        EXPECT_EQ(PostsIn(World.Query(), Edge - 4, 32, 6, 1), (std::vector{0, 0, 0, 0, 0, 100}));
        EXPECT_EQ((std::array{WeightAt(World, Edge, 32, 1), WeightAt(World, Edge + 1, 32, 1),
                              ClassAt(World, Edge - 1, 32), ClassAt(World, Edge, 32)}),
                  (std::array{0, 255, 0, 1}));
        Apply(World, Hard(Raise(Edge, 32, 9, 100)));
        EXPECT_EQ(PostAt(World, Edge, 32), 100);
    }
}

TEST(Feature, QueriesFindOutlinesBottomFirstAndGiveBackTagsAndPoints) {
    FTerrainWorld World = MakeWorld(GridOf(200, 200));
    const std::array<FFeaturePoint, 2> Points{{{10'000, 10'000}, {190'000, 190'000}}};
    Insert(World, With(WithPoints(PathOfHalfWidth(5, 2000), Points), &F::Tag, 77));
    Insert(World, Plate(3, 100, 100, 70, 10, 0));
    const FGroundQuery Query = World.Query();
    World = FTerrainWorld();
    std::array<FFeature, 2> Found;
    ASSERT_EQ(Query.FeaturesAt({100, 101}, Found.data(), Found.size()), 2U);
    EXPECT_EQ(std::tuple(Found[0].Id, Found[0].Tag, Found[0].PointCount, Found[0].Points[1].Y_mm, Found[1].Id),
              std::tuple(5U, 77U, 2U, 190'000, 3U));
    const auto Count = [&](FWorldXY Min, FWorldXY Max) { return Query.FeaturesIn(Min, Max, nullptr, 0); };
    EXPECT_EQ((std::array{Count({50, 112}, {50, 112}), Count({40, 95}, {45, 99}), Count({20, 30}, {29, 40}),
                          Count({20, 30}, {26, 40})}),
              (std::array<size_t, 4>{0, 1, 1, 0}));
    EXPECT_EQ(std::pair(Count({-INFINITY, -INFINITY}, {INFINITY, INFINITY}), Count({NAN, 0}, {200, 200})),
              std::pair(size_t{2}, size_t{0}));
}

TEST(Feature, ASteepRoadsBatterHasNoStepShortOfItsReach) {
    FTerrainWorld World = MakeWorld(GridOf(128, 64), Level(-100'000));
    std::array<FFeaturePoint, 17> Points;
    for (int32_t Index = 0; Index < int32_t(Points.size()); ++Index) {
        Points[size_t(Index)] = {Index * 8000, 32'000, Index * 4000};
    }
    Insert(World, WithPoints(PathOfHalfWidth(1, 2000), Points));
    for (int32_t X = 20; X < 100; ++X) {
        ASSERT_NEAR(PostAt(World, X + 1, 48) - PostAt(World, X, 48), 500, 1) << X;
        ASSERT_NEAR(PostAt(World, X, 42), X * 500 - (8 - M_SQRT2) * 667, 1) << X;
    }
}

TEST(Feature, APreviewGivesTheCutAndFillAndChangesNothing) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    const FFeatureOp Op{EOp::Insert, Plate(1, 64, 64, 20, 10, -4000)};
    FGroundReport Report;
    ASSERT_EQ(World.PreviewFeatureOps(&Op, 1, Report), Ok);
    // The pit, four wedges and a cone.
    EXPECT_NEAR(Report.Cut_m3, 40 * 20 * 4 + 120 * 8 + M_PI * 16 * 4 / 3, 3);
    EXPECT_EQ(std::tuple(Report.Fill_m3, World.Query().Revision(), PostAt(World, 64, 64)),
              std::tuple(0.0, FRevision{0}, 0));
}

} // namespace
