// The hand-written half of Native/GroundStreaming.h. Include that header, not this one.
#pragma once

/// One page at a finer level, read and ready to land. It never changes, and is cheap to copy. Any thread.
class FGroundOverlay {
    friend class FGroundQuery;

    OrreryDetail::THandle<OrreryOverlay, orrery_overlay_release, orrery_overlay_retain> Handle;
};

static_assert(sizeof(FGroundOverlay) == sizeof(void*), "an array of overlays is passed as an array of handles");
