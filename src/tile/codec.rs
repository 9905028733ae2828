//! The one codec for tiles: undo history, saves, packs and patches all use it. `docs/formats.md` has the layout.
//!
//! A Lorenzo predictor takes each post from the plane through its west, south and south-west neighbours. The residual
//! is bit-packed in blocks. Ground comes to about 1.3 bytes a post, and flat ground to almost nothing.

use bitpacking::{BitPacker, BitPacker4x};
use fearless_simd::prelude::*;

use super::Posts;
use super::layout::{CELLS, EAST, SIDE, post_index};
use crate::support::byte_io::Reader;
use crate::support::error::{Result, ensure};
use crate::support::simd::vectorized;

const BLOCK: usize = BitPacker4x::BLOCK_LEN;
const BLOCKS: usize = CELLS / BLOCK + 1;

/// One residual for each cell's north-east post, then a half-full block for the first row and column.
type Residuals = [u32; BLOCKS * BLOCK];

/// In place of the first block's width: a 16-bit step follows, which every residual has been divided by.
const HAS_STEP: u8 = u8::MAX;

/// The bytes that a block keeps. The packer fills four lanes in step, so a half-full block is a prefix.
fn block_bytes(block: usize, bits: u8) -> usize {
    16 * usize::from(if block == BLOCKS - 1 { bits.div_ceil(2) } else { bits })
}

#[inline(always)]
fn zigzag(value: i32) -> u32 {
    (value << 1 ^ value >> 31) as u32
}

#[inline(always)]
fn unzigzag(value: u32) -> i32 {
    (value >> 1) as i32 ^ -((value & 1) as i32)
}

/// The index of the nth post of the first row, and of the first column.
const EDGES: [fn(usize) -> usize; 2] = [|n| post_index(n, 0), |n| post_index(0, n)];

#[inline(always)]
fn predict<S: Simd>(_: S, posts: &Posts, residuals: &mut Residuals) {
    let lorenzo = |north_east: usize, north: usize, east: usize, here: usize| {
        zigzag(
            posts[north_east].wrapping_sub(posts[north]).wrapping_sub(posts[east]).wrapping_add(posts[here]),
        )
    };
    for (cell, residual) in residuals[..CELLS].iter_mut().enumerate() {
        *residual = lorenzo(cell + SIDE + 1, cell + SIDE, cell + 1, cell);
    }
    for y in 0..SIDE {
        let last = y * SIDE + SIDE - 1;
        residuals[last] = lorenzo(EAST + y + 1, last + SIDE, EAST + y, last);
    }
    for (edge, residuals) in EDGES.iter().zip(residuals[CELLS..].chunks_exact_mut(SIDE)) {
        let mut last_rise = 0;
        for (n, residual) in residuals.iter_mut().enumerate() {
            let rise = posts[edge(n + 1)].wrapping_sub(posts[edge(n)]);
            *residual = zigzag(rise.wrapping_sub(last_rise));
            last_rise = rise;
        }
    }
}

/// The inclusive prefix sum of the lanes.
#[inline(always)]
fn running_sum<S: Simd>(mut lanes: S::i32s) -> S::i32s {
    lanes += lanes.shift_elements_right::<1>(0);
    lanes += lanes.shift_elements_right::<2>(0);
    lanes += lanes.shift_elements_right::<4>(0);
    lanes + lanes.shift_elements_right::<8>(0)
}

#[inline(always)]
fn restore<S: Simd>(simd: S, first: i32, residuals: &Residuals, posts: &mut Posts) {
    let (rows, _) = residuals.as_chunks::<SIDE>();
    let (first_row, first_column) = (&rows[SIDE], &rows[SIDE + 1]);
    // The rise from each post of the current row to the next. A row's residuals are how they differ from the last's.
    let (mut rises, mut rise) = ([0; SIDE], 0i32);
    for (slot, &residual) in rises.iter_mut().zip(first_row) {
        rise = rise.wrapping_add(unzigzag(residual));
        *slot = rise;
    }
    let (mut west, mut west_rise) = (first, 0i32);
    for y in 0..=SIDE {
        let mut start = S::i32s::splat(simd, west);
        for x in (0..SIDE).step_by(S::i32s::LEN) {
            let lanes = S::i32s::from_slice(simd, &rises[x..][..S::i32s::LEN]);
            let climbed = running_sum::<S>(lanes);
            (start + climbed - lanes).store_slice(&mut posts[y * SIDE + x..][..S::i32s::LEN]);
            start += S::i32s::splat(simd, climbed.as_slice()[S::i32s::LEN - 1]);
        }
        posts[EAST + y] = start.as_slice()[0];
        if y < SIDE {
            for (rise, &residual) in rises.iter_mut().zip(&rows[y]) {
                *rise = rise.wrapping_add(unzigzag(residual));
            }
            west_rise = west_rise.wrapping_add(unzigzag(first_column[y]));
            west = west.wrapping_add(west_rise);
        }
    }
}

/// The step that divides every residual, if there is one. Heights in whole metres have one of 1,000.
fn common_step(residuals: &Residuals) -> Option<u16> {
    let rows = residuals.chunks_exact(SIDE).filter(|row| row.iter().fold(0, |any, value| any | value) != 0);
    let mut step = 0;
    for &residual in rows.flatten().filter(|&&residual| residual != 0) {
        let mut other = unzigzag(residual).unsigned_abs();
        // Euclid's algorithm.
        while step != 0 {
            (other, step) = (step, other % step);
        }
        step = other;
        if step == 1 {
            return None;
        }
    }
    step.try_into().ok().filter(|&step| step != 0)
}

