// The ground that the benchmarks run on.
#pragma once

#include "Native/TerrainWorld.h"

#include <memory>
#include <vector>

struct FGround {
    FTerrainGrid Grid;
    std::vector<int32_t> Heights_mm;

    uint32_t PostsX() const { return Grid.CellsX + 1; }
    uint32_t PostsY() const { return Grid.CellsY + 1; }
    std::vector<float> Metres() const;
    std::shared_ptr<FTerrainWorld> MakeWorld(const FTerrainWorldOptions& Options = {}) const;
};

/// Ten octaves of Perlin noise with gain 0.5, scaled to 200 m of relief.
FGround MakeFractalGround(uint32_t PostsX, uint32_t PostsY, uint32_t Spacing_mm = 1000);

/// 2048 x 2048 posts of that, one metre apart.
const FGround& FractalGround();

/// The same size, all at height 0.
const FGround& FlatGround();

/// The SRTM tile N42E001 (the Pyrenees) from ORRERY_TEST_DATA, or null without it.
const FGround* RealGround();

/// A path for a brush: a drag across the map, a quarter of the radius a step, or else places at random.
/// Its length is a power of two.
std::vector<FSculptCommand> BrushPath(const FSculptCommand& Brush, const FTerrainGrid& Grid, bool bScattered = false);
