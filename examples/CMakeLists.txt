find_package(Threads REQUIRED)
find_path(ORRERY_STB_INCLUDE_DIR stb/stb_image_write.h)

# Link an example that includes Picture.h to this. It does not exist without stb, and those examples are left out.
if(ORRERY_STB_INCLUDE_DIR)
    add_library(orrery_picture STATIC Picture.cpp View.cpp)
    target_include_directories(orrery_picture PUBLIC .)
    target_include_directories(orrery_picture SYSTEM PRIVATE "${ORRERY_STB_INCLUDE_DIR}")
    target_compile_features(orrery_picture PUBLIC cxx_std_20)
    target_link_libraries(orrery_picture PUBLIC OrreryTerrainCore::OrreryTerrainCore Threads::Threads)
else()
    message(STATUS "stb was not found, so the examples that draw are left out. On Debian it is libstb-dev.")
endif()

file(GLOB example_folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS example_folders)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory("${folder}")
endforeach()
