//! Files named `_x0_y0`, as one world.

use std::path::{Path, PathBuf};

use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::TerrainStatus as Status;
use tempfile::{TempDir, tempdir};

use super::support::*;
use super::writers::*;

/// Three by two tiles of `side`, which overlap by `shared`.
#[derive(Clone, Copy)]
struct Cut {
    side: usize,
    shared: usize,
    from_bottom: bool,
}

const SHARED: Cut = Cut { side: 17, shared: 1, from_bottom: false };

impl Cut {
    fn size(self) -> [usize; 2] {
        [3, 2].map(|tiles| tiles * (self.side - self.shared) + self.shared)
    }

    /// Returns the path of a tile that is not the first.
    fn write(self, folder: &Path, prefix: &str, sample: impl Fn(usize, usize) -> u16) -> PathBuf {
        let step = self.side - self.shared;
        for [column, row] in table([3, 2], |column, row| [column, row]) {
            let samples = table([self.side; 2], |x, y| sample(column * step + x, row * step + y));
            let name = format!("{prefix}_x{column}_y{}.png", if self.from_bottom { 1 - row } else { row });
            std::fs::write(folder.join(name), png16([self.side; 2], &samples)).unwrap();
        }
        folder.join(format!("{prefix}_x2_y1.png"))
    }
}

fn slope(x: usize, y: usize) -> u16 {
    (x * 150 + y * y * 7) as u16
}

fn written(cut: Cut, sample: impl Fn(usize, usize) -> u16) -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = cut.write(folder.path(), "map", sample);
    (folder, path)
}

#[test]
fn tiles_join_whatever_their_overlap_and_order() {
    for [side, shared, from_bottom] in table([4, 2], |x, y| [16 + x % 2, x / 2, y]) {
        let cut = Cut { side, shared, from_bottom: from_bottom == 1 };
        let [width, height] = cut.size();
        let island =
            |x: usize, y: usize| (x.min(width - 1 - x) * y.min(height - 1 - y)).saturating_sub(50) as u16;
        let ridge = |x, y| island(x, y) * (y as u16 + 1);
        for sample in [&slope as &dyn Fn(usize, usize) -> u16, &ridge] {
            let (_folder, path) = written(cut, sample);
            let heights = load_path(&path, as_stored()).unwrap().heights_mm();
            assert!(heights == times(&table(cut.size(), sample), 1), "{side} {shared} {from_bottom}");
        }
    }
}

#[test]
fn flat_tiles_share_their_borders_if_their_size_is_odd() {
    for cut in [SHARED, Cut { side: 16, shared: 0, ..SHARED }] {
        let (_folder, path) = written(cut, |_, _| 7);
        let info = load_path(&path, defaults()).unwrap().info;
        assert_eq!([info.width as usize, info.height as usize], cut.size());
    }
}

#[test]
fn keeping_samples_takes_the_one_file_and_so_does_a_mask() {
    let (_folder, path) = written(SHARED, slope);
    let alone = load_path(&path, HeightmapImport { keep_samples: true.into(), ..as_stored() }).unwrap();
    assert_eq!(alone.heights_mm(), times(&table([17; 2], |x, y| slope(32 + x, 16 + y)), 1));
    assert_eq!(MaskPicture::load(&path, HeightmapChannel::Automatic).unwrap().width, 17);
}

#[test]
fn a_set_with_a_gap_a_misfit_or_too_many_samples_is_refused() {
    let (folder, path) = written(SHARED, slope);
    let small_limit = HeightmapImport { max_samples: 1000, ..defaults() };
    assert_refused(load_path(&path, small_limit), Status::TooLarge, "49 x 33 samples");

    let other = folder.path().join("map_x1_y1.png");
    let with_other = |bytes: &[u8]| {
        std::fs::write(&other, bytes).unwrap();
        load_path(&path, defaults())
    };
    let misfit = "map_x1_y1.png: it has 9 x 17 samples, but its place takes 17 x 17";
    assert_refused(with_other(&png16([9, 17], &[0; 9 * 17])), Status::InvalidArgument, misfit);
    assert_refused(with_other(&png8([17; 2], &[0; 17 * 17])), Status::InvalidArgument, "unlike those of");
    let whole = png16([17; 2], &table([17; 2], slope));
    assert_refused(with_other(&whole[..whole.len() / 2]), Status::Corrupt, "map_x1_y1.png");

    std::fs::rename(&other, folder.path().join("map_x4000000000_y4000000000.png")).unwrap();
    assert_refused(load_path(&path, defaults()), Status::Io, "lacks the tile map_x3_y0");
}

#[test]
fn a_weightmap_s_tiles_are_laid_as_the_heightmap_s_are() {
    let cut = Cut { from_bottom: true, ..SHARED };
    let (folder, path) = written(cut, slope);
    // One spot, so that its own seams show nothing.
    let spot = |x, y| u16::from((x, y) == (5, 4));
    let rock = cut.write(folder.path(), "rock", |x, y| spot(x, y) * u16::MAX);
    let layer = HeightmapLayer { paint_layer: 1, ..Default::default() };
    let imported = import_with_layers(&path, &defaults(), &[(&rock, layer)], |_, _| Ok(()), &mut |_, _| true);
    assert_eq!(Imported::new(imported.unwrap()).paint(1), table(cut.size(), |x, y| spot(x, y) as u8 * 255));
}
