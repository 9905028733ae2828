//! The `.json` beside a raw file. Unreal's has `width`, `height` and `bbp`, and ours adds the scale and the spacing.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::HeightmapScale;
use super::raster::{extension_of, read_header_text, sibling};
use crate::support::error::{Result, ensure, error};
use crate::support::fs::{failed_to, read_file, replace, sync_data, write_file};

/// Files that differ only in these could share a `.json`. If it does not say whose it is, it is the first one's.
const RAW_EXTENSIONS: [&str; 4] = ["raw", "r16", "r8", "r32"];

/// What a `.json` says of a raw file.
pub(super) struct Sidecar {
    pub size: [usize; 2],
    pub bits: Option<usize>,
    /// Only an export of ours has one.
    pub scale: Option<HeightmapScale>,
    pub spacing_metres: Option<f64>,
}

/// Where the sidecar of `a.r16` may be: `a.r16.json`, which an export uses only if it must, and then `a.json`.
pub(super) fn places(raw: &Path) -> [PathBuf; 2] {
    let mut long = raw.as_os_str().to_owned();
    long.push(".json");
    [long.into(), sibling(raw, "json").unwrap_or_else(|| raw.with_extension("json"))]
}

impl Sidecar {
    /// `None` if there is no file at `place`, or if it is about something other than `raw`.
    pub fn read(place: &Path, raw: &Path) -> Result<Option<Self>> {
        let Some(object) = read_object(place, raw)? else { return Ok(None) };
        let number = |key: &str| {
            let parse = |value: &Value| {
                let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
                number.ok_or_else(|| error!(Corrupt, "{key} is {:.40}, not a number", value.to_string()))
            };
            field(&object, key).map(parse).transpose()
        };
        let count = |key: &str| match number(key)? {
            Some(value) if f64::from(value as u32) != value => {
                Err(error!(Corrupt, "{key} is {value:?}, which is not a count"))
            }
            value => Ok(value.map(|value| value as usize)),
        };
        let bits = count("bbp")?.or(count("bpp")?);
        let size = match (count("width"), count("height")) {
            (Ok(Some(width)), Ok(Some(height))) => [width, height],
            _ if bits.is_none() => return Ok(None),
            (width, height) => {
                return width.and(height).and(Err(error!(Corrupt, "it needs both a width and a height")));
            }
        };
        let scale = match (number("low_metres")?, number("high_metres")?) {
            (Some(low), Some(high)) => Some(HeightmapScale::range(low, high)),
            (None, None) => None,
            _ => return Err(error!(Corrupt, "it needs both low_metres and high_metres, or neither")),
        };
        let spacing_metres = number("spacing_metres")?;
        ensure!(spacing_metres.is_none_or(|metres| metres > 0.0), Corrupt, "spacing_metres must be above 0");
        Ok(Some(Self { size, bits, scale, spacing_metres }))
    }
}

fn field<'a>(object: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    object.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

fn read_object(place: &Path, raw: &Path) -> Result<Option<Map<String, Value>>> {
    if !place.is_file() {
        return Ok(None);
    }
    let text = read_header_text(place)?;
    ensure!(!text.trim().is_empty(), Corrupt, "it is empty: write it again, or remove it");
    let object: Map<String, Value> = match serde_json::from_str(&text) {
        Ok(object) => object,
        Err(cause) if ["bbp", "bpp"].iter().any(|key| text.to_ascii_lowercase().contains(key)) => {
            return Err(error!(Corrupt, "it is not a JSON object: {cause}"));
        }
        Err(_) => return Ok(None),
    };
    let named = field(&object, "extension").and_then(Value::as_str);
    let mut owners =
        RAW_EXTENSIONS.into_iter().filter(|extension| named.is_none_or(|named| named == *extension));
    let owner = owners.find(|extension| sibling(raw, extension).is_some());
    let is_shared = place.file_stem() == raw.file_stem();
    Ok((!is_shared || owner.is_none_or(|owner| owner == extension_of(raw))).then_some(object))
}

/// Replaces the 16-bit raw file at `raw` by what `write` writes, and its sidecar with it. A failure leaves both.
pub(super) fn replace_with_sidecar(
    raw: &Path,
    [width, height]: [u32; 2],
    scale: &HeightmapScale,
    spacing_metres: f64,
    write: impl FnOnce(&mut BufWriter<&mut File>) -> Result<()>,
) -> Result<()> {
    let (place, mut object) = place_to_write(raw)?;
    for (key, value) in [
        ("width", json!(width)),
        ("height", json!(height)),
        ("bbp", json!(16)),
        ("extension", json!(extension_of(raw))),
        ("low_metres", json!(scale.low_metres)),
        ("high_metres", json!(scale.high_metres)),
        ("spacing_metres", json!(spacing_metres)),
    ] {
        object.retain(|name, _| !name.trim().eq_ignore_ascii_case(key));
        object.insert(key.into(), value);
    }
    let old = place.exists().then(|| read_file(&place)).transpose()?;
    let mut is_in_place = false;
    let outcome = replace(raw, |out| {
        write(out)?;
        // With the samples on disk first, only their rename is left once the sidecar is in place.
        out.flush().and_then(|()| sync_data(out.get_ref())).map_err(failed_to("write", raw))?;
        write_file(&place, &[format!("{:#}\n", Value::Object(object)).as_bytes()])?;
        is_in_place = true;
        Ok(())
    });
    if outcome.is_err() && is_in_place {
        match old {
            Some(old) => write_file(&place, &[&old])?,
            None => std::fs::remove_file(&place).map_err(failed_to("remove", &place))?,
        }
    }
    outcome
}

/// The file's present sidecar, whose other keys are kept, or else a free name. Any other `.json` is left alone.
fn place_to_write(raw: &Path) -> Result<(PathBuf, Map<String, Value>)> {
    let [long, short] = places(raw);
    for place in [&long, &short] {
        let is_sidecar = |object: &Map<String, Value>| {
            ["width", "height"].iter().all(|key| field(object, key).is_some())
                && ["bbp", "bpp"].iter().any(|key| field(object, key).is_some())
        };
        if let Some(object) = read_object(place, raw).ok().flatten().filter(is_sidecar) {
            return Ok((place.clone(), object));
        }
    }
    let free =
        [&short, &long].into_iter().find(|place| place.symlink_metadata().is_err()).ok_or_else(|| {
            error!(
                Io,
                "cannot describe {}: {} and {} hold something else",
                raw.display(),
                short.display(),
                long.display()
            )
        })?;
    Ok((free.clone(), Map::new()))
}
