//! A GeoTIFF's directory of keys, and the coordinate systems that it names.

use super::placement::{Reference, Stated};
use super::projection::{Ellipsoid, Method, Projection};
use super::{epsg, prj};

pub(super) const MODEL_TYPE: u16 = 1024;
pub(super) const GEOGRAPHIC_MODEL: u16 = 2;
const PROJECTED_MODEL: u16 = 1;
const RASTER_TYPE: u16 = 1025;
const PIXEL_IS_POINT: u16 = 2;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNITS: u16 = 2054;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTION_CODE: u16 = 3074;
const PROJECTION_METHOD: u16 = 3075;
pub(super) const LINEAR_UNITS: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const STANDARD_PARALLELS: [u16; 2] = [3078, 3079];
/// Each of these is kept under one of several keys, depending on the method.
const ORIGIN_LATITUDE: &[u16] = &[3081, 3085, 3089];
const FALSE_ORIGIN: [&[u16]; 2] = [&[3082, 3086], &[3083, 3087]];
const SCALE_FACTOR: &[u16] = &[3092];
const VERTICAL_SYSTEM: u16 = 4096;
pub(super) const VERTICAL_UNITS: u16 = 4099;

const USER_DEFINED: u16 = 32767;
const IN_PLACE: u16 = 0;
const AMONG_NUMBERS: u16 = 34736;

/// The three tags that hold the keys.
pub(super) struct GeoKeys {
    pub directory: Vec<u16>,
    pub numbers: Vec<f64>,
    pub citation: String,
}

impl GeoKeys {
    /// After a heading, each entry is a key, where its value is kept, a count, and the value or its index there.
    fn entry(&self, key: u16, place: u16) -> Option<u16> {
        let mut entries = self.directory.as_chunks::<4>().0.iter().skip(1);
        entries.find(|entry| entry[..2] == [key, place]).map(|entry| entry[3])
    }

    pub fn value(&self, key: u16) -> Option<u16> {
        self.entry(key, IN_PLACE)
    }

    /// An EPSG code, if the key holds one.
    fn code(&self, key: u16) -> Option<u16> {
        self.value(key).filter(|code| ![0, USER_DEFINED].contains(code))
    }

    fn number(&self, key: u16) -> Option<f64> {
        self.numbers.get(usize::from(self.entry(key, AMONG_NUMBERS)?)).copied()
    }

    pub fn places_centres(&self) -> bool {
        self.value(RASTER_TYPE) == Some(PIXEL_IS_POINT)
    }

    pub fn has_vertical_system(&self) -> bool {
        self.value(VERTICAL_SYSTEM).or(self.value(VERTICAL_UNITS)).is_some()
    }

    /// The keys' unit of height, then that of their vertical system.
    pub fn height_units(&self) -> [Stated<f64>; 2] {
        // GeoTIFF 1.0's own codes for ellipsoids and sea levels have no unit, and a 3D system's is the metre.
        let system = self.code(VERTICAL_SYSTEM).filter(|code| !(5001..=5106).contains(code));
        let of_system = |code| {
            let is_3d = || epsg::projection(u32::from(code)) == Some(Projection::DEGREES);
            let metres = epsg::metres_in_vertical_system(code).or_else(|| is_3d().then_some(1.0));
            Stated::or_unknown(metres, || format!("that of EPSG:{code}"))
        };
        let of_unit = |code| Stated::or_unknown(epsg::metres_in_unit(code), || format!("unit {code}"));
        let unit = self.value(VERTICAL_UNITS).filter(|&code| code != 0);
        [unit.map(of_unit).unwrap_or_default(), system.map(of_system).unwrap_or_default()]
    }

    pub fn counts_depth(&self) -> bool {
        self.code(VERTICAL_SYSTEM).is_some_and(epsg::counts_depth)
    }

    /// ArcGIS writes a system that the keys cannot express into the citation, whole, as WKT.
    pub fn esri_system(&self) -> Option<Reference> {
        let (_, text) = self.citation.split_once("ESRI PE String = ")?;
        prj::parse(text.split('|').next()?).filter(|_| self.code(PROJECTED_SYSTEM).is_none())
    }

