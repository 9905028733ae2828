# Compiles the plugin's C++ under an engine's flags. scripts/test-unreal links and runs it, as the descriptor directs.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

file(GLOB sources game/*.cpp "${PROJECT_SOURCE_DIR}/unreal/OrreryTerrain/Source/OrreryTerrainCore/Private/*.cpp")
add_library(unreal_sources OBJECT ${sources})
target_include_directories(unreal_sources PRIVATE .)
target_link_libraries(unreal_sources PRIVATE OrreryTerrainCore::OrreryTerrainCore)
target_compile_features(unreal_sources PRIVATE cxx_std_20)
target_compile_options(unreal_sources PRIVATE
    -Wall -Wextra -Wshadow -Wundef -Wconversion -Werror -fno-exceptions -fno-rtti)
