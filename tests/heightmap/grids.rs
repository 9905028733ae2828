//! ESRI's grids, in text and in binary, and DTED.

use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::error::{Result, TerrainStatus as Status};

use super::support::*;
use super::writers::{big_endian, little_endian};

const ASC: &str = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 2.5\nNODATA_value -9999\n\
                   1.5 2 3\n4 5 -6.25\n";
const HDR: &str =
    "BYTEORDER I\nNROWS 2\nNCOLS 3\nNBITS 16\nPIXELTYPE SIGNEDINT\nULXMAP 5\nULYMAP 9\nXDIM 2\nYDIM 2\n";
const ENVI: &str = "ENVI\ndescription = {\nlines = 9}\nsamples = 3\nlines   = 2\ndata type = 2\nbyte order = 0\n\
                    map info = {UTM, 1, 1, 500000, 5000000, 2, 2, 32, North,WGS-84}\n";
const STORED: [u16; 6] = [1, 2, 300, 4, 5, -6i16 as u16];

/// Imports the first of some files that share a folder.
pub fn load_among(files: &[(&str, &[u8])], options: HeightmapImport) -> Result<Imported> {
    let scratch = file(files[0].0, files[0].1);
    for (name, bytes) in &files[1..] {
        std::fs::write(scratch.path.with_file_name(name), bytes).unwrap();
    }
    load_path(&scratch.path, options)
}

pub fn kept() -> HeightmapImport {
    HeightmapImport { keep_samples: true.into(), ..defaults() }
}

pub fn utf16(text: &str) -> Vec<u8> {
    little_endian(&format!("\u{feff}{text}").encode_utf16().collect::<Vec<_>>())
}

/// Damages `files[damaged]` in many ways. Each import must succeed, or fail with the name of the first file.
pub fn assert_survives_mutation(files: &[(&str, &[u8])], damaged: usize) {
    const WORDS: [&[u8]; 9] = [b"0", b"-1", b"4294967295", b"1e308", b"nan", b"\n", b"{", b",", b"\xff\xfe"];

    let (mut dice, mut refused) = (fastrand::Rng::with_seed(18), 0);
    for _ in 0..400 {
        let mut bytes = files[damaged].1.to_vec();
        for _ in 0..dice.usize(1..4) {
            // Half of the damage goes to the start, where headers are.
            let reach = if dice.bool() { bytes.len() } else { bytes.len().min(80) };
            let at = dice.usize(..=reach);
            let span = at..bytes.len().min(at + dice.usize(..3));
            match dice.u8(..8) {
                0 => bytes.truncate(at),
                1..4 => drop(bytes.splice(span, WORDS[dice.usize(..WORDS.len())].iter().copied())),
                _ => bytes[span].fill_with(|| dice.u8(..)),
            }
        }
        let mut files = files.to_vec();
        files[damaged].1 = &bytes;
        if let Err(failure) = load_among(&files, HeightmapImport { max_samples: 1 << 20, ..kept() }) {
            assert!(failure.message.contains(files[0].0), "{failure}");
            refused += 1;
        }
    }
    assert!(refused > 20, "only {refused} damaged files were noticed");
}

#[test]
fn an_ascii_grid_reads_the_same_however_it_was_saved() {
    let centres =
        ASC.replace("corner 500000", "center 500001.25").replace("corner 4000000", "center 4000001.25");
    let texts = [
        ASC.into(),
        centres,
        ASC.to_uppercase().replace('\n', "\r\n") + "\x1a",
        ASC.replace('\n', "\r").replace(' ', "\t"),
        ASC.replace('.', ","),
        ASC.replace('\n', ",, ,\n").replace("4 5", "4, 5"),
        ASC.replace("cellsize 2.5", "dx 2.5\ndy 25e-1"),
        ASC.replace("2 3\n4 5 ", "2\n\n3 4\n+5\n"),
        format!("\u{feff}# from the survey\n{}", ASC.trim_end()),
    ];
    for bytes in texts.iter().map(|text| text.clone().into_bytes()).chain([utf16(ASC)]) {
        for name in ["a.ASC", "a.txt"] {
            let imported = load(name, &bytes, defaults()).unwrap();
            assert_eq!(imported.heights_mm(), [1500, 2000, 3000, 4000, 5000, -6250]);
            assert_eq!((imported.info.format, imported.info.spacing_mm), (HeightmapFormat::Asc, 2500));
        }
    }
}

