// A reader on a budget: which tiles a queue hands out, and in what order.
#include "../io/StorageSupport.h"

#include <cmath>
#include <map>
#include <set>

using namespace Support;

namespace {

using FAt = std::pair<int32_t, int32_t>;
using FTiles = std::vector<FAt>;

FGroundTileQueue MakeQueue(const FGroundTileQueueOptions& Options = {}) {
    FGroundTileQueue Queue;
    EXPECT_EQ(FGroundTileQueue::Create(Options, Queue), kOk) << LastTerrainError();
    return Queue;
}

/// Updates the queue, and takes up to `Most` tiles.
FTiles Take(FGroundTileQueue& Queue, const FTerrainWorld& World, const std::vector<FWorldXY>& Points = {},
            size_t Most = SIZE_MAX) {
    EXPECT_EQ(Queue.Update(World.Query(), Points.data(), Points.size()), kOk) << LastTerrainError();
    FTiles Tiles;
    for (FGroundTileJob Job; Tiles.size() < Most && Queue.Next(Job);) {
        Tiles.emplace_back(Job.Tile.X, Job.Tile.Y);
    }
    return Tiles;
}

FTiles Dropped(FGroundTileQueue& Queue) {
    FTiles Tiles;
    for (FTileXY Tile; Queue.NextDropped(Tile);) {
        Tiles.emplace_back(Tile.X, Tile.Y);
    }
    return Tiles;
}

FCorners Fields(const FGroundRect& Rect) { return {Rect.X, Rect.Y, int32_t(Rect.Width), int32_t(Rect.Height)}; }

TEST(TileQueue, HandsOutEachTileOnceAndAgainOnlyForAChangeThatItWatches) {
    FTerrainWorld World = MakeWorld(GridOf(96, 64));
    FGroundTileQueue Collision = MakeQueue(), Navmesh = MakeQueue({.What = EWhat::Features | EWhat::GroundClass});
    EXPECT_EQ(Take(Collision, World).size(), 6U);
    EXPECT_EQ(Take(Navmesh, World).size(), 6U);

    Apply(World, Raise(48, 16, 4, 100));
    Apply(World, Raise(48, 16, 4, 100));
    Apply(World, Paint(16, 16, 4, 1));
    Insert(World, With(Plate(1, 80, 48, 2, 2, 0), &FFeature::Kind, EFeatureKind::KeepOut));
    EXPECT_EQ(Take(Navmesh, World, {}, 0), FTiles{});
    EXPECT_EQ(Navmesh.StaleCount(), 1U);
    FGroundTileJob Job;
    ASSERT_TRUE(Navmesh.Next(Job));
    EXPECT_EQ(FAt(Job.Tile.X, Job.Tile.Y), FAt(2, 1));
    EXPECT_EQ(Job.What, EWhat::Features);
    EXPECT_EQ(Take(Collision, World), (FTiles{{1, 0}}));
    EXPECT_EQ(Take(Collision, World), FTiles{});

    ASSERT_EQ(Load(World, SaveOf(World.Query())), kOk);
    EXPECT_EQ(Take(Collision, World).size(), 6U);
}

TEST(TileQueue, AMarginMakesTheNeighboursOfAChangeStale) {
    FTerrainWorld World = MakeWorld(GridOf(128, 32));
    FGroundTileQueue Queue = MakeQueue({.What = EWhat::GroundClass, .MarginCells = 4});
    Take(Queue, World);
    Apply(World, SetClass(30, 16, 1, kHoleClass));
    EXPECT_EQ(Take(Queue, World), (FTiles{{0, 0}, {1, 0}}));
}

TEST(TileQueue, AJobSaysWhetherAnEditOrStreamingMadeItStale) {
    FArchive Archive{AuthoredWorld(600, 300)};
    FTerrainWorld World = Archive.Open();
    FGroundTileQueue Queue = MakeQueue({.ReachMetres = 1});
    const auto EditedAndStreamed = [&] {
        Take(Queue, World, {{48, 48}}, 0);
        FGroundTileJob Job;
        EXPECT_TRUE(Queue.Next(Job));
        return std::pair(Job.bEdited, Job.bStreamed);
    };
    EXPECT_EQ(EditedAndStreamed(), std::pair(false, false));
    StreamTo(World, {48, 48}, 64);
    EXPECT_EQ(EditedAndStreamed(), std::pair(false, true));
    Apply(World, Raise(48, 48, 4, 100));
    EXPECT_EQ(EditedAndStreamed(), std::pair(true, false));
    Apply(World, Raise(48, 48, 4, 100));
    StreamNothing(World);
    EXPECT_EQ(EditedAndStreamed(), std::pair(true, true));
}

TEST(TileQueue, AJobEndsWhereTheMapDoes) {
    const FTerrainWorld World = MakeWorld({-10'000, 4'000, 500, 100, 70});
    FGroundTileQueue Queue = MakeQueue({.ReachMetres = 1, .Level = 1});
    Take(Queue, World, {{39, 38}}, 0);
    FGroundTileJob Job;
    ASSERT_TRUE(Queue.Next(Job));
    EXPECT_EQ(Fields(Job.Cells), (FCorners{64, 64, 36, 6}));
    EXPECT_EQ(Fields(Job.Posts), (FCorners{64, 64, 37, 7}));
    EXPECT_EQ((std::array{Job.Min.X, Job.Min.Y, Job.Max.X, Job.Max.Y}), (std::array{22.0, 36.0, 40.0, 39.0}));
    EXPECT_FALSE(Queue.Next(Job));
}

TEST(TileQueue, FollowsItsPointsNearestFirstAndPacingAlongAnEdgeBuildsNothing) {
    const FTerrainWorld World = MakeWorld(GridOf(320, 32));
    FGroundTileQueue Queue = MakeQueue({.ReachMetres = 32});
    EXPECT_EQ(Take(Queue, World, {{95, 0}}), (FTiles{{2, 0}, {1, 0}, {3, 0}}));
    EXPECT_EQ(Take(Queue, World, {{97, 0}}), (FTiles{{4, 0}}));
    EXPECT_EQ(Take(Queue, World, {{95, 0}}), FTiles{});
    EXPECT_EQ(Dropped(Queue), FTiles{});

    EXPECT_EQ(Take(Queue, World, {{300, 0}, {-5, 0}}, 2), (FTiles{{9, 0}, {0, 0}}));
    EXPECT_EQ(Dropped(Queue), (FTiles{{2, 0}, {3, 0}, {4, 0}}));
    EXPECT_EQ(Take(Queue, World), FTiles{});
    EXPECT_EQ(Dropped(Queue), (FTiles{{0, 0}, {1, 0}, {9, 0}})) << "tile 8 was never handed out";
}

TEST(TileQueue, HoldsExactlyWhatACrowdReachesAsItMovesGrowsAndShrinks) {
    const FTerrainWorld World = MakeWorld(GridOf(500, 400));
    const FGroundTileQueueOptions Options{.ReachMetres = 50, .SlackTiles = 0};
    FGroundTileQueue Queue = MakeQueue(Options);
    std::mt19937 Dice(3);
    std::vector<FWorldXY> Crowd;
    std::set<FAt> Held;
    for (int Frame = 0; Frame < 300; ++Frame) {
        Crowd.resize(Frame % 4 == 0 ? Dice() % 6 : Crowd.size(), {250, 200});
        for (FWorldXY& Player : Crowd) {
            Player = {Player.X + int(Dice() % 121) - 60, Player.Y + int(Dice() % 121) - 60};
        }
        for (const FAt& At : Take(Queue, World, Crowd)) {
            ASSERT_TRUE(Held.insert(At).second);
        }
        for (const FAt& At : Dropped(Queue)) {
            ASSERT_EQ(Held.erase(At), 1U);
        }
        FGroundTileQueue Fresh = MakeQueue(Options);
        const FTiles Wanted = Take(Fresh, World, Crowd);
        ASSERT_EQ(Held, std::set(Wanted.begin(), Wanted.end())) << Frame;
    }
}

TEST(TileQueue, ATileThatComesBackBeforeItsDropIsReadIsBuiltAndNotDropped) {
    FTerrainWorld World = MakeWorld(GridOf(320, 32));
    FGroundTileQueue Queue = MakeQueue({.ReachMetres = 1});
    Take(Queue, World, {{16, 16}});
    Take(Queue, World, {{300, 16}}, 0);
    EXPECT_EQ(Take(Queue, World, {{16, 16}}), (FTiles{{0, 0}}));
    EXPECT_EQ(Dropped(Queue), FTiles{});
}

TEST(TileQueue, ADigUnderfootJumpsABacklogButCannotStarveIt) {
    FTerrainWorld World = MakeWorld(GridOf(480, 480));
    FGroundTileQueue Queue = MakeQueue();
    const FWorldXY Player{240, 240};
    Take(Queue, World, {Player}, 100);
    Apply(World, Raise(240, 240, 4, 1));
    EXPECT_EQ(Take(Queue, World, {Player}, 1), (FTiles{{7, 7}}));
    for (int Frame = 0; Frame < 600; ++Frame) {
        Apply(World, Raise(240, 240, 4, 1));
        Take(Queue, World, {Player}, 1);
    }
    EXPECT_LE(Queue.StaleCount(), 1U);
}

TEST(TileQueue, FarDataSparesTheTilesBetweenTwoDigsAndCoarseLevelsDuringTravel) {
    FArchive Archive(AuthoredWorld(600, 32));
    FTerrainWorld World = Archive.Open();
    World.SetFarData(true);
    FGroundTileQueue Fine = MakeQueue(), Atlas = MakeQueue({.Level = kCoarsestLevel});
    EXPECT_EQ(Take(Atlas, World).size(), 1U);
    StreamEverything(World);
    EXPECT_EQ(Take(Atlas, World), FTiles{});
    Take(Fine, World);
    const FSculptCommand Digs[] = {Raise(16, 16, 4, -100), Raise(496, 16, 4, -100)};
    ASSERT_EQ(World.ApplyBrushes(Digs, 2), 2U);
    EXPECT_EQ(Take(Fine, World), (FTiles{{0, 0}, {15, 0}}));
    EXPECT_EQ(Take(Atlas, World).size(), 1U);
}

/// Keeps far tiles, two a frame.
struct FReader {
    using FPosts = std::array<int32_t, size_t{kFarTilePosts} * kFarTilePosts>;
    uint8_t Level;
    FGroundTileQueue Queue = MakeQueue({.ReachMetres = 90, .Level = Level});
    std::map<FAt, FPosts> Built = {};

