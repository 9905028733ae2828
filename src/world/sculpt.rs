//! Plans sculpt commands.

use super::plan::{Change, Planner, Workspace};
use super::residency::Pages;
use crate::command::{
    BrushKind, MaskRegistry, SCULPT_COMMAND_VERSION, SculptCommand, SculptKind, SculptLimits, SculptRefusal,
    Verdict, check, require,
};
use crate::grid::PAINT_LAYERS;
use crate::grid::{TerrainGrid, TileRange};
use crate::journal::GroundChangeWhat as What;
use crate::query::Snapshot;
use crate::sculpt::Guards;
use crate::sculpt::brush::{Canvas, Step};
use crate::sculpt::history::{HeldBack, History};
use crate::sculpt::soil::Tool;
use crate::support::abi_types::Bool;
use crate::support::prefetch::prefetch;
use crate::tile::{Component, ComponentKind, Tile};

/// The most tiles under one brush step, whatever the limits: a square of 8,192 cells.
pub const MAX_BRUSH_TILES: u32 = 65_536;
/// The most tiles under one step of a tool, whatever the limits: a square of 2,048 cells.
pub const MAX_TOOL_TILES: u32 = 4_096;

/// A command, and all that decides what it does besides the ground.
pub(super) struct Sculpt<'a> {
    pub command: &'a SculptCommand,
    pub limits: Option<&'a SculptLimits>,
    /// Whether it comes from a log, where a command of an older version is no fault.
    pub is_replayed: bool,
    pub masks: &'a MaskRegistry,
    pub history: &'a History,
}

