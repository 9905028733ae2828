//! OpenEXR: the full-size level of the first part.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::CStr;
use std::io::Seek;

use exr::block::reader::{ChunksReader, Reader};
use exr::meta::attribute::SampleType as ExrSample;
use exr::prelude::Vec2;

use super::exr_channels::ChannelNames;
use super::{Input, RasterFile, RasterHeader, Rows, SampleType, damaged, read_failed};
use crate::io::heightmap::channels::Picker;
use crate::io::heightmap::{HeightmapFormat, HeightmapImport};
use crate::support::alloc::zeroed;
use crate::support::error::{Error, Result, ensure, error};

/// `import` is `None` for a mask or a layer.
pub(super) fn open(mut input: Input, import: Option<&HeightmapImport>) -> Result<RasterFile> {
    let (names, size) = describe(&mut input)?;
    let header_of =
        |chosen: &[usize]| RasterHeader::new(HeightmapFormat::Exr, size, chosen.len(), SampleType::Float(32));
    let wanted = import.map(channel_name).transpose()?.unwrap_or_default();
    let chosen = match (names.as_picture(), names.by_name(import.is_some()), import) {
        _ if !wanted.is_empty() => names.asked_for(wanted)?,
        // A grey picture comes before a named channel, as it did for the worlds that saves were made on.
        (Some(picture), Some(named), Some(import)) if picture != named && picture.len() >= 3 => {
            let header = header_of(&picture);
            header.check_size(import.max_samples, input.get_ref().metadata().map_err(read_failed)?.len())?;
            if is_monochrome(&mut input, &header, &picture) { picture } else { named }
        }
        (Some(chosen), ..) | (None, Some(chosen), _) => chosen,
        (None, None, _) => {
            let advice =
                if import.is_some() { "name the one with heights" } else { "save one channel, or RGB" };
            return Err(error!(Unsupported, "its channels are {}: {advice}", names.0.join(", ")));
        }
    };
    let mut header = header_of(&chosen);
    if wanted.is_empty() && chosen.len() < names.0.len() {
        let (all, taken) = (names.0.join(", "), names.list(&chosen));
        header.assumptions.push(format!("Of the channels {all}, the heights were taken from {taken}."));
    }
    Ok(RasterFile { header, decode: Box::new(move |rows| decode(&mut input, &chosen, rows)) })
}

fn start(input: &mut Input) -> Result<Reader<&mut Input>> {
    input.rewind().map_err(read_failed)?;
    exr::block::read(input, false).map_err(failure)
}

fn describe(input: &mut Input) -> Result<(ChannelNames, [usize; 2])> {
    let reader = start(input)?;
    let part = reader.headers().first().ok_or_else(|| damaged("it has no image"))?;
    ensure!(!part.deep, Unsupported, "it holds deep samples: save it flat");
    let names = part.channels.list.iter().map(|channel| channel.name.to_string());
    Ok((ChannelNames(names.collect()), [part.layer_size.width(), part.layer_size.height()]))
}

fn channel_name(import: &HeightmapImport) -> Result<&str> {
    let name = CStr::from_bytes_until_nul(bytemuck::cast_slice(&import.channel)).ok();
    name.and_then(|name| name.to_str().ok())
        .ok_or_else(|| error!(InvalidArgument, "Channel is not UTF-8 that ends in a NUL"))
}

fn is_monochrome(input: &mut Input, header: &RasterHeader, chosen: &[usize]) -> bool {
    let mut picker = Picker::of_heights(header);
    let mut check = |pixels: &mut [f64]| picker.pick(pixels, None::<fn(f64, f64) -> f64>).map(drop);
    decode(input, chosen, &mut Rows::new(header, &mut check)).is_ok()
}

/// The rows of one row of blocks.
struct Band {
    samples: Vec<f32>,
    columns_read: usize,
}

/// Blocks may be stored in any order, so a band waits until it is complete and those above it have gone.
fn decode(input: &mut Input, chosen: &[usize], rows: &mut Rows<'_>) -> Result<()> {
    let reader = start(input)?;
    let RasterHeader { width, channels, .. } = *rows.header;
    let stored = reader.headers()[0].channels.clone();
    let chunks = reader.filter_chunks(false, |_, _, block| block.layer == 0 && block.level == Vec2(0, 0));
    let (mut bands, mut next_row, mut widened) = (BTreeMap::new(), 0, Vec::new());
    for block in chunks.map_err(failure)?.sequential_decompressor(false) {
        let block = block.map_err(failure)?;
        let (corner, size) = (block.index.pixel_position, block.index.pixel_size);
        let is_wanted = block.index.layer == 0 && block.index.level == Vec2(0, 0);
        ensure!(is_wanted, Corrupt, "its table of blocks points into another image");
        let band = match bands.entry(corner.y()) {
            Entry::Occupied(band) => band.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(Band { samples: zeroed(size.height() * width * channels)?, columns_read: 0 })
            }
        };
        band.columns_read += size.width();
        for line in block.lines(&stored) {
            let Some(channel) = chosen.iter().position(|&index| index == line.location.channel) else {
                continue;
            };
            let start = ((line.location.position.y() - corner.y()) * width + corner.x()) * channels + channel;
            widened.resize(size.width(), 0.0);
            sample_type(stored.list[line.location.channel].sample_type).widen(
                line.value,
                false,
                &mut widened,
            );
            for (pixel, &sample) in band.samples[start..].chunks_mut(channels).zip(&widened) {
                pixel[0] = sample as f32;
            }
        }
        while let Some(band) =
            bands.first_entry().filter(|band| (*band.key(), band.get().columns_read) == (next_row, width))
        {
            let samples = band.remove().samples;
            next_row += samples.len() / (width * channels);
            rows.push(bytemuck::cast_slice(&samples))?;
        }
    }
    Ok(())
}

fn sample_type(stored: ExrSample) -> SampleType {
    match stored {
        ExrSample::U32 => SampleType::Unsigned(32),
        ExrSample::F16 => SampleType::Float(16),
        ExrSample::F32 => SampleType::Float(32),
    }
}

fn failure(cause: exr::error::Error) -> Error {
    match cause {
        exr::error::Error::Io(cause) => read_failed(cause),
        exr::error::Error::NotSupported(what) => {
            error!(Unsupported, "save it with ZIP or PIZ compression: {what} is not supported")
        }
        _ => damaged(cause),
    }
}
