//! One remembered stroke, and what a step, an undo and a redo do to it.

use rustc_hash::FxHashMap;

use super::change::digest_at;
use super::changes::Changes;
use super::ledger::Ledger;
use super::marks::{Mark, Owner, Place, Role, Time};
use super::{HeldBack, Moved};
use crate::command::{SculptKind, SculptRefusal, Verdict, require};
use crate::ground::Ground;
use crate::sculpt::soil;
use crate::tile::{HeightsPool, PostSet};

/// Counted for each entry of `Undo::replaced`, in a table that may be half empty.
const REPLACED_BYTES: usize = 384;
/// Counted for an `Undo` itself.
const UNDO_BYTES: usize = 128;

pub(super) struct Stroke {
    pub owner: Owner,
    /// Whether it has had a step since its last `EndStroke`.
    pub is_open: bool,
    last_step: Time,
    /// What is in force. After an undo, that is what the guards held back.
    changes: Changes,
    undo: Option<Box<Undo>>,
    /// The earth that its tools moved.
    pub earth: soil::Ledger,
}

/// What a redo needs.
#[derive(Default)]
struct Undo {
    moved: Changes,
    /// The posts that the stroke had replaced, and a digest of what the undo left there.
    /// A replacement means nothing on other ground than that.
    replaced: FxHashMap<Place, (PostSet, u64)>,
}

/// What a stroke works with, besides its own changes.
pub(super) struct Context<'a> {
    pub ledger: &'a mut Ledger,
    pub scratch: &'a mut Vec<u8>,
    pub pool: &'a mut HeightsPool,
}

impl Stroke {
    pub fn new(owner: Owner) -> Self {
        Self {
            owner,
            is_open: true,
            last_step: owner,
            changes: Changes::default(),
            undo: None,
            earth: soil::Ledger::default(),
        }
    }

    pub fn is_undone(&self) -> bool {
        self.undo.is_some()
    }

    pub fn open_bytes(&self) -> usize {
        self.changes.open_bytes
    }

    pub fn bytes(&self) -> usize {
        let of_undo =
            |undo: &Undo| UNDO_BYTES + undo.moved.packed_bytes + undo.replaced.len() * REPLACED_BYTES;
        self.changes.open_bytes
            + self.changes.packed_bytes
            + size_of_val(&*self.earth.entries)
            + self.undo.as_deref().map_or(0, of_undo)
    }

