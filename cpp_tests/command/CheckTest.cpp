// CheckSculptCommand, rule by rule.
#include "../support/Support.h"

#include <thread>

namespace {

using namespace Support;
using enum ESculptRefusal;
using enum EBrushKind;
using C = FSculptCommand;

/// A command that passes, and everything that it is checked against.
struct FCase {
    FSculptCommand Command;
    FSculptLimits Limits;
    FTerrainGrid Grid = GridOf(1024, 1024);
    FBrushMaskRegistry Masks;

    explicit FCase(EBrushKind Kind) : Command(Brush(Kind, 100, 100, 5, 100)) {
        Limits.bStamps = Limits.bPaintGroundClass = Limits.bPaintHoles = true;
        const uint16_t Sample = 65535;
        Command.Mask = Kind == Stamp ? Masks.Register(&Sample, 1, 1) : 0;
    }
    ESculptRefusal Check() const { return CheckSculptCommand(Command, Limits, &Grid, &Masks); }
    template <typename TField, typename TValue> ESculptRefusal CheckWith(TField C::*Field, TValue Value) const {
        return CheckSculptCommand(With(Command, Field, Value), Limits, &Grid, &Masks);
    }
};

constexpr std::array kAllBrushes{EBrushKind::Raise,
                                 Flatten,
                                 Smooth,
                                 Stamp,
                                 EBrushKind::Paint,
                                 PaintChannel,
                                 Noise,
                                 Terrace,
                                 Erode,
                                 Restore,
                                 Scoop,
                                 Dump,
                                 Trench,
                                 Ramp,
                                 Rut,
                                 Blade,
                                 Blast};

struct FRule {
    const char* Name;
    ESculptRefusal Refusal;
    void (*Break)(FCase&);
};

/// The rules that apply to a brush, in the order that they are tried.
std::vector<FRule> RulesFor(EBrushKind Kind) {
    std::vector<FRule> Rules{{"version", BadVersion, [](FCase& Case) { ++Case.Command.Version; }},
                             {"kind", BadKind, [](FCase& Case) { Case.Command.Kind = ESculptKind::TilePatch; }},
                             {"stroke", BadStroke, [](FCase& Case) { Case.Command.Stroke = 0; }},
                             {"format", BadKind, [](FCase& Case) { Case.Command.Aspect = 0; }},
                             {"zero radius", ZeroRadius, [](FCase& Case) { Case.Command.Radius_mm = 0; }},
                             {"radius", Kind == Stamp ? StampTooLarge : RadiusTooLarge,
                              [](FCase& Case) { Case.Limits.MaxRadius_mm = Case.Limits.MaxStampRadius_mm = 1; }}};
    if (Kind == Stamp) {
        Rules.push_back({"stamps", StampTooLarge, [](FCase& Case) { Case.Limits.bStamps = false; }});
    }
    Rules.push_back({"centre", CentreOutOfRange, [](FCase& Case) { Case.Command.CentreY_mm = INT32_MIN; }});
    if (Kind == PaintChannel) {
        Rules.push_back({"channel", UnknownChannel, [](FCase& Case) { Case.Command.Channel = 200; }});
        Rules.push_back({"classes", ChannelNotAllowed, [](FCase& Case) { Case.Limits.bPaintGroundClass = false; }});
        Rules.push_back({"value", BadChannelValue, [](FCase& Case) { Case.Command.ChannelValue = kGroundClasses; }});
        Rules.push_back({"holes", HolesNotAllowed, [](FCase& Case) {
                             Case.Command.ChannelValue = kHoleClass;
                             Case.Limits.bPaintHoles = false;
                         }});
    } else if (Kind == EBrushKind::Paint) {
        Rules.push_back({"layer", LayerTooHigh, [](FCase& Case) { Case.Command.PaintLayer = 16; }});
    } else if (Kind == Stamp) {
        Rules.push_back({"height", StampTooLarge, [](FCase& Case) { Case.Limits.MaxStampHeight_mm = 1; }});
        Rules.push_back({"tiles", StampTooLarge, [](FCase& Case) { Case.Limits.MaxStampTiles = 0; }});
    } else {
        Rules.push_back({"strength", TooStrong, [](FCase& Case) { Case.Limits.MaxStrength_mm = 1; }});
    }
    Rules.push_back({"mask", UnknownMask, [](FCase& Case) { Case.Command.Mask = 12345; }});
    return Rules;
}

TEST(Check, OfEveryPairOfBrokenRulesTheEarlierIsReported) {
    for (const EBrushKind Kind : kAllBrushes) {
        ASSERT_EQ(FCase(Kind).Check(), None);
        const std::vector<FRule> Rules = RulesFor(Kind);
        for (size_t Earlier = 0; Earlier < Rules.size(); ++Earlier) {
            for (size_t Later = Earlier; Later < Rules.size(); ++Later) {
                FCase Case(Kind);
                Rules[Later].Break(Case);
                Rules[Earlier].Break(Case);
                EXPECT_EQ(Case.Check(), Rules[Earlier].Refusal)
                    << int(Kind) << ": " << Rules[Earlier].Name << ", " << Rules[Later].Name;
            }
        }
    }
}

TEST(Check, OnlyTheCurrentVersionPasses) {
    for (int Version = 0; Version < 256; ++Version) {
        EXPECT_EQ(FCase(Smooth).CheckWith(&C::Version, Version), Version == kSculptCommandVersion ? None : BadVersion);
    }
}

TEST(Check, OnlyTheFourCommandKindsPass) {
    for (int Kind = 0; Kind < 256; ++Kind) {
        EXPECT_EQ(FCase(Smooth).CheckWith(&C::Kind, Kind), Kind < 4 ? None : BadKind) << Kind;
    }
}

TEST(Check, StrokeKindsNeedAStrokeAndReadNoBrushField) {
    for (const ESculptKind Kind : {ESculptKind::EndStroke, ESculptKind::UndoStroke, ESculptKind::RedoStroke}) {
        FCase Case(Stamp);
        Case.Command = With(With(OnStroke(Kind, 1), &C::Aspect, 0), &C::Mask, 99);
        EXPECT_EQ(Case.Check(), None);
        EXPECT_EQ(Case.CheckWith(&C::Stroke, 0), BadStroke);
    }
}

TEST(Check, EveryEnumByteIsKnownOrBadKind) {
    const FCase Case(Stamp);
    for (int Byte = 0; Byte < 256; ++Byte) {
        EXPECT_EQ(Case.CheckWith(&C::Brush, Byte), Byte < 17 ? None : BadKind);
        EXPECT_EQ(Case.CheckWith(&C::Falloff, Byte), Byte < 5 ? None : BadKind);
        EXPECT_EQ(Case.CheckWith(&C::FlattenDirection, Byte), Byte < 3 ? None : BadKind);
        EXPECT_EQ(Case.CheckWith(&C::MaskFlags, Byte), Byte < 8 ? None : BadKind);
        EXPECT_EQ(Case.CheckWith(&C::StampBlend, Byte), Byte < 4 ? None : BadKind);
    }
}

TEST(Check, MaskFieldsNeedAMaskAndBlendsNeedAStamp) {
    for (const EBrushKind Kind : kAllBrushes) {
        const ESculptRefusal Expected = Kind == Stamp ? None : BadKind;
        EXPECT_EQ(FCase(Kind).CheckWith(&C::MaskFlags, EBrushMaskFlags::FlipX), Expected);
        EXPECT_EQ(FCase(Kind).CheckWith(&C::MaskZero, 1), Expected);
        EXPECT_EQ(FCase(Kind).CheckWith(&C::StampBlend, EStampBlend::Max), Expected);
    }
}

TEST(Check, FieldsOutsideTheRulesTakeAnyValue) {
    for (const EBrushKind Kind : kAllBrushes) {
        FCase Case(Kind);
        Case.Command.Hardness = Case.Command.Opacity = 255;
        Case.Command.Seed = Case.Command.Scale_mm = Case.Limits.KeepOutMargin_mm = UINT32_MAX;
        Case.Command.Angle = Case.Command.Repose = Case.Command.Aspect = UINT16_MAX;
        Case.Command.Target_mm = INT32_MIN;
        EXPECT_EQ(Case.Check(), None);
        EXPECT_EQ(Case.CheckWith(&C::Opacity, 0), None);
    }
}

TEST(Check, StampsHaveTheirOwnRadiusAndStrengthLimits) {
    for (const EBrushKind Kind : kAllBrushes) {
        const FCase Case(Kind);
        const bool bStamp = Kind == Stamp, bPaints = Kind == EBrushKind::Paint || Kind == PaintChannel;
        const uint32_t Radius = bStamp ? Case.Limits.MaxStampRadius_mm : Case.Limits.MaxRadius_mm;
        EXPECT_EQ(Case.CheckWith(&C::Radius_mm, Radius), None);
        EXPECT_EQ(Case.CheckWith(&C::Radius_mm, Radius + 1), bStamp ? StampTooLarge : RadiusTooLarge);
        const auto Most = int32_t(bStamp ? Case.Limits.MaxStampHeight_mm : Case.Limits.MaxStrength_mm);
        EXPECT_EQ(Case.CheckWith(&C::Strength_mm, Most), None);
        EXPECT_EQ(Case.CheckWith(&C::Strength_mm, -Most), None);
        for (const int32_t Strength : {Most + 1, -Most - 1, INT32_MIN}) {
            EXPECT_EQ(Case.CheckWith(&C::Strength_mm, Strength), bPaints ? None : bStamp ? StampTooLarge : TooStrong);
        }
    }
}

TEST(Check, TheCentreLimitIsInclusiveOnBothAxes) {
    for (const auto Axis : {&C::CentreX_mm, &C::CentreY_mm}) {
        for (const int32_t Sign : {1, -1}) {
            EXPECT_EQ(FCase(Smooth).CheckWith(Axis, Sign * kSculptMaxCentre_mm), None);
            EXPECT_EQ(FCase(Smooth).CheckWith(Axis, Sign * (kSculptMaxCentre_mm + 1)), CentreOutOfRange);
        }
    }
}

TEST(Check, OnlyTheGroundClassChannelIsKnown) {
    int PaintChannels = 0;
    for (int Channel = 0; Channel < 256; ++Channel) {
        EXPECT_EQ(FCase(PaintChannel).CheckWith(&C::Channel, Channel),
                  Channel == Channels::GroundClass ? None : UnknownChannel);
        PaintChannels += IsPaintOnlyChannel(uint8_t(Channel)) ? 1 : 0;
    }
    EXPECT_EQ(PaintChannels, kPaintLayers);
    EXPECT_FALSE(IsPaintOnlyChannel(Channels::GroundClass));
}

TEST(Check, OnlyTheHoleClassNeedsPaintHoles) {
    FCase Case(PaintChannel);
    EXPECT_EQ(Case.CheckWith(&C::ChannelValue, kHoleClass), None);
    Case.Limits.bPaintHoles = false;
    EXPECT_EQ(Case.CheckWith(&C::ChannelValue, kHoleClass - 1), None);
    EXPECT_EQ(Case.CheckWith(&C::ChannelValue, kHoleClass), HolesNotAllowed);
}

TEST(Check, TheLayerLimitIsInclusiveAndIsNotTheWorlds) {
    FCase Case(EBrushKind::Paint);
    Case.Limits.MaxPaintLayer = 200;
    EXPECT_EQ(Case.CheckWith(&C::PaintLayer, 200), None);
    EXPECT_EQ(Case.CheckWith(&C::PaintLayer, 201), LayerTooHigh);
}

TEST(Check, TheTileRuleNeedsAGridAndHoldsOnlyStamps) {
    FCase Case(Stamp);
    Case.Command.Radius_mm = 16'000;
    Case.Limits.MaxStampTiles = 4;
    EXPECT_EQ(Case.Check(), None);
    Case.Limits.MaxStampTiles = 3;
    EXPECT_EQ(Case.Check(), StampTooLarge);
    EXPECT_EQ(CheckSculptCommand(Case.Command, Case.Limits, nullptr, &Case.Masks), None);
    EXPECT_EQ(Case.CheckWith(&C::Brush, Smooth), None);
}

TEST(Check, AStampNeedsAMaskAndANullRegistryHoldsNone) {
    const FCase Case(Stamp);
    EXPECT_EQ(Case.CheckWith(&C::Mask, 0), UnknownMask);
    EXPECT_EQ(CheckSculptCommand(Case.Command, Case.Limits), UnknownMask);
    EXPECT_EQ(CheckSculptCommand(With(Case.Command, &C::Brush, Smooth), Case.Limits), UnknownMask);
    EXPECT_EQ(CheckSculptCommand(FCase(Smooth).Command, Case.Limits), None);
}

TEST(Check, RunsWhileOtherThreadsRegisterMasks) {
    FCase Case(Stamp);
    const std::jthread Registrar([&] {
        for (uint16_t Sample = 0; Sample < 5000; ++Sample) {
            Case.Masks.Register(&Sample, 1, 1);
        }
    });
    for (int Round = 0; Round < 50'000; ++Round) {
        ASSERT_EQ(Case.Check(), None);
    }
}

TEST(Masks, AnIdComesFromContentAndSize) {
    const std::array<uint16_t, 6> Samples{1, 2, 3, 4, 5, 6};
    FBrushMaskRegistry Here, There;
    const uint64_t Id = Here.Register(Samples.data(), 3, 2);
    EXPECT_EQ(Id, 2466264762258446984U) << "records and checkpoints hold ids, so they may never change";
    EXPECT_TRUE(Here.Contains(Id));
    EXPECT_FALSE(There.Contains(Id));
    EXPECT_EQ(There.Register(Samples.data(), 3, 2), Id);
    EXPECT_NE(Here.Register(Samples.data(), 2, 3), Id);
    EXPECT_NE(Here.Register(Samples.data(), 2, 2), Here.Register(Samples.data() + 1, 2, 2));
}

TEST(Masks, AssigningARegistryReplacesItsMasksWithTheOthers) {
    const std::array<uint16_t, 2> Samples{1, 2};
    FBrushMaskRegistry From, To;
    const uint64_t Theirs = From.Register(&Samples[0], 1, 1), Ours = To.Register(&Samples[1], 1, 1);
    To = From;
    EXPECT_TRUE(To.Contains(Theirs));
    EXPECT_FALSE(To.Contains(Ours));
}

TEST(Masks, ABadMaskIsRefusedBeforeItIsRead) {
    FBrushMaskRegistry Masks;
    const uint16_t Sample = 0;
    EXPECT_EQ(Masks.Register(nullptr, 2, 2), 0U);
    EXPECT_EQ(Masks.Register(&Sample, 0, 1), 0U);
    EXPECT_EQ(Masks.Register(&Sample, UINT32_MAX, UINT32_MAX), 0U);
    EXPECT_TRUE(LastErrorHas("4096"));
    EXPECT_FALSE(Masks.Contains(0));
}

TEST(Masks, ThreadsThatRaceToFillAnEmptyRegistryLoseNothing) {
    for (int Round = 0; Round < 200; ++Round) {
        FBrushMaskRegistry Masks;
        const std::array<uint16_t, 2> Samples{1, 2};
        uint64_t Theirs = 0;
        std::thread Other([&] { Theirs = Masks.Register(&Samples[0], 1, 1); });
        const uint64_t Ours = Masks.Register(&Samples[1], 1, 1);
        Other.join();
        ASSERT_TRUE(Masks.Contains(Ours) && Masks.Contains(Theirs));
    }
}

TEST(Refusals, EachHasItsOwnNameAndSentence) {
    EXPECT_STREQ(NameOf(TooStrong), "TooStrong");
    EXPECT_STREQ(SentenceOf(TooStrong), "The brush is too strong.");
    EXPECT_STREQ(NameOf(ETerrainStatus::BadGrid), "BadGrid");
    EXPECT_STREQ(SentenceOf(ETerrainStatus::BadGrid), "The terrain grid is not usable.");
    EXPECT_STREQ(NameOf(static_cast<ESculptRefusal>(250)), "Unknown");
}

} // namespace
