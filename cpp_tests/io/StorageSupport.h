// Ground with every layer, edits of every kind, and packs in memory, for the tests of saves and streaming.
#pragma once

#include "../support/Support.h"

#include "Native/TerrainPack.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <random>

namespace Support {

using FBytes = std::vector<uint8_t>;
constexpr ETerrainStatus kOk = ETerrainStatus::Ok;

/// A folder that is removed with this.
class FScratchFolder {
public:
    FScratchFolder() { std::filesystem::create_directory(Folder); }
    FScratchFolder(const FScratchFolder&) = delete;
    ~FScratchFolder() {
        std::error_code Ignored;
        std::filesystem::remove_all(Folder, Ignored);
    }

    std::string operator/(const char* Name) const { return (Folder / Name).string(); }
    ptrdiff_t FileCount() const { return std::distance(std::filesystem::directory_iterator(Folder), {}); }

private:
    const std::filesystem::path Folder =
        std::filesystem::temp_directory_path() / ("orrery-" + std::to_string(std::random_device()()));
};

inline FBytes ReadFile(const std::filesystem::path& Path) {
    FBytes Bytes(std::filesystem::file_size(Path));
    std::ifstream(Path, std::ios::binary).read(reinterpret_cast<char*>(Bytes.data()), std::ssize(Bytes));
    return Bytes;
}

inline FBytes SaveOf(const FGroundQuery& Query) {
    FTerrainBytes Bytes;
    EXPECT_EQ(Query.Save(Bytes), kOk) << LastTerrainError();
    return {Bytes.Data(), Bytes.Data() + Bytes.Size()};
}

inline ETerrainStatus Load(FTerrainWorld& World, const FBytes& Save) { return World.Load(Save.data(), Save.size()); }

template <typename TValueOf> auto Plane(const FGroundRect& Rect, const TValueOf& ValueOf) {
    std::vector<decltype(ValueOf(0, 0))> Values;
    for (int32_t Y = 0; Y < int32_t(Rect.Height); ++Y) {
        for (int32_t X = 0; X < int32_t(Rect.Width); ++X) {
            Values.push_back(ValueOf(Rect.X + X, Rect.Y + Y));
        }
    }
    return Values;
}

/// The heights, classes, holes and paint of a rectangle of cells. The frozen files stand on it: never change it.
struct FAuthored {
    std::vector<int32_t> Heights_mm;
    FBytes Classes, Rock;

    explicit FAuthored(const FGroundRect& Cells) {
        const FGroundRect Posts{Cells.X, Cells.Y, Cells.Width + 1, Cells.Height + 1};
        Heights_mm =
            Plane(Posts, [](int32_t X, int32_t Y) { return std::abs(X * 3 % 122 - 61) * 90 + X / 70 * Y % 53; });
        Rock = Plane(Posts, [](int32_t X, int32_t Y) { return uint8_t(X > 200 && X < 300 ? X + Y : 0); });
        Classes = Plane(Cells, [](int32_t X, int32_t Y) {
            return uint8_t(X / 4 == 5 && Y / 4 == 2 ? kHoleClass : (X / 100 + Y / 70) % 3);
        });
    }

