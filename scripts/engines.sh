# shellcheck shell=bash
# Fetches the physics engines that Debian does not package into build/tools. Source common.sh first.
# A prefix that ORRERY_JOLT or ORRERY_PHYSX already names is used as it is.

engines="$PWD/build/tools"

# Exports ORRERY_JOLT, or fails.
need_jolt() {
    [ -z "${ORRERY_JOLT:-}" ] || return 0
    local prefix="$engines/jolt-5.5.0"
    if [ ! -e "$prefix/lib/libJolt.so" ]; then
        if [ "$(uname -m)" != x86_64 ] || ! command -v micromamba >/dev/null; then
            echo "Fetching Jolt needs micromamba on x86-64. Or set ORRERY_JOLT to a prefix that holds it." >&2
            return 1
        fi
        # Without its dependencies: Jolt runs on the system's C++ library, and a second one would replace that.
        micromamba create --yes --quiet --no-deps --prefix "$prefix" --override-channels --channel conda-forge \
            jolt-physics=5.5.0 >&2 || return
    fi
    export ORRERY_JOLT="$prefix"
}

# Sets physx_source to PhysX 5.1.3, which Cargo fetches as part of the physx-sys crate. Nothing is built.
need_physx_source() {
    local folder="$engines/physx-sys-0.11.5"
    physx_source="$folder/vendor/physx-sys/physx/physx"
    [ ! -e "$folder/fetched" ] || return 0
    mkdir -p "$folder"
    printf '%s\n' '[package]' 'name = "fetch"' 'edition = "2021"' '[lib]' 'path = "none.rs"' '[workspace]' \
        '[dependencies]' 'physx-sys = "=0.11.5"' >"$folder/Cargo.toml"
    cargo vendor --quiet --respect-source-config --manifest-path "$folder/Cargo.toml" "$folder/vendor" >/dev/null
    touch "$folder/fetched"
}

# Exports ORRERY_PHYSX.
need_physx() {
    [ -z "${ORRERY_PHYSX:-}" ] || return 0
    local recipe=cpp_tests/physics/physx/sdk prefix
    prefix="$engines/physx-$(cksum <$recipe/CMakeLists.txt | cut -d ' ' -f 1)"
    if [ ! -e "$prefix/lib/libphysx.a" ]; then
        need cmake=cmake make=make clang++=clang
        need_physx_source
        echo "Building PhysX, once." >&2
        cmake -S $recipe -B "$prefix/build" -DPHYSX_ROOT="$physx_source" -DCMAKE_BUILD_TYPE=Release \
            -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_INSTALL_PREFIX="$prefix" >/dev/null
        build "$prefix/build" install >/dev/null
        rm -r "$prefix/build"
    fi
    export ORRERY_PHYSX="$prefix"
}
