//! Loading a save: the whole state is built aside, and then takes the world's place.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::transaction::Turn;
use super::writer::Writer;
use super::{GroundNotice, World};
use crate::feature::{FeatureBudget, Stack};
use crate::grid::TileXY;
use crate::ground::{COARSEST_LEVEL, ColdTile, FinePage, GroundPageXY, Page, Subtree};
use crate::io::save::{ChangedBase, Header, Save, TileAllowance, rebase, save_in};
use crate::query::Snapshot;
use crate::stream::coarsen;
use crate::stream::cold::{thaw, thaw_sharing};
use crate::support::abi_types::Bool;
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

/// A save on its way in. It can be built over several turns, and the world is untouched until the last.
pub(crate) struct Loading {
    header: Header,
    stack: Stack,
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

impl World {
    /// Replaces every edit with those of a save or a checkpoint. The journal is reset, and undo history cleared.
    pub fn load(&self, bytes: &[u8], on_changed_base: ChangedBase) -> Result<Loaded> {
        let turn = self.take_editing_turn()?;
        let mut loading = turn.begin_load(save_in(bytes)?, on_changed_base)?;
        loading.build(&turn, u64::MAX)?;
        turn.finish_load(loading, None)
    }
}

impl Turn<'_> {
    /// How many tiles one save, checkpoint or patch may bring.
    pub fn tile_allowance(&self) -> TileAllowance {
        self.writer().tile_allowance
    }

    /// Checks a save, and sorts its edits into pages.
    pub fn begin_load(&self, bytes: &[u8], on_changed_base: ChangedBase) -> Result<Loading> {
        let (current, mut allowance) = (self.newest(), self.tile_allowance());
        let mut save = Save::parse(bytes, &current.grid)?;
        allowance.spend(save.tiles.len())?;
        let (header, stack) = (save.header, save.stack()?);
        let is_same_base = header.base_identity == current.base.identity();
        ensure!(on_changed_base.is_known(), InvalidArgument, "{} is not an EChangedBase", on_changed_base.0);
        ensure!(
            is_same_base || on_changed_base != ChangedBase::Refuse,
            OtherBase,
            "the save was made on other ground: its base is {:016x}, and this world's is {:016x}",
            header.base_identity,
            current.base.identity()
        );
        let changed_base = if is_same_base {
            Vec::new()
        } else {
            rebase(&mut save.tiles, on_changed_base, &current.grid, current.authored_tiles())?
        };
        let budget = allowance.is_unlimited().then(|| FeatureBudget::for_input_of(bytes.len()));
        let waiting = save.into_pages(allowance, budget)?.into_iter().rev().collect();
        Ok(Loading { header, stack, changed_base, waiting, built: Vec::new(), sharing: Sharing::default() })
    }

    /// Makes a save that is all built the world's state, at `record_seq` if there is one.
    pub fn finish_load(&self, loading: Loading, record_seq: Option<u64>) -> Result<Loaded> {
        let (current, Loading { header, stack, changed_base, built, .. }) = (self.newest(), loading);
        let mut next = Snapshot {
            ground: (*current.authored).clone(),
            stack: Arc::new(stack),
            ..Snapshot::clone(&current)
        };
        for BuiltPage { at, page, authored } in built {
            next.ground.set_page(at, current.as_resident(at, page, &authored)?);
        }
        ensure!(
            header.base_identity != current.base.identity() || next.state_hash() == header.state_hash,
            Corrupt,
            "the save does not give the ground that it says it holds: it hashes to {:016x}, not {:016x}",
            next.state_hash(),
            header.state_hash
        );
        if let Some(seq) = record_seq {
            self.writer().record_seq = seq;
        }
        self.replace(next).map(|()| Loaded { seq: header.seq, changed_base })
    }

    /// Makes `next` the world's state, as a publish that resets the journal.
    pub(super) fn replace(&self, next: Snapshot) -> Result<()> {
        let notice = self.writer().replace(next)?;
        self.show(&notice);
        Ok(())
    }
}

impl Loading {
    /// The newest server record in the save.
    pub fn seq(&self) -> u64 {
        self.header.seq
    }

    pub fn is_built(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Builds pages until about `max_work` tiles have been worked on. After a failure it can be tried again.
    pub fn build(&mut self, turn: &Turn<'_>, max_work: u64) -> Result<()> {
        let (current, pool, mut work) = (turn.newest(), &mut HeightsPool::default(), 0);
        while work < max_work
            && let Some(&(at, ref edits)) = self.waiting.last()
        {
            let (base, authored) = (current.authored_page(at)?, current.authored.page(at).clone());
            let whole = Page::Fine(thaw_sharing(&base, edits, &current.grid, pool, &mut self.sharing)?);
            let page = current.as_resident(at, whole, &Page::Fine(base))?;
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
}

impl Snapshot {
    /// What was authored on a page, read from the pack if it is not resident.
    fn authored_page(&self, at: GroundPageXY) -> Result<FinePage> {
        self.authored
            .page(at)
            .fine()
            .map_or_else(|| self.streamed_from()?.read_fine(at), |page| Ok(page.clone()))
    }

    /// Gives authored tiles that are asked for row by row, so that only a row of pages is held at once.
    fn authored_tiles(&self) -> impl FnMut(TileXY) -> Result<Tile> {
        let mut pages = FxHashMap::default();
        move |at| {
            let page = GroundPageXY::of(at);
            pages.retain(|held: &GroundPageXY, _| held.y == page.y);
            let base = match pages.entry(page) {
                Entry::Occupied(held) => held.into_mut(),
                Entry::Vacant(slot) => slot.insert(self.authored_page(page)?),
            };
            Ok(base.tile(at).clone())
        }
    }

    /// A loaded page whole if its base is resident now, and at the coarsest level if not. It was built on `built_on`.
    fn as_resident(&self, at: GroundPageXY, page: Page, built_on: &Page) -> Result<Page> {
        Ok(match (&page, self.authored.page(at).fine()) {
            (Page::Fine(_), None) => coarsen(&page, built_on, (at, COARSEST_LEVEL), &self.grid),
            (Page::Coarse(coarse), Some(base)) => {
                Page::Fine(thaw(base, coarse.edits(), &self.grid, &mut HeightsPool::default())?)
            }
            _ => page,
        })
    }
}

impl Writer {
    fn replace(&mut self, mut next: Snapshot) -> Result<GroundNotice> {
        self.log.reset()?;
        let (revision, changed) = (self.snapshots.newest().revision + 1, next.grid.tiles());
        (next.revision, next.seq, next.journal) = (revision, self.record_seq, self.log.view());
        self.kept_out.take();
        self.history.clear();
        self.snapshots.replace(Arc::new(next));
        Ok(GroundNotice { revision, changed, reset: Bool::TRUE, ..GroundNotice::default() })
    }
}
