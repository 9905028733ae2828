#include "QueryScenes.h"

#include "Native/TerrainBase.h"

#include <algorithm>
#include <optional>

namespace {

constexpr int kEdits = 10'000;

FScene MakeScene(const FGround& Ground, int Edits, bool bPaint = false) {
    const auto World = Ground.MakeWorld();
    FScene Scene{{}, Ground};
    std::mt19937 Random(2);
    for (int Edit = 0; Edit < Edits; ++Edit) {
        const FWorldXY Centre = Scene.AnyPlace(Random);
        FSculptCommand Step;
        Step.Stroke = 1;
        Step.CentreX_mm = int32_t(Centre.X * 1000);
        Step.CentreY_mm = int32_t(Centre.Y * 1000);
        Step.Radius_mm = uint32_t(4 + Random() % 21) * Ground.Grid.Spacing_mm;
        Step.Strength_mm = int32_t(Random() % 6001) - 3000;
        Step.PaintLayer = Step.ChannelValue = uint8_t(Random() % 4);
        for (const EBrushKind Brush : {EBrushKind::Raise, EBrushKind::Paint, EBrushKind::PaintChannel}) {
            Step.Brush = Brush;
            if (bPaint || Brush == EBrushKind::Raise) {
                Require(World->ApplyBrush(Step), "ApplyBrush");
            }
        }
    }
    Scene.Query = World->Query();
    Require(Scene.Query.CopyHeights(0, 0, Ground.PostsX(), Ground.PostsY(), Scene.Ground.Heights_mm.data()),
            "CopyHeights");
    return Scene;
}

/// A scene that is made when a row first needs it. It stays empty if its data is missing.
struct FLazyScene {
    const char* Name;
    std::function<std::optional<FScene>()> Make;
    std::optional<FScene> Made = {};
};

std::vector<FLazyScene>& Scenes() {
    const auto Real = [](int Edits) {
        return RealGround() != nullptr ? std::optional(MakeScene(*RealGround(), Edits)) : std::nullopt;
    };
    static std::vector<FLazyScene> All{
        {"fractal", [] { return MakeScene(FractalGround(), 0); }},
        {"edited fractal", [] { return MakeScene(FractalGround(), kEdits); }},
        {"real", [Real] { return Real(0); }},
        {"edited real", [Real] { return Real(kEdits); }},
        {"flat", [] { return MakeScene(FlatGround(), 0); }},
        {"small map", [] { return MakeScene(MakeFractalGround(378, 378, 4000), 0); }},
        {"large map", [] { return MakeScene(MakeFractalGround(4034, 4034, 700), 0); }},
    };
    return All;
}

} // namespace

FWorldXY FScene::AnyPlace(std::mt19937& Random) const {
    std::uniform_real_distribution<double> Along(0, SideMetres());
    return {Along(Random), Along(Random)};
}

FWorldXYZ FScene::Above(FWorldXY Place, double Metres) const {
    double Height = 0;
    Require(Query.HeightAt(Place, Height), "HeightAt");
    return {Place.X, Place.Y, Height + Metres};
}

const FScene& PaintedScene() {
    static const FScene Scene = MakeScene(FractalGround(), kEdits, true);
    return Scene;
}

void AddSceneRows(const std::string& Name, const std::string& Peer, double Target,
                  const std::function<FSides(const FScene&)>& SetUp) {
    for (FLazyScene& Scene : Scenes()) {
        AddRow(Name + ", " + Scene.Name, Peer, Target, [&Scene, SetUp] {
            if (!Scene.Made) {
                Scene.Made = Scene.Make();
            }
            return Scene.Made ? SetUp(*Scene.Made) : FSides{};
        });
    }
}

const FScene& HoledScene() {
    static const FScene Scene = [] {
        const FGround& Ground = FractalGround();
        std::vector<uint8_t> Holes(size_t{Ground.Grid.CellsX} * Ground.Grid.CellsY);
        for (size_t Cell = 0; Cell < Holes.size(); ++Cell) {
            Holes[Cell] = uint8_t(Cell % Ground.Grid.CellsX % 31 < 4 && Cell / Ground.Grid.CellsX % 31 < 4);
        }
        FTerrainWorld World;
        Require(CreateAuthoredWorld(Ground.Grid, Ground.Heights_mm.data(), {.Holes = Holes.data()}, World),
                "CreateAuthoredWorld");
        return FScene{World.Query(), Ground};
    }();
    return Scene;
}

std::vector<FGroundRect> SquaresIn(uint32_t Width, uint32_t Side) {
    std::mt19937 Random(5);
    std::vector<FGroundRect> Rects(4096);
    std::ranges::generate(Rects, [&] {
        return FGroundRect{int32_t(Random() % (Width - Side + 1)), int32_t(Random() % (Width - Side + 1)), Side, Side};
    });
    return Rects;
}

std::optional<FScene> SceneOf(const FCollisionMap& Map) {
    if (Map.bReal && RealGround() == nullptr) {
        return {};
    }
    FGround Ground = Map.bReal ? *RealGround() : MakeFractalGround(1024, 1024);
    for (int32_t& Height_mm : Ground.Heights_mm) {
        Height_mm = int32_t(int64_t{Height_mm} * Map.Spacing_mm / Ground.Grid.Spacing_mm);
    }
    Ground.Grid.Spacing_mm = Map.Spacing_mm;
    return FScene{Ground.MakeWorld()->Query(), Ground};
}
