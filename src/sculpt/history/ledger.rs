//! Who changed which posts, in what order. From this, history tells whether later work has superseded a stroke.
//!
//! A change either adds to the ground or replaces it. Additions commute, but a replacement depends on what it found,
//! so nothing beneath one can be taken back while it is in force. Cells count as posts here.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::grid::TileXY;
use crate::ground::Ground;
use crate::tile::layout::SIDE;
use crate::tile::{Component, ComponentKind, PostSet, Tile};

/// Counted for each mark: itself, and its share of two trees whose nodes may be half empty.
const MARK_BYTES: usize = 300;
/// How many marks a new one may pass to join another of its stroke.
const MERGE_DISTANCE: usize = 8;

/// A reading of the ledger's clock.
pub(super) type Time = u64;
/// A stroke, by the time that it began.
pub(super) type Owner = Time;
/// The owner of replacements that can never be undone.
const NOBODY: Owner = 0;

/// One component of one tile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub at: TileXY,
    kind: u8,
}

impl Place {
    const FIRST: Self = Self { at: TileXY { x: i32::MIN, y: i32::MIN }, kind: 0 };

    pub fn new(at: TileXY, kind: ComponentKind) -> Self {
        Self { at, kind: kind as u8 }
    }

    /// This component of `tile`.
    pub fn of(self, tile: &Tile) -> Component {
        tile.component(ComponentKind::ALL[usize::from(self.kind)])
    }

    pub fn on(self, ground: &Ground) -> Component {
        self.of(ground.tile(self.at).sculpted())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Added,
    Replaced,
    /// Moved by an undo, so a redo would move them back.
    Undone,
    /// Stopped short by a guard in an undo. They count as replaced until the redo.
    Clamped,
}

impl Role {
    fn supersedes(self) -> bool {
        matches!(self, Self::Replaced | Self::Clamped)
    }

    /// Whether an undo would take this back.
    pub fn is_in_force(self) -> bool {
        matches!(self, Self::Added | Self::Replaced)
    }
}

pub(super) struct Mark {
    pub owner: Owner,
    pub role: Role,
    /// When the work was first done. A redo keeps this, though it puts the mark last.
    pub made: Time,
    pub posts: PostSet,
}

impl Mark {
    fn overlaps(&self, posts: PostSet) -> bool {
        !self.posts.intersection(posts).is_empty()
    }

    fn commutes_with(&self, other: &Self) -> bool {
        !((self.role.supersedes() || other.role.supersedes()) && self.overlaps(other.posts))
    }

    fn absorb(&mut self, other: &Self) {
        (self.posts, self.made) = (self.posts.union(other.posts), self.made.max(other.made));
    }
}

/// The latest run of steps at a place, all of one stroke and one role. Its posts are those that differ from `start`.
/// They are worked out only when the run ends, so that a step compares no tiles.
struct Pending {
    owner: Owner,
    role: Role,
    start: Component,
}

#[derive(Default)]
pub(super) struct Ledger {
    clock: Time,
    /// No place starts with a mark of `NOBODY` or has two in a row, so at most half of the marks are such.
    marks: BTreeMap<(Place, Time), Box<Mark>>,
    by_owner: BTreeSet<(Owner, Place, Time)>,
    counts: FxHashMap<Owner, usize>,
    pending: FxHashMap<Place, Pending>,
    pending_bytes: usize,
}

impl Ledger {
    pub fn tick(&mut self) -> Time {
        self.clock += 1;
        self.clock
    }

    pub fn bytes(&self) -> usize {
        self.marks.len() * MARK_BYTES + self.pending_bytes
    }

    pub fn bytes_of(&self, owner: Owner) -> usize {
        self.counts.get(&owner).map_or(0, |count| count * MARK_BYTES)
    }

