// A world of 32,768 x 32,768 posts, and the pages of a pack beside other codecs.
// link: -lLerc -lzstd
#include "Native/TerrainPack.h"
#include "Steps.h"

#include <Lerc_c_api.h>
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <malloc.h>
#include <numbers>
#include <unistd.h>
#include <zstd.h>

namespace {

constexpr uint32_t kHugeCells = 32'767;
constexpr int32_t kPagePosts = kPageCells + 1;

void Check(ETerrainStatus Status, const char* What) { Require(Status == ETerrainStatus::Ok, What); }

/// A file that has no name once it is open, so that even an aborted run leaves nothing behind.
struct FPackFile {
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> File{nullptr, std::fclose};
    uint64_t Size = 0;
    /// A path that leads to it for as long as this lives.
    std::string Path;

    explicit FPackFile(const std::function<void(const char*)>& Bake) {
        const std::string Name = std::filesystem::temp_directory_path() / ("orrery-" + std::to_string(getpid()));
        Bake(Name.c_str());
        Size = std::filesystem::file_size(Name);
        File.reset(std::fopen(Name.c_str(), "rb"));
        Path = "/proc/self/fd/" + std::to_string(fileno(File.get()));
        std::remove(Name.c_str());
    }

    std::shared_ptr<FTerrainWorld> Open(const FTerrainWorldOptions& Options = {}) const {
        auto World = std::make_shared<FTerrainWorld>();
        Check(OpenPackedWorld(Path.c_str(), *World, Options), "OpenPackedWorld");
        return World;
    }
};

/// How far the process's resident memory rises during some work.
double PeakMiB(const std::function<void()>& Work) {
    const auto Peak = [] {
        std::ifstream Status("/proc/self/status");
        std::string Word;
        while (Status >> Word && Word != "VmHWM:") {
        }
        double KiB = 0;
        Require(bool(Status >> KiB), "Reading the peak memory");
        return KiB / 1024;
    };
    malloc_trim(0);
    Require(bool(std::ofstream("/proc/self/clear_refs") << 5 << std::flush), "Resetting the peak memory");
    const double Before = Peak();
    Work();
    return Peak() - Before;
}

/// A page of `Ground`, which is mirrored over and over past its edges.
std::vector<int32_t> PageOf(const FGround& Ground, FGroundPageXY Page, uint32_t PostsX, uint32_t PostsY) {
    const auto Mirror = [](uint32_t Post, uint32_t Cells) {
        return std::min(Post % (2 * Cells), 2 * Cells - Post % (2 * Cells));
    };
    std::vector<uint32_t> Columns(PostsX);
    for (uint32_t X = 0; X < PostsX; ++X) {
        Columns[X] = Mirror(Page.X * kPageCells + X, Ground.Grid.CellsX);
    }
    std::vector<int32_t> Heights_mm(size_t{PostsX} * PostsY);
    for (size_t Y = 0; Y < PostsY; ++Y) {
        const size_t Row = size_t{Mirror(Page.Y * kPageCells + uint32_t(Y), Ground.Grid.CellsY)} * Ground.PostsX();
        std::ranges::transform(Columns, &Heights_mm[Y * PostsX],
                               [&](uint32_t X) { return Ground.Heights_mm[Row + X]; });
    }
    return Heights_mm;
}

void BakeHuge(const char* Path) {
    FTerrainPackWriter Writer;
    Check(FTerrainPackWriter::Create({0, 0, 1000, kHugeCells, kHugeCells}, Path, Writer), "Create");
    const auto Posts = [](int32_t Page) { return std::min(kPageCells, kHugeCells - Page * kPageCells) + 1; };
    for (int32_t Y = 0; Y * kPageCells < kHugeCells; ++Y) {
        for (int32_t X = 0; X * kPageCells < kHugeCells; ++X) {
            Check(Writer.AddPage({X, Y}, PageOf(FractalGround(), {X, Y}, Posts(X), Posts(Y)).data()), "AddPage");
        }
    }
    Check(Writer.Finish(), "Finish");
}

double BakePeakMiB = 0;

const FPackFile& Huge() {
    FractalGround();
    static const FPackFile File([](const char* Path) { BakePeakMiB = PeakMiB([&] { BakeHuge(Path); }); });
    return File;
}

/// From corner to corner with the default tiers and history, digging a trench all the way.
void Cross(const FPackFile& Pack) {
    const auto World = Pack.Open();
    World->SetFarData(true);
    FSculptCommand Dig = BrushOf(EBrushKind::Raise, 16, World->Query().Grid());
    Dig.Strength_mm = -500;
    for (uint32_t Metres = 0; Metres < kHugeCells; Metres += 8) {
        const FWorldXY Place{double(Metres), double(Metres)};
        Check(World->Stream(&Place, 1), "Stream");
        Dig.Stroke = Metres / 512 + 1;
        Dig.CentreX_mm = Dig.CentreY_mm = int32_t(Metres * 1000);
        Require(World->ApplyBrush(Dig) == ESculptRefusal::None, "ApplyBrush");
    }
}

/// The median of five turns each, with the file in the system's cache, where reading it is fastest.
FSides Opening() {
    const FPackFile& Pack = Huge();
    std::vector<char> Buffer(1 << 20);
    std::vector<double> Ours, Peer;
    for (int Turn = 0; Turn < 5; ++Turn) {
        std::shared_ptr<FTerrainWorld> World;
        Ours.push_back(Nanoseconds([&] { World = Pack.Open(); }) / 1e6);
        std::ifstream File(Pack.Path, std::ios::binary);
        const auto ReadAll = [&] {
            while (File.read(Buffer.data(), std::ssize(Buffer))) {
            }
        };
        Peer.push_back(Nanoseconds(ReadAll) / 1e6);
    }
    std::ranges::sort(Ours);
    std::ranges::sort(Peer);
    return {Figure(Ours[2]), Figure(Peer[2])};
}

FSides Stepping(uint32_t RadiusPosts) {
    const FSculptCommand Brush = BrushOf(EBrushKind::Raise, RadiusPosts, FractalGround().Grid);
    FSides Sides{WorldSteps(Huge().Open(), Brush), WorldSteps(FractalGround().MakeWorld(), Brush)};
    // A first lap of the path makes its pages resident.
    const size_t Lap = BrushPath(Brush, FractalGround().Grid).size();
    Sides.Ours(Lap);
    Sides.Peer(Lap);
    return Sides;
}

FSides ColdEdits() {
    constexpr uint32_t kRadius = 2048;
    const auto World = Huge().Open(WithoutHistory());
    FSculptCommand Brush = BrushOf(EBrushKind::Raise, kRadius, World->Query().Grid());
    Brush.CentreX_mm = Brush.CentreY_mm = 8'000'000;
    Brush.Strength_mm = 20'000;
    const double Before = HeapBytes();
    Require(World->ApplyBrush(Brush) == ESculptRefusal::None, "ApplyBrush");
    Check(World->Stream(nullptr, 0), "Stream");
    return {Figure((HeapBytes() - Before) / (std::numbers::pi * kRadius * kRadius)), Figure(2)};
}

enum class ECodec : uint8_t { Lerc, Zstd };

/// The first 4 x 4 pages of some ground, in a pack that is in memory and as another codec holds them.
struct FPages {
    static constexpr int32_t kCount = 16;
    static constexpr unsigned kLercInt = 4;
    ECodec Codec;
    std::vector<char> Pack;
    size_t BytesRead = 0;
    FTerrainWorld World;
    std::vector<std::vector<uint8_t>> Blobs;
    std::vector<int32_t> Heights_mm;
    std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> Zstd{ZSTD_createDCtx(), ZSTD_freeDCtx};

