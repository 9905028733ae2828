//! Undo history: what each stroke changed, within a budget of bytes.
//!
//! An undo takes back a stroke's changes, and a redo takes back what the undo moved. The `ledger` knows when later
//! work forbids either. Sizes are counted from content alone, so every machine forgets the same strokes.

mod change;
mod changes;
mod forgotten;
mod held;
mod ledger;
mod marks;
mod stroke;

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::command::{BrushKind, SculptCommand, SculptKind, SculptRefusal, StampBlend, Verdict};
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::Ground;
use crate::journal::GroundChangeWhat as What;
use crate::sculpt::soil;
use crate::tile::{ComponentKind, HeightsPool, PostSet, Tile};
use changes::Changes;
pub(crate) use forgotten::ForgottenIds;
pub(crate) use held::HeldBack;
use ledger::Ledger;
use marks::{Owner, Place, Role};
use stroke::{Context, Stroke};

/// Counted for each stroke, on top of its changes: its share of the tables, which may be half empty.
const STROKE_OVERHEAD: usize = 512;

#[derive(Default)]
pub(crate) struct History {
    budget: usize,
    strokes: FxHashMap<u32, Stroke>,
    oldest_first: BTreeMap<Owner, u32>,
    /// The strokes that hold unpacked tiles, oldest first.
    unsealed: BTreeMap<Owner, u32>,
    /// It counts only for ids that are not in `strokes`.
    forgotten: ForgottenIds,
    ledger: Ledger,
    stroke_bytes: usize,
    /// The part of `stroke_bytes` that is unpacked tiles.
    open_bytes: usize,
    scratch: Vec<u8>,
}

/// One tile of a step: the sculpted ground before and after, and which components differ.
pub(crate) struct Moved<'a> {
    pub at: TileXY,
    pub before: &'a Tile,
    pub after: &'a Tile,
    pub what: What,
}

impl Moved<'_> {
    fn places(&self) -> impl Iterator<Item = Place> {
        let with_soil =
            if self.what.intersects(ComponentKind::Soil.what()) { What::Heights } else { What::None };
        ComponentKind::all_in(self.what | with_soil).map(|kind| Place::new(self.at, kind))
    }

    /// Whether this is the place of the heights, and the soil has changed.
    /// Soil means nothing apart from its heights, so what changes it counts as a change to them.
    fn brings_soil(&self, place: Place) -> bool {
        self.what.intersects(ComponentKind::Soil.what())
            && place == Place::new(self.at, ComponentKind::Heights)
    }

    fn posts(&self, place: Place) -> PostSet {
        let of = |place: Place| place.of(self.before).differences(&place.of(self.after));
        if self.brings_soil(place) {
            of(place).union(of(Place::new(self.at, ComponentKind::Soil)))
        } else {
            of(place)
        }
    }

    /// Readies the ledger for a mark at this place, and gives the posts that moved.
    fn flush_and_compare(&self, place: Place, ledger: &mut Ledger) -> PostSet {
        ledger.flush(place, &place.of(self.before));
        self.posts(place)
    }
}

/// A step adds if what it does to a post does not depend on the ground.
fn role_of(step: &SculptCommand) -> Role {
    match (step.brush, step.stamp_blend) {
        (BrushKind::Raise | BrushKind::Stamp, StampBlend::Add) | (BrushKind::Noise, _) => Role::Added,
        _ => Role::Replaced,
    }
}

