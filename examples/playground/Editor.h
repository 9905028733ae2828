// Turns the pointer into brush steps, tool sweeps, plates and roads, and keeps one undo history for them all.
#pragma once

#include "Map.h"

#include <algorithm>
#include <cmath>
#include <string>

/// How a tool answers the pointer.
enum class EUse : uint8_t { Held, Click, Swept, EndToEnd, Plate, Road };

struct FTool {
    const char* Name;
    EUse Use;
    EBrushKind Brush = {};
    int Sign = 1;
};

constexpr FTool kTools[] = {{"Raise", EUse::Held, EBrushKind::Raise},
                            {"Lower", EUse::Held, EBrushKind::Raise, -1},
                            {"Flatten", EUse::Held, EBrushKind::Flatten},
                            {"Smooth", EUse::Held, EBrushKind::Smooth},
                            {"Stamp", EUse::Click, EBrushKind::Stamp},
                            {"Noise", EUse::Held, EBrushKind::Noise},
                            {"Terrace", EUse::Held, EBrushKind::Terrace},
                            {"Erode", EUse::Held, EBrushKind::Erode},
                            {"Restore", EUse::Held, EBrushKind::Restore},
                            {"Paint", EUse::Held, EBrushKind::Paint},
                            {"Class", EUse::Held, EBrushKind::PaintChannel},
                            {"Scoop", EUse::Held, EBrushKind::Scoop},
                            {"Dump", EUse::Held, EBrushKind::Dump},
                            {"Trench", EUse::Swept, EBrushKind::Trench},
                            {"Ramp", EUse::EndToEnd, EBrushKind::Ramp},
                            {"Rut", EUse::Swept, EBrushKind::Rut},
                            {"Blade", EUse::Swept, EBrushKind::Blade},
                            {"Blast", EUse::Click, EBrushKind::Blast},
                            {"Plate", EUse::Plate},
                            {"Road", EUse::Road}};

class FEditor {
public:
    const FTool* Tool = kTools;
    float Radius = 4, Strength = 0.3F;
    int Layer = kDirtLayer, Class = kRockClass;
    std::vector<FFeaturePoint> RoadPoints;
    /// Why the last edit was refused, if it was.
    std::string Message;

