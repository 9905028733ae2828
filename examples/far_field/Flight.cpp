// far_field [PACK [PICTURE_PREFIX]]: flies over a pack while digging, and draws from a far field that only the journal
// keeps up to date. It fails if a tile is stale, if a frame has a crack, or if travel alone touched the atlas.
// With no pack it bakes one: from N42E001.hgt in the folder named by ORRERY_TEST_DATA, or else from made-up hills.
#include "Frame.h"
#include "Hills.h"
#include "Native/Heightmap.h"
#include "Native/TerrainPack.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr int kSteps = 96, kStepsADig = 4, kStepsAFrame = 12;
constexpr double kAltitudeCells = 22, kDigAheadCells = 60;
constexpr const char* kOwnPack = "far_field.pack";

int Fail(const char* Why) {
    std::fprintf(stderr, "%s\n", Why);
    return 1;
}

bool BakeOwnPack() {
    const char* Data = std::getenv("ORRERY_TEST_DATA");
    if (Data == nullptr) {
        return BakePack(MakeHills(1200, 60'000).Query(), kOwnPack) == ETerrainStatus::Ok;
    }
    FTerrainWorld World;
    return ImportHeightmap((std::string(Data) + "/heightmaps/N42E001.hgt").c_str(), {}, World) == ETerrainStatus::Ok &&
           BakePack(World.Query(), kOwnPack) == ETerrainStatus::Ok;
}

/// On a line across the map, clear of the ground nearby.
FCamera CameraAt(const FGroundQuery& Ground, int Step) {
    const FTerrainGrid Grid = Ground.Grid();
    const double Along = 0.1 + 0.7 * Step / kSteps, RunX = Grid.CellsX, RunY = Grid.CellsY * 0.6;
    const double X = Along * RunX, Y = Grid.CellsY * 0.15 + Along * RunY, Run = std::hypot(RunX, RunY);
    FGroundHeightRange Nearby;
    Ground.HeightRangeOver(InMetres(Grid, X - 16, Y - 16), InMetres(Grid, X + 16, Y + 16), Nearby);
    return {X, Y, double(Nearby.Max_mm) / Grid.Spacing_mm + kAltitudeCells, RunX / Run, RunY / Run};
}

bool DigAhead(FTerrainWorld& World, const FCamera& Camera, uint32_t Stroke) {
    const FTerrainGrid Grid = World.Query().Grid();
    const FWorldXY Place =
        InMetres(Grid, Camera.X + Camera.AheadX * kDigAheadCells, Camera.Y + Camera.AheadY * kDigAheadCells);
    FSculptCommand Dig;
    Dig.Stroke = Stroke;
    Dig.CentreX_mm = ToMillimetres(Place.X);
    Dig.CentreY_mm = ToMillimetres(Place.Y);
    Dig.Radius_mm = 12 * Grid.Spacing_mm;
    Dig.Strength_mm = -6 * int32_t(Grid.Spacing_mm);
    return World.ApplyBrush(Dig) == ESculptRefusal::None;
}

bool IsCurrent(const FFarField& Field, const FTerrainWorld& World, const FCamera& Camera) {
    FFarField Fresh(World.Query().Grid());
    Fresh.Update(World.Query(), int32_t(Camera.X), int32_t(Camera.Y));
    return std::ranges::equal(Field.Levels, Fresh.Levels, {}, &FFarLevel::Tiles, &FFarLevel::Tiles);
}

} // namespace

int main(int ArgumentCount, char** Arguments) {
    FTerrainWorld World;
    if ((ArgumentCount < 2 && !BakeOwnPack()) ||
        OpenPackedWorld(ArgumentCount < 2 ? kOwnPack : Arguments[1], World) != ETerrainStatus::Ok) {
        return Fail(LastTerrainError());
    }
    const std::string Prefix = ArgumentCount > 2 ? Arguments[2] : "far_field_";
    const FTerrainGrid Grid = World.Query().Grid();
    World.SetFarData(true);
    FFarField Field(Grid);
    const size_t& AtlasCopies = Field.Levels[kCoarsestLevel].Copies;
    Field.Update(World.Query(), 0, 0);

    for (int Step = 0; Step < kSteps; ++Step) {
        const FCamera Camera = CameraAt(World.Query(), Step);
        const FWorldXY Place = InMetres(Grid, Camera.X, Camera.Y);
        const bool bDigs = Step % kStepsADig == 0;
        // A ring reaches at most 128 of its own cells from the camera along each axis.
        if (World.Stream(&Place, 1, {.FinestReachCells = 128}) != ETerrainStatus::Ok ||
            (bDigs && !DigAhead(World, Camera, Step + 1))) {
            return Fail(LastTerrainError());
        }
        const size_t AtlasCopiesBefore = AtlasCopies;
        Field.Update(World.Query(), int32_t(Camera.X), int32_t(Camera.Y));
        if (!bDigs && AtlasCopies != AtlasCopiesBefore) {
            return Fail("travel alone made the atlas copy a tile");
        }
        if (!IsCurrent(Field, World, Camera)) {
            return Fail("the far field holds a stale tile");
        }
        if (Step % kStepsAFrame == 0) {
            const FFrame Frame(Field, Grid, Camera);
            const std::string Path = Prefix + std::to_string(Step / kStepsAFrame) + ".png";
            if (!Frame.Picture().WritePng(Path)) {
                return Fail(("cannot write " + Path).c_str());
            }
            std::printf("%s: %d pixels of crack\n", Path.c_str(), Frame.CrackPixels());
            if (Frame.CrackPixels() > 0) {
                return Fail("a frame has a crack");
            }
        }
    }
    for (uint32_t Level = 0; Level <= kCoarsestLevel; ++Level) {
        std::printf("level %u: %zu tiles copied\n", Level, Field.Levels[Level].Copies);
    }
    return 0;
}
