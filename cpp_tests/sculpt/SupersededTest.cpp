// Undos and redos that later work has made meaningless.
#include "../support/Support.h"

namespace {

using namespace Support;
using enum ESculptRefusal;

class Supersede : public testing::Test {
protected:
    FTerrainWorld World = MakeWorld(GridOf(64, 64));

    void Step(uint32_t Stroke, const FSculptCommand& Command, const FSculptLimits* Limits = nullptr) {
        Apply(World, InStroke(Stroke, Hard(Command)), Limits);
    }
    ESculptRefusal Undo(uint32_t Stroke, const FSculptLimits* Limits = nullptr) {
        return World.ApplyBrush(OnStroke(ESculptKind::UndoStroke, Stroke), Limits);
    }
    ESculptRefusal Redo(uint32_t Stroke) { return World.ApplyBrush(OnStroke(ESculptKind::RedoStroke, Stroke)); }
    int32_t Height() const { return PostAt(World, 32, 32); }

    static FSculptCommand Lift(int32_t Strength_mm) { return Raise(32, 32, 4, Strength_mm); }
    static FSculptCommand Flatten() { return Brush(EBrushKind::Flatten, 32, 32, 8, 1'000'000); }
    static FSculptLimits DigOf(uint32_t Depth_mm) { return With(WideLimits(), &FSculptLimits::MaxDig_mm, Depth_mm); }
};

TEST_F(Supersede, EachBrushThatReplacesBarsAnUndoUntilItIsUndone) {
    using enum EBrushKind;
    const std::array<uint16_t, 4> Samples{65'535, 65'535, 65'535, 65'535};
    const uint64_t Mask = World.BrushMasks().Register(Samples.data(), 2, 2), Unedited = World.StateHash();
    std::vector<FSculptCommand> Steps;
    for (const EBrushKind Kind : {Flatten, Smooth, Terrace, Erode, Restore}) {
        Steps.push_back(Brush(Kind, 32, 32, 8, 500));
    }
    for (const auto& [Blend, Height_mm] :
         {std::pair{EStampBlend::Replace, 500}, {EStampBlend::Min, -500}, {EStampBlend::Max, 500}}) {
        const FSculptCommand Stamped = With(Brush(Stamp, 32, 32, 8, Height_mm), &FSculptCommand::Mask, Mask);
        Steps.push_back(With(Stamped, &FSculptCommand::StampBlend, Blend));
    }
    for (const FSculptCommand& Later : Steps) {
        Step(1, Lift(-9000));
        Step(2, Later);
        EXPECT_EQ(Undo(1), Superseded);
        EXPECT_EQ((std::array{Undo(2), Redo(2), Undo(1), Undo(2), Undo(1)}),
                  (std::array{None, None, Superseded, None, None}));
        EXPECT_EQ(World.StateHash(), Unedited);
    }
}

TEST_F(Supersede, OnlyPostsThatBothChangedCountAndOnlyInThatOrder) {
    Step(1, Raise(8, 8, 3, -900));
    Step(2, Raise(16, 8, 3, -900));
    Step(3, Brush(EBrushKind::Restore, 16, 8, 4, 900));
    Step(1, Raise(16, 8, 3, -900));
    Step(4, With(Brush(EBrushKind::Flatten, 8, 8, 5, 900), &FSculptCommand::Target_mm, -900));
    Step(5, Paint(8, 8, 20, 1));
    EXPECT_EQ((std::array{Undo(2), Undo(1)}), (std::array{Superseded, None}));
}

TEST_F(Supersede, AFlattenInTheMiddleOfAStrokeCounts) {
    Step(1, Lift(-900));
    Step(2, Flatten());
    Step(1, Lift(-100));
    EXPECT_EQ((std::array{Undo(1), Undo(2), Undo(1)}), (std::array{Superseded, None, None}));
    EXPECT_EQ(Height(), 0);
}

TEST_F(Supersede, AFlattenIsRedoneOnlyOnTheGroundThatItsUndoLeft) {
    Step(1, Lift(-900));
    Step(2, Flatten());
    EXPECT_EQ((std::array{Undo(2), Undo(1), Redo(2), Redo(1), Redo(2)}),
              (std::array{None, None, Superseded, None, None}));
    EXPECT_EQ(Height(), 0);
}

TEST_F(Supersede, ADigIsNotRedoneOverNewWorkThatReplaces) {
    Step(1, Lift(-900));
    ASSERT_EQ(Undo(1), None);
    Step(2, With(Flatten(), &FSculptCommand::Target_mm, 300));
    EXPECT_EQ((std::array{Redo(1), Undo(2), Redo(1)}), (std::array{Superseded, None, None}));
}

TEST_F(Supersede, AnAddReplacesOnlyIfItWasClamped) {
    const FSculptLimits Limits = DigOf(1000);
    Step(1, Lift(-400), &Limits);
    Step(2, Lift(-600), &Limits);
    EXPECT_EQ((std::array{Undo(1), Redo(1), Undo(2)}), (std::array{None, None, None}));
    Step(3, Lift(-601), &Limits);
    EXPECT_EQ((std::array{Undo(1), Undo(3), Undo(1)}), (std::array{Superseded, None, None}));
}

TEST_F(Supersede, NoUndoGoesThroughTheEndOfTheRangeOfHeights) {
    Step(1, Lift(-40'000'000));
    Step(2, Lift(80'000'000));
    EXPECT_EQ(Undo(1), Superseded);
    Step(3, Lift(30'000'000));
    EXPECT_EQ((std::array{Undo(2), Undo(3), Undo(2), Undo(1)}), (std::array{Superseded, None, None, None}));
    EXPECT_EQ(Height(), 0);
}

TEST_F(Supersede, UndonePaintClassesAndHolesNeverComeBack) {
    const uint64_t Unedited = World.StateHash();
    for (const auto& [First, Second] : {std::pair{Paint(32, 32, 5, 1), Paint(34, 32, 5, 2, 100)},
                                        {SetClass(32, 32, 5, 1), SetClass(34, 32, 5, 2)},
                                        {SetClass(32, 32, 5, kHoleClass), SetClass(34, 32, 5, 0)}}) {
        Step(1, First);
        Step(2, Second);
        EXPECT_EQ((std::array{Undo(1), Undo(2), Undo(1), Redo(2)}), (std::array{Superseded, None, None, Superseded}));
        EXPECT_EQ(World.StateHash(), Unedited);
    }
}

TEST_F(Supersede, WhatAGuardKeepsFromAnUndoStaysPartOfItsStroke) {
    for (const uint32_t Depth_mm : {0U, 300U}) {
        const FSculptLimits Limits = DigOf(Depth_mm);
        Step(1, Lift(-900));
        Step(2, Flatten());
        ASSERT_EQ(Undo(2, &Limits), None);
        EXPECT_EQ(Height(), -int32_t(Depth_mm));
        EXPECT_EQ((std::array{Undo(1), Undo(2), Redo(2), Undo(1), Undo(2)}),
                  (std::array{Superseded, AlreadyUndone, None, Superseded, None}));
        EXPECT_EQ(Height(), -900);
        EXPECT_EQ(Undo(1), None);
        EXPECT_EQ(Height(), 0);
    }
}

TEST_F(Supersede, AnUndoThatAGuardStoppedShortReplacesUntilItsRedo) {
    const FSculptLimits Limits = DigOf(200);
    Step(1, Lift(1000));
    Step(2, Lift(-900));
    EXPECT_EQ((std::array{Undo(1, &Limits), Undo(2), Redo(1), Undo(2), Undo(1)}),
              (std::array{None, Superseded, None, None, None}));
    EXPECT_EQ(Height(), 0);
}

TEST_F(Supersede, AForgottenStrokeStillCounts) {
    World =
        MakeWorld(GridOf(256, 256), Rough, With(FTerrainWorldOptions{}, &FTerrainWorldOptions::HistoryBytes, 20'000));
    Step(1, Brush(EBrushKind::Flatten, 160, 160, 90, 100'000));
    Step(2, Lift(-900));
    Step(3, Raise(8, 8, 2, -900));
    Step(1, Flatten());
    EXPECT_EQ((std::array{Undo(1), Undo(2), Undo(3)}), (std::array{UnknownStroke, Superseded, None}));
}

} // namespace
