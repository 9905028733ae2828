//! A quadtree of patches, in which neighbours differ by one level at most, and the jobs that keep a host's copy whole.

use arrayvec::ArrayVec;

use crate::grid::{TileRange, TileXY};
use crate::journal::GroundChangeWhat as What;
use crate::query::{GroundPatch, HostBox};

/// A node's index, which is also its slot.
pub(super) type Id = u32;

/// All that a new patch lacks.
pub(super) const EVERYTHING: What = What(What::Heights.0 | What::GroundClass.0 | What::Paint.0);

/// Toward -X, +X, -Y and +Y. A child's index has X in bit 0 and Y in bit 1.
const SIDES: [usize; 4] = [0, 1, 2, 3];

fn children_on(side: usize) -> [usize; 2] {
    [[0, 2], [1, 3], [0, 1], [2, 3]][side]
}

#[derive(Clone, Default)]
pub(super) struct Node {
    pub is_live: bool,
    pub level: u8,
    pub at: TileXY,
    pub parent: Option<Id>,
    /// The first is on the map whenever the node is.
    pub children: [Option<Id>; 4],
    /// The nodes of the same level on each side.
    pub beside: [Option<Id>; 4],
    /// What has changed since the host was last told to build it.
    pub stale: What,
    /// What the host is being told to build now. `What::None` is only its indices.
    pub job: Option<What>,
    /// Whether the host holds a mesh for it.
    pub is_built: bool,
    pub bounds: HostBox,
    pub has_bounds: bool,
    pub error_mm: Measured,
    /// Pixels for each metre at its nearest point.
    pub zoom: f32,
    /// It is too coarse from 1 up.
    pub coarseness: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Measured {
    pub value: u32,
    pub is_current: bool,
    /// If not, it is at least that.
    pub is_exact: bool,
}

impl Node {
    pub fn is_leaf(&self) -> bool {
        self.is_live && self.children[0].is_none()
    }
}

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    free: Vec<Id>,
    /// The map's edit tiles.
    tiles: TileRange,
    /// The nodes that have had a job since the host last took them all.
    pub jobs: Vec<Id>,
    /// How many of those jobs have vertices to build.
    pub builds: usize,
    pub dropped: Vec<Id>,
    pending: Vec<Id>,
}

impl std::ops::Index<Id> for Tree {
    type Output = Node;
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }
}

impl std::ops::IndexMut<Id> for Tree {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id as usize]
    }
}

impl Tree {
    pub const ROOT: Id = 0;

    /// Starts again with one patch over the whole map.
    pub fn plant(&mut self, tiles: TileRange) {
        (0..self.nodes.len() as Id).for_each(|id| self.stop_drawing(id));
        let level = (tiles.max.x.max(tiles.max.y) as u32 + 1).next_power_of_two().ilog2() as u8;
        self.nodes = vec![Node { is_live: true, level, ..Node::default() }];
        (self.free, self.jobs, self.tiles) = (Vec::new(), Vec::new(), tiles);
        self.hand_out(Self::ROOT, EVERYTHING);
    }

    fn is_on_map(&self, level: u8, at: TileXY) -> bool {
        self.tiles.contains(TileXY::new(at.x << level, at.y << level))
    }

    /// Whether what lies on a side is a coarser patch, and not one of its own level or the map's rim.
    fn has_coarser(&self, id: Id, side: usize) -> bool {
        let Node { level, at, beside, .. } = self[id];
        let [x, y] = [[-1, 0], [1, 0], [0, -1], [0, 1]][side];
        beside[side].is_none() && self.is_on_map(level, TileXY::new(at.x + x, at.y + y))
    }

    fn coarser(&self, id: Id, side: usize) -> Option<Id> {
        self[id].parent.filter(|_| self.has_coarser(id, side)).and_then(|parent| self[parent].beside[side])
    }

    /// The nodes one level finer that touch a side.
    fn finer(&self, id: Id, side: usize) -> impl Iterator<Item = Id> + use<> {
        let children = self[id].beside[side].map_or([None; 4], |beside| self[beside].children);
        children_on(side ^ 1).into_iter().filter_map(move |child| children[child])
    }

