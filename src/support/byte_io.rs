//! Little-endian fields in bytes that may come from anyone.

use bytemuck::{AnyBitPattern, NoUninit};

use super::error::{Result, ensure, error};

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

    /// Takes the bytes before it allocates, so a count that lies costs nothing.
    pub fn read_many<T: AnyBitPattern>(&mut self, count: usize) -> Result<Vec<T>> {
        let bytes = self.take(count.saturating_mul(size_of::<T>()))?;
        let mut values = Vec::new();
        values.try_reserve_exact(count)?;
        values.extend(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>));
        Ok(values)
    }

    pub fn rest(self) -> &'a [u8] {
        self.rest
    }

    pub fn finish(self) -> Result<()> {
        ensure!(self.is_empty(), Corrupt, "{} bytes are left over", self.rest.len());
        Ok(())
    }
}

/// Appends what `Reader::read` reads.
#[inline]
pub(crate) fn write(out: &mut Vec<u8>, value: impl NoUninit) {
    out.extend_from_slice(bytemuck::bytes_of(&value));
}
