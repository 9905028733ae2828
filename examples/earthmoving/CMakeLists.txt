if(TARGET orrery_picture)
    add_executable(earthmoving Earthmoving.cpp)
    target_link_libraries(earthmoving PRIVATE orrery_picture)
endif()