    FPages(const FGround& Ground, ECodec Peer) : Codec(Peer) {
        const FPackFile File([&](const char* Path) { Check(BakePack(Ground.MakeWorld()->Query(), Path), "BakePack"); });
        Pack.resize(File.Size);
        std::ifstream(File.Path, std::ios::binary).read(Pack.data(), std::ssize(Pack));
        const auto Read = [](void* Context, uint64_t Offset, uint8_t* Out, size_t Size) {
            auto& Pages = *static_cast<FPages*>(Context);
            std::copy_n(&Pages.Pack[Offset], Size, reinterpret_cast<char*>(Out));
            Pages.BytesRead += Size;
            return true;
        };
        Check(OpenPackedWorld(Read, this, Pack.size(), World), "OpenPackedWorld");
        for (int32_t Index = 0; Index < kCount; ++Index) {
            Heights_mm = PageOf(Ground, {Index % 4, Index / 4}, kPagePosts, kPagePosts);
            Blobs.push_back(Encode());
        }
    }

    size_t RawBytes() const { return Heights_mm.size() * sizeof(int32_t); }

    std::vector<uint8_t> Encode() const {
        std::vector<uint8_t> Blob(2 * RawBytes());
        unsigned Size = 0;
        if (Codec == ECodec::Zstd) {
            Size = unsigned(ZSTD_compress(Blob.data(), Blob.size(), Heights_mm.data(), RawBytes(), 3));
        } else {
            lerc_encode(Heights_mm.data(), kLercInt, 1, kPagePosts, kPagePosts, 1, 0, nullptr, 0, Blob.data(),
                        unsigned(Blob.size()), &Size);
        }
        Blob.resize(Size);
        return Blob;
    }

