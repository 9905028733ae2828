//! A placed feature as bytes, for saves and records.

use super::{Feature, FeaturePoint, PlacedFeature};
use crate::error::Result;
use crate::memory::claim;
use crate::reader::{Reader, write};

/// A feature, its outline and its places in lists take less than this many times its bytes.
const MOST_GROWTH: usize = 16;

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
        claim(MOST_GROWTH * (size_of::<Feature>() + size_of_val(&points[..])))?;
        Self::new(&feature, &points, rank)
    }
}
