// A plain command record and its check.
#pragma once

#include "Native/BrushMaskRegistry.h"
#include "Native/TerrainGrid.h"

constexpr uint8_t kSculptCommandVersion = 7;
constexpr int32_t kSculptMaxCentre_mm = 1'000'000'000;
constexpr uint16_t kUnitAspect = 256;
constexpr uint8_t kGroundClasses = 16, kHoleClass = 15;

namespace Channels {
constexpr uint8_t GroundClass = 9;
}

enum class ESculptKind : uint8_t { RedoStroke, UndoStroke, EndStroke, Brush, TilePatch };
enum class EBrushKind : uint8_t { Paint, PaintChannel, Stamp, Smooth, Flatten, Raise };
enum class EBrushFalloff : uint8_t { Constant, Tip, Spherical, Linear, Smooth };
enum class EFlattenDirection : uint8_t { LowerOnly, RaiseOnly, Both };
enum class EStampBlend : uint8_t { Max, Min, Replace, Add };
enum class EBrushMaskFlags : uint8_t { None = 0, FlipY = 1, FlipX = 2, Invert = 4 };

enum class ESculptRefusal {
    None,
    BadChannelValue,
    BadKind,
    BadStroke,
    BadVersion,
    CentreOutOfRange,
    ChannelNotAllowed,
    HolesNotAllowed,
    LayerTooHigh,
    RadiusTooLarge,
    StampTooLarge,
    TooStrong,
    UnknownChannel,
    UnknownMask,
    ZeroRadius,
};

struct FSculptCommand {
    uint64_t Mask = 0;
    uint32_t Stroke = 0, Radius_mm = 0;
    int32_t CentreX_mm = 0, CentreY_mm = 0, Strength_mm = 0;
    uint16_t Angle = 0, Aspect = kUnitAspect, MaskZero = 0;
    uint8_t Version = kSculptCommandVersion, Channel = 0, ChannelValue = 0, PaintLayer = 0, Opacity = 255;
    EBrushMaskFlags MaskFlags = EBrushMaskFlags::None;
    EStampBlend StampBlend = EStampBlend::Add;
    EFlattenDirection FlattenDirection = EFlattenDirection::Both;
    EBrushFalloff Falloff = EBrushFalloff::Smooth;
    EBrushKind Brush = EBrushKind::Raise;
    ESculptKind Kind = ESculptKind::Brush;
};

struct FSculptLimits {
    bool bStamps = false, bPaintGroundClass = false, bPaintHoles = false;
    uint8_t MaxPaintLayer = 0;
    uint32_t MaxRadius_mm = 0, MaxStrength_mm = 0, KeepOutMargin_mm = 0;
    uint32_t MaxStampRadius_mm = 0, MaxStampHeight_mm = 0, MaxStampTiles = 0;
};

ESculptRefusal CheckSculptCommand(const FSculptCommand& Command, const FSculptLimits& Limits,
                                  const FTerrainGrid* Grid = nullptr, const FBrushMaskRegistry* Masks = nullptr);
