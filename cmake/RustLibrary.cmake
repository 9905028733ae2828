# Builds the crate with Cargo, and offers its shared library as OrreryTerrainCore::OrreryTerrainCore.

find_program(ORRERY_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(ORRERY_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds the library")

set(orrery_shared_library
    "${ORRERY_CARGO_TARGET_DIR}/release/${CMAKE_SHARED_LIBRARY_PREFIX}orrery_terrain_core${CMAKE_SHARED_LIBRARY_SUFFIX}")

add_custom_target(orrery_cargo_build
    COMMAND "${ORRERY_CARGO}" build --release --locked --lib --target-dir "${ORRERY_CARGO_TARGET_DIR}"
    BYPRODUCTS "${orrery_shared_library}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL)

add_library(OrreryTerrainCore::OrreryTerrainCore SHARED IMPORTED GLOBAL)
set_target_properties(OrreryTerrainCore::OrreryTerrainCore PROPERTIES
    IMPORTED_LOCATION "${orrery_shared_library}"
    INTERFACE_INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_17
    IMPORTED_NO_SYSTEM ON)
add_dependencies(OrreryTerrainCore::OrreryTerrainCore orrery_cargo_build)
