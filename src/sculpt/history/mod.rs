//! Undo history: what each stroke changed, within a budget of bytes.
//!
//! Undo and redo are one operation. Each takes back the stroke's changes, and what that really moved becomes
//! the stroke's changes. Sizes are counted from content alone, so every machine forgets the same strokes.

mod change;
mod held;
mod stroke;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::command::{SculptCommand, SculptKind, SculptRefusal};
use crate::grid::{TerrainGrid, TileXY};
use crate::ground::Ground;
use crate::journal::GroundChangeWhat as What;
use crate::tile::{ComponentKind, HeightsPool, Tile};
pub(crate) use held::HeldBack;
use stroke::Changes;

/// Counted for each stroke, on top of its changes: its share of the tables, which may be half empty.
const STROKE_OVERHEAD: usize = 320;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Ended,
    Undone,
    /// Dropped while still open. It is remembered so that its later steps cannot pass for the whole stroke.
    Forgotten,
    /// A step with this id starts a new stroke.
    ForgottenAndEnded,
}

struct Stroke {
    state: State,
    /// Counts strokes in the order that they began.
    number: u64,
    changes: Changes,
}

#[derive(Default)]
pub(crate) struct History {
    budget: usize,
    strokes: FxHashMap<u32, Stroke>,
    /// By number.
    oldest_first: BTreeMap<u64, u32>,
    /// The strokes that hold unpacked tiles, by number.
    unsealed: BTreeMap<u64, u32>,
    strokes_begun: u64,
    open_bytes: usize,
    packed_bytes: usize,
    scratch: Vec<u8>,
}

/// One tile of a step: the sculpted ground before and after, and which components differ.
pub(crate) struct Moved<'a> {
    pub at: TileXY,
    pub before: &'a Tile,
    pub after: &'a Tile,
    pub what: What,
}

