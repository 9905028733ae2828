set(ORRERY_JOLT "" CACHE PATH "A prefix that holds Jolt's Distribution build. scripts/test-engines fetches one.")
if(ORRERY_JOLT)
    find_package(Jolt REQUIRED PATHS "${ORRERY_JOLT}" NO_DEFAULT_PATH)
    add_engine_tests(Jolt JoltEngine.cpp)
    target_link_libraries(orrery_jolt_tests PRIVATE Jolt::Jolt)
    # Jolt has no type information for our classes to derive from.
    target_compile_options(orrery_jolt_tests PRIVATE -fno-rtti -ffp-contract=off)
    target_compile_definitions(orrery_jolt_tests PRIVATE NDEBUG)
endif()
