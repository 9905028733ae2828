// Files of format 1, which every later version must open. Never write them again: add new ones beside them.
#include "../frozen/Matches.h"
#include "StorageSupport.h"

#include "Native/Heightmap.h"
#include "Native/SculptReplication.h"

#include <map>

using namespace Support;

namespace {

struct Frozen : testing::Test {
    const std::filesystem::path Folder = std::filesystem::path(__FILE__).parent_path() / "../frozen";
    FArchive Archive{ReadFile(Folder / "format1.pack")};
    FTerrainWorld Packed = Archive.Open(), InMemory = AuthoredWorld(300, 40);
    /// What the world that wrote the files held.
    std::map<std::string, uint64_t> Recorded;

    void SetUp() override {
        std::ifstream Values(Folder / "format1.txt");
        for (std::string Name; Values >> Name;) {
            Values >> Recorded[Name];
        }
    }
};

TEST_F(Frozen, ASaveOfAnImportedMapOpensOnKeptSamplesAndOtherwiseSaysHow) {
    const auto Tile = Folder / "21e30c1/N60E010.hgt", Save = Folder / "21e30c1/N60E010.save";
    FTerrainWorld TrueSize, Kept;
    ASSERT_EQ(ImportHeightmap(Tile.c_str(), {}, TrueSize), kOk) << LastTerrainError();
    EXPECT_EQ(TrueSize.Load(Save.c_str()), ETerrainStatus::OtherBase);
    EXPECT_TRUE(LastErrorHas("bKeepSamples"));

    ASSERT_EQ(ImportHeightmap(Tile.c_str(), {.bKeepSamples = true}, Kept), kOk) << LastTerrainError();
    ASSERT_EQ(Kept.Load(Save.c_str()), kOk) << LastTerrainError();
    EXPECT_EQ(PostAt(Kept, 0, 0), 195'000);
    EXPECT_EQ(Kept.StateHash(), 0x4E8B847C341092DEU);
}

TEST_F(Frozen, APackOfFormatOneGivesItsGroundAtEveryLevel) {
    EXPECT_EQ(Packed.StateHash(), Recorded.at("base_hash"));
    for (uint8_t Level = kCoarsestLevel; Level-- > 0;) {
        FGroundOverlay Overlays[2];
        ASSERT_EQ(Packed.Query().ReadOverlay({{0, 0}, Level}, Overlays[0]), kOk) << LastTerrainError();
        ASSERT_EQ(Packed.Query().ReadOverlay({{1, 0}, Level}, Overlays[1]), kOk) << LastTerrainError();
        ASSERT_EQ(Packed.Land(Overlays, 2), kOk);
        for (int32_t X = 0; X <= 300; X += 1 << Level) {
            ASSERT_EQ(PostAt(Packed, X, 1 << Level), PostAt(InMemory, X, 1 << Level));
            ASSERT_EQ(WeightAt(Packed, X, 1 << Level, 2), WeightAt(InMemory, X, 1 << Level, 2));
        }
    }
    EXPECT_EQ(ContentOf(Packed.Query()), Recorded.at("base_content"));
}

TEST_F(Frozen, ASaveOfFormatOneLoadsInMemoryAndOnAPack) {
    const FBytes Bytes = ReadFile(Folder / "format1.save");
    for (FTerrainWorld* World : {&InMemory, &Packed}) {
        FTerrainLoad How;
        ASSERT_EQ(World->Load(Bytes.data(), Bytes.size(), How), kOk) << LastTerrainError();
        StreamEverything(*World);
        EXPECT_EQ(World->StateHash(), Recorded.at("saved_hash"));
        EXPECT_EQ(How.Seq, Recorded.at("saved_seq"));
        EXPECT_EQ(World->Query().FeaturesIn({0, 0}, {300, 40}, nullptr, 0), Recorded.at("saved_features"));
        // The surface that features compose may be improved. This is what 21e30c1 finds beneath them.
        for (const uint64_t Id : {1, 2, 3}) {
            Commit(*World, EFeatureOpKind::Remove, {Id});
        }
        EXPECT_EQ(ContentOf(World->Query()), 15'816'828'883'895'599'148U);
    }
}

/// A map, and whether its world is on the frozen pack or in memory.
struct ReleasedFiles : testing::TestWithParam<std::tuple<FrozenMatches::FMap, bool>> {
    const FrozenMatches::FMap Map = std::get<0>(GetParam());
    FTerrainWorld World;

    void SetUp() override {
        if (std::get<1>(GetParam())) {
            ASSERT_EQ(OpenPackedWorld(PathOf(".pack").c_str(), World), kOk) << LastTerrainError();
        } else {
            World = FrozenMatches::MakeBase(Map.Grid);
        }
    }

    std::string PathOf(const std::string& Ending) const {
        return (std::filesystem::path(__FILE__).parent_path() / "../frozen" / "21e30c1" / (Map.Name + Ending)).string();
    }

    void Recover(const std::string& From, bool bReplay) {
        FrozenMatches::RegisterUsedMask(World);
        FSculptReplayer Replayer;
        ASSERT_EQ(FSculptReplayer::Create(World, Replayer), kOk);
        ASSERT_EQ(Replayer.Join(PathOf(From + ".checkpoint").c_str()), kOk) << LastTerrainError();
        if (bReplay) {
            ASSERT_EQ(Replayer.ReplayFile(PathOf(".records").c_str()), kOk) << LastTerrainError();
        }
    }

    void ExpectStateAt(const std::string& When) {
        StreamEverything(World);
        const FBytes Recorded = ReadFile(PathOf(When + ".txt"));
        EXPECT_EQ(FrozenMatches::TakeApart(World), std::string(Recorded.begin(), Recorded.end()));
    }
};

INSTANTIATE_TEST_SUITE_P(, ReleasedFiles, testing::Combine(testing::ValuesIn(FrozenMatches::kMaps), testing::Bool()),
                         [](const auto& Info) {
                             return std::string(std::get<0>(Info.param).Name) +
                                    (std::get<1>(Info.param) ? "OnItsPack" : "InMemory");
                         });

TEST_P(ReleasedFiles, TheBaseIsTheSame) { ExpectStateAt("-start"); }

TEST_P(ReleasedFiles, TheSaveLoads) {
    ASSERT_EQ(World.Load(PathOf("-end.save").c_str()), kOk) << LastTerrainError();
    ExpectStateAt("-end");
}

TEST_P(ReleasedFiles, TheCheckpointLoadsWithNoMasks) {
    ASSERT_EQ(World.Load(PathOf("-middle.checkpoint").c_str()), kOk) << LastTerrainError();
    ExpectStateAt("-middle");
}

TEST_P(ReleasedFiles, TheCheckpointJoins) {
    Recover("-middle", false);
    ExpectStateAt("-middle");
}

TEST_P(ReleasedFiles, TheRecordsReplayFromTheStart) {
    Recover("-start", true);
    ExpectStateAt("-end");
}

TEST_P(ReleasedFiles, TheRecordsReplayFromTheMiddle) {
    Recover("-middle", true);
    ExpectStateAt("-end");
}

} // namespace
