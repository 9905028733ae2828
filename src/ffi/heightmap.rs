//! Heightmap and mask files.

use libc::{c_char, c_void};

use super::base::TerrainBaseLayers;
use super::boundary::{self, array, into_handle, or_default, path, release, required, share, status};
use super::query::QUERY;
use super::status::TerrainProgress;
use super::world::create_world;
use crate::io::heightmap::{
    self, HeightmapChannel, HeightmapExport, HeightmapExported, HeightmapFile, HeightmapImport,
    HeightmapInfo, HeightmapLayer, HeightmapScale, MaskPicture,
};
use crate::query::Snapshot;
use crate::support::error::{Result, TerrainStatus};
use crate::world::{TerrainWorldOptions, World};

/// A weightmap, a class map or a hole mask.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeightmapLayerFile {
    /// The file, in any format that a heightmap may have.
    pub utf8_path: *const c_char,
    /// What it holds.
    pub layer: HeightmapLayer,
}

/// What goes into the base beside a heightmap. Classes, and each paint layer, may be given once.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct HeightmapLayers {
    /// Layers in files.
    pub files: *const HeightmapLayerFile,
    /// How many.
    pub file_count: usize,
    /// Layers in memory, sized for a grid with one post for each of the heightmap's samples, in the file's order.
    /// They are cropped, resampled and turned with it.
    pub arrays: TerrainBaseLayers,
}

/// `ReadHeightmapInfo`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_heightmap_info_abi2(
    utf8_path: *const c_char,
    options: Option<&HeightmapImport>,
    progress: TerrainProgress,
    context: *mut c_void,
    out: Option<&mut HeightmapInfo>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's text and callback.
        let (path, mut progress) = unsafe { (path(utf8_path)?, boundary::progress(progress, context)) };
        let out = required(out, "Out")?;
        *out = HeightmapFile::open(path, required(options, "Options")?)?.info(&mut progress)?;
        Ok(())
    })
}

/// `ImportHeightmap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_heightmap_import_abi2(
    utf8_path: *const c_char,
    options: Option<&HeightmapImport>,
    layers: Option<&HeightmapLayers>,
    world_options: Option<&TerrainWorldOptions>,
    progress: TerrainProgress,
    context: *mut c_void,
    out: Option<&mut *const World>,
    out_info: Option<&mut HeightmapInfo>,
) -> TerrainStatus {
    status(|| {
        let (options, layers) = (required(options, "Options")?, layers.copied().unwrap_or_default());
        // SAFETY: the caller's array.
        let files = unsafe { array(layers.files, layers.file_count, "Files") }?.iter();
        // SAFETY: the caller's text.
        let files = files.map(|file| Ok((unsafe { path(file.utf8_path) }?, file.layer)));
        let files = files.collect::<Result<Vec<_>>>()?;
        // SAFETY: the caller's text and callback.
        let (path, mut progress) = unsafe { (path(utf8_path)?, boundary::progress(progress, context)) };
        let mut found = HeightmapInfo::default();
        create_world(world_options, out, || {
            // SAFETY: the caller's arrays.
            let author = |authored: &mut _, fit: heightmap::ArrayFit| unsafe {
                layers
                    .arrays
                    .fit_to(authored, fit.file_cells(), |values, of_posts| fit.apply(values, of_posts))
            };
            let (base, info) = heightmap::import_with_layers(path, options, &files, author, &mut progress)?;
            found = info;
            Ok(base)
        })?;
        if let Some(out) = out_info {
            *out = found;
        }
        Ok(())
    })
}

/// `ExportHeightmap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_heightmap_export_abi2(
    snapshot: *const Snapshot,
    utf8_path: *const c_char,
    options: Option<&HeightmapExport>,
    progress: TerrainProgress,
    context: *mut c_void,
    out: Option<&mut HeightmapExported>,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller's text and callback.
        let (path, mut progress) = unsafe { (path(utf8_path)?, boundary::progress(progress, context)) };
        // SAFETY: the caller's handle.
        let (snapshot, out) = (unsafe { share(snapshot, QUERY) }?, required(out, "Out")?);
        *out = heightmap::export(&snapshot, path, required(options, "Options")?, &mut progress)?;
        Ok(())
    })
}

/// `HeightmapUnrealScale`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_heightmap_unreal_scale_abi2(
    z_scale: f64,
    location_z: f64,
    out: Option<&mut HeightmapScale>,
) {
    or_default(|| required(out, "Out").map(|out| *out = HeightmapScale::unreal(z_scale, location_z)))
}

/// `FHeightmapMask::Load`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_mask_picture_load_abi2(
    utf8_path: *const c_char,
    channel: HeightmapChannel,
    out: Option<&mut *const MaskPicture>,
) -> TerrainStatus {
    status(|| {
        let out = required(out, "Out")?;
        // SAFETY: the caller's text.
        *out = into_handle(MaskPicture::load(unsafe { path(utf8_path) }?, channel)?);
        Ok(())
    })
}

/// `FHeightmapMask::Width`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_mask_picture_width(picture: Option<&MaskPicture>) -> u32 {
    picture.map_or(0, |picture| picture.width)
}

/// `FHeightmapMask::Height`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_mask_picture_height(picture: Option<&MaskPicture>) -> u32 {
    picture.map_or(0, |picture| picture.height)
}

/// `FHeightmapMask::Samples`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_mask_picture_samples(picture: Option<&MaskPicture>) -> *const u16 {
    picture.map_or(std::ptr::null(), |picture| picture.samples.as_ptr())
}

/// Frees a picture. A registry keeps its own copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_mask_picture_release(picture: *const MaskPicture) {
    // SAFETY: the caller's handle.
    unsafe { release(picture) }
}
