//! Reads a pack. `docs/formats.md` has the layout.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::grid::TerrainGrid;
use crate::ground::{
    Base, COARSEST_LEVEL, CoarsePage, FinePage, Ground, GroundPageXY, Page, Samples, Subtree, blank_page,
};
use crate::support::alloc::zeroed;
use crate::support::byte_io::Reader;
use crate::support::container::{self, Format};
use crate::support::error::{Result, ensure, error};
use crate::support::fs::failed_to;
use crate::tile::delta::unpack_components;
use crate::tile::layout::Extent;
use crate::tile::{Bounds, Heights, HeightsPool, digest_of};

pub(super) const PACK: Format = Format { magic: *b"ORRYPACK", version: 1, name: "pack" };
pub(super) const OVERLAY_LODS: usize = COARSEST_LEVEL as usize;

/// More than a page of noise in every layer takes.
const MAX_PAGE_BYTES: u32 = 8 << 20;
/// More than an entry, and its coarsest samples in every layer, take.
const MAX_INDEX_BYTES_PER_PAGE: u64 = 2048;

/// Where a pack's bytes come from. Any thread may call it, and several at once.
pub trait PackSource: Send + Sync {
    /// How many bytes the pack has.
    fn size(&self) -> u64;
    /// Fills `out` from `offset` on.
    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()>;
}

impl PackSource for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        out.copy_from_slice(&self[offset as usize..][..out.len()]);
        Ok(())
    }
}

struct PackFile {
    file: File,
    path: PathBuf,
    size: u64,
}

impl PackSource for PackFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        read_exact_at(&self.file, offset, out).map_err(failed_to("read", &self.path))
    }
}

/// Each read names its own offset, so threads share the file with no lock.
#[cfg(unix)]
fn read_exact_at(file: &File, offset: u64, out: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, out, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, offset: u64, out: &mut [u8]) -> io::Result<()> {
    struct At<'a>(&'a File, u64);

    impl io::Read for At<'_> {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            let count = std::os::windows::fs::FileExt::seek_read(self.0, out, self.1)?;
            self.1 += count as u64;
            Ok(count)
        }
    }

    io::Read::read_exact(&mut At(file, offset), out)
}

/// One page in the index. Its LODs lie one after another in the file, finest first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub offset: u64,
    pub digest: u64,
    pub checksums: [u64; OVERLAY_LODS],
    pub lengths: [u32; OVERLAY_LODS],
    pub low_mm: i32,
    pub high_mm: i32,
    /// How many pages in a row, from here, share this entry.
    pub repeats: u32,
}

/// The last bytes of a pack.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Footer {
    pub grid: TerrainGrid,
    pub index_offset: u64,
    pub index_checksum: u64,
    /// Of the fields above.
    pub checksum: u64,
}

impl Footer {
    pub fn own_checksum(&self) -> u64 {
        digest_of(&bytemuck::bytes_of(self)[..size_of::<Self>() - size_of::<u64>()])
    }
}

/// A base that is read a page at a time. Worlds may share it.
pub struct Pack {
    source: Box<dyn PackSource>,
    entries: Vec<Entry>,
    /// Row by row, each page's index in `entries`.
    entry_of_page: Vec<u32>,
    /// Every page at the coarsest LOD.
    base: Arc<Base>,
}

impl Pack {
    /// Opens the pack at `path`, and keeps it open.
    pub fn open(path: &Path) -> Result<Self> {
        let failed = failed_to("open", path);
        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        Self::new(Box::new(PackFile { file, path: path.into(), size }))
    }

