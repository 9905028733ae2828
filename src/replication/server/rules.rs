//! What a host tells an authority.

use smart_default::SmartDefault;

use crate::command::{SculptCommand, SculptKind, SculptLimits, SculptRefusal, Verdict, require};
use crate::grid::WorldXY;
use crate::support::abi_types::Bool;

/// What one player may do with the tool in hand. The defaults suit a public server.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct SculptRules {
    /// What `CheckSculptCommand` holds each command to, and the guards.
    pub limits: SculptLimits,
    /// A bit for each `EBrushKind` that may be used. All but `Restore`, which would let the same earth be dug twice.
    #[default(0x1FDFF)]
    pub allowed_brushes: u32,
    /// How much work a player may cause in a second: 1 for each tile under a brush, 1 more for each that a tool changes, at
    /// least 1 a command, 64 for each page that is read, and 1 for each 128 bytes of an undo.
    /// It also sets how fast a player may spread to new ground.
    #[default(1000)]
    pub work_per_second: u32,
    /// How far from the player a brush may be centred. 0 is any distance.
    pub reach_mm: u32,
    /// Whether players may undo and redo their own strokes. An undo gives back ground that may have been paid out.
    pub allow_undo: Bool,
    /// Whether the authority keeps the player's load, so that a tool lays only what tools have dug.
    #[default(Bool::TRUE)]
    pub keeps_load: Bool,
    /// Unused.
    pub padding: [u8; 2],
    /// The max that the load may hold. The default is a large truck's 20 cubic metres.
    #[default(20_000_000)]
    pub max_load_cm3: u64,
}

impl SculptRules {
    #[inline]
    pub(crate) fn allow(&self, command: &SculptCommand, player_at: WorldXY) -> Verdict<()> {
        match command.kind {
            SculptKind::Brush => {
                require(self.allowed_brushes >> command.brush.0 & 1 != 0, SculptRefusal::BrushNotAllowed)?;
                let x = f64::from(command.centre_x_mm) - player_at.x * 1000.0;
                let y = f64::from(command.centre_y_mm) - player_at.y * 1000.0;
                let reach = f64::from(self.reach_mm);
                require(self.reach_mm == 0 || x * x + y * y <= reach * reach, SculptRefusal::OutOfReach)
            }
            SculptKind::EndStroke => Ok(()),
            _ => require(self.allow_undo.get(), SculptRefusal::UndoNotAllowed),
        }
    }
}

/// Settings of one authority.
#[derive(Clone, Copy, Debug, SmartDefault)]
#[repr(C)]
pub struct SculptAuthorityOptions {
    /// How many of the newest records' bytes are kept for `CopyRecord`.
    #[default(4_194_304)]
    pub backlog_bytes: usize,
    /// Players may not bring the number of tiles that differ from the base past this. A resident one takes about
    /// 4.5 kB, and more if painted. The default is a square of 32,768 cells.
    #[default(1_048_576)]
    pub max_edited_tiles: u32,
    /// No record is longer; a larger patch becomes several. At least 128.
    #[default(1024)]
    pub max_record_bytes: u32,
}
