// The earthmoving tools, and the soil that they work in.
#include "../io/StorageSupport.h"

#include <cmath>
#include <numeric>

using namespace Support;
using K = EBrushKind;

namespace {

constexpr uint8_t kGravel = 2, kRock = 5;
constexpr int64_t kLitre = 1'000'000;

FTerrainGrid Fine(uint32_t Spacing_mm = 100) { return {0, 0, Spacing_mm, 200, 200}; }
int64_t Sum(const int64_t (&ByMaterial)[16]) { return std::accumulate(ByMaterial, ByMaterial + 16, int64_t{0}); }

FSculptCommand Tool(K Kind, double X, double Y, double Radius, double Litres, uint8_t Material = 255) {
    FSculptCommand Step = Brush(Kind, X, Y, Radius, 5000);
    Step.Volume_cm3 = uint32_t(Litres * 1000);
    Step.Material = Material;
    return Step;
}

FSculptCommand Swept(K Kind, uint32_t Width_mm, uint32_t Depth_mm, FWorldXY From, FWorldXY To,
                     int32_t Strength_mm = 1000) {
    FSculptCommand Step = Brush(Kind, 0, 0, 0, Strength_mm);
    Step.Width_mm = Width_mm, Step.Depth_mm = Depth_mm, Step.Hardness = 160;
    EXPECT_EQ(SweepBetween(Step, From, To, Fine()), kOk) << LastTerrainError();
    return Step;
}

FGroundReport Use(FTerrainWorld& World, const FSculptCommand& Step, const FSculptLimits* Limits = nullptr) {
    FGroundReport Report;
    EXPECT_EQ(World.ApplyBrush(Step, Limits, Report), ESculptRefusal::None);
    return Report;
}

double HeightAt(const FTerrainWorld& World, double X, double Y) {
    double Z = NAN;
    World.Query().HeightAt({X, Y}, Z);
    return Z;
}

void SetMaterial(FTerrainWorld& World, uint8_t Class, const FGroundMaterial& Material) {
    FGroundMaterial Table[kGroundClasses];
    for (uint8_t Each = 0; Each < kGroundClasses; ++Each) {
        Table[Each] = Each == Class ? Material : World.Query().Material(Each);
    }
    ASSERT_EQ(World.SetMaterials(Table, kGroundClasses), kOk) << LastTerrainError();
}

/// The steepest that loose earth falls along an edge of a triangle, in degrees.
double SteepestLoose(const FTerrainWorld& World) {
    const FGroundQuery Query = World.Query();
    const std::vector<int32_t> Posts = AllPosts(Query);
    std::vector<uint8_t> Loose(Posts.size());
    EXPECT_EQ(Query.CopyLoose({0, 0, 201, 201}, Loose.data()), kOk);
    double Steepest = 0;
    for (ptrdiff_t Post = 202; Post < std::ssize(Posts) - 202; ++Post) {
        for (const ptrdiff_t Step : {1, -1, 201, -201, 202, -202}) {
            const double Run = Query.Grid().Spacing_mm * (std::abs(Step) == 202 ? std::sqrt(2) : 1);
            Steepest =
                Loose[Post] == kNoMaterial ? Steepest : std::max(Steepest, (Posts[Post] - Posts[Post + Step]) / Run);
        }
    }
    return std::atan(Steepest) * 57.29578;
}

TEST(Tools, AShovelMovesItsVolumeOnAnyGridWhereverItLands) {
    for (const uint32_t Spacing_mm : {30U, 100U, 250U, 300U, 1000U, 4000U}) {
        const int64_t Post = int64_t{Spacing_mm} * Spacing_mm, Whole = 19 * kLitre / Post * Post;
        const double Cell = Spacing_mm / 1000.0;
        for (const double At : {0.0, 0.4, 31.5, 32.0, 64.37, 199.8, 200.0}) {
            FTerrainWorld World =
                MakeWorld(Fine(Spacing_mm), [&](int32_t X, int32_t) { return int32_t(X * Spacing_mm / 5); });
            const FGroundReport Dug =
                Use(World, With(Tool(K::Scoop, At * Cell, 96.5 * Cell, 0.3, 19), &FSculptCommand::Strength_mm, 500));
            EXPECT_EQ(Dug.Dug_mm3[0], Whole) << Spacing_mm << " mm, at " << At;
            EXPECT_EQ(Dug.NotMoved_mm3, 19 * kLitre - Whole);
            EXPECT_NEAR(Dug.Cut_m3, double(Whole) / 1e9, 1e-12);
            const FGroundReport Laid = Use(World, Tool(K::Dump, At * Cell, 20.5 * Cell, 0.7, 19));
            EXPECT_EQ(Laid.Laid_mm3[0], Whole) << Spacing_mm << " mm, at " << At;
            EXPECT_NEAR(Laid.Fill_m3, double(Whole) / 1e9, 1e-12);
        }
    }
}

TEST(Tools, AHeapIsARoundConeAtItsMaterialsRepose) {
    for (const auto& [Spacing_mm, Degrees] : {std::pair{100U, 35.0}, {100U, 22.0}, {250U, 35.0}}) {
        FTerrainWorld World = MakeWorld(Fine(Spacing_mm));
        SetMaterial(World, kGravel, {.Repose = AngleFromDegrees(Degrees)});
        Use(World, Tool(K::Dump, 10, 10, 8, 20'000, kGravel));
        const double Slope = std::tan(Degrees / 57.29578), Foot = std::cbrt(3 * 20 / (3.14159265 * Slope));
        EXPECT_NEAR(SteepestLoose(World), Degrees, 1);
        // The contour 10 cm up, since the very foot runs out to the next post.
        for (int Turn = 0; Turn < 72; ++Turn) {
            double Out = 0;
            while (HeightAt(World, 10 + Out * std::cos(Turn * 0.08727), 10 + Out * std::sin(Turn * 0.08727)) > 0.1) {
                Out += 0.005;
            }
            ASSERT_NEAR(Out / (Foot - 0.1 / Slope), 1, 0.015) << Turn;
        }
    }
}

TEST(Tools, EarthRunsDownACliffAndIntoAPitButNotUnderGround) {
    FTerrainWorld World = MakeWorld(Fine(), [](int32_t X, int32_t) { return X > 100 ? -3000 : 0; });
    Use(World, Tool(K::Dump, 9, 5, 4, 100));
    EXPECT_EQ(PostAt(World, 101, 50), -3000) << "a small heap is too far from the edge to spill";
    EXPECT_EQ(Use(World, Tool(K::Dump, 9.8, 14, 5, 3000)).NotMoved_mm3, 0);
    EXPECT_GT(PostAt(World, 101, 140), -2000);
    EXPECT_LT(PostAt(World, 98, 140), 250);
    EXPECT_LT(SteepestLoose(World), 36);
}

TEST(Tools, AShovelEmptiesOnASteepHillAndOnAHeapAtItsLimit) {
    for (const int32_t Rise_mm : {65, 73, 100}) {
        FTerrainWorld Hill = MakeWorld(Fine(), [&](int32_t X, int32_t) { return X * Rise_mm; });
        EXPECT_EQ(Use(Hill, Tool(K::Dump, 10, 10, 1, 19)).NotMoved_mm3, 0) << Rise_mm;
    }
    FTerrainWorld World = MakeWorld(Fine());
    const FSculptLimits Limits = With(WideLimits(), &FSculptLimits::MaxPile_mm, 100);
    for (int Shovel = 0; Shovel < 6; ++Shovel) {
        EXPECT_EQ(Use(World, Tool(K::Dump, 10, 10, 3, 19), &Limits).NotMoved_mm3, 0) << Shovel;
    }
    EXPECT_EQ(std::ranges::max(AllPosts(World)), 100);
}

TEST(Tools, ATrenchKeepsItsDepthAfterAScoopAndCutsTheHardestGround) {
    FTerrainWorld World = MakeWorld(Fine());
    const FSculptCommand Trench = Swept(K::Trench, 1000, 500, {5, 6}, {7, 6});
    Use(World, Trench);
    Use(World, Tool(K::Scoop, 6, 6, 1, 1));
    EXPECT_EQ(Use(World, Trench).Dug_mm3[0], 0);
    SetMaterial(World, 0, {.Hardness = 254});
    EXPECT_GT(Use(World, Swept(K::Trench, 1000, 500, {5, 9}, {7, 9}, 200)).Dug_mm3[0], 0);
}

TEST(Tools, ASweepAtAnyAngleOrSizeStaysOnItsSite) {
    FTerrainWorld World = MakeWorld(Fine());
    FSculptCommand Blade = Brush(K::Blade, 3.2, 3.2, 1, 1000);
    Blade.Width_mm = Blade.Length_mm = 1000, Blade.Target_mm = -300;
    FGroundReport Report;
    for (uint32_t Angle = 0; Angle < 65'536; Angle += 97) {
        Blade.Angle = uint16_t(Angle);
        ASSERT_EQ(World.PreviewBrush(Blade, nullptr, Report), ESculptRefusal::None) << Angle;
    }
    FTerrainWorld Tiny = MakeWorld({0, 0, 1, 8, 8});
    FSculptCommand Rut = With(Brush(K::Rut, 0, 0, 1, 100), &FSculptCommand::Radius_mm, UINT32_MAX);
    Rut.Length_mm = UINT32_MAX;
    Report = Use(Tiny, Rut);
    EXPECT_EQ(Sum(Report.Dug_mm3), Sum(Report.Laid_mm3));
}

TEST(Tools, OtherEarthAtTheSameHeightSupersedesAStroke) {
    FTerrainWorld World = MakeWorld(Fine(1000));
    Use(World, InStroke(1, Tool(K::Scoop, 8, 8, 0.4, 900)));
    Use(World, InStroke(2, Tool(K::Scoop, 8, 8, 0.4, 1)));
    Use(World, InStroke(2, Tool(K::Dump, 8, 8, 0.4, 1, kGravel)));
    ASSERT_EQ(PostAt(World, 8, 8), -900);
    EXPECT_EQ(World.ApplyBrush(OnStroke(ESculptKind::UndoStroke, 1)), ESculptRefusal::Superseded);
    Use(World, OnStroke(ESculptKind::UndoStroke, 2));
    Use(World, OnStroke(ESculptKind::UndoStroke, 1));
    EXPECT_EQ(PostAt(World, 8, 8), 0);
}

TEST(Tools, WhatDoesNotFitInTheRadiusIsNotMoved) {
    FTerrainWorld World = MakeWorld(Fine());
    const FGroundReport Report = Use(World, Tool(K::Dump, 10, 10, 1, 5000));
    EXPECT_NEAR(double(Report.Laid_mm3[0]) / kLitre, 733, 30);
    EXPECT_EQ(Report.Laid_mm3[0] + Report.NotMoved_mm3, 5000 * kLitre);
    EXPECT_LT(SteepestLoose(World), 36);
}

TEST(Tools, LooseEarthSlumpsIntoACutAndUndisturbedGroundStands) {
    FTerrainWorld World = MakeWorld(Fine());
    Use(World, Tool(K::Dump, 10, 10, 8, 20'000, kGravel));
    const double Tip = HeightAt(World, 10, 10);
    for (int Bucket = 0; Bucket < 6; ++Bucket) {
        const FGroundReport Report = Use(World, Tool(K::Scoop, 11.2, 10.3, 5, 400));
        EXPECT_EQ(Sum(Report.Dug_mm3), 400 * kLitre);
        EXPECT_TRUE(Bucket > 0 || Report.Dug_mm3[kGravel] == 400 * kLitre);
        ASSERT_LT(SteepestLoose(World), 37.5) << Bucket;
    }
    EXPECT_LT(HeightAt(World, 10, 10), Tip - 0.2);
    Use(World, Swept(K::Trench, 600, 900, {7.5, 6}, {8.5, 14}, 3000));
    EXPECT_LT(SteepestLoose(World), 37.5);
    Use(World, Hard(Swept(K::Trench, 600, 900, {2, 2}, {2, 6})));
    EXPECT_TRUE(PostAt(World, 22, 40) == -900 && PostAt(World, 24, 40) == 0);
}

TEST(Tools, HardGroundGivesLessRockNothingAndBedrockStopsThem) {
    FTerrainWorld World = MakeWorld(Fine());
    SetMaterial(World, 0, {.Depth_mm = 300});
    SetMaterial(World, kGravel, {.Hardness = 191});
    SetMaterial(World, kRock, {.Hardness = kUndiggable});
    Apply(World, SetClass(5, 5, 2, kGravel));
    Apply(World, SetClass(15, 5, 1, kRock));
    EXPECT_NEAR(double(Use(World, Tool(K::Scoop, 5, 5, 2, 400)).Dug_mm3[kGravel]) / kLitre, 100, 2);
    for (int Bucket = 0; Bucket < 5; ++Bucket) {
        EXPECT_EQ(Use(World, Tool(K::Scoop, 15.5, 5, 3, 2000)).Dug_mm3[kRock], 0);
    }
    EXPECT_EQ(HeightAt(World, 15.95, 5), 0) << "no part of a cell of rock has sunk";
    EXPECT_EQ(std::ranges::min(PostsIn(World.Query(), 120, 20, 70, 60)), -300);
    Use(World, Tool(K::Dump, 15, 5, 1, 50, kRock));
    EXPECT_GT(Use(World, Tool(K::Scoop, 15, 5, 1, 30)).Dug_mm3[kRock], 25 * kLitre) << "rubble is loose";
}

TEST(Tools, TwoForeignMaterialsMixIntoTheLowerNumberAndTheGroundsOwnDoesNot) {
    FTerrainWorld World = MakeWorld(Fine());
    for (const uint8_t Material : {uint8_t{0}, kGravel, uint8_t{0}}) {
        EXPECT_EQ(Use(World, Tool(K::Dump, 5, 5, 3, 200, Material)).Mixed_mm3[kGravel], 0);
    }
    const FGroundReport Report = Use(World, Tool(K::Dump, 5, 5, 3, 200, kRock));
    EXPECT_GT(Report.Mixed_mm3[kGravel], 0);
    EXPECT_EQ(Report.Mixed_mm3[kRock], -Report.Mixed_mm3[kGravel]);
    FGroundLoose Loose;
    EXPECT_TRUE(World.Query().LooseAt({5, 5}, Loose) && Loose.Material == kGravel && Loose.Depth_mm > 100);
}

TEST(Tools, SweepsJoinWithNoBeadsAndNoDoubleDepth) {
    const auto At = [](double Share, double Aside = 0) {
        return FWorldXY{3 + 12 * Share - 0.6 * Aside, 4 + 9 * Share + 0.8 * Aside};
    };
    for (const K Kind : {K::Trench, K::Rut}) {
        for (const int Records : {1, 9, 150}) {
            FTerrainWorld World = MakeWorld(Fine());
            for (int Index = 0; Index < 2 * Records; ++Index) {
                const double Share = Index % Records;
                const FGroundReport Report =
                    Use(World, Swept(Kind, 800, 150, At(Share / Records), At((Share + 1) / Records)));
                EXPECT_EQ(Sum(Report.Laid_mm3), Kind == K::Rut ? Sum(Report.Dug_mm3) : 0);
            }
            double Least = 9, Most = 0;
            for (double Share = 0.1; Share < 0.9; Share += 0.003) {
                ASSERT_NEAR(HeightAt(World, At(Share).X, At(Share).Y), -0.15, 0.002) << Records;
                double Area = 0;
                for (double Aside = 0.3; Aside < 1.5; Aside += 0.01) {
                    Area += 0.01 * std::max(0.0, HeightAt(World, At(Share, Aside).X, At(Share, Aside).Y));
                }
                Least = std::min(Least, Area), Most = std::max(Most, Area);
            }
            EXPECT_TRUE(Kind == K::Rut ? Least > 0.04 && Most < 1.15 * Least : Most == 0)
                << Records << ": " << Least << " to " << Most;
        }
    }
}

TEST(Tools, ATrenchCrossesAnotherAtOneDepthAndCanBeDugAgainOnceFilled) {
    FTerrainWorld World = MakeWorld(Fine());
    const FSculptCommand Trench = Swept(K::Trench, 800, 400, {5, 10}, {15, 10});
    Use(World, Trench);
    Use(World, Swept(K::Trench, 800, 400, {10, 5}, {10, 15}));
    EXPECT_EQ(std::ranges::min(AllPosts(World)), -400);
    Apply(World, Hard(Brush(K::Flatten, 10, 10, 9, 1000)));
    EXPECT_EQ(Sum(Use(World, With(Trench, &FSculptCommand::Volume_cm3, 50'000)).Dug_mm3), 50 * kLitre);
    Use(World, Trench);
    EXPECT_EQ(PostAt(World, 100, 100), -400);
}

TEST(Tools, ARampRunsBetweenItsHeightsAndUsesItsOwnCutFirst) {
    FTerrainWorld World = MakeWorld(Fine());
    FSculptCommand Ramp = Swept(K::Ramp, 2000, 0, {5, 10}, {15, 10});
    Ramp.Target_mm = -400, Ramp.Rise_mm = 1000, Ramp.Tilt = TiltFromDegrees(-5.7106), Ramp.Material = kGravel;
    FGroundReport Dry;
    ASSERT_EQ(World.PreviewBrush(With(Ramp, &FSculptCommand::Volume_cm3, 0), nullptr, Dry), ESculptRefusal::None);
    const FGroundReport Report = Use(World, Ramp);
    EXPECT_TRUE(Dry.Laid_mm3[0] == Dry.Dug_mm3[0] && Dry.Laid_mm3[kGravel] == 0);
    EXPECT_TRUE(Report.Laid_mm3[0] == Report.Dug_mm3[0] && Report.Laid_mm3[kGravel] == Dry.NotMoved_mm3 &&
                Dry.NotMoved_mm3 > 0);
    for (const double X : {5.1, 9.0, 14.9}) {
        EXPECT_NEAR(HeightAt(World, X, 10.5), -0.4 + (X - 5) / 10 - 0.05, 0.002);
    }
}

TEST(Tools, ABladeLeavesAPlaneBetweenWindrowsAndALoadAhead) {
    FTerrainWorld World =
        MakeWorld(Fine(), [](int32_t X, int32_t Y) { return X > 60 && X < 66 && Y > 95 && Y < 105 ? -300 : 0; });
    for (int Step = 0; Step < 100; ++Step) {
        FSculptCommand Blade = Swept(K::Blade, 2500, 0, {4 + Step * 0.08, 10}, {4.08 + Step * 0.08, 10});
        Blade.Target_mm = -100;
        const FGroundReport Report = Use(World, Blade);
        ASSERT_TRUE(Report.NotMoved_mm3 == 0 && Sum(Report.Dug_mm3) == Sum(Report.Laid_mm3)) << Step;
    }
    const std::vector<int32_t> Pad = PostsIn(World.Query(), 41, 88, 79, 25);
    EXPECT_TRUE(std::ranges::min(Pad) == -100 && std::ranges::max(Pad) == -100);
    EXPECT_GT(std::min({HeightAt(World, 12.6, 10), HeightAt(World, 10.5, 11.7), HeightAt(World, 10.5, 8.3)}), 0.1);
    EXPECT_LT(SteepestLoose(World), 38);
}

TEST(Tools, ABlastThrowsAllThatItDigsOntoItsRim) {
    FTerrainWorld World = MakeWorld(Fine());
    const FGroundReport Report = Use(World, Brush(K::Blast, 10, 10, 4, 800));
    EXPECT_TRUE(Report.Dug_mm3[0] == Report.Laid_mm3[0] && Report.NotMoved_mm3 == 0);
    EXPECT_TRUE(PostAt(World, 100, 100) == -800 && PostAt(World, 125, 100) > 100 && PostAt(World, 100, 75) > 100);
    EXPECT_LT(SteepestLoose(World), 36);
}

TEST(Tools, EachKeepsToItsRadiusStrengthAndGuardsAndIsUndoneWhole) {
    for (int Kind = int(K::Scoop); Kind <= int(K::Blast); ++Kind) {
        FTerrainWorld World = MakeWorld(Fine(), [](int32_t X, int32_t Y) { return Rough(X, Y) / 40; });
        Use(World, InStroke(9, Tool(K::Dump, 10.5, 9, 3, 900, kGravel)));
        Insert(World, With(Plate(1, 9, 11.5, 0.2, 0.2, 0), &FFeature::Kind, EFeatureKind::KeepOut));
        const FSculptLimits Limits = With(WideLimits(), &FSculptLimits::KeepOutMargin_mm, 500);
        const std::vector<int32_t> Before = AllPosts(World);
        const uint64_t Hash = World.StateHash();
        const FGroundReport Report =
            Use(World, With(Brush(K(Kind), 9.6, 9.6, 3, 150), &FSculptCommand::Target_mm, 250), &Limits);
        const std::vector<int32_t> After = AllPosts(World);
        for (int Post = 0; Post < 201 * 201; ++Post) {
            const int X = Post % 201, Y = Post / 201;
            const bool bFree = std::hypot(X - 96, Y - 96) < 30 && std::hypot(X - 90, Y - 115) > 7;
            ASSERT_LE(std::abs(After[Post] - Before[Post]), bFree ? 150 : 0) << Kind;
        }
        EXPECT_NE(After, Before) << Kind;
        const uint64_t Worked = World.StateHash();
        const FGroundReport Undone = Use(World, OnStroke(ESculptKind::UndoStroke, 1), &Limits);
        EXPECT_EQ(World.StateHash(), Hash) << Kind;
        EXPECT_TRUE(std::ranges::equal(Undone.Dug_mm3, Report.Laid_mm3) &&
                    std::ranges::equal(Undone.Laid_mm3, Report.Dug_mm3));
        Use(World, OnStroke(ESculptKind::RedoStroke, 1), &Limits);
        EXPECT_EQ(World.StateHash(), Worked) << Kind;
    }
}

TEST(Tools, AnUndoThatAGuardWouldCutShortIsRefused) {
    FTerrainWorld World = MakeWorld(Fine());
    const FSculptLimits Limits = WideLimits();
    Use(World, Tool(K::Scoop, 10, 10, 3, 3000));
    Insert(World, With(Plate(1, 12, 10, 0.2, 0.2, 0), &FFeature::Kind, EFeatureKind::KeepOut));
    EXPECT_EQ(World.ApplyBrush(OnStroke(ESculptKind::UndoStroke, 1), &Limits), ESculptRefusal::Superseded);
}

TEST(Tools, SoilAndMaterialsSurviveASaveAndEviction) {
    FArchive Archive(MakeWorld({0, 0, 100, 700, 300}));
    FTerrainWorld World = Archive.Open(), Other = Archive.Open();
    const uint64_t Untouched = World.StateHash();
    SetMaterial(World, kGravel, {.Repose = 5000, .Hardness = 9});
    EXPECT_NE(World.StateHash(), Untouched);
    Use(World, Tool(K::Dump, 25.6, 25.6, 4, 3000, kGravel));
    ASSERT_EQ(World.SetInterest(nullptr, 0, {.BudgetBytes = 0}), kOk);
    ASSERT_GT(DetailAt(World, 25.6, 25.6), 0);
    ASSERT_EQ(Load(Other, SaveOf(World.Query())), kOk) << LastTerrainError();
    EXPECT_EQ(Other.Query().Material(kGravel).Repose, 5000);
    for (FTerrainWorld* Each : {&World, &Other}) {
        EXPECT_EQ(Use(*Each, Tool(K::Scoop, 25.6, 25.6, 3, 100)).Dug_mm3[kGravel], 100 * kLitre);
    }
    EXPECT_EQ(Other.StateHash(), World.StateHash());
}

TEST(Tools, BadMaterialsAndSweepsAreNamed) {
    FTerrainWorld World = MakeWorld(Fine());
    const FGroundMaterial InDegrees[] = {{}, {.Repose = 35}};
    EXPECT_EQ(World.SetMaterials(InDegrees, 2), ETerrainStatus::OutOfRange);
    EXPECT_TRUE(LastErrorHas("class 1"));
    FSculptCommand Step = Brush(K::Rut, 0, 0, 0);
    EXPECT_EQ(SweepBetween(Step, {0, 0}, {1, 1}, Fine()), ETerrainStatus::InvalidArgument);
    EXPECT_TRUE(LastErrorHas("Width_mm"));
    EXPECT_EQ(MakeWorld(GridOf(3000, 3000), Level(0)).ApplyBrush(Brush(K::Blast, 1500, 1500, 1400, 1)),
              ESculptRefusal::RadiusTooLarge);
}

TEST(Units, DegreesAndFractionsRoundAndSaturate) {
    EXPECT_TRUE(AngleFromDegrees(90) == 16'384 && AngleFromDegrees(-90) == 49'152 && AngleFromDegrees(NAN) == 0);
    EXPECT_TRUE(TiltFromDegrees(-45) == -8192 && SlopeFromDegrees(-45) == -1000 && SlopeFromDegrees(200) > 1'000'000);
    EXPECT_TRUE(AspectFromRatio(0.5) == 128 && AspectFromRatio(0) == 1 && AspectFromRatio(1e9) == 65'535);
    EXPECT_TRUE(ByteFromFraction(1) == 255 && ByteFromFraction(0.2) == 51 && ByteFromFraction(-3) == 0);
}

TEST(Smooth, AWidthFlattensAWideBumpOnSmallCellsAndKeepsASlope) {
    const auto Ground = [](int32_t X, int32_t Y) {
        return 20 * X + int32_t(300 * std::exp(-std::pow(std::hypot(X - 96, Y - 96) / 7, 2)));
    };
    const auto BumpAfter = [&](uint32_t Width_mm) {
        FTerrainWorld World = MakeWorld(Fine(), Ground);
        Apply(World, With(Hard(Brush(K::Smooth, 9.6, 9.6, 7, 1000)), &FSculptCommand::Width_mm, Width_mm));
        EXPECT_EQ(PostAt(World, 145, 96), 20 * 145);
        EXPECT_EQ(PostAt(World, 96, 90), PostAt(World, 96, 102));
        return PostAt(World, 96, 96) - 20 * 96;
    };
    EXPECT_GT(BumpAfter(0), 290);
    EXPECT_NEAR(BumpAfter(4000), 70, 10);
}

TEST(WriteHeights, IsOneGuardedStepThatCanBeUndone) {
    FTerrainWorld World = MakeWorld(GridOf(70, 50), Rough);
    const uint64_t Hash = World.StateHash();
    const FGroundRect Posts{20, 30, 51, 21};
    const std::vector<int32_t> Heights = Plane(Posts, [](int32_t X, int32_t Y) { return X * 100 - Y; });
    FGroundReport Report;
    EXPECT_EQ(EntriesOf(World, [&] { ASSERT_EQ(World.WriteHeights(4, Posts, Heights.data(), nullptr, &Report), kOk); })
                  .size(),
              1U);
    EXPECT_EQ(PostsIn(World.Query(), 20, 30, 51, 21), Heights);
    EXPECT_TRUE(Report.Cut_m3 > 0 && PostAt(World, 19, 30) == Rough(19, 30));
    Apply(World, OnStroke(ESculptKind::UndoStroke, 4));
    EXPECT_EQ(World.StateHash(), Hash);

    const FSculptLimits Shallow = With(WideLimits(), &FSculptLimits::MaxDig_mm, 10);
    ASSERT_EQ(World.WriteHeights(5, Posts, Heights.data(), &Shallow), kOk);
    EXPECT_EQ(PostAt(World, 30, 32), Rough(30, 32) - 10);
    EXPECT_EQ(World.WriteHeights(5, {21, 30, 51, 21}, Heights.data()), ETerrainStatus::OutOfRange);
    EXPECT_EQ(World.WriteHeights(0, Posts, Heights.data()), ETerrainStatus::InvalidArgument);
}

} // namespace
