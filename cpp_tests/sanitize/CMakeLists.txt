# Only scripts/sanitize builds or runs this.
add_executable(orrery_planted_faults EXCLUDE_FROM_ALL PlantedFaults.cpp)
target_link_libraries(orrery_planted_faults PRIVATE OrreryTerrainCore::OrreryTerrainCore Threads::Threads)
