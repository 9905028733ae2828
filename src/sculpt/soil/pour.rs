//! Pours earth so that it lies at rest, with no steps of settling.
//!
//! Add to each post's height the fall of the repose slope from the source to it, and earth behaves there as water does:
//! a heap is a level lake. So this is a priority flood. A lake rises until it spills, and then the hollow below it fills.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::scratch::{Flood, Lake};
use super::share::level_that_holds;
use super::site::reset;
use super::{Site, Tool, round, wide};

/// The level of a post that cannot rise. The map's rim has it, so no lake reaches the edge of the site.
const WALL: i32 = 1 << 29;

impl Site {
    /// Pours on the flood's sources. `fall_mm` is how far the repose slope falls from them to a place.
    /// It stops when earth would run past the tool's radius, and returns what did not fit.
    #[inline(always)]
    pub(super) fn pour(
        &mut self,
        tool: &Tool<'_>,
        volume: i64,
        fall_mm: impl Fn(f32, f32) -> f32 + Copy,
    ) -> i64 {
        let count = self.len();
        self.keys.resize(count, 0);
        self.rooms.resize(count, 0);
        wide!({
            let (levels, rooms, new, max) =
                (&mut self.keys[..count], &mut self.rooms[..count], &self.new[..count], &self.max[..count]);
            let (along, across, squared, fall_mm) =
                (&self.along[..count], &self.across[..count], tool.inside_squared(), fall_mm);
            for post in 0..count {
                let (x, y, room) = (along[post], across[post], (max[post] - new[post]).max(0));
                let level = new[post] + round(fall_mm(x, y));
                (levels[post], rooms[post]) =
                    (if (room > 0) | (x * x + y * y >= squared) { level } else { WALL }, room);
            }
        });
        self.for_each_rim_run(tool.grid, |site, run| site.keys[run].fill(WALL));
        if volume <= 0 || self.fill_one_lake(volume) { 0 } else { self.flood(volume) }
    }

    /// The neighbours along the edges of the triangles.
    #[inline(always)]
    fn around(&self, post: usize) -> [usize; 6] {
        [post - 1, post + 1, post - self.row, post + self.row, post - self.row - 1, post + self.row + 1]
    }

    /// The usual case, which needs no queue: all that is below one level is joined to the sources, and inside the
    /// radius.
    fn fill_one_lake(&mut self, volume: i64) -> bool {
        let Some(lowest) = self.flood.sources.iter().map(|&post| self.keys[post]).min() else { return false };
        let Some(level) =
            level_that_holds(&self.keys, &self.rooms, volume, lowest + (volume as f32).sqrt() as i32)
        else {
            return false;
        };
        let (mut is_wet, mut reached) =
            (std::mem::take(&mut self.flood.is_seen), std::mem::take(&mut self.flood.flooded));
        is_wet.resize(self.len(), false);
        let wet = wide!({
            let (level, mut wet) = (level.height, 0u32);
            for ((is_wet, &key), &room) in is_wet.iter_mut().zip(&self.keys).zip(&self.rooms) {
                *is_wet = key <= level;
                wet += u32::from(*is_wet & (room > 0));
            }
            wet as usize
        });
        // Each post is written whether or not it is kept, which spares a branch that no CPU can predict.
        reached.resize(self.len() + 1, 0);
        let (mut next, mut end) = (0, 0);
        let mut reach = |reached: &mut [usize], end: &mut usize, post: usize| {
            reached[*end] = post;
            *end += usize::from(std::mem::take(&mut is_wet[post]));
        };
        self.flood.sources.iter().for_each(|&post| reach(&mut reached, &mut end, post));
        while next < end && self.rooms[reached[next]] > 0 {
            self.around(reached[next]).into_iter().for_each(|post| reach(&mut reached, &mut end, post));
            next += 1;
        }
        (self.flood.is_seen, self.flood.flooded) = (is_wet, reached);
        let is_one_lake = (next, end) == (wet, wet);
        if is_one_lake {
            level.share_out(&self.keys, &mut self.rooms);
            self.raise_by_rooms();
        }
        is_one_lake
    }

    fn flood(&mut self, volume: i64) -> i64 {
        let mut flood = std::mem::take(&mut self.flood);
        let Flood { sources, is_seen, shore, full_at, flooded, lakes } = &mut flood;
        reset(is_seen, self.len(), false);
        shore.clear();
        full_at.clear();
        flooded.clear();
        lakes.clear();
        let mut reach = |shore: &mut BinaryHeap<_>, post: usize| {
            if !std::mem::replace(&mut is_seen[post], true) && self.keys[post] != WALL {
                shore.push(Reverse(i64::from(self.keys[post]) << 32 | post as i64));
            }
        };
        sources.iter().for_each(|&post| reach(shore, post));

        let (mut left, mut odd) = (volume, 0);
        while left > 0 {
            let next_shore = shore.peek().map_or(i32::MAX, |next| (next.0 >> 32) as i32);
            if let [earlier @ .., lake] = &mut lakes[..] {
                let next_full = full_at.peek().map_or(i32::MAX, |next| next.0);
                let spilled_from = earlier.last().map_or(i32::MAX, |lake| lake.level);
                let next = next_shore.min(next_full).min(spilled_from);
                if next == i32::MAX {
                    break;
                } else if next > lake.level {
                    let needed = i64::from(next - lake.level) * lake.filling;
                    if needed >= left {
                        lake.level += (left / lake.filling) as i32;
                        (odd, left) = (left % lake.filling, 0);
                        break;
                    }
                    (lake.level, left) = (next, left - needed);
                }
                if next == spilled_from
                    && let Some(above) = earlier.last_mut()
                {
                    above.filling += lake.filling;
                    lakes.pop();
                    continue;
                } else if next == next_full {
                    full_at.pop();
                    lake.filling -= 1;
                    continue;
                }
            }
            // A post that is no wall and has no room is beyond the radius.
            let Some(post) =
                shore.pop().map(|next| next.0 as u32 as usize).filter(|&post| self.rooms[post] > 0)
            else {
                break;
            };
            match lakes.last_mut() {
                Some(lake) if lake.level == next_shore => lake.filling += 1,
                _ => lakes.push(Lake { level: next_shore, first: flooded.len(), filling: 1 }),
            }
            flooded.push(post);
            full_at.push(Reverse(next_shore + self.rooms[post]));
            self.around(post).into_iter().for_each(|post| reach(shore, post));
        }

        for lake in lakes.iter().rev() {
            for post in flooded.drain(lake.first..) {
                let rise = (lake.level - self.keys[post]).min(self.rooms[post]);
                let more = i32::from(odd > 0 && rise < self.rooms[post]);
                (self.new[post], odd) = (self.new[post] + rise + more, odd - i64::from(more));
            }
        }
        self.flood = flood;
        left
    }
}
