// demo OUT.png [HEIGHTMAP]: players' commands go through decode, check and apply, while another thread follows the
// journal.
#include "Hills.h"
#include "Mirror.h"
#include "Picture.h"

#include "Native/Heightmap.h"

#include <chrono>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <map>
#include <thread>

namespace {

using FPacket = std::vector<uint8_t>;

/// A place as fractions of the map, in millimetres.
std::pair<int32_t, int32_t> Place(const FTerrainGrid& Grid, double X, double Y) {
    const auto Along = [&](double Part, uint32_t Cells) {
        return int32_t(std::min(Part * Cells * Grid.Spacing_mm, 1e9));
    };
    return {Grid.OriginX_mm + Along(X, Grid.CellsX), Grid.OriginY_mm + Along(Y, Grid.CellsY)};
}

FPacket Encode(const FSculptCommand& Command) {
    FPacket Packet(kSculptCommandMaxBytes);
    Packet.resize(EncodeSculptCommand(Command, Packet.data(), Packet.size()));
    return Packet;
}

/// Four players each drag a brush to and fro, and now and then one of them sends something that is not allowed.
std::vector<FPacket> PlayersPackets(const FTerrainGrid& Grid, const FSculptLimits& Limits) {
    std::vector<FPacket> Packets;
    for (int Index = 0; Index < 20'000; ++Index) {
        const int Player = Index % 4;
        const double Along = Index / 4 % 500 / 500.0, Wiggle = std::sin(Along * 9 + Player) * 0.04;
        FSculptCommand Step;
        Step.Stroke = uint32_t(Player + 1);
        Step.Brush =
            std::array{EBrushKind::Raise, EBrushKind::Raise, EBrushKind::Smooth, EBrushKind::Paint}[size_t(Player)];
        Step.Radius_mm = Limits.MaxRadius_mm;
        Step.Strength_mm = int32_t(Limits.MaxStrength_mm) / std::array{20, -20, 1, 1}[size_t(Player)];
        Step.PaintLayer = 1;
        Step.Opacity = 6;
        std::tie(Step.CentreX_mm, Step.CentreY_mm) =
            Place(Grid, 0.08 + Player % 2 * 0.48 + Along * 0.36, (Player < 2 ? 0.14 : 0.36) + Wiggle);
        Step.Radius_mm *= Index % 997 == 1 ? 50 : 1;
        Step.Strength_mm *= Index % 997 == 2 ? 500 : 1;
        Step.Brush = Index % 997 == 3 ? EBrushKind::Stamp : Step.Brush;
        Packets.push_back(Encode(Step));
        Packets.back().resize(Packets.back().size() - (Index % 997 == 4 ? 1 : 0));
    }
    return Packets;
}

/// A road that climbs evenly across the hillside to a building's plate.
bool BuildRoadAndPlate(FTerrainWorld& World, const FTerrainGrid& Grid, uint32_t Unit_mm) {
    std::array<FFeaturePoint, 24> Points;
    std::array<double, Points.size()> Ground{};
    for (size_t Index = 0; Index < Points.size(); ++Index) {
        const double Along = double(Index) / (Points.size() - 1);
        std::tie(Points[Index].X_mm, Points[Index].Y_mm) =
            Place(Grid, 0.08 + Along * 0.7, 0.74 + std::sin(Along * 5.5) * 0.1);
        World.Query().HeightAt({Points[Index].X_mm / 1000.0, Points[Index].Y_mm / 1000.0}, Ground[Index]);
    }
    for (size_t Index = 0; Index < Points.size(); ++Index) {
        const double Even = std::lerp(Ground.front(), Ground.back(), double(Index) / (Points.size() - 1));
        Points[Index].Height_mm = int32_t(std::lerp(Even, Ground[Index], 0.4) * 1000);
    }
    FFeature Road{.Id = 1, .HalfX_mm = Unit_mm / 3, .Kind = EFeatureKind::Path, .bSetsClass = true, .GroundClass = 1};
    Road.BatterReach_mm = std::min(Unit_mm * 3, kMaxBatterReach_mm);
    FFeature Plate = Road;
    Road.Points = Points.data();
    Road.PointCount = Points.size();
    std::tie(Plate.Id, Plate.Kind, Plate.GroundClass, Plate.Angle) =
        std::tuple(2U, EFeatureKind::Plate, uint8_t{2}, uint16_t{4000});
    std::tie(Plate.CentreX_mm, Plate.CentreY_mm, Plate.Height_mm) =
        std::tie(Points.back().X_mm, Points.back().Y_mm, Points.back().Height_mm);
    std::tie(Plate.HalfX_mm, Plate.HalfY_mm) = std::pair(Unit_mm * 3, Unit_mm * 2);
    const std::array Ops{FFeatureOp{EFeatureOpKind::Insert, Road}, FFeatureOp{EFeatureOpKind::Insert, Plate}};
    return World.ApplyFeatureOps(Ops.data(), Ops.size()) == ETerrainStatus::Ok;
}

bool WritePicture(const char* Path, const FGroundQuery& Before, const FGroundQuery& After, const FMirror& Mirror) {
    const FTerrainGrid Grid = After.Grid();
    const double PixelsACell = 760.0 / std::max(Grid.CellsX, Grid.CellsY);
    const auto Pixel = [&](uint32_t Cell, uint32_t Cells) { return int(std::min(Cell, Cells) * PixelsACell); };
    const int Across = Pixel(Grid.CellsX, Grid.CellsX), Down = Pixel(Grid.CellsY, Grid.CellsY), Left = Across + 8,
              Top = 16;
    FPicture Picture(Left + Across + 1, Top + Down + 1);
    Picture.Text(2, 4, "Before");
    Picture.Shade(Before, 0, Top, Across, Down);
    Picture.Text(Left + 2, 4, "After, with the journal's entries: heights in red, paint in green, features in blue");
    Picture.Shade(After, Left, Top, Across, Down);
    for (const FGroundChange& Entry : Mirror.Seen) {
        const auto Edge = [&](int32_t Tile, uint32_t Cells) { return Pixel(uint32_t(Tile) * Grid.TileCells, Cells); };
        const FColour Colour = Entry.What == EGroundChangeWhat::Features ? FColour{60, 120, 255}
                               : Entry.What == EGroundChangeWhat::Paint  ? FColour{20, 110, 40}
                                                                         : FColour{200, 60, 50};
        const auto [Min, Max] = Entry.EditTiles;
        Picture.Outline(Left + Edge(Min.X, Grid.CellsX), Top + Edge(Min.Y, Grid.CellsY),
                        Left + Edge(Max.X + 1, Grid.CellsX), Top + Edge(Max.Y + 1, Grid.CellsY), Colour);
    }
    return Picture.WritePng(Path);
}

/// A picture does not say how high it is, so it gets 100 m from black to white.
bool Import(const char* Path, FTerrainWorld& World) {
    FHeightmapInfo Info;
    return ImportHeightmap(Path, {}, World, &Info) == ETerrainStatus::Ok &&
           (!Info.bScaleAssumed ||
            ImportHeightmap(Path, {.Scale = HeightmapRange(0, 100)}, World) == ETerrainStatus::Ok);
}

int Fail(const char* Message) {
    std::fprintf(stderr, "%s\n", Message);
    return 1;
}

} // namespace

