// What each brush does, and the faults that other terrain systems have shipped.
#include "../support/Support.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace {

using namespace Support;
using C = FSculptCommand;
using K = EBrushKind;

constexpr std::array kAllBrushes{K::Raise,        K::Flatten, K::Smooth,  K::Stamp, K::Paint,
                                 K::PaintChannel, K::Noise,   K::Terrace, K::Erode, K::Restore};

FHeightOfPost Spike(int32_t AtX, int32_t AtY, int32_t Height_mm) {
    return [=](int32_t X, int32_t Y) { return X == AtX && Y == AtY ? Height_mm : 0; };
}

/// A mask that rises from 0 in the west to 65535 in the east.
uint64_t RampMask(FTerrainWorld& World) {
    const std::array<uint16_t, 2> Samples{0, 65535};
    return World.BrushMasks().Register(Samples.data(), 2, 1);
}

FSculptCommand RampStamp(FTerrainWorld& World, int32_t Height_mm) {
    return With(Hard(Brush(K::Stamp, 32, 32, 10, Height_mm)), &C::Mask, RampMask(World));
}

/// Steps of one brush with every falloff and option, on and across borders and the rim.
uint64_t HashAfterSteps(K Kind, EVectorLevel Level) {
    FTerrainWorld World = MakeWorld({-7001, 300, 730, 141, 96}, Rough,
                                    With(FTerrainWorldOptions{}, &FTerrainWorldOptions::VectorLevel, Level));
    EXPECT_EQ(World.VectorLevel() == Level || Level == EVectorLevel::Best, true);
    std::array<uint16_t, 35> Samples{};
    std::ranges::generate(Samples, [Next = 1U]() mutable { return uint16_t(Next *= 40503); });
    const uint64_t Mask = World.BrushMasks().Register(Samples.data(), 7, 5);
    Apply(World, Raise(40, 30, 45, 3000));
    for (uint32_t Index = 0; Index < 120; ++Index) {
        FSculptCommand Step = Brush(Kind, 0, 0, 0, int32_t(Index * 613 % 3000) - 1000);
        Step.CentreX_mm = int32_t(Index * 7919 % 120'000) - 15'000;
        Step.CentreY_mm = int32_t(Index * 4801 % 80'000) - 5'000;
        Step.Radius_mm = 400 + Index * 3571 % 30'000;
        Step.Falloff = EBrushFalloff(Index % 5);
        Step.Hardness = uint8_t(Index % 3 * 100);
        Step.Angle = uint16_t(Index % 4 == 0 ? 0 : Index * 9001);
        Step.Aspect = uint16_t(Index % 7 < 3 ? kUnitAspect : 40 + Index * 5);
        Step.FlattenDirection = EFlattenDirection(Index % 3);
        Step.Target_mm = int32_t(Index * 200);
        Step.PaintLayer = Step.ChannelValue = uint8_t(Index % 16);
        Step.Opacity = uint8_t(Index * 37);
        Step.Seed = Index / 10;
        Step.Scale_mm = Index % 4 * 2500;
        Step.Repose = uint16_t(Index % 3 * 1500);
        if (Kind == K::Stamp || Index % 6 == 1) {
            Step.Mask = Mask;
            Step.MaskFlags = EBrushMaskFlags(Index % 8);
            Step.MaskZero = uint16_t(Index % 5 * 9000);
            Step.StampBlend = EStampBlend(Kind == K::Stamp ? Index % 4 : 0);
        }
        Apply(World, Step);
    }
    return World.StateHash();
}

// If one of these moves, old records replay differently: raise kSculptCommandVersion along with it.
static_assert(kSculptCommandVersion == 2);
constexpr std::array<uint64_t, kAllBrushes.size()> kPinnedHashes{

    0xD44BD962CDBA5BD1, 0x96396A3C5818A9FD, 0xF4D8B0DF90710342, 0x06A2B8E957BD60ED, 0x19CC05A3B8BE4C61,
    0x8A1938D2B934DE09, 0x243F56A0B864838C, 0xCA8912DB434985D3, 0xD9E7F1F42FF1BBA6, 0x0E81D3C229F00145};

TEST(Brush, EachGivesItsPinnedHashAtEveryVectorLevel) {
    int Levels = 0;
    for (int Level = 1; Level <= int(EVectorLevel::Neon); ++Level) {
        FTerrainWorld Probe;
        if (FTerrainWorld::Create(GridOf(1, 1), nullptr,
                                  With(FTerrainWorldOptions{}, &FTerrainWorldOptions::VectorLevel, Level),
                                  Probe) != ETerrainStatus::Ok) {
            continue;
        }
        ++Levels;
        for (const K Kind : kAllBrushes) {
            EXPECT_EQ(HashAfterSteps(Kind, EVectorLevel(Level)), kPinnedHashes[size_t(Kind)])
                << "brush " << int(Kind) << " on " << NameOf(EVectorLevel(Level));
        }
    }
    EXPECT_GT(Levels, 0);
}

#if defined(__x86_64__) || defined(_M_X64)
TEST(Brush, EachGivesItsPinnedHashWhenTheHostFlushesDenormals) {
    const unsigned Before = _mm_getcsr();
    _mm_setcsr(Before | 0x8040);
    for (const K Kind : kAllBrushes) {
        EXPECT_EQ(HashAfterSteps(Kind, EVectorLevel::Best), kPinnedHashes[size_t(Kind)]);
    }
    _mm_setcsr(Before);
}
#endif

TEST(Brush, EachFalloffHasItsCurve) {
    const std::array<std::array<int32_t, 4>, 5> Expected{
        {{1000, 879, 562, 0}, {1000, 750, 500, 0}, {1000, 968, 866, 0}, {1000, 339, 134, 0}, {1000, 1000, 1000, 0}}};
    for (size_t Falloff = 0; Falloff < Expected.size(); ++Falloff) {
        FTerrainWorld World = MakeWorld(GridOf(64, 64));
        Apply(World, With(Raise(32, 32, 8, 1000), &C::Falloff, Falloff));
        EXPECT_EQ(
            (std::array{PostAt(World, 32, 32), PostAt(World, 30, 32), PostAt(World, 32, 36), PostAt(World, 40, 32)}),
            Expected[Falloff]);
    }
}

TEST(Brush, HardnessKeepsACoreAtFullWeight) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    Apply(World, With(With(Raise(32, 32, 8, 1000), &C::Falloff, EBrushFalloff::Linear), &C::Hardness, 128));
    EXPECT_EQ(PostsIn(World.Query(), 36, 32, 5, 1), (std::vector{1000, 750, 500, 250, 0}));
}

TEST(Brush, TheRadiusIsTheLongerHalfAxisAndTheAngleTurnsXTowardY) {
    const auto Covers = [](int Aspect, int Angle, int32_t X, int32_t Y) {
        FTerrainWorld World = MakeWorld(GridOf(64, 64));
        Apply(World, With(With(Hard(Raise(32, 32, 10, 1)), &C::Aspect, Aspect), &C::Angle, Angle));
        return PostAt(World, 32 + X, 32 + Y) != 0;
    };
    EXPECT_TRUE(Covers(64, 0, 9, 0) && Covers(64, 0, 0, 2) && !Covers(64, 0, 0, 3));
    EXPECT_TRUE(Covers(1024, 0, 0, 9) && !Covers(1024, 0, 0, 10) && !Covers(1024, 0, 3, 0));
    EXPECT_TRUE(Covers(64, 8192, 6, 6) && !Covers(64, 8192, 6, -6));
}

TEST(Brush, NothingChangesBeyondTheRadiusAtAnyEdgeOrOffTheMap) {
    for (const double X : {-3.0, 0.0, 35.0, 70.0, 73.5}) {
        for (const double Y : {-3.5, 0.0, 32.0, 64.0, 67.0}) {
            FTerrainWorld World = MakeWorld(GridOf(70, 64));
            Apply(World, Hard(Raise(X, Y, 5, 1000)));
            const std::vector<int32_t> Posts = AllPosts(World);
            for (int Index = 0; Index < int(Posts.size()); ++Index) {
                const int Column = Index % 71, Row = Index / 71;
                ASSERT_EQ(Posts[size_t(Index)], std::hypot(Column - X, Row - Y) < 5 ? 1000 : 0) << X << ", " << Y;
            }
        }
    }
}

TEST(Brush, AnEditOnTheCornerOfFourTilesIsTheSameEditShifted) {
    for (const K Kind : {K::Raise, K::Flatten, K::Smooth, K::Stamp, K::Terrace, K::Erode}) {
        const auto Around = [Kind](int32_t At) {
            FTerrainWorld World = MakeWorld(GridOf(128, 128), Spike(At, At, 8000));
            FSculptCommand Step = With(Brush(Kind, At + 0.25, At - 0.5, 9, 3000), &C::Target_mm, 500);
            Step.Mask = Kind == K::Stamp ? RampMask(World) : 0;
            for (int Count = 0; Count < 12; ++Count) {
                Apply(World, With(Step, &C::Angle, Count * 5000));
            }
            return PostsIn(World.Query(), At - 14, At - 14, 29, 29);
        };
        EXPECT_EQ(Around(64), Around(48)) << int(Kind);
    }
}

TEST(Brush, OffTheMapIsNeverTakenForHeightZero) {
    for (const K Kind : {K::Smooth, K::Erode}) {
        FTerrainWorld World = MakeWorld(GridOf(64, 45), Level(100'000));
        for (int Count = 0; Count < 50; ++Count) {
            Apply(World, Brush(Kind, Count % 2 * 64, Count / 2 % 2 * 45, 10, 50'000));
        }
        EXPECT_EQ(AllPosts(World), std::vector<int32_t>(size_t{65} * 46, 100'000));
    }
}

TEST(Brush, AThousandMillimetreStepsAddUpAndComeBackAtAnyHeight) {
    for (const int32_t Height_mm : {0, 4'000'000}) {
        FTerrainWorld World = MakeWorld(GridOf(64, 64), Level(Height_mm));
        const uint64_t Before = World.StateHash();
        for (int Step = 0; Step < 2000; ++Step) {
            ASSERT_EQ(PostAt(World, 32, 32), Height_mm + 1000 - std::abs(1000 - Step));
            Apply(World, Raise(32, 32, 6, Step < 1000 ? 1 : -1));
        }
        EXPECT_EQ(World.StateHash(), Before);
    }
}

TEST(Brush, HeightsSaturate) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    for (const int32_t Strength : {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN}) {
        Apply(World, Raise(32, 32, 6, Strength));
        EXPECT_EQ(PostAt(World, 32, 32), Strength > 0 ? kMaxHeight_mm : -kMaxHeight_mm);
    }
}

TEST(Brush, EveryHeightBrushMovesSomethingAndNoPostFurtherThanItsStrength) {
    for (const K Kind : {K::Raise, K::Flatten, K::Smooth, K::Noise, K::Terrace, K::Erode, K::Restore}) {
        for (const int32_t Strength : {100, -100}) {
            FTerrainWorld World = MakeWorld(GridOf(100, 100), Rough);
            Apply(World, Hard(Raise(50, 50, 12, 9000)));
            const std::vector<int32_t> Before = AllPosts(World);
            Apply(World, Brush(Kind, 50, 50, 40, Strength));
            const int32_t Furthest = std::transform_reduce(
                Before.begin(), Before.end(), AllPosts(World).begin(), 0,
                [](int32_t A, int32_t B) { return std::max(A, B); },
                [](int32_t A, int32_t B) { return std::abs(A - B); });
            EXPECT_TRUE(Furthest > 20 && Furthest <= 100) << int(Kind) << " moved " << Furthest;
        }
    }
}

TEST(Brush, FlattenReachesItsTargetInTheDirectionsAllowed) {
    const std::array<std::pair<int32_t, int32_t>, 3> Expected{{{3200, 3200}, {3200, 3500}, {2900, 3200}}};
    for (size_t Direction = 0; Direction < Expected.size(); ++Direction) {
        FTerrainWorld World = MakeWorld(GridOf(64, 64), [](int32_t X, int32_t) { return X * 100; });
        Apply(World, With(With(Hard(Brush(K::Flatten, 32, 32, 5, 1000)), &C::Target_mm, 3200), &C::FlattenDirection,
                          Direction));
        EXPECT_EQ(std::pair(PostAt(World, 29, 32), PostAt(World, 35, 32)), Expected[Direction]);
    }
}

TEST(Brush, SmoothSpreadsASpikeAndLeavesASlopeAlone) {
    FTerrainWorld World =
        MakeWorld(GridOf(64, 64), [](int32_t X, int32_t Y) { return X * 700 + Spike(32, 32, 1600)(X, Y); });
    Apply(World, Hard(Brush(K::Smooth, 32, 32, 10, 10'000)));
    EXPECT_EQ(PostsIn(World.Query(), 30, 32, 3, 2), (std::vector{21'000, 21'900, 22'800, 21'000, 21'800, 22'600}));
}

TEST(Brush, AStampFillsItsRectangleAndAnyOtherBrushOnlyItsEllipse) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    Apply(World, RampStamp(World, 2000));
    EXPECT_EQ((std::array{PostAt(World, 22, 32), PostAt(World, 27, 32), PostAt(World, 42, 42), PostAt(World, 43, 42)}),
              (std::array{0, 500, 2000, 0}));
    Apply(World, With(RampStamp(World, -2000), &C::Brush, K::Raise));
    EXPECT_EQ(std::pair(PostAt(World, 37, 32), PostAt(World, 41, 41)), std::pair(0, 1900));
}

TEST(Brush, MaskFlagsAndMaskZeroReshapeTheMask) {
    const auto AtQuarter = [](EBrushMaskFlags Flags, int Zero, int Angle = 0) {
        FTerrainWorld World = MakeWorld(GridOf(64, 64));
        Apply(World,
              With(With(With(RampStamp(World, 2000), &C::MaskFlags, Flags), &C::MaskZero, Zero), &C::Angle, Angle));
        return PostAt(World, 27, 32);
    };
    using enum EBrushMaskFlags;
    EXPECT_EQ(
        (std::array{AtQuarter(Invert, 0), AtQuarter(FlipX, 0), AtQuarter(FlipY, 0), AtQuarter(Invert | FlipX, 0)}),
        (std::array{1500, 1500, 500, 500}));
    EXPECT_EQ(std::pair(AtQuarter(None, 32768), AtQuarter(None, 0, 32768)), std::pair(-1000, 1500));
}

TEST(Brush, BlendsStandTheShapeOnThePostNearestTheCentre) {
    const std::array<std::pair<int32_t, int32_t>, 4> Expected{
        {{27'500, 38'500}, {32'500, 33'500}, {27'000, 33'500}, {32'500, 37'000}}};
    for (size_t Blend = 0; Blend < Expected.size(); ++Blend) {
        FTerrainWorld World = MakeWorld(GridOf(64, 64), [](int32_t X, int32_t) { return X * 1000; });
        Apply(World, With(RampStamp(World, 2000), &C::StampBlend, Blend));
        EXPECT_EQ(std::pair(PostAt(World, 27, 32), PostAt(World, 37, 32)), Expected[Blend]);
    }
}

TEST(Brush, PaintWeightsSumToFullAndOnlyThePaintedLayerGains) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    Apply(World, Hard(Paint(32, 32, 100, 2)));
    std::array<int, 14> Before{};
    for (int Step = 0; Step < 200; ++Step) {
        Apply(World, Paint(32, 32, 12, 1, 9));
        for (int32_t X = 0; X < int32_t(Before.size()); ++X) {
            const int Painted = WeightAt(World, 32 + X, 33, 1);
            ASSERT_TRUE(Painted >= Before[size_t(X)] && Painted + WeightAt(World, 32 + X, 33, 2) == 255 &&
                        WeightAt(World, 32 + X, 33, 0) == 0);
            Before[size_t(X)] = Painted;
        }
    }
    EXPECT_EQ(std::pair(Before.front(), Before.back()), std::pair(255, 0));
}

TEST(Brush, FaintPaintNeverStalls) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    Apply(World, Paint(32, 32, 8, 15, 26));
    EXPECT_EQ(std::pair(WeightAt(World, 32, 32, 0), WeightAt(World, 32, 32, 15)), std::pair(229, 26));
    for (int Step = 0; Step < 60; ++Step) {
        Apply(World, Paint(32, 32, 8, 15, 26));
    }
    EXPECT_EQ(WeightAt(World, 32, 32, 15), 255);
}

TEST(Brush, AClassFillsTheCellsWhoseCentresAreInside) {
    FTerrainWorld World = MakeWorld(GridOf(40, 40));
    Apply(World, SetClass(33, 31, 9, 7));
    for (int32_t Y = 0; Y < 40; ++Y) {
        for (int32_t X = 0; X < 40; ++X) {
            ASSERT_EQ(ClassAt(World, X, Y), std::hypot(X + 0.5 - 33, Y + 0.5 - 31) < 9 ? 7 : 0);
        }
    }
}

TEST(Brush, NoiseIsFixedToTheWorldAndChosenByItsSeed) {
    const auto Around = [](double X, double Radius, uint32_t Seed) {
        FTerrainWorld World = MakeWorld(GridOf(128, 128));
        Apply(World, With(Hard(Brush(K::Noise, X, 64, Radius, 1000)), &C::Seed, Seed));
        return PostsIn(World.Query(), 50, 50, 30, 30);
    };
    const std::vector<int32_t> Pattern = Around(64, 30, 1);
    EXPECT_EQ(Around(71.3, 55, 1), Pattern);
    EXPECT_NE(Around(64, 30, 2), Pattern);
    EXPECT_TRUE(std::ranges::min(Pattern) < -200 && std::ranges::max(Pattern) > 200);
}

TEST(Brush, TerraceSettlesOnItsLevels) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64), [](int32_t X, int32_t) { return X * 310; });
    for (int Step = 0; Step < 20; ++Step) {
        Apply(World, With(With(Hard(Brush(K::Terrace, 32, 32, 30, 500)), &C::Scale_mm, 2000), &C::Target_mm, 100));
    }
    for (int32_t X = 11; X < 55; ++X) {
        EXPECT_EQ(PostAt(World, X, 32), std::lround((X * 310 - 100) / 2000.0) * 2000 + 100);
    }
}

TEST(Brush, ErodeSlumpsToTheAngleOfReposeAndKeepsEveryMillimetreEvenAtTheRimAndUnderGuards) {
    FSculptLimits Guarded = WideLimits();
    Guarded.MaxPile_mm = 700;
    for (const auto& [At, Limits] :
         {std::pair<int32_t, const FSculptLimits*>{32, nullptr}, {69, nullptr}, {0, nullptr}, {32, &Guarded}}) {
        FTerrainWorld World = MakeWorld(GridOf(70, 70), Spike(At, At, 60'000));
        for (int Step = 0; Step < 600; ++Step) {
            Apply(World, With(Brush(K::Erode, At + 1.5, At, 14, 4000), &C::Repose, 8192), Limits);
        }
        const std::vector<int32_t> Posts = AllPosts(World);
        EXPECT_EQ(std::reduce(Posts.begin(), Posts.end()), 60'000);
        if (Limits == nullptr) {
            EXPECT_NEAR(PostAt(World, At, At) - PostAt(World, At + 1, At), At == 69 ? 0 : 1000, At == 69 ? 1030 : 64);
        } else {
            EXPECT_LE(PostAt(World, At + 1, At), 700);
        }
    }
}

TEST(Brush, RestoreBringsBackTheAuthoredGround) {
    FTerrainWorld World = MakeWorld(GridOf(70, 70), Rough);
    const uint64_t Authored = World.StateHash();
    Apply(World, Raise(60, 60, 20, 2500));
    for (int Step = 0; Step < 3; ++Step) {
        EXPECT_NE(World.StateHash(), Authored);
        Apply(World, Hard(Brush(K::Restore, 60, 60, 20, 1000)));
    }
    EXPECT_EQ(World.StateHash(), Authored);
}

} // namespace
