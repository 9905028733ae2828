//! Writes a pack, a page at a time and in any order, so that the ground never has to fit in memory.

use std::collections::hash_map::Entry as Slot;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::pack::{Entry, Footer, OVERLAY_LODS, PACK};
use crate::grid::TerrainGrid;
use crate::ground::{Base, FinePage, GroundPageXY, PageExtent, Samples, Subtree};
use crate::support::alloc::zeroed;
use crate::support::byte_io::write;
use crate::support::container::START_BYTES;
use crate::support::error::{Result, ensure, error};
use crate::support::fs::Replacement;
use crate::tile::delta::pack_authored_tile;
use crate::tile::digest_of;

struct Baked {
    entry: Entry,
    coarsest: Box<[u8]>,
    edges: Edges,
}

/// Hashes of the posts along a page's west, east, south and north edge.
type Edges = [u64; 4];

/// A pack being written. The file appears, whole, only when it is finished.
pub struct PackWriter {
    grid: TerrainGrid,
    file: Replacement,
    /// `None` after a write has failed.
    written: Option<u64>,
    baked: Vec<Baked>,
    /// Row by row, each page's index in `baked`.
    pages: Vec<Option<u32>>,
}

impl PackWriter {
    /// Starts a pack that will replace the file at `path`.
    pub fn create(grid: TerrainGrid, path: &Path) -> Result<Self> {
        Base::validate_grid(&grid)?;
        let pages = zeroed(GroundPageXY::count_on(&grid))?;
        let mut writer =
            Self { grid, file: Replacement::open(path)?, written: Some(0), baked: Vec::new(), pages };
        writer.append(&PACK.start())?;
        debug_assert_eq!(writer.written, Some(START_BYTES));
        Ok(writer)
    }

    /// Bakes a whole base that is in memory. `progress` hears of each page, and cancels by returning false.
    pub fn bake(base: &Base, path: &Path, mut progress: impl FnMut(u64, u64) -> bool) -> Result<()> {
        let mut writer = Self::create(*base.grid(), path)?;
        for (done, at) in (1..).zip(GroundPageXY::under(base.grid().tiles())) {
            writer.add(at, fine_page(base, at)?)?;
            ensure!(progress(done, writer.pages.len() as u64), Cancelled, "baking was cancelled");
        }
        writer.finish()
    }

    /// The grid of the base that `add_page` takes for a page: 256 cells a side, or fewer at the map's rim.
    pub fn page_grid(&self, at: GroundPageXY) -> Result<TerrainGrid> {
        ensure!(at.is_on(&self.grid), OutOfRange, "page ({}, {}) is off the map", at.x, at.y);
        Ok(at.extent(&self.grid).grid())
    }

    /// Adds one page. It must agree with its neighbours on the posts that they share.
    pub fn add_page(&mut self, at: GroundPageXY, piece: &Base) -> Result<()> {
        let (wanted, given) = (self.page_grid(at)?, piece.grid());
        ensure!(
            (given.cells_x, given.cells_y) == (wanted.cells_x, wanted.cells_y),
            BadGrid,
            "page ({}, {}) has {} x {} cells",
            at.x,
            at.y,
            wanted.cells_x,
            wanted.cells_y
        );
        ensure!(
            self.pages[at.index_on(&self.grid)].is_none(),
            InvalidArgument,
            "page ({}, {}) is given twice",
            at.x,
            at.y
        );
        self.add(at, fine_page(piece, GroundPageXY::default())?)
    }

    /// Makes every page that has not been added flat ground at this height. They take almost no room.
    pub fn fill_rest(&mut self, height_mm: i32) -> Result<()> {
        let flat_page = |extent: PageExtent| {
            let heights = vec![height_mm; (extent.cells_x + 1) * (extent.cells_y + 1)];
            let piece = Base::from_heights(extent.grid(), &heights)?;
            let page = fine_page(&piece, GroundPageXY::default())?;
            Result::Ok((page.clone(), Samples::of(page, extent)))
        };
        let missing: Vec<_> = self.missing_pages().collect();
        // Checked first, so that a refusal fills nothing. Flat pages of every extent have the same edges.
        let edges = edges_of(&flat_page(GroundPageXY::default().extent(&self.grid))?.1);
        missing.iter().try_for_each(|&at| self.check_edges(at, edges))?;

        let mut by_extent = FxHashMap::default();
        for at in missing {
            let extent = at.extent(&self.grid);
            let baked = match by_extent.entry(extent) {
                Slot::Occupied(slot) => *slot.get(),
                Slot::Vacant(slot) => {
                    let (page, samples) = flat_page(extent)?;
                    *slot.insert(self.write_page(&page, extent, samples, edges)?)
                }
            };
            self.pages[at.index_on(&self.grid)] = Some(baked);
        }
        Ok(())
    }

