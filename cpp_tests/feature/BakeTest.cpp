// A feature's earthworks become ground.
#include "../replication/ReplicationSupport.h"

using namespace Replication;

namespace {

constexpr FFeatureOp kBakeFirst{EFeatureOpKind::Bake, {.Id = 1}};

FFeature Embankment(double X, double Y, double Half, int32_t Height_mm) {
    FFeature Feature = Plate(1, X, Y, Half, Half / 3, Height_mm);
    Feature.Angle = 5000;
    Feature.bSetsClass = Feature.bPaints = true;
    Feature.GroundClass = Feature.PaintLayer = 4;
    return Feature;
}

} // namespace

TEST(Bake, NothingMovesAndUndoAndRedoGiveTheHashesBack) {
    FDice Dice(1);
    for (const uint32_t Spacing_mm : {100, 250, 500, 1000, 2000, 4000}) {
        const double Cell = Spacing_mm / 1000.0;
        FTerrainWorld World = MakeWorld({0, 0, Spacing_mm, 100, 100}, [&](int X, int Y) { return Rough(X, Y) / 20; });
        Insert(World, Embankment((30 + Dice.Below(40)) * Cell, 33.3 * Cell, 14 * Cell, 3000 + Dice.Below(2000)));
        const std::vector<int32_t> Built = AllPosts(World);
        const uint64_t WithFeature = World.StateHash();
        FFeature Found;
        ASSERT_TRUE(World.FindFeature(1, Found));
        const int X = Found.CentreX_mm / int(Spacing_mm);

        FFeatureEdit Edit;
        ASSERT_EQ(World.Commit(&kBakeFirst, 1, Edit), EStatus::Ok) << LastTerrainError();
        const uint64_t Baked = World.StateHash();
        EXPECT_FALSE(World.FindFeature(1, Found));
        EXPECT_EQ(AllPosts(World), Built);
        EXPECT_EQ(ClassAt(World, X, 33), 4);
        EXPECT_EQ(WeightAt(World, X, 33, 4), 255);
        ASSERT_EQ(World.Apply(Edit, EFeatureEditDirection::Undo), EStatus::Ok);
        EXPECT_EQ(World.StateHash(), WithFeature);
        ASSERT_EQ(World.Apply(Edit, EFeatureEditDirection::Redo), EStatus::Ok);
        EXPECT_EQ(World.StateHash(), Baked);
    }
}

TEST(Bake, PlayersCanDigItAndItsUndoWaitsForTheirs) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    const uint64_t Bare = World.StateHash();
    const FFeatureOp Ops[] = {{EFeatureOpKind::Insert, Embankment(64, 64, 12, 3000)}, kBakeFirst};
    FFeatureEdit Edit;
    ASSERT_EQ(World.Commit(Ops, 2, Edit), EStatus::Ok) << LastTerrainError();
    const FSculptLimits Limits;
    Apply(World, Raise(64, 64, 2, -400), &Limits);
    EXPECT_EQ(PostAt(World, 64, 64), 2600);
    EXPECT_EQ(World.Apply(Edit, EFeatureEditDirection::Undo), EStatus::Conflict);

    Apply(World, OnStroke(ESculptKind::UndoStroke, 1), &Limits);
    Apply(World, InStroke(2, Raise(90, 90, 2, -400)), &Limits);
    ASSERT_EQ(World.Apply(Edit, EFeatureEditDirection::Undo), EStatus::Ok) << LastTerrainError();
    EXPECT_EQ(PostAt(World, 90, 90), -400);
    Apply(World, OnStroke(ESculptKind::UndoStroke, 2), &Limits);
    EXPECT_EQ(World.StateHash(), Bare);
}

TEST(Bake, AStrokeThatItBuriedCannotBeUndone) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    Apply(World, Raise(64, 64, 2, -9000));
    Insert(World, Embankment(64, 64, 12, 1000));
    ASSERT_EQ(World.ApplyFeatureOps(&kBakeFirst, 1), EStatus::Ok);
    EXPECT_EQ(World.ApplyBrush(OnStroke(ESculptKind::UndoStroke, 1)), ERefusal::Superseded);
}

TEST(Bake, ItStoresNothingUnderANeighbour) {
    FTerrainWorld World = MakeWorld(GridOf(128, 128));
    const FFeatureEdit Hut = Insert(World, Plate(2, 64, 74, 3, 3, 0));
    Insert(World, Embankment(64, 64, 12, 8000));
    ASSERT_EQ(World.ApplyFeatureOps(&kBakeFirst, 1), EStatus::Ok);
    ASSERT_EQ(World.Apply(Hut, EFeatureEditDirection::Undo), EStatus::Ok);
    EXPECT_EQ(PostAt(World, 64, 74), 0);
}

TEST(Bake, ItReplicatesAndCountsAsEditedGround) {
    const FPack Pack;
    FServer Server(Pack.Open(), {.MaxEditedTiles = 4});
    FClient Client(Server, Hills(600, 300));
    FTerrainWorld Elsewhere = Hills(600, 300);
    const FFeatureOp Op{EFeatureOpKind::Insert, Embankment(256, 256, 25, 30'000)};
    FFeatureEdit Road, Bake;
    FGroundReport Previewed, Built;
    ASSERT_EQ(Server.World.PreviewFeatureOps(&Op, 1, Previewed), EStatus::Ok);
    ASSERT_EQ(Server.Authority.Commit(&Op, 1, Road, &Built), EStatus::Ok);
    EXPECT_GT(Built.Fill_m3, 100);
    EXPECT_EQ(Built.Fill_m3, Previewed.Fill_m3);
    ASSERT_EQ(Server.Authority.Commit(&kBakeFirst, 1, Bake), EStatus::Ok);
    Client.CatchUp(Server);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
    EXPECT_EQ(Server.Send(Raise(10, 10, 2, 100)), ERefusal::AreaFull);

    FFeatureOp Ops[2] = {Op};
    ASSERT_EQ(Bake.Ops(EFeatureEditDirection::Redo, &Ops[1], 1), 1U);
    ASSERT_EQ(Elsewhere.ApplyFeatureOps(Ops, 2), EStatus::Ok);
    EXPECT_EQ(Elsewhere.StateHash(), Server.World.StateHash());
    EXPECT_EQ(Bake.Ops(EFeatureEditDirection::Undo, Ops, 2), 0U);

    ASSERT_EQ(Server.Authority.Apply(Bake, EFeatureEditDirection::Undo), EStatus::Ok);
    FGroundReport Removed;
    ASSERT_EQ(Server.Authority.Apply(Road, EFeatureEditDirection::Undo, &Removed), EStatus::Ok);
    EXPECT_EQ(Removed.Cut_m3, Built.Fill_m3);
    Server.Accept(Raise(10, 10, 2, 100));
    Client.CatchUp(Server);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}
