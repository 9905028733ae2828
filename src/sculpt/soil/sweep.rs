//! The tools that run from A to B: the trench, the rut, the ramp and the blade.
//! Each returns the volume that it left unmoved.

use super::share::{fill_to_a_level, raise_in_proportion};
use super::site::{SOFT, reset, yielded};
use super::{LANES, Site, Tool, max, min, round, wide};
use crate::command::SweepShape;
use crate::grid::{QUARTER_TURN, cos_sin};
use crate::ground::Materials;
use crate::tile::{MAX_HEIGHT_MM, Sunk};

/// A berm can take this many times its share, so that one side makes up for some of the other.
const BERM_SPARE: f32 = 1.3;

/// The plane of a ramp or a blade, over the rectangle that it sweeps.
#[derive(Clone, Copy)]
struct Plane {
    start_mm: i32,
    /// Millimetres a cell.
    rise: f32,
    tilt: f32,
    half_length: f32,
    half_width: f32,
}

impl Plane {
    fn of(tool: &Tool<'_>) -> Self {
        let steepest = (QUARTER_TURN - QUARTER_TURN / 90) as i16;
        let (cos, sin) = cos_sin(tool.command.tilt.clamp(-steepest, steepest) as u16);
        Self {
            start_mm: tool.command.target_mm.clamp(-MAX_HEIGHT_MM, MAX_HEIGHT_MM),
            rise: if tool.half_length > 0.0 {
                tool.command.rise_mm as f32 / (2.0 * tool.half_length)
            } else {
                0.0
            },
            tilt: (sin / cos * f64::from(tool.grid.spacing_mm)) as f32,
            half_length: tool.half_length,
            half_width: tool.half_width,
        }
    }

    /// The height at the nearest point of the rectangle, lengthened by `behind`, and the distance to that point.
    #[inline(always)]
    fn nearest(self, along: f32, across: f32, behind: f32) -> (i32, f32) {
        let (x, y) = (
            min(max(along, -self.half_length - behind), self.half_length),
            min(max(across, -self.half_width), self.half_width),
        );
        let (past_end, past_side) = (along - x, across - y);
        (
            self.start_mm + round((x + self.half_length) * self.rise + y * self.tilt),
            (past_end * past_end + past_side * past_side).sqrt(),
        )
    }
}

