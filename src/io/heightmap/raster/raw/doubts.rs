//! Tells from a raw file's samples that it is being read the wrong way.
//!
//! Roughness alone is never a doubt. Each test needs another reading under which the same bytes are plainly ground.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom};

use super::Layout;
use crate::io::heightmap::raster::{SampleType, read_failed};
use crate::support::error::Result;

/// A file is judged by a stretch from each of this many equal parts.
const PARTS: u64 = 32;
/// An oblong is looked for up to this many times as wide as the square, or as narrow.
const MAX_STRETCH: usize = 16;
/// Masks and test patterns have fewer levels than this, and jump about for their own reasons.
const MIN_LEVELS: usize = 32;

/// Samples from one place in the file.
struct Stretch {
    /// The index of the first.
    first: usize,
    bytes: Vec<u8>,
    /// How many of the bytes are in its own part. The others are only there to be compared with.
    own_bytes: usize,
}

/// What seems wrong with reading the file as `layout` says, and what to do about it.
pub(super) fn find(
    input: &mut (impl Read + Seek),
    layout: &Layout,
    big_endian: bool,
) -> Result<Option<String>> {
    let (sample, side) = (layout.header.sample, layout.header.width);
    let asks_order = layout.big_endian.is_none() && sample.bits() > 8;
    let asks_sign = !layout.is_sign_known && sample == SampleType::Unsigned(16);
    if !(asks_order || asks_sign || layout.is_size_guessed) {
        return Ok(None);
    }
    let stretches = read_stretches(input, layout)?;
    let own = || stretches.iter().map(|stretch| &stretch.bytes[..stretch.own_bytes]);
    let words = || -> Vec<Vec<u16>> {
        let value = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        own().map(|bytes| bytes.as_chunks().0.iter().map(|&word| value(word)).collect()).collect()
    };
    let words = if sample.bits() == 16 { words() } else { Vec::new() };

    if asks_order && (are_swapped(&words) || sample == SampleType::Float(32) && are_swapped_floats(own())) {
        return Ok(Some(byte_order_advice(big_endian)));
    }
    if asks_sign && wrap_at_zero(&words) {
        return Ok(Some(
            "its samples jump between 0 and 65535 but are smooth as signed numbers: \
             give its sample type as signed 16-bit"
                .into(),
        ));
    }
    let width =
        layout.is_size_guessed.then(|| likelier_width(&stretches, sample, big_endian, side)).flatten();
    Ok(width.map(|width| {
        format!(
            "it has the length of {side} x {side} samples, but its rows line up as {width} x {}: \
             give its width and height",
            side * side / width
        )
    }))
}

pub(super) fn byte_order_advice(big_endian: bool) -> String {
    let [usual, other] = if big_endian { ["big", "little"] } else { ["little", "big"] };
    format!("it is noise as {usual}-endian samples but smooth as {other}-endian: give its byte order")
}

/// The first rows of each part that are not flat, so that an island is found in any sea.
fn read_stretches(input: &mut (impl Read + Seek), layout: &Layout) -> Result<Vec<Stretch>> {
    let (header, sample_bytes) = (&layout.header, usize::from(layout.header.sample.bits() / 8));
    let (row_bytes, height) = (header.row_bytes(), header.height as u64);
    let (mut stretches, mut row) = (Vec::new(), vec![0; row_bytes]);
    let mut read_row = |y: u64, row: &mut [u8]| {
        let start = layout.skip_bytes + y * (row_bytes + layout.row_gap_bytes) as u64;
        input.seek(SeekFrom::Start(start)).and_then(|_| input.read_exact(row)).map_err(read_failed)
    };
    for part in 0..PARTS {
        let end = (part + 1) * height / PARTS;
        for y in part * height / PARTS..end {
            read_row(y, &mut row)?;
            if row[sample_bytes..] == row[..row_bytes - sample_bytes] {
                continue;
            }
            let mut bytes = row.clone();
            for next in y + 1..height.min(y + 2 + MAX_STRETCH as u64) {
                read_row(next, &mut row)?;
                bytes.extend_from_slice(&row);
            }
            let own_bytes = bytes.len().min((end - y) as usize * row_bytes);
            stretches.push(Stretch { first: y as usize * header.width, bytes, own_bytes });
            break;
        }
    }
    Ok(stretches)
}

