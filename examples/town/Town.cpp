// town OUT.png: building plots and a draped, painted hairpin on a hillside of half-metre cells.
#include "View.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

void Check(ETerrainStatus Status) {
    if (Status != ETerrainStatus::Ok) {
        std::fprintf(stderr, "%s\n", LastTerrainError());
        std::exit(1);
    }
}

FTerrainWorld MakeHillside() {
    constexpr uint32_t kCells = 512;
    const FTerrainGrid Grid{-64'000, -40'000, 500, kCells, kCells};
    std::vector<int32_t> Heights_mm;
    for (uint32_t Row = 0; Row <= kCells; ++Row) {
        for (uint32_t Column = 0; Column <= kCells; ++Column) {
            const double X = Column / 2.0 - 64, Y = Row / 2.0 - 40;
            Heights_mm.push_back(
                ToMillimetres(0.22 * Y + 1.6 * std::sin(X / 15 + Y / 40) + 0.8 * std::sin(Y / 9 - X / 21)));
        }
    }
    FTerrainWorld World;
    Check(FTerrainWorld::Create(Grid, Heights_mm.data(), World));
    return World;
}

void Build(FTerrainWorld& World, const FFeature& Feature) {
    const FFeatureOp Op{EFeatureOpKind::Insert, Feature};
    FFeatureEdit Edit;
    Check(World.Commit(&Op, 1, Edit));
}

void BuildRoad(FTerrainWorld& World) {
    const std::vector<FFeaturePoint> Clicks{{-40'000, 8000},   {20'000, 14'000}, {70'000, 22'000}, {87'000, 25'000},
                                            {95'000, 31'000},  {95'000, 41'000}, {86'000, 46'500}, {66'000, 48'000},
                                            {38'000, 58'000},  {28'000, 69'000}, {39'000, 79'000}, {80'000, 84'000},
                                            {170'000, 104'000}};
    FFeature Road;
    Road.Id = 1;
    Road.Kind = EFeatureKind::Path;
    Road.bCurved = true;
    Road.HalfX_mm = 2750;
    Road.Points = Clicks.data();
    Road.PointCount = Clicks.size();
    Road.bPaints = true;
    Road.PaintLayer = Asphalt;

    std::vector<FFeaturePoint> Points(kMaxPathPoints);
    Check(World.Query().DrapePath(Road, {.MaxGrade_mm = 110}, Points.data(), Points.size(), Road));
    Build(World, Road);
}

/// Each plot is level with the ground at its centre. They are close enough for their batters to meet.
void BuildPlots(FTerrainWorld& World) {
    struct FPlot {
        FWorldXY Centre;
        uint16_t Degrees;
        EFeatureShape Shape = EFeatureShape::Rectangle;
    };
    const FPlot Plots[] = {{{22, 25}, 8},  {{36, 27}, 9},   {{50, 29}, 10},  {{64, 33}, 4},
                           {{18, 39}, 20}, {{33, 42}, 350}, {{58, 66}, 350}, {{72, 64}, 0},
                           {{87, 62}, 15}, {{48, 8}, 10},   {{63, 10}, 10},  {{83, 36}, 0, EFeatureShape::Disc}};
    const FGroundQuery Land = World.Query();
    FFeature Plate;
    Plate.Id = 100;
    Plate.HalfX_mm = 4800;
    Plate.HalfY_mm = 3600;
    Plate.bPaints = true;
    Plate.PaintShoulder_mm = 750;
    for (const FPlot& Plot : Plots) {
        if (double Height = 0; Land.HeightAt(Plot.Centre, Height)) {
            ++Plate.Id;
            Plate.CentreX_mm = ToMillimetres(Plot.Centre.X);
            Plate.CentreY_mm = ToMillimetres(Plot.Centre.Y);
            Plate.Height_mm = ToMillimetres(Height);
            Plate.Angle = static_cast<uint16_t>(Plot.Degrees * 65'536 / 360);
            Plate.Shape = Plot.Shape;
            Plate.PaintLayer = Plot.Shape == EFeatureShape::Disc ? Gravel : Paving;
            Build(World, Plate);
        }
    }
}

} // namespace

int main(int ArgumentCount, char** Arguments) {
    if (ArgumentCount != 2) {
        std::fputs("usage: town OUT.png\n", stderr);
        return 2;
    }
    FTerrainWorld World = MakeHillside();
    BuildRoad(World);
    BuildPlots(World);
    return ViewOf(World.Query(), {104, -36, 62}, {61, 37, 7}, 1100, 660).WritePng(Arguments[1]) ? 0 : 1;
}
