//! Classes, holes and paint that belong to a base, and so count as no edit.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::Base;
use crate::grid::PAINT_LAYERS;
use crate::grid::{GROUND_CLASSES, HOLE_CLASS, TerrainGrid, TileXY};
use crate::support::error::{Error, Result, ensure, error};
use crate::tile::layout::{CELLS, POSTS, SIDE, post_index};
use crate::tile::{Classes, Paint, Weights};

const FULL: u32 = u8::MAX as u32;

/// Gathers what is authored beside a base's heights, in any order. It keeps only the tiles that have something.
pub struct BaseLayers {
    grid: TerrainGrid,
    classes: FxHashMap<[usize; 2], Box<[u8; CELLS]>>,
    /// Each tile's weights as they were given, by ascending layer.
    paint: FxHashMap<[usize; 2], Vec<(u8, Weights)>>,
    has_classes: bool,
    has_paint: [bool; PAINT_LAYERS as usize],
}

impl BaseLayers {
    /// Class 0 and paint layer 0 everywhere on `grid`.
    pub fn new(grid: TerrainGrid) -> Result<Self> {
        Base::validate_grid(&grid)?;
        let (classes, paint) = Default::default();
        Ok(Self { grid, classes, paint, has_classes: false, has_paint: [false; _] })
    }

    /// Cells along X and along Y.
    pub fn cells(&self) -> [usize; 2] {
        [self.grid.cells_x as usize, self.grid.cells_y as usize]
    }

    /// Gives each cell its class, row by row. Holes stay holes.
    pub fn set_classes(&mut self, classes: &[u8]) -> Result<()> {
        let rows = rows_of(classes, self.cells(), "classes")?;
        rows.clone().try_for_each(|(y, row)| check_classes(y, row))?;
        self.start_classes()?;
        rows.into_iter().try_for_each(|(y, row)| self.set_class_row(y, row))
    }

    /// Makes a hole of each cell whose byte is not 0, row by row.
    pub fn cut_holes(&mut self, holes: &[u8]) -> Result<()> {
        let rows = rows_of(holes, self.cells(), "holes")?;
        rows.for_each(|(y, row)| self.cut_hole_row(y, row));
        Ok(())
    }

    /// Gives each post its weight in one layer, row by row.
    ///
    /// Weights that sum past 255 are scaled down. Layer 0 takes what the rest leave, unless it too is given: then
    /// they are also scaled up.
    pub fn set_paint(&mut self, layer: u8, weights: &[u8]) -> Result<()> {
        let rows = rows_of(weights, self.cells().map(|cells| cells + 1), "paint weights")?;
        self.start_paint(layer)?;
        rows.for_each(|(y, row)| self.set_paint_row(layer, y, row));
        Ok(())
    }

    /// Makes a hole of every cell that touches one of the marked posts of row `y`.
    pub fn cut_holes_around(&mut self, y: usize, posts: &[bool]) {
        let [cells_x, cells_y] = self.cells();
        let holes: Vec<u8> =
            posts.windows(2).take(cells_x).map(|pair| u8::from(pair[0] || pair[1])).collect();
        (y.saturating_sub(1)..cells_y.min(y + 1)).for_each(|y| self.cut_hole_row(y, &holes));
    }

    /// Comes before `set_class_row`, so that one class map never silently replaces another.
    pub(crate) fn start_classes(&mut self) -> Result<()> {
        ensure!(!std::mem::replace(&mut self.has_classes, true), InvalidArgument, "classes are given twice");
        Ok(())
    }

    /// Comes before `set_paint_row`.
    pub(crate) fn start_paint(&mut self, layer: u8) -> Result<()> {
        ensure!(
            layer < PAINT_LAYERS,
            InvalidArgument,
            "paint layers run from 0 to {}, not to {layer}",
            PAINT_LAYERS - 1
        );
        let had = std::mem::replace(&mut self.has_paint[usize::from(layer)], true);
        ensure!(!had, InvalidArgument, "paint layer {layer} is given twice");
        Ok(())
    }

    pub(crate) fn set_class_row(&mut self, y: usize, classes: &[u8]) -> Result<()> {
        check_classes(y, classes)?;
        self.merge_class_row(y, classes, |old, new| if old == HOLE_CLASS { old } else { new });
        Ok(())
    }

    pub(crate) fn cut_hole_row(&mut self, y: usize, holes: &[u8]) {
        self.merge_class_row(y, holes, |old, hole| if hole == 0 { old } else { HOLE_CLASS });
    }

