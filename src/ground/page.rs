//! A page: 8 x 8 tiles, held at full resolution (fine) or as coarse samples. Only a streamed world has coarse pages.

use triomphe::Arc;

use super::FinePage;
use super::lod::Samples;
use super::node::{Compare, Subtree};
use crate::feature::TileFeatureRef;
use crate::grid::TileXY;
use crate::tile::digest::salted_digest_of;
use crate::tile::{Bounds, Heights, Tile};

/// A page with nothing in it yet.
pub(crate) fn blank_page() -> FinePage {
    FinePage::filled_with(Tile::bare(Arc::new(Heights::off_map())))
}

pub(crate) struct CoarsePage {
    /// The composed ground.
    pub samples: Samples,
    /// These two are those of the page at full resolution, so that neither depends on its LOD.
    pub bounds: Bounds,
    pub digest: u64,
    /// By ascending Y, then X.
    pub edits: Option<Arc<[ColdTile]>>,
}

impl CoarsePage {
    pub fn edits(&self) -> &[ColdTile] {
        self.edits.as_deref().unwrap_or_default()
    }
}

/// A tile that differs from the base, compressed.
#[derive(Clone)]
pub(crate) struct ColdTile {
    pub at: TileXY,
    /// The sculpted components that differ, as a save holds them. Empty if only features reach the tile.
    pub packed: Box<[u8]>,
    pub features: Option<Arc<[TileFeatureRef]>>,
}

#[derive(Clone)]
pub(crate) enum Page {
    Fine(FinePage),
    Coarse(Arc<CoarsePage>),
}

impl Page {
    #[inline]
    pub fn lod(&self) -> u8 {
        match self {
            Self::Fine(_) => 0,
            Self::Coarse(page) => page.samples.lod,
        }
    }

    #[inline(always)]
    pub fn fine(&self) -> Option<&FinePage> {
        if let Self::Fine(page) = self { Some(page) } else { None }
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        self.is_same(other, Compare::ByFingerprint)
    }

    pub(super) fn is_same(&self, other: &Self, compare: Compare) -> bool {
        match (self, other) {
            (Self::Fine(ours), Self::Fine(theirs)) => compare.is_same(ours, theirs),
            (Self::Coarse(ours), Self::Coarse(theirs)) => Arc::ptr_eq(ours, theirs),
            _ => false,
        }
    }

    /// Whether nothing has been done to the page since it was `earlier`, other than moving between coarse LODs.
    pub fn has_the_edits_of(&self, earlier: &CoarsePage) -> bool {
        matches!(self, Self::Coarse(page) if std::ptr::eq(page.edits(), earlier.edits()) || (page.edits.is_none() && earlier.edits.is_none()))
    }

    /// The features that reach one of its tiles, from the bottom of the stack up.
    #[inline]
    pub fn features_at(&self, at: TileXY) -> &[TileFeatureRef] {
        match self {
            Self::Fine(page) => page.tile(at).features(),
            Self::Coarse(page) => {
                let found = page.edits().binary_search_by_key(&at, |tile| tile.at);
                found.ok().and_then(|index| page.edits()[index].features.as_deref()).unwrap_or_default()
            }
        }
    }
}

/// Edits reach only fine pages, so `tile` and `update` on a coarse one are faults.
impl Subtree for Page {
    const TILE_BITS: u32 = FinePage::TILE_BITS;

    fn filled_with(tile: Tile) -> Self {
        Self::Fine(FinePage::filled_with(tile))
    }

    #[inline(always)]
    fn tile(&self, at: TileXY) -> &Tile {
        self.fine().expect("the page is fine").tile(at)
    }

    #[inline(always)]
    fn update<R>(&mut self, at: TileXY, change: impl FnOnce(&mut Tile) -> R) -> R {
        let Self::Fine(page) = self else { unreachable!("the page is fine") };
        page.update(at, change)
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        match self {
            Self::Fine(page) => page.bounds(),
            Self::Coarse(page) => page.bounds,
        }
    }

    fn digest(&self) -> u64 {
        match self {
            Self::Fine(page) => page.digest(),
            Self::Coarse(page) => page.digest,
        }
    }

    #[inline(always)]
    fn fingerprint(&self, index: usize) -> u64 {
        match self {
            Self::Fine(page) => page.fingerprint(index),
            Self::Coarse(page) => salted_digest_of(&[page.heap_ptr().addr()], index),
        }
    }

    fn visit_unshared(&self, other: &Self, first: TileXY, visit: &mut impl FnMut(TileXY, &Tile, &Tile)) {
        if let (Self::Fine(ours), Self::Fine(theirs)) = (self, other) {
            ours.visit_unshared(theirs, first, visit);
        }
    }
}
