//! How much ground a unit of map coordinates covers.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

/// A projection whose scale is this near to 1 is taken at its word, so that a 10 m grid stays a 10 m grid.
const NEARLY_TRUE: f64 = 0.0075;

/// The shape of the planet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ellipsoid {
    pub radius_metres: f64,
    pub flattening: f64,
}

impl Ellipsoid {
    /// Every other ellipsoid of the Earth is within 0.02% of this one.
    pub const WGS84: Self = Self { radius_metres: 6_378_137.0, flattening: 1.0 / 298.257_223_563 };

    /// An inverse flattening of 0 stands for a sphere.
    pub fn new(radius_metres: f64, inverse_flattening: f64) -> Self {
        Self {
            radius_metres,
            flattening: if inverse_flattening > 1.0 { 1.0 / inverse_flattening } else { 0.0 },
        }
    }

    fn eccentricity_squared(self) -> f64 {
        self.flattening * (2.0 - self.flattening)
    }

    /// The length of a radian of longitude and of latitude, in equatorial radii.
    fn radian_at(self, latitude: f64) -> [f64; 2] {
        let squared = self.eccentricity_squared();
        let root = (1.0 - squared * latitude.sin().powi(2)).sqrt();
        [latitude.cos() / root, (1.0 - squared) / root.powi(3)]
    }
}

/// A family of projections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Longitude and latitude.
    Geographic,
    /// Made to be about true wherever it is used, as UTM is.
    TrueToScale,
    WebMercator,
    Mercator,
    Equirectangular,
    CylindricalEqualArea,
    PolarStereographic,
    LambertConic,
    /// One whose scale we cannot work out.
    Other,
}

/// As much of a coordinate system as its scale depends on. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Projection {
    pub method: Method,
    /// The metres in a unit of the map or, if it is geographic, the degrees.
    pub unit: f64,
    pub ellipsoid: Ellipsoid,
    pub false_origin_metres: [f64; 2],
    pub origin_latitude: f64,
    /// The latitudes at which the scale is true.
    pub parallels: [Option<f64>; 2],
    pub scale_factor: f64,
}

impl Projection {
    pub const DEGREES: Self = Self::new(Method::Geographic, 1.0);

    pub const fn new(method: Method, unit: f64) -> Self {
        Self {
            method,
            unit,
            ellipsoid: Ellipsoid::WGS84,
            false_origin_metres: [0.0; 2],
            origin_latitude: 0.0,
            parallels: [None; 2],
            scale_factor: 1.0,
        }
    }

    /// The metres of ground in a unit of X and in a unit of Y at a point, or `None` if that is off the planet.
    pub fn metres_per_unit(&self, at: [f64; 2]) -> Option<[f64; 2]> {
        let radius = self.ellipsoid.radius_metres;
        let metres = if self.method == Method::Geographic {
            let latitude = (at[1] * self.unit).to_radians();
            let radian = (latitude.abs() < FRAC_PI_2).then(|| self.ellipsoid.radian_at(latitude))?;
            radian.map(|radii| radii * radius * self.unit.to_radians())
        } else {
            let ground = self.ground_per_length([0, 1].map(|axis| {
                (at[axis] * self.unit - self.false_origin_metres[axis]) / (radius * self.scale_factor)
            }));
            let ground = ground.map(|ratio| ratio / self.scale_factor);
            let is_true = matches!(self.method, Method::TrueToScale | Method::Other)
                || ground.iter().all(|ratio| (ratio - 1.0).abs() <= NEARLY_TRUE);
            if is_true { [self.unit; 2] } else { ground.map(|ratio| ratio * self.unit) }
        };
        metres.iter().all(|metres| metres.is_finite() && *metres > 0.0).then_some(metres)
    }

    /// The ground under a length of map along X and along Y, at a point given in radii from the origin.
    fn ground_per_length(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (ellipsoid, squared) = (self.ellipsoid, self.ellipsoid.eccentricity_squared());
        let parallel = self.parallels[0].map(f64::to_radians);
        let equator = ellipsoid.radian_at(parallel.unwrap_or(0.0))[0];
        match self.method {
            Method::WebMercator => {
                // Its two scales differ by under 0.7%, and their mean keeps square cells square.
                let latitude = y.sinh().atan();
                let [east, north] = ellipsoid.radian_at(latitude);
                [(east * north * latitude.cos()).sqrt(); 2]
            }
            Method::Mercator => {
                let conformal = (y / equator).sinh().atan();
                [ellipsoid.radian_at(conformal + squared / 2.0 * (2.0 * conformal).sin())[0] / equator; 2]
            }
            Method::Equirectangular => {
                let [east, north] = ellipsoid.radian_at(y + self.origin_latitude.to_radians());
                [east / parallel.unwrap_or(0.0).cos(), north]
            }
            Method::CylindricalEqualArea => {
                let authalic = (y * equator / (1.0 - squared / 3.0)).asin();
                let east =
                    ellipsoid.radian_at(authalic + squared / 3.0 * (2.0 * authalic).sin())[0] / equator;
                [east, 1.0 / east]
            }
            Method::PolarStereographic => {
                let at_pole = parallel.map_or(1.0, |parallel| (1.0 + parallel.abs().sin()) / 2.0);
                [1.0 / (at_pole + (x * x + y * y) / (4.0 * at_pole)); 2]
            }
            Method::LambertConic => [self.ground_on_cone(x, y); 2],
            Method::Geographic | Method::TrueToScale | Method::Other => [1.0; 2],
        }
    }

    /// On a sphere, which is near enough for a ratio.
    fn ground_on_cone(&self, x: f64, y: f64) -> f64 {
        let first = self.parallels[0].unwrap_or(self.origin_latitude);
        let second = self.parallels[1].unwrap_or(first);
        // A southern cone is the mirror image of a northern one.
        let side = (first + second).signum();
        let [origin, first, second] =
            [self.origin_latitude, first, second].map(|at| (at * side).to_radians());
        let tangent = |latitude: f64| (FRAC_PI_4 - latitude / 2.0).tan().max(0.0);
        let cone = if first == second {
            first.sin()
        } else {
            (first.cos() / second.cos()).ln() / (tangent(first) / tangent(second)).ln()
        };
        let to_equator = first.cos() / (cone * tangent(first).powf(cone));
        let from_apex = x.hypot(to_equator * tangent(origin).powf(cone) - y * side);
        let latitude = FRAC_PI_2 - 2.0 * (from_apex / to_equator).powf(1.0 / cone).atan();
        latitude.cos() / (cone * from_apex)
    }
}
