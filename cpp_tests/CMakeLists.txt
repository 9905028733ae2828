find_package(GTest)
if(NOT GTest_FOUND)
    message(WARNING "GoogleTest was not found, so the C++ tests are left out. scripts/test installs it.")
    return()
endif()
find_package(Threads REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *Test.cpp)
add_executable(orrery_tests ${test_sources})
target_compile_features(orrery_tests PRIVATE cxx_std_20)
target_link_libraries(orrery_tests PRIVATE OrreryTerrainCore::OrreryTerrainCore GTest::gtest_main Threads::Threads)
if(NOT MSVC)
    # The harness spends its time in the library, so it is built for a short compile.
    target_compile_options(orrery_tests PRIVATE -Wall -Wextra -Werror -O1)
endif()
gtest_discover_tests(orrery_tests DISCOVERY_MODE PRE_TEST)

# Each folder with a CMakeLists.txt is a test that needs its own programs.
file(GLOB test_folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS test_folders)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory("${folder}")
endforeach()