    FPosts Copy(const FTerrainWorld& World, FAt At) const {
        FPosts Posts{};
        EXPECT_EQ(World.Query().CopyFarTile(Level, {At.first, At.second}, Posts.data()), kOk);
        return Posts;
    }

    void Run(const FTerrainWorld& World, FWorldXY Player, size_t Most) {
        for (const FAt& At : Take(Queue, World, {Player}, Most)) {
            Built[At] = Copy(World, At);
        }
        for (const FAt& At : Dropped(Queue)) {
            EXPECT_EQ(Built.erase(At), 1U);
        }
    }

    void ExpectCurrent(const FTerrainWorld& World, FWorldXY Player) {
        Run(World, Player, SIZE_MAX);
        FGroundTileQueue Fresh = MakeQueue({.ReachMetres = 90, .Level = Level});
        for (const FAt& At : Take(Fresh, World, {Player})) {
            EXPECT_TRUE(Built.contains(At));
        }
        for (const auto& [At, Posts] : Built) {
            EXPECT_TRUE(Posts == Copy(World, At)) << "level " << int{Level} << ": " << At.first << ", " << At.second;
        }
    }
};

TEST(TileQueue, ReadersOnABudgetMissNothingThroughTravelEditsLoadsAndFarDataComingAndGoing) {
    FArchive Archive(AuthoredWorld(900, 300));
    FTerrainWorld World = Archive.Open();
    FReader Readers[] = {{0}, {1}, {3}};
    std::mt19937 Dice(7);
    for (uint32_t Frame = 1; Frame <= 300 && !HasFailure(); ++Frame) {
        const FWorldXY Player{450 + 440 * std::sin(Frame * 0.03), 150 + 140 * std::cos(Frame * 0.05)};
        World.SetFarData(Dice() % 3 != 0);
        StreamTo(World, Player);
        // Sometimes more entries than one read of the journal takes.
        for (auto Digs = Dice() % (Frame % 20 == 0 ? 40 : 3); Digs > 0; --Digs) {
            Apply(World, Raise(Player.X + int(Dice() % 160) - 80, Player.Y + int(Dice() % 160) - 80, 5, -900));
        }
        if (Frame % 31 == 0) {
            Insert(World, Plate(Frame, Player.X, Player.Y, 9, 5, 20'000));
        }
        if (Frame % 127 == 0) {
            ASSERT_EQ(Load(World, SaveOf(Archive.Open().Query())), kOk);
        }
        for (FReader& Reader : Readers) {
            Frame % 5 == 0 ? Reader.ExpectCurrent(World, Player) : Reader.Run(World, Player, 2);
        }
    }
}

TEST(TileQueue, StartsAgainOnAnotherWorldAndARefusedUpdateLosesNothing) {
    FTerrainWorld Vast;
    ASSERT_EQ(FTerrainWorld::Create(GridOf(kMaxWorldCells, kMaxWorldCells), nullptr, Vast), kOk);
    FGroundTileQueue Queue = MakeQueue();
    Take(Queue, MakeWorld(GridOf(64, 32)));
    const FTerrainWorld World = MakeWorld(GridOf(32, 32));
    Take(Queue, World, {}, 0);

    EXPECT_EQ(Queue.Update(Vast.Query()), ETerrainStatus::TooLarge);
    EXPECT_TRUE(LastErrorHas("67108864 tiles are in reach"));
    const std::vector<FWorldXY> Crowd(kMaxPointsOfInterest + 1, {NAN, 0});
    EXPECT_EQ(Queue.Update(World.Query(), Crowd.data(), Crowd.size()), ETerrainStatus::TooLarge);
    EXPECT_EQ(Queue.Update(World.Query(), Crowd.data(), 1), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(Dropped(Queue), (FTiles{{1, 0}}));
    EXPECT_EQ(Take(Queue, World), (FTiles{{0, 0}}));

    EXPECT_EQ(FGroundTileQueue::Create({.ReachMetres = NAN}, Queue), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(FGroundTileQueue::Create({.Level = kFarLevels}, Queue), ETerrainStatus::OutOfRange);
}

TEST(Places, TilesBecomeRectanglesThatAreClippedToTheMap) {
    const FGroundQuery Ground = MakeWorld(GridOf(100, 64)).Query();
    EXPECT_EQ(Fields(Ground.CellsOf({{1, -4}, {9, 0}})), (FCorners{32, 0, 68, 32}));
    EXPECT_EQ(Fields(Ground.PostsOf({{1, -4}, {9, 0}})), (FCorners{32, 0, 69, 33}));
    EXPECT_EQ(Fields(Ground.PostsOf({{4, 0}, {9, 0}})), (FCorners{0, 0, 0, 0}));
}

TEST(Places, MetresRoundToMillimetresAndWildOnesAreRefusedAsACentre) {
    EXPECT_EQ(ToMillimetres(1.005), 1005);
    EXPECT_EQ(ToMillimetres(-0.0016), -2);
    for (const double Wild : {double{NAN}, HUGE_VAL, -1e30}) {
        const FSculptCommand Dig = With(Raise(0, 0, 1, 1), &FSculptCommand::CentreX_mm, ToMillimetres(Wild));
        EXPECT_EQ(CheckSculptCommand(Dig, {}), ESculptRefusal::CentreOutOfRange);
    }
}

} // namespace
