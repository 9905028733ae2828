//! The brushes: tiles in, new layers out.
//!
//! A step works on one tile at a time. `footprint` gives each post a weight, `mask` shapes the weights, and
//! the brush's kernel turns them into new values. A border post is worked out once in each tile that holds
//! it, so every kernel must depend on the post's place in the world and never on its place in the tile.

mod class;
mod falloff;
mod footprint;
mod height;
mod mask;
mod paint;
mod window;

use fearless_simd::Level;

use crate::command::{BrushKind, FlattenDirection, Mask, SculptCommand, StampBlend};
use crate::grid::{TerrainGrid, TileRange, TileXY};
use crate::ground::lanes::{Patch, Plane, vectorized};
use crate::ground::layout::{Extent, locate_post, post_index};
use crate::ground::{Ground, Heights, HeightsPool, Layer, MAX_HEIGHT_MM, Tile};
use footprint::{Footprint, Placing};
use height::{Pass, Stride};
use mask::{MaskScratch, MaskShape};
use window::Window;

/// A checked brush command, placed on a grid.
pub(crate) struct Step<'a> {
    command: &'a SculptCommand,
    grid: &'a TerrainGrid,
    footprint: Footprint,
    mask: Option<MaskShape<'a>>,
}

/// Working memory for steps. It is too large for a worker's stack.
#[derive(Default)]
pub(crate) struct Scratch {
    placing: Placing,
    weights: Plane<f32>,
    shape: Plane<f32>,
    mask: MaskScratch,
    window: Window,
}

/// What a step works with, besides the ground.
pub(crate) struct Bench<'a> {
    pub level: Level,
    pub scratch: &'a mut Scratch,
    pub pool: &'a mut HeightsPool,
}

impl<'a> Step<'a> {
    pub fn new(command: &'a SculptCommand, grid: &'a TerrainGrid, mask: Option<&'a Mask>) -> Self {
        let mask = mask.map(|mask| MaskShape::new(mask, command));
        Self { command, grid, footprint: Footprint::new(command, grid), mask }
    }

    /// The tiles that the step may write.
    pub fn tiles(&self) -> TileRange {
        let rect = self.footprint.rect;
        let tiles = match self.command.brush {
            BrushKind::PaintChannel => rect.tiles_of_cells(),
            _ => rect.tiles_of_posts(),
        };
        tiles.intersection(self.grid.tiles())
    }

    /// The tiles whose answers the step may change.
    pub fn changed_range(&self) -> TileRange {
        if self.command.brush.moves_heights() {
            self.footprint.rect.tiles_of_normals().intersection(self.grid.tiles())
        } else {
            self.tiles()
        }
    }

    /// Adds to `out` the new layer of each tile under the brush. Some may equal the old ones.
    pub fn run(&self, ground: &Ground, bench: &mut Bench<'_>, out: &mut Vec<(TileXY, Layer)>) {
        for at in self.tiles().iter().filter(|&at| self.footprint.may_reach(at)) {
            let patch = Patch::of(self.footprint.rect, at);
            self.weigh(at, &patch, bench.level, bench.scratch);
            out.push((at, self.new_layer(ground, at, &patch, bench)));
        }
    }

    fn weigh(&self, at: TileXY, patch: &Patch, level: Level, scratch: &mut Scratch) {
        use {footprint::weigh, mask::apply};
        vectorized!(level, weigh(&self.footprint, (at, patch), &mut scratch.placing, &mut scratch.weights));
        if let Some(mask) = &self.mask {
            // A stamp that replaces the ground fades in by its falloff alone: its mask is the shape.
            let shape = (self.command.stamp_blend != StampBlend::Add).then_some(&mut scratch.shape);
            vectorized!(
                level,
                apply(mask, (&scratch.placing, patch), &mut scratch.mask, &mut scratch.weights, shape)
            );
        }
    }

    fn new_layer(&self, ground: &Ground, at: TileXY, patch: &Patch, bench: &mut Bench<'_>) -> Layer {
        use {class::set_class, paint::lay_paint};
        let (command, old, weights) = (self.command, ground.tile(at), &bench.scratch.weights);
        match command.brush {
            BrushKind::Paint => {
                Layer::Paint(vectorized!(bench.level, lay_paint(&old.paint, patch, weights, command)))
            }
            BrushKind::PaintChannel => {
                Layer::Classes(set_class(&old.classes, patch, weights, command.channel_value))
            }
            _ => {
                let mut new = bench.pool.take();
                self.move_heights(ground, (at, old), patch, bench, &mut new);
                new.settle(Extent::of(self.grid, at));
                Layer::Heights(new.shareable())
            }
        }
    }

    fn move_heights(
        &self,
        ground: &Ground,
        (at, old): (TileXY, &Tile),
        patch: &Patch,
        bench: &mut Bench<'_>,
        new: &mut Heights,
    ) {
        use height::{flatten, raise, smooth, stamp};
        let (command, level) = (self.command, bench.level);
        let Scratch { weights, shape, window, .. } = &mut *bench.scratch;
        let pass = Pass { old: old.heights.posts(), new, patch, weights };
        let strength = command.strength_mm.clamp(-2 * MAX_HEIGHT_MM, 2 * MAX_HEIGHT_MM) as f32;
        let stride = Stride::up_to(command.strength_mm.unsigned_abs());
        match (command.brush, command.stamp_blend) {
            (BrushKind::Flatten, _) => {
                let target = command.target_mm.clamp(-MAX_HEIGHT_MM, MAX_HEIGHT_MM);
                vectorized!(level, flatten(pass, target, stride.only(command.flatten_direction)));
            }
            (BrushKind::Smooth, _) => {
                use window::gather;
                vectorized!(
                    level,
                    gather(window, self.grid, at, patch, |at| ground.tile(at).heights.posts())
                );
                vectorized!(level, smooth(pass, window, stride));
            }
            (_, StampBlend::Add) => vectorized!(level, raise(pass, strength)),
            (_, blend) => {
                let stride = Stride::ANY.only(match blend {
                    StampBlend::Min => FlattenDirection::LowerOnly,
                    StampBlend::Max => FlattenDirection::RaiseOnly,
                    _ => FlattenDirection::Both,
                });
                vectorized!(level, stamp(pass, shape, self.footing(ground), strength, stride));
            }
        }
    }

    /// The height of the post nearest the centre.
    fn footing(&self, ground: &Ground) -> i32 {
        let [x, y] = self.footprint.nearest_post();
        let (at, x, y) = locate_post(self.grid, x, y);
        ground.tile(at).heights.posts()[post_index(x, y)]
    }
}
