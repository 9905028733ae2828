// The hand-written half of Native/GroundQuery.h. Include that header, not this one.
#pragma once

#ifdef ORRERY_HOST_TYPES
#error "With ORRERY_HOST_TYPES the terrain is the host's own: include only GroundJournal.h and SculptCommand.h."
#endif

/// A place or a height from a query, as commands and features take it: rounded, and saturated. NaN is `INT32_MIN`.
inline int32_t ToMillimetres(double Metres) { return orrery_to_millimetres(Metres); }

/// A sphere.
inline FGroundShape GroundSphere(double Radius) { return {Radius, {}, {}, EGroundShapeKind::Sphere}; }

/// A capsule whose round ends are centred `HalfAxis` before and after its centre.
inline FGroundShape GroundCapsule(FWorldXYZ HalfAxis, double Radius) {
    return {Radius, HalfAxis, {}, EGroundShapeKind::Capsule};
}

/// A box, turned by the quaternion (X, Y, Z, W).
inline FGroundShape GroundBox(FWorldXYZ HalfSize, double X = 0, double Y = 0, double Z = 0, double W = 1) {
    return {0, HalfSize, {X, Y, Z, W}, EGroundShapeKind::Box};
}

/// Changes a point of the ground's own frame into a host's.
inline ETerrainStatus ToHost(const FHostFrame& Frame, FWorldXYZ& Point) { return orrery_frame_to_host(&Frame, &Point); }

