// The world: publishes, snapshots, listeners and what it tells the journal.
#include "../support/Support.h"

#include <atomic>
#include <future>
#include <thread>

namespace {

using namespace Support;
using enum ESculptRefusal;

TEST(World, HoldsTheHeightsThatItWasGivenAtAnySize) {
    for (const auto& [CellsX, CellsY] : {std::pair{1U, 1U}, {31U, 33U}, {64U, 32U}, {300U, 7U}}) {
        const std::vector<int32_t> Posts = AllPosts(MakeWorld(GridOf(CellsX, CellsY), Rough));
        for (uint32_t Index = 0; Index < Posts.size(); ++Index) {
            ASSERT_EQ(Posts[Index], Rough(int32_t(Index % (CellsX + 1)), int32_t(Index / (CellsX + 1))));
        }
    }
}

TEST(World, NullHeightsAreLevelGroundEvenOnTheLargestMap) {
    FTerrainWorld World;
    ASSERT_EQ(FTerrainWorld::Create(GridOf(70, 300), nullptr, World), ETerrainStatus::Ok);
    EXPECT_EQ(World.StateHash(), MakeWorld(GridOf(70, 300)).StateHash());
    ASSERT_EQ(FTerrainWorld::Create(GridOf(kMaxWorldCells, kMaxWorldCells), nullptr, World), ETerrainStatus::Ok);
    Apply(World, Raise(kMaxWorldCells, kMaxWorldCells, 3, 500));
    EXPECT_EQ(PostAt(World, kMaxWorldCells, kMaxWorldCells), 500);
    EXPECT_EQ(PostAt(World, kMaxWorldCells - 32, kMaxWorldCells), 0);
    EXPECT_EQ(World.ApplyBrush(Raise(0, 0, 10'000, 1)), RadiusTooLarge);
}

TEST(World, AFailedCreateNamesTheCauseAndKeepsTheOldWorld) {
    FTerrainWorld World = MakeWorld(GridOf(4, 4), Level(7));
    EXPECT_EQ(FTerrainWorld::Create({}, nullptr, World), ETerrainStatus::BadGrid);
    EXPECT_EQ(FTerrainWorld::Create({0, 0, 1000, 64, 64, 16}, nullptr, World), ETerrainStatus::BadGrid);
    EXPECT_EQ(FTerrainWorld::Create(GridOf(kMaxWorldCells + 1, 1), nullptr, World), ETerrainStatus::TooLarge);
    const std::array<int32_t, 4> Heights{0, 0, 0, kMaxHeight_mm + 1};
    EXPECT_EQ(FTerrainWorld::Create(GridOf(1, 1), Heights.data(), World), ETerrainStatus::OutOfRange);
    EXPECT_TRUE(LastErrorHas("post (1, 1)"));
    EXPECT_EQ(PostAt(World, 4, 4), 7);
}

TEST(World, MovesWithItsMasksAndLeavesAnEmptyWorldThatRefuses) {
    FTerrainWorld First = MakeWorld(GridOf(64, 64));
    const uint16_t Sample = 65535;
    const FSculptCommand Masked =
        With(Raise(8, 8, 4, 10), &FSculptCommand::Mask, First.BrushMasks().Register(&Sample, 1, 1));
    FTerrainWorld Second = std::move(First);
    Apply(Second, Masked);
    EXPECT_TRUE(Second.BrushMasks().Contains(Masked.Mask));
    EXPECT_EQ(First.ApplyBrush(Masked), NoWorld); // NOLINT(bugprone-use-after-move)
    EXPECT_EQ(First.Query().CopyHeights(0, 0, 0, 0, nullptr), ETerrainStatus::EmptyObject);
}

TEST(World, ASnapshotNeverChangesAndOutlivesItsWorld) {
    FTerrainWorld World = MakeWorld(GridOf(100, 100), Rough);
    std::vector<std::pair<FGroundQuery, std::vector<int32_t>>> Held;
    for (int Step = 0; Step < 60; ++Step) {
        Apply(World, Raise(Step, 2 * Step % 100, 20, 100));
        if (Step % 7 < 2) {
            Held.emplace_back(World.Query(), AllPosts(World));
        }
    }
    World = FTerrainWorld();
    for (const auto& [Query, Posts] : Held) {
        EXPECT_EQ(AllPosts(Query), Posts);
    }
}

TEST(World, ASculptIsJournalledByWhatItMoved) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    for (const auto& [Command, What] : {std::pair{Raise(48, 80, 5, 100), EWhat::Heights},
                                        {Paint(48, 80, 5, 1), EWhat::Paint},
                                        {SetClass(48, 80, 5, 2), EWhat::GroundClass}}) {
        const auto Entries = EntriesOf(World, Command);
        ASSERT_EQ(Entries.size(), 1U);
        EXPECT_EQ(std::tuple(Entries[0].What, Entries[0].Cause, Entries[0].Revision),
                  std::tuple(What, EChangeCause::Sculpt, World.Query().Revision()));
        EXPECT_EQ(Corners(Entries[0].EditTiles), (FCorners{1, 2, 1, 2}));
    }
}

TEST(World, APaintThatPutsBackTheSameValuesHasARangeAndNoEntry) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    Apply(World, Hard(Paint(48, 48, 5, 1)));
    FGroundNotice Told;
    const auto Listener = [&](const FGroundNotice& Notice) { Told = Notice; };
    World.AddListener(&Listener);
    EXPECT_TRUE(EntriesOf(World, Hard(Paint(48, 48, 5, 1))).empty());
    EXPECT_EQ(Corners(Told.Changed), (FCorners{1, 1, 1, 1}));
    EXPECT_EQ(Told.Revision, 2U);
}

TEST(World, ANeighbourIsInTheRangeOnlyIfItsAnswersMayChange) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    const auto Columns = [&](const FSculptCommand& Command) {
        const FTileRange Range = EntriesOf(World, Command).at(0).EditTiles;
        return std::pair(Range.Min.X, Range.Max.X);
    };
    EXPECT_EQ(Columns(Raise(30, 16, 0.5, 100)), std::pair(0, 0));
    for (const int Post : {31, 32, 33}) {
        EXPECT_EQ(Columns(Raise(Post, 16, 0.5, 100)), std::pair(0, 1)) << Post;
    }
    EXPECT_EQ(Columns(Raise(34, 16, 0.5, 100)), std::pair(1, 1));
    EXPECT_EQ(Columns(Paint(31, 16, 0.5, 1)), std::pair(0, 0));
    EXPECT_EQ(Columns(Paint(32, 16, 0.5, 1)), std::pair(0, 1));
    EXPECT_EQ(Columns(SetClass(32.5, 16.5, 0.5, 1)), std::pair(1, 1));
}

TEST(World, SeqIsTheLastRecordSeqAndZeroUntilThereIsOne) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    EXPECT_EQ(EntriesOf(World, Raise(8, 8, 4, 1)).at(0).Seq, 0U);
    World.SetRecordSeq(41);
    World.SetRecordSeq(42);
    EXPECT_EQ(EntriesOf(World, Raise(8, 8, 4, 1)).at(0).Seq, 42U);
    EXPECT_EQ(World.Query().Seq(), 42U);
}

