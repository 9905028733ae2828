// A game module that reads, and then destroys, a world that another module made.
#include "Modules/ModuleManager.h"
#include "Native/GroundJournal.h"
#include "Native/TerrainWorld.h"

GAME_EXPORT bool SeesTheDig(FTerrainWorld* World, void (*Dig)(FTerrainWorld*)) {
    FGroundCursor Cursor;
    FGroundChange Entry;
    World->Query().ChangesSince(Cursor, &Entry, 1);
    Dig(World);
    const FGroundQuery Query = World->Query();
    delete World;

    double Metres = 0;
    return Query.ChangesSince(Cursor, &Entry, 1).Count == 1 && Entry.Cause == EChangeCause::Sculpt &&
           Entry.EditTiles.Min.X == static_cast<int32_t>(48 / kEditTileCells) && Query.HeightAt({48, 48}, Metres) &&
           Metres == -0.75;
}
