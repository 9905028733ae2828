//! OpenEXR: the full-size level of the first part.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use exr::block::reader::{ChunksReader, Reader};
use exr::meta::attribute::{ChannelList, SampleType as ExrSample};
use exr::prelude::Vec2;

use super::{Input, RasterFile, RasterHeader, Rows, SampleType, damaged, read_failed};
use crate::io::heightmap::HeightmapFormat;
use crate::support::alloc::zeroed;
use crate::support::error::{Error, Result, ensure, error};

pub(super) fn open(input: Input) -> Result<RasterFile> {
    let reader = exr::block::read(input, false).map_err(failure)?;
    let part = reader.headers().first().ok_or_else(|| damaged("it has no image"))?;
    ensure!(!part.deep, Unsupported, "it holds deep samples: save it flat");
    let chosen = choose_channels(&part.channels)?;
    let size = [part.layer_size.width(), part.layer_size.height()];
    let header = RasterHeader::new(HeightmapFormat::Exr, size, chosen.len(), SampleType::Float(32));
    Ok(RasterFile { header, decode: Box::new(move |rows| decode(reader, &chosen, rows)) })
}

/// The indices of the channels to read, in a picture's order.
fn choose_channels(channels: &ChannelList) -> Result<Vec<usize>> {
    let names: Vec<_> = channels.list.iter().map(|channel| channel.name.to_string()).collect();
    // A renderer puts its layer's name first, as in `View.Combined.R`.
    let find = |wanted: &str| {
        let in_a_layer = || names.iter().position(|name| name.rsplit('.').next() == Some(wanted));
        names.iter().position(|name| name == wanted).or_else(in_a_layer)
    };
    let colours = match (find("R"), find("G"), find("B"), find("Y")) {
        _ if names.len() == 1 => return Ok(vec![0]),
        (Some(red), Some(green), Some(blue), _) => vec![red, green, blue],
        (Some(grey), None, None, _) | (None, None, None, Some(grey)) if find("RY").is_none() => vec![grey],
        _ => {
            return Err(error!(
                Unsupported,
                "its channels are {}: save one channel, or RGB",
                names.join(", ")
            ));
        }
    };
    Ok(colours.into_iter().chain(find("A")).collect())
}

/// The rows of one row of blocks.
struct Band {
    samples: Vec<f32>,
    columns_read: usize,
}

/// Blocks may be stored in any order, so a band waits until it is complete and those above it have gone.
fn decode(reader: Reader<Input>, chosen: &[usize], rows: &mut Rows<'_>) -> Result<()> {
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
