//! The stored form of a feature, for saves, records and the state hash. It stays as it is when `FFeature` changes.

use twox_hash::XxHash3_64;

use super::{Feature, FeaturePoint, PlacedFeature, PointsAddress};
use crate::support::byte_io::{Reader, write};
use crate::support::error::Result;

const IS_CURVED: u8 = 1;
const HAS_PAINT: u8 = 2;
/// The shoulder of a feature that stores none.
const DEFAULT_SHOULDER_MM: u32 = 1000;

impl Feature {
    fn write(&self, out: &mut Vec<u8>) {
        let Self {
            id,
            centre_x_mm,
            centre_y_mm,
            height_mm,
            half_x_mm,
            half_y_mm,
            kind,
            shape,
            earthworks,
            sets_class,
            ground_class,
            curved,
            angle,
            tilt_x_mm,
            tilt_y_mm,
            cut_slope_mm,
            fill_slope_mm,
            batter_reach_mm,
            tag,
            points: _,
            point_count,
            paints,
            paint_layer,
            kept_paint_layers,
            paint_shoulder_mm,
        } = *self;
        // What format 2 added is left out at its defaults, so that older features keep their bytes and their hash.
        let has_paint = (paints.get(), paint_layer, kept_paint_layers, paint_shoulder_mm)
            != (false, 0, 0, DEFAULT_SHOULDER_MM);
        let flags = if curved.get() { IS_CURVED } else { 0 } | if has_paint { HAS_PAINT } else { 0 };
        write(out, id);
        write(out, [centre_x_mm, centre_y_mm, height_mm]);
        write(out, [half_x_mm, half_y_mm]);
        write(out, [kind.0, shape.0, earthworks.0, sets_class.get().into(), ground_class, flags]);
        write(out, angle);
        write(out, [tilt_x_mm, tilt_y_mm]);
        write(out, [cut_slope_mm, fill_slope_mm, batter_reach_mm]);
        write(out, [tag, 0, point_count as u64]);
        if has_paint {
            write(out, [paints.get().into(), paint_layer]);
            write(out, kept_paint_layers);
            write(out, paint_shoulder_mm);
        }
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let flags: u8;
        let mut feature = Self {
            id: reader.read()?,
            centre_x_mm: reader.read()?,
            centre_y_mm: reader.read()?,
            height_mm: reader.read()?,
            half_x_mm: reader.read()?,
            half_y_mm: reader.read()?,
            kind: reader.read()?,
            shape: reader.read()?,
            earthworks: reader.read()?,
            sets_class: reader.read()?,
            ground_class: reader.read()?,
            curved: {
                flags = reader.read()?;
                (flags & IS_CURVED != 0).into()
            },
            angle: reader.read()?,
            tilt_x_mm: reader.read()?,
            tilt_y_mm: reader.read()?,
            cut_slope_mm: reader.read()?,
            fill_slope_mm: reader.read()?,
            batter_reach_mm: reader.read()?,
            tag: reader.read()?,
            points: reader.read::<u64>().map(|_| PointsAddress(0))?,
            point_count: reader.read::<u64>()? as usize,
            paint_shoulder_mm: DEFAULT_SHOULDER_MM,
            ..Self::default()
        };
        if flags & HAS_PAINT != 0 {
            (feature.paints, feature.paint_layer) = (reader.read()?, reader.read()?);
            (feature.kept_paint_layers, feature.paint_shoulder_mm) = (reader.read()?, reader.read()?);
        }
        Ok(feature)
    }
}

fn write_points(points: &[FeaturePoint], out: &mut Vec<u8>) {
    for &FeaturePoint { x_mm, y_mm, height_mm, half_width_mm } in points {
        write(out, [x_mm, y_mm, height_mm]);
        write(out, half_width_mm);
    }
}

/// A hash of the stored form.
pub(super) fn digest_of(feature: &Feature, points: &[FeaturePoint]) -> u64 {
    let mut bytes = Vec::with_capacity(size_of::<Feature>().max(size_of_val(points)));
    write_points(points, &mut bytes);
    let of_points = XxHash3_64::oneshot(&bytes);
    bytes.clear();
    feature.write(&mut bytes);
    XxHash3_64::oneshot_with_seed(of_points, &bytes)
}

impl PlacedFeature {
    /// Appends the rank, the feature and its points.
    pub fn pack(&self, out: &mut Vec<u8>) {
        write(out, self.rank);
        self.feature.write(out);
        write_points(&self.points, out);
    }

    /// Reads a feature from bytes that may come from anyone.
    pub(crate) fn unpack(reader: &mut Reader<'_>) -> Result<Self> {
        let (rank, feature) = (reader.read()?, Feature::read(reader)?);
        let point = |[x_mm, y_mm, height_mm, half_width]: [i32; 4]| FeaturePoint {
            x_mm,
            y_mm,
            height_mm,
            half_width_mm: half_width.cast_unsigned(),
        };
        let points: Vec<_> = reader.read_many(feature.point_count)?.into_iter().map(point).collect();
        Self::new(&feature, &points, rank)
    }
}
