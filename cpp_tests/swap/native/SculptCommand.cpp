#include "Native/SculptCommand.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace {

bool IsWellFormed(const FSculptCommand& Step) {
    return Step.Brush <= EBrushKind::Raise && Step.Falloff <= EBrushFalloff::Smooth &&
           Step.FlattenDirection <= EFlattenDirection::Both && static_cast<int>(Step.MaskFlags) < 8 &&
           Step.StampBlend <= EStampBlend::Add && Step.Aspect != 0 &&
           (Step.Mask != 0 || (Step.MaskFlags == EBrushMaskFlags::None && Step.MaskZero == 0)) &&
           (Step.Brush == EBrushKind::Stamp || Step.StampBlend == EStampBlend::Add);
}

/// The grid's tiles under the upright bounds of a stamp's turned rectangle.
double StampTileCount(const FSculptCommand& Stamp, const FTerrainGrid& Grid) {
    const double Aspect = static_cast<double>(Stamp.Aspect) / kUnitAspect;
    const double HalfAxes_mm[] = {Stamp.Radius_mm / std::max(Aspect, 1.0), Stamp.Radius_mm * std::min(Aspect, 1.0)};
    // Whole quarter turns only swap the axes, which keeps them exact.
    const int Quarters = Stamp.Angle / 16384;
    const double Radians = (Stamp.Angle % 16384) * std::acos(0.0) / 16384;

    double Count = 1;
    for (const int Axis : {0, 1}) {
        const int Along = (Axis + Quarters) % 2;
        const double Reach_mm = HalfAxes_mm[Along] * std::cos(Radians) + HalfAxes_mm[1 - Along] * std::sin(Radians);
        const double Centre_mm = (Axis == 0 ? Stamp.CentreX_mm : Stamp.CentreY_mm) - Grid.Corner_mm(Axis);
        if (Centre_mm + Reach_mm < 0 || Centre_mm - Reach_mm > Grid.Extent_mm(Axis)) {
            return 0;
        }
        const auto TileAt = [&](double At_mm) {
            return std::clamp(std::floor(At_mm / Grid.Tile_mm()), 0.0, Grid.Tiles(Axis) - 1.0);
        };
        Count *= TileAt(Centre_mm + Reach_mm) - TileAt(Centre_mm - Reach_mm) + 1;
    }
    return Count;
}

int64_t Magnitude(int64_t Value) { return std::abs(Value); }

} // namespace

ESculptRefusal CheckSculptCommand(const FSculptCommand& Command, const FSculptLimits& Limits, const FTerrainGrid* Grid,
                                  const FBrushMaskRegistry* Masks) {
    const bool bBrush = Command.Kind == ESculptKind::Brush;
    const auto Is = [&](EBrushKind Kind) { return bBrush && Command.Brush == Kind; };
    const bool bStamp = Is(EBrushKind::Stamp), bChannel = Is(EBrushKind::PaintChannel), bPaint = Is(EBrushKind::Paint);
    const int64_t Strength_mm = Magnitude(Command.Strength_mm);

    const std::pair<bool, ESculptRefusal> Rules[] = {
        {Command.Version != kSculptCommandVersion, ESculptRefusal::BadVersion},
        {Command.Kind >= ESculptKind::TilePatch, ESculptRefusal::BadKind},
        {Command.Stroke == 0, ESculptRefusal::BadStroke},
        {!bBrush, ESculptRefusal::None},
        {!IsWellFormed(Command), ESculptRefusal::BadKind},
        {Command.Radius_mm == 0, ESculptRefusal::ZeroRadius},
        {bStamp && (!Limits.bStamps || Command.Radius_mm > Limits.MaxStampRadius_mm), ESculptRefusal::StampTooLarge},
        {!bStamp && Command.Radius_mm > Limits.MaxRadius_mm, ESculptRefusal::RadiusTooLarge},
        {std::max(Magnitude(Command.CentreX_mm), Magnitude(Command.CentreY_mm)) > kSculptMaxCentre_mm,
         ESculptRefusal::CentreOutOfRange},
        {bChannel && Command.Channel != Channels::GroundClass, ESculptRefusal::UnknownChannel},
        {bChannel && !Limits.bPaintGroundClass, ESculptRefusal::ChannelNotAllowed},
        {bChannel && Command.ChannelValue >= kGroundClasses, ESculptRefusal::BadChannelValue},
        {bChannel && Command.ChannelValue == kHoleClass && !Limits.bPaintHoles, ESculptRefusal::HolesNotAllowed},
        {bPaint && Command.PaintLayer > Limits.MaxPaintLayer, ESculptRefusal::LayerTooHigh},
        {bStamp && Strength_mm > Limits.MaxStampHeight_mm, ESculptRefusal::StampTooLarge},
        {bStamp && Grid != nullptr && StampTileCount(Command, *Grid) > Limits.MaxStampTiles,
         ESculptRefusal::StampTooLarge},
        {!bStamp && !bChannel && !bPaint && Strength_mm > Limits.MaxStrength_mm, ESculptRefusal::TooStrong},
        {bStamp && Command.Mask == 0, ESculptRefusal::UnknownMask},
        {Command.Mask != 0 && (Masks == nullptr || Masks->Find(Command.Mask) == nullptr), ESculptRefusal::UnknownMask},
    };
    for (const auto& [bApplies, Verdict] : Rules) {
        if (bApplies) {
            return Verdict;
        }
    }
    return ESculptRefusal::None;
}
