# The scenario on this machine. scripts/cross-test runs the same source on the other platforms.
add_executable(orrery_scenario Scenario.cpp)
target_link_libraries(orrery_scenario PRIVATE OrreryTerrainCore::OrreryTerrainCore)
add_test(NAME Scenario.GivesThePinnedHash COMMAND orrery_scenario)
