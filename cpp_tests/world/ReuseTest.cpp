// The writer reuses old snapshots, and what it has worked out from features. Neither may show in the ground.
#include "../support/Support.h"

#include <random>

using namespace Support;

namespace {

FTerrainWorld CopyOf(const FTerrainWorld& World) {
    FTerrainBytes Save;
    FTerrainWorld Copy = MakeWorld(World.Query().Grid(), Rough);
    EXPECT_EQ(World.Query().Save(Save), ETerrainStatus::Ok);
    EXPECT_EQ(Copy.Load(Save.Data(), Save.Size()), ETerrainStatus::Ok);
    return Copy;
}

size_t TilesThatDiffer(const FGroundQuery& A, const FGroundQuery& B) {
    size_t Count = 0;
    EXPECT_EQ(A.ChangedTiles(B, nullptr, 0, Count), ETerrainStatus::Ok);
    return Count;
}

TEST(Reuse, HoweverLongSnapshotsAreHeldNeitherTheyNorTheWorldDiffer) {
    for (const uint32_t Slots : {1U, 3U, 20U}) {
        FTerrainWorld World = MakeWorld(GridOf(600, 70), Rough), Unwatched = MakeWorld(GridOf(600, 70), Rough);
        std::vector<std::pair<FGroundQuery, std::vector<int32_t>>> Held(Slots);
        std::mt19937 Random(Slots);
        const auto Below = [&](uint32_t End) { return uint32_t(Random() % End); };
        for (int Step = 0; Step < 200; ++Step) {
            const FSculptCommand Command = Raise(Below(600), Below(70), 3 + Below(40), 500);
            Apply(World, Command);
            Apply(Unwatched, Command);
            ASSERT_EQ(World.StateHash(), Unwatched.StateHash());
            auto& [Query, Posts] = Held[Below(Slots)];
            if (Query.Native() != nullptr && Below(2) == 0) {
                ASSERT_EQ(AllPosts(Query), Posts);
                ASSERT_GT(TilesThatDiffer(World.Query(), Query), 0U);
                Query = {};
            } else if (Query.Native() == nullptr) {
                Query = World.Query();
                Posts = AllPosts(Unwatched);
            }
        }
        EXPECT_EQ(AllPosts(World), AllPosts(Unwatched));
    }
}

TEST(Reuse, AStepAmongFeaturesDoesWhatItDoesInAWorldThatHasJustBeenLoaded) {
    // The two sites are 32 tiles apart, so each takes the other's place in the caches.
    FTerrainWorld World = MakeWorld(GridOf(1220, 170), Rough);
    std::mt19937 Random(1);
    const auto Below = [&](uint32_t End) { return uint32_t(Random() % End); };
    const auto PlateAt = [&](uint32_t Site) {
        FFeature Feature = Plate(Site + 1, Site * 1024 + 60 + Below(45), 55 + Below(25), 4, 3, int32_t(Below(20'000)));
        Feature.bSetsClass = true;
        Feature.GroundClass = uint8_t(1 + Below(4));
        return Feature;
    };
    Insert(World, PlateAt(0));
    Insert(World, PlateAt(1));
    FSculptLimits Limits = WideLimits();
    for (int Step = 0; Step < 120; ++Step) {
        const uint32_t Site = Below(4) / 3;
        if (Below(8) == 0) {
            Commit(World, EFeatureOpKind::Replace, PlateAt(Site));
        }
        Limits.KeepOutMargin_mm = Below(6) == 0 ? Below(6000) : Limits.KeepOutMargin_mm;
        const double X = Site * 1024 + 60 + Below(45), Y = 55 + Below(25);
        const FSculptCommand Command = Below(3) == 0 ? SetClass(X, Y, 12, int(Below(9))) : Raise(X, Y, 18, 900);
        FTerrainWorld Fresh = CopyOf(World);
        Apply(World, Command, &Limits);
        Apply(Fresh, Command, &Limits);
        ASSERT_EQ(World.StateHash(), Fresh.StateHash()) << Step;
        // The hash does not cover the composed ground, which a load works out anew.
        ASSERT_EQ(TilesThatDiffer(World.Query(), CopyOf(Fresh).Query()), 0U) << Step;
    }
}

TEST(Reuse, APreviewLeavesNoTraceWhereAnOutlineRunsJustOffTheMap) {
    const FFeaturePoint Hook[] = {{0, -500},         {0, -5000},        {130'000, -5000},
                                  {130'000, 10'000}, {120'000, 10'000}, {120'000, -500}};
    const FSculptLimits Limits;
    const auto HashAfterADig = [&](bool bPreviews) {
        FTerrainWorld World = MakeWorld(GridOf(256, 256));
        Insert(
            World,
            {.Id = 1, .Kind = EFeatureKind::KeepOut, .Shape = EFeatureShape::Polygon, .Points = Hook, .PointCount = 6});
        Insert(World, With(Plate(2, 25, 25, 1, 1, 0), &FFeature::Kind, EFeatureKind::KeepOut));
        FGroundReport Report;
        EXPECT_TRUE(!bPreviews || World.PreviewBrush(Raise(60, 0, 16, -500), &Limits, Report) == ESculptRefusal::None);
        Apply(World, Raise(50, 0, 3, -500), &Limits);
        return World.StateHash();
    };
    EXPECT_EQ(HashAfterADig(true), HashAfterADig(false));
}

TEST(Reuse, ARayThatClearedAllTheGroundHitsWhatIsBuiltLater) {
    FTerrainWorld World = MakeWorld(GridOf(100, 100));
    FGroundHit Hit;
    const auto Hits = [&](double Climb) { return World.Query().Raycast({0, 50, 2}, {1, 0, Climb}, 90, Hit); };
    EXPECT_FALSE(Hits(0) || Hits(-0.001));
    const FFeatureEdit Tower = Insert(World, Plate(1, 50, 50, 3, 3, 2001));
    EXPECT_TRUE(Hits(0) && Hits(-0.001));
    ASSERT_EQ(World.Apply(Tower, EFeatureEditDirection::Undo), ETerrainStatus::Ok);
    EXPECT_FALSE(Hits(0));
    Apply(World, Raise(50, 50, 9, 2001));
    EXPECT_TRUE(Hits(0));
}

} // namespace
