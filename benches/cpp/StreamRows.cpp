// A world of 32,768 x 32,768 posts, and coarse ground beside whole ground.
#include "Packs.h"
#include "QueryScenes.h"
#include "Steps.h"

#include <fstream>
#include <malloc.h>
#include <numbers>

namespace {

constexpr uint32_t kHugeCells = 32'767;
constexpr uint32_t kTenthCells = 10'362;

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

double BakePeakMiB = 0;

const FPackFile& Huge() {
    FractalGround();
    static const FPackFile File(
        [](const char* Path) { BakePeakMiB = PeakMiB([&] { BakeFractal(Path, kHugeCells); }); });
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
        Require(World->Stream(&Place, 1), "Stream");
        Dig.Stroke = Metres / 512 + 1;
        Dig.CentreX_mm = Dig.CentreY_mm = int32_t(Metres * 1000);
        Require(World->ApplyBrush(Dig), "ApplyBrush");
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
    Require(World->ApplyBrush(Brush), "ApplyBrush");
    Require(World->Stream(nullptr, 0), "Stream");
    return {Figure((HeapBytes() - Before) / (std::numbers::pi * kRadius * kRadius)), Figure(2)};
}

/// The same question of painted ground that is resident only at this level, and of the same ground whole.
template <typename TAsk> void AddCoarseRow(const std::string& Name, uint8_t Level, TAsk Ask) {
    AddRow("Coarse ground, level " + std::to_string(Level) + ": " + Name, "whole ground", 0, [=] {
        static const FPackFile Pack(
            [](const char* Path) { Require(BakePack(PaintedScene().Query, Path), "BakePack"); });
        const auto World = Pack.Open();
        for (int32_t Page = 0; Page < 64 && Level < kCoarsestLevel; ++Page) {
            FGroundOverlay Overlay;
            Require(World->Query().ReadOverlay({{Page % 8, Page / 8}, Level}, Overlay), "ReadOverlay");
            Require(World->Land(&Overlay, 1), "Land");
        }
        const auto Side = [&](const FGroundQuery& Query) {
            return Timed([Query, Ask = Ask, Rects = SquaresIn(2047, 129)](uint64_t Index) mutable {
                Ask(Query, Rects[Index % Rects.size()], Rects[(Index + 1) % Rects.size()]);
            });
        };
        return FSides{Side(World->Query()), Side(PaintedScene().Query)};
    });
}

void AddCoarseRows(uint8_t Level) {
    using FQuery = const FGroundQuery&;
    const auto Eyes = [](FQuery Query, FGroundRect At) {
        FWorldXYZ Place{At.X + 0.3, At.Y + 0.6, 0};
        Require(Query.HeightAt({Place.X, Place.Y}, Place.Z), "HeightAt");
        Place.Z += 2;
        return Place;
    };
    AddCoarseRow("one height", Level, [=](FQuery Query, FGroundRect At, FGroundRect) { Keep(Eyes(Query, At).Z); });
    AddCoarseRow("one sample", Level, [](FQuery Query, FGroundRect At, FGroundRect) {
        const FWorldXY Place{At.X + 0.3, At.Y + 0.6};
        FGroundSample Sample;
        Keep(Query.SamplesAt(&Place, 1, &Sample));
    });
    AddCoarseRow("paint at a point", Level, [](FQuery Query, FGroundRect At, FGroundRect) {
        FGroundPaint Paint;
        Keep(Query.PaintAt({At.X + 0.3, At.Y + 0.6}, Paint));
    });
    AddCoarseRow("a sight line", Level, [=](FQuery Query, FGroundRect From, FGroundRect To) {
        Keep(Query.HasLineOfSight(Eyes(Query, From), Eyes(Query, To)));
    });
    const auto AddCopy =
        [Level]<typename T>(const char* Name,
                            ETerrainStatus (FGroundQuery::*Copy)(const FGroundRect&, T*, const FGroundStrides&) const) {
            AddCoarseRow(
                Name, Level,
                [Copy, Out = std::vector<T>(size_t{129} * 129)](FQuery Query, FGroundRect Rect, FGroundRect) mutable {
                    Keep((Query.*Copy)(Rect, Out.data(), {}));
                });
        };
    AddCopy("copy heights, 129 a side", &FGroundQuery::CopyHeightsMetres);
    AddCopy("copy normals, 129 a side", &FGroundQuery::CopyNormalsRgba);
    AddCopy("copy classes, 129 a side", &FGroundQuery::CopyClasses);
    AddCoarseRow("copy a far tile", Level,
                 [Level, Out = std::vector<int32_t>(size_t{kFarTilePosts} * kFarTilePosts)](
                     FQuery Query, FGroundRect At, FGroundRect) mutable {
                     Keep(Query.CopyFarTile(Level, {At.X / 32 >> Level, At.Y / 32 >> Level}, Out.data()));
                 });
}

/// A frame of a host that walks 8 m: it sets its interest, asks what is wanted, and lands that. Reading is not timed.
FSide WalkingFrames(const FPackFile& Pack) {
    return [World = Pack.Open(), Next = uint64_t{0}](uint64_t Calls) mutable {
        double Total = 0;
        std::vector<FGroundPageRequest> Wanted(4096);
        for (uint64_t Call = 0; Call < Calls; ++Call) {
            const FWorldXY Place{4700 + 8.0 * std::abs(int(++Next % 256) - 128), 5200};
            size_t Count = 0;
            Total += Nanoseconds([&] {
                Require(World->SetInterest(&Place, 1), "SetInterest");
                Count = World->WantedOverlays(Wanted.data(), Wanted.size());
            });
            std::vector<FGroundOverlay> Overlays(Count);
            for (size_t Index = 0; Index < Count; ++Index) {
                Require(World->Query().ReadOverlay(Wanted[Index], Overlays[Index]), "ReadOverlay");
            }
            Total += Nanoseconds([&] { Require(World->Land(Overlays.data(), Count), "Land"); });
        }
        return Total;
    };
}

const FRows Rows([] {
    AddCoarseRows(2);
    AddCoarseRows(kCoarsestLevel);
    AddRow("Stream 32,768: SetInterest, WantedOverlays and Land, walking", "a tenth of the area", 1 / 1.25, [] {
        return FSides{WalkingFrames(Huge()),
                      WalkingFrames(FPackFile([](const char* Path) { BakeFractal(Path, kTenthCells); }))};
    });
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