impl History {
    pub fn new(budget: usize) -> Self {
        Self { budget, forgotten: ForgottenIds::within(budget / 4), ..Self::default() }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.budget);
    }

    /// Notes what a brush step, an undo or a redo moved.
    pub fn record<'a>(
        &mut self,
        command: &SculptCommand,
        moved: impl Iterator<Item = Moved<'a>>,
        (held, earth): (&HeldBack, &soil::Ledger),
        pool: &mut HeightsPool,
    ) {
        if self.budget == 0 {
            return;
        }
        if self.remembers_or_begins(command.stroke) {
            self.update(command.stroke, pool, |stroke, context| match command.kind {
                SculptKind::Brush => {
                    stroke.step(role_of(command), moved, held, context);
                    stroke.earth.add(earth.entries.iter().copied());
                }
                SculptKind::UndoStroke => stroke.undo(moved, held, context),
                _ => stroke.redo(moved, held, context),
            });
        } else {
            self.record_permanent(role_of(command), moved, held);
        }
        self.keep_to_budget(pool);
    }

    /// Notes a change to the sculpted ground that belongs to no stroke. Nothing beneath it can be undone after that.
    pub fn record_replacement<'a>(&mut self, moved: impl Iterator<Item = Moved<'a>>) {
        self.record_permanent(Role::Replaced, moved, &HeldBack::default());
        self.forget_to_budget();
    }

    fn record_permanent<'a>(&mut self, role: Role, moved: impl Iterator<Item = Moved<'a>>, held: &HeldBack) {
        for tile in moved {
            for place in tile.places() {
                self.ledger.flush(place, &place.of(tile.before));
                if role == Role::Replaced {
                    self.ledger.push_permanent(place, || tile.posts(place));
                } else if let Some(clamped) = held.clamped_in(&tile) {
                    self.ledger.push_permanent(place, || clamped);
                }
            }
        }
    }

    /// False for a stroke that was forgotten while open.
    #[inline]
    fn remembers_or_begins(&mut self, id: u32) -> bool {
        let Entry::Vacant(entry) = self.strokes.entry(id) else { return true };
        if self.forgotten.contains(id) {
            return false;
        }
        self.oldest_first.insert(entry.insert(Stroke::new(self.ledger.tick())).owner, id);
        true
    }

    /// Packs a stroke that expects no more steps. One that comes anyway reopens it, or starts a new stroke if this
    /// one has been forgotten.
    pub fn end(&mut self, id: u32, pool: &mut HeightsPool) {
        self.forgotten.remove(id);
        self.update(id, pool, |stroke, context| {
            stroke.is_open = false;
            stroke.seal(context);
        });
        self.keep_to_budget(pool);
    }

    /// The sculpted tiles as an undo or a redo would leave them, before any guard.
    pub fn reversal(
        &self,
        (id, kind): (u32, SculptKind),
        ground: &Ground,
        grid: &TerrainGrid,
        pool: &mut HeightsPool,
    ) -> Verdict<Vec<(TileXY, Tile)>> {
        let stroke = self.strokes.get(&id).ok_or(SculptRefusal::UnknownStroke)?;
        let changes = stroke.to_reverse(kind)?;
        stroke.check_not_superseded(&self.ledger, ground, pool)?;
        changes.reversal(ground, grid, pool)
    }

    /// Adds to `out` the earth that an undo or a redo would move.
    pub fn earth_of(&self, id: u32, kind: SculptKind, out: &mut soil::Ledger) {
        match self.strokes.get(&id) {
            Some(stroke) if kind == SculptKind::UndoStroke => out.add(stroke.earth.reversed()),
            Some(stroke) => out.add(stroke.earth.entries.iter().copied()),
            None => {}
        }
    }

    /// The tiles that an undo or a redo would read and write, if its stroke is in the right state. Some may come twice.
    pub fn tiles_of(&self, id: u32, kind: SculptKind) -> impl Iterator<Item = TileXY> {
        self.strokes
            .get(&id)
            .and_then(|stroke| stroke.to_reverse(kind).ok())
            .into_iter()
            .flat_map(Changes::tiles)
    }

    /// Changes a stroke, and keeps the totals right.
    #[inline]
    fn update(&mut self, id: u32, pool: &mut HeightsPool, change: impl FnOnce(&mut Stroke, Context<'_>)) {
        let Some(stroke) = self.strokes.get_mut(&id) else { return };
        let (open_before, bytes_before) = (stroke.open_bytes(), stroke.bytes());
        change(stroke, Context { ledger: &mut self.ledger, scratch: &mut self.scratch, pool });
        self.open_bytes = self.open_bytes + stroke.open_bytes() - open_before;
        self.stroke_bytes = self.stroke_bytes + stroke.bytes() - bytes_before;
        match (open_before, stroke.open_bytes()) {
            (0, 1..) => _ = self.unsealed.insert(stroke.owner, id),
            (1.., 0) => _ = self.unsealed.remove(&stroke.owner),
            _ => {}
        }
    }

    fn bytes(&self) -> usize {
        self.stroke_bytes
            + self.strokes.len() * STROKE_OVERHEAD
            + self.ledger.bytes()
            + self.forgotten.bytes()
    }

    fn keep_to_budget(&mut self, pool: &mut HeightsPool) {
        while self.open_bytes > self.budget / 4
            && let Some((_, &id)) = self.unsealed.first_key_value()
        {
            self.update(id, pool, Stroke::seal);
        }
        self.forget_to_budget();
    }

    fn forget_to_budget(&mut self) {
        while self.bytes() > self.budget
            && let Some((_, &id)) = self.oldest_first.first_key_value()
        {
            self.forget(id);
        }
    }

    /// Forgets the oldest of one player's strokes, given newest first, until they fit one of `shares` equal parts of
    /// the budget. Otherwise one player could push out everyone's history.
    pub fn keep_to_share(&mut self, newest_first: impl Iterator<Item = u32>, shares: usize) {
        let mut bytes = 0;
        for id in newest_first {
            let Some(stroke) = self.strokes.get(&id) else { continue };
            let held = stroke.bytes() + self.ledger.bytes_of(stroke.owner);
            bytes += held;
            if held > 0 && bytes > self.budget / shares {
                self.forget(id);
            }
        }
    }

    /// Whether a step with this id would continue a stroke that has not ended.
    pub fn may_go_on(&self, id: u32) -> bool {
        self.strokes
            .get(&id)
            .map_or_else(|| self.forgotten.contains(id), |stroke| stroke.is_open && !stroke.is_undone())
    }

    /// Drops a stroke. If more steps would have joined it, they cannot be undone either.
    pub fn forget(&mut self, id: u32) {
        let may_go_on = self.may_go_on(id);
        self.discard(id);
        if may_go_on {
            self.forgotten.insert(id);
        }
    }

    /// Drops a stroke that will have no more steps. What it replaced stays replaced.
    pub fn discard(&mut self, id: u32) {
        self.forgotten.remove(id);
        if let Some(mut stroke) = self.strokes.remove(&id) {
            self.open_bytes -= stroke.open_bytes();
            self.stroke_bytes -= stroke.bytes();
            self.oldest_first.remove(&stroke.owner);
            self.unsealed.remove(&stroke.owner);
            stroke.release(&mut self.ledger);
        }
    }
}
