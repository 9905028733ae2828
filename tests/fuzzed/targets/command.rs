//! A player's commands, through an authority to a client.

use orrery_terrain_core::command::*;
use orrery_terrain_core::grid::WorldXY;
use orrery_terrain_core::replication::{EarthLoad, Request, SculptRules};

use super::Target;
use super::framing::{joined, messages};
use super::stage::{self, Client, Server};

pub const TARGET: Target = Target { seeds, run };

fn seeds() -> Vec<Vec<u8>> {
    let stroke = |&brush: &BrushKind| {
        let step = stage::step(brush);
        let shaped = SculptCommand { angle: 9000, aspect: 100, hardness: 9, mask: stage::mask_id(), ..step };
        let [undo, redo] =
            [SculptKind::UndoStroke, SculptKind::RedoStroke].map(|kind| SculptCommand { kind, ..step });
        let commands = [stage::step(BrushKind::Raise), step, shaped, undo, redo];
        joined(&commands.map(|command| encode(&command).unwrap().to_vec()))
    };
    BrushKind::ALL.iter().map(stroke).collect()
}

fn run(input: &[u8]) -> bool {
    let (mut server, mut client) = (Server::new(1024), Client::joined(false));
    let limits = SculptLimits { max_dig_mm: 40_000_000, ..SculptLimits::UNLIMITED };
    let rules = &SculptRules {
        limits,
        allowed_brushes: u32::MAX,
        allow_undo: true.into(),
        max_load_cm3: u64::MAX,
        ..SculptRules::default()
    };
    let mut load = EarthLoad::default();
    load.by_material_mm3[0] = 1 << 50;
    server.authority.set_load(1, &load).unwrap();
    let mut all_accepted = true;
    for bytes in messages(input).take(8) {
        let decoded = decode(bytes);
        if let Ok(command) = &decoded {
            assert_eq!(*encode(command).unwrap(), *bytes, "a command has two encodings");
        }
        let request =
            Request { player: 1, now_seconds: 0.0, position: WorldXY::default(), rules, allow: None };
        let verdict = server.authority.submit(request, bytes);
        let records = server.records();
        assert_eq!(verdict.is_ok(), !records.is_empty(), "{verdict:?} for {decoded:?}");
        assert!(records.iter().all(|record| client.take(record)), "a client refuses {decoded:?}");
        assert_eq!(client.world.state_hash(), server.world.state_hash(), "{verdict:?} for {decoded:?}");
        all_accepted &= verdict.is_ok();
    }
    all_accepted
}
