//! A world as a binary glTF file of simplified meshes.

use std::path::Path;

use anyhow::{Result, ensure};
use orrery_terrain_core::grid::{EDIT_TILE_CELLS, TileRange};
use orrery_terrain_core::query::{
    GroundMeshOptions, GroundSimplifyOptions, HostFrame, HostUp, MAX_SIMPLIFY_LEVEL, Snapshot,
};
use serde_json::{Value, json};

// The numbers that glTF takes from OpenGL.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub fn is_gltf(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glb"))
}

/// Writes a mesh for each square of 256 cells, in metres with Y up. Returns how many triangles there are.
pub fn write(
    ground: &Snapshot,
    error_metres: f64,
    path: &Path,
    mut progress: impl FnMut(u64, u64) -> bool,
) -> Result<usize> {
    let frame = HostFrame { up: HostUp::Y, right_handed: true.into(), ..HostFrame::default() };
    let options = GroundMeshOptions { frame, ..GroundMeshOptions::default() };
    let simplify = GroundSimplifyOptions {
        error_metres,
        level: MAX_SIMPLIFY_LEVEL,
        keep_classes: false.into(),
        ..Default::default()
    };
    let last = |cells: u32| ((cells - 1) / (EDIT_TILE_CELLS << MAX_SIMPLIFY_LEVEL)) as i32;
    let squares = TileRange::new(0, 0, last(ground.grid().cells_x), last(ground.grid().cells_y));

    let (mut binary, mut triangles) = (Vec::<u8>::new(), 0);
    let [mut views, mut accessors, mut meshes, mut nodes]: [Vec<Value>; 4] = Default::default();
    for (done, square) in (1..).zip(squares.iter()) {
        let mesh = ground.simplify(&options, &simplify, square)?;
        progress(done, squares.count());
        let Some(&first) = mesh.positions.first() else { continue };
        let bound = |pick: fn(f32, f32) -> f32| {
            mesh.positions.iter().fold(first, |bound, at| [0, 1, 2].map(|axis| pick(bound[axis], at[axis])))
        };
        nodes.push(json!({ "mesh": meshes.len(), "name": format!("ground_{}_{}", square.x, square.y) }));
        meshes.push(json!({ "primitives": [{ "attributes": { "POSITION": views.len() }, "indices": views.len() + 1, "material": 0 }] }));
        accessors.push(json!({
            "bufferView": views.len(), "componentType": FLOAT, "type": "VEC3", "count": mesh.positions.len(),
            "min": bound(f32::min), "max": bound(f32::max),
        }));
        accessors.push(json!({ "bufferView": views.len() + 1, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": mesh.indices.len() }));
        for (bytes, target) in [
            (bytemuck::cast_slice(&mesh.positions), ARRAY_BUFFER),
            (bytemuck::cast_slice(&mesh.indices), ELEMENT_ARRAY_BUFFER),
        ] {
            views.push(json!({ "buffer": 0, "byteOffset": binary.len(), "byteLength": <[u8]>::len(bytes), "target": target }));
            binary.extend_from_slice(bytes);
        }
        triangles += mesh.classes.len();
        ensure!(
            binary.len() < 4_000_000_000,
            "the mesh is too large for glTF, whose limit is 4 GB: raise --error, or give --rect"
        );
    }
    ensure!(triangles > 0, "all of the ground is holes, so there is no mesh to write");

    let document = json!({
        "asset": { "version": "2.0", "generator": "orrery-terrain" },
        "scene": 0,
        "scenes": [{ "nodes": Vec::from_iter(0..nodes.len()) }],
        "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 } }],
        "buffers": [{ "byteLength": binary.len() }],
        "nodes": nodes, "meshes": meshes, "accessors": accessors, "bufferViews": views,
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let [version, whole, text_bytes, binary_bytes] =
        [2, 28 + text.len() + binary.len(), text.len(), binary.len()].map(word);
    let parts: [&[u8]; 9] =
        [b"glTF", &version, &whole, &text_bytes, b"JSON", &text, &binary_bytes, b"BIN\0", &binary];
    orrery_terrain_core::support::fs::write_file(path, &parts)?;
    Ok(triangles)
}
