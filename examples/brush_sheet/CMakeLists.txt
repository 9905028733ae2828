if(TARGET orrery_picture)
    add_executable(brush_sheet BrushSheet.cpp)
    target_link_libraries(brush_sheet PRIVATE orrery_picture)
endif()
