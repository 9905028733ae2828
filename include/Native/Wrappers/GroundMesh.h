// The hand-written half of Native/GroundMesh.h. Include that header, not this one.
#pragma once

/// Makes meshes of one snapshot. It never changes, and is cheap to copy to a worker. Any thread.
class FGroundMesher {
public:
    FGroundMesher() = default;
    explicit FGroundMesher(FGroundQuery InGround, const FGroundMeshOptions& InOptions = {})
        : Options(InOptions), Ground(static_cast<FGroundQuery&&>(InGround)) {}

    /// Writes `kPatchVertices` values to each attribute that is not null, and touches nothing between them.
    ETerrainStatus Vertices(const FGroundPatch& Patch, const FPatchBuffers& Out) const {
        return orrery_mesh_vertices(Ground.Native(), &Options, &Patch, &Out);
    }

    /// Writes up to `kPatchMaxIndices`, three for each triangle.
    ETerrainStatus Indices(const FGroundPatch& Patch, uint16_t* Out, size_t& OutCount) const {
        return orrery_mesh_indices_u16(Ground.Native(), &Options, &Patch, Out, &OutCount);
    }
    ETerrainStatus Indices(const FGroundPatch& Patch, uint32_t* Out, size_t& OutCount) const {
        return orrery_mesh_indices_u32(Ground.Native(), &Options, &Patch, Out, &OutCount);
    }

    /// An adaptive mesh of one tile, whose border has every post. A square of N cells has at most (N + 1)^2 vertices
    /// and 2 N^2 triangles. It allocates.
    ETerrainStatus Simplify(FTileXY Tile, const FGroundSimplifyOptions& How, FSimplifiedBuffers& Out) const {
        return orrery_mesh_simplify(Ground.Native(), &Options, &How, &Tile, &Out);
    }

private:
    FGroundMeshOptions Options;
    FGroundQuery Ground;
};

/// Chooses the patches that some cameras need, and says which to build and drop. It holds no snapshot.
class FGroundView : OrreryDetail::FMoveOnly {
public:
    static ETerrainStatus Create(const FGroundViewOptions& Options, FGroundView& Out) {
        return Out.Handle.Replace([&](const OrreryView** Made) { return orrery_view_create_abi2(&Options, Made); });
    }

    /// Follows the journal and the cameras, as far as the budget goes. Then take every dropped slot and every job, and
    /// build those from this same snapshot: shown together, they leave no crack.
    ETerrainStatus Update(const FGroundQuery& Ground, const FGroundCamera* Cameras, size_t Count = 1) {
        return orrery_view_update(Handle.Get(), Ground.Native(), Cameras, Count);
    }

    /// Takes the slot of a patch that is no longer drawn.
    bool NextDropped(uint32_t& OutSlot) { return orrery_view_next_dropped(Handle.Get(), &OutSlot); }

    /// Takes the nearest patch that is to be built.
    bool Next(FGroundPatchJob& Out) { return orrery_view_next(Handle.Get(), &Out); }

    /// The patches to draw, which cover the map once. Returns how many there are, and writes those that fit.
    size_t Patches(FGroundPatchDraw* Out, size_t Capacity) const {
        return orrery_view_patches(Handle.Get(), Out, Capacity);
    }

    /// Whether the last update left nothing for the next, so that the mesh is within its error.
    bool IsSettled() const { return orrery_view_is_settled(Handle.Get()); }

private:
    OrreryDetail::THandle<OrreryView, orrery_view_release> Handle;
};
