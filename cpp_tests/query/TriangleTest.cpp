// The triangles under a box, in a host's frame.
#include "CollideSupport.h"

#include <map>

using namespace QuerySupport;

namespace {

constexpr double kFar = std::numeric_limits<double>::infinity();
constexpr FHostBox kEverything{{-kFar, -kFar, -kFar}, {kFar, kFar, kFar}};

std::vector<FGroundTriangle> TrianglesIn(const FGroundQuery& Query, const FHostFrame& Frame, const FHostBox& Box) {
    std::vector<FGroundTriangle> Triangles(Query.TrianglesIn(Frame, Box, nullptr, 0));
    EXPECT_EQ(Query.TrianglesIn(Frame, Box, Triangles.data(), Triangles.size()), Triangles.size());
    return Triangles;
}

FWorldXYZ Vertex(const FGroundTriangle& Triangle, int Index) {
    const float* Parts = &Triangle.Vertices[size_t(Index % 3) * 3];
    return {Parts[0], Parts[1], Parts[2]};
}

FWorldXYZ NormalOf(const FGroundTriangle& Triangle) {
    return Unit(Cross(Vertex(Triangle, 1) - Vertex(Triangle, 0), Vertex(Triangle, 2) - Vertex(Triangle, 0)));
}

TEST(Triangles, ABoxGetsExactlyTheCellsWhoseBoundsItTouches) {
    FDice Dice(1);
    size_t Found = 0;
    for (const FTerrainGrid& Grid : AwkwardGrids()) {
        const FGroundQuery Query = EditedHills(Grid, Dice).Query();
        const FPlainGround Ground(Query);
        for (int Case = 0; Case < 40; ++Case) {
            const FWorldXY A = AnyPlace(Grid, Dice), B = AnyPlace(Grid, Dice);
            const double Low = Dice.Between(-12, 8), High = Case % 4 == 0 ? kFar : Low + Dice.Between(0, 5);
            const FHostBox Box{{std::min(A.X, B.X), std::min(A.Y, B.Y), Low},
                               {std::max(A.X, B.X), std::max(A.Y, B.Y), High}};
            std::vector<int> Counts(Ground.Classes.size());
            for (const FGroundTriangle& Triangle : TrianglesIn(Query, {}, Box)) {
                Counts.at(size_t{Triangle.CellY} * Grid.CellsX + Triangle.CellX) += 1 + Triangle.Half;
                ASSERT_EQ(Triangle.Class, Ground.Class(Triangle.CellX, Triangle.CellY));
                ++Found;
            }
            for (size_t Cell = 0; Cell < Counts.size(); ++Cell) {
                const auto X = int32_t(Cell % Grid.CellsX), Y = int32_t(Cell / Grid.CellsX);
                const FWorldXYZ First = PostOf(Ground, X, Y), Last = PostOf(Ground, X + 1, Y + 1);
                const auto [Bottom, Top] =
                    std::minmax({First.Z, Last.Z, PostOf(Ground, X + 1, Y).Z, PostOf(Ground, X, Y + 1).Z});
                const double Apart = std::max({First.X - Box.Max[0], Box.Min[0] - Last.X, First.Y - Box.Max[1],
                                               Box.Min[1] - Last.Y, Bottom - High, Low - Top});
                if (std::abs(Apart) > 1e-5) {
                    ASSERT_EQ(Counts[Cell], Apart < 0 && Ground.Class(X, Y) != kHoleClass ? 3 : 0) << X << ", " << Y;
                }
            }
        }
    }
    EXPECT_GT(Found, 10'000U);
}

TEST(Triangles, InEveryFrameTheyAreTheSurfaceFaceUpAndMarkTheirRealEdges) {
    FDice Dice(2);
    // 900 km out, where a float in the ground's own frame would be off by 3 cm.
    const FGroundQuery Query = EditedHills({900'000'000, -900'000'000, 1000, 70, 40}, Dice).Query();
    for (int Case = 0; Case < 4; ++Case) {
        const FHostFrame Frame{{9e5, -9e5, 3}, 100, Case < 2 ? EHostUp::Z : EHostUp::Y, Case % 2 == 1};
        const std::vector<FGroundTriangle> Triangles = TrianglesIn(Query, Frame, kEverything);
        ASSERT_GT(Triangles.size(), 4000U);
        const auto KeyOf = [](FWorldXYZ A, FWorldXYZ B) { return std::array{A.X, A.Y, A.Z, B.X, B.Y, B.Z}; };
        std::map<std::array<double, 6>, FWorldXYZ> NormalBeside;
        for (const FGroundTriangle& Triangle : Triangles) {
            ASSERT_GT(Case < 2 ? NormalOf(Triangle).Z : NormalOf(Triangle).Y, 0);
            FWorldXYZ Point = Vertex(Triangle, 0) * 0.2 + Vertex(Triangle, 1) * 0.3 + Vertex(Triangle, 2) * 0.5;
            ASSERT_EQ(ToGround(Frame, Point), ETerrainStatus::Ok);
            double Height = 0;
            ASSERT_TRUE(Query.HeightAt({Point.X, Point.Y}, Height));
            ASSERT_NEAR(Point.Z, Height, 1e-4);
            for (int Edge = 0; Edge < 3; ++Edge) {
                NormalBeside[KeyOf(Vertex(Triangle, Edge + 1), Vertex(Triangle, Edge))] = NormalOf(Triangle);
            }
        }
        for (const FGroundTriangle& Triangle : Triangles) {
            for (int Edge = 0; Edge < 3; ++Edge) {
                const FWorldXYZ From = Vertex(Triangle, Edge), To = Vertex(Triangle, Edge + 1),
                                Own = NormalOf(Triangle);
                const auto Beside = NormalBeside.find(KeyOf(From, To));
                const double Degrees =
                    Beside == NormalBeside.end()
                        ? 180
                        : std::atan2(Dot(Cross(Own, Beside->second), Unit(To - From)), Dot(Own, Beside->second)) *
                              57.29578;
                ASSERT_TRUE(std::abs(Degrees - 5) < 0.01 || (Degrees > 5) == bool(Triangle.RealEdges >> Edge & 1))
                    << Degrees;
            }
        }
    }
}

TEST(Triangles, EachFrameHasTheAxesThatTheManualGives) {
    const std::pair<FHostFrame, std::array<double, 3>> Frames[] = {
        {{}, {1, 2, 3}},
        {{.Origin = {1, 1, 1}, .UnitsPerMetre = 100}, {0, 100, 200}},
        {{.bRightHanded = true}, {1, -2, 3}},
        {{.Up = EHostUp::Y, .bRightHanded = true}, {1, 3, 2}},
        {{.Up = EHostUp::Y}, {1, 3, -2}}};
    for (const auto& [Frame, Expected] : Frames) {
        FWorldXYZ Point{1, 2, 3};
        ASSERT_EQ(ToHost(Frame, Point), ETerrainStatus::Ok);
        EXPECT_EQ((std::array{Point.X, Point.Y, Point.Z}), Expected);
    }
}

TEST(Triangles, AShortBufferIsFilledAndABadFrameOrBoxGivesNone) {
    const FGroundQuery Query = LevelWorld({0, 0, 1000, 10, 10}).Query();
    FGroundTriangle Room[4];
    Room[3].Class = 9;
    EXPECT_EQ(Query.TrianglesIn({}, kEverything, Room, 3), 200U);
    EXPECT_TRUE(Room[2].CellX == 1 && Room[3].Class == 9);
    EXPECT_EQ(Query.TrianglesIn({.UnitsPerMetre = 0}, kEverything, Room, 3), 0U);
    EXPECT_NE(std::string(LastTerrainError()).find("UnitsPerMetre"), std::string::npos);
    EXPECT_EQ(Query.TrianglesIn({}, {{5, 5, 5}, {1, 9, 9}}, Room, 3), 0U);
    EXPECT_NE(std::string(LastTerrainError()).find("inside out"), std::string::npos);
}

} // namespace
