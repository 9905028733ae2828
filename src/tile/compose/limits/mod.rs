//! The lowest and highest that a tile's features let each post be.
//!
//! A post of a triangle that overlaps an outline is on that feature's surface, and no batter moves it. Where outlines
//! share a post they are laid in stack order. Every other post is bounded by the batters, in no order.
//!
//! A post's limits depend on its position and the features alone, so tiles agree on the posts that they share.

mod blend;
mod line;
mod rectangle;

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, mask64x4};

use super::batter::{Batters, Beside};
use super::positions::{GROUP, GROUPS, NO_GROUPS, Positions};
use crate::feature::{FeatureEarthworks, FeatureKind, FeatureShape, Margins, PlacedFeature, TileFeatureRef};
use crate::grid::{TerrainGrid, TileXY};
use crate::support::simd::{round_to_i32, vectorized};
use crate::tile::layout::{POSTS, SIDE, set_row};
use crate::tile::{MAX_HEIGHT_MM, PostSet, Posts};
use blend::{Blend, Candidate};
use rectangle::Rectangle;

const LIMIT_MM: f64 = MAX_HEIGHT_MM as f64;
const WHOLE_GROUP: u64 = (1 << GROUP) - 1;

/// The min and max of each post, or `None` if none of the features moves ground.
pub(super) fn height_limits(
    features: &[TileFeatureRef],
    grid: &TerrainGrid,
    at: TileXY,
) -> Option<[Posts; 2]> {
    features.iter().any(|listed| listed.feature.feature().moves_ground()).then(|| {
        let positions = Positions::new(grid, at, false);
        let layers: Vec<_> = features.iter().map(|listed| Layer::new(listed, &positions, grid)).collect();
        let mut limits = [[0; POSTS]; 2];
        vectorized!(limit_rows(&layers, &positions, &mut limits));
        limits
    })
}

enum Shape<'a> {
    Rectangle(Rectangle),
    Segments(Blend<'a>),
}

/// One feature, made ready for one tile.
struct Layer<'a> {
    placed: &'a PlacedFeature,
    shape: Shape<'a>,
    margins: Margins,
    /// The posts of the triangles that overlap its outline.
    posts: PostSet,
}

/// What the features so far have made of one row of posts.
struct Row<S: Simd> {
    y: usize,
    /// A bit for each post that any outline holds.
    held: u64,
    /// The min and max that the outlines give those posts.
    surfaces: [[f64x4<S>; 2]; GROUPS],
    batters: Batters<S>,
    /// Working space: the groups that each of a feature's segments may reach, and the segments near one group.
    spans: Vec<(usize, Range<usize>)>,
    candidates: Vec<Candidate<S>>,
}

