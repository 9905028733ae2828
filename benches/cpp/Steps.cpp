#include "Steps.h"

#include <cmath>
#include <numbers>

namespace {

constexpr uint32_t kMaskSide = 256;

std::vector<uint16_t> MaskSamples() {
    const FGround Hill = MakeFractalGround(kMaskSide, kMaskSide);
    std::vector<uint16_t> Samples;
    Samples.reserve(Hill.Heights_mm.size());
    for (const int32_t Height : Hill.Heights_mm) {
        Samples.push_back(static_cast<uint16_t>(Height / 4));
    }
    return Samples;
}

} // namespace

FSculptCommand BrushOf(EBrushKind Kind, uint32_t RadiusPosts, const FTerrainGrid& Grid) {
    FSculptCommand Brush;
    Brush.Stroke = 1;
    Brush.Brush = Kind;
    Brush.Radius_mm = RadiusPosts * Grid.Spacing_mm;
    Brush.Strength_mm = 200;
    Brush.Opacity = 40;
    if (Kind == EBrushKind::Stamp) {
        Brush.Angle = 5461;
        Brush.Falloff = EBrushFalloff::Constant;
    }
    return Brush;
}

FSculptLimits GenerousLimits() {
    FSculptLimits Limits;
    Limits.MaxRadius_mm = Limits.MaxStampRadius_mm = Limits.MaxStampTiles = 10'000'000;
    Limits.bStamps = Limits.bPaintGroundClass = true;
    return Limits;
}

FTerrainWorldOptions WithoutHistory() {
    FTerrainWorldOptions Options;
    Options.HistoryBytes = 0;
    return Options;
}

FSide WorldSteps(const std::shared_ptr<FTerrainWorld>& World, FSculptCommand Brush, const FStepping& How) {
    if (Brush.Brush == EBrushKind::Stamp) {
        Brush.Mask = World->BrushMasks().Register(MaskSamples().data(), kMaskSide, kMaskSide);
    }
    return Timed([World, How, Path = BrushPath(Brush, World->Query().Grid(), How.bScattered),
                  Held = std::vector<FGroundQuery>(How.SnapshotsHeld),
                  Report = FGroundReport{}](uint64_t Index) mutable {
        FSculptCommand Step = Path[Index & (Path.size() - 1)];
        Step.Stroke = static_cast<uint32_t>(Index) / How.StrokeLength + 1;
        Step.Strength_mm *= SignOfLap(Index, Path.size());
        Step.PaintLayer = Step.ChannelValue = static_cast<uint8_t>(Step.Stroke % (Step.PaintLayer + 2U));
        Require(How.bReports ? World->ApplyBrush(Step, &How.Limits, Report) : World->ApplyBrush(Step, &How.Limits),
                "ApplyBrush");
        if (!Held.empty()) {
            Held[Index & (Held.size() - 1)] = World->Query();
        }
        if (static_cast<uint32_t>(Index + 1) % How.StrokeLength == 0) {
            Step.Kind = ESculptKind::EndStroke;
            World->ApplyBrush(Step, &How.Limits);
        }
    });
}

FSide LoopSteps(const FLoops& Loops, const FGround& Ground, const FSculptCommand& Brush, bool bScattered) {
    const auto Floats = std::make_shared<FFloatGround>(FFloatGround{Ground.Metres(), int(Ground.PostsX()), {}});
    const std::vector<uint16_t> Samples = MaskSamples();
    const auto Mask = std::make_shared<std::vector<float>>(Samples.begin(), Samples.end());
    const bool bStamp = Brush.Brush == EBrushKind::Stamp;
    const auto Posts = [&](double Length_mm) { return static_cast<float>(Length_mm / Ground.Grid.Spacing_mm); };
    std::vector<FLoopStep> Path;
    for (const FSculptCommand& Step : BrushPath(Brush, Ground.Grid, bScattered)) {
        Path.push_back({Posts(Step.CentreX_mm), Posts(Step.CentreY_mm), Posts(Step.Radius_mm),
                        float(Step.Strength_mm) / (bStamp ? 65535e3F : 1e3F),
                        float(Step.Angle) * std::numbers::pi_v<float> / 32768, Mask->data(), kMaskSide});
    }
    const auto Loop = bStamp ? Loops.Stamp : Brush.Brush == EBrushKind::Smooth ? Loops.Smooth : Loops.Raise;
    return Timed([Floats, Mask, Path, Loop](uint64_t Index) {
        FLoopStep Step = Path[Index & (Path.size() - 1)];
        Step.Strength *= float(SignOfLap(Index, Path.size()));
        Loop(*Floats, Step);
    });
}
