// The hand-written half of Native/TerrainSave.h. Include that header, not this one.
#pragma once

/// Bytes that the library made. They never change, and copies share them. Any thread.
class FTerrainBytes {
public:
    const uint8_t* Data() const { return orrery_bytes_data(Handle.Get()); }
    size_t Size() const { return orrery_bytes_size(Handle.Get()); }

private:
    friend class FGroundQuery;

    OrreryDetail::THandle<OrreryBytes, orrery_bytes_release, orrery_bytes_retain> Handle;
};
