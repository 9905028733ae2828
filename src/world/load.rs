//! Loading a save: the whole state is built aside, and then takes the world's place.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::turn::Turn;
use super::writer::Writer;
use super::{GroundNotice, World};
use crate::bytes::Bool;
use crate::error::{Result, ensure};
use crate::grid::TileXY;
use crate::ground::{COARSEST_LEVEL, FinePage, GroundPageXY, HeightsPool, Page, Square};
use crate::save::{ChangedBase, Save, rebase};
use crate::snapshot::Snapshot;
use crate::stack::Stack;
use crate::stream::coarsen;
use crate::stream::cold::thaw;

/// What a load found in the save.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Loaded {
    /// The newest server record in the save.
    pub seq: u64,
    /// The edited tiles whose base has changed since, by ascending Y, then X.
    pub changed_base: Vec<TileXY>,
}

impl World {
    /// Replaces every edit with those of a save. The journal is reset, and undo history cleared.
    pub fn load(&self, bytes: &[u8], on_changed_base: ChangedBase) -> Result<Loaded> {
        self.take_turn()?.load(bytes, on_changed_base, None)
    }
}

impl Turn<'_> {
    /// With `adopt_seq_up_to`, the world's record position becomes the save's, which may be no higher.
    pub fn load(
        &self,
        bytes: &[u8],
        on_changed_base: ChangedBase,
        adopt_seq_up_to: Option<u64>,
    ) -> Result<Loaded> {
        let current = self.newest();
        let mut save = Save::parse(bytes, &current.grid)?;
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
        let mut loaded = Loaded { seq: header.seq, changed_base: Vec::new() };
        if !is_same_base {
            let mut pages = FxHashMap::default();
            loaded.changed_base = rebase(&mut save.tiles, on_changed_base, &current.grid, |at| {
                let page = GroundPageXY::of(at);
                // Tiles come row by row, so only a row of pages is ever needed at once.
                pages.retain(|held: &GroundPageXY, _| held.y == page.y);
                let base = match pages.entry(page) {
                    Entry::Occupied(held) => held.into_mut(),
                    Entry::Vacant(slot) => slot.insert(current.authored_page(page)?),
                };
                Ok(base.tile(at).clone())
            })?;
        }

        let next = restored(&current, save)?;
        ensure!(
            !is_same_base || next.state_hash() == header.state_hash,
            Corrupt,
            "the save does not give the ground that it says it holds: it hashes to {:016x}, not {:016x}",
            next.state_hash(),
            header.state_hash
        );
        if let Some(most) = adopt_seq_up_to {
            ensure!(header.seq < most, Corrupt, "no log has a position {}", header.seq);
            self.writer().record_seq = header.seq;
        }
        self.replace(next, stack).map(|()| loaded)
    }

    /// Makes `next` the world's state, as a publish that resets the journal.
    pub(super) fn replace(&self, next: Snapshot, stack: Stack) -> Result<()> {
        let notice = self.writer().replace(next, stack)?;
        self.show(&notice);
        Ok(())
    }
}

/// The saved ground. Pages that are whole now stay whole, and the rest start at the coarsest level.
fn restored(current: &Snapshot, save: Save<'_>) -> Result<Snapshot> {
    let (grid, pool) = (&current.grid, &mut HeightsPool::default());
    let mut next = Snapshot { ground: (*current.authored).clone(), ..current.clone() };
    for (at, edits) in save.into_pages()? {
        let base = current.authored_page(at)?;
        let mut page = Page::Fine(thaw(&base, &edits, grid, pool)?);
        if current.authored.page(at).fine().is_none() {
            page = coarsen(&page, &Page::Fine(base), (at, COARSEST_LEVEL), grid);
        }
        next.ground.set_page(at, page);
    }
    Ok(next)
}

impl Snapshot {
    /// What was authored on a page, read from the pack if it is not resident.
    fn authored_page(&self, at: GroundPageXY) -> Result<FinePage> {
        self.authored
            .page(at)
            .fine()
            .map_or_else(|| self.streamed_from()?.read_whole(at), |page| Ok(page.clone()))
    }
}

impl Writer {
    fn replace(&mut self, mut next: Snapshot, stack: Stack) -> Result<GroundNotice> {
        self.log.reset()?;
        let (revision, changed) = (self.snapshots.newest().revision + 1, next.grid.tiles());
        (next.revision, next.seq, next.top_rank, next.journal) =
            (revision, self.record_seq, stack.top_rank, self.log.view());
        self.stack = stack;
        self.history.clear();
        self.snapshots.replace(Arc::new(next));
        Ok(GroundNotice { revision, changed, reset: Bool::TRUE, ..GroundNotice::default() })
    }
}
