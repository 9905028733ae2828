//! Who changed which posts, in what order. From this, history tells whether later work has superseded a stroke.
//!
//! A change either adds to the ground or replaces it. Additions commute, but a replacement depends on what it found,
//! so nothing beneath one can be taken back while it is in force. Cells count as posts here.

use rustc_hash::FxHashMap;

use super::marks::{Mark, Marks, NOBODY, Owner, Place, Role, Time};
use crate::ground::Ground;
use crate::tile::layout::SIDE;
use crate::tile::{Component, PostSet, Tile};

/// How far back a new mark looks for repeats among those of its stroke.
const REPEAT_DISTANCE: usize = 256;
/// How many marks a new one may pass to join another of its stroke.
const MERGE_DISTANCE: usize = 8;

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
    marks: Marks,
    pending: FxHashMap<Place, Pending>,
    pending_bytes: usize,
}

impl Ledger {
    pub fn tick(&mut self) -> Time {
        self.clock += 1;
        self.clock
    }

    pub fn bytes(&self) -> usize {
        self.marks.bytes() + self.pending_bytes
    }

    pub fn bytes_of(&self, owner: Owner) -> usize {
        self.marks.bytes_of(owner)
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
        if self.marks.since(place, 0).next().is_some() {
            self.push_new(place, NOBODY, Role::Replaced, posts());
        }
    }

    pub fn push_new(&mut self, place: Place, owner: Owner, role: Role, posts: PostSet) {
        let made = self.tick();
        self.push(place, Mark { owner, role, made, posts });
    }

    pub fn push(&mut self, place: Place, mut mark: Mark) {
        if mark.role.is_in_force() && mark.owner != NOBODY {
            self.drop_repeats(place, &mut mark);
        }
        if mark.posts.is_empty() {
            return;
        }
        for (_, earlier) in self.marks.latest_mut(place, mark.owner, MERGE_DISTANCE).rev() {
            if (earlier.owner, earlier.role) == (mark.owner, mark.role) {
                return earlier.absorb(&mark);
            } else if !earlier.commutes_with(&mark) {
                break;
            }
        }
        let time = self.tick();
        self.marks.push(place, time, mark);
    }

    /// Only a stroke's first change to a post and its last replacement of it matter.
    /// Dropping the rest keeps the marks of strokes that take turns from growing with every step.
    fn drop_repeats(&mut self, place: Place, new: &mut Mark) {
        let (mut seen, mut emptied) = (PostSet::EMPTY, Vec::new());
        let latest = self.marks.latest_mut(place, new.owner, REPEAT_DISTANCE);
        for (time, old) in latest.filter(|(_, old)| old.owner == new.owner && old.role.is_in_force()) {
            let repeated = new.posts.intersection(seen);
            seen = seen.union(old.posts);
            if (old.role, new.role) == (Role::Replaced, Role::Replaced) && old.overlaps(repeated) {
                old.posts = without(old.posts, repeated);
                emptied.extend(old.posts.is_empty().then_some(time));
            }
        }
        if new.role == Role::Added && new.overlaps(seen) {
            new.posts = without(new.posts, seen);
        }
        for time in emptied {
            self.marks.remove(place, time);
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
        for (place, time) in self.marks.keys_of(owner, roles) {
            if let Some(mark) = self.marks.remove(place, time).filter(|mark| mark.role == wanted) {
                let posts = taken.entry(place).or_insert(PostSet::EMPTY);
                *posts = mark.posts.union(*posts);
            }
        }
        taken
    }

    /// Lets go of a stroke that can no longer be undone or redone. What it replaced stays replaced.
    pub fn release(&mut self, owner: Owner) {
        self.marks.disown(owner);
    }

    /// Whether another's replacement lies over any post that an undo, or a redo, of this stroke would move.
    pub fn is_superseded(&self, owner: Owner, is_redo: bool, ground: &Ground) -> bool {
        let is_reversed = |role: Role| if is_redo { role == Role::Undone } else { role.is_in_force() };
        let mut firsts = self.marks.keys_of(owner, is_reversed);
        firsts.sort_unstable();
        firsts.dedup_by_key(|(place, _)| *place);
        firsts.into_iter().any(|(place, first)| {
            // Redoing older work does not bar a redo, or a run of undos could not be redone in order.
            let made_after = if is_redo { first } else { 0 };
            let mut own = PostSet::EMPTY;
            for mark in self.marks.since(place, first) {
                if mark.owner == owner && is_reversed(mark.role) {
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
}

fn without(posts: PostSet, less: PostSet) -> PostSet {
    let mut left = PostSet::EMPTY;
    (0..=SIDE).for_each(|y| left.add_to_row(y, posts.row(y) & !less.row(y)));
    left
}
