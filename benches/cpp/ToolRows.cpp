// The earthmoving tools, beside the brushes that a game would otherwise use.
#include "Ground.h"
#include "Multiplayer.h"

#include <cmath>

namespace {

using K = EBrushKind;

/// Fractal ground of 1,024 posts a side, with slopes that earth rests on.
FGround YardOf(uint32_t Spacing_mm) {
    FGround Ground = MakeFractalGround(1024, 1024, Spacing_mm);
    std::ranges::for_each(Ground.Heights_mm,
                          [&](int32_t& Height_mm) { Height_mm = int32_t(int64_t{Height_mm} * Spacing_mm / 5000); });
    return Ground;
}

/// One machine's work. Each moves along a lane of its own, and a tool's step is placed on the ground as it was
/// authored.
class FMachine {
public:
    /// Each step goes `InPace` metres further, or by default a length of its tool, and may move this many litres.
    FMachine(const FGround& Ground, K InKind, double InPace = 0, uint32_t InLitres = 1000)
        : Authored(Ground.MakeWorld()->Query()), Kind(InKind),
          bSwept(Kind != K::Scoop && Kind != K::Dump && Kind != K::Blast), Pace(InPace > 0 ? InPace
                                                                                : bSwept   ? 0.5
                                                                                           : 3),
          Litres(InLitres) {}