/// Changes a host's point into the ground's own frame.
inline ETerrainStatus ToGround(const FHostFrame& Frame, FWorldXYZ& Point) {
    return orrery_frame_to_ground(&Frame, &Point);
}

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

    /// The map's origin, spacing and size. An empty query gives a grid with no cells.
    FTerrainGrid Grid() const {
        FTerrainGridRecord In;
        orrery_query_grid(Native(), &In);
        return {In.OriginX_mm, In.OriginY_mm, In.Spacing_mm, In.CellsX, In.CellsY, In.TileCells};
    }

    /// A hash of the ground's content, equal on every machine that holds the same ground.
    uint64_t StateHash() const { return orrery_query_state_hash(Native()); }

    // Points. Places are in metres. A place that is off the map or NaN has no answer, and then `Out` is not written.

    /// The height on the triangle there. False off the map and in a hole.
    bool HeightAt(FWorldXY Where, double& OutMetres) const {
        return orrery_query_height_at(Native(), Where.X, Where.Y, &OutMetres);
    }

    /// That triangle's unit normal, facing up. False off the map and in a hole.
    bool NormalAt(FWorldXY Where, FWorldXYZ& Out) const {
        return orrery_query_normal_at(Native(), Where.X, Where.Y, &Out);
    }

    /// That triangle's steepness: 0 is flat, and 1 is 45 degrees. False off the map and in a hole.
    bool SlopeAt(FWorldXY Where, double& OutRiseOverRun) const {
        return orrery_query_slope_at(Native(), Where.X, Where.Y, &OutRiseOverRun);
    }

    /// The cell's class; `kHoleClass` in a hole. False off the map.
    bool ClassAt(FWorldXY Where, uint8_t& Out) const { return orrery_query_class_at(Native(), Where.X, Where.Y, &Out); }

    /// Whether the place is on the map and in a hole.
    bool IsHole(FWorldXY Where) const { return orrery_query_is_hole(Native(), Where.X, Where.Y); }

    /// The paint, interpolated over the same triangle as the height. False off the map.
    bool PaintAt(FWorldXY Where, FGroundPaint& Out) const {
        return orrery_query_paint_at(Native(), Where.X, Where.Y, &Out);
    }

    /// The loose earth on the nearest post. False off the map and in a hole.
    bool LooseAt(FWorldXY Where, FGroundLoose& Out) const {
        return orrery_query_loose_at(Native(), Where.X, Where.Y, &Out);
    }

    /// What a class of ground is like to dig.
    FGroundMaterial Material(uint8_t Class) const {
        FGroundMaterial Found;
        orrery_query_material(Native(), Class, &Found);
        return Found;
    }

    /// `HeightAt` for each place, with NaN where there is no answer.
    ETerrainStatus HeightsAt(const FWorldXY* Places, size_t Count, double* OutMetres) const {
        return orrery_query_heights_at(Native(), Places, Count, OutMetres);
    }

    /// The height, normal, slope and class at each place.
    ETerrainStatus SamplesAt(const FWorldXY* Places, size_t Count, FGroundSample* Out) const {
        return orrery_query_samples_at(Native(), Places, Count, Out);
    }

    /// `PaintAt` for each place, with every weight 0 where there is no answer.
    ETerrainStatus PaintsAt(const FWorldXY* Places, size_t Count, FGroundPaint* Out) const {
        return orrery_query_paints_at(Native(), Places, Count, Out);
    }

    // Height ranges, in millimetres. Posts in holes count. A coarse page contributes its full-resolution min and max,
    // so a range always contains the true one, and is exact at level 0.

    /// The min and max height in a rectangle that lies on the map.
    ETerrainStatus HeightRange(const FGroundRect& Posts, FGroundHeightRange& Out) const {
        return orrery_query_height_range(Native(), &Posts, &Out);
    }

    /// The same for the cells under a rectangle whose corners are in metres. False if none of it is on the map.
    bool HeightRangeOver(FWorldXY Lower, FWorldXY Upper, FGroundHeightRange& Out) const {
        return orrery_query_height_range_over(Native(), &Lower, &Upper, &Out);
    }

    /// The finest scale for `CopyHeights16` that covers these posts' heights.
    ETerrainStatus FitHeightScale(const FGroundRect& Posts, FGroundHeightScale& Out) const {
        return orrery_query_fit_height_scale(Native(), &Posts, &Out);
    }

    // Rays. Points and distances are in metres. Rays go through holes.

    /// The first hit, from above or below. `Direction` may have any length, and `MaxDistance` may be infinite.
    /// False for a miss, a direction of 0, and a NaN anywhere.
    bool Raycast(FWorldXYZ Origin, FWorldXYZ Direction, double MaxDistance, FGroundHit& Out) const {
        const FGroundRay Ray{Origin, Direction, MaxDistance};
        return orrery_query_raycast(Native(), &Ray, &Out);
    }

    /// `Raycast` for each ray. A miss leaves its place in `Out` as it was.
    ETerrainStatus Raycasts(const FGroundRay* Rays, size_t Count, FGroundHit* Out, bool* OutDidHit) const {
        return orrery_query_raycasts(Native(), Rays, Count, Out, OutDidHit);
    }

    /// Whether no ground lies between two points, ignoring a millimetre at each end. False if either is not finite.
    bool HasLineOfSight(FWorldXYZ From, FWorldXYZ To) const {
        return orrery_query_has_line_of_sight(Native(), &From, &To);
    }

    // Shapes, in metres, against the same triangles as rays. Holes have none.

    /// Moves a shape's centre from `Origin` until the shape touches the ground. `Out.Distance` is the centre's travel.
    /// A shape that starts inside the ground hits at 0 with its deepest contact, and sets `OutStartsInside`.
    /// False for a miss, a bad shape, a direction of 0, and a NaN anywhere.
    bool Sweep(const FGroundShape& Shape, FWorldXYZ Origin, FWorldXYZ Direction, double MaxDistance, FGroundHit& Out,
               bool* OutStartsInside = nullptr) const {
        const FGroundRay Ray{Origin, Direction, MaxDistance};
        return orrery_query_sweep(Native(), &Shape, &Ray, &Out, OutStartsInside);
    }

    /// `Sweep` of a sphere.
    bool SweepSphere(FWorldXYZ Origin, FWorldXYZ Direction, double MaxDistance, double Radius, FGroundHit& Out,
                     bool* OutStartsInside = nullptr) const {
        return Sweep(GroundSphere(Radius), Origin, Direction, MaxDistance, Out, OutStartsInside);
    }

    /// The deepest contact of a shape that is in the ground, or buried under it. False if it is clear or only touches.
    bool Contact(const FGroundShape& Shape, FWorldXYZ Centre, FGroundContact& Out) const {
        return orrery_query_contact(Native(), &Shape, &Centre, &Out);
    }

    /// Both triangles of each cell whose bounds touch `Box`. Returns how many there are, and writes those that fit.
    size_t TrianglesIn(const FHostFrame& Frame, const FHostBox& Box, FGroundTriangle* Out, size_t Capacity) const {
        return orrery_query_triangles_in(Native(), &Frame, &Box, Out, Capacity);
    }

    // Copies. The rectangle must lie on the map. Its first post or cell goes to `Out[0]`, and X runs fastest unless
    // the strides say otherwise. Nothing between the values is touched, so threads may share one buffer.

    /// The cells in these edit tiles, clipped to the map.
    FGroundRect CellsOf(const FTileRange& EditTiles) const {
        FGroundRect Cells;
        orrery_query_cells_of(Native(), &EditTiles, &Cells);
        return Cells;
    }

    /// The posts at the corners of those cells.
    FGroundRect PostsOf(const FTileRange& EditTiles) const {
        FGroundRect Posts;
        orrery_query_posts_of(Native(), &EditTiles, &Posts);
        return Posts;
    }

    /// Heights in millimetres, in packed rows. Posts in holes keep their heights.
    ETerrainStatus CopyHeights(int32_t PostX, int32_t PostY, uint32_t Width, uint32_t Height, int32_t* Out_mm) const {
        return CopyHeights(FGroundRect{PostX, PostY, Width, Height}, Out_mm);
    }

    /// Heights in millimetres.
    ETerrainStatus CopyHeights(const FGroundRect& Posts, int32_t* Out_mm, const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_heights(Native(), &Posts, Out_mm, &Strides);
    }

    /// Heights in metres.
    ETerrainStatus CopyHeightsMetres(const FGroundRect& Posts, float* OutMetres,
                                     const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_heights_metres(Native(), &Posts, OutMetres, &Strides);
    }

    /// Writes `Mark` over each post whose cells are all holes. For physics engines that mark holes on posts.
    ETerrainStatus MarkHolePosts(const FGroundRect& Posts, float Mark, float* OutMetres,
                                 const FGroundStrides& Strides = {}) const {
        return orrery_query_mark_hole_posts(Native(), &Posts, Mark, OutMetres, &Strides);
    }

    /// Heights as the nearest count of steps above `Scale.Min_mm`, clamped to 0..65535.
    ETerrainStatus CopyHeights16(const FGroundRect& Posts, const FGroundHeightScale& Scale, uint16_t* Out,
                                 const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_heights_u16(Native(), &Posts, &Scale, Out, &Strides);
    }

    /// The same values minus 32768.
    ETerrainStatus CopyHeights16(const FGroundRect& Posts, const FGroundHeightScale& Scale, int16_t* Out,
                                 const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_heights_i16(Native(), &Posts, &Scale, Out, &Strides);
    }

    /// Smooth unit normals for shading, each from the four posts around.
    ETerrainStatus CopyNormals(const FGroundRect& Posts, FGroundNormal* Out, const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_normals(Native(), &Posts, Out, &Strides);
    }

    /// The same as RGBA8 texels: the bytes are X, Y and Z as `127.5 * (N + 1)`, rounded, then 255.
    ETerrainStatus CopyNormalsRgba(const FGroundRect& Posts, uint32_t* Out, const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_normals_rgba(Native(), &Posts, Out, &Strides);
    }

    /// The class of each cell; `kHoleClass` in a hole.
    ETerrainStatus CopyClasses(const FGroundRect& Cells, uint8_t* Out, const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_classes(Native(), &Cells, Out, &Strides);
    }

    /// For each cell, the byte that `Map` gives its class.
    ETerrainStatus CopyMaterials(const FGroundRect& Cells, const FGroundClassMap& Map, uint8_t* Out,
                                 const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_materials(Native(), &Cells, &Map, Out, &Strides);
    }

    /// For each cell, 255 if it is a hole and 0 if not.
    ETerrainStatus CopyHoles(const FGroundRect& Cells, uint8_t* Out, const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_holes(Native(), &Cells, Out, &Strides);
    }

    /// The material of each post's loose earth, or `kNoMaterial`.
    ETerrainStatus CopyLoose(const FGroundRect& Posts, uint8_t* Out, const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_loose(Native(), &Posts, Out, &Strides);
    }

    /// One paint layer's weights, out of 255.
    ETerrainStatus CopyPaint(const FGroundRect& Posts, uint8_t Layer, uint8_t* Out,
                             const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_paint(Native(), &Posts, Layer, Out, &Strides);
    }

    /// The weights of four consecutive layers as RGBA8 texels, with `FirstLayer` in the first byte.
    ETerrainStatus CopyPaintRgba(const FGroundRect& Posts, uint8_t FirstLayer, uint32_t* Out,
                                 const FGroundStrides& Strides = {}) const {
        return orrery_query_copy_paint_rgba(Native(), &Posts, FirstLayer, Out, &Strides);
    }

    // Changes.

    /// Copies the journal's entries after the cursor, up to this snapshot's revision, and moves the cursor past them.
    FChangesRead ChangesSince(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) const {
        FChangesRead Read;
        orrery_query_changes_since(Native(), &Cursor, Out, Capacity, &Read);
        return Read;
    }

    /// The same, but only entries that match the filter, unclipped. The cursor skips the others.
    FChangesRead ChangesSince(FGroundCursor& Cursor, const FGroundFilter& Filter, FGroundChange* Out,
                              size_t Capacity) const {
        FChangesRead Read;
        orrery_query_matching_changes_since(Native(), &Cursor, &Filter, Out, Capacity, &Read);
        return Read;
    }

    /// Lists the edit tiles whose heights, classes or paint differ from those of another snapshot on the same grid.
    /// `OutCount` is how many there are, even if only the first `Capacity` fit.
    ETerrainStatus ChangedTiles(const FGroundQuery& Older, FGroundTileChange* Out, size_t Capacity, size_t& OutCount,
                                const FGroundFilter& Filter = {}) const {
        return orrery_query_changed_tiles(Native(), Older.Native(), &Filter, Out, Capacity, &OutCount);
    }

    // Features. These two allocate. Each lists features from the bottom of the stack up, and returns the total, which
    // may exceed `Capacity`. A feature's points last as long as this snapshot.

    /// The features whose outlines touch a rectangle, in metres.
    size_t FeaturesIn(FWorldXY Min, FWorldXY Max, FFeature* Out, size_t Capacity) const {
        return orrery_query_features_in(Native(), &Min, &Max, Out, Capacity);
    }

    /// The features whose outlines contain a point.
    size_t FeaturesAt(FWorldXY Where, FFeature* Out, size_t Capacity) const {
        return FeaturesIn(Where, Where, Out, Capacity);
    }

    /// Fits a path to the land within a max grade. Writes its new points to `Out`, and sets `OutPath`, which may be
    /// `Path`, to a path through them that is ready to commit. `kMaxPathPoints` always fit. If only the first
    /// `Capacity` do, `OutPath.PointCount` is still how many there are, and `OutPath.Points` is null. It allocates. On
    /// a streamed world it waits for the pages under the path that are not at full resolution.
    ETerrainStatus DrapePath(FFeature Path, const FDrapeOptions& Options, FFeaturePoint* Out, size_t Capacity,
                             FFeature& OutPath) const {
        return orrery_query_drape_path(Native(), &Path, &Options, Out, Capacity, &OutPath);
    }

    // The far field and streaming.

    /// Copies `kFarTilePosts` squared heights, row by row: every 2^Level-th post, starting one sample before
    /// `Tile * kFarTileCells`. Beyond the map, heights are clamped to the rim.
    ETerrainStatus CopyFarTile(uint32_t Level, FTileXY Tile, int32_t* Out_mm) const {
        return orrery_query_copy_far_tile(Native(), Level, Tile.X, Tile.Y, Out_mm);
    }

    /// The far tiles of a level to copy again for a far entry's `EditTiles`.
    FTileRange FarTilesOver(const FTileRange& EditTiles, uint32_t Level) const {
        FTileRange Tiles;
        orrery_query_far_tiles_over(Native(), &EditTiles, Level, &Tiles);
        return Tiles;
    }

    /// The LOD that is resident there: 0 for full resolution, up to `kCoarsestLevel`. False off the map.
    bool DetailAt(FWorldXY Where, uint8_t& OutLevel) const {
        return orrery_query_detail_at(Native(), Where.X, Where.Y, &OutLevel);
    }

    /// Reads and decodes one overlay for `FTerrainWorld::Land`. It waits for the pack, so call it on a worker.
    ETerrainStatus ReadOverlay(const FGroundPageRequest& Request, FGroundOverlay& Out) const {
        return Out.Handle.Replace(
            [&](const OrreryOverlay** Made) { return orrery_query_read_overlay(Native(), &Request, Made); });
    }

    // Saving.

    /// Replaces the file atomically with a save of this snapshot. A failure leaves the old file.
    ETerrainStatus Save(const char* Utf8Path) const { return orrery_query_save_file(Native(), Utf8Path); }

    /// The same bytes, for the engine's own save system.
    ETerrainStatus Save(FTerrainBytes& Out) const {
        return Out.Handle.Replace([&](const OrreryBytes** Made) { return orrery_query_save(Native(), Made); });
    }

private:
    OrreryDetail::THandle<OrrerySnapshot, orrery_query_release, orrery_query_retain> Handle;
};
