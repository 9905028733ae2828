//! One small file for each parser that is our own, all of 4 x 3 samples unless their format says otherwise.

use super::input_of;

const DEGREES: &[u8] = br#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]"#;
const FEET: &[u8] = br#"PROJCS["Plane",GEOGCS["NAD83",DATUM["NAD83",SPHEROID["GRS 1980",6378137,298.257222101]],UNIT["degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["scale_factor",0.9999],UNIT["US survey foot",0.304800609601219]]"#;
const ASC: &[u8] =
    b"ncols 4\nnrows 3\nxllcorner 10\nyllcenter 50\ncellsize 1e-3\nNODATA_value -9999\n1 2 3 4\n5 -9999 7 8.5\n9 10 11 12\n";
const BIL_HEADER: &[u8] =
    b"BYTEORDER I\nLAYOUT BIL\nNROWS 3\nNCOLS 4\nNBANDS 1\nNBITS 16\nBANDROWBYTES 8\nTOTALROWBYTES 8\n\
    SKIPBYTES 0\nPIXELTYPE SIGNEDINT\nULXMAP 500\nULYMAP 900\nXDIM 10\nYDIM 15\nNODATA 503\n";
const FLT_HEADER: &[u8] = b"ncols 4\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 30\nbyteorder LSBFIRST\n";
/// 3 x 3 samples of 258.
const GZIPPED_HGT: &[u8] =
    b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x63\x64\x62\x44\x83\x00\x54\x59\xb1\x03\x12\x00\x00\x00";

