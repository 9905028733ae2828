//! Two ways to share an exact volume among posts.

use super::{LANES, wide};

/// How high some volume fills posts, each of which takes what lies between its key and that height, up to its room.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub height: i32,
    /// What is left over is less than a millimetre for each post that is still filling.
    odd: i64,
}

#[inline(always)]
fn taken(level: i32, key: i32, room: i32) -> (i32, bool) {
    ((level - key).max(0).min(room), ((level - key) as u32) < room as u32)
}

/// `None` if the posts are full first.
pub(super) fn level_that_holds(keys: &[i32], rooms: &[i32], volume: i64, guess: i32) -> Option<Level> {
    let (mut low, mut high, mut all) = (i32::MAX, i32::MIN, 0);
    wide!({
        let (mut min, mut max, mut sum) = (low, high, all);
        for (&key, &room) in keys.iter().zip(rooms) {
            let (from, to) = if room > 0 { (key, key + room) } else { (i32::MAX, i32::MIN) };
            (min, max, sum) = (min.min(from), max.max(to), sum + i64::from(room as u32));
        }
        (low, high, all) = (min, max, sum);
    });
    if all <= volume {
        return None;
    }
    // Newton's method, between a level that holds too little and one that holds too much.
    let (mut height, mut steps) = (guess.clamp(low, high), 0);
    loop {
        let (held, filling) = wide!({
            let (height, mut held, mut filling) = (height, 0, 0u32);
            for (&key, &room) in keys.iter().zip(rooms) {
                let (amount, has_room) = taken(height, key, room);
                (held, filling) = (held + i64::from(amount as u32), filling + u32::from(has_room));
            }
            (held, i64::from(filling.max(1)))
        });
        let odd = volume - held;
        if odd == 0 || (1..filling).contains(&odd) {
            return Some(Level { height, odd });
        }
        (low, high) = if odd > 0 { (height + 1, high) } else { (low, height - 1) };
        let next = i64::from(height) + odd.div_euclid(filling);
        let is_useful = steps < 8 && (i64::from(low)..=i64::from(high)).contains(&next);
        (height, steps) = (if is_useful { next as i32 } else { low.midpoint(high) }, steps + 1);
    }
}

impl Level {
    /// Turns `rooms` into what each post takes. The odd millimetres go to the first that have room.
    pub fn share_out(self, keys: &[i32], rooms: &mut [i32]) {
        wide!({
            let Self { height, mut odd } = self;
            for (keys, rooms) in keys.as_chunks::<LANES>().0.iter().zip(rooms.as_chunks_mut::<LANES>().0) {
                let (keys, before) = (*keys, *rooms);
                let each = |lane: usize| taken(height, keys[lane], before[lane]);
                let filling = (0..LANES).map(|lane| i32::from(each(lane).1)).sum::<i32>();
                if odd == 0 || odd >= filling.into() {
                    let height = height + i32::from(odd > 0);
                    *rooms = std::array::from_fn(|lane| taken(height, keys[lane], before[lane]).0);
                    odd = (odd - i64::from(filling)).max(0);
                } else {
                    for (lane, room) in rooms.iter_mut().enumerate() {
                        let more = i32::from(odd > 0 && each(lane).1);
                        (*room, odd) = (each(lane).0 + more, odd - i64::from(more));
                    }
                }
            }
        });
    }
}

/// Turns `rooms` into what each post takes of `volume`, or leaves them if it does not fit.
pub(super) fn fill_to_a_level(keys: &[i32], rooms: &mut [i32], volume: i64, guess: i32) {
    if let Some(level) = level_that_holds(keys, rooms, volume, guess) {
        level.share_out(keys, rooms);
    }
}

/// Raises posts in proportion to their weights, none by more than its weight rounded up. Returns what did not fit.
pub(super) fn raise_in_proportion(weights: &[f32], heights: &mut [i32], volume: i64) -> i64 {
    /// Weights are summed as whole numbers of this part of a millimetre.
    const PARTS: f32 = 256.0;
    let parts = |weight: f32| (weight * PARTS) as i64;
    let (weights, heights) = (weights.as_chunks::<LANES>().0, heights.as_chunks_mut::<LANES>().0);
    let is_weighted =
        |weights: &[f32; LANES]| weights.iter().fold(0, |any, weight| any | weight.to_bits()) != 0;
    let total: i64 =
        weights.iter().filter(|run| is_weighted(run)).flatten().map(|&weight| parts(weight)).sum();
    let scale = (volume as f64 / total as f64).min(1.0 / f64::from(PARTS));
    let (mut passed, mut given) = (0, 0);
    for (weights, heights) in weights.iter().zip(heights).filter(|(run, _)| is_weighted(run)) {
        for (&weight, height) in weights.iter().zip(heights) {
            // What rounding keeps from one post is owed to the next.
            passed += parts(weight);
            let due = ((passed as f64 * scale + 0.5) as i64).min(volume);
            let rise = (due - given).min((parts(weight) + PARTS as i64 - 1) / PARTS as i64);
            (*height, given) = (*height + rise as i32, given + rise);
        }
    }
    volume - given
}
