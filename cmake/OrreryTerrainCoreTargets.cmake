# Defines the two targets, for a build tree and for an install alike. Its includer sets the orrery_* variables.

add_library(OrreryTerrainCore::OrreryTerrainCore SHARED IMPORTED ${orrery_target_scope})
set_target_properties(OrreryTerrainCore::OrreryTerrainCore PROPERTIES
    IMPORTED_LOCATION "${orrery_shared_dir}/${orrery_shared_name}")
if(orrery_import_name)
    set_target_properties(OrreryTerrainCore::OrreryTerrainCore PROPERTIES
        IMPORTED_IMPLIB "${orrery_library_dir}/${orrery_import_name}")
elseif(orrery_shared_name MATCHES "dylib$")
    set_target_properties(OrreryTerrainCore::OrreryTerrainCore PROPERTIES IMPORTED_SONAME "@rpath/${orrery_shared_name}")
else()
    set_target_properties(OrreryTerrainCore::OrreryTerrainCore PROPERTIES IMPORTED_SONAME "${orrery_shared_name}")
endif()

add_library(OrreryTerrainCore::Static STATIC IMPORTED ${orrery_target_scope})
set_target_properties(OrreryTerrainCore::Static PROPERTIES
    IMPORTED_LOCATION "${orrery_library_dir}/${orrery_static_name}"
    INTERFACE_LINK_LIBRARIES "${orrery_system_libraries}")

set_target_properties(OrreryTerrainCore::OrreryTerrainCore OrreryTerrainCore::Static PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${orrery_include_dir}"
    INTERFACE_COMPILE_FEATURES cxx_std_17)
