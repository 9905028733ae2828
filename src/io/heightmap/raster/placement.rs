//! Where a file's samples lie, as the file or those beside it say.

/// From a sample's column and row to map coordinates, as in GDAL: of the first sample's outer corner, not its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GeoTransform {
    pub corner: [f64; 2],
    /// The change in X and Y from one column to the next.
    pub column_step: [f64; 2],
    /// From one row to the next. Its Y is negative if the first row is the northernmost.
    pub row_step: [f64; 2],
}

/// What map coordinates measure.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum MapUnits {
    /// Nothing says.
    #[default]
    Unstated,
    /// Longitude and latitude in degrees.
    Degrees,
    /// Web Mercator's metres, which are true only at the equator.
    WebMercator,
    /// A projection that is about true to scale, in a unit of this many metres.
    Projected(f64),
}
