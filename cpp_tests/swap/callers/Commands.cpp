#include "Commands.h"

#include <climits>

namespace {

#define REFUSAL(Name)                                                                                                  \
    { ESculptRefusal::Name, #Name, 0 }
struct {
    ESculptRefusal Refusal;
    const char* Name;
    int Count;
} Tally[] = {REFUSAL(None),           REFUSAL(BadVersion),        REFUSAL(BadKind),         REFUSAL(BadStroke),
             REFUSAL(ZeroRadius),     REFUSAL(RadiusTooLarge),    REFUSAL(StampTooLarge),   REFUSAL(CentreOutOfRange),
             REFUSAL(UnknownChannel), REFUSAL(ChannelNotAllowed), REFUSAL(BadChannelValue), REFUSAL(HolesNotAllowed),
             REFUSAL(LayerTooHigh),   REFUSAL(TooStrong),         REFUSAL(UnknownMask)};

int Near(FDice& Dice, uint32_t Limit) {
    return Dice.OneIn(8) ? static_cast<int>(Limit) + Dice.Between(0, 1) : Dice.Between(1, static_cast<int>(Limit));
}

void BreakOneField(FDice& Dice, FSculptCommand& Command) {
    // No implementation has an enumerator with this number.
    constexpr uint8_t kUnknown = 99;
    auto Next = [Chosen = Dice.Between(1, 16), Field = 0](auto& Value, auto Broken) mutable {
        if (++Field == Chosen) {
            Value = static_cast<std::remove_reference_t<decltype(Value)>>(Broken);
        }
    };
    Next(Command.Version, kSculptCommandVersion + 1);
    Next(Command.Kind, ESculptKind::TilePatch);
    Next(Command.Kind, kUnknown);
    Next(Command.Stroke, 0);
    Next(Command.Brush, kUnknown);
    Next(Command.Falloff, kUnknown);
    Next(Command.FlattenDirection, kUnknown);
    Next(Command.MaskFlags, kUnknown);
    Next(Command.StampBlend, kUnknown);
    Next(Command.StampBlend, EStampBlend::Min);
    Next(Command.Aspect, 0);
    Next(Command.Mask, 0);
    Next(Command.Radius_mm, 0);
    Next(Command.CentreX_mm, kSculptMaxCentre_mm + Dice.Between(0, 1));
    Next(Command.CentreY_mm, Dice.Among({-kSculptMaxCentre_mm, -kSculptMaxCentre_mm - 1, INT_MIN}));
    Next(Command.Strength_mm, INT_MIN);
}

} // namespace

FSculptLimits AnyLimits(FDice& Dice) {
    FSculptLimits Limits;
    Limits.MaxRadius_mm = Dice.Between(2'000, 12'000);
    Limits.MaxStrength_mm = Dice.Between(100, 2'000);
    Limits.MaxStampRadius_mm = Dice.Between(5'000, 30'000);
    Limits.MaxStampHeight_mm = Dice.Between(1'000, 9'000);
    Limits.MaxStampTiles = Dice.Between(1, 25);
    Limits.KeepOutMargin_mm = Dice.Between(0, 50'000);
    Limits.MaxPaintLayer = static_cast<uint8_t>(Dice.Between(1, 40));
    Limits.bStamps = !Dice.OneIn(5);
    Limits.bPaintGroundClass = !Dice.OneIn(5);
    Limits.bPaintHoles = Dice.OneIn(2);
    return Limits;
}

FSculptCommand AnyCommand(FDice& Dice, const FSculptLimits& Limits, const FTerrainGrid& Grid) {
    FSculptCommand Command;
    Command.Stroke = Dice.Between(1, 1'000);
    if (Dice.OneIn(10)) {
        Command.Kind = Dice.Among({ESculptKind::EndStroke, ESculptKind::UndoStroke, ESculptKind::RedoStroke});
    }
    Command.Brush = Dice.Among({EBrushKind::Raise, EBrushKind::Flatten, EBrushKind::Smooth, EBrushKind::Stamp,
                                EBrushKind::Paint, EBrushKind::PaintChannel});
    const bool bStamp = Command.Brush == EBrushKind::Stamp;
    Command.Falloff = Dice.Among({EBrushFalloff::Smooth, EBrushFalloff::Tip, EBrushFalloff::Constant});
    Command.FlattenDirection = Dice.Among({EFlattenDirection::Both, EFlattenDirection::LowerOnly});
    Command.StampBlend = bStamp ? Dice.Among({EStampBlend::Add, EStampBlend::Max}) : EStampBlend::Add;

    const auto Around = [&](int Axis) {
        return static_cast<int>(Grid.Corner_mm(Axis)) +
               Dice.Between(-9'000, static_cast<int>(Grid.Extent_mm(Axis)) + 9'000);
    };
    Command.CentreX_mm = Around(0);
    Command.CentreY_mm = Around(1);
    Command.Radius_mm = Near(Dice, bStamp ? Limits.MaxStampRadius_mm : Limits.MaxRadius_mm);
    Command.Strength_mm = Near(Dice, bStamp ? Limits.MaxStampHeight_mm : Limits.MaxStrength_mm);
    Command.Strength_mm *= Dice.Among({1, -1});
    Command.Angle = static_cast<uint16_t>(Dice.OneIn(3) ? 16384 * Dice.Between(0, 3) : Dice.Between(0, 65535));
    Command.Aspect = static_cast<uint16_t>(Dice.OneIn(3) ? kUnitAspect : Dice.Between(1, 1024));
    if (bStamp || Dice.OneIn(4)) {
        Command.Mask = Dice.Between(1, 8);
        Command.MaskFlags = Dice.Among({EBrushMaskFlags::None, EBrushMaskFlags::Invert, EBrushMaskFlags::FlipY});
        Command.MaskZero = Dice.Among<uint16_t>({0, 32768});
    }
    Command.Channel = static_cast<uint8_t>(Channels::GroundClass + (Dice.OneIn(8) ? Dice.Between(1, 100) : 0));
    Command.ChannelValue = static_cast<uint8_t>(Dice.Between(0, kGroundClasses));
    Command.PaintLayer = static_cast<uint8_t>(Near(Dice, Limits.MaxPaintLayer));
    Command.Opacity = Dice.Among<uint8_t>({0, 25, 255});
    while (Dice.OneIn(4)) {
        BreakOneField(Dice, Command);
    }
    return Command;
}

void Report(ESculptRefusal Refusal) {
    for (auto& Row : Tally) {
        if (Row.Refusal == Refusal) {
            std::puts(Row.Name);
            ++Row.Count;
            return;
        }
    }
    Expect(false, "the refusal has a name");
}

void ExpectEveryRefusalWasReported() {
    for (const auto& Row : Tally) {
        Expect(Row.Count >= 20, "the run meets every refusal many times");
    }
}
