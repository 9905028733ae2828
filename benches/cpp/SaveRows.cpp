// Saving and loading ground that has been edited all over.
// link: -lpng -lzstd
#include "Steps.h"

#include <png.h>
#include <zstd.h>

namespace {

/// Moves every post, by a different amount in each place.
void EditEverywhere(FTerrainWorld& World, int32_t Strength_mm) {
    const FTerrainGrid Grid = World.Query().Grid();
    FSculptCommand Brush = BrushOf(EBrushKind::Raise, Grid.CellsX, Grid);
    Brush.CentreX_mm = Brush.CentreY_mm = static_cast<int32_t>(Grid.CellsX * Grid.Spacing_mm / 2);
    Brush.Strength_mm = Strength_mm;
    Require(World.ApplyBrush(Brush), "ApplyBrush");
}

struct FEdited {
    std::shared_ptr<FTerrainWorld> World;
    FGroundRect Posts;
    std::vector<int32_t> Heights_mm;
    std::vector<uint8_t> Zstd;
    size_t ZstdSize = 0;
    FTerrainBytes Save;

    explicit FEdited(const FGround& Ground)
        : World(Ground.MakeWorld(WithoutHistory())), Posts{0, 0, Ground.PostsX(), Ground.PostsY()},
          Heights_mm(Ground.Heights_mm), Zstd(ZSTD_compressBound(RawBytes())) {
        EditEverywhere(*World, 5000);
        World->Query().CopyHeights(Posts, Heights_mm.data());
        Compress();
        TakeSave();
    }

    size_t RawBytes() const { return Heights_mm.size() * sizeof(int32_t); }
    void Compress() { ZstdSize = ZSTD_compress(Zstd.data(), Zstd.size(), Heights_mm.data(), RawBytes(), 3); }
    void TakeSave() { Require(World->Query().Save(Save), "Save"); }
};

FSides Saving(const std::shared_ptr<FEdited>& Edited) {
    // Each save follows a fresh edit, so that it finds no hash already worked out.
    const FSide Ours =
        TimedAfter([Edited](uint64_t Index) { EditEverywhere(*Edited->World, Index % 2 == 0 ? 100 : -100); },
                   [Edited](uint64_t) { Edited->TakeSave(); });
    return {Ours, Timed([Edited](uint64_t) { Edited->Compress(); })};
}

FSides Loading(const std::shared_ptr<FEdited>& Edited) {
    return {
        Timed([Edited](uint64_t) { Require(Edited->World->Load(Edited->Save.Data(), Edited->Save.Size()), "Load"); }),
        Timed([Edited](uint64_t) {
            const size_t Size =
                ZSTD_decompress(Edited->Heights_mm.data(), Edited->RawBytes(), Edited->Zstd.data(), Edited->ZstdSize);
            Require(Size == Edited->RawBytes(), "ZSTD_decompress");
        })};
}

FSides Size(const std::shared_ptr<FEdited>& Edited) {
    const FGroundQuery Query = Edited->World->Query();
    FGroundHeightScale Scale;
    std::vector<uint16_t> Samples(Edited->Heights_mm.size());
    Query.FitHeightScale(Edited->Posts, Scale);
    Query.CopyHeights16(Edited->Posts, Scale, Samples.data());
    png_image Image{};
    Image.version = PNG_IMAGE_VERSION;
    Image.width = Edited->Posts.Width;
    Image.height = Edited->Posts.Height;
    Image.format = PNG_FORMAT_LINEAR_Y;
    png_alloc_size_t PngBytes = 0;
    Require(png_image_write_to_memory(&Image, nullptr, &PngBytes, 0, Samples.data(), 0, nullptr) != 0, "libpng");
    const auto Posts = double(Samples.size());
    return {Figure(double(Edited->Save.Size()) / Posts), Figure(double(PngBytes) / Posts)};
}

void AddRowsOn(const std::string& Name, const FGround* (*Ground)()) {
    const auto On = [Ground](FSides (*Sides)(const std::shared_ptr<FEdited>&)) {
        return [=] { return Ground() != nullptr ? Sides(std::make_shared<FEdited>(*Ground())) : FSides{}; };
    };
    AddRow("Save, " + Name + " edited all over", "zstd 3 on the raw heights", 2, On(Saving));
    AddRow("Save loaded, " + Name + " edited all over", "zstd 3 on the raw heights", 2, On(Loading));
    AddFigure("Save size, " + Name + " edited all over", "16-bit PNG (lossy)", 1, "bytes a post", On(Size));
}

const FRows Rows([] {
    AddRowsOn("fractal", [] { return &FractalGround(); });
    AddRowsOn("N42E001", RealGround);
});

} // namespace
