// The pages of a pack, beside other codecs.
// link: -lLerc -lzstd
#include "Packs.h"

#include <Lerc_c_api.h>
#include <fstream>
#include <zstd.h>

namespace {

constexpr int32_t kPagePosts = kPageCells + 1;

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
        const FPackFile File(
            [&](const char* Path) { Require(BakePack(Ground.MakeWorld()->Query(), Path), "BakePack"); });
        Pack.resize(File.Size);
        std::ifstream(File.Path, std::ios::binary).read(Pack.data(), std::ssize(Pack));
        const auto Read = [](void* Context, uint64_t Offset, uint8_t* Out, size_t Size) {
            auto& Pages = *static_cast<FPages*>(Context);
            std::copy_n(&Pages.Pack[Offset], Size, reinterpret_cast<char*>(Out));
            Pages.BytesRead += Size;
            return true;
        };
        Require(OpenPackedWorld(Read, this, Pack.size(), World), "OpenPackedWorld");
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
        Require(World.Query().ReadOverlay({{int32_t(Index % 4), int32_t(Index / 4 % 4)}}, Overlay), "ReadOverlay");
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
});

} // namespace
