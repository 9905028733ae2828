//! The pages that are kept at LOD 0 because edits use them: an LRU cache.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ground::GroundPageXY;

/// A page expires once the interest has been set this many times with no edit on it: a few seconds of frames.
const IDLE_FRAMES: u64 = 256;

/// Pages, each with the memory that it takes.
pub(crate) type PageBytes = FxHashMap<GroundPageXY, usize>;

struct LruEntry {
    /// The last edit that used the page, and the frame that it came in.
    edit: u64,
    frame: u64,
    /// Measured only when a budget is checked, which keeps it off the path of a brush step.
    bytes: Option<usize>,
}

#[derive(Default)]
pub(crate) struct EditPages {
    entries: FxHashMap<GroundPageXY, LruEntry>,
    edit: u64,
    frame: u64,
    may_be_over_budget: bool,
    awaited: Awaited,
}

/// The pages of an edit that waits for the host to land some of them. They are pinned, or one that needs more than
/// the budget would never have them all at once.
#[derive(Default)]
struct Awaited {
    pages: FxHashSet<GroundPageXY>,
    since_frame: u64,
}

impl EditPages {
    /// Pins the pages of an edit that lacks some of them.
    pub fn wait_for(&mut self, pages: &[GroundPageXY]) {
        self.awaited = Awaited { pages: pages.iter().copied().collect(), since_frame: self.frame };
    }

    /// Takes an accepted edit's pages, which become the most recently used. Returns whether it is time to `evict`.
    #[inline]
    pub fn touch(&mut self, pages: &mut Vec<GroundPageXY>) -> bool {
        if !pages.is_empty() {
            self.edit += 1;
            self.awaited.pages.clear();
            for page in pages.drain(..) {
                let entry = LruEntry { edit: self.edit, frame: self.frame, bytes: None };
                self.may_be_over_budget |= self.entries.insert(page, entry).is_none();
            }
        }
        self.may_be_over_budget
    }

    /// Whether a page must stay at LOD 0, whatever the points of interest want.
    pub fn keeps(&self, page: GroundPageXY) -> bool {
        self.entries.contains_key(&page) || self.awaited.pages.contains(&page)
    }

    /// The most recently used pages that fit in `budget` and have not expired.
    pub fn newest_within(&mut self, budget: usize, measure: impl Fn(GroundPageXY) -> usize) -> PageBytes {
        let live = self.entries.iter_mut().filter(|(_, entry)| self.frame - entry.frame < IDLE_FRAMES);
        let mut pages: Vec<_> = live
            .map(|(&page, entry)| {
                (Reverse(entry.edit), page, *entry.bytes.get_or_insert_with(|| measure(page)))
            })
            .collect();
        pages.sort_unstable();
        let (mut kept, mut spent) = (PageBytes::default(), 0);
        for (_, page, bytes) in pages {
            spent += bytes;
            if spent > budget {
                break;
            }
            kept.insert(page, bytes);
        }
        kept
    }

    /// Forgets and returns the pages past `budget`. Those of the newest edit stay, since it is still being made.
    pub fn evict(&mut self, budget: usize, measure: impl Fn(GroundPageXY) -> usize) -> Vec<GroundPageXY> {
        let kept = self.newest_within(budget, measure);
        let evicted =
            self.entries.extract_if(|page, entry| entry.edit != self.edit && !kept.contains_key(page));
        let evicted = evicted.map(|(page, _)| page).collect();
        // The newest edit has yet to add its tiles, so its pages must be measured again.
        for entry in self.entries.values_mut().filter(|entry| entry.edit == self.edit) {
            entry.bytes = None;
        }
        self.may_be_over_budget = self.entries.len() > kept.len();
        evicted
    }

    /// Forgets the pages past `budget` as the interest is set, when no edit is being made.
    pub fn next_frame(&mut self, budget: usize, measure: impl Fn(GroundPageXY) -> usize) {
        let kept = self.newest_within(budget, measure);
        self.entries.retain(|page, _| kept.contains_key(page));
        if self.frame - self.awaited.since_frame >= IDLE_FRAMES {
            self.awaited.pages.clear();
        }
        self.may_be_over_budget = false;
        self.frame += 1;
    }
}
