//! The newest records, kept to be sent again.

use std::collections::VecDeque;

/// Records end to end, so that keeping one allocates nothing.
#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    starts: Vec<u32>,
}

pub(crate) struct Backlog {
    /// The position of the newest record.
    pub seq: u64,
    /// Oldest first. The oldest is dropped whole.
    blocks: VecDeque<Block>,
    block_bytes: usize,
}

impl Backlog {
    const BLOCKS: usize = 8;

    pub fn new(seq: u64, bytes: usize) -> Self {
        Self { seq, blocks: VecDeque::new(), block_bytes: (bytes / Self::BLOCKS).min(u32::MAX as usize / 2) }
    }

    #[inline]
    pub fn push(&mut self, record: &[u8]) {
        if self.blocks.back().is_none_or(|block| block.bytes.len() > self.block_bytes) {
            self.start_block();
        }
        let Some(Block { bytes, starts }) = self.blocks.back_mut() else { return };
        self.seq += 1;
        starts.push(bytes.len() as u32);
        bytes.extend_from_slice(record);
    }

    pub fn get(&self, seq: u64) -> Option<&[u8]> {
        let mut back = self.seq.checked_sub(seq)? as usize;
        for Block { bytes, starts } in self.blocks.iter().rev() {
            if let Some(index) = starts.len().checked_sub(back + 1) {
                return Some(
                    &bytes[starts[index] as usize
                        ..starts.get(index + 1).map_or(bytes.len(), |&end| end as usize)],
                );
            }
            back -= starts.len();
        }
        None
    }

    #[cold]
    fn start_block(&mut self) {
        let mut block = if self.blocks.len() > Self::BLOCKS {
            self.blocks.pop_front().unwrap_or_default()
        } else {
            Block::default()
        };
        block.bytes.clear();
        block.starts.clear();
        self.blocks.push_back(block);
    }
}