/// Each two neighbours that differ.
fn steps(words: &[Vec<u16>]) -> impl Iterator<Item = [u16; 2]> {
    words
        .iter()
        .flat_map(|run| run.windows(2))
        .filter(|pair| pair[0] != pair[1])
        .map(|pair| [pair[0], pair[1]])
}

/// The distance between two samples, whichever of signed and unsigned makes it less.
fn apart([from, to]: [u16; 2]) -> u64 {
    (to.wrapping_sub(from) as i16).unsigned_abs().into()
}

fn has_many_levels(words: &[Vec<u16>]) -> bool {
    let mut levels = BTreeSet::new();
    steps(words).any(|[level, _]| levels.insert(level) && levels.len() >= MIN_LEVELS)
}

/// Whether 16-bit samples are far smoother with their bytes the other way round.
fn are_swapped(words: &[Vec<u16>]) -> bool {
    const MIN_STEPS: u64 = 256;
    const SMOOTHER_BY: u64 = 4;

    let [mut count, mut as_read, mut swapped, mut low_changes, mut carries] = [0; 5];
    for step in steps(words) {
        let other = apart(step.map(u16::swap_bytes));
        let low_changed = step[0] as u8 != step[1] as u8;
        count += 1;
        as_read += apart(step);
        swapped += other;
        low_changes += u64::from(low_changed);
        // Gentle ground, swapped, has small steps until the true low byte wraps and the true high byte moves by one.
        carries += u64::from(low_changed && other < 64 && step[0].abs_diff(step[1]) > 0x8000);
    }
    // Eight bits of data in the high byte are smoother as the low byte too, but then the other byte hardly changes.
    let uses_both_bytes = low_changes * 16 > count || (carries >= 4 && carries * 2 > low_changes);
    count >= MIN_STEPS && uses_both_bytes && as_read > SMOOTHER_BY * swapped && has_many_levels(words)
}

/// Whether many little-endian floats have a size that no height has, and next to none as big-endian floats.
fn are_swapped_floats<'a>(stretches: impl Iterator<Item = &'a [u8]>) -> bool {
    // From 1e30 up are the marks of voids.
    let is_odd =
        |value: f32| u64::from((value != 0.0 && value.abs() < 1e-20) || (1e9..1e30).contains(&value.abs()));
    let [mut count, mut as_read, mut swapped] = [0; 3];
    for &stored in stretches.flat_map(|bytes| bytes.as_chunks().0).filter(|stored| **stored != [0; 4]) {
        count += 1;
        as_read += is_odd(f32::from_le_bytes(stored));
        swapped += is_odd(f32::from_be_bytes(stored));
    }
    as_read * 4 > count && as_read > 16 * swapped
}

/// Whether ground passes gently through 0 into the top of the unsigned range, and hardly ever through its middle.
fn wrap_at_zero(words: &[Vec<u16>]) -> bool {
    const GENTLE: u64 = 2048;
    const VOID_MARK: u16 = -9999i16 as u16;

    let [mut through_zero, mut through_middle] = [0; 2];
    // A wall at white beside black also wraps, but has no level just below white.
    let mut has_depths = false;
    for step @ [from, to] in steps(words) {
        let (low, high) = (from.min(to), from.max(to));
        has_depths |= (0xf000..u16::MAX).contains(&high) || high == VOID_MARK;
        if low < 0x8000 && high >= 0x8000 {
            let wraps = high - low > 0x8000 && (apart(step) < GENTLE || high == VOID_MARK);
            through_zero += u64::from(wraps);
            through_middle += u64::from(u64::from(high - low) < GENTLE);
        }
    }
    has_depths && through_zero >= 4 && through_zero > 8 * through_middle && has_many_levels(words)
}