    /// Reads and checks the index, which holds the coarsest LOD.
    pub fn new(source: Box<dyn PackSource>) -> Result<Self> {
        PACK.check_start(&mut Reader::new(&read(&*source, 0, source.size().min(container::START_BYTES))?))?;
        let index_end = source.size().saturating_sub(size_of::<Footer>() as u64);
        let footer: Footer = Reader::new(&read(&*source, index_end, size_of::<Footer>() as u64)?).read()?;
        ensure!(
            footer.checksum == footer.own_checksum(),
            Corrupt,
            "the pack is cut short, or its end is damaged"
        );
        let grid = footer.grid;
        Base::validate_grid(&grid)?;

        let mut pages = GroundPageXY::under(grid.tiles());
        let page_count = GroundPageXY::count_on(&grid);
        let index_bytes = index_end
            .checked_sub(footer.index_offset)
            .filter(|&bytes| bytes <= page_count as u64 * MAX_INDEX_BYTES_PER_PAGE);
        let index = read(
            &*source,
            footer.index_offset,
            index_bytes.ok_or_else(|| error!(Corrupt, "the pack's index is misplaced"))?,
        )?;
        ensure!(digest_of(&index) == footer.index_checksum, Corrupt, "the pack's index is damaged");

        let (mut reader, mut ground) = (Reader::new(&index), Ground::blank(&grid));
        let (mut entries, mut entry_of_page) = (Vec::new(), Vec::with_capacity(page_count));
        while entry_of_page.len() < page_count {
            entries.try_reserve(1)?;
            let entry: Entry = reader.read()?;
            let (samples, bounds) = (
                Samples::unpack(COARSEST_LEVEL, &mut reader)?,
                Bounds { low: entry.low_mm, high: entry.high_mm },
            );
            ensure!(
                (1..=page_count - entry_of_page.len()).contains(&(entry.repeats as usize))
                    && entry.lengths.iter().all(|&length| length <= MAX_PAGE_BYTES)
                    && Heights::RANGE.contains(bounds)
                    && bounds.contains(Bounds::of(&samples.heights)),
                Corrupt,
                "entry {} of the pack's index makes no sense",
                entries.len()
            );
            let page = Page::Coarse(triomphe::Arc::new(CoarsePage {
                samples,
                bounds,
                digest: entry.digest,
                edits: None,
            }));
            for at in pages.by_ref().take(entry.repeats as usize) {
                ground.set_page(at, page.clone());
                entry_of_page.push(entries.len() as u32);
            }
            entries.push(entry);
        }
        reader.finish()?;
        Ok(Self { source, entries, entry_of_page, base: Arc::new(Base::new(grid, ground)) })
    }

    /// The grid and the identity, which is that of the same ground in memory.
    pub fn base(&self) -> &Arc<Base> {
        &self.base
    }

    pub(crate) fn read_fine(&self, at: GroundPageXY) -> Result<FinePage> {
        let (bytes, grid) = (self.read_lod(at, 0)?, self.base.grid());
        let (mut reader, mut page, mut pool) = (Reader::new(&bytes), blank_page(), HeightsPool::default());
        for tile in at.tiles(grid).iter() {
            let (read, _) =
                unpack_components(page.tile(tile), Extent::of(grid, tile), &mut reader, &mut pool)?;
            page.update(tile, |slot| *slot = read);
        }
        reader.finish()?;
        ensure!(
            page.digest() == self.entry(at).digest,
            Corrupt,
            "page ({}, {}) is not the one in the pack's index: it hashes to {:016x}",
            at.x,
            at.y,
            page.digest()
        );
        Ok(page)
    }

    pub(super) fn read_samples(&self, at: GroundPageXY, lod: u8) -> Result<Samples> {
        let bytes = self.read_lod(at, lod)?;
        let mut reader = Reader::new(&bytes);
        let samples = Samples::unpack(lod, &mut reader)?;
        reader.finish().map(|()| samples)
    }

    fn entry(&self, at: GroundPageXY) -> &Entry {
        &self.entries[self.entry_of_page[at.index_on(self.base.grid())] as usize]
    }

    fn read_lod(&self, at: GroundPageXY, lod: u8) -> Result<Vec<u8>> {
        let (entry, lod) = (self.entry(at), usize::from(lod));
        let offset = entry.lengths[..lod]
            .iter()
            .fold(entry.offset, |offset, &length| offset.saturating_add(length.into()));
        let checked = read(&*self.source, offset, entry.lengths[lod].into()).and_then(|bytes| {
            ensure!(digest_of(&bytes) == entry.checksums[lod], Corrupt, "its bytes are damaged");
            Ok(bytes)
        });
        checked.map_err(|failure| failure.about(format_args!("level {lod} of page ({}, {})", at.x, at.y)))
    }
}

fn read(source: &dyn PackSource, offset: u64, length: u64) -> Result<Vec<u8>> {
    ensure!(
        offset.checked_add(length).is_some_and(|end| end <= source.size()),
        Corrupt,
        "the pack is cut short"
    );
    let mut bytes = zeroed(length as usize)?;
    source.read_at(offset, &mut bytes)?;
    Ok(bytes)
}
