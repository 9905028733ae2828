//! A patch's vertices.

use fearless_simd::Simd;

use super::patch::{GroundPatch, PATCH_SIDE};
use super::surface::Bytes;
use crate::grid::PAINT_LAYERS;
use crate::query::{FAR_TILE_POSTS, HostFrame, HostUp, Snapshot};
use crate::support::error::Result;
use crate::support::simd::vectorized;
use crate::support::strided::Strided;

const ROW: usize = PATCH_SIDE as usize;
const LAST: usize = ROW - 1;
/// Heights come with a border of one post.
const BORDERED: usize = FAR_TILE_POSTS as usize;
/// A row of working values, in whole vectors.
const WIDE: usize = 40;
/// The side of the next level's posts under a patch, with their border.
const HALVED: usize = LAST / 2 + 3;

/// Where each attribute goes, as 33 rows of 33. Reals are `f32` or `f64`, which the size of a value tells.
#[derive(Default)]
pub struct PatchAttributes<'a> {
    /// Three reals.
    pub positions: Option<Strided<'a>>,
    /// One real: the position's height alone.
    pub heights: Option<Strided<'a>>,
    /// Three reals.
    pub normals: Option<Strided<'a>>,
    /// Four bytes.
    pub normals_rgba: Option<Strided<'a>>,
    /// Two reals: how far up the next level's surface is, and which side the vertex is on.
    pub morphs: Option<Strided<'a>>,
    /// Three reals: the next level's normal.
    pub morph_normals: Option<Strided<'a>>,
    /// 4, 8, 12 or 16 bytes.
    pub paint: Option<Strided<'a>>,
    /// One byte.
    pub classes: Option<Strided<'a>>,
    /// One byte.
    pub loose: Option<Strided<'a>>,
}

#[inline(always)]
pub(super) fn write_reals<const N: usize>(
    out: &Strided<'_>,
    row: usize,
    count: usize,
    value: impl Fn(usize) -> [f32; N],
) where
    [f32; N]: bytemuck::NoUninit,
    [f64; N]: bytemuck::NoUninit,
{
    if out.size() == size_of::<[f32; N]>() {
        out.write_row(row, count, value);
    } else {
        write_doubles(out, row, count, &value);
    }
}

#[inline(never)]
fn write_doubles<const N: usize>(
    out: &Strided<'_>,
    row: usize,
    count: usize,
    value: &dyn Fn(usize) -> [f32; N],
) where
    [f64; N]: bytemuck::NoUninit,
{
    out.write_row(row, count, |column| value(column).map(f64::from));
}

/// Takes posts to a host's frame, with the same bits as `triangles_in` gives them.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    corner: [f64; 3],
    spacing: f64,
    scales: [f64; 3],
    is_y_up: bool,
}

impl Placing {
    pub fn new(snapshot: &Snapshot, frame: &HostFrame) -> Self {
        let (grid, units) = (snapshot.ground.frame(), frame.units_per_metre);
        Self {
            corner: [
                grid.in_metres(0, 0.0) - frame.origin.x,
                grid.in_metres(1, 0.0) - frame.origin.y,
                -frame.origin.z,
            ],
            spacing: grid.spacing_mm / 1000.0,
            scales: [units, units * frame.y_sign(), units],
            is_y_up: frame.up == HostUp::Y,
        }
    }

    #[inline(always)]
    pub fn along(&self, axis: usize, post: u32) -> f32 {
        ((f64::from(post as i32) * self.spacing + self.corner[axis]) * self.scales[axis]) as f32
    }

    #[inline(always)]
    pub fn up(&self, height_mm: i32) -> f32 {
        ((f64::from(height_mm) * 0.001 + self.corner[2]) * self.scales[2]) as f32
    }

    /// What belongs to the ground's X, Y and Z, in the order of the host's axes.
    #[inline(always)]
    pub fn in_order<T>(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self.is_y_up { [x, z, y] } else { [x, y, z] }
    }
}

/// Smooth normals by central differences, for a square of heights with a border.
struct Normals<'a> {
    heights: &'a [i32],
    side: usize,
    /// One over the millimetres between the posts on each side of a column, and of a row.
    per_run: [[f32; WIDE]; 2],
}

