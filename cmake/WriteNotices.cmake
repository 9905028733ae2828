# Gathers the licences of everything that went into one build of the library.
#   cmake -DBUILD_RECORD=<Cargo's JSON messages> -DRUSTC=<rustc> -DOUT=<folder> -P WriteNotices.cmake
cmake_minimum_required(VERSION 3.22)

file(READ "${BUILD_RECORD}" record)
string(REGEX MATCHALL "\"manifest_path\":\"[^\"]*\"" manifests "${record}")
list(REMOVE_DUPLICATES manifests)
list(SORT manifests)

set(notices "OrreryTerrainCore is built from these crates and from Rust's standard library, whose notices are in
COPYRIGHT-library.html. Some of the crates only run during the build.\n")
foreach(member IN LISTS manifests)
    string(JSON manifest GET "{${member}}" manifest_path)
    file(STRINGS "${manifest}" name REGEX "^name = " LIMIT_COUNT 1)
    if(name MATCHES "\"orrery_terrain_core\"")
        continue()
    endif()

    file(TO_CMAKE_PATH "${manifest}" manifest)
    cmake_path(GET manifest PARENT_PATH folder)
    cmake_path(GET folder FILENAME crate)
    file(STRINGS "${manifest}" terms REGEX "^(license|repository) = ")
    file(GLOB texts LIST_DIRECTORIES false
        "${folder}/[Ll][Ii][Cc][Ee][Nn]*" "${folder}/LICENSES/*" "${folder}/COPY*" "${folder}/NOTICE*")
    if(NOT texts AND NOT terms MATCHES "license = ")
        message(FATAL_ERROR "${crate} states no licence, so it cannot be shipped.")
    endif()

    list(JOIN terms "\n" terms)
    string(APPEND notices "\n======== ${crate} ========\n${terms}\n")
    if(NOT texts)
        string(APPEND notices "The crate comes with no licence file: see its repository.\n")
    endif()
    foreach(path IN LISTS texts)
        cmake_path(GET path FILENAME file_name)
        file(READ "${path}" text)
        string(APPEND notices "\n-------- ${file_name}\n${text}")
    endforeach()
endforeach()
file(WRITE "${OUT}/ThirdPartyNotices.txt" "${notices}")

# These name a job server that rustc cannot reach, and would warn about.
unset(ENV{MAKEFLAGS})
unset(ENV{MFLAGS})
execute_process(COMMAND "${RUSTC}" --print sysroot
    OUTPUT_VARIABLE sysroot OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_file(rust_notices COPYRIGHT-library.html
    PATHS "${sysroot}/share/doc" PATH_SUFFIXES rust rustc NO_DEFAULT_PATH)
if(rust_notices)
    file(COPY "${rust_notices}" DESTINATION "${OUT}")
else()
    message(WARNING "This Rust toolchain has no COPYRIGHT-library.html. Add it to ${OUT} before you ship.")
endif()