/// A width other than the square's at which each row plainly follows from the one before.
fn likelier_width(stretches: &[Stretch], sample: SampleType, big_endian: bool, side: usize) -> Option<usize> {
    const MIN_SIDE: usize = 32;
    /// About this many samples of each stretch are compared at each width.
    const PROBES: usize = 512;

    if side < MIN_SIDE {
        return None;
    }
    let sample_bytes = usize::from(sample.bits() / 8);
    // The mean difference between samples that are `lag` apart, from each of `columns` in the rows of the square.
    let mean_step = |lag: usize, columns: &dyn Fn(usize) -> Vec<usize>| {
        let (mut sum, mut count) = (0.0, 0.0);
        for stretch in stretches {
            let at = |index: usize| {
                let mut value = [0.0];
                sample.widen(
                    stretch.bytes.get(index * sample_bytes..(index + 1) * sample_bytes)?,
                    big_endian,
                    &mut value,
                );
                Some(value[0]).filter(|value| value.abs() < 1e30)
            };
            for step in
                columns(stretch.first).into_iter().filter_map(|index| Some(at(index + lag)? - at(index)?))
            {
                (sum, count) = (sum + step.abs(), count + 1.0);
            }
        }
        if count > 0.0 { sum / count } else { f64::NAN }
    };
    let across = |lag: usize, columns: std::ops::Range<usize>| {
        mean_step(lag, &|_| columns.clone().step_by((side / PROBES) | 1).collect())
    };
    // The step from the end of one row to the start of the next, where rows of `width` end and rows of `other` do not.
    let seam = |width: usize, other: usize| {
        mean_step(1, &|first| {
            let ends = ((first + 1).next_multiple_of(width)..first + (MAX_STRETCH + 2) * side).step_by(width);
            ends.filter(|end| !end.is_multiple_of(other)).map(|end| end - 1 - first).collect()
        })
    };
    let (along, down) = (across(1, 0..side - 1), across(side, 0..side));

    let widths = (side.div_ceil(MAX_STRETCH).max(8)..=side * MAX_STRETCH)
        .filter(|&width| width != side && (side * side).is_multiple_of(width));
    let fits = widths.filter_map(|width| {
        // In a true square these two sets of pairs are a different number of rows apart, and one of them is rough.
        let split = side - width % side;
        let step = across(width, 0..split).max(across(width, split..side));
        let is_smoother = step < 0.8 * down;
        let own_seam = if is_smoother { seam(width, side) } else { f64::NAN };
        let fits = if side.is_multiple_of(width) {
            own_seam > 3.0 * along || own_seam < 0.25 * along
        } else {
            // An oblong runs on smoothly where the square's rows would end.
            let is_ground = seam(width, usize::MAX) > 3.0 * along || down > 16.0 * along.max(step / 2.0);
            is_smoother
                && step < 0.5 * down
                && down > 3.0 * along
                && seam(side, width) < 3.0 * along
                && is_ground
        };
        fits.then_some((step, width))
    });
    fits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, width)| width)
}

/// Whether the 16-bit samples at the start of a file jump about as no ground does, yet are smooth when swapped.
///
/// Masks and `bKeepSamples` get this test alone. It must not grow stricter, or old saves would lose their base.
pub(super) fn starts_swapped(start: &[u8], big_endian: bool) -> bool {
    const MIN_SAMPLES: usize = 1024;
    /// A mean step between neighbours, of 65536. Random samples have 16384.
    const NOISE: usize = 2048;
    const SMOOTHER_BY: usize = 8;

    let samples = start.as_chunks::<2>().0;
    let roughness = |big_endian| {
        let value = if big_endian { i16::from_be_bytes } else { i16::from_le_bytes };
        let step = |pair: &[[u8; 2]]| usize::from(value(pair[0]).wrapping_sub(value(pair[1])).unsigned_abs());
        samples.windows(2).map(step).sum::<usize>()
    };
    // Eight bits of data in either byte are always smoother as the low byte, which proves nothing.
    let varies = |byte: usize| samples.iter().any(|sample| sample[byte] != samples[0][byte]);
    let as_read = roughness(big_endian);
    samples.len() >= MIN_SAMPLES
        && varies(0)
        && varies(1)
        && as_read > NOISE * samples.len()
        && as_read > SMOOTHER_BY * roughness(!big_endian)
}
