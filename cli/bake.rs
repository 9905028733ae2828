//! `orrery-terrain bake`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use orrery_terrain_core::io::heightmap::{self, HeightmapImport};

use crate::input::{Input, voids_as};
use crate::progress;

#[derive(Args)]
pub struct Bake {
    #[command(flatten)]
    input: Input,
    /// The pack to write.
    pack: PathBuf,
    /// Makes voids holes instead of filling them.
    #[arg(long)]
    holes: bool,
}

impl Bake {
    pub fn run(self) -> Result<()> {
        self.input.check_is_not(&self.pack)?;
        let options = HeightmapImport { voids: voids_as(self.holes), ..self.input.options() };
        let info = heightmap::bake(&self.input.file, &options, &self.pack, &mut progress::bar("Baking"))?;
        self.input.print_notes(&info, options.voids)
    }
}
