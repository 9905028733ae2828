find_path(ORRERY_RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation)
find_library(ORRERY_RECAST_LIBRARY Recast)
find_library(ORRERY_DETOUR_LIBRARY Detour)
if(NOT (ORRERY_RECAST_INCLUDE_DIR AND ORRERY_RECAST_LIBRARY AND ORRERY_DETOUR_LIBRARY))
    message(STATUS "Recast was not found, so its example is left out. On Debian it is librecast-dev.")
    return()
endif()

add_executable(navmesh_trench Trench.cpp)
target_include_directories(navmesh_trench SYSTEM PRIVATE "${ORRERY_RECAST_INCLUDE_DIR}")
target_link_libraries(navmesh_trench PRIVATE
    OrreryTerrainCore::OrreryTerrainCore "${ORRERY_RECAST_LIBRARY}" "${ORRERY_DETOUR_LIBRARY}")
add_test(NAME Navmesh.ARouteClosesAndReopensWithATrench COMMAND navmesh_trench)
