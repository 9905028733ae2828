// Pictures of the ground, for the examples.
#pragma once

#include "Native/TerrainWorld.h"

#include <string>
#include <vector>

struct FColour {
    uint8_t R = 0, G = 0, B = 0;
};

class FPicture {
public:
    FPicture(int InWidth, int InHeight, FColour Background = {24, 26, 30});

    /// Does nothing outside the picture.
    void Set(int X, int Y, FColour Colour);
    void Paste(const FPicture& Other, int Left, int Top);
    void Outline(int MinX, int MinY, int MaxX, int MaxY, FColour Colour);
    void Text(int X, int Y, const std::string& Words, FColour Colour = {235, 235, 235});

    /// Draws the whole map into a rectangle, lit from the top left and tinted by paint and class. Y runs down.
    void Shade(const FGroundQuery& Ground, int Left, int Top, int Across, int Down);

    bool WritePng(const std::string& Path) const;

private:
    int Width, Height;
    std::vector<FColour> Pixels;
};
