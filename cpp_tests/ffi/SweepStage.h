// Good arguments for every C function. Objects are made when asked for, and released with the stage.
#pragma once

#include "../io/StorageSupport.h"
#include "Sweep.h"

#include "Native/Heightmap.h"

#include <memory>

namespace Sweep {

inline void IgnoreRecord(void* /*Context*/, uint64_t /*Seq*/, const uint8_t* /*Record*/, size_t /*Size*/) {}
inline double IgnoreTriangle(void* /*Context*/, const FGroundTriangle* /*Triangle*/) { return 1; }
inline void IgnoreBox(void* /*Context*/, const FHostBox* /*Box*/) {}
inline void IgnoreNotice(void* /*Context*/, const FGroundNotice* /*Notice*/) {}
inline bool CarryOn(void* /*Context*/, uint64_t /*Done*/, uint64_t /*Total*/) { return true; }
inline bool HasEveryMask(const void* /*Masks*/, uint64_t /*Mask*/) { return true; }

inline constexpr uint32_t kCells = 40;

/// Files and bytes, which are made once.
struct FProps {
    Support::FScratchFolder Folder;
    std::string Pack = Folder / "pack", Save = Folder / "save", Checkpoint = Folder / "checkpoint",
                Records = Folder / "records", Picture = Folder / "picture.r16", Written = Folder / "written.png",
                NewRecords = Folder / "new records";
    Support::FBytes PackBytes, SaveBytes, CheckpointBytes, Piece = Support::FBytes(1000), Record;

    FProps() {
        using namespace Support;
        FTerrainWorld World = MakeWorld(GridOf(kCells, kCells));
        FHeightmapExported Exported;
        FSculptAuthority Authority;
        FSculptRecordFile File;
        const auto Keep = [](void* Self, uint64_t, const uint8_t* Bytes, size_t Size) {
            static_cast<FProps*>(Self)->Record.assign(Bytes, Bytes + Size);
        };
        EXPECT_EQ(FSculptAuthority::Create(World, Keep, this, Authority), kOk);
        const FSculptCheckpoint Start = Authority.Checkpoint();
        Piece.resize(Start.CopyPiece(0, Piece.data(), Piece.size()));
        Authority.ApplyBrush(Raise(20, 20, 4, -100));
        for (const ETerrainStatus Status :
             {BakePack(World.Query(), Pack.c_str()), World.Save(Save.c_str()), Start.Save(Checkpoint.c_str()),
              ExportHeightmap(World.Query(), Picture.c_str(), Exported), FSculptRecordFile::Open(Records.c_str(), File),
              File.Append(Record.data(), Record.size())}) {
            EXPECT_EQ(Status, kOk);
        }
        PackBytes = ReadFile(Pack);
        SaveBytes = ReadFile(Save);
        CheckpointBytes = ReadFile(Checkpoint);
    }
};

inline bool ReadPack(void* Props, uint64_t Offset, uint8_t* Out, size_t Size) {
    const Support::FBytes& Pack = static_cast<FProps*>(Props)->PackBytes;
    const bool bIsInside = Offset <= Pack.size() && Size <= Pack.size() - Offset;
    return bIsInside && std::copy_n(Pack.data() + Offset, Size, Out) == Out + Size;
}

class FStage {
public:
    explicit FStage(FProps& InProps) : Props(InProps) {}
    FStage(const FStage&) = delete;
    ~FStage() {
        for (auto Release = Releases.rbegin(); Release != Releases.rend(); ++Release) {
            (*Release)();
        }
    }

    FProps& Props;

