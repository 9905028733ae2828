# Each folder here holds one engine, and runs the same cases in it.
add_library(orrery_engine_cases OBJECT EXCLUDE_FROM_ALL EngineCases.cpp)
target_compile_features(orrery_engine_cases PUBLIC cxx_std_20)
target_link_libraries(orrery_engine_cases PUBLIC OrreryTerrainCore::OrreryTerrainCore GTest::gtest_main)

# add_engine_tests(NAME SOURCE...): makes the program orrery_NAME_tests, to which the caller links the engine.
function(add_engine_tests name)
    string(TOLOWER "orrery_${name}_tests" target)
    add_executable(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE orrery_engine_cases)
    if(NOT MSVC)
        target_compile_options(${target} PRIVATE -Wall -Wextra -Werror)
    endif()
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST TEST_PREFIX "${name}." PROPERTIES LABELS engines)
endfunction()

file(GLOB engines CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS engines)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory("${folder}")
endforeach()
