# A user's project. It finds an installed SDK or, given ORRERY_GIT_URL and ORRERY_GIT_TAG, builds from source.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)

if(ORRERY_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(OrreryTerrainCore GIT_REPOSITORY "${ORRERY_GIT_URL}" GIT_TAG "${ORRERY_GIT_TAG}")
    FetchContent_MakeAvailable(OrreryTerrainCore)
    get_directory_property(folders DIRECTORY "${orreryterraincore_SOURCE_DIR}" SUBDIRECTORIES)
    if(folders OR DEFINED GTest_DIR)
        message(FATAL_ERROR "The library brought its tests or examples along: ${folders}")
    endif()
else()
    find_package(OrreryTerrainCore REQUIRED)
endif()

enable_testing()
foreach(library IN ITEMS OrreryTerrainCore Static)
    add_executable(with_${library} Main.cpp)
    target_link_libraries(with_${library} PRIVATE OrreryTerrainCore::${library})
    add_test(NAME ${library} COMMAND with_${library})
endforeach()
if(WIN32)
    add_custom_command(TARGET with_OrreryTerrainCore POST_BUILD
        COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:OrreryTerrainCore::OrreryTerrainCore>
                $<TARGET_FILE_DIR:with_OrreryTerrainCore>
        COMMENT "Copying the DLL beside the program")
endif()