    #[inline]
    pub fn step<'a>(
        &mut self,
        role: Role,
        moved: impl Iterator<Item = Moved<'a>>,
        held: &HeldBack,
        Context { ledger, pool, .. }: Context<'_>,
    ) {
        if self.is_undone() {
            self.release(ledger);
        }
        (self.is_open, self.last_step) = (true, ledger.tick());
        for tile in moved {
            for place in tile.places() {
                let after = place.of(tile.after);
                if tile.brings_soil(place) {
                    // A run would miss a post that is dug and then filled to the same height with other earth.
                    let posts = tile.flush_and_compare(place, ledger);
                    ledger.push_new(place, self.owner, role, posts);
                } else {
                    ledger.step(self.owner, role, place, tile.before);
                }
                if role == Role::Added
                    && let Some(clamped) = held.clamped_in(&tile)
                {
                    ledger.flush(place, &after);
                    ledger.push_new(place, self.owner, Role::Replaced, clamped);
                }
                self.changes.record(place.at, tile.before, after, pool);
            }
        }
    }

    pub fn undo<'a>(
        &mut self,
        moved: impl Iterator<Item = Moved<'a>>,
        held: &HeldBack,
        context: Context<'_>,
    ) {
        let (Context { ledger, scratch, pool }, owner) = (context, self.owner);
        self.flush(ledger);
        let replaced = ledger.take(owner, |_| true, Role::Replaced);
        let (mut undo, mut shifted) = (Undo::default(), FxHashMap::default());
        for tile in moved {
            for place in tile.places() {
                let (posts, after) = (tile.flush_and_compare(place, ledger), place.of(tile.after));
                ledger.push_new(place, owner, Role::Undone, posts);
                shifted.insert(place, posts);
                let restored = among(&replaced, place, posts);
                if !restored.is_empty() {
                    undo.replaced.insert(place, (restored, digest_at(&after, &restored, pool)));
                }
                undo.moved.record(place.at, tile.before, after, pool);
            }
        }
        self.changes = Changes::default();
        for (place, wanted, allowed) in &held.reversal {
            let (place, left) = (*place, wanted.differences(allowed));
            ledger.flush(place, allowed);
            ledger.push_new(place, owner, Role::Added, left);
            ledger.push(place, self.old_replacement(among(&replaced, place, left)));
            ledger.push_new(place, owner, Role::Clamped, among(&shifted, place, left));
            self.changes.insert(place.at, wanted.clone(), allowed.clone());
        }
        undo.moved.seal(scratch, pool);
        self.changes.seal(scratch, pool);
        self.undo = Some(Box::new(undo));
    }

    pub fn redo<'a>(
        &mut self,
        moved: impl Iterator<Item = Moved<'a>>,
        held: &HeldBack,
        context: Context<'_>,
    ) {
        let (Context { ledger, scratch, pool }, owner) = (context, self.owner);
        let Some(undo) = self.undo.take() else { return };
        // A post that either the undo or this redo has moved stays replaced if a guard stops it short now.
        let mut shifted = ledger.take(owner, |role| !role.is_in_force(), Role::Clamped);
        for tile in moved {
            for place in tile.places() {
                let posts = tile.flush_and_compare(place, ledger);
                ledger.push_new(place, owner, Role::Added, posts);
                if let Some((replaced, _)) = undo.replaced.get(&place) {
                    ledger.push(place, self.old_replacement(replaced.intersection(posts)));
                }
                shifted.entry(place).and_modify(|clamped| *clamped = clamped.union(posts)).or_insert(posts);
                self.changes.record(place.at, tile.before, place.of(tile.after), pool);
            }
        }
        for (place, wanted, allowed) in &held.reversal {
            ledger.flush(*place, allowed);
            ledger.push_new(
                *place,
                owner,
                Role::Replaced,
                among(&shifted, *place, wanted.differences(allowed)),
            );
        }
        self.changes.seal(scratch, pool);
    }

    fn old_replacement(&self, posts: PostSet) -> Mark {
        Mark { owner: self.owner, role: Role::Replaced, made: self.last_step, posts }
    }

    /// Packs the open changes.
    pub fn seal(&mut self, Context { ledger, scratch, pool }: Context<'_>) {
        self.flush(ledger);
        self.changes.seal(scratch, pool);
    }

    /// Makes all that the stroke has done permanent.
    pub fn release(&mut self, ledger: &mut Ledger) {
        self.flush(ledger);
        ledger.release(self.owner);
        *self = Self::new(self.owner);
    }

    fn flush(&self, ledger: &mut Ledger) {
        for (at, result) in self.changes.open_results() {
            ledger.flush_own(self.owner, Place::new(at, result.kind()), result);
        }
    }

    /// The changes that an undo or a redo would take back.
    pub fn to_reverse(&self, kind: SculptKind) -> Verdict<&Changes> {
        match (&self.undo, kind) {
            (None, SculptKind::RedoStroke) => Err(SculptRefusal::NotUndone),
            (Some(_), SculptKind::UndoStroke) => Err(SculptRefusal::AlreadyUndone),
            (None, _) => Ok(&self.changes),
            (Some(undo), _) => Ok(&undo.moved),
        }
    }

    /// Refuses an undo or a redo that later work has made meaningless.
    pub fn check_not_superseded(
        &self,
        ledger: &Ledger,
        ground: &Ground,
        pool: &mut HeightsPool,
    ) -> Verdict<()> {
        let mut replaced = self.undo.iter().flat_map(|undo| &undo.replaced);
        require(
            !ledger.is_superseded(self.owner, self.is_undone(), ground)
                && replaced.all(|(place, (posts, left))| digest_at(&place.on(ground), posts, pool) == *left),
            SculptRefusal::Superseded,
        )
    }
}

/// Those of `posts` that `sets` has at this place.
fn among(sets: &FxHashMap<Place, PostSet>, place: Place, posts: PostSet) -> PostSet {
    sets.get(&place).map_or(PostSet::EMPTY, |set| set.intersection(posts))
}
