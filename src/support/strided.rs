//! A host's vertex buffer: values a number of bytes apart, between which other attributes may lie.
#![allow(unsafe_code, reason = "interleaved attributes overlap, so no slice can stand for one")]

use std::marker::PhantomData;

use bytemuck::NoUninit;

use super::error::{Result, ensure};

/// Room for rows of values of one size.
pub struct Strided<'a> {
    first: *mut u8,
    size: usize,
    shape: [usize; 2],
    strides: [usize; 2],
    memory: PhantomData<&'a mut [u8]>,
}

impl<'a> Strided<'a> {
    /// `shape` is the columns and rows, and `strides` the bytes from one of each to the next. 0 packs them.
    ///
    /// # Safety
    /// For `'a`, `size` bytes may be written at each of those places after `first`.
    pub(crate) unsafe fn new(
        first: *mut u8,
        size: usize,
        shape: [usize; 2],
        [column, row]: [usize; 2],
        name: &str,
    ) -> Result<Self> {
        let column = if column == 0 { size } else { column };
        let packed = column.saturating_mul(shape[0]);
        let row = if row == 0 { packed } else { row };
        ensure!(
            column >= size && row >= packed,
            InvalidArgument,
            "{name} has values of {size} bytes, which overlap at strides of {column} and {row}"
        );
        ensure!(
            row.saturating_mul(shape[1]) <= isize::MAX as usize,
            TooLarge,
            "no buffer has room for the strides of {name}"
        );
        Ok(Self { first, size, shape, strides: [column, row], memory: PhantomData })
    }

    /// Packed rows of `columns` values.
    pub fn packed<T: bytemuck::Pod>(values: &'a mut [T], columns: usize) -> Self {
        let (size, shape) = (size_of::<T>(), [columns, values.len().checked_div(columns).unwrap_or(0)]);
        Self {
            first: values.as_mut_ptr().cast(),
            size,
            shape,
            strides: [size, size * columns],
            memory: PhantomData,
        }
    }

    /// The bytes of one value.
    pub(crate) fn size(&self) -> usize {
        self.size
    }

    /// Writes the first `count` values of a row.
    #[inline(always)]
    pub(crate) fn write_row<T: NoUninit>(&self, row: usize, count: usize, value: impl Fn(usize) -> T) {
        assert!(size_of::<T>() == self.size && count <= self.shape[0] && row < self.shape[1]);
        let (first, stride) = (self.first.wrapping_add(row * self.strides[1]), self.strides[0]);
        // SAFETY: the place is one of those that were promised, and `T` has no uninitialised bytes.
        let write = |column: usize, stride: usize| unsafe {
            first.add(column * stride).cast::<T>().write_unaligned(value(column))
        };
        // With a stride that it knows, the compiler can use vectors.
        if stride == size_of::<T>() {
            (0..count).for_each(|column| write(column, size_of::<T>()));
        } else {
            (0..count).for_each(|column| write(column, stride));
        }
    }
}
