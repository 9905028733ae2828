//! Takes one value from each pixel of a picture.

use super::raster::{RasterHeader, SampleType};
use crate::support::abi_types::byte_enum;
use crate::support::error::{Result, ensure, error};

byte_enum! {
    /// Where in a picture a mask or a layer is.
    pub enum HeightmapChannel {
        /// Its grey, or its red if that is all it has, times its alpha. Its alpha alone if it is all black.
        Automatic = 0,
        /// Red, or grey.
        Red = 1,
        /// Green, or grey.
        Green = 2,
        /// Blue, or grey.
        Blue = 3,
        /// Alpha.
        Alpha = 4,
    }
}

/// Copies one channel out of rows of pixels.
pub(super) struct Picker {
    channels: usize,
    index: usize,
    /// Set when the picture must have only one channel's worth of data.
    monochrome: Option<Monochrome>,
    picked: Vec<f64>,
}

/// The two ways to put one channel in RGB, and whether each has held so far.
struct Monochrome {
    is_float: bool,
    is_grey: bool,
    is_red: bool,
    rows_seen: usize,
    /// What to tell someone who has given us a colour picture.
    advice: &'static str,
}

impl Picker {
    pub fn of_heights(header: &RasterHeader) -> Self {
        Self::monochrome(
            header,
            "a heightmap is grey, unless its encoding is given as Terrain-RGB or Terrarium",
        )
    }

    /// Takes the grey or the red, and refuses any other picture with `advice`.
    fn monochrome(header: &RasterHeader, advice: &'static str) -> Self {
        let monochrome = (header.channels >= 3).then_some(Monochrome {
            is_float: matches!(header.sample, SampleType::Float(_)),
            is_grey: true,
            is_red: true,
            rows_seen: 0,
            advice,
        });
        Self { channels: header.channels, index: 0, monochrome, picked: Vec::new() }
    }

    pub fn of(header: &RasterHeader, channel: HeightmapChannel) -> Result<Self> {
        let in_colour = |index| if header.channels >= 3 { index } else { 0 };
        let index = match channel {
            HeightmapChannel::Automatic => return Ok(Self::monochrome(header, "choose one of its channels")),
            HeightmapChannel::Red => 0,
            HeightmapChannel::Green => in_colour(1),
            HeightmapChannel::Blue => in_colour(2),
            HeightmapChannel::Alpha if header.has_alpha() => header.channels - 1,
            HeightmapChannel::Alpha => return Err(error!(InvalidArgument, "it has no alpha channel")),
            unknown => return Err(error!(InvalidArgument, "the channel is the unknown {unknown:?}")),
        };
        Ok(Self { channels: header.channels, index, monochrome: None, picked: Vec::new() })
    }

    /// The channel's samples, each combined with the last sample of its pixel if `with_alpha` is given.
    pub fn pick<'a>(
        &'a mut self,
        pixels: &'a mut [f64],
        with_alpha: Option<impl Fn(f64, f64) -> f64>,
    ) -> Result<&'a mut [f64]> {
        if self.channels == 1 {
            return Ok(pixels);
        }
        if let Some(monochrome) = &mut self.monochrome {
            monochrome.check(pixels, self.channels)?;
        }
        let (pixels, index, last) = (pixels.chunks_exact(self.channels), self.index, self.channels - 1);
        self.picked.clear();
        match with_alpha {
            Some(combine) => self.picked.extend(pixels.map(|pixel| combine(pixel[index], pixel[last]))),
            None => self.picked.extend(pixels.map(|pixel| pixel[index])),
        }
        Ok(&mut self.picked)
    }
}

impl Monochrome {
    fn check(&mut self, pixels: &[f64], channels: usize) -> Result<()> {
        for (x, pixel) in pixels.chunks_exact(channels).enumerate().filter(|(_, pixel)| !pixel[0].is_nan()) {
            let (red, green, blue) = (pixel[0], pixel[1], pixel[2]);
            // Colour conversion and dithering leave grey a level off. A float's level is that of a half float.
            let level = if self.is_float { red.abs().min(f32::MAX.into()) / 1024.0 } else { 1.0 };
            self.is_grey &= [green, blue].iter().all(|&other| other == red || (other - red).abs() <= level);
            self.is_red &= green == 0.0 && blue == 0.0;
            ensure!(
                self.is_grey || self.is_red,
                Unsupported,
                "it is a colour picture, with red {red}, green {green} and blue {blue} at ({x}, {}): {}",
                self.rows_seen,
                self.advice
            );
        }
        self.rows_seen += 1;
        Ok(())
    }
}
