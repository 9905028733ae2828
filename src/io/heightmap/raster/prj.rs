//! A coordinate system as text: OGC's WKT 1 and 2, Esri's WKT, and ArcInfo's lines of keywords.

use super::epsg::{self, plain};
use super::placement::{Reference, Stated};
use super::projection::{Ellipsoid, Method, Projection};

/// Real systems nest about eight deep.
const MAX_DEPTH: usize = 24;

/// What `text` says, or `None` if it is no coordinate system.
pub(super) fn parse(text: &str) -> Option<Reference> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.contains(['[', '(']) && !plain(text).starts_with("projection") {
        from_wkt(&Node::parse(String::new(), &mut &*text, 0)?)
    } else {
        from_keywords(text)
    }
}

/// `KEYWORD["value", 1, CHILD[...]]`.
struct Node<'a> {
    keyword: String,
    values: Vec<&'a str>,
    children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    /// Takes items up to the closing bracket or, at the top, to the end.
    fn parse(keyword: String, rest: &mut &'a str, depth: usize) -> Option<Self> {
        let mut node = Self { keyword, values: Vec::new(), children: Vec::new() };
        loop {
            *rest = rest.trim_start_matches(|letter: char| letter == ',' || letter.is_whitespace());
            if rest.is_empty() {
                return (depth == 0).then_some(node);
            } else if let Some(after) = rest.strip_prefix([']', ')']) {
                *rest = after;
                return (depth > 0).then_some(node);
            } else if let Some(quoted) = rest.strip_prefix('"') {
                let (value, after) = quoted.split_once('"')?;
                node.values.push(value);
                *rest = after;
                continue;
            }
            let (word, after) =
                rest.split_at(rest.find([',', '"', '[', '(', ']', ')']).unwrap_or(rest.len()));
            *rest = after.strip_prefix(['[', '(']).unwrap_or(after);
            if rest.len() == after.len() {
                node.values.push(word.trim());
            } else if depth < MAX_DEPTH {
                node.children.push(Self::parse(plain(word), rest, depth + 1)?);
            } else {
                return None;
            }
        }
    }

    fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| keywords.contains(&child.keyword.as_str()))
    }

    /// The first at any depth, outer before inner.
    fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.child(keywords).or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }

    fn name(&self) -> String {
        plain(self.values.first().unwrap_or(&""))
    }

    fn number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// In metres or radians. WKT 2 may keep it with each axis.
    fn unit(&self) -> Option<f64> {
        const UNITS: &[&str] = &["unit", "lengthunit", "angleunit"];
        self.child(UNITS)
            .or_else(|| self.child(&["axis"])?.child(UNITS))?
            .number(1)
            .filter(|unit| *unit > 0.0)
    }

    fn parameter(&self, names: &[&str]) -> Option<&Self> {
        let all = &self.child(&["conversion"]).unwrap_or(self).children;
        all.iter().find(|child| child.keyword == "parameter" && names.contains(&child.name().as_str()))
    }
}

fn from_wkt(top: &Node<'_>) -> Option<Reference> {
    let across = if let Some(system) = top.find(&["projcs", "projcrs", "projectedcrs"]) {
        projected(system)?
    } else if let Some(system) = top.find(&["localcs", "engcrs", "engineeringcrs"]) {
        Projection::new(Method::TrueToScale, system.unit()?)
    } else {
        let system = top.find(&["geogcs", "geogcrs", "geographiccrs", "geodcrs", "geodeticcrs"])?;
        Projection { unit: system.unit()?.to_degrees(), ellipsoid: ellipsoid(system), ..Projection::DEGREES }
    };
    let mut reference = Reference { across: Stated::Known(across), ..Default::default() };
    if let Some(system) = top.find(&["vertcs", "vertcrs", "verticalcrs"]) {
        reference.height_unit = Stated::or_unknown(system.unit(), || "its vertical system's".into());
        let direction = system.child(&["axis"]).and_then(|axis| axis.values.last());
        reference.counts_depth = direction.is_some_and(|direction| plain(direction) == "down")
            || system.parameter(&["direction"]).and_then(|sign| sign.number(1)) == Some(-1.0);
    }
    Some(reference)
}

