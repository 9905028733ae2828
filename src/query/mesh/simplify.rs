//! An adaptive mesh of a square of the ground, for cooked collision, navmeshes and export.

use smart_default::SmartDefault;

use super::patch::{GroundMeshOptions, GroundPatch};
use super::rtin::{NEEDED, Rtin};
use super::vertices::{Placing, write_reals};
use crate::grid::{EDIT_TILE_CELLS, HOLE_CLASS, TileXY};
use crate::query::{GroundRect, GroundStrides, Raster, Snapshot};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, ensure};
use crate::support::strided::Strided;

/// The greatest `Level` of a simplified mesh: a square of 256 cells.
pub const MAX_SIMPLIFY_LEVEL: u8 = 3;

/// How much a mesh may leave out.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq)]
#[repr(C)]
pub struct GroundSimplifyOptions {
    /// No point of the mesh is further than this above or below the ground.
    #[default(0.05)]
    pub error_metres: f64,
    /// The square is the far tile of this level: 2^Level edit tiles a side. It is made from every post all the same.
    pub level: u8,
    /// Whether each triangle lies in one class, as physical materials need.
    #[default(Bool::TRUE)]
    pub keep_classes: Bool,
    /// Unused.
    pub padding: [u8; 6],
}

/// Indexed triangles.
#[derive(Clone, Debug, Default)]
pub struct SimplifiedMesh {
    /// In the host's frame.
    pub positions: Vec<[f32; 3]>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// One for each triangle.
    pub classes: Vec<u8>,
}

impl SimplifiedMesh {
    pub(crate) fn write_positions(&self, out: &Strided<'_>) {
        write_reals(out, 0, self.positions.len(), |vertex| self.positions[vertex]);
    }
}

impl Snapshot {
    /// Its border has every post, so it meets any other such mesh, and any patch of level 0.
    pub fn simplify(
        &self,
        mesh: &GroundMeshOptions,
        options: &GroundSimplifyOptions,
        tile: TileXY,
    ) -> Result<SimplifiedMesh> {
        let GroundSimplifyOptions { error_metres, level, .. } = *options;
        mesh.frame.validate()?;
        ensure!(error_metres >= 0.0, InvalidArgument, "ErrorMetres is {error_metres}, and must be 0 or more");
        ensure!(
            level <= MAX_SIMPLIFY_LEVEL,
            OutOfRange,
            "Level is {level}, and may be up to {MAX_SIMPLIFY_LEVEL}"
        );
        GroundPatch { tile, level, ..GroundPatch::default() }.validate(self)?;

        let cells = (EDIT_TILE_CELLS << level) as usize;
        let (side, [x, y]) = (cells + 1, [tile.x, tile.y].map(|tile| tile as u32 * cells as u32));
        let (width, height) =
            ((self.grid.cells_x - x).min(cells as u32), (self.grid.cells_y - y).min(cells as u32));
        let on_map = GroundRect { x: x as i32, y: y as i32, width, height };
        // What is past the map's rim counts as a hole.
        let (mut heights_mm, mut classes) = (vec![0; side * side], vec![HOLE_CLASS; cells * cells]);
        let rows_of = |row: usize| GroundStrides { row, column: 1 };
        self.copy_heights(
            GroundRect { width: width + 1, height: height + 1, ..on_map },
            Raster::new(&mut heights_mm, rows_of(side)),
        )?;
        self.copy_classes(on_map, Raster::new(&mut classes, rows_of(cells)))?;
        let is_cut = |cell: usize| {
            classes[cell] == HOLE_CLASS
                && (mesh.cut_holes.get() || cell % cells >= width as usize || cell / cells >= height as usize)
        };

        let heights = heights_mm.iter().map(|height| (height - heights_mm[0]) as f32).collect();
        let mut rtin = Rtin { cells: cells as i32, heights, errors: vec![0.0; side * side] };
        let is_mixed = classes[1..] != classes[..classes.len() - 1];
        if is_mixed {
            for cell in 0..cells * cells {
                let is_unlike = |other: usize| options.keep_classes.get() && classes[other] != classes[cell];
                let (column, row) = (cell % cells, cell / cells);
                if is_cut(cell) || (column > 0 && is_unlike(cell - 1)) || (row > 0 && is_unlike(cell - cells))
                {
                    [0, 1, side, side + 1]
                        .into_iter()
                        .for_each(|corner| rtin.errors[cell + row + corner] = NEEDED);
                }
            }
        }
        rtin.measure((error_metres * 1000.0).min(1e30) as f32);

        let mut triangles = rtin.triangles();
        let mut triangle_classes = vec![classes[0]; triangles.len()];
        if is_mixed || is_cut(0) {
            triangle_classes.clear();
            triangles.retain(|posts| {
                let (columns, rows) =
                    (posts.map(|post| post % side as u32), posts.map(|post| post / side as u32));
                let [column, row] = [columns, rows].map(|[a, b, c]| (a + b + c) as usize / 3);
                let cell = row * cells + column;
                triangle_classes.extend((!is_cut(cell)).then_some(classes[cell]));
                !is_cut(cell)
            });
        }
        if mesh.flips() {
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let mut indices = triangles.into_flattened();
        let positions = keep_used(&mut indices, &heights_mm, [x, y], &Placing::new(self, &mesh.frame));
        Ok(SimplifiedMesh { positions, indices, classes: triangle_classes })
    }
}

/// Places those of a square's posts that `indices` names, and makes it name them by their new numbers.
fn keep_used(indices: &mut [u32], heights_mm: &[i32], [x, y]: [u32; 2], placing: &Placing) -> Vec<[f32; 3]> {
    let (side, mut vertex_of) = (heights_mm.len().isqrt(), vec![0; heights_mm.len()]);
    indices.iter().for_each(|&post| vertex_of[post as usize] = 1);
    let (mut positions, mut count) = (vec![[0.0; 3]; vertex_of.iter().sum::<u32>() as usize + 1], 0);
    let columns: Vec<f32> = (x..x + side as u32).map(|x| placing.along(0, x)).collect();
    for ((vertices, heights_mm), y) in vertex_of.chunks_mut(side).zip(heights_mm.chunks(side)).zip(y..) {
        let row = placing.along(1, y);
        for ((vertex, &height_mm), &column) in vertices.iter_mut().zip(heights_mm).zip(&columns) {
            positions[count as usize] = placing.in_order([column, row, placing.up(height_mm)]);
            (*vertex, count) = (count, count + *vertex);
        }
    }
    positions.pop();
    indices.iter_mut().for_each(|index| *index = vertex_of[*index as usize]);
    positions
}
