//! Which patches to draw for some cameras, and which of them to build or drop.
//!
//! Once a host has done an update's jobs, what it holds is watertight, however small the budget was.

mod camera;
mod error;
mod tree;

use std::collections::BinaryHeap;

use arrayvec::ArrayVec;
use smart_default::SmartDefault;

use super::tile_queue::{Backlog, Change, read_changes};
use super::{GroundPatch, HostBox, HostFrame, Snapshot, posts_of};
use crate::grid::{TerrainGrid, TileRange, TileXY, WorldXYZ};
use crate::journal::{GroundChangeWhat, GroundCursor};
use crate::support::error::{Result, ensure};
use camera::Eye;
pub use camera::{GroundCamera, MAX_CAMERAS};
use error::Errors;
use tree::{EVERYTHING, Id, Measured, Tree};

/// Children are merged only when their parent is this far from being too coarse, so that nothing flickers.
const MERGE_BELOW: f32 = 0.85;
/// A patch has its own shape by the time that its parent is this coarse, or that it is nearly too coarse itself.
const MORPHED_BY: f32 = 1.5;
const SETTLED_BY: f32 = 0.2;

/// How fine a view's ground is.
#[derive(Clone, Copy, Debug, SmartDefault, PartialEq)]
#[repr(C)]
pub struct GroundViewOptions {
    /// Cameras and bounds are in this frame.
    pub frame: HostFrame,
    /// How far the mesh may be from the ground, on the screen.
    #[default(2.0)]
    pub error_pixels: f32,
    /// How large a cell may be on the screen, so that paint keeps its detail on ground that is flat.
    #[default(32.0)]
    pub cell_pixels: f32,
    /// An update asks for about this many patches at most. Patches that must change together may take it over.
    #[default(32)]
    pub patches_per_update: u32,
    /// No patch is split once there are this many.
    #[default(16_384)]
    pub max_patches: u32,
}

/// A patch to build, or to build again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundPatchJob {
    /// What to fill its buffers with.
    pub patch: GroundPatch,
    /// A small number that is its own until it is dropped. Keep its buffers in an array at this index.
    pub slot: u32,
    /// What may have changed in its vertices: all three bits for a new patch. With `None`, only its indices have.
    pub what: GroundChangeWhat,
    /// Unused.
    pub padding: [u8; 3],
}

/// A patch to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct GroundPatchDraw {
    /// It holds the patch however it is morphed.
    pub bounds: HostBox,
    /// As its last job gave it.
    pub patch: GroundPatch,
    /// Where its buffers are.
    pub slot: u32,
    /// How far to morph toward the next level, from 0 to 1: inside, and on each side. A vertex says which is its own.
    pub morph: [f32; 5],
}

/// One renderer's choice of patches. It holds no snapshot.
pub struct View {
    options: GroundViewOptions,
    cursor: GroundCursor,
    grid: TerrainGrid,
    cameras: ArrayVec<GroundCamera, { MAX_CAMERAS as usize }>,
    eyes: ArrayVec<Eye, { MAX_CAMERAS as usize }>,
    tree: Tree,
    errors: Errors,
    stale: Backlog<Id>,
    /// Leaves to split and nodes to merge, nearest first.
    wanted: BinaryHeap<(u32, Id)>,
    made: Vec<Id>,
    patches: usize,
    is_settled: bool,
}

impl View {
    /// A view that has nothing until its first `update`.
    pub fn new(options: &GroundViewOptions) -> Result<Self> {
        let GroundViewOptions { error_pixels, cell_pixels, patches_per_update, .. } = *options;
        options.frame.validate()?;
        ensure!(error_pixels > 0.0, InvalidArgument, "ErrorPixels is {error_pixels}, and must be above 0");
        ensure!(cell_pixels > 0.0, InvalidArgument, "CellPixels is {cell_pixels}, and must be above 0");
        ensure!(patches_per_update > 0, InvalidArgument, "PatchesPerUpdate is 0");
        Ok(Self {
            options: *options,
            cursor: GroundCursor::default(),
            grid: TerrainGrid::default(),
            cameras: ArrayVec::new(),
            eyes: ArrayVec::new(),
            tree: Tree::default(),
            errors: Errors::default(),
            stale: Backlog::default(),
            wanted: BinaryHeap::new(),
            made: Vec::new(),
            patches: 0,
            is_settled: false,
        })
    }

