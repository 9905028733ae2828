# Finds Rust, and works out what the library's files are called on the platform that it is built for.

set(ORRERY_RUST_TARGET "" CACHE STRING "The Rust target to build for; empty for this machine")
if(CMAKE_CROSSCOMPILING AND NOT ORRERY_RUST_TARGET)
    message(FATAL_ERROR "This is a cross build: set ORRERY_RUST_TARGET, for example to aarch64-unknown-linux-gnu.")
endif()

find_program(ORRERY_CARGO cargo HINTS ENV PATH PATHS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin")
if(NOT ORRERY_CARGO)
    message(FATAL_ERROR "OrreryTerrainCore is built with Cargo. Install Rust from https://rustup.rs, or set ORRERY_CARGO.")
endif()
cmake_path(GET ORRERY_CARGO PARENT_PATH orrery_rust_tools)
find_program(ORRERY_RUSTC rustc HINTS "${orrery_rust_tools}" REQUIRED)

set(orrery_target "${ORRERY_RUST_TARGET}")
if(NOT orrery_target)
    execute_process(COMMAND "${ORRERY_RUSTC}" --print host-tuple
        OUTPUT_VARIABLE orrery_target OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()

set(orrery_import_name "")
set(orrery_static_name liborrery_terrain_core.a)
if(orrery_target MATCHES "windows-msvc")
    set(orrery_shared_name orrery_terrain_core.dll)
    set(orrery_import_name orrery_terrain_core.dll.lib)
    set(orrery_static_name orrery_terrain_core.lib)
elseif(orrery_target MATCHES "windows")
    set(orrery_shared_name orrery_terrain_core.dll)
    set(orrery_import_name liborrery_terrain_core.dll.a)
elseif(orrery_target MATCHES "apple")
    set(orrery_shared_name liborrery_terrain_core.dylib)
else()
    set(orrery_shared_name liborrery_terrain_core.so)
endif()

# The system libraries that a static link needs. rustc names them when it builds any static library, even an empty one.
file(WRITE "${PROJECT_BINARY_DIR}/probe/empty.rs" "")
execute_process(
    COMMAND "${ORRERY_RUSTC}" empty.rs --crate-type staticlib --target ${orrery_target}
            --print native-static-libs=libraries.txt
    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/probe"
    RESULT_VARIABLE orrery_probe_failed ERROR_VARIABLE orrery_probe_errors)
if(orrery_probe_failed)
    message(FATAL_ERROR "Rust cannot build for ${orrery_target}:\n${orrery_probe_errors}")
endif()
file(READ "${PROJECT_BINARY_DIR}/probe/libraries.txt" orrery_system_libraries)
file(REMOVE_RECURSE "${PROJECT_BINARY_DIR}/probe")
separate_arguments(orrery_system_libraries UNIX_COMMAND "${orrery_system_libraries}")
# The host program chooses the C runtime.
list(FILTER orrery_system_libraries EXCLUDE REGEX "defaultlib|^msvcrt")
