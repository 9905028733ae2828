//! Answers at one point of the map.

use super::Snapshot;
use super::tiles::{TileView, cell_index};
use super::triangle::{CellPoint, Tilt};
use crate::grid::PAINT_LAYERS;
use crate::grid::{Frame, HOLE_CLASS, TileXY, WorldXY, WorldXYZ};
use crate::support::abi_types::Bool;
use crate::tile::PostPaint;

/// The ground at one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundSample {
    /// The height, in metres.
    pub height_metres: f64,
    /// The triangle's unit normal, facing up.
    pub normal: WorldXYZ,
    /// The triangle's rise over its run: 0 is flat, and 1 is 45 degrees.
    pub slope: f64,
    /// The cell's class; `kHoleClass` in a hole.
    pub class: u8,
    /// If false, every other field is 0.
    pub on_map: Bool,
    /// False off the map and in a hole. If false, the height, normal and slope are 0.
    pub ground: Bool,
    /// Unused.
    pub padding: [u8; 5],
}

/// The paint at one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundPaint {
    /// Each layer's share, from 0 to 1. They sum to 1 but for rounding.
    pub weights: [f32; 16],
}

const _: () = assert!(size_of::<GroundPaint>() == PAINT_LAYERS as usize * size_of::<f32>());

impl Snapshot {
    /// The height of the ground in metres. `None` off the map and in a hole.
    #[inline(always)]
    pub fn height_at(&self, position: WorldXY) -> Option<f64> {
        self.plain_height_at(position).or_else(|| self.any_height_at(position))
    }

    /// The usual case alone, because the fewer instructions a height takes, the more of them wait on memory at once.
    /// Without it, a height takes 44% longer on a map that fits in the cache, and 28% on one of 8,192 cells a side.
    #[inline(always)]
    fn plain_height_at(&self, position: WorldXY) -> Option<f64> {
        let point =
            CellPoint::if_inside(self.ground.frame(), position).filter(|point| !point.is_in_last_column())?;
        let tile = TileView::Stored(self.ground.fine_tile(point.tile())?);
        (!tile.is_hole(cell_index(point.cell)))
            .then(|| point.blend(point.corners(tile.heights().posts())) / 1000.0)
    }

    #[cold]
    #[inline(never)]
    fn any_height_at(&self, position: WorldXY) -> Option<f64> {
        let point = CellPoint::of(self.ground.frame(), position)?;
        Some(point.blend(self.triangle_in(point.tile(), point.corner_indices())?) / 1000.0)
    }

    /// The upward unit normal of the triangle there. `None` off the map and in a hole.
    pub fn normal_at(&self, position: WorldXY) -> Option<WorldXYZ> {
        self.surface_at(position).map(|(_, tilt)| tilt.normal())
    }

    /// That triangle's rise over its run. `None` off the map and in a hole.
    pub fn slope_at(&self, position: WorldXY) -> Option<f64> {
        self.surface_at(position).map(|(_, tilt)| tilt.slope())
    }

    /// The class of the cell there, which may be the hole's. `None` off the map.
    pub fn class_at(&self, position: WorldXY) -> Option<u8> {
        let point = CellPoint::of(self.ground.frame(), position)?;
        Some(self.read_tile(point.tile(), |tile| tile.class(cell_index(point.cell))))
    }

    /// Whether the position is on the map and in a hole.
    pub fn is_hole(&self, position: WorldXY) -> bool {
        self.class_at(position) == Some(HOLE_CLASS)
    }

    /// The height, normal, slope and class together.
    pub fn sample_at(&self, position: WorldXY) -> GroundSample {
        self.find_sample(position)
            .map_or_else(GroundSample::default, |found| found.sample(self.ground.frame()))
    }

    /// The paint, blended over the same triangle as the height. A hole keeps its paint. `None` off the map.
    pub fn paint_at(&self, position: WorldXY) -> Option<GroundPaint> {
        self.find_paint(position).map(|found| found.paint())
    }

    #[inline(always)]
    pub(super) fn find_sample(&self, position: WorldXY) -> Option<Found<(u8, [i32; 3])>> {
        let point = CellPoint::of(self.ground.frame(), position)?;
        let values = self.read_tile(point.tile(), move |tile| {
            (
                tile.class(cell_index(point.cell)),
                point.corner_indices().map(|index| tile.height(index as usize)),
            )
        });
        Some(Found { point, values })
    }

    #[inline(always)]
    pub(super) fn find_paint(&self, position: WorldXY) -> Option<Found<[PostPaint; 3]>> {
        let point = CellPoint::of(self.ground.frame(), position)?;
        let values = self.read_tile(point.tile(), move |tile| {
            point.corner_indices().map(|index| tile.paint_at(index as usize))
        });
        Some(Found { point, values })
    }

    /// The height in metres and the tilt.
    #[inline(always)]
    pub(super) fn surface_at(&self, position: WorldXY) -> Option<(f64, Tilt)> {
        let point = CellPoint::of(self.ground.frame(), position)?;
        let corners = self.triangle_in(point.tile(), point.corner_indices())?;
        Some((point.blend(corners) / 1000.0, point.tilt(corners, self.ground.frame())))
    }

    /// The heights of a triangle's corners, given as `CellPoint::corner_indices`. `None` in a hole.
    #[inline(always)]
    pub(super) fn triangle_in(&self, at: TileXY, corners: [u32; 3]) -> Option<[i32; 3]> {
        self.read_tile(
            at,
            #[inline(always)]
            move |tile| {
                (!tile.is_hole(corners[0] as usize)).then(|| corners.map(|index| tile.height(index as usize)))
            },
        )
    }
}

/// What an answer needs from memory. A batch finds many of these before it works on any.
#[derive(Clone, Copy)]
pub(super) struct Found<T> {
    point: CellPoint,
    values: T,
}

impl Found<(u8, [i32; 3])> {
    #[inline(always)]
    pub fn sample(self, frame: &Frame) -> GroundSample {
        let Self { point, values: (class, corners) } = self;
        let on_map = GroundSample { class, on_map: Bool::TRUE, ..GroundSample::default() };
        if class == HOLE_CLASS {
            return on_map;
        }
        let (height_metres, tilt) = (point.blend(corners) / 1000.0, point.tilt(corners, frame));
        GroundSample {
            height_metres,
            normal: tilt.normal(),
            slope: tilt.slope(),
            ground: Bool::TRUE,
            ..on_map
        }
    }
}

impl Found<[PostPaint; 3]> {
    #[inline(always)]
    pub fn paint(&self) -> GroundPaint {
        let share = |corners: [u8; 3]| (self.point.blend(corners) / f64::from(u8::MAX)).max(0.0) as f32;
        let (mut paint, mut left) = (GroundPaint::default(), [u8::MAX; 3]);
        let mut used = self.values.iter().fold(0, |used, post| used | u128::from_le_bytes(*post));
        while used != 0 {
            let layer = (used.trailing_zeros() / u8::BITS) as usize;
            used &= !(0xFF << (layer as u32 * u8::BITS));
            let corners = self.values.each_ref().map(|post| post[layer]);
            paint.weights[layer] = share(corners);
            left.iter_mut().zip(corners).for_each(|(left, weight)| *left = left.saturating_sub(weight));
        }
        paint.weights[0] = share(left);
        paint
    }
}