    /// Moves toward what these cameras need of this ground, as far as the budget goes.
    pub fn update(&mut self, ground: &Snapshot, cameras: &[GroundCamera]) -> Result<()> {
        if *cameras != *self.cameras {
            ensure!(
                cameras.len() <= MAX_CAMERAS as usize,
                TooLarge,
                "a view takes {MAX_CAMERAS} cameras, not {}",
                cameras.len()
            );
            self.eyes = cameras
                .iter()
                .map(|camera| Eye::of(camera, self.options.frame.units_per_metre))
                .collect::<Result<_>>()?;
            (self.cameras, self.is_settled) = (cameras.iter().copied().collect(), false);
        }
        if ground.grid != self.grid {
            self.tree.plant(ground.grid.tiles());
            (self.grid, self.cursor, self.is_settled) = (ground.grid, GroundCursor::default(), false);
            (self.errors, self.stale) =
                (Errors::new(ground, self.tree[Tree::ROOT].level), Backlog::default());
        }
        let mut cursor = self.cursor;
        read_changes(ground, &mut cursor, |change| self.note(ground, change));
        self.cursor = cursor;
        if !self.is_settled {
            self.refine(ground);
        }
        Ok(())
    }

    fn note(&mut self, ground: &Snapshot, change: Change) {
        let what = GroundChangeWhat(change.what.0 & EVERYTHING.0);
        if what != GroundChangeWhat::None && !change.edit_tiles.is_empty() {
            if what != GroundChangeWhat::Paint {
                self.errors.forget(change.edit_tiles);
            }
            // A vertex on a border has the class of the cell beyond it.
            let TileRange { min, max } = change.edit_tiles;
            let before = i32::from(what.intersects(GroundChangeWhat::GroundClass));
            self.spoil(
                ground,
                Tree::ROOT,
                Change {
                    what,
                    edit_tiles: TileRange::new(min.x - before, min.y - before, max.x, max.y),
                    ..change
                },
            );
            self.is_settled = false;
        }
    }

    fn spoil(&mut self, ground: &Snapshot, id: Id, change: Change) {
        let node = &mut self.tree[id];
        if !ground.far_tiles_over(change.edit_tiles, node.level.into()).contains(node.at) {
            return;
        }
        if change.what != GroundChangeWhat::Paint {
            (node.has_bounds, node.error_mm.is_current) = (false, false);
        }
        if node.is_leaf() && change.levels >> node.level & 1 != 0 {
            if node.stale == GroundChangeWhat::None {
                // Each finer level has a ring of about this many patches.
                self.stale.push(id, self.stale.now(), 32 * u64::from(node.level));
            }
            node.stale |= change.what;
        }
        node.children.into_iter().flatten().for_each(|child| self.spoil(ground, child, change));
    }

    fn refine(&mut self, ground: &Snapshot) {
        // Jobs that the host has left will be built from this ground too.
        self.tree.builds = 0;
        for index in 0..self.tree.jobs.len() {
            let id = self.tree.jobs[index];
            if let Some(what) = self.tree[id].job {
                self.tree.hand_out(id, what);
            }
        }
        self.wanted.clear();
        self.patches = 0;
        for id in 0..self.tree.nodes.len() as Id {
            if self.tree[id].is_live {
                self.patches += usize::from(self.tree[id].is_leaf());
                self.rate(ground, id);
            }
        }

        let budget = self.options.patches_per_update as usize;
        while self.tree.builds < budget
            && let Some(id) = self.stale.pop()
        {
            if self.tree[id].stale != GroundChangeWhat::None {
                self.tree.hand_out(id, GroundChangeWhat::None);
            }
        }
        // At least one, so that digging without pause does not freeze the levels.
        let mut changes = 0;
        while (changes == 0 || self.tree.builds < budget)
            && let Some((_, id)) = self.wanted.pop()
        {
            changes += usize::from(self.split_or_merge(ground, id));
        }
        self.is_settled = changes == 0 && self.stale.len() == 0;
        let Tree { nodes, jobs, .. } = &mut self.tree;
        jobs.sort_unstable_by_key(|&id| nodes[id as usize].zoom.to_bits());
    }

    /// False if that is no longer wanted, or cannot be done.
    fn split_or_merge(&mut self, ground: &Snapshot, id: Id) -> bool {
        let node = &self.tree[id];
        if node.is_leaf()
            && node.level > 0
            && node.coarseness > 1.0
            && self.patches < self.options.max_patches as usize
        {
            self.tree.split(id, &mut self.made);
            while let Some(child) = self.made.pop() {
                self.patches += usize::from(
                    self.tree[child]
                        .parent
                        .is_some_and(|parent| self.tree[parent].children[0] != Some(child)),
                );
                self.rate(ground, child);
            }
        } else if self.tree.can_merge(id) && self.measure(ground, id, true) < MERGE_BELOW {
            self.patches -= self.tree[id].children.iter().flatten().count() - 1;
            self.tree.merge(id);
            if let Some(parent) = self.tree[id].parent {
                self.rate(ground, parent);
            }
        } else {
            return false;
        }
        true
    }