impl Tool<'_> {
    /// Depth counts from where the ground was before any sweep, so sweeps that overlap cut it only once.
    fn sink(&self, site: &mut Site, is_scaled_by_softness: bool) {
        site.shape_cut(self, self.half_width, self.half_length, self.depth_mm);
        wide!({
            // With full softness, the depth is the same in any ground.
            let (count, least_softness) = (site.len(), if is_scaled_by_softness { 0 } else { SOFT });
            let (new, least, floor) = (&mut site.new[..count], &site.min[..count], &site.floor[..count]);
            let (depths, softness, sunk) =
                (&site.rooms[..count], &site.softness[..count], &site.soil[1][..count]);
            for post in 0..count {
                let (height, depth) = (new[post], depths[post]);
                let wanted = yielded(depth, height - floor[post], softness[post].max(least_softness));
                let cut = (wanted - Sunk(sunk[post]).depth(height)).max(0);
                new[post] = (height - if depth > 0 { cut } else { 0 }).max(least[post]);
            }
        });
    }

    pub(super) fn trench(&self, site: &mut Site, materials: &Materials) -> i64 {
        self.sink(site, false);
        let slid = site.undercut(materials).then_some(materials);
        let excess = (site.deficit() - self.volume).max(0);
        site.give_back(excess, slid);
        excess
    }

    /// Earth goes straight out to the sides of where it was cut, so berms are as even as the rut, however it is paced.
    pub(super) fn rut(&self, site: &mut Site, drop_mm: f32) -> i64 {
        self.sink(site, true);
        let (half_width, berm_width) = (self.half_width, self.berm_width);
        let reach = self.half_length + half_width + SweepShape::BERM_SPREAD_CELLS;
        // Only the part of the sweep that is on the map has slices.
        let (corner, size) =
            (site.along.first().copied().unwrap_or(0.0), (site.row + site.len() / site.row + 4) as f32);
        let first = max(-reach, corner - size);
        let length = min(reach - first, 2.0 * size).max(0.0);
        let slice_of = |along: f32| {
            let along = min(max(along - first, 0.0), length);
            (along as i32 as usize, along - along as i32 as f32)
        };
        let mut slices = std::mem::take(&mut site.slices);
        reset(&mut slices, length as usize + 2, 0.0);
        let mut cut = 0;
        site.for_each_moved(|site, post| {
            let ((slice, share), depth) = (slice_of(site.along[post]), site.old[post] - site.new[post]);
            slices[slice] += depth as f32 * (1.0 - share);
            slices[slice + 1] += depth as f32 * share;
            cut += i64::from(depth);
        });
        // A blur, since a slanting rut has more posts in some slices than in others.
        for _ in 0..2 {
            let mut last = 0.0;
            for slice in 0..slices.len() - 1 {
                let own = slices[slice];
                (slices[slice], last) = ((last + own + own + slices[slice + 1]) / 4.0, own);
            }
        }

        let count = site.len();
        wide!({
            let (weights, along, across) =
                (&mut site.weights[..count], &site.along[..count], &site.across[..count]);
            let (half_width, berm_width, reach) = (half_width, berm_width, reach);
            for post in 0..count {
                let out = across[post].abs() - half_width;
                let weight = max(min(out, berm_width - out), 0.0);
                weights[post] = if along[post].abs() < reach { weight } else { 0.0 };
            }
        });
        let per_slice = BERM_SPARE * 2.0 / (berm_width * berm_width);
        for (post, weight) in site.weights.iter_mut().enumerate().filter(|(_, weight)| **weight > 0.0) {
            let ((slice, share), height) = (slice_of(site.along[post]), site.new[post]);
            let wanted = *weight * per_slice * (slices[slice] * (1.0 - share) + slices[slice + 1] * share);
            // A berm stays out of other ruts, and is no steeper than its earth rests.
            let sunk = Sunk(site.soil[1][post]).depth(height);
            let room = if sunk > 0 {
                0.0
            } else {
                min(*weight * drop_mm + sunk as f32, (site.max[post] - height) as f32)
            };
            *weight = max(min(wanted, room), 0.0);
        }
        site.slices = slices;
        let left = raise_in_proportion(&site.weights, &mut site.new, cut);
        site.give_back(left, None);
        left
    }

    /// Cuts and fills to the plane, with batters at the repose. What it cuts is used before the load is.
    pub(super) fn ramp(&self, site: &mut Site, drop_mm: f32) -> i64 {
        let (plane, count) = (Plane::of(self), site.len());
        site.rooms.resize(count, 0);
        let fill = wide!({
            let (new, rooms, least, most) =
                (&mut site.new[..count], &mut site.rooms[..count], &site.min[..count], &site.max[..count]);
            let (along, across, plane, drop_mm, mut fill) =
                (&site.along[..count], &site.across[..count], plane, drop_mm, 0);
            for post in 0..count {
                let ((height, distance), old) = (plane.nearest(along[post], across[post], 0.0), new[post]);
                let batter = round(distance * drop_mm);
                let wanted = old.max(height - batter).min(height + batter).max(least[post]).min(most[post]);
                (rooms[post], new[post], fill) =
                    ((wanted - old).max(0), wanted.min(old), fill + i64::from((wanted - old).max(0)));
            }
            fill
        });
        let cut = site.deficit();
        site.fill_lowest(cut + self.volume);
        let excess = cut - fill - self.volume;
        site.give_back(excess, None);
        excess.max(fill - cut - self.volume).max(0)
    }

    /// What the blade cuts fills the hollows that it passes over, and the rest is poured from its edge.
    pub(super) fn blade(&self, site: &mut Site, materials: &Materials, drop_mm: f32) -> i64 {
        let (plane, count) = (Plane::of(self), site.len());
        site.rooms.resize(count, 0);
        wide!({
            let (new, rooms, least, most) = (
                &mut site.new[..count],
                &mut site.rooms[..count],
                &site.min[..count],
                &mut site.max[..count],
            );
            let (along, across, plane, drop_mm) =
                (&site.along[..count], &site.across[..count], plane, drop_mm);
            for post in 0..count {
                let (x, y, old, highest) = (along[post], across[post], new[post], most[post]);
                // It starts a cell back, so that short steps leave no post out.
                let (height, distance) = plane.nearest(x, y, 1.0);
                // A short batter keeps the sides of a shallow cut from following the grid in steps.
                let batter = old.min(height + round(distance * drop_mm));
                let cut = if distance < 2.0 { batter } else { old };
                let wanted = (if distance == 0.0 { height } else { cut }).max(least[post]).min(highest);
                (rooms[post], new[post]) = ((wanted - old).max(0), wanted.min(old));
                // The load rests against no blade once it has gone, so it may not slide onto the ground behind.
                let (height, distance) = plane.nearest(x, y, 1e6);
                most[post] = highest.min(height + round(distance * drop_mm));
            }
        });
        let slid = site.undercut(materials).then_some(materials);
        site.fill_lowest(site.deficit());

        // Pouring from the middle keeps most of the load ahead of the blade.
        let (edge, half_spout) = (self.half_length, (self.half_width / 2.0).max(0.75));
        wide!({
            let (is_source, new, most) = (&mut site.rooms[..count], &site.new[..count], &site.max[..count]);
            let (along, across, plane, drop_mm, edge, half_spout) =
                (&site.along[..count], &site.across[..count], plane, drop_mm, edge, half_spout);
            for post in 0..count {
                let (ahead, aside, height) = (along[post] - edge, across[post], new[post]);
                // The first posts that have room may be beyond a slope up from the blade's edge.
                let is_first = (ahead < 1.5)
                    | (height > plane.nearest(edge, aside, 0.0).0 + round((ahead - 3.0) * drop_mm));
                is_source[post] =
                    ((aside.abs() <= half_spout) & (ahead >= 0.0) & is_first & (most[post] > height)).into();
            }
        });
        site.flood.sources.clear();
        let runs =
            site.rooms.as_chunks::<LANES>().0.iter().enumerate().filter(|(_, run)| **run != [0; LANES]);
        site.flood.sources.extend(runs.flat_map(|(nth, run)| {
            (0..LANES).filter(|&lane| run[lane] != 0).map(move |lane| nth * LANES + lane)
        }));
        let left = site.pour(self, site.deficit(), move |along, across| {
            let (ahead, aside) = (along - edge, max(across.abs() - half_spout, 0.0));
            drop_mm * (ahead * ahead + aside * aside).sqrt()
        });
        site.give_back(left, slid);
        left
    }
}

impl Site {
    /// Raises posts by their `rooms` or, if that takes more than `volume`, the lowest of them.
    fn fill_lowest(&mut self, volume: i64) {
        fill_to_a_level(&self.new, &mut self.rooms, volume, self.nearest.map_or(0, |post| self.new[post]));
        self.raise_by_rooms();
    }
}
