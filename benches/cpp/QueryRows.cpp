// Answers at points, and the difference between snapshots.
#include "Jolt.h"
#include "QueryScenes.h"
#include "Steps.h"

#include <algorithm>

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
struct FBareGround {
    std::vector<float> Metres;
    size_t Width;
    double PerMetre;

    explicit FBareGround(const FGround& Ground)
        : Metres(Ground.Metres()), Width(Ground.PostsX()), PerMetre(1000.0 / Ground.Grid.Spacing_mm) {}

    float HeightAt(FWorldXY Place) const {
        const double X = Place.X * PerMetre, Y = Place.Y * PerMetre;
        const int Column = int(X), Row = int(Y);
        const auto U = float(X - Column), V = float(Y - Row);
        const float* First = &Metres[size_t(Row) * Width + size_t(Column)];
        const float Side = First[1 + size_t{U < V} * (Width - 1)];
        return *First + (Side - *First) * std::max(U, V) + (First[Width + 1] - Side) * std::min(U, V);
    }

    [[gnu::noinline]] float CallHeightAt(FWorldXY Place) const { return HeightAt(Place); }
};

FSide BareHeights(const FGround& Ground, const std::vector<FWorldXY>& Places) {
    return Timed([Places, Bare = FBareGround(Ground), Out = std::vector<float>(kBatch)](uint64_t Index) mutable {
        const FWorldXY* Batch = &Places[Index * kBatch % kPlaces];
        std::transform(Batch, Batch + kBatch, Out.begin(), [&](FWorldXY Place) { return Bare.HeightAt(Place); });
        Keep(Out.data());
    });
}

FSide SingleHeights(const FScene& Scene) {
    return Timed([Query = Scene.Query, Places = PlacesOn(Scene)](uint64_t Index) {
        double Metres = 0;
        Keep(Query.HeightAt(Places[Index % kPlaces], Metres));
    });
}

void AddHeightRows() {
    AddSceneRows("Height, one", "Jolt", 3, [](const FScene& Scene) {
        return FSides{SingleHeights(Scene), JoltHeights(Scene.Ground, PlacesOn(Scene))};
    });
    AddRow("Height, one, painted fractal", "float array, through a call", 0, [] {
        const FScene& Scene = PaintedScene();
        return FSides{SingleHeights(Scene),
                      Timed([Bare = FBareGround(Scene.Ground), Places = PlacesOn(Scene)](uint64_t Index) {
                          Keep(Bare.CallHeightAt(Places[Index % kPlaces]));
                      })};
    });
    AddSceneRows("Height, 1,024 in a batch", "float array", 1 / 1.5, [](const FScene& Scene) {
        const std::vector<FWorldXY> Places = PlacesOn(Scene);
        const FSide Ours =
            Timed([Query = Scene.Query, Places, Out = std::vector<double>(kBatch)](uint64_t Index) mutable {
                Require(Query.HeightsAt(&Places[Index * kBatch % kPlaces], kBatch, Out.data()), "HeightsAt");
            });
        return FSides{Ours, BareHeights(Scene.Ground, Places)};
    });
}

/// A batch of some other answer on painted ground, beside a batch of heights.
template <typename T>
void AddBesideHeights(const char* Name, ETerrainStatus (FGroundQuery::*Ask)(const FWorldXY*, size_t, T*) const) {
    AddRow(Name, "heights", 0, [Ask] {
        const auto Batches = [Places = PlacesOn(PaintedScene())]<typename TOut>(auto Call, TOut) {
            return Timed([Places, Call, Out = std::vector<TOut>(kBatch)](uint64_t Index) mutable {
                Keep((PaintedScene().Query.*Call)(&Places[Index * kBatch % kPlaces], kBatch, Out.data()));
            });
        };
        return FSides{Batches(Ask, T{}), Batches(&FGroundQuery::HeightsAt, 0.0)};
    });
}

void AddOtherPointRows() {
    AddBesideHeights("Samples, 1,024 in a batch", &FGroundQuery::SamplesAt);
    AddBesideHeights("Paint, 1,024 in a batch", &FGroundQuery::PaintsAt);
}

/// `ChangedTiles` across one step, on level ground of this size.
FSide DifferenceOfAStep(uint32_t Cells) {
    FTerrainWorld World;
    Require(FTerrainWorld::Create({0, 0, 1000, Cells, Cells}, nullptr, World), "Create");
    const FGroundQuery Older = World.Query();
    FSculptCommand Step = BrushOf(EBrushKind::Raise, 16, Older.Grid());
    Step.CentreX_mm = Step.CentreY_mm = 100'000;
    Require(World.ApplyBrush(Step), "ApplyBrush");
    return Timed([Older, Newer = World.Query()](uint64_t) {
        FGroundTileChange Out[4];
        size_t Count = 0;
        Require(Newer.ChangedTiles(Older, Out, 4, Count) == ETerrainStatus::Ok && Count == 4, "ChangedTiles");
    });
}

const FRows Rows([] {
    AddHeightRows();
    AddOtherPointRows();
    AddRow("ChangedTiles after a step, largest world", "256 cells a side", 0, [] {
        return FSides{DifferenceOfAStep(kMaxWorldCells), DifferenceOfAStep(256)};
    });
});

} // namespace
