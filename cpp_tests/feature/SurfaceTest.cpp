// The rules of the composed surface, on random features at spacings from 0.1 to 4 m.
#include "SurfaceOracle.h"

namespace {

using namespace Support;
using namespace Surface;
constexpr double Pi = std::numbers::pi;

/// The largest of many values, which must come from at least a few.
struct FWorst {
    double Value = 0;
    int Count = 0;
    void Add(double Another) {
        Value = Another <= Value ? Value : Another;
        ++Count;
    }
};

FFeaturePoint PointAt(FPoint At, double Height) {
    return {int32_t(std::lround(At.X)), int32_t(std::lround(At.Y)), int32_t(std::lround(Height))};
}

TEST(Surface, EveryPointInsideAnOutlineIsOnItsPlaneAndNothingMovesPastItsReach) {
    int Points = 0;
    for (uint32_t Seed = 0; Seed < 140; ++Seed) {
        FSite Site(Seed);
        FTerrainWorld World = Site.Hillside();
        const std::vector<int32_t> Before = AllPosts(World);
        const FShape Shape = Site.Any(1);
        Insert(World, Shape.Record());
        const FGroundQuery Query = World.Query();
        FWorst Error, Moved;
        Site.ForPointsIn(Shape, [&](FPoint At) { Error.Add(std::abs(HeightAt(Query, At) - Shape.Height(At))); });
        const std::vector<int32_t> After = AllPosts(World);
        Site.ForInnerPosts([&](FPoint At, size_t Post) { Moved.Add(After[Post] != Before[Post] ? Shape.Gap(At) : 0); });
        ASSERT_LE(Error.Value, 0.51) << Seed;
        ASSERT_LE(Moved.Value, std::max<double>(Shape.Feature.BatterReach_mm, 1.6 * Site.Cell)) << Seed;
        Points += Error.Count;
    }
    EXPECT_GT(Points, 5000);
}

TEST(Surface, WithNoReachOnlyThePostsOfTrianglesThatOverlapADiscMove) {
    for (uint32_t Seed = 0; Seed < 70; ++Seed) {
        FSite Site(Seed);
        FShape Disc = Site.Any(1);
        Disc.Feature.Kind = EFeatureKind::Plate;
        Disc.Feature.Shape = EFeatureShape::Disc;
        Disc.Feature.BatterReach_mm = 0;
        FTerrainWorld World = MakeWorld(Site.Grid, Level(-900'000));
        Insert(World, Disc.Record());
        const FPoint Centre{double(Disc.Feature.CentreX_mm), double(Disc.Feature.CentreY_mm)};
        const std::array<FPoint, 7> Around{{{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, 0}}};
        const std::vector<int32_t> Posts = AllPosts(World);
        Site.ForInnerPosts([&](FPoint At, size_t Post) {
            double Nearest = INFINITY;
            bool bHoldsCentre = true;
            for (size_t Side = 0; Side < 6; ++Side) {
                const FPoint A = At + Around[Side] * Site.Cell, B = At + Around[Side + 1] * Site.Cell;
                Nearest = std::min(Nearest, DistanceTo(Centre, A, B));
                bHoldsCentre = bHoldsCentre && (B - A).Cross(Centre - A) > 0;
            }
            ASSERT_EQ(Posts[Post] != -900'000, bHoldsCentre || Nearest < Disc.Feature.HalfX_mm) << Seed << ": " << Post;
        });
    }
}

TEST(Surface, NoBatterChangesTheGroundInsideAnotherOutlineInAnyOrder) {
    int Points = 0;
    for (uint32_t Seed = 0; Seed < 42; ++Seed) {
        FSite Site(Seed);
        FTerrainWorld World = Site.Hillside();
        const FGroundQuery Bare = World.Query();
        std::vector<FShape> Shapes;
        for (uint64_t Id = 1; Id <= 6; ++Id) {
            FFeature& Feature = Shapes.emplace_back(Site.Any(Id)).Feature;
            Feature.Kind = Feature.Kind == EFeatureKind::Plate && Site.OneIn(3) ? EFeatureKind::KeepOut : Feature.Kind;
            Feature.Earthworks = Site.OneIn(3) ? EFeatureEarthworks(1 + Id % 2) : EFeatureEarthworks::CutAndFill;
            Insert(World, Shapes.back().Record());
        }
        const FGroundQuery Built = World.Query();
        for (const FShape& Shape : Shapes) {
            FTerrainWorld Alone =
                MakeWorld(Site.Grid, [&](int32_t X, int32_t Y) { return PostsIn(Bare, X, Y, 1, 1)[0]; });
            Insert(Alone, Shape.Record());
            const bool bZone = Shape.Feature.Kind == EFeatureKind::KeepOut;
            const bool bHidesLower = !bZone && Shape.Feature.Earthworks == EFeatureEarthworks::CutAndFill;
            const FGroundQuery Wanted = bZone ? Bare : Alone.Query();
            FWorst Error;
            Site.ForPointsIn(Shape, [&](FPoint At) {
                const auto MayShareAPost = [&](const FShape& Other) {
                    return &Other != &Shape && Other.Feature.Kind != EFeatureKind::KeepOut &&
                           (&Other > &Shape || !bHidesLower) && Other.Gap(At) < 3.2 * Site.Cell;
                };
                if (std::ranges::none_of(Shapes, MayShareAPost)) {
                    Error.Add(std::abs(HeightAt(Built, At) - HeightAt(Wanted, At)));
                }
            });
            ASSERT_EQ(Error.Value, 0) << Seed << ": " << Shape.Feature.Id;
            Points += Error.Count;
        }
    }
    EXPECT_GT(Points, 5000);
}

TEST(Surface, TilesAgreeOnTheirSharedPostsAndOnlyTheFootprintChanges) {
    for (uint32_t Seed = 0; Seed < 140; ++Seed) {
        FSite Site(Seed), Moved(Seed);
        // The same posts, with the tiles' borders elsewhere.
        Moved.Grid.OriginX_mm -= 13 * int32_t(Site.Cell);
        Moved.Grid.OriginY_mm -= 19 * int32_t(Site.Cell);
        Moved.Grid.CellsX = Moved.Grid.CellsY = 128;
        FTerrainWorld World = MakeWorld(Site.Grid), Other = MakeWorld(Moved.Grid);
        for (uint64_t Id = 1; Id <= 5; ++Id) {
            FShape Shape = Site.Any(Id);
            for (FFeaturePoint& Point : Shape.Points) {
                Point.Height_mm = int32_t(Site.Between(0, 3) * Site.Cell);
                Point.HalfWidth_mm *= Seed % 2;
            }
            Shape.Feature.Kind = Id % 2 == 0 && Site.OneIn(2) ? EFeatureKind::KeepOut : Shape.Feature.Kind;
            const std::vector<int32_t> Before = AllPosts(World);
            Insert(World, Shape.Record());
            Insert(Other, Shape.Record());
            const std::vector<int32_t> After = AllPosts(World);
            const FCorners Tiles = Corners(FeatureFootprint(Shape.Record(), Site.Grid).EditTiles);
            for (int32_t Post = 0; Post < int32_t(After.size()); ++Post) {
                const int32_t X = Post % (FSite::Cells + 1) / 32, Y = Post / (FSite::Cells + 1) / 32;
                const bool bInFootprint = X >= Tiles[0] && Y >= Tiles[1] && X <= Tiles[2] && Y <= Tiles[3];
                ASSERT_TRUE(bInFootprint || After[size_t(Post)] == Before[size_t(Post)]) << Seed;
            }
        }
        ASSERT_EQ(PostsIn(World.Query(), 1, 1, 89, 89), PostsIn(Other.Query(), 14, 20, 89, 89)) << Seed;
    }
}

TEST(Surface, AStraightRoadHasItsGradesExactlyHoweverItIsCutUp) {
    for (uint32_t Seed = 0; Seed < 42; ++Seed) {
        FSite Site(Seed);
        FShape Road = Site.Path(Site.Post(45, 45), Site.Between(1, 8) * Site.Cell);
        for (double X = -40, Height = 0; X < 40;) {
            Road.Points.push_back(PointAt({X * Site.Cell, 0}, Height * Site.Cell));
            const double Length = Site.OneIn(8) ? 0 : Site.Between(0.3, 9);
            X += Length;
            Height += Length * Site.Between(-0.3, 0.3);
        }
        FTerrainWorld World = Site.Hillside();
        Insert(World, Road.Record());
        const std::vector<int32_t> Posts = AllPosts(World);
        FWorst Error;
        Site.ForInnerPosts([&](FPoint At, size_t Post) {
            if (Road.Gap(At) < 0.7 * Site.Cell) {
                Error.Add(std::abs(Posts[Post] - Road.Height(At)));
            }
        });
        ASSERT_GT(Error.Count, 100);
        ASSERT_LE(Error.Value, 0.51) << Seed;
    }
}

TEST(Surface, ABendHasNoStep) {
    for (uint32_t Seed = 0; Seed < 70; ++Seed) {
        FSite Site(Seed);
        const double Turn = Site.Between(-0.75, 0.75) * Pi, Leg = 44 * Site.Cell;
        FShape Road = Site.Path(Site.Post(45, 45), Site.Between(3, 12) * Site.Cell);
        Road.Points = {PointAt({-Leg, 0}, -0.1 * Leg), {}, PointAt(Heading(Turn) * Leg, 0.1 * Leg)};
        FTerrainWorld World = Site.Hillside();
        Insert(World, Road.Record());
        const std::vector<int32_t> Posts = AllPosts(World);
        FWorst Slope;
        Site.ForInnerPosts(
            [&](FPoint At, size_t Post) { Slope.Add(Road.Gap(At) < 0 ? Site.SlopeAt(Posts, Post) : 0); });
        // The inner edge is shorter than the centre line, so it must be steeper.
        ASSERT_LT(Slope.Value, 0.14 + M_SQRT2 / Site.Cell + 0.16 * std::pow(std::abs(std::tan(Turn / 2)), 1.5))
            << Seed << ": " << Turn;
    }
}

TEST(Surface, ACurvedBatterHasNoRibs) {
    for (uint32_t Seed = 0; Seed < 28; ++Seed) {
        FSite Site(Seed);
        const double Radius = Site.Between(22, 30) * Site.Cell, Half = 3 * Site.Cell;
        FShape Road = Site.Path(Site.Post(45, 45), Half);
        Road.Feature.BatterReach_mm = uint32_t(30 * Site.Cell);
        for (double Angle = -2.4; Angle < 2.4; Angle += Site.Between(0.03, 0.07)) {
            Road.Points.push_back(PointAt(Heading(Angle) * Radius, 0.1 * Angle * Radius));
        }
        FTerrainWorld World = MakeWorld(Site.Grid, Level(-900'000));
        Insert(World, Road.Record());
        const std::vector<int32_t> Posts = AllPosts(World);
        const auto Out = [&](FPoint P) { return std::abs(P.Length() - Radius) - Half; };
        const auto OffHelix = [&](FPoint At, size_t Post) {
            const FPoint P = Road.Local(At);
            const double Run = std::max(0.0, Out(P) - M_SQRT2 * Site.Cell);
            return Posts[Post] - (0.1 * std::atan2(P.Y, P.X) * Radius - 0.667 * Run);
        };
        FWorst Error, Rib;
        Site.ForInnerPosts([&](FPoint At, size_t Post) {
            if (const FPoint P = Road.Local(At); std::abs(std::atan2(P.Y, P.X)) < 1 && Out(P) < 8 * Site.Cell) {
                Error.Add(std::abs(OffHelix(At, Post)));
                Rib.Add(std::abs(OffHelix(At, Post) - OffHelix(At + FPoint{Site.Cell, 0}, Post + 1)));
            }
        });
        ASSERT_GT(Error.Count, 500);
        EXPECT_LT(Error.Value, 0.1 * Site.Cell) << Seed;
        EXPECT_LT(Rib.Value, 0.03 * Site.Cell + 1) << Seed;
    }
}

TEST(Surface, EachLegOfAHairpinKeepsItsGradeAndTheGroundBetweenIsARamp) {
    for (uint32_t Seed = 0; Seed < 28; ++Seed) {
        FSite Site(Seed);
        const double Half = Site.Between(3, 6) * Site.Cell, Between = Site.Between(4, 9) * Site.Cell;
        const double Radius = Half + Between / 2, Leg = 60 * Site.Cell, Top = 0.1 * (Leg + Radius * Pi / 2);
        FShape Road = Site.Path(Site.Post(45, 45), Half);
        Road.Feature.BatterReach_mm = uint32_t(30 * Site.Cell);
        Road.Points.push_back(PointAt({-Leg, -Radius}, -Top));
        for (int Step = -8; Step <= 8; ++Step) {
            Road.Points.push_back(PointAt(Heading(Step * Pi / 16) * Radius, 0.1 * Radius * Step * Pi / 16));
        }
        Road.Points.push_back(PointAt({-Leg, Radius}, Top));
        FTerrainWorld World = MakeWorld(Site.Grid);
        Insert(World, Road.Record());
        const FGroundQuery Query = World.Query();
        FWorst Error, Excess;
        Site.ForPointsIn(Road, [&](FPoint At) {
            if (const double X = Road.Local(At).X; X < -3 * Half - 3 * Site.Cell && X > -55 * Site.Cell) {
                Error.Add(std::abs(HeightAt(Query, At) - Road.Height(At)));
            }
        });
        const std::vector<int32_t> Posts = AllPosts(World);
        Site.ForInnerPosts([&](FPoint At, size_t Post) {
            if (const FPoint P = Road.Local(At); P.X < 0 && P.X > -55 * Site.Cell && std::abs(P.Y) < Radius) {
                const double Ramp = 0.2 * (Radius * Pi / 2 - P.X) / (Between - 2 * M_SQRT2 * Site.Cell);
                Excess.Add(Site.SlopeAt(Posts, Post) / (std::max(Ramp, 1.0) + 0.4));
            }
        });
        ASSERT_GT(Error.Count, 20);
        ASSERT_LE(Error.Value, 0.6) << Seed;
        ASSERT_LT(Excess.Value, M_SQRT2) << Seed;
    }
}

TEST(Surface, ADefaultBatterMeetsA35DegreeHillWithNoWall) {
    for (uint32_t Seed = 0; Seed < 28; ++Seed) {
        FSite Site(Seed);
        const FPoint Slope = Heading(Site.Between(0, 7)) * (0.7 * Site.Cell);
        // The plate is on the map's south-west post, so that even a map of 0.1 m cells holds a whole batter.
        Site.Grid.CellsX = Site.Grid.CellsY = uint32_t(24'000 / Site.Cell) + 2;
        FTerrainWorld World = MakeWorld(Site.Grid, [&](int32_t X, int32_t Y) {
            return int32_t(Slope.Dot({double(X), double(Y)}));
        });
        FFeature Floor{1, Site.Grid.OriginX_mm, Site.Grid.OriginY_mm, 0, 5000, 4000};
        Floor.Angle = uint16_t(Site.Random());
        Insert(World, Floor);
        const std::vector<int32_t> Posts = AllPosts(World);
        const size_t Row = Site.Grid.CellsX + 1;
        for (size_t At = 0; At + Row < Posts.size(); ++At) {
            const int32_t East = (At + 1) % Row == 0 ? 0 : Posts[At + 1] - Posts[At];
            ASSERT_LT(std::hypot(East, Posts[At + Row] - Posts[At]) / Site.Cell, 3) << Seed;
        }
    }
}

TEST(Surface, BattersThatDisagreeRampFromOneEdgeToTheOther) {
    for (uint32_t Seed = 0; Seed < 28; ++Seed) {
        FSite Site(Seed);
        const double Apart = Site.Between(6, 12) * Site.Cell, Rise = Site.Between(1.2, 3) * Apart;
        const FPoint Way = Heading(Site.Between(0, 7));
        std::vector<FFeature> Discs;
        for (const double Side : {-1, 1}) {
            const FPoint Centre = Site.Post(45, 45) + Way * (Side * (8 * Site.Cell + Apart / 2));
            FFeature& Disc = Discs.emplace_back(FFeature{Discs.size() + 1, int32_t(Centre.X), int32_t(Centre.Y)});
            Disc.Height_mm = int32_t(Side * Rise / 2);
            Disc.HalfX_mm = uint32_t(8 * Site.Cell);
            Disc.Shape = EFeatureShape::Disc;
            Disc.BatterReach_mm = uint32_t(80 * Site.Cell);
        }
        FTerrainWorld World = MakeWorld(Site.Grid), Reversed = MakeWorld(Site.Grid);
        for (size_t Index = 0; Index < 2; ++Index) {
            Insert(World, Discs[Index]);
            Insert(Reversed, Discs[1 - Index]);
        }
        const std::vector<int32_t> Posts = AllPosts(World);
        ASSERT_EQ(Posts, AllPosts(Reversed)) << Seed;
        FWorst Slope;
        Site.ForInnerPosts([&](FPoint, size_t Post) { Slope.Add(Site.SlopeAt(Posts, Post)); });
        ASSERT_LT(Slope.Value, 1.25 * Rise / (Apart - 2 * M_SQRT2 * Site.Cell) + 0.2) << Seed;
    }
}

TEST(Surface, AKeepOutZoneOverAFloorLeavesTheFloor) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    Insert(World, Plate(1, 32, 32, 4, 4, 3000));
    Insert(World, With(Plate(2, 32, 32, 6, 6, 0), &FFeature::Kind, EFeatureKind::KeepOut));
    EXPECT_EQ(PostsIn(World.Query(), 35, 32, 4, 1), (std::vector{3000, 3000, 0, 0}));
}

} // namespace
