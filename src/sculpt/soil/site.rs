//! The posts around a tool, as flat arrays, and the copies to and from tiles.

use std::ops::Range;

use super::scratch::{Flood, Slide};
use super::{LANES, Tool, wide};
use crate::grid::{GROUND_CLASSES, Rect, TerrainGrid, TileXY};
use crate::ground::{Materials, UNDIGGABLE};
use crate::query::Snapshot;
use crate::sculpt::Guards;
use crate::tile::layout::{EAST, Extent, SIDE};
use crate::tile::{Classes, Component, HeightsPool, Loose, MAX_HEIGHT_MM, Posts, Soil, Tile};

/// One huge step should not hold its working memory for good.
const MAX_POSTS_KEPT: usize = 1 << 18;
/// The softness of ground that resists nothing.
pub(super) const SOFT: i32 = 256;

/// Each array has a value for each post of `rect`, row by row, with at least two more to end a row. Those never move.
#[derive(Default)]
pub(crate) struct Site {
    pub(super) rect: Rect,
    pub(super) row: usize,
    pub(super) spacing_mm: u32,
    /// The post nearest the centre, if the centre is on the map.
    pub(super) nearest: Option<usize>,
    /// From the centre, in cells: along the tool's direction, and to its side.
    pub(super) along: Vec<f32>,
    pub(super) across: Vec<f32>,
    pub(super) old: Vec<i32>,
    pub(super) new: Vec<i32>,
    /// How far the radius, the strength, the ground and the guards let each post go.
    pub(super) min: Vec<i32>,
    pub(super) max: Vec<i32>,
    /// The top of the undisturbed ground.
    pub(super) floor: Vec<i32>,
    pub(super) softness: Vec<i32>,
    /// That of the hardest cell around the post.
    pub(super) class: Vec<u8>,
    /// The planes of `Soil`.
    pub(super) soil: [Vec<i32>; 2],
    pub(super) has_soil: bool,
    pub(super) has_loose: bool,
    pub(super) has_classes: bool,
    /// The posts that moved.
    pub(super) moved: Rect,
    /// For any step of a tool to use.
    pub(super) weights: Vec<f32>,
    pub(super) slices: Vec<f32>,
    pub(super) keys: Vec<i32>,
    pub(super) rooms: Vec<i32>,
    pub(super) slide: Slide,
    pub(super) flood: Flood,
}

pub(super) fn reset<T: Copy>(values: &mut Vec<T>, count: usize, value: T) {
    values.clear();
    values.resize(count, value);
}

/// How much of a cut of `depth` a post gives, when the top `loose` of it is loose.
#[inline(always)]
pub(super) fn yielded(depth: i32, loose: i32, softness: i32) -> i32 {
    depth.min(loose) + (((depth - loose).max(0) * softness + SOFT / 2) >> SOFT.ilog2())
}

/// Calls `copy` with each run of `part` that lies in one row of a tile: where it is in a site over `rect`, and where it
/// starts in the tile.
#[inline(always)]
fn for_each_run(
    (rect, row): (Rect, usize),
    part: Rect,
    at: TileXY,
    mut copy: impl FnMut(Range<usize>, usize),
) {
    let own = part.within(at).intersection(Rect::new(0, 0, SIDE as i32, SIDE as i32));
    let (corner, count) = (rect.within(at), (own.max_x.min(SIDE as i32 - 1) + 1 - own.min_x) as usize);
    for y in own.min_y..own.max_y + 1 {
        let first = (y - corner.min_y) as usize * row + (own.min_x - corner.min_x) as usize;
        copy(first..first + count, y as usize * SIDE + own.min_x as usize);
        if own.max_x == SIDE as i32 {
            copy(first + count..first + count + 1, EAST + y as usize);
        }
    }
}

fn tiles_of(posts: Rect, grid: &TerrainGrid) -> impl Iterator<Item = TileXY> + use<> {
    posts.tiles_of_posts().intersection(grid.tiles()).iter()
}

/// A run is too short to be worth a call to `memcpy`.
#[inline(always)]
fn copy_run(from: &[i32], to: &mut [i32]) {
    let from = &from[..to.len()];
    if let (Some(&last), Some(end)) = (from.last_chunk::<LANES>(), to.last_chunk_mut()) {
        *end = last;
        for first in (0..SIDE - LANES).step_by(LANES) {
            if first + LANES < to.len() {
                to[first..][..LANES].copy_from_slice(&from[first..][..LANES]);
            }
        }
    } else {
        (0..LANES - 1).for_each(|post| {
            if post < to.len() {
                to[post] = from[post]
            }
        });
    }
}

