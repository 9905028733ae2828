#include "Native/SculptCommand.h"

FTerrainGridRecord OrreryGridRecord(const FTerrainGrid& Grid) {
    FTerrainGridRecord Record;
    Record.OriginX_mm = Grid.Corner_cm[0] * 10;
    Record.OriginY_mm = Grid.Corner_cm[1] * 10;
    Record.Spacing_mm = Grid.Step_cm * 10;
    Record.CellsX = Grid.Posts[0] - 1;
    Record.CellsY = Grid.Posts[1] - 1;
    Record.TileCells = Grid.CellsPerTile;
    return Record;
}

bool OrreryHasMask(const FBrushMaskRegistry& Masks, uint64_t Mask) { return Masks.Find(Mask) != nullptr; }
