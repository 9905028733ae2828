#include "QuerySupport.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <thread>

using namespace QuerySupport;

namespace {

FWorldXYZ operator+(FWorldXYZ A, FWorldXYZ B) { return {A.X + B.X, A.Y + B.Y, A.Z + B.Z}; }
FWorldXYZ operator*(FWorldXYZ A, double By) { return {A.X * By, A.Y * By, A.Z * By}; }
FWorldXYZ operator-(FWorldXYZ A, FWorldXYZ B) { return A + B * -1; }
double Dot(FWorldXYZ A, FWorldXYZ B) { return A.X * B.X + A.Y * B.Y + A.Z * B.Z; }
FWorldXYZ Cross(FWorldXYZ A, FWorldXYZ B) {
    return {A.Y * B.Z - A.Z * B.Y, A.Z * B.X - A.X * B.Z, A.X * B.Y - A.Y * B.X};
}
double Length(FWorldXYZ A) { return std::sqrt(Dot(A, A)); }
FWorldXYZ Unit(FWorldXYZ A) { return A * (1 / Length(A)); }

std::optional<FGroundHit> Cast(const FGroundQuery& Query, const FGroundRay& Ray) {
    FGroundHit Hit;
    return Query.Raycast(Ray.Origin, Ray.Direction, Ray.MaxDistance, Hit) ? std::optional(Hit) : std::nullopt;
}

/// Negative for a miss.
double DistanceOf(const FGroundQuery& Query, const FGroundRay& Ray) {
    return Cast(Query, Ray).value_or(FGroundHit{{}, {}, -1}).Distance;
}

FWorldXYZ OnGround(const FGroundQuery& Query, FWorldXY Place) {
    FWorldXYZ Point{Place.X, Place.Y, 0};
    EXPECT_TRUE(Query.HeightAt(Place, Point.Z));
    return Point;
}

/// Tries every triangle under the ray's bounding rectangle, by volumes of tetrahedra.
std::optional<FGroundHit> BruteForce(const FPlainGround& Ground, const FGroundRay& Ray) {
    const FTerrainGrid& Grid = Ground.Grid;
    const FWorldXYZ Along = Unit(Ray.Direction), End = Ray.Origin + Along * std::min(Ray.MaxDistance, 1e7);
    const auto Cells = [&](double A, double B, int32_t Origin_mm, uint32_t Count) {
        const auto Cell = [&](double Metres) {
            return int32_t(std::clamp((Metres * 1000 - Origin_mm) / Grid.Spacing_mm, 0.0, Count - 1.0));
        };
        return std::pair(Cell(std::min(A, B)), Cell(std::max(A, B)));
    };
    const auto Post = [&](int32_t X, int32_t Y) {
        const FWorldXY Place = PlaceOf(Grid, X, Y);
        return FWorldXYZ{Place.X, Place.Y, Ground.Post_mm(X, Y) / 1000.0} - Ray.Origin;
    };
    std::optional<FGroundHit> Nearest;
    const auto Try = [&](FWorldXYZ A, FWorldXYZ B, FWorldXYZ C) {
        const auto [Least, Most] =
            std::minmax({Dot(Along, Cross(A, B)), Dot(Along, Cross(B, C)), Dot(Along, Cross(C, A))});
        if (Least < 0 && Most > 0) {
            return;
        }
        const FWorldXYZ Normal = Unit(Cross(B - A, C - A));
        const double Distance = Dot(Normal, A) / Dot(Normal, Along);
        if (Distance >= 0 && Distance <= (Nearest ? Nearest->Distance : Ray.MaxDistance)) {
            Nearest = {Ray.Origin + Along * Distance, Normal, Distance};
        }
    };
    const auto [West, East] = Cells(Ray.Origin.X, End.X, Grid.OriginX_mm, Grid.CellsX);
    const auto [South, North] = Cells(Ray.Origin.Y, End.Y, Grid.OriginY_mm, Grid.CellsY);
    for (int32_t Y = South; Y <= North; ++Y) {
        for (int32_t X = West; X <= East; ++X) {
            if (Ground.Class(X, Y) != kHoleClass) {
                Try(Post(X, Y), Post(X + 1, Y), Post(X + 1, Y + 1));
                Try(Post(X, Y), Post(X + 1, Y + 1), Post(X, Y + 1));
            }
        }
    }
    return Nearest;
}

/// Steep, shallow and along the axes; from above, from below and from off the map.
FGroundRay AnyRay(const FPlainGround& Ground, FDice& Dice, double MostCells) {
    const FTerrainGrid& Grid = Ground.Grid;
    const double Cell = Grid.Spacing_mm / 1000.0;
    const int32_t X = Dice.UpTo(Grid.CellsX), Y = Dice.UpTo(Grid.CellsY);
    const FWorldXY Near = PlaceOf(Grid, X + Dice.Between(-1, 1), Y + Dice.Between(-1, 1));
    const auto Part = [&] { return Dice.UpTo(7) == 0 ? 0 : Dice.Between(-1, 1); };
    const FWorldXYZ Along = Unit({Part(), Part(), Dice.Between(-1, 0.5) * std::pow(10, Dice.Between(-3, 1))});
    const double Reach = Dice.Between(0, MostCells) * Cell;
    const FWorldXYZ Through{Near.X, Near.Y, Ground.Post_mm(X, Y) / 1000.0 + Dice.Between(-1, 3) * Cell};
    return {Through - Along * (Reach * Dice.Between(0, 1)), Along * Dice.Between(0.1, 9), Reach};
}

void CompareWithBruteForce(FTerrainWorld& World, FDice& Dice, int Rays, double MostCells) {
    int Hits = 0;
    // Rays come between the edits too, so that what they cache has the chance to go stale.
    for (int Round = 0; Round < 4; ++Round) {
        EditAtRandom(World, Dice, Round * 15);
        const FGroundQuery Query = World.Query();
        const FPlainGround Ground(Query);
        for (int Index = 0; Index < Rays / 4; ++Index) {
            const FGroundRay Ray = AnyRay(Ground, Dice, MostCells);
            const std::optional<FGroundHit> Got = Cast(Query, Ray), Want = BruteForce(Ground, Ray);
            ASSERT_EQ(Got.has_value(), Want.has_value()) << "round " << Round << ", ray " << Index;
            if (Got && Want) {
                ASSERT_NEAR(Got->Distance, Want->Distance, 1e-6);
                ASSERT_LT(Length(Got->Position - Want->Position), 1e-6);
                ASSERT_LT(Length(Got->Normal - Want->Normal), 1e-9);
                ++Hits;
            }
        }
    }
    EXPECT_GT(Hits, World.Query().Grid().CellsX > 1 ? Rays / 5 : 0);
    EXPECT_LT(Hits, Rays);
}

TEST(Ray, AgreesWithBruteForceAfterEdits) {
    FDice Dice(1);
    for (const FTerrainGrid& Grid : AwkwardGrids()) {
        FTerrainWorld World = WorldOf(Grid, Hills_mm);
        CompareWithBruteForce(World, Dice, 4000, 120);
    }
}

TEST(Ray, AgreesWithBruteForceAcrossEverySizeOfNode) {
    FDice Dice(2);
    for (const FTerrainGrid& Grid : {FTerrainGrid{0, 0, 1000, 33'000, 12}, {0, 0, 1000, 12, 33'000}}) {
        FTerrainWorld World = WorldOf(Grid, [](int32_t X, int32_t Y) { return Hills_mm(X / 9, Y / 9); });
        const FGroundQuery Query = World.Query();
        const FPlainGround Ground(Query);
        for (int Index = 0; Index < 16; ++Index) {
            const FWorldXYZ From = OnGround(Query, AnyPlace(Grid, Dice)) + FWorldXYZ{0, 0, Dice.Between(1, 300)};
            const FGroundRay Ray{From, OnGround(Query, AnyPlace(Grid, Dice)) - FWorldXYZ{0, 0, 1} - From, INFINITY};
            ASSERT_NEAR(DistanceOf(Query, Ray), BruteForce(Ground, Ray).value_or(FGroundHit{}).Distance, 1e-5);
        }
    }
}

TEST(Ray, AgreesWithBruteForceOnRealGround) {
    FDice Dice(3);
    std::vector<FTerrainWorld> Worlds = RealWorlds();
    if (Worlds.empty()) {
        GTEST_SKIP() << "ORRERY_TEST_DATA is not set";
    }
    for (FTerrainWorld& World : Worlds) {
        EditAtRandom(World, Dice, 500);
        CompareWithBruteForce(World, Dice, 2000, 200);
    }
}

TEST(Ray, NoneSlipsThroughAPostAnEdgeADiagonalOrTheRim) {
    for (const FTerrainGrid& Grid : {FTerrainGrid{0, 0, 5000, 64, 40}, {-30'100, 777, 4999, 37, 64}}) {
        const FGroundQuery Query = WorldOf(Grid, Hills_mm).Query();
        for (uint32_t Y = 0; Y <= 2 * Grid.CellsY; ++Y) {
            for (uint32_t X = 0; X <= 2 * Grid.CellsX; ++X) {
                const FWorldXYZ Target = OnGround(Query, PlaceOf(Grid, X / 2.0, Y / 2.0));
                for (const FWorldXYZ Lean : {FWorldXYZ{0, 0, -1},
                                             {0, 0, 1},
                                             {6e-17, 0, -1},
                                             {1e-12, -1e-13, -1},
                                             {1, 0, -3},
                                             {0, -1, -3},
                                             {1, 1, -4},
                                             {-1, 1, 4},
                                             {-0.3, -0.7, -3}}) {
                    // Rounding this one's origin decides whether it is still over the map after 20 m.
                    if (Lean.X == 1e-12 && (X % (2 * Grid.CellsX) == 0 || Y % (2 * Grid.CellsY) == 0)) {
                        continue;
                    }
                    ASSERT_NEAR(DistanceOf(Query, {Target - Unit(Lean) * 20, Lean, 40}), 20, 1e-6)
                        << X / 2.0 << ", " << Y / 2.0 << " leaning " << Lean.X << ", " << Lean.Y;
                }
            }
        }
    }
}

TEST(Ray, HeightRayAndCopyAllSplitACellAlongTheSameDiagonal) {
    const FTerrainGrid Grid{0, 0, 1000, 40, 40};
    const FGroundQuery Query =
        WorldOf(Grid, [](int32_t X, int32_t Y) { return (X + Y) % 2 == 0 ? 1000 : -1000; }).Query();
    const FPlainGround Ground(Query);
    for (int32_t Y = 0; Y < 40; ++Y) {
        for (int32_t X = 0; X < 40; ++X) {
            const FWorldXYZ Centre = OnGround(Query, {X + 0.5, Y + 0.5});
            ASSERT_EQ(std::abs(Centre.Z), 1);
            ASSERT_EQ(Centre.Z, (Ground.Post_mm(X, Y) + Ground.Post_mm(X + 1, Y + 1)) / 2000.0);
            ASSERT_NEAR(DistanceOf(Query, {{Centre.X, Centre.Y, 5}, {0, 0, -1}}), 5 - Centre.Z, 1e-9);
            ASSERT_NEAR(DistanceOf(Query, {{Centre.X, Centre.Y, 5}, {1e-9, 0, -1}}), 5 - Centre.Z, 1e-6);
        }
    }
}

TEST(Ray, ShortRaysFindTheSurfaceEverywhereAfterOneSpotIsRaised) {
    const FTerrainGrid Grid{0, 0, 1000, 907, 907};
    FTerrainWorld World = WorldOf(Grid, Hills_mm);
    // Each later step is written into memory that held an earlier one.
    for (const int32_t Strength_mm : {50'000, -100'000, 100'000, 1'000}) {
        Apply(World, Raise({511, 258}, 30, Strength_mm));
        const FGroundQuery Query = World.Query();
        for (int Y = 0; Y < 907; ++Y) {
            for (int X = Y % 5; X < 907; X += std::hypot(X - 511, Y - 258) < 50 ? 1 : 5) {
                const FWorldXYZ Target = OnGround(Query, {X + 0.3, Y + 0.6}), Lean = Unit({0.01, -0.02, -1});
                ASSERT_NEAR(DistanceOf(Query, {Target - Lean * 0.1, Lean, 0.2}), 0.1, 1e-9) << X << ", " << Y;
            }
        }
    }
}

TEST(Ray, HeightRayAndCopyAgreeOnTheOutlineOfAHole) {
    FTerrainWorld World = LevelWorld({0, 0, 1000, 64, 64});
    Apply(World, SetClass({31.5, 32.5}, 0.4, kHoleClass));
    const FGroundQuery Query = World.Query();
    int InHole = 0;
    for (int Y = 310; Y <= 340; ++Y) {
        for (int X = 300; X <= 330; ++X) {
            const FWorldXY Place{X / 10.0, Y / 10.0};
            double Height = 0;
            uint8_t Hole = 0;
            ASSERT_EQ(Query.CopyHoles({X / 10, Y / 10, 1, 1}, &Hole), ETerrainStatus::Ok);
            EXPECT_EQ(Query.HeightAt(Place, Height), Hole == 0);
            EXPECT_EQ(Cast(Query, {{Place.X, Place.Y, 1}, {0, 0, -1}}).has_value(), Hole == 0);
            EXPECT_EQ(Cast(Query, {{Place.X - 2.99, Place.Y + 2.01, 1}, {3, -2, -1}}).has_value(), Hole == 0);
            InHole += int{Hole != 0};
        }
    }
    EXPECT_EQ(InHole, 100);
}

TEST(Ray, IsRightAtTheFarCornerOfTheLargestWorld) {
    for (const uint32_t Spacing_mm : {250U, 3000U}) {
        const FTerrainGrid Grid{1'000'001, -7, Spacing_mm, kMaxWorldCells, kMaxWorldCells};
        FTerrainWorld World = LevelWorld(Grid);
        const FWorldXY Corner = PlaceOf(Grid, kMaxWorldCells, kMaxWorldCells);
        Apply(World, Raise(Corner, Spacing_mm * 0.02, int32_t(Spacing_mm) * 6));
        const FGroundQuery Query = World.Query();
        for (int Y = 0; Y <= 80; ++Y) {
            for (int X = 0; X <= 80; ++X) {
                const FWorldXYZ Target =
                    OnGround(Query, PlaceOf(Grid, kMaxWorldCells - X / 4.0, kMaxWorldCells - Y / 4.0));
                for (const FWorldXYZ Lean : {FWorldXYZ{0, 0, -1}, {1, 1, -2}, {-1, -0.2, -2}}) {
                    ASSERT_NEAR(DistanceOf(Query, {Target - Unit(Lean) * 9, Lean}), 9, 1e-6) << X << ", " << Y;
                }
            }
        }
        const FWorldXY First = PlaceOf(Grid, 0, 0);
        const FWorldXYZ Flank = OnGround(Query, PlaceOf(Grid, kMaxWorldCells - 7.3, kMaxWorldCells - 6.1));
        const FWorldXYZ From{First.X, First.Y, 1};
        EXPECT_NEAR(DistanceOf(Query, {From, Flank - From, INFINITY}), Length(Flank - From), 1e-6);
        EXPECT_FALSE(Cast(Query, {From, {1, 0.99, 0}, INFINITY}));
    }
}

TEST(Ray, HitsCliffsThatSpanTheWholeRangeOfHeights) {
    const FGroundQuery Query =
        WorldOf({0, 0, 1, 40, 40}, [](int32_t X, int32_t) { return X < 20 ? -kMaxHeight_mm : kMaxHeight_mm; }).Query();
    EXPECT_NEAR(DistanceOf(Query, {{0, 0.01, 0}, {1, 0, 0}}), 0.0195, 1e-12);
    EXPECT_NEAR(DistanceOf(Query, {{0.03, 0.01, 60'000}, {1e-8, 1e-8, -1}}), 10'000, 1e-6);
    EXPECT_NEAR(DistanceOf(Query, {{0.01, 0.01, 60'000}, {1e-8, 1e-8, -1}}), 110'000, 1e-6);
}

TEST(Ray, OddOnesThatMakeSenseHit) {
    FTerrainWorld World = LevelWorld({0, 0, 1000, 100, 100});
    Apply(World, Raise({80, 80}, 10, 30'000));
    const FGroundQuery Query = World.Query();
    EXPECT_NEAR(DistanceOf(Query, {{10, 10, 3}, {4, 0, -3}, INFINITY}), 5, 1e-12) << "below the highest peak";
    EXPECT_NEAR(DistanceOf(Query, {{-30, 10, 30}, {4e300, 0, -3e300}}), 50, 1e-12) << "from off the map";
    EXPECT_NEAR(DistanceOf(Query, {{10, 10, -3}, {0, 4e-300, 3e-300}, 5}), 5, 1e-12)
        << "from below, and just long enough";
    EXPECT_EQ(DistanceOf(Query, {{10, 10, 0}, {1, 2, 0}, 0}), 0) << "starting on the ground";
    EXPECT_NEAR(DistanceOf(Query, {{-5, 10, 0}, {1, 0, 0}}), 5, 1e-9) << "lying in the ground";
    EXPECT_NEAR(Cast(Query, {{-1e18, 80, 15}, {1, 0, 0}}).value_or(FGroundHit{}).Position.X,
                DistanceOf(Query, {{0, 80, 15}, {1, 0, 0}}), 1e-9)
        << "from very far";
    EXPECT_FALSE(Cast(Query, {{10, 10, 3}, {4, 0, -3}, 4.999}));
    EXPECT_FALSE(Cast(Query, {{10, 10, 3}, {0, 0, -1}, 2.999}));
    EXPECT_FALSE(Cast(Query, {{-1e-6, 10, 3}, {0, 1, -1}}));
    EXPECT_FALSE(Cast(Query, {{10, 10, 3}, {1, 1, 1}, INFINITY}));
}

TEST(Ray, NoMixtureOfExtremeNumbersHangsOrGivesANonsenseHit) {
    const double Numbers[] = {
        0, -0.0, 1, -1, 32, 64, 5e-324, -1e-300, 1e-14, 1e15, -1e15, 1e308, -1e308, INFINITY, -double{INFINITY}, NAN};
    FDice Dice(4);
    const auto Any = [&] { return Numbers[Dice.UpTo(Dice.UpTo(1) == 0 ? 5 : 15)]; };
    ASSERT_EQ(FGroundQuery().HeightsAt(nullptr, 0, nullptr), ETerrainStatus::EmptyObject);
    const std::string LastError = LastTerrainError();
    for (const FTerrainGrid& Grid : {FTerrainGrid{0, 0, 1000, 64, 64},
                                     {0, 0, 1, kMaxWorldCells, 64},
                                     {INT32_MIN, 0, UINT32_MAX, kMaxWorldCells, kMaxWorldCells}}) {
        const FGroundQuery Query = LevelWorld(Grid).Query();
        for (int Index = 0; Index < 200'000; ++Index) {
            const FGroundRay Ray{{Any(), Any(), Any()}, {Any(), Any(), Any()}, Any()};
            if (const std::optional<FGroundHit> Hit = Cast(Query, Ray)) {
                const auto& [X, Y, Z] = Ray.Direction;
                ASSERT_TRUE(std::isfinite(Dot(Ray.Origin, {}) + Dot(Ray.Direction, {})) &&
                            (X != 0 || Y != 0 || Z != 0));
                ASSERT_TRUE(Hit->Distance >= 0 && Hit->Distance <= Ray.MaxDistance) << Index;
                ASSERT_NEAR(Hit->Position.Z, OnGround(Query, {Hit->Position.X, Hit->Position.Y}).Z, 1e-6) << Index;
            }
        }
    }
    EXPECT_EQ(LastTerrainError(), LastError);
}

TEST(Ray, ALineOfSightIsBlockedByGroundBetweenItsEndsAndNotAtThem) {
    FTerrainWorld World = LevelWorld({0, 0, 1000, 100, 100});
    Apply(World, Raise({50, 50}, 10, 5000));
    EXPECT_FALSE(World.Query().HasLineOfSight({10, 50, 4.9}, {90, 50, 4.9}));
    EXPECT_TRUE(World.Query().HasLineOfSight({10, 50, 5.1}, {90, 50, 5.1}));
    EXPECT_TRUE(World.Query().HasLineOfSight({10, 50, 0}, {50, 50, 50}));
    EXPECT_TRUE(World.Query().HasLineOfSight({-50, 50, 2}, {30, 50, 0}));
    EXPECT_TRUE(World.Query().HasLineOfSight({9, 9, 0}, {9, 9, 0}));
    EXPECT_FALSE(World.Query().HasLineOfSight({9, 9, 1}, {9, 9, -1}));
    EXPECT_FALSE(World.Query().HasLineOfSight({9, 9, 1}, {NAN, 9, 1}));
    EXPECT_FALSE(World.Query().HasLineOfSight({INFINITY, 9, 1}, {INFINITY, 9, 1}));
    Apply(World, SetClass({50, 50}, 12, kHoleClass));
    EXPECT_TRUE(World.Query().HasLineOfSight({10, 50, 1}, {90, 50, 1}));
}

TEST(Ray, ABatchGivesWhatEachSingleRayGives) {
    FDice Dice(5);
    const FGroundQuery Query = EditedHills(AwkwardGrids()[0], Dice).Query();
    const FPlainGround Ground(Query);
    std::vector<FGroundRay> Rays(500);
    std::generate(Rays.begin() + 1, Rays.end(), [&] { return AnyRay(Ground, Dice, 80); });
    std::vector<FGroundHit> Hits(Rays.size(), {{}, {}, -1});
    bool DidHit[500];
    ASSERT_EQ(Query.Raycasts(Rays.data(), Rays.size(), Hits.data(), DidHit), ETerrainStatus::Ok);
    for (size_t Index = 0; Index < Rays.size(); ++Index) {
        EXPECT_EQ(Hits[Index].Distance, DistanceOf(Query, Rays[Index]));
        EXPECT_EQ(DidHit[Index], Hits[Index].Distance >= 0);
    }
    EXPECT_EQ(Query.Raycasts(Rays.data(), 1, Hits.data(), nullptr), ETerrainStatus::InvalidArgument);
}

TEST(Ray, ReadersOnOtherThreadsSeeWholeSnapshotsWhileTheGroundIsDug) {
    const FTerrainGrid Grid{0, 0, 1000, 64, 64};
    FTerrainWorld World = WorldOf(Grid, Hills_mm);
    std::atomic<int> Reading = 2;
    const auto Read = [&](uint64_t Seed) {
        FDice Dice(Seed);
        for (int Index = 0; Index < 100'000 && !testing::Test::HasFailure(); ++Index) {
            const FGroundQuery Query = World.Query();
            const FWorldXYZ Target = OnGround(Query, AnyPlace(Grid, Dice)), Lean = Unit({1e-4, 1e-4, -1});
            EXPECT_NEAR(DistanceOf(Query, {Target - Lean, Lean, 2}), 1, 1e-6);
        }
        --Reading;
    };
    std::thread First(Read, 1), Second(Read, 2);
    for (FDice Dice(6); Reading > 0;) {
        const FWorldXY Centre = AnyPlace(Grid, Dice);
        Apply(World, Raise(Centre, 20, 9000));
        Apply(World, Raise(Centre, 20, -9000));
    }
    First.join();
    Second.join();
}

} // namespace