#[test]
fn an_ascii_grid_longer_than_a_buffer_loses_no_digit() {
    let samples = table([300, 200], |x, y| (x * 100 + y) as u16);
    let body: String = samples.iter().map(|sample| format!("{sample}\r\n")).collect();
    let text = format!("ncols 300\nnrows 200\ncellsize 1\n{body}");
    assert_eq!(load("a.asc", &text, as_stored()).unwrap().heights_mm(), times(&samples, 1));
    assert_refused(
        load("a.asc", text + "7", as_stored()),
        Status::Corrupt,
        "line 60004 has \"7\" after the last",
    );
}

#[test]
fn an_ascii_grid_s_voids_are_found_under_each_mark() {
    for (header, void) in
        [("NODATA_value -9999", "-9999.0"), ("nodata -99.9", "-99.900002"), ("", "-9999"), ("", "NaN")]
    {
        let text = ASC.replace("NODATA_value -9999", header).replace("-6.25", void);
        let info = load("a.asc", text, defaults()).unwrap().info;
        assert_eq!((info.voids, info.min_sample), (1, 1.5), "{header}: {void}");
    }
}

#[test]
fn a_bad_ascii_grid_is_told_where() {
    for (from, to, cause) in [
        ("NODATA_value", "NODATA_valeu", "line 6 has \"nodata_valeu\""),
        ("4 5", "4 five", "line 8 has \"five\", not a number"),
        ("4 5 ", "4,5,", "not commas"),
        ("4 5", "4 5,000", "line 8 a comma"),
        ("4 5", "4", "5 heights, too few for its 3 x 2"),
        ("nrows 2\n", "", "gives no nrows"),
        ("nrows 2", "nrows", "line 2 gives nrows no value"),
        ("nrows 2", "nrows 2.5", "not a count"),
        ("nrows 2", "nrows 2 nrows 3", "given twice"),
        ("cellsize 2.5", "cellsize 0", "must be above 0"),
        ("cellsize 2.5", "dx 2", "only one axis"),
    ] {
        assert_refused(load("a.asc", ASC.replace(from, to), defaults()), Status::Corrupt, cause);
    }
}

#[test]
fn a_binary_grid_is_laid_out_as_its_header_says() {
    let floats: Vec<_> = STORED.iter().flat_map(|&sample| f32::from(sample as i16).to_be_bytes()).collect();
    let padded = little_endian(&[9, 1, 2, 300, 9, 4, 5, STORED[5], 9]);
    let flt = "ncols 3\r\nnrows 2\r\nxllcorner 0\r\nyllcorner 0\r\ncellsize 2,0\r\nbyteorder MSBFIRST\r\n";
    for (name, bytes, hdr) in [
        ("a.bil", little_endian(&STORED), HDR.into()),
        ("a.bil", little_endian(&STORED), utf16(HDR)),
        ("a.bil", big_endian(&STORED), HDR.replace("ORDER I", "ORDER M").into()),
        (
            "a.bil",
            little_endian(&STORED),
            HDR.replace("NBITS 16\nPIXELTYPE SIGNEDINT", "NODATA -9999").into(),
        ),
        ("a.bil", padded, format!("{HDR}SKIPBYTES 2\nTOTALROWBYTES 8").into()),
        ("a.flt", floats, flt.into()),
        ("a.bil", little_endian(&STORED), ENVI.into()),
        ("a.raw", little_endian(&STORED), ENVI.into()),
    ] {
        let hdr: Vec<u8> = hdr;
        let imported = load_among(&[(name, &bytes), ("a.HDR", &hdr)], defaults()).unwrap();
        assert_eq!(imported.heights_mm(), [1000, 2000, 300_000, 4000, 5000, -6000]);
        assert_eq!(imported.info.spacing_mm, 2000);
    }
}

#[test]
fn a_binary_grid_whose_header_is_missing_or_wrong_is_refused() {
    let stored = little_endian(&STORED);
    assert_refused(load("a.bil", &stored, defaults()), Status::InvalidArgument, "a.hdr");
    for (from, to, status, cause) in [
        ("NROWS 2", "NROWS 3", Status::InvalidArgument, "in a.hdr: 3 x 3 samples of 16 bits take 18 bytes"),
        ("NROWS 2", "NROWS 2\nNBANDS 3", Status::Unsupported, "3 bands"),
        ("ORDER I", "ORDER X", Status::Corrupt, "BYTEORDER is `x`"),
        ("16\nPIXELTYPE SIGNEDINT", "32", Status::Corrupt, "add PIXELTYPE"),
    ] {
        let hdr = HDR.replace(from, to);
        assert_refused(
            load_among(&[("a.bil", &stored), ("a.hdr", hdr.as_bytes())], defaults()),
            status,
            cause,
        );
    }
}

