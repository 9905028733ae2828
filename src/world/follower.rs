//! A world that follows another's snapshots, and journals only what differs. Prediction is one.

use std::sync::Arc;

use super::plan::Change;
use super::transaction::Turn;
use super::writer::Writer;
use super::{TerrainWorldOptions, World};
use crate::command::{SculptCommand, SculptLimits};
use crate::feature::are_the_same;
use crate::grid::{TileRange, TileXY};
use crate::ground::Subtree;
use crate::journal::{ChangeCause, FAR_ALL_LEVELS};
use crate::query::Snapshot;
use crate::support::error::Result;
use crate::tile::Tile;

impl World {
    /// A world that starts as this one is now, and that only `follow` can change.
    pub(crate) fn follower(&self) -> Result<Self> {
        let options = TerrainWorldOptions { history_bytes: 0, ..TerrainWorldOptions::default() };
        let snapshot = self.query();
        let follower = Self::open(snapshot.base.clone(), snapshot.pack.clone(), &options)?;
        follower.set_record_seq(snapshot.seq)?;
        follower.take_turn()?.replace(Snapshot::clone(&snapshot))?;
        Ok(Self { masks: self.masks.clone(), is_follower: true, ..follower })
    }

    /// The ground as it would be after these steps. Nothing changes.
    ///
    /// A step is skipped if it is refused, or if its pages have gone coarse: the host has stopped looking there.
    pub(crate) fn rehearse<'a>(
        &self,
        steps: impl Iterator<Item = (&'a SculptCommand, Option<&'a SculptLimits>)>,
    ) -> Result<Arc<Snapshot>> {
        let turn = self.take_turn()?;
        for (command, limits) in steps {
            if turn.pages_for(command, limits).is_empty() && turn.plan_sculpt(command, limits).is_ok() {
                turn.writer().apply_plan();
            }
        }
        Ok(turn.writer().snapshots.take_working())
    }

    /// Becomes `target`. With `reset`, it does so as a load would.
    pub(crate) fn follow(&self, target: &Snapshot, reset: bool) -> Result<()> {
        let turn = self.take_followers_turn()?;
        turn.writer().record_seq = target.seq;
        if reset {
            return turn.replace(target.clone());
        }
        let mut relisted = Vec::new();
        if target.pack.is_some() {
            for cause in [ChangeCause::Residency, ChangeCause::Stream] {
                turn.writer().follow_pages(target, cause, &mut relisted);
                turn.publish(cause)?;
            }
        }
        if target.stack.top_rank > 0 {
            turn.writer().follow_features(target, relisted);
            turn.publish(ChangeCause::Commit)?;
        }
        follow_sculpts(&turn, target)
    }
}

fn follow_sculpts(turn: &Turn<'_>, target: &Snapshot) -> Result<()> {
    if turn.writer().plan_towards(target, |_, new| Some(new.clone())) || turn.newest().seq != target.seq {
        turn.writer().apply_plan();
    }
    turn.publish(ChangeCause::Sculpt)
}

impl Writer {
    /// Takes the pages that are not whole on both sides and that `cause` explains. Lists their tiles whose features differ.
    fn follow_pages(&mut self, target: &Snapshot, cause: ChangeCause, relisted: &mut Vec<TileRange>) {
        let current = self.snapshots.newest().clone();
        target.ground.for_each_unshared_page(&current.ground, |at, new, old| {
            let coarsens = new.lod() > old.lod();
            if new.lod().max(old.lod()) == 0 || coarsens != (cause == ChangeCause::Residency) {
                return;
            }
            self.put_page(at, new.clone(), target.authored.page(at).clone());
            if new.digest() != old.digest() {
                self.unpublished
                    .add(at.tiles(&current.grid).grown(1).intersection(current.grid.tiles()), FAR_ALL_LEVELS);
                let differs = |&tile: &TileXY| !are_the_same(new.features_at(tile), old.features_at(tile));
                relisted.extend(at.tiles(&current.grid).iter().filter(differs).map(TileRange::from));
            }
        });
    }

    fn follow_features(&mut self, target: &Snapshot, mut relisted: Vec<TileRange>) {
        // A commit's entry does not name paint, so paint waits for the sculpt publish.
        let with_new_features = |old: &Tile, new: &Tile| {
            (!are_the_same(new.features(), old.features()))
                .then(|| Tile { paint: old.paint.clone(), ..new.clone() })
        };
        self.plan_towards(target, with_new_features);
        relisted.extend(self.plan.changes.iter().map(|change| TileRange::from(change.at)));
        if !relisted.is_empty() {
            self.unpublished.feature_tiles = relisted;
            self.snapshots.put_stack(target.stack.clone(), &mut self.tools.pool);
            self.apply_plan();
        }
    }

    /// Plans what `choose` makes of each tile that is not shared with `target`. False if the plan is empty.
    fn plan_towards(&mut self, target: &Snapshot, choose: impl Fn(&Tile, &Tile) -> Option<Tile>) -> bool {
        let current = self.snapshots.working();
        self.plan.clear(&mut self.tools.pool);
        target.ground.for_each_unshared_tile(&current.ground, |at, new, old| {
            if let Some(tile) = choose(old, new) {
                self.plan.cover_differences(&current.grid, at, old, &tile);
                self.plan.changes.push(Change { at, moved: tile.moved_from(old), tile });
            }
        });
        !self.plan.changes.is_empty()
    }
}