    FTerrainGridRecord Grid{0, 0, 1000, kCells, kCells};
    FTerrainWorldOptions WorldOptions;
    FSculptCommand Dig = Support::Raise(20, 20, 4, -100);
    FSculptCommand Rut{.Brush = EBrushKind::Rut, .Width_mm = 400};
    FGroundMaterial Material;
    FSculptLimits Limits;
    FStrokeSpacing Spacing{Dig};
    FFeatureOp Op{EFeatureOpKind::Insert, Support::Plate(2, 20, 20, 3, 3, 1000)};
    FFeaturePoint RoadPoints[2] = {{10'000, 10'000}, {30'000, 20'000}};
    FFeature Road{.Id = 3, .HalfX_mm = 2000, .Kind = EFeatureKind::Path, .Points = RoadPoints, .PointCount = 2};
    FDrapeOptions Drape;
    FWorldXY Place{20, 20}, Further{30, 30};
    FWorldXYZ Above{20, 20, 50}, Beside{30, 30, 50}, Below{20, 20, -50};
    FGroundShape Shape = GroundBox({1, 2, 1});
    FHostFrame Frame;
    FGroundSolidOptions Solid;
    FGroundMeshOptions Mesh;
    FGroundSimplifyOptions Simplify;
    FGroundPatch Patch;
    std::vector<float> Vertices = std::vector<float>(kPatchVertices);
    FPatchBuffers Buffers{.Heights = {Vertices.data()}};
    FGroundViewOptions ViewOptions;
    FGroundCamera Camera;
    FHostBox Box{{5, 5, -99}, {9, 9, 99}};
    FGroundRay Ray{Above, {0.1, 0, -1}};
    FGroundRect Rect{1, 2, 30, 20};
    FTileRange Tiles{{0, 0}, {1, 1}};
    FGroundHeightScale Scale;
    FGroundFilter Filter;
    FGroundCursor Cursor;
    FGroundPublish Publish{1, 0, EChangeCause::Sculpt, {}, Tiles, EGroundChangeWhat::Heights};
    FGroundTiers Tiers;
    FGroundPageRequest Page;
    FTerrainLoad Load;
    FGroundTileQueueOptions QueueOptions{10};
    FSculptAuthorityOptions AuthorityOptions;
    FSculptReplayerOptions ReplayerOptions;
    FSculptRequest Request;
    FHeightmapImport Import;
    FHeightmapExport Export{HeightmapRange(-100, 100), {}, false, {}};
    uint8_t Wire[kSculptCommandMaxBytes] = {};
    size_t WireSize = EncodeSculptCommand(Dig, Wire, sizeof Wire);

    /// The enums in those records that a call must know.
    std::vector<void*> Enums() {
        return {&WorldOptions.VectorLevel,
                &Dig.Kind,
                &Dig.Brush,
                &Dig.Falloff,
                &Dig.FlattenDirection,
                &Dig.StampBlend,
                &Dig.MaskFlags,
                &Op.Kind,
                &Op.Feature.Kind,
                &Op.Feature.Shape,
                &Op.Feature.Earthworks,
                &Road.Kind,
                &Road.Shape,
                &Road.Earthworks,
                &Drape.Start,
                &Drape.End,
                &Publish.Cause,
                &Publish.Moved,
                &Load.OnChangedBase,
                &QueueOptions.What,
                &Import.Scale.Kind,
                &Import.Raw.Sample,
                &Import.Raw.ByteOrder,
                &Import.Voids,
                &Import.NoData,
                &Export.Scale.Kind};
    }

    /// Zeros, and more of them than any good call reads or writes.
    FPlain Room(size_t Words = 2048) { return {Rooms.emplace_back(Words).data()}; }

    /// A place for a new handle.
    template <typename T> const T** Out(void (*Release)(const T*)) {
        const auto Slot = std::make_shared<const T*>();
        Releases.emplace_back([Slot, Release] { Release(*Slot); });
        return Slot.get();
    }

    /// Rises with each publish of any of the stage's worlds.
    FRevision Publishes() const {
        FRevision Sum = 0;
        for (const OrreryWorld* Each : Worlds) {
            Sum += FGroundQuery(orrery_world_query(Each)).Revision();
        }
        return Sum;
    }

    // Each of these makes a new object.

