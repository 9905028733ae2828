//! The heightmap that every subcommand reads, and the options that describe it.

use std::ffi::c_char;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use orrery_terrain_core::io::heightmap::{
    self, DEFAULT_MAX_HEIGHTMAP_SAMPLES, HeightmapByteOrder, HeightmapEncoding, HeightmapFile,
    HeightmapImport, HeightmapInfo, HeightmapNoData, HeightmapRawLayout, HeightmapRawSample, HeightmapScale,
    HeightmapVoids,
};
use orrery_terrain_core::query::GroundRect;
use orrery_terrain_core::world::{TerrainWorldOptions, World};

use crate::{notes, progress, rect, scale};

#[derive(Args)]
pub struct Input {
    /// The heightmap.
    pub file: PathBuf,
    #[arg(long, value_parser = scale::parse, help = format!("How samples become heights: {}", scale::FORMS))]
    scale: Option<HeightmapScale>,
    /// Metres between posts. A map that knows its size on the ground is resampled to this.
    #[arg(long, value_name = "METRES", value_parser = parse_spacing)]
    spacing: Option<u32>,
    /// Takes each sample as one post, in the file's order, whatever the map's true size and north.
    #[arg(long)]
    keep_samples: bool,
    /// Puts north at the greatest Y.
    #[arg(long)]
    flip_rows: bool,
    /// The samples to take, counted from the north-west corner.
    #[arg(long, value_name = rect::FORM, value_parser = rect::parse)]
    rect: Option<GroundRect>,
    /// How a colour picture stands for heights, if that is unclear.
    #[arg(long)]
    encoding: Option<Encoding>,
    /// The EXR channel that holds heights.
    #[arg(long, value_name = "NAME", value_parser = parse_channel)]
    channel: Option<ChannelName>,
    /// The sample that marks a void, if not what the file says.
    #[arg(long, value_name = "SAMPLE", allow_negative_numbers = true)]
    nodata: Option<f64>,
    /// Takes every finite sample for a height.
    #[arg(long, conflicts_with = "nodata")]
    no_voids: bool,
    /// Samples in a row of a raw file that is not square.
    #[arg(long, requires = "height")]
    width: Option<u32>,
    /// Rows of a raw file that is not square.
    #[arg(long, requires = "width")]
    height: Option<u32>,
    /// The sample type of a raw file.
    #[arg(long, value_name = "TYPE")]
    sample_type: Option<Sample>,
    /// The byte order of a raw file.
    #[arg(long, value_name = "ORDER")]
    byte_order: Option<ByteOrder>,
    /// Refuses a file with more samples than this.
    #[arg(long, value_name = "COUNT", default_value_t = DEFAULT_MAX_HEIGHTMAP_SAMPLES)]
    max_samples: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sample {
    U8,
    U16,
    I16,
    F32,
}

#[derive(Clone, Copy, ValueEnum)]
enum ByteOrder {
    Little,
    Big,
}

#[derive(Clone, Copy, ValueEnum)]
enum Encoding {
    Grey,
    TerrainRgb,
    Terrarium,
}

type ChannelName = [c_char; 32];

fn parse_channel(name: &str) -> Result<ChannelName> {
    let mut padded = ChannelName::default();
    ensure!(name.len() < padded.len(), "a channel's name has at most {} bytes", padded.len() - 1);
    padded.iter_mut().zip(name.bytes()).for_each(|(to, byte)| *to = byte as c_char);
    Ok(padded)
}

fn parse_spacing(metres: &str) -> Result<u32> {
    let spacing_mm = (metres.parse::<f64>().context("it is not a number such as 0.5")? * 1000.0).round();
    ensure!((1.0..=f64::from(u32::MAX)).contains(&spacing_mm), "a spacing runs from 0.001 to 4294967 metres");
    Ok(spacing_mm as u32)
}

impl Input {
    pub fn options(&self) -> HeightmapImport {
        let raw = HeightmapRawLayout {
            width: self.width.unwrap_or(0),
            height: self.height.unwrap_or(0),
            sample: match self.sample_type {
                None => HeightmapRawSample::FromExtension,
                Some(Sample::U8) => HeightmapRawSample::Unsigned8,
                Some(Sample::U16) => HeightmapRawSample::Unsigned16,
                Some(Sample::I16) => HeightmapRawSample::Signed16,
                Some(Sample::F32) => HeightmapRawSample::Float32,
            },
            byte_order: match self.byte_order {
                None => HeightmapByteOrder::FromExtension,
                Some(ByteOrder::Little) => HeightmapByteOrder::Little,
                Some(ByteOrder::Big) => HeightmapByteOrder::Big,
            },
            ..HeightmapRawLayout::default()
        };
        HeightmapImport {
            scale: self.scale.unwrap_or_default(),
            spacing_mm: self.spacing.unwrap_or(0),
            no_data: match self.nodata {
                Some(_) => HeightmapNoData::Value,
                None if self.no_voids => HeightmapNoData::Never,
                None => HeightmapNoData::FromFile,
            },
            no_data_value: self.nodata.unwrap_or(0.0),
            max_samples: self.max_samples,
            raw,
            keep_samples: self.keep_samples.into(),
            flip_rows: self.flip_rows.into(),
            source_rect: self.rect.unwrap_or_default(),
            encoding: match self.encoding {
                None => HeightmapEncoding::Automatic,
                Some(Encoding::Grey) => HeightmapEncoding::Grey,
                Some(Encoding::TerrainRgb) => HeightmapEncoding::TerrainRgb,
                Some(Encoding::Terrarium) => HeightmapEncoding::Terrarium,
            },
            channel: self.channel.unwrap_or_default(),
            ..HeightmapImport::default()
        }
    }

    /// Imports the file, and says on standard error what was assumed or made up.
    pub fn load_world(&self, voids: HeightmapVoids) -> Result<(World, HeightmapInfo)> {
        let options = HeightmapImport { voids, ..self.options() };
        let (base, info) = heightmap::import(&self.file, &options, &mut progress::bar("Reading"))?;
        self.print_notes(&info, voids)?;
        Ok((World::new(base, &TerrainWorldOptions::default())?, info))
    }

    /// Says on standard error what was assumed or made up in reading the file.
    pub fn print_notes(&self, info: &HeightmapInfo, voids: HeightmapVoids) -> Result<()> {
        notes::print(HeightmapFile::open(&self.file, &self.options())?.assumptions(), info, voids);
        Ok(())
    }

    /// Refuses an output that would destroy the heightmap.
    pub fn check_is_not(&self, output: &Path) -> Result<()> {
        let same = matches!((self.file.canonicalize(), output.canonicalize()), (Ok(a), Ok(b)) if a == b);
        ensure!(!same, "{} is the file being read: write to another", output.display());
        Ok(())
    }
}

/// What a `--holes` flag asks for.
pub fn voids_as(holes: bool) -> HeightmapVoids {
    if holes { HeightmapVoids::Holes } else { HeightmapVoids::Fill }
}
