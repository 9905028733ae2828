# Only scripts/sanitize builds or runs this.
add_executable(orrery_planted_faults EXCLUDE_FROM_ALL PlantedFaults.cpp)
target_link_libraries(orrery_planted_faults PRIVATE OrreryTerrainCore::OrreryTerrainCore Threads::Threads)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    # Instrumented code takes twice as long to optimise as to compile, and the tests do not earn that back.
    target_compile_options(orrery_tests PRIVATE -O0)
    # Not in other builds, whose compile commands Clang's tools must be able to follow.
    target_precompile_headers(orrery_tests PRIVATE <gtest/gtest.h>)
endif()
