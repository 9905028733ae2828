//! The authored ground that a world starts from.

use triomphe::{Arc, UniqueArc};

use super::Ground;
use crate::grid::{EDIT_TILE_CELLS, TerrainGrid, TileXY};
use crate::support::error::{Result, ensure, error};
use crate::tile::layout::{Extent, SIDE, set_row};
use crate::tile::{Heights, MAX_HEIGHT_MM, Tile, digest_of};

/// The max number of cells along either side of a world.
pub const MAX_WORLD_CELLS: u32 = 262_144;

/// Authored ground on a grid. It never changes, and worlds may share it.
pub struct Base {
    grid: TerrainGrid,
    pub(crate) ground: Ground,
    identity: u64,
}

impl Base {
    /// Flat ground at height 0. It takes almost no memory, whatever its size.
    pub fn flat(grid: TerrainGrid) -> Result<Self> {
        Self::validate_grid(&grid)?;
        Ok(Self::new(grid, Ground::filled_with(&grid, Tile::bare(Arc::new(Heights::flat())))))
    }

    /// Ground from row-major heights in millimetres, one for each post.
    pub fn from_heights(grid: TerrainGrid, heights_mm: &[i32]) -> Result<Self> {
        let mut builder = BaseBuilder::new(grid)?;
        heights_mm.chunks(grid.cells_x as usize + 1).try_for_each(|row| builder.push_row(row))?;
        builder.finish()
    }

    pub(crate) fn new(grid: TerrainGrid, ground: Ground) -> Self {
        let TerrainGrid { origin_x_mm, origin_y_mm, spacing_mm, cells_x, cells_y, .. } = grid;
        let grid_digest = digest_of(&[origin_x_mm as u32, origin_y_mm as u32, spacing_mm, cells_x, cells_y]);
        Self { grid, identity: digest_of(&[grid_digest, ground.digest()]), ground }
    }

    /// Refuses a grid that no world can have.
    pub(crate) fn validate_grid(grid: &TerrainGrid) -> Result<()> {
        grid.validate()?;
        let TerrainGrid { cells_x, cells_y, tile_cells, .. } = *grid;
        ensure!(
            tile_cells == EDIT_TILE_CELLS,
            BadGrid,
            "a world's TileCells is {EDIT_TILE_CELLS}, not {tile_cells}"
        );
        ensure!(
            cells_x.max(cells_y) <= MAX_WORLD_CELLS,
            TooLarge,
            "a world of {cells_x} x {cells_y} cells is past the limit of {MAX_WORLD_CELLS} a side"
        );
        Ok(())
    }

    /// The grid of posts.
    #[inline]
    pub fn grid(&self) -> &TerrainGrid {
        &self.grid
    }

    /// A hash of the grid and of everything authored on it.
    pub fn identity(&self) -> u64 {
        self.identity
    }
}

/// Takes a base's heights a row at a time, so that the whole source need never be in memory.
pub struct BaseBuilder {
    grid: TerrainGrid,
    ground: Ground,
    /// The rows of posts since the last tile border. Each tile is then written once, while it is in the cache.
    band: Vec<i32>,
    rows_taken: usize,
}

impl BaseBuilder {
    /// Starts a base on `grid`.
    pub fn new(grid: TerrainGrid) -> Result<Self> {
        Base::validate_grid(&grid)?;
        let ground = Ground::blank(&grid);
        Ok(Self { grid, ground, band: Vec::new(), rows_taken: 0 })
    }

    /// Adds the next row of posts, from Y = 0 up.
    pub fn push_row(&mut self, heights_mm: &[i32]) -> Result<()> {
        let (y, last_y) = (self.rows_taken, self.grid.cells_y as usize);
        let width = self.grid.cells_x as usize + 1;
        ensure!(y <= last_y, InvalidArgument, "the grid has only {} rows of posts", last_y + 1);
        ensure!(
            heights_mm.len() == width,
            InvalidArgument,
            "row {y} has {} posts, not {width}",
            heights_mm.len()
        );
        check_range(heights_mm, y)?;

        self.band.try_reserve(width)?;
        let ends_band = y > 0 && (y.is_multiple_of(SIDE) || y == last_y);
        self.band.extend_from_slice(heights_mm);
        if ends_band {
            self.finish_band((y - 1) / SIDE, width);
            heights_mm.clone_into(&mut self.band);
        }
        self.rows_taken += 1;
        Ok(())
    }

    /// The base, once every row has been given.
    pub fn finish(self) -> Result<Base> {
        let (taken, rows) = (self.rows_taken, self.grid.cells_y as usize + 1);
        ensure!(taken == rows, InvalidArgument, "the grid has {rows} rows of posts, but {taken} were given");
        Ok(Base::new(self.grid, self.ground))
    }

    fn finish_band(&mut self, tile_y: usize, width: usize) {
        let tiles = (width - 1).div_ceil(SIDE);
        for tile_x in 0..tiles {
            let at = TileXY::new(tile_x as i32, tile_y as i32);
            let mut heights = UniqueArc::new(Heights::flat());
            heights.edit(|posts| {
                for (y, row) in self.band.chunks_exact(width).enumerate() {
                    let rest = &row[tile_x * SIDE..];
                    match rest.first_chunk() {
                        Some(row) => set_row(posts, y, row),
                        None => set_row(posts, y, &std::array::from_fn(|x| rest[x.min(rest.len() - 1)])),
                    }
                }
                Extent::of(&self.grid, at).repeat_rim(posts);
            });
            // Hashed now, while the tile is in the cache.
            heights.digest();
            self.ground.update(at, |tile| tile.heights = heights.shareable());
        }
    }
}

fn check_range(heights_mm: &[i32], y: usize) -> Result<()> {
    let too_far = |height: &i32| !(-MAX_HEIGHT_MM..=MAX_HEIGHT_MM).contains(height);
    // A fold has no early exit, so it runs on vectors; only a bad row is searched.
    let any_too_far = heights_mm.iter().fold(false, |any, height| any | too_far(height));
    match any_too_far.then(|| heights_mm.iter().position(too_far)).flatten() {
        Some(x) => Err(error!(
            OutOfRange,
            "post ({x}, {y}) is at {} mm, but heights lie within {MAX_HEIGHT_MM} mm of 0", heights_mm[x]
        )),
        None => Ok(()),
    }
}