    pub(crate) fn set_paint_row(&mut self, layer: u8, y: usize, weights: &[u8]) {
        let [cells_x, cells_y] = self.cells();
        // A border post is in the tiles on both sides.
        for tile_y in y.saturating_sub(1) / SIDE..=y.min(cells_y - 1) / SIDE {
            for tile_x in 0..cells_x.div_ceil(SIDE) {
                let part = &weights[tile_x * SIDE..=cells_x.min((tile_x + 1) * SIDE)];
                if is_all_zero(part) {
                    continue;
                }
                let layers = self.paint.entry([tile_x, tile_y]).or_default();
                let index =
                    layers.binary_search_by_key(&layer, |(layer, _)| *layer).unwrap_or_else(|index| {
                        layers.reserve_exact(1);
                        layers.insert(index, (layer, [0; POSTS]));
                        index
                    });
                let (weights, y) = (&mut layers[index].1, y - tile_y * SIDE);
                let (row, east) = part.split_at(part.len().min(SIDE));
                weights[y * SIDE..][..row.len()].copy_from_slice(row);
                weights[post_index(SIDE, y)] = east.first().copied().unwrap_or(0);
            }
        }
    }

    fn merge_class_row(&mut self, y: usize, row: &[u8], merge: impl Fn(u8, u8) -> u8) {
        for (tile_x, part) in row.chunks(SIDE).enumerate().filter(|(_, part)| !is_all_zero(part)) {
            let cells = self.classes.entry([tile_x, y / SIDE]).or_insert_with(|| Box::new([0; CELLS]));
            cells[y % SIDE * SIDE..]
                .iter_mut()
                .zip(part)
                .for_each(|(cell, &given)| *cell = merge(*cell, given));
        }
    }
}

impl Base {
    /// This base with `layers` on it, which become part of its identity.
    pub fn with_layers(self, layers: BaseLayers) -> Result<Self> {
        let grid = *self.grid();
        ensure!(grid == layers.grid, BadGrid, "the layers were authored on another grid than the base's");
        let mut ground = self.ground;
        let at = |[x, y]: [usize; 2]| TileXY::new(x as i32, y as i32);
        for (tile, cells) in layers.classes {
            ground.update(at(tile), |tile| tile.classes = Classes::new(*cells));
        }
        for (tile, mut weights) in layers.paint {
            normalise(&mut weights, layers.has_paint[0]);
            weights.retain(|(layer, _)| *layer != 0);
            weights.shrink_to_fit();
            ground.update(at(tile), |tile| tile.paint = Paint::new(weights));
        }
        Ok(Self::new(grid, ground))
    }
}

/// Scales each post's weights to sum to full if they exceed it or, with `scale_up`, fall short of it.
fn normalise(layers: &mut [(u8, Weights)], scale_up: bool) {
    let mut totals = [0u32; POSTS];
    for (_, weights) in &*layers {
        totals.iter_mut().zip(weights).for_each(|(total, &weight)| *total += u32::from(weight));
    }
    let is_off = |total: u32| (total > FULL) | (scale_up & (total != 0) & (total != FULL));
    if !totals.iter().fold(false, |any, &total| any | is_off(total)) {
        return;
    }
    for (post, total) in totals.into_iter().enumerate() {
        if is_off(total) {
            // Rounding the running sum, and not each weight, keeps the total exact and a zero at zero.
            let (mut given, mut shared_out) = (0, 0);
            for (_, weights) in &mut *layers {
                given += u32::from(weights[post]);
                let due = (given * FULL + total / 2) / total;
                weights[post] = (due - shared_out) as u8;
                shared_out = due;
            }
        }
    }
}

fn is_all_zero(bytes: &[u8]) -> bool {
    bytes.iter().fold(0, |any, byte| any | byte) == 0
}

fn rows_of<'a>(
    values: &'a [u8],
    [width, height]: [usize; 2],
    what: &str,
) -> Result<impl Iterator<Item = (usize, &'a [u8])> + Clone + use<'a>> {
    let count = values.len();
    ensure!(
        count == width * height,
        InvalidArgument,
        "the grid needs {width} x {height} {what}, but {count} were given"
    );
    Ok(values.chunks(width).enumerate())
}

fn check_classes(y: usize, classes: &[u8]) -> Result<()> {
    // A vectorised check first, so that only a bad row is searched.
    if classes.iter().fold(0, |largest, &class| class.max(largest)) < GROUND_CLASSES {
        return Ok(());
    }
    classes
        .iter()
        .position(|&class| class >= GROUND_CLASSES)
        .map_or(Ok(()), |x| Err(bad_class(x, y, classes[x])))
}

pub(crate) fn bad_class(x: usize, y: usize, value: impl Display) -> Error {
    error!(
        OutOfRange,
        "cell ({x}, {y}) has class {value}, but classes are whole numbers from 0 to {}",
        GROUND_CLASSES - 1
    )
}
