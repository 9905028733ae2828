//! The marks of the ledger, and their indexes by place and by stroke.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::grid::TileXY;
use crate::ground::Ground;
use crate::tile::{Component, ComponentKind, PostSet, Tile};

/// Counted for each mark, and for each place that has any: their shares of lists and tables that may be half empty.
const MARK_BYTES: usize = 256;
const PLACE_BYTES: usize = 160;

/// A reading of the ledger's clock.
pub(super) type Time = u64;
/// A stroke, by the time that it began.
pub(super) type Owner = Time;
/// The owner of replacements that can never be undone.
pub(super) const NOBODY: Owner = 0;

/// One component of one tile.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    pub at: TileXY,
    kind: u8,
}

impl Place {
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
    pub fn supersedes(self) -> bool {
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
    pub fn overlaps(&self, posts: PostSet) -> bool {
        !self.posts.intersection(posts).is_empty()
    }

    pub fn commutes_with(&self, other: &Self) -> bool {
        !((self.role.supersedes() || other.role.supersedes()) && self.overlaps(other.posts))
    }

    pub fn absorb(&mut self, other: &Self) {
        (self.posts, self.made) = (self.posts.union(other.posts), self.made.max(other.made));
    }
}

/// The marks of one place, oldest first.
type Column = VecDeque<(Time, Box<Mark>)>;

/// Where one stroke's marks are. The keys of removed marks are swept out once they are the majority.
#[derive(Default)]
struct Owned {
    keys: Vec<(Place, Time)>,
    count: usize,
}

#[derive(Default)]
pub(super) struct Marks {
    /// None is empty, starts with a mark of `NOBODY`, or has two in a row. So at most half of the marks are such.
    columns: FxHashMap<Place, Column>,
    owned: FxHashMap<Owner, Owned>,
    count: usize,
}

impl Marks {
    pub fn bytes(&self) -> usize {
        self.count * MARK_BYTES + self.columns.len() * PLACE_BYTES
    }

    pub fn bytes_of(&self, owner: Owner) -> usize {
        self.owned.get(&owner).map_or(0, |owned| owned.count * (MARK_BYTES + PLACE_BYTES))
    }

    /// Oldest first.
    pub fn since(&self, place: Place, time: Time) -> impl Iterator<Item = &Mark> {
        let column = self.columns.get(&place).into_iter();
        column.flat_map(move |column| column.range(index_of(column, time)..)).map(|(_, mark)| &**mark)
    }

    /// The last `count` marks at most, and none from before `time`. Oldest first.
    pub fn latest_mut(
        &mut self,
        place: Place,
        time: Time,
        count: usize,
    ) -> impl DoubleEndedIterator<Item = (Time, &mut Mark)> {
        let latest = self.columns.get_mut(&place).into_iter().flat_map(move |column| {
            let newer = column.iter().rev().take(count).take_while(|(each, _)| *each >= time).count();
            column.range_mut(column.len() - newer..)
        });
        latest.map(|(time, mark)| (*time, &mut **mark))
    }

    pub fn keys_of(&self, owner: Owner, roles: impl Fn(Role) -> bool) -> Vec<(Place, Time)> {
        let keys = self.owned.get(&owner).into_iter().flat_map(|owned| &owned.keys).copied();
        keys.filter(|&key| find(&self.columns, key).is_some_and(|mark| roles(mark.role))).collect()
    }

    /// `time` is later than that of any other mark.
    pub fn push(&mut self, place: Place, time: Time, mark: Mark) {
        let (owner, column) = (mark.owner, self.columns.entry(place).or_default());
        column.push_back((time, Box::new(mark)));
        self.count += 1;
        if owner == NOBODY {
            let last = column.len() - 1;
            self.tidy(place, last);
        } else {
            let owned = self.owned.entry(owner).or_default();
            owned.keys.push((place, time));
            owned.count += 1;
        }
    }

    /// Removes a mark that has an owner.
    pub fn remove(&mut self, place: Place, time: Time) -> Option<Box<Mark>> {
        let column = self.columns.get_mut(&place)?;
        let index = position_of(column, time)?;
        let (_, mark) = column.remove(index)?;
        self.count -= 1;
        self.tidy(place, index);
        if let Some(owned) = self.owned.get_mut(&mark.owner) {
            owned.count -= 1;
            if owned.count == 0 {
                self.owned.remove(&mark.owner);
            } else if owned.count < owned.keys.len() / 2 {
                owned.keys.retain(|&key| find(&self.columns, key).is_some());
                owned.keys.shrink_to(2 * owned.count);
            }
        }
        Some(mark)
    }

    /// Gives a stroke's replacements to `NOBODY`, and removes its other marks.
    pub fn disown(&mut self, owner: Owner) {
        for (place, time) in self.owned.remove(&owner).unwrap_or_default().keys {
            let Some(column) = self.columns.get_mut(&place) else { continue };
            let Some(index) = position_of(column, time) else { continue };
            let (_, mark) = &mut column[index];
            if mark.role.supersedes() {
                (mark.owner, mark.role) = (NOBODY, Role::Replaced);
                self.tidy(place, index + 1);
                self.tidy(place, index);
            } else {
                self.remove(place, time);
            }
        }
    }

    /// Drops the mark at `index` if it is permanent and covers nothing, or joins it to a permanent one before it.
    fn tidy(&mut self, place: Place, index: usize) {
        let Some(column) = self.columns.get_mut(&place) else { return };
        let is_permanent = |index| column.get(index).is_some_and(|(_, mark)| mark.owner == NOBODY);
        let below = index.checked_sub(1);
        if is_permanent(index)
            && below.is_none_or(is_permanent)
            && let Some((_, mark)) = column.remove(index)
        {
            self.count -= 1;
            if let Some(below) = below {
                column[below].1.absorb(&mark);
            }
        }
        if column.is_empty() {
            self.columns.remove(&place);
        } else if column.len() < column.capacity() / 4 {
            column.shrink_to(2 * column.len());
        }
    }
}

/// The index of the first mark from `time` on.
fn index_of(column: &Column, time: Time) -> usize {
    column.partition_point(|(each, _)| *each < time)
}

fn position_of(column: &Column, time: Time) -> Option<usize> {
    // Most searches are for a stroke that is being forgotten, and so is the oldest.
    if column.front()?.0 == time {
        return Some(0);
    }
    column.binary_search_by_key(&time, |(each, _)| *each).ok()
}

fn find(columns: &FxHashMap<Place, Column>, (place, time): (Place, Time)) -> Option<&Mark> {
    let column = columns.get(&place)?;
    Some(&column[position_of(column, time)?].1)
}
