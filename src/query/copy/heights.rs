//! Copies of heights, in the forms that physics engines and textures take.

use smart_default::SmartDefault;

use super::piece::prefetch_row;
use super::raster::{GroundRect, Raster};
use super::{copy_pieces, round_to_u16};
use crate::query::Snapshot;
use crate::support::error::{Result, ensure};
use crate::tile::MAX_HEIGHT_MM;

/// What a 16-bit height means: `Min_mm + Value * Step_mm`.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq)]
#[repr(C)]
pub struct GroundHeightScale {
    /// The height of value 0, within twice `kMaxHeight_mm` of 0.
    pub min_mm: i32,
    /// The height between one value and the next. Above 0.
    #[default(1.0)]
    pub step_mm: f32,
}

impl GroundHeightScale {
    /// The function from a height in millimetres to its value.
    fn quantizer(self) -> Result<impl Fn(i32) -> u16> {
        let Self { min_mm, step_mm } = self;
        let per_mm = 1.0 / step_mm;
        ensure!(
            min_mm.unsigned_abs() <= 2 * MAX_HEIGHT_MM as u32 && per_mm > 0.0 && per_mm.is_finite(),
            InvalidArgument,
            "a height scale needs Min_mm within {} of 0 and a finite Step_mm above 0, not {min_mm} and {step_mm}",
            2 * MAX_HEIGHT_MM
        );
        Ok(
            #[inline(always)]
            move |height: i32| round_to_u16(((height - min_mm) as f32 * per_mm).clamp(0.0, u16::MAX.into())),
        )
    }
}

impl Snapshot {
    /// Copies heights in millimetres.
    pub fn copy_heights<'a>(&self, posts: GroundRect, out: impl Into<Raster<'a, i32>>) -> Result<()> {
        self.copy_converted(posts, out.into(), |height| height)
    }

    /// Copies heights in metres.
    pub fn copy_heights_metres<'a>(&self, posts: GroundRect, out: impl Into<Raster<'a, f32>>) -> Result<()> {
        self.copy_converted(posts, out.into(), |height| height as f32 / 1000.0)
    }

    /// Copies heights as the nearest values on `scale`.
    pub fn copy_heights_u16<'a>(
        &self,
        posts: GroundRect,
        scale: GroundHeightScale,
        out: impl Into<Raster<'a, u16>>,
    ) -> Result<()> {
        self.copy_converted(posts, out.into(), scale.quantizer()?)
    }

    /// Copies the same values with 32,768 subtracted.
    pub fn copy_heights_i16<'a>(
        &self,
        posts: GroundRect,
        scale: GroundHeightScale,
        out: impl Into<Raster<'a, i16>>,
    ) -> Result<()> {
        let quantize = scale.quantizer()?;
        self.copy_converted(posts, out.into(), |height| i16::MIN.wrapping_add_unsigned(quantize(height)))
    }

    fn copy_converted<T: Copy + Default>(
        &self,
        rect: GroundRect,
        out: Raster<'_, T>,
        convert: impl Fn(i32) -> T,
    ) -> Result<()> {
        copy_pieces!(self, rect, out, |tile, piece| {
            let posts = tile.heights().posts();
            let next = self.upcoming(piece.ahead(1)).heights.posts();
            piece.fill(
                #[inline(always)]
                |index| convert(posts[index]),
                |y| prefetch_row(next, y),
            );
        })
    }
}
