//! Loading a save: the whole state is built aside, and then takes the world's place.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::feature::{FeatureBudget, Stack};
use crate::grid::TileXY;
use crate::ground::{COARSEST_LEVEL, ColdTile, FinePage, GroundPageXY, Materials, Page, Subtree};
use crate::io::save::{ChangedBase, Header, KEEP_SAMPLES_HINT, Save, TileAllowance, rebase};
use crate::query::Snapshot;
use crate::stream::coarsen;
use crate::stream::cold::{thaw, thaw_sharing};
use crate::support::error::{Result, ensure};
use crate::tile::{HeightsPool, Sharing, Tile};

/// What a load found in the save.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    /// The newest server record in the save.
    pub seq: u64,
    /// The edited tiles whose base has changed since, by ascending Y, then X.
    pub changed_base: Vec<TileXY>,
}

/// A save on its way in. It can be built over several transactions, and the world is untouched until the last.
pub(crate) struct Loading {
    header: Header,
    stack: Stack,
    materials: Materials,
    changed_base: Vec<TileXY>,
    waiting: Vec<(GroundPageXY, Vec<ColdTile>)>,
    built: Vec<BuiltPage>,
    sharing: Sharing,
}

struct BuiltPage {
    at: GroundPageXY,
    page: Page,
    /// What was authored there, as it was resident then.
    authored: Page,
}

impl Loading {
    /// Checks a save, and sorts its edits into pages.
    pub fn begin(
        current: &Snapshot,
        mut allowance: TileAllowance,
        bytes: &[u8],
        on_changed_base: ChangedBase,
    ) -> Result<Self> {
        let mut save = Save::parse(bytes, &current.grid)?;
        allowance.spend(save.tiles.len())?;
        let (header, stack, materials) = (save.header, save.stack()?, save.materials);
        let is_same_base = header.base_identity == current.base.identity();
        ensure!(on_changed_base.is_known(), InvalidArgument, "{} is not an EChangedBase", on_changed_base.0);
        ensure!(
            is_same_base || on_changed_base != ChangedBase::Refuse,
            OtherBase,
            "the save was made on other ground: its base is {:016x}, and this world's is {:016x}. {KEEP_SAMPLES_HINT}",
            header.base_identity,
            current.base.identity()
        );
        let changed_base = if is_same_base {
            Vec::new()
        } else {
            rebase(&mut save.tiles, on_changed_base, &current.grid, authored_tiles(current))?
        };
        let budget = allowance.is_unlimited().then(|| FeatureBudget::for_input_of(bytes.len()));
        let waiting = save.into_pages(allowance, budget)?.into_iter().rev().collect();
        Ok(Self {
            header,
            stack,
            materials,
            changed_base,
            waiting,
            built: Vec::new(),
            sharing: Sharing::default(),
        })
    }

    /// The newest server record in the save.
    pub fn seq(&self) -> u64 {
        self.header.seq
    }

    pub fn is_built(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Builds pages until about `max_work` tiles have been worked on. After a failure it can be tried again.
    pub fn build(&mut self, current: &Snapshot, max_work: u64) -> Result<()> {
        let (pool, mut work) = (&mut HeightsPool::default(), 0);
        while work < max_work
            && let Some(&(at, ref edits)) = self.waiting.last()
        {
            let (base, authored) = (authored_page(current, at)?, current.authored.page(at).clone());
            let fine = Page::Fine(thaw_sharing(&base, edits, &current.grid, pool, &mut self.sharing)?);
            let page = as_resident(current, at, fine, &Page::Fine(base))?;
            // Hashed now, so that the last step has little left to do.
            page.digest();
            let tiles_read = if authored.lod() == 0 { 0 } else { at.tiles(&current.grid).count() };
            let layings =
                |tile: &ColdTile| tile.features.as_ref().map_or(1, |features| features.len() as u64);
            work += tiles_read + edits.iter().map(layings).sum::<u64>();
            self.built.push(BuiltPage { at, page, authored });
            self.waiting.pop();
        }
        Ok(())
    }

    /// The snapshot that is to follow `current`, once every page is built.
    pub(super) fn finish(self, current: &Snapshot) -> Result<(Snapshot, Loaded)> {
        let Self { header, stack, materials, changed_base, built, .. } = self;
        let mut next = Snapshot {
            ground: (*current.authored).clone(),
            stack: Arc::new(stack),
            materials,
            ..current.clone()
        };
        for BuiltPage { at, page, authored } in built {
            next.ground.set_page(at, as_resident(current, at, page, &authored)?);
        }
        ensure!(
            header.base_identity != current.base.identity() || next.state_hash() == header.state_hash,
            Corrupt,
            "the save does not give the ground that it says it holds: it hashes to {:016x}, not {:016x}",
            next.state_hash(),
            header.state_hash
        );
        Ok((next, Loaded { seq: header.seq, changed_base }))
    }
}

/// What was authored on a page, read from the pack if it is not resident.
fn authored_page(snapshot: &Snapshot, at: GroundPageXY) -> Result<FinePage> {
    snapshot
        .authored
        .page(at)
        .fine()
        .map_or_else(|| snapshot.streamed_from()?.read_fine(at), |page| Ok(page.clone()))
}

/// Gives authored tiles that are asked for row by row, so that only a row of pages is held at once.
fn authored_tiles(snapshot: &Snapshot) -> impl FnMut(TileXY) -> Result<Tile> {
    let mut pages = FxHashMap::default();
    move |at| {
        let page = GroundPageXY::of(at);
        pages.retain(|held: &GroundPageXY, _| held.y == page.y);
        let base = match pages.entry(page) {
            Entry::Occupied(held) => held.into_mut(),
            Entry::Vacant(slot) => slot.insert(authored_page(snapshot, page)?),
        };
        Ok(base.tile(at).clone())
    }
}

/// A loaded page at full resolution if its base is resident now, and at the coarsest LOD if not. It was built on `built_on`.
fn as_resident(snapshot: &Snapshot, at: GroundPageXY, page: Page, built_on: &Page) -> Result<Page> {
    Ok(match (&page, snapshot.authored.page(at).fine()) {
        (Page::Fine(_), None) => coarsen(&page, built_on, (at, COARSEST_LEVEL), &snapshot.grid),
        (Page::Coarse(coarse), Some(base)) => {
            Page::Fine(thaw(base, coarse.edits(), &snapshot.grid, &mut HeightsPool::default())?)
        }
        _ => page,
    })
}
