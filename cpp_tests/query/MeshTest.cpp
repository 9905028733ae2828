// The meshes of one patch or tile.
#include "CollideSupport.h"

#include <cstring>
#include <map>
#include <set>

using namespace QuerySupport;

namespace {

constexpr ETerrainStatus kOk = ETerrainStatus::Ok;
using FPoint = std::array<float, 3>;
using FTriangle = std::array<FPoint, 3>;

FWorldXYZ Wide(FPoint Point) { return {Point[0], Point[1], Point[2]}; }

/// Starts at its least corner, and keeps its winding.
FTriangle Turned(FTriangle Triangle) {
    std::rotate(Triangle.begin(), std::ranges::min_element(Triangle), Triangle.end());
    return Triangle;
}

std::vector<FTriangle> TrianglesOf(const FGroundMesher& Mesher, const FGroundPatch& Patch) {
    std::vector<FPoint> Points(kPatchVertices);
    std::vector<uint16_t> Indices(kPatchMaxIndices);
    size_t Count = 0;
    EXPECT_EQ(Mesher.Vertices(Patch, {.Positions = {Points.data()}}), kOk) << LastTerrainError();
    EXPECT_EQ(Mesher.Indices(Patch, Indices.data(), Count), kOk);
    std::vector<FTriangle> Triangles;
    for (size_t At = 0; At < Count; At += 3) {
        Triangles.push_back(Turned({Points[Indices[At]], Points[Indices[At + 1]], Points[Indices[At + 2]]}));
    }
    return Triangles;
}

TEST(Mesh, TheFinestLevelIsTheTrianglesThatCollideInEveryFrame) {
    FDice Dice(1);
    const FGroundQuery Query = EditedHills({-9000, 2000, 500, 70, 40}, Dice).Query();
    for (int Case = 0; Case < 4; ++Case) {
        const FHostFrame Frame{{1, 2, 3}, 100, Case < 2 ? EHostUp::Z : EHostUp::Y, Case % 2 == 1};
        std::vector<FGroundTriangle> Solid(6000);
        Solid.resize(Query.TrianglesIn(Frame, {{-1e6, -1e6, -1e6}, {1e6, 1e6, 1e6}}, Solid.data(), Solid.size()));
        ASSERT_LT(Solid.size(), 2U * 70 * 40) << "there are holes";
        std::multiset<FTriangle> Wanted, Drawn;
        for (const FGroundTriangle& Triangle : Solid) {
            FTriangle Corners;
            std::memcpy(&Corners, &Triangle.Vertices[0], sizeof Corners);
            Wanted.insert(Turned(Corners));
        }
        for (int32_t Tile = 0; Tile < 6; ++Tile) {
            const auto Triangles = TrianglesOf(FGroundMesher(Query, {Frame}), {{Tile % 3, Tile / 3}});
            Drawn.insert(Triangles.begin(), Triangles.end());
        }
        EXPECT_TRUE(Drawn == Wanted) << Case;
    }
}

TEST(Mesh, ASideMeetsANeighbourOfAnyCoarserLevel) {
    const FGroundMesher Mesher(WorldOf({0, 0, 1000, 2048, 70}, Hills_mm).Query());
    const auto EdgesOnSeam = [&](const FGroundPatch& Patch) {
        std::set<std::pair<FPoint, FPoint>> Edges;
        for (const FTriangle& Triangle : TrianglesOf(Mesher, Patch)) {
            EXPECT_GT(Cross(Wide(Triangle[1]) - Wide(Triangle[0]), Wide(Triangle[2]) - Wide(Triangle[0])).Z, 0);
            for (size_t Corner = 0; Corner < 3; ++Corner) {
                const FPoint From = Triangle[Corner], To = Triangle[(Corner + 1) % 3];
                if (From[0] == 1024 && To[0] == 1024) {
                    Edges.insert(std::minmax(From, To));
                }
            }
        }
        return Edges;
    };
    for (uint8_t Level = 0; Level <= 5; ++Level) {
        auto Coarse = EdgesOnSeam({{32 >> Level, 0}, Level});
        for (int32_t Row = 0; Row < std::min(3, 1 << Level); ++Row) {
            for (const auto& Edge : EdgesOnSeam({{31, Row}, 0, {0, Level, 0, 0}})) {
                EXPECT_EQ(Coarse.erase(Edge), 1U) << int(Level);
            }
        }
        EXPECT_TRUE(Coarse.empty()) << int(Level);
    }
}

TEST(Mesh, InterleavedAttributesHoldPaintClassesAndHolesAtEveryLevel) {
    FTerrainWorld World = WorldOf({0, 0, 1000, 256, 256}, [](int32_t X, int32_t) { return X * 750; });
    Apply(World, Paint({64, 64}, 40, 2));
    Apply(World, SetClass({64, 64}, 30, 3));
    Apply(World, SetClass({16, 16}, 12, kHoleClass));
    const FGroundMesher Mesher(World.Query());
    struct FVertex {
        double Position[3];
        float Normal[3], Height;
        uint8_t Paint[4], Rgba[4], Class, Untouched = 77;
    };
    for (uint8_t Level = 0; Level <= 3; ++Level) {
        std::vector<FVertex> Vertices(kPatchVertices);
        const auto At = [](void* First, bool bDoubles = false) {
            return FVertexAttribute{First, sizeof(FVertex), 0, bDoubles};
        };
        FVertex& First = Vertices[0];
        ASSERT_EQ(Mesher.Vertices({{2 >> Level, 2 >> Level}, Level}, {.Positions = At(First.Position, true),
                                                                      .Heights = At(&First.Height),
                                                                      .Normals = At(First.Normal),
                                                                      .NormalsRgba = At(First.Rgba),
                                                                      .Paint = At(First.Paint),
                                                                      .Classes = At(&First.Class)}),
                  kOk);
        const FVertex& Middle = Vertices[size_t(64 >> Level) % 32 * (kPatchSide + 1)];
        EXPECT_EQ(std::tuple(Middle.Position[0], Middle.Position[1], Middle.Position[2]), std::tuple(64.0, 64.0, 48.0));
        EXPECT_EQ(Middle.Height, 48);
        EXPECT_NEAR(Middle.Normal[0], -0.6, 1e-5);
        EXPECT_NEAR(Middle.Normal[2], 0.8, 1e-5);
        EXPECT_EQ(Middle.Rgba[0], 51);
        EXPECT_GT(Middle.Paint[2], 240);
        EXPECT_EQ(Middle.Class, 3);
        EXPECT_TRUE(std::ranges::all_of(Vertices, [](const FVertex& Vertex) { return Vertex.Untouched == 77; }));
        EXPECT_LT(TrianglesOf(Mesher, {{}, Level}).size(), 2048U) << "the hole is cut at level " << int(Level);
    }
    EXPECT_EQ(Mesher.Vertices({{8, 0}}, {}), ETerrainStatus::OutOfRange);
}

TEST(Mesh, ASimplifiedTileKeepsItsErrorBordersHolesAndClasses) {
    FDice Dice(3);
    const FTerrainGrid Grid{0, 0, 1000, 100, 75};
    const FGroundQuery Query = EditedHills(Grid, Dice).Query();
    const FPlainGround Ground(Query);
    size_t Before = SIZE_MAX;
    for (const double Error : {0.0, 0.3, 2.0}) {
        std::map<std::pair<FPoint, FPoint>, int> Open;
        double Area = 0;
        size_t Total = 0;
        for (int32_t Tile = 0; Tile < 4; ++Tile) {
            std::vector<FPoint> Points(4225);
            std::vector<uint32_t> Indices(24'576);
            std::vector<uint8_t> Classes(8192);
            FSimplifiedBuffers Out{{Points.data()}, Indices.data(), Classes.data(), Points.size(), Classes.size()};
            ASSERT_EQ(FGroundMesher(Query).Simplify({Tile % 2, Tile / 2}, {Error, 1}, Out), kOk);
            Total += Out.TriangleCount;
            for (size_t Each = 0; Each < Out.TriangleCount; ++Each) {
                const FTriangle Triangle{Points[Indices[3 * Each]], Points[Indices[3 * Each + 1]],
                                         Points[Indices[3 * Each + 2]]};
                const FWorldXYZ A = Wide(Triangle[0]), B = Wide(Triangle[1]) - A, C = Wide(Triangle[2]) - A;
                Area += Cross(B, C).Z / 2;
                for (size_t Corner = 0; Corner < 3; ++Corner) {
                    ++Open[std::minmax(Triangle[Corner], Triangle[(Corner + 1) % 3])];
                    const double U = Dice.Between(0.01, 0.99), V = Dice.Between(0.01, 0.99);
                    const FWorldXYZ Point = A + (B + (C - B) * V) * U;
                    double Z = 0;
                    ASSERT_TRUE(Query.HeightAt({Point.X, Point.Y}, Z));
                    ASSERT_NEAR(Point.Z, Z, Error + 1e-4);
                    ASSERT_EQ(Classes[Each], Ground.Class(int32_t(Point.X), int32_t(Point.Y)));
                }
            }
        }
        EXPECT_EQ(Area, double(7500 - std::ranges::count(Ground.Classes, kHoleClass)));
        const auto IsSolid = [&](FWorldXYZ At) {
            return At.X > 0 && At.Y > 0 && At.X < 100 && At.Y < 75 &&
                   Ground.Class(int32_t(At.X), int32_t(At.Y)) != kHoleClass;
        };
        for (const auto& [Edge, Uses] : Open) {
            const FWorldXYZ Middle = (Wide(Edge.first) + Wide(Edge.second)) * 0.5, Aside{0.1, 0.1, 0};
            ASSERT_TRUE(Uses == 2 || !IsSolid(Middle + Aside) || !IsSolid(Middle - Aside))
                << Middle.X << ", " << Middle.Y;
        }
        EXPECT_LT(Total, Before);
        Before = Total;
    }
    EXPECT_LT(Before, 7500U);
}

} // namespace
