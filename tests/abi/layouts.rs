//! Has the C++ compiler confirm the layout that rustc gave each record of the journal and the check.

use std::path::Path;

use heck::ToPascalCase;
use orrery_terrain_core::command::{SculptCommand, SculptLimits};
use orrery_terrain_core::grid::{TerrainGrid, TileRange, TileXY, WorldXY, WorldXYZ};
use orrery_terrain_core::journal::{ChangesRead, FarChange, GroundChange, GroundCursor, GroundFilter};

/// The `static_assert`s for one record. A field that is left out does not compile.
macro_rules! probe {
    ($record:ident as $cpp:ident: $($field:ident)+) => {{
        let $record { $($field),+ } = $record::default();
        let (cpp, size, alignment) = (stringify!($cpp), size_of::<$record>(), align_of::<$record>());
        let mut text = format!("static_assert(sizeof({cpp}) == {size} && alignof({cpp}) == {alignment});\n");
        $(
            let (offset, size) = (std::mem::offset_of!($record, $field), size_of_val(&$field));
            let name = cpp_name(stringify!($field), std::any::type_name_of_val(&$field));
            text += &format!("static_assert(offsetof({cpp}, {name}) == {offset} && sizeof({cpp}::{name}) == {size});\n");
        )+
        text
    }};
}

fn cpp_name(field: &str, rust_type: &str) -> String {
    let prefix = if rust_type.ends_with("::Bool") { "b" } else { "" };
    let unit = ["_mm", "_cm3"].into_iter().find(|unit| field.ends_with(unit)).unwrap_or_default();
    let stem = &field[..field.len() - unit.len()];
    format!("{prefix}{}{unit}", stem.to_pascal_case())
}

#[test]
fn rust_and_cpp_lay_out_the_records_alike() {
    let probes = [
        probe!(TileXY as FTileXY: x y),
        probe!(TileRange as FTileRange: min max),
        probe!(WorldXY as FWorldXY: x y),
        probe!(WorldXYZ as FWorldXYZ: x y z),
        probe!(TerrainGrid as FTerrainGridRecord: origin_x_mm origin_y_mm spacing_mm cells_x cells_y tile_cells),
        probe!(FarChange as FFarChange: edit_tiles levels padding),
        probe!(GroundCursor as FGroundCursor: epoch position),
        probe!(GroundChange as FGroundChange: revision seq edit_tiles min max cause what levels padding),
        probe!(GroundFilter as FGroundFilter: edit_tiles what skip_far padding),
        probe!(ChangesRead as FChangesRead: count reset more padding),
        probe!(SculptCommand as FSculptCommand: version kind padding0 stroke brush falloff flatten_direction
            stamp_blend centre_x_mm centre_y_mm radius_mm strength_mm target_mm angle aspect seed mask mask_flags
            hardness mask_zero channel channel_value paint_layer opacity scale_mm repose tilt volume_cm3 length_mm
            width_mm depth_mm rise_mm material padding1),
        probe!(SculptLimits as FSculptLimits: max_radius_mm max_strength_mm max_stamp_radius_mm
            max_stamp_height_mm max_stamp_tiles keep_out_margin_mm max_dig_mm max_pile_mm max_paint_layer stamps
            paint_ground_class paint_holes paint_on_features padding),
    ];
    let source = format!("#include \"Native/TerrainWorld.h\"\n{}", probes.concat());
    super::assert_compiles(&source, Path::new("include"));
}
