// The ground under the files in 21e30c1/, and how its state is written down. The files stand on this: never change it.
#pragma once

#include "Native/TerrainBase.h"

#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace FrozenMatches {

struct FMap {
    const char* Name;
    FTerrainGrid Grid;
};

/// Both end in part of a tile. The coarse one has two pages.
inline const FMap kMaps[] = {{"fine", {0, 0, 1000, 150, 100}}, {"coarse", {-40'000, 10'000, 2000, 270, 70}}};

constexpr uint64_t kLastFeatureId = 32;

inline void Require(ETerrainStatus Status) {
    if (Status != ETerrainStatus::Ok) {
        throw std::runtime_error(LastTerrainError());
    }
}

/// Ridges, with bands of classes, a few holes and one painted layer.
inline FTerrainWorld MakeBase(const FTerrainGrid& Grid) {
    std::vector<int32_t> Heights;
    std::vector<uint8_t> Classes, Weights;
    for (int32_t Y = 0; Y <= int32_t(Grid.CellsY); ++Y) {
        for (int32_t X = 0; X <= int32_t(Grid.CellsX); ++X) {
            Heights.push_back(std::abs((X + 2 * Y) % 90 - 45) * 170 + std::abs(Y % 26 - 13) * 310 - 2000);
            Weights.push_back(uint8_t(X / 20 % 3 * 90));
            if (X < int32_t(Grid.CellsX) && Y < int32_t(Grid.CellsY)) {
                Classes.push_back(X / 3 == 20 && Y / 2 == 8 ? kHoleClass : uint8_t(Y / 25));
            }
        }
    }
    FTerrainBaseLayers Layers;
    Layers.Classes = Classes.data();
    Layers.Paint[1] = Weights.data();
    FTerrainWorld World;
    Require(CreateAuthoredWorld(Grid, Heights.data(), Layers, World));
    return World;
}

inline uint64_t RegisterUsedMask(FTerrainWorld& World) {
    const uint16_t Samples[] = {0, 9000, 65535, 20000, 41000, 65535, 50000, 3000, 12000, 33000, 60000, 27000};
    return World.BrushMasks().Register(Samples, 4, 3);
}

/// The server had this one too, but no record names it.
inline uint64_t RegisterUnusedMask(FTerrainWorld& World) {
    const uint16_t Samples[] = {1, 2, 3, 65535};
    return World.BrushMasks().Register(Samples, 2, 2);
}

/// FNV-1a, a value at a time.
template <typename T> uint64_t Digest(const std::vector<T>& Values) {
    uint64_t Hash = 0xCBF29CE484222325;
    for (const T Value : Values) {
        Hash = (Hash ^ uint32_t(Value)) * 0x100000001B3;
    }
    return Hash;
}

inline void Describe(const FFeatureOp& Op, std::ostream& Out) {
    const FFeature& F = Op.Feature;
    Out << "feature " << F.Id << " rank " << Op.Rank << " kind " << int(F.Kind) << " shape " << int(F.Shape)
        << " earthworks " << int(F.Earthworks) << " at " << F.CentreX_mm << ' ' << F.CentreY_mm << ' ' << F.Height_mm
        << " half " << F.HalfX_mm << ' ' << F.HalfY_mm << " class " << F.bSetsClass << ' ' << int(F.GroundClass)
        << " angle " << F.Angle << " tilt " << F.TiltX_mm << ' ' << F.TiltY_mm << " batter " << F.CutSlope_mm << ' '
        << F.FillSlope_mm << ' ' << F.BatterReach_mm << " tag " << F.Tag << '\n';
    for (size_t Index = 0; Index < F.PointCount; ++Index) {
        const FFeaturePoint& P = F.Points[Index];
        Out << "  point " << P.X_mm << ' ' << P.Y_mm << ' ' << P.Height_mm << ' ' << P.HalfWidth_mm << '\n';
    }
}

/// Removes every feature, and describes each as the undo of its removal gives it.
inline std::string RemoveAndDescribeFeatures(FTerrainWorld& World) {
    std::ostringstream Out;
    for (uint64_t Id = 1; Id <= kLastFeatureId; ++Id) {
        FFeatureOp Op{EFeatureOpKind::Remove, {Id}};
        FFeatureEdit Removal;
        const ETerrainStatus Status = World.Commit(&Op, 1, Removal);
        if (Status != ETerrainStatus::Conflict) {
            Require(Status);
            Removal.Ops(EFeatureEditDirection::Undo, &Op, 1);
            Describe(Op, Out);
        }
    }
    return Out.str();
}

inline std::string DescribeGround(const FGroundQuery& Query) {
    const uint32_t CellsX = Query.Grid().CellsX, CellsY = Query.Grid().CellsY;
    const FGroundRect Cells{0, 0, CellsX, CellsY}, Posts{0, 0, CellsX + 1, CellsY + 1};
    std::vector<int32_t> Heights(size_t{CellsX + 1} * (CellsY + 1));
    std::vector<uint8_t> Classes(size_t{CellsX} * CellsY), Weights(Heights.size() * 16);
    Require(Query.CopyHeights(Posts, Heights.data()));
    Require(Query.CopyClasses(Cells, Classes.data()));
    for (uint8_t Layer = 0; Layer < 16; ++Layer) {
        Require(Query.CopyPaint(Posts, Layer, &Weights[Layer * Heights.size()]));
    }
    std::ostringstream Out;
    Out << "hash without features " << Query.StateHash() << "\nheights " << Digest(Heights) << "\nclasses "
        << Digest(Classes) << "\npaint " << Digest(Weights) << '\n';
    return Out.str();
}

/// The hash, the features, and the ground once they are removed. The surface that features compose is not pinned.
inline std::string TakeApart(FTerrainWorld& World) {
    std::string Text = "hash " + std::to_string(World.StateHash()) + '\n';
    Text += RemoveAndDescribeFeatures(World);
    return Text + DescribeGround(World.Query());
}

} // namespace FrozenMatches