    /// Notes whether a node should be split or merged.
    #[inline]
    fn rate(&mut self, ground: &Snapshot, id: Id) {
        let (is_leaf, level) = (self.tree[id].is_leaf(), self.tree[id].level);
        let is_lowest =
            is_leaf || self.tree[id].children.into_iter().flatten().all(|child| self.tree[child].is_leaf());
        // Higher nodes only set their children's morph, which an old error does well enough.
        let coarseness = self.measure(ground, id, is_lowest);
        if if is_leaf {
            coarseness > 1.0 && level > 0
        } else {
            coarseness < MERGE_BELOW && self.tree.can_merge(id)
        } {
            self.wanted.push((self.tree[id].zoom.to_bits(), id));
        }
    }

    #[inline(always)]
    fn measure(&mut self, ground: &Snapshot, id: Id, needs_error: bool) -> f32 {
        let (node, options) = (&mut self.tree[id], &self.options);
        if !node.has_bounds {
            (node.bounds, node.has_bounds) = (bounds_of(ground, &options.frame, node.level, node.at), true);
        }
        node.zoom = self.eyes.iter().map(|eye| eye.zoom(&node.bounds)).fold(0.0, f32::max);
        let per_mm = node.zoom / (1000.0 * options.error_pixels);
        let by_cells = node.zoom * self.grid.spacing_mm as f32 * (1 << node.level) as f32
            / (1000.0 * options.cell_pixels);
        let Measured { value, is_current, is_exact } = node.error_mm;
        if needs_error
            && by_cells < MORPHED_BY
            && !(is_current && (is_exact || value as f32 * per_mm >= MORPHED_BY))
        {
            let found = self.errors.of(ground, (node.level, node.at), (MORPHED_BY / per_mm + 1.0) as u32);
            node.error_mm = Measured {
                value: found.unwrap_or_else(|least| least),
                is_current: true,
                is_exact: found.is_ok(),
            };
        }
        node.coarseness = by_cells.max(node.error_mm.value as f32 * per_mm);
        node.coarseness
    }

    /// Takes the slot of a patch that is no longer drawn. A job may use it again.
    pub fn next_dropped(&mut self) -> Option<u32> {
        self.tree.dropped.pop()
    }

    /// Takes the nearest job of this update.
    pub fn next_job(&mut self) -> Option<GroundPatchJob> {
        loop {
            let id = self.tree.jobs.pop()?;
            if let Some(what) = self.tree[id].job.take() {
                self.tree[id].is_built = true;
                // A host that takes jobs first must not then drop what it has just built.
                self.tree.dropped.retain(|&slot| slot != id);
                return Some(GroundPatchJob { patch: self.tree.patch(id), slot: id, what, padding: [0; _] });
            }
        }
    }

    /// Whether the last update left nothing for the next, so that the mesh is within its error.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// The patches to draw, which cover the map once.
    pub fn patches(&self) -> impl Iterator<Item = GroundPatchDraw> {
        // How far a leaf is morphed, and how far it is from being split.
        let morph_of = |node: &tree::Node| {
            let settled =
                if node.level == 0 { 1.0 } else { ((1.0 - node.coarseness) / SETTLED_BY).clamp(0.0, 1.0) };
            let parent = node.parent.map_or(MORPHED_BY, |parent| self.tree[parent].coarseness);
            (((MORPHED_BY - parent) / (MORPHED_BY - 1.0)).clamp(0.0, settled), settled)
        };
        self.tree.nodes.iter().zip(0..).filter(|(node, _)| node.is_leaf()).map(move |(node, id)| {
            let (own, settled) = morph_of(node);
            // Both sides of a border must agree. It is flat before either merges, and has its shape before either splits.
            let [a, b, c, d] = node.beside.map(|beside| match beside.map(|beside| &self.tree[beside]) {
                Some(beside) if beside.is_leaf() => {
                    let (other, other_settled) = morph_of(beside);
                    own.max(other).min(settled.min(other_settled))
                }
                Some(_) => 0.0,
                None => own,
            });
            GroundPatchDraw {
                bounds: node.bounds,
                patch: self.tree.patch(id),
                slot: id,
                morph: [own, a, b, c, d],
            }
        })
    }
}

fn bounds_of(ground: &Snapshot, frame: &HostFrame, level: u8, at: TileXY) -> HostBox {
    let last = (1 << level) - 1;
    let posts = posts_of(
        &ground.grid,
        TileRange::new(at.x << level, at.y << level, (at.x << level) + last, (at.y << level) + last),
    );
    let (heights, cells) = (ground.height_range(posts).unwrap_or_default(), ground.ground.frame());
    let corner = |x: f64, y: f64, z_mm: i32| WorldXYZ {
        x: cells.in_metres(0, x),
        y: cells.in_metres(1, y),
        z: f64::from(z_mm) / 1000.0,
    };
    let (x, y) = (f64::from(posts.x), f64::from(posts.y));
    frame.box_between(
        corner(x, y, heights.min_mm),
        corner(x + f64::from(posts.width - 1), y + f64::from(posts.height - 1), heights.max_mm),
    )
}
