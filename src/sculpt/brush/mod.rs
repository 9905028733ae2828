//! The brushes: tiles in, new components out.
//!
//! A step works on one tile at a time. `footprint` gives each post a weight, `mask` shapes the weights, and
//! the brush's kernel turns them into new values. A border post is worked out once in each tile that holds
//! it, so every kernel must depend on the post's position in the world and never on its position in the tile.

mod blur;
mod class;
mod erode;
mod falloff;
mod footprint;
mod halo;
mod height;
mod mask;
mod noise;
mod paint;

use std::cell::OnceCell;

use crate::command::{BrushKind, FlattenDirection, Mask, SculptCommand, StampBlend};
use crate::grid::{TerrainGrid, TileRange, TileXY};
use crate::ground::Ground;
use crate::support::simd::vectorized;
use crate::tile::lanes::{Plane, TileRegion};
use crate::tile::layout::{Extent, POSTS, SIDE, locate_post, post_index};
use crate::tile::{Component, Heights, HeightsPool, MAX_HEIGHT_MM, Posts, Tile};
use blur::Blur;
use erode::{Talus, allowance, share_between_pairs, slump};
pub(crate) use falloff::Falloff;
use footprint::{BrushCoords, Footprint, fill_coords, region_in, weigh};
use halo::{Halo, HaloColumns};
use height::{MaxDelta, Pass, close_gaps, flatten, raise, restore, roughen, smooth, stamp, terrace};
use mask::{MaskScratch, MaskShape, weigh_masked};
use noise::{NoiseScratch, Octave, pattern};
use paint::lay_paint;

/// One huge step should not hold its working memory for good.
const MAX_ALLOWANCES_KEPT: usize = 512;
const DEFAULT_TERRACE_CELLS: f32 = 4.0;

/// A checked brush command, placed on a grid.
pub(crate) struct Step<'a> {
    command: &'a SculptCommand,
    grid: &'a TerrainGrid,
    footprint: Footprint,
    mask: Option<MaskShape<'a>>,
    octaves: OnceCell<[Octave; 2]>,
    talus: OnceCell<Talus>,
}

/// The ground that a step reads.
pub(crate) struct Canvas<'a> {
    pub ground: &'a Ground,
    pub base: &'a Ground,
    /// Clamps each post's erosion allowance to how far the guards let it move, both up and down.
    pub clamp_allowances: &'a dyn Fn(TileXY, &mut Posts),
}

impl Canvas<'_> {
    #[inline(always)]
    fn posts(&self, at: TileXY) -> &Posts {
        self.ground.tile(at).sculpted().heights.posts()
    }
}

/// Working memory for steps. It is too large for a worker's stack.
#[derive(Default)]
struct Scratch {
    coords: BrushCoords,
    weights: Plane<f32>,
    shape: Plane<f32>,
    mask: MaskScratch,
    noise: NoiseScratch,
    halos: [HaloColumns; 2],
    blur: Blur,
    /// For Erode: how far each post may move, for every tile of the step.
    allowances: Vec<Posts>,
}

/// What a step works with, besides the ground.
#[derive(Default)]
pub(crate) struct Tools {
    pub pool: HeightsPool,
    scratch: Box<Scratch>,
}