TEST(World, ASnapshotShowsTheEntriesUpToItsOwnRevision) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    FGroundCursor Cursor = CursorAtEnd(World.Query());
    Apply(World, Raise(8, 8, 4, 1));
    const FGroundQuery First = World.Query();
    Apply(World, Raise(8, 8, 4, 1));
    EXPECT_EQ(ReadAll(First, Cursor).size(), 1U);
    EXPECT_EQ(ReadAll(World.Query(), Cursor).at(0).Revision, 2U);
}

TEST(World, OnlyMovedHeightsAddFarEntriesAndBothReadersGetTheSameOnes) {
    FTerrainWorld World = MakeWorld(GridOf(512, 512));
    FGroundCursor Far = CursorAtEnd(World.Query());
    World.SetFarData(true);
    const std::array Batch{Raise(400, 400, 4, 100), Paint(200, 200, 4, 1), Raise(64, 16, 0.5, 100)};
    const auto Entries = EntriesOf(World, [&] { World.ApplyBrushes(Batch.data(), Batch.size()); });
    ASSERT_EQ(Entries.size(), 3U);
    EXPECT_EQ(std::tuple(Corners(Entries[0].EditTiles), Entries[0].What),
              std::tuple(FCorners{1, 0, 12, 12}, EWhat::Heights | EWhat::Paint));
    EXPECT_EQ(std::tuple(Corners(Entries[1].EditTiles), Entries[1].Levels),
              std::tuple(FCorners{1, 0, 2, 0}, kFarAllLevels));
    EXPECT_EQ(Corners(Entries[2].EditTiles), (FCorners{12, 12, 12, 12}));
    std::array<FGroundChange, 4> Buffer;
    ASSERT_EQ(World.FarChanges(Far, Buffer.data(), Buffer.size()).Count, 3U);
    for (size_t Index = 0; Index < Entries.size(); ++Index) {
        EXPECT_EQ(Corners(Buffer[Index].EditTiles), Corners(Entries[Index].EditTiles));
        EXPECT_EQ(Buffer[Index].Levels, Entries[Index].Levels);
    }
}

