// The bytes of a command.
#include "../support/Support.h"

#include <cstring>
#include <random>

namespace {

using namespace Support;
using enum ESculptRefusal;
using FBytes = std::vector<uint8_t>;

FBytes Encode(const FSculptCommand& Command) {
    FBytes Bytes(kSculptCommandMaxBytes);
    Bytes.resize(EncodeSculptCommand(Command, Bytes.data(), Bytes.size()));
    return Bytes;
}

ESculptRefusal Decode(const FBytes& Bytes, FSculptCommand& Out) {
    return DecodeSculptCommand(Bytes.data(), Bytes.size(), Out);
}

/// A command of this brush with every field that it reads set.
FSculptCommand Elaborate(EBrushKind Kind) {
    using enum EBrushKind;
    FSculptCommand Command = InStroke(UINT32_MAX, Brush(Kind, -999'999, 123.456, 4'000'000));
    Command.Falloff = EBrushFalloff::Tip;
    Command.Angle = 40'000;
    Command.Aspect = 77;
    Command.Hardness = 9;
    Command.Mask = 0x0123'4567'89AB'CDEF;
    Command.MaskFlags = EBrushMaskFlags::Invert | EBrushMaskFlags::FlipY;
    Command.MaskZero = 30'000;
    Command.Strength_mm = Kind == EBrushKind::Paint || Kind == PaintChannel ? 0 : INT32_MIN;
    Command.Target_mm = Kind == Flatten || Kind == Terrace || Kind == Ramp || Kind == Blade ? -5 : 0;
    Command.Scale_mm = Kind == Noise || Kind == Terrace ? 70'000 : 0;
    Command.Seed = Kind == Noise ? 0xFEEDFACE : 0;
    Command.Repose = Kind == Erode ? 5000 : 0;
    Command.FlattenDirection = Kind == Flatten ? EFlattenDirection::LowerOnly : EFlattenDirection::Both;
    Command.StampBlend = Kind == Stamp ? EStampBlend::Max : EStampBlend::Add;
    Command.PaintLayer = Kind == EBrushKind::Paint ? 200 : 0;
    Command.Opacity = Kind == EBrushKind::Paint ? 3 : 255;
    Command.Channel = Command.ChannelValue = Kind == PaintChannel ? 99 : 0;
    Command.Volume_cm3 = Kind >= Scoop && Kind <= Ramp ? 19'000 : UINT32_MAX;
    Command.Material = Kind == Dump || Kind == Ramp ? 3 : 255;
    Command.Length_mm = Kind >= Trench && Kind <= Blade ? 1234 : 0;
    Command.Width_mm = Kind == Smooth || (Kind >= Scoop && Kind != Dump) ? 567 : 0;
    Command.Depth_mm = Kind == Trench || Kind == Rut || Kind == Blast ? 89 : 0;
    Command.Rise_mm = Command.Tilt = int16_t(Kind == Ramp || Kind == Blade ? -12 : 0);
    return Command;
}

TEST(Wire, APlainStepIsTheseTwentyFourBytes) {
    EXPECT_EQ(Encode(Hard(InStroke(0x01020304, Raise(1, -1, 2, -3)))),
              (FBytes{2,    0,    4,    3,    2,    1, 0x40, 0, 0xE8, 3,    0,    0,
                      0x18, 0xFC, 0xFF, 0xFF, 0xD0, 7, 0,    0, 0xFD, 0xFF, 0xFF, 0xFF}));
    EXPECT_EQ(Encode(OnStroke(ESculptKind::UndoStroke, 7)), (FBytes{2, 2, 7, 0, 0, 0}));
}

TEST(Wire, APaintCarriesNoStrengthAndHalfOfAShapeCarriesBoth) {
    const FSculptCommand Step = Raise(0, 0, 1, 1);
    EXPECT_EQ(Encode(Paint(0, 0, 1, 1)).size(), 22U);
    EXPECT_EQ(Encode(SetClass(0, 0, 1, 1)).size(), 22U);
    EXPECT_EQ(Encode(With(Step, &FSculptCommand::Angle, 1)).size(), 28U);
    EXPECT_EQ(Encode(With(Step, &FSculptCommand::Aspect, 1)).size(), 28U);
}

TEST(Wire, EveryBrushDecodesToItselfAndNoOtherLengthDecodes) {
    for (int Kind = 0; Kind <= int(EBrushKind::Blast); ++Kind) {
        const FSculptCommand Command = Elaborate(EBrushKind(Kind));
        const FBytes Bytes = Encode(Command);
        FSculptCommand Decoded;
        ASSERT_EQ(Decode(Bytes, Decoded), None) << Kind;
        for (size_t Size = 0; Size <= Bytes.size() + 1; ++Size) {
            FBytes Resized = Bytes;
            Resized.resize(Size);
            EXPECT_EQ(Decode(Resized, Decoded), Size == Bytes.size() ? None : Malformed);
            EXPECT_EQ(std::memcmp(&Decoded, &Command, sizeof Command), 0) << Kind;
        }
    }
}

TEST(Wire, WhateverDecodesEncodesBackToTheSameBytesAndIsWellFormed) {
    std::mt19937 Random(5);
    int Decodable = 0;
    for (int Round = 0; Round < 200'000; ++Round) {
        const auto Kind = EBrushKind(Random() % 17);
        FBytes Bytes = Encode(Round % 2 == 0 ? Elaborate(Kind) : Brush(Kind, 0, 0, 1));
        Bytes.resize(Random() % 4 == 0 ? Random() % 50 + 1 : Bytes.size());
        Bytes[Random() % Bytes.size()] = uint8_t(Random() % 3 == 0 ? 0 : Random());
        if (FSculptCommand Decoded; Decode(Bytes, Decoded) == None) {
            ++Decodable;
            ASSERT_EQ(Encode(Decoded), Bytes);
            ASSERT_NE(CheckSculptCommand(Decoded, {}), BadKind);
        }
    }
    EXPECT_GT(Decodable, 50'000);
}

TEST(Wire, DecodingNamesABadVersionOrKind) {
    FSculptCommand Out;
    EXPECT_EQ(Decode({kSculptCommandVersion + 1, 1, 7, 0, 0, 0}, Out), BadVersion);
    EXPECT_EQ(Decode({1, 1, 7, 0, 0, 0}, Out), None) << "stored commands keep decoding";
    EXPECT_EQ(Decode({1, 128, 7, 0, 0, 0}, Out), BadKind);
    EXPECT_EQ(DecodeSculptCommand(nullptr, 24, Out), Malformed);
}

TEST(Wire, WhatBreaksTheFormatOrDoesNotFitIsNotEncoded) {
    const FSculptCommand Step = Raise(0, 0, 1, 1);
    EXPECT_TRUE(Encode(With(Step, &FSculptCommand::Version, 0)).empty());
    EXPECT_TRUE(Encode(With(Step, &FSculptCommand::Kind, ESculptKind::TilePatch)).empty());
    EXPECT_TRUE(Encode(With(Step, &FSculptCommand::Brush, 17)).empty());
    EXPECT_TRUE(Encode(With(Step, &FSculptCommand::MaskZero, 1)).empty());
    FBytes Small(23, 0xAA);
    EXPECT_EQ(EncodeSculptCommand(Step, Small.data(), Small.size()), 0U);
    EXPECT_EQ(Small, FBytes(23, 0xAA));
}

} // namespace
