// Files of format 1, which every later version must open. Never write them again: add new ones beside them.
#include "StorageSupport.h"

#include <map>

using namespace Support;

namespace {

struct Frozen : testing::Test {
    const std::filesystem::path Folder = std::filesystem::path(__FILE__).parent_path() / "frozen";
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
        EXPECT_EQ(ContentOf(World->Query()), Recorded.at("saved_content"));
        EXPECT_EQ(How.Seq, Recorded.at("saved_seq"));
        EXPECT_EQ(World->Query().FeaturesIn({0, 0}, {300, 40}, nullptr, 0), Recorded.at("saved_features"));
    }
}

} // namespace
