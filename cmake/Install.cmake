# What is installed: the SDK by default, and the Unreal plugin as the component `unreal`.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(orrery_notices_dir "${PROJECT_BINARY_DIR}/notices")
add_custom_target(orrery_notices ALL
    COMMAND "${CMAKE_COMMAND}" "-DBUILD_RECORD=${orrery_build_record}" "-DRUSTC=${ORRERY_RUSTC}"
            "-DOUT=${orrery_notices_dir}" -P "${CMAKE_CURRENT_LIST_DIR}/WriteNotices.cmake"
    VERBATIM)
add_dependencies(orrery_notices orrery_cargo_build)

# orrery_install_binaries(COMPONENT SHARED_FOLDER LINK_FOLDER NOTICES_FOLDER [INSTALL OPTION...])
function(orrery_install_binaries component shared_folder link_folder notices_folder)
    set(options COMPONENT ${component} ${ARGN})
    install(PROGRAMS "${orrery_library_dir}/${orrery_shared_name}" DESTINATION "${shared_folder}" ${options})
    if(orrery_import_name)
        install(FILES "${orrery_library_dir}/${orrery_import_name}" DESTINATION "${link_folder}" ${options})
    endif()
    install(DIRECTORY "${orrery_notices_dir}/" DESTINATION "${notices_folder}" ${options})
endfunction()

# The SDK.
if(orrery_import_name)
    set(orrery_shared_destination "${CMAKE_INSTALL_BINDIR}")
else()
    set(orrery_shared_destination "${CMAKE_INSTALL_LIBDIR}")
endif()
set(orrery_config_destination "${CMAKE_INSTALL_LIBDIR}/cmake/OrreryTerrainCore")
configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/OrreryTerrainCoreConfig.cmake.in" OrreryTerrainCoreConfig.cmake
    INSTALL_DESTINATION "${orrery_config_destination}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR orrery_shared_destination)
write_basic_package_version_file(OrreryTerrainCoreConfigVersion.cmake COMPATIBILITY SameMajorVersion)

set(orrery_doc_destination "${CMAKE_INSTALL_DATADIR}/doc/OrreryTerrainCore")
orrery_install_binaries(sdk "${orrery_shared_destination}" "${CMAKE_INSTALL_LIBDIR}" "${orrery_doc_destination}")
install(FILES README.md CHANGELOG.md DESTINATION "${orrery_doc_destination}" COMPONENT sdk)
install(DIRECTORY docs DESTINATION "${orrery_doc_destination}" COMPONENT sdk)
install(FILES "${orrery_library_dir}/${orrery_static_name}" DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT sdk)
install(DIRECTORY include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" COMPONENT sdk)
install(FILES "${PROJECT_BINARY_DIR}/OrreryTerrainCoreConfig.cmake"
              "${PROJECT_BINARY_DIR}/OrreryTerrainCoreConfigVersion.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/OrreryTerrainCoreTargets.cmake"
    DESTINATION "${orrery_config_destination}" COMPONENT sdk)

# The plugin. Each platform has a folder of its own, so the plugins from several machines can be copied over each other.
if(orrery_target STREQUAL "x86_64-pc-windows-msvc")
    set(orrery_unreal_platform Win64)
elseif(orrery_target STREQUAL "x86_64-unknown-linux-gnu")
    set(orrery_unreal_platform Linux)
elseif(orrery_target STREQUAL "aarch64-unknown-linux-gnu")
    set(orrery_unreal_platform LinuxArm64)
elseif(orrery_target MATCHES "apple-darwin")
    set(orrery_unreal_platform Mac)
else()
    set(orrery_unreal_platform "")
    message(STATUS "The Unreal plugin does not cover ${orrery_target}, so orrery_package writes the SDK alone.")
endif()
if(orrery_unreal_platform)
    set(orrery_third_party OrreryTerrain/Source/ThirdParty)
    set(orrery_binaries ${orrery_third_party}/${orrery_unreal_platform})
    orrery_install_binaries(unreal ${orrery_binaries} ${orrery_binaries} ${orrery_binaries} EXCLUDE_FROM_ALL)
    install(DIRECTORY unreal/OrreryTerrain DESTINATION . COMPONENT unreal EXCLUDE_FROM_ALL)
    install(DIRECTORY include DESTINATION ${orrery_third_party} COMPONENT unreal EXCLUDE_FROM_ALL)
endif()

set(ORRERY_PACKAGE_DIR "${PROJECT_BINARY_DIR}/package" CACHE PATH "Where orrery_package writes the plugin and the SDK")
set(ORRERY_SDK_FOLDER sdk CACHE STRING "The SDK's folder within ORRERY_PACKAGE_DIR")
set(orrery_install "${CMAKE_COMMAND}" --install "${PROJECT_BINARY_DIR}")
add_custom_target(orrery_package
    COMMAND ${orrery_install} --component sdk --prefix "${ORRERY_PACKAGE_DIR}/${ORRERY_SDK_FOLDER}"
    COMMAND ${orrery_install} --component unreal --prefix "${ORRERY_PACKAGE_DIR}"
    VERBATIM)
add_dependencies(orrery_package orrery_notices)
