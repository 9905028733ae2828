// What the tests of queries share: worlds to ask, and slow, plain answers to compare with.
#pragma once

#include "Native/TerrainWorld.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace QuerySupport {

struct FDice {
    std::mt19937_64 Engine;

    explicit FDice(uint64_t Seed) : Engine(Seed) {}
    double Between(double Low, double High) { return Low + (High - Low) * double(Engine() >> 11) * 0x1p-53; }
    int32_t UpTo(uint32_t Most) { return int32_t(Engine() % (uint64_t{Most} + 1)); }
};

inline FWorldXY PlaceOf(const FTerrainGrid& Grid, double PostX, double PostY) {
    return {(Grid.OriginX_mm + PostX * Grid.Spacing_mm) / 1000, (Grid.OriginY_mm + PostY * Grid.Spacing_mm) / 1000};
}

inline FWorldXY AnyPlace(const FTerrainGrid& Grid, FDice& Dice) {
    return PlaceOf(Grid, Dice.Between(0, Grid.CellsX), Dice.Between(0, Grid.CellsY));
}

inline FGroundRect AllPosts(const FTerrainGrid& Grid) { return {0, 0, Grid.CellsX + 1, Grid.CellsY + 1}; }
inline FGroundRect AllCells(const FTerrainGrid& Grid) { return {0, 0, Grid.CellsX, Grid.CellsY}; }

inline FGroundRect AnyRectWithin(const FGroundRect& All, FDice& Dice) {
    const int32_t X = Dice.UpTo(All.Width - 1), Y = Dice.UpTo(All.Height - 1);
    return {X, Y, uint32_t(Dice.UpTo(All.Width - X - 1)) + 1, uint32_t(Dice.UpTo(All.Height - Y - 1)) + 1};
}

inline FTerrainWorld WorldOf(const FTerrainGrid& Grid, const std::function<int32_t(int32_t, int32_t)>& Height_mm) {
    std::vector<int32_t> Heights;
    for (int32_t Y = 0; Y <= int32_t(Grid.CellsY); ++Y) {
        for (int32_t X = 0; X <= int32_t(Grid.CellsX); ++X) {
            Heights.push_back(Height_mm(X, Y));
        }
    }
    FTerrainWorld World;
    EXPECT_EQ(FTerrainWorld::Create(Grid, Heights.data(), World), ETerrainStatus::Ok) << LastTerrainError();
    return World;
}

inline FTerrainWorld LevelWorld(const FTerrainGrid& Grid) {
    FTerrainWorld World;
    EXPECT_EQ(FTerrainWorld::Create(Grid, nullptr, World), ETerrainStatus::Ok) << LastTerrainError();
    return World;
}

inline int32_t Hills_mm(int32_t X, int32_t Y) {
    const uint32_t Grit = (uint32_t(X) * 2654435761U ^ uint32_t(Y) * 2246822519U) >> 23;
    return int32_t(9000 * std::sin(X * 0.05) * std::cos(Y * 0.037) + 2000 * std::sin((X + 2 * Y) * 0.21) + Grit);
}

/// Maps that end inside a tile, on a tile's border and past a page, and the smallest there is.
inline std::vector<FTerrainGrid> AwkwardGrids() {
    return {{-30'000, 7'001, 300, 100, 75}, {0, 0, 1000, 64, 96}, {5, -9, 2500, 289, 33}, {0, 0, 1000, 1, 1}};
}

inline FSculptCommand Raise(FWorldXY Centre, double RadiusMetres, int32_t Strength_mm) {
    FSculptCommand Step;
    Step.Stroke = 1;
    Step.CentreX_mm = int32_t(std::lround(Centre.X * 1000));
    Step.CentreY_mm = int32_t(std::lround(Centre.Y * 1000));
    Step.Radius_mm = uint32_t(RadiusMetres * 1000);
    Step.Strength_mm = Strength_mm;
    return Step;
}

inline FSculptCommand SetClass(FWorldXY Centre, double RadiusMetres, uint8_t Class) {
    FSculptCommand Step = Raise(Centre, RadiusMetres, 0);
    Step.Brush = EBrushKind::PaintChannel;
    Step.Falloff = EBrushFalloff::Constant;
    Step.ChannelValue = Class;
    return Step;
}

