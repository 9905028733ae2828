//! Other tools' files: heightmaps, weightmaps, class maps, hole masks and brush masks.
//!
//! `raster` decodes any format to rows of samples, `layout` says which to take and how they lie on the ground,
//! `heights` turns them into posts for any sink, and `import` builds a base from those.
//! Rows stream through, so a file need not fit in memory beside its world.

mod assumptions;
mod bake;
mod channels;
mod export;
mod fit;
mod heights;
mod import;
mod info;
mod layers;
mod layout;
mod mask;
mod meter;
mod millimetres;
mod options;
mod posts;
mod raster;
mod relief;
mod resample;
mod scale;
mod sidecar;
mod stats;
mod true_size;
mod voids;
mod weights;

pub use bake::bake;
pub use channels::HeightmapChannel;
pub use export::{ExportFormat, HeightmapExport, HeightmapExported, export};
pub use fit::ArrayFit;
pub use heights::HeightmapFile;
pub use import::{import, import_with_layers};
pub use info::HeightmapInfo;
pub use layers::{HeightmapLayer, HeightmapLayerKind};
pub use mask::MaskPicture;
pub use meter::Progress;
pub use options::{
    DEFAULT_MAX_HEIGHTMAP_SAMPLES, HeightmapByteOrder, HeightmapEncoding, HeightmapFormat, HeightmapImport,
    HeightmapNoData, HeightmapRawLayout, HeightmapRawSample, HeightmapVoids,
};
pub use relief::render_relief;
pub use scale::{HeightmapScale, HeightmapScaleKind};
