//! Which LOD each page is wanted at, from the host's points of interest and its memory budget.

use rustc_hash::FxHashMap;
use smart_default::SmartDefault;

use super::edit_pages::PageBytes;
use crate::grid::{TerrainGrid, WorldXY};
use crate::ground::{COARSEST_LEVEL, Ground, GroundPageXY, PAGE_CELLS, Page, Samples};
use crate::support::error::{Result, ensure};

/// The max number of points of interest at once.
pub const MAX_POINTS_OF_INTEREST: usize = 1024;
/// The furthest that a tier may reach, in cells.
const MAX_REACH_CELLS: u32 = 32_768;
/// A page keeps a LOD out to this multiple of the distance at which it would get it.
const HYSTERESIS: f64 = 1.25;
/// When the budget is shared out, a page counts as this much further away for a LOD that it does not have yet.
/// `HYSTERESIS` alone is no margin at distance 0, where a player steps from one page to the next.
const HYSTERESIS_CELLS: f64 = 16.0;
/// A fine page stores its border posts twice, and its nodes twice.
const FINE_PAGE_OVERHEAD: f64 = 1.15;

/// How the level of detail falls with distance from the points of interest, and how much memory it may take.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct GroundTiers {
    /// Level 0 is wanted within this many cells. Each coarser level is wanted twice as far as the one before.
    #[default(256)]
    pub finest_reach_cells: u32,
    /// Unused.
    pub padding: u32,
    /// The memory budget for overlays. The page under each point comes first, then pages that edits use, with up to 5/8
    /// of it. If the rest is too little, the reach of every level shrinks in proportion.
    #[default(134_217_728)]
    pub budget_bytes: usize,
}

impl GroundTiers {
    /// The share of the budget for pages that edits use. By default it holds four bare pages for each of 64 players.
    fn edit_bytes(&self) -> usize {
        self.budget_bytes / 8 * 5
    }
}

/// A page, and the level that it is wanted at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct GroundPageRequest {
    /// The page.
    pub page: GroundPageXY,
    /// The level of detail, from 0 (full resolution) to 4 (every 16th post).
    pub level: u8,
    /// Unused.
    pub padding: [u8; 3],
}

impl GroundPageRequest {
    pub(crate) fn new(page: GroundPageXY, lod: u8) -> Self {
        Self { page, level: lod, padding: [0; 3] }
    }

    /// A request for every post of a page.
    pub fn fine(page: GroundPageXY) -> Self {
        Self::new(page, 0)
    }
}

/// The LOD that each page near a point of interest is wanted at. Every other page is wanted at the coarsest.
#[derive(SmartDefault)]
pub(crate) struct Interest {
    nearest_first: Vec<GroundPageRequest>,
    lods: FxHashMap<GroundPageXY, u8>,
    /// The memory budget for pages that edits use.
    #[default(GroundTiers::default().edit_bytes())]
    pub edit_bytes: usize,
}