    pub fn horizontal_system(&self) -> Stated<Projection> {
        let has = |keys: &[u16]| keys.iter().any(|&key| self.value(key).is_some());
        match self.value(MODEL_TYPE) {
            Some(GEOGRAPHIC_MODEL) => self.geographic(),
            _ if has(&[PROJECTED_SYSTEM, PROJECTION_METHOD, LINEAR_UNITS]) => self.projected(),
            None if has(&[GEOGRAPHIC_SYSTEM]) => self.geographic(),
            None | Some(0 | PROJECTED_MODEL | USER_DEFINED) => Stated::Nothing,
            Some(other) => Stated::Unknown(format!("model type {other}")),
        }
    }

    fn ellipsoid(&self) -> Ellipsoid {
        self.number(SEMI_MAJOR_AXIS).map_or(Ellipsoid::WGS84, |major| {
            let from_minor = self.number(SEMI_MINOR_AXIS).map(|minor| major / (major - minor));
            Ellipsoid::new(major, self.number(INVERSE_FLATTENING).or(from_minor).unwrap_or(0.0))
        })
    }

    fn geographic(&self) -> Stated<Projection> {
        let in_grads = self.code(GEOGRAPHIC_SYSTEM).is_some_and(epsg::counts_grads);
        let code = self.code(ANGULAR_UNITS).unwrap_or(if in_grads { 9105 } else { 9102 });
        let system = |unit| Projection { unit, ellipsoid: self.ellipsoid(), ..Projection::DEGREES };
        Stated::or_unknown(epsg::degrees_in_unit(code).map(system), || format!("angular unit {code}"))
    }

    fn projected(&self) -> Stated<Projection> {
        let code = self.code(PROJECTED_SYSTEM);
        let listed = code.and_then(|code| epsg::projection(code.into()));
        let unit = match self.code(LINEAR_UNITS) {
            Some(unit) => epsg::metres_in_unit(unit),
            None => self.number(LINEAR_UNIT_SIZE).or(listed.map(|listed| listed.unit)),
        };
        let system =
            |unit| listed.map_or_else(|| self.spelt_out(unit), |listed| Projection { unit, ..listed });
        Stated::or_unknown(unit.map(system), || match (self.code(LINEAR_UNITS), code) {
            (Some(unit), _) => format!("unit {unit}"),
            (None, Some(code)) => format!("EPSG:{code}"),
            (None, None) => "a projection with no unit".into(),
        })
    }

    /// A projection that the keys give parameter by parameter.
    fn spelt_out(&self, unit: f64) -> Projection {
        let first = |keys: &[u16]| keys.iter().find_map(|&key| self.number(key));
        let method = match self.value(PROJECTION_METHOD) {
            Some(7) => Method::Mercator,
            Some(8 | 9) => Method::LambertConic,
            Some(15) => Method::PolarStereographic,
            Some(17) => Method::Equirectangular,
            Some(28) => Method::CylindricalEqualArea,
            // Transverse and oblique Mercators, and the conic and azimuthal projections of one region.
            Some(1..=6 | 10..=14 | 16 | 18 | 22 | 26 | 27 | 9815) => Method::TrueToScale,
            // A UTM or state plane zone, or a site's own grid.
            None if self.code(PROJECTION_CODE).is_some() || self.code(PROJECTED_SYSTEM).is_none() => {
                Method::TrueToScale
            }
            _ => Method::Other,
        };
        let mut parallels = STANDARD_PARALLELS.map(|key| self.number(key));
        if method == Method::PolarStereographic {
            parallels[0] = parallels[0].or(first(ORIGIN_LATITUDE));
        }
        Projection {
            method,
            unit,
            ellipsoid: self.ellipsoid(),
            false_origin_metres: FALSE_ORIGIN.map(|keys| first(keys).unwrap_or(0.0) * unit),
            origin_latitude: first(ORIGIN_LATITUDE).unwrap_or(0.0),
            parallels,
            scale_factor: first(SCALE_FACTOR).unwrap_or(1.0),
        }
    }
}
