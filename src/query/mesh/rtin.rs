//! A right-triangulated irregular network (RTIN) over a square of posts, with an exact bound on its error.
//!
//! Each post is the middle of the long side that two right triangles share: its diamond. It is needed if they stray too
//! far from the ground, or if a post of a smaller diamond inside is. Every post of the border is kept besides, by
//! fanning the triangles there, so any two squares meet.

/// The error of a post that is needed.
pub(super) const NEEDED: f32 = f32::INFINITY;

type Post = [i32; 2];

pub(super) struct Rtin {
    pub cells: i32,
    /// Millimetres from any one height, row by row.
    pub heights: Vec<f32>,
    /// For each post, no less than how far its diamond strays.
    pub errors: Vec<f32>,
}

/// The ends of a diamond's long side are `half` before and after its middle.
#[derive(Clone, Copy)]
struct Diamond {
    middle: Post,
    half: Post,
}

impl Diamond {
    /// Its corners in order round it, from an end of the long side. One may be outside the square.
    #[inline(always)]
    fn corners(self) -> [Post; 4] {
        let Self { middle: [x, y], half: [a, b] } = self;
        [[x - a, y - b], [x + b, y - a], [x + a, y + b], [x - b, y + a]]
    }
}

/// Visits the diamonds of a square, each after the smaller ones inside it.
#[inline(always)]
fn for_each_diamond(cells: i32, mut visit: impl FnMut(Diamond)) {
    for reach in (0..cells.ilog2()).map(|level| 1 << level) {
        for y in (0..cells + 1).step_by(reach as usize) {
            let (first, half) = if y & reach == 0 { (reach, [reach, 0]) } else { (0, [0, reach]) };
            for x in (first..cells + 1).step_by(2 * reach as usize) {
                visit(Diamond { middle: [x, y], half });
            }
        }
        for y in (reach..cells).step_by(2 * reach as usize) {
            for x in (reach..cells).step_by(2 * reach as usize) {
                visit(Diamond {
                    middle: [x, y],
                    half: [reach, if (x ^ y) & (2 * reach) == 0 { reach } else { -reach }],
                });
            }
        }
    }
}

impl Rtin {
    #[inline(always)]
    pub fn index(&self, [x, y]: Post) -> usize {
        (y * (self.cells + 1) + x) as usize
    }

    #[inline(always)]
    fn height(&self, post: Post) -> f32 {
        self.heights[self.index(post)]
    }

    #[inline(always)]
    fn has(&self, [x, y]: Post) -> bool {
        (x as u32).max(y as u32) <= self.cells as u32
    }

    /// The ground at the centre of a cell, which is on the diagonal that rises along both axes.
    #[inline(always)]
    fn centre(&self, [x, y]: Post) -> f32 {
        (self.height([x, y]) + self.height([x + 1, y + 1])) * 0.5
    }

    /// Works out `errors`, in which the posts that must stay are already marked.
    pub fn measure(&mut self, tolerance: f32) {
        let cells = self.cells;
        for post in [[0, 0], [cells, 0], [0, cells], [cells, cells], [cells / 2, cells / 2]] {
            let index = self.index(post);
            self.errors[index] = NEEDED;
        }
        self.measure_finest(tolerance);
        for_each_diamond(
            cells,
            #[inline(always)]
            |diamond| {
                let Diamond { middle: [x, y], half: [a, b] } = diamond;
                let reach = a.max(b);
                if a == 0 || b == 0 {
                    if reach > 1 || !self.is_inside([x, y], 0) {
                        self.judge(diamond, self.inside_upright([x, y], reach), tolerance);
                    }
                    return;
                }
                let error = |post| self.errors[self.index(post)];
                let inner = greater(
                    greater(error([x - reach, y]), error([x + reach, y])),
                    greater(error([x, y - reach]), error([x, y + reach])),
                );
                if reach == 1 && self.is_inside([x, y], 1) {
                    self.judge_four_cells(diamond, inner, tolerance);
                } else {
                    self.judge(diamond, inner, tolerance);
                }
            },
        );
    }

    /// Whether a post is further than `margin` from the border.
    #[inline(always)]
    fn is_inside(&self, [x, y]: Post, margin: i32) -> bool {
        x.min(y) > margin && x.max(y) < self.cells - margin
    }