impl<'a> Normals<'a> {
    #[inline(always)]
    fn new<const N: usize>(heights: &'a [i32], posts: [[u32; N]; 2], placing: &Placing) -> Self {
        let mut per_run = [[0.0; WIDE]; 2];
        for axis in 0..2 {
            let per_cell = (placing.scales[axis].signum() / (placing.spacing * 1000.0)) as f32;
            (0..N - 2).for_each(|nth| {
                per_run[axis][nth] = per_cell / (posts[axis][nth + 2] - posts[axis][nth]).max(1) as i32 as f32
            });
        }
        Self { heights, side: N, per_run }
    }

    /// X, Y and Z of a row's normals.
    #[inline(always)]
    fn row(&self, y: usize) -> [[f32; WIDE]; 3] {
        let line = |x: usize, y: usize| &self.heights[y * self.side + x..][..WIDE];
        let (west, east, south, north) = (line(0, y + 1), line(2, y + 1), line(1, y), line(1, y + 2));
        let mut out = [[0.0; WIDE]; 3];
        for x in 0..WIDE {
            let (fall_x, fall_y) = (
                (west[x] - east[x]) as f32 * self.per_run[0][x],
                (south[x] - north[x]) as f32 * self.per_run[1][y],
            );
            let scale = 1.0 / (fall_x * fall_x + fall_y * fall_y + 1.0).sqrt();
            (out[0][x], out[1][x], out[2][x]) = (fall_x * scale, fall_y * scale, scale);
        }
        out
    }
}

impl Snapshot {
    /// Writes the attributes that have somewhere to go.
    pub fn patch_vertices(
        &self,
        frame: &HostFrame,
        patch: &GroundPatch,
        out: &PatchAttributes<'_>,
    ) -> Result<()> {
        frame.validate()?;
        patch.validate(self)?;
        let placing = Placing::new(self, frame);
        if [&out.positions, &out.heights, &out.normals, &out.normals_rgba, &out.morphs]
            .iter()
            .any(|out| out.is_some())
        {
            let mut heights = [0; BORDERED * BORDERED + WIDE];
            let (bordered, _) = heights.split_first_chunk_mut().expect("it is longer");
            self.copy_far_tile(patch.level.into(), patch.tile, bordered)?;
            vectorized!(write_shape(&heights, patch.posts(&self.grid, 1), patch, &placing, out));
        }
        if let Some(out) = &out.morph_normals {
            self.write_morph_normals(patch, &placing, out);
        }
        if let Some(out) = &out.paint {
            match out.size() {
                4 => self.write_paint::<4>(patch, out),
                8 => self.write_paint::<8>(patch, out),
                12 => self.write_paint::<12>(patch, out),
                _ => self.write_paint::<{ PAINT_LAYERS as usize }>(patch, out),
            }
        }
        let write_bytes =
            |out: &Strided<'_>, bytes: Bytes| (0..ROW).for_each(|y| out.write_row(y, ROW, |x| bytes[y][x]));
        if let Some(out) = &out.classes {
            write_bytes(out, self.patch_classes(patch));
        }
        if let Some(out) = &out.loose {
            write_bytes(out, self.patch_loose(patch));
        }
        Ok(())
    }

