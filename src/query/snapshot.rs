//! One published state of a world.

use std::sync::Arc;

use fearless_simd::Level;

use crate::feature::Stack;
use crate::grid::{Revision, TerrainGrid};
use crate::ground::{Base, Ground, Materials};
use crate::journal::JournalView;
use crate::stream::{GroundPageRequest, Overlay, Pack, read_overlay};
use crate::support::error::{Result, ensure, error};
use crate::support::simd::SimdScope;
use crate::tile::digest_of;

/// The ground as of one publish. It never changes, any thread may read it, and it may outlive its world.
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) grid: TerrainGrid,
    pub(crate) ground: Ground,
    pub(crate) base: Arc<Base>,
    /// The base, at full resolution wherever `ground` is.
    pub(crate) authored: Arc<Ground>,
    /// Where the base's pages are read from, if it is streamed.
    pub(crate) pack: Option<Arc<Pack>>,
    /// The SIMD instructions that its world forces, if any.
    pub(crate) forced_simd: Option<Level>,
    pub(crate) journal: JournalView,
    pub(crate) revision: Revision,
    pub(crate) seq: u64,
    pub(crate) stack: Arc<Stack>,
    pub(crate) materials: Materials,
}

impl Snapshot {
    pub(crate) fn unedited(
        base: Arc<Base>,
        pack: Option<Arc<Pack>>,
        forced_simd: Option<Level>,
        journal: JournalView,
    ) -> Self {
        let (grid, ground) = (*base.grid(), base.ground.clone());
        Self {
            grid,
            authored: Arc::new(ground.clone()),
            ground,
            base,
            pack,
            forced_simd,
            journal,
            revision: 0,
            seq: 0,
            stack: Arc::default(),
            materials: Materials::default(),
        }
    }

    pub(crate) fn streamed_from(&self) -> Result<&Pack> {
        self.pack
            .as_deref()
            .ok_or_else(|| error!(InvalidArgument, "this world is not streamed: all of it is resident"))
    }

    /// Reads and decodes one overlay, with this snapshot's edits made in it.
    pub fn read_overlay(&self, request: GroundPageRequest) -> Result<Overlay> {
        let page = request.page;
        ensure!(page.is_on(&self.grid), OutOfRange, "page ({}, {}) is off the map", page.x, page.y);
        let _simd = SimdScope::enter(self.forced_simd);
        read_overlay(self.streamed_from()?, self.ground.page(page), request)
    }

    /// Whether the base is read from a pack.
    pub fn is_streamed(&self) -> bool {
        self.pack.is_some()
    }

    /// The authored ground.
    pub fn base(&self) -> &Arc<Base> {
        &self.base
    }

    /// The grid of posts.
    pub fn grid(&self) -> &TerrainGrid {
        &self.grid
    }

    /// How many publishes came before this snapshot.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The newest server record that the snapshot includes.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// The journal up to this snapshot's revision.
    pub fn journal(&self) -> &JournalView {
        &self.journal
    }

    /// A hash of the ground's content, equal on every machine that holds the same ground.
    pub fn state_hash(&self) -> u64 {
        let ground = digest_of(&[self.base.identity(), self.ground.digest()]);
        if self.materials == Materials::default() {
            ground
        } else {
            digest_of(&[ground, self.materials.digest()])
        }
    }

    /// What each class of ground is like to dig.
    pub fn materials(&self) -> &Materials {
        &self.materials
    }
}