impl History {
    pub fn new(budget: usize) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.budget);
    }

    /// Notes what a brush step, an undo or a redo moved.
    pub fn record<'a>(
        &mut self,
        &SculptCommand { stroke: id, kind, .. }: &SculptCommand,
        moved: impl Iterator<Item = Moved<'a>>,
        _held: &HeldBack,
        pool: &mut HeightsPool,
    ) {
        if self.budget == 0 {
            return;
        }
        let stroke = self.strokes.entry(id).or_insert_with(|| {
            self.strokes_begun += 1;
            self.oldest_first.insert(self.strokes_begun, id);
            Stroke { state: State::Open, number: self.strokes_begun, changes: Changes::default() }
        });
        if stroke.state == State::Forgotten {
            return;
        }
        let starts_afresh = kind != SculptKind::Brush || stroke.state == State::Undone;
        stroke.state = match kind {
            SculptKind::Brush => State::Open,
            SculptKind::UndoStroke => State::Undone,
            _ => State::Ended,
        };
        self.update(id, |changes, scratch| {
            if starts_afresh {
                *changes = Changes::default();
            }
            for Moved { at, before, after, what } in moved {
                ComponentKind::all_in(what)
                    .for_each(|component| changes.record(at, before, after.component(component), pool));
            }
            if kind != SculptKind::Brush {
                changes.seal(scratch, pool);
            }
        });
        self.keep_to_budget(pool);
    }

    /// Notes a change to the sculpted ground that belongs to no stroke.
    pub fn record_replacement<'a>(&mut self, mut moved: impl Iterator<Item = Moved<'a>>) {
        if moved.next().is_some() {
            self.clear();
        }
    }

    /// Packs a stroke that expects no more steps. One that comes anyway reopens it.
    pub fn end(&mut self, id: u32, pool: &mut HeightsPool) {
        let Some(stroke) = self.strokes.get_mut(&id) else { return };
        stroke.state = match stroke.state {
            State::Open => State::Ended,
            State::Forgotten => State::ForgottenAndEnded,
            other => other,
        };
        self.update(id, |changes, scratch| changes.seal(scratch, pool));
        self.keep_to_budget(pool);
    }

    /// The sculpted tiles as an undo or a redo would leave them, before any guard.
    pub fn reversal(
        &self,
        (id, kind): (u32, SculptKind),
        ground: &Ground,
        grid: &TerrainGrid,
        pool: &mut HeightsPool,
    ) -> Result<Vec<(TileXY, Tile)>, SculptRefusal> {
        self.reversible(id, kind)?.reversal(ground, grid, pool).map_err(|_| SculptRefusal::Internal)
    }

    /// The tiles that an undo or a redo would write, if it is allowed. Some may come twice.
    pub fn tiles_of(&self, id: u32, kind: SculptKind) -> impl Iterator<Item = TileXY> {
        self.reversible(id, kind).into_iter().flat_map(Changes::tiles)
    }

    fn reversible(&self, id: u32, kind: SculptKind) -> Result<&Changes, SculptRefusal> {
        let stroke = self.strokes.get(&id).ok_or(SculptRefusal::UnknownStroke)?;
        match (stroke.state, kind) {
            (State::Forgotten | State::ForgottenAndEnded, _) => Err(SculptRefusal::UnknownStroke),
            (State::Undone, SculptKind::UndoStroke) => Err(SculptRefusal::AlreadyUndone),
            (State::Open | State::Ended, SculptKind::RedoStroke) => Err(SculptRefusal::NotUndone),
            _ => Ok(&stroke.changes),
        }
    }

    /// Changes a stroke's changes, and keeps the totals right.
    #[inline]
    fn update(&mut self, id: u32, change: impl FnOnce(&mut Changes, &mut Vec<u8>)) {
        let Some(Stroke { number, changes, .. }) = self.strokes.get_mut(&id) else { return };
        let (open_before, packed_before) = (changes.open_bytes, changes.packed_bytes);
        change(changes, &mut self.scratch);
        self.open_bytes = self.open_bytes + changes.open_bytes - open_before;
        self.packed_bytes = self.packed_bytes + changes.packed_bytes - packed_before;
        match (open_before, changes.open_bytes) {
            (0, 1..) => _ = self.unsealed.insert(*number, id),
            (1.., 0) => _ = self.unsealed.remove(number),
            _ => {}
        }
    }

    fn keep_to_budget(&mut self, pool: &mut HeightsPool) {
        while self.open_bytes > self.budget / 4
            && let Some((_, &id)) = self.unsealed.first_key_value()
        {
            self.update(id, |changes, scratch| changes.seal(scratch, pool));
        }
        while self.open_bytes + self.packed_bytes + self.strokes.len() * STROKE_OVERHEAD > self.budget
            && let Some((_, &id)) = self.oldest_first.first_key_value()
        {
            match self.strokes.get(&id) {
                Some(stroke) if stroke.state == State::Open => self.forget(id),
                _ => self.discard(id),
            }
        }
    }

    /// Forgets the oldest of one player's strokes, given newest first, until they fit one of `shares` equal parts of
    /// the budget. Otherwise one player could push out everyone's history.
    pub fn keep_to_share(&mut self, newest_first: impl Iterator<Item = u32>, shares: usize) {
        let mut bytes = 0;
        for id in newest_first {
            let Some(Stroke { changes, .. }) = self.strokes.get(&id) else { continue };
            let held = changes.open_bytes + changes.packed_bytes;
            bytes += held;
            if held > 0 && bytes > self.budget / shares {
                self.forget(id);
            }
        }
    }

    /// Drops a stroke's changes, and remembers that it had some.
    fn forget(&mut self, id: u32) {
        self.discard(id);
        self.strokes_begun += 1;
        self.oldest_first.insert(self.strokes_begun, id);
        let stroke =
            Stroke { state: State::Forgotten, number: self.strokes_begun, changes: Changes::default() };
        self.strokes.insert(id, stroke);
    }

    /// Drops all trace of a stroke.
    pub fn discard(&mut self, id: u32) {
        self.update(id, |changes, _| *changes = Changes::default());
        if let Some(stroke) = self.strokes.remove(&id) {
            self.oldest_first.remove(&stroke.number);
        }
    }
}
