// Streaming: tiers, edits on ground that is not resident, failed reads and the far field.
#include "../io/StorageSupport.h"
#include "../support/Resident.h"

#include <future>
#include <map>
#include <thread>

using namespace Support;

namespace {

constexpr uint32_t kCellsX = 1300, kCellsY = 600;
using FFarTile = std::array<int32_t, size_t{kFarTilePosts} * kFarTilePosts>;

FFarTile FarTile(const FGroundQuery& Query, uint32_t Level, FTileXY Tile) {
    FFarTile Posts{};
    EXPECT_EQ(Query.CopyFarTile(Level, Tile, Posts.data()), kOk) << LastTerrainError();
    return Posts;
}

template <typename TVisit> void ForEach(const FTileRange& Tiles, const TVisit& Visit) {
    for (int32_t Y = Tiles.Min.Y; Y <= Tiles.Max.Y; ++Y) {
        for (int32_t X = Tiles.Min.X; X <= Tiles.Max.X; ++X) {
            Visit(FTileXY{X, Y});
        }
    }
}

struct Stream : testing::Test {
    FTerrainWorld Resident = AuthoredWorld(kCellsX, kCellsY);
    FArchive Archive{Resident};
    FTerrainWorld World = Archive.Open();
    const FTileRange Map{{0, 0}, {kCellsX / 32, kCellsY / 32}};

    std::vector<FGroundPageRequest> Wanted() const {
        std::vector<FGroundPageRequest> Requests(World.WantedOverlays(nullptr, 0));
        World.WantedOverlays(Requests.data(), Requests.size());
        return Requests;
    }

    FGroundOverlay Read(const FGroundPageRequest& Request) const {
        FGroundOverlay Overlay;
        EXPECT_EQ(World.Query().ReadOverlay(Request, Overlay), kOk) << LastTerrainError();
        return Overlay;
    }

    void Land(const FGroundOverlay& Overlay) { ASSERT_EQ(World.Land(&Overlay, 1), kOk); }

    /// Sets the interest until every edited page has expired.
    void WaitAt(FWorldXY Place) {
        for (int Frame = 0; Frame <= 256; ++Frame) {
            ASSERT_EQ(World.SetInterest(&Place, 1, {32}), kOk);
        }
    }
};

/// A flat map of 64 x 64 pages.
struct StreamWide : testing::Test {
    FArchive Archive{FlatPack()};
    FTerrainWorld World = Archive.Open();

    static FBytes FlatPack() {
        const FScratchFolder Folder;
        FTerrainPackWriter Writer;
        EXPECT_EQ(FTerrainPackWriter::Create(GridOf(16'384, 16'384), (Folder / "pack").c_str(), Writer), kOk);
        EXPECT_EQ(Writer.FillRest(0), kOk);
        EXPECT_EQ(Writer.Finish(), kOk);
        return ReadFile(Folder / "pack");
    }

    static FWorldXY Middle(int Page) { return {Page % 64 * 256.0 + 128, std::floor(Page / 64.0) * 256 + 128}; }
    static FSculptCommand Dig(int Page) { return Hard(Raise(Middle(Page).X, Middle(Page).Y, 3, -100)); }
    bool IsFine(int Page) const { return DetailAt(World, Middle(Page).X, Middle(Page).Y) == 0; }
    void LeaveRoomForThreeEditedPages() { ASSERT_EQ(World.SetInterest(nullptr, 0, {.BudgetBytes = 1'800'000}), kOk); }