impl<'a> Step<'a> {
    #[inline]
    pub fn new(command: &'a SculptCommand, grid: &'a TerrainGrid, mask: Option<&'a Mask>) -> Self {
        let mask = mask.map(|mask| MaskShape::new(mask, command));
        Self {
            command,
            grid,
            footprint: Footprint::new(command, grid),
            mask,
            octaves: OnceCell::new(),
            talus: OnceCell::new(),
        }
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

    /// The post of a tile that the step is most likely to move, as an index.
    ///
    /// Checking it first usually spares comparing whole tiles. Without that, a step takes about 10% longer at a radius
    /// of 4 cells, 6% at 16, and up to 3% at 64.
    pub fn likeliest_post(&self, at: TileXY) -> usize {
        let [x, y] = self.footprint.nearest_post();
        let within = |post: u32, tile: i32| (post as i32 - tile * SIDE as i32).clamp(0, SIDE as i32) as usize;
        post_index(within(x, at.x), within(y, at.y))
    }

    /// Gives `write` each sculpted tile under the brush, and its new component. Some may equal the old ones.
    pub fn run(
        &self,
        canvas: &Canvas<'_>,
        tools: &mut Tools,
        mut write: impl FnMut(TileXY, &Tile, Component, &mut HeightsPool),
    ) {
        tools.scratch.coords.tile_row = None;
        if self.command.brush == BrushKind::Erode {
            self.work_out_allowances(canvas, tools);
        }
        for at in self.tiles().iter() {
            let Some(region) = &vectorized!(region_in(&self.footprint, at)) else { continue };
            if self.command.brush != BrushKind::Erode {
                self.weigh(at, region, tools);
            }
            let old = canvas.ground.tile(at).sculpted();
            write(at, old, self.new_component(canvas, at, old, region, tools), &mut tools.pool);
        }
    }

    /// The two most used brushes, with default settings, skip the pass that stores their weights.
    /// Without this, their steps take 3 to 6% longer.
    fn weighs_in_its_kernel(&self) -> bool {
        matches!(self.command.brush, BrushKind::Raise | BrushKind::Smooth)
            && self.command.width_mm == 0
            && self.mask.is_none()
            && self.footprint.is_plain_bell()
    }

    fn weigh(&self, at: TileXY, region: &TileRegion, tools: &mut Tools) {
        let Scratch { coords, weights, shape, mask: mask_scratch, .. } = &mut *tools.scratch;
        vectorized!(fill_coords(&self.footprint, at, coords));
        if self.weighs_in_its_kernel() {
            return;
        }

        let Some(mask) = &self.mask else {
            return vectorized!(weigh(&self.footprint, coords, region, weights));
        };
        // A stamp that replaces the ground fades in by its falloff alone: its mask is the shape.
        let shape = (self.command.stamp_blend != StampBlend::Add).then_some(shape);
        vectorized!(weigh_masked((&self.footprint, mask), (coords, region), mask_scratch, weights, shape));
    }

    /// Erode moves earth between posts, so it needs the weights across each tile's borders too.
    fn work_out_allowances(&self, canvas: &Canvas<'_>, tools: &mut Tools) {
        let allowances = &mut tools.scratch.allowances;
        let count = (self.tiles().count() as usize).max(allowances.len().min(MAX_ALLOWANCES_KEPT));
        allowances.resize(count, [0; POSTS]);
        allowances.shrink_to(MAX_ALLOWANCES_KEPT);
        let limit_mm = MaxDelta::up_to(self.command.strength_mm.unsigned_abs()).up;
        for (index, at) in self.tiles().iter().enumerate() {
            let Some(region) = &vectorized!(region_in(&self.footprint, at)) else {
                tools.scratch.allowances[index].fill(0);
                continue;
            };
            self.weigh(at, region, tools);
            let Scratch { weights, allowances, .. } = &mut *tools.scratch;
            let allowed = &mut allowances[index];
            vectorized!(allowance(region, weights, limit_mm, allowed));
            (canvas.clamp_allowances)(at, allowed);
            Extent::of(self.grid, at).repeat_rim(allowed);
            vectorized!(share_between_pairs(allowed));
        }
    }

    fn new_component(
        &self,
        canvas: &Canvas<'_>,
        at: TileXY,
        old: &Tile,
        region: &TileRegion,
        tools: &mut Tools,
    ) -> Component {
        let (command, weights) = (self.command, &tools.scratch.weights);
        match command.brush {
            BrushKind::Paint => {
                Component::Paint(vectorized!(lay_paint(&old.paint, region, weights, command)))
            }
            BrushKind::PaintChannel => {
                Component::Classes(class::set_class(&old.classes, region, weights, command.channel_value))
            }
            _ => {
                let mut new = tools.pool.take();
                self.move_heights(canvas, at, old.heights.posts(), region, &mut new, tools);
                new.settle(Extent::of(self.grid, at));
                Component::Heights(new.shareable())
            }
        }
    }

    fn move_heights(
        &self,
        canvas: &Canvas<'_>,
        at: TileXY,
        old: &Posts,
        region: &TileRegion,
        new: &mut Heights,
        tools: &mut Tools,
    ) {
        let (command, grid) = (self.command, self.grid);
        let Scratch { coords, weights, shape, noise, halos: [heights, allowed], allowances, blur, .. } =
            &mut *tools.scratch;
        let pass = Pass { old, new, region, weights: &*weights };
        let strength = command.strength_mm.clamp(-2 * MAX_HEIGHT_MM, 2 * MAX_HEIGHT_MM) as f32;
        let max_delta = MaxDelta::up_to(command.strength_mm.unsigned_abs());
        let target = command.target_mm.clamp(-MAX_HEIGHT_MM, MAX_HEIGHT_MM);
        match (command.brush, command.stamp_blend) {
            (BrushKind::Flatten, _) => {
                vectorized!(flatten(pass, target, max_delta.only(command.flatten_direction)))
            }
            (BrushKind::Smooth, _) if Blur::reach(command, grid) > 1 => {
                blur.gaps((grid, at), Blur::reach(command, grid), |at| canvas.posts(at), shape);
                vectorized!(close_gaps(pass, shape, max_delta));
            }
            (BrushKind::Smooth, _) => {
                let halo = Halo::around(grid, at, region, heights, |at| canvas.posts(at));
                if self.weighs_in_its_kernel() {
                    vectorized!(smooth(pass.weighted_by(&*coords), halo, shape, max_delta));
                } else {
                    vectorized!(smooth(pass, halo, shape, max_delta));
                }
            }
            (BrushKind::Noise, _) => {
                let octaves = self.octaves.get_or_init(|| noise::octaves(command, grid));
                vectorized!(pattern(octaves, at, region, noise, shape));
                vectorized!(roughen(pass, shape, strength));
            }
            (BrushKind::Terrace, _) => {
                let rise = match command.scale_mm {
                    0 => DEFAULT_TERRACE_CELLS * grid.spacing_mm as f32,
                    scale_mm => scale_mm as f32,
                };
                vectorized!(terrace(pass, target, rise, max_delta));
            }
            (BrushKind::Erode, _) => {
                let tiles = self.tiles();
                let allowances_of =
                    |at| tiles.position_of(at).map_or(&[0; POSTS], |index| &allowances[index]);
                let halos = [
                    Halo::around(grid, at, region, heights, |at| canvas.posts(at)),
                    Halo::around(grid, at, region, allowed, allowances_of),
                ];
                let talus = *self.talus.get_or_init(|| Talus::new(command, grid));
                vectorized!(slump(pass, halos, talus));
            }
            (BrushKind::Restore, _) => {
                vectorized!(restore(pass, canvas.base.tile(at).heights.posts(), max_delta))
            }
            _ if self.weighs_in_its_kernel() => {
                vectorized!(raise(pass.weighted_by(&*coords), strength))
            }
            (_, StampBlend::Add) => vectorized!(raise(pass, strength)),
            (_, blend) => {
                let max_delta = MaxDelta::ANY.only(match blend {
                    StampBlend::Min => FlattenDirection::LowerOnly,
                    StampBlend::Max => FlattenDirection::RaiseOnly,
                    _ => FlattenDirection::Both,
                });
                vectorized!(stamp(pass, shape, self.footing(canvas), strength, max_delta));
            }
        }
    }

    /// The height of the post nearest the centre.
    fn footing(&self, canvas: &Canvas<'_>) -> i32 {
        let [x, y] = self.footprint.nearest_post();
        let (at, x, y) = locate_post(self.grid, x, y);
        canvas.posts(at)[post_index(x, y)]
    }
}
