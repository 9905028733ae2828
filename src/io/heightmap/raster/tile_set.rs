//! Files named like `island_x0_y0.png`, joined into one picture.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::tile_seams::{Edges, Seams};
use super::{RasterFile, RasterHeader, Rows, SampleType, Source, damaged};
use crate::support::error::{Result, ensure, error};
use crate::support::fs::failed_to;

const ADVICE: &str = "to read one tile alone, rename it or keep its samples";

/// A file's name, taken apart.
struct TileName<'a> {
    prefix: &'a str,
    /// Row, then column.
    place: [u32; 2],
    extension: &'a str,
}

impl<'a> TileName<'a> {
    fn of(path: &'a Path) -> Option<Self> {
        let index = |part: &str, axis: [char; 2]| {
            part.strip_prefix(axis).filter(|digits| !digits.starts_with('+'))?.parse().ok()
        };
        let place = |x, y| Some([index(y, ['y', 'Y'])?, index(x, ['x', 'X'])?]);
        let (rest, second) = path.file_stem()?.to_str()?.rsplit_once('_')?;
        let (prefix, first) = rest.rsplit_once('_')?;
        let place = place(first, second).or_else(|| place(second, first))?;
        Some(Self { prefix, place, extension: path.extension()?.to_str()? })
    }
}

/// How the tiles of a set were joined.
#[derive(Clone, Debug)]
pub(super) struct TileLayout {
    /// The tile with the first sample, whose world file therefore places the set.
    pub first: PathBuf,
    tile_width: usize,
    share_borders: bool,
    from_bottom: bool,
}

struct Tile {
    source: Source,
    header: RasterHeader,
}

/// Two or more tiles that fill a rectangle, row by row.
pub(super) struct TileSet {
    rows: Vec<Vec<Tile>>,
}

impl TileSet {
    /// The set that `source` is in, with every header checked. `None` if it is not named as a tile, or is the only one.
    pub fn around(source: &Source) -> Result<Option<Self>> {
        let Some(name) = TileName::of(&source.path).filter(|_| source.path.is_file()) else {
            return Ok(None);
        };
        let mut paths = siblings(&source.path, &name).map_err(|failure| source.blame(failure))?;
        if paths.len() < 2 {
            return Ok(None);
        }
        let [ys, xs] = [0, 1].map(|axis| {
            let indices = paths.keys().map(|place| place[axis]);
            indices.clone().min().unwrap_or(0)..=indices.max().unwrap_or(0)
        });
        let mut open_tile = |x, y| {
            let missing = || error!(Io, "its set lacks the tile {}_x{x}_y{y}: {ADVICE}", name.prefix);
            let path = paths.remove(&[y, x]).ok_or_else(|| source.blame(missing()))?;
            let source = Source { path, ..source.clone() };
            Ok(Tile { header: source.open_file()?.header, source })
        };
        let rows = ys.map(|y| xs.clone().map(|x| open_tile(x, y)).collect()).collect::<Result<_>>()?;
        let set = Self { rows };
        set.check_tiles_agree()?;
        set.header(true).check_size(source.max_samples, u64::MAX).map_err(|failure| source.blame(failure))?;
        Ok(Some(set))
    }

