// Who may edit a world, and what callbacks and other threads can rely on.
#include "ReplicationSupport.h"

#include <atomic>
#include <cstring>
#include <functional>
#include <thread>

using namespace Replication;

TEST(Contract, AnOwnedWorldRefusesEveryOtherEditButStreams) {
    const FPack Pack;
    FServer Server(Pack.Open());
    FClient Client(Server, Pack.Open());
    const FFeatureEdit Edit = Server.Commit(Plate(1, 20, 20, 3, 3, 100));
    FTerrainBytes Save;
    ASSERT_EQ(Server.World.Query().Save(Save), EStatus::Ok);
    const FSculptCommand Dig = Raise(50, 50, 3, -500);
    const FFeatureOp Op{EFeatureOpKind::Insert, Plate(2, 60, 20, 3, 3, 100)};
    const FWorldXY Here{10, 10};
    for (FTerrainWorld* World : {&Server.World, &Client.World}) {
        const uint64_t Before = World->StateHash();
        EXPECT_EQ(World->ApplyBrush(Dig), ERefusal::ReadOnly);
        EXPECT_EQ(World->ApplyBrushes(&Dig, 1), 0U);
        EXPECT_EQ(World->ApplyFeatureOps(&Op, 1), EStatus::ReadOnly);
        EXPECT_EQ(World->Apply(Edit, EFeatureEditDirection::Undo), EStatus::ReadOnly);
        EXPECT_EQ(World->Load(Save.Data(), Save.Size()), EStatus::ReadOnly);
        EXPECT_EQ(World->SetRecordSeq(99), EStatus::ReadOnly);
        EXPECT_EQ(World->StateHash(), Before);
        FGroundReport Report;
        EXPECT_EQ(World->PreviewBrush(Dig, nullptr, Report), ERefusal::None);
        EXPECT_EQ(World->Stream(&Here, 1), EStatus::Ok);
    }
    Server.Authority = {};
    Client.Replayer = {};
    EXPECT_EQ(Server.World.ApplyBrush(Dig), ERefusal::None);
    EXPECT_EQ(Client.World.ApplyBrush(Dig), ERefusal::None);
}

TEST(Contract, ANewOwnerTakesTheWorldFromTheOldOne) {
    FServer Server;
    FClient Client(Server);
    std::map<uint64_t, FBytes> Records;
    FSculptAuthority Next;
    ASSERT_EQ(FSculptAuthority::Resume(Client.Replayer, FServer::Keep, &Records, Next), EStatus::Ok);
    Server.Accept(Raise(9, 9, 3, 100));
    Client.Hear(Server);
    EXPECT_EQ(Client.Replayer.Apply(), EStatus::ReadOnly);
    Client.Replayer = {};
    EXPECT_EQ(Client.World.ApplyBrush(Raise(9, 9, 3, 100)), ERefusal::ReadOnly);

    ASSERT_EQ(FSculptAuthority::Create(Server.World, FServer::Keep, &Records, Next), EStatus::Ok);
    EXPECT_EQ(Server.Send(Raise(9, 9, 3, 100)), ERefusal::ReadOnly);
    EXPECT_EQ(Server.Authority.RecordHash(), 0U);
    EXPECT_EQ(Server.Authority.Checkpoint().Size(), 0U);
    EXPECT_EQ(Next.ApplyBrush(Raise(9, 9, 3, 100)), ERefusal::None);
}

TEST(Contract, AnAuthorityAnswersFromInsideItsSink) {
    FTerrainWorld World = Hills();
    FSculptAuthority Authority;
    int Calls = 0;
    std::function<void(uint64_t, FBytes)> Check = [&](uint64_t Seq, const FBytes& Record) {
        ++Calls;
        EXPECT_EQ(Authority.Seq(), Seq);
        FBytes Copy(Record.size());
        EXPECT_EQ(Authority.CopyRecord(Seq, Copy.data(), Copy.size()), Record.size());
        EXPECT_EQ(Copy, Record);
        const FSculptCheckpoint Checkpoint = Authority.Checkpoint();
        FClient Client;
        ASSERT_EQ(Client.Replayer.Join(Checkpoint.Data(), Checkpoint.Size()), EStatus::Ok);
        EXPECT_EQ(Client.World.StateHash(), World.StateHash());
        EXPECT_EQ(Client.Replayer.Seq(), std::max(Seq, World.Query().Seq()));
    };
    const auto Sink = [](void* Context, uint64_t Seq, const uint8_t* Record, size_t Size) {
        (*static_cast<decltype(Check)*>(Context))(Seq, FBytes(Record, Record + Size));
    };
    ASSERT_EQ(FSculptAuthority::Create(World, Sink, &Check, Authority), EStatus::Ok);
    const FSculptLimits Limits;
    ASSERT_EQ(Authority.ApplyBrush(Raise(32, 32, 9, 500), &Limits), ERefusal::None);
    ASSERT_EQ(Authority.ApplyBrush(OnStroke(ESculptKind::UndoStroke, 1)), ERefusal::None);
    EXPECT_GT(Calls, 3);
}

