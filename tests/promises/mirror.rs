//! A copy of every answer about the ground, refreshed only where the journal points and for the bits that it names.

use std::collections::{BTreeMap, BTreeSet};

use orrery_terrain_core::grid::{TileRange, TileXY, WorldXY};
use orrery_terrain_core::journal::{
    FAR_LEVELS, GroundChange, GroundChangeWhat as What, GroundCursor, GroundFilter,
};
use orrery_terrain_core::query::{FAR_TILE_POSTS, GroundRect, GroundTileChange, Snapshot};

/// One kind of answer about one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    Heights,
    Normals,
    Loose,
    Classes,
    Paint,
    Features,
    Detail,
    Far(u32),
}

const NEAR_ANSWERS: [(Answer, What); 7] = [
    (Answer::Heights, What::Heights),
    (Answer::Normals, What::Heights),
    (Answer::Loose, What::Heights),
    (Answer::Classes, What::GroundClass),
    (Answer::Paint, What::Paint),
    (Answer::Features, What::Features),
    (Answer::Detail, What::Detail),
];

fn rect_of(snapshot: &Snapshot, tile: TileXY, extra: u32) -> GroundRect {
    let (grid, x, y) = (snapshot.grid(), tile.x * 32, tile.y * 32);
    GroundRect {
        x,
        y,
        width: (grid.cells_x - x as u32).min(32) + extra,
        height: (grid.cells_y - y as u32).min(32) + extra,
    }
}

fn copied<T: bytemuck::Pod>(count: u32, copy: impl FnOnce(&mut [T])) -> Vec<u8> {
    let mut values = vec![T::zeroed(); count as usize];
    copy(&mut values);
    bytemuck::cast_slice(&values).to_vec()
}

fn ask(snapshot: &Snapshot, answer: Answer, tile: TileXY) -> Vec<u8> {
    if let Answer::Far(level) = answer {
        let mut posts = [0; (FAR_TILE_POSTS * FAR_TILE_POSTS) as usize];
        snapshot.copy_far_tile(level, tile, &mut posts).unwrap();
        return bytemuck::cast_slice(&posts).to_vec();
    }
    let (posts, cells) = (rect_of(snapshot, tile, 1), rect_of(snapshot, tile, 0));
    let (count, (min, max)) = (posts.width * posts.height, snapshot.grid().corners(tile.into()));
    match answer {
        Answer::Heights => copied(count, |out| snapshot.copy_heights(posts, out).unwrap()),
        Answer::Normals => copied(count, |out| snapshot.copy_normals_rgba(posts, out).unwrap()),
        Answer::Loose => copied(count, |out| snapshot.copy_loose(posts, out).unwrap()),
        Answer::Classes => {
            copied(cells.width * cells.height, |out| snapshot.copy_classes(cells, out).unwrap())
        }
        Answer::Paint => copied(count, |out| snapshot.copy_paint_rgba(posts, 0, out).unwrap()),
        Answer::Features => snapshot
            .features_in(min, max)
            .iter()
            .flat_map(|placed| format!("{:?}", placed.feature()).into_bytes())
            .collect(),
        _ => vec![snapshot.detail_at(WorldXY { x: min.x + 0.1, y: min.y + 0.1 }).unwrap()],
    }
}

/// An answer, and the X and Y of its tile.
type Question = (Answer, i32, i32);

/// What an entry says may have changed.
fn questions(
    snapshot: &Snapshot,
    tiles: TileRange,
    what: What,
    levels: u16,
) -> impl Iterator<Item = Question> {
    let near = NEAR_ANSWERS
        .into_iter()
        .filter(move |&(_, bit)| levels == 0 && what.intersects(bit))
        .map(move |(answer, _)| (answer, tiles));
    let far = (0..FAR_LEVELS)
        .filter(move |level| levels >> level & 1 != 0)
        .map(move |level| (Answer::Far(level), snapshot.far_tiles_over(tiles, level)));
    near.chain(far).flat_map(|(answer, tiles)| tiles.iter().map(move |tile| (answer, tile.x, tile.y)))
}

