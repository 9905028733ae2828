option(ORRERY_PLAYGROUND "Build the playground, which needs SDL2, OpenGL, Dear ImGui, Bullet and stb" OFF)
if(NOT ORRERY_PLAYGROUND)
    return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(playground_libraries REQUIRED IMPORTED_TARGET imgui sdl2 opengl bullet stb)

add_executable(playground Playground.cpp)
target_compile_features(playground PRIVATE cxx_std_20)
target_link_libraries(playground PRIVATE OrreryTerrainCore::OrreryTerrainCore PkgConfig::playground_libraries ${CMAKE_DL_LIBS})
