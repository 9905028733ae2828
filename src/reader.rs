//! Little-endian fields in bytes that may come from anyone.

use bytemuck::{AnyBitPattern, NoUninit};

use crate::error::{Result, error};

#[derive(Clone)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let left = self.rest.len();
        self.rest
            .split_off(..count)
            .ok_or_else(|| error!(Corrupt, "{count} more bytes are needed, but {left} are left"))
    }

    #[inline]
    pub fn read<T: AnyBitPattern>(&mut self) -> Result<T> {
        self.take(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }
}

/// Appends what `Reader::read` reads.
#[inline]
pub(crate) fn write(out: &mut Vec<u8>, value: impl NoUninit) {
    out.extend_from_slice(bytemuck::bytes_of(&value));
}
