#include "Native/TerrainWorld.h"

int main() {
    FTerrainWorld World;
    const int32_t Slope_mm[] = {0, 1000, 0, 1000};
    double Metres = 0;
    const bool bAnswered = FTerrainWorld::Create({0, 0, 1000, 1, 1}, Slope_mm, World) == ETerrainStatus::Ok &&
                           World.Query().HeightAt({0.5, 0.25}, Metres);
    return bAnswered && Metres == 0.5 ? 0 : 1;
}
