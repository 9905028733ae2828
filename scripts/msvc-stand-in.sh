# shellcheck shell=bash
# Links for the Windows MSVC ABI on Linux, without Microsoft's SDK. What it links is fit for tests under Wine only.

msvc_sources="$PWD/cpp_tests/scenario/windows"
msvc_libraries="$PWD/build/tools/msvc"

msvc_compile() {
    clang --target=x86_64-pc-windows-msvc -c "$@"
}

# import_library DLL SYMBOL...: writes more-DLL.lib, for symbols that MinGW's import libraries leave out.
import_library() {
    printf '%s\n' "LIBRARY $1.dll" EXPORTS "${@:2}" >"$msvc_libraries/more-$1.def"
    llvm-dlltool -m i386:x86-64 -d "$msvc_libraries/more-$1.def" -l "$msvc_libraries/more-$1.lib"
}

# Sets msvc_link_arguments, and tells Cargo to link with them.
prepare_msvc_linker() {
    need clang=clang lld-link=lld llvm-dlltool=llvm /usr/x86_64-w64-mingw32/lib/libkernel32.a=mingw-w64-x86-64-dev
    mkdir -p "$msvc_libraries"
    local name
    for name in advapi32 dbghelp kernel32 msvcrt ntdll userenv ws2_32; do
        ln -sf "/usr/x86_64-w64-mingw32/lib/lib$name.a" "$msvc_libraries/$name.lib"
    done
    ln -sf msvcrt.lib "$msvc_libraries/legacy_stdio_definitions.lib"
    import_library ntdll __chkstk
    import_library ucrtbase {ceil,floor,rint,round,trunc,fma,fmod,exp,exp2,log,log2,log10,pow}{,f} \
        {sin,cos,tan,asin,acos,atan,atan2}{,f}
    import_library vcruntime140 __CxxFrameHandler3
    msvc_compile "$msvc_sources/StaticRuntime.s" -o "$msvc_libraries/StaticRuntime.obj"

    msvc_link_arguments=(StaticRuntime.obj msvcrt.lib more-{ntdll,ucrtbase,vcruntime140}.lib)
    export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER=lld-link
    # Cargo splits its flags at spaces, so the folder, whose path may have some, goes by the linker's own variable.
    export LIB=$msvc_libraries
    export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS="${msvc_link_arguments[*]/#/-Clink-arg=}"
}

# msvc_program OUT.exe SDK SOURCE...: a freestanding C++ program that calls the SDK's DLL.
msvc_program() {
    local source objects=()
    for source in "${@:3}" "$msvc_sources/ProgramStart.s"; do
        objects+=("$1.$(basename "$source").obj")
        msvc_compile -std=c++17 -O1 -Wall -Werror -Qunused-arguments -ffreestanding -fno-exceptions -fno-rtti \
            -fno-threadsafe-statics -I "$msvc_sources/include" -I "$2/include" "$source" -o "${objects[-1]}"
    done
    lld-link "/out:$1" /subsystem:console "${objects[@]}" "$2/lib/orrery_terrain_core.dll.lib" "${msvc_link_arguments[@]}"
    cp "$2/bin/orrery_terrain_core.dll" "$(dirname "$1")"

    # Rust takes random numbers from a DLL that Wine 8 lacks. Forward its one function to the older equivalent.
    lld-link "/out:$(dirname "$1")/bcryptprimitives.dll" /dll /export:ProcessPrng=advapi32.SystemFunction036 \
        "${msvc_link_arguments[@]}"
}
