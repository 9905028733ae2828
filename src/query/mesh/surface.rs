//! A patch's classes, paint and loose earth, at any level.

use super::patch::{GroundPatch, PATCH_SIDE};
use crate::grid::{HOLE_CLASS, PAINT_LAYERS, TileXY};
use crate::ground::{Page, Samples, Subtree};
use crate::query::tiles::{TileView, cell_index, tile_of};
use crate::query::{NO_MATERIAL, Snapshot};
use crate::tile::layout::{EAST, SIDE, post_index};
use crate::tile::{Classes, Paint, Tile};

const ROW: usize = PATCH_SIDE as usize;

/// A byte for each vertex of a patch.
pub(super) type Bytes = [[u8; ROW]; ROW];

/// The vertices of a patch that lie in one tile.
struct Block<'a> {
    at: TileXY,
    /// The first vertex's column and row in the patch.
    first: [usize; 2],
    /// Their columns and rows in the tile.
    posts: [&'a [usize]; 2],
}

impl Block<'_> {
    #[inline(always)]
    fn fill(&self, out: &mut Bytes, value: impl Fn(usize, usize) -> u8) {
        for (row, &y) in out[self.first[1]..].iter_mut().zip(self.posts[1]) {
            row[self.first[0]..].iter_mut().zip(self.posts[0]).for_each(|(out, &x)| *out = value(x, y));
        }
    }

    fn is_whole_tile(&self) -> bool {
        self.posts.iter().all(|posts| posts.len() >= SIDE && posts[SIDE - 1] == SIDE - 1)
    }

    fn fill_from_samples(&self, out: &mut Bytes, samples: &Samples, plane: &[u8]) {
        self.fill(out, |x, y| {
            plane[samples.under(self.at.y, y) * samples.side() + samples.under(self.at.x, x)]
        });
    }

    /// From a value for each post of the tile.
    fn fill_from_tile(&self, out: &mut Bytes, values: &[u8]) {
        if self.is_whole_tile() && self.posts.iter().all(|posts| posts.get(SIDE) == Some(&SIDE)) {
            for (y, row) in out.iter_mut().enumerate() {
                row[..SIDE].copy_from_slice(&values[y * SIDE..][..SIDE]);
                row[SIDE] = values[EAST + y];
            }
        } else {
            self.fill(out, |x, y| values[post_index(x, y)]);
        }
    }
}

