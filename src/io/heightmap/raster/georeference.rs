//! The world file and the `.prj` beside a raster of any format.

use std::path::{Path, PathBuf};

use super::placement::{GeoTransform, MapUnits, Stated};
use super::{RasterHeader, extension_of, prj, read_header_text, sibling, text};
use crate::support::error::{Result, error};

/// Fills in what the raster at `path` does not say for itself.
pub(in crate::io::heightmap) fn read_georeference(path: &Path, header: &mut RasterHeader) -> Result<()> {
    let path = header.tiles.as_ref().map_or(path, |tiles| &tiles.first);
    let unpacked = path.with_extension("");
    let path = if matches!(extension_of(path).as_str(), "gz" | "zip") { &unpacked } else { path };
    if header.transform.is_none()
        && let Some((file, text)) = read_first(path, &world_extensions(&extension_of(path)))?
    {
        let advice = "mend it or remove it";
        let unreadable = || error!(Corrupt, "its world file {} is not six numbers: {advice}", file.display());
        header.transform = Some(parse_world_file(&text).ok_or_else(unreadable)?);
    }
    let mut reference = header.map_units.reference();
    if header.transform.is_some()
        && !matches!(reference.across, Stated::Known(_))
        && let Some((file, text)) = read_first(path, &["prj".into()])?
    {
        match prj::parse(&text) {
            Some(beside) => reference.complete_from(beside),
            None => reference.across = Stated::Unknown(format!("the one in {}", file.display())),
        }
        header.map_units = MapUnits::Described(Box::new(reference));
    }
    Ok(())
}

/// For `tif`: `tfw`, `tifw` and `wld`.
fn world_extensions(extension: &str) -> Vec<String> {
    let mut letters = extension.chars();
    let short = letters.next().zip(letters.next_back()).map(|(first, last)| format!("{first}{last}w"));
    short.into_iter().chain([format!("{extension}w"), "wld".into()]).collect()
}

fn read_first(path: &Path, extensions: &[String]) -> Result<Option<(PathBuf, String)>> {
    let file = extensions.iter().find_map(|extension| sibling(path, extension));
    file.map(|file| read_header_text(&file).map(|text| (file, text))).transpose()
}

/// The two steps, then the centre of the first sample. Some locales write a decimal comma.
fn parse_world_file(text: &str) -> Option<GeoTransform> {
    let number = |word| text::number(word).filter(|number| number.is_finite());
    let numbers: Vec<f64> = text.split_whitespace().take(6).map(number).collect::<Option<_>>()?;
    let &[column_step, row_step, centre] = numbers.as_chunks().0 else { return None };
    Some(GeoTransform { corner: centre, column_step, row_step }.starting_at([-0.5; 2]))
}
