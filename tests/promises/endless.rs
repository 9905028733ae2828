//! Small operations without end. Stroke and feature ids never repeat, so any table keyed on them shows its growth.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use orrery_terrain_core::command::*;
use orrery_terrain_core::feature::{Feature, FeatureOp, FeatureOpKind, FeatureShape};
use orrery_terrain_core::grid::{HOLE_CLASS, WorldXY};
use orrery_terrain_core::journal::ChangeCause;

use super::script::Action;
use super::stage::{GRID, MASK_PLACEHOLDER, Player};

const MOST_FEATURES: usize = 12;

#[derive(Debug, Default)]
pub struct Tally {
    pub accepted: u64,
    pub refused: u64,
}

pub struct EndlessGame {
    dice: Rng,
    /// Where the players are, in millimetres from the map's corner. They drift, and now and then jump.
    place: [i32; 2],
    stroke: u32,
    features: VecDeque<u64>,
    next_feature: u64,
    tally: BTreeMap<&'static str, Tally>,
}

impl EndlessGame {
    /// Begins by editing every layer of every tile, which is the most memory that the ground itself can need.
    pub fn new(player: &mut Player) -> Self {
        let everywhere = |brush, paint_layer| SculptCommand {
            stroke: 1,
            brush,
            radius_mm: 400_000,
            strength_mm: 100,
            paint_layer,
            opacity: 100,
            channel_value: 1,
            ..SculptCommand::default()
        };
        let others = [BrushKind::Raise, BrushKind::PaintChannel].map(|brush| everywhere(brush, 0));
        let commands = (0..4).map(|layer| everywhere(BrushKind::Paint, layer)).chain(others).collect();
        assert_eq!(player.perform(&Action::Sculpt(commands, None)), [true; 6]);
        let (features, tally) = Default::default();
        Self { dice: Rng::with_seed(1), place: [0; 2], stroke: 2, features, next_feature: 1, tally }
    }

    pub fn tally(&self) -> &BTreeMap<&'static str, Tally> {
        &self.tally
    }

    /// Does one operation.
    pub fn play(&mut self, player: &mut Player) {
        let (name, action) = match self.dice.u32(..10_000) {
            0..8500 => ("brush", self.brush()),
            8500..9300 => ("end stroke", self.end_stroke()),
            // Later work has often superseded the stroke before the latest.
            9300..9500 => ("undo stroke", self.on_stroke(SculptKind::UndoStroke, 1)),
            9500..9700 => ("undo stroke", self.on_stroke(SculptKind::UndoStroke, 0)),
            9700..9900 => {
                player.perform(&self.on_stroke(SculptKind::UndoStroke, 0));
                ("redo stroke", self.on_stroke(SculptKind::RedoStroke, 0))
            }
            9900..9970 => return self.change_a_feature(player),
            9970..9990 => return self.commit_and_undo_a_feature(player),
            _ => ("stream", self.travel()),
        };
        self.count(name, player.perform(&action)[0]);
    }

    fn count(&mut self, name: &'static str, is_accepted: bool) {
        let tally = self.tally.entry(name).or_default();
        *if is_accepted { &mut tally.accepted } else { &mut tally.refused } += 1;
    }

    /// A point near the players, after they have drifted.
    fn nearby(&mut self) -> (i32, i32) {
        for (along, cells) in self.place.iter_mut().zip([GRID.cells_x, GRID.cells_y]) {
            *along = (*along + self.dice.i32(-700..=700)).clamp(0, (cells * GRID.spacing_mm) as i32);
        }
        (GRID.origin_x_mm + self.place[0], GRID.origin_y_mm + self.place[1])
    }

    fn brush(&mut self) -> Action {
        let ((centre_x_mm, centre_y_mm), brush) = (self.nearby(), BrushKind(self.dice.u8(..10)));
        let command = SculptCommand {
            stroke: self.stroke,
            brush,
            centre_x_mm,
            centre_y_mm,
            radius_mm: self.dice.u32(300..2500),
            strength_mm: self.dice.i32(-300..=300),
            mask: if brush == BrushKind::Stamp { MASK_PLACEHOLDER } else { 0 },
            paint_layer: self.dice.u8(..4),
            opacity: self.dice.u8(..128),
            channel_value: [0, 1, 2, HOLE_CLASS][self.dice.usize(..4)],
            ..SculptCommand::default()
        };
        Action::Sculpt(vec![command], self.dice.bool().then_some(SculptLimits::UNLIMITED))
    }

    fn on_stroke(&self, kind: SculptKind, strokes_ago: u32) -> Action {
        let command = SculptCommand { kind, stroke: self.stroke - strokes_ago, ..SculptCommand::default() };
        Action::Sculpt(vec![command], None)
    }

    /// One stroke in eight is left open for good, as when its player drops out.
    fn end_stroke(&mut self) -> Action {
        self.stroke += 1;
        let strokes_ago = if self.dice.u8(..8) == 0 { 2 } else { 1 };
        self.on_stroke(SculptKind::EndStroke, strokes_ago)
    }

    fn op_on(&mut self, id: u64, kind: FeatureOpKind) -> FeatureOp {
        let (centre_x_mm, centre_y_mm) = self.nearby();
        let feature = Feature {
            id,
            centre_x_mm,
            centre_y_mm,
            height_mm: self.dice.i32(0..20_000),
            half_x_mm: self.dice.u32(500..3000),
            half_y_mm: 1000,
            shape: FeatureShape(self.dice.u8(..2)),
            sets_class: self.dice.bool().into(),
            batter_reach_mm: 2000,
            ..Feature::default()
        };
        FeatureOp { kind, feature, rank: 0 }
    }

    fn new_feature(&mut self) -> FeatureOp {
        self.next_feature += 1;
        self.op_on(self.next_feature, FeatureOpKind::Insert)
    }

    /// Not as an `Action`, since the player would keep every edit.
    fn change_a_feature(&mut self, player: &Player) {
        let op = if self.features.len() < MOST_FEATURES {
            let op = self.new_feature();
            self.features.push_back(op.feature.id);
            op
        } else if self.dice.bool() {
            self.op_on(self.features[MOST_FEATURES / 2], FeatureOpKind::Replace)
        } else {
            let oldest = self.features.pop_front().unwrap();
            self.op_on(oldest, FeatureOpKind::Remove)
        };
        self.count("feature", player.world.apply_feature_ops(&[(op, &[])], ChangeCause::Commit).is_ok());
    }

    fn commit_and_undo_a_feature(&mut self, player: &Player) {
        let edit = player.world.apply_feature_ops(&[(self.new_feature(), &[])], ChangeCause::Commit).unwrap();
        self.count(
            "undo feature",
            player.world.apply_feature_edit(&edit.inverse(), ChangeCause::Undo).is_ok(),
        );
    }

    /// The players jump, and the camera goes somewhere else, so that their next edit often has to fetch its page.
    fn travel(&mut self) -> Action {
        self.place =
            [GRID.cells_x, GRID.cells_y].map(|cells| self.dice.u32(..cells * GRID.spacing_mm) as i32);
        let camera = WorldXY { x: self.dice.f64() * 600.0 - 200.0, y: self.dice.f64() * 200.0 };
        Action::Stream(camera, [1, 8, 30, 100][self.dice.usize(..4)])
    }
}
