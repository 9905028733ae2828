//! The calls that change the ground.

use std::fmt::Debug;
use std::ptr::null_mut;
use std::sync::Arc;

use orrery_terrain_core::command::SculptRefusal;
use orrery_terrain_core::ffi::feature_edit::FeatureEditDirection;
use orrery_terrain_core::ffi::feature_ops::*;
use orrery_terrain_core::ffi::query::*;
use orrery_terrain_core::ffi::world::*;
use orrery_terrain_core::journal::{ChangeCause, ChangesRead, GroundChange, GroundCursor, GroundFilter};
use orrery_terrain_core::query::{GroundTileChange, Snapshot};
use orrery_terrain_core::support::error::TerrainStatus;
use orrery_terrain_core::world::{GroundReport, World};

use super::twins::{made, query};
use super::{Dice, Twins};

/// Every tile that differs between the two lies in one of the entries between them.
fn check_journal(before: &Snapshot, after: &Snapshot) {
    let (mut cursor, mut read, mut entries) =
        (GroundCursor::default(), ChangesRead::default(), [GroundChange::default(); 64]);
    let (mut tiles, mut count) = ([GroundTileChange::default(); 32], 0);
    unsafe {
        orrery_query_changes_since(Some(before), Some(&mut cursor), null_mut(), 0, None);
        orrery_query_changes_since(
            Some(after),
            Some(&mut cursor),
            entries.as_mut_ptr(),
            entries.len(),
            Some(&mut read),
        );
        let filter = GroundFilter::default();
        orrery_query_changed_tiles(
            Some(after),
            Some(before),
            Some(&filter),
            tiles.as_mut_ptr(),
            tiles.len(),
            Some(&mut count),
        );
    }
    for change in &tiles[..count] {
        let is_told = entries[..read.count].iter().any(|entry| entry.edit_tiles.contains(change.tile));
        assert!(is_told || read.reset.get(), "the journal misses {change:?}");
    }
}

impl Twins {
    /// Makes one call on both. They must answer alike, and one that refuses must publish nothing.
    fn edit<T: PartialEq + Debug>(&self, mut call: impl FnMut(*const World) -> (bool, T)) -> bool {
        let [resident, streamed] = self.worlds.each_ref().map(|world| {
            let (before, answer, after) = (query(world), call(Arc::as_ptr(world)), query(world));
            let state =
                |snapshot| (orrery_query_revision(Some(snapshot)), orrery_query_state_hash(Some(snapshot)));
            assert!(answer.0 || state(&before) == state(&after), "{answer:?} changed the world");
            check_journal(&before, &after);
            answer
        });
        assert_eq!(resident, streamed);
        self.hash();
        resident.0
    }

    pub fn brush(&self, dice: &mut Dice<'_>) -> bool {
        let (command, limits, previews) = (dice.command(), dice.limits(), dice.any::<bool>());
        let (command, limits) = (Some(&command), limits.as_ref());
        self.edit(|world| {
            let [mut foreseen, mut report] = [GroundReport::default(); 2];
            let preview = previews
                .then(|| unsafe { orrery_world_preview_brush(world, command, limits, Some(&mut foreseen)) });
            let refusal = unsafe { orrery_world_apply_brush(world, command, limits, Some(&mut report)) };
            assert!(
                preview.is_none_or(|preview| (preview, foreseen) == (refusal, report)),
                "the preview was wrong"
            );
            assert_ne!(refusal, SculptRefusal::Internal);
            (refusal == SculptRefusal::None, (refusal, report))
        })
    }

    /// A preview that leaves a trace parts the worlds at a later edit.
    pub fn preview_on_one(&self, dice: &mut Dice<'_>) {
        let (world, mut report) =
            (Arc::as_ptr(&self.worlds[dice.below(2) as usize]), GroundReport::default());
        if dice.any() {
            let (command, limits) = (dice.command(), dice.limits());
            unsafe { orrery_world_preview_brush(world, Some(&command), limits.as_ref(), Some(&mut report)) };
        } else {
            let (op, _points) = dice.feature_op();
            unsafe { orrery_world_preview_feature_ops(world, &op, 1, Some(&mut report)) };
        }
        self.hash();
    }

    /// One world takes the commands as a batch, and the other one by one.
    pub fn brushes(&self, dice: &mut Dice<'_>) -> bool {
        let commands: Vec<_> = (0..dice.below(5)).map(|_| dice.command()).collect();
        let (limits, mut batches) = (dice.limits(), dice.any::<bool>());
        self.edit(|world| {
            let mut refusals = vec![SculptRefusal::None; commands.len()];
            batches = !batches;
            if batches {
                unsafe {
                    orrery_world_apply_brushes(
                        world,
                        commands.as_ptr(),
                        commands.len(),
                        limits.as_ref(),
                        refusals.as_mut_ptr(),
                    )
                };
            } else {
                for (command, refusal) in commands.iter().zip(&mut refusals) {
                    *refusal =
                        unsafe { orrery_world_apply_brush(world, Some(command), limits.as_ref(), None) };
                }
            }
            assert!(!refusals.contains(&SculptRefusal::Internal));
            (refusals.contains(&SculptRefusal::None), refusals)
        })
    }

    pub fn feature_ops(&mut self, dice: &mut Dice<'_>) -> bool {
        let (ops, _points): (Vec<_>, Vec<_>) = (0..=dice.below(2)).map(|_| dice.feature_op()).unzip();
        let (hash, mut edit) = (self.hash(), None);
        let accepted = self.edit(|world| {
            let mut report = GroundReport::default();
            let preview = unsafe {
                orrery_world_preview_feature_ops(world, ops.as_ptr(), ops.len(), Some(&mut report))
            };
            let outcome = made(|out| unsafe {
                orrery_world_apply_feature_ops(world, ops.as_ptr(), ops.len(), ChangeCause::Commit, out)
            });
            assert_eq!(preview, outcome.as_ref().err().copied().unwrap_or(TerrainStatus::Ok));
            assert_ne!(preview, TerrainStatus::Internal);
            edit = outcome.ok();
            (edit.is_some(), (preview, report))
        });
        self.edits.extend(edit);
        if accepted && dice.any() {
            assert!(self.apply_edit(self.edits.len() - 1, FeatureEditDirection::Undo));
            assert_eq!(self.hash(), hash, "the edit was not taken back");
        }
        accepted
    }

    pub fn feature_edit(&self, dice: &mut Dice<'_>) -> bool {
        self.apply_edit(
            dice.below(self.edits.len().max(1) as u32) as usize,
            dice.byte_of(FeatureEditDirection::ALL),
        )
    }

    fn apply_edit(&self, index: usize, direction: FeatureEditDirection) -> bool {
        self.edit(|world| {
            let status = unsafe {
                orrery_world_apply_feature_edit(world, self.edits.get(index).map(Arc::as_ref), direction)
            };
            assert_ne!(status, TerrainStatus::Internal);
            (status == TerrainStatus::Ok, status)
        })
    }
}
