// Whole brush steps, beside the bare loops and beside each other.
#include "Steps.h"

namespace {

constexpr std::pair<const char*, EBrushKind> kLoopBrushes[] = {
    {"Raise", EBrushKind::Raise}, {"Smooth", EBrushKind::Smooth}, {"Stamp", EBrushKind::Stamp}};

std::string Sized(const char* Brush, uint32_t Radius) {
    return std::string(Brush) + ", radius " + std::to_string(Radius);
}

void AddLoopRow(const std::string& Name, EBrushKind Kind, uint32_t Radius, const FLoops& Loops, double Target) {
    AddRow(Name, &Loops == &PlainLoops ? "plain loop" : "tuned loop", Target, [=, &Loops] {
        const FGround& Ground = FractalGround();
        const FSculptCommand Brush = BrushOf(Kind, Radius, Ground.Grid);
        return FSides{WorldSteps(Ground.MakeWorld(WithoutHistory()), Brush), LoopSteps(Loops, Ground, Brush)};
    });
}

void AddLoopRows() {
    for (const auto& [Name, Kind] : kLoopBrushes) {
        for (const uint32_t Radius : {4U, 16U, 64U, 256U}) {
            const double Tuned = Kind == EBrushKind::Stamp ? (Radius >= 16 ? 2 : 0) : (Radius >= 64 ? 1 : 0);
            AddLoopRow(Sized(Name, Radius), Kind, Radius, PlainLoops, Radius >= 64 ? 4 : Radius >= 16 ? 2 : 0);
            AddLoopRow(Sized(Name, Radius) + " (tuned)", Kind, Radius, TunedLoops, Tuned);
        }
    }
    using FMakeGround = const FGround* (*)();
    const std::pair<const char*, FMakeGround> Grounds[] = {{"real", RealGround},
                                                           {"flat", [] { return &FlatGround(); }}};
    for (const auto& [Name, Make] : Grounds) {
        AddRow(std::string("Raise, radius 64, ") + Name, "tuned loop", 1, [Make = Make] {
            if (Make() == nullptr) {
                return FSides{};
            }
            const FSculptCommand Brush = BrushOf(EBrushKind::Raise, 64, Make()->Grid);
            return FSides{WorldSteps(Make()->MakeWorld(WithoutHistory()), Brush),
                          LoopSteps(TunedLoops, *Make(), Brush)};
        });
    }
    for (const auto& [Name, Kind] : kLoopBrushes) {
        AddRow(Sized(Name, 23) + ", scattered on 1531 x 977 posts 0.3 m apart", "plain loop", 2, [Kind = Kind] {
            const FGround Ground = MakeFractalGround(1531, 977, 300);
            const FSculptCommand Brush = BrushOf(Kind, 23, Ground.Grid);
            return FSides{WorldSteps(Ground.MakeWorld(WithoutHistory()), Brush, {.bScattered = true}),
                          LoopSteps(PlainLoops, Ground, Brush, true)};
        });
    }
}

/// A row of some other brush beside a plain Raise of the same radius.
void AddBesideRaise(const std::string& Name, uint32_t Radius, double Target,
                    const std::function<void(FSculptCommand&)>& Change, const FStepping& How = {}) {
    AddRow(Sized(Name.c_str(), Radius), "Raise", Target, [=] {
        const FGround& Ground = FractalGround();
        const FSculptCommand Raise = BrushOf(EBrushKind::Raise, Radius, Ground.Grid);
        FSculptCommand Brush = Raise;
        Change(Brush);
        return FSides{WorldSteps(Ground.MakeWorld(WithoutHistory()), Brush, How),
                      WorldSteps(Ground.MakeWorld(WithoutHistory()), Raise)};
    });
}

void AddOtherBrushRows() {
    for (const uint32_t Radius : {16U, 64U}) {
        for (const auto& [Name, Kind] : {std::pair{"Noise", EBrushKind::Noise},
                                         {"Terrace", EBrushKind::Terrace},
                                         {"Erode", EBrushKind::Erode},
                                         {"Restore", EBrushKind::Restore}}) {
            AddBesideRaise(Name, Radius, 1.0 / 3, [Kind = Kind](FSculptCommand& Brush) {
                Brush.Brush = Kind;
                // Ten degrees, so that most of this ground is steep enough to slump.
                Brush.Repose = 1820;
            });
        }
    }
    AddBesideRaise("Flatten", 64, 0, [](FSculptCommand& Brush) { Brush.Brush = EBrushKind::Flatten; });
    AddBesideRaise("PaintChannel", 64, 0, [](FSculptCommand& Brush) { Brush.Brush = EBrushKind::PaintChannel; });
    for (const int Layers : {2, 16}) {
        AddBesideRaise("Paint with " + std::to_string(Layers) + " layers", 64, 0, [Layers](FSculptCommand& Brush) {
            Brush.Brush = EBrushKind::Paint;
            Brush.PaintLayer = static_cast<uint8_t>(Layers - 2);
        });
    }
    AddBesideRaise("Thin, turned, hard Raise", 64, 0, [](FSculptCommand& Brush) {
        Brush.Aspect = 20;
        Brush.Angle = 7000;
        Brush.Hardness = 128;
    });
}

/// What a host may ask for on top of a plain Raise.
void AddExtraRows() {
    const auto Same = [](FSculptCommand&) {};
    FStepping Limited;
    Limited.Limits.MaxDig_mm = Limited.Limits.MaxPile_mm = 3000;
    AddBesideRaise("Raise with a depth limit", 16, 0, Same, Limited);
    AddBesideRaise("Raise with a report", 16, 0, Same, {.bReports = true});
    AddBesideRaise("Raise, holding the last 4 snapshots", 16, 0, Same, {.SnapshotsHeld = 4});
    AddBesideRaise("Raise, holding the last 1,024 snapshots", 16, 0, Same, {.SnapshotsHeld = 1024});
    AddRow("Raise among guarded holes, radius 16", "Raise", 0, [] {
        const auto World = FractalGround().MakeWorld(WithoutHistory());
        const FSculptCommand Raise = BrushOf(EBrushKind::Raise, 16, FractalGround().Grid);
        FSculptCommand Hole = BrushOf(EBrushKind::PaintChannel, 3, FractalGround().Grid);
        Hole.ChannelValue = kHoleClass;
        for (Hole.CentreY_mm = 0; Hole.CentreY_mm < 2'047'000; Hole.CentreY_mm += 50'000) {
            for (Hole.CentreX_mm = 0; Hole.CentreX_mm < 2'047'000; Hole.CentreX_mm += 50'000) {
                Require(World->ApplyBrush(Hole), "ApplyBrush");
            }
        }
        return FSides{WorldSteps(World, Raise), WorldSteps(FractalGround().MakeWorld(WithoutHistory()), Raise)};
    });
}

void AddUndoRow(const char* Name, EBrushKind Kind) {
    AddRow(std::string("Undo or redo 64 steps of ") + Sized(Name, 16), "the steps", 0, [Kind] {
        const FSculptCommand Brush = BrushOf(Kind, 16, FractalGround().Grid);
        const auto World = FractalGround().MakeWorld();
        WorldSteps(World, Brush)(64);
        const FSide Ours = Timed([World, Command = Brush](uint64_t Index) mutable {
            Command.Kind = Index % 2 == 0 ? ESculptKind::UndoStroke : ESculptKind::RedoStroke;
            Require(World->ApplyBrush(Command), "ApplyBrush");
        });
        return FSides{Ours, [Steps = WorldSteps(FractalGround().MakeWorld(), Brush)](uint64_t Calls) {
                          return Steps(64 * Calls);
                      }};
    });
}

void AddHistoryRow(const std::string& Name, uint32_t Radius, FStepping How, double Target) {
    AddRow(Sized("Raise with history", Radius) + Name, "no history", Target, [=] {
        const FGround& Ground = FractalGround();
        const FSculptCommand Brush = BrushOf(EBrushKind::Raise, Radius, Ground.Grid);
        return FSides{WorldSteps(Ground.MakeWorld(), Brush, How),
                      WorldSteps(Ground.MakeWorld(WithoutHistory()), Brush, How)};
    });
}

void AddHistoryRows() {
    for (const uint32_t Radius : {16U, 64U}) {
        AddHistoryRow(", strokes of 64 steps", Radius, {}, 1 / 1.3);
    }
    AddHistoryRow(", strokes of one step", 16, {.StrokeLength = 1}, 1 / 1.3);
    AddUndoRow("Raise", EBrushKind::Raise);
    AddUndoRow("Paint", EBrushKind::Paint);
    AddFigure("History after a million steps", "its budget", 1, "MB", [] {
        const auto Growth = [](const FTerrainWorldOptions& Options) {
            const double Before = HeapBytes();
            const auto World = FractalGround().MakeWorld(Options);
            WorldSteps(World, BrushOf(EBrushKind::Raise, 16, FractalGround().Grid))(1'000'000);
            return (HeapBytes() - Before) / 1e6;
        };
        FractalGround();
        return FSides{Figure(Growth({}) - Growth(WithoutHistory())),
                      Figure(double(FTerrainWorldOptions{}.HistoryBytes) / 1e6)};
    });
}

void AddWorldRows() {
    for (const uint32_t Posts : {1009U, 2048U, 2049U}) {
        AddFigure("Unedited world, " + std::to_string(Posts) + " posts a side", "the limit", 1, "B/post", [Posts] {
            const FGround Ground = MakeFractalGround(Posts, Posts);
            const double Before = HeapBytes();
            const auto World = Ground.MakeWorld();
            return FSides{Figure((HeapBytes() - Before) / double(Ground.Heights_mm.size())), Figure(4.5)};
        });
    }
    AddRow("StateHash after a step, radius 16", "the step", 1, [] {
        const auto World = FractalGround().MakeWorld();
        const FSide Steps = WorldSteps(World, BrushOf(EBrushKind::Raise, 16, FractalGround().Grid));
        const auto Step = [Steps](uint64_t) { Steps(1); };
        const auto Hash = [World](uint64_t) { Keep(World->StateHash()); };
        return FSides{TimedAfter(Step, Hash), Steps};
    });
}

const FRows Rows([] {
    AddLoopRows();
    AddOtherBrushRows();
    AddExtraRows();
    AddHistoryRows();
    AddWorldRows();
});

} // namespace
