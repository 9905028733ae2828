//! Weightmaps, class maps and hole masks from files.

use orrery_terrain_core::grid::HOLE_CLASS;
use orrery_terrain_core::io::heightmap::*;
use orrery_terrain_core::support::abi_types::Bool;
use orrery_terrain_core::support::error::{Result, TerrainStatus};

use super::support::*;
use super::writers::*;

const CELLS: [usize; 2] = [SIZE[0] - 1, SIZE[1] - 1];

fn load_with(layers: &[(Vec<u8>, HeightmapLayer)]) -> Result<Imported> {
    let heightmap = file("map.png", png16(SIZE, &hills()));
    let scratch: Vec<_> = layers.iter().map(|(bytes, _)| file("layer.png", bytes)).collect();
    let files: Vec<_> =
        scratch.iter().zip(layers).map(|(scratch, (_, layer))| (&*scratch.path, *layer)).collect();
    let mut last_report = (0, 1);
    let mut progress = |done, total| {
        last_report = (done, total);
        true
    };
    let imported = import_with_layers(&heightmap.path, &defaults(), &files, |_, _| Ok(()), &mut progress)?;
    assert_eq!(last_report.0, last_report.1);
    Ok(Imported::new(imported))
}

fn paint(paint_layer: u8) -> HeightmapLayer {
    HeightmapLayer { paint_layer, ..Default::default() }
}

fn of_kind(kind: HeightmapLayerKind) -> HeightmapLayer {
    HeightmapLayer { kind, ..Default::default() }
}

#[test]
fn a_weightmap_paints_its_layer_and_leaves_the_rest_to_layer_0() {
    let weights = table(SIZE, |x, y| (x * 3 + y) as u8);
    let deep: Vec<_> = weights.iter().map(|&weight| u16::from(weight) * 257).collect();
    for bytes in [png8(SIZE, &weights), png16(SIZE, &deep)] {
        let imported = load_with(&[(bytes, paint(5))]).unwrap();
        assert_eq!(imported.paint(5), weights);
        assert_eq!(imported.paint(0), weights.iter().map(|weight| 255 - weight).collect::<Vec<_>>());
    }
}

#[test]
fn a_splat_map_gives_a_layer_for_each_channel() {
    let splat = png8(SIZE, &[100, 50, 0, 105].repeat(SIZE[0] * SIZE[1]));
    let channels = HeightmapChannel::ALL[1..].iter().zip(0..);
    let layers: Vec<_> = channels
        .map(|(&channel, layer)| (splat.clone(), HeightmapLayer { channel, ..paint(layer) }))
        .collect();
    let imported = load_with(&layers).unwrap();
    assert_eq!([0, 1, 2, 3].map(|layer| imported.paint(layer)[1234]), [100, 50, 0, 105]);
    assert_refused(load_with(&[(splat, paint(1))]), TerrainStatus::Unsupported, "choose one of its channels");
}

#[test]
fn a_class_map_may_be_grey_or_a_palette_and_of_cells_or_posts() {
    let class = |x: usize, y: usize| ((x + 2 * y) % 4) as u8;
    let colours = [[0, 90, 0], [200, 200, 0], [0, 0, 255], [255; 3]];
    let optimised =
        png_of_palette(CELLS, &table(CELLS, |x, y| 3 - class(x, y)), &[[3; 3], [2; 3], [1; 3], [0; 3]]);
    let expected = table(CELLS, class);
    for bytes in [
        png8(CELLS, &expected),
        png8(SIZE, &table(SIZE, class)),
        png_of_palette(CELLS, &expected, &colours),
        optimised,
    ] {
        assert_eq!(load_with(&[(bytes, of_kind(HeightmapLayerKind::Classes))]).unwrap().classes(), expected);
    }
}

#[test]
fn holes_win_over_classes_in_either_order_and_can_be_inverted() {
    let classes = (png8(CELLS, &table(CELLS, |_, _| 2)), of_kind(HeightmapLayerKind::Classes));
    let holes = (png8(CELLS, &table(CELLS, |x, _| x as u8 + 100)), of_kind(HeightmapLayerKind::Holes));
    let inverted = (holes.0.clone(), HeightmapLayer { invert: Bool::TRUE, ..holes.1 });
    let expected = |inverted| table(CELLS, |x, _| if (x >= 28) != inverted { HOLE_CLASS } else { 2 });
    assert_eq!(load_with(&[holes, classes.clone()]).unwrap().classes(), expected(false));
    assert_eq!(load_with(&[classes, inverted]).unwrap().classes(), expected(true));
}

#[test]
fn another_size_is_stretched_only_on_request() {
    let corners = png8([2, 2], &[0, 69, 88, 157]);
    let cause = "layer.png: it has 2 x 2 samples, but the map has 70 x 45 posts";
    assert_refused(load_with(&[(corners.clone(), paint(1))]), TerrainStatus::InvalidArgument, cause);
    let stretched = |layer| HeightmapLayer { stretch: Bool::TRUE, ..layer };
    assert_eq!(
        load_with(&[(corners, stretched(paint(1)))]).unwrap().paint(1),
        table(SIZE, |x, y| (x + 2 * y) as u8)
    );

    let class = |x: usize, y: usize| ((x + y) % 7) as u8;
    let tripled = png8([207, 132], &table([207, 132], |x, y| class(x / 3, y / 3)));
    let classes = load_with(&[(tripled, stretched(of_kind(HeightmapLayerKind::Classes)))]).unwrap().classes();
    assert_eq!(classes, table(CELLS, class));
}

#[test]
fn a_layer_that_makes_no_sense_is_refused() {
    let picture = |grey| png8(CELLS, &table(CELLS, |x, y| if (x, y) == (40, 3) { grey } else { 0 }));
    let classes = of_kind(HeightmapLayerKind::Classes);
    assert_refused(
        load_with(&[(picture(16), classes)]),
        TerrainStatus::OutOfRange,
        "cell (40, 3) has class 16",
    );
    let refused =
        |layers: &[_], cause| assert_refused(load_with(layers), TerrainStatus::InvalidArgument, cause);
    refused(&[(picture(1), classes), (picture(2), classes)], "classes are given twice");
    refused(&[(picture(1), paint(3)), (picture(2), paint(3))], "paint layer 3 is given twice");
    refused(&[(picture(1), paint(16))], "from 0 to 15");
    refused(
        &[(picture(1), HeightmapLayer { channel: HeightmapChannel::Alpha, ..paint(1) })],
        "no alpha channel",
    );
}
