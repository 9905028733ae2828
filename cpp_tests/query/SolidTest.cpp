// The ground as a solid: what the physics adapters are built on.
#include "../io/StorageSupport.h"
#include "CollideSupport.h"

#include <map>
#include <set>

using namespace QuerySupport;

namespace {

FWorldXYZ Vertex(const FGroundTriangle& Triangle, int Index) {
    const float* Parts = &Triangle.Vertices[size_t(Index) * 3];
    return {Parts[0], Parts[1], Parts[2]};
}

FWorldXYZ AreaOf(const FGroundTriangle& Triangle) {
    return Cross(Vertex(Triangle, 1) - Vertex(Triangle, 0), Vertex(Triangle, 2) - Vertex(Triangle, 0)) * 0.5;
}

std::vector<FGroundTriangle> TrianglesOf(const FGroundSolid& Solid, const FHostBox& Box, FWorldXYZ Travel = {}) {
    std::vector<FGroundTriangle> Found;
    EXPECT_EQ(Solid.VisitTriangles(Box, Travel,
                                   [&](const FGroundTriangle& Triangle) {
                                       Found.push_back(Triangle);
                                       return 1.0;
                                   }),
              ETerrainStatus::Ok);
    return Found;
}

/// The share of `Travel` at which a ray meets a triangle from outside, or 2.
double ShareTo(const FGroundTriangle& Triangle, FWorldXYZ From, FWorldXYZ Travel) {
    const FWorldXYZ Area = AreaOf(Triangle);
    const double Share = Dot(Vertex(Triangle, 0) - From, Area) / Dot(Travel, Area);
    bool bMeets = Dot(Travel, Area) < 0 && Share >= 0 && Share <= 1;
    for (int Edge = 0; Edge < 3; ++Edge) {
        const FWorldXYZ Start = Vertex(Triangle, Edge);
        bMeets &= Dot(Cross(Vertex(Triangle, (Edge + 1) % 3) - Start, From + Travel * Share - Start), Area) >= 0;
    }
    return bMeets ? Share : 2;
}

TEST(Solid, InEveryFrameItsWallsFaceOutAndEncloseItsVolume) {
    FDice Dice(1);
    const FGroundQuery Query = EditedHills({-9000, 2000, 500, 70, 40}, Dice).Query();
    const auto SolidCells = double(70L * 40 - std::ranges::count(FPlainGround(Query).Classes, kHoleClass));
    ASSERT_LT(SolidCells, 70 * 40);
    for (int Case = 0; Case < 4; ++Case) {
        const FGroundSolid Solid(Query, {{{1, 2, 3}, 100, Case < 2 ? EHostUp::Z : EHostUp::Y, Case % 2 == 1}, 3});
        FHostBox All;
        ASSERT_EQ(Solid.Bounds(All), ETerrainStatus::Ok);
        // The divergence theorem along X. The underside is the surface again, lower down, and cancels it.
        double Volume = 0;
        for (const FGroundTriangle& Triangle : TrianglesOf(Solid, All)) {
            Volume += Triangle.Half < 2 ? 0 : AreaOf(Triangle).X * Vertex(Triangle, 0).X;
        }
        EXPECT_NEAR(Volume / 1e6, SolidCells * 0.25 * 3, 0.01);
    }
}

TEST(Solid, RaysAndMovingBoxesFindWhatEveryTriangleWould) {
    FDice Dice(2);
    const FTerrainGrid Grid{0, 0, 1000, 40, 37};
    const FGroundSolid Solid(EditedHills(Grid, Dice).Query(), {});
    const std::vector<FGroundTriangle> All = TrianglesOf(Solid, {{-99, -99, -99}, {99, 99, 99}});
    int Walls = 0, Surfaces = 0, Buried = 0;
    for (int Case = 0; Case < 600; ++Case) {
        const auto AnyPoint = [&] {
            return FWorldXYZ{Dice.Between(-5, 45), Dice.Between(-5, 42), Dice.Between(-15, 25)};
        };
        const FWorldXYZ From = AnyPoint(), Travel = AnyPoint() - From;
        FGroundSolidHit Hit;
        FGroundTriangle Found;
        const bool bHit = Solid.Raycast(From, Travel, Hit);
        if (double Z = 0; Solid.Query().HeightAt({From.X, From.Y}, Z) && From.Z < Z) {
            ASSERT_TRUE(bHit && Hit.Fraction == 0 && Solid.Cover(From, Found) && Found.Id == Hit.Id);
            ASSERT_LT(ShareTo(Found, {From.X, From.Y, 99}, {0, 0, -198}), 2);
            ++Buried;
            continue;
        }
        ASSERT_FALSE(Solid.Cover(From, Found));
        const auto ShareOf = [&](const FGroundTriangle& Triangle) { return ShareTo(Triangle, From, Travel); };
        const FGroundTriangle First = *std::ranges::min_element(All, {}, ShareOf);
        double Swept = 2;
        Solid.VisitTriangles(
            {{From.X, From.Y, From.Z}, {From.X, From.Y, From.Z}}, Travel,
            [&](const FGroundTriangle& Triangle) { return Swept = std::min(Swept, ShareOf(Triangle)); });
        ASSERT_NEAR(Swept, ShareOf(First), 1e-4);
        ASSERT_NEAR(bHit ? Hit.Fraction : 2, ShareOf(First), 1e-4) << "case " << Case;
        if (bHit) {
            ASSERT_TRUE(Solid.Triangle(Hit.Id, nullptr, Found));
            ASSERT_TRUE(Found.CellX == First.CellX && Found.CellY == First.CellY &&
                        ClassOfTriangle(Hit.Id) == First.Class);
            ASSERT_GT(Dot(Unit(AreaOf(Found)), {Hit.Normal[0], Hit.Normal[1], Hit.Normal[2]}), 0.9999);
            ++(First.Half < 2 ? Surfaces : Walls);
        }
    }
    EXPECT_GT(std::min({Walls, Surfaces, Buried}), 30);
}

TEST(Solid, OnAWideMapAnIdNeedsAPointBesideIt) {
    const FGroundSolid Solid(LevelWorld({0, 0, 1000, 20'000, 9000}).Query(), {});
    const FWorldXYZ Beside{16'390, 8100, 0};
    FGroundTriangle Over, Found;
    ASSERT_TRUE(Solid.Cover({16'380.5, 8200.2, -1}, Over));
    EXPECT_FALSE(Solid.Triangle(Over.Id, nullptr, Found));
    ASSERT_TRUE(Solid.Triangle(Over.Id, &Beside, Found));
    EXPECT_TRUE(Found.CellX == 16'380 && Found.CellY == 8200 && Found.Half == 0);
}

TEST(Solid, EveryChangeIsInABoxAndDiffersUnderIsExact) {
    FDice Dice(3);
    Support::FArchive Archive(Support::AuthoredWorld(700, 300));
    FTerrainWorld World = Archive.Open();
    int Changed = 0, Unchanged = 0;
    for (int Round = 0; Round < 12; ++Round) {
        const FGroundQuery Before = World.Query();
        const FWorldXY Player = AnyPlace(Before.Grid(), Dice);
        if (Round % 3 == 0) {
            ASSERT_EQ(World.Stream(&Player, 1, {32}), ETerrainStatus::Ok);
        }
        EditAtRandom(World, Dice, 10);
        const FGroundSolid Solid(World.Query(), {});
        std::vector<FHostBox> Boxes;
        Solid.VisitChanges(Before, [&](const FHostBox& Box) { Boxes.push_back(Box); });
        const FPlainGround Old(Before), New(Solid.Query());
        for (int Case = 0; Case < 3000; ++Case) {
            const int32_t X = Dice.UpTo(698), Y = Dice.UpTo(298);
            bool bDiffers = false;
            for (int32_t Near = 0; Near < 9; ++Near) {
                const int32_t U = X + Near % 3, V = Y + Near / 3;
                bDiffers |= Old.Post_mm(U, V) != New.Post_mm(U, V) ||
                            (U < X + 2 && V < Y + 2 && Old.Class(U, V) != New.Class(U, V));
            }
            ASSERT_EQ(Solid.DiffersUnder(Before, {{X + 0.9, Y + 0.9, 50}, {X + 1.1, Y + 1.1, 51}}), bDiffers);
            ASSERT_TRUE(!bDiffers || std::ranges::any_of(Boxes, [&](const FHostBox& Box) {
                return Box.Min[0] <= X + 1 && X + 1 <= Box.Max[0] && Box.Min[1] <= Y + 1 && Y + 1 <= Box.Max[1];
            }));
            ++(bDiffers ? Changed : Unchanged);
        }
    }
    EXPECT_GT(std::min(Changed, Unchanged), 1000);
}

TEST(Solid, BadOptionsAreNamed) {
    FHostBox Box;
    EXPECT_EQ(FGroundSolid(LevelWorld({0, 0, 1000, 9, 9}).Query(), {{}, NAN}).Bounds(Box),
              ETerrainStatus::InvalidArgument);
    EXPECT_TRUE(Support::LastErrorHas("DepthMetres"));
}

} // namespace
