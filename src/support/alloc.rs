//! Large buffers whose size comes from a file, a peer or a caller. Failing to get one is an error, not an abort.

use super::error::Result;

pub(crate) fn zeroed<T: Clone + Default>(count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count)?;
    values.resize(count, T::default());
    Ok(values)
}
