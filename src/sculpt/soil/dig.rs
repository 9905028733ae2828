//! The tools that work round one point: the scoop, the dump and the blast. Each returns the volume that it left unmoved.

use std::f32::consts::{PI, SQRT_2};

use super::share::{fill_to_a_level, raise_in_proportion};
use super::site::yielded;
use super::{Site, Tool, max, min, round, wide};
use crate::ground::Materials;

/// The paraboloid that a scoop takes from level, soft ground.
pub(super) struct Bite {
    radius: f32,
    depth_mm: f32,
    /// How far it may spread where the strength or the map's rim holds it back.
    pub reach: f32,
}

/// By square roots alone, which give the same bits everywhere. It is near enough for a shape.
fn cube_root(value: f32) -> f32 {
    (0..4).fold(value.sqrt(), |root, _| (value * root).sqrt().sqrt())
}

impl Tool<'_> {
    pub(super) fn bite(&self) -> Bite {
        let (volume, spacing) = (self.volume.max(1) as f32, self.grid.spacing_mm as f32);
        let (radius, reach) = if self.command.width_mm == 0 {
            let radius = cube_root(volume / spacing)
                .max((2.0 * volume / (PI * self.strength_mm.max(1) as f32)).sqrt());
            (radius, radius * SQRT_2 + 1.0)
        } else {
            let radius = self.command.width_mm as f32 / (2.0 * spacing);
            (radius, radius)
        };
        let radius = radius.min(self.radius);
        Bite { radius, depth_mm: 2.0 * volume / (PI * radius * radius), reach: reach.min(self.radius) }
    }

    /// The bite is shaped as if all the ground would give. Then each post gives what it can of its part.
    pub(super) fn scoop(&self, site: &mut Site, materials: &Materials) -> i64 {
        let (Bite { radius, depth_mm, reach }, count) = (self.bite(), site.len());
        let rise_mm = depth_mm.min(1e6) / (radius * radius).max(1e-3);
        site.keys.resize(count, 0);
        site.rooms.resize(count, 0);
        wide!({
            let (keys, rooms, along, across) = (
                &mut site.keys[..count],
                &mut site.rooms[..count],
                &site.along[..count],
                &site.across[..count],
            );
            let (rise_mm, reach, strength) = (rise_mm, reach, self.strength_mm);
            for post in 0..count {
                let squared = along[post] * along[post] + across[post] * across[post];
                (keys[post], rooms[post]) =
                    (round(squared * rise_mm), if squared < reach * reach { strength } else { 0 });
            }
        });
        if let Some(post) = site.nearest {
            site.rooms[post] = self.strength_mm;
        }
        site.for_each_rim_run(self.grid, |site, run| site.rooms[run].fill(0));
        fill_to_a_level(&site.keys, &mut site.rooms, self.volume, round(depth_mm));
        site.cut();
        let taken = site.deficit();
        if site.undercut(materials) {
            site.give_back(site.deficit() - taken, Some(materials));
        }
        self.volume - taken
    }

    /// The heap's tip is on a post, so that it is round however few posts it covers.
    pub(super) fn dump(&self, site: &mut Site, drop_mm: f32) -> i64 {
        let ([rest_x, rest_y], Some(tip)) = (self.rest, site.nearest) else { return self.volume };
        let distance = move |x: f32, y: f32| {
            let (x, y) = (x + rest_x, y + rest_y);
            (x * x + y * y).sqrt()
        };
        let pour = |site: &mut Site, volume: i64, drop_mm: f32| {
            site.find_spill(tip, distance);
            site.pour(self, volume, move |x, y| drop_mm * distance(x, y))
        };
        let left = pour(site, self.volume, drop_mm);
        if left == 0 || site.rect.max_x - site.rect.min_x < 2 || site.rect.max_y - site.rect.min_y < 2 {
            return left;
        }
        // Next to nothing rests on a steep hillside, and yet a shovel must empty there.
        let [x, y] = [1, site.row].map(|step| (site.floor[tip + step] - site.floor[tip - step]) as f32 / 2.0);
        let hill_mm = (x * x + y * y).sqrt();
        if (0.8..2.0).contains(&(hill_mm / drop_mm)) {
            pour(site, left, hill_mm + drop_mm / 2.0)
        } else {
            left
        }
    }

    pub(super) fn blast(&self, site: &mut Site, materials: &Materials, drop_mm: f32) -> i64 {
        let crater = match self.command.width_mm {
            0 => self.radius / 2.0,
            _ => self.half_width.min(self.radius * 0.75),
        };
        site.shape_cut(self, crater, 0.0, self.depth_mm);
        site.cut();
        let slid = site.undercut(materials).then_some(materials);
        // Steep inside and gentle outside, as thrown earth lies.
        wide!({
            let (count, crater, radius, drop_mm) = (site.len(), crater, self.radius, drop_mm);
            let (weights, along, across) =
                (&mut site.weights[..count], &site.along[..count], &site.across[..count]);
            let (new, most) = (&site.new[..count], &site.max[..count]);
            for post in 0..count {
                let distance = (along[post] * along[post] + across[post] * across[post]).sqrt();
                let height = drop_mm * min(distance - 0.9 * crater, (radius - distance) / 2.0);
                weights[post] = max(min(height, (most[post] - new[post]) as f32), 0.0);
            }
        });
        let thrown = site.deficit();
        let left = raise_in_proportion(&site.weights, &mut site.new, thrown);
        site.give_back(left, slid);
        left
    }
}