TEST(World, ABatchIsOnePublishAndEachStepHasItsOwnRefusal) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    const FSculptLimits Limits;
    const std::array Batch{Raise(8, 8, 4, 100), Raise(8, 8, 4, 5000), Raise(8, 8, 0, 1), Raise(8, 8, 4, 20)};
    std::array<ESculptRefusal, 4> Refusals{};
    EXPECT_EQ(World.ApplyBrushes(Batch.data(), Batch.size(), &Limits, Refusals.data()), 2U);
    EXPECT_EQ(Refusals, (std::array{None, TooStrong, ZeroRadius, None}));
    EXPECT_EQ(std::pair(PostAt(World, 8, 8), World.Query().Revision()), std::pair(120, FRevision{1}));
    EXPECT_EQ(World.ApplyBrushes(&Batch[1], 2, &Limits), 0U);
    Apply(World, OnStroke(ESculptKind::EndStroke, 1));
    EXPECT_EQ(World.Query().Revision(), 1U);
}

TEST(World, ChecksWithItsOwnGridAndMasksAndKeepsItsCeilingsWithoutLimits) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    const uint16_t Sample = 65535;
    FSculptLimits Limits;
    Limits.bStamps = true;
    Limits.MaxStampTiles = 3;
    FSculptCommand Stamp = Brush(EBrushKind::Stamp, 64, 64, 4, 100);
    Stamp.Mask = FBrushMaskRegistry().Register(&Sample, 1, 1);
    EXPECT_EQ(World.ApplyBrush(Stamp), UnknownMask);
    World.BrushMasks().Register(&Sample, 1, 1);
    EXPECT_EQ(World.ApplyBrush(Stamp, &Limits), StampTooLarge);
    EXPECT_EQ(World.ApplyBrush(Stamp), None);
    EXPECT_EQ(World.ApplyBrush(InStroke(0, Stamp)), BadStroke);
    EXPECT_EQ(World.ApplyBrush(Paint(8, 8, 4, kPaintLayers)), LayerTooHigh);
}

TEST(World, TheHashFollowsContentAndNotHistory) {
    FTerrainWorld World = MakeWorld(GridOf(100, 100), Rough);
    const uint64_t Unedited = World.StateHash();
    EXPECT_NE(MakeWorld({1, 0, 1000, 100, 100}, Rough).StateHash(), Unedited);
    World.SetRecordSeq(9);
    World.SetFarData(true);
    for (const auto& [Change, Back] : {std::pair{Raise(96, 96, 9, 777), Raise(96, 96, 9, -777)},
                                       {Paint(96, 96, 9, 3), Hard(Paint(96, 96, 10, 0))},
                                       {SetClass(96, 96, 9, 3), SetClass(96, 96, 9, 0)}}) {
        Apply(World, Change);
        EXPECT_NE(World.StateHash(), Unedited);
        Apply(World, Back);
        EXPECT_EQ(World.StateHash(), Unedited);
    }
}

TEST(World, AListenerMayQueryAndRemoveItselfButNotEdit) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    uint64_t Id = 0;
    int Calls = 0;
    const auto Listener = [&](const FGroundNotice& Notice) {
        ++Calls;
        EXPECT_EQ(World.Query().Revision(), Notice.Revision);
        EXPECT_EQ(PostAt(World, 8, 8), 100);
        EXPECT_EQ(World.ApplyBrush(Raise(8, 8, 4, 1)), InsideListener);
        EXPECT_TRUE(World.RemoveListener(Id));
    };
    Id = World.AddListener(&Listener);
    Apply(World, Raise(8, 8, 4, 100));
    Apply(World, Raise(8, 8, 4, 100));
    EXPECT_EQ(Calls, 1);
    EXPECT_FALSE(World.RemoveListener(Id));
}

TEST(World, AReaderDoesNotWaitForAnEditThatIsStillRunning) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    std::future<int32_t> Read;
    const auto StallTheEdit = [&](const FGroundNotice&) {
        Read = std::async(std::launch::async, [&] {
            FGroundCursor Cursor;
            World.FarChanges(Cursor, nullptr, 0);
            return World.StateHash() != 0 ? PostAt(World, 8, 8) : 0;
        });
        EXPECT_EQ(Read.wait_for(std::chrono::seconds(60)), std::future_status::ready);
    };
    World.AddListener(&StallTheEdit);
    Apply(World, Raise(8, 8, 4, 100));
    EXPECT_EQ(Read.get(), 100);
}

TEST(World, TwoWritersTakeTurnsAndAReaderSeesOnlyWholeSteps) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    constexpr int32_t kSteps = 5000;
    const auto Write = [&] {
        for (int32_t Step = 0; Step < kSteps; ++Step) {
            Apply(World, Hard(Raise(32, 32, 4, 1)));
        }
    };
    const std::jthread First(Write), Second(Write);
    for (FRevision Seen = 0; Seen < FRevision{2} * kSteps && !HasFailure(); std::this_thread::yield()) {
        const FGroundQuery Query = World.Query();
        Seen = Query.Revision();
        ASSERT_EQ(PostsIn(Query, 31, 31, 3, 3), std::vector<int32_t>(9, int32_t(Seen)));
    }
}

} // namespace