    /// Half of all posts have the smallest diamond, so those off the border are done a row at a time, in vectors.
    fn measure_finest(&mut self, tolerance: f32) {
        let (side, count) = (self.cells as usize + 1, self.cells as usize - 1);
        for y in 1..side - 1 {
            let line = |x: usize, y: usize| &self.heights[y * side + x..][..count];
            let (west, own, east, south, north) =
                (line(0, y), line(1, y), line(2, y), line(1, y - 1), line(1, y + 1));
            let (before, after) = if y % 2 == 0 { (west, east) } else { (south, north) };
            let (first, last, errors) =
                (line(0, y - 1), line(2, y + 1), &mut self.errors[y * side + 1..][..count]);
            for x in 0..count {
                let twist = greater(
                    (own[x] + last[x] - east[x] - north[x]).abs(),
                    (own[x] + first[x] - west[x] - south[x]).abs(),
                );
                let error = greater(twist, (2.0 * own[x] - before[x] - after[x]).abs()) * 0.5;
                let error = if error > tolerance { NEEDED } else { error };
                errors[x] = greater(errors[x], if ((x + y) as u32).is_multiple_of(2) { error } else { 0.0 });
            }
        }
    }

    /// The next smallest diamond strays most at a post, or where its long side crosses the diagonal of a cell.
    #[inline(always)]
    fn judge_four_cells(&mut self, diamond: Diamond, inner: f32, tolerance: f32) {
        let (Diamond { middle: [x, y], half }, [start, _, end, _]) = (diamond, diamond.corners());
        let (index, start, end) = (self.index([x, y]), self.height(start), self.height(end));
        let level = (start + end) * 0.5;
        let crossing = greater(
            (self.centre([x - 1, y]) - (start + level) * 0.5).abs(),
            (self.centre([x, y - 1]) - (end + level) * 0.5).abs(),
        );
        let own = greater((self.heights[index] - level).abs(), if half[1] < 0 { crossing } else { 0.0 });
        let error = greater(greater(inner, self.errors[index]), own);
        self.errors[index] = error + [0.0, NEEDED][usize::from(error > tolerance)];
    }

    /// How far the halves of a diamond whose long side is along an axis stray.
    #[inline(always)]
    fn inside_upright(&self, [x, y]: Post, reach: i32) -> f32 {
        if reach == 1 {
            // Two of its sides cut cells along the other diagonal.
            let twist = |[x, y]: Post| {
                let is_cell = (x as u32).max(y as u32) < self.cells as u32;
                if is_cell {
                    (self.centre([x, y]) - (self.height([x + 1, y]) + self.height([x, y + 1])) * 0.5).abs()
                } else {
                    0.0
                }
            };
            return greater(twist([x, y]), twist([x - 1, y - 1]));
        }
        let error = |post| if self.has(post) { self.errors[self.index(post)] } else { 0.0 };
        let half = reach / 2;
        greater(
            greater(error([x - half, y - half]), error([x + half, y - half])),
            greater(error([x - half, y + half]), error([x + half, y + half])),
        )
    }

    #[inline(always)]
    fn judge(&mut self, diamond: Diamond, inner: f32, tolerance: f32) {
        let (index, [start, _, end, _]) = (self.index(diamond.middle), diamond.corners());
        let own = (self.heights[index] - (self.height(start) + self.height(end)) * 0.5).abs();
        if greater(inner, self.errors[index]) == NEEDED || own > tolerance {
            self.errors[index] = NEEDED;
            return;
        }
        // Splitting moves no point further than it moves the middle, so only a near case needs every post looked at.
        let room = tolerance - self.moved_by_fans(diamond, own);
        let error = if inner + own <= room { inner + own } else { self.exact_error(diamond) };
        self.errors[index] = if error <= room { error } else { NEEDED };
    }

    /// How far the border's posts move the diamond's triangles, where one of its sides is on the border.
    #[inline(always)]
    fn moved_by_fans(&self, diamond: Diamond, own: f32) -> f32 {
        let (Diamond { middle: [x, y], half }, corners) = (diamond, diamond.corners());
        let reach = half[0].max(half[1]);
        if self.is_inside([x, y], reach) {
            return 0.0;
        }
        let sides = [[0, 2], [0, 1], [1, 2], [2, 3], [3, 0]].map(|ends| ends.map(|corner| corners[corner]));
        let on_border = sides.into_iter().filter(|&[a, b]| self.is_on_border(a, b));
        on_border.fold(0.0, |most, [a, b]| {
            let (count, step) = (2 * reach, [(b[0] - a[0]).signum(), (b[1] - a[1]).signum()]);
            if count == 2 && (half[0] == 0 || half[1] == 0) {
                return own;
            }
            let (from, rise) = (self.height(a), (self.height(b) - self.height(a)) / count as f32);
            (1..count).fold(most, |most, nth| {
                greater(
                    most,
                    (self.height([a[0] + nth * step[0], a[1] + nth * step[1]]) - from - nth as f32 * rise)
                        .abs(),
                )
            })
        })
    }

    #[inline(always)]
    fn is_on_border(&self, a: Post, b: Post) -> bool {
        (a[0] == b[0] && (a[0] == 0 || a[0] == self.cells))
            || (a[1] == b[1] && (a[1] == 0 || a[1] == self.cells))
    }

