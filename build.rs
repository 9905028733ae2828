//! Names the shared library, which Cargo does not, so that programs record its name and never its path.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Cargo tells only a build script the target, and the tests that compile C++ need it.
    println!("cargo::rustc-env=ORRERY_TARGET={}", std::env::var("TARGET").unwrap());
    let link_arguments: &[&str] = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // `nodelete`: worker threads may still run our dependencies' thread-local destructors after `dlclose`.
        Ok("linux") => &["-Wl,-soname,liborrery_terrain_core.so", "-Wl,-z,nodelete"],
        Ok("macos") => &["-Wl,-install_name,@rpath/liborrery_terrain_core.dylib"],
        _ => &[],
    };
    for argument in link_arguments {
        println!("cargo::rustc-cdylib-link-arg={argument}");
    }
}
