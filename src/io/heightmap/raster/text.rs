//! Text as editors save it, and the keywords that ESRI's and ENVI's headers are made of.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{GeoTransform, RasterHeader};
use crate::support::error::{Result, ensure, error};
use crate::support::fs::failed_to;

/// No header is this long, so only this much of an unrelated file is read.
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// UTF-8 without its byte order mark, from UTF-8 or UTF-16.
pub(super) fn as_utf8(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

pub(in crate::io::heightmap) fn read_header_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| as_utf8(file).take(MAX_HEADER_BYTES).read_to_end(&mut bytes))
        .map_err(failed_to("read", path))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The file that has the name of `path` with `extension` in place of its own, in lower or upper case.
pub(in crate::io::heightmap) fn sibling(path: &Path, extension: &str) -> Option<PathBuf> {
    let cases = [extension.to_ascii_lowercase(), extension.to_ascii_uppercase()];
    cases.into_iter().map(|extension| path.with_extension(extension)).find(|path| path.is_file())
}

/// A number with a decimal point, or with the decimal comma that ArcGIS writes in much of the world.
pub(super) fn number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| {
        let (whole, fraction) = word.split_once(',').filter(|(_, fraction)| !fraction.is_empty())?;
        format!("{whole}.{fraction}").parse().ok()
    })
}

/// A header's values, by their keywords in lower case. Each getter takes a keyword's spellings, the usual one first.
#[derive(Default)]
pub(super) struct Keywords(BTreeMap<String, String>);

impl Keywords {
    pub fn insert(&mut self, keyword: &str, value: &str) -> Result<()> {
        let kept = self.0.entry(keyword.to_ascii_lowercase()).or_insert_with(|| value.to_owned());
        ensure!(kept == value, Corrupt, "{keyword} is given twice, as {kept:.40} and as {value:.40}");
        Ok(())
    }

    pub fn text(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.0.get(*name)).map(String::as_str)
    }

    pub fn number(&self, names: &[&str]) -> Result<Option<f64>> {
        let parse =
            |text| number(text).ok_or_else(|| error!(Corrupt, "{} is `{text:.40}`, not a number", names[0]));
        self.text(names).map(parse).transpose()
    }

    pub fn count(&self, names: &[&str]) -> Result<Option<usize>> {
        let Some(value) = self.number(names)? else { return Ok(None) };
        ensure!(f64::from(value as u32) == value, Corrupt, "{} is {value:?}, which is not a count", names[0]);
        Ok(Some(value as usize))
    }

    /// The width and height, which every header must give.
    pub fn size(&self, names: [&str; 2]) -> Result<[usize; 2]> {
        let side = |name| self.count(&[name])?.ok_or_else(|| error!(Corrupt, "the header gives no {name}"));
        Ok([side(names[0])?, side(names[1])?])
    }

    /// Gives `header` the cell size and the place, in any of ESRI's forms.
    pub fn place(&self, header: &mut RasterHeader) -> Result<()> {
        let steps = [self.number(&["dx", "xdim", "cellsize"])?, self.number(&["dy", "ydim", "cellsize"])?];
        let [dx, dy] = match steps {
            [Some(dx), Some(dy)] => [dx, dy],
            [None, None] => return Ok(()),
            _ => return Err(error!(Corrupt, "the header gives the cell size along only one axis")),
        };
        let usable = [dx, dy].iter().all(|step| step.is_normal() && *step > 0.0);
        ensure!(usable, Corrupt, "the cell size is {dx:?} x {dy:?}, but it must be above 0");

        let edge = |forms: &[(&[&str], f64)]| -> Result<Option<f64>> {
            let edges = forms.iter().map(|(names, to_edge)| Ok(self.number(names)?.map(|at| at + to_edge)));
            edges.filter_map(Result::transpose).next().transpose()
        };
        let tall = dy * header.height as f64;
        let west = edge(&[(&["xllcorner"], 0.0), (&["xllcenter", "xllcentre", "ulxmap"], -dx / 2.0)])?;
        let north = edge(&[
            (&["yllcorner"], tall),
            (&["yllcenter", "yllcentre"], tall - dy / 2.0),
            (&["ulymap"], dy / 2.0),
        ])?;
        if west.is_none() || north.is_none() {
            header
                .assumptions
                .push("The header gives no corner, so a missing coordinate was taken as 0.".into());
        }
        let corner = [west.unwrap_or(0.0), north.unwrap_or(tall)];
        ensure!(corner.iter().all(|at| at.is_finite()), Corrupt, "the corner is at {corner:?}");
        header.transform = Some(GeoTransform { corner, column_step: [dx, 0.0], row_step: [0.0, -dy] });
        Ok(())
    }
}
