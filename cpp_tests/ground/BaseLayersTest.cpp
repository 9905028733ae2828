// Classes, holes and paint that are authored into a base from arrays.
#include "../support/Support.h"
#include "Native/TerrainBase.h"

#include <numeric>

using namespace Support;

namespace {

using FBytes = std::vector<uint8_t>;

// It ends inside a tile both ways.
const FTerrainGrid Grid = GridOf(70, 45);
const FGroundRect Cells{0, 0, 70, 45}, Posts{0, 0, 71, 46};

FBytes Table(const FGroundRect& Rect, const std::function<uint32_t(uint32_t X, uint32_t Y)>& ValueOf) {
    FBytes Values;
    for (uint32_t Index = 0; Index < Rect.Width * Rect.Height; ++Index) {
        Values.push_back(static_cast<uint8_t>(ValueOf(Index % Rect.Width, Index / Rect.Width)));
    }
    return Values;
}

FBytes Filled(const FGroundRect& Rect, uint8_t Value) { return FBytes(size_t{Rect.Width} * Rect.Height, Value); }

FTerrainWorld Authored(const FTerrainBaseLayers& Layers) {
    FTerrainWorld World;
    EXPECT_EQ(CreateAuthoredWorld(Grid, nullptr, Layers, World), ETerrainStatus::Ok) << LastTerrainError();
    return World;
}

FBytes PaintOf(const FTerrainWorld& World, uint8_t Layer) {
    FBytes Weights = Filled(Posts, 0);
    EXPECT_EQ(World.Query().CopyPaint(Posts, Layer, Weights.data()), ETerrainStatus::Ok);
    return Weights;
}

/// The weights of layers 0 to 2 when each is given one weight everywhere, or is left out for -1.
std::array<int, 3> Blend(const std::array<int, 3>& Given) {
    std::array<FBytes, 3> Weights;
    FTerrainBaseLayers Layers;
    for (size_t Layer = 0; Layer < 3; ++Layer) {
        Weights[Layer] = Filled(Posts, static_cast<uint8_t>(Given[Layer]));
        Layers.Paint[Layer] = Given[Layer] < 0 ? nullptr : Weights[Layer].data();
    }
    const FTerrainWorld World = Authored(Layers);
    return {PaintOf(World, 0).back(), PaintOf(World, 1).back(), PaintOf(World, 2).back()};
}

} // namespace

TEST(BaseLayers, ClassesAndHolesLandOnTheirCells) {
    const auto ClassOf = [](uint32_t X, uint32_t Y) { return (X / 3 + Y) % kHoleClass; };
    const auto IsHole = [](uint32_t X, uint32_t Y) { return X % 31 == 1 && Y % 11 == 0; };
    const FBytes Classes = Table(Cells, ClassOf), Holes = Table(Cells, IsHole);
    const FGroundQuery Query = Authored({Classes.data(), Holes.data(), {}}).Query();
    FBytes Found = Filled(Cells, 0);
    ASSERT_EQ(Query.CopyClasses(Cells, Found.data()), ETerrainStatus::Ok);
    EXPECT_EQ(Found, Table(Cells, [&](uint32_t X, uint32_t Y) { return IsHole(X, Y) ? kHoleClass : ClassOf(X, Y); }));
    double Metres = 0;
    EXPECT_FALSE(Query.HeightAt({32.5, 44.5}, Metres));
    EXPECT_TRUE(Query.HeightAt({33.5, 44.5}, Metres));
}

TEST(BaseLayers, PaintLandsOnItsPostsInEveryTileThatHoldsThem) {
    const FBytes Weights = Table(Posts, [](uint32_t X, uint32_t Y) { return X * 7 + Y * 3; });
    FTerrainBaseLayers Layers;
    Layers.Paint[15] = Weights.data();
    EXPECT_EQ(PaintOf(Authored(Layers), 15), Weights);

    // A brush that fills the layer changes any tile whose copy of a border post was missed.
    const FBytes Full = Filled(Posts, 255);
    Layers.Paint[15] = Full.data();
    FTerrainWorld World = Authored(Layers);
    const uint64_t Before = World.StateHash();
    Apply(World, Hard(Paint(35, 22, 100, 15)));
    EXPECT_EQ(World.StateHash(), Before);
}

TEST(BaseLayers, WeightsAlwaysSumToFull) {
    using FWeights = std::array<int, 3>;
    EXPECT_EQ(Blend({-1, 100, 50}), (FWeights{105, 100, 50}));
    EXPECT_EQ(Blend({-1, 200, 100}), (FWeights{0, 170, 85}));
    EXPECT_EQ(Blend({10, 0, 20}), (FWeights{85, 0, 170}));
    EXPECT_EQ(Blend({255, 255, 255}), (FWeights{85, 85, 85}));
    EXPECT_EQ(Blend({0, 0, 0}), (FWeights{255, 0, 0}));
    for (int Weight = 1; Weight < 256; Weight += 7) {
        const FWeights Blended = Blend({0, Weight, 255 - Weight / 2});
        EXPECT_EQ(std::accumulate(Blended.begin(), Blended.end(), 0), 255);
        EXPECT_EQ(Blended[0], 0);
    }
}

TEST(BaseLayers, TheyAreNoEditButArePartOfTheBase) {
    const FBytes Zeros = Filled(Posts, 0), Twos = Filled(Posts, 2);
    const uint64_t Bare = MakeWorld(Grid).StateHash();
    EXPECT_EQ(Authored({Zeros.data(), Zeros.data(), {nullptr, Zeros.data()}}).StateHash(), Bare);

    const FTerrainWorld World = Authored({Twos.data(), nullptr, {}});
    EXPECT_EQ(World.Query().Revision(), 0U);
    FTerrainWorld Edited = MakeWorld(Grid);
    Apply(Edited, Hard(SetClass(35, 22, 100, 2)));
    EXPECT_NE(World.StateHash(), Bare);
    EXPECT_NE(World.StateHash(), Edited.StateHash());
}

TEST(BaseLayers, AnUnknownClassIsRefusedAndTheOldWorldStays) {
    const FBytes Classes = Table(Cells, [](uint32_t X, uint32_t Y) { return X == 69 && Y == 44 ? 200 : 1; });
    FTerrainWorld World = MakeWorld(Grid, Rough);
    const uint64_t Before = World.StateHash();
    EXPECT_EQ(CreateAuthoredWorld(Grid, nullptr, {Classes.data(), nullptr, {}}, World), ETerrainStatus::OutOfRange);
    EXPECT_TRUE(LastErrorHas("cell (69, 44) has class 200"));
    EXPECT_EQ(World.StateHash(), Before);
}
