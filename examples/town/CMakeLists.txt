if(TARGET orrery_picture)
    add_executable(town Town.cpp)
    target_link_libraries(town PRIVATE orrery_picture)
endif()
