// earthmoving OUT.png [SPACING_MM]: uses each tool on a patch of ground, and draws the result close up.
#include "View.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace {

constexpr uint8_t kGravelClass = 1;

FSculptCommand Tool(EBrushKind Kind, double X, double Y, double Radius) {
    FSculptCommand Step;
    Step.Stroke = 1;
    Step.Brush = Kind;
    Step.CentreX_mm = ToMillimetres(X);
    Step.CentreY_mm = ToMillimetres(Y);
    Step.Radius_mm = ToMillimetres(Radius);
    Step.Strength_mm = 2000;
    return Step;
}

void Apply(FTerrainWorld& World, const FSculptCommand& Step) {
    if (const ESculptRefusal Refusal = World.ApplyBrush(Step); Refusal != ESculptRefusal::None) {
        std::puts(SentenceOf(Refusal));
        std::exit(1);
    }
}

/// Sweeps a tool along a path, in this many records. `Path` takes a share from 0 to 1.
template <typename TPath> void Drag(FTerrainWorld& World, FSculptCommand Step, int Records, TPath Path) {
    for (int Index = 0; Index < Records; ++Index) {
        SweepBetween(Step, Path(double(Index) / Records), Path(double(Index + 1) / Records), World.Query().Grid());
        Apply(World, Step);
        Step.Target_mm += Step.Rise_mm;
    }
}

void Heaps(FTerrainWorld& World) {
    FSculptCommand Dump = Tool(EBrushKind::Dump, 8, 10, 5);
    Dump.Volume_cm3 = 5'000'000;
    Apply(World, Dump);
    Dump.CentreX_mm = 11'500;
    Dump.Material = kGravelClass;
    Apply(World, Dump);
    FSculptCommand Scoop = Tool(EBrushKind::Scoop, 11.8, 8.9, 3);
    Scoop.Volume_cm3 = 500'000;
    Apply(World, Scoop);
}

void IntoAPit(FTerrainWorld& World) {
    FSculptCommand Scoop = Tool(EBrushKind::Scoop, 11, 9, 3);
    Scoop.Volume_cm3 = 7'000'000;
    Apply(World, Scoop);
    FSculptCommand Dump = Tool(EBrushKind::Dump, 8.4, 10, 6);
    Dump.Volume_cm3 = 2'500'000;
    Dump.Material = kGravelClass;
    Apply(World, Dump);
}

void TrenchAndRamp(FTerrainWorld& World) {
    FSculptCommand Trench = Tool(EBrushKind::Trench, 0, 0, 0);
    Trench.Width_mm = 1000;
    Trench.Depth_mm = 500;
    Trench.Hardness = ByteFromFraction(0.5);
    Drag(World, Trench, 12, [](double Share) { return FWorldXY{7.5 + 1.5 * std::sin(4 * Share), 6 + 9 * Share}; });
    FSculptCommand Ramp = Tool(EBrushKind::Ramp, 0, 0, 0);
    Ramp.Width_mm = 1500;
    Ramp.Rise_mm = 300;
    Drag(World, Ramp, 3, [](double Share) { return FWorldXY{11.5 + Share, 8 + 5 * Share}; });
}

void Pad(FTerrainWorld& World) {
    FSculptCommand Blade = Tool(EBrushKind::Blade, 0, 0, 0);
    Blade.Width_mm = 2500;
    Blade.Strength_mm = 1000;
    Blade.Target_mm = -120;
    Drag(World, Blade, 60, [](double Share) { return FWorldXY{8.5 + 2 * Share, 6.5 + 5 * Share}; });
}

void Ruts(FTerrainWorld& World) {
    FSculptCommand Rut = Tool(EBrushKind::Rut, 0, 0, 0);
    Rut.Width_mm = 450;
    Rut.Depth_mm = 120;
    Rut.Hardness = ByteFromFraction(0.4);
    for (const double Radius : {7.0, 8.8}) {
        Drag(World, Rut, 14, [=](double Share) {
            return FWorldXY{17 - Radius * std::cos(1.3 * Share - 0.1), 6.5 + Radius * std::sin(1.3 * Share - 0.1)};
        });
    }
}

void Crater(FTerrainWorld& World) {
    FSculptCommand Blast = Tool(EBrushKind::Blast, 10, 10, 3.5);
    Blast.Falloff = EBrushFalloff::Spherical;
    Blast.Depth_mm = 700;
    Apply(World, Blast);
}

} // namespace

int main(int Count, char** Arguments) {
    if (Count < 2) {
        std::puts("usage: earthmoving OUT.png [SPACING_MM]");
        return 2;
    }
    const auto Spacing_mm = uint32_t(Count > 2 ? std::max(20, std::atoi(Arguments[2])) : 100);
    const FTerrainGrid Grid{0, 0, Spacing_mm, 30'000 / Spacing_mm, 30'000 / Spacing_mm};
    std::vector<int32_t> Heights;
    for (uint32_t Y = 0; Y <= Grid.CellsY * Spacing_mm; Y += Spacing_mm) {
        for (uint32_t X = 0; X <= Grid.CellsX * Spacing_mm; X += Spacing_mm) {
            Heights.push_back(int32_t(70 * std::sin(X / 1300.0) * std::cos(Y / 1700.0)));
        }
    }

    constexpr int kWidth = 480, kHeight = 320;
    const std::pair<const char*, void (*)(FTerrainWorld&)> Scenes[] = {{"Dump, and Scoop from gravel", Heaps},
                                                                       {"Dump beside a pit", IntoAPit},
                                                                       {"Trench and Ramp", TrenchAndRamp},
                                                                       {"Blade", Pad},
                                                                       {"Rut", Ruts},
                                                                       {"Blast", Crater}};
    FPicture Sheet(3 * kWidth, 2 * kHeight);
    for (int Index = 0; Index < 6; ++Index) {
        FTerrainWorld World;
        if (FTerrainWorld::Create(Grid, Heights.data(), World) != ETerrainStatus::Ok) {
            std::puts(LastTerrainError());
            return 1;
        }
        Scenes[Index].second(World);
        const int Left = Index % 3 * kWidth, Top = Index / 3 * kHeight;
        Sheet.Paste(ViewOf(World.Query(), {10.5, 2.5, 5}, {10, 9.8, 0}, kWidth - 2, kHeight - 2), Left + 1, Top + 1);
        Sheet.Text(Left + 10, Top + 10, Scenes[Index].first, {20, 20, 20});
    }
    return Sheet.WritePng(Arguments[1]) ? 0 : 1;
}