/// Three columns of two posts, each from the south.
fn dted(columns: [[u16; 2]; 3]) -> Vec<u8> {
    let mut bytes = format!("{:47}00030002", "UHL10060000W0600000N00600030").into_bytes();
    bytes.resize(3428, b' ');
    for (x, column) in columns.iter().enumerate() {
        let record = [&[0xaa, 0, 0, x as u8, 0, x as u8, 0, 0], &big_endian(column)[..]].concat();
        bytes.extend(&record);
        bytes.extend(record.iter().map(|&byte| u32::from(byte)).sum::<u32>().to_be_bytes());
    }
    bytes
}

#[test]
fn dted_is_turned_north_up_and_its_signs_and_voids_are_read() {
    let mut bytes = dted([[1, 2], [0x8000 | 3, 4], [-5i16 as u16, 600]]);
    assert_eq!(
        load("a.dt1", &bytes, kept()).unwrap().heights_mm(),
        [2000, 4000, 600_000, 1000, -3000, -5000]
    );
    assert_eq!(load("a.dem", dted([[1, 2], [0xffff, 4], [5, 6]]), kept()).unwrap().info.voids, 1);
    assert_refused(load("a.dt1", &bytes[..3440], kept()), Status::Corrupt, "3 x 2 posts take 3476 bytes");
    bytes[3453] ^= 1;
    assert_refused(load("a.dt1", &bytes, kept()), Status::Corrupt, "column 1 fails its checksum");
}

/// Asserts the size of the ground from west to east and from north to south, to within 1%.
#[track_caller]
pub fn assert_spans(imported: &Imported, metres: [f64; 2]) {
    let grid = imported.snapshot.grid();
    let found =
        [grid.cells_x, grid.cells_y].map(|cells| f64::from(cells) * f64::from(grid.spacing_mm) / 1000.0);
    assert!((0..2).all(|axis| (found[axis] / metres[axis] - 1.0).abs() < 0.01), "{found:?}");
}

#[test]
fn each_header_gives_the_true_size_at_60_degrees_north() {
    let fine = HeightmapImport { spacing_mm: 500, ..defaults() };
    // Three arc-seconds there are 46.5 m of longitude and 92.8 m of latitude.
    assert_spans(&load("a.dt1", dted([[1, 2], [3, 4], [5, 6]]), fine).unwrap(), [186.0, 92.8]);
    let asc = "ncols 3\nnrows 2\nxllcenter 6\nyllcenter 60\ncellsize 0.000833333\n1 2 3 4 5 6";
    assert_spans(&load("a.asc", asc, fine).unwrap(), [93.0, 92.8]);
    let mercator = "map info = {Mercator_1SP, 1, 1, 0, 8399738, 100, 100, WGS-84, units=Meters}\n\
        coordinate system string = {PROJCS[\"WGS_1984_Web_Mercator_Auxiliary_Sphere\",GEOGCS[\"GCS_WGS_1984\",\
        DATUM[\"D_WGS_1984\",SPHEROID[\"WGS_1984\",6378137.0,298.257223563]],UNIT[\"Degree\",0.0174532925199433]],\
        PROJECTION[\"Mercator_Auxiliary_Sphere\"],UNIT[\"Meter\",1.0]]}";
    let hdr = ENVI.split("map info").next().unwrap().to_owned() + mercator;
    let files: [(&str, &[u8]); 2] = [("a.raw", &little_endian(&STORED)), ("a.hdr", hdr.as_bytes())];
    assert_spans(&load_among(&files, fine).unwrap(), [100.0, 50.0]);
}

#[test]
fn a_damaged_grid_or_header_loads_or_is_refused_by_name() {
    assert_survives_mutation(&[("a.asc", ASC.as_bytes())], 0);
    assert_survives_mutation(&[("a.dt0", &dted([[1, 2], [3, 4], [5, 6]]))], 0);
    for hdr in [HDR, ENVI] {
        assert_survives_mutation(&[("a.bil", &little_endian(&STORED)), ("a.hdr", hdr.as_bytes())], 1);
    }
}
