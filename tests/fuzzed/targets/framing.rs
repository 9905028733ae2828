//! Cuts a fuzzer's input into messages, and mends the checksums that its changes break.

use twox_hash::XxHash3_64;

/// Between messages. Unlike a length in front, it lets one message grow without spoiling the rest.
const SEPARATOR: &[u8] = b"\xA7NEXT";

pub fn joined(messages: &[impl AsRef<[u8]>]) -> Vec<u8> {
    messages.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(SEPARATOR)
}

pub fn messages(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(input);
    std::iter::from_fn(move || {
        let bytes = rest?;
        let end = bytes.windows(SEPARATOR.len()).position(|window| window == SEPARATOR);
        rest = end.map(|end| &bytes[end + SEPARATOR.len()..]);
        Some(&bytes[..end.unwrap_or(bytes.len())])
    })
}

/// The field at `offset`, if the bytes reach that far.
pub fn field<T: bytemuck::Pod>(bytes: &[u8], offset: usize) -> Option<T> {
    bytes.get(offset..)?.get(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
}

/// Writes as much of the field as the bytes have room for.
pub fn set_field(bytes: &mut [u8], offset: usize, value: impl bytemuck::Pod) {
    bytes.iter_mut().skip(offset).zip(bytemuck::bytes_of(&value)).for_each(|(old, new)| *old = *new);
}

pub fn checksum(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}

/// Makes the last eight bytes a checksum of the rest.
pub fn seal(bytes: &mut [u8]) {
    let end = bytes.len().saturating_sub(size_of::<u64>());
    set_field(bytes, end, checksum(&bytes[..end]));
}

/// The hash that the library found where the data claims another. A forger would work it out.
pub fn hash_found(failure: &orrery_terrain_core::support::error::Error) -> Option<u64> {
    let (_, rest) = failure.message.split_once("hashes to ")?;
    u64::from_str_radix(rest.get(..16)?, 16).ok()
}