    fn write_paint<const N: usize>(&self, patch: &GroundPatch, out: &Strided<'_>)
    where
        [u8; N]: bytemuck::NoUninit,
    {
        let mut layers = [[[0; ROW]; ROW]; N];
        self.patch_paint(patch, &mut layers);
        let mut texels = [[0; N]; ROW * ROW];
        // As words, which the compiler interleaves in vectors.
        for (group, four) in layers.as_chunks::<4>().0.iter().enumerate() {
            for (vertex, texel) in texels.iter_mut().enumerate() {
                let weight = |layer: usize| u32::from(four[layer].as_flattened()[vertex]) << (8 * layer);
                texel.as_chunks_mut().0[group] =
                    (weight(0) | weight(1) | weight(2) | weight(3)).to_le_bytes();
            }
        }
        texels.as_chunks::<ROW>().0.iter().enumerate().for_each(|(y, row)| out.write_row(y, ROW, |x| row[x]));
    }

    fn write_morph_normals(&self, patch: &GroundPatch, placing: &Placing, out: &Strided<'_>) {
        let posts = patch
            .posts::<{ 2 * HALVED }>(&self.grid, 2)
            .map(|posts| std::array::from_fn::<_, HALVED, _>(|nth| posts[2 * nth]));
        let mut heights = [0; HALVED * HALVED + WIDE];
        self.ground.gather_heights(&self.grid, posts, &mut heights[..HALVED * HALVED]);
        let normals = Normals::new(&heights, posts, placing);
        for y in 0..ROW {
            let [before, after] = [y / 2, y.div_ceil(2)].map(|y| placing.in_order(normals.row(y)));
            write_reals(out, y, ROW, |x| {
                [0, 1, 2].map(|axis| before[axis][x / 2].midpoint(after[axis][x.div_ceil(2)]))
            });
        }
    }
}

#[inline(always)]
fn write_shape<S: Simd>(
    _: S,
    heights: &[i32; BORDERED * BORDERED + WIDE],
    posts: [[u32; BORDERED]; 2],
    patch: &GroundPatch,
    placing: &Placing,
    out: &PatchAttributes<'_>,
) {
    let line = |x: usize, y: usize| -> &[i32; WIDE] {
        heights[y * BORDERED + x..].first_chunk().expect("there is room past the end")
    };
    let columns: [f32; ROW] = std::array::from_fn(|x| placing.along(0, posts[0][x + 1]));
    let normals = Normals::new(heights, posts, placing);
    // A vertex that the next level lacks is midway between two that it has, unless the map's rim cuts that cell short.
    let is_odd = |axis: usize, nth: usize| {
        nth % 2 == 1 && nth < LAST && posts[axis][nth + 2] - posts[axis][nth] == 2 << patch.level
    };
    let is_even = |axis: usize, nth: usize| {
        nth.is_multiple_of(2) || (nth < ROW && posts[axis][nth + 1] == posts[axis][nth + 2])
    };
    let half_mm = (placing.scales[2] * 0.0005) as f32;
    let odd: [f32; WIDE] = std::array::from_fn(|x| if is_odd(0, x) { half_mm } else { 0.0 });
    let even: [f32; WIDE] = std::array::from_fn(|x| if is_even(0, x) { half_mm } else { 0.0 });
    for y in 0..ROW {
        let own = line(1, y + 1);
        let ups: [f32; WIDE] = std::array::from_fn(|x| placing.up(own[x]));
        if let Some(out) = &out.positions {
            let row = [placing.along(1, posts[1][y + 1]); WIDE];
            let [_, second, third] = placing.in_order([&row, &row, &ups]);
            write_reals(out, y, ROW, |x| [columns[x], second[x], third[x]]);
        }
        if let Some(out) = &out.heights {
            write_reals(out, y, ROW, |x| [ups[x]]);
        }
        if out.normals.is_some() || out.normals_rgba.is_some() {
            let [a, b, c] = &normals.row(y);
            let [a, b, c] = placing.in_order([a, b, c]);
            if let Some(out) = &out.normals {
                write_reals(out, y, ROW, |x| [a[x], b[x], c[x]]);
            }
            if let Some(out) = &out.normals_rgba {
                let byte = |part: f32| (part * 127.5 + 127.5 + (1 << 23) as f32).to_bits() & 0xFF;
                out.write_row(y, ROW, |x| byte(a[x]) | byte(b[x]) << 8 | byte(c[x]) << 16 | 0xFF << 24);
            }
        }
        if let Some(out) = &out.morphs {
            let (step, scale) =
                (usize::from(is_odd(1, y)), f32::from(u8::from(is_odd(1, y) || is_even(1, y))));
            let (below, above) = (line(1, y + 1 - step), line(1, y + 1 + step));
            let (before, after) = (line(0, y + 1 - step), line(2, y + 1 + step));
            let rises: [f32; WIDE] = std::array::from_fn(|x| {
                scale
                    * ((below[x] + above[x] - 2 * own[x]) as f32 * even[x]
                        + (before[x] + after[x] - 2 * own[x]) as f32 * odd[x])
            });
            let mut sides = [if y == 0 {
                3.0
            } else if y == LAST {
                4.0
            } else {
                0.0
            }; WIDE];
            (sides[0], sides[LAST]) = (1.0, 2.0);
            write_reals(out, y, ROW, |x| [rises[x], sides[x]]);
        }
    }
}