    /// Notes a brush step that starts from `before`.
    #[inline]
    pub fn step(&mut self, owner: Owner, role: Role, place: Place, before: &Tile) {
        if !self.pending.get(&place).is_some_and(|run| (run.owner, run.role) == (owner, role)) {
            let start = place.of(before);
            self.flush(place, &start);
            self.pending_bytes += start.bytes();
            self.pending.insert(place, Pending { owner, role, start });
        }
    }

    /// Ends the run at a place, which holds `now`. It must be called before any change there that is not a `step`.
    pub fn flush(&mut self, place: Place, now: &Component) {
        if let Some(Pending { owner, role, start }) = self.pending.remove(&place) {
            self.pending_bytes -= start.bytes();
            self.push_new(place, owner, role, start.differences(now));
        }
    }

    /// Ends the run at a place if it is that of `owner`, whose last step there gave `result`.
    pub fn flush_own(&mut self, owner: Owner, place: Place, result: &Component) {
        if self.pending.get(&place).is_some_and(|run| run.owner == owner) {
            self.flush(place, result);
        }
    }

    /// Notes a replacement that can never be undone. `posts` is called only if it could supersede anything.
    pub fn push_permanent(&mut self, place: Place, posts: impl FnOnce() -> PostSet) {
        if self.between(place, 0, Time::MAX).next().is_some() {
            self.push_new(place, NOBODY, Role::Replaced, posts());
            self.tidy(place, self.clock);
        }
    }

    pub fn push_new(&mut self, place: Place, owner: Owner, role: Role, posts: PostSet) {
        let made = self.tick();
        self.push(place, Mark { owner, role, made, posts });
    }

    pub fn push(&mut self, place: Place, mut mark: Mark) {
        if mark.role.is_in_force() {
            self.drop_repeats(place, &mut mark);
        }
        if mark.posts.is_empty() {
            return;
        }
        for (_, earlier) in self.marks.range_mut((place, 0)..(place, Time::MAX)).rev().take(MERGE_DISTANCE) {
            if (earlier.owner, earlier.role) == (mark.owner, mark.role) {
                return earlier.absorb(&mark);
            } else if !earlier.commutes_with(&mark) {
                break;
            }
        }
        let time = self.tick();
        self.insert(place, time, Box::new(mark));
    }

    /// Only a stroke's first change to a post and its last replacement of it matter.
    /// Dropping the rest keeps the marks of strokes that take turns from growing with every step.
    fn drop_repeats(&mut self, place: Place, new: &mut Mark) {
        let (mut seen, mut emptied) = (PostSet::EMPTY, Vec::new());
        for &(_, _, time) in self.by_owner.range((new.owner, place, 0)..(new.owner, place, Time::MAX)) {
            let Some(old) = self.marks.get_mut(&(place, time)).filter(|old| old.role.is_in_force()) else {
                continue;
            };
            let repeated = new.posts.intersection(seen);
            if (old.role, new.role) == (Role::Replaced, Role::Replaced) && old.overlaps(repeated) {
                old.posts = without(old.posts, repeated);
                emptied.extend(old.posts.is_empty().then_some(time));
            }
            seen = seen.union(old.posts);
        }
        if new.role == Role::Added && new.overlaps(seen) {
            new.posts = without(new.posts, seen);
        }
        for time in emptied {
            self.remove(place, time);
            self.tidy(place, time);
        }
    }

    /// Removes a stroke's marks of some roles, and returns the posts of those with the role `wanted`.
    pub fn take(
        &mut self,
        owner: Owner,
        roles: impl Fn(Role) -> bool,
        wanted: Role,
    ) -> FxHashMap<Place, PostSet> {
        let mut taken = FxHashMap::default();
        let keys: Vec<_> = self.own(owner).filter(|key| roles(self.marks[key].role)).collect();
        for (place, time) in keys {
            if let Some(mark) = self.remove(place, time).filter(|mark| mark.role == wanted) {
                let posts = taken.entry(place).or_insert(PostSet::EMPTY);
                *posts = mark.posts.union(*posts);
            }
            self.tidy(place, time);
        }
        taken
    }

