// Copies and ranges of rectangles, beside the same from a plain array.
// compile: -O3 -march=native
#include "QueryScenes.h"

#include <algorithm>
#include <cstring>

namespace {

using FQuery = const FGroundQuery&;

/// Copies squares from all over the map, beside a `memcpy` of each row from an array already in the wanted form.
template <typename T, typename TCopy> FSides CopySides(const FScene& Scene, uint32_t Side, TCopy Copy) {
    const uint32_t Width = Scene.Ground.Grid.CellsX;
    Side = std::min(Side, Width);
    const std::vector<FGroundRect> Rects = SquaresIn(Width, Side);
    std::vector<T> Whole(size_t{Width} * Width), Out(size_t{Side} * Side);
    Require(Copy(Scene.Query, FGroundRect{0, 0, Width, Width}, Whole.data()), "A copy");
    const FSide Ours = Timed([Query = Scene.Query, Rects, Out, Copy](uint64_t Index) mutable {
        Keep(Copy(Query, Rects[Index % Rects.size()], Out.data()));
    });
    return {Ours, Timed([Whole, Rects, Out, Width](uint64_t Index) mutable {
                const FGroundRect Rect = Rects[Index % Rects.size()];
                for (size_t Row = 0; Row < Rect.Height; ++Row) {
                    std::memcpy(&Out[Row * Rect.Width], &Whole[(size_t(Rect.Y) + Row) * Width + size_t(Rect.X)],
                                Rect.Width * sizeof(T));
                }
                Keep(Out.data());
            })};
}

template <typename T, typename TCopy> void AddCopyRows(const std::string& What, TCopy Copy) {
    for (const uint32_t Side : {65U, 257U, 1009U}) {
        AddRow("Copy " + What + ", " + std::to_string(Side) + " a side", "memcpy", 0.5,
               [=] { return CopySides<T>(PaintedScene(), Side, Copy); });
    }
}

/// Far tiles from all over the map, beside picking the same posts out of an array.
FSides FarTiles(uint32_t Level) {
    const FScene& Scene = PaintedScene();
    const int32_t Rim = int32_t(Scene.Ground.Grid.CellsX);
    const auto Side = [Tiles = SquaresIn((uint32_t(Rim) / kFarTileCells >> Level) + 1, 1)](auto Copy) {
        return Timed(
            [Tiles, Copy, Out = std::vector<int32_t>(size_t{kFarTilePosts} * kFarTilePosts)](uint64_t Index) mutable {
                const FGroundRect Tile = Tiles[Index % Tiles.size()];
                Copy(FTileXY{Tile.X, Tile.Y}, Out.data());
                Keep(Out.data());
            });
    };
    const auto Pick = [&Scene, Level, Rim](FTileXY Tile, int32_t* Out) {
        const auto Post = [&](int32_t Along, int32_t Nth) {
            return size_t(std::clamp((Along * int32_t{kFarTileCells} + Nth - 1) * (1 << Level), 0, Rim));
        };
        for (int32_t Y = 0; Y < int32_t{kFarTilePosts}; ++Y) {
            const int32_t* Row = &Scene.Ground.Heights_mm[Post(Tile.Y, Y) * Scene.Ground.PostsX()];
            for (int32_t X = 0; X < int32_t{kFarTilePosts}; ++X) {
                *Out++ = Row[Post(Tile.X, X)];
            }
        }
    };
    return {Side([&Scene, Level](FTileXY Tile, int32_t* Out) {
                Require(Scene.Query.CopyFarTile(Level, Tile, Out), "CopyFarTile");
            }),
            Side(Pick)};
}

FSides Ranges(uint32_t Side) {
    const FScene& Scene = PaintedScene();
    const std::vector<FGroundRect> Rects = SquaresIn(Scene.Ground.PostsX(), Side);
    const auto Ours = [&Scene, Rects](uint64_t Index) {
        FGroundHeightRange Range;
        Require(Scene.Query.HeightRange(Rects[Index % Rects.size()], Range), "HeightRange");
    };
    const auto Scan = [&Scene, Rects](uint64_t Index) {
        const FGroundRect Rect = Rects[Index % Rects.size()];
        int32_t Low = INT32_MAX, High = INT32_MIN;
        for (size_t Y = Rect.Y; Y < Rect.Y + Rect.Height; ++Y) {
            const int32_t* Row = &Scene.Ground.Heights_mm[Y * Scene.Ground.PostsX() + Rect.X];
            for (size_t X = 0; X < Rect.Width; ++X) {
                Low = std::min(Low, Row[X]);
                High = std::max(High, Row[X]);
            }
        }
        Keep(Low);
        Keep(High);
    };
    return {Timed(Ours), Timed(Scan)};
}

const FRows Rows([] {
    const auto Heights = [](FQuery Query, FGroundRect Rect, int32_t* Out) { return Query.CopyHeights(Rect, Out); };
    AddSceneRows("Copy heights, 129 a side", "memcpy", 0.5,
                 [=](const FScene& Scene) { return CopySides<int32_t>(Scene, 129, Heights); });
    AddCopyRows<int32_t>("heights", Heights);
    AddCopyRows<float>("metres", [](FQuery Query, auto... To) { return Query.CopyHeightsMetres(To...); });
    const auto Heights16 = [](FQuery Query, FGroundRect Rect, uint16_t* Out) {
        return Query.CopyHeights16(Rect, {-20'000, 4}, Out);
    };
    AddCopyRows<uint16_t>("16-bit heights", Heights16);
    AddCopyRows<FGroundNormal>("normals", [](FQuery Query, auto... To) { return Query.CopyNormals(To...); });
    AddCopyRows<uint32_t>("RGBA normals", [](FQuery Query, auto... To) { return Query.CopyNormalsRgba(To...); });
    AddCopyRows<uint8_t>("classes", [](FQuery Query, auto... To) { return Query.CopyClasses(To...); });
    AddCopyRows<uint8_t>("holes", [](FQuery Query, auto... To) { return Query.CopyHoles(To...); });
    AddCopyRows<uint8_t>("materials", [](FQuery Query, auto Rect, auto* Out) {
        return Query.CopyMaterials(Rect, {{4, 3, 2, 1}}, Out);
    });
    AddCopyRows<uint8_t>("one paint layer",
                         [](FQuery Query, auto Rect, auto* Out) { return Query.CopyPaint(Rect, 1, Out); });
    AddCopyRows<uint32_t>("RGBA paint",
                          [](FQuery Query, auto Rect, auto* Out) { return Query.CopyPaintRgba(Rect, 0, Out); });
    AddRow("Copy 16-bit heights, 257 a side, beside what it reads", "memcpy of 32-bit heights", 0, [=] {
        return FSides{CopySides<uint16_t>(PaintedScene(), 257, Heights16).Ours,
                      CopySides<int32_t>(PaintedScene(), 257, Heights).Peer};
    });
    AddRow("Copy heights transposed, 257 a side", "memcpy", 0, [] {
        return CopySides<int32_t>(PaintedScene(), 257, [](FQuery Query, FGroundRect Rect, int32_t* Out) {
            return Query.CopyHeights(Rect, Out, {1, Rect.Height});
        });
    });
    AddRow("Mark hole posts, 257 a side, a hole in every tile", "memcpy", 0, [] {
        return CopySides<float>(HoledScene(), 257, [](FQuery Query, FGroundRect Rect, float* Out) {
            return Query.MarkHolePosts(Rect, -1, Out);
        });
    });
    for (const uint32_t Level : {0U, 2U, 5U}) {
        AddRow("Copy a far tile, level " + std::to_string(Level), "int array", 0, [Level] { return FarTiles(Level); });
    }
    for (const uint32_t Side : {9U, 129U}) {
        AddRow("Height range, " + std::to_string(Side) + " a side", "scanning an array", 0,
               [Side] { return Ranges(Side); });
    }
});

} // namespace