    void DecodeOurs(uint64_t Index) const {
        FGroundOverlay Overlay;
        Check(World.Query().ReadOverlay({{int32_t(Index % 4), int32_t(Index / 4 % 4)}}, Overlay), "ReadOverlay");
    }

    void DecodePeer(uint64_t Index) {
        const std::vector<uint8_t>& Blob = Blobs[Index % kCount];
        Require(Codec == ECodec::Zstd ? ZSTD_decompressDCtx(Zstd.get(), Heights_mm.data(), RawBytes(), Blob.data(),
                                                            Blob.size()) == RawBytes()
                                      : lerc_decode(Blob.data(), unsigned(Blob.size()), 0, nullptr, 1, kPagePosts,
                                                    kPagePosts, 1, kLercInt, Heights_mm.data()) == 0,
                "Decoding a page");
    }
};

FSides Decoding(const std::shared_ptr<FPages>& Pages) {
    return {Timed([Pages](uint64_t Index) { Pages->DecodeOurs(Index); }),
            Timed([Pages](uint64_t Index) { Pages->DecodePeer(Index); })};
}

FSides Sizes(const std::shared_ptr<FPages>& Pages) {
    size_t PeerBytes = Pages->BytesRead = 0;
    for (int32_t Index = 0; Index < FPages::kCount; ++Index) {
        Pages->DecodeOurs(Index);
        PeerBytes += Pages->Blobs[Index].size();
    }
    const double Posts = double(FPages::kCount) * kPageCells * kPageCells;
    return {Figure(double(Pages->BytesRead) / Posts), Figure(double(PeerBytes) / Posts)};
}

void AddPageRows(const std::string& Name, const FGround* (*Ground)()) {
    for (const ECodec Codec : {ECodec::Lerc, ECodec::Zstd}) {
        const auto On = [=](FSides (*Sides)(const std::shared_ptr<FPages>&)) {
            return [=] { return Ground() != nullptr ? Sides(std::make_shared<FPages>(*Ground(), Codec)) : FSides{}; };
        };
        const char* Peer = Codec == ECodec::Lerc ? "LERC" : "zstd 3";
        AddRow("Pack page decoded, " + Name + ", beside " + Peer, Peer, 2, On(Decoding));
        AddFigure("Pack page size, " + Name + ", beside " + Peer, Peer, 1, "bytes a post", On(Sizes));
    }
}

const FRows Rows([] {
    AddPageRows("fractal", [] { return &FractalGround(); });
    AddPageRows("N42E001", RealGround);
    AddFigure("Stream 32,768: bake, peak memory", "the limit", 1, "MiB", [] {
        Huge();
        return FSides{Figure(BakePeakMiB), Figure(1024)};
    });
    AddFigure("Stream 32,768: cross while digging, peak memory", "the limit", 1, "MiB", [] {
        const FPackFile& Pack = Huge();
        return FSides{Figure(PeakMiB([&] { Cross(Pack); })), Figure(256)};
    });
    AddFigure("Stream 32,768: open", "reading the file", 20, "ms", Opening);
    AddRow("Stream 32,768: Raise, radius 16", "2,048 in memory", 1 / 1.25, [] { return Stepping(16); });
    AddRow("Stream 32,768: a publish (Raise, radius 1)", "2,048 in memory", 1 / 1.25, [] { return Stepping(1); });
    AddFigure("Stream 32,768: edited ground far away", "the limit", 1, "bytes a post", ColdEdits);
});

} // namespace
