# Bullet is the outside reference for rays and heights, and runs the example of a physics engine following the journal.
find_package(Bullet QUIET)
if(NOT BULLET_FOUND)
    set(reason "Bullet was not found, so its example and tests are skipped. On Debian it is libbullet-dev.")
    message(STATUS "${reason}")
    add_test(NAME Bullet COMMAND "${CMAKE_COMMAND}" -E echo "${reason}")
    set_tests_properties(Bullet PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
    return()
endif()

add_library(orrery_with_bullet INTERFACE)
target_include_directories(orrery_with_bullet SYSTEM INTERFACE ${BULLET_INCLUDE_DIRS})
target_link_libraries(orrery_with_bullet INTERFACE OrreryTerrainCore::OrreryTerrainCore ${BULLET_LIBRARIES})

add_executable(bullet_crater "${PROJECT_SOURCE_DIR}/examples/bullet/Crater.cpp")
target_link_libraries(bullet_crater PRIVATE orrery_with_bullet)
add_test(NAME Bullet.ABallRollsIntoACraterDugUnderIt COMMAND bullet_crater)

add_executable(orrery_bullet_tests BulletTest.cpp)
target_compile_features(orrery_bullet_tests PRIVATE cxx_std_20)
target_link_libraries(orrery_bullet_tests PRIVATE orrery_with_bullet GTest::gtest_main)
gtest_discover_tests(orrery_bullet_tests DISCOVERY_MODE PRE_TEST)