    const OrreryWorld* World() {
        const auto Made = Out(orrery_world_release);
        orrery_world_create_abi2(&Grid, nullptr, nullptr, Made);
        return Worlds.emplace_back(*Made);
    }

    const OrreryWorld* Streamed() {
        const auto Made = Out(orrery_world_release);
        orrery_world_open_pack_reader_abi2(ReadPack, &Props, Props.PackBytes.size(), nullptr, Made);
        return Worlds.emplace_back(*Made);
    }

    const OrrerySnapshot* QueryOf(const OrreryWorld* Source) {
        return *Out(orrery_query_release) = orrery_world_query(Source);
    }

    const OrrerySnapshot* Query() { return QueryOf(World()); }

    const OrreryFeatureEdit* Edit() {
        const auto Made = Out(orrery_feature_edit_release);
        orrery_world_apply_feature_ops(World(), &Op, 1, EChangeCause::Commit, Made);
        return *Made;
    }

    /// A world that has `Op`'s feature.
    const OrreryWorld* BuiltOn() {
        Edit();
        return Worlds.back();
    }

    const OrreryOverlay** Overlay() {
        const auto Made = Out(orrery_overlay_release);
        orrery_query_read_overlay(QueryOf(Streamed()), &Page, Made);
        return Made;
    }

    const OrreryBytes* Bytes() {
        const auto Made = Out(orrery_bytes_release);
        orrery_query_save(Query(), Made);
        return *Made;
    }

    const OrreryJournal* Journal() {
        const auto Made = Out(orrery_journal_release);
        orrery_journal_create_abi1(&Grid, 16, Made);
        return *Made;
    }

    const OrreryJournalView* View() { return *Out(orrery_journal_view_release) = orrery_journal_view(Journal()); }

    const OrreryTileQueue* Queue() {
        const auto Made = Out(orrery_tile_queue_release);
        orrery_tile_queue_create_abi2(&QueueOptions, Made);
        orrery_tile_queue_update(*Made, Query(), &Place, 1);
        return *Made;
    }

    const OrreryView* GroundView() {
        const auto Made = Out(orrery_view_release);
        orrery_view_create_abi2(&ViewOptions, Made);
        orrery_view_update(*Made, Query(), &Camera, 1);
        return *Made;
    }

    const OrreryAuthority* Authority() {
        const auto Made = Out(orrery_authority_release);
        orrery_authority_create(World(), &AuthorityOptions, IgnoreRecord, nullptr, Made);
        orrery_authority_record_hash(*Made);
        return *Made;
    }

    const OrreryCheckpoint* Checkpoint() {
        return *Out(orrery_checkpoint_release) = orrery_authority_checkpoint(Authority());
    }

    const OrreryReplayer* Replayer() {
        const auto Made = Out(orrery_replayer_release);
        orrery_replayer_create(World(), &ReplayerOptions, Made);
        orrery_replayer_join(*Made, Props.CheckpointBytes.data(), Props.CheckpointBytes.size());
        return *Made;
    }

    const OrreryRecordFile* RecordFile() {
        const auto Made = Out(orrery_record_file_release);
        std::filesystem::remove(Props.NewRecords);
        orrery_record_file_open_abi2(Props.NewRecords.c_str(), Made);
        return *Made;
    }

    const OrreryPackWriter* PackWriter(bool bFull = false) {
        const auto Made = Out(orrery_pack_writer_release);
        orrery_pack_writer_create_abi2(&Grid, Props.Written.c_str(), Made);
        if (bFull) {
            orrery_pack_writer_fill_rest(*Made, 0);
        }
        return *Made;
    }

    const OrreryMaskPicture* Picture() {
        const auto Made = Out(orrery_mask_picture_release);
        orrery_mask_picture_load_abi2(Props.Picture.c_str(), {}, Made);
        return *Made;
    }

private:
    std::vector<std::function<void()>> Releases;
    std::vector<const OrreryWorld*> Worlds;
    std::vector<std::vector<uint64_t>> Rooms;
};

} // namespace Sweep
