// The journal on its own, as an engine with its own terrain uses it.
#include "../support/Support.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <random>
#include <set>
#include <thread>

namespace {

using namespace Support;
using enum EChangeCause;

class Journal : public testing::Test {
protected:
    static constexpr size_t kCapacity = 100;
    /// 100 x 63 tiles of 8 m; the map ends inside the last row.
    const FTerrainGrid Grid{-16'000, 4'000, 500, 1600, 1000, 16};
    FGroundJournal Log;
    FGroundCursor Cursor;
    FRevision Revision = 0;

    void SetUp() override {
        ASSERT_EQ(FGroundJournal::Create(Grid, kCapacity, Log), ETerrainStatus::Ok);
        Cursor = CursorAtEnd(Log);
    }

    FGroundPublish Next(EChangeCause Cause, FTileRange Changed = {{1, 2}, {3, 4}}) {
        return {.Revision = ++Revision, .Seq = 77, .Cause = Cause, .Changed = Changed, .Moved = EWhat::Paint};
    }

    void PublishSculpts(size_t Count) {
        for (size_t Index = 0; Index < Count; ++Index) {
            ASSERT_EQ(Log.Publish(Next(Sculpt)), ETerrainStatus::Ok);
        }
    }

    std::vector<FGroundChange> Publish(FGroundPublish What, const std::vector<FTileRange>& Features = {},
                                       const std::vector<FFarChange>& Far = {}) {
        What.FeatureTiles = Features.data();
        What.FeatureCount = Features.size();
        What.FarChanges = Far.data();
        What.FarCount = Far.size();
        EXPECT_EQ(Log.Publish(What), ETerrainStatus::Ok) << LastTerrainError();
        return ReadAll(Log, Cursor);
    }
};

FFarChange FarTile(int32_t X, int32_t Y, uint16_t Levels = 1) { return {{{X, Y}, {X, Y}}, Levels}; }

TEST_F(Journal, TheFirstEntryCoversTheChangedRangeWithBitsAndSeqByCause) {
    const EWhat Streamed = EWhat::Heights | EWhat::GroundClass | EWhat::Paint | EWhat::Detail;
    const EWhat Built = EWhat::Heights | EWhat::GroundClass;
    for (const auto& [Cause, What, Seq] : {std::tuple{Stream, Streamed, 0U},
                                           {Residency, Streamed, 0U},
                                           {Sculpt, EWhat::Paint, 77U},
                                           {Commit, Built, 77U},
                                           {Undo, Built, 77U}}) {
        const auto Entries = Publish(Next(Cause));
        ASSERT_EQ(Entries.size(), 1U);
        EXPECT_EQ(std::tuple(Entries[0].Revision, Entries[0].Seq, Entries[0].Cause, Entries[0].What, Entries[0].Levels),
                  std::tuple(Revision, Seq, Cause, What, 0));
        EXPECT_EQ(Corners(Entries[0].EditTiles), (FCorners{1, 2, 3, 4}));
    }
}

TEST_F(Journal, AnEmptyRangeOrASculptThatMovedNothingAddsNoEntry) {
    EXPECT_TRUE(Publish(Next(Commit, {})).empty());
    EXPECT_TRUE(Publish(Next(Stream, {{100, 0}, {200, 5}})).empty());
    EXPECT_TRUE(Publish(With(Next(Sculpt), &FGroundPublish::Moved, EWhat::None)).empty());
}

TEST_F(Journal, RangesAreClippedAndTheirCornersAreWholeTilesInMetres) {
    const FGroundChange Entry = Publish(Next(Sculpt, {{INT32_MIN, 2}, {9, INT32_MAX}})).at(0);
    EXPECT_EQ(Corners(Entry.EditTiles), (FCorners{0, 2, 9, 62}));
    EXPECT_EQ(std::tuple(Entry.Min.X, Entry.Min.Y, Entry.Max.X, Entry.Max.Y), std::tuple(-16.0, 20.0, 64.0, 508.0));
}

TEST_F(Journal, TheChangedRangeComesFirstThenFeaturesThenFarEntries) {
    Log.SetFarData(true);
    const auto Entries =
        Publish(Next(Undo), {{{9, 1}, {9, 2}}, {}, {{-5, 7}, {2, 8}}, {{500, 0}, {501, 0}}}, {FarTile(1, 2)});
    ASSERT_EQ(Entries.size(), 3U);
    EXPECT_EQ(std::tuple(Entries[0].What, Entries[0].Levels), std::tuple(EWhat::Heights | EWhat::GroundClass, 0));
    EXPECT_EQ(std::tuple(Entries[1].What, Entries[1].Levels), std::tuple(EWhat::Features, 0));
    EXPECT_EQ(Corners(Entries[1].EditTiles), (FCorners{0, 1, 9, 8}));
    EXPECT_EQ(std::tuple(Entries[2].What, Entries[2].Levels), std::tuple(EWhat::Heights, kFarAllLevels));
    for (const FGroundChange& Entry : Entries) {
        EXPECT_EQ(std::tuple(Entry.Revision, Entry.Seq, Entry.Cause), std::tuple(Revision, 77U, Undo));
    }
}

TEST_F(Journal, AFeatureThatMovedNoPostStillGetsItsEntry) {
    const auto Entries = Publish(Next(Commit, {}), {{{4, 4}, {5, 5}}});
    ASSERT_EQ(Entries.size(), 1U);
    EXPECT_EQ(Entries[0].What, EWhat::Features);
}

TEST_F(Journal, FarEntriesComeOnlyWhileFarDataIsOn) {
    EXPECT_TRUE(Publish(Next(Stream, {}), {}, {FarTile(1, 1)}).empty());
    Log.SetFarData(true);
    EXPECT_EQ(Publish(Next(Stream, {}), {}, {FarTile(1, 1)}).size(), 1U);
    Log.SetFarData(false);
    EXPECT_TRUE(Publish(Next(Stream, {}), {}, {FarTile(1, 1)}).empty());
}

TEST_F(Journal, StreamingKeepsItsLevelsAndAnEditChangesEveryLevel) {
    Log.SetFarData(true);
    const std::vector Far{FarTile(1, 1, 0b11111), FarTile(2, 1, 0)};
    const auto Streamed = Publish(Next(Residency, {}), {}, Far);
    ASSERT_EQ(Streamed.size(), 1U);
    EXPECT_EQ(std::tuple(Streamed[0].Levels, Streamed[0].Seq), std::tuple(0b11111, 0U));
    const auto Sculpted = Publish(Next(Sculpt, {}), {}, Far);
    ASSERT_EQ(Sculpted.size(), 2U);
    EXPECT_EQ(std::tuple(Sculpted[0].Levels, Sculpted[1].Levels), std::tuple(kFarAllLevels, kFarAllLevels));
}

TEST_F(Journal, FarEntriesAreSortedMergedOnlyWhenTooManyAndCoverEverything) {
    Log.SetFarData(true);
    std::mt19937 Random(2);
    for (const size_t Count : {2U, 16U, 17U, 33U, 5000U}) {
        std::vector<FFarChange> Far(Count);
        std::ranges::generate(
            Far, [&] { return FarTile(int32_t(Random() % 100), int32_t(Random() % 63), FarLevelBit(Random() % 5)); });
        const auto Entries = Publish(Next(Stream, {}), {}, Far);
        EXPECT_EQ(Entries.size(), std::min<size_t>(Count, kFarJournalMaxPerPublish));
        EXPECT_TRUE(std::ranges::is_sorted(Entries, {}, [](const FGroundChange& Entry) {
            return std::pair(Entry.EditTiles.Min.Y, Entry.EditTiles.Min.X);
        }));
        for (const FFarChange& Change : Far) {
            ASSERT_TRUE(std::ranges::any_of(Entries, [&](const FGroundChange& Entry) {
                const FTileXY Tile = Change.EditTiles.Min, Min = Entry.EditTiles.Min, Max = Entry.EditTiles.Max;
                return Min.X <= Tile.X && Tile.X <= Max.X && Min.Y <= Tile.Y && Tile.Y <= Max.Y &&
                       (Entry.Levels & Change.Levels) != 0 && Entry.Levels < 32;
            }));
        }
    }
}

TEST_F(Journal, MergingKeepsDistantClustersApart) {
    Log.SetFarData(true);
    std::vector<FFarChange> Far;
    for (int32_t Tile = 0; Tile < 16 * 9; ++Tile) {
        const int32_t Cluster = Tile % 16, Within = Tile / 16;
        Far.push_back(FarTile(Cluster % 4 * 25 + Within % 3, Cluster / 4 * 15 + Within / 3));
    }
    for (const FGroundChange& Entry : Publish(Next(Sculpt, {}), {}, Far)) {
        EXPECT_EQ(std::pair(Entry.Max.X - Entry.Min.X, Entry.Max.Y - Entry.Min.Y), std::pair(24.0, 24.0));
    }
}

FFarChange Merged(const FFarChange& A, const FFarChange& B) {
    const FTileRange &P = A.EditTiles, &Q = B.EditTiles;
    return {{{std::min(P.Min.X, Q.Min.X), std::min(P.Min.Y, Q.Min.Y)},
             {std::max(P.Max.X, Q.Max.X), std::max(P.Max.Y, Q.Max.Y)}},
            uint16_t(A.Levels | B.Levels)};
}

/// The tiles that a reader of every level would refresh.
int64_t WorkOf(const FFarChange& Change) {
    const auto [Min, Max] = Change.EditTiles;
    return int64_t{Max.X - Min.X + 1} * (Max.Y - Min.Y + 1) * std::popcount(Change.Levels);
}

void MergeTheCheapestPair(std::vector<FFarChange>& Far) {
    std::tuple Cheapest{INT64_MAX, size_t{0}, size_t{0}};
    for (size_t B = 0; B < Far.size(); ++B) {
        for (size_t A = 0; A < B; ++A) {
            Cheapest = std::min(Cheapest, {WorkOf(Merged(Far[A], Far[B])) - WorkOf(Far[A]) - WorkOf(Far[B]), A, B});
        }
    }
    const auto [Growth, A, B] = Cheapest;
    Far[A] = Merged(Far[A], Far[B]);
    Far.erase(Far.begin() + ptrdiff_t(B));
}

TEST_F(Journal, EachMergeAddsTheLeastWorkForReaders) {
    ASSERT_EQ(FGroundJournal::Create(GridOf(200'000, 200'000), kCapacity, Log), ETerrainStatus::Ok);
    Cursor = CursorAtEnd(Log);
    Log.SetFarData(true);
    std::mt19937 Random(4);
    for (size_t Count = 17; Count <= 32; ++Count) {
        std::vector<FFarChange> Far(Count);
        for (FFarChange& Change : Far) {
            const FTileXY Min{int32_t(Random() % 5000), int32_t(Random() % 5000)};
            const FTileXY Max{Min.X + int32_t(Random() % 600), Min.Y + int32_t(Random() % 600)};
            Change = {{Min, Max}, uint16_t(1 + Random() % 31)};
        }
        std::set<std::pair<FCorners, int>> Got, Expected;
        for (const FGroundChange& Entry : Publish(Next(Stream, {}), {}, Far)) {
            Got.emplace(Corners(Entry.EditTiles), Entry.Levels);
        }
        while (Far.size() > kFarJournalMaxPerPublish) {
            MergeTheCheapestPair(Far);
        }
        for (const FFarChange& Change : Far) {
            Expected.emplace(Corners(Change.EditTiles), Change.Levels);
        }
        ASSERT_EQ(Got, Expected) << Count;
    }
}

TEST_F(Journal, TheLargestPublishFitsHoweverFullTheJournalIs) {
    Log.SetFarData(true);
    const std::vector Far(kFarJournalMaxPerPublish, FarTile(1, 1));
    for (size_t Before = 0; Before < 3 * kCapacity; ++Before) {
        Log.Reset();
        PublishSculpts(Before);
        Cursor = CursorAtEnd(Log);
        ASSERT_EQ(Publish(Next(Commit), {{{0, 0}, {1, 1}}}, Far).size(), 2 + Far.size()) << Before;
    }
}

TEST_F(Journal, ItKeepsNoMoreThanTwiceItsCapacityAndAPublish) {
    constexpr size_t kLargestPublish = 2 + kFarJournalMaxPerPublish;
    for (const size_t Capacity : {kLargestPublish, kCapacity}) {
        ASSERT_EQ(FGroundJournal::Create(Grid, Capacity, Log), ETerrainStatus::Ok);
        std::vector<FGroundCursor> Cursors(5 * Capacity);
        for (size_t Count = 0; Count < Cursors.size(); ++Count) {
            Cursors[Count] = CursorAtEnd(Log);
            PublishSculpts(1);
            if (const size_t TooMany = 2 * Capacity + kLargestPublish; Count >= TooMany) {
                ASSERT_TRUE(Log.ChangesSince(Cursors[Count - TooMany], nullptr, 0).bReset) << Count;
            }
        }
    }
}

TEST_F(Journal, ASenselessPublishIsRefusedWithItsCauseAndChangesNothing) {
    PublishSculpts(2);
    ReadAll(Log, Cursor);
    const FTileRange Footprint{{0, 0}, {0, 0}};
    const FGroundPublish Good = Next(Sculpt), Counted = With(Good, &FGroundPublish::FeatureCount, 1);
    for (const auto& [What, Cause] : {std::pair{With(Good, &FGroundPublish::Revision, 2), "does not rise"},
                                      {With(Good, &FGroundPublish::Cause, 5), "not a known cause"},
                                      {With(Good, &FGroundPublish::Moved, 32), "Moved"},
                                      {With(Good, &FGroundPublish::Moved, EWhat::Features), "Moved"},
                                      {With(Counted, &FGroundPublish::FeatureTiles, &Footprint), "Commit and Undo"},
                                      {Counted, "FeatureTiles is null"}}) {
        EXPECT_NE(Log.Publish(What), ETerrainStatus::Ok);
        EXPECT_TRUE(LastErrorHas(Cause));
    }
    EXPECT_EQ(Publish(Good).size(), 1U);
}

TEST_F(Journal, ASmallBufferGetsMoreAndLosesNothing) {
    FRevision Expected = 0;
    for (int Round = 0; Round < 10; ++Round) {
        PublishSculpts(70);
        EXPECT_TRUE(Log.ChangesSince(Cursor, nullptr, 0).bMore);
        std::array<FGroundChange, 7> Buffer;
        for (int Read = 0; Read < 10; ++Read) {
            const FChangesRead Got = Log.ChangesSince(Cursor, Buffer.data(), Buffer.size());
            ASSERT_EQ(std::tuple(Got.Count, Got.bMore, Got.bReset), std::tuple(7U, Read < 9, false));
            for (const FGroundChange& Entry : Buffer) {
                ASSERT_EQ(Entry.Revision, ++Expected);
            }
        }
    }
}

TEST_F(Journal, TheNewestEntriesAreKeptUpToTheCapacityAndOlderCursorsAreReset) {
    FGroundCursor Oldest = Cursor;
    std::vector<FGroundCursor> Cursors;
    for (size_t Count = 0; Count < 5 * kCapacity; ++Count) {
        Cursors.push_back(CursorAtEnd(Log));
        PublishSculpts(1);
        const size_t Behind = std::min(kCapacity, Cursors.size());
        FGroundCursor Lagging = Cursors[Cursors.size() - Behind];
        ASSERT_EQ(ReadAll(Log, Lagging).size(), Behind);
    }
    FGroundChange Entry;
    const FChangesRead Read = Log.ChangesSince(Oldest, &Entry, 1);
    EXPECT_EQ(std::tuple(Read.bReset, Read.Count, Read.bMore), std::tuple(true, 0U, false));
    EXPECT_TRUE(ReadAll(Log, Oldest).empty());
}

TEST_F(Journal, AViewKeepsItsEntriesWhateverHappensLater) {
    PublishSculpts(3);
    const FGroundJournalView View = Log.View();
    PublishSculpts(10 * kCapacity);
    Log.Reset();
    Log = FGroundJournal();
    const auto Entries = ReadAll(View, Cursor);
    ASSERT_EQ(Entries.size(), 3U);
    EXPECT_EQ(Entries[2].Revision, 3U);
}

TEST_F(Journal, AResetAddsNothingAndResetsEveryCursorEvenOneThatWasUpToDate) {
    Publish(Next(Sculpt));
    Log.Reset();
    EXPECT_TRUE(Log.ChangesSince(Cursor, nullptr, 0).bReset);
    EXPECT_TRUE(ReadAll(Log, Cursor).empty());
    Revision = 0;
    EXPECT_EQ(Publish(Next(Sculpt)).at(0).Revision, 1U);
}

TEST_F(Journal, ACursorAheadOfAnOlderViewReadsNothingAndStaysEvenAcrossAReset) {
    const FGroundJournalView Old = Log.View();
    Publish(Next(Sculpt));
    EXPECT_TRUE(ReadAll(Old, Cursor).empty());
    EXPECT_TRUE(ReadAll(Log, Cursor).empty());
    Log.Reset();
    Cursor = CursorAtEnd(Log);
    EXPECT_TRUE(ReadAll(Old, Cursor).empty());
    EXPECT_EQ(Publish(Next(Sculpt)).size(), 1U);
}

TEST_F(Journal, ACursorFromAnotherJournalIsReset) {
    for (int Round = 0; Round < 50; ++Round) {
        FGroundJournal Other;
        ASSERT_EQ(FGroundJournal::Create(Grid, kCapacity, Other), ETerrainStatus::Ok);
        EXPECT_TRUE(Other.ChangesSince(Cursor, nullptr, 0).bReset);
    }
}

TEST_F(Journal, ReadersOnOtherThreadsSeeWholePublishesInOrder) {
    constexpr FRevision kPublishes = 50'000;
    ASSERT_EQ(FGroundJournal::Create(Grid, 2 * kPublishes, Log), ETerrainStatus::Ok);
    const auto Read = [&](FGroundCursor Own) {
        std::array<FGroundChange, 64> Buffer;
        for (FRevision Seen = 0; Seen < kPublishes; std::this_thread::yield()) {
            const FChangesRead Got = Log.ChangesSince(Own, Buffer.data(), Buffer.size());
            ASSERT_TRUE(!Got.bReset && Got.Count % 2 == 0);
            for (size_t Index = 0; Index < Got.Count; Index += 2) {
                ++Seen;
                ASSERT_TRUE(Buffer[Index].Revision == Seen && Buffer[Index + 1].Revision == Seen);
            }
        }
    };
    const std::jthread First(Read, CursorAtEnd(Log)), Second(Read, CursorAtEnd(Log));
    const FTileRange Footprint{{0, 0}, {1, 1}};
    while (Revision < kPublishes) {
        EXPECT_EQ(Log.Publish(With(With(Next(Commit), &FGroundPublish::FeatureCount, 1), &FGroundPublish::FeatureTiles,
                                   &Footprint)),
                  ETerrainStatus::Ok);
    }
}

TEST_F(Journal, AFailedCreateKeepsTheOldJournalAndAnEmptyOneSaysSo) {
    EXPECT_EQ(FGroundJournal::Create({}, 10, Log), ETerrainStatus::BadGrid);
    EXPECT_EQ(FGroundJournal::Create(Grid, SIZE_MAX, Log), ETerrainStatus::TooLarge);
    EXPECT_EQ(Publish(Next(Sculpt)).size(), 1U);
    FGroundJournal Empty;
    EXPECT_EQ(Empty.Publish(Next(Sculpt)), ETerrainStatus::EmptyObject);
    EXPECT_TRUE(ReadAll(Empty.View(), Cursor).empty());
}

} // namespace
