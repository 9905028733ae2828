// Named by ORRERY_HOST_TYPES. The declarations come first, because the engine's headers include the library's.
#pragma once

struct FTerrainGrid;
class FBrushMaskRegistry;

FTerrainGridRecord OrreryGridRecord(const FTerrainGrid& Grid);
bool OrreryHasMask(const FBrushMaskRegistry& Masks, uint64_t Mask);

// What the native headers used to bring in for their callers.
#include "Native/BrushMaskRegistry.h"
#include "Native/TerrainGrid.h"
