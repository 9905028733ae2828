// Undo and redo, guards, reports and evenly spaced steps.
#include "../support/Support.h"

#include <cmath>
#include <cstring>
#include <numbers>

namespace {

using namespace Support;
using enum ESculptRefusal;

FSculptCommand Undo(uint32_t Stroke) { return OnStroke(ESculptKind::UndoStroke, Stroke); }
FSculptCommand Redo(uint32_t Stroke) { return OnStroke(ESculptKind::RedoStroke, Stroke); }
FSculptCommand End(uint32_t Stroke) { return OnStroke(ESculptKind::EndStroke, Stroke); }

FTerrainWorld WorldWithHistoryOf(size_t Bytes) {
    return MakeWorld(GridOf(256, 256), Rough, With(FTerrainWorldOptions{}, &FTerrainWorldOptions::HistoryBytes, Bytes));
}

TEST(Stroke, UndoAndRedoWalkThroughTheEarlierHashesEndedOrNot) {
    for (const bool bEnded : {false, true}) {
        FTerrainWorld World = MakeWorld(GridOf(100, 70), Rough);
        std::vector Hashes{World.StateHash()};
        for (const uint32_t Stroke : {1U, 2U}) {
            const double X = Stroke * 14.0;
            for (const FSculptCommand& Step :
                 {Raise(X, 20, 11, 900), Brush(EBrushKind::Smooth, X, 22, 9, 500), Paint(X, 20, 11, int(Stroke), 99),
                  SetClass(X, 20, 11, int(Stroke)), Paint(X, 21, 9, 7, 50)}) {
                Apply(World, InStroke(Stroke, Step));
                Apply(World, End(bEnded ? Stroke : 99));
            }
            Hashes.push_back(World.StateHash());
        }
        for (const auto& [Command, Index] :
             {std::pair{Undo(2), 1U}, {Undo(1), 0U}, {Redo(1), 1U}, {Redo(2), 2U}, {Undo(2), 1U}}) {
            Apply(World, Command);
            EXPECT_EQ(World.StateHash(), Hashes[Index]);
        }
    }
}

TEST(Stroke, UndoingOneOfTwoInterleavedStrokesLeavesTheOthersWork) {
    FTerrainWorld Both = MakeWorld(GridOf(100, 100), Rough), Alone = MakeWorld(GridOf(100, 100), Rough);
    for (int Step = 0; Step < 20; ++Step) {
        Apply(Both, InStroke(1, Brush(EBrushKind::Flatten, 20 + Step, 32, 9, 300)));
        Apply(Both, InStroke(2, Raise(40 - Step, 30, 12, 170)));
        Apply(Alone, InStroke(2, Raise(40 - Step, 30, 12, 170)));
    }
    Apply(Both, Undo(1));
    EXPECT_EQ(Both.StateHash(), Alone.StateHash());
}

TEST(Stroke, PaintAndClassGoBackToWhatWasThereBeforeEachStep) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    for (const auto& [Stroke, X, Radius] : {std::tuple{1U, 30, 8}, {2U, 44, 4}, {1U, 46, 1}}) {
        Apply(World, InStroke(Stroke, Hard(Paint(X, 32, Radius, int(Stroke)))));
        Apply(World, InStroke(Stroke, SetClass(X, 32, Radius, int(Stroke))));
    }
    Apply(World, Undo(1));
    EXPECT_EQ((std::array{WeightAt(World, 25, 32, 0), WeightAt(World, 43, 32, 2), WeightAt(World, 46, 32, 2)}),
              (std::array{255, 255, 255}));
    EXPECT_EQ((std::array{ClassAt(World, 25, 32), ClassAt(World, 43, 32), ClassAt(World, 46, 32)}),
              (std::array{0, 2, 2}));
    Apply(World, Redo(1));
    EXPECT_EQ((std::array{ClassAt(World, 25, 32), ClassAt(World, 43, 32), ClassAt(World, 46, 32)}),
              (std::array{1, 2, 1}));
}

TEST(Stroke, AnUndoIsASculptPublishJournalledByWhatItMoved) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    World.SetFarData(true);
    Apply(World, Paint(48, 48, 4, 3));
    Apply(World, InStroke(2, Raise(63, 48, 0.5, 100)));
    const auto Unpainted = EntriesOf(World, Undo(1)), Lowered = EntriesOf(World, Undo(2));
    ASSERT_EQ(std::pair(Unpainted.size(), Lowered.size()), std::pair(size_t{1}, size_t{2}));
    EXPECT_EQ(std::tuple(Unpainted[0].Cause, Unpainted[0].What, Corners(Unpainted[0].EditTiles)),
              std::tuple(EChangeCause::Sculpt, EWhat::Paint, FCorners{1, 1, 1, 1}));
    EXPECT_EQ(std::tuple(Lowered[0].What, Corners(Lowered[0].EditTiles)),
              std::tuple(EWhat::Heights, FCorners{1, 1, 2, 1}));
}

