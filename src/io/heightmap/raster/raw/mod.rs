//! Files of bare samples: `.r8`, `.r16`, `.raw`, `.r32`, SRTM's `.hgt`, and ESRI's `.bil` and `.flt`.
//!
//! The caller is believed first, then a `.json` or a `.hdr`, then the extension. What only the extension implies is
//! checked against the samples.

mod doubts;
mod hdr;
mod hgt;
mod layout;
mod sidecars;

use std::io::{BufRead, Seek, SeekFrom};

use layout::Layout;

use super::{Input, RasterFile, Rows, Source, extension_of, read_failed};
use crate::io::heightmap::HeightmapFormat;
use crate::support::error::{Result, ensure, error};

pub(super) fn open(mut input: Input, file_bytes: u64, source: &Source) -> Result<RasterFile> {
    let extension = extension_of(&source.path);
    if extension == "hgt" {
        let name = source.path.file_name().unwrap_or_default().to_string_lossy();
        return open_tile(input, file_bytes, &[&name], source);
    }
    let described = Layout::from_sidecars(source, file_bytes);
    let bare = Layout::from_extension(&extension, file_bytes, &source.raw);

    // These files were once read without their sidecars, and old saves name the base that came of that. No old save
    // can have met a sidecar with our own scale in it.
    let is_ours = matches!(&described, Ok(Some(layout)) if layout.is_our_export);
    let was_read_bare = keeps_samples(source)
        && matches!(extension.as_str(), "r16" | "raw" | "r32")
        && !is_ours
        && bare
            .as_ref()
            .map_or(Ok(false), |bare| starts_swapped(&mut input, bare).map(|swapped| !swapped))?;
    let layout = match described {
        Ok(None) => bare?,
        _ if was_read_bare => {
            bare?.assuming("The .json or .hdr beside it was not read, since samples are kept.")
        }
        Ok(Some(layout)) => layout,
        Err(failure) => match bare {
            Ok(bare) if source.raw.width != 0 => {
                bare.assuming(&format!("The size given was used, though {failure}."))
            }
            _ => return Err(failure),
        },
    };
    start(input, file_bytes, layout, source)
}

/// An ESRI grid, which cannot be read without its `.hdr`.
pub(super) fn open_grid(input: Input, file_bytes: u64, source: &Source) -> Result<RasterFile> {
    let layout = Layout::from_hdr(source, file_bytes)?.ok_or_else(|| {
        let hdr = source.path.with_extension("hdr");
        error!(InvalidArgument, "its size is unknown without an ESRI or ENVI header at {}", hdr.display())
    })?;
    start(input, file_bytes, layout, source)
}

/// An SRTM tile that has gone by `names`.
pub(super) fn open_tile(
    input: impl BufRead + Seek + 'static,
    file_bytes: u64,
    names: &[&str],
    source: &Source,
) -> Result<RasterFile> {
    let mut layout = Layout::from_extension("hgt", file_bytes, &source.raw)?;
    hgt::place(&mut layout.header, names);
    start(input, file_bytes, layout, source)
}

fn keeps_samples(source: &Source) -> bool {
    source.import.is_some_and(|options| options.keep_samples.get())
}

fn is_big_endian(layout: &Layout) -> bool {
    layout.big_endian.unwrap_or(layout.header.format == HeightmapFormat::Hgt)
}

/// `input` must be at its start.
fn starts_swapped(input: &mut impl BufRead, layout: &Layout) -> Result<bool> {
    let start = input.fill_buf().map_err(read_failed)?;
    let is_open = layout.big_endian.is_none() && layout.header.sample.bits() == 16;
    Ok(is_open && doubts::starts_swapped(&start[..start.len().min(1 << 16)], is_big_endian(layout)))
}

fn start(
    mut input: impl BufRead + Seek + 'static,
    file_bytes: u64,
    mut layout: Layout,
    source: &Source,
) -> Result<RasterFile> {
    layout.header.check_size(source.max_samples, file_bytes)?;
    let big_endian = is_big_endian(&layout);
    ensure!(
        !starts_swapped(&mut input, &layout)?,
        InvalidArgument,
        "{}",
        doubts::byte_order_advice(big_endian)
    );
    // A mask need not look like ground.
    if source.import.is_some()
        && let Some(doubt) = doubts::find(&mut input, &layout, big_endian)?
    {
        ensure!(keeps_samples(source), InvalidArgument, "{doubt}");
        layout = layout.assuming(&format!("Its samples were kept as asked, though {doubt}."));
    }

    let Layout { header, skip_bytes, row_gap_bytes, .. } = layout;
    input.seek(SeekFrom::Start(skip_bytes)).map_err(read_failed)?;
    let decode = move |rows: &mut Rows<'_>| {
        rows.big_endian = big_endian;
        let mut row = vec![0; rows.header.row_bytes()];
        (0..rows.header.height).try_for_each(|_| {
            input.read_exact(&mut row).map_err(read_failed)?;
            input.seek_relative(row_gap_bytes as i64).map_err(read_failed)?;
            rows.push(&row)
        })
    };
    Ok(RasterFile { header, decode: Box::new(decode) })
}
