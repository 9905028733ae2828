//! `orrery-terrain render`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use orrery_terrain_core::heightmap::{ExportFormat, HeightmapVoids, render_relief};

use crate::input::Input;
use crate::progress;

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    input: Input,
    /// The PNG to write, with one pixel for each post.
    output: PathBuf,
    /// Makes voids holes, which are drawn clear, instead of filling them.
    #[arg(long)]
    holes: bool,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let is_png = ExportFormat::of(&self.output) == Ok(ExportFormat::Png);
        ensure!(is_png, "cannot write {}: name the picture .png", self.output.display());
        self.input.check_is_not(&self.output)?;
        let (world, _) =
            self.input.load_world(if self.holes { HeightmapVoids::Holes } else { HeightmapVoids::Fill })?;
        Ok(render_relief(&world.query(), &self.output, &mut progress::bar("Drawing"))?)
    }
}
