//! Saving a snapshot.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Header, SAVE};
use crate::feature::TileFeatureRef;
use crate::grid::TileXY;
use crate::ground::{Materials, Page, Subtree};
use crate::query::Snapshot;
use crate::support::byte_io::write;
use crate::support::error::Result;
use crate::support::fs::write_file;
use crate::support::simd::SimdScope;
use crate::tile::delta::pack_edit;

/// Ends the list of tiles: no tile has this column.
pub(super) const NO_MORE_TILES: u16 = u16::MAX;
/// In place of the first tile's column: a table of materials comes before the tiles.
pub(super) const HAS_MATERIALS: u16 = u16::MAX - 1;

impl Snapshot {
    /// Everything that has been edited. The bytes do not depend on what is resident.
    pub fn save(&self) -> Vec<u8> {
        self.save_at(self.seq)
    }

    /// Replaces the file at `path` with [`Self::save`]. Whatever happens, the old save or the new one is there.
    pub fn save_to(&self, path: &Path) -> Result<()> {
        write_file(path, &[&self.save()])
    }

    pub(crate) fn save_at(&self, seq: u64) -> Vec<u8> {
        let _simd = SimdScope::enter(self.forced_simd);
        let mut out = SAVE.start();
        let (base_identity, state_hash) = (self.base.identity(), self.state_hash());
        Header { grid: self.grid, base_identity, state_hash, seq, top_rank: self.stack.top_rank }
            .write(&mut out);
        if self.materials != Materials::default() {
            write(&mut out, HAS_MATERIALS);
            self.materials.write(&mut out);
        }

        let mut features = BTreeMap::new();
        let mut add = |at: TileXY, listed: &[TileFeatureRef], pack: &dyn Fn(&mut Vec<u8>)| {
            for TileFeatureRef { feature, .. } in listed {
                features.entry(feature.order()).or_insert_with(|| feature.clone());
            }
            write_tile(at, pack, &mut out);
        };
        // By address, so that no hash collision can leave an edit out of a save. That costs about 0.6 microseconds
        // for each page that was edited and then put back.
        self.ground.for_each_page_at_another_address(&self.authored, |at, page, base| match (page, base) {
            (Page::Fine(page), Page::Fine(base)) => at.tiles(&self.grid).iter().for_each(|at| {
                add(at, page.tile(at).features(), &|out| {
                    pack_edit(page.tile(at).sculpted(), base.tile(at), out)
                });
            }),
            (Page::Coarse(page), _) => page.edits().iter().for_each(|tile| {
                add(tile.at, tile.features.as_deref().unwrap_or_default(), &|out| {
                    out.extend_from_slice(&tile.packed)
                });
            }),
            (Page::Fine(_), Page::Coarse(_)) => unreachable!("a fine page's base is fine too"),
        });
        write(&mut out, NO_MORE_TILES);
        features.values().for_each(|feature| feature.pack(&mut out));
        SAVE.seal(out)
    }
}

/// Writes the tile's position and length before what `pack` appends, unless that is nothing.
fn write_tile(at: TileXY, pack: &dyn Fn(&mut Vec<u8>), out: &mut Vec<u8>) {
    let start = out.len();
    write(out, [at.x as u16, at.y as u16, 0, 0]);
    let body = out.len();
    pack(out);
    match (out.len() - body) as u32 {
        0 => out.truncate(start),
        length => out[body - size_of::<u32>()..body].copy_from_slice(&length.to_le_bytes()),
    }
}