impl Sculpt<'_> {
    #[inline]
    fn check(&self, grid: &TerrainGrid, has_mask: impl FnOnce(u64) -> bool) -> Verdict<()> {
        let limits = self.limits.unwrap_or(&SculptLimits::UNLIMITED);
        // Version 1 differs only in its guards, which a player must not get to choose.
        if self.command.version == 1 && (self.is_replayed || self.limits.is_none()) {
            return check(
                &SculptCommand { version: SCULPT_COMMAND_VERSION, ..*self.command },
                limits,
                Some(grid),
                has_mask,
            );
        }
        check(self.command, limits, Some(grid), has_mask)
    }

    #[inline]
    pub fn pages(&self, snapshot: &Snapshot) -> Pages {
        if snapshot.is_streamed() {
            Pages::under(snapshot, self.written_tiles(&snapshot.grid))
        } else {
            Pages::default()
        }
    }

    /// The tiles that the command would write. One that will be refused writes none.
    pub fn written_tiles(&self, grid: &TerrainGrid) -> Vec<TileRange> {
        let command = self.command;
        match command.kind {
            _ if self.check(grid, |id| self.masks.contains(id)).is_err() => Vec::new(),
            SculptKind::Brush if command.brush.is_tool() => {
                tiles_of_tool(&Tool::new(command, grid)).map_or(Vec::new(), |tiles| vec![tiles])
            }
            SculptKind::Brush => {
                let step = Step::new(command, grid, None);
                check_hard_limits(command, &step).map_or(Vec::new(), |()| vec![step.tiles()])
            }
            SculptKind::EndStroke => Vec::new(),
            kind => self.history.tiles_of(command.stroke, kind).map(TileRange::from).collect(),
        }
    }

    /// Checks the command, and works out its effect.
    #[inline]
    pub fn plan(&self, planner: &mut Planner<'_>) -> Verdict<HeldBack> {
        let (grid, mut mask) = (&planner.snapshot.grid, None);
        self.check(grid, |id| {
            mask = self.masks.get(id);
            mask.is_some()
        })?;
        let held = match self.command.kind {
            SculptKind::Brush if self.command.brush.is_tool() => {
                self.plan_tool(planner, &Tool::new(self.command, grid))?
            }
            SculptKind::Brush => self.plan_step(planner, &Step::new(self.command, grid, mask.as_deref()))?,
            SculptKind::EndStroke => HeldBack::default(),
            _ => self.plan_reversal(planner)?,
        };
        planner.lay_features_back();
        Ok(held)
    }

    fn plan_step(&self, planner: &mut Planner<'_>, step: &Step<'_>) -> Verdict<HeldBack> {
        check_hard_limits(self.command, step)?;
        let (snapshot, plan, Workspace { tools, caches, .. }) =
            (planner.snapshot, &mut *planner.plan, &mut *planner.workspace);
        (plan.changed, plan.work) = (step.changed_range(), step.tiles().count());
        let written = [step.tiles()];
        let guards = Guards::new(snapshot, caches, self.command, self.limits, &written);
        let canvas = Canvas {
            ground: &snapshot.ground,
            base: &snapshot.authored,
            clamp_allowances: &|at, allowed| guards.clamp_allowances(at, allowed),
        };
        // Each new tile is compared with the base's, which is seldom in the cache.
        for at in step.tiles().iter() {
            prefetch(&snapshot.authored.tile(at).heights.posts()[step.likeliest_post(at)]);
        }
        let mut held = HeldBack::default();
        step.run(&canvas, tools, |at, old, new, pool| {
            let wanted = self.limits.is_some().then(|| new.clone());
            let (new, post) = (guards.restrain(at, new, pool), step.likeliest_post(at));
            if let Some(wanted) = wanted {
                held.note_step(at, wanted, &new, pool);
            }
            let is_held_by = |tile: &Tile| match &new {
                Component::Heights(heights) if heights.posts()[post] != tile.heights.posts()[post] => false,
                _ => tile.holds(&new),
            };
            let (base, kind) = (snapshot.authored.tile(at), new.kind());
            if is_held_by(old) {
                new.recycle(pool);
            } else if is_held_by(base) {
                plan.changes.push(Change { at, moved: kind.what(), tile: old.with(base.component(kind)) });
                new.recycle(pool);
            } else {
                plan.changes.push(Change { at, moved: kind.what(), tile: old.with(new) });
            }
        });
        if plan.moved().intersects(What::Heights) {
            plan.add_far_change(plan.changed);
        }
        Ok(held)
    }

    #[inline(never)]
    fn plan_tool(&self, planner: &mut Planner<'_>, tool: &Tool<'_>) -> Verdict<HeldBack> {
        let written = [tiles_of_tool(tool)?];
        let (snapshot, plan, Workspace { tools, site, caches, .. }) =
            (planner.snapshot, &mut *planner.plan, &mut *planner.workspace);
        // Earth that went into a hole or under a feature would be lost to sight, so those are guarded with no limits too.
        let limits =
            SculptLimits { paint_holes: Bool::FALSE, ..*self.limits.unwrap_or(&SculptLimits::UNLIMITED) };
        let command = SculptCommand { version: SCULPT_COMMAND_VERSION, ..*self.command };
        tool.run(
            snapshot,
            &Guards::new(snapshot, caches, &command, Some(&limits), &written),
            site,
            &mut plan.ledger,
        );
        site.scatter(snapshot, &mut tools.pool, |at, mut tile| {
            let base = &snapshot.authored.tile(at).heights;
            if tile.heights == *base {
                tile.heights = base.clone();
            }
            plan.changes.push(Change {
                at,
                moved: tile.moved_from(snapshot.ground.tile(at).sculpted()),
                tile,
            });
        });
        plan.changed = site.moved().tiles_of_normals().intersection(snapshot.grid.tiles());
        plan.work = written[0].count() + plan.changes.len() as u64;
        if !plan.changes.is_empty() {
            plan.add_far_change(plan.changed);
        }
        Ok(HeldBack::default())
    }

    /// An undo or a redo.
    fn plan_reversal(&self, planner: &mut Planner<'_>) -> Verdict<HeldBack> {
        let snapshot @ Snapshot { ground, grid, .. } = planner.snapshot;
        let Workspace { tools, caches, .. } = &mut *planner.workspace;
        let mut tiles =
            self.history.reversal((self.command.stroke, self.command.kind), ground, grid, &mut tools.pool)?;
        let written: Vec<TileRange> = tiles.iter().map(|&(at, _)| at.into()).collect();
        let guards = Guards::new(snapshot, caches, self.command, self.limits, &written);
        let mut held = HeldBack::default();
        for (at, tile) in &mut tiles {
            for kind in ComponentKind::all_in(tile.moved_from(ground.tile(*at).sculpted())) {
                let allowed = guards.restrain(*at, tile.component(kind), &mut tools.pool);
                held.note_reversal(*at, tile.component(kind), &allowed);
                *tile = tile.with(allowed);
            }
        }
        drop(guards);
        self.history.earth_of(self.command.stroke, self.command.kind, &mut planner.plan.ledger);
        // Part of a tool's work cannot be taken back, or earth would be made or lost.
        require(
            planner.plan.ledger.entries.is_empty() || !held.cuts_reversal_short(),
            SculptRefusal::Superseded,
        )?;
        tiles.into_iter().for_each(|(at, tile)| planner.put_sculpted(at, tile));
        Ok(held)
    }
}

fn tiles_of_tool(tool: &Tool<'_>) -> Verdict<TileRange> {
    let tiles = tool.tiles();
    require(tiles.count() <= MAX_TOOL_TILES.into(), SculptRefusal::RadiusTooLarge).map(|()| tiles)
}

/// The world's own limits, which are no part of the check.
fn check_hard_limits(command: &SculptCommand, step: &Step<'_>) -> Verdict<()> {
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
