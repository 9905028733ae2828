# Builds the crate with Cargo, always in release, and offers its libraries as imported targets.

set(ORRERY_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds the library")
set(ORRERY_GLIBC "" CACHE STRING "The oldest glibc to run on, such as 2.28; needs cargo-zigbuild")
set(ORRERY_CARGO_OPTIONS "" CACHE STRING "A list of further options for Cargo, such as --offline")
option(ORRERY_DEFAULT_FEATURES "Build the crate's default features, such as heightmap files" ON)
set(ORRERY_PREBUILT_DIR "" CACHE PATH "For the tests: a folder that holds the library already, so that Cargo is not run")

if(ORRERY_PREBUILT_DIR)
    set(orrery_library_dir "${ORRERY_PREBUILT_DIR}")
elseif(ORRERY_GLIBC)
    set(orrery_cargo_arguments zigbuild --target ${orrery_target}.${ORRERY_GLIBC})
    set(orrery_library_dir "${ORRERY_CARGO_TARGET_DIR}/${orrery_target}/release")
elseif(ORRERY_RUST_TARGET)
    set(orrery_cargo_arguments build --target ${orrery_target})
    set(orrery_library_dir "${ORRERY_CARGO_TARGET_DIR}/${orrery_target}/release")
else()
    set(orrery_cargo_arguments build)
    set(orrery_library_dir "${ORRERY_CARGO_TARGET_DIR}/release")
endif()
if(NOT ORRERY_DEFAULT_FEATURES)
    list(APPEND orrery_cargo_arguments --no-default-features)
endif()

set(orrery_library_files ${orrery_shared_name} ${orrery_import_name} ${orrery_static_name})
list(TRANSFORM orrery_library_files PREPEND "${orrery_library_dir}/")
# Cargo's list of what it compiled, from which the licence notices are made.
set(orrery_build_record "${PROJECT_BINARY_DIR}/cargo-build.jsonl")

if(ORRERY_PREBUILT_DIR)
    add_custom_target(orrery_cargo_build)
else()
    # Make names its job server in MAKEFLAGS but does not pass it on, which Cargo would warn about.
    add_custom_target(orrery_cargo_build ALL
        COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS "RUSTC=${ORRERY_RUSTC}"
                "${ORRERY_CARGO}" ${orrery_cargo_arguments} --release --locked --lib --target-dir "${ORRERY_CARGO_TARGET_DIR}"
                ${ORRERY_CARGO_OPTIONS} --message-format json-render-diagnostics > "${orrery_build_record}"
        BYPRODUCTS ${orrery_library_files}
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        USES_TERMINAL VERBATIM)
endif()

set(orrery_include_dir "${PROJECT_SOURCE_DIR}/include")
set(orrery_shared_dir "${orrery_library_dir}")
set(orrery_target_scope GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/OrreryTerrainCoreTargets.cmake")
foreach(target IN ITEMS OrreryTerrainCore::OrreryTerrainCore OrreryTerrainCore::Static)
    add_dependencies(${target} orrery_cargo_build)
    if(PROJECT_IS_TOP_LEVEL)
        # Our own tests should see the warnings in our headers.
        set_target_properties(${target} PROPERTIES IMPORTED_NO_SYSTEM ON)
    endif()
endforeach()
