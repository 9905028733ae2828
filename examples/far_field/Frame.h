// Draws a far field as triangles, in software, so that a crack between two tiles shows as sky.
#pragma once

#include "FarField.h"
#include "Picture.h"

/// It looks horizontally. Places and heights are in cells.
struct FCamera {
    double X = 0, Y = 0, Z = 0;
    double AheadX = 1, AheadY = 0;
};

class FFrame {
public:
    FFrame(const FFarField& Field, const FTerrainGrid& InGrid, const FCamera& InCamera);

    /// Pixels of sky with ground above them, which a heightfield seen from over the map cannot have.
    int CrackPixels() const;

    const FPicture& Picture() const { return Image; }

private:
    static constexpr int kWidth = 640, kHeight = 360;

    struct FVertex {
        /// In sixteenths of a pixel, so that two triangles agree exactly on the edge that they share.
        int64_t X = 0, Y = 0;
        double Nearness = 0, Light = 0;
    };

    void DrawTile(const FFarField& Field, uint32_t Level, FTileXY Tile, const FFarPosts& Posts);
    FVertex Project(uint32_t Level, FTileXY Tile, const FFarPosts& Posts, int32_t Column, int32_t Row) const;
    void DrawTriangle(const FVertex& A, const FVertex& B, const FVertex& C, FColour Tint);

    FTerrainGrid Grid;
    FCamera Camera;
    FPicture Image{kWidth, kHeight, {150, 190, 235}};
    /// One over each pixel's depth, or 0 for sky.
    std::vector<double> Nearness = std::vector<double>(size_t{kWidth} * kHeight);
};