    /// Lets go of a stroke that can no longer be undone or redone. What it replaced stays replaced.
    pub fn release(&mut self, owner: Owner) {
        for (place, time) in self.own(owner).collect::<Vec<_>>() {
            if let Some(mut mark) = self.remove(place, time).filter(|mark| mark.role.supersedes()) {
                (mark.owner, mark.role) = (NOBODY, Role::Replaced);
                self.insert(place, time, mark);
            }
            self.tidy(place, time);
        }
    }

    /// Whether another's replacement lies over any post that an undo, or a redo, of this stroke would move.
    pub fn is_superseded(&self, owner: Owner, is_redo: bool, ground: &Ground) -> bool {
        let is_reversed = |mark: &Mark| {
            mark.owner == owner && if is_redo { mark.role == Role::Undone } else { mark.role.is_in_force() }
        };
        let mut firsts: Vec<_> = self.own(owner).filter(|key| is_reversed(&self.marks[key])).collect();
        firsts.dedup_by_key(|(place, _)| *place);
        firsts.into_iter().any(|(place, first)| {
            // Redoing older work does not bar a redo, or a run of undos could not be redone in order.
            let made_after = if is_redo { first } else { 0 };
            let mut own = PostSet::EMPTY;
            for (_, mark) in self.between(place, first, Time::MAX) {
                if is_reversed(mark) {
                    own = own.union(mark.posts);
                } else if mark.owner != owner
                    && mark.role.supersedes()
                    && mark.made > made_after
                    && mark.overlaps(own)
                {
                    return true;
                }
            }
            self.pending.get(&place).is_some_and(|run| {
                run.owner != owner
                    && run.role.supersedes()
                    && !run.start.differences(&place.on(ground)).intersection(own).is_empty()
            })
        })
    }

    fn own(&self, owner: Owner) -> impl Iterator<Item = (Place, Time)> {
        let keys = self.by_owner.range((owner, Place::FIRST, 0)..(owner + 1, Place::FIRST, 0));
        keys.map(|&(_, place, time)| (place, time))
    }

    fn between(
        &self,
        place: Place,
        from: Time,
        until: Time,
    ) -> impl DoubleEndedIterator<Item = (Time, &Mark)> {
        self.marks.range((place, from)..(place, until)).map(|(&(_, time), mark)| (time, &**mark))
    }

    /// After a change at `time`, drops permanent marks that cover nothing, and joins those that have come together.
    fn tidy(&mut self, place: Place, time: Time) {
        loop {
            let Some((permanent, _)) =
                self.between(place, time, Time::MAX).next().filter(|(_, mark)| mark.owner == NOBODY)
            else {
                return;
            };
            let below = self.between(place, 0, permanent).next_back().map(|(time, mark)| (time, mark.owner));
            match below {
                None => _ = self.remove(place, permanent),
                Some((below, NOBODY)) => {
                    if let Some(mark) = self.remove(place, permanent)
                        && let Some(below) = self.marks.get_mut(&(place, below))
                    {
                        below.absorb(&mark);
                    }
                }
                Some(_) => return self.tidy(place, permanent + 1),
            }
        }
    }

    fn insert(&mut self, place: Place, time: Time, mark: Box<Mark>) {
        if mark.owner != NOBODY {
            self.by_owner.insert((mark.owner, place, time));
            *self.counts.entry(mark.owner).or_default() += 1;
        }
        self.marks.insert((place, time), mark);
    }

    fn remove(&mut self, place: Place, time: Time) -> Option<Box<Mark>> {
        let mark = self.marks.remove(&(place, time))?;
        if let Entry::Occupied(mut count) = self.counts.entry(mark.owner) {
            self.by_owner.remove(&(mark.owner, place, time));
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
            }
        }
        Some(mark)
    }
}

fn without(posts: PostSet, less: PostSet) -> PostSet {
    let mut left = PostSet::EMPTY;
    (0..=SIDE).for_each(|y| left.add_to_row(y, posts.row(y) & !less.row(y)));
    left
}