    FSculptCommand Step(uint64_t Index, uint32_t Lane = 0) const {
        const FTerrainGrid Grid = Authored.Grid();
        const double Side = Grid.CellsX * (Grid.Spacing_mm / 1000.0) - 20;
        const double Travelled = double(Index) * Pace + Lane * 7.3 * Side;
        const double X = 10 + std::fmod(Travelled, Side),
                     Y = 10 + std::fmod(std::floor(Travelled / Side) * 5.3 + 0.03 * X, Side);
        FSculptCommand Command;
        Command.Stroke = uint32_t(1 + Index / 64 + (Lane << 20U));
        Command.Brush = Kind;
        Command.CentreX_mm = ToMillimetres(X), Command.CentreY_mm = ToMillimetres(Y);
        Command.Radius_mm = 2000;
        Command.Strength_mm = Kind == K::Dump ? 1000 : 500;
        Command.Volume_cm3 = Litres * 1000;
        if (bSwept) {
            Command.Width_mm = Kind == K::Rut ? 400 : Kind == K::Trench ? 800 : 2500;
            Command.Depth_mm = Kind == K::Rut ? 80 : 500;
            const auto Plane_mm = [&](double At) {
                double Z = 0;
                return Authored.HeightAt({At, Y}, Z) ? ToMillimetres(Z - 0.1) : 0;
            };
            Command.Target_mm = Plane_mm(X), Command.Rise_mm = Plane_mm(X + Pace) - Plane_mm(X);
            Require(SweepBetween(Command, {X, Y}, {X + Pace, Y + 0.03 * Pace}, Grid), "SweepBetween");
        }
        return Command;
    }

private:
    FGroundQuery Authored;
    K Kind;
    bool bSwept;
    double Pace;
    uint32_t Litres;
};

constexpr uint64_t kSteps = 256;

/// Times `Apply` on each of a machine's first steps, on ground that is made afresh for each lap.
template <typename TApply> FSide Laps(const FGround& Ground, K Kind, TApply Apply) {
    std::vector<FSculptCommand> Steps;
    for (const FMachine Machine(Ground, Kind); Steps.size() < kSteps;) {
        Steps.push_back(Machine.Step(Steps.size()));
    }
    const auto World = Ground.MakeWorld();
    const auto Fresh = std::make_shared<FTerrainBytes>();
    Require(World->Query().Save(*Fresh), "Save");
    const auto Reload = [=](uint64_t Index) {
        if (Index % kSteps == 0) {
            Require(World->Load(Fresh->Data(), Fresh->Size()), "Load");
        }
    };
    return TimedAfter(Reload, [=](uint64_t Index) { Apply(*World, Steps[Index % kSteps]); });
}

void AsItself(FTerrainWorld& World, const FSculptCommand& Step) { Require(World.ApplyBrush(Step), "ApplyBrush"); }

void AsRaise(FTerrainWorld& World, FSculptCommand Step) {
    Step.Brush = K::Raise;
    AsItself(World, Step);
}

/// A spike of the same volume, eroded until a step moves nothing.
void AsRaiseAndErode(FTerrainWorld& World, FSculptCommand Step) {
    FSculptCommand Spike = Step;
    Spike.Radius_mm = 800, Spike.Strength_mm = 1492;
    AsRaise(World, Spike);
    Step.Brush = K::Erode, Step.Falloff = EBrushFalloff::Constant;
    FGroundCursor Cursor;
    FGroundChange Change;
    World.FarChanges(Cursor, &Change, 1);
    do {
        AsItself(World, Step);
    } while (World.FarChanges(Cursor, &Change, 1).Count > 0);
}

/// A frame of 100 machines through the authority, each with a step in every frame: 40 wheels at 10 m/s, 20 dozers at
/// 2 m/s, 20 trenchers at 0.5 m/s, and 20 excavators that scoop or dump a cubic metre a second.
FSide HundredMachines(const FGround& Ground) {
    const auto Server = std::make_shared<FServer>(Ground.MakeWorld());
    Server->Request.Rules.WorkPerSecond = Server->Request.Rules.MaxLoad_cm3 = UINT32_MAX;
    const auto Wires = std::make_shared<std::array<FWire, 100>>();
    const std::vector<FMachine> Machines{{Ground, K::Rut, 10.0 / 60},      {Ground, K::Rut, 10.0 / 60},
                                         {Ground, K::Blade, 2.0 / 60},     {Ground, K::Trench, 0.5 / 60},
                                         {Ground, K::Scoop, 1.0 / 60, 17}, {Ground, K::Dump, 1.0 / 60, 17}};
    const auto Prepare = [=](uint64_t Frame) {
        for (uint32_t Lane = 0; Lane < 100; ++Lane) {
            (*Wires)[Lane] =
                FWire::Of(Machines[Lane % 5 + (Lane % 5 == 4 ? (Frame / 60 + Lane) % 2 : 0)].Step(Frame, Lane));
        }
    };
    return TimedAfter(Prepare, [=](uint64_t) {
        Server->Request.NowSeconds += 1.0 / 60;
        for (Server->Request.Player = 0; Server->Request.Player < 100; ++Server->Request.Player) {
            const FWire& Wire = (*Wires)[Server->Request.Player];
            const ESculptRefusal Refusal = Server->Authority.Submit(Server->Request, Wire.Bytes.data(), Wire.Size);
            Require(Refusal == ESculptRefusal::None || Refusal == ESculptRefusal::LoadEmpty ||
                        Refusal == ESculptRefusal::LoadFull,
                    "Submit");
        }
    });
}

/// The records of a second at 10 m/s, with a sweep for each half metre of each of two tracks.
double RutBytes() {
    const FGround Ground = YardOf(100);
    FServer Server(Ground.MakeWorld());
    const FMachine Truck(Ground, K::Rut);
    double Bytes = 0;
    for (uint64_t Index = 0; Index < 42; ++Index) {
        Server.bKeeps = Index >= 2;
        Server.Submit(FWire::Of(Truck.Step(Index / 2, Index % 2)));
    }
    std::ranges::for_each(Server.Records, [&](const FWire& Record) { Bytes += double(Record.Size); });
    return Bytes;
}

const FRows Rows([] {
    for (const auto& [Cells, Spacing_mm] : {std::pair{", 0.1 m", 100U}, std::pair{", 0.25 m", 250U}}) {
        AddRow(std::string("Tool, Dump") + Cells, "Raise, and Erode to rest", 20, [Spacing_mm = Spacing_mm] {
            const FGround Ground = YardOf(Spacing_mm);
            return FSides{Laps(Ground, K::Dump, AsItself), Laps(Ground, K::Dump, AsRaiseAndErode)};
        });
        for (const auto& [Name, Kind] : {std::pair{"Scoop", K::Scoop},
                                         {"Trench", K::Trench},
                                         {"Ramp", K::Ramp},
                                         {"Rut", K::Rut},
                                         {"Blade", K::Blade},
                                         {"Blast", K::Blast}}) {
            AddRow(std::string("Tool, ") + Name + Cells, "Raise of its radius", 1.0 / 3,
                   [Spacing_mm = Spacing_mm, Kind = Kind] {
                       const FGround Ground = YardOf(Spacing_mm);
                       return FSides{Laps(Ground, Kind, AsItself), Laps(Ground, Kind, AsRaise)};
                   });
        }
        AddRow(std::string("Tool, a frame of 100 machines") + Cells, "a tenth of a core at 60 Hz", 1,
               [Spacing_mm = Spacing_mm] {
                   return FSides{HundredMachines(YardOf(Spacing_mm)),
                                 [](uint64_t Frames) { return double(Frames) * 1e9 / 600; }};
               });
    }
    AddFigure("Tool, one truck's ruts", "the budget", 1, "B/s", [] {
        return FSides{Figure(RutBytes()), Figure(2000)};
    });
});

} // namespace
