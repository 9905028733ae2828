#![no_main]
orrery_terrain_fuzz::fuzz!(heightmap);
