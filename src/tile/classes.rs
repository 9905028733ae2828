//! One tile's ground classes.

use triomphe::Arc;

use super::digest::{CachedDigest, digest_of};
use super::layout::CELLS;
use super::{CellRows, PostSet};
use crate::grid::HOLE_CLASS;

/// The class of each cell of a tile, row by row. Cells past the map's rim are 0.
pub(crate) struct Classes {
    has_holes: bool,
    holes: CellRows,
    digest: CachedDigest,
    cells: [u8; CELLS],
}

static ALL_ZERO: Classes =
    Classes { has_holes: false, holes: [0; _], digest: CachedDigest::new(), cells: [0; CELLS] };

impl Classes {
    /// `None` if every cell is class 0: such a tile stores nothing.
    pub fn new(cells: [u8; CELLS]) -> Option<Arc<Self>> {
        (cells != ALL_ZERO.cells).then(|| Arc::new(Self::of_cells(cells)))
    }

    pub(crate) fn of_cells(cells: [u8; CELLS]) -> Self {
        let holes = PostSet::where_bytes_differ(&cells, &[HOLE_CLASS; CELLS]).cells().map(|solid| !solid);
        Self { has_holes: holes != ALL_ZERO.holes, holes, digest: CachedDigest::new(), cells }
    }

    #[inline]
    pub fn of(stored: &Option<Arc<Self>>) -> &Self {
        stored.as_deref().unwrap_or(&ALL_ZERO)
    }

    #[inline]
    pub fn cells(&self) -> &[u8; CELLS] {
        &self.cells
    }

    #[inline]
    pub fn has_holes(&self) -> bool {
        self.has_holes
    }

    #[inline]
    pub fn holes(&self) -> &CellRows {
        &self.holes
    }

    pub fn digest(&self) -> u64 {
        self.digest.get_or(|| digest_of(&self.cells))
    }
}

impl PartialEq for Classes {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.cells == other.cells
    }
}
