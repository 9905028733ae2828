// The hand-written half of Native/TerrainBase.h. Include that header, not this one.
#pragma once

/// `FTerrainWorld::Create` with authored classes, holes and paint. Null heights give flat ground at 0.
inline ETerrainStatus CreateAuthoredWorld(const FTerrainGrid& Grid, const int32_t* Heights_mm,
                                          const FTerrainBaseLayers& Layers, FTerrainWorld& Out,
                                          const FTerrainWorldOptions& Options = {}) {
    const FTerrainGridRecord Record = OrreryGridRecord(Grid);
    return Out.CreateWith([&](const OrreryWorld** Made) {
        return orrery_world_create_authored_abi2(&Record, Heights_mm, &Layers, &Options, Made);
    });
}
