//! A rectangle of heights from a game's own simulation.

use super::MAX_BRUSH_TILES;
use super::plan::Planner;
use crate::command::{BrushKind, SculptCommand, SculptLimits};
use crate::grid::{Rect, TileRange};
use crate::query::{GroundRect, Snapshot};
use crate::sculpt::Guards;
use crate::support::error::{Result, ensure};
use crate::tile::Component;
use crate::tile::layout::{Extent, SIDE, post_index};

/// New heights for the sculpted ground, which are undone with the rest of their stroke.
#[derive(Clone, Copy)]
pub struct HeightsWrite<'a> {
    /// Not 0.
    pub stroke: u32,
    /// It lies on the map.
    pub posts: GroundRect,
    /// One for each post, row by row.
    pub heights_mm: &'a [i32],
    /// Only their guards count.
    pub limits: Option<&'a SculptLimits>,
}

impl HeightsWrite<'_> {
    /// The step that it is like, to history and to the guards.
    pub(crate) fn as_step(&self) -> SculptCommand {
        SculptCommand { stroke: self.stroke, brush: BrushKind::Flatten, ..SculptCommand::default() }
    }

    fn rect(&self) -> Rect {
        let GroundRect { x, y, width, height } = self.posts;
        Rect::new(x, y, x + width as i32 - 1, y + height as i32 - 1)
    }

    pub(super) fn written_tiles(&self, snapshot: &Snapshot) -> Result<TileRange> {
        ensure!(self.stroke != 0, InvalidArgument, "Stroke is 0");
        snapshot.check_posts(self.posts)?;
        let (count, given) = (self.posts.width as usize * self.posts.height as usize, self.heights_mm.len());
        ensure!(given == count, InvalidArgument, "there are {given} heights for {count} posts");
        let tiles = self.rect().tiles_of_posts().intersection(snapshot.grid.tiles());
        ensure!(
            tiles.count() <= MAX_BRUSH_TILES.into(),
            TooLarge,
            "one write may cover {MAX_BRUSH_TILES} tiles, not {}",
            tiles.count()
        );
        Ok(tiles)
    }

    pub(super) fn plan(&self, planner: &mut Planner<'_>, written: TileRange) {
        let (snapshot, workspace, written) = (planner.snapshot, &mut *planner.workspace, [written]);
        let guards = Guards::new(snapshot, &workspace.caches, &self.as_step(), self.limits, &written);
        let new_tile = |at| {
            let (old, rect, mut new) =
                (snapshot.ground.tile(at).sculpted(), self.rect().within(at), workspace.tools.pool.take());
            let own = rect.intersection(Rect::new(0, 0, SIDE as i32, SIDE as i32));
            new.edit(|posts| {
                *posts = *old.heights.posts();
                for y in own.min_y..=own.max_y {
                    let row = &self.heights_mm[(y - rect.min_y) as usize * self.posts.width as usize..];
                    (own.min_x..=own.max_x).for_each(|x| {
                        posts[post_index(x as usize, y as usize)] = row[(x - rect.min_x) as usize]
                    });
                }
            });
            new.settle(Extent::of(&snapshot.grid, at));
            (
                at,
                old.with(guards.restrain(at, Component::Heights(new.shareable()), &mut workspace.tools.pool)),
            )
        };
        let tiles: Vec<_> = written[0].iter().map(new_tile).collect();
        drop(guards);
        tiles.into_iter().for_each(|(at, tile)| planner.put_sculpted(at, tile));
        planner.lay_features_back();
    }
}
