#include "Frame.h"

#include <algorithm>
#include <cmath>

namespace {

constexpr int32_t kCells = kFarTileCells;
constexpr int64_t kSubpixels = 16;
constexpr double kFocalPixels = 420, kHorizonRow = 70, kNearestCells = 0.5;
/// One for each level, so that the seams between them can be found.
constexpr FColour kTints[] = {{150, 205, 120}, {205, 205, 130}, {215, 180, 135},
                              {200, 165, 165}, {175, 170, 200}, {190, 205, 220}};

} // namespace

FFrame::FFrame(const FFarField& Field, const FTerrainGrid& InGrid, const FCamera& InCamera)
    : Grid(InGrid), Camera(InCamera) {
    for (uint32_t Level = 0; Level <= kCoarsestLevel; ++Level) {
        for (const auto& [At, Posts] : Field.Levels[Level].Tiles) {
            if (Level == 0 || !Holds(Field.Levels[Level - 1].Window, At.first * 2, At.second * 2)) {
                DrawTile(Field, Level, {At.first, At.second}, Posts);
            }
        }
    }
}

int FFrame::CrackPixels() const {
    int Count = 0;
    for (size_t X = 0; X < kWidth; ++X) {
        bool bGroundAbove = false;
        for (size_t Y = 0; Y < kHeight; ++Y) {
            const bool bGround = Nearness[Y * kWidth + X] > 0;
            Count += !bGround && bGroundAbove ? 1 : 0;
            bGroundAbove = bGroundAbove || bGround;
        }
    }
    return Count;
}

void FFrame::DrawTile(const FFarField& Field, uint32_t Level, FTileXY Tile, const FFarPosts& Posts) {
    const auto BordersCoarser = [&](int32_t Post, int32_t Index, int32_t First, int32_t Last) {
        return Level < kCoarsestLevel && ((Post == 0 && Index == First) || (Post == kCells && Index == Last));
    };
    const FTileRange& Ring = Field.Levels[Level].Window;
    FVertex Vertices[kCells + 1][kCells + 1];
    for (int32_t Row = 0; Row <= kCells; ++Row) {
        for (int32_t Column = 0; Column <= kCells; ++Column) {
            // Along a ring's outer edge only the even posts are used: they are the next level's own.
            Vertices[Row][Column] =
                Project(Level, Tile, Posts, BordersCoarser(Row, Tile.Y, Ring.Min.Y, Ring.Max.Y) ? Column & ~1 : Column,
                        BordersCoarser(Column, Tile.X, Ring.Min.X, Ring.Max.X) ? Row & ~1 : Row);
        }
    }
    for (int32_t Y = 0; Y < kCells; ++Y) {
        for (int32_t X = 0; X < kCells; ++X) {
            DrawTriangle(Vertices[Y][X], Vertices[Y + 1][X + 1], Vertices[Y][X + 1], kTints[Level]);
            DrawTriangle(Vertices[Y][X], Vertices[Y + 1][X], Vertices[Y + 1][X + 1], kTints[Level]);
        }
    }
}

FFrame::FVertex FFrame::Project(uint32_t Level, FTileXY Tile, const FFarPosts& Posts, int32_t Column,
                                int32_t Row) const {
    const auto Height = [&](int32_t AtColumn, int32_t AtRow) {
        return double(Posts[(AtRow + 1) * kFarTilePosts + AtColumn + 1]) / Grid.Spacing_mm;
    };
    const double X = std::min(uint32_t(Tile.X * kCells + Column) << Level, Grid.CellsX) - Camera.X;
    const double Y = std::min(uint32_t(Tile.Y * kCells + Row) << Level, Grid.CellsY) - Camera.Y;
    const double Depth = X * Camera.AheadX + Y * Camera.AheadY, Right = X * Camera.AheadY - Y * Camera.AheadX;
    if (Depth < kNearestCells) {
        return {};
    }
    // The copy's border gives a tile's edge the same normals as its neighbour's.
    const double SlopeX = (Height(Column + 1, Row) - Height(Column - 1, Row)) / (2 << Level);
    const double SlopeY = (Height(Column, Row + 1) - Height(Column, Row - 1)) / (2 << Level);
    const double Facing = (0.62 + 0.75 * SlopeX - 0.2 * SlopeY) / std::sqrt(1 + SlopeX * SlopeX + SlopeY * SlopeY);
    return {std::llround((kWidth / 2.0 + kFocalPixels * Right / Depth) * kSubpixels),
            std::llround((kHorizonRow + kFocalPixels * (Camera.Z - Height(Column, Row)) / Depth) * kSubpixels),
            1 / Depth, std::clamp(0.2 + Facing, 0.2, 1.0)};
}

void FFrame::DrawTriangle(const FVertex& A, const FVertex& B, const FVertex& C, FColour Tint) {
    const auto Side = [](const FVertex& From, const FVertex& To, int64_t X, int64_t Y) {
        return (To.X - From.X) * (Y - From.Y) - (To.Y - From.Y) * (X - From.X);
    };
    // Back faces are culled, so only a more distant slope can hide a crack.
    const int64_t Area = Side(A, B, C.X, C.Y);
    if (Area <= 0 || std::min({A.Nearness, B.Nearness, C.Nearness}) == 0) {
        return;
    }
    const auto [Left, Right] = std::minmax({A.X, B.X, C.X});
    const auto [Top, Bottom] = std::minmax({A.Y, B.Y, C.Y});
    for (int64_t Y = std::max<int64_t>(Top / kSubpixels, 0); Y <= Bottom / kSubpixels && Y < kHeight; ++Y) {
        for (int64_t X = std::max<int64_t>(Left / kSubpixels, 0); X <= Right / kSubpixels && X < kWidth; ++X) {
            const int64_t OfA = Side(B, C, X * kSubpixels, Y * kSubpixels),
                          OfB = Side(C, A, X * kSubpixels, Y * kSubpixels);
            const int64_t OfC = Area - OfA - OfB;
            const auto Blend = [&](double FVertex::*Field) {
                return (double(OfA) * (A.*Field) + double(OfB) * (B.*Field) + double(OfC) * (C.*Field)) / double(Area);
            };
            double& Nearest = Nearness[Y * kWidth + X];
            if (std::min({OfA, OfB, OfC}) >= 0 && Blend(&FVertex::Nearness) > Nearest) {
                Nearest = Blend(&FVertex::Nearness);
                const double Light = Blend(&FVertex::Light);
                Image.Set(int(X), int(Y), {uint8_t(Tint.R * Light), uint8_t(Tint.G * Light), uint8_t(Tint.B * Light)});
            }
        }
    }
}