impl Interest {
    /// `page_at` finds the page under a point, and `edit_pages` gives the pages that edits keep within a budget.
    pub fn new(
        points: &[WorldXY],
        tiers: &GroundTiers,
        ground: &Ground,
        base: &Ground,
        grid: &TerrainGrid,
        page_at: impl Fn(WorldXY) -> Option<GroundPageXY>,
        edit_pages: impl FnOnce(usize) -> PageBytes,
    ) -> Result<Self> {
        let max_reach = MAX_REACH_CELLS >> (COARSEST_LEVEL - 1);
        ensure!(
            points.len() <= MAX_POINTS_OF_INTEREST,
            TooLarge,
            "{} points of interest are past the limit of {MAX_POINTS_OF_INTEREST}",
            points.len()
        );
        ensure!(
            (1..=max_reach).contains(&tiers.finest_reach_cells),
            OutOfRange,
            "FinestReachCells must be from 1 to {max_reach}"
        );
        let reach = |lod: u8| f64::from(tiers.finest_reach_cells << lod);
        let distances = distances(points, reach(COARSEST_LEVEL - 1) * HYSTERESIS, grid)?;
        let mut distances: Vec<_> = distances.into_iter().collect();
        distances.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));

        let underfoot = points.iter().filter_map(|&point| page_at(point));
        let mut paid_for: PageBytes = underfoot.map(|page| (page, bytes_at(base.page(page), 0))).collect();
        let underfoot_bytes: usize = paid_for.values().sum();
        ensure!(
            underfoot_bytes <= tiers.budget_bytes,
            TooLarge,
            "the {} pages under the points of interest need {underfoot_bytes} bytes, and BudgetBytes is {}",
            paid_for.len(),
            tiers.budget_bytes
        );
        let mut lods: FxHashMap<_, _> = paid_for.keys().map(|&page| (page, 0)).collect();
        let edit_bytes = tiers.edit_bytes().min(tiers.budget_bytes - underfoot_bytes);
        paid_for.extend(edit_pages(edit_bytes));

        // Each step makes one page one LOD finer. The most pressing are granted until the budget is spent.
        let mut steps = Vec::new();
        for &(page, distance) in distances.iter().filter(|(page, _)| !lods.contains_key(page)) {
            let held = ground.page(page).lod();
            for lod in (0..COARSEST_LEVEL).rev() {
                let (reach, handicap) =
                    if held <= lod { (reach(lod) * HYSTERESIS, 0.0) } else { (reach(lod), HYSTERESIS_CELLS) };
                if distance > reach {
                    break;
                }
                steps.push(((distance + handicap) / reach, page, lod));
            }
        }
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut spent: usize = paid_for.values().sum();
        for (_, page, lod) in steps {
            if !paid_for.contains_key(&page) {
                spent += bytes_at(base.page(page), lod) - bytes_at(base.page(page), lod + 1);
            }
            if spent > tiers.budget_bytes {
                break;
            }
            lods.insert(page, lod);
        }
        let request = |(page, _): (GroundPageXY, f64)| Some(GroundPageRequest::new(page, *lods.get(&page)?));
        Ok(Self { nearest_first: distances.into_iter().filter_map(request).collect(), lods, edit_bytes })
    }

    /// The requests that `ground` does not meet yet, nearest first.
    pub fn missing_from(&self, ground: &Ground) -> Vec<GroundPageRequest> {
        let is_missing = |request: &GroundPageRequest| ground.page(request.page).lod() > request.level;
        self.nearest_first.iter().copied().filter(is_missing).collect()
    }

    pub fn lod_of(&self, page: GroundPageXY) -> u8 {
        self.lods.get(&page).copied().unwrap_or(COARSEST_LEVEL)
    }
}

/// Each page within `reach` cells of a point, and how many cells it is from the nearest.
fn distances(points: &[WorldXY], reach: f64, grid: &TerrainGrid) -> Result<FxHashMap<GroundPageXY, f64>> {
    let (mut distances, metres_per_cell) = (FxHashMap::default(), f64::from(grid.spacing_mm) / 1000.0);
    for &WorldXY { x, y } in points {
        ensure!(x.is_finite() && y.is_finite(), InvalidArgument, "a point of interest is at ({x}, {y})");
        let corner = |side: f64| WorldXY {
            x: x + side * reach * metres_per_cell,
            y: y + side * reach * metres_per_cell,
        };
        let Some((min, max)) = grid.clip_mm(corner(-1.0), corner(1.0)) else { continue };
        let gap = |metres: f64, origin_mm: i32, page: i32| {
            let past_middle = (metres - f64::from(origin_mm) / 1000.0) / metres_per_cell
                - (f64::from(page) + 0.5) * f64::from(PAGE_CELLS);
            (past_middle.abs() - f64::from(PAGE_CELLS / 2)).max(0.0)
        };
        for page in GroundPageXY::under(grid.tiles_at_mm(min, max)) {
            let (gap_x, gap_y) = (gap(x, grid.origin_x_mm, page.x), gap(y, grid.origin_y_mm, page.y));
            let distance = (gap_x * gap_x + gap_y * gap_y).sqrt();
            if distance <= reach {
                distances.try_reserve(1)?;
                distances
                    .entry(page)
                    .and_modify(|nearest: &mut f64| *nearest = nearest.min(distance))
                    .or_insert(distance);
            }
        }
    }
    Ok(distances)
}

/// An upper bound on the memory of a page's overlay. The coarsest LOD is always there, and is not counted.
pub(crate) fn bytes_at(base: &Page, lod: u8) -> usize {
    let byte_planes = if let Page::Coarse(page) = base { page.samples.byte_planes() } else { 0 };
    let bytes = Samples::side_at(lod).pow(2) * (size_of::<i32>() + byte_planes);
    match lod {
        0 => (bytes as f64 * FINE_PAGE_OVERHEAD) as usize,
        COARSEST_LEVEL => 0,
        _ => bytes + size_of::<Samples>() * 2,
    }
}
