#include "QuerySupport.h"

#include <algorithm>
#include <cfloat>
#include <cstring>
#include <numeric>

using namespace QuerySupport;

namespace {

constexpr ETerrainStatus Ok = ETerrainStatus::Ok;

/// Copies the whole of `All` and random parts of it, packed, padded, interleaved and transposed. `Check` gets each
/// value with its place on the map. Whatever lies between the values must stay as it was.
template <typename T, typename TCopy, typename TCheck> void CheckCopies(FGroundRect All, TCopy Copy, TCheck Check) {
    constexpr uint8_t Untouched = 0xA5;
    FDice Dice(7);
    for (int Round = 0; Round < 24 && !testing::Test::HasFailure(); ++Round) {
        const FGroundRect Rect = Round < 4 ? All : AnyRectWithin(All, Dice);
        const FGroundStrides Choices[] = {{}, {Rect.Width + 5, 0}, {0, 3}, {1, Rect.Height}};
        const FGroundStrides Strides = Choices[Round % 4];
        const size_t Column = std::max<size_t>(Strides.Column, 1);
        const size_t Row = Strides.Row != 0 ? Strides.Row : Column * Rect.Width;
        std::vector<T> Out(Row * Rect.Height + Column * Rect.Width);
        auto* Bytes = reinterpret_cast<uint8_t*>(Out.data());
        std::fill_n(Bytes, Out.size() * sizeof(T), Untouched);
        ASSERT_EQ(Copy(Rect, Out.data(), Strides), Ok) << LastTerrainError();
        for (uint32_t Y = 0; Y < Rect.Height; ++Y) {
            for (uint32_t X = 0; X < Rect.Width && !testing::Test::HasFailure(); ++X) {
                Check(Out[Y * Row + X * Column], Rect.X + int32_t(X), Rect.Y + int32_t(Y));
                std::fill_n(Bytes + (Y * Row + X * Column) * sizeof(T), sizeof(T), Untouched);
            }
        }
        EXPECT_EQ(size_t(std::count(Bytes, Bytes + Out.size() * sizeof(T), Untouched)), Out.size() * sizeof(T));
    }
}

void ForEditedGrounds(const std::function<void(const FGroundQuery&, const FPlainGround&)>& Check) {
    FDice Dice(1);
    for (const FTerrainGrid& Grid : AwkwardGrids()) {
        const FGroundQuery Query = EditedHills(Grid, Dice).Query();
        Check(Query, FPlainGround(Query));
    }
}

FWorldXYZ NormalOfPost(const FPlainGround& Ground, int32_t X, int32_t Y) {
    const int32_t West = std::max(X - 1, 0), East = std::min(X + 1, int32_t(Ground.Grid.CellsX));
    const int32_t South = std::max(Y - 1, 0), North = std::min(Y + 1, int32_t(Ground.Grid.CellsY));
    const double Spacing = Ground.Grid.Spacing_mm;
    const double FallX = (Ground.Post_mm(West, Y) - Ground.Post_mm(East, Y)) / ((East - West) * Spacing);
    const double FallY = (Ground.Post_mm(X, South) - Ground.Post_mm(X, North)) / ((North - South) * Spacing);
    const double Length = std::hypot(FallX, FallY, 1.0);
    return {FallX / Length, FallY / Length, 1 / Length};
}

TEST(QueryCopy, HeightsAreThoseThatTheWorldWasMadeFrom) {
    for (const FTerrainGrid& Grid : AwkwardGrids()) {
        const FGroundQuery Query = WorldOf(Grid, Hills_mm).Query();
        CheckCopies<int32_t>(
            AllPosts(Grid), [&](auto... Where) { return Query.CopyHeights(Where...); },
            [](int32_t Height, int32_t X, int32_t Y) { EXPECT_EQ(Height, Hills_mm(X, Y)); });
        CheckCopies<float>(
            AllPosts(Grid), [&](auto... Where) { return Query.CopyHeightsMetres(Where...); },
            [](float Metres, int32_t X, int32_t Y) { EXPECT_EQ(Metres, float(Hills_mm(X, Y) / 1000.0)); });
    }
}

TEST(QueryCopy, SixteenBitHeightsRoundToTheNearestStepAndClamp) {
    ForEditedGrounds([](const FGroundQuery& Query, const FPlainGround& Ground) {
        const FGroundHeightScale Scale{-6000, 0.17F};
        const auto Steps = [&](int32_t X, int32_t Y) {
            return std::clamp((Ground.Post_mm(X, Y) - Scale.Min_mm) / double(Scale.Step_mm), 0.0, 65535.0);
        };
        const auto Copy = [&](auto Rect, auto... To) { return Query.CopyHeights16(Rect, Scale, To...); };
        CheckCopies<uint16_t>(AllPosts(Ground.Grid), Copy,
                              [&](uint16_t Value, int32_t X, int32_t Y) { EXPECT_NEAR(Value, Steps(X, Y), 0.51); });
        CheckCopies<int16_t>(AllPosts(Ground.Grid), Copy, [&](int16_t Value, int32_t X, int32_t Y) {
            EXPECT_NEAR(Value + 32768, Steps(X, Y), 0.51);
        });
    });
}

TEST(QueryCopy, NormalsComeFromTheFourPostsAroundAcrossTileBordersAndOnTheRim) {
    ForEditedGrounds([](const FGroundQuery& Query, const FPlainGround& Ground) {
        CheckCopies<FGroundNormal>(
            AllPosts(Ground.Grid), [&](auto... Where) { return Query.CopyNormals(Where...); },
            [&](FGroundNormal Got, int32_t X, int32_t Y) {
                const FWorldXYZ Want = NormalOfPost(Ground, X, Y);
                EXPECT_LT(std::hypot(Got.X - Want.X, Got.Y - Want.Y, Got.Z - Want.Z), 1e-6) << X << ", " << Y;
            });
        CheckCopies<uint32_t>(
            AllPosts(Ground.Grid), [&](auto... Where) { return Query.CopyNormalsRgba(Where...); },
            [&](uint32_t Texel, int32_t X, int32_t Y) {
                const FWorldXYZ Want = NormalOfPost(Ground, X, Y);
                for (const double Part : {Want.X, Want.Y, Want.Z, 1.0}) {
                    EXPECT_NEAR(Texel & 255, 127.5 * (Part + 1), 0.501);
                    Texel >>= 8;
                }
            });
    });
}

TEST(QueryCopy, ClassesHolesAndMaterialsShowWhatWasPainted) {
    const FTerrainGrid Grid{0, 0, 1000, 96, 70};
    FTerrainWorld World = LevelWorld(Grid);
    Apply(World, SetClass({32, 32}, 20, 3));
    Apply(World, SetClass({90, 64}, 12, kHoleClass));
    const auto Class = [](int32_t X, int32_t Y) {
        return std::hypot(X - 31.5, Y - 31.5) < 20 ? 3 : std::hypot(X - 89.5, Y - 63.5) < 12 ? kHoleClass : 0;
    };
    const FGroundQuery Query = World.Query();
    const FGroundClassMap Map{{9, 0, 0, 200, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 127}};
    CheckCopies<uint8_t>(
        AllCells(Grid), [&](auto... Where) { return Query.CopyClasses(Where...); },
        [&](uint8_t Got, int32_t X, int32_t Y) { EXPECT_EQ(Got, Class(X, Y)); });
    CheckCopies<uint8_t>(
        AllCells(Grid), [&](auto... Where) { return Query.CopyHoles(Where...); },
        [&](uint8_t Got, int32_t X, int32_t Y) { EXPECT_EQ(Got, Class(X, Y) == kHoleClass ? 255 : 0); });
    CheckCopies<uint8_t>(
        AllCells(Grid), [&](auto Rect, auto... To) { return Query.CopyMaterials(Rect, Map, To...); },
        [&](uint8_t Got, int32_t X, int32_t Y) { EXPECT_EQ(Got, Map.Material[Class(X, Y)]); });
}

TEST(QueryCopy, OnlyPostsThatNoGroundTouchesAreMarked) {
    size_t Marked = 0;
    ForEditedGrounds([&](const FGroundQuery& Query, const FPlainGround& Ground) {
        const auto IsGround = [&](int32_t X, int32_t Y) {
            return uint32_t(X) < Ground.Grid.CellsX && uint32_t(Y) < Ground.Grid.CellsY &&
                   Ground.Class(X, Y) != kHoleClass;
        };
        CheckCopies<float>(
            AllPosts(Ground.Grid), [&](auto Rect, auto... To) { return Query.MarkHolePosts(Rect, FLT_MAX, To...); },
            [&](float Got, int32_t X, int32_t Y) {
                const bool bTouched =
                    IsGround(X, Y) || IsGround(X - 1, Y) || IsGround(X, Y - 1) || IsGround(X - 1, Y - 1);
                EXPECT_EQ(Got == FLT_MAX, !bTouched);
                Marked += size_t{!bTouched};
            });
    });
    EXPECT_GT(Marked, 100U);
}

TEST(QueryCopy, PaintSumsToFullAndTexelsHoldFourLayers) {
    ForEditedGrounds([](const FGroundQuery& Query, const FPlainGround& Ground) {
        const FGroundRect All = AllPosts(Ground.Grid);
        std::vector<uint8_t> Weights(Ground.Heights_mm.size() * kPaintLayers);
        for (uint8_t Layer = 0; Layer < kPaintLayers; ++Layer) {
            ASSERT_EQ(Query.CopyPaint(All, Layer, &Weights[Layer], {0, kPaintLayers}), Ok);
        }
        const auto Post = [&](int32_t X, int32_t Y) { return &Weights[(size_t(Y) * All.Width + X) * kPaintLayers]; };
        for (const uint8_t First : {0, 4, 7, 12}) {
            CheckCopies<uint32_t>(
                All, [&](auto Rect, auto... To) { return Query.CopyPaintRgba(Rect, First, To...); },
                [&](uint32_t Texel, int32_t X, int32_t Y) {
                    EXPECT_EQ(std::accumulate(Post(X, Y), Post(X, Y) + kPaintLayers, 0), 255);
                    EXPECT_EQ(std::memcmp(&Texel, Post(X, Y) + First, sizeof Texel), 0);
                });
        }
    });
}

TEST(QueryCopy, ARefusedCopyNamesItsCauseAndWritesNothing) {
    const FGroundQuery Query = LevelWorld({0, 0, 1000, 40, 40}).Query();
    std::vector<int32_t> Out(4096, 7);
    auto* Bytes = reinterpret_cast<uint8_t*>(Out.data());
    for (const FGroundRect Rect :
         {FGroundRect{-1, 0, 2, 2}, {0, 40, 1, 2}, {1, 0, UINT32_MAX, 1}, {INT32_MAX, 0, 1, 1}}) {
        EXPECT_EQ(Query.CopyHeights(Rect, Out.data()), ETerrainStatus::OutOfRange);
    }
    EXPECT_EQ(Query.CopyClasses({0, 0, 41, 1}, Bytes), ETerrainStatus::OutOfRange);
    EXPECT_STREQ(LastTerrainError(), "41 x 1 cells from (0, 0) do not lie within the map's 40 x 40");
    EXPECT_EQ(Query.CopyHeights({0, 0, 8, 8}, Out.data(), {7, 1}), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(Query.CopyHeights({0, 0, 8, 8}, Out.data(), {SIZE_MAX, 1}), ETerrainStatus::TooLarge);
    EXPECT_EQ(Query.CopyHeights(0, 0, 8, 8, nullptr), ETerrainStatus::InvalidArgument);
    EXPECT_EQ(Query.CopyPaint({0, 0, 8, 8}, kPaintLayers, Bytes), ETerrainStatus::OutOfRange);
    EXPECT_EQ(Query.CopyPaintRgba({0, 0, 8, 8}, 13, reinterpret_cast<uint32_t*>(Bytes)), ETerrainStatus::OutOfRange);
    for (const FGroundHeightScale Scale :
         {FGroundHeightScale{0, 0}, {0, -1}, {0, NAN}, {0, INFINITY}, {INT32_MIN, 1}}) {
        EXPECT_EQ(Query.CopyHeights16({0, 0, 8, 8}, Scale, reinterpret_cast<uint16_t*>(Bytes)),
                  ETerrainStatus::InvalidArgument);
    }
    EXPECT_EQ(FGroundQuery().CopyHeights(0, 0, 1, 1, Out.data()), ETerrainStatus::EmptyObject);
    EXPECT_EQ(Query.CopyHeights(3, 3, 0, 9, nullptr), Ok);
    EXPECT_EQ(Query.CopyHeights({3, 3, 9, 0}, nullptr), Ok);
    EXPECT_EQ(Out, std::vector<int32_t>(4096, 7));
}

} // namespace
