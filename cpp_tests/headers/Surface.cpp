// What callers rely on at compile time: forward declarations, signatures, defaults and operators.
struct FGroundChange;
struct FSculptCommand;
struct FSculptLimits;
struct FTerrainGrid;
class FBrushMaskRegistry;
class FGroundQuery;
class FTerrainWorld;

#include "Native/TerrainWorld.h"

using FCheck = ESculptRefusal(const FSculptCommand&, const FSculptLimits&, const FTerrainGrid*,
                              const FBrushMaskRegistry*);
static_assert(sizeof(static_cast<FCheck*>(&CheckSculptCommand)) != 0, "the documented signature");
static_assert(sizeof(CheckSculptCommand(FSculptCommand{}, FSculptLimits{})) == 1, "Grid and Masks are optional");

constexpr FGroundChange Change;
static_assert(Change.Revision == 0 && Change.Seq == 0 && Change.Levels == 0);
static_assert(Change.Cause == EChangeCause::Stream && Change.What == EGroundChangeWhat::None);
static_assert(Change.EditTiles.Min.X == 0 && Change.EditTiles.Max.X == -1 && Change.EditTiles.Max.Y == -1);

constexpr FSculptCommand Command;
static_assert(Command.Version == kSculptCommandVersion && Command.Kind == ESculptKind::Brush && Command.Stroke == 0);
static_assert(Command.Aspect == kUnitAspect && Command.Opacity == 255 && Command.Mask == 0);

constexpr FSculptLimits Limits;
static_assert(!Limits.bStamps && !Limits.bPaintGroundClass && !Limits.bPaintHoles);

constexpr FTerrainGrid Grid;
static_assert(Grid.Spacing_mm == 1000 && Grid.TileCells == kEditTileCells && Grid.CellsX == 0);

static_assert(kHoleClass == kGroundClasses - 1 && Channels::GroundClass == 0);
static_assert(FarLevelBit(0) == 1 && FarLevelBit(15) == 0x8000 && FarLevelBit(kFarLevels) == 0);

template <typename TFlags> constexpr bool HasEveryOperator(TFlags A, TFlags B) {
    TFlags Flags = A;
    Flags |= B;
    Flags &= ~A;
    Flags ^= A;
    return Flags == (A | B) && !(A & B) && !!A && (Flags ^ B) == A;
}
static_assert(HasEveryOperator(EGroundChangeWhat::Heights, EGroundChangeWhat::Detail));
static_assert(HasEveryOperator(EBrushMaskFlags::Invert, EBrushMaskFlags::FlipY));