fn ellipsoid(system: &Node<'_>) -> Ellipsoid {
    let stated = system.find(&["spheroid", "ellipsoid"]).and_then(|shape| {
        Some(Ellipsoid::new(shape.number(1)? * shape.unit().unwrap_or(1.0), shape.number(2)?))
    });
    stated.unwrap_or(Ellipsoid::WGS84)
}

fn projected(system: &Node<'_>) -> Option<Projection> {
    let unit = system.unit()?;
    let number = |names| system.parameter(names)?.number(1);
    let metres = |names| {
        let length = system.parameter(names)?;
        Some(length.number(1)? * length.unit().unwrap_or(unit))
    };
    let origin = number(&["latitudeoforigin", "latitudeofnaturalorigin", "latitudeoffalseorigin"]);
    let mut parallel =
        number(&["standardparallel1", "latitudeof1ststandardparallel", "latitudeofstandardparallel"]);
    let mut method = method_named(&system.find(&["projection", "method"])?.name());
    let code = system.child(&["authority", "id"]).and_then(|authority| authority.values.get(1)?.parse().ok());
    // WKT 1 has no name for Web Mercator's method, so only its code tells it from Mercator's own.
    if code.and_then(epsg::projection).is_some_and(|known| known.method == Method::WebMercator) {
        method = Method::WebMercator;
    } else if method == Method::PolarStereographic {
        parallel = parallel.or(origin);
    }
    Some(Projection {
        method,
        unit,
        ellipsoid: ellipsoid(system),
        false_origin_metres: [
            metres(&["falseeasting", "eastingatfalseorigin"]).unwrap_or(0.0),
            metres(&["falsenorthing", "northingatfalseorigin"]).unwrap_or(0.0),
        ],
        origin_latitude: origin.unwrap_or(0.0),
        parallels: [parallel, number(&["standardparallel2", "latitudeof2ndstandardparallel"])],
        scale_factor: number(&["scalefactor", "scalefactoratnaturalorigin"]).unwrap_or(1.0),
    })
}

fn method_named(name: &str) -> Method {
    // The first row that matches decides.
    const METHODS: [(Method, &[&str]); 8] = [
        (Method::WebMercator, &["auxiliarysphere", "pseudomercator"]),
        (
            Method::PolarStereographic,
            &["polarstereographic", "stereographicnorthpole", "stereographicsouthpole"],
        ),
        (
            Method::TrueToScale,
            &["transverse", "oblique", "gausskruger", "stereographic", "albers", "azimuthal"],
        ),
        (Method::TrueToScale, &["cassini", "krovak", "polyconic", "newzealand", "rectifiedskew"]),
        (Method::Mercator, &["mercator"]),
        (Method::Equirectangular, &["equirectangular", "equidistantcylindrical", "platecarree"]),
        (Method::CylindricalEqualArea, &["cylindricalequalarea"]),
        (Method::LambertConic, &["lambertconformalconic", "lambertconicconformal"]),
    ];
    let row = METHODS.iter().find(|(_, parts)| parts.iter().any(|part| name.contains(part)));
    row.map_or(Method::Other, |&(method, _)| method)
}

/// ArcInfo's form, which comes with many `.asc` and `.flt` grids: `Projection UTM`, `Units METERS` and so on.
fn from_keywords(text: &str) -> Option<Reference> {
    let value = |wanted: &str| {
        let mut lines = text.lines().filter_map(|line| line.trim().split_once(char::is_whitespace));
        lines.find(|(keyword, _)| plain(keyword) == wanted).map(|(_, value)| plain(value))
    };
    // Its foot is the survey foot.
    let metres =
        |unit: &str| if unit == "feet" { Some(epsg::SURVEY_FOOT) } else { epsg::metres_in_named_unit(unit) };
    let across = match (value("projection")?.as_str(), value("units").as_deref()) {
        ("geographic", None | Some("dd")) => Projection::DEGREES,
        ("geographic", Some("ds")) => Projection::new(Method::Geographic, 1.0 / 3600.0),
        ("utm" | "stateplane" | "transverse" | "albers", unit) => {
            Projection::new(Method::TrueToScale, metres(unit?)?)
        }
        (_, unit) => Projection::new(Method::Other, metres(unit?)?),
    };
    let height_unit = match value("zunits") {
        Some(unit) if unit != "no" => Stated::or_unknown(metres(&unit), || format!("{unit:?}")),
        _ => Stated::Nothing,
    };
    Some(Reference { across: Stated::Known(across), height_unit, ..Default::default() })
}
