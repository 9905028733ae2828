//! Takes a page from one level to another. Nothing here touches a world, so any thread may do it.

use triomphe::Arc;

use super::cold::{freeze, thaw};
use super::{GroundPageRequest, Pack};
use crate::grid::TerrainGrid;
use crate::ground::{COARSEST_LEVEL, CoarsePage, FinePage, GroundPageXY, Page, Samples, Subtree};
use crate::support::error::{Result, ensure};
use crate::tile::HeightsPool;

/// One page at a finer level, with its edits made, ready to land in a world.
#[derive(Clone)]
pub struct Overlay {
    pub(crate) at: GroundPageXY,
    pub(crate) page: Page,
    /// What was authored there, if `page` is whole.
    pub(crate) base: Option<FinePage>,
    /// If the page has been edited since, the overlay is stale. `None` if the page was already fine enough.
    pub(crate) made_from: Option<Arc<CoarsePage>>,
    pub(crate) base_identity: u64,
}

impl Overlay {
    /// Whether it is finer than `current`, and has the same edits.
    pub(crate) fn refines(&self, current: &Page) -> bool {
        self.page.lod() < current.lod()
            && self.made_from.as_ref().is_some_and(|made_from| current.has_the_edits_of(made_from))
    }
}

/// Reads the page that `current` stands for at the requested level.
pub(crate) fn read_overlay(pack: &Pack, current: &Page, request: GroundPageRequest) -> Result<Overlay> {
    let GroundPageRequest { page: at, level, .. } = request;
    ensure!(
        level < COARSEST_LEVEL,
        InvalidArgument,
        "overlays have levels 0 to {}, not {level}",
        COARSEST_LEVEL - 1
    );
    let base_identity = pack.base().identity();
    let coarse = match current {
        Page::Coarse(coarse) if level < coarse.samples.level => coarse,
        _ => return Ok(Overlay { at, page: current.clone(), base: None, made_from: None, base_identity }),
    };
    let overlay = |page, base| Overlay { at, page, base, made_from: Some(coarse.clone()), base_identity };
    let with_samples =
        |samples| Page::Coarse(Arc::new(CoarsePage { samples, edits: coarse.edits.clone(), ..**coarse }));
    if level > 0 && coarse.edits.is_none() {
        return Ok(overlay(with_samples(pack.read_samples(at, level)?), None));
    }
    let (base, grid) = (pack.read_fine(at)?, pack.base().grid());
    let whole = thaw(&base, coarse.edits(), grid, &mut HeightsPool::default())?;
    Ok(match level {
        0 => overlay(Page::Fine(whole), Some(base)),
        _ => overlay(with_samples(Samples::of(&whole, at.extent(grid)).coarsened_to(level)), None),
    })
}

/// `page` at a coarser level, with its edits kept. `base` is what was authored there, if `page` is whole.
pub(crate) fn coarsen(page: &Page, base: &Page, (at, level): (GroundPageXY, u8), grid: &TerrainGrid) -> Page {
    let (samples, edits) = match (page, base) {
        (Page::Fine(page), Page::Fine(base)) => {
            let edits = freeze(page, base, at, grid);
            (
                Samples::of(page, at.extent(grid)).coarsened_to(level),
                (!edits.is_empty()).then(|| edits.into()),
            )
        }
        (Page::Coarse(page), _) => (page.samples.coarsened_to(level), page.edits.clone()),
        (Page::Fine(_), Page::Coarse(_)) => unreachable!("a whole page's base is resident with it"),
    };
    Page::Coarse(Arc::new(CoarsePage { samples, edits, bounds: page.bounds(), digest: page.digest() }))
}