TEST(Contract, AReplayerAnswersFromInsideAListener) {
    FServer Server;
    FClient Client(Server);
    FDice Dice(1);
    const uint64_t Applied = Server.Accept(Raise(9, 9, 3, 100));
    Server.Play(Dice, 3);
    Client.Hear(Server, Applied);
    Client.Receive(Server.Records[Applied + 3]);
    int Calls = 0;
    const auto Listener = [&](const FGroundNotice&) {
        ++Calls;
        EXPECT_EQ(Client.Replayer.Seq(), Applied);
        EXPECT_EQ(Client.Missing(), (std::vector<std::pair<uint64_t, uint64_t>>{{Applied + 1, Applied + 2}}));
    };
    Client.World.AddListener(&Listener);
    EXPECT_EQ(Client.Replayer.Apply(), EStatus::Ok);
    EXPECT_EQ(Calls, 1);
}

TEST(Contract, FoundPointsOutliveTheirFeature) {
    FTerrainWorld World = Hills();
    const std::vector<FFeaturePoint> Points{{0, 0, 1, 0}, {9000, 0, 2, 0}, {9000, 9000, 3, 0}};
    FFeatureOp Op{EFeatureOpKind::Insert, Plate(1, 50, 50, 2, 2, 100)};
    Op.Feature.Kind = EFeatureKind::Path;
    Op.Feature.Points = Points.data();
    Op.Feature.PointCount = Points.size();
    ASSERT_EQ(World.ApplyFeatureOps(&Op, 1), EStatus::Ok);
    FFeature Found;
    ASSERT_TRUE(World.FindFeature(1, Found));
    std::thread([&] {
        const std::vector<FFeaturePoint> Others{{0, 0, 7, 0}, {5000, 0, 7, 0}, {0, 5000, 7, 0}};
        Op.Kind = EFeatureOpKind::Replace;
        Op.Feature.Points = Others.data();
        for (int Count = 0; Count < 50; ++Count) {
            FFeature Theirs;
            EXPECT_EQ(World.ApplyFeatureOps(&Op, 1), EStatus::Ok);
            EXPECT_TRUE(World.FindFeature(1, Theirs));
        }
    }).join();
    EXPECT_EQ(std::memcmp(Found.Points, Points.data(), sizeof(FFeaturePoint) * Points.size()), 0);
}

TEST(Contract, ListenersOfTwoWorldsThatEditEachOtherGetARefusal) {
    FTerrainWorld Worlds[2] = {Hills(), Hills()};
    ERefusal Refusals[2] = {};
    std::atomic<int> Inside = 0;
    const auto EditsTheOther = [&](int Own) {
        return [&, Own](const FGroundNotice&) {
            if (++Inside > 2) {
                return;
            }
            while (Inside < 2) {
                std::this_thread::yield();
            }
            FFeature Found;
            EXPECT_FALSE(Worlds[1 - Own].FindFeature(1, Found));
            Refusals[Own] = Worlds[1 - Own].ApplyBrush(Raise(90, 90, 3, 100));
        };
    };
    const auto First = EditsTheOther(0), Second = EditsTheOther(1);
    Worlds[0].AddListener(&First);
    Worlds[1].AddListener(&Second);
    std::thread Other([&] { EXPECT_EQ(Worlds[1].ApplyBrush(Raise(9, 9, 3, 100)), ERefusal::None); });
    EXPECT_EQ(Worlds[0].ApplyBrush(Raise(9, 9, 3, 100)), ERefusal::None);
    Other.join();
    EXPECT_EQ(std::minmax(Refusals[0], Refusals[1]), std::minmax(ERefusal::None, ERefusal::Busy));
}
