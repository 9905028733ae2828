// Heights at points, copies of rectangles, and the difference between snapshots.
#include "Jolt.h"
#include "QueryScenes.h"
#include "Steps.h"

#include <algorithm>
#include <cstring>

namespace {

constexpr size_t kPlaces = 262'144;
constexpr size_t kBatch = 1024;

std::vector<FWorldXY> PlacesOn(const FScene& Scene) {
    std::mt19937 Random(4);
    std::vector<FWorldXY> Places(kPlaces);
    std::ranges::generate(Places, [&] { return Scene.AnyPlace(Random); });
    return Places;
}

/// The same triangles on a float array, with no branch and no check for the rim or for holes.
FSide BareHeights(const FGround& Ground, const std::vector<FWorldXY>& Places) {
    return Timed([Places, Metres = Ground.Metres(), Out = std::vector<float>(kBatch), Width = size_t{Ground.PostsX()},
                  PerMetre = 1000.0 / Ground.Grid.Spacing_mm](uint64_t Index) mutable {
        const FWorldXY* Batch = &Places[Index * kBatch % kPlaces];
        for (size_t Point = 0; Point < kBatch; ++Point) {
            const double X = Batch[Point].X * PerMetre, Y = Batch[Point].Y * PerMetre;
            const int Column = int(X), Row = int(Y);
            const auto U = float(X - Column), V = float(Y - Row);
            const float* First = &Metres[size_t(Row) * Width + size_t(Column)];
            const float Side = First[1 + size_t{U < V} * (Width - 1)];
            Out[Point] = *First + (Side - *First) * std::max(U, V) + (First[Width + 1] - Side) * std::min(U, V);
        }
        Keep(Out.data());
    });
}

void AddHeightRows() {
    AddSceneRows("Height, one", "Jolt", 3, [](const FScene& Scene) {
        const std::vector<FWorldXY> Places = PlacesOn(Scene);
        const FSide Ours = Timed([Query = Scene.Query, Places](uint64_t Index) {
            double Metres = 0;
            Keep(Query.HeightAt(Places[Index % kPlaces], Metres));
        });
        return FSides{Ours, JoltHeights(Scene.Ground, Places)};
    });
    AddSceneRows("Height, 1,024 in a batch", "float array", 1 / 1.5, [](const FScene& Scene) {
        const std::vector<FWorldXY> Places = PlacesOn(Scene);
        const FSide Ours =
            Timed([Query = Scene.Query, Places, Out = std::vector<double>(kBatch)](uint64_t Index) mutable {
                Require(Query.HeightsAt(&Places[Index * kBatch % kPlaces], kBatch, Out.data()) == ETerrainStatus::Ok,
                        "HeightsAt");
            });
        return FSides{Ours, BareHeights(Scene.Ground, Places)};
    });
}

/// Copies squares from all over the map, beside a `memcpy` of each row from an array already in the wanted form.
template <typename T, typename TCopy> FSides CopySides(const FScene& Scene, uint32_t Side, TCopy Copy) {
    const uint32_t Width = Scene.Ground.Grid.CellsX;
    Side = std::min(Side, Width);
    std::mt19937 Random(5);
    std::vector<FGroundRect> Rects(4096);
    std::ranges::generate(Rects, [&] {
        return FGroundRect{int32_t(Random() % (Width - Side + 1)), int32_t(Random() % (Width - Side + 1)), Side, Side};
    });
    std::vector<T> Whole(size_t{Width} * Width), Out(size_t{Side} * Side);
    Require(Copy(Scene.Query, FGroundRect{0, 0, Width, Width}, Whole.data()) == ETerrainStatus::Ok, "A copy");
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

void AddCopyRows() {
    using FQuery = const FGroundQuery&;
    const auto Heights = [](FQuery Query, FGroundRect Rect, int32_t* Out) { return Query.CopyHeights(Rect, Out); };
    AddSceneRows("Copy heights, 129 a side", "memcpy", 0.5,
                 [=](const FScene& Scene) { return CopySides<int32_t>(Scene, 129, Heights); });
    AddCopyRows<int32_t>("heights", Heights);
    AddCopyRows<float>("metres", [](FQuery Query, auto... To) { return Query.CopyHeightsMetres(To...); });
    AddCopyRows<uint16_t>("16-bit heights", [](FQuery Query, auto Rect, auto* Out) {
        return Query.CopyHeights16(Rect, {-20'000, 4}, Out);
    });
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
}

/// `ChangedTiles` across one step, on level ground of this size.
FSide DifferenceOfAStep(uint32_t Cells) {
    FTerrainWorld World;
    Require(FTerrainWorld::Create({0, 0, 1000, Cells, Cells}, nullptr, World) == ETerrainStatus::Ok, "Create");
    const FGroundQuery Older = World.Query();
    FSculptCommand Step = BrushOf(EBrushKind::Raise, 16, Older.Grid());
    Step.CentreX_mm = Step.CentreY_mm = 100'000;
    Require(World.ApplyBrush(Step) == ESculptRefusal::None, "ApplyBrush");
    return Timed([Older, Newer = World.Query()](uint64_t) {
        FGroundTileChange Out[4];
        size_t Count = 0;
        Require(Newer.ChangedTiles(Older, Out, 4, Count) == ETerrainStatus::Ok && Count == 4, "ChangedTiles");
    });
}

const FRows Rows([] {
    AddHeightRows();
    AddCopyRows();
    AddRow("ChangedTiles after a step, largest world", "256 cells a side", 0, [] {
        return FSides{DifferenceOfAStep(kMaxWorldCells), DifferenceOfAStep(256)};
    });
});

} // namespace
