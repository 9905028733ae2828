//! `orrery-terrain info`.

use std::io::{Write, stdout};

use anyhow::Result;
use clap::Args;
use orrery_terrain_core::io::heightmap::{HeightmapFile, HeightmapInfo};
use serde_json::{Value, json};

use crate::input::Input;
use crate::{notes, progress};

#[derive(Args)]
pub struct Info {
    #[command(flatten)]
    input: Input,
    /// Prints one JSON object. Its min and max are in the file's own sample values, with voids left out.
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let file = HeightmapFile::open(&self.input.file, &self.input.options())?;
        let of_file = file.assumptions().to_vec();
        let info = file.info(&mut progress::bar("Reading"))?;
        let assumed = notes::assumed(&of_file, &info);
        let report = if self.json { to_json(&info, &assumed).to_string() } else { to_text(&info, &assumed) };
        Ok(writeln!(stdout(), "{report}")?)
    }
}

fn format_name(info: &HeightmapInfo) -> String {
    info.format.name().to_string_lossy().to_lowercase()
}

fn to_json(info: &HeightmapInfo, assumed: &[String]) -> Value {
    // A whole sample is printed as an integer, which a typed reader can take for one.
    let sample = |value: f64| if value as i64 as f64 == value { json!(value as i64) } else { json!(value) };
    json!({
        "format": format_name(info),
        "bits": info.bits,
        "width": info.width,
        "height": info.height,
        "min": sample(info.min_sample),
        "max": sample(info.max_sample),
        "voids": info.voids,
        "min_metres": info.min_metres,
        "max_metres": info.max_metres,
        "scale_assumed": info.scale_assumed.get(),
        "spacing_metres": f64::from(info.spacing_mm) / 1000.0,
        "spacing_assumed": info.spacing_assumed.get(),
        "cells_x": info.cells_x,
        "cells_y": info.cells_y,
        "resampled": info.resampled.get(),
        "rows_reversed": info.rows_reversed.get(),
        "columns_reversed": info.columns_reversed.get(),
        "assumed": assumed,
    })
}

fn to_text(info: &HeightmapInfo, assumed: &[String]) -> String {
    let mut lines = vec![
        format!("format   {}, {} bits", format_name(info), info.bits),
        format!("size     {} x {}", info.width, info.height),
        format!("spacing  {} m", f64::from(info.spacing_mm) / 1000.0),
        format!("world    {}", notes::world(info)),
        format!("voids    {}", info.voids),
    ];
    if !info.min_sample.is_nan() {
        lines.push(format!("samples  {} to {}", info.min_sample, info.max_sample));
        lines.push(format!("heights  {} to {} m", info.min_metres, info.max_metres));
    }
    lines.extend(assumed.iter().map(|sentence| format!("assumed  {sentence}")));
    lines.join("\n")
}
