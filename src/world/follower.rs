//! Predicted ground: a world that is synced to snapshots of another, and journals only what differs.

use std::sync::Arc;

use super::World;
use super::planned::Planned;
use super::residency::PageSwap;
use super::transaction::Transaction;
use crate::command::{SculptCommand, SculptLimits};
use crate::feature::are_the_same;
use crate::grid::{TileRange, TileXY};
use crate::ground::Subtree;
use crate::journal::{ChangeCause, FAR_ALL_LEVELS};
use crate::query::Snapshot;
use crate::support::error::Result;
use crate::tile::Tile;

/// The ground of `world` as it would be after these steps. Nothing changes.
///
/// A step is skipped if it is refused, or if its pages have gone coarse: the host has stopped looking there.
pub(crate) fn simulate<'a>(
    world: &World,
    steps: impl Iterator<Item = (&'a SculptCommand, Option<&'a SculptLimits>)>,
) -> Result<Arc<Snapshot>> {
    let transaction = world.begin()?;
    for (command, limits) in steps {
        if transaction.pages_for(command, limits).missing.is_empty()
            && let Ok(planned) = Planned::staged_sculpt(&transaction, command, limits)
        {
            planned.put_in_draft();
        }
    }
    Ok(transaction.writer().snapshots.take_working())
}

/// Makes `follower` equal to `target`. With `reset`, it does so as a load would.
pub(crate) fn sync_to(follower: &World, target: &Snapshot, reset: bool) -> Result<()> {
    let transaction = &Transaction::new(follower)?;
    if reset {
        return transaction.replace(target.clone(), Some(target.seq));
    }
    transaction.writer().record_seq = target.seq;
    let mut feature_tiles = Vec::new();
    if target.is_streamed() {
        for cause in [ChangeCause::Residency, ChangeCause::Stream] {
            copy_pages(transaction, target, cause, &mut feature_tiles);
            transaction.publish(cause)?;
        }
    }
    if target.stack.top_rank > 0 {
        copy_features(transaction, target, feature_tiles);
        transaction.publish(ChangeCause::Commit)?;
    }
    if transaction.newest().materials != target.materials {
        transaction.writer().put_materials(&target.materials);
    }
    let planned = plan_towards(transaction, target, |_, new| Some(new.clone()));
    if planned.tiles().len() > 0 || transaction.newest().seq != target.seq {
        planned.put_in_draft();
    }
    transaction.publish(ChangeCause::Sculpt)
}

/// Copies the pages that are coarse on either side: for `Residency` those that went coarser, and for `Stream` the rest.
/// Lists their tiles whose features differ.
fn copy_pages(
    transaction: &Transaction<'_>,
    target: &Snapshot,
    cause: ChangeCause,
    feature_tiles: &mut Vec<TileRange>,
) {
    let (current, mut writer) = (transaction.newest(), transaction.writer());
    target.ground.for_each_unshared_page(&current.ground, |at, new, old| {
        if new.lod().max(old.lod()) == 0 || (new.lod() > old.lod()) != (cause == ChangeCause::Residency) {
            return;
        }
        writer.put_page(PageSwap { at, page: new.clone(), base: target.authored.page(at).clone() });
        let tiles = at.tiles(&current.grid);
        let differs = |&tile: &TileXY| !are_the_same(new.features_at(tile), old.features_at(tile));
        // A feature is listed a little further out than it is hashed.
        if new.digest() != old.digest() || tiles.iter().any(|tile| differs(&tile)) {
            writer.unpublished.add(tiles.grown(1).intersection(current.grid.tiles()), FAR_ALL_LEVELS);
            feature_tiles.extend(tiles.iter().filter(differs).map(TileRange::from));
        }
    });
}

fn copy_features(transaction: &Transaction<'_>, target: &Snapshot, mut feature_tiles: Vec<TileRange>) {
    let with_new_features =
        |old: &Tile, new: &Tile| (!are_the_same(new.features(), old.features())).then(|| new.clone());
    let planned = plan_towards(transaction, target, with_new_features);
    feature_tiles.extend(planned.tiles());
    if !feature_tiles.is_empty() {
        planned.put_in_draft();
        transaction.writer().put_stack(target.stack.clone(), feature_tiles);
    }
}

/// Plans what `choose` makes of each tile that is not shared with `target`.
fn plan_towards<'a>(
    transaction: &'a Transaction<'a>,
    target: &Snapshot,
    choose: impl Fn(&Tile, &Tile) -> Option<Tile>,
) -> Planned<'a> {
    let mut planned = Planned::empty(transaction);
    planned.fill(|planner, _| {
        target.ground.for_each_unshared_tile(&planner.snapshot.ground, |at, new, old| {
            if let Some(tile) = choose(old, new) {
                planner.put_composed(at, tile);
            }
        });
    });
    planned
}
