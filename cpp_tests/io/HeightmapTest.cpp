// Heightmap files through the C++ header. The formats themselves are tested in tests/heightmap.
#include "Native/Heightmap.h"
#include "StorageSupport.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

using namespace Support;

namespace {

class Heightmap : public testing::Test {
protected:
    void SetUp() override { std::filesystem::create_directories(Folder); }
    void TearDown() override { std::filesystem::remove_all(Folder); }

    std::string PathOf(const char* Name) const { return Folder + "/" + Name; }

    std::string WriteRaw(const char* Name, const std::vector<uint16_t>& Samples) const {
        std::ofstream File(PathOf(Name), std::ios::binary);
        File.write(reinterpret_cast<const char*>(Samples.data()), static_cast<std::streamsize>(Samples.size() * 2));
        return PathOf(Name);
    }

    const std::string Folder =
        testing::TempDir() + "orrery-" + testing::UnitTest::GetInstance()->current_test_info()->name();
    FTerrainWorld World;
    FHeightmapImport Options;
    FHeightmapInfo Info;
};

} // namespace

TEST_F(Heightmap, EachPresetPutsSamplesWhereItsEngineDoes) {
    const std::string Path = WriteRaw("map.R16", {0, 32768, 65535, 0});
    const auto HeightsUnder = [&](const FHeightmapScale& Scale) {
        Options.Scale = Scale;
        EXPECT_EQ(ImportHeightmap(Path.c_str(), Options, World), ETerrainStatus::Ok) << LastTerrainError();
        return AllPosts(World);
    };
    EXPECT_EQ(HeightsUnder(HeightmapRange(0, 1000)), (std::vector{0, 500'008, 1'000'000, 0}));
    EXPECT_EQ(HeightsUnder(HeightmapUnrealScale()), (std::vector{-256'000, 0, 255'992, -256'000}));
    EXPECT_EQ(HeightsUnder(HeightmapUnityScale(1000, 2)), (std::vector{2000, 502'008, 1'002'000, 2000}));
    EXPECT_EQ(HeightsUnder(HeightmapUnits(0.01, -1)), (std::vector{-1000, 326'680, 654'350, -1000}));
}

TEST_F(Heightmap, AStreamedWorldExportsTheSameBytesAsOneInMemory) {
    // Maps that end inside a page, and on its border.
    for (const uint32_t CellsY : {530U, 512U}) {
        FTerrainWorld Resident = AuthoredWorld(600, CellsY);
        FArchive Archive(Resident);
        FTerrainWorld Streamed = Archive.Open();
        EditEveryLayer(Resident, 500, 256);
        ASSERT_EQ(Load(Streamed, SaveOf(Resident.Query())), kOk);
        StreamTo(Streamed, {5, 5});
        FHeightmapExported Written;
        for (const char* Name : {"map.png", "map.r16", "map.tif"}) {
            const std::string Path = PathOf(Name);
            ASSERT_EQ(ExportHeightmap(Resident.Query(), Path.c_str(), Written), kOk);
            const FBytes Expected = ReadFile(Path);
            ASSERT_EQ(ExportHeightmap(Streamed.Query(), Path.c_str(), Written), kOk) << LastTerrainError();
            EXPECT_TRUE(ReadFile(Path) == Expected) << Name;

            Archive.ReadsLeft = 3;
            EXPECT_EQ(ExportHeightmap(Streamed.Query(), Path.c_str(), Written), ETerrainStatus::Io);
            EXPECT_TRUE(ReadFile(Path) == Expected) << Name;
            Archive.ReadsLeft = INT32_MAX;
        }
    }
}

TEST_F(Heightmap, EditedGroundComesBackFromEachExport) {
    FTerrainWorld Edited = MakeWorld(GridOf(100, 37), Rough);
    Apply(Edited, Raise(40, 20, 15, 9000));
    for (const char* Name : {"Höhe.png", "地形.r16", "map.TIF"}) {
        FHeightmapExported Written;
        ASSERT_EQ(ExportHeightmap(Edited.Query(), PathOf(Name).c_str(), Written), ETerrainStatus::Ok);
        Options.Scale = Written.Scale;
        Options.Raw.Width = Written.Width;
        Options.Raw.Height = Written.Height;
        ASSERT_EQ(ImportHeightmap(PathOf(Name).c_str(), Options, World, &Info), ETerrainStatus::Ok);
        EXPECT_EQ(Info.Width, 101U);
        EXPECT_EQ(AllPosts(World), AllPosts(Edited)) << Name;
    }
}

TEST_F(Heightmap, ARectangleOfAStreamedWorldIsExportedFlippedWithItsOwnScale) {
    FTerrainWorld Resident = AuthoredWorld(600, 512);
    FArchive Archive(Resident);
    FTerrainWorld Streamed = Archive.Open();
    FHeightmapExport Export;
    Export.Posts = {250, 255, 9, 258};
    Export.bFlipRows = true;
    FHeightmapExported Written;
    const std::string Path = PathOf("part.r16");
    ASSERT_EQ(ExportHeightmap(Resident.Query(), Path.c_str(), Export, Written), kOk) << LastTerrainError();
    const FBytes Samples = ReadFile(Path), Sidecar = ReadFile(PathOf("part.json"));
    ASSERT_EQ(ExportHeightmap(Streamed.Query(), Path.c_str(), Export, Written), kOk) << LastTerrainError();
    EXPECT_TRUE(ReadFile(Path) == Samples && ReadFile(PathOf("part.json")) == Sidecar);

    ASSERT_EQ(ImportHeightmap(Path.c_str(), Options, World), kOk) << LastTerrainError();
    const std::vector<int32_t> Part = AllPosts(World), Whole = AllPosts(Resident);
    ASSERT_EQ(Part.size(), size_t{9} * 258);
    for (size_t Post = 0; Post < Part.size(); ++Post) {
        ASSERT_NEAR(Part[Post], Whole[(512 - Post / 9) * 601 + 250 + Post % 9], Written.StepMetres * 500);
    }

    Export.Posts.Height = 259;
    EXPECT_EQ(ExportHeightmap(Resident.Query(), Path.c_str(), Export, Written), ETerrainStatus::OutOfRange);
    EXPECT_EQ(ExportHeightmap(Resident.Query(), Path.c_str(), Written, {}), kOk);
    EXPECT_EQ(ExportHeightmap(Resident.Query(), Path.c_str(), Written, HeightmapRange(-900, 900)), kOk);
    EXPECT_EQ(Written.Scale.HighMetres, 900);
}

TEST_F(Heightmap, LayersComeFromFilesAndArraysAndAreNoEdit) {
    const std::string Map = WriteRaw("map.r16", std::vector<uint16_t>(9)),
                      Holes = WriteRaw("holes.r16", {0, 65535, 0, 0});
    FHeightmapLayerFile File;
    File.Utf8Path = Holes.c_str();
    File.Layer.Kind = EHeightmapLayerKind::Holes;
    std::array<uint8_t, 4> Classes{1, 2, 3, 4};
    const FHeightmapLayers Layers{&File, 1, {Classes.data(), nullptr, {}}};
    ASSERT_EQ(ImportHeightmap(Map.c_str(), Options, Layers, {}, World), ETerrainStatus::Ok) << LastTerrainError();
    ASSERT_EQ(World.Query().CopyClasses({0, 0, 2, 2}, Classes.data()), ETerrainStatus::Ok);
    EXPECT_EQ(Classes, (std::array<uint8_t, 4>{1, kHoleClass, 3, 4}));
    EXPECT_EQ(World.Query().Revision(), 0U);
}

TEST_F(Heightmap, ArraysOfTheFilesSizeFollowAResampledAndFlippedMap) {
    const std::string Path = PathOf("map.asc");
    std::ofstream(Path) << "ncols 3 nrows 3 xllcorner 0 yllcorner 0 cellsize 10\n1 1 1\n2 2 2\n3 3 3\n";
    const uint8_t Classes[] = {1, 2, 3, 4};
    Options.Spacing_mm = 1000;
    Options.bFlipRows = true;
    ASSERT_EQ(ImportHeightmap(Path.c_str(), Options, {.Arrays = {.Classes = Classes}}, {}, World, &Info), kOk)
        << LastTerrainError();
    EXPECT_TRUE(Info.Width == 3 && Info.CellsX == 20 && Info.bResampled && Info.bRowsReversed);
    EXPECT_EQ(PostAt(World, 7, 5), 2500);
    uint8_t Middle[4] = {};
    ASSERT_EQ(World.Query().CopyClasses({9, 9, 2, 2}, Middle), kOk);
    EXPECT_EQ(std::vector<int>(Middle, Middle + 4), (std::vector{3, 4, 1, 2}));
}

TEST_F(Heightmap, ARefusedOrCancelledImportChangesNothing) {
    World = MakeWorld(GridOf(8, 8), Rough);
    const uint64_t Before = World.StateHash();
    EXPECT_EQ(ImportHeightmap(WriteRaw("odd.raw", {1, 2, 3}).c_str(), Options, World, &Info),
              ETerrainStatus::InvalidArgument);
    EXPECT_TRUE(LastErrorHas("odd.raw: its size is unclear"));
    EXPECT_EQ(ImportHeightmap(nullptr, Options, World, &Info), ETerrainStatus::InvalidArgument);

    uint64_t Total = 0;
    const auto Cancel = [](void* Context, uint64_t, uint64_t Rows) {
        *static_cast<uint64_t*>(Context) = Rows;
        return false;
    };
    EXPECT_EQ(ImportHeightmap(WriteRaw("map.raw", {1, 2, 3, 4}).c_str(), Options, World, &Info, Cancel, &Total),
              ETerrainStatus::Cancelled);
    EXPECT_EQ(Total, 2U);
    EXPECT_EQ(World.StateHash(), Before);
    EXPECT_EQ(Info.Width, 0U);

    FHeightmapExported Written;
    EXPECT_EQ(ExportHeightmap(FGroundQuery(), PathOf("a.png").c_str(), Written), ETerrainStatus::EmptyObject);
}

TEST_F(Heightmap, AMaskFromAFileHasTheIdOfItsSamples) {
    const std::vector<uint16_t> Samples{0, 1, 40'000, 65'535};
    FHeightmapMask Mask;
    FBrushMaskRegistry Masks;
    EXPECT_EQ(Mask.RegisterIn(Masks), 0U);
    ASSERT_EQ(FHeightmapMask::Load(WriteRaw("mask.r16", Samples).c_str(), Mask), ETerrainStatus::Ok);
    EXPECT_EQ(FHeightmapMask::Load(PathOf("missing.png").c_str(), Mask), ETerrainStatus::Io);
    const uint64_t Id = Mask.RegisterIn(Masks);
    EXPECT_TRUE(Masks.Contains(Id));
    EXPECT_EQ(Id, FBrushMaskRegistry().Register(Samples.data(), 2, 2));
}

TEST_F(Heightmap, AnSrtmTileReportsItsVoidsAndCanMakeThemHoles) {
    const char* Data = std::getenv("ORRERY_TEST_DATA");
    if (Data == nullptr) {
        GTEST_SKIP() << "ORRERY_TEST_DATA is unset";
    }
    const std::string Path = std::string(Data) + "/heightmaps/N42E001.hgt";
    ASSERT_EQ(ReadHeightmapInfo(Path.c_str(), Options, Info), ETerrainStatus::Ok) << LastTerrainError();
    EXPECT_EQ(Info.Voids, 7652U);
    EXPECT_EQ(Info.MaxMetres, 3100);

    Options.bKeepSamples = true;
    Options.Spacing_mm = 1000;
    Options.Voids = EHeightmapVoids::Holes;
    ASSERT_EQ(ImportHeightmap(Path.c_str(), Options, World), ETerrainStatus::Ok);
    double Metres = 0;
    EXPECT_FALSE(World.Query().HeightAt({114.5, 92.5}, Metres));
    EXPECT_TRUE(World.Query().HeightAt({400, 300}, Metres));
    EXPECT_EQ(Metres, 1950);
}
