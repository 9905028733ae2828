// Earthmoving through an authority: players' loads, and the server's own edits.
#include "ReplicationSupport.h"

using namespace Replication;
using K = EBrushKind;

namespace {

constexpr int64_t kLitre = 1'000'000;

FTerrainWorld Yard() { return MakeWorld({0, 0, 250, 128, 128}); }

FSculptCommand Tool(K Kind, uint32_t Stroke, double X, uint32_t Volume_cm3 = UINT32_MAX) {
    return With(InStroke(Stroke, Brush(Kind, X, 16, 3, 1000)), &FSculptCommand::Volume_cm3, Volume_cm3);
}

int64_t Carried(const FServer& Server, uint64_t Player, size_t Material = 0) {
    FEarthLoad Load;
    EXPECT_EQ(Server.Authority.LoadOf(Player, Load), EStatus::Ok);
    return Load.ByMaterial_mm3[Material];
}

TEST(Loads, APlayerDumpsOnlyWhatThatPlayerDug) {
    FServer Server(Yard());
    FClient Client(Server, Yard());
    Server.Request.Rules.MaxLoad_cm3 = 100'000;
    ASSERT_EQ(Server.Authority.ApplyBrush(SetClass(8, 16, 4, 3)), ERefusal::None);
    EXPECT_EQ(Server.Send(Tool(K::Dump, 1, 20)), ERefusal::LoadEmpty);
    Server.Accept(Tool(K::Scoop, 1, 8, 19'100));
    EXPECT_EQ(Carried(Server, 1, 3), 19'062'500);
    Server.Accept(Tool(K::Scoop, 1, 8));
    EXPECT_EQ(Carried(Server, 1, 3), 100 * kLitre);
    EXPECT_EQ(Server.Send(Tool(K::Scoop, 1, 8)), ERefusal::LoadFull);
    EXPECT_EQ(Server.Send(Tool(K::Dump, 1, 20), 2), ERefusal::LoadEmpty);
    EXPECT_EQ(Server.Send(With(Tool(K::Dump, 2, 20), &FSculptCommand::Material, 4)), ERefusal::LoadEmpty);
    Server.Accept(Tool(K::Dump, 2, 20, 100));
    Server.Accept(Tool(K::Dump, 2, 20));
    EXPECT_EQ(Carried(Server, 1, 3), 0) << "the last half of a cubic centimetre goes too";

    EXPECT_EQ(Server.Send(OnStroke(ESculptKind::UndoStroke, 1)), ERefusal::LoadEmpty);
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 2));
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 1));
    EXPECT_EQ(Carried(Server, 1, 3), 0);
    Server.Accept(OnStroke(ESculptKind::RedoStroke, 1));
    Client.CatchUp(Server);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST(Loads, ARampTakesAndLaysWithinALoadThatTheGameCanSet) {
    FServer Server(Yard());
    FEarthLoad Load;
    Load.ByMaterial_mm3[2] = 500 * kLitre;
    ASSERT_EQ(Server.Authority.SetLoad(1, Load), EStatus::Ok);
    Server.Request.Rules.MaxLoad_cm3 = 1'500'000;
    Server.Accept(With(Tool(K::Ramp, 1, 8), &FSculptCommand::Target_mm, 900));
    EXPECT_EQ(Carried(Server, 1, 2), 0);
    Server.Accept(With(Tool(K::Ramp, 1, 20), &FSculptCommand::Target_mm, -900));
    EXPECT_EQ(Carried(Server, 1), 1500 * kLitre);
    Load.ByMaterial_mm3[2] = -1;
    EXPECT_EQ(Server.Authority.SetLoad(1, Load), EStatus::OutOfRange);
    Server.Request.Rules.bKeepsLoad = false;
    Server.Accept(Tool(K::Dump, 1, 26, 5000), 7);
}

TEST(Loads, AToolThatTheServerCutsDownIsPredictedOnlyOnce) {
    FServer Server(Yard());
    FClient Client(Server, Yard());
    FTerrainWorld Predicted;
    ASSERT_EQ(Client.Replayer.PredictedWorld(Predicted), EStatus::Ok);
    Server.Request.Rules.MaxLoad_cm3 = 100'000;
    uint64_t Ticket = 0;
    ASSERT_EQ(Client.Replayer.Predict(Tool(K::Scoop, 1, 8, 300'000), &Server.Request.Rules.Limits, Ticket),
              ERefusal::None);
    EXPECT_LT(PostAt(Predicted, 32, 64), 0);
    Server.Accept(Tool(K::Scoop, 1, 8, 300'000));
    const FGroundMaterial Clay{.Hardness = 100};
    ASSERT_EQ(Server.Authority.SetMaterials(&Clay, 1), EStatus::Ok);
    Client.CatchUp(Server);
    EXPECT_EQ(Predicted.StateHash(), Server.World.StateHash());
    EXPECT_EQ(Predicted.Query().Material(0).Hardness, 100);
}

TEST(Authority, ABatchIsOnePublishAndAWriteOfHeightsReplicatesAndUndoes) {
    FServer Server;
    FClient Client(Server);
    const FSculptLimits Limits = WideLimits();
    const FSculptCommand Batch[] = {Raise(20, 20, 15, 900), Raise(20, 20, 0, 900), OnStroke(ESculptKind::UndoStroke, 1),
                                    InStroke(2, Raise(40, 20, 5, 900))};
    ERefusal Refusals[4];
    const FRevision Before = Server.World.Query().Revision();
    EXPECT_EQ(Server.Authority.ApplyBrushes(Batch, 4, &Limits, Refusals), 3U);
    EXPECT_EQ(Refusals[1], ERefusal::ZeroRadius);
    EXPECT_EQ(Server.World.Query().Revision(), Before + 1);
    EXPECT_EQ(Server.World.Query().Seq(), Server.Authority.Seq());

    FGroundReport Report;
    ASSERT_EQ(Server.Authority.ApplyBrush(Raise(90, 90, 5, -900), nullptr, Report), ERefusal::None);
    EXPECT_GT(Report.Cut_m3, 1);
    const uint64_t Hash = Server.World.StateHash();
    const std::vector<int32_t> Heights = PostsIn(Server.World.Query(), 0, 0, 80, 70);
    ASSERT_EQ(Server.Authority.WriteHeights(3, {100, 60, 80, 70}, Heights.data()), EStatus::Ok);
    Client.CatchUp(Server);
    EXPECT_EQ(PostsIn(Client.World.Query(), 100, 60, 80, 70), Heights);
    ASSERT_EQ(Server.Authority.ApplyBrush(OnStroke(ESculptKind::UndoStroke, 3)), ERefusal::None);
    Client.CatchUp(Server);
    EXPECT_EQ(Client.World.StateHash(), Hash);
}

} // namespace
