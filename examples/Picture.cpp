#include "Picture.h"

#include <algorithm>
#include <array>
#include <cmath>

#ifndef __clang_analyzer__
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb/stb_easy_font.h>
#include <stb/stb_image_write.h>

namespace {

using FTint = std::array<double, 3>;

constexpr std::array<FTint, 4> kLayerTints{{{206, 200, 180}, {112, 160, 84}, {190, 110, 70}, {110, 150, 200}}};
constexpr std::array<FTint, 3> kClassTints{{{120, 120, 132}, {240, 205, 110}, {170, 130, 190}}};

FTint TintAt(const FGroundQuery& Ground, FWorldXY Where) {
    if (uint8_t Class = 0; Ground.ClassAt(Where, Class) && Class != 0) {
        return kClassTints[(Class - 1U) % kClassTints.size()];
    }
    FGroundPaint Paint;
    Ground.PaintAt(Where, Paint);
    FTint Tint{};
    for (size_t Layer = 0; Layer < kPaintLayers; ++Layer) {
        for (size_t Channel = 0; Channel < Tint.size(); ++Channel) {
            Tint[Channel] += Paint.Weights[Layer] * kLayerTints[Layer % kLayerTints.size()][Channel];
        }
    }
    return Tint;
}

} // namespace

FPicture::FPicture(int InWidth, int InHeight, FColour Background)
    : Width(InWidth), Height(InHeight), Pixels(size_t(InWidth) * size_t(InHeight), Background) {}

void FPicture::Set(int X, int Y, FColour Colour) {
    if (X >= 0 && X < Width && Y >= 0 && Y < Height) {
        Pixels[size_t(Y) * size_t(Width) + size_t(X)] = Colour;
    }
}

void FPicture::Paste(const FPicture& Other, int Left, int Top) {
    for (int Index = 0; Index < Other.Width * Other.Height; ++Index) {
        Set(Left + Index % Other.Width, Top + Index / Other.Width, Other.Pixels[size_t(Index)]);
    }
}

void FPicture::Outline(int MinX, int MinY, int MaxX, int MaxY, FColour Colour) {
    for (int X = MinX; X <= MaxX; ++X) {
        Set(X, MinY, Colour);
        Set(X, MaxY, Colour);
    }
    for (int Y = MinY; Y <= MaxY; ++Y) {
        Set(MinX, Y, Colour);
        Set(MaxX, Y, Colour);
    }
}

void FPicture::Text(int X, int Y, const std::string& Words, FColour Colour) {
    struct FCorner {
        float X, Y, Z;
        uint32_t Colour;
    };
    std::vector<std::array<FCorner, 4>> Strokes(Words.size() * 16);
    std::string Letters = Words;
    Strokes.resize(size_t(stb_easy_font_print(float(X), float(Y), Letters.data(), nullptr, Strokes.data(),
                                              int(Strokes.size() * sizeof Strokes[0]))));
    for (const auto& Corners : Strokes) {
        Outline(int(Corners[0].X), int(Corners[0].Y), int(Corners[2].X) - 1, int(Corners[2].Y) - 1, Colour);
    }
}

void FPicture::Shade(const FGroundQuery& Ground, int Left, int Top, int Across, int Down) {
    const FTerrainGrid Grid = Ground.Grid();
    const auto Metres = [&](int Pixel, int Count, int32_t Origin_mm, uint32_t Cells) {
        return (Origin_mm + (Pixel + 0.5) / Count * Cells * Grid.Spacing_mm) / 1000;
    };
    for (int Y = 0; Y < Down; ++Y) {
        for (int X = 0; X < Across; ++X) {
            const FWorldXY Where{Metres(X, Across, Grid.OriginX_mm, Grid.CellsX),
                                 Metres(Y, Down, Grid.OriginY_mm, Grid.CellsY)};
            if (FWorldXYZ Normal; Ground.NormalAt(Where, Normal)) {
                const double Light = 0.22 + 0.9 * std::max(0.0, -0.5 * Normal.X - 0.5 * Normal.Y + 0.707 * Normal.Z);
                const FTint Tint = TintAt(Ground, Where);
                const auto Lit = [&](size_t Channel) {
                    return static_cast<uint8_t>(std::min(Tint[Channel] * Light, 255.0));
                };
                Set(Left + X, Top + Y, {Lit(0), Lit(1), Lit(2)});
            }
        }
    }
}

bool FPicture::WritePng(const std::string& Path) const {
    return stbi_write_png(Path.c_str(), Width, Height, 3, Pixels.data(), 0) != 0;
}