    /// Fails if a page has not been added.
    pub fn check_complete(&self) -> Result<()> {
        self.missing_pages()
            .next()
            .map_or(Ok(()), |at| Err(error!(InvalidArgument, "page ({}, {}) has not been added", at.x, at.y)))
    }

    /// Writes the index, and puts the file in place.
    pub fn finish(mut self) -> Result<()> {
        self.check_complete()?;
        let mut index = Vec::new();
        for run in self.pages.chunk_by(|a, b| a == b) {
            let baked = &self.baked[run[0].unwrap_or_default() as usize];
            index.try_reserve(size_of::<Entry>() + baked.coarsest.len())?;
            write(&mut index, Entry { repeats: run.len() as u32, ..baked.entry });
            index.extend_from_slice(&baked.coarsest);
        }
        let index_offset = self.append(&index)?;
        let footer = Footer { grid: self.grid, index_offset, index_checksum: digest_of(&index), checksum: 0 };
        self.append(bytemuck::bytes_of(&Footer { checksum: footer.own_checksum(), ..footer }))?;
        self.file.commit()
    }

    fn missing_pages(&self) -> impl Iterator<Item = GroundPageXY> {
        let pages = GroundPageXY::under(self.grid.tiles()).zip(&self.pages);
        pages.filter(|(_, baked)| baked.is_none()).map(|(at, _)| at)
    }

    fn add(&mut self, at: GroundPageXY, page: &FinePage) -> Result<()> {
        let extent = at.extent(&self.grid);
        let samples = Samples::of(page, extent);
        let edges = edges_of(&samples);
        self.check_edges(at, edges)?;
        self.pages[at.index_on(&self.grid)] = Some(self.write_page(page, extent, samples, edges)?);
        Ok(())
    }

    /// Returns the page's index in `baked`.
    fn write_page(
        &mut self,
        page: &FinePage,
        extent: PageExtent,
        mut samples: Samples,
        edges: Edges,
    ) -> Result<u32> {
        let (mut bytes, mut checksums, mut lengths) = (Vec::new(), [0; OVERLAY_LODS], [0; OVERLAY_LODS]);
        for lod in 0..OVERLAY_LODS {
            let start = bytes.len();
            match lod {
                0 => extent.tiles().iter().for_each(|at| pack_authored_tile(page.tile(at), &mut bytes)),
                _ => samples.pack(&mut bytes),
            }
            (checksums[lod], lengths[lod]) = (digest_of(&bytes[start..]), (bytes.len() - start) as u32);
            samples = samples.coarsened_to(samples.lod + 1);
        }
        let (offset, bounds) = (self.append(&bytes)?, page.bounds());
        let entry = Entry {
            offset,
            digest: page.digest(),
            checksums,
            lengths,
            low_mm: bounds.low,
            high_mm: bounds.high,
            repeats: 1,
        };
        bytes.clear();
        samples.pack(&mut bytes);
        self.baked.try_reserve(1)?;
        self.baked.push(Baked { entry, coarsest: bytes.as_slice().into(), edges });
        Ok(self.baked.len() as u32 - 1)
    }

    fn check_edges(&self, at: GroundPageXY, edges: Edges) -> Result<()> {
        for (edge, (dx, dy)) in [(-1, 0), (1, 0), (0, -1), (0, 1)].into_iter().enumerate() {
            let beside = GroundPageXY { x: at.x + dx, y: at.y + dy };
            let Some(other) =
                beside.is_on(&self.grid).then(|| self.pages[beside.index_on(&self.grid)]).flatten()
            else {
                continue;
            };
            ensure!(
                edges[edge] == self.baked[other as usize].edges[edge ^ 1],
                InvalidArgument,
                "pages ({}, {}) and ({}, {}) disagree on the posts that they share",
                at.x,
                at.y,
                beside.x,
                beside.y
            );
        }
        Ok(())
    }

    /// Returns where the bytes start.
    fn append(&mut self, bytes: &[u8]) -> Result<u64> {
        let offset = self.written.take().ok_or_else(|| error!(Io, "an earlier write to this pack failed"))?;
        self.file.append(bytes)?;
        self.written = Some(offset + bytes.len() as u64);
        Ok(offset)
    }
}

fn fine_page(base: &Base, at: GroundPageXY) -> Result<&FinePage> {
    base.ground.page(at).fine().ok_or_else(|| error!(InvalidArgument, "this base is already a pack"))
}

fn edges_of(samples: &Samples) -> Edges {
    let side = samples.side();
    [(0, side), (side - 1, side), (0, 1), (side * (side - 1), 1)].map(|(first, step)| {
        let post = |index: usize| {
            let weights =
                samples.paint.iter().map(|(layer, weights)| u128::from(weights[index]) << (8 * layer));
            [samples.heights[index] as u128, weights.sum()]
        };
        digest_of(&(0..side).map(|n| post(first + n * step)).collect::<Vec<_>>())
    })
}
