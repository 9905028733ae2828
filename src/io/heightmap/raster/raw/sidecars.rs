//! A raw file's layout, as the `.json` or `.hdr` beside it gives it.

use std::path::Path;

use super::hdr;
use super::layout::{Layout, usual_sample};
use crate::io::heightmap::raster::{RasterHeader, SampleType, Source, extension_of, sibling};
use crate::io::heightmap::sidecar::{self, Sidecar};
use crate::io::heightmap::{HeightmapFormat, HeightmapRawLayout};
use crate::support::error::{Error, Result, error};

impl Layout {
    /// `None` if no `.json` or `.hdr` describes the file.
    pub fn from_sidecars(source: &Source, file_bytes: u64) -> Result<Option<Self>> {
        for place in sidecar::places(&source.path) {
            if let Some(layout) = Self::from_json(&place, source, file_bytes).map_err(according_to(&place))? {
                return Ok(Some(layout));
            }
        }
        let is_taken = |hdr: &Path| {
            hdr.file_stem() == source.path.file_stem()
                && ["bil", "bip", "bsq", "flt"].iter().any(|grid| sibling(&source.path, grid).is_some())
        };
        if hdr::find(&source.path).is_some_and(|hdr| is_taken(&hdr)) {
            return Ok(None);
        }
        let as_raw = |mut layout: Self| {
            // With a place on a map it is a grid in all but name, whose samples count a unit.
            if layout.header.transform.is_none() {
                layout.header.format = HeightmapFormat::Raw;
            }
            layout
        };
        Ok(Self::from_hdr(source, file_bytes)?.map(as_raw))
    }

    pub fn from_hdr(source: &Source, file_bytes: u64) -> Result<Option<Self>> {
        let Some(place) = hdr::find(&source.path) else { return Ok(None) };
        hdr::read(&place, &source.path, file_bytes)
            .and_then(|layout| layout.map(|layout| layout.settle(&source.raw, file_bytes)).transpose())
            .map_err(according_to(&place))
    }

    fn from_json(place: &Path, source: &Source, file_bytes: u64) -> Result<Option<Self>> {
        let Some(Sidecar { size, bits, scale, spacing_metres }) = Sidecar::read(place, &source.path)? else {
            return Ok(None);
        };
        let sample = match bits {
            None => usual_sample(&extension_of(&source.path)),
            Some(bits @ (8 | 16)) => SampleType::Unsigned(bits as u8),
            Some(32) => SampleType::Float(32),
            Some(other) => return Err(error!(Unsupported, "bbp is {other}, not 8, 16 or 32")),
        };
        let header = RasterHeader {
            scale,
            spacing_metres,
            ..RasterHeader::new(HeightmapFormat::Raw, size, 1, sample)
        };
        let is_our_export = scale.is_some();
        let big_endian = is_our_export.then_some(false);
        let layout =
            Self { big_endian, is_sign_known: is_our_export, is_our_export, ..Self::described(header) };
        // Its own size must fit, whatever the caller gives. Otherwise it is left from another file, and so is its scale.
        let own_size = HeightmapRawLayout { width: 0, height: 0, ..source.raw };
        match layout.settle(&own_size, file_bytes).and_then(|layout| layout.settle(&source.raw, file_bytes)) {
            // Many things have a width and a height.
            Err(_) if bits.is_none() => Ok(None),
            settled => settled.map(Some),
        }
    }
}

fn according_to(sidecar: &Path) -> impl Fn(Error) -> Error {
    move |failure| failure.about(format_args!("in {}", sidecar.file_name().unwrap_or_default().display()))
}
