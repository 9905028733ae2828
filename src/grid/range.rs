//! Edit tiles and rectangles of them.

use smart_default::SmartDefault;

/// An edit tile. Tile t covers cells `[t * TileCells, (t + 1) * TileCells)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct TileXY {
    /// Column of tiles.
    pub x: i32,
    /// Row of tiles.
    pub y: i32,
}

impl TileXY {
    /// The tile in column `x` and row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The key that tiles are ordered by.
    fn row_major(self) -> (i32, i32) {
        (self.y, self.x)
    }
}

/// Row-major: by Y, then X.
impl Ord for TileXY {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.row_major().cmp(&other.row_major())
    }
}

impl PartialOrd for TileXY {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// A rectangle of edit tiles, both corners included. It is empty if `Max` is below `Min`, which is the default.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq, Eq)]
#[repr(C)]
pub struct TileRange {
    /// The first tile.
    pub min: TileXY,
    /// The last tile.
    #[default(TileXY { x: -1, y: -1 })]
    pub max: TileXY,
}

impl TileRange {
    /// The range with no tiles.
    pub const EMPTY: Self = Self::new(0, 0, -1, -1);

    /// The tiles from (`min_x`, `min_y`) to (`max_x`, `max_y`).
    pub const fn new(min_x: i32, min_y: i32, max_x: i32, max_y: i32) -> Self {
        Self { min: TileXY::new(min_x, min_y), max: TileXY::new(max_x, max_y) }
    }

    /// Whether the range has no tiles.
    pub fn is_empty(self) -> bool {
        self.max.x < self.min.x || self.max.y < self.min.y
    }

    /// Whether `tile` is in the range.
    pub fn contains(self, tile: TileXY) -> bool {
        (self.min.x..=self.max.x).contains(&tile.x) && (self.min.y..=self.max.y).contains(&tile.y)
    }

    /// How many tiles the range has.
    pub fn count(self) -> u64 {
        let side = |min: i32, max: i32| (i64::from(max) - i64::from(min) + 1).max(0) as u64;
        side(self.min.x, self.max.x).saturating_mul(side(self.min.y, self.max.y))
    }

    /// Where `tile` comes in [`Self::iter`].
    pub(crate) fn position_of(self, tile: TileXY) -> Option<usize> {
        let width = self.max.x - self.min.x + 1;
        self.contains(tile).then(|| ((tile.y - self.min.y) * width + tile.x - self.min.x) as usize)
    }

    /// With this many more tiles on every side.
    pub(crate) fn grown(self, by: i32) -> Self {
        if self.is_empty() {
            self
        } else {
            Self::new(self.min.x - by, self.min.y - by, self.max.x + by, self.max.y + by)
        }
    }

    /// The tiles in both ranges.
    pub fn intersection(self, other: Self) -> Self {
        let both = Self::new(
            self.min.x.max(other.min.x),
            self.min.y.max(other.min.y),
            self.max.x.min(other.max.x),
            self.max.y.min(other.max.y),
        );
        if both.is_empty() { Self::EMPTY } else { both }
    }

    /// The smallest range that holds both.
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::new(
                self.min.x.min(other.min.x),
                self.min.y.min(other.min.y),
                self.max.x.max(other.max.x),
                self.max.y.max(other.max.y),
            ),
        }
    }

    /// The tiles, by ascending Y, then X.
    pub fn iter(self) -> impl Iterator<Item = TileXY> {
        let mut next = self.min;
        let mut left = self.count();
        std::iter::from_fn(move || {
            left = left.checked_sub(1)?;
            let tile = next;
            next = if tile.x < self.max.x {
                TileXY::new(tile.x + 1, tile.y)
            } else {
                TileXY::new(self.min.x, tile.y.wrapping_add(1))
            };
            Some(tile)
        })
    }
}

impl From<TileXY> for TileRange {
    fn from(tile: TileXY) -> Self {
        Self { min: tile, max: tile }
    }
}
