//! Plans sculpt commands, and applies them.

use std::cell::RefCell;

use super::plan::{Change, Plan};
use super::report::GroundReport;
use super::writer::Writer;
use crate::command::{
    BrushKind, MaskRegistry, SculptCommand, SculptKind, SculptLimits, SculptRefusal, Verdict, check, require,
};
use crate::grid::TileRange;
use crate::ground::GroundPageXY;
use crate::journal::GroundChangeWhat as What;
use crate::query::Snapshot;
use crate::sculpt::brush::{Canvas, Step, Tools};
use crate::sculpt::history::{History, Moved};
use crate::sculpt::{Guards, KeepOutCache};
use crate::tile::{Component, ComponentKind, PAINT_LAYERS, Tile};

/// The most tiles under one brush step, whatever the limits: a square of 8,192 cells.
pub const MAX_BRUSH_TILES: u32 = 65_536;

impl Writer {
    /// Checks a command and works out its effect, on top of whatever this turn has already applied.
    pub fn plan_sculpt(
        &mut self,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
        masks: &MaskRegistry,
    ) -> Verdict<()> {
        let snapshot = self.snapshots.working();
        let mut mask = None;
        check(command, limits.unwrap_or(&SculptLimits::UNLIMITED), Some(&snapshot.grid), |id| {
            mask = masks.get(id);
            mask.is_some()
        })?;
        self.plan.clear(&mut self.tools.pool);
        let mut planner = Planner {
            snapshot,
            kept_out: &self.kept_out,
            limits,
            plan: &mut self.plan,
            tools: &mut self.tools,
        };
        match command.kind {
            SculptKind::Brush => planner.step(command, &Step::new(command, &snapshot.grid, mask.as_deref())),
            SculptKind::EndStroke => Ok(()),
            _ => planner.reversal(command, &self.history),
        }?;
        if !snapshot.stack.is_empty() {
            self.plan.lay_features_back(snapshot, &mut self.tools);
        }
        Ok(())
    }

    /// The pages that are not whole and that `plan_sculpt` would read.
    #[inline]
    pub fn pages_for(
        &self,
        command: &SculptCommand,
        limits: Option<&SculptLimits>,
        masks: &MaskRegistry,
    ) -> Vec<GroundPageXY> {
        let Snapshot { grid, pack, .. } = &**self.snapshots.working();
        let passes = || {
            check(command, limits.unwrap_or(&SculptLimits::UNLIMITED), Some(grid), |id| masks.contains(id))
                .is_ok()
        };
        match command.kind {
            _ if pack.is_none() || !passes() => Vec::new(),
            SculptKind::Brush => {
                let step = Step::new(command, grid, None);
                self.missing_pages(check_ceilings(command, &step).map(|()| step.tiles()))
            }
            SculptKind::EndStroke => Vec::new(),
            kind => self.missing_pages(self.history.tiles_of(command.stroke, kind).map(TileRange::from)),
        }
    }

    pub fn report(&self) -> GroundReport {
        let snapshot = self.snapshots.working();
        self.plan.report(&snapshot.ground, &snapshot.grid)
    }

    /// Applies the plan that `plan_sculpt` just made for `command`.
    pub fn apply_sculpt(&mut self, command: &SculptCommand) {
        if command.kind == SculptKind::EndStroke {
            return self.history.end(command.stroke, &mut self.tools.pool);
        }
        let ground = &self.snapshots.working().ground;
        let moved = self.plan.changes.iter().map(|Change { at, tile, moved }| Moved {
            at: *at,
            before: ground.tile(*at).sculpted(),
            after: tile.sculpted(),
            what: *moved,
        });
        self.history.record(command.stroke, command.kind, moved, &mut self.tools.pool);
        self.apply_plan();
    }
}

struct Planner<'a> {
    snapshot: &'a Snapshot,
    kept_out: &'a RefCell<KeepOutCache>,
    limits: Option<&'a SculptLimits>,
    plan: &'a mut Plan,
    tools: &'a mut Tools,
}

impl Planner<'_> {
    fn step(&mut self, command: &SculptCommand, step: &Step<'_>) -> Verdict<()> {
        check_ceilings(command, step)?;
        let (snapshot, plan) = (self.snapshot, &mut *self.plan);
        (plan.changed, plan.work) = (step.changed_range(), step.tiles().count());
        let written = [step.tiles()];
        let guards = Guards::new(snapshot, self.kept_out, self.limits, &written);
        let canvas = Canvas {
            ground: &snapshot.ground,
            base: &snapshot.authored,
            limit_to_leeway: &|at, allowed| guards.limit_to_leeway(at, allowed),
        };
        step.run(&canvas, self.tools, |at, old, layer, pool| {
            let layer = guards.restrain(at, layer, pool);
            let post = step.likeliest_post(at);
            let holds = |tile: &Tile| {
                let surely_differs =
                    matches!(&layer, Component::Heights(new) if new.posts()[post] != tile.heights.posts()[post]);
                !surely_differs && tile.holds(&layer)
            };
            let (base, kind) = (snapshot.authored.tile(at), layer.kind());
            if holds(old) {
                layer.recycle(pool);
            } else if holds(base) {
                plan.changes.push(Change { at, moved: kind.what(), tile: old.with(base.layer(kind)) });
                layer.recycle(pool);
            } else {
                plan.changes.push(Change { at, moved: kind.what(), tile: old.with(layer) });
            }
        });
        if plan.moved().intersects(What::Heights) {
            plan.add_far_change(plan.changed);
        }
        Ok(())
    }

    /// An undo or a redo.
    fn reversal(&mut self, command: &SculptCommand, history: &History) -> Verdict<()> {
        let (Snapshot { ground, grid, .. }, pool) = (self.snapshot, &mut self.tools.pool);
        let tiles = history.reversal((command.stroke, command.kind), ground, grid, pool)?;
        let written: Vec<TileRange> = tiles.iter().map(|&(at, _)| at.into()).collect();
        let guards = Guards::new(self.snapshot, self.kept_out, self.limits, &written);
        for (at, mut tile) in tiles {
            for kind in ComponentKind::all_in(tile.moved_from(ground.tile(at).sculpted())) {
                tile = tile.with(guards.restrain(at, tile.layer(kind), pool));
            }
            self.plan.put_sculpted(self.snapshot, at, tile);
        }
        Ok(())
    }
}

/// The world's own limits, which are no part of the check.
fn check_ceilings(command: &SculptCommand, step: &Step<'_>) -> Verdict<()> {
    let too_large = match command.brush {
        BrushKind::Stamp => SculptRefusal::StampTooLarge,
        _ => SculptRefusal::RadiusTooLarge,
    };
    require(step.tiles().count() <= MAX_BRUSH_TILES.into(), too_large)?;
    require(
        command.brush != BrushKind::Paint || command.paint_layer < PAINT_LAYERS,
        SculptRefusal::LayerTooHigh,
    )
}
