#include "View.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace {

using FVector = FWorldXYZ;

FVector operator+(FVector A, FVector B) { return {A.X + B.X, A.Y + B.Y, A.Z + B.Z}; }
FVector operator*(FVector A, double By) { return {A.X * By, A.Y * By, A.Z * By}; }
double Dot(FVector A, FVector B) { return A.X * B.X + A.Y * B.Y + A.Z * B.Z; }
FVector Cross(FVector A, FVector B) { return {A.Y * B.Z - A.Z * B.Y, A.Z * B.X - A.X * B.Z, A.X * B.Y - A.Y * B.X}; }
FVector Unit(FVector A) { return A * (1 / std::sqrt(Dot(A, A))); }

constexpr std::array<FVector, 4> kLayerColours{{{122, 158, 88}, {104, 104, 112}, {214, 200, 176}, {186, 134, 100}}};
constexpr std::array<FVector, 2> kLooseColours{{{176, 136, 96}, {176, 176, 182}}};
constexpr FVector kSky{190, 212, 232};

FVector ColourAlong(const FGroundQuery& Ground, FVector Eye, FVector Direction) {
    FGroundHit Hit, Blocker;
    FGroundPaint Paint;
    if (!Ground.Raycast(Eye, Direction, INFINITY, Hit) || !Ground.PaintAt({Hit.Position.X, Hit.Position.Y}, Paint)) {
        return kSky;
    }
    FVector Colour{};
    for (size_t Layer = 0; Layer < kLayerColours.size(); ++Layer) {
        Colour = Colour + kLayerColours[Layer] * Paint.Weights[Layer];
    }
    if (FGroundLoose Loose; Ground.LooseAt({Hit.Position.X, Hit.Position.Y}, Loose) && Loose.Depth_mm > 0) {
        Colour = kLooseColours[Loose.Material % kLooseColours.size()];
    }
    const FVector Sun = Unit({-0.6, -0.3, 0.74});
    const bool bShaded = Ground.Raycast(Hit.Position + Hit.Normal * 0.02, Sun, INFINITY, Blocker);
    return Colour * (0.36 * Hit.Normal.Z + (bShaded ? 0 : 0.85 * std::max(0.0, Dot(Hit.Normal, Sun))));
}

} // namespace

FPicture ViewOf(const FGroundQuery& Ground, FWorldXYZ Eye, FWorldXYZ Target, int Width, int Height) {
    const FVector Ahead = Unit(Target + Eye * -1), Right = Unit(Cross(Ahead, {0, 0, 1})), Down = Cross(Ahead, Right);
    const auto Byte = [](double Value) { return static_cast<uint8_t>(std::min(Value, 255.0)); };
    FPicture Picture(Width, Height);
    for (int Y = 0; Y < Height; ++Y) {
        for (int X = 0; X < Width; ++X) {
            FVector Mean{};
            for (const double Across : {X + 0.25, X + 0.75}) {
                for (const double Below : {Y + 0.25, Y + 0.75}) {
                    const FVector Ray = Ahead * Width + Right * (Across - Width / 2.0) + Down * (Below - Height / 2.0);
                    Mean = Mean + ColourAlong(Ground, Eye, Ray) * 0.25;
                }
            }
            Picture.Set(X, Y, {Byte(Mean.X), Byte(Mean.Y), Byte(Mean.Z)});
        }
    }
    return Picture;
}
