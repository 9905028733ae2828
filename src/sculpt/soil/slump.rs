//! What loose earth does when the ground beside it is cut away.

use std::f32::consts::SQRT_2;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};

use super::scratch::Slide;
use super::share::fill_to_a_level;
use super::site::reset;
use super::{LANES, Site, wide};
use crate::grid::GROUND_CLASSES;
use crate::ground::Materials;
use crate::support::simd::vectorized;

/// Higher than any post, with room to add to.
const HIGH: i32 = 1 << 29;
/// Rounding may leave a heap this much steeper over one cell than its repose, and it is still at rest.
const SLACK_MM: f32 = 2.5;
/// A slide must change direction more often than this to be left unfinished.
const MAX_PASSES: usize = 8;

impl Site {
    /// Takes away the loose earth that would slide into the cut. Returns whether there was any.
    pub(super) fn undercut(&mut self, materials: &Materials) -> bool {
        if !self.has_loose {
            return false;
        }
        let count = self.len();
        self.keys.resize(count, 0);
        wide!({
            let (floors, floor, min) = (&mut self.keys[..count], &self.floor[..count], &self.min[..count]);
            (0..count).for_each(|post| floors[post] = floor[post].max(min[post]));
        });
        let has_slid = vectorized!(slide(self, materials));
        if has_slid {
            let fallen = &self.slide.heights[margin(self.row)..];
            wide!(
                self.new.iter_mut().zip(fallen).for_each(|(height, &fallen)| *height = fallen.min(*height))
            );
        }
        has_slid
    }

    /// Leaves `volume` of the cut undug. If earth has slid, pass its materials: the cut then fills from its bottom, and
    /// so stays at rest.
    pub(super) fn give_back(&mut self, volume: i64, slid: Option<&Materials>) {
        if volume <= 0 {
            return;
        }
        self.rooms.clear();
        self.rooms.extend(self.old.iter().zip(&self.new).map(|(old, new)| (old - new).max(0)));
        self.keys.clear();
        if let Some(materials) = slid {
            // A post starts to fill when the slope from the bottom reaches it, whatever holds it up now.
            self.keys.extend(self.rooms.iter().map(|&room| if room > 0 { -HIGH } else { HIGH }));
            vectorized!(slide(self, materials));
            let above = self.new.iter().zip(&self.slide.heights[margin(self.row)..]);
            self.keys.iter_mut().zip(above).for_each(|(key, (height, slope))| *key = (height - slope).max(0));
        } else {
            self.keys.resize(self.new.len(), 0);
        }
        fill_to_a_level(&self.keys, &mut self.rooms, volume, 0);
        self.raise_by_rooms();
    }
}

fn margin(row: usize) -> usize {
    2 * row + LANES
}

/// Lets posts fall to the repose slope from their neighbours, but not below their floors in `keys`. It spreads out from
/// the cut, so its cost is that of what falls. With knight's moves, its slopes are round within 3%.
#[inline(always)]
fn slide<S: Simd>(simd: S, site: &mut Site, materials: &Materials) -> bool {
    let mut slide = std::mem::take(&mut site.slide);
    let Slide { heights, is_stale, drops_mm } = &mut slide;
    let (row, count, first) = (site.row, site.len(), margin(site.row));
    let (width, per_row) = ((site.rect.max_x - site.rect.min_x + 1) as usize, row / LANES);
    reset(heights, count + 2 * first, HIGH);
    for (to, from) in heights[first..].chunks_exact_mut(row).zip(site.new.chunks_exact(row)) {
        to[..width].copy_from_slice(&from[..width]);
    }
    reset(is_stale, heights.len() / LANES, false);
    *drops_mm = Default::default();
    let spoil_around = |is_stale: &mut [bool], post: usize| {
        (0..5).for_each(|line| is_stale[post / LANES + line * per_row..][..3].fill(true));
    };
    let load = {
        #[inline(always)]
        |values: &[i32], post: usize| i32x8::from_slice(simd, &values[post..][..LANES])
    };
    for post in (0..count).step_by(LANES) {
        if load(&site.new, post).simd_lt(load(&site.old, post)).any_true() {
            spoil_around(is_stale, post);
        }
    }

    let mut has_slid = false;
    for pass in 0..MAX_PASSES {
        let mut slid_now = false;
        for nth in 0..count / LANES {
            let post = LANES * if pass % 2 == 0 { nth } else { count / LANES - 1 - nth };
            let at = first + post;
            if !std::mem::take(&mut is_stale[at / LANES]) {
                continue;
            }
            let (mut own, floor) = (load(heights, at), load(&site.keys, post));
            let may_fall = floor.simd_lt(own) & own.simd_lt(HIGH);
            if !may_fall.any_true() {
                continue;
            }
            let drop = f32x8::from_fn(simd, |lane| {
                let material = site.top_material(post + lane);
                let drop = &mut drops_mm[usize::from(material) % GROUND_CLASSES as usize];
                if *drop == 0.0 {
                    *drop = materials.drop_mm(material, site.spacing_mm) + SLACK_MM;
                }
                *drop
            });
            let lowest = {
                #[inline(always)]
                |[a, b]: [usize; 2], length: f32| {
                    let (a, b) = (
                        load(heights, at - a).min(load(heights, at + a)),
                        load(heights, at - b).min(load(heights, at + b)),
                    );
                    a.min(b) + (drop * length).to_int::<i32x8<S>>()
                }
            };
            let knights =
                lowest([row - 2, row + 2], 5f32.sqrt()).min(lowest([2 * row - 1, 2 * row + 1], 5f32.sqrt()));
            let mut slope = lowest([1, row], 1.0).min(lowest([row - 1, row + 1], SQRT_2)).min(knights);
            let mut has_fallen = false;
            loop {
                let fallen = may_fall.select(own.min(slope.max(floor)), own);
                if fallen.simd_eq(own).all_true() {
                    break;
                }
                (own, has_fallen) = (fallen, true);
                slope = own.shift_elements_left::<1>(HIGH).min(own.shift_elements_right::<1>(HIGH))
                    + drop.to_int::<i32x8<S>>();
            }
            if has_fallen {
                own.store_slice(&mut heights[at..][..LANES]);
                spoil_around(is_stale, post);
                slid_now = true;
            }
        }
        has_slid |= slid_now;
        if !slid_now {
            break;
        }
    }
    site.slide = slide;
    has_slid
}
