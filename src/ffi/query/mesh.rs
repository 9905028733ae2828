//! Patches and simplified meshes.

use libc::c_void;
use smart_default::SmartDefault;

use super::QUERY;
use crate::ffi::boundary::{buffer, object, required, status};
use crate::grid::{PAINT_LAYERS, TileXY};
use crate::query::{
    GroundMeshOptions, GroundPatch, GroundSimplifyOptions, PATCH_MAX_INDICES, PATCH_SIDE, PatchAttributes,
    Snapshot,
};
use crate::support::abi_types::Bool;
use crate::support::error::{Result, TerrainStatus, ensure};
use crate::support::strided::Strided;

/// Where one attribute of the vertices goes. It needs no alignment.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct VertexAttribute {
    /// The first vertex's value. Null leaves the attribute out.
    #[default(std::ptr::null_mut())]
    pub first: *mut c_void,
    /// From one vertex to the next. 0 packs them.
    pub stride_bytes: usize,
    /// From one row of a patch to the next, as a texture's pitch. 0 packs them.
    pub row_bytes: usize,
    /// Whether its floats are written as doubles.
    pub doubles: Bool,
    /// Unused.
    pub padding: [u8; 7],
}

/// Where a patch's vertices go. Each attribute has room for `kPatchVertices`.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct PatchBuffers {
    /// Three floats.
    pub positions: VertexAttribute,
    /// One float: the position's height alone, for a grid that is displaced.
    pub heights: VertexAttribute,
    /// Three floats, of unit length.
    pub normals: VertexAttribute,
    /// The same as four bytes: X, Y and Z as `127.5 * (N + 1)`, rounded, then 255.
    pub normals_rgba: VertexAttribute,
    /// Two floats: how far up the next level's surface is, and the index of the vertex's `FGroundPatchDraw::Morph`.
    pub morphs: VertexAttribute,
    /// Three floats: the normal that the next level has there, to be normalised.
    pub morph_normals: VertexAttribute,
    /// A byte for each of `PaintLayers`: its weight out of 255.
    pub paint: VertexAttribute,
    /// One byte: the class of the cell toward +X and +Y.
    pub classes: VertexAttribute,
    /// One byte: the material of the loose earth, or `kNoMaterial`.
    pub loose: VertexAttribute,
    /// How many layers `Paint` takes, from layer 0: 4, 8, 12 or 16.
    #[default(4)]
    pub paint_layers: u32,
    /// Unused.
    pub padding: [u8; 4],
}

/// Where a simplified mesh goes, and how large it is.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct SimplifiedBuffers {
    /// Three floats for each vertex.
    pub positions: VertexAttribute,
    /// Three for each triangle.
    #[default(std::ptr::null_mut())]
    pub indices: *mut u32,
    /// One for each triangle. May be null.
    #[default(std::ptr::null_mut())]
    pub classes: *mut u8,
    /// How many vertices there is room for.
    pub vertex_capacity: usize,
    /// How many triangles there is room for.
    pub triangle_capacity: usize,
    /// Set to how many there are. If either is more than its capacity, nothing else is written.
    pub vertex_count: usize,
    /// Likewise.
    pub triangle_count: usize,
}

impl VertexAttribute {
    /// # Safety
    /// The caller's buffer, with room for `shape` values of `bytes`.
    unsafe fn of_bytes<'a>(
        &self,
        bytes: usize,
        shape: [usize; 2],
        name: &str,
    ) -> Result<Option<Strided<'a>>> {
        // SAFETY: promised by the caller.
        let room = || unsafe {
            Strided::new(self.first.cast(), bytes, shape, [self.stride_bytes, self.row_bytes], name)
        };
        (!self.first.is_null()).then(room).transpose()
    }

    fn bytes_of_reals(&self, count: usize) -> usize {
        count * if self.doubles.get() { size_of::<f64>() } else { size_of::<f32>() }
    }
}

