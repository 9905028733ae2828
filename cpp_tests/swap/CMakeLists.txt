# One toy engine and one set of callers, built on a native journal and check and then on ours.
set(unchanged_sources engine/TerrainWorld.cpp callers/Commands.cpp callers/Main.cpp callers/Readers.cpp)

add_executable(swap_native ${unchanged_sources} native/GroundJournal.cpp native/SculptCommand.cpp)
target_include_directories(swap_native PRIVATE engine native)

add_executable(swap_orrery ${unchanged_sources} adapters/OrreryAdapters.cpp)
target_include_directories(swap_orrery PRIVATE engine adapters)
target_compile_definitions(swap_orrery PRIVATE [[ORRERY_HOST_TYPES="OrreryAdapters.h"]])
target_link_libraries(swap_orrery PRIVATE OrreryTerrainCore::OrreryTerrainCore)

foreach(program IN ITEMS swap_native swap_orrery)
    target_compile_features(${program} PRIVATE cxx_std_17)
    if(NOT MSVC)
        target_compile_options(${program} PRIVATE -Wall -Wextra -Wshadow -Wundef -Werror -fno-exceptions -fno-rtti -O1)
    endif()
endforeach()

add_test(NAME Swap.GivesTheSameRefusalsAndEntries
    COMMAND "${CMAKE_COMMAND}" -DNATIVE=$<TARGET_FILE:swap_native> -DORRERY=$<TARGET_FILE:swap_orrery>
            -P "${CMAKE_CURRENT_SOURCE_DIR}/CompareBuilds.cmake")
