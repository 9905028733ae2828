// The hand-written half of Native/TerrainPack.h. Include that header, not this one.
#pragma once

/// Makes a streamed world on the pack at this path, which stays open. Only the coarsest level is resident at first.
inline ETerrainStatus OpenPackedWorld(const char* Utf8Path, FTerrainWorld& Out,
                                      const FTerrainWorldOptions& Options = {}) {
    return Out.CreateWith(
        [&](const OrreryWorld** Made) { return orrery_world_open_pack_abi2(Utf8Path, &Options, Made); });
}

/// The same for a pack of `Size` bytes in the host's own archive.
/// `Read` and `Context` must last as long as the world and every snapshot of it.
inline ETerrainStatus OpenPackedWorld(FTerrainPackRead Read, void* Context, uint64_t Size, FTerrainWorld& Out,
                                      const FTerrainWorldOptions& Options = {}) {
    return Out.CreateWith([&](const OrreryWorld** Made) {
        return orrery_world_open_pack_reader_abi2(Read, Context, Size, &Options, Made);
    });
}

/// The same, and the pack owns `Context`. `Release` is called exactly once: before this returns if it fails, and
/// otherwise when the last world, query, checkpoint, authority or replayer that can read the pack is destroyed.
inline ETerrainStatus OpenPackedWorld(FTerrainPackRead Read, FTerrainPackRelease Release, void* Context, uint64_t Size,
                                      FTerrainWorld& Out, const FTerrainWorldOptions& Options = {}) {
    return Out.CreateWith([&](const OrreryWorld** Made) {
        return orrery_world_open_pack_owned_reader_abi2(Read, Release, Context, Size, &Options, Made);
    });
}

/// Writes the base of a world that is in memory as a pack. Edits are left out: they belong in a save.
inline ETerrainStatus BakePack(const FGroundQuery& Query, const char* Utf8Path, FTerrainProgress Progress = nullptr,
                               void* Context = nullptr) {
    return orrery_query_bake_pack(Query.Native(), Utf8Path, Progress, Context);
}

/// Writes a pack a page at a time and in any order, so that the ground never has to fit in memory.
/// The file appears only on `Finish`, atomically.
class FTerrainPackWriter : OrreryDetail::FMoveOnly {
public:
    static ETerrainStatus Create(const FTerrainGrid& Grid, const char* Utf8Path, FTerrainPackWriter& Out) {
        const FTerrainGridRecord Record = OrreryGridRecord(Grid);
        return Out.Handle.Replace(
            [&](const OrreryPackWriter** Made) { return orrery_pack_writer_create_abi2(&Record, Utf8Path, Made); });
    }

    /// Adds a page, given as a small map of its own: `kPageCells` a side, or fewer where the map ends.
    /// It must agree with its neighbours on the posts that they share.
    ETerrainStatus AddPage(FGroundPageXY Page, const int32_t* Heights_mm, const FTerrainBaseLayers* Layers = nullptr) {
        return orrery_pack_writer_add_page(Handle.Get(), Page.X, Page.Y, Heights_mm, Layers);
    }

    /// Fills every page that has not been added with flat ground at this height. Such pages take almost no space.
    ETerrainStatus FillRest(int32_t Height_mm) { return orrery_pack_writer_fill_rest(Handle.Get(), Height_mm); }

    /// Puts the file in place. If a page is missing it says which, and more may still be added.
    ETerrainStatus Finish() { return orrery_pack_writer_finish(Handle.Get()); }

private:
    OrreryDetail::THandle<OrreryPackWriter, orrery_pack_writer_release> Handle;
};
