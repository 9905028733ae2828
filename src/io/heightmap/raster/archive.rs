//! SRTM tiles as they are downloaded: in a zip, or gzipped.

use std::io::{BufRead, Cursor, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::{Input, RasterFile, Source, damaged, extension_of, raw, read_failed};
use crate::support::error::{Error, Result, ensure, error};

/// A tile at one arc-second. Nothing longer is unpacked, which bounds the time and memory that a bomb can take.
const MAX_TILE_BYTES: u64 = 3601 * 3601 * 2;

pub(super) fn open(mut input: Input, source: &Source) -> Result<RasterFile> {
    // `N45E006.hgt.gz` without its last extension.
    let stem = source.path.file_stem().unwrap_or_default().to_string_lossy();
    let is_zip = input.fill_buf().map_err(read_failed)?.starts_with(b"PK");
    let (name, tile) = if is_zip { unzip(input)? } else { gunzip(input, &stem)? };
    let length = tile.len() as u64;
    raw::open_tile(Cursor::new(tile), length, &[&name, &stem], source)
}

fn is_tile(name: &str) -> bool {
    extension_of(Path::new(name)) == "hgt"
}

fn without_folders(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

fn unzip(input: Input) -> Result<(String, Vec<u8>)> {
    let mut archive = ZipArchive::new(input).map_err(failure)?;
    let names =
        archive.file_names_raw().map(|name| without_folders(&String::from_utf8_lossy(name)).to_owned());
    // macOS adds a `._` twin of each file.
    let mut tiles = names.enumerate().filter(|(_, name)| is_tile(name) && !name.starts_with("._"));
    let (index, name) = tiles.next().ok_or_else(no_tile)?;
    let count = 1 + tiles.count();
    ensure!(
        count == 1,
        Unsupported,
        "it is an archive of {count} .hgt tiles: unpack it, and name one of them"
    );
    let tile = unpack(archive.by_index(index).map_err(failure)?)?;
    Ok((name, tile))
}

fn gunzip(input: Input, stem: &str) -> Result<(String, Vec<u8>)> {
    let decoder = MultiGzDecoder::new(input);
    let packed_name = decoder.header().and_then(|header| header.filename()).map(String::from_utf8_lossy);
    let names = [Some(stem), packed_name.as_deref().map(without_folders)];
    ensure!(names.iter().flatten().any(|name| is_tile(name)), Unsupported, "{}", no_tile());
    let name = names[1].unwrap_or(stem).to_owned();
    Ok((name, unpack(decoder)?))
}

/// Reads to the end, where the checksum is.
fn unpack(packed: impl Read) -> Result<Vec<u8>> {
    let mut tile = Vec::new();
    packed.take(MAX_TILE_BYTES + 1).read_to_end(&mut tile).map_err(read_failed)?;
    ensure!(
        tile.len() as u64 <= MAX_TILE_BYTES,
        TooLarge,
        "it unpacks to more than a tile of 3601 x 3601, the limit for an archive: unpack it first"
    );
    ensure!(!tile.is_empty(), Corrupt, "the tile in it is empty");
    Ok(tile)
}

fn no_tile() -> Error {
    error!(Unsupported, "it is an archive with no .hgt tile in it: unpack it first")
}

fn failure(cause: ZipError) -> Error {
    match cause {
        ZipError::Io(cause) => read_failed(cause),
        ZipError::InvalidArchive(_) => damaged(format_args!("{cause}; fetch it again, or unpack it first")),
        _ => error!(Unsupported, "{cause}: unpack it first"),
    }
}
