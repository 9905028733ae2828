//! Applies sculpt commands to a draft.

use super::GroundNotice;
use super::draft::OpenDraft;
use super::writer::Writer;
use crate::brush::{Bench, Step};
use crate::command::{
    BrushKind, MaskRegistry, SculptCommand, SculptKind, SculptLimits, SculptRefusal, check,
};
use crate::error::Result;
use crate::ground::{Layer, PAINT_LAYERS};
use crate::journal::{ChangeCause, FarChange, GroundChangeWhat as What, Publish};

/// The most tiles under one brush step, whatever the limits: a square of 8,192 cells.
pub const MAX_BRUSH_TILES: u32 = 65_536;

impl Writer {
    pub fn sculpt(
        &mut self,
        commands: &[SculptCommand],
        limits: Option<&SculptLimits>,
        masks: &MaskRegistry,
        mut refused: impl FnMut(usize, SculptRefusal),
    ) -> Result<Option<GroundNotice>> {
        let grid = self.newest().grid;
        let mut draft = None;
        let mut publish = Publish { cause: ChangeCause::Sculpt, ..Publish::default() };
        self.far_changes.clear();
        for (index, command) in commands.iter().enumerate() {
            let mut mask = None;
            let checked = check(command, limits.unwrap_or(&SculptLimits::UNLIMITED), Some(&grid), |id| {
                mask = masks.get(id);
                mask.is_some()
            });
            let verdict = checked.and_then(|()| match command.kind {
                SculptKind::Brush => {
                    let step = Step::new(command, &grid, mask.as_deref());
                    check_ceilings(command, &step)?;
                    let draft = draft.get_or_insert_with(|| self.snapshots.draft(&mut self.pool));
                    self.step(&step, &mut draft.open(), &mut publish);
                    Ok(())
                }
                SculptKind::EndStroke => Ok(()),
                _ => Err(SculptRefusal::UnknownStroke),
            });
            if let Err(refusal) = verdict {
                refused(index, refusal);
            }
        }
        draft.map(|draft| self.publish(draft, publish)).transpose()
    }

    fn step(&mut self, step: &Step<'_>, draft: &mut OpenDraft<'_>, publish: &mut Publish<'_>) {
        self.new_layers.clear();
        let mut bench = Bench { level: self.level, scratch: &mut self.scratch, pool: &mut self.pool };
        step.run(&draft.snapshot.ground, &mut bench, &mut self.new_layers);

        let mut moved = What::None;
        for (at, layer) in self.new_layers.drain(..) {
            let spent = if draft.snapshot.ground.tile(at).holds(&layer) {
                layer
            } else {
                moved |= match layer {
                    Layer::Heights(_) => What::Heights,
                    Layer::Classes(_) => What::GroundClass,
                    Layer::Paint(_) => What::Paint,
                };
                draft.update(at, |tile| tile.replace(layer))
            };
            if let Layer::Heights(heights) = spent {
                self.pool.recycle(heights);
            }
        }

        let changed = step.changed_range();
        publish.changed = publish.changed.union(changed);
        publish.moved |= moved;
        if self.log.far_data && moved.intersects(What::Heights) {
            self.far_changes.push(FarChange { edit_tiles: changed, ..FarChange::default() });
        }
    }
}

/// The world's own limits, which are no part of the check.
fn check_ceilings(command: &SculptCommand, step: &Step<'_>) -> std::result::Result<(), SculptRefusal> {
    let too_large = match command.brush {
        BrushKind::Stamp => SculptRefusal::StampTooLarge,
        _ => SculptRefusal::RadiusTooLarge,
    };
    too_large.unless(step.tiles().count() <= MAX_BRUSH_TILES.into())?;
    SculptRefusal::LayerTooHigh
        .unless(command.brush != BrushKind::Paint || command.paint_layer < PAINT_LAYERS)
}
