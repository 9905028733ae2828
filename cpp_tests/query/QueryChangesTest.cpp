#include "QuerySupport.h"

#include <algorithm>
#include <map>

using namespace QuerySupport;

namespace {

using EWhat = EGroundChangeWhat;
using FTileChanges = std::map<std::pair<int32_t, int32_t>, EWhat>;

FTileChanges Listed(const FGroundQuery& Newer, const FGroundQuery& Older, const FGroundFilter& Filter = {}) {
    size_t Count = 0;
    EXPECT_EQ(Newer.ChangedTiles(Older, nullptr, 0, Count, Filter), ETerrainStatus::Ok);
    std::vector<FGroundTileChange> Out(Count);
    EXPECT_EQ(Newer.ChangedTiles(Older, Out.data(), Out.size(), Count, Filter), ETerrainStatus::Ok);
    FTileChanges Changes;
    for (const FGroundTileChange& Change : Out) {
        Changes[{Change.Tile.X, Change.Tile.Y}] = Change.What;
    }
    EXPECT_EQ(Changes.size(), Count);
    return Changes;
}

FTileChanges ByComparingCopies(const FGroundQuery& Newer, const FGroundQuery& Older) {
    const FTerrainGrid Grid = Newer.Grid();
    FTileChanges Changes;
    for (uint32_t Y = 0; Y < Grid.CellsY; Y += kEditTileCells) {
        for (uint32_t X = 0; X < Grid.CellsX; X += kEditTileCells) {
            const FGroundRect Cells{int32_t(X), int32_t(Y), std::min(Grid.CellsX - X, kEditTileCells),
                                    std::min(Grid.CellsY - Y, kEditTileCells)};
            const FGroundRect Posts{Cells.X, Cells.Y, Cells.Width + 1, Cells.Height + 1};
            const auto Compare = [&]<typename T>(EWhat What, T, auto Copy) {
                std::vector<T> New(size_t{Posts.Width} * Posts.Height), Old = New;
                EXPECT_EQ(Copy(Newer, New.data()), ETerrainStatus::Ok);
                EXPECT_EQ(Copy(Older, Old.data()), ETerrainStatus::Ok);
                if (New != Old) {
                    Changes[{X / kEditTileCells, Y / kEditTileCells}] |= What;
                }
            };
            Compare(EWhat::Heights, int32_t{}, [&](auto& From, auto* To) { return From.CopyHeights(Posts, To); });
            Compare(EWhat::GroundClass, uint8_t{}, [&](auto& From, auto* To) { return From.CopyClasses(Cells, To); });
            for (uint8_t Layer = 0; Layer < kPaintLayers; ++Layer) {
                Compare(EWhat::Paint, uint8_t{},
                        [&](auto& From, auto* To) { return From.CopyPaint(Posts, Layer, To); });
            }
        }
    }
    return Changes;
}

TEST(ChangedTiles, ListsExactlyTheTilesWhoseValuesDiffer) {
    FDice Dice(3);
    for (const FTerrainGrid& Grid : AwkwardGrids()) {
        FTerrainWorld World = WorldOf(Grid, Hills_mm);
        for (int Edits = 0; Edits < 12; ++Edits) {
            const FGroundQuery Older = World.Query();
            EditAtRandom(World, Dice, Edits);
            EXPECT_EQ(Listed(World.Query(), Older), ByComparingCopies(World.Query(), Older));
        }
    }
}

TEST(ChangedTiles, LeavesOutWhatWasChangedAndChangedBack) {
    FTerrainWorld World = WorldOf({0, 0, 1000, 100, 100}, Hills_mm);
    const FGroundQuery Older = World.Query();
    Apply(World, Raise({32, 32}, 9, 700));
    EXPECT_EQ(Listed(World.Query(), Older).size(), 4U);
    Apply(World, Raise({32, 32}, 9, -700));
    EXPECT_EQ(Listed(World.Query(), Older), FTileChanges{});
}

TEST(ChangedTiles, FindsEditsAtBothEndsOfTheLargestWorldAndFiltersThem) {
    FTerrainWorld World = LevelWorld({0, 0, 1000, kMaxWorldCells, kMaxWorldCells});
    const FGroundQuery Older = World.Query();
    Apply(World, Raise({10, 10}, 3, 500));
    Apply(World, Paint({10, 10}, 3, 2));
    Apply(World, Raise({kMaxWorldCells - 10, 20'010}, 3, 500));
    const FGroundQuery Newer = World.Query();
    EXPECT_EQ(Listed(Newer, Older),
              (FTileChanges{{{0, 0}, EWhat::Heights | EWhat::Paint}, {{8191, 625}, EWhat::Heights}}));
    EXPECT_EQ(Listed(Newer, Older, {.What = EWhat::Paint}), (FTileChanges{{{0, 0}, EWhat::Paint}}));
    EXPECT_EQ(Listed(Newer, Older, {.EditTiles = {{1, 1}, {9000, 625}}}),
              (FTileChanges{{{8191, 625}, EWhat::Heights}}));
}

TEST(ChangedTiles, ComparesAnyTwoWorldsOnOneGridAndRefusesOthers) {
    const FTerrainGrid Grid{0, 0, 1000, 70, 40};
    const FGroundQuery Level = LevelWorld(Grid).Query();
    const FGroundQuery Spike = WorldOf(Grid, [](int32_t X, int32_t Y) { return int32_t{X == 70 && Y == 40}; }).Query();
    EXPECT_EQ(Listed(Spike, Level), (FTileChanges{{{2, 1}, EWhat::Heights}}));
    size_t Count = 9;
    EXPECT_EQ(Level.ChangedTiles(LevelWorld({0, 0, 1000, 70, 41}).Query(), nullptr, 0, Count), ETerrainStatus::BadGrid);
    EXPECT_EQ(Level.ChangedTiles(FGroundQuery(), nullptr, 0, Count), ETerrainStatus::EmptyObject);
    EXPECT_EQ(Count, 9U);
}

bool Passes(const FGroundChange& Entry, const FGroundFilter& Filter) {
    const FTileRange &A = Entry.EditTiles, &B = Filter.EditTiles;
    return std::max(A.Min.X, B.Min.X) <= std::min(A.Max.X, B.Max.X) &&
           std::max(A.Min.Y, B.Min.Y) <= std::min(A.Max.Y, B.Max.Y) && (!Filter.What || !!(Entry.What & Filter.What)) &&
           (!Filter.bSkipFar || Entry.Levels == 0);
}

/// Reads three entries at a time through each of several filters, and compares with sifting a full read.
template <typename TSource> void CheckFilters(const TSource& Source, const FGroundCursor& Start) {
    const FGroundFilter Filters[] = {{},
                                     {.What = EWhat::Paint | EWhat::GroundClass},
                                     {.bSkipFar = true},
                                     {.EditTiles = {{1, 1}, {2, 1}}, .What = EWhat::Heights},
                                     {.EditTiles = {}}};
    FGroundCursor End = Start;
    std::vector<FGroundChange> All(1000);
    All.resize(Source.ChangesSince(End, All.data(), All.size()).Count);
    ASSERT_GT(All.size(), 20U);
    for (const FGroundFilter& Filter : Filters) {
        std::vector<std::pair<FRevision, uint16_t>> Want, Got;
        for (const FGroundChange& Entry : All) {
            if (Passes(Entry, Filter)) {
                Want.emplace_back(Entry.Revision, Entry.Levels);
            }
        }
        FGroundCursor Cursor = Start;
        for (bool bMore = true; bMore;) {
            FGroundChange Out[3];
            const FChangesRead Read = Source.ChangesSince(Cursor, Filter, Out, 3);
            std::for_each_n(Out, Read.Count,
                            [&](const FGroundChange& Entry) { Got.emplace_back(Entry.Revision, Entry.Levels); });
            bMore = Read.bMore;
            ASSERT_EQ(bMore, Got.size() < Want.size());
        }
        EXPECT_EQ(Got, Want);
        EXPECT_EQ(Cursor.Position, End.Position);
        FGroundCursor New;
        EXPECT_TRUE(Source.ChangesSince(New, Filter, nullptr, 0).bReset);
    }
}

TEST(JournalFilter, ASnapshotGivesTheEntriesThatPassAndNoOthers) {
    FDice Dice(4);
    FTerrainWorld World = LevelWorld({0, 0, 1000, 150, 110});
    World.SetFarData(true);
    FGroundCursor Start;
    World.Query().ChangesSince(Start, nullptr, 0);
    EditAtRandom(World, Dice, 80);
    CheckFilters(World.Query(), Start);
}

TEST(JournalFilter, SoDoAJournalAndItsViewAfterOldEntriesHaveGone) {
    FDice Dice(5);
    FGroundJournal Journal;
    ASSERT_EQ(FGroundJournal::Create({0, 0, 1000, 150, 110}, 50, Journal), ETerrainStatus::Ok);
    FGroundCursor Start;
    for (FRevision Revision = 1; Revision <= 175; ++Revision) {
        if (Revision == 130) {
            Journal.ChangesSince(Start, nullptr, 0);
        }
        const FTileXY Tile{Dice.UpTo(3), Dice.UpTo(2)};
        ASSERT_EQ(Journal.Publish({.Revision = Revision,
                                   .Cause = EChangeCause::Sculpt,
                                   .Changed = {Tile, Tile},
                                   .Moved = EWhat(1 << Dice.UpTo(2))}),
                  ETerrainStatus::Ok);
    }
    CheckFilters(Journal, Start);
    CheckFilters(Journal.View(), Start);
}

} // namespace