    pub fn open(mut self, source: &Source) -> Result<RasterFile> {
        let tile_width = self.rows[0][0].header.width;
        let (share_borders, from_bottom) = match &source.tiles_of_map {
            Some(map) if map.tile_width == tile_width => (map.share_borders, map.from_bottom),
            // One sample for each cell.
            Some(map) if map.tile_width == tile_width + 1 => (false, map.from_bottom),
            map => {
                let seams = self.survey_seams()?;
                let from_bottom = map.as_ref().map_or(seams.rows_run_upward(), |map| map.from_bottom);
                (seams.share_borders(&self.rows[0][0].header), from_bottom)
            }
        };
        if from_bottom {
            self.rows.reverse();
        }
        let (mut header, first) = (self.header(share_borders), self.rows[0][0].source.path.clone());
        header.tiles = Some(TileLayout { first, tile_width, share_borders, from_bottom });
        header.check_size(source.max_samples, u64::MAX).map_err(|failure| source.blame(failure))?;
        header.assumptions.push(format!(
            "{} x {} tiles were joined, taken to {} and to be numbered from the {}.",
            self.rows[0].len(),
            self.rows.len(),
            if share_borders { "share their border samples" } else { "share no samples" },
            if from_bottom { "bottom" } else { "top" }
        ));
        let decode = move |rows: &mut Rows<'_>| match rows.header.sample {
            SampleType::Float(..=32) | SampleType::Unsigned(..=16) | SampleType::Signed(..=16) => {
                self.decode(share_borders, |sample| sample as f32, rows)
            }
            _ => self.decode(share_borders, |sample| sample, rows),
        };
        Ok(RasterFile { header, decode: Box::new(decode) })
    }

    fn check_tiles_agree(&self) -> Result<()> {
        let first = &self.rows[0][0];
        let has_scale = first.source.import.is_some_and(|import| !import.scale.is_automatic());
        let kind = |RasterHeader { channels, sample, no_data, scale, .. }: &RasterHeader| {
            (*channels, *sample, no_data.map(f64::to_bits), scale.filter(|_| !has_scale))
        };
        for row in &self.rows {
            for (tile, top) in row.iter().zip(&self.rows[0]) {
                let (RasterHeader { width, height, .. }, fitting) =
                    (&tile.header, [top.header.width, row[0].header.height]);
                let misfit = if [*width, *height] != fitting {
                    format!(
                        "it has {width} x {height} samples, but its place takes {} x {}",
                        fitting[0], fitting[1]
                    )
                } else if kind(&tile.header) != kind(&first.header) {
                    format!(
                        "its samples, scale or nodata are unlike those of {}",
                        first.source.path.display()
                    )
                } else {
                    continue;
                };
                return Err(tile.source.blame(error!(InvalidArgument, "{misfit}: {ADVICE}")));
            }
        }
        Ok(())
    }

    /// The first tile's, with the size of the whole.
    fn header(&self, share_borders: bool) -> RasterHeader {
        let shared = usize::from(share_borders);
        RasterHeader {
            width: self.rows[0].iter().map(|tile| tile.header.width - shared).sum::<usize>() + shared,
            height: self.rows.iter().map(|row| row[0].header.height - shared).sum::<usize>() + shared,
            has_unread_mask: self.rows.iter().flatten().any(|tile| tile.header.has_unread_mask),
            ..self.rows[0][0].header.clone()
        }
    }

    /// Reads tiles until their edges show how they meet, which seldom takes more than a few.
    fn survey_seams(&self) -> Result<Seams> {
        let (mut seams, mut above) = (Seams::default(), Vec::new());
        for row in &self.rows {
            let mut current: Vec<Edges> = Vec::new();
            for (column, tile) in row.iter().enumerate() {
                let mut edges = Edges::default();
                tile.read(|pixels| edges.add_row(pixels, tile.header.channels))?;
                seams.add(&edges, current.last(), above.get(column));
                if seams.is_settled(self.rows.len() > 1) {
                    return Ok(seams);
                }
                current.push(edges);
            }
            above = current;
        }
        Ok(seams)
    }

    /// Holds one row of tiles at a time, as the narrowest float that loses nothing.
    fn decode<T: Copy + Into<f64>>(
        &self,
        share_borders: bool,
        narrow: impl Fn(f64) -> T,
        rows: &mut Rows<'_>,
    ) -> Result<()> {
        let channels = rows.header.channels;
        let repeated = |index: usize| usize::from(share_borders && index > 0);
        for (row_index, tiles) in self.rows.iter().enumerate() {
            let mut held = Vec::new();
            for (column, tile) in tiles.iter().enumerate() {
                let (mut samples, skipped) = (Vec::new(), repeated(column) * channels);
                let length = tile.header.width * channels - skipped;
                samples.try_reserve_exact(length * tile.header.height)?;
                tile.read(|pixels| samples.extend(pixels[skipped..].iter().map(|&sample| narrow(sample))))?;
                held.push((samples, length));
            }
            for y in repeated(row_index)..tiles[0].header.height {
                let row = held.iter().flat_map(|(samples, length)| &samples[y * length..][..*length]);
                rows.push_samples(row.map(|&sample| sample.into()))?;
            }
        }
        Ok(())
    }
}

impl Tile {
    /// Opens the file anew, since a large set has more tiles than a process may keep open.
    fn read(&self, mut sink: impl FnMut(&[f64])) -> Result<()> {
        let raster = self.source.open_file()?;
        let shape = |header: &RasterHeader| (header.width, header.height, header.channels);
        if shape(&raster.header) != shape(&self.header) {
            return Err(self.source.blame(damaged("it changed while its set was read")));
        }
        let read = raster.read(|pixels| {
            sink(pixels);
            Ok(())
        });
        read.map_err(|failure| self.source.blame(failure))
    }
}

/// The files beside `path` whose names differ from its own only in their place.
fn siblings(path: &Path, name: &TileName<'_>) -> Result<BTreeMap<[u32; 2], PathBuf>> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (failed, mut paths) = (failed_to("list", folder), BTreeMap::new());
    for entry in folder.read_dir().map_err(failed)? {
        let sibling = path.with_file_name(entry.map_err(failed)?.file_name());
        let is_of_set = |other: &TileName<'_>| {
            other.prefix == name.prefix && other.extension.eq_ignore_ascii_case(name.extension)
        };
        if let Some(place @ [y, x]) = TileName::of(&sibling).filter(is_of_set).map(|other| other.place) {
            let is_new = paths.insert(place, sibling).is_none();
            ensure!(is_new, InvalidArgument, "its set has two files for the tile x{x}_y{y}: {ADVICE}");
        }
    }
    Ok(paths)
}
