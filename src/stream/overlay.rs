//! Takes a page from one LOD to another. Nothing here touches a world, so any thread may do it.

use triomphe::Arc;

use super::cold::{freeze, thaw};
use super::{GroundPageRequest, Pack};
use crate::grid::TerrainGrid;
use crate::ground::{COARSEST_LEVEL, CoarsePage, FinePage, GroundPageXY, Page, Samples, Subtree};
use crate::support::error::{Result, ensure};
use crate::tile::HeightsPool;

/// One page at a finer LOD, with its edits made, ready to land in a world.
#[derive(Clone)]
pub struct Overlay {
    pub(crate) at: GroundPageXY,
    pub(crate) page: Page,
    /// What was authored there, if `page` is fine.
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

/// Reads the page that `current` stands for at the requested LOD.
pub(crate) fn read_overlay(pack: &Pack, current: &Page, request: GroundPageRequest) -> Result<Overlay> {
    let GroundPageRequest { page: at, level: lod, .. } = request;
    ensure!(
        lod < COARSEST_LEVEL,
        InvalidArgument,
        "overlays have levels 0 to {}, not {lod}",
        COARSEST_LEVEL - 1
    );
    let base_identity = pack.base().identity();
    let coarse = match current {
        Page::Coarse(coarse) if lod < coarse.samples.lod => coarse,
        _ => return Ok(Overlay { at, page: current.clone(), base: None, made_from: None, base_identity }),
    };
    let overlay = |page, base| Overlay { at, page, base, made_from: Some(coarse.clone()), base_identity };
    let with_samples =
        |samples| Page::Coarse(Arc::new(CoarsePage { samples, edits: coarse.edits.clone(), ..**coarse }));
    if lod > 0 && coarse.edits.is_none() {
        return Ok(overlay(with_samples(pack.read_samples(at, lod)?), None));
    }
    let (base, grid) = (pack.read_fine(at)?, pack.base().grid());
    let fine = thaw(&base, coarse.edits(), grid, &mut HeightsPool::default())?;
    Ok(match lod {
        0 => overlay(Page::Fine(fine), Some(base)),
        _ => overlay(with_samples(Samples::of(&fine, at.extent(grid)).coarsened_to(lod)), None),
    })
}

/// `page` at a coarser LOD, with its edits kept. `base` is what was authored there, if `page` is fine.
pub(crate) fn coarsen(page: &Page, base: &Page, (at, lod): (GroundPageXY, u8), grid: &TerrainGrid) -> Page {
    let (samples, edits) = match (page, base) {
        (Page::Fine(page), Page::Fine(base)) => {
            let edits = freeze(page, base, at, grid);
            (Samples::of(page, at.extent(grid)).coarsened_to(lod), (!edits.is_empty()).then(|| edits.into()))
        }
        (Page::Coarse(page), _) => (page.samples.coarsened_to(lod), page.edits.clone()),
        (Page::Fine(_), Page::Coarse(_)) => unreachable!("a fine page's base is fine too"),
    };
    Page::Coarse(Arc::new(CoarsePage { samples, edits, bounds: page.bounds(), digest: page.digest() }))
}