#[inline(always)]
fn rescale<S: Simd>(_: S, residuals: &mut Residuals, scale: impl Fn(i32) -> i32) {
    residuals.iter_mut().for_each(|residual| *residual = zigzag(scale(unzigzag(*residual))));
}

/// The bits that each block's largest residual takes.
#[inline(always)]
fn widths<S: Simd>(simd: S, residuals: &Residuals) -> [u8; BLOCKS] {
    let mut widths = [0; BLOCKS];
    for (width, block) in widths.iter_mut().zip(residuals.as_chunks::<BLOCK>().0) {
        let mut largest = S::u32s::splat(simd, 0);
        for lanes in block.chunks_exact(S::u32s::LEN) {
            largest = largest.max(S::u32s::from_slice(simd, lanes));
        }
        *width = (u32::BITS - largest.reduce_max().leading_zeros()) as u8;
    }
    widths
}

/// Appends any 33 x 33 values, without loss.
pub(crate) fn pack_posts(posts: &Posts, out: &mut Vec<u8>) {
    pack_with_step(posts, |_| None, out);
}

/// The same for a base, which is worth searching for a step. A brush leaves none.
pub(crate) fn pack_authored_posts(posts: &Posts, out: &mut Vec<u8>) {
    pack_with_step(posts, common_step, out);
}

fn pack_with_step(posts: &Posts, step_of: impl Fn(&Residuals) -> Option<u16>, out: &mut Vec<u8>) {
    let (packer, mut residuals) = (BitPacker4x::new(), [0; BLOCKS * BLOCK]);
    vectorized!(predict(posts, &mut residuals));
    out.extend(posts[0].to_le_bytes());
    if let Some(step) = step_of(&residuals) {
        out.push(HAS_STEP);
        out.extend(step.to_le_bytes());
        // Exact, since the step divides each value, and unlike an integer division it runs on vectors.
        let divide = |value| (f64::from(value) / f64::from(step)) as i32;
        vectorized!(rescale(&mut residuals, divide));
    }
    let widths = vectorized!(widths(&residuals));
    for (index, (block, bits)) in residuals.chunks_exact(BLOCK).zip(widths).enumerate() {
        out.push(bits);
        let start = out.len();
        out.resize(start + BitPacker4x::compressed_block_size(bits), 0);
        packer.compress(block, &mut out[start..], bits);
        out.truncate(start + block_bytes(index, bits));
    }
}

pub(crate) fn unpack_posts(reader: &mut Reader<'_>, posts: &mut Posts) -> Result<()> {
    let (packer, mut residuals) = (BitPacker4x::new(), [0; BLOCKS * BLOCK]);
    let (first, mut bits): (i32, u8) = (reader.read()?, reader.read()?);
    let step = (bits == HAS_STEP).then(|| reader.read::<u16>()).transpose()?;
    for (index, block) in residuals.chunks_exact_mut(BLOCK).enumerate() {
        if index > 0 || step.is_some() {
            bits = reader.read()?;
        }
        ensure!(bits <= 32, Corrupt, "a tile's block claims {bits} bits a value");
        let bytes = reader.take(block_bytes(index, bits))?;
        if index == BLOCKS - 1 {
            let mut padded = [0; 4 * BLOCK];
            padded[..bytes.len()].copy_from_slice(bytes);
            packer.decompress(&padded, block, bits);
        } else {
            packer.decompress(bytes, block, bits);
        }
    }
    if let Some(step) = step {
        vectorized!(rescale(&mut residuals, |value| value.wrapping_mul(step.into())));
    }
    vectorized!(restore(first, &residuals, posts));
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tile::layout::POSTS;

    proptest! {
        #[test]
        fn any_values_come_back_and_no_shorter_run_of_bytes_decodes(
            noise in prop::collection::vec(any::<i32>(), POSTS), shift in 0..32u32, cut: prop::sample::Index,
            step in prop_oneof![Just(1), 2..70_000, Just(i32::MIN)],
        ) {
            let posts: Posts = std::array::from_fn(|index| (noise[index] >> shift).wrapping_mul(step));
            let (mut bytes, mut back) = (Vec::new(), [0; POSTS]);
            pack_authored_posts(&posts, &mut bytes);
            let mut reader = Reader::new(&bytes);
            unpack_posts(&mut reader, &mut back).unwrap();
            prop_assert!(back == posts && reader.is_empty());
            prop_assert!(unpack_posts(&mut Reader::new(&bytes[..cut.index(bytes.len())]), &mut back).is_err());
        }
    }

    #[test]
    fn heights_in_whole_metres_cost_no_bits_for_their_millimetres() {
        let size = |step: i32| {
            let mut bytes = Vec::new();
            pack_authored_posts(&std::array::from_fn(|index| (index * index % 23) as i32 * step), &mut bytes);
            bytes.len()
        };
        assert_eq!(size(1000), size(1) + 3);
    }

    #[test]
    fn flat_ground_takes_thirteen_bytes() {
        let mut bytes = Vec::new();
        pack_posts(&[123_456; POSTS], &mut bytes);
        assert_eq!(bytes.len(), 13);
    }
}
