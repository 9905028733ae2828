// The hand-written half of Native/Heightmap.h. Include that header, not this one.
#pragma once

/// Black is at `LowMetres` and white at `HighMetres`.
inline FHeightmapScale HeightmapRange(double LowMetres, double HighMetres) {
    return {LowMetres, HighMetres, EHeightmapScaleKind::Range, {}};
}

/// Samples count units of `UnitMetres` up from `ZeroMetres`: 1 for metres, 0.3048 for feet.
inline FHeightmapScale HeightmapUnits(double UnitMetres, double ZeroMetres = 0) {
    return {ZeroMetres, ZeroMetres + UnitMetres, EHeightmapScaleKind::PerUnit, {}};
}

/// An Unreal landscape's Z scale, and its Z location in centimetres.
inline FHeightmapScale HeightmapUnrealScale(double ZScale = 100, double LocationZ = 0) {
    FHeightmapScale Scale;
    orrery_heightmap_unreal_scale_abi2(ZScale, LocationZ, &Scale);
    return Scale;
}

/// A Unity terrain's Terrain Height and Y position, in metres.
inline FHeightmapScale HeightmapUnityScale(double TerrainHeight = 600, double PositionY = 0) {
    return HeightmapRange(PositionY, PositionY + TerrainHeight);
}

/// Reads a whole heightmap to describe it, and makes no world.
inline ETerrainStatus ReadHeightmapInfo(const char* Utf8Path, const FHeightmapImport& Options, FHeightmapInfo& Out,
                                        FTerrainProgress Progress = nullptr, void* Context = nullptr) {
    return orrery_heightmap_info_abi2(Utf8Path, &Options, Progress, Context, &Out);
}

/// Makes a world from a heightmap and its classes, holes and paint. A failure leaves `Out` and `OutInfo` unchanged.
inline ETerrainStatus ImportHeightmap(const char* Utf8Path, const FHeightmapImport& Options,
                                      const FHeightmapLayers& Layers, const FTerrainWorldOptions& WorldOptions,
                                      FTerrainWorld& Out, FHeightmapInfo* OutInfo = nullptr,
                                      FTerrainProgress Progress = nullptr, void* Context = nullptr) {
    return Out.CreateWith([&](const OrreryWorld** Made) {
        return orrery_heightmap_import_abi2(Utf8Path, &Options, &Layers, &WorldOptions, Progress, Context, Made,
                                            OutInfo);
    });
}

/// Makes a world from a heightmap alone.
inline ETerrainStatus ImportHeightmap(const char* Utf8Path, const FHeightmapImport& Options, FTerrainWorld& Out,
                                      FHeightmapInfo* OutInfo = nullptr, FTerrainProgress Progress = nullptr,
                                      void* Context = nullptr) {
    return ImportHeightmap(Utf8Path, Options, {}, {}, Out, OutInfo, Progress, Context);
}

/// Writes posts as 16-bit `.png`, `.r16` or `.raw`, or as float `.tif` in metres. A raw file gets a `.json` beside it.
/// The default scale is fitted to the ground, and one that would clip it is refused. A failure leaves the old files.
inline ETerrainStatus ExportHeightmap(const FGroundQuery& Query, const char* Utf8Path, const FHeightmapExport& Options,
                                      FHeightmapExported& Out, FTerrainProgress Progress = nullptr,
                                      void* Context = nullptr) {
    return orrery_heightmap_export_abi2(Query.Native(), Utf8Path, &Options, Progress, Context, &Out);
}

/// Writes every post, with the row of least Y first.
inline ETerrainStatus ExportHeightmap(const FGroundQuery& Query, const char* Utf8Path, FHeightmapExported& Out,
                                      const FHeightmapScale& Scale = {}, FTerrainProgress Progress = nullptr,
                                      void* Context = nullptr) {
    FHeightmapExport Options;
    Options.Scale = Scale;
    return ExportHeightmap(Query, Utf8Path, Options, Out, Progress, Context);
}

/// A brush mask read from a file. It is empty until `Load`.
class FHeightmapMask : OrreryDetail::FMoveOnly {
public:
    /// Reads a file of any format that a heightmap may have, at most `kMaxMaskSide` a side.
    static ETerrainStatus Load(const char* Utf8Path, FHeightmapMask& Out,
                               EHeightmapChannel Channel = EHeightmapChannel::Automatic) {
        return Out.Handle.Replace(
            [&](const OrreryMaskPicture** Made) { return orrery_mask_picture_load_abi2(Utf8Path, Channel, Made); });
    }

    uint32_t Width() const { return orrery_mask_picture_width(Handle.Get()); }
    uint32_t Height() const { return orrery_mask_picture_height(Handle.Get()); }
    /// Row by row, from 0 for no weight to 65535 for full. They last as long as this picture.
    const uint16_t* Samples() const { return orrery_mask_picture_samples(Handle.Get()); }

    /// Returns the id for `FSculptCommand::Mask`, or 0 if this picture is empty.
    uint64_t RegisterIn(FBrushMaskRegistry& Masks) const { return Masks.Register(Samples(), Width(), Height()); }

private:
    OrreryDetail::THandle<OrreryMaskPicture, orrery_mask_picture_release> Handle;
};
