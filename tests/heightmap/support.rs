//! Scratch files, and short ways to import them and read the result.

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use orrery_terrain_core::ground::Base;
use orrery_terrain_core::io::heightmap::{
    HeightmapImport, HeightmapInfo, HeightmapRawLayout, HeightmapScale, import,
};
use orrery_terrain_core::query::{GroundRect, Snapshot};
use orrery_terrain_core::support::error::{Result, TerrainStatus};
use orrery_terrain_core::world::World;

/// A file in a folder of its own, which goes when this does.
pub struct Scratch {
    pub path: PathBuf,
    _folder: tempfile::TempDir,
}

pub fn file(name: &str, bytes: impl AsRef<[u8]>) -> Scratch {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    Scratch { path, _folder: folder }
}

pub struct Imported {
    pub snapshot: Arc<Snapshot>,
    pub info: HeightmapInfo,
}

impl Debug for Imported {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.info.fmt(out)
    }
}

impl Imported {
    pub fn new((base, info): (Base, HeightmapInfo)) -> Self {
        Self { snapshot: snapshot_of(base), info }
    }

    pub fn heights_mm(&self) -> Vec<i32> {
        self.copy(1, |rect, out| self.snapshot.copy_heights(rect, out))
    }

    pub fn classes(&self) -> Vec<u8> {
        self.copy(0, |rect, out| self.snapshot.copy_classes(rect, out))
    }

    pub fn paint(&self, layer: u8) -> Vec<u8> {
        self.copy(1, |rect, out| self.snapshot.copy_paint(rect, layer, out))
    }

    fn copy<T: Clone + Default>(
        &self,
        past_cells: u32,
        copy: impl Fn(GroundRect, &mut [T]) -> Result<()>,
    ) -> Vec<T> {
        let grid = self.snapshot.grid();
        let (width, height) = (grid.cells_x + past_cells, grid.cells_y + past_cells);
        let mut values = vec![T::default(); (width * height) as usize];
        copy(GroundRect { x: 0, y: 0, width, height }, &mut values).unwrap();
        values
    }
}

pub fn snapshot_of(base: Base) -> Arc<Snapshot> {
    World::new(base, &Default::default()).unwrap().query()
}

pub fn load_path(path: &Path, options: HeightmapImport) -> Result<Imported> {
    import(path, &options, &mut |_, _| true).map(Imported::new)
}

pub fn load(name: &str, bytes: impl AsRef<[u8]>, options: HeightmapImport) -> Result<Imported> {
    load_path(&file(name, bytes).path, options)
}

pub fn defaults() -> HeightmapImport {
    HeightmapImport::default()
}

pub fn scaled(scale: HeightmapScale) -> HeightmapImport {
    HeightmapImport { scale, ..defaults() }
}

/// Each sample is that many millimetres.
pub fn as_stored() -> HeightmapImport {
    scaled(HeightmapScale::units(0.001, 0.0))
}

pub fn sized([width, height]: [usize; 2], options: HeightmapImport) -> HeightmapImport {
    HeightmapImport {
        raw: HeightmapRawLayout { width: width as u32, height: height as u32, ..options.raw },
        ..options
    }
}

pub fn table<T>([width, height]: [usize; 2], value: impl Fn(usize, usize) -> T) -> Vec<T> {
    (0..width * height).map(|index| value(index % width, index / width)).collect()
}

/// Neither square nor a whole number of tiles.
pub const SIZE: [usize; 2] = [70, 45];

/// Smooth, and with no symmetry to hide a flip.
pub fn hills() -> Vec<u16> {
    table(SIZE, |x, y| (x * 150 + y * y * 7 + x * y % 13) as u16)
}

pub fn times(samples: &[u16], factor: i32) -> Vec<i32> {
    samples.iter().map(|&sample| i32::from(sample) * factor).collect()
}

#[track_caller]
pub fn assert_refused<T: Debug>(outcome: Result<T>, status: TerrainStatus, cause: &str) {
    let failure = outcome.unwrap_err();
    assert!(failure.status == status && failure.message.contains(cause), "{failure:?}");
}