    /// Both surfaces are flat between posts, and the points where a side crosses a cell's diagonal.
    fn exact_error(&self, diamond: Diamond) -> f32 {
        let (Diamond { middle: [x, y], half: [a, b] }, corners) = (diamond, diamond.corners());
        let [start, right, end, left] =
            corners.map(|post| if self.has(post) { self.height(post) } else { 0.0 });
        let (level, reach, per_squared) = ((start + end) * 0.5, a.max(b), 1.0 / (a * a + b * b) as f32);
        let (rise, to_left, to_right) =
            ((end - level) * per_squared, (left - level) * per_squared, (level - right) * per_squared);
        let surface = |along: f32, across: f32| {
            level + along * rise + across * if across > 0.0 { to_left } else { to_right }
        };
        let mut most = 0.0;
        for row in (y - reach).max(0)..(y + reach).min(self.cells) + 1 {
            let (down, width) = (row - y, if a == 0 || b == 0 { reach - (row - y).abs() } else { reach });
            let (first, last) = ((x - width).max(0), (x + width).min(self.cells));
            let (mut along, mut across) =
                (((first - x) * a + down * b) as f32, (down * a - (first - x) * b) as f32);
            for height in &self.heights[self.index([first, row])..][..(last - first + 1) as usize] {
                most = greater(most, (height - surface(along, across)).abs());
                (along, across) = (along + a as f32, across - b as f32);
            }
        }
        for [from, to] in
            [[0, 2], [0, 1], [1, 2], [2, 3], [3, 0]].map(|ends| ends.map(|corner| corners[corner]))
        {
            let ([west, east], count) =
                (if from[0] < to[0] { [from, to] } else { [to, from] }, (from[0] - to[0]).abs());
            if west[1] - east[1] == count && self.has(from) && self.has(to) {
                let (first, rise) =
                    (self.height(west), (self.height(east) - self.height(west)) / count as f32);
                for nth in 0..count {
                    most = greater(
                        most,
                        (self.centre([west[0] + nth, west[1] - nth - 1]) - first - (nth as f32 + 0.5) * rise)
                            .abs(),
                    );
                }
            }
        }
        most
    }

    /// The indices of each triangle's posts, anticlockwise with X east and Y north.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let (cells, side) = (self.cells as u32, self.cells as u32 + 1);
        let is_needed = |post: u32| self.errors[post as usize] == NEEDED;
        let (mut all, mut count) = (vec![[0; 3]; (2 * cells * cells + 1) as usize], 0);
        // Each is written whether or not it is kept, which spares a branch that no CPU can predict.
        let mut put = |triangle: [u32; 3], is_kept: bool| {
            all[count] = triangle;
            count += usize::from(is_kept);
        };
        for y in 0..cells {
            // Where all of a cell is there, it is split as the ground's own is.
            for first in (y * side + y % 2..y * side + cells).step_by(2) {
                put([first, first + 1, first + side + 1], is_needed(first + 1));
                put([first, first + side + 1, first + side], is_needed(first + side));
            }
            for first in (y * side + 1 - y % 2..y * side + cells).step_by(2) {
                let (has_first, has_last) = (is_needed(first), is_needed(first + side + 1));
                put([first, first + 1, first + side + u32::from(has_last)], has_first);
                put([first + u32::from(!has_first), first + side + 1, first + side], has_last);
            }
        }
        let index = |post| self.index(post) as u32;
        for_each_diamond(
            self.cells,
            #[inline(always)]
            |diamond| {
                let (is_whole, [start, right, end, left]) =
                    (!is_needed(index(diamond.middle)), diamond.corners());
                if self.is_inside(diamond.middle, diamond.half[0].max(diamond.half[1])) {
                    put([index(start), index(right), index(end)], is_whole & is_needed(index(right)));
                    put([index(end), index(left), index(start)], is_whole & is_needed(index(left)));
                } else if is_whole {
                    for half in [[start, right, end], [end, left, start]] {
                        if self.has(half[1]) && is_needed(index(half[1])) {
                            self.fan(half, |triangle| put(triangle.map(index), true));
                        }
                    }
                }
            },
        );
        all.truncate(count);
        all
    }

    /// Splits a triangle at each post of its side on the border, if it has one.
    fn fan(&self, [a, b, c]: [Post; 3], mut take: impl FnMut([Post; 3])) {
        let turns = [[a, b, c], [b, c, a], [c, a, b]];
        let Some([mut from, to, apex]) = turns.into_iter().find(|&[a, b, _]| self.is_on_border(a, b)) else {
            return take([a, b, c]);
        };
        while from != to {
            let next = [from[0] + (to[0] - from[0]).signum(), from[1] + (to[1] - from[1]).signum()];
            take([from, next, apex]);
            from = next;
        }
    }
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
