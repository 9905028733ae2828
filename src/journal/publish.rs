//! What a writer tells the journal, and the entries that follow from it.

use super::{ChangeCause, FAR_ALL_LEVELS, FarChange, GroundChangeWhat as What, far};
use crate::grid::{Revision, TileRange};
use crate::support::error::{Result, ensure};

/// One publish, as its writer describes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Publish<'a> {
    /// Must be above the last publish's, until the journal is reset.
    pub revision: Revision,
    /// The newest server record in the publish.
    pub seq: u64,
    /// Why it happened.
    pub cause: ChangeCause,
    /// The range that listeners get.
    pub changed: TileRange,
    /// What a sculpt moved. A feature edit always names heights and classes, and paint only if this does.
    pub moved: What,
    /// The footprint of every feature that the ops touched, before and after.
    pub feature_tiles: &'a [TileRange],
    /// Where the far ground changed.
    pub far_changes: &'a [FarChange],
}

impl Publish<'_> {
    #[inline]
    pub(super) fn validate(&self, last_revision: Option<Revision>) -> Result<()> {
        let Self { revision, cause, moved, .. } = *self;
        if let Some(last) = last_revision {
            ensure!(
                revision > last,
                BadPublish,
                "revision {revision} does not rise above the last one, {last}"
            );
        }
        ensure!(cause.is_known(), BadPublish, "{} is not a known cause", cause.0);
        ensure!(
            self.feature_tiles.is_empty() || cause.edits_features(),
            BadPublish,
            "features change only under the causes Commit and Undo, not {cause:?}"
        );
        ensure!(
            cause != ChangeCause::Sculpt
                || (moved.has_only_known_bits() && !moved.intersects(What::Features)),
            BadPublish,
            "Moved is {:#04x}, but a sculpt moves only Heights, GroundClass, Paint and Detail",
            moved.0
        );
        Ok(())
    }

    /// Gives `add` the tiles, bits and far levels of each entry, in journal order.
    #[inline]
    pub(super) fn for_each_entry(
        &self,
        map: TileRange,
        far_data: bool,
        mut add: impl FnMut(TileRange, What, u16),
    ) {
        let changed = self.changed.intersection(map);
        let what = match self.cause {
            ChangeCause::Sculpt => self.moved,
            ChangeCause::Commit | ChangeCause::Undo => {
                What::Heights | What::GroundClass | What(self.moved.0 & What::Paint.0)
            }
            _ => What::Heights | What::GroundClass | What::Paint | What::Detail,
        };
        if !changed.is_empty() && what != What::None {
            add(changed, what, 0);
        }

        let footprints = self.feature_tiles.iter().map(|footprint| footprint.intersection(map));
        let features = footprints.fold(TileRange::EMPTY, TileRange::union);
        if !features.is_empty() {
            add(features, What::Features, 0);
        }

        if far_data {
            let on_the_map = self.far_changes.iter().filter_map(|change| {
                let edit_tiles = change.edit_tiles.intersection(map);
                let levels = if self.cause.is_local() { change.levels } else { FAR_ALL_LEVELS };
                (levels != 0 && !edit_tiles.is_empty()).then_some(FarChange {
                    edit_tiles,
                    levels,
                    padding: 0,
                })
            });
            far::for_each_merged(on_the_map, |change| add(change.edit_tiles, What::Heights, change.levels));
        }
    }
}
