cmake_minimum_required(VERSION 3.22)
project(OrreryTerrainCore VERSION 0.1.0 LANGUAGES CXX)

option(ORRERY_BUILD_TESTS "Build the GoogleTest harness" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_BUILD_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
endif()

include(cmake/RustLibrary.cmake)

if(ORRERY_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(ORRERY_BUILD_TESTS)
    enable_testing()
    add_subdirectory(cpp_tests)
endif()
