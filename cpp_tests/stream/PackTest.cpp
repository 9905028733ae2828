// Packs: baking them, opening them, and what is refused.
#include "../io/StorageSupport.h"

#include <thread>

using namespace Support;

namespace {

struct Pack : testing::Test {
    FScratchFolder Folder;
    const std::string Path = Folder / "world.pack";
    FTerrainPackWriter Writer;
    FTerrainWorld World;

    ETerrainStatus AddAuthored(const FTerrainGrid& Grid, int32_t X, int32_t Y) {
        const auto Cells = [](uint32_t All, int32_t Page) { return std::min(kPageCells, All - Page * kPageCells); };
        const FAuthored Piece({X * 256, Y * 256, Cells(Grid.CellsX, X), Cells(Grid.CellsY, Y)});
        const FTerrainBaseLayers Layers = Piece.Layers();
        return Writer.AddPage({X, Y}, Piece.Heights_mm.data(), &Layers);
    }
};

TEST_F(Pack, PiecesInAnyOrderGiveTheGroundAndHashOfTheSameMapInMemory) {
    // Maps that end on a page's border, on a tile's, inside a tile, and one cell into a page.
    for (const FTerrainGrid& Grid : {GridOf(512, 256), GridOf(288, 64), GridOf(530, 301), GridOf(257, 1)}) {
        ASSERT_EQ(FTerrainPackWriter::Create(Grid, Path.c_str(), Writer), kOk);
        for (int32_t X = int32_t(Grid.CellsX - 1) / 256; X >= 0; --X) {
            for (int32_t Y = int32_t(Grid.CellsY - 1) / 256; Y >= 0; --Y) {
                ASSERT_EQ(AddAuthored(Grid, X, Y), kOk) << LastTerrainError();
            }
        }
        ASSERT_EQ(Writer.Finish(), kOk);
        ASSERT_EQ(OpenPackedWorld(Path.c_str(), World), kOk) << LastTerrainError();
        const FTerrainWorld InMemory = AuthoredWorld(Grid.CellsX, Grid.CellsY);
        EXPECT_EQ(World.StateHash(), InMemory.StateHash());
        EXPECT_EQ(DetailAt(World, 0, 0), kCoarsestLevel);
        EXPECT_EQ(PostAt(World, Grid.CellsX, Grid.CellsY), PostAt(InMemory, Grid.CellsX, Grid.CellsY));
        StreamEverything(World);
        EXPECT_EQ(World.StateHash(), InMemory.StateHash());
        EXPECT_EQ(ContentOf(World.Query()), ContentOf(InMemory.Query()));
        World = {};
    }
}

TEST_F(Pack, PaintOnLevelGroundReachesTheRimAtEveryLevel) {
    const FBytes Full(size_t{65} * 65, 255);
    FTerrainBaseLayers Layers;
    Layers.Paint[1] = Full.data();
    ASSERT_EQ(CreateAuthoredWorld(GridOf(64, 64), nullptr, Layers, World), kOk);
    FArchive Archive(World);
    FTerrainWorld Streamed = Archive.Open();
    EXPECT_EQ(WeightAt(Streamed, 64, 64, 1), 255);
    StreamEverything(Streamed);
    EXPECT_EQ(ContentOf(Streamed.Query()), ContentOf(World.Query()));
}

TEST_F(Pack, AWriterNamesWhatIsWrongAndCarriesOn) {
    const FTerrainGrid Grid = GridOf(768, 256);
    ASSERT_EQ(FTerrainPackWriter::Create(Grid, Path.c_str(), Writer), kOk);
    ASSERT_EQ(AddAuthored(Grid, 2, 0), kOk);
    EXPECT_EQ(AddAuthored(Grid, 2, 0), ETerrainStatus::InvalidArgument);
    EXPECT_TRUE(LastErrorHas("given twice"));
    const std::vector<int32_t> Flat(size_t{257} * 257);
    EXPECT_EQ(Writer.AddPage({3, 0}, Flat.data()), ETerrainStatus::OutOfRange);
    EXPECT_EQ(Writer.AddPage({1, 0}, Flat.data()), ETerrainStatus::InvalidArgument);
    EXPECT_TRUE(LastErrorHas("(1, 0) and (2, 0) disagree"));
    EXPECT_EQ(Writer.FillRest(0), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(Writer.Finish(), ETerrainStatus::InvalidArgument);
    EXPECT_TRUE(LastErrorHas("(0, 0) has not been added"));
    EXPECT_FALSE(std::filesystem::exists(Path));

    ASSERT_EQ(AddAuthored(Grid, 0, 0), kOk);
    ASSERT_EQ(AddAuthored(Grid, 1, 0), kOk);
    ASSERT_EQ(Writer.Finish(), kOk);
    EXPECT_EQ(std::filesystem::file_size(Path), FArchive(AuthoredWorld(768, 256)).Bytes.size());
}

TEST_F(Pack, ACancelledBakeLeavesNoFile) {
    const auto Cancel = [](void*, uint64_t, uint64_t) { return false; };
    EXPECT_EQ(BakePack(AuthoredWorld(300, 40).Query(), Path.c_str(), Cancel), ETerrainStatus::Cancelled);
    EXPECT_EQ(Folder.FileCount(), 0);
}

TEST_F(Pack, AReaderIsReleasedOnceByItsLastUserOrByAFailure) {
    struct FReader {
        FBytes Bytes;
        int Releases = 0;
    } Reader{FArchive(AuthoredWorld(260, 20)).Bytes};
    const FTerrainPackRead Read = [](void* Context, uint64_t Offset, uint8_t* To, size_t Count) {
        std::copy_n(static_cast<FReader*>(Context)->Bytes.data() + Offset, Count, To);
        return true;
    };
    const auto Release = [](void* Context) { ++static_cast<FReader*>(Context)->Releases; };
    const uint64_t Size = Reader.Bytes.size();
    ASSERT_EQ(OpenPackedWorld(Read, Release, &Reader, Size, World), kOk);
    Apply(World, Raise(9, 9, 3, 100));
    FGroundQuery Query = World.Query();
    World = {};
    EXPECT_EQ(Reader.Releases, 0);
    FGroundOverlay Overlay;
    EXPECT_EQ(Query.ReadOverlay({{1, 0}, 2}, Overlay), kOk);
    Query = {};
    EXPECT_EQ(Reader.Releases, 1);

    EXPECT_EQ(OpenPackedWorld(Read, Release, &Reader, Size - 1, World), ETerrainStatus::Corrupt);
    EXPECT_EQ(Reader.Releases, 2);
    EXPECT_EQ(OpenPackedWorld(nullptr, Release, &Reader, Size, World), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(Reader.Releases, 3);
    EXPECT_NE(OpenPackedWorld(Read, Release, &Reader, Size, World, {.VectorLevel = EVectorLevel{99}}), kOk);
    EXPECT_EQ(Reader.Releases, 4);
}

TEST_F(Pack, ThreadsReadOneFileAtOnce) {
    ASSERT_EQ(BakePack(AuthoredWorld(1024, 64).Query(), Path.c_str()), kOk);
    ASSERT_EQ(OpenPackedWorld(Path.c_str(), World), kOk);
    std::vector<std::thread> Workers(4);
    for (int32_t X = 0; X < 4; ++X) {
        Workers[X] = std::thread([X, Query = World.Query()] {
            for (int Round = 0; Round < 2000; ++Round) {
                FGroundOverlay Overlay;
                ASSERT_EQ(Query.ReadOverlay({{X, 0}, 4}, Overlay), kOk) << LastTerrainError();
            }
        });
    }
    std::ranges::for_each(Workers, &std::thread::join);
    World = {};
}

TEST_F(Pack, AStreamedWorldIsNotBakedFromItsCoarseGround) {
    FArchive Archive(AuthoredWorld(300, 40));
    EXPECT_EQ(BakePack(Archive.Open().Query(), Path.c_str()), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(Folder.FileCount(), 0);
}

TEST_F(Pack, EveryTruncationIsRefused) {
    FArchive Archive(AuthoredWorld(260, 20));
    for (size_t Size = 0; Size < Archive.Bytes.size(); ++Size) {
        ASSERT_EQ(Archive.Open(World, Size), ETerrainStatus::Corrupt) << Size;
        ASSERT_TRUE(LastErrorHas("cut short"));
    }
    Archive.Bytes[8] = 2;
    EXPECT_EQ(Archive.Open(World, Archive.Bytes.size()), ETerrainStatus::Unsupported);
    EXPECT_TRUE(LastErrorHas("format 2, newer"));
}

TEST_F(Pack, EveryChangedByteIsFoundOnOpeningOrOnReadingItsPage) {
    FArchive Archive(AuthoredWorld(20, 20));
    for (uint8_t& Byte : Archive.Bytes) {
        Byte ^= 4;
        bool bFound = Archive.Open(World, Archive.Bytes.size()) != kOk;
        for (uint8_t Level = kCoarsestLevel; Level-- > 0 && !bFound;) {
            FGroundOverlay Overlay;
            bFound = World.Query().ReadOverlay({{0, 0}, Level}, Overlay) == ETerrainStatus::Corrupt;
        }
        ASSERT_TRUE(bFound) << &Byte - Archive.Bytes.data();
        Byte ^= 4;
    }
    World = {};
}

TEST_F(Pack, TheLargestMapIsEditedStreamedAndSavedAtItsFarCorner) {
    constexpr int32_t kRim = kMaxWorldCells;
    ASSERT_EQ(FTerrainPackWriter::Create(GridOf(kRim, kRim), Path.c_str(), Writer), kOk);
    const auto Spike = Plane({0, 0, 257, 257}, [](int32_t X, int32_t Y) { return X + Y == 512 ? 9000 : 4000; });
    ASSERT_EQ(Writer.AddPage({1023, 1023}, Spike.data()), kOk);
    ASSERT_EQ(Writer.FillRest(4000), kOk);
    ASSERT_EQ(Writer.Finish(), kOk);
    EXPECT_LT(std::filesystem::file_size(Path), 20'000U);

    ASSERT_EQ(OpenPackedWorld(Path.c_str(), World), kOk) << LastTerrainError();
    Apply(World, Hard(Raise(kRim - 256, kRim - 256, 5, -5000)));
    StreamTo(World, {0, 0});
    const FBytes Saved = SaveOf(World.Query());
    const uint64_t Hash = World.StateHash();
    ASSERT_EQ(OpenPackedWorld(Path.c_str(), World), kOk);
    ASSERT_EQ(Load(World, Saved), kOk) << LastTerrainError();
    StreamTo(World, {kRim, kRim}, 512);
    EXPECT_EQ(World.StateHash(), Hash);
    EXPECT_EQ(PostAt(World, kRim - 257, kRim - 255), -1000);

    FGroundHit Hit;
    ASSERT_TRUE(World.Query().Raycast({kRim - 256.5, kRim - 256.5, 100}, {0, 0, -1}, 1000, Hit));
    EXPECT_NEAR(Hit.Position.Z, -1, 1e-6);
    std::vector<int32_t> Far(size_t{kFarTilePosts} * kFarTilePosts);
    for (uint32_t Level = 0; Level < kFarLevels; ++Level) {
        const int32_t Last = (kRim / 32 - 1) >> Level;
        ASSERT_EQ(World.Query().CopyFarTile(Level, {Last, Last}, Far.data()), kOk);
        EXPECT_EQ(Far.back(), 9000) << Level;
    }
}

} // namespace
