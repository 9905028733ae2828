// Saves: what they hold, what a load does, and what is refused.
#include "../support/Resident.h"
#include "StorageSupport.h"

#include <fstream>
#include <thread>

#if defined(__unix__) || defined(__APPLE__)
#define ORRERY_HAS_FORK
#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

using namespace Support;

namespace {

struct Save : testing::Test {
    FScratchFolder Folder;
    const std::string Path = Folder / "world.save";
    FTerrainWorld World = AuthoredWorld(300, 200), Other = AuthoredWorld(300, 200);

    void SetUp() override {
        World.SetRecordSeq(77);
        EditEveryLayer(World, 256, 96);
    }
};

TEST_F(Save, EveryLayerAndThePositionComeBackFromMemoryAndFromAFile) {
    const FBytes Bytes = SaveOf(World.Query());
    ASSERT_EQ(World.Save(Path.c_str()), kOk);
    EXPECT_EQ(ReadFile(Path), Bytes);

    EditEveryLayer(Other, 80, 80, 50);
    FTerrainLoad How;
    ASSERT_EQ(Other.Load(Path.c_str(), How), kOk) << LastTerrainError();
    EXPECT_EQ(Other.StateHash(), World.StateHash());
    EXPECT_EQ(ContentOf(Other.Query()), ContentOf(World.Query()));
    EXPECT_EQ(How.Seq, 77U);
    EXPECT_EQ(Other.Query().Seq(), 0U);
    FFeature Found;
    EXPECT_FALSE(Other.FindFeature(50, Found));
    ASSERT_TRUE(Other.FindFeature(2, Found));
    EXPECT_EQ(Found.PointCount, 3U);
}

TEST_F(Save, ItsSizeFollowsTheEditsAndNotTheMap) {
    FTerrainWorld Small = MakeWorld(GridOf(64, 64), Rough), Large = MakeWorld(GridOf(1024, 1024), Rough);
    const size_t Empty = SaveOf(Large.Query()).size();
    EXPECT_LT(Empty, 100U);
    Apply(Small, Raise(16, 16, 5, 900));
    Apply(Large, Raise(16, 16, 5, 900));
    EXPECT_EQ(SaveOf(Large.Query()).size(), SaveOf(Small.Query()).size());
    EXPECT_LT(SaveOf(Large.Query()).size(), 2500U);
    Apply(Large, OnStroke(ESculptKind::UndoStroke, 1));
    EXPECT_EQ(SaveOf(Large.Query()).size(), Empty);
}

#ifdef __GLIBC__
TEST_F(Save, AVastLevelDiscTakesLittleMemoryToMakeAndToLoad) {
    if (!CanMeasureResident()) {
        GTEST_SKIP() << "a sanitizer has replaced the allocator";
    }
    FTerrainWorld Made, Loaded;
    ASSERT_EQ(FTerrainWorld::Create(GridOf(8192, 8192), nullptr, Made), kOk);
    ASSERT_EQ(FTerrainWorld::Create(GridOf(8192, 8192), nullptr, Loaded), kOk);
    FFeatureOp Op;
    Op.Feature.Id = 1;
    Op.Feature.Shape = EFeatureShape::Disc;
    Op.Feature.Height_mm = 1000;
    Op.Feature.CentreX_mm = Op.Feature.CentreY_mm = 4'096'000;
    Op.Feature.HalfX_mm = 4'000'000;
    const int64_t Before = ResidentMiB();
    ASSERT_EQ(Made.ApplyFeatureOps(&Op, 1), kOk);
    ASSERT_EQ(Load(Loaded, SaveOf(Made.Query())), kOk);
    // Heights for each of its 49,000 tiles would take 430 MB in the two worlds.
    EXPECT_LT(ResidentMiB() - Before, 200);
    EXPECT_EQ(Loaded.StateHash(), Made.StateHash());
}
#endif

TEST_F(Save, ASnapshotIsSavedOnAnotherThreadWhileEditingGoesOn) {
    std::atomic<bool> bDone = false;
    std::thread Saver([&] {
        for (int Round = 0; Round < 30; ++Round) {
            const FGroundQuery Query = World.Query();
            EXPECT_EQ(Load(Other, SaveOf(Query)), kOk);
            EXPECT_EQ(Other.StateHash(), Query.StateHash());
        }
        bDone = true;
    });
    for (int Step = 0; !bDone; ++Step) {
        Apply(World, Raise(Step * 7 % 300, Step * 3 % 200, 9, 10));
    }
    Saver.join();
}

TEST_F(Save, ALoadResetsTheJournalAndHistoryTellsListenersAndLeavesOldSnapshots) {
    Apply(Other, Raise(40, 40, 9, 700));
    const FGroundQuery Before = Other.Query();
    const uint64_t Content = ContentOf(Before);
    FGroundCursor Cursor = CursorAtEnd(Before);
    std::vector<FGroundNotice> Notices;
    const auto Listener = [&](const FGroundNotice& Notice) {
        Notices.push_back(Notice);
        EXPECT_EQ(Other.StateHash(), World.StateHash());
    };
    Other.AddListener(&Listener);
    ASSERT_EQ(Load(Other, SaveOf(World.Query())), kOk);

    ASSERT_EQ(Notices.size(), 1U);
    EXPECT_TRUE(Notices[0].bReset);
    EXPECT_EQ(Corners(Notices[0].Changed), (FCorners{0, 0, 9, 6}));
    FGroundChange Entry;
    const FChangesRead Read = Other.FarChanges(Cursor, &Entry, 1);
    EXPECT_TRUE(Read.bReset && Read.Count == 0);
    EXPECT_TRUE(ReadAll(Other.Query(), Cursor).empty());
    EXPECT_EQ(ContentOf(Before), Content);
    EXPECT_EQ(Other.ApplyBrush(OnStroke(ESculptKind::UndoStroke, 1)), ESculptRefusal::UnknownStroke);
}

TEST_F(Save, TheSameEditsAfterALoadGiveTheSameHashes) {
    Commit(World, EFeatureOpKind::Remove, Plate(3, 0, 0, 1, 1, 0));
    ASSERT_EQ(Load(Other, SaveOf(World.Query())), kOk);
    const FSculptLimits Limits = WideLimits();
    for (FTerrainWorld* Each : {&World, &Other}) {
        EditEveryLayer(*Each, 250, 100, 10);
        Apply(*Each, Raise(260, 100, 30, 800), &Limits);
        Apply(*Each, Brush(EBrushKind::Restore, 250, 90, 10, 400));
        Commit(*Each, EFeatureOpKind::Replace, Plate(1, 255, 99, 9, 9, -2000));
    }
    EXPECT_EQ(Other.StateHash(), World.StateHash());
    EXPECT_EQ(ContentOf(Other.Query()), ContentOf(World.Query()));
}

TEST_F(Save, AFeatureThatOnlyGrazesTheMapIsKeptOrRefused) {
    for (int Step = 0; Step < 80; ++Step) {
        const FFeature Disc = Plate(100 + Step, -Step * 0.25, -Step * 0.25, 2, 2, 0);
        const FFeatureOp Op{EFeatureOpKind::Insert, With(Disc, &FFeature::Shape, EFeatureShape::Disc)};
        World.ApplyFeatureOps(&Op, 1);
    }
    ASSERT_EQ(Load(Other, SaveOf(World.Query())), kOk);
    FFeature Found;
    for (uint64_t Id = 100; Id < 180; ++Id) {
        EXPECT_EQ(Other.FindFeature(Id, Found), World.FindFeature(Id, Found)) << Id;
    }
}

TEST_F(Save, EveryTruncationAndEveryChangedByteIsRefusedAndChangesNothing) {
    FBytes Bytes = SaveOf(World.Query());
    const uint64_t Hash = Other.StateHash();
    for (size_t Index = 0; Index < Bytes.size(); ++Index) {
        ASSERT_EQ(Other.Load(Bytes.data(), Index), ETerrainStatus::Corrupt) << Index;
        ASSERT_TRUE(LastErrorHas("cut short"));
        Bytes[Index] ^= 0x10;
        ASSERT_EQ(Load(Other, Bytes), Index < 12 ? ETerrainStatus::Unsupported : ETerrainStatus::Corrupt) << Index;
        Bytes[Index] ^= 0x10;
    }
    EXPECT_EQ(Other.StateHash(), Hash);
    EXPECT_EQ(Other.Query().Revision(), 0U);
}

TEST_F(Save, ARefusalNamesItsCause) {
    FBytes Bytes = SaveOf(World.Query());
    FTerrainWorld Level = MakeWorld(GridOf(300, 200)), Narrow = AuthoredWorld(299, 200);
    EXPECT_EQ(Load(Level, Bytes), ETerrainStatus::OtherBase);
    EXPECT_TRUE(LastErrorHas("made on other ground"));
    FTerrainLoad Keep{EChangedBase::KeepEdits};
    EXPECT_EQ(Narrow.Load(Bytes.data(), Bytes.size(), Keep), ETerrainStatus::OtherBase);
    EXPECT_TRUE(LastErrorHas("299") && LastErrorHas("bKeepSamples"));
    EXPECT_EQ(Level.Query().Revision() + Narrow.Query().Revision(), 0U);

    Bytes[8] = 3;
    EXPECT_EQ(Load(Other, Bytes), ETerrainStatus::Unsupported);
    EXPECT_TRUE(LastErrorHas("format 3, newer"));
    EXPECT_EQ(Other.Load(Path.c_str()), ETerrainStatus::Io);
    EXPECT_TRUE(LastErrorHas("world.save"));
    EXPECT_EQ(World.Save((Folder / "none/world.save").c_str()), ETerrainStatus::Io);
}

/// A trench across tiles (1..3, 1), and a patch that lifts the middle of tile (2, 1).
struct ChangedBase : testing::TestWithParam<bool> {
    FTerrainWorld Old = MakeWorld(GridOf(300, 128), Rough);
    FTerrainWorld Patched = MakeWorld(GridOf(300, 128), [](int32_t X, int32_t Y) {
        return Rough(X, Y) + (X > 70 && X < 90 && Y > 40 && Y < 60 ? 7000 : 0) + (X > 280 ? 50 : 0);
    });
    const std::vector<int32_t> PatchedPosts = PostsIn(Patched.Query(), 65, 33, 31, 31);
    FArchive Archive{Patched};
    FTerrainWorld World = GetParam() ? Archive.Open() : std::move(Patched);