    FTerrainBaseLayers Layers() const {
        FTerrainBaseLayers Layers;
        Layers.Classes = Classes.data();
        Layers.Paint[2] = Rock.data();
        return Layers;
    }
};

inline FTerrainWorld AuthoredWorld(uint32_t CellsX, uint32_t CellsY) {
    const FAuthored Ground({0, 0, CellsX, CellsY});
    FTerrainWorld World;
    EXPECT_EQ(CreateAuthoredWorld(GridOf(CellsX, CellsY), Ground.Heights_mm.data(), Ground.Layers(), World), kOk);
    return World;
}

/// Heights, paint, a class, a hole, a plate, a path and a keep-out, all within 60 m of a place.
inline void EditEveryLayer(FTerrainWorld& World, double X, double Y, uint64_t FirstId = 1) {
    Apply(World, Raise(X, Y, 20, -3000));
    Apply(World, Brush(EBrushKind::Smooth, X + 9, Y, 12, 500));
    Apply(World, Paint(X - 5, Y + 3, 11, 5, 140));
    Apply(World, SetClass(X + 4, Y - 6, 7, 4));
    Apply(World, SetClass(X - 12, Y, 2, kHoleClass));
    Insert(World, With(With(Plate(FirstId, X + 10, Y + 4, 6, 4, 9000), &FFeature::bSetsClass, true),
                       &FFeature::GroundClass, 7));
    const auto X_mm = int32_t(X * 1000), Y_mm = int32_t(Y * 1000);
    const FFeaturePoint Points[] = {
        {X_mm - 30'000, Y_mm - 5000, 1000, 2000}, {X_mm, Y_mm, 2000, 2500}, {X_mm + 28'000, Y_mm + 9000, 4000, 2000}};
    FFeature Road = With(Plate(FirstId + 1, 0, 0, 0, 0, 0), &FFeature::Kind, EFeatureKind::Path);
    Road.Points = Points;
    Road.PointCount = std::size(Points);
    Insert(World, Road);
    Insert(World, With(Plate(FirstId + 2, X - 40, Y, 3, 3, 0), &FFeature::Kind, EFeatureKind::KeepOut));
}

/// FNV-1a of every height, class and paint weight that a snapshot answers with. It owes nothing to `StateHash`.
inline uint64_t ContentOf(const FGroundQuery& Query) {
    uint64_t Hash = 0xCBF29CE484222325;
    const auto Add = [&](const auto& Values) {
        for (const auto Value : Values) {
            Hash = (Hash ^ static_cast<uint32_t>(Value)) * 0x100000001B3;
        }
    };
    const FTerrainGrid Grid = Query.Grid();
    Add(AllPosts(Query));
    FBytes Bytes(size_t{Grid.CellsX + 1} * (Grid.CellsY + 1));
    EXPECT_EQ(Query.CopyClasses({0, 0, Grid.CellsX, Grid.CellsY}, Bytes.data()), kOk);
    Add(Bytes);
    for (uint8_t Layer = 0; Layer < 6; ++Layer) {
        EXPECT_EQ(Query.CopyPaint({0, 0, Grid.CellsX + 1, Grid.CellsY + 1}, Layer, Bytes.data()), kOk);
        Add(Bytes);
    }
    return Hash;
}

/// A pack in memory, as an engine's archive would serve it.
struct FArchive {
    FBytes Bytes;
    std::atomic<int> Reads = 0;
    /// Reads fail once this many more have been made.
    std::atomic<int> ReadsLeft = INT32_MAX;

    explicit FArchive(FBytes Pack) : Bytes(std::move(Pack)) {}
    explicit FArchive(const FTerrainWorld& World) {
        const FScratchFolder Folder;
        EXPECT_EQ(BakePack(World.Query(), (Folder / "pack").c_str()), kOk) << LastTerrainError();
        Bytes = ReadFile(Folder / "pack");
    }

    ETerrainStatus Open(FTerrainWorld& Out, uint64_t Size) {
        const auto Read = [](void* Context, uint64_t Offset, uint8_t* To, size_t Count) {
            FArchive& Archive = *static_cast<FArchive*>(Context);
            ++Archive.Reads;
            std::copy_n(Archive.Bytes.data() + Offset, Count, To);
            return Archive.ReadsLeft-- > 0;
        };
        return OpenPackedWorld(Read, this, Size, Out);
    }

    FTerrainWorld Open() {
        FTerrainWorld World;
        EXPECT_EQ(Open(World, Bytes.size()), kOk) << LastTerrainError();
        return World;
    }
};

inline void StreamTo(FTerrainWorld& World, FWorldXY Place, uint32_t ReachCells = 32) {
    ASSERT_EQ(World.Stream(&Place, 1, {ReachCells}), kOk) << LastTerrainError();
}

inline void StreamEverything(FTerrainWorld& World) { StreamTo(World, {0, 0}, 2048); }
/// With no budget, recently edited pages go too.
inline void StreamNothing(FTerrainWorld& World) { ASSERT_EQ(World.Stream(nullptr, 0, {.BudgetBytes = 0}), kOk); }

inline int DetailAt(const FTerrainWorld& World, double X, double Y) {
    uint8_t Level = 0;
    EXPECT_TRUE(World.Query().DetailAt({X, Y}, Level));
    return Level;
}

} // namespace Support