TEST(Stroke, EachWrongStateHasItsOwnRefusal) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    EXPECT_EQ(World.ApplyBrush(Undo(1)), UnknownStroke);
    Apply(World, Raise(8, 8, 4, 100));
    EXPECT_EQ(World.ApplyBrush(Redo(1)), NotUndone);
    Apply(World, Undo(1));
    EXPECT_EQ(World.ApplyBrush(Undo(1)), AlreadyUndone);
    Apply(World, Raise(8, 8, 4, 7));
    EXPECT_EQ(World.ApplyBrush(Redo(1)), NotUndone);
    Apply(World, Undo(1));
    EXPECT_EQ(PostAt(World, 8, 8), 0);
}

TEST(Stroke, TheOldestAreForgottenFirstAndTheRestUndoExactly) {
    FTerrainWorld World = WorldWithHistoryOf(200'000);
    std::vector<uint64_t> Hashes;
    for (uint32_t Stroke = 1; Stroke <= 500; ++Stroke) {
        Hashes.push_back(World.StateHash());
        Apply(World, InStroke(Stroke, Raise(Stroke * 7 % 256, Stroke * 13 % 256, 10, 500)));
    }
    uint32_t Stroke = 500;
    for (; World.ApplyBrush(Undo(Stroke)) == None; --Stroke) {
        ASSERT_EQ(World.StateHash(), Hashes[Stroke - 1]);
    }
    // Whole tiles would let the budget hold about twenty of these.
    EXPECT_TRUE(Stroke > 0 && Stroke < 440) << Stroke;
    EXPECT_EQ(World.ApplyBrush(Undo(1)), UnknownStroke);
}

TEST(Stroke, OneThatOutgrowsTheBudgetIsNeverHalfUndone) {
    FTerrainWorld World = WorldWithHistoryOf(20'000);
    Apply(World, Brush(EBrushKind::Flatten, 128, 128, 120, 100'000));
    Apply(World, Raise(8, 8, 2, 100));
    EXPECT_EQ(World.ApplyBrush(Undo(1)), UnknownStroke);
    Apply(World, End(1));
    Apply(World, Raise(8, 8, 2, 100));
    EXPECT_EQ(World.ApplyBrush(Undo(1)), None);
}

TEST(Guards, DigAndPileAreMeasuredFromTheBaseAndSnapNothingBack) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64), Level(5000));
    FSculptLimits Limits = WideLimits();
    Limits.MaxDig_mm = 300;
    Limits.MaxPile_mm = 700;
    const auto After = [&](int32_t Strength, const FSculptLimits* InForce) {
        Apply(World, Raise(32, 32, 5, Strength), InForce);
        return PostAt(World, 32, 32);
    };
    EXPECT_EQ((std::array{After(-900, &Limits), After(9000, &Limits), After(1000, nullptr), After(50, &Limits),
                          After(-50, &Limits)}),
              (std::array{4700, 5700, 6700, 6700, 6650}));
}

TEST(Guards, HolesAndTheirPostsAreLeftAloneWithoutPaintHoles) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    Apply(World, SetClass(32.5, 32.5, 0.4, kHoleClass));
    FSculptLimits Limits = WideLimits();
    for (const FSculptCommand& Step : {Raise(32, 32, 5, 100), Paint(32, 32, 5, 1), SetClass(32, 32, 5, 3)}) {
        Apply(World, Hard(Step), &Limits);
    }
    EXPECT_EQ(PostsIn(World.Query(), 31, 32, 4, 1), (std::vector{100, 0, 0, 100}));
    EXPECT_EQ((std::array{ClassAt(World, 32, 32), ClassAt(World, 31, 32), WeightAt(World, 32, 32, 1),
                          WeightAt(World, 31, 32, 1)}),
              (std::array<int, 4>{kHoleClass, 3, 0, 255}));
    Limits.bPaintHoles = true;
    Apply(World, SetClass(32, 32, 5, 3), &Limits);
    EXPECT_EQ(ClassAt(World, 32, 32), 3);
}

TEST(Guards, AnUndoKeepsToThemAndTheRedoRestoresOnlyWhatItRemoved) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    FSculptLimits Limits = WideLimits();
    Limits.MaxDig_mm = 200;
    Apply(World, InStroke(1, Raise(8, 8, 4, 1000)), &Limits);
    Apply(World, InStroke(2, Raise(8, 8, 4, -900)), &Limits);
    Apply(World, Undo(1), &Limits);
    EXPECT_EQ(PostAt(World, 8, 8), -200);
    Apply(World, Redo(1), &Limits);
    EXPECT_EQ(PostAt(World, 8, 8), 100);
}

