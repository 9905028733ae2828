// Packs for the benchmarks to stream from.
#pragma once

#include "Ground.h"
#include "Native/TerrainPack.h"
#include "Rows.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>

/// A file that has no name once it is open, so that even an aborted run leaves nothing behind.
struct FPackFile {
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> File{nullptr, std::fclose};
    uint64_t Size = 0;
    /// A path that leads to it for as long as this lives.
    std::string Path;

    explicit FPackFile(const std::function<void(const char*)>& Bake) {
        const FScratchFile Named(".pack");
        Bake(Named.Path.c_str());
        Size = std::filesystem::file_size(Named.Path);
        File.reset(std::fopen(Named.Path.c_str(), "rb"));
        Path = "/proc/self/fd/" + std::to_string(fileno(File.get()));
    }

    std::shared_ptr<FTerrainWorld> Open(const FTerrainWorldOptions& Options = {}) const {
        auto World = std::make_shared<FTerrainWorld>();
        Require(OpenPackedWorld(Path.c_str(), *World, Options), "OpenPackedWorld");
        return World;
    }
};

/// A page of `Ground`, which is mirrored over and over past its edges.
inline std::vector<int32_t> PageOf(const FGround& Ground, FGroundPageXY Page, uint32_t PostsX, uint32_t PostsY) {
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

inline void BakeFractal(const char* Path, uint32_t Cells, uint32_t Spacing_mm = 1000) {
    FTerrainPackWriter Writer;
    Require(FTerrainPackWriter::Create({0, 0, Spacing_mm, Cells, Cells}, Path, Writer), "Create");
    const auto Posts = [Cells](int32_t Page) { return std::min(kPageCells, Cells - Page * kPageCells) + 1; };
    for (int32_t Y = 0; Y * kPageCells < Cells; ++Y) {
        for (int32_t X = 0; X * kPageCells < Cells; ++X) {
            Require(Writer.AddPage({X, Y}, PageOf(FractalGround(), {X, Y}, Posts(X), Posts(Y)).data()), "AddPage");
        }
    }
    Require(Writer.Finish(), "Finish");
}
