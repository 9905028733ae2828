//! Heightmap files, with the files beside them.
//!
//! An input is a byte of options and then files, each after `SEPARATOR` and a byte that chooses its name. The first is
//! imported.

mod seeds;

use orrery_terrain_core::io::heightmap::{HeightmapChannel, HeightmapImport, MaskPicture, import};

use super::Target;

pub const TARGET: Target = Target { seeds: seeds::all, run };

const SEPARATOR: &[u8] = b"\xfeFILE";
const MAX_SAMPLES: u64 = 1 << 14;
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "a.tif", "a.png", "a.exr", "a.bmp", "a.jpg", "a.tga", "a.r8", "a.r16", "a.r32", "a.asc", "a.bil", "a.flt", "a.dt0",
    "N42E001.hgt", "N42E001.hgt.gz", "N42E001.hgt.zip", "a.hdr", "a.json", "a.prj", "a.tfw", "a.wld",
    "a_x0_y0.tga", "a_x1_y0.tga", "a_x0_y1.tga", "a_x1_y1.tga",
];

fn input_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut input = vec![0];
    for (name, bytes) in files {
        let index = NAMES.iter().position(|known| known == name).unwrap();
        input.extend([SEPARATOR, &[index as u8], bytes].concat());
    }
    input
}

fn files_in(input: &[u8]) -> impl Iterator<Item = (&'static str, &[u8])> {
    let starts: Vec<_> = (0..input.len()).filter(|&at| input[at..].starts_with(SEPARATOR)).collect();
    (0..starts.len()).filter_map(move |index| {
        let end = starts.get(index + 1).copied().unwrap_or(input.len());
        let (&name, bytes) = input[starts[index] + SEPARATOR.len()..end].split_first()?;
        Some((NAMES[usize::from(name) % NAMES.len()], bytes))
    })
}

fn run(input: &[u8]) -> bool {
    let Some((first, _)) = files_in(input).next() else { return false };
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files_in(input).take(NAMES.len()) {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let (path, flag) = (folder.path().join(first), |bit: u8| (input[0] >> bit & 1 == 1).into());
    let options = HeightmapImport {
        max_samples: MAX_SAMPLES,
        keep_samples: flag(0),
        flip_rows: flag(1),
        ..Default::default()
    };
    match import(&path, &options, &mut |_, _| true) {
        Ok((base, info)) => {
            let grid = base.grid();
            assert!(u64::from(info.width) * u64::from(info.height) <= MAX_SAMPLES, "{info:?}");
            assert!(u64::from(grid.cells_x) * u64::from(grid.cells_y) <= MAX_SAMPLES, "{grid:?}");
            assert!(info.min_metres <= info.max_metres, "{info:?}");
            if let Ok(mask) = MaskPicture::load(&path, HeightmapChannel::Automatic) {
                assert_eq!(mask.samples.len(), (mask.width * mask.height) as usize);
            }
            true
        }
        Err(failure) => {
            assert!(!failure.message.is_empty());
            false
        }
    }
}
