//! Works out from their samples how the tiles of a set meet, since no file says.

use super::RasterHeader;

/// Two lines are the same ground if they differ this many times less than neighbouring lines do.
const MARGIN: f64 = 4.0;
/// A seam along which this many samples are on a slope cannot match by chance.
const ENOUGH_SLOPES: usize = 256;

/// The outermost line of samples on one side of a tile, and the line inside it.
type Side = [Vec<f64>; 2];

#[derive(Default)]
pub(super) struct Edges {
    top: Side,
    bottom: Side,
    left: Side,
    right: Side,
}

impl Edges {
    pub fn add_row(&mut self, pixels: &[f64], channels: usize) {
        if let Some(line) = self.top.iter_mut().find(|line| line.is_empty()) {
            line.extend(pixels);
        }
        self.bottom.swap(0, 1);
        pixels.clone_into(&mut self.bottom[0]);
        self.left.iter_mut().zip(pixels.chunks(channels)).for_each(|(line, pixel)| line.extend(pixel));
        self.right.iter_mut().zip(pixels.rchunks(channels)).for_each(|(line, pixel)| line.extend(pixel));
    }
}

/// Sums of differences along some seams.
#[derive(Clone, Copy, Default)]
struct Mismatch {
    /// Between one tile's outermost line and the other's.
    across: f64,
    /// Between those lines and the ones inside them, on average.
    within: f64,
    slopes: usize,
}

impl Mismatch {
    fn is_continuous(&self) -> bool {
        self.slopes > 0 && self.across <= MARGIN * self.within
    }

    fn add(&mut self, one: &Side, other: &Side) {
        self.across += differences(&one[0], &other[0]).sum::<f64>();
        for [outer, inner] in [one, other] {
            self.within += differences(outer, inner).sum::<f64>() / 2.0;
        }
        self.slopes += differences(&one[0], &one[1]).count();
    }
}

/// Those that are not 0, with voids left out.
fn differences(one: &[f64], other: &[f64]) -> impl Iterator<Item = f64> {
    one.iter().zip(other).map(|(one, other)| (one - other).abs()).filter(|gap| *gap > 0.0 && *gap < 1e30)
}

#[derive(Default)]
pub(super) struct Seams {
    sideways: Mismatch,
    /// If each row of tiles lies below the one before it.
    downward: Mismatch,
    /// If it lies above.
    upward: Mismatch,
}

impl Seams {
    pub fn add(&mut self, tile: &Edges, left: Option<&Edges>, in_previous_row: Option<&Edges>) {
        if let Some(left) = left {
            self.sideways.add(&left.right, &tile.left);
        }
        if let Some(previous) = in_previous_row {
            self.downward.add(&previous.bottom, &tile.top);
            self.upward.add(&previous.top, &tile.bottom);
        }
    }

    pub fn is_settled(&self, has_rows: bool) -> bool {
        let slopes =
            if has_rows { self.downward.slopes.min(self.upward.slopes) } else { self.sideways.slopes };
        slopes >= ENOUGH_SLOPES
    }

    pub fn rows_run_upward(&self) -> bool {
        let Self { downward, upward, .. } = self;
        // The wrong way up, a seam is either a cliff or, on an island, all sea.
        upward.is_continuous()
            && !downward.is_continuous()
            && (downward.across == 0.0 || upward.across * MARGIN < downward.across)
    }

    /// Where every seam is flat, goes by the custom that such tiles have an odd size, such as 513 or 1009.
    pub fn share_borders(&self, tile: &RasterHeader) -> bool {
        let vertical = if self.rows_run_upward() { self.upward } else { self.downward };
        let (across, within) =
            (self.sideways.across + vertical.across, self.sideways.within + vertical.within);
        if across + within == 0.0 { !tile.width.is_multiple_of(2) } else { across * MARGIN < within }
    }
}
