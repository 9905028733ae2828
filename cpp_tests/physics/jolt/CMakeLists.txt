set(ORRERY_JOLT "" CACHE PATH "A prefix that holds conda-forge's Jolt. scripts/test-engines fetches one.")
if(ORRERY_JOLT)
    add_engine_tests(Jolt JoltEngine.cpp)
    # Not its CMake package, which turns on a profiler that the library lacks unless our build type is Distribution.
    target_include_directories(orrery_jolt_tests SYSTEM PRIVATE "${ORRERY_JOLT}/include")
    target_link_libraries(orrery_jolt_tests PRIVATE "${ORRERY_JOLT}/lib/libJolt.so" Threads::Threads)
    # What it was built with. It has no type information for our classes to derive from.
    target_compile_definitions(orrery_jolt_tests PRIVATE NDEBUG JPH_SHARED_LIBRARY JPH_CROSS_PLATFORM_DETERMINISTIC
        JPH_OBJECT_STREAM)
    target_compile_options(orrery_jolt_tests PRIVATE -fno-rtti -ffp-contract=off -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c)
endif()