/// Visits the patch's posts, or the cells after them, tile by tile.
#[inline(always)]
fn for_each_block(
    snapshot: &Snapshot,
    patch: &GroundPatch,
    on_cells: bool,
    mut visit: impl FnMut(&Page, &Block<'_>),
) {
    let (grid, [columns, rows]) = (&snapshot.grid, patch.posts::<ROW>(&snapshot.grid, 0));
    let locate = |posts: [u32; ROW], cells: u32| {
        // A tile holds its far border too, so the last post needs no tile of its own.
        let last_cell = if on_cells { cells - 1 } else { posts[SIDE].max(1) - 1 };
        let tiles = posts.map(|post| post.min(last_cell) / SIDE as u32);
        let within: [usize; ROW] = std::array::from_fn(|nth| {
            (posts[nth].min(cells - u32::from(on_cells)) - tiles[nth] * SIDE as u32) as usize
        });
        (tiles, within)
    };
    let ((tiles_x, within_x), (tiles_y, within_y)) =
        (locate(columns, grid.cells_x), locate(rows, grid.cells_y));
    let mut y = 0;
    for band in tiles_y.chunk_by(|a, b| a == b) {
        let mut x = 0;
        for run in tiles_x.chunk_by(|a, b| a == b) {
            let at = TileXY::new(run[0] as i32, band[0] as i32);
            let block = Block {
                at,
                first: [x, y],
                posts: [&within_x[x..][..run.len()], &within_y[y..][..band.len()]],
            };
            visit(snapshot.ground.page_of(at), &block);
            x += run.len();
        }
        y += band.len();
    }
}

impl Snapshot {
    /// The class of the cell after each vertex. As on streamed ground, a coarse cell is a hole only if all of it is.
    pub(super) fn patch_classes(&self, patch: &GroundPatch) -> Bytes {
        let (mut out, mut has_holes) = ([[0; ROW]; ROW], false);
        for_each_block(self, patch, true, |page, block| match page {
            Page::Fine(page) => {
                let Some(classes) = &page.tile(block.at).classes else { return };
                has_holes |= classes.has_holes();
                if block.is_whole_tile() && block.posts.iter().all(|posts| posts.len() == SIDE) {
                    out.iter_mut()
                        .zip(classes.cells().as_chunks::<SIDE>().0)
                        .for_each(|(row, cells)| row[..SIDE].copy_from_slice(cells));
                } else {
                    block.fill(&mut out, |x, y| classes.cells()[y * SIDE + x]);
                }
            }
            Page::Coarse(page) => {
                let Some(classes) = &page.samples.classes else { return };
                has_holes = true;
                block.fill_from_samples(&mut out, &page.samples, classes);
            }
        });
        if has_holes && patch.level > 0 {
            let [columns, rows] = patch.posts::<ROW>(&self.grid, 0);
            for (row, y) in out.iter_mut().zip(rows) {
                for (class, x) in row.iter_mut().zip(columns).filter(|(class, _)| **class == HOLE_CLASS) {
                    *class = self.first_solid([x, y], patch.level);
                }
            }
        }
        out
    }

    /// The class of the first cell that is no hole, in a square of 2^level.
    fn first_solid(&self, [x, y]: [u32; 2], level: u8) -> u8 {
        if x >= self.grid.cells_x || y >= self.grid.cells_y {
            return HOLE_CLASS;
        }
        let (at, is_all_holes) =
            (tile_of(x, y), |tile: &Tile| *Classes::of(&tile.classes).holes() == [u32::MAX; SIDE]);
        if level <= self.ground.page_of(at).lod() {
            return self.read_tile(at, |tile| tile.class(cell_index([x, y])));
        } else if 1 << level <= SIDE && self.ground.fine_tile(at).is_some_and(is_all_holes) {
            return HOLE_CLASS;
        }
        let half = 1 << (level - 1);
        let mut quarters = [[x, y], [x + half, y], [x, y + half], [x + half, y + half]]
            .into_iter()
            .map(|at| self.first_solid(at, level - 1));
        quarters.find(|&class| class != HOLE_CLASS).unwrap_or(HOLE_CLASS)
    }

    /// Fills in the weights of the first layers, which come zeroed.
    pub(super) fn patch_paint(&self, patch: &GroundPatch, out: &mut [Bytes]) {
        let (mut used, mut unasked) = (0u16, [[0; ROW]; ROW]);
        // Layer 0 has what all the others leave, so those that were not asked for are summed too.
        let mut add = |layer: u8, block: &Block<'_>, fill: &dyn Fn(&mut Bytes)| {
            used |= 1 << layer;
            match out.get_mut(usize::from(layer)) {
                Some(weights) => fill(weights),
                None => {
                    fill(&mut unasked);
                    for (sums, row) in
                        out[0].iter_mut().zip(&unasked).skip(block.first[1]).take(block.posts[1].len())
                    {
                        let columns =
                            sums.iter_mut().zip(row).skip(block.first[0]).take(block.posts[0].len());
                        columns.for_each(|(sum, weight)| *sum += weight);
                    }
                }
            }
        };
        for_each_block(self, patch, false, |page, block| match page {
            Page::Fine(page) => {
                for (layer, weights) in Paint::of(&page.tile(block.at).paint).upper_layers() {
                    add(*layer, block, &|out| block.fill_from_tile(out, weights));
                }
            }
            Page::Coarse(page) => {
                for (layer, weights) in &page.samples.paint {
                    add(*layer, block, &|out| block.fill_from_samples(out, &page.samples, weights));
                }
            }
        });
        let Some((first, upper)) = out.split_first_mut() else { return };
        let first = first.as_flattened_mut();
        first.iter_mut().for_each(|weight| *weight = u8::MAX - *weight);
        for (weights, _) in upper.iter().zip(1..PAINT_LAYERS).filter(|(_, layer)| used >> layer & 1 != 0) {
            first
                .iter_mut()
                .zip(weights.as_flattened())
                .for_each(|(rest, weight)| *rest = rest.wrapping_sub(*weight));
        }
    }

    pub(super) fn patch_loose(&self, patch: &GroundPatch) -> Bytes {
        let mut out = [[NO_MATERIAL; ROW]; ROW];
        for_each_block(self, patch, false, |page, block| {
            if let Some(tile) = page.fine().map(|page| page.tile(block.at)).filter(|tile| tile.soil.is_some())
            {
                block.fill(&mut out, |x, y| TileView::Stored(tile).loose(post_index(x, y)).material);
            }
        });
        out
    }
}
