//! `orrery-terrain render`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use orrery_terrain_core::io::heightmap::{ExportFormat, render_relief};
use orrery_terrain_core::io::save::ChangedBase;
use orrery_terrain_core::support::fs::read_file;

use crate::input::{Input, voids_as};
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
    /// A save to draw on top. The heightmap must be read with the options that the game used.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let is_png = ExportFormat::of(&self.output) == Ok(ExportFormat::Png);
        ensure!(is_png, "cannot write {}: name the picture .png", self.output.display());
        self.input.check_is_not(&self.output)?;
        let (world, _) = self.input.load_world(voids_as(self.holes))?;
        if let Some(save) = &self.save {
            world
                .load(&read_file(save)?, ChangedBase::Refuse)
                .with_context(|| format!("cannot load {}", save.display()))?;
        }
        Ok(render_relief(&world.query(), &self.output, &mut progress::bar("Drawing"))?)
    }
}
