// Writes a small SRTM tile and a save of it, and prints the save's state hash. See README.md.
#include "Native/Heightmap.h"

#include <cinttypes>
#include <cstdio>
#include <fstream>

int main() {
    std::ofstream Tile("N60E010.hgt", std::ios::binary);
    for (int Post = 0; Post < 65 * 65; ++Post) {
        const int Metres = Post == 700 ? INT16_MIN : 200 + Post % 65 * 7 + Post * Post % 90;
        Tile.put(char(Metres >> 8)).put(char(Metres));
    }
    Tile.close();

    FTerrainWorld World;
    FSculptCommand Dig;
    Dig.Stroke = 1;
    Dig.Radius_mm = 1'000'000;
    Dig.Strength_mm = -5000;
    const FHeightmapImport Options;
    if (ImportHeightmap("N60E010.hgt", Options, World) != ETerrainStatus::Ok ||
        World.ApplyBrush(Dig) != ESculptRefusal::None || World.Save("N60E010.save") != ETerrainStatus::Ok) {
        std::puts(LastTerrainError());
        return 1;
    }
    std::printf("%016" PRIX64 "\n", World.Query().StateHash());
}
