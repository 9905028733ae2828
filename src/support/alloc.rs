//! Large buffers whose size comes from a file, a peer or a caller. Lacking one is an error, and does not abort the game.

use super::error::Result;

pub(crate) fn zeroed<T: Clone + Default>(count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count)?;
    values.resize(count, T::default());
    Ok(values)
}
