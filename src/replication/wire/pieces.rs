//! A checkpoint cut to the size of the host's messages, and put together again in any order.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};

use super::record::check_of;
use super::run::RunId;
use crate::replication::Checkpoint;
use crate::support::byte_io::Reader;
use crate::support::error::{Result, ensure};

/// The bytes at the start of each piece that say where it belongs.
pub const CHECKPOINT_PIECE_HEADER_BYTES: usize = 28;

#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, packed)]
struct PieceHeader {
    /// Of the rest of the piece.
    check: u32,
    /// Part of the checkpoint's checksum, mixed with the size of the pieces.
    cut: u32,
    run: u32,
    seq: u64,
    count: u32,
    index: u32,
}

const MIN_PIECE_BYTES: usize = 48;
const CHECK_BYTES: usize = size_of::<u32>();

impl Checkpoint {
    /// How many pieces of at most `piece_bytes` the checkpoint makes.
    pub fn piece_count(&self, piece_bytes: usize) -> Result<usize> {
        ensure!(piece_bytes >= MIN_PIECE_BYTES, OutOfRange, "a piece takes at least {MIN_PIECE_BYTES} bytes");
        let count = self.bytes().len().div_ceil(piece_bytes - CHECKPOINT_PIECE_HEADER_BYTES);
        ensure!(u32::try_from(count).is_ok(), TooLarge, "the checkpoint would make {count} pieces");
        Ok(count)
    }

    /// Writes one of the pieces that are at most as long as `out`, and returns its length.
    pub fn copy_piece(&self, index: usize, out: &mut [u8]) -> Result<usize> {
        let count = self.piece_count(out.len())?;
        ensure!(index < count, OutOfRange, "there is no piece {index} among {count}");
        let checksum = self.bytes().last_chunk().copied().map_or(0, u32::from_le_bytes);
        let header = PieceHeader {
            check: 0,
            cut: checksum ^ out.len() as u32,
            run: self.run().0,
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

/// The pieces of one checkpoint that have arrived. Memory follows them, and never what a header claims.
struct Partial {
    of: PieceHeader,
    pieces: BTreeMap<u32, Box<[u8]>>,
}

/// Checkpoints on their way in, in the order that they began. There are several, so that late pieces of one that the server
/// has given up on cannot spoil the one that it is sending.
#[derive(Default)]
pub(crate) struct Assembly {
    partials: Vec<Partial>,
}

impl Assembly {
    const MAX_PARTIALS: usize = 3;

    /// Returns the whole checkpoint when this was its last piece. `is_wanted` sees its run and its position.
    pub fn add(&mut self, piece: &[u8], is_wanted: impl Fn(RunId, u64) -> bool) -> Result<Option<Vec<u8>>> {
        let mut reader = Reader::new(piece);
        let header: PieceHeader = reader.read()?;
        let PieceHeader { check, count, index, .. } = header;
        ensure!(check == check_of(&piece[CHECK_BYTES..]), Corrupt, "a piece of a checkpoint is damaged");
        ensure!(index < count, Corrupt, "a piece is number {index} of {count}");
        self.retain(&is_wanted);
        if !is_wanted(RunId(header.run), header.seq) {
            return Ok(None);
        }
        let of = PieceHeader { check: 0, index: 0, ..header };
        let place = self.partials.iter().position(|partial| partial.of == of).unwrap_or_else(|| {
            if self.partials.len() == Self::MAX_PARTIALS {
                self.partials.remove(0);
            }
            self.partials.push(Partial { of, pieces: BTreeMap::new() });
            self.partials.len() - 1
        });
        let pieces = &mut self.partials[place].pieces;
        let (share, mut copy) = (reader.rest(), Vec::new());
        copy.try_reserve_exact(share.len())?;
        copy.extend_from_slice(share);
        pieces.insert(index, copy.into());
        if pieces.len() < count as usize {
            return Ok(None);
        }
        let mut joined = Vec::new();
        joined.try_reserve_exact(pieces.values().map(|piece| piece.len()).sum())?;
        std::mem::take(pieces).into_values().for_each(|piece| joined.extend_from_slice(&piece));
        // The server has given up on those that it began earlier.
        self.partials.drain(..=place);
        Ok(Some(joined))
    }

    /// Lets go of the checkpoints that a join has made needless.
    pub fn retain(&mut self, is_wanted: impl Fn(RunId, u64) -> bool) {
        self.partials.retain(|partial| is_wanted(RunId(partial.of.run), partial.of.seq));
    }
}
