//! Lets tiles with equal contents share one allocation, so that flat ground costs almost no memory.

use rustc_hash::FxHashMap;
use triomphe::Arc;

use super::{Classes, Heights, HeightsPool, Paint, Tile};
use crate::feature::TileFeatureRef;
use crate::grid::TileXY;

/// How many columns, and how many flat heights, are remembered. It bounds the memory that is kept alive.
const MAX_KEPT: usize = 256;

/// What was last seen in each column. Tiles come row by row, so that is the part of the tile to the south.
struct Neighbours<T: ?Sized>(Vec<Option<Arc<T>>>);

impl<T: ?Sized> Default for Neighbours<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: ?Sized + PartialEq> Neighbours<T> {
    /// Swaps `part` for an equal one to the west or south, if there is one, and then returns the duplicate.
    fn share(&mut self, column: usize, part: &mut Arc<T>) -> Option<Arc<T>> {
        if self.0.len() <= column {
            self.0.resize(column + 1, None);
        }
        let equal = self.0[column.saturating_sub(1)..=column].iter().flatten().find(|held| *held == part);
        let mut duplicate = None;
        if let Some(equal) = equal {
            duplicate = Some(std::mem::replace(part, equal.clone()));
        }
        self.0[column] = Some(part.clone());
        duplicate
    }
}

impl PartialEq for TileFeatureRef {
    fn eq(&self, other: &Self) -> bool {
        std::sync::Arc::ptr_eq(&self.feature, &other.feature)
            && (self.is_hashed, &self.segments) == (other.is_hashed, &other.segments)
    }
}

/// The parts of the tiles that one load, thaw or commit has made so far.
#[derive(Default)]
pub(crate) struct Sharing {
    /// Columns count from the first tile's, so that a small edit remembers only a few.
    first_x: Option<i32>,
    flat: FxHashMap<i32, Arc<Heights>>,
    heights: Neighbours<Heights>,
    classes: Neighbours<Classes>,
    paint: Neighbours<Paint>,
    lists: Neighbours<[TileFeatureRef]>,
    /// The last tile that was composed under features that are flat all over it.
    pub(super) flat_tile: Option<Tile>,
}

impl Sharing {
    fn column(&mut self, at: TileXY) -> usize {
        (at.x - *self.first_x.get_or_insert(at.x)).rem_euclid(MAX_KEPT as i32) as usize
    }

    /// A tile's list of features.
    pub fn list(&mut self, at: TileXY, features: Vec<TileFeatureRef>) -> Arc<[TileFeatureRef]> {
        let (column, mut list) = (self.column(at), features.into());
        self.lists.share(column, &mut list);
        list
    }

    /// Shares the components that `tile` does not already share with `source`, the tile that it was made from.
    pub fn share(&mut self, at: TileXY, tile: &mut Tile, source: &Tile, pool: &mut HeightsPool) {
        let column = self.column(at);
        if !Arc::ptr_eq(&tile.heights, &source.heights)
            && let Some(duplicate) = self.share_heights(column, &mut tile.heights)
        {
            pool.recycle(duplicate);
        }
        if !is_shared(&tile.classes, &source.classes)
            && let Some(classes) = &mut tile.classes
        {
            self.classes.share(column, classes);
        }
        if !is_shared(&tile.paint, &source.paint)
            && let Some(paint) = &mut tile.paint
        {
            self.paint.share(column, paint);
        }
    }

    fn share_heights(&mut self, column: usize, heights: &mut Arc<Heights>) -> Option<Arc<Heights>> {
        let bounds = heights.bounds();
        if bounds.low != bounds.high {
            return self.heights.share(column, heights);
        }
        if self.flat.len() > MAX_KEPT {
            self.flat.clear();
        }
        let shared = self.flat.entry(bounds.low).or_insert_with(|| heights.clone());
        Some(std::mem::replace(heights, shared.clone()))
    }
}

fn is_shared<T>(a: &Option<Arc<T>>, b: &Option<Arc<T>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}

/// Whether every component of the two tiles is one allocation.
pub(super) fn share_all_components(a: &Tile, b: &Tile) -> bool {
    Arc::ptr_eq(&a.heights, &b.heights)
        && is_shared(&a.classes, &b.classes)
        && is_shared(&a.paint, &b.paint)
        && is_shared(&a.soil, &b.soil)
}
