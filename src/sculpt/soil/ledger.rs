//! Which earth a step took and laid, by material.

use super::{Site, Tool, wide};
use crate::command::BrushKind;
use crate::grid::GROUND_CLASSES;
use crate::ground::{Materials, UNDIGGABLE};
use crate::tile::{Loose, Sunk};

const MATERIALS: usize = GROUND_CLASSES as usize;

/// Volumes of one material.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub material: u8,
    pub dug: i64,
    pub laid: i64,
    /// What it gained, or lost, where two materials met and became one.
    pub mixed: i64,
}

/// What a step or a stroke moved. It lists only the materials that did.
#[derive(Clone, Default)]
pub(crate) struct Ledger {
    pub entries: Vec<Entry>,
    pub not_moved_mm3: i64,
}

impl Ledger {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.not_moved_mm3 = 0;
    }

    pub fn add(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for entry in entries {
            match self.entries.iter_mut().find(|held| held.material == entry.material) {
                Some(held) => {
                    (held.dug, held.laid, held.mixed) =
                        (held.dug + entry.dug, held.laid + entry.laid, held.mixed + entry.mixed)
                }
                None => self.entries.push(entry),
            }
        }
    }

    /// What taking it back moves.
    pub fn reversed(&self) -> impl Iterator<Item = Entry> {
        self.entries.iter().map(|&entry| Entry {
            dug: entry.laid,
            laid: entry.dug,
            mixed: -entry.mixed,
            ..entry
        })
    }
}

impl Site {
    /// Brings the soil into line with the new heights. Posts that fell give their earth, and posts that rose get it.
    /// If they need more, it is of the material `brought`.
    pub(super) fn account(
        &mut self,
        tool: &Tool<'_>,
        materials: &Materials,
        brought: u8,
        ledger: &mut Ledger,
    ) {
        self.bound_moved();
        let (mut dug, mut laid, mut mixed) = ([0; MATERIALS], [0; MATERIALS], [0; MATERIALS]);
        let (fell, rose) = wide!(self.old.iter().zip(&self.new).fold((0, 0), |(fell, rose), (old, new)| {
            (fell + i64::from((old - new).max(0)), rose + i64::from((new - old).max(0)))
        }));
        // With one material in the whole step, nothing need be followed from post to post.
        let sole = self.sole_material().filter(|&sole| rose <= fell || sole == brought);
        if let Some(material) = sole {
            (dug[usize::from(material)], laid[usize::from(material)]) = (fell, rose);
            self.note_loose(material);
        } else {
            self.for_each_moved(|site, post| site.take(post, &mut dug));
            let mut carried = dug;
            carried[usize::from(brought)] += (rose - fell).max(0);
            laid = carried;
            self.for_each_moved(|site, post| site.lay(post, materials, &mut carried, &mut mixed));
            laid.iter_mut().zip(carried).for_each(|(laid, left)| *laid -= left);
        }
        let is_sweep = matches!(tool.command.brush, BrushKind::Trench | BrushKind::Rut);
        if is_sweep || self.has_soil {
            self.note_depths(is_sweep);
        }
        self.has_soil |= is_sweep || rose > 0;
        let entries = (0..MATERIALS).map(|at| Entry {
            material: at as u8,
            dug: dug[at],
            laid: laid[at],
            mixed: mixed[at],
        });
        ledger.entries.extend(entries.filter(|entry| entry.dug | entry.laid | entry.mixed != 0));
    }

    /// The material of the posts that moved, loose and undisturbed, if they have only one.
    fn sole_material(&self) -> Option<u8> {
        if !self.has_loose && !self.has_classes {
            return Some(0);
        }
        let (lowest, highest) = wide!({
            let count = self.len();
            let (old, new, loose, class) =
                (&self.old[..count], &self.new[..count], &self.soil[0][..count], &self.class[..count]);
            (0..count).fold((u8::MAX, 0), |(lowest, highest), post| {
                let (class, top) =
                    (class[post], Loose(loose[post]).material(old[post]).unwrap_or(class[post]));
                let (low, high) =
                    if old[post] == new[post] { (u8::MAX, 0) } else { (class.min(top), class.max(top)) };
                (lowest.min(low), highest.max(high))
            })
        });
        (lowest == highest).then_some(lowest)
    }

    fn note_loose(&mut self, material: u8) {
        wide!({
            let (count, material) = (self.len(), material);
            let (loose, old, new, floor) =
                (&mut self.soil[0][..count], &self.old[..count], &self.new[..count], &self.floor[..count]);
            for post in 0..count {
                let (noted, now) = (loose[post], Loose::new(floor[post], material).0);
                let now = if new[post] > floor[post] { now } else { 0 };
                loose[post] = if new[post] == old[post] { noted } else { now };
            }
        });
    }

    #[inline(always)]
    fn take(&mut self, post: usize, dug: &mut [i64; MATERIALS]) {
        let (old, new, floor) = (self.old[post], self.new[post], self.floor[post]);
        if new < old {
            dug[usize::from(self.top_material(post)) % MATERIALS] += i64::from(old - new.max(floor));
            dug[usize::from(self.class[post]) % MATERIALS] += i64::from((floor - new).max(0));
            if new <= floor {
                self.soil[0][post] = 0;
            }
        }
    }

    /// A post holds one loose material. Earth of the post's own class can join the undisturbed ground beneath another.
    /// Any other two mix, and become the one with the lower number, so that mixing never makes the dearer one.
    #[inline(always)]
    fn lay(
        &mut self,
        post: usize,
        materials: &Materials,
        carried: &mut [i64; MATERIALS],
        mixed: &mut [i64; MATERIALS],
    ) {
        let (mut height, class) = (self.old[post], self.class[post]);
        while height < self.new[post] {
            let loose = Loose(self.soil[0][post]);
            let (top, floor) = (loose.material(height), loose.floor(height));
            let is_carried = |&material: &u8| carried[usize::from(material)] > 0;
            let material = top
                .filter(is_carried)
                .or_else(|| (0..GROUND_CLASSES).find(is_carried))
                .expect("no more is laid than is carried");
            let amount = i64::from(self.new[post] - height).min(carried[usize::from(material)]) as i32;
            let packs_down = |material: u8| material == class && materials.of(class).hardness != UNDIGGABLE;
            let now = match top {
                Some(top) if top == material => loose,
                Some(top) if packs_down(material) => Loose::new(floor + amount, top),
                Some(top) if !packs_down(top) => {
                    let lost = if top < material { amount } else { height - floor };
                    mixed[usize::from(top.min(material))] += i64::from(lost);
                    mixed[usize::from(top.max(material))] -= i64::from(lost);
                    Loose::new(floor, top.min(material))
                }
                _ => Loose::new(height, material),
            };
            (self.soil[0][post], height) = (now.0, height + amount);
            carried[usize::from(material)] -= i64::from(amount);
        }
    }

    /// A sweep keeps count of how far it has moved a post. Another tool keeps that count only in a sweep's cut.
    fn note_depths(&mut self, is_sweep: bool) {
        wide!({
            let is_sweep = is_sweep;
            for (noted, (&old, &new)) in self.soil[1].iter_mut().zip(self.old.iter().zip(&self.new)) {
                let before = Sunk(*noted).depth(old);
                let sunk = before + old - new;
                let now = Sunk::new(new, if is_sweep | ((before > 0) & (sunk > 0)) { sunk } else { 0 }).0;
                *noted = if new == old { *noted } else { now };
            }
        });
    }
}
