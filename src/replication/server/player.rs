//! What an authority remembers of one player: budgets, and the strokes that can be named.

use std::collections::VecDeque;

use super::load::EarthLoad;
use super::rules::SculptRules;
use crate::grid::TileRange;
use crate::ground::GroundPageXY;
use crate::sculpt::history::ForgottenIds;

/// How many of a player's last used strokes can be named.
const STROKES_KEPT: usize = 256;
/// How many of the pages that a player last worked on count as familiar.
const PAGES_KEPT: usize = 32;
/// Moving to another page can make every streaming client read it, so it costs as much as this many new tiles.
const PAGE_SPREAD: u64 = 4;
/// The allowance for spreading refills this many times slower than that for work, and holds this many seconds of work.
const SPREAD_SLOWDOWN: f64 = 256.0;
const SPREAD_SECONDS: f64 = 4.0;

/// A token bucket that may be overdrawn: a large step is let through, and then paid off.
#[derive(Default)]
struct Bucket {
    debt: f64,
    capacity: f64,
    refill_per_second: f64,
}

impl Bucket {
    #[inline]
    fn refill(&mut self, seconds: f64) {
        self.debt = (self.debt - seconds * self.refill_per_second).max(0.0);
    }

    #[inline]
    fn has_room(&self) -> bool {
        self.debt < self.capacity
    }
}

#[derive(Default)]
pub(crate) struct Player {
    /// The player's number for a stroke, and the world's. The last used comes first.
    strokes: VecDeque<(u32, u32)>,
    /// The player's numbers for strokes that were pushed out of `strokes` while open.
    pub forgotten: ForgottenIds,
    /// Bounds the time and traffic that a player causes.
    work: Bucket,
    /// Bounds the memory: tiles that the player is first to edit, and pages that the player moves to.
    spread: Bucket,
    /// The last used comes first.
    pages: VecDeque<GroundPageXY>,
    last_seen: Option<f64>,
    /// Work since the player's share of undo history was last checked.
    pub unchecked_work: u64,
    pub load: EarthLoad,
}

impl Player {
    /// Whether the player may start more work.
    #[inline]
    pub fn has_budget(&mut self, now_seconds: f64, rules: &SculptRules) -> bool {
        let rate = f64::from(rules.work_per_second);
        // A host that slows its players down does not mean to pen them in.
        let spread_rate = rate.max(f64::from(SculptRules::default().work_per_second));
        (self.work.capacity, self.work.refill_per_second) = (rate, rate);
        self.spread.capacity = spread_rate * SPREAD_SECONDS;
        self.spread.refill_per_second = spread_rate / SPREAD_SLOWDOWN;
        self.pass_time(now_seconds);
        self.work.has_room()
    }

    #[inline]
    fn pass_time(&mut self, now_seconds: f64) {
        // A clock that jumps back, or is NaN, pays nothing off.
        let elapsed = self.last_seen.map_or(0.0, |last| (now_seconds - last).max(0.0));
        self.last_seen = Some(now_seconds);
        self.work.refill(elapsed);
        self.spread.refill(elapsed);
    }

    pub fn owes_anything(&mut self, now_seconds: f64) -> bool {
        self.pass_time(now_seconds);
        self.work.debt > 0.0 || self.spread.debt > 0.0
    }

    #[inline]
    pub fn charge(&mut self, work: u64) {
        self.work.debt += work as f64;
        self.unchecked_work += work;
    }

    /// Whether the player may change these tiles, of which `new_tiles` are unedited.
    #[inline]
    pub fn may_spread(&self, tiles: TileRange, new_tiles: u64) -> bool {
        self.spread.has_room()
            || new_tiles == 0 && GroundPageXY::under(tiles).all(|page| self.pages.contains(&page))
    }

    #[inline]
    pub fn spread(&mut self, tiles: TileRange, new_tiles: u64) {
        self.spread.debt += new_tiles as f64;
        for page in GroundPageXY::under(tiles) {
            match self.pages.iter().position(|&held| held == page) {
                Some(0) => continue,
                Some(index) => _ = self.pages.remove(index),
                None => self.spread.debt += PAGE_SPREAD as f64,
            }
            self.pages.truncate(PAGES_KEPT - 1);
            self.pages.push_front(page);
        }
    }

    #[inline]
    pub fn world_stroke(&self, own: u32) -> Option<u32> {
        self.strokes.iter().find(|stroke| stroke.0 == own).map(|stroke| stroke.1)
    }

    /// Returns both numbers of a stroke that can no longer be named, if this pushed one out.
    #[inline]
    pub fn use_stroke(&mut self, own: u32, in_world: u32) -> Option<(u32, u32)> {
        if self.strokes.front() == Some(&(own, in_world)) {
            return None;
        }
        self.strokes.retain(|stroke| stroke.0 != own);
        self.strokes.push_front((own, in_world));
        (self.strokes.len() > STROKES_KEPT).then(|| self.strokes.pop_back()).flatten()
    }

    /// The last used first.
    pub fn world_strokes(&self) -> impl Iterator<Item = u32> {
        self.strokes.iter().map(|stroke| stroke.1)
    }

    /// Only the player's debts are left.
    pub fn leave(&mut self) {
        (self.strokes, self.forgotten, self.pages, self.load) = Default::default();
    }
}
