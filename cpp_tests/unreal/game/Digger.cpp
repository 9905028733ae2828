// A game module that makes a world and digs in it.
#include "Modules/ModuleManager.h"
#include "Native/TerrainWorld.h"

GAME_EXPORT FTerrainWorld* MakeWorld() {
    auto* World = new FTerrainWorld;
    FTerrainWorld::Create({0, 0, 1000, 100, 100}, nullptr, *World);
    return World;
}

GAME_EXPORT void Dig(FTerrainWorld* World) {
    FSculptCommand Step;
    Step.Stroke = 1;
    Step.CentreX_mm = Step.CentreY_mm = 48'000;
    Step.Radius_mm = 4'000;
    Step.Strength_mm = -750;
    World->ApplyBrush(Step);
}