inline FSculptCommand Paint(FWorldXY Centre, double RadiusMetres, uint8_t Layer) {
    FSculptCommand Step = Raise(Centre, RadiusMetres, 0);
    Step.Brush = EBrushKind::Paint;
    Step.PaintLayer = Layer;
    return Step;
}

inline void Apply(FTerrainWorld& World, const FSculptCommand& Step) {
    ASSERT_EQ(World.ApplyBrush(Step), ESculptRefusal::None);
}

/// Raises, digs, paints and sets classes, one of which is a hole if `bHoles`.
inline void EditAtRandom(FTerrainWorld& World, FDice& Dice, int Edits, bool bHoles = true) {
    const FTerrainGrid Grid = World.Query().Grid();
    for (int Edit = 0; Edit < Edits; ++Edit) {
        const FWorldXY Centre = AnyPlace(Grid, Dice);
        const double Radius = Dice.Between(1, 14) * Grid.Spacing_mm / 1000;
        const FSculptCommand Height = Raise(Centre, Radius, int32_t(Dice.Between(-8, 8) * Grid.Spacing_mm));
        const FSculptCommand Steps[] = {Height, Height, Paint(Centre, Radius, uint8_t(Dice.UpTo(kPaintLayers - 1))),
                                        SetClass(Centre, Radius, uint8_t(Dice.UpTo(kHoleClass - 1))),
                                        SetClass(Centre, Radius / 2, kHoleClass)};
        Apply(World, Steps[Dice.UpTo(bHoles ? 4 : 3)]);
    }
}

inline FTerrainWorld EditedHills(const FTerrainGrid& Grid, FDice& Dice) {
    FTerrainWorld World = WorldOf(Grid, Hills_mm);
    EditAtRandom(World, Dice, 40);
    return World;
}

/// The Pyrenees from SRTM and a game's 16-bit map. None if ORRERY_TEST_DATA is unset.
inline std::vector<FTerrainWorld> RealWorlds() {
    std::vector<FTerrainWorld> Worlds;
    const char* Folder = std::getenv("ORRERY_TEST_DATA");
    if (Folder == nullptr) {
        return Worlds;
    }
    std::ifstream Srtm(std::string(Folder) + "/heightmaps/N42E001.hgt", std::ios::binary);
    Worlds.push_back(WorldOf({0, 0, 9000, 1200, 1200}, [&, Last = 0](int32_t, int32_t) mutable {
        const int High = Srtm.get(), Metres = int16_t(High * 256 + Srtm.get());
        return Last = Metres == INT16_MIN ? Last : Metres * 100;
    }));
    std::ifstream Game(std::string(Folder) + "/heightmaps/gameplay3d_256.r16", std::ios::binary);
    Worlds.push_back(WorldOf({-100'000, 40'000, 2000, 255, 255}, [&](int32_t, int32_t) {
        const int Low = Game.get();
        return (Game.get() * 256 + Low) * 3;
    }));
    EXPECT_TRUE(Srtm.good() && Game.good()) << "cannot read the heightmaps in " << Folder;
    return Worlds;
}

/// A whole snapshot in plain arrays.
struct FPlainGround {
    FTerrainGrid Grid;
    std::vector<int32_t> Heights_mm;
    std::vector<uint8_t> Classes;

    explicit FPlainGround(const FGroundQuery& Query)
        : Grid(Query.Grid()), Heights_mm(size_t{Grid.CellsX + 1} * (Grid.CellsY + 1)),
          Classes(size_t{Grid.CellsX} * Grid.CellsY) {
        EXPECT_EQ(Query.CopyHeights(AllPosts(Grid), Heights_mm.data()), ETerrainStatus::Ok);
        EXPECT_EQ(Query.CopyClasses(AllCells(Grid), Classes.data()), ETerrainStatus::Ok);
    }

    int32_t Post_mm(int32_t X, int32_t Y) const { return Heights_mm[size_t(Y) * (Grid.CellsX + 1) + size_t(X)]; }
    uint8_t Class(int32_t X, int32_t Y) const { return Classes[size_t(Y) * Grid.CellsX + size_t(X)]; }
};

} // namespace QuerySupport