    int FinePages() const {
        int Count = 0;
        for (int Page = 0; Page < 64 * 64; ++Page) {
            Count += int(IsFine(Page));
        }
        return Count;
    }
};

TEST_F(Stream, WantedOverlaysComeNearestFirstAreReadOnAnyThreadAndLandInOnePublish) {
    const FWorldXY Player{100, 100};
    ASSERT_EQ(World.SetInterest(&Player, 1, {64}), kOk);
    const std::vector<FGroundPageRequest> Requests = Wanted();
    ASSERT_GT(Requests.size(), 8U);
    EXPECT_TRUE(Requests[0].Page.X == 0 && Requests[0].Page.Y == 0 && Requests[0].Level == 0);
    EXPECT_TRUE(std::ranges::is_sorted(Requests, {}, &FGroundPageRequest::Level));

    std::vector<FGroundOverlay> Overlays(Requests.size());
    std::vector<std::thread> Workers;
    Workers.reserve(Requests.size());
    for (size_t Index = 0; Index < Requests.size(); ++Index) {
        Workers.emplace_back([&, Index] { Overlays[Index] = Read(Requests[Index]); });
    }
    std::ranges::for_each(Workers, &std::thread::join);
    World.SetRecordSeq(9);
    const auto Entries = EntriesOf(World, [&] { EXPECT_EQ(World.Land(Overlays.data(), Overlays.size()), kOk); });
    ASSERT_EQ(Entries.size(), 1U);
    EXPECT_TRUE(Entries[0].Cause == EChangeCause::Stream && Entries[0].Seq == 0 && Entries[0].Revision == 1);
    EXPECT_EQ(Entries[0].What, EWhat::Heights | EWhat::GroundClass | EWhat::Paint | EWhat::Detail);
    EXPECT_TRUE(Wanted().empty());
    EXPECT_EQ(DetailAt(World, 300, 100), 2);
    EXPECT_EQ(DetailAt(World, 1290, 100), 5);
}

TEST_F(Stream, EveryPointOfInterestIsServedAndASmallBudgetGoesToTheNearestGround) {
    const FWorldXY Players[] = {{100, 100}, {1150, 400}};
    ASSERT_EQ(World.Stream(Players, 2, {512}), kOk);
    EXPECT_EQ(DetailAt(World, 600, 100), 0);
    ASSERT_EQ(World.Stream(Players, 2, {512, 0, 1'000'000}), kOk);
    EXPECT_EQ(DetailAt(World, 100, 100) + DetailAt(World, 1150, 400), 0);
    EXPECT_GT(DetailAt(World, 600, 100), 2);
    const uint64_t Revision = World.Query().Revision();
    EXPECT_EQ(World.Stream(Players, 2, {512, 0, 600'000}), ETerrainStatus::TooLarge);
    EXPECT_EQ(World.SetInterest(Players, 2, {512, 0, 0}), ETerrainStatus::TooLarge);
    EXPECT_TRUE(LastErrorHas("2 pages under the points of interest"));
    EXPECT_EQ(World.Query().Revision(), Revision);

    const FWorldXY Lost{std::numeric_limits<double>::quiet_NaN(), 0};
    EXPECT_EQ(World.SetInterest(&Lost, 1), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(World.SetInterest(Players, 1, {0}), ETerrainStatus::OutOfRange);
}

TEST_F(Stream, APageKeepsAFeatureThatOnlyJustReachesIt) {
    // Batters give way over the last 4 m before a zone, which here lie across the page's border.
    FFeature Zone = Plate(1, 245, 100, 9, 9, 0);
    Zone.Kind = EFeatureKind::KeepOut;
    for (FTerrainWorld* Each : {&Resident, &World}) {
        Insert(*Each, Zone);
    }
    WaitAt({1290, 590});
    ASSERT_EQ(DetailAt(World, 260, 100), 5);
    double Metres = 0;
    ASSERT_TRUE(Resident.Query().HeightAt({262, 100}, Metres));
    for (FTerrainWorld* Each : {&Resident, &World}) {
        Insert(*Each, Plate(2, 266, 100, 4, 4, ToMillimetres(Metres + 12)));
    }
    EXPECT_EQ(PostsIn(World.Query(), 250, 90, 20, 20), PostsIn(Resident.Query(), 250, 90, 20, 20));
}

TEST_F(Stream, PacingOverTheEdgeOfATierReadsAndPublishesNothing) {
    // Each tier's edge for page (2, 0), and a page's own border, with memory to spare and without.
    for (const size_t Budget : {size_t{1} << 30, size_t{1'000'000}}) {
        for (const double Edge : {448, 384, 256, 512}) {
            const auto Pace = [&](int Laps) {
                for (int Step = 0; Step < 2 * Laps; ++Step) {
                    const FWorldXY Place{Edge + (Step % 2 == 0 ? 3 : -3), 100};
                    ASSERT_EQ(World.Stream(&Place, 1, {64, 0, Budget}), kOk);
                }
            };
            Pace(2);
            const std::pair Before{Archive.Reads.load(), World.Query().Revision()};
            Pace(10);
            EXPECT_EQ(std::pair(Archive.Reads.load(), World.Query().Revision()), Before) << Edge << ", " << Budget;
        }
    }
}

TEST_F(Stream, EditsAndSavesDoNotDependOnWhatIsResident) {
    const FSculptCommand Batch[] = {InStroke(2, Raise(1024, 512, 30, 700)), InStroke(3, Raise(5, 590, 9, 50)),
                                    OnStroke(ESculptKind::UndoStroke, 3)};
    for (FTerrainWorld* Each : {&Resident, &World}) {
        EditEveryLayer(*Each, 256, 256);
        StreamTo(*Each, {700, 200});
        EXPECT_EQ(Each->ApplyBrushes(Batch, 3), 3U);
        EditEveryLayer(*Each, 1270, 520, 10);
        StreamNothing(*Each);
        Apply(*Each, OnStroke(ESculptKind::UndoStroke, 2));
        Commit(*Each, EFeatureOpKind::Remove, Plate(1, 0, 0, 1, 1, 0));
        StreamNothing(*Each);
    }
    EXPECT_EQ(World.StateHash(), Resident.StateHash());
    EXPECT_EQ(SaveOf(World.Query()), SaveOf(Resident.Query()));
    EXPECT_EQ(World.Query().FeaturesAt({216, 256}, nullptr, 0), 1U);
    FTerrainWorld Loaded = Archive.Open();
    StreamTo(Loaded, {200, 200});
    ASSERT_EQ(Load(Loaded, SaveOf(Resident.Query())), kOk) << LastTerrainError();
    for (FTerrainWorld* Each : {&World, &Loaded}) {
        StreamEverything(*Each);
        EXPECT_EQ(ContentOf(Each->Query()), ContentOf(Resident.Query()));
    }
}

TEST_F(Stream, AFiveMetrePitSurvivesDistanceASaveAndALoadOnEveryLevelThatSamplesIt) {
    const int32_t Floor = PostAt(Resident, 512, 512) - 5000;
    const auto ExpectPit = [&](const FTerrainWorld& In) {
        EXPECT_EQ(PostAt(In, 512, 512), Floor);
        for (uint32_t Level = 0; Level <= 9; ++Level) {
            const int32_t Post = 512 >> Level;
            const FFarTile Far = FarTile(In.Query(), Level, {Post / 32, Post / 32});
            EXPECT_EQ(Far[size_t(Post % 32 + 1) * (kFarTilePosts + 1)], Floor) << Level;
        }
    };
    Apply(World, Raise(512, 512, 6, -5000));
    for (const double X : {512, 900, 1299, 9000, 1299, 512, 9000}) {
        StreamNothing(World);
        StreamTo(World, {X, 512});
        ExpectPit(World);
    }
    FTerrainWorld Loaded = Archive.Open();
    ASSERT_EQ(Load(Loaded, SaveOf(World.Query())), kOk);
    ExpectPit(Loaded);
    StreamTo(Loaded, {512, 512});
    ExpectPit(Loaded);
}

TEST_F(Stream, AnEditLandsItsPagesFirstAndCanHaveThemFetchedBeforehand) {
    const FSculptCommand Dig = Raise(256, 100, 5, -900);
    FGroundReport Report;
    ASSERT_EQ(World.PreviewBrush(Dig, nullptr, Report), ESculptRefusal::None);
    EXPECT_EQ(World.Query().Revision(), 0U);
    FGroundPageRequest Needed[4];
    ASSERT_EQ(World.OverlaysFor(Dig, nullptr, Needed, 4), 2U);
    Land(Read(Needed[0]));
    Land(Read(Needed[1]));
    Archive.ReadsLeft = 0;
    EXPECT_EQ(EntriesOf(World, Dig).size(), 1U);

    Archive.ReadsLeft = INT32_MAX;
    const auto Entries = EntriesOf(World, Raise(900, 400, 5, -900));
    ASSERT_EQ(Entries.size(), 2U);
    EXPECT_TRUE(Entries[0].Cause == EChangeCause::Stream && Entries[1].Cause == EChangeCause::Sculpt);
    EXPECT_EQ(Entries[0].Revision + 1, Entries[1].Revision);
}

TEST_F(Stream, WantedOverlaysDoesNotWaitForAnEdit) {
    const FWorldXY Player{100, 100};
    ASSERT_EQ(World.SetInterest(&Player, 1, {64}), kOk);
    std::future<size_t> Count;
    std::function<void()> DuringEdit = [&] {
        Count = std::async(std::launch::async, [&] { return World.WantedOverlays(nullptr, 0); });
        EXPECT_EQ(Count.wait_for(std::chrono::seconds(10)), std::future_status::ready);
    };
    const FGroundOverlay Overlay = Read(Wanted().at(0));
    World.AddListener([](void* Call, const auto*) { (*static_cast<std::function<void()>*>(Call))(); }, &DuringEdit);
    Land(Overlay);
    EXPECT_EQ(Count.get(), Wanted().size());
}

TEST_F(Stream, AnOverlayReadBeforeAnEditOrALoadNeverUndoesIt) {
    const FBytes Unedited = SaveOf(World.Query());
    const FGroundOverlay BeforeEdit = Read({{0, 0}, 0});
    Apply(World, Raise(96, 96, 5, -900));
    StreamNothing(World);
    const FGroundOverlay BeforeLoad = Read({{0, 0}, 0});
    Land(BeforeEdit);
    EXPECT_EQ(PostAt(World, 96, 96), PostAt(Resident, 96, 96) - 900);
    ASSERT_EQ(Load(World, Unedited), kOk);
    Land(BeforeLoad);
    EXPECT_EQ(World.StateHash(), Resident.StateHash());

    FArchive Elsewhere(AuthoredWorld(300, 300));
    EXPECT_EQ(Elsewhere.Open().Land(&BeforeEdit, 1), ETerrainStatus::OtherBase);
}

TEST_F(Stream, AFailedReadChangesNothingAndCanBeTriedAgain) {
    Apply(Resident, Raise(768, 100, 5, 100));
    const FBytes Saved = SaveOf(Resident.Query());
    const FSculptCommand Dig = Raise(1024, 512, 5, -900);
    const FFeatureOp Op{EFeatureOpKind::Insert, Plate(1, 768, 512, 4, 4, 0)};
    const FWorldXY Away{1200, 300};
    const std::function<bool()> Calls[] = {
        [&] { return World.ApplyBrush(Dig) == ESculptRefusal::None; },
        [&] { return World.ApplyBrushes(&Dig, 1) == 1; },
        [&] { return World.ApplyFeatureOps(&Op, 1) == kOk; },
        [&] { return World.Stream(&Away, 1, {32}) == kOk; },
        [&] { return Load(World, Saved) == kOk; },
    };
    for (const auto& Call : Calls) {
        StreamNothing(World);
        StreamTo(World, {0, 0});
        const std::pair Before{World.Query().Revision(), World.StateHash()};
        Archive.ReadsLeft = 1;
        EXPECT_FALSE(Call());
        EXPECT_TRUE(LastErrorHas("of page (")) << &Call - Calls;
        EXPECT_EQ(std::pair(World.Query().Revision(), World.StateHash()), Before) << &Call - Calls;
        EXPECT_TRUE(Wanted().empty());
        Archive.ReadsLeft = INT32_MAX;
        EXPECT_TRUE(Call()) << LastTerrainError();
    }
    Archive.ReadsLeft = 0;
    EXPECT_EQ(World.ApplyBrush(Raise(1200, 9, 2, 5)), ESculptRefusal::PageUnreadable);
}

TEST_F(Stream, FarEntriesCarryOnlyTheLevelsFinerThanTheCoarserOverlay) {
    World.SetFarData(true);
    using FLevels = std::vector<int>;
    const auto LevelsOf = [&](EChangeCause Cause, const std::function<void()>& Edit) {
        FLevels Levels;
        for (const FGroundChange& Entry : EntriesOf(World, Edit)) {
            EXPECT_EQ(Entry.Cause, Cause);
            Levels.push_back(Entry.Levels);
        }
        return Levels;
    };
    EXPECT_EQ(LevelsOf(EChangeCause::Stream, [&] { Land(Read({{0, 0}, 3})); }), (FLevels{0, 0b11111}));
    EXPECT_EQ(LevelsOf(EChangeCause::Stream, [&] { Land(Read({{0, 0}, 1})); }), (FLevels{0, 0b111}));
    EXPECT_EQ(LevelsOf(EChangeCause::Stream, [&] { Land(Read({{0, 0}, 0})); }), (FLevels{0, 0b1}));
    EXPECT_EQ(LevelsOf(EChangeCause::Sculpt, [&] { Apply(World, Raise(99, 99, 3, 5)); }), (FLevels{0, kFarAllLevels}));
    EXPECT_EQ(LevelsOf(EChangeCause::Commit, [&] { Insert(World, Plate(1, 112, 112, 2, 2, 0)); }).back(),
              kFarAllLevels);
    const FWorldXY Away{256 + 110, 100};
    EXPECT_EQ(LevelsOf(EChangeCause::Residency, [&] { WaitAt(Away); }), (FLevels{0, 0b11}));
}

TEST_F(Stream, FarTilesAreEveryNthPostWithABorderAndExactWhereTheGroundIsThatFine) {
    EditEveryLayer(World, 1270, 520);
    EditEveryLayer(Resident, 1270, 520);
    StreamNothing(World);
    const std::vector<int32_t> Posts = AllPosts(Resident);
    for (uint32_t Level = kFarLevels; Level-- > 0;) {
        for (int32_t Page = 0; Page < 18 && Level < kCoarsestLevel; ++Page) {
            Land(Read({{Page % 6, Page / 6}, uint8_t(Level)}));
        }
        ForEach(World.Query().FarTilesOver(Map, Level), [&](FTileXY Tile) {
            const auto Expected = Plane({Tile.X * 32 - 1, Tile.Y * 32 - 1, 35, 35}, [&](int32_t X, int32_t Y) {
                const auto Clamp = [&](int32_t Post, int32_t Rim) { return std::clamp(Post * (1 << Level), 0, Rim); };
                return Posts[Clamp(Y, kCellsY) * (kCellsX + 1) + Clamp(X, kCellsX)];
            });
            EXPECT_TRUE(std::ranges::equal(FarTile(World.Query(), Level, Tile), Expected)) << Level;
        });
    }
    FFarTile Unused;
    EXPECT_EQ(World.Query().CopyFarTile(kFarLevels, {0, 0}, Unused.data()), ETerrainStatus::OutOfRange);
    EXPECT_EQ(World.Query().CopyFarTile(5, {2, 0}, Unused.data()), ETerrainStatus::OutOfRange);
}

TEST_F(Stream, FarEntriesKeepEveryLevelOfAMirrorEqualAndTravelCostsTheAtlasNothing) {
    World.SetFarData(true);
    std::map<std::array<int32_t, 3>, FFarTile> Mirror;
    const auto Refresh = [&](auto& Tiles, const FTileRange& EditTiles, uint16_t Levels) {
        const FGroundQuery Query = World.Query();
        for (int32_t Level = 0; Level < 8; ++Level) {
            ForEach((Levels & FarLevelBit(Level)) != 0 ? Query.FarTilesOver(EditTiles, Level) : FTileRange{},
                    [&](FTileXY Tile) {
                        Tiles[{Level, Tile.X, Tile.Y}] = FarTile(Query, Level, Tile);
                    });
        }
    };
    Refresh(Mirror, Map, kFarAllLevels);
    std::mt19937 Random(5);
    for (int Step = 0; Step < 21; ++Step) {
        // Close to the borders of tiles, where a missing margin would show.
        const auto Near = [&](uint32_t Tiles) { return double(Random() % Tiles * 32) + double(Random() % 7) - 3; };
        const double X = Near(41), Y = Near(19);
        const auto Entries = EntriesOf(World, [&] {
            Step % 3 == 0   ? StreamTo(World, {X, Y})
            : Step % 3 == 1 ? Apply(World, Hard(Raise(X, Y, 2, 3000)))
                            : void(Insert(World, With(Plate(Step, X, Y, 3, 3, 90'000), &FFeature::BatterReach_mm, 0)));
        });
        for (const FGroundChange& Entry : Entries) {
            EXPECT_TRUE(Step % 3 != 0 || Entry.Levels < FarLevelBit(kCoarsestLevel));
            Refresh(Mirror, Entry.EditTiles, Entry.Levels);
        }
        decltype(Mirror) Whole;
        Refresh(Whole, Map, kFarAllLevels);
        ASSERT_TRUE(Mirror == Whole) << Step;
    }
}

TEST_F(Stream, QueriesAgreeAndLeaveNoCrackWhereLevelsMeet) {
    Land(Read({{1, 0}, 0}));
    Land(Read({{2, 0}, 3}));
    const FGroundQuery Query = World.Query();
    for (const double Border : {256, 512, 768}) {
        for (int Step = 0; Step < 150; ++Step) {
            const double Y = 30 + Step * 1.7;
            double West = 0, East = 0;
            FGroundHit Hit;
            ASSERT_TRUE(Query.HeightAt({Border - 1e-6, Y}, West) && Query.HeightAt({Border + 1e-6, Y}, East));
            ASSERT_NEAR(West, East, 1e-3) << Border << ", " << Y;
            ASSERT_TRUE(Query.Raycast({Border - 9.3, Y, 50}, {1, 0.2, -5}, 1000, Hit));
            ASSERT_TRUE(Query.HeightAt({Hit.Position.X, Hit.Position.Y}, West));
            ASSERT_NEAR(Hit.Position.Z, West, 1e-3);
            FGroundHit Swept;
            ASSERT_TRUE(Query.SweepSphere({Border - 9.3, Y, 50}, {1, 0.2, -5}, 1000, 0, Swept));
            ASSERT_NEAR(Swept.Distance, Hit.Distance, 1e-5);
        }
    }
}

TEST_F(Stream, AHeightRangeHoldsTheTrueOneAtEveryLevel) {
    for (FTerrainWorld* Each : {&Resident, &World}) {
        Apply(*Each, Hard(Raise(777, 333, 2, -40'000)));
        Insert(*Each, Plate(1, 1100, 85, 2, 2, 60'000));
    }
    StreamNothing(World);
    for (const bool bSomeAreFine : {false, true}) {
        if (bSomeAreFine) {
            StreamTo(World, {100, 100}, 64);
        }
        std::mt19937 Random(3);
        for (int Step = 0; Step < 2000; ++Step) {
            const auto Below = [&](uint32_t Count) { return uint32_t(Random() % Count); };
            const uint32_t Most = Step % 2 == 0 ? 20 : 500, Width = 1 + Below(Most), Height = 1 + Below(Most);
            const FGroundRect Posts{int32_t(Below(kCellsX + 2 - Width)), int32_t(Below(kCellsY + 2 - Height)), Width,
                                    Height};
            FGroundHeightRange True, Found;
            ASSERT_EQ(Resident.Query().HeightRange(Posts, True), kOk);
            ASSERT_EQ(World.Query().HeightRange(Posts, Found), kOk);
            ASSERT_TRUE(Found.Min_mm <= True.Min_mm && True.Max_mm <= Found.Max_mm) << Step;
            if (bSomeAreFine && Posts.X + Width <= 256 && Posts.Y + Height <= 256) {
                ASSERT_TRUE(Found.Min_mm == True.Min_mm && True.Max_mm == Found.Max_mm) << Step;
            }
        }
    }
}

TEST_F(Stream, ALoadDuringTheReadsLeavesNoPointOnCoarseGround) {
    Apply(Resident, Raise(100, 100, 5, 700));
    const FBytes Saved = SaveOf(Resident.Query());
    std::function<void()> LoadSave = [&] { EXPECT_EQ(Load(World, Saved), kOk); };
    const auto Progress = [](void* Call, uint64_t, uint64_t) {
        (*static_cast<std::function<void()>*>(Call))();
        return true;
    };
    const FWorldXY Player{100, 100};
    ASSERT_EQ(World.Stream(&Player, 1, {32}, Progress, &LoadSave), kOk);
    EXPECT_EQ(DetailAt(World, 100, 100), 0);
    EXPECT_EQ(PostAt(World, 100, 100), PostAt(Resident, 100, 100));
}

TEST_F(StreamWide, EachPointGetsItsOwnPageBeforeAnyGetsMore) {
    std::vector<FWorldXY> Points(20);
    for (int Index = 0; Index < 20; ++Index) {
        Apply(World, Dig(4000 + Index));
        Points[Index] = Middle(Index * 131);
    }
    ASSERT_EQ(World.Stream(Points.data(), Points.size(), {.BudgetBytes = size_t{20} * 305'000}), kOk);
    EXPECT_TRUE(std::ranges::all_of(Points, [&](FWorldXY Point) { return DetailAt(World, Point.X, Point.Y) == 0; }));
    EXPECT_EQ(FinePages(), 20);
}

TEST_F(StreamWide, PagesThatOthersDigAreReadOnceAndGoWhenTheyStop) {
    const FWorldXY Player = Middle(4095);
    int Reads = 0;
    for (int Frame = 0; Frame < 4; ++Frame) {
        ASSERT_EQ(World.Stream(&Player, 1), kOk);
        for (int Other = 0; Other < 63; ++Other) {
            // On a corner, where a step needs four pages.
            const FWorldXY Place = Middle(Other / 21 * 192 + Other % 21 * 3);
            Apply(World, Raise(Place.X + 128, Place.Y + 128, 3, -50));
        }
        Reads = Frame == 0 ? Archive.Reads.load() : Reads;
    }
    EXPECT_EQ(Archive.Reads, Reads);
    for (int Frame = 0; Frame <= 256; ++Frame) {
        ASSERT_EQ(World.Stream(nullptr, 0), kOk);
    }
    EXPECT_EQ(FinePages(), 0);
}

TEST_F(StreamWide, EditedPagesAreBoundedOnAHostThatNeverSetsInterest) {
    for (int Page = 0; Page < 400; ++Page) {
        Apply(World, Dig(Page));
    }
    EXPECT_LE(FinePages(), 276);
    EXPECT_TRUE(IsFine(399) && IsFine(200) && !IsFine(0));
    EXPECT_EQ(PostAt(World, 128, 128), -100);
}

TEST_F(StreamWide, TheLeastRecentlyEditedPageGoesFirstAndARefusalEvictsNothing) {
    LeaveRoomForThreeEditedPages();
    for (const int Page : {0, 1, 2, 0}) {
        Apply(World, Dig(Page));
    }
    const uint64_t Revision = World.Query().Revision();
    FGroundReport Report;
    ASSERT_EQ(World.PreviewBrush(Dig(9), nullptr, Report), ESculptRefusal::None);
    ASSERT_EQ(World.PreviewBrush(Dig(1), nullptr, Report), ESculptRefusal::None);
    Archive.ReadsLeft = 0;
    ASSERT_EQ(World.ApplyBrush(Dig(8)), ESculptRefusal::PageUnreadable);
    Archive.ReadsLeft = INT32_MAX;
    EXPECT_EQ(World.Query().Revision(), Revision);

    const auto Entries = EntriesOf(World, Dig(3));
    ASSERT_EQ(Entries.size(), 3U);
    EXPECT_TRUE(Entries[0].Cause == EChangeCause::Stream && Entries[1].Cause == EChangeCause::Residency &&
                Entries[2].Cause == EChangeCause::Sculpt);
    EXPECT_TRUE(IsFine(0) && !IsFine(1) && IsFine(2) && IsFine(3));
}

TEST_F(StreamWide, AnEditsOwnHeightsCountAgainstTheBudget) {
    LeaveRoomForThreeEditedPages();
    for (const int Page : {0, 2, 4}) {
        Apply(World, Raise(Middle(Page).X, Middle(Page).Y, 90, -900));
    }
    LeaveRoomForThreeEditedPages();
    EXPECT_EQ(FinePages(), 2);
}

TEST_F(StreamWide, AnEditLargerThanTheBudgetKeepsItsPagesUntilTheNext) {
    LeaveRoomForThreeEditedPages();
    const FSculptCommand Batch[] = {Dig(0), Dig(1), Dig(2), Dig(3), Dig(4), Dig(5)};
    ASSERT_EQ(World.ApplyBrushes(Batch, 6), 6U);
    EXPECT_EQ(FinePages(), 6);
    Apply(World, Dig(5));
    EXPECT_EQ(FinePages(), 3);

    // One that the host fetches for, a page a frame.
    const FSculptCommand Wide = Raise(5000, 5000, 300, -100);
    FGroundPageRequest Request;
    for (int Frame = 0; World.OverlaysFor(Wide, nullptr, &Request, 1) > 0; ++Frame) {
        ASSERT_LT(Frame, 16);
        FGroundOverlay Overlay;
        ASSERT_EQ(World.Query().ReadOverlay(Request, Overlay), kOk);
        ASSERT_EQ(World.Land(&Overlay, 1), kOk);
        LeaveRoomForThreeEditedPages();
    }
    Archive.ReadsLeft = 0;
    Apply(World, Wide);
}

#ifdef __GLIBC__
TEST_F(StreamWide, FeaturesThatAreLeftBehindDoNotGrowTheProcess) {
    if (!CanMeasureResident()) {
        GTEST_SKIP() << "a sanitizer has replaced the allocator";
    }
    malloc_trim(0);
    const int64_t Before = ResidentMiB();
    const FWorldXY Player = Middle(0);
    for (int Index = 0; Index < 64; ++Index) {
        const FWorldXY Place = Middle(Index / 8 * 512 + Index % 8 * 8 + 260);
        Insert(World, Plate(Index + 1, Place.X, Place.Y, 400, 400, 1000));
        ASSERT_EQ(World.Stream(&Player, 1, {.BudgetBytes = size_t{16} << 20}), kOk);
    }
    EXPECT_LT(ResidentMiB() - Before, 64);
}
#endif

} // namespace
