// brush_sheet OUT.png: every brush with every falloff. Each panel is centred on the corner of four tiles.
#include "Hills.h"
#include "Picture.h"

#include <array>
#include <cmath>
#include <cstdio>

namespace {

constexpr uint32_t kCells = 128;
constexpr int kPanel = 128, kGap = 4, kLeftMargin = 64, kTopMargin = 16;

struct FColumn {
    const char* Name;
    EBrushKind Brush;
    int32_t Strength_mm;
    int Steps;
};

constexpr std::array<FColumn, 10> kColumns{{{"Raise", EBrushKind::Raise, 22'000, 1},
                                            {"Flatten", EBrushKind::Flatten, 2000, 8},
                                            {"Smooth", EBrushKind::Smooth, 2000, 80},
                                            {"Stamp", EBrushKind::Stamp, 14'000, 1},
                                            {"Paint", EBrushKind::Paint, 0, 2},
                                            {"PaintChannel", EBrushKind::PaintChannel, 0, 1},
                                            {"Noise", EBrushKind::Noise, 5000, 1},
                                            {"Terrace", EBrushKind::Terrace, 1000, 2},
                                            {"Erode", EBrushKind::Erode, 8000, 400},
                                            {"Restore", EBrushKind::Restore, 2000, 8}}};
constexpr std::array kFalloffs{"Smooth", "Linear", "Spherical", "Tip", "Constant"};

/// A crater: a ring that stands above a bowl.
uint64_t RegisterCrater(FTerrainWorld& World) {
    constexpr uint32_t kSide = 96;
    std::vector<uint16_t> Samples;
    for (uint32_t Index = 0; Index < kSide * kSide; ++Index) {
        const uint32_t Column = Index % kSide, Row = Index / kSide;
        const double Out = std::hypot(Column - 47.5, Row - 47.5) / 48;
        Samples.push_back(static_cast<uint16_t>(65535 * std::exp(-std::pow((Out - 0.45) * 5, 2))));
    }
    return World.BrushMasks().Register(Samples.data(), kSide, kSide);
}

FTerrainWorld Sculpted(const FColumn& Column, EBrushFalloff Falloff) {
    const bool bOnHills = Column.Brush == EBrushKind::Flatten || Column.Brush == EBrushKind::Smooth ||
                          Column.Brush == EBrushKind::Terrace;
    FTerrainWorld World = MakeHills(kCells, bOnHills ? 14'000 : 0);
    FSculptCommand Step;
    Step.Stroke = 1;
    Step.CentreX_mm = Step.CentreY_mm = kCells * 500;
    if (Column.Brush == EBrushKind::Erode || Column.Brush == EBrushKind::Restore) {
        // Something to work on: a pillar to slump, or bumps to take away.
        FSculptCommand Mess = Step;
        const bool bPillar = Column.Brush == EBrushKind::Erode;
        Mess.Brush = bPillar ? EBrushKind::Raise : EBrushKind::Noise;
        Mess.Falloff = EBrushFalloff::Constant;
        Mess.Radius_mm = bPillar ? 14'000 : 100'000;
        Mess.Strength_mm = bPillar ? 40'000 : 5000;
        World.ApplyBrush(Mess);
    }
    Step.Brush = Column.Brush;
    Step.Falloff = Falloff;
    Step.Radius_mm = 52'000;
    Step.Strength_mm = Column.Strength_mm;
    Step.Mask = Column.Brush == EBrushKind::Stamp ? RegisterCrater(World) : 0;
    Step.PaintLayer = Step.ChannelValue = 2;
    Step.Opacity = 200;
    for (int Count = 0; Count < Column.Steps; ++Count) {
        World.ApplyBrush(Step);
    }
    return World;
}

} // namespace

int main(int ArgumentCount, char** Arguments) {
    if (ArgumentCount != 2) {
        std::fputs("usage: brush_sheet OUT.png\n", stderr);
        return 2;
    }
    const auto Place = [](size_t Index, int Margin) { return Margin + int(Index) * (kPanel + kGap); };
    FPicture Sheet(Place(kColumns.size(), kLeftMargin), Place(kFalloffs.size(), kTopMargin));
    for (size_t Row = 0; Row < kFalloffs.size(); ++Row) {
        Sheet.Text(4, Place(Row, kTopMargin) + kPanel / 2, kFalloffs[Row]);
        for (size_t Column = 0; Column < kColumns.size(); ++Column) {
            Sheet.Text(Place(Column, kLeftMargin), 4, kColumns[Column].Name);
            Sheet.Shade(Sculpted(kColumns[Column], EBrushFalloff(Row)).Query(), Place(Column, kLeftMargin),
                        Place(Row, kTopMargin), kPanel, kPanel);
        }
    }
    return Sheet.WritePng(Arguments[1]) ? 0 : 1;
}