    pub fn patch(&self, id: Id) -> GroundPatch {
        let coarser = SIDES.map(|side| self.has_coarser(id, side).into());
        GroundPatch { tile: self[id].at, level: self[id].level, coarser, padding: [0; _] }
    }

    /// Gives a leaf a job. It will be built from the newest ground, so each neighbour whose heights are stale must be too.
    pub fn hand_out(&mut self, id: Id, what: What) {
        self.add_job(id, what);
        while let Some(id) = self.pending.pop() {
            for side in SIDES {
                for near in self.finer(id, side).chain(self[id].beside[side]).chain(self.coarser(id, side)) {
                    if self[near].is_leaf() && self[near].stale.intersects(What::Heights) {
                        self.add_job(near, What::None);
                    }
                }
            }
        }
    }

    fn add_job(&mut self, id: Id, what: What) {
        let node = &mut self.nodes[id as usize];
        let (before, what) = (node.job, what | std::mem::take(&mut node.stale));
        node.job = Some(before.unwrap_or_default() | what);
        self.builds += usize::from(before.unwrap_or_default() == What::None && what != What::None);
        self.jobs.extend(before.is_none().then_some(id));
        self.pending.extend(what.intersects(What::Heights).then_some(id));
    }

    fn stop_drawing(&mut self, id: Id) {
        let node = &mut self.nodes[id as usize];
        self.builds =
            self.builds.saturating_sub(node.job.take().is_some_and(|what| what != What::None).into());
        self.dropped.extend(std::mem::take(&mut node.is_built).then_some(id));
        node.stale = What::None;
    }

    /// Splits a leaf, after any coarser neighbour. `made` gets the new leaves.
    pub fn split(&mut self, id: Id, made: &mut Vec<Id>) {
        for side in SIDES {
            if let Some(coarser) = self.coarser(id, side) {
                self.split(coarser, made);
            }
        }
        self.stop_drawing(id);
        let Node { level, at, .. } = self[id];
        let mut children = ArrayVec::<_, 4>::new();
        for index in 0..4 {
            let at = TileXY::new(2 * at.x + (index & 1) as i32, 2 * at.y + (index >> 1) as i32);
            if self.is_on_map(level - 1, at) {
                let child = self.free.pop().unwrap_or_else(|| {
                    self.nodes.push(Node::default());
                    self.nodes.len() as Id - 1
                });
                self[child] =
                    Node { is_live: true, level: level - 1, at, parent: Some(id), ..Node::default() };
                self[id].children[index] = Some(child);
                children.push((index, child));
            }
        }
        for (&(index, child), side) in children.iter().flat_map(|child| SIDES.map(|side| (child, side))) {
            let holder = if children_on(side).contains(&index) { self[id].beside[side] } else { Some(id) };
            if let Some(near) = holder.and_then(|holder| self[holder].children[index ^ (1 << (side / 2))]) {
                (self[child].beside[side], self[near].beside[side ^ 1]) = (Some(near), Some(child));
            }
        }
        self.restitch_around(id);
        for (_, child) in children {
            self.hand_out(child, EVERYTHING);
            made.push(child);
        }
    }

    /// Whether its children are leaves, and so are those that touch it.
    pub fn can_merge(&self, id: Id) -> bool {
        let around = SIDES.into_iter().flat_map(|side| self.finer(id, side));
        self[id].is_live
            && !self[id].is_leaf()
            && self[id].children.into_iter().flatten().chain(around).all(|near| self[near].is_leaf())
    }

    pub fn merge(&mut self, id: Id) {
        for child in std::mem::take(&mut self[id].children).into_iter().flatten() {
            self.stop_drawing(child);
            for (side, near) in std::mem::take(&mut self[child]).beside.into_iter().enumerate() {
                if let Some(near) = near {
                    self[near].beside[side ^ 1] = None;
                }
            }
            self.free.push(child);
        }
        self.restitch_around(id);
        self.hand_out(id, EVERYTHING);
    }

    fn restitch_around(&mut self, id: Id) {
        for side in SIDES {
            self.finer(id, side).for_each(|near| self.hand_out(near, What::None));
        }
    }
}
