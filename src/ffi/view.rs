//! A renderer's choice of patches.

use super::boundary::{
    Exclusive, array, exclusive, into_handle, list_into, object, or_default, release, required, status,
};
use super::query::QUERY;
use crate::query::Snapshot;
use crate::query::view::{self, GroundCamera, GroundPatchDraw, GroundPatchJob, GroundViewOptions};
use crate::support::abi_types::Bool;
use crate::support::error::TerrainStatus;

const VIEW: &str = "FGroundView";

type View = Exclusive<view::View>;

fn take<T>(view: Option<&View>, out: Option<&mut T>, next: fn(&mut view::View) -> Option<T>) -> Bool {
    or_default(|| {
        let out = required(out, "Out")?;
        Ok(next(&mut *exclusive(view, VIEW)?).map(|taken| *out = taken).is_some().into())
    })
}

/// `FGroundView::Create`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_view_create_abi2(
    options: Option<&GroundViewOptions>,
    out: Option<&mut *const View>,
) -> TerrainStatus {
    status(|| {
        let out = required(out, "Out")?;
        *out = into_handle(View::new(view::View::new(required(options, "Options")?)?));
        Ok(())
    })
}

/// Destroys a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_view_release(view: *const View) {
    // SAFETY: the caller's handle.
    unsafe { release(view) }
}

/// `FGroundView::Update`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_view_update(
    view: Option<&View>,
    query: Option<&Snapshot>,
    cameras: *const GroundCamera,
    count: usize,
) -> TerrainStatus {
    status(|| {
        // SAFETY: the caller gives `count` cameras.
        let cameras = unsafe { array(cameras, count, "Cameras") }?;
        exclusive(view, VIEW)?.update(object(query, QUERY)?, cameras)
    })
}

/// `FGroundView::Next`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_view_next(view: Option<&View>, out: Option<&mut GroundPatchJob>) -> Bool {
    take(view, out, view::View::next_job)
}

/// `FGroundView::NextDropped`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_view_next_dropped(view: Option<&View>, out: Option<&mut u32>) -> Bool {
    take(view, out, view::View::next_dropped)
}

/// `FGroundView::IsSettled`.
#[unsafe(no_mangle)]
pub extern "C" fn orrery_view_is_settled(view: Option<&View>) -> Bool {
    or_default(|| Ok(exclusive(view, VIEW)?.is_settled().into()))
}

/// `FGroundView::Patches`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orrery_view_patches(
    view: Option<&View>,
    out: *mut GroundPatchDraw,
    capacity: usize,
) -> usize {
    // SAFETY: the caller's buffer.
    or_default(|| unsafe { list_into(exclusive(view, VIEW)?.patches(), out, capacity) })
}