#[inline(always)]
fn limit_rows<S: Simd>(simd: S, layers: &[Layer<'_>], positions: &Positions, limits: &mut [Posts; 2]) {
    let free = [[f64x4::splat(simd, -LIMIT_MM), f64x4::splat(simd, LIMIT_MM)]; GROUPS];
    let clearance = layers.iter().map(|layer| layer.margins.clearance).fold(0.0, f64::max);
    let batters = Batters::new(simd, clearance);
    let mut row = Row { y: 0, held: 0, surfaces: free, batters, spans: Vec::new(), candidates: Vec::new() };
    for y in 0..=SIDE {
        (row.y, row.surfaces) = (y, free);
        row.held = layers.iter().fold(0, |held, layer| held | layer.posts.row(y));
        for (index, layer) in layers.iter().enumerate() {
            layer.lay(simd, index, positions, &mut row);
        }
        let batters = row.batters.take_bounds();
        for (bound, limits) in limits.iter_mut().enumerate() {
            let mut heights = [[0.0; GROUP]; GROUPS];
            for group in 0..GROUPS {
                let is_held = mask64x4::from_bitmask(simd, row.held >> (GROUP * group));
                let height = is_held.select(row.surfaces[group][bound], batters[group][bound]);
                heights[group] = height.max(-LIMIT_MM).min(LIMIT_MM).to_array();
            }
            let mut rounded = [0; SIDE + 1];
            for (rounded, &height) in rounded.iter_mut().zip(heights.as_flattened()) {
                *rounded = round_to_i32(height);
            }
            set_row(limits, y, &rounded);
        }
    }
}

impl<'a> Layer<'a> {
    fn new(listed: &'a TileFeatureRef, positions: &Positions, grid: &TerrainGrid) -> Self {
        let (placed, margins) = (&*listed.feature, listed.feature.margins(grid));
        let feature = placed.feature();
        let shape = if feature.kind != FeatureKind::Path && feature.shape == FeatureShape::Rectangle {
            Shape::Rectangle(Rectangle::new(placed, grid))
        } else {
            Shape::Segments(Blend::new(&placed.outline, &listed.segments, margins))
        };
        Self { placed, shape, margins, posts: positions.overlapping(placed, &listed.segments, 0.0) }
    }

    /// Adds the feature, whose place in the tile's list is `index`, to a row.
    #[inline(always)]
    fn lay<S: Simd>(&self, simd: S, index: usize, positions: &Positions, row: &mut Row<S>) {
        let (feature, outline, margins) = (self.placed.feature(), &self.placed.outline, &self.margins);
        if !outline.may_reach_row(positions.y(row.y), margins.effect) {
            return;
        }
        let (y, own) = (positions.y(row.y) - outline.centre[1], self.posts.row(row.y));
        let mut groups = match &self.shape {
            Shape::Rectangle(rectangle) => {
                let half = rectangle.half_span_x + margins.effect;
                positions.groups_between(outline, (-half, half))
            }
            Shape::Segments(blend) => {
                row.spans.clear();
                let mut all = NO_GROUPS;
                for (index, line) in blend.lines.iter().enumerate() {
                    if let Some(span) = line.span_at(y, margins.blend) {
                        let groups = positions.groups_between(outline, span);
                        if groups.is_empty() {
                            continue;
                        }
                        all = all.start.min(groups.start)..all.end.max(groups.end);
                        row.spans.push((index, groups));
                    }
                }
                all
            }
        };
        if own != 0 {
            let (first, last) = (own.trailing_zeros() as usize / GROUP, own.ilog2() as usize / GROUP);
            groups = groups.start.min(first)..groups.end.max(last + 1);
        }
        for group in groups {
            let x = positions.xs_from(simd, outline, group);
            let own = if feature.moves_ground() { own >> (GROUP * group) & WHOLE_GROUP } else { 0 };
            let has_free_posts = row.held >> (GROUP * group) & WHOLE_GROUP != WHOLE_GROUP;
            let mut take_leg = {
                #[inline(always)]
                |leg: usize, beside: Beside<S>| {
                    if has_free_posts && feature.moves_ground() {
                        row.batters.add((index, feature), group, beside);
                    }
                    if has_free_posts && leg == 0 && margins.clearance > 0.0 {
                        row.batters.spare(index, group, beside.run.max(beside.gap - margins.verge));
                    }
                }
            };
            let mut surface = x * outline.tilt[0] + y * outline.tilt[1];
            match &self.shape {
                Shape::Rectangle(rectangle) => {
                    if has_free_posts && let Some(beside) = rectangle.beside(x, y, margins.effect) {
                        take_leg(0, beside);
                    }
                }
                Shape::Segments(blend) if has_free_posts || (own != 0 && !outline.is_level) => {
                    let lines =
                        row.spans.iter().filter(|(_, span)| span.contains(&group)).map(|&(line, _)| line);
                    surface += blend.evaluate((x, y), lines, own != 0, &mut row.candidates, take_leg);
                }
                Shape::Segments(_) => surface += outline.ends[0].height,
            }
            if own != 0 {
                let (surface, is_own) =
                    (surface + f64::from(feature.height_mm), mask64x4::from_bitmask(simd, own));
                for bound in &mut row.surfaces[group] {
                    let laid = match feature.earthworks {
                        FeatureEarthworks::CutOnly => bound.min(surface),
                        FeatureEarthworks::FillOnly => bound.max(surface),
                        _ => surface,
                    };
                    *bound = is_own.select(laid, *bound);
                }
            }
        }
    }
}
