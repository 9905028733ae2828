set(ORRERY_PHYSX "" CACHE PATH "A prefix that holds the PhysX of the folder sdk. scripts/test-engines builds one.")
if(ORRERY_PHYSX)
    add_engine_tests(PhysX PhysXEngine.cpp PhysXCases.cpp)
    target_include_directories(orrery_physx_tests SYSTEM PRIVATE "${ORRERY_PHYSX}/include")
    target_compile_definitions(orrery_physx_tests PRIVATE NDEBUG PX_PHYSX_STATIC_LIB)
    target_link_libraries(orrery_physx_tests PRIVATE "${ORRERY_PHYSX}/lib/libphysx.a" Threads::Threads ${CMAKE_DL_LIBS})
    # That build leaves out what only unused functions call.
    target_link_options(orrery_physx_tests PRIVATE -Wl,--gc-sections)
endif()