fn read_tile(site: (Rect, usize), at: TileXY, from: &Posts, to: &mut [i32]) {
    wide!(for_each_run(
        site,
        site.0,
        at,
        #[inline(always)]
        |run, first| copy_run(&from[first..], &mut to[run])
    ));
}

impl Site {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.old.len()
    }

    pub(super) fn top_material(&self, post: usize) -> u8 {
        Loose(self.soil[0][post]).material(self.old[post]).unwrap_or(self.class[post])
    }

    /// How much lower the site is than it was.
    pub(super) fn deficit(&self) -> i64 {
        wide!(self.old.iter().zip(&self.new).map(|(old, new)| i64::from(old - new)).sum())
    }

    pub(super) fn raise_by_rooms(&mut self) {
        wide!(self.new.iter_mut().zip(&self.rooms).for_each(|(height, rise)| *height += rise));
    }

    pub(super) fn gather(&mut self, tool: &Tool<'_>, rect: Rect, snapshot: &Snapshot, guards: &Guards<'_>) {
        let Snapshot { ground, grid, .. } = snapshot;
        let [width, rows] = [rect.max_x - rect.min_x, rect.max_y - rect.min_y]
            .map(|last| if rect.is_empty() { 0 } else { last as usize + 1 });
        let row = (width + 2).next_multiple_of(LANES);
        let count = row * rows;
        if self.old.capacity() > MAX_POSTS_KEPT.max(4 * count) {
            *self = Self::default();
        }
        (self.rect, self.row, self.spacing_mm) = (rect, row, grid.spacing_mm);
        let index_of = |[x, y]: [i32; 2]| (y - rect.min_y) as usize * row + (x - rect.min_x) as usize;
        self.nearest = tool.is_on_map().then(|| index_of(tool.nearest));

        let [loose, sunk] = &mut self.soil;
        for values in [&mut self.old, loose, sunk] {
            reset(values, count, 0);
        }
        (self.has_soil, self.has_loose) = (false, false);
        for at in tiles_of(rect, grid) {
            let tile = ground.tile(at).sculpted();
            read_tile((rect, row), at, tile.heights.posts(), &mut self.old);
            if let Some(soil) = &tile.soil {
                (self.has_soil, self.has_loose) = (true, self.has_loose || soil.has_loose());
                soil.planes()
                    .iter()
                    .zip(&mut self.soil)
                    .for_each(|(from, to)| read_tile((rect, row), at, from, to));
            }
        }
        self.new.clone_from(&self.old);
        self.place(tool, width);
        self.find_classes(snapshot);
        self.limit(tool);
        if snapshot.materials().has_bedrock() {
            self.stop_at_bedrock(snapshot);
        }
        self.obey(guards, grid);
    }

    fn place(&mut self, tool: &Tool<'_>, width: usize) {
        /// Further than any radius, and its square is finite.
        const FAR: f32 = 1e12;
        let (Self { rect, row, along, across, old, .. }, (cos, sin)) = (self, tool.cos_sin);
        along.resize(old.len(), 0.0);
        across.resize(old.len(), 0.0);
        wide!({
            let (first_x, first_y) = (rect.min_x - tool.nearest[0], rect.min_y - tool.nearest[1]);
            let (row, rest, cos, sin, width) = (*row, tool.rest, cos, sin, width as i32);
            for (y, (along, across)) in
                along.chunks_exact_mut(row).zip(across.chunks_exact_mut(row)).enumerate()
            {
                let y = (first_y + y as i32) as f32 - rest[1];
                let vectors =
                    along.as_chunks_mut::<LANES>().0.iter_mut().zip(across.as_chunks_mut::<LANES>().0);
                for (vector, (along, across)) in vectors.enumerate() {
                    let columns: [i32; LANES] = std::array::from_fn(|lane| (vector * LANES + lane) as i32);
                    let x = columns.map(|column| (first_x + column) as f32 - rest[0]);
                    *along = std::array::from_fn(|lane| {
                        if columns[lane] < width { x[lane] * cos + y * sin } else { FAR }
                    });
                    *across = x.map(|x| y * cos - x * sin);
                }
            }
        });
    }

    /// A post goes by the hardest cell that it touches, or rock would give way at its edges.
    fn find_classes(&mut self, snapshot: &Snapshot) {
        let (Snapshot { ground, grid, .. }, materials) = (snapshot, snapshot.materials());
        let (rect, row, count) = (self.rect, self.row, self.len());
        let softness = |hardness: u8| i32::from(UNDIGGABLE - hardness) * SOFT / i32::from(UNDIGGABLE);
        reset(&mut self.class, count, 0);
        reset(&mut self.softness, count, softness(materials.of(0).hardness));
        let around = Rect::new(rect.min_x - 1, rect.min_y - 1, rect.max_x, rect.max_y);
        let cells = around.intersection(grid.cells());
        self.has_classes =
            count > 0 && cells.tiles_of_cells().iter().any(|at| ground.tile(at).sculpted().classes.is_some());
        if !self.has_classes {
            return;
        }
        let ranks: [i32; GROUND_CLASSES as usize] =
            std::array::from_fn(|class| i32::from(materials.of(class as u8).hardness) << 8 | class as i32);
        let ranked = &mut self.keys;
        reset(ranked, count + row + 1, 0);
        for at in cells.tiles_of_cells().iter() {
            let classes = Classes::of(&ground.tile(at).sculpted().classes).cells();
            let own = cells.intersection(
                Rect::new(0, 0, SIDE as i32 - 1, SIDE as i32 - 1)
                    .moved_by(at.x * SIDE as i32, at.y * SIDE as i32),
            );
            for_each_run((around, row), own, at, |run, first| {
                ranked[run]
                    .iter_mut()
                    .zip(&classes[first..])
                    .for_each(|(rank, &class)| *rank = ranks[usize::from(class) % ranks.len()]);
            });
        }
        wide!({
            let [a, b, c, d] = [
                &ranked[..count],
                &ranked[1..][..count],
                &ranked[row..][..count],
                &ranked[row + 1..][..count],
            ];
            let (class, soft) = (&mut self.class[..count], &mut self.softness[..count]);
            for post in 0..count {
                let rank = a[post].max(b[post]).max(c[post].max(d[post]));
                (class[post], soft[post]) = (rank as u8, softness((rank >> 8) as u8));
            }
        });
    }

    fn limit(&mut self, tool: &Tool<'_>) {
        let count = self.len();
        for values in [&mut self.min, &mut self.max, &mut self.floor] {
            values.resize(count, 0);
        }
        wide!({
            let (min, max, floor) =
                (&mut self.min[..count], &mut self.max[..count], &mut self.floor[..count]);
            let (old, loose, softness) =
                (&self.old[..count], &self.soil[0][..count], &self.softness[..count]);
            let (along, across, squared) =
                (&self.along[..count], &self.across[..count], tool.inside_squared());
            let (nearest, strength) = (self.nearest.map_or(u32::MAX, |post| post as u32), tool.strength_mm);
            for post in 0..count {
                let is_inside = along[post] * along[post] + across[post] * across[post] < squared;
                let (height, strength) =
                    (old[post], if is_inside | (post as u32 == nearest) { strength } else { 0 });
                let firm = Loose(loose[post]).floor(height);
                min[post] = (height - yielded(strength, height - firm, softness[post])).max(-MAX_HEIGHT_MM);
                (floor[post], max[post]) = (firm, (height + strength).min(MAX_HEIGHT_MM));
            }
        });
    }

    fn stop_at_bedrock(&mut self, snapshot: &Snapshot) {
        let (count, materials): (_, &Materials) = (self.len(), snapshot.materials());
        reset(&mut self.keys, count, 0);
        for at in tiles_of(self.rect, &snapshot.grid) {
            read_tile((self.rect, self.row), at, snapshot.authored.tile(at).heights.posts(), &mut self.keys);
        }
        let depths: [i32; GROUND_CLASSES as usize] = std::array::from_fn(|class| {
            materials.of(class as u8).depth_mm.min(2 * MAX_HEIGHT_MM as u32) as i32
        });
        for post in 0..count {
            let bedrock = self.keys[post] - depths[usize::from(self.class[post]) % depths.len()];
            self.min[post] = self.min[post].max(bedrock.min(self.floor[post]));
        }
    }

    /// Visits the posts on the map's rim, in runs.
    pub(super) fn for_each_rim_run(
        &mut self,
        grid: &TerrainGrid,
        mut visit: impl FnMut(&mut Self, Range<usize>),
    ) {
        let (rect, map) = (self.rect, grid.posts());
        let rims = [
            Rect { max_x: 0, ..map },
            Rect { max_y: 0, ..map },
            Rect { min_x: map.max_x, ..map },
            Rect { min_y: map.max_y, ..map },
        ];
        for rim in rims.map(|rim| rim.intersection(rect).moved_by(-rect.min_x, -rect.min_y)) {
            for y in (rim.min_y..rim.max_y + 1).take_while(|_| !rim.is_empty()) {
                let first = y as usize * self.row;
                visit(self, first + rim.min_x as usize..first + rim.max_x as usize + 1);
            }
        }
    }

    /// The rim stays too. Its posts have less ground round them, so a millimetre there would be another volume.
    fn obey(&mut self, guards: &Guards<'_>, grid: &TerrainGrid) {
        self.for_each_rim_run(grid, |Self { old, min, max, .. }, run| {
            min[run.clone()].copy_from_slice(&old[run.clone()]);
            max[run.clone()].copy_from_slice(&old[run]);
        });
        let Self { rect, row, min, max, .. } = self;
        for at in tiles_of(*rect, grid).take_while(|_| guards.hold_any_post()) {
            let [least, most] = guards.range_of_posts(at);
            for_each_run((*rect, *row), *rect, at, |run, first| {
                for (post, own) in run.zip(first..) {
                    (min[post], max[post]) = (min[post].max(least[own]), max[post].min(most[own]));
                }
            });
        }
    }

    /// Visits the posts that are not at their old heights, in order.
    #[inline(always)]
    pub(super) fn for_each_moved(&mut self, mut visit: impl FnMut(&mut Self, usize)) {
        for first in (0..self.len()).step_by(LANES) {
            let (old, new) = (&self.old[first..][..LANES], &self.new[first..][..LANES]);
            let mut moved =
                (0..LANES).fold(0u32, |moved, lane| moved | u32::from(old[lane] != new[lane]) << lane);
            while moved != 0 {
                visit(self, first + moved.trailing_zeros() as usize);
                moved &= moved - 1;
            }
        }
    }

    /// Works out `moved`.
    pub(super) fn bound_moved(&mut self) {
        let Self { old, new, row, rect, .. } = self;
        let (mut columns, mut rows) = ([i32::MAX, -1], [i32::MAX, -1]);
        wide!(for (y, (old, new)) in old.chunks_exact(*row).zip(new.chunks_exact(*row)).enumerate() {
            for (vector, (old, new)) in
                old.as_chunks::<LANES>().0.iter().zip(new.as_chunks::<LANES>().0).enumerate()
            {
                let moved =
                    (0..LANES).fold(0u32, |moved, lane| moved | u32::from(old[lane] != new[lane]) << lane);
                if moved != 0 {
                    let first = (vector * LANES) as i32;
                    columns = [
                        columns[0].min(first + moved.trailing_zeros() as i32),
                        columns[1].max(first + moved.ilog2() as i32),
                    ];
                    rows = [rows[0].min(y as i32), y as i32];
                }
            }
        });
        self.moved = if rows[1] < 0 {
            Rect::default()
        } else {
            Rect::new(columns[0], rows[0], columns[1], rows[1]).moved_by(rect.min_x, rect.min_y)
        };
    }

    /// The posts that the step moved.
    pub fn moved(&self) -> Rect {
        self.moved
    }

    /// Gives `write` each sculpted tile that the step changed.
    pub fn scatter(&self, snapshot: &Snapshot, pool: &mut HeightsPool, mut write: impl FnMut(TileXY, Tile)) {
        let (site, moved) = ((self.rect, self.row), self.moved);
        for at in tiles_of(moved, &snapshot.grid) {
            let (old, extent) = (snapshot.ground.tile(at).sculpted(), Extent::of(&snapshot.grid, at));
            let differs = |from: &[i32], held: &Posts| {
                let mut differs = false;
                for_each_run(site, moved, at, |run, first| {
                    differs = differs || from[run.clone()] != held[first..][..run.len()]
                });
                differs
            };
            let put = |from: &[i32], to: &mut Posts| {
                wide!(for_each_run(
                    site,
                    moved,
                    at,
                    #[inline(always)]
                    |run, first| copy_run(&from[run.clone()], &mut to[first..][..run.len()])
                ));
            };
            if !differs(&self.new, old.heights.posts()) {
                continue;
            }
            let mut heights = pool.take();
            heights.edit(|posts| {
                *posts = *old.heights.posts();
                put(&self.new, posts);
            });
            heights.settle(extent);
            let mut tile = old.with(Component::Heights(heights.shareable()));
            if self.has_soil
                && self.soil.iter().zip(Soil::of(&old.soil).planes()).any(|(from, held)| differs(from, held))
            {
                tile.soil = Soil::edited(&old.soil, |planes| {
                    self.soil.iter().zip(planes).for_each(|(from, to)| put(from, to))
                });
            }
            write(at, tile);
        }
    }
}
