//! `orrery-terrain`: heightmap tools for content pipelines. Each subcommand is a module with its arguments and a `run`.

mod bake;
mod convert;
mod gltf;
mod info;
mod input;
mod notes;
mod progress;
mod rect;
mod render;
mod scale;

use std::process::ExitCode;

use clap::Parser;

/// Describes, converts, draws and bakes heightmaps: pictures, raw files, GeoTIFF, ESRI grids, SRTM and DTED.
#[derive(Parser)]
#[command(name = "orrery-terrain", version)]
enum Command {
    /// Prints a heightmap's size, range and voids, and what had to be assumed.
    Info(info::Info),
    /// Writes a heightmap as 16-bit PNG, .r16 or float TIFF, with its voids filled.
    Convert(convert::Convert),
    /// Draws a heightmap as a shaded PNG.
    Render(render::Render),
    /// Writes a heightmap as a pack, which a world streams from.
    Bake(bake::Bake),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Info(info) => info.run(),
        Command::Convert(convert) => convert.run(),
        Command::Render(render) => render.run(),
        Command::Bake(bake) => bake.run(),
    };
    if let Err(failure) = &outcome {
        eprintln!("error: {failure:#}");
    }
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