TEST(Report, VolumesAreThoseOfTheShapeByTheClassThatWasThere) {
    FTerrainWorld World = MakeWorld({0, 0, 500, 256, 256}, Rough);
    Apply(World, With(Hard(SetClass(1064, 64, 1000, 4)), &FSculptCommand::Aspect, 255));
    FGroundReport Report;
    ASSERT_EQ(World.ApplyBrush(With(Raise(64, 64, 20, -3000), &FSculptCommand::Falloff, EBrushFalloff::Linear), nullptr,
                               Report),
              None);
    const double Cone = std::numbers::pi * 20 * 20 * 3 / 3;
    EXPECT_NEAR(Report.Cut_m3, Cone, Cone / 500);
    EXPECT_NEAR(Report.CutByClass_m3[4], Cone / 2, Cone / 100);
    EXPECT_DOUBLE_EQ(Report.CutByClass_m3[0] + Report.CutByClass_m3[4], Report.Cut_m3);
    EXPECT_EQ(std::tuple(Report.Fill_m3, Report.Moved, Corners(Report.EditTiles)),
              std::tuple(0.0, EWhat::Heights, FCorners{2, 2, 5, 5}));
}

TEST(Report, APostCountsForItsOwnAreaAndHolesAndGroundPastTheRimForNothing) {
    FTerrainWorld World = MakeWorld(GridOf(70, 70));
    Apply(World, SetClass(16, 16, 3, kHoleClass));
    const auto Fill = [&](double X, double Y) {
        FGroundReport Report;
        EXPECT_EQ(World.ApplyBrush(Raise(X, Y, 0.5, 6000), nullptr, Report), None);
        return Report.Fill_m3;
    };
    EXPECT_EQ((std::array{Fill(32, 32), Fill(70, 40), Fill(70, 70), Fill(70, 0), Fill(16, 16)}),
              (std::array{6.0, 3.0, 2.0, 1.0, 0.0}));
}

TEST(Report, APreviewGivesTheSameReportAndChangesNothing) {
    FTerrainWorld World = MakeWorld(GridOf(100, 100), Rough);
    for (const FSculptCommand& Command : {Brush(EBrushKind::Smooth, 40, 40, 20, 800), Undo(1), Redo(1)}) {
        const auto Before = std::pair(World.StateHash(), World.Query().Revision());
        FGroundReport Previewed, Applied;
        ASSERT_EQ(World.PreviewBrush(Command, nullptr, Previewed), None);
        EXPECT_EQ(std::pair(World.StateHash(), World.Query().Revision()), Before);
        ASSERT_EQ(World.ApplyBrush(Command, nullptr, Applied), None);
        EXPECT_EQ(std::tuple(Previewed.Cut_m3, Previewed.Fill_m3, Corners(Previewed.EditTiles)),
                  std::tuple(Applied.Cut_m3, Applied.Fill_m3, Corners(Applied.EditTiles)));
        EXPECT_GT(Applied.Cut_m3, 1);
    }
}

TEST(Spacer, StepsAreEvenAlongThePathWhateverTheFrameRateOrBuffer) {
    const auto Centres = [](int FramesPerLeg, size_t Capacity) {
        FStrokeSpacer Spacer(Raise(0, 0, 8, 1));
        std::vector<std::pair<int32_t, int32_t>> All;
        std::vector<FSculptCommand> Steps(Capacity);
        for (int Frame = 0; Frame <= 2 * FramesPerLeg; ++Frame) {
            const double Along = 5.0 * Frame / FramesPerLeg;
            for (size_t Count = Capacity; Count == Capacity;) {
                Count = Spacer.MoveTo({std::min(Along, 5.0), std::max(Along - 5, 0.0)}, Steps.data(), Capacity);
                for (size_t Index = 0; Index < Count; ++Index) {
                    All.emplace_back(Steps[Index].CentreX_mm, Steps[Index].CentreY_mm);
                }
            }
        }
        return All;
    };
    const std::vector<std::pair<int32_t, int32_t>> Expected{{0, 0},       {2000, 0},    {4000, 0},
                                                            {5000, 1000}, {5000, 3000}, {5000, 5000}};
    EXPECT_EQ(Centres(1, 16), Expected);
    EXPECT_EQ(Centres(1, 1), Expected);
    EXPECT_EQ(Centres(144, 4), Expected);
    FSculptCommand Step;
    EXPECT_EQ(FStrokeSpacer(Step).MoveTo({NAN, 0}, &Step, 1), 0U);
}

} // namespace
