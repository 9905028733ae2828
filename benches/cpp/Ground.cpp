#include "Ground.h"

#include "Rows.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numbers>
#include <random>

namespace {

float Perlin(float X, float Y, uint32_t Octave) {
    static const auto Gradients = [] {
        std::array<std::array<float, 2>, 256> All{};
        for (size_t Index = 0; Index < All.size(); ++Index) {
            const float Angle = static_cast<float>(Index) * std::numbers::pi_v<float> / 128;
            All[Index] = {std::cos(Angle), std::sin(Angle)};
        }
        return All;
    }();
    const auto CellX = static_cast<uint32_t>(X), CellY = static_cast<uint32_t>(Y);
    const auto Corner = [&](uint32_t AtX, uint32_t AtY) {
        uint32_t Hash = AtX * 0x9E3779B1U ^ AtY * 0x85EBCA77U ^ Octave * 0xC2B2AE3DU;
        Hash = (Hash ^ Hash >> 15) * 0x2C1B3C6DU;
        const auto& Gradient = Gradients[Hash >> 24];
        return Gradient[0] * (X - static_cast<float>(AtX)) + Gradient[1] * (Y - static_cast<float>(AtY));
    };
    const auto Fade = [](float T) { return T * T * T * (T * (T * 6 - 15) + 10); };
    const float U = Fade(X - static_cast<float>(CellX)), V = Fade(Y - static_cast<float>(CellY));
    const auto Mix = [](float A, float B, float T) { return A + (B - A) * T; };
    return Mix(Mix(Corner(CellX, CellY), Corner(CellX + 1, CellY), U),
               Mix(Corner(CellX, CellY + 1), Corner(CellX + 1, CellY + 1), U), V);
}

} // namespace

std::vector<float> FGround::Metres() const {
    std::vector<float> Out(Heights_mm.size());
    std::ranges::transform(Heights_mm, Out.begin(), [](int32_t Height) { return static_cast<float>(Height) / 1000; });
    return Out;
}

std::shared_ptr<FTerrainWorld> FGround::MakeWorld(const FTerrainWorldOptions& Options) const {
    auto World = std::make_shared<FTerrainWorld>();
    Require(FTerrainWorld::Create(Grid, Heights_mm.data(), Options, *World), "Create");
    return World;
}

FGround MakeFractalGround(uint32_t PostsX, uint32_t PostsY, uint32_t Spacing_mm) {
    std::vector<float> Noise;
    for (uint32_t Y = 0; Y < PostsY; ++Y) {
        for (uint32_t X = 0; X < PostsX; ++X) {
            float Sum = 0;
            for (uint32_t Octave = 0; Octave < 10; ++Octave) {
                const auto Scale = static_cast<float>(1U << Octave);
                Sum +=
                    Perlin(static_cast<float>(X) * Scale / 1021, static_cast<float>(Y) * Scale / 1021, Octave) / Scale;
            }
            Noise.push_back(Sum);
        }
    }
    const auto [Low, High] = std::ranges::minmax(Noise);
    FGround Ground{{0, 0, Spacing_mm, PostsX - 1, PostsY - 1}, {}};
    for (const float Value : Noise) {
        Ground.Heights_mm.push_back(static_cast<int32_t>((Value - Low) / (High - Low) * 200'000));
    }
    return Ground;
}

const FGround& FractalGround() {
    static const FGround Ground = MakeFractalGround(2048, 2048);
    return Ground;
}

const FGround& FlatGround() {
    static const FGround Ground{{0, 0, 1000, 2047, 2047}, std::vector<int32_t>(size_t{2048} * 2048)};
    return Ground;
}

const FGround* RealGround() {
    static const FGround Ground = [] {
        // Shrunk tenfold on every axis, which keeps its slopes and gives it a game's spacing.
        FGround Read{{0, 0, 9000, 1200, 1200}, {}};
        const char* Folder = std::getenv("ORRERY_TEST_DATA");
        std::ifstream File(std::string(Folder != nullptr ? Folder : "") + "/heightmaps/N42E001.hgt", std::ios::binary);
        for (char Bytes[2]; File.read(Bytes, 2);) {
            const auto Metres =
                static_cast<int16_t>(static_cast<uint8_t>(Bytes[0]) << 8 | static_cast<uint8_t>(Bytes[1]));
            Read.Heights_mm.push_back(Metres == INT16_MIN ? Read.Heights_mm.back() : Metres * 100);
        }
        return Read;
    }();
    return Ground.Heights_mm.empty() ? nullptr : &Ground;
}

std::vector<FSculptCommand> BrushPath(const FSculptCommand& Brush, const FTerrainGrid& Grid, bool bScattered) {
    const double Margin = Brush.Radius_mm * 1.5 + 2.0 * Grid.Spacing_mm;
    const double SizeX = double(Grid.CellsX) * Grid.Spacing_mm - 2 * Margin;
    const double SizeY = double(Grid.CellsY) * Grid.Spacing_mm - 2 * Margin;
    const auto Bounce = [](double Along, double Size) { return std::abs(std::fmod(Along, 2 * Size) - Size); };
    std::mt19937 Random(1);
    std::vector<FSculptCommand> Path(4096, Brush);
    double Travelled = 0;
    for (FSculptCommand& Step : Path) {
        Travelled += bScattered ? double(Random()) : Brush.Radius_mm / 4.0;
        Step.CentreX_mm = Grid.OriginX_mm + static_cast<int32_t>(Margin + Bounce(Travelled * 0.8123, SizeX));
        Step.CentreY_mm = Grid.OriginY_mm + static_cast<int32_t>(Margin + Bounce(Travelled * 0.5832, SizeY));
    }
    return Path;
}
