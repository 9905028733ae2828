// The hand-written half of Native/GroundTileQueue.h. Include that header, not this one.
#pragma once

/// Reads the journal for one reader, and hands out its stale tiles at the reader's own pace.
class FGroundTileQueue : OrreryDetail::FMoveOnly {
public:
    static ETerrainStatus Create(const FGroundTileQueueOptions& Options, FGroundTileQueue& Out) {
        return Out.Handle.Replace(
            [&](const OrreryTileQueue** Made) { return orrery_tile_queue_create_abi2(&Options, Made); });
    }

    /// Queues the tiles that have come into reach of these points, in metres, and those that have changed.
    /// Build them from `Ground` or from a newer snapshot. A queue for the whole map needs no points.
    ETerrainStatus Update(const FGroundQuery& Ground, const FWorldXY* Points = nullptr, size_t Count = 0) {
        return orrery_tile_queue_update(Handle.Get(), Ground.Native(), Points, Count);
    }

    /// Takes a stale tile, which then counts as built. Near ones come first, but none starves.
    bool Next(FGroundTileJob& Out) { return orrery_tile_queue_next(Handle.Get(), &Out); }

    /// Takes a tile that was handed out and has since gone out of reach.
    bool NextDropped(FTileXY& Out) { return orrery_tile_queue_next_dropped(Handle.Get(), &Out); }

    /// How many tiles `Next` has to give.
    size_t StaleCount() const { return orrery_tile_queue_stale_count(Handle.Get()); }

private:
    OrreryDetail::THandle<OrreryTileQueue, orrery_tile_queue_release> Handle;
};
