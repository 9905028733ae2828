//! A placed feature as bytes, for saves and records.

use super::{Feature, FeaturePoint, PlacedFeature};
use crate::error::Result;
use crate::reader::{Reader, write};

impl PlacedFeature {
    pub(crate) fn pack(&self, out: &mut Vec<u8>) {
        write(out, self.rank);
        write(out, self.feature);
        out.extend_from_slice(bytemuck::cast_slice(&self.points));
    }

    /// Reads a feature from bytes that may come from anyone.
    pub(crate) fn unpack(reader: &mut Reader<'_>) -> Result<Self> {
        let (rank, feature): (u64, Feature) = (reader.read()?, reader.read()?);
        let points: Vec<FeaturePoint> = reader.read_many(feature.point_count)?;
        Self::new(&feature, &points, rank)
    }
}