    explicit FEditor(FTerrainWorld& InWorld) : World(InWorld) {
        const uint16_t Peak[] = {0, 40'000, 0, 40'000, 65'535, 40'000, 0, 40'000, 0};
        StampMask = World.BrushMasks().Register(Peak, 3, 3);
    }

    void Press(FWorldXYZ At) {
        EndStroke();
        Message.clear();
        Start = Last = At;
        SinceStep = 0;
        if (Tool->Use == EUse::Held || Tool->Use == EUse::Click) {
            Dab(At);
        } else if (Tool->Use == EUse::Road) {
            RoadPoints.push_back({ToMillimetres(At.X), ToMillimetres(At.Y)});
        } else if (Tool->Use == EUse::Plate) {
            const auto Half_mm = uint32_t(ToMillimetres(Radius));
            Commit({.Id = FreeId(),
                    .CentreX_mm = ToMillimetres(At.X),
                    .CentreY_mm = ToMillimetres(At.Y),
                    .Height_mm = ToMillimetres(At.Z),
                    .HalfX_mm = Half_mm,
                    .HalfY_mm = Half_mm,
                    .bPaints = true,
                    .PaintLayer = kConcreteLayer,
                    .PaintShoulder_mm = World.Query().Grid().Spacing_mm});
        }
    }

    void Drag(FWorldXYZ At, float Seconds) {
        const bool bMoved = std::hypot(At.X - Last.X, At.Y - Last.Y) > Radius / 4;
        SinceStep += Seconds;
        if (Tool->Use == EUse::Held && (bMoved || SinceStep > 0.1F)) {
            Dab(At);
            Last = At;
            SinceStep = 0;
        } else if (Tool->Use == EUse::Swept && bMoved) {
            Sweep(StepAt(At), {Last.X, Last.Y}, {At.X, At.Y});
            Last = At;
        } else if (Tool->Use == EUse::EndToEnd) {
            Last = At;
        }
    }

    void Release() {
        if (Tool->Use == EUse::EndToEnd) {
            Sweep(StepAt(Last), {Start.X, Start.Y}, {Last.X, Last.Y});
        }
        EndStroke();
    }

    /// The truck's wheels use this too.
    void Sweep(FSculptCommand Step, FWorldXY From, FWorldXY To) {
        if (Report(SweepBetween(Step, From, To, World.Query().Grid())) && Apply(Step)) {
            Step.Aspect = AspectFromRatio(double(Step.Width_mm) / (Step.Length_mm + 2 * Step.Width_mm));
            Scuff(Step, Step.Length_mm / 2 + Step.Width_mm);
        }
    }

    void FinishRoad() {
        const FFeature Road{.Id = FreeId(),
                            .HalfX_mm = uint32_t(ToMillimetres(Radius)),
                            .Kind = EFeatureKind::Path,
                            .bCurved = true,
                            .Points = RoadPoints.data(),
                            .PointCount = RoadPoints.size(),
                            .bPaints = true,
                            .PaintLayer = kAsphaltLayer};
        std::vector<FFeaturePoint> Points(kMaxPathPoints);
        FFeature Draped;
        if (Report(World.Query().DrapePath(Road, {.MaxGrade_mm = 150, .End = EDrapeEnd::Free}, Points.data(),
                                           Points.size(), Draped))) {
            Commit(Draped);
        }
        RoadPoints.clear();
    }

    void Undo() { Replay(Done, Undone, ESculptKind::UndoStroke, EFeatureEditDirection::Undo); }
    void Redo() { Replay(Undone, Done, ESculptKind::RedoStroke, EFeatureEditDirection::Redo); }
    void Save(const std::string& Path) { Report(World.Save(Path.c_str())); }
    void Load(const std::string& Path) {
        EndStroke();
        if (Report(World.Load(Path.c_str()))) {
            Done.clear();
            Undone.clear();
        }
    }

private:
    /// A stroke or, if that is 0, an edit of features.
    struct FAction {
        uint32_t Stroke = 0;
        FFeatureEdit Edit;
    };

    FSculptCommand StepAt(FWorldXYZ At) const {
        const auto Radius_mm = uint32_t(ToMillimetres(Radius));
        FSculptCommand Step{.Brush = Tool->Brush,
                            .CentreX_mm = ToMillimetres(At.X),
                            .CentreY_mm = ToMillimetres(At.Y),
                            .Radius_mm = Radius_mm,
                            .Strength_mm = Tool->Sign * ToMillimetres(Strength),
                            .Target_mm = ToMillimetres(Start.Z),
                            .ChannelValue = uint8_t(Class),
                            .PaintLayer = uint8_t(Layer),
                            .Material = kGravelClass};
        if (Step.Brush == EBrushKind::Stamp) {
            Step.Mask = StampMask;
        } else if (Step.Brush == EBrushKind::Scoop || Step.Brush == EBrushKind::Dump) {
            Step.Volume_cm3 = uint32_t(std::min(1e6 * Radius * Radius * Strength, 4e9));
            Step.Strength_mm = int32_t(Radius_mm);
        } else if (Step.Brush >= EBrushKind::Trench) {
            // A tool's radius and strength only bound it. Its size is its width and depth.
            Step.Width_mm = Radius_mm;
            Step.Depth_mm = uint32_t(Step.Strength_mm);
            Step.Strength_mm += 1000;
            Step.Hardness = ByteFromFraction(0.4);
            Step.Rise_mm = Step.Brush == EBrushKind::Ramp ? ToMillimetres(At.Z - Start.Z) : 0;
            Step.Target_mm -= Step.Brush == EBrushKind::Blade ? int32_t(Step.Depth_mm) : 0;
        }
        return Step;
    }

    void Dab(FWorldXYZ At) {
        const FSculptCommand Step = StepAt(At);
        if (Apply(Step) && (Step.Brush == EBrushKind::Scoop || Step.Brush == EBrushKind::Blast)) {
            Scuff(Step, Step.Radius_mm * 3 / 4);
        }
    }

    /// Tools do not paint, so this takes the grass off where one has dug.
    void Scuff(const FSculptCommand& Dug, uint32_t Radius_mm) {
        Apply({.Brush = EBrushKind::Paint,
               .CentreX_mm = Dug.CentreX_mm,
               .CentreY_mm = Dug.CentreY_mm,
               .Radius_mm = Radius_mm,
               .Angle = Dug.Angle,
               .Aspect = Dug.Aspect,
               .Hardness = ByteFromFraction(0.7),
               .PaintLayer = kDirtLayer});
    }

    bool Apply(FSculptCommand Step) {
        Step.Stroke = Stroke;
        const bool bApplied = Report(World.ApplyBrush(Step));
        if (bApplied && (Done.empty() || Done.back().Stroke != Stroke)) {
            Done.push_back({Stroke, {}});
            Undone.clear();
        }
        return bApplied;
    }

    void EndStroke() { World.ApplyBrush({.Kind = ESculptKind::EndStroke, .Stroke = Stroke++}); }

    void Commit(const FFeature& Feature) {
        EndStroke();
        const FFeatureOp Op{.Feature = Feature};
        if (FFeatureEdit Edit; Report(World.Commit(&Op, 1, Edit))) {
            Done.push_back({0, Edit});
            Undone.clear();
        }
    }

    /// A load brings features with ids of its own.
    uint64_t FreeId() const {
        uint64_t Id = 1;
        for (FFeature Found; World.FindFeature(Id, Found);) {
            ++Id;
        }
        return Id;
    }

    void Replay(std::vector<FAction>& From, std::vector<FAction>& To, ESculptKind Kind, EFeatureEditDirection Way) {
        EndStroke();
        if (From.empty()) {
            return;
        }
        const FAction& Action = From.back();
        if (Action.Stroke != 0 ? Report(World.ApplyBrush({.Kind = Kind, .Stroke = Action.Stroke}))
                               : Report(World.Apply(Action.Edit, Way))) {
            To.push_back(Action);
        }
        From.pop_back();
    }

    bool Report(ESculptRefusal Refusal) {
        Message = Refusal == ESculptRefusal::None ? Message : SentenceOf(Refusal);
        return Refusal == ESculptRefusal::None;
    }

    bool Report(ETerrainStatus Status) {
        Message = Status == ETerrainStatus::Ok ? Message : LastTerrainError();
        return Status == ETerrainStatus::Ok;
    }

    FTerrainWorld& World;
    std::vector<FAction> Done, Undone;
    uint64_t StampMask = 0;
    uint32_t Stroke = 1;
    FWorldXYZ Start, Last;
    float SinceStep = 0;
};