#[derive(Default)]
pub struct Mirror {
    cursor: GroundCursor,
    answers: BTreeMap<Question, Vec<u8>>,
}

impl Mirror {
    /// A full read.
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut mirror = Self::default();
        mirror.follow(snapshot);
        mirror
    }

    /// Whether the journal told it to rebuild.
    pub fn follow(&mut self, snapshot: &Snapshot) -> bool {
        let (mut entries, mut stale) = ([GroundChange::default(); 256], BTreeSet::new());
        let read = loop {
            let read = snapshot.journal().changes_since(&mut self.cursor, &mut entries);
            for entry in &entries[..read.count] {
                stale.extend(questions(snapshot, entry.edit_tiles, entry.what, entry.levels));
            }
            if !read.more.get() {
                break read;
            }
        };
        if read.reset.get() {
            stale.extend(questions(snapshot, snapshot.grid().tiles(), What::EVERY, 0));
            stale.extend(questions(snapshot, snapshot.grid().tiles(), What::Heights, u16::MAX));
        }
        let answers =
            stale.into_iter().map(|(answer, x, y)| ((answer, x, y), ask(snapshot, answer, TileXY { x, y })));
        self.answers.extend(answers);
        read.reset.get()
    }

    pub fn first_difference(&self, other: &Self) -> Option<Question> {
        other.answers.iter().find(|(key, answer)| self.answers.get(key) != Some(answer)).map(|(key, _)| *key)
    }
}

/// A tile whose heights, classes or paint `changed_tiles` is wrong about, or that it lists twice.
/// Each snapshot comes with its full read.
pub fn unlisted_change(
    (before, read_before): (&Snapshot, &Mirror),
    (after, read_after): (&Snapshot, &Mirror),
) -> Option<(Answer, TileXY)> {
    let mut listed = vec![GroundTileChange::default(); 1000];
    let count = after.changed_tiles(before, &GroundFilter::default(), &mut listed).unwrap();
    let values = NEAR_ANSWERS
        .into_iter()
        .filter(|(answer, _)| matches!(answer, Answer::Heights | Answer::Classes | Answer::Paint));
    let mut questions =
        values.flat_map(|(answer, bit)| after.grid().tiles().iter().map(move |tile| (answer, bit, tile)));
    let is_wrong = |&(answer, bit, tile): &(Answer, What, TileXY)| {
        let times_listed = listed[..count]
            .iter()
            .filter(|change| change.tile == tile && change.what.intersects(bit))
            .count();
        let question = (answer, tile.x, tile.y);
        times_listed != usize::from(read_before.answers[&question] != read_after.answers[&question])
    };
    questions.find(is_wrong).map(|(answer, _, tile)| (answer, tile))
}

/// A border post that the tiles on its two sides disagree on. Each is asked a hair's breadth inside its own edge.
pub fn crack_in(snapshot: &Snapshot) -> Option<(u32, u32)> {
    let grid = snapshot.grid();
    let is_cracked = |&(x, y): &(u32, u32)| {
        let metres = |post: u32, origin_mm: i32, cells: u32, side: f64| {
            (f64::from(origin_mm)
                + (f64::from(post) + side * 1e-10).clamp(0.0, cells.into()) * f64::from(grid.spacing_mm))
                / 1000.0
        };
        let around = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)].map(|(side_x, side_y)| WorldXY {
            x: metres(x, grid.origin_x_mm, grid.cells_x, side_x),
            y: metres(y, grid.origin_y_mm, grid.cells_y, side_y),
        });
        let heights: Vec<_> = around.iter().filter_map(|&place| snapshot.height_at(place)).collect();
        let paint = around.map(|place| snapshot.paint_at(place).unwrap().weights);
        heights.iter().any(|height| (height - heights[0]).abs() > 0.0005)
            || paint.iter().any(|weights| weights.iter().zip(paint[0]).any(|(a, b)| (a - b).abs() > 0.001))
    };
    let posts = (0..=grid.cells_y).flat_map(|y| (0..=grid.cells_x).map(move |x| (x, y)));
    posts.filter(|(x, y)| x % 32 == 0 || y % 32 == 0).find(is_cracked)
}
