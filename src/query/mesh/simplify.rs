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
        if classes[1..] != classes[..classes.len() - 1] {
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

        let (placing, flips) = (Placing::new(self, &mesh.frame), mesh.flips());
        let room = 2 * rtin.errors.iter().filter(|&&error| error == NEEDED).count() + 4 * cells;
        let (mut posts, mut vertex_of) = (Vec::with_capacity(room), vec![u32::MAX; side * side]);
        let (mut indices, mut triangle_classes) = (Vec::with_capacity(3 * room), Vec::with_capacity(room));
        rtin.for_each_triangle(|[a, b, c]| {
            let [column, row] = [0, 1].map(|axis| (a[axis] + b[axis] + c[axis]) as usize / 3);
            if !is_cut(row * cells + column) {
                triangle_classes.push(classes[row * cells + column]);
                indices.extend(if flips { [a, c, b] } else { [a, b, c] }.map(|post| {
                    let vertex = &mut vertex_of[rtin.index(post)];
                    if *vertex == u32::MAX {
                        *vertex = posts.len() as u32;
                        posts.push(post);
                    }
                    *vertex
                }));
            }
        });
        let place = |&post: &[i32; 2]| {
            placing.in_order([
                placing.along(0, x + post[0] as u32),
                placing.along(1, y + post[1] as u32),
                placing.up(heights_mm[rtin.index(post)]),
            ])
        };
        Ok(SimplifiedMesh {
            positions: posts.iter().map(place).collect(),
            indices,
            classes: triangle_classes,
        })
    }
}
