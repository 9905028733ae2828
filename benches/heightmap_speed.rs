//! Times an import of 8129 x 8129 beside the decoder alone, and measures its peak memory. Linux only.
//!
//! `cargo test --release -p orrery_benches --test heightmap_speed -- --ignored --nocapture`
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufReader, BufWriter};
use std::path::Path;
use std::process::Command;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, WritableImage};
use orrery_terrain_core::io::heightmap::{HeightmapImport, import};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, colortype::Gray32Float};

const SIDE: usize = 8129;
const ROUNDS: usize = 5;
const MOST_MEMORY: f64 = 1.5;
/// Each side runs in a process of its own, so that neither inherits the other's pages. This names the side and file.
const JOB: &str = "ORRERY_SPEED_JOB";

/// 200 m of relief, with ten octaves of ridges and a few centimetres of grit.
fn ground_metres() -> Vec<f32> {
    let wave = |at: usize, stretch: f32| -> f32 {
        (0..10).map(|octave| (at as f32 * stretch * 1.9f32.powi(octave)).sin() / 2f32.powi(octave)).sum()
    };
    let [across, down, slant] =
        [0.0021, 0.0017, 0.0013].map(|stretch| (0..2 * SIDE).map(|at| wave(at, stretch)).collect::<Vec<_>>());
    let grit =
        |index: usize| ((index as u64).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 60) as f32 * 0.002;
    let height =
        |x: usize, y: usize| 100.0 + 15.0 * (across[x] * down[y] + slant[x + y]) + grit(y * SIDE + x);
    (0..SIDE * SIDE).map(|index| height(index % SIDE, index / SIDE)).collect()
}

fn write(path: &Path, metres: &[f32]) {
    let sixteen_bits = |to_bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        metres.iter().flat_map(|metres| to_bytes((metres / 200.0 * 65535.0) as u16)).collect()
    };
    let out = BufWriter::new(File::create(path).unwrap());
    match path.extension().unwrap().to_str().unwrap() {
        "png" => {
            let mut encoder = png::Encoder::new(out, SIDE as u32, SIDE as u32);
            encoder.set_depth(png::BitDepth::Sixteen);
            encoder.write_header().unwrap().write_image_data(&sixteen_bits(u16::to_be_bytes)).unwrap();
        }
        "tif" => {
            let mut encoder =
                TiffEncoder::new(out).unwrap().with_compression(Compression::Deflate(DeflateLevel::Fast));
            let mut image = encoder.new_image::<Gray32Float>(SIDE as u32, SIDE as u32).unwrap();
            // One strip is the worst case for memory: it is as large as the world.
            image.rows_per_strip(if path.ends_with("one-strip.tif") { SIDE as u32 } else { 16 }).unwrap();
            image.write_data(metres).unwrap();
        }
        "exr" => {
            let channels =
                AnyChannels::sort(vec![AnyChannel::new("Y", FlatSamples::F32(metres.to_vec()))].into());
            let image = Image::from_encoded_channels((SIDE, SIDE), Encoding::SMALL_LOSSLESS, channels);
            image.write().to_buffered(out).unwrap();
        }
        _ => fs::write(path, sixteen_bits(u16::to_le_bytes)).unwrap(),
    }
}

/// The whole image in memory, by the crate's plainest call.
fn decode(path: &Path) -> Box<dyn std::any::Any> {
    let input = BufReader::new(File::open(path).unwrap());
    match path.extension().unwrap().to_str().unwrap() {
        "png" => {
            let mut reader = png::Decoder::new(input).read_info().unwrap();
            let mut image = vec![0; reader.output_buffer_size().unwrap()];
            reader.next_frame(&mut image).unwrap();
            Box::new(image)
        }
        "tif" => {
            let decoder = tiff::decoder::Decoder::new(input).unwrap();
            Box::new(decoder.with_limits(tiff::decoder::Limits::unlimited()).read_image().unwrap())
        }
        "exr" => Box::new(exr::prelude::read_first_flat_layer_from_file(path).unwrap()),
        _ => Box::new(fs::read(path).unwrap()),
    }
}

fn peak_kilobytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

/// This thread's time on a CPU, page faults included. Unlike the clock, it leaves out what other programs take.
fn cpu_seconds() -> f64 {
    let figures = fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    figures.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
}

fn do_job(job: &str) {
    let (side, path) = job.split_once(' ').unwrap();
    let (peak_before, start) = (peak_kilobytes(), cpu_seconds());
    let made: Box<dyn std::any::Any> = match side {
        "decode" => decode(path.as_ref()),
        "import" => Box::new(import(path.as_ref(), &HeightmapImport::default(), &mut |_, _| true).unwrap()),
        // The same world from rows that cost nothing: the least time and memory that any import can take.
        _ => {
            let grid = orrery_terrain_core::grid::TerrainGrid::with_cells(SIDE as u32 - 1, SIDE as u32 - 1);
            let mut builder = orrery_terrain_core::ground::BaseBuilder::new(grid).unwrap();
            let row: Vec<i32> = (0..SIDE as i32).collect();
            (0..SIDE).for_each(|_| builder.push_row(&row).unwrap());
            Box::new(builder.finish().unwrap())
        }
    };
    eprint!("{} {}", cpu_seconds() - start, peak_kilobytes() - peak_before);
    black_box(made);
}

/// Seconds and peak kilobytes.
fn run_job(side: &str, path: &Path) -> [f64; 2] {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output =
        child.args(["--ignored", "--nocapture"]).env(JOB, format!("{side} {}", path.display())).output();
    let report = String::from_utf8(output.unwrap().stderr).unwrap();
    let figures: Vec<_> = report.split(' ').map(|word| word.parse().expect(&report)).collect();
    figures.try_into().unwrap()
}

#[test]
#[ignore = "takes a minute, and its times mean something only in a release build"]
fn a_large_import_takes_little_more_memory_than_its_world() {
    if let Ok(job) = std::env::var(JOB) {
        return do_job(&job);
    }
    let (folder, metres) = (tempfile::tempdir().unwrap(), ground_metres());
    println!("| File | Import | Decoder | World alone | Import / decoder | Peak / world |");
    for name in ["map.png", "strips.tif", "one-strip.tif", "map.exr", "map.r16"] {
        let path = folder.path().join(name);
        write(&path, &metres);
        let rounds = [(); ROUNDS].map(|()| ["import", "decode", "world"].map(|side| run_job(side, &path)));
        let median = |figure: &dyn Fn([[f64; 2]; 3]) -> f64| {
            let mut figures = rounds.map(figure);
            figures.sort_by(f64::total_cmp);
            figures[ROUNDS / 2]
        };
        let [ours, decoder, world] = [0, 1, 2].map(|side| median(&|round| round[side][0] * 1000.0));
        let time = median(&|[ours, decoder, _]| ours[0] / decoder[0]);
        let memory = median(&|[ours, _, world]| ours[1] / world[1]);
        println!("| {name} | {ours:.0} ms | {decoder:.0} ms | {world:.0} ms | {time:.2} | {memory:.2} |");
        assert!(memory <= MOST_MEMORY, "{name} peaks at {memory:.2} times its world");
        fs::remove_file(path).unwrap();
    }
}
