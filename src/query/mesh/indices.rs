//! A patch's triangles. Along a coarser neighbour, each vertex that the neighbour lacks gives way to the one before it.

use super::patch::{GroundMeshOptions, GroundPatch, PATCH_SIDE};
use crate::grid::HOLE_CLASS;
use crate::query::Snapshot;
use crate::support::error::Result;
use crate::tile::for_each_run;
use crate::tile::layout::{CELLS, SIDE};

/// No patch has more indices than this.
pub const PATCH_MAX_INDICES: u32 = 6144;

/// A cell's two triangles, from the indices of its first post, those along X and Y, and its last.
const fn triangles([first, along_x, along_y, last]: [u16; 4], flips: bool) -> [[u16; 3]; 2] {
    if flips {
        [[first, last, along_x], [first, along_y, last]]
    } else {
        [[first, along_x, last], [first, last, along_y]]
    }
}

/// Those of every cell, in each winding.
static PLAIN: [[[[u16; 3]; 2]; CELLS]; 2] = {
    let (mut all, mut cell) = ([[[[0; 3]; 2]; CELLS]; 2], 0);
    while cell < CELLS {
        let (first, row) = ((cell + cell / SIDE) as u16, PATCH_SIDE as u16);
        let corners = [first, first + 1, first + row, first + row + 1];
        (all[0][cell], all[1][cell], cell) = (triangles(corners, false), triangles(corners, true), cell + 1);
    }
    all
};

impl Snapshot {
    /// Writes a patch's indices, and returns how many.
    pub fn patch_indices<T: From<u16>>(
        &self,
        options: &GroundMeshOptions,
        patch: &GroundPatch,
        out: &mut [T; PATCH_MAX_INDICES as usize],
    ) -> Result<usize> {
        options.frame.validate()?;
        patch.validate(self)?;
        let ([columns, rows], flips, mut count) = (patch.cells(&self.grid), options.flips(), 0);
        let mut put = |indices: &[u16]| {
            out[count..][..indices.len()]
                .iter_mut()
                .zip(indices)
                .for_each(|(out, &index)| *out = index.into());
            count += indices.len();
        };
        let [west, east, south, north] = patch.coarser;
        // The map's rim is in every level.
        let kept = |along: usize, last: usize, levels: u8| {
            if along == last { along } else { along >> levels << levels }
        };
        let vertex = |x: usize, y: usize| {
            let side = |at: usize, low: u8, high: u8| {
                if at == 0 {
                    low
                } else if at == SIDE {
                    high
                } else {
                    0
                }
            };
            (kept(y, rows, side(x, west, east)) * PATCH_SIDE as usize
                + kept(x, columns, side(y, south, north))) as u16
        };
        let classes = options
            .cut_holes
            .get()
            .then(|| self.patch_classes(patch))
            .filter(|classes| classes.as_flattened().contains(&HOLE_CLASS));
        for y in 0..rows {
            let holes = classes.as_ref().map_or(0, |classes| {
                (0..SIDE).fold(0, |holes, x| holes | u64::from(classes[y][x] == HOLE_CLASS) << x)
            });
            let cells = ((1u64 << columns) - 1) & !holes;
            let is_stitched = (y == 0 && south > 0) || (y == SIDE - 1 && north > 0);
            let stitched = cells
                & if is_stitched {
                    u64::MAX
                } else {
                    u64::from(west > 0) | u64::from(east > 0) << (SIDE - 1)
                };
            for_each_run(cells & !stitched, |run| {
                put(PLAIN[usize::from(flips)][y * SIDE..][run].as_flattened().as_flattened())
            });
            for_each_run(stitched, |run| {
                let halves = run.flat_map(|x| {
                    triangles([vertex(x, y), vertex(x + 1, y), vertex(x, y + 1), vertex(x + 1, y + 1)], flips)
                });
                halves.filter(|[a, b, c]| a != b && b != c && c != a).for_each(|triangle| put(&triangle));
            });
        }
        Ok(count)
    }
}
