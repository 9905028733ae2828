//! Opening and writing packs.

use libc::{c_char, c_void};

use super::base::TerrainBaseLayers;
use super::boundary::{
    Exclusive, HostContext, exclusive, into_handle, path, progress, release, required, share, status,
};
use super::query::QUERY;
use super::status::TerrainProgress;
use super::world::{base_of_heights, world_handle};
use crate::grid::TerrainGrid;
use crate::ground::{BaseLayers, GroundPageXY};
use crate::query::Snapshot;
use crate::stream::{self, Pack, PackSource};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, TerrainStatus, ensure, error};
use crate::world::{TerrainWorldOptions, World};

const WRITER: &str = "FTerrainPackWriter";

/// `None` once it is finished.
type PackWriter = Exclusive<Option<stream::PackWriter>>;

/// Fills `Out` with `Size` bytes of a pack from `Offset` on, or returns false. Any thread may call it, and several at once.
pub type TerrainPackRead =
    Option<unsafe extern "C" fn(context: *mut c_void, offset: u64, out: *mut u8, size: usize) -> Bool>;

/// Says that a pack's `Read` will not be called again. It runs on the thread that lets go of the pack last.
pub type TerrainPackRelease = Option<unsafe extern "C" fn(context: *mut c_void)>;

struct HostSource {
    read: TerrainPackRead,
    release: TerrainPackRelease,
    context: HostContext,
    size: u64,
}

impl Drop for HostSource {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the host keeps the callback and its context valid until this call.
            unsafe { release(self.context.get()) }
        }
    }
}

impl PackSource for HostSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> Result<()> {
        let read = required(self.read, "Read")?;
        // SAFETY: the host keeps the callback and its context valid while the world or any snapshot of it lives.
        let was_read = unsafe { read(self.context.get(), offset, out.as_mut_ptr(), out.len()) };
        ensure!(was_read.get(), Io, "the host could not read {} bytes at {offset}", out.len());
        Ok(())
    }
}

fn open_world(
    options: Option<&TerrainWorldOptions>,
    out: Option<&mut *const World>,
    pack: Pack,
) -> Result<()> {
    let out = required(out, "Out")?;
    *out = world_handle(World::streamed(pack, &options.copied().unwrap_or_default())?);
    Ok(())
}

fn unfinished(writer: &mut Option<stream::PackWriter>) -> Result<&mut stream::PackWriter> {
    writer.as_mut().ok_or_else(|| error!(EmptyObject, "this pack is finished"))
}

fn with_writer(
    writer: Option<&PackWriter>,
    write: impl FnOnce(&mut stream::PackWriter) -> Result<()>,
) -> TerrainStatus {
    status(|| write(unfinished(&mut *exclusive(writer, WRITER)?)?))
}

/// `OpenPackedWorld`, from a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_open_pack_abi2(
    utf8_path: *const c_char,
    options: Option<&TerrainWorldOptions>,
    out: Option<&mut *const World>,
) -> TerrainStatus {
    // SAFETY: the caller's text.
    status(|| open_world(options, out, Pack::open(unsafe { path(utf8_path) }?)?))
}

/// `OpenPackedWorld`, through a callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_open_pack_reader_abi2(
    read: TerrainPackRead,
    context: *mut c_void,
    size: u64,
    options: Option<&TerrainWorldOptions>,
    out: Option<&mut *const World>,
) -> TerrainStatus {
    // SAFETY: the caller's callback.
    unsafe { orrery_world_open_pack_owned_reader_abi2(read, None, context, size, options, out) }
}

/// `OpenPackedWorld`, through a callback whose context the pack owns. `OnRelease` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_world_open_pack_owned_reader_abi2(
    read: TerrainPackRead,
    on_release: TerrainPackRelease,
    context: *mut c_void,
    size: u64,
    options: Option<&TerrainWorldOptions>,
    out: Option<&mut *const World>,
) -> TerrainStatus {
    status(|| {
        // Made before any check, so that every failure releases the context.
        let source = HostSource { read, release: on_release, context: HostContext::new(context), size };
        required(read, "Read")?;
        open_world(options, out, Pack::new(Box::new(source))?)
    })
}

/// `BakePack`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_query_bake_pack(
    query: *const Snapshot,
    utf8_path: *const c_char,
    on_progress: TerrainProgress,
    context: *mut c_void,
) -> TerrainStatus {
    // SAFETY: the caller's handle, text and callback.
    status(|| unsafe {
        stream::PackWriter::bake(
            share(query, QUERY)?.base(),
            path(utf8_path)?,
            progress(on_progress, context),
        )
    })
}

/// `FTerrainPackWriter::Create`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_pack_writer_create_abi2(
    grid: Option<&TerrainGrid>,
    utf8_path: *const c_char,
    out: Option<&mut *const PackWriter>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's text.
        let (out, path) = (required(out, "Out")?, unsafe { path(utf8_path) }?);
        *out =
            into_handle(PackWriter::new(Some(stream::PackWriter::create(*required(grid, "Grid")?, path)?)));
        Ok(())
    })
}

/// `FTerrainPackWriter::AddPage`. `Layers` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_pack_writer_add_page(
    writer: Option<&PackWriter>,
    x: i32,
    y: i32,
    heights_mm: *const i32,
    layers: Option<&TerrainBaseLayers>,
) -> TerrainStatus {
    with_writer(writer, |writer| {
        let at = GroundPageXY { x, y };
        let grid = writer.page_grid(at)?;
        ensure!(!heights_mm.is_null(), InvalidArgument, "Heights_mm is null");
        let mut authored = BaseLayers::new(grid)?;
        // SAFETY: the caller's arrays.
        let piece = unsafe {
            layers
                .map_or(Ok(()), |layers| layers.add_to(&mut authored))
                .and_then(|()| base_of_heights(grid, heights_mm))
        }?;
        writer.add_page(at, &piece.with_layers(authored)?)
    })
}

/// `FTerrainPackWriter::FillRest`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_pack_writer_fill_rest(writer: Option<&PackWriter>, height_mm: i32) -> TerrainStatus {
    with_writer(writer, |writer| writer.fill_rest(height_mm))
}

/// `FTerrainPackWriter::Finish`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_pack_writer_finish(writer: Option<&PackWriter>) -> TerrainStatus {
    status(|| {
        let mut writer = exclusive(writer, WRITER)?;
        unfinished(&mut writer)?.check_complete()?;
        writer.take().map_or(Ok(()), stream::PackWriter::finish)
    })
}

/// Destroys a writer. An unfinished pack leaves no file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_pack_writer_release(writer: *const PackWriter) {
    // SAFETY: the caller's handle.
    unsafe { release(writer) }
}
