//! Files of each format, as bytes.

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use png::{BitDepth, ColorType};
use tiff::encoder::compression::{CompressionAlgorithm, Lzw};
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKindStandard, TiffValue, colortype};
use tiff::tags::Tag;

pub fn little_endian(samples: &[u16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

pub fn big_endian(samples: &[u16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_be_bytes()).collect()
}

pub fn png_with(
    [width, height]: [usize; 2],
    (colour, depth): (ColorType, BitDepth),
    data: &[u8],
    set_up: impl FnOnce(&mut png::Encoder<'_, &mut Vec<u8>>),
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    set_up(&mut encoder);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

pub const GREY_16: (ColorType, BitDepth) = (ColorType::Grayscale, BitDepth::Sixteen);

pub fn png16(size: [usize; 2], samples: &[u16]) -> Vec<u8> {
    png_with(size, GREY_16, &big_endian(samples), |_| ())
}

/// The length of `data` says how many channels it has.
pub fn png8(size: [usize; 2], data: &[u8]) -> Vec<u8> {
    let colours = [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba];
    png_with(size, (colours[data.len() / (size[0] * size[1]) - 1], BitDepth::Eight), data, |_| ())
}

pub fn png_of_palette(size: [usize; 2], indices: &[u8], palette: &[[u8; 3]]) -> Vec<u8> {
    let set_palette = |encoder: &mut png::Encoder<'_, &mut Vec<u8>>| encoder.set_palette(palette.concat());
    png_with(size, (ColorType::Indexed, BitDepth::Eight), indices, set_palette)
}

pub type Tags<'a, 'b> = DirectoryEncoder<'a, &'b mut Cursor<Vec<u8>>, TiffKindStandard>;

pub fn tiff_with<C: colortype::ColorType>(
    [width, height]: [usize; 2],
    samples: &[C::Inner],
    compression: tiff::encoder::Compression,
    add_tags: impl FnOnce(&mut Tags<'_, '_>),
) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap().with_compression(compression);
    let mut image = encoder.new_image::<C>(width as u32, height as u32).unwrap();
    image.rows_per_strip(7).unwrap();
    add_tags(image.encoder());
    image.write_data(samples).unwrap();
    bytes.into_inner()
}

pub fn float_tiff(size: [usize; 2], samples: &[f32], add_tags: impl FnOnce(&mut Tags<'_, '_>)) -> Vec<u8> {
    tiff_with::<colortype::Gray32Float>(size, samples, Default::default(), add_tags)
}

/// 16-bit grey in LZW tiles of 32 x 32, padded with zeros. Tiles that are all 0 are left out, and 0 is nodata.
pub fn sparse_tiled_tiff([width, height]: [usize; 2], samples: &[u16]) -> Vec<u8> {
    const TILE: usize = 32;
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut tags = encoder.image_directory().unwrap();
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for [left, top] in
        super::support::table([width, height].map(|side| side.div_ceil(TILE)), |x, y| [x * TILE, y * TILE])
    {
        let at = |x, y| if x < width && y < height { samples[y * width + x] } else { 0 };
        let tile = super::support::table([TILE; 2], |x, y| at(left + x, top + y));
        let mut packed = Vec::new();
        if tile.iter().any(|&sample| sample != 0) {
            Lzw.write_to(&mut packed, &little_endian(&tile)).unwrap();
        }
        offsets.push(tags.write_data(&packed[..]).unwrap() as u32);
        lengths.push(packed.len() as u32);
    }
    let numbers = [
        (Tag::ImageWidth, width),
        (Tag::ImageLength, height),
        (Tag::BitsPerSample, 16),
        (Tag::Compression, 5),
        (Tag::PhotometricInterpretation, 1),
        (Tag::TileWidth, TILE),
        (Tag::TileLength, TILE),
    ];
    numbers.into_iter().for_each(|(tag, value)| tags.write_tag(tag, value as u16).unwrap());
    tags.write_tag(Tag::TileOffsets, &offsets[..]).unwrap();
    tags.write_tag(Tag::TileByteCounts, &lengths[..]).unwrap();
    tags.write_tag(Tag::GdalNodata, "0").unwrap();
    tags.finish().unwrap();
    bytes.into_inner()
}

pub fn exr(size: [usize; 2], channels: &[(&str, &[f32])], encoding: Encoding) -> Vec<u8> {
    let channels =
        channels.iter().map(|(name, samples)| AnyChannel::new(*name, FlatSamples::F32(samples.to_vec())));
    let image =
        Image::from_encoded_channels((size[0], size[1]), encoding, AnyChannels::sort(channels.collect()));
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

pub fn floats(samples: &[u16]) -> Vec<f32> {
    samples.iter().map(|&sample| sample.into()).collect()
}

/// The same samples in a file of each format that has a header.
pub fn with_each_header(size: [usize; 2], samples: &[u16]) -> [(&'static str, Vec<u8>); 3] {
    [
        ("map.png", png16(size, samples)),
        ("map.tif", tiff_with::<colortype::Gray16>(size, samples, tiff::encoder::Compression::Lzw, |_| ())),
        ("map.exr", exr(size, &[("Y", &floats(samples))], Encoding::SMALL_LOSSLESS)),
    ]
}

/// A little-endian TIFF of one strip, which is `stored` as it stands. `tags` add to or replace those of 16-bit grey.
pub fn tiff_of_strip([width, height]: [usize; 2], stored: &[u8], tags: &[(Tag, &[u16])]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut directory = encoder.image_directory().unwrap();
    let offset = directory.write_data(stored).unwrap() as usize;
    let numbers = [
        (Tag::ImageWidth, width),
        (Tag::ImageLength, height),
        (Tag::RowsPerStrip, height),
        (Tag::StripOffsets, offset),
        (Tag::StripByteCounts, stored.len()),
    ];
    numbers.into_iter().for_each(|(tag, value)| directory.write_tag(tag, value as u32).unwrap());
    let grey: [(Tag, &[u16]); 2] = [(Tag::BitsPerSample, &[16]), (Tag::PhotometricInterpretation, &[1])];
    grey.iter().chain(tags).for_each(|&(tag, values)| directory.write_tag(tag, values).unwrap());
    directory.finish().unwrap();
    bytes.into_inner()
}
