#include "NativeCheck.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>

namespace {

uint64_t StampTiles(const FSculptCommand& Stamp, const FTerrainGrid& Grid) {
    const double Radians = Stamp.Angle * (std::numbers::pi / 32768), Aspect = Stamp.Aspect / 256.0;
    const double Length = Stamp.Radius_mm / std::max(Aspect, 1.0), Width = Length * Aspect;
    const double Cos = std::abs(std::cos(Radians)), Sin = std::abs(std::sin(Radians));
    const auto Along = [&](double Centre, double Reach, uint32_t Cells) -> uint64_t {
        const double Map = double(Cells) * Grid.Spacing_mm, Tile = double(Grid.TileCells) * Grid.Spacing_mm;
        if (Centre + Reach < 0 || Centre - Reach > Map) {
            return 0;
        }
        const auto TileAt = [&](double Place) { return int64_t(std::clamp(Place, 0.0, Map - 1) / Tile); };
        return uint64_t(TileAt(Centre + Reach) - TileAt(Centre - Reach) + 1);
    };
    return Along(double(Stamp.CentreX_mm) - Grid.OriginX_mm, Length * Cos + Width * Sin, Grid.CellsX) *
           Along(double(Stamp.CentreY_mm) - Grid.OriginY_mm, Length * Sin + Width * Cos, Grid.CellsY);
}

} // namespace

// clang-format off
// NOLINTBEGIN(readability-braces-around-statements): one rule a line.
ESculptRefusal NativeCheck(const FSculptCommand& C, const FSculptLimits& Limits, const FTerrainGrid* Grid,
                           const FNativeMasks* Masks) {
    using enum ESculptRefusal;
    if (C.Version != kSculptCommandVersion) return BadVersion;
    if (C.Kind > ESculptKind::RedoStroke) return BadKind;
    if (C.Stroke == 0) return BadStroke;
    if (C.Kind != ESculptKind::Brush) return None;
    const bool bStamp = C.Brush == EBrushKind::Stamp;
    if (C.Brush > EBrushKind::Blast || C.Falloff > EBrushFalloff::Constant || C.Aspect == 0) return BadKind;
    if (C.FlattenDirection > EFlattenDirection::LowerOnly || uint8_t(C.MaskFlags) > 7) return BadKind;
    if (C.StampBlend > (bStamp ? EStampBlend::Max : EStampBlend::Add)) return BadKind;
    if (C.Mask == 0 && (C.MaskFlags != EBrushMaskFlags::None || C.MaskZero != 0)) return BadKind;
    if (C.Radius_mm == 0) return ZeroRadius;
    if (bStamp && (!Limits.bStamps || C.Radius_mm > Limits.MaxStampRadius_mm)) return StampTooLarge;
    if (!bStamp && C.Radius_mm > Limits.MaxRadius_mm) return RadiusTooLarge;
    if (std::abs(int64_t{C.CentreX_mm}) > kSculptMaxCentre_mm) return CentreOutOfRange;
    if (std::abs(int64_t{C.CentreY_mm}) > kSculptMaxCentre_mm) return CentreOutOfRange;
    const int64_t Strength = std::abs(int64_t{C.Strength_mm});
    if (C.Brush == EBrushKind::PaintChannel) {
        if (C.Channel != Channels::GroundClass) return UnknownChannel;
        if (!Limits.bPaintGroundClass) return ChannelNotAllowed;
        if (C.ChannelValue >= kGroundClasses) return BadChannelValue;
        if (C.ChannelValue == kHoleClass && !Limits.bPaintHoles) return HolesNotAllowed;
    } else if (C.Brush == EBrushKind::Paint) {
        if (C.PaintLayer > Limits.MaxPaintLayer) return LayerTooHigh;
    } else if (bStamp) {
        if (Strength > Limits.MaxStampHeight_mm) return StampTooLarge;
        if (Grid != nullptr && StampTiles(C, *Grid) > Limits.MaxStampTiles) return StampTooLarge;
    } else if (Strength > Limits.MaxStrength_mm) {
        return TooStrong;
    }
    if (C.Mask == 0) return bStamp ? UnknownMask : None;
    if (Masks == nullptr) return UnknownMask;
    const std::shared_lock Reading(Masks->Lock);
    return Masks->Ids.contains(C.Mask) ? None : UnknownMask;
}
// NOLINTEND(readability-braces-around-statements)
// clang-format on
