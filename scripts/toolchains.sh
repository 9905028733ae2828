# shellcheck shell=bash
# Fetches the tools that Debian does not package into build/tools, and puts them on PATH. Source common.sh first.

tools="$PWD/build/tools"
fetched_rust=1.94.0

# need_conda FOLDER WHAT_ELSE_TO_DO PACKAGE...
need_conda() {
    if [ ! -d "$tools/$1/bin" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "Please $2, or install micromamba so that this script can fetch it." >&2
            exit 1
        fi
        micromamba create --quiet --yes --prefix "$tools/$1" --override-channels --channel conda-forge --no-deps "${@:3}" >&2
    fi
    PATH="$tools/$1/bin:$PATH"
}

# need_rust_target TARGET: keeps the machine's toolchain if it has the target, and otherwise uses one that does.
need_rust_target() {
    [ ! -d "$(rustc --print target-libdir --target "$1")" ] || return 0
    need_conda "rust-$fetched_rust" "run 'rustup target add $1'" rust=$fetched_rust \
        rust-std-{x86_64-unknown-linux-gnu,aarch64-unknown-linux-gnu,x86_64-pc-windows-msvc}=$fetched_rust
}

# The same for the source of Rust's standard library.
need_rust_source() {
    [ -d "$(rustc --print sysroot)/lib/rustlib/src" ] ||
        need_conda "rust-src-$fetched_rust" "run 'rustup component add rust-src'" \
            {rust,rust-src,"rust-std-$(rustc --print host-tuple)"}=$fetched_rust
}

# cargo-zigbuild links against an older glibc than this machine's, for any CPU.
need_zigbuild() {
    if [ ! -x "$tools/zigbuild/bin/cargo-zigbuild" ]; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
        python3 -m venv "$tools/zigbuild"
        "$tools/zigbuild/bin/pip" install --quiet cargo-zigbuild==0.24.1 ziglang==0.17.1
    fi
    PATH="$tools/zigbuild/bin:$PATH"
}

need_cargo_mutants() {
    PATH="$tools/mutants/bin:$PATH"
    command -v cargo-mutants >/dev/null || cargo install --locked --debug --root "$tools/mutants" cargo-mutants@27.1.0
}

need_actionlint() {
    command -v actionlint >/dev/null || need_conda actionlint "install actionlint" actionlint=1.7.12
}

# package_for TARGET OUT SDK_FOLDER [CMAKE OPTION...]: the same steps that a user of CMake takes on any system.
package_for() {
    need_rust_target "$1"
    configure "build/for-$1" -DORRERY_BUILD_TESTS=OFF -DORRERY_BUILD_EXAMPLES=OFF -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_INSTALL_MESSAGE=NEVER -DORRERY_CARGO="$(command -v cargo)" -DORRERY_RUSTC="$(command -v rustc)" \
        -DORRERY_RUST_TARGET="$1" -DORRERY_PACKAGE_DIR="$2" -DORRERY_SDK_FOLDER="$3" "${@:4}"
    build "build/for-$1" orrery_package >/dev/null
}