int main(int ArgumentCount, char** Arguments) {
    if (ArgumentCount < 2 || ArgumentCount > 3) {
        return Fail("usage: demo OUT.png [HEIGHTMAP]");
    }
    FTerrainWorld World = ArgumentCount == 2 ? MakeHills(1024, 70'000) : FTerrainWorld();
    if (ArgumentCount == 3 && !Import(Arguments[2], World)) {
        return Fail(LastTerrainError());
    }
    const FGroundQuery Before = World.Query();
    const FTerrainGrid Grid = Before.Grid();
    std::printf("ground: %u x %u posts, %g m apart, on %s\n", Grid.CellsX + 1, Grid.CellsY + 1,
                Grid.Spacing_mm / 1000.0, NameOf(World.VectorLevel()));

    // The tools are sized to the map: 16 m on a map of a kilometre.
    FSculptLimits Limits;
    Limits.MaxRadius_mm = uint32_t(Place(Grid, 1.0 / 64, 0).first - Grid.OriginX_mm);
    Limits.MaxStrength_mm = Limits.MaxRadius_mm / 20;
    const std::vector<FPacket> Packets = PlayersPackets(Grid, Limits);

    FMirror Mirror;
    Mirror.CatchUp(Before);
    std::jthread Reader([&](const std::stop_token& Stop) {
        while (!Stop.stop_requested()) {
            Mirror.CatchUp(World.Query());
        }
    });

    std::map<ESculptRefusal, int> Verdicts;
    const auto Start = std::chrono::steady_clock::now();
    for (const FPacket& Packet : Packets) {
        FSculptCommand Command;
        ESculptRefusal Refusal = DecodeSculptCommand(Packet.data(), Packet.size(), Command);
        Refusal =
            Refusal == ESculptRefusal::None ? CheckSculptCommand(Command, Limits, &Grid, &World.BrushMasks()) : Refusal;
        ++Verdicts[Refusal == ESculptRefusal::None ? World.ApplyBrush(Command, &Limits) : Refusal];
    }
    const std::chrono::duration<double> Took = std::chrono::steady_clock::now() - Start;
    if (!BuildRoadAndPlate(World, Grid, Limits.MaxRadius_mm)) {
        std::printf("no road on this map: %s\n", LastTerrainError());
    }
    Reader.request_stop();
    Reader.join();
    Mirror.CatchUp(World.Query());

    for (const auto& [Refusal, Count] : Verdicts) {
        std::printf("%6d  %-15s %s\n", Count, NameOf(Refusal), SentenceOf(Refusal));
    }
    FMirror Fresh;
    Fresh.CatchUp(World.Query());
    const bool bMatches = Mirror.Heights_mm == Fresh.Heights_mm;
    std::printf("steps a second: %.0f\n", Verdicts[ESculptRefusal::None] / Took.count());
    std::printf("mirror: %s, after %zu journal entries\n", bMatches ? "matches" : "DIFFERS", Mirror.Seen.size());
    std::printf("hash: %016" PRIx64 "\n", World.StateHash());
    if (!WritePicture(Arguments[1], Before, World.Query(), Mirror)) {
        return Fail("the picture could not be written");
    }
    std::printf("picture: %s\n", Arguments[1]);
    return bMatches ? 0 : 1;
}