/// `FGroundMesher::Vertices`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_mesh_vertices(
    query: Option<&Snapshot>,
    options: Option<&GroundMeshOptions>,
    patch: Option<&GroundPatch>,
    out: Option<&PatchBuffers>,
) -> TerrainStatus {
    status(|| {
        let out = required(out, "Out")?;
        let layers = out.paint_layers as usize;
        ensure!(
            layers.is_multiple_of(4) && (1..=PAINT_LAYERS.into()).contains(&layers),
            OutOfRange,
            "PaintLayers is {layers}, and must be 4, 8, 12 or 16"
        );
        // SAFETY: the caller's buffers.
        let bytes = |attribute: &VertexAttribute, count, name| unsafe {
            attribute.of_bytes(count, [PATCH_SIDE as usize; 2], name)
        };
        let reals = |attribute: &VertexAttribute, count, name| {
            bytes(attribute, attribute.bytes_of_reals(count), name)
        };
        let attributes = PatchAttributes {
            positions: reals(&out.positions, 3, "Positions")?,
            heights: reals(&out.heights, 1, "Heights")?,
            normals: reals(&out.normals, 3, "Normals")?,
            normals_rgba: bytes(&out.normals_rgba, 4, "NormalsRgba")?,
            morphs: reals(&out.morphs, 2, "Morphs")?,
            morph_normals: reals(&out.morph_normals, 3, "MorphNormals")?,
            paint: bytes(&out.paint, layers, "Paint")?,
            classes: bytes(&out.classes, 1, "Classes")?,
            loose: bytes(&out.loose, 1, "Loose")?,
        };
        object(query, QUERY)?.patch_vertices(
            &required(options, "Options")?.frame,
            required(patch, "Patch")?,
            &attributes,
        )
    })
}

/// # Safety
/// `out` has room for `PATCH_MAX_INDICES`.
unsafe fn indices<T: From<u16>>(
    query: Option<&Snapshot>,
    options: Option<&GroundMeshOptions>,
    patch: Option<&GroundPatch>,
    out: *mut T,
    out_count: Option<&mut usize>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: promised by the caller.
        let out =
            required(unsafe { buffer(out, PATCH_MAX_INDICES as usize, "Out") }?.first_chunk_mut(), "Out")?;
        let out_count = required(out_count, "OutCount")?;
        *out_count = object(query, QUERY)?.patch_indices(
            required(options, "Options")?,
            required(patch, "Patch")?,
            out,
        )?;
        Ok(())
    })
}

/// `FGroundMesher::Indices`, of 16 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_mesh_indices_u16(
    query: Option<&Snapshot>,
    options: Option<&GroundMeshOptions>,
    patch: Option<&GroundPatch>,
    out: *mut u16,
    out_count: Option<&mut usize>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { indices(query, options, patch, out, out_count) }
}

/// `FGroundMesher::Indices`, of 32 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_mesh_indices_u32(
    query: Option<&Snapshot>,
    options: Option<&GroundMeshOptions>,
    patch: Option<&GroundPatch>,
    out: *mut u32,
    out_count: Option<&mut usize>,
) -> TerrainStatus {
    // SAFETY: the caller's buffer.
    unsafe { indices(query, options, patch, out, out_count) }
}

/// `FGroundMesher::Simplify`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_mesh_simplify(
    query: Option<&Snapshot>,
    options: Option<&GroundMeshOptions>,
    simplify: Option<&GroundSimplifyOptions>,
    tile: Option<&TileXY>,
    out: Option<&mut SimplifiedBuffers>,
) -> TerrainStatus {
    status(|| {
        let (out, tile) = (required(out, "Out")?, *required(tile, "Tile")?);
        let mesh = object(query, QUERY)?.simplify(
            required(options, "Options")?,
            required(simplify, "Simplify")?,
            tile,
        )?;
        let (vertices, triangles) = (mesh.positions.len(), mesh.classes.len());
        if (1..=out.vertex_capacity).contains(&vertices) && triangles <= out.triangle_capacity {
            // SAFETY: the caller's buffers.
            let (positions, indices, classes) = unsafe {
                (
                    required(
                        out.positions.of_bytes(
                            out.positions.bytes_of_reals(3),
                            [vertices, 1],
                            "Positions",
                        )?,
                        "Positions",
                    )?,
                    buffer(out.indices, 3 * triangles, "Indices")?,
                    buffer(out.classes, if out.classes.is_null() { 0 } else { triangles }, "Classes")?,
                )
            };
            mesh.write_positions(&positions);
            indices.copy_from_slice(&mesh.indices);
            classes.copy_from_slice(&mesh.classes[..classes.len()]);
        }
        (out.vertex_count, out.triangle_count) = (vertices, triangles);
        Ok(())
    })
}
