//! What an authority remembers of one player.

use std::collections::VecDeque;

/// How many of a player's last used strokes can be named.
const STROKES_KEPT: usize = 256;

#[derive(Default)]
pub(super) struct Player {
    /// The player's number for a stroke, and the world's. The last used comes first.
    strokes: VecDeque<(u32, u32)>,
    /// Work done and not yet paid off by the passing of time.
    debt: f64,
    last_seen: Option<f64>,
}

impl Player {
    /// Whether the player may start more work. A large step is let through, and then paid off.
    #[inline]
    pub fn has_budget(&mut self, now_seconds: f64, work_per_second: u32) -> bool {
        let rate = f64::from(work_per_second);
        // A clock that jumps back, or is NaN, pays nothing off.
        let elapsed = self.last_seen.map_or(0.0, |last| (now_seconds - last).max(0.0));
        self.debt = (self.debt - elapsed * rate).max(0.0);
        self.last_seen = Some(now_seconds);
        self.debt < rate
    }

    pub fn charge(&mut self, work: u64) {
        self.debt += work as f64;
    }

    #[inline]
    pub fn world_stroke(&self, own: u32) -> Option<u32> {
        self.strokes.iter().find(|stroke| stroke.0 == own).map(|stroke| stroke.1)
    }

    #[inline]
    pub fn use_stroke(&mut self, own: u32, in_world: u32) {
        if self.strokes.front() == Some(&(own, in_world)) {
            return;
        }
        self.strokes.retain(|stroke| stroke.0 != own);
        self.strokes.truncate(STROKES_KEPT - 1);
        self.strokes.push_front((own, in_world));
    }

    pub fn world_strokes(&self) -> impl Iterator<Item = u32> {
        self.strokes.iter().map(|stroke| stroke.1)
    }
}
