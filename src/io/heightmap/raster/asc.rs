//! ESRI's ASCII grid: keywords and their values, then every height from the north-west. Line breaks mean nothing.

use std::io::{BufRead, BufReader, Read};

use super::text::{Keywords, as_utf8, number};
use super::{Input, RasterFile, RasterHeader, Rows, SampleType, Source, damaged, read_failed};
use crate::io::heightmap::{HeightmapFormat, HeightmapNoData, HeightmapScale};
use crate::support::error::{Result, ensure, error};

const KEYWORDS: [&str; 15] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "xllcentre",
    "yllcentre",
    "cellsize",
    "dx",
    "dy",
    "xdim",
    "ydim",
    "nodata_value",
    "nodata",
];
/// The format's nodata value, for a header that names none.
const DEFAULT_NO_DATA: f64 = -9999.0;
/// Enough for the greatest float, printed in full.
const MAX_WORD_BYTES: usize = 400;

/// Whether a file of any name is such a grid.
pub(super) fn is_start_of_one(start: &[u8]) -> bool {
    let mut words = Words::new(&start[..start.len().min(256)]);
    words.advance().is_ok()
        && ["ncols", "nrows"].iter().any(|first| words.word.eq_ignore_ascii_case(first.as_bytes()))
}

pub(super) fn open(input: Input, file_bytes: u64, source: &Source) -> Result<RasterFile> {
    let mut words = Words::new(input);
    let keywords = read_keywords(&mut words)?;
    let size = keywords.size(["ncols", "nrows"])?;
    let mut header = RasterHeader::new(HeightmapFormat::Asc, size, 1, SampleType::Float(64));
    header.check_size(source.max_samples, file_bytes)?;
    keywords.place(&mut header)?;
    header.no_data = keywords.number(&["nodata_value", "nodata"])?;
    header.scale = Some(HeightmapScale::units(1.0, 0.0));

    // Left out of the header, so that the other usual marks still count.
    let has_default_voids = header.no_data.is_none()
        && source.import.is_none_or(|options| options.no_data == HeightmapNoData::FromFile);
    Ok(RasterFile { header, decode: Box::new(move |rows| decode(words, has_default_voids, rows)) })
}

/// Leaves `words` at the first height.
fn read_keywords(words: &mut Words<'_>) -> Result<Keywords> {
    let mut keywords = Keywords::default();
    while words.advance()? && number(&words.text()).is_none() {
        let (keyword, line) = (words.text().to_ascii_lowercase(), words.line);
        // A misspelt nodata keyword, if skipped, would turn voids into pits.
        ensure!(
            KEYWORDS.contains(&keyword.as_str()),
            Corrupt,
            "line {line} has {keyword:.40?}, which is neither a number nor a keyword of an ESRI ASCII grid"
        );
        ensure!(words.advance()? && words.line == line, Corrupt, "line {line} gives {keyword} no value");
        words.number()?;
        keywords.insert(&keyword, &words.text())?;
    }
    Ok(keywords)
}

fn decode(mut words: Words<'_>, has_default_voids: bool, rows: &mut Rows<'_>) -> Result<()> {
    let RasterHeader { width, height, no_data, .. } = *rows.header;
    let mut row = vec![[0; 8]; width];
    for y in 0..height {
        for (x, stored) in row.iter_mut().enumerate() {
            if words.word.is_empty() {
                let found = y * width + x;
                return Err(damaged(format_args!(
                    "it has {found} heights, too few for its {width} x {height}"
                )));
            }
            let value = match (words.number()?, no_data) {
                // Tools print the same 32-bit mark with more digits in the header than in the rows.
                (value, Some(mark)) if value as f32 == mark as f32 => mark,
                (DEFAULT_NO_DATA, _) if has_default_voids => f64::NAN,
                (value, _) => value,
            };
            *stored = value.to_le_bytes();
            words.advance()?;
        }
        rows.push(row.as_flattened())?;
    }
    ensure!(
        words.word.is_empty(),
        Corrupt,
        "line {} has {:.40?} after the last of its {width} x {height} heights: check ncols and nrows",
        words.line,
        words.text()
    );
    Ok(())
}

/// Splits text into words, and skips comments from `#` to the end of a line.
struct Words<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    /// Empty at the end of the text.
    word: Vec<u8>,
    /// The word's line, from 1.
    line: u64,
    after_return: bool,
    /// The first line with a decimal point, and the first with a decimal comma.
    decimal_lines: [Option<u64>; 2],
}

impl<'a> Words<'a> {
    fn new(input: impl Read + 'a) -> Self {
        let input = BufReader::with_capacity(1 << 16, Box::new(as_utf8(input)) as Box<dyn Read>);
        Self { input, word: Vec::new(), line: 1, after_return: false, decimal_lines: [None; 2] }
    }

    /// Moves to the next word, and says whether there is one.
    fn advance(&mut self) -> Result<bool> {
        let is_gap = |byte: u8| byte <= b' ' || matches!(byte, b';' | b'=' | b':' | b'"');
        let mut in_comment = false;
        self.word.clear();
        loop {
            let bytes = self.input.fill_buf().map_err(read_failed)?;
            let mut used = 0;
            while self.word.is_empty() && used < bytes.len() {
                match bytes[used] {
                    byte @ (b'\r' | b'\n') => {
                        self.line += u64::from(byte == b'\r' || !self.after_return);
                        in_comment = false;
                    }
                    b'#' => in_comment = true,
                    byte if in_comment || is_gap(byte) => {}
                    _ => break,
                }
                self.after_return = bytes[used] == b'\r';
                used += 1;
            }
            let rest = &bytes[used..];
            let end = rest.iter().position(|&byte| is_gap(byte));
            let part = &rest[..end.unwrap_or(rest.len())];
            self.word.extend_from_slice(part);
            self.after_return &= part.is_empty();
            let (is_whole, used) = (end.is_some() || bytes.is_empty(), used + part.len());
            self.input.consume(used);
            ensure!(
                self.word.len() <= MAX_WORD_BYTES,
                Corrupt,
                "line {} has {:.40?} and more with no space: heights are separated by spaces",
                self.line,
                self.text()
            );
            if is_whole {
                let is_at_end = self.word.is_empty();
                // A spreadsheet ends short lines with commas.
                while self.word.pop_if(|byte| *byte == b',').is_some() {}
                if is_at_end || !self.word.is_empty() {
                    return Ok(!is_at_end);
                }
            }
        }
    }

    fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.word)
    }

    fn number(&mut self) -> Result<f64> {
        let Some(value) = str::from_utf8(&self.word).ok().and_then(number) else {
            let advice =
                if self.word.contains(&b',') { ": separate heights by spaces, not commas" } else { "" };
            return Err(error!(Corrupt, "line {} has {:.40?}, not a number{advice}", self.line, self.text()));
        };
        if let Some(&mark) = self.word.iter().find(|&&byte| byte == b'.' || byte == b',') {
            self.decimal_lines[usize::from(mark == b',')].get_or_insert(self.line);
        }
        if let [Some(point), Some(comma)] = self.decimal_lines {
            return Err(error!(
                Corrupt,
                "line {point} has a decimal point and line {comma} a comma, which may group thousands: \
                 write every number with a point"
            ));
        }
        Ok(value)
    }
}
