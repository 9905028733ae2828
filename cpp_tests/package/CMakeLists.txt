# scripts/test-package runs the same program against the packaged library.
if(WIN32)
    return()
endif()

add_executable(orrery_unload Unload.cpp)
target_include_directories(orrery_unload PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_compile_features(orrery_unload PRIVATE cxx_std_17)
target_link_libraries(orrery_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_test(NAME Library.SurvivesUnloading COMMAND orrery_unload $<TARGET_FILE:OrreryTerrainCore::OrreryTerrainCore>)
