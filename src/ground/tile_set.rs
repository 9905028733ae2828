//! Some of a map's tiles, kept by page.

use super::{BRANCHING, GroundPageXY};
use crate::grid::TileXY;

/// What a set has of one page.
#[derive(Clone, Copy, Default)]
pub(crate) struct PagePart {
    /// A bit for each tile, row by row.
    tiles: u64,
    /// Whether the page itself is in the set, whatever its LOD, and not only its tiles.
    pub includes_page: bool,
}

impl PagePart {
    pub const ALL: Self = Self { tiles: u64::MAX, includes_page: true };

    #[inline]
    pub fn add(&mut self, at: TileXY) {
        self.tiles |= 1 << (at.y as usize % BRANCHING * BRANCHING + at.x as usize % BRANCHING);
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self { tiles: self.tiles & !other.tiles, ..self }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.tiles == 0
    }

    /// Its tiles, counted from the page's first.
    #[inline]
    pub fn tiles(mut self) -> impl Iterator<Item = TileXY> {
        std::iter::from_fn(move || {
            let index = (!self.is_empty()).then_some(self.tiles.trailing_zeros() as i32)?;
            self.tiles &= self.tiles - 1;
            Some(TileXY::new(index % BRANCHING as i32, index / BRANCHING as i32))
        })
    }
}

/// By ascending Y, then X, which is the order that edits come in.
#[derive(Default)]
pub(crate) struct TileSet(Vec<(GroundPageXY, PagePart)>);

impl TileSet {
    #[inline]
    pub fn add(&mut self, page: GroundPageXY, part: PagePart) {
        match self.find(page) {
            Ok(index) => {
                let own = &mut self.0[index].1;
                *own = PagePart {
                    tiles: own.tiles | part.tiles,
                    includes_page: own.includes_page | part.includes_page,
                };
            }
            Err(index) => self.0.insert(index, (page, part)),
        }
    }

    #[inline]
    pub fn of_page(&self, page: GroundPageXY) -> PagePart {
        self.find(page).map_or_else(|_| PagePart::default(), |index| self.0[index].1)
    }

    #[inline]
    pub fn pages(&self) -> impl Iterator<Item = (GroundPageXY, PagePart)> {
        self.0.iter().copied()
    }

    pub fn count(&self) -> usize {
        self.pages().map(|(_, part)| part.tiles.count_ones() as usize).sum()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    fn find(&self, page: GroundPageXY) -> Result<usize, usize> {
        self.0.binary_search_by_key(&(page.y, page.x), |(page, _)| (page.y, page.x))
    }
}