impl Site {
    /// Makes `tip` the flood's source or, on a heap that may grow no higher, the nearest posts that may.
    fn find_spill(&mut self, tip: usize, distance: impl Fn(f32, f32) -> f32) {
        let Self { new, max, floor, along, across, flood, .. } = self;
        flood.sources.clear();
        if max[tip] > new[tip] || floor[tip] == new[tip] {
            return flood.sources.push(tip);
        }
        let open = (0..new.len())
            .filter(|&post| max[post] > new[post])
            .map(|post| (post, distance(along[post], across[post])));
        let nearest = open.clone().fold(f32::MAX, |nearest, (_, distance)| min(nearest, distance));
        flood.sources.extend(open.filter(|&(_, distance)| distance < nearest + 1.5).map(|(post, _)| post));
    }

    /// Fills `rooms` with the depths of a cut along a line through the centre, whose cross-section is the falloff.
    pub(super) fn shape_cut(&mut self, tool: &Tool<'_>, half_width: f32, half_length: f32, depth_mm: f32) {
        let (count, per_squared) = (self.len(), 1.0 / (half_width * half_width).max(1e-6));
        self.weights.resize(count, 0.0);
        self.rooms.resize(count, 0);
        wide!({
            let (weights, along, across) =
                (&mut self.weights[..count], &self.along[..count], &self.across[..count]);
            let (half_length, per_squared) = (half_length, per_squared);
            for post in 0..count {
                let past_end = max(along[post].abs() - half_length, 0.0);
                weights[post] = min((past_end * past_end + across[post] * across[post]) * per_squared, 4.0);
            }
        });
        tool.falloff().weigh_all(&mut self.weights);
        wide!(
            self.rooms
                .iter_mut()
                .zip(&self.weights)
                .for_each(move |(room, weight)| *room = round(weight * depth_mm))
        );
    }

    /// Lowers each post by what it yields of its depth in `rooms`.
    fn cut(&mut self) {
        wide!({
            let count = self.len();
            let (new, min, floor) = (&mut self.new[..count], &self.min[..count], &self.floor[..count]);
            let (depths, softness) = (&self.rooms[..count], &self.softness[..count]);
            for post in 0..count {
                new[post] = (new[post] - yielded(depths[post], new[post] - floor[post], softness[post]))
                    .max(min[post]);
            }
        });
    }
}
