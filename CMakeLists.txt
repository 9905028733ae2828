cmake_minimum_required(VERSION 3.22)

# Cargo.toml holds the version.
file(STRINGS Cargo.toml orrery_version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" orrery_version "${orrery_version}")
project(OrreryTerrainCore VERSION ${orrery_version} LANGUAGES CXX)

option(ORRERY_BUILD_TESTS "Build the GoogleTest harness" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_BUILD_EXAMPLES "Build the example programs" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_INSTALL "Add the install rules and the orrery_package target" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    # This also puts -std in every compile command, without which clang-tidy may assume an older standard.
    set(CMAKE_CXX_EXTENSIONS OFF)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
endif()

include(cmake/RustPlatform.cmake)
include(cmake/RustLibrary.cmake)
if(ORRERY_INSTALL)
    include(cmake/Install.cmake)
endif()

if(WIN32 AND (ORRERY_BUILD_EXAMPLES OR ORRERY_BUILD_TESTS))
    # Windows has no run path, so our programs are put beside the DLL. `$<1:>` stops a subfolder per configuration.
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${orrery_library_dir}>")
endif()
if(ORRERY_BUILD_TESTS)
    enable_testing()
endif()
if(ORRERY_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(ORRERY_BUILD_TESTS)
    add_subdirectory(cpp_tests)
endif()
