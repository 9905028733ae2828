//! A checkpoint cut to the size of the host's messages, and put together again in any order.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};

use super::Checkpoint;
use super::record::check_of;
use crate::error::{Result, ensure};
use crate::memory::claim;
use crate::reader::Reader;

/// The bytes at the start of each piece that say where it belongs.
pub const CHECKPOINT_PIECE_HEADER_BYTES: usize = 24;

#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Of the rest of the piece. Without it, one damaged position would outrank every good checkpoint.
    check: u32,
    /// Part of the checkpoint's checksum, mixed with the size of the pieces.
    cut: u32,
    seq: u64,
    count: u32,
    index: u32,
}

const CHECK_BYTES: usize = size_of::<u32>();

impl Checkpoint {
    /// How many pieces of at most `piece_bytes` the checkpoint makes.
    pub fn piece_count(&self, piece_bytes: usize) -> Result<usize> {
        let least = 2 * CHECKPOINT_PIECE_HEADER_BYTES;
        ensure!(piece_bytes >= least, OutOfRange, "a piece takes at least {least} bytes");
        let count = self.bytes().len().div_ceil(piece_bytes - CHECKPOINT_PIECE_HEADER_BYTES);
        ensure!(u32::try_from(count).is_ok(), TooLarge, "the checkpoint would make {count} pieces");
        Ok(count)
    }

    /// Writes one of the pieces that are at most as long as `out`, and returns its length.
    pub fn copy_piece(&self, index: usize, out: &mut [u8]) -> Result<usize> {
        let count = self.piece_count(out.len())?;
        ensure!(index < count, OutOfRange, "there is no piece {index} among {count}");
        let checksum = self.bytes().last_chunk().copied().map_or(0, u32::from_le_bytes);
        let header = Header {
            check: 0,
            cut: checksum ^ out.len() as u32,
            seq: self.seq(),
            count: count as u32,
            index: index as u32,
        };
        let (start, body) = out.split_at_mut(CHECKPOINT_PIECE_HEADER_BYTES);
        let bytes = self.bytes().chunks(body.len()).nth(index).unwrap_or_default();
        start.copy_from_slice(bytemuck::bytes_of(&header));
        body[..bytes.len()].copy_from_slice(bytes);
        let length = CHECKPOINT_PIECE_HEADER_BYTES + bytes.len();
        let (check, checked) = out[..length].split_at_mut(CHECK_BYTES);
        check.copy_from_slice(&check_of(checked).to_le_bytes());
        Ok(length)
    }
}

/// The pieces received so far. Memory follows what has arrived, and never what a header claims.
#[derive(Default)]
pub(super) struct Assembly {
    of: Header,
    pieces: BTreeMap<u32, Box<[u8]>>,
}

impl Assembly {
    /// Returns the whole checkpoint when this was its last piece. Pieces from before position `from` are ignored.
    pub fn add(&mut self, piece: &[u8], from: u64) -> Result<Option<Vec<u8>>> {
        let mut reader = Reader::new(piece);
        let header: Header = reader.read()?;
        ensure!(
            header.check == check_of(&piece[CHECK_BYTES..]),
            Corrupt,
            "a piece of a checkpoint is damaged"
        );
        ensure!(
            header.index < header.count,
            Corrupt,
            "a piece is number {} of {}",
            header.index,
            header.count
        );
        if self.of.seq < from {
            *self = Self::default();
        }
        if header.seq < from.max(self.of.seq) {
            return Ok(None);
        }
        let of = Header { check: 0, index: 0, ..header };
        if of != self.of {
            *self = Self { of, pieces: BTreeMap::new() };
        }
        claim(piece.len() + size_of::<[Header; 2]>())?;
        self.pieces.insert(header.index, reader.rest().into());
        if self.pieces.len() < header.count as usize {
            return Ok(None);
        }
        let mut whole = Vec::new();
        whole.try_reserve_exact(self.pieces.values().map(|piece| piece.len()).sum())?;
        std::mem::take(self).pieces.into_values().for_each(|piece| whole.extend_from_slice(&piece));
        Ok(Some(whole))
    }
}
