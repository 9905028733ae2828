// Calls whose job is a whole world, a whole mask or a whole file, beside moving the same bytes.
#include "Multiplayer.h"
#include "Native/Heightmap.h"
#include "Native/TerrainBase.h"
#include "Native/TerrainPack.h"
#include "QueryScenes.h"
#include "Steps.h"

#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace {

using FFile = std::shared_ptr<FScratchFile>;

template <typename T> FSide CopyOf(const std::vector<T>& Values) {
    return Timed([Values](uint64_t) { Keep(std::vector<T>(Values).data()); });
}

/// Writes a file as large as this one, and waits for the disk.
FSide WriteLike(const FFile& Model) {
    return Timed([Bytes = std::vector<char>(std::filesystem::file_size(Model->Path)),
                  File = std::make_shared<FScratchFile>(".bin")](uint64_t) {
        const int Out = open(File->Path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
        Require(write(Out, Bytes.data(), Bytes.size()) == std::ssize(Bytes) && fsync(Out) == 0 && close(Out) == 0,
                "Writing a file");
    });
}

FSide ReadOf(const FFile& File) {
    return Timed([File, Bytes = std::vector<char>(std::filesystem::file_size(File->Path))](uint64_t) mutable {
        Require(bool(std::ifstream(File->Path, std::ios::binary).read(Bytes.data(), std::ssize(Bytes))),
                "Reading a file");
    });
}

/// A row of writing painted ground to a file with this extension.
void AddWriteRow(const char* Name, const char* Extension, ETerrainStatus (*Write)(const FGroundQuery&, const char*)) {
    AddRow(Name, "writing the bytes", 0, [=] {
        const auto File = std::make_shared<FScratchFile>(Extension);
        const FSide Ours = Timed([=](uint64_t) { Require(Write(PaintedScene().Query, File->Path.c_str()), Name); });
        Ours(1);
        return FSides{Ours, WriteLike(File)};
    });
}

ETerrainStatus Export(const FGroundQuery& Query, const char* Path) {
    FHeightmapExported Written;
    return ExportHeightmap(Query, Path, Written);
}

/// A row of reading fractal ground from a raw 16-bit file.
void AddReadRow(const char* Name, ETerrainStatus (*Read)(const char*)) {
    AddRow(Name, "reading the bytes", 0, [=] {
        const auto File = std::make_shared<FScratchFile>(".r16");
        Require(Export(PaintedScene().Query, File->Path.c_str()), "ExportHeightmap");
        return FSides{Timed([=](uint64_t) { Require(Read(File->Path.c_str()), Name); }), ReadOf(File)};
    });
}

void AddMakingRows() {
    AddRow("Create a world", "copying the heights", 0, [] {
        return FSides{Timed([](uint64_t) { FractalGround().MakeWorld(); }), CopyOf(FractalGround().Heights_mm)};
    });
    AddRow("Create a world with classes and two paint layers", "copying the heights", 0, [] {
        const FGround& Ground = PaintedScene().Ground;
        std::vector<uint8_t> Classes(Ground.Heights_mm.size()), Grass = Classes, Rock = Classes;
        PaintedScene().Query.CopyClasses({0, 0, Ground.Grid.CellsX, Ground.Grid.CellsY}, Classes.data());
        PaintedScene().Query.CopyPaint({0, 0, Ground.PostsX(), Ground.PostsY()}, 1, Grass.data());
        PaintedScene().Query.CopyPaint({0, 0, Ground.PostsX(), Ground.PostsY()}, 2, Rock.data());
        const auto Create = [=, &Ground](uint64_t) {
            const FTerrainBaseLayers Layers{Classes.data(), nullptr, {nullptr, Grass.data(), Rock.data()}};
            FTerrainWorld World;
            Require(CreateAuthoredWorld(Ground.Grid, Ground.Heights_mm.data(), Layers, World), "CreateAuthoredWorld");
        };
        return FSides{Timed(Create), CopyOf(Ground.Heights_mm)};
    });
    AddRow("Register a mask, 512 a side", "copying the samples", 0, [] {
        const std::vector<uint16_t> Samples(size_t{512} * 512, 7);
        return FSides{Timed([Samples](uint64_t) { Keep(FBrushMaskRegistry().Register(Samples.data(), 512, 512)); }),
                      CopyOf(Samples)};
    });
}

void AddFileRows() {
    AddWriteRow("Save painted ground to a file", ".save",
                [](const FGroundQuery& Query, const char* Path) { return Query.Save(Path); });
    AddWriteRow("Bake a pack of painted ground", ".pack",
                [](const FGroundQuery& Query, const char* Path) { return BakePack(Query, Path); });
    AddWriteRow("Export a PNG", ".png", Export);
    AddWriteRow("Export a raw .r16", ".r16", Export);
    AddReadRow("Import a raw .r16", [](const char* Path) {
        FTerrainWorld World;
        return ImportHeightmap(Path, {}, World);
    });
    AddReadRow("ReadHeightmapInfo of a raw .r16", [](const char* Path) {
        FHeightmapInfo Info;
        return ReadHeightmapInfo(Path, {}, Info);
    });
    AddReadRow("Load a mask from a raw .r16", [](const char* Path) {
        FHeightmapMask Mask;
        return FHeightmapMask::Load(Path, Mask);
    });
}

/// A server that has kept the records of 1,024 steps, and its checkpoint from before them.
struct FPlayed {
    FServer Server{FractalGround().MakeWorld()};
    FSculptCheckpoint Start = Server.Authority.Checkpoint();
    FClient Client{FractalGround().MakeWorld()};

    FPlayed() {
        Server.bKeeps = true;
        const FTerrainGrid& Grid = FractalGround().Grid;
        std::ranges::for_each_n(BrushPath(BrushOf(EBrushKind::Raise, 16, Grid), Grid).begin(), 1024,
                                [&](const FSculptCommand& Step) { Server.Apply(Step); });
    }

    void Record(const FFile& File) const {
        std::filesystem::remove(File->Path);
        FSculptRecordFile Log;
        Require(FSculptRecordFile::Open(File->Path.c_str(), Log), "Open");
        for (const FWire& Wire : Server.Records) {
            Require(Log.Append(Wire.Bytes.data(), Wire.Size), "Append");
        }
        Require(Log.Sync(), "Sync");
    }
};

void AddRecoveryRows() {
    AddRow("Record file: append 1,024 records and sync", "writing the bytes", 0, [] {
        const auto File = std::make_shared<FScratchFile>(".records");
        const FSide Ours = Timed([File, Played = std::make_shared<FPlayed>()](uint64_t) { Played->Record(File); });
        Ours(1);
        return FSides{Ours, WriteLike(File)};
    });
    AddRow("Record file: replay 1,024 steps", "the steps", 0, [] {
        const auto File = std::make_shared<FScratchFile>(".records");
        const auto Played = std::make_shared<FPlayed>();
        Played->Record(File);
        const FSide Steps = WorldSteps(FractalGround().MakeWorld(WithoutHistory()),
                                       BrushOf(EBrushKind::Raise, 16, FractalGround().Grid));
        return FSides{TimedAfter([Played](uint64_t) { Played->Client.Join(Played->Start); },
                                 [Played, File](uint64_t) {
                                     Require(Played->Client.Replayer.ReplayFile(File->Path.c_str()), "ReplayFile");
                                 }),
                      [Steps](uint64_t Calls) { return Steps(1024 * Calls); }};
    });
    AddRow("Join in pieces of 1,200 bytes", "in one piece", 0, [] {
        const auto Played = std::make_shared<FPlayed>();
        const FSculptCheckpoint End = Played->Server.Authority.Checkpoint();
        const auto Restart = [Played](uint64_t) {
            Require(FSculptReplayer::Create(*Played->Client.World, Played->Client.Replayer), "Create");
        };
        const auto InPieces = [Played, End, Piece = std::vector<uint8_t>(1200)](uint64_t) mutable {
            for (size_t Index = 0; Index < End.PieceCount(Piece.size()); ++Index) {
                const size_t Size = End.CopyPiece(Index, Piece.data(), Piece.size());
                Require(Played->Client.Replayer.ReceivePiece(Piece.data(), Size), "ReceivePiece");
            }
            Require(Played->Client.Replayer.Seq() == End.Seq(), "Joining");
        };
        return FSides{TimedAfter(Restart, InPieces),
                      TimedAfter(Restart, [Played, End](uint64_t) { Played->Client.Join(End); })};
    });
}

const FRows Rows([] {
    AddMakingRows();
    AddFileRows();
    AddRecoveryRows();
});

} // namespace