pub fn all() -> Vec<Vec<u8>> {
    let mut seeds = Vec::from_iter(tiffs().map(|tiff| input_of(&[("a.tif", &tiff)])));
    let grey = |left: u8, top: u8| {
        tga(3, 8, &Vec::from_iter((0..12).map(|at| (left + at % 4) * 9 + (top + at / 4) * 20)))
    };
    let terrarium = tga(2, 24, &Vec::from_iter((0..12).flat_map(|at| [at * 20, 50 + at, 130])));
    let (plain, samples) = (tiff(&samples(), &[]), samples());
    seeds.extend([
        input_of(&[("a.tga", &terrarium)]),
        input_of(&[("a.bmp", &bmp())]),
        input_of(&[
            ("a_x1_y0.tga", &grey(3, 0)),
            ("a_x0_y0.tga", &grey(0, 0)),
            ("a_x0_y1.tga", &grey(0, 2)),
            ("a_x1_y1.tga", &grey(3, 2)),
        ]),
        input_of(&[("a.tif", &plain), ("a.tfw", b"0.001\n0\n0\n-0.001\n10.5\n45.5\n"), ("a.prj", DEGREES)]),
        input_of(&[("a.tga", &grey(0, 0)), ("a.wld", b"30\n0\n0\n20\n5000\n7000\n"), ("a.prj", FEET)]),
        input_of(&[("a.r16", &samples[..18])]),
        input_of(&[("a.r16", &samples), ("a.json", br#"{"width": 4, "height": 3, "bbp": 16}"#)]),
        input_of(&[("a.asc", ASC), ("a.prj", DEGREES)]),
        input_of(&[("a.bil", &samples), ("a.hdr", BIL_HEADER), ("a.prj", FEET)]),
        input_of(&[("a.flt", &7.5f32.to_le_bytes().repeat(12)), ("a.hdr", FLT_HEADER)]),
        input_of(&[("a.dt0", &dted())]),
        input_of(&[("N42E001.hgt", &[1, 2].repeat(9))]),
        input_of(&[("N42E001.hgt.gz", GZIPPED_HGT)]),
    ]);
    seeds
}

fn samples() -> Vec<u8> {
    (0..12u16).flat_map(|at| (500 + at * 3).to_le_bytes()).collect()
}

fn tga(kind: u8, bits: u8, pixels: &[u8]) -> Vec<u8> {
    [&[0, 0, kind, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 3, 0, bits, 0x20], pixels].concat()
}

fn bmp() -> Vec<u8> {
    const ONE_PLANE_OF_8_BITS: u32 = 0x0008_0001;
    let header = words(&[74, 0, 62, 40, 4, 3, ONE_PLANE_OF_8_BITS, 0, 12, 0, 0, 2, 0]);
    [b"BM", &header[..], &[0, 0, 0, 0, 90, 90, 90, 0], &[0, 1, 1].repeat(4)].concat()
}

fn dted() -> Vec<u8> {
    let mut bytes = format!("{:47}{:3381}", "UHL10100000E0450000N03000300", "00040003").into_bytes();
    for x in 0..4 {
        let column = [0xaa, 0, 0, x, 0, x, 0, 0, 1, x, 0x80, 5, 0xff, 0xff];
        bytes.extend(column.into_iter().chain(column.map(u32::from).iter().sum::<u32>().to_be_bytes()));
    }
    bytes
}

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn doubles(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

enum Value<'a> {
    Text(&'a str),
    Shorts(&'a [u16]),
    Doubles(&'a [f64]),
}
use Value::{Doubles, Shorts, Text};

/// 16-bit grey in one strip, unless `tags` say otherwise.
fn tiff(strip: &[u8], tags: &[(u16, Value<'_>)]) -> Vec<u8> {
    let length = strip.len() as u16;
    let usual = [(256, [4]), (257, [3]), (258, [16]), (262, [1]), (273, [8]), (278, [3]), (279, [length])];
    let usual = Vec::from_iter(usual.iter().map(|(tag, value)| (*tag, Shorts(value))));
    let tags =
        std::collections::BTreeMap::from_iter(usual.iter().chain(tags).map(|(tag, value)| (tag, value)));
    let (mut data, mut directory) = (strip.to_vec(), (tags.len() as u16).to_le_bytes().to_vec());
    for (tag, value) in tags {
        let (kind, count, mut bytes): (u16, _, Vec<u8>) = match value {
            Text(text) => (2, text.len() + 1, text.bytes().chain([0]).collect()),
            Shorts(values) => {
                (3, values.len(), values.iter().flat_map(|value| value.to_le_bytes()).collect())
            }
            Doubles(values) => (12, values.len(), doubles(values)),
        };
        if bytes.len() > 4 {
            let offset = words(&[8 + data.len() as u32]);
            data.extend(std::mem::replace(&mut bytes, offset));
        }
        bytes.resize(4, 0);
        directory
            .extend([&tag.to_le_bytes()[..], &kind.to_le_bytes(), &words(&[count as u32]), &bytes].concat());
    }
    [b"II*\0", &words(&[8 + data.len() as u32])[..], &data, &directory, &[0; 4]].concat()
}

fn tiffs() -> [Vec<u8>; 6] {
    // One block that is stored as it stands.
    let zstandard = |bytes: &[u8]| {
        let block = ((bytes.len() as u32) << 3 | 1).to_le_bytes();
        [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, bytes.len() as u8], &block[..3], bytes].concat()
    };
    // Version 2, which has no checksum to stop damage.
    let lerc = [
        b"Lerc2 ",
        &words(&[2, 3, 4, 12, 8, 88, 3])[..],
        &doubles(&[0.5, 500.0, 533.0]),
        &[0; 6],
        &samples(),
    ]
    .concat();
    let band = r#"<GDALMetadata><Item sample="0" role="scale">0.5</Item><Item sample="0" role="unittype">ft</Item></GDALMetadata>"#;
    let south_up = [10.0, 0.0, 0.0, 1e6, 0.0, 10.0, 0.0, 8e6, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
    [
        tiff(&zstandard(&samples()), &[(259, Shorts(&[50000])), (317, Shorts(&[2]))]),
        tiff(
            &zstandard(&[[0x43].as_slice(), &[0; 15]].concat().repeat(3)),
            &[(258, Shorts(&[32])), (259, Shorts(&[50000])), (317, Shorts(&[3])), (339, Shorts(&[3]))],
        ),
        tiff(&zstandard(&lerc), &[(259, Shorts(&[34887])), (50674, Shorts(&[2, 2]))]),
        tiff(
            &samples(),
            &[
                (33550, Doubles(&[0.001, 0.001, 0.0])),
                (33922, Doubles(&[0.0, 0.0, 0.0, 10.0, 60.0, 0.0])),
                (34735, Shorts(&[1, 1, 0, 2, 1024, 0, 1, 2, 2048, 0, 1, 4326])),
                (42112, Text(band)),
                (42113, Text("503")),
            ],
        ),
        tiff(
            &samples(),
            &[(34264, Doubles(&south_up)), (34735, Shorts(&[1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 3857]))],
        ),
        tiff(
            &samples(),
            &[
                (33550, Doubles(&[3.0, 5.0, 2.0])),
                (33922, Doubles(&[0.0, 0.0, 0.0, 6e6, 2e6, 100.0])),
                (34735, Shorts(&[1, 1, 1, 3, 1024, 0, 1, 1, 3072, 0, 1, 2227, 4096, 0, 1, 6360])),
            ],
        ),
    ]
}
