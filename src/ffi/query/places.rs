//! From metres to millimetres, and from tiles to rectangles.

use super::QUERY;
use crate::ffi::boundary::{object, or_default, required};
use crate::grid::to_millimetres;
use crate::grid::{TerrainGrid, TileRange};
use crate::query::{GroundRect, Snapshot, cells_of, posts_of};

fn rect_of(
    query: Option<&Snapshot>,
    edit_tiles: Option<&TileRange>,
    out: Option<&mut GroundRect>,
    rect: fn(&TerrainGrid, TileRange) -> GroundRect,
) {
    or_default(|| {
        *required(out, "Out")? = rect(object(query, QUERY)?.grid(), *required(edit_tiles, "EditTiles")?);
        Ok(())
    })
}

/// `ToMillimetres`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_to_millimetres(metres: f64) -> i32 {
    to_millimetres(metres)
}

/// `FGroundQuery::CellsOf`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_cells_of(
    query: Option<&Snapshot>,
    edit_tiles: Option<&TileRange>,
    out: Option<&mut GroundRect>,
) {
    rect_of(query, edit_tiles, out, cells_of)
}

/// `FGroundQuery::PostsOf`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_query_posts_of(
    query: Option<&Snapshot>,
    edit_tiles: Option<&TileRange>,
    out: Option<&mut GroundRect>,
) {
    rect_of(query, edit_tiles, out, posts_of)
}
