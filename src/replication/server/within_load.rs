//! Holds a player's tools to that player's load.

use super::load::EarthLoad;
use super::player::Player;
use super::recorder::SculptEdit;
use super::rules::SculptRules;
use crate::command::{
    BrushKind, SculptCommand, SculptKind, SculptRefusal, Verdict, post_volume_mm3, volume_in_posts,
};
use crate::grid::TerrainGrid;
use crate::world::Transaction;

/// `command` moving no more than `mm3`, and all of it that makes whole millimetres on posts.
fn moving_at_most(command: SculptCommand, mm3: i64, grid: &TerrainGrid) -> SculptCommand {
    let posts = mm3.max(0) / post_volume_mm3(grid);
    let cm3 = ((posts * post_volume_mm3(grid) + 999) / 1000).min((u32::MAX - 1).into()) as u32;
    let cm3 = if volume_in_posts(cm3, grid) > posts { cm3 - 1 } else { cm3 };
    SculptCommand { volume_cm3: command.volume_cm3.min(cm3), ..command }
}

/// Plans a player's command, with a tool's volume cut down to what the load has, or has room for.
/// Also gives the load after it, if that changes.
#[inline]
pub(super) fn plan_within_load<'a>(
    player: &mut Player,
    transaction: &'a Transaction<'a>,
    command: SculptCommand,
    rules: &'a SculptRules,
) -> Verdict<(SculptEdit<'a>, Option<EarthLoad>)> {
    let is_step = command.kind == SculptKind::Brush;
    if !rules.keeps_load.get() || (is_step && !command.brush.is_tool()) {
        return Ok((SculptEdit::of_player(player, transaction, command, rules)?, None));
    }
    let (load, grid) = (player.load, &transaction.grid());
    let mut plan = |command| {
        let edit = SculptEdit::of_player(player, transaction, command, rules)?;
        let after = load.after(edit.planned.ledger(), rules, grid)?;
        Ok((edit, Some(after)))
    };
    if !is_step {
        return plan(command);
    }
    let command = if command.brush.lays_load() { load.choosing_material(command) } else { command };
    let taking = moving_at_most(command, load.room_mm3(rules), grid);
    let laying = || moving_at_most(command, load.by_material_mm3[usize::from(command.material)], grid);
    let moves_any = |fitted: &SculptCommand| fitted.volume_cm3 > 0 || command.volume_cm3 == 0;
    match command.brush {
        BrushKind::Scoop | BrushKind::Trench if moves_any(&taking) => plan(taking),
        BrushKind::Scoop | BrushKind::Trench => Err(SculptRefusal::LoadFull),
        BrushKind::Dump => plan(Some(laying()).filter(moves_any).ok_or(SculptRefusal::LoadEmpty)?),
        // Whether a ramp takes or lays is known only once it is planned.
        BrushKind::Ramp => {
            match plan(if taking.volume_cm3 > laying().volume_cm3 { taking } else { laying() }) {
                Err(SculptRefusal::LoadEmpty) => plan(laying()),
                Err(SculptRefusal::LoadFull) => plan(taking),
                planned => planned,
            }
        }
        _ => plan(command),
    }
}
