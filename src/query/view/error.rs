//! How far a patch strays from the ground that is resident under it.

use crate::grid::{EDIT_TILE_CELLS, HOLE_CLASS, TileRange, TileXY};
use crate::ground::{COARSEST_LEVEL, GroundPageXY, PAGE_CELLS, Page, Samples, Subtree};
use crate::query::{FAR_TILE_POSTS, Snapshot};
use crate::tile::layout::{Extent, SIDE};
use crate::tile::lod_error_mm;

const UNKNOWN: u32 = u32::MAX;
/// At this level a tile is one cell, so the tiles' own errors stop here.
const FIRST_KEPT: u8 = COARSEST_LEVEL;

/// The errors of the patches from `FIRST_KEPT` up, in millimetres, once asked for.
#[derive(Default)]
pub(super) struct Errors {
    levels: Vec<(TileRange, Vec<u32>)>,
}

fn patches_of(ground: &Snapshot, level: u8) -> TileRange {
    let last = ground.grid.tiles().max;
    TileRange::new(0, 0, last.x >> level, last.y >> level)
}

impl Errors {
    pub fn new(ground: &Snapshot, top_level: u8) -> Self {
        let level =
            |level| (patches_of(ground, level), vec![UNKNOWN; patches_of(ground, level).count() as usize]);
        Self { levels: (FIRST_KEPT..=top_level).map(level).collect() }
    }

    pub fn forget(&mut self, TileRange { min, max }: TileRange) {
        for ((all, errors), level) in self.levels.iter_mut().zip(FIRST_KEPT..) {
            let patches = TileRange::new(min.x >> level, min.y >> level, max.x >> level, max.y >> level);
            patches.iter().filter_map(|at| all.position_of(at)).for_each(|index| errors[index] = UNKNOWN);
        }
    }

    /// No less than a patch's error. But if a first look shows it to be about `enough` or more, that is returned as
    /// `Err`, which spares reading all the ground under a patch that will be split anyway.
    pub fn of(&mut self, ground: &Snapshot, (level, at): (u8, TileXY), enough: u32) -> Result<u32, u32> {
        let Some(kept) = level.checked_sub(FIRST_KEPT).map(usize::from) else {
            return Ok(over_tiles(ground, level, at));
        };
        let index = self.levels[kept].0.position_of(at).expect("the patch is on the map");
        if self.levels[kept].1[index] == UNKNOWN {
            self.levels[kept].1[index] = if level == FIRST_KEPT {
                over_tiles(ground, level, at)
            } else {
                let children = TileRange::new(2 * at.x, 2 * at.y, 2 * at.x + 1, 2 * at.y + 1)
                    .intersection(patches_of(ground, level - 1));
                let mut halvings = [0; 4];
                for (halving, child) in halvings.iter_mut().zip(children.iter()) {
                    *halving = halving_error(ground, level - 1, child);
                    if *halving >= enough {
                        return Err(*halving);
                    }
                }
                let mut below =
                    |child| self.of(ground, (level - 1, child), UNKNOWN).unwrap_or_else(|least| least);
                children
                    .iter()
                    .zip(halvings)
                    .map(|(child, halving)| below(child).saturating_add(halving))
                    .max()
                    .unwrap_or(0)
                    .min(UNKNOWN - 1)
            };
        }
        Ok(self.levels[kept].1[index])
    }
}

/// A cell that the map's rim cuts short is measured as if it were whole, which may halve its error.
fn allowing_for_rim(error: u32, is_cut_short: bool) -> u32 {
    error << u32::from(is_cut_short)
}

/// How far a patch's posts are from the next level's triangles.
fn halving_error(ground: &Snapshot, level: u8, at: TileXY) -> u32 {
    const ROW: usize = FAR_TILE_POSTS as usize;
    let mut posts = [0; ROW * ROW];
    ground.copy_far_tile(level.into(), at, &mut posts).expect("the patch is on the map");
    let ends_inside = |tile: i32, cells: u32| ((tile as u32 + 1) * EDIT_TILE_CELLS) << level > cells;
    allowing_for_rim(
        lod_error_mm(&posts[ROW + 1..], ROW, SIDE, 2),
        ends_inside(at.x, ground.grid.cells_x) || ends_inside(at.y, ground.grid.cells_y),
    )
}

fn over_tiles(ground: &Snapshot, level: u8, at: TileXY) -> u32 {
    let (grid, last) = (&ground.grid, (1 << level) - 1);
    let tiles = TileRange::new(at.x << level, at.y << level, (at.x << level) + last, (at.y << level) + last)
        .intersection(grid.tiles());
    // A coarse cell is a hole only if all of it is, so this much of a hole may be lost.
    let hole_mm = grid.spacing_mm.saturating_mul(last as u32).min(UNKNOWN - 1);
    let of_page = |page: GroundPageXY| {
        let tiles = tiles.intersection(page.tiles(grid));
        match ground.ground.page(page) {
            Page::Fine(page) => tiles.iter().fold(0, |most, at| {
                let tile = page.tile(at);
                let error =
                    allowing_for_rim(tile.heights.lod_error_mm(level), Extent::of(grid, at) != Extent::FULL);
                most.max(error).max(if tile.classes.as_ref().is_some_and(|classes| classes.has_holes()) {
                    hole_mm
                } else {
                    0
                })
            }),
            Page::Coarse(coarse) if coarse.samples.lod < level => {
                let extent = page.extent(grid);
                let error = allowing_for_rim(
                    of_samples(&coarse.samples, tiles, level),
                    extent.cells_x.min(extent.cells_y) < PAGE_CELLS as usize,
                );
                error.max(
                    if coarse.samples.classes.as_ref().is_some_and(|classes| classes.contains(&HOLE_CLASS)) {
                        hole_mm
                    } else {
                        0
                    },
                )
            }
            Page::Coarse(_) => 0,
        }
    };
    if level == 0 { 0 } else { GroundPageXY::under(tiles).map(of_page).max().unwrap_or(0) }
}

fn of_samples(samples: &Samples, tiles: TileRange, level: u8) -> u32 {
    let (stride, step) = (samples.side(), 1 << (level - samples.lod));
    let across = ((SIDE << level).min(PAGE_CELLS as usize)) >> samples.lod;
    let (first, cells) =
        (samples.under(tiles.min.y, 0) * stride + samples.under(tiles.min.x, 0), across.min(SIDE));
    let windows = (0..across)
        .step_by(cells)
        .flat_map(|y| (0..across).step_by(cells).map(move |x| first + y * stride + x));
    windows.map(|window| lod_error_mm(&samples.heights[window..], stride, cells, step)).max().unwrap_or(0)
}
