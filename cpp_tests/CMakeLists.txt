find_package(GTest)
if(NOT GTest_FOUND)
    message(WARNING "GoogleTest was not found, so the C++ tests are left out. scripts/test installs it.")
    return()
endif()
find_package(Threads REQUIRED)
include(GoogleTest)

set(ORRERY_TEST_FILES "*Test.cpp" CACHE STRING "Names or patterns of the files, in any folder of cpp_tests, that make up orrery_tests")
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS ${ORRERY_TEST_FILES})

# Apart from the program, so that they can compile while the library does.
add_library(orrery_test_objects OBJECT ${test_sources})
target_compile_features(orrery_test_objects PRIVATE cxx_std_20)
target_include_directories(orrery_test_objects PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(orrery_test_objects PUBLIC GTest::gtest_main Threads::Threads)
target_precompile_headers(orrery_test_objects PRIVATE support/Precompiled.h)
if(NOT MSVC)
    # The harness spends its time in the library, so it is built for a short compile.
    target_compile_options(orrery_test_objects PRIVATE -Wall -Wextra -Werror -O0)
endif()

add_executable(orrery_tests)
target_link_libraries(orrery_tests PRIVATE orrery_test_objects OrreryTerrainCore::OrreryTerrainCore)
gtest_discover_tests(orrery_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS harness)

# Each folder with a CMakeLists.txt is a test that needs its own programs.
file(GLOB test_folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS test_folders)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory("${folder}")
endforeach()
