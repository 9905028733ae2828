//! The mask registry. C++ holds it in a slot that stays null until it is needed, and that only we read or write.

use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::boundary::{array, into_handle, or_default, release, required};
use crate::command::{Mask, MaskRegistry};
use crate::support::abi_types::Bool;
use crate::support::error::Result;

/// # Safety
/// `slot` is null or points to a live slot, as every slot argument here does.
unsafe fn atomic<'a>(slot: *mut *const MaskRegistry) -> Result<&'a AtomicPtr<MaskRegistry>> {
    let slot = required(std::ptr::NonNull::new(slot), "Slot")?;
    // SAFETY: C++ leaves the slot alone while any call may be using it.
    Ok(unsafe { AtomicPtr::from_ptr(slot.as_ptr().cast()) })
}

fn held(slot: &AtomicPtr<MaskRegistry>) -> Option<&MaskRegistry> {
    // SAFETY: a filled slot owns a reference until its wrapper is destroyed.
    unsafe { slot.load(Ordering::Acquire).as_ref() }
}

fn filled(slot: &AtomicPtr<MaskRegistry>) -> &MaskRegistry {
    loop {
        if let Some(registry) = held(slot) {
            return registry;
        }
        let new = into_handle::<MaskRegistry>(Arc::default()).cast_mut();
        if slot.compare_exchange(std::ptr::null_mut(), new, Ordering::Release, Ordering::Relaxed).is_err() {
            // SAFETY: another thread filled the slot first, so nothing else has seen ours.
            unsafe { release(new) };
        }
    }
}

/// `FBrushMaskRegistry::Register`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_masks_register(
    slot: *mut *const MaskRegistry,
    samples: *const u16,
    width: u32,
    height: u32,
) -> u64 {
    or_default(|| {
        // SAFETY: the caller's slot and array.
        let (slot, samples) =
            unsafe { (atomic(slot)?, array(samples, Mask::sample_count(width, height)?, "Samples")?) };
        filled(slot).register(samples, width, height)
    })
}

/// `FBrushMaskRegistry::Contains`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_masks_contains(slot: *mut *const MaskRegistry, mask: u64) -> Bool {
    // SAFETY: the caller's slot.
    or_default(|| Ok(held(unsafe { atomic(slot) }?).is_some_and(|registry| registry.contains(mask)).into()))
}

/// Makes `Slot` hold exactly the masks of `From`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_masks_assign(slot: *mut *const MaskRegistry, from: *mut *const MaskRegistry) {
    or_default(|| {
        // SAFETY: the caller's slots.
        let (slot, from) = unsafe { (atomic(slot)?, atomic(from)?) };
        filled(slot).assign(held(from).unwrap_or(&MaskRegistry::default()));
        Ok(())
    })
}

/// Gives up what a slot held.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_masks_release(masks: *const MaskRegistry) {
    // SAFETY: the caller's handle.
    unsafe { release(masks) }
}
