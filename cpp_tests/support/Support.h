// Short ways to make commands and worlds, and to read them back.
#pragma once

#include "Native/TerrainWorld.h"

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <ostream>
#include <vector>

inline void PrintTo(ESculptRefusal Refusal, std::ostream* Out) { *Out << NameOf(Refusal); }
inline void PrintTo(ETerrainStatus Status, std::ostream* Out) { *Out << NameOf(Status); }

namespace Support {

using EWhat = EGroundChangeWhat;

/// A range as GoogleTest can compare and print it.
using FCorners = std::array<int32_t, 4>;
inline FCorners Corners(const FTileRange& Range) { return {Range.Min.X, Range.Min.Y, Range.Max.X, Range.Max.Y}; }

inline FTerrainGrid GridOf(uint32_t CellsX, uint32_t CellsY) { return {0, 0, 1000, CellsX, CellsY}; }

/// A step of stroke 1, placed and sized in metres.
inline FSculptCommand Brush(EBrushKind Kind, double X, double Y, double Radius, int32_t Strength_mm = 0) {
    FSculptCommand Command;
    Command.Stroke = 1;
    Command.Brush = Kind;
    Command.CentreX_mm = static_cast<int32_t>(X * 1000);
    Command.CentreY_mm = static_cast<int32_t>(Y * 1000);
    Command.Radius_mm = static_cast<uint32_t>(Radius * 1000);
    Command.Strength_mm = Strength_mm;
    return Command;
}

inline FSculptCommand Raise(double X, double Y, double Radius, int32_t Strength_mm) {
    return Brush(EBrushKind::Raise, X, Y, Radius, Strength_mm);
}

template <typename T, typename TField, typename TValue> T With(T Record, TField T::*Field, TValue Value) {
    Record.*Field = static_cast<TField>(Value);
    return Record;
}

inline FSculptCommand Hard(const FSculptCommand& Command) {
    return With(Command, &FSculptCommand::Falloff, EBrushFalloff::Constant);
}

inline FSculptCommand InStroke(uint32_t Stroke, const FSculptCommand& Command) {
    return With(Command, &FSculptCommand::Stroke, Stroke);
}

inline FSculptCommand OnStroke(ESculptKind Kind, uint32_t Stroke) {
    return With(InStroke(Stroke, {}), &FSculptCommand::Kind, Kind);
}

inline FSculptCommand Paint(double X, double Y, double Radius, int Layer, int Opacity = 255) {
    return With(With(Brush(EBrushKind::Paint, X, Y, Radius), &FSculptCommand::PaintLayer, Layer),
                &FSculptCommand::Opacity, Opacity);
}

inline FSculptCommand SetClass(double X, double Y, double Radius, int Class) {
    return With(Brush(EBrushKind::PaintChannel, X, Y, Radius), &FSculptCommand::ChannelValue, Class);
}

using FHeightOfPost = std::function<int32_t(int32_t X, int32_t Y)>;

/// Ground with slopes, ridges and roughness, from integers alone.
inline int32_t Rough(int32_t X, int32_t Y) {
    const auto Fold = [](int32_t Value, int32_t Period) { return std::abs(Value % (2 * Period) - Period); };
    return Fold(X * 3 + Y, 61) * 300 + Fold(Y * 2 + 500 - X % 500, 37) * 200 + (X * 7919 + Y * 104729) % 401;
}

inline FHeightOfPost Level(int32_t Height_mm) {
    return [Height_mm](int32_t, int32_t) { return Height_mm; };
}

inline FTerrainWorld MakeWorld(const FTerrainGrid& Grid, const FHeightOfPost& HeightOf = Level(0),
                               const FTerrainWorldOptions& Options = {}) {
    std::vector<int32_t> Heights;
    for (uint32_t Y = 0; Y <= Grid.CellsY; ++Y) {
        for (uint32_t X = 0; X <= Grid.CellsX; ++X) {
            Heights.push_back(HeightOf(static_cast<int32_t>(X), static_cast<int32_t>(Y)));
        }
    }
    FTerrainWorld World;
    EXPECT_EQ(FTerrainWorld::Create(Grid, Heights.data(), Options, World), ETerrainStatus::Ok) << LastTerrainError();
    return World;
}

inline void Apply(FTerrainWorld& World, const FSculptCommand& Command, const FSculptLimits* Limits = nullptr) {
    ASSERT_EQ(World.ApplyBrush(Command, Limits), ESculptRefusal::None);
}

inline int32_t PostAt(const FTerrainWorld& World, int32_t X, int32_t Y) {
    int32_t Height_mm = 0;
    EXPECT_EQ(World.Query().CopyHeights(X, Y, 1, 1, &Height_mm), ETerrainStatus::Ok);
    return Height_mm;
}

inline std::vector<int32_t> PostsIn(const FGroundQuery& Query, int32_t X, int32_t Y, uint32_t Width, uint32_t Height) {
    std::vector<int32_t> Heights(size_t{Width} * Height);
    EXPECT_EQ(Query.CopyHeights(X, Y, Width, Height, Heights.data()), ETerrainStatus::Ok);
    return Heights;
}

inline std::vector<int32_t> AllPosts(const FGroundQuery& Query) {
    return PostsIn(Query, 0, 0, Query.Grid().CellsX + 1, Query.Grid().CellsY + 1);
}

inline std::vector<int32_t> AllPosts(const FTerrainWorld& World) { return AllPosts(World.Query()); }

/// One layer's weight at a post.
inline int WeightAt(const FTerrainWorld& World, int32_t X, int32_t Y, int Layer) {
    uint8_t Weight = 0;
    EXPECT_EQ(World.Query().CopyPaint({X, Y, 1, 1}, static_cast<uint8_t>(Layer), &Weight), ETerrainStatus::Ok);
    return Weight;
}

inline int ClassAt(const FTerrainWorld& World, int32_t X, int32_t Y) {
    uint8_t Class = 0;
    EXPECT_EQ(World.Query().CopyClasses({X, Y, 1, 1}, &Class), ETerrainStatus::Ok);
    return Class;
}

/// A level plate with the default batters, placed and sized in metres.
inline FFeature Plate(uint64_t Id, double X, double Y, double HalfX, double HalfY, int32_t Height_mm) {
    return {Id, int32_t(X * 1000), int32_t(Y * 1000), Height_mm, uint32_t(HalfX * 1000), uint32_t(HalfY * 1000)};
}

inline FFeatureEdit Commit(FTerrainWorld& World, EFeatureOpKind Kind, const FFeature& Feature) {
    const FFeatureOp Op{Kind, Feature};
    FFeatureEdit Edit;
    EXPECT_EQ(World.Commit(&Op, 1, Edit), ETerrainStatus::Ok) << LastTerrainError();
    return Edit;
}

inline FFeatureEdit Insert(FTerrainWorld& World, const FFeature& Feature) {
    return Commit(World, EFeatureOpKind::Insert, Feature);
}

/// Limits that refuse nothing that the tests ask for, with the default guards.
inline FSculptLimits WideLimits() {
    FSculptLimits Limits;
    Limits.MaxRadius_mm = Limits.MaxStrength_mm = 1'000'000;
    Limits.bStamps = Limits.bPaintGroundClass = true;
    return Limits;
}

/// A cursor at the end of anything with a `ChangesSince`.
template <typename TSource> FGroundCursor CursorAtEnd(const TSource& Source) {
    FGroundCursor Cursor;
    EXPECT_TRUE(Source.ChangesSince(Cursor, nullptr, 0).bReset);
    return Cursor;
}

template <typename TSource> std::vector<FGroundChange> ReadAll(const TSource& Source, FGroundCursor& Cursor) {
    std::vector<FGroundChange> Entries(10'000);
    const FChangesRead Read = Source.ChangesSince(Cursor, Entries.data(), Entries.size());
    EXPECT_FALSE(Read.bReset || Read.bMore);
    Entries.resize(Read.Count);
    return Entries;
}

/// The entries that `Edit` adds to the world's journal.
inline std::vector<FGroundChange> EntriesOf(const FTerrainWorld& World, const std::function<void()>& Edit) {
    FGroundCursor Cursor = CursorAtEnd(World.Query());
    Edit();
    return ReadAll(World.Query(), Cursor);
}

inline std::vector<FGroundChange> EntriesOf(FTerrainWorld& World, const FSculptCommand& Command) {
    return EntriesOf(World, [&] { Apply(World, Command); });
}

inline testing::AssertionResult LastErrorHas(const std::string& Text) {
    const std::string Error = LastTerrainError();
    return (Error.find(Text) != std::string::npos ? testing::AssertionSuccess() : testing::AssertionFailure()) << Error;
}

} // namespace Support
