// Importing Unreal's largest landscape. tests/heightmap_speed.rs times the other formats, beside their own decoders.
// link: -lpng
#include "Ground.h"
#include "Native/Heightmap.h"
#include "Rows.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <png.h>

namespace {

constexpr uint32_t kSide = 8129;

/// A 16-bit PNG of fractal ground.
const char* LandscapePath() {
    static const FScratchFile File(".png");
    if (!std::filesystem::exists(File.Path)) {
        FHeightmapExported Written;
        const FGroundQuery Query = MakeFractalGround(kSide, kSide).MakeWorld()->Query();
        Require(ExportHeightmap(Query, File.Path.c_str(), Written), "ExportHeightmap");
    }
    return File.Path.c_str();
}

FTerrainWorld Import(FTerrainProgress Progress = nullptr, void* Context = nullptr) {
    FTerrainWorld World;
    const ETerrainStatus Status = ImportHeightmap(LandscapePath(), {}, World, nullptr, Progress, Context);
    Require(Status, "ImportHeightmap");
    return World;
}

/// The stored bytes, with no transform. Without a handler, libpng aborts on an error.
std::unique_ptr<png_byte[]> DecodeWithLibpng() {
    std::FILE* File = std::fopen(LandscapePath(), "rb");
    png_structp Png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop Info = png_create_info_struct(Png);
    png_init_io(Png, File);
    png_read_info(Png, Info);
    const size_t RowBytes = png_get_rowbytes(Png, Info);
    std::unique_ptr<png_byte[]> Image(new png_byte[RowBytes * kSide]);
    for (size_t Y = 0; Y < kSide; ++Y) {
        png_read_row(Png, &Image[Y * RowBytes], nullptr);
    }
    png_destroy_read_struct(&Png, &Info, nullptr);
    std::fclose(File);
    return Image;
}

/// Too slow for Criterion's sample count, so each side is the median of five turns.
FSides Times() {
    LandscapePath();
    std::vector<double> Ours, Peer;
    for (int Turn = 0; Turn < 5; ++Turn) {
        FTerrainWorld World;
        std::unique_ptr<png_byte[]> Image;
        Ours.push_back(Nanoseconds([&] { World = Import(); }) / 1e6);
        Peer.push_back(Nanoseconds([&] { Image = DecodeWithLibpng(); }) / 1e6);
    }
    std::ranges::sort(Ours);
    std::ranges::sort(Peer);
    return {Figure(Ours[2]), Figure(Peer[2])};
}

FSides Memory() {
    LandscapePath();
    const double Before = HeapBytes();
    double Peak = 0;
    const auto Sample = [](void* Most, uint64_t, uint64_t) {
        *static_cast<double*>(Most) = std::max(*static_cast<double*>(Most), HeapBytes());
        return true;
    };
    const FTerrainWorld World = Import(Sample, &Peak);
    const double Finished = HeapBytes();
    return {Figure((std::max(Peak, Finished) - Before) / 1e6), Figure((Finished - Before) / 1e6)};
}

const FRows Rows([] {
    AddFigure("Import 8129 x 8129 PNG", "libpng, decoding only", 1 / 1.5, "ms", Times);
    AddFigure("Import 8129 x 8129 PNG, peak heap", "the finished world", 1 / 1.5, "MB", Memory);
});

} // namespace