    void LoadWith(EChangedBase Choice) {
        for (int X = 48; X <= 112; X += 4) {
            Apply(Old, Raise(X, 48, 8, -900));
        }
        Insert(Old, Plate(1, 200, 60, 4, 4, 100));
        const FBytes Bytes = SaveOf(Old.Query());
        FTileXY Tiles[4];
        FTerrainLoad How{Choice, Tiles, std::size(Tiles)};
        ASSERT_EQ(World.Load(Bytes.data(), Bytes.size(), How), kOk) << LastTerrainError();
        ASSERT_EQ(How.ChangedTileCount, 1U);
        EXPECT_TRUE(Tiles[0].X == 2 && Tiles[0].Y == 1);
        StreamEverything(World);
        EXPECT_EQ(PostsIn(World.Query(), 0, 0, 65, 129), PostsIn(Old.Query(), 0, 0, 65, 129));
        EXPECT_EQ(PostsIn(World.Query(), 96, 0, 180, 129), PostsIn(Old.Query(), 96, 0, 180, 129));
        EXPECT_EQ(PostAt(World, 290, 5), Rough(290, 5) + 50);

        // Each side of a border answers from its own tile.
        double West = 0, East = 0;
        ASSERT_TRUE(World.Query().HeightAt({96 - 1e-6, 48}, West) && World.Query().HeightAt({96, 48}, East));
        EXPECT_NEAR(West, East, 1e-3);
        FTerrainWorld Next = Archive.Open();
        EXPECT_EQ(Load(Next, SaveOf(World.Query())), kOk) << "the next save belongs to the new base";
    }
};
INSTANTIATE_TEST_SUITE_P(InMemoryAndStreamed, ChangedBase, testing::Bool());

TEST_P(ChangedBase, KeepingLeavesAPatchedTileAsItWasSculpted) {
    LoadWith(EChangedBase::KeepEdits);
    EXPECT_EQ(PostsIn(World.Query(), 65, 33, 31, 31), PostsIn(Old.Query(), 65, 33, 31, 31));
}

TEST_P(ChangedBase, DroppingGivesAPatchedTileTheNewGround) {
    LoadWith(EChangedBase::DropEdits);
    EXPECT_EQ(PostsIn(World.Query(), 65, 33, 31, 31), PatchedPosts);
}

#ifdef ORRERY_HAS_FORK
TEST_F(Save, AProcessKilledWhileSavingLeavesTheOldSaveOrTheNew) {
    const FGroundQuery First = World.Query();
    Apply(World, Raise(150, 100, 190, 400));
    const FGroundQuery Second = World.Query();
    ASSERT_EQ(First.Save(Path.c_str()), kOk);
    std::mt19937 Random(1);
    int Firsts = 0, Seconds = 0;
    for (int Round = 0; Round < 60 || (Round < 2000 && Firsts * Seconds == 0); ++Round) {
        const pid_t Child = fork();
        ASSERT_GE(Child, 0);
        if (Child == 0) {
            while (Second.Save(Path.c_str()) == kOk && First.Save(Path.c_str()) == kOk) {
            }
            _exit(1);
        }
        std::this_thread::sleep_for(std::chrono::microseconds(Random() % 15'000));
        kill(Child, SIGKILL);
        int Status = 0;
        waitpid(Child, &Status, 0);
        ASSERT_TRUE(WIFSIGNALED(Status));
        ASSERT_EQ(Other.Load(Path.c_str()), kOk) << LastTerrainError();
        ASSERT_TRUE(Other.StateHash() == First.StateHash() || Other.StateHash() == Second.StateHash());
        ++(Other.StateHash() == First.StateHash() ? Firsts : Seconds);
    }
    EXPECT_GT(Firsts * Seconds, 0);
}

TEST_F(Save, AFullDiskLeavesTheOldSaveOrPackAndNoLitter) {
    ASSERT_EQ(Other.Save(Path.c_str()), kOk);
    const FBytes Old = ReadFile(Path);
    for (const rlim_t Room : {size_t{0}, size_t{100}, SaveOf(World.Query()).size() - 1}) {
        const pid_t Child = fork();
        ASSERT_GE(Child, 0);
        if (Child == 0) {
            const rlimit Limit{Room, Room};
            std::signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &Limit);
            const bool bSaveFails = World.Save(Path.c_str()) == ETerrainStatus::Io && LastErrorHas("world.save");
            _exit(bSaveFails && BakePack(World.Query(), Path.c_str()) == ETerrainStatus::Io ? 0 : 1);
        }
        int Status = -1;
        waitpid(Child, &Status, 0);
        EXPECT_EQ(Status, 0) << Room;
        EXPECT_EQ(ReadFile(Path), Old);
        EXPECT_EQ(Folder.FileCount(), 1);
    }
}
#endif

} // namespace
