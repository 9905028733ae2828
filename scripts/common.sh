# shellcheck shell=bash
# Shared by the scripts beside it. Sourcing it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
export PATH="$PATH:$HOME/.cargo/bin"
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"
jobs=$(getconf _NPROCESSORS_ONLN)

# install_packages PACKAGE...: installs Debian packages, or stops and says what is missing.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "Please install these, or their equivalents on this system: $*" >&2
        exit 1
    fi
    echo "Installing what is missing: $*" >&2
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# need THING=PACKAGE...: installs the package of each thing that is missing. A thing is a command, a <header> or a /file.
need() {
    local pair thing missing=()
    for pair in "$@"; do
        thing=${pair%%=*}
        case $thing in
        "<"*) echo "#include $thing" | "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1 ;;
        /*) [ -e "$thing" ] ;;
        *) command -v "$thing" >/dev/null ;;
        esac || missing+=("${pair#*=}")
    done
    [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

# configure FOLDER [CMAKE OPTION...]: a CMake build that shares Cargo's folder with plain `cargo build`.
configure() {
    if ! command -v cargo >/dev/null; then
        echo "Please install Rust first: https://rustup.rs" >&2
        exit 1
    fi
    need cmake=cmake make=make "${CXX:-c++}=g++"
    cmake -S . -B "$1" --log-level=WARNING -DORRERY_CARGO_TARGET_DIR="$CARGO_TARGET_DIR" "${@:2}" >/dev/null
}

# build FOLDER [TARGET...]
build() {
    cmake --build "$1" --parallel "$jobs" ${2:+--target "${@:2}"}
}

# configure_tests FOLDER [CMAKE OPTION...]
configure_tests() {
    need "<gtest/gtest.h>=libgtest-dev" clang++=clang "<stb/stb_image_write.h>=libstb-dev" \
        "<bullet/LinearMath/btScalar.h>=libbullet-dev" "<enet/enet.h>=libenet-dev" \
        "<recastnavigation/Recast.h>=librecast-dev"
    configure "$@"
}
