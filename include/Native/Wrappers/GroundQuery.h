// The hand-written half of Native/GroundQuery.h. Include that header, not this one.
#pragma once

#ifdef ORRERY_HOST_TYPES
#error "With ORRERY_HOST_TYPES the terrain is the host's own: include only GroundJournal.h and SculptCommand.h."
#endif

/// One snapshot of a world. It never changes, is cheap to copy, and may outlive its world. Any thread.
class FGroundQuery {
public:
    FGroundQuery() = default;
    /// Takes over a reference from one of the C functions.
    explicit FGroundQuery(const OrrerySnapshot* Owned) : Handle(Owned) {}

    /// What the C functions take. Null if this query is empty.
    const OrrerySnapshot* Native() const { return Handle.Get(); }

    /// How many publishes came before this snapshot.
    FRevision Revision() const { return orrery_query_revision(Native()); }

    /// The newest server record that the snapshot includes.
    uint64_t Seq() const { return orrery_query_seq(Native()); }

    /// Where the posts stand. An empty query gives a grid with no cells.
    FTerrainGrid Grid() const {
        FTerrainGridRecord In;
        orrery_query_grid(Native(), &In);
        return {In.OriginX_mm, In.OriginY_mm, In.Spacing_mm, In.CellsX, In.CellsY, In.TileCells};
    }

    /// A hash of the ground's content, equal on every machine that holds the same ground.
    uint64_t StateHash() const { return orrery_query_state_hash(Native()); }

    /// False off the map and in a hole.
    bool HeightAt(FWorldXY Where, double& OutMetres) const {
        return orrery_query_height_at(Native(), Where.X, Where.Y, &OutMetres);
    }

    /// Copies a rectangle of posts that lies on the map, row by row.
    ETerrainStatus CopyHeights(int32_t PostX, int32_t PostY, uint32_t Width, uint32_t Height, int32_t* Out_mm) const {
        return orrery_query_copy_heights(Native(), PostX, PostY, Width, Height, Out_mm);
    }

    /// Copies the journal's entries after the cursor, up to this snapshot's revision, and moves the cursor past them.
    FChangesRead ChangesSince(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) const {
        FChangesRead Read;
        orrery_query_changes_since(Native(), &Cursor, Out, Capacity, &Read);
        return Read;
    }

private:
    OrreryDetail::THandle<OrrerySnapshot, orrery_query_release, orrery_query_retain> Handle;
};
