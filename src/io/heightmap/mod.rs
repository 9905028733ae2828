//! Other tools' files: heightmaps, weightmaps, class maps, hole masks and brush masks.
//!
//! `raster` decodes any format to rows of samples, `heights` turns those into millimetres for any sink, and `import`
//! builds a base from them. Rows stream through, so a file need not fit in memory beside its world.

mod bake;
mod channels;
mod export;
mod fit;
mod heights;
mod import;
mod layers;
mod mask;
mod meter;
mod millimetres;
mod options;
mod posts;
mod raster;
mod relief;
mod scale;
mod sidecar;
mod stats;
mod voids;
mod weights;

pub use bake::bake;
pub use channels::HeightmapChannel;
pub use export::{ExportFormat, HeightmapExport, HeightmapExported, export};
pub use heights::{HeightmapFile, HeightmapInfo};
pub use import::{import, import_with_layers};
pub use layers::{HeightmapLayer, HeightmapLayerKind};
pub use mask::MaskPicture;
pub use meter::Progress;
pub use options::{
    DEFAULT_MAX_HEIGHTMAP_SAMPLES, HeightmapByteOrder, HeightmapEncoding, HeightmapFormat, HeightmapImport,
    HeightmapNoData, HeightmapRawLayout, HeightmapRawSample, HeightmapVoids,
};
pub use relief::render_relief;
pub use scale::{HeightmapScale, HeightmapScaleKind};
