//! `orrery-terrain convert`.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use orrery_terrain_core::io::heightmap::{
    self, ExportFormat, HeightmapExport, HeightmapExported, HeightmapInfo, HeightmapScale,
    HeightmapScaleKind, HeightmapVoids,
};
use orrery_terrain_core::query::GroundRect;
use serde_json::{Value, json};

use crate::input::Input;
use crate::{gltf, progress, rect, scale};

#[derive(Args)]
pub struct Convert {
    #[command(flatten)]
    input: Input,
    /// The file to write: .png, .r16, .raw, .tif, .tiff or, for a mesh, .glb.
    output: PathBuf,
    /// The scale of a 16-bit output, in the forms of --scale. Without it a picture keeps its own, and other ground
    /// gets one that fits.
    #[arg(long, value_name = "SCALE", value_parser = scale::parse)]
    output_scale: Option<HeightmapScale>,
    /// The posts to write, if not all.
    #[arg(long, value_name = rect::FORM, value_parser = rect::parse)]
    output_rect: Option<GroundRect>,
    /// How far a .glb mesh may be from the ground, in metres. The default is a twentieth of a cell.
    #[arg(long, value_name = "METRES")]
    error: Option<f64>,
    /// Prints the size and scale as one JSON object.
    #[arg(long)]
    json: bool,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        if gltf::is_gltf(&self.output) {
            return self.write_mesh();
        }
        ensure!(self.error.is_none(), "--error is only for a .glb mesh");
        let format = ExportFormat::of(&self.output)?;
        self.input.check_is_not(&self.output)?;
        let (world, info) = self.input.load_world(HeightmapVoids::Fill)?;
        let scale = self.output_scale.or_else(|| scale_to_keep(&info, format)).unwrap_or_default();
        let options = HeightmapExport {
            scale,
            posts: self.output_rect.unwrap_or_default(),
            ..HeightmapExport::default()
        };
        let written =
            heightmap::export(&world.query(), &self.output, &options, &mut progress::bar("Writing"))?;
        let report = if self.json { to_json(&written).to_string() } else { to_text(&written, format) };
        Ok(writeln!(stdout(), "{report}")?)
    }

    fn write_mesh(self) -> Result<()> {
        ensure!(
            self.output_scale.is_none() && self.output_rect.is_none(),
            "a mesh takes no --output-scale or --output-rect: choose its ground with --rect"
        );
        self.input.check_is_not(&self.output)?;
        let ground = self.input.load_world(HeightmapVoids::Fill)?.0.query();
        let error = self.error.unwrap_or(f64::from(ground.grid().spacing_mm) / 20_000.0);
        let triangles = gltf::write(&ground, error, &self.output, progress::bar("Meshing"))?;
        let report = if self.json {
            json!({ "triangles": triangles, "error_metres": error }).to_string()
        } else {
            format!("{triangles} triangles, within {error} m")
        };
        Ok(writeln!(stdout(), "{report}")?)
    }
}

/// From one picture to another, samples should not change.
fn scale_to_keep(info: &HeightmapInfo, format: ExportFormat) -> Option<HeightmapScale> {
    let HeightmapScale { low_metres, high_metres, kind, .. } = info.scale;
    let fits = info.min_metres >= low_metres - 0.0005 && info.max_metres <= high_metres + 0.0005;
    (format != ExportFormat::FloatTiff && kind == HeightmapScaleKind::Range && fits && !info.resampled.get())
        .then_some(info.scale)
}

fn to_json(written: &HeightmapExported) -> Value {
    json!({
        "width": written.width,
        "height": written.height,
        "low_metres": written.scale.low_metres,
        "high_metres": written.scale.high_metres,
        "step_metres": written.step_metres,
        "unreal_xy_scale": written.unreal_xy_scale,
        "unreal_z_scale": written.unreal_z_scale,
        "unreal_location_z": written.unreal_location_z,
    })
}

fn to_text(written: &HeightmapExported, format: ExportFormat) -> String {
    let size = format!("size     {} x {}", written.width, written.height);
    if format == ExportFormat::FloatTiff {
        return format!("{size}\nsamples  metres");
    }
    let [low, high, height, xy, z, location] = [
        written.scale.low_metres,
        written.scale.high_metres,
        written.scale.high_metres - written.scale.low_metres,
        written.unreal_xy_scale,
        written.unreal_z_scale,
        written.unreal_location_z,
    ]
    .map(|value| (value * 1e7).round() / 1e7);
    format!(
        "{size}\n\
         scale    range:{low}:{high}\n\
         Unreal   X and Y scale {xy}, Z scale {z}, Z location {location}\n\
         Unity    Terrain Height {height}, Y position {low}"
    )
}
