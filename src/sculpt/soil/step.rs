//! One step of a tool, from the ground to its ledger.

use super::{Ledger, Site, Tool};
use crate::command::{BrushKind, SweepShape, post_volume_mm3};
use crate::grid::Rect;
use crate::query::Snapshot;
use crate::sculpt::Guards;

impl Tool<'_> {
    /// Only what the step can touch is copied, since that is most of its cost.
    fn site_rect(&self, snapshot: &Snapshot) -> Rect {
        let may_slump = || {
            self.tiles()
                .iter()
                .any(|at| snapshot.ground.tile(at).soil.as_ref().is_some_and(|soil| soil.has_loose()))
        };
        let (cos, sin) = (self.cos_sin.0.abs(), self.cos_sin.1.abs());
        let swept = |along: f32, across: f32| [along * cos + across * sin, along * sin + across * cos];
        self.within(match self.command.brush {
            BrushKind::Scoop if !may_slump() => [self.bite().reach; 2],
            BrushKind::Trench if !may_slump() => swept(self.half_length + self.half_width, self.half_width),
            BrushKind::Rut => swept(
                self.half_length + self.half_width + SweepShape::BERM_SPREAD_CELLS,
                self.half_width + self.berm_width,
            ),
            _ => [self.radius; 2],
        })
    }

    /// Leaves the step's result in `site`, and what it moved in `ledger`.
    pub fn run(&self, snapshot: &Snapshot, guards: &Guards<'_>, site: &mut Site, ledger: &mut Ledger) {
        site.gather(self, self.site_rect(snapshot), snapshot, guards);
        let materials = snapshot.materials();
        let own = site.nearest.map_or(0, |post| site.top_material(post));
        let material = self.command.material_or(own);
        let drop_mm = materials.drop_mm(material, self.grid.spacing_mm);
        let not_moved = match self.command.brush {
            BrushKind::Scoop => self.scoop(site, materials),
            BrushKind::Dump => self.dump(site, drop_mm),
            BrushKind::Trench => self.trench(site, materials),
            BrushKind::Ramp => self.ramp(site, drop_mm),
            BrushKind::Rut => self.rut(site, drop_mm),
            BrushKind::Blade => self.blade(site, materials, drop_mm),
            _ => self.blast(site, materials, drop_mm),
        };
        site.account(self, materials, material, ledger);
        let in_mm3 = |volume: i64| volume.saturating_mul(post_volume_mm3(self.grid));
        ledger.not_moved_mm3 = match (self.command.brush, self.command.volume_cm3) {
            (BrushKind::Scoop | BrushKind::Dump, u32::MAX) => 0,
            // With the part that is less than a millimetre on a post.
            (BrushKind::Scoop | BrushKind::Dump, asked) => {
                i64::from(asked) * 1000 - in_mm3(self.volume - not_moved)
            }
            _ => in_mm3(not_moved),
        };
    }
}
