//! Where a file's samples lie, as the file or those beside it say.

use super::projection::{Method, Projection};

/// From a sample's column and row to map coordinates, as in GDAL: of the first sample's outer corner, not its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GeoTransform {
    pub corner: [f64; 2],
    /// The change in X and Y from one column to the next.
    pub column_step: [f64; 2],
    /// From one row to the next. Its Y is negative if the first row is the northernmost.
    pub row_step: [f64; 2],
}

impl GeoTransform {
    /// The map coordinates of a point so many columns and rows from the corner.
    pub fn at(&self, [column, row]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.corner[axis] + column * self.column_step[axis] + row * self.row_step[axis])
    }

    /// The same steps, from a corner so many columns and rows away.
    pub fn starting_at(self, offset: [f64; 2]) -> Self {
        Self { corner: self.at(offset), ..self }
    }

    /// Whether the file runs east to west, and whether south to north.
    pub fn runs_backwards(&self) -> [bool; 2] {
        [self.column_step[0] < 0.0, self.row_step[1] > 0.0]
    }
}

/// What map coordinates measure.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum MapUnits {
    /// Nothing says.
    #[default]
    Unstated,
    /// Longitude and latitude in degrees.
    Degrees,
    /// A projection that is about true to scale, in a unit of this many metres.
    Projected(f64),
    /// Whatever a GeoTIFF's tags or a `.prj` describe.
    Described(Box<Reference>),
}

impl MapUnits {
    pub fn reference(&self) -> Reference {
        let across = match self {
            Self::Unstated => Stated::Nothing,
            Self::Degrees => Stated::Known(Projection::DEGREES),
            Self::Projected(unit) => Stated::Known(Projection::new(Method::TrueToScale, *unit)),
            Self::Described(reference) => return (**reference).clone(),
        };
        Reference { across, ..Default::default() }
    }
}

/// What a file's coordinates and samples measure.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reference {
    pub across: Stated<Projection>,
    /// In metres.
    pub height_unit: Stated<f64>,
    /// Whether greater values are lower.
    pub counts_depth: bool,
    /// The factor and the offset that turn a sample into a count of `height_unit`.
    pub sample_line: Option<[f64; 2]>,
}

impl Reference {
    /// Takes the horizontal system of `other`, and its vertical one if there is none yet.
    pub fn complete_from(&mut self, other: Self) {
        self.across = other.across;
        if self.height_unit == Stated::Nothing {
            (self.height_unit, self.counts_depth) = (other.height_unit, other.counts_depth);
        }
    }
}

/// What a file says about one thing.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Stated<T> {
    #[default]
    Nothing,
    Known(T),
    /// It says something that we do not understand, named here for the user.
    Unknown(String),
}

impl<T> Stated<T> {
    pub fn or_unknown(known: Option<T>, name: impl FnOnce() -> String) -> Self {
        known.map_or_else(|| Self::Unknown(name()), Self::Known)
    }
}
