// What a host's callbacks and threads may do to an object while a call on it is running.
#include "../io/StorageSupport.h"

#include "Native/SculptReplication.h"

#include <thread>
#include <utility>

using namespace Support;

namespace {

using FAction = std::function<void()>;

/// A streamed world with a server or a client on it, and a hook in each kind of callback.
struct FMachine {
    FAction OnRead = [] {}, OnNotice = [] {}, OnVeto = [] {}, OnRecord = [] {};
    FBytes Pack = FArchive(AuthoredWorld(300, 40)).Bytes;
    std::vector<FBytes> Records;
    FTerrainWorld World, Predicted;
    FSculptAuthority Authority;
    FSculptReplayer Replayer;

    FMachine() {
        const auto Read = [](void* Self, uint64_t Offset, uint8_t* To, size_t Count) {
            std::copy_n(&static_cast<FMachine*>(Self)->Pack[Offset], Count, To);
            static_cast<FMachine*>(Self)->OnRead();
            return true;
        };
        EXPECT_EQ(OpenPackedWorld(Read, this, Pack.size(), World), kOk);
        ListenTo(World);
    }

    void ListenTo(FTerrainWorld& Heard) {
        Heard.AddListener([](void* Self, const FGroundNotice*) { static_cast<FMachine*>(Self)->OnNotice(); }, this);
    }

    void Serve() {
        const auto Sink = [](void* Self, uint64_t, const uint8_t* Record, size_t Size) {
            static_cast<FMachine*>(Self)->Records.emplace_back(Record, Record + Size);
            static_cast<FMachine*>(Self)->OnRecord();
        };
        ASSERT_EQ(FSculptAuthority::Create(World, Sink, this, Authority), kOk);
    }

    /// Joins a server, and is then sent one dig.
    void Follow() {
        FMachine Server;
        Server.Serve();
        const FSculptCheckpoint Start = Server.Authority.Checkpoint();
        ASSERT_EQ(FSculptReplayer::Create(World, Replayer), kOk);
        ASSERT_EQ(Replayer.Join(Start.Data(), Start.Size()), kOk);
        ASSERT_EQ(Replayer.PredictedWorld(Predicted), kOk);
        ListenTo(Predicted);
        ASSERT_EQ(Server.Authority.ApplyBrush(Raise(20, 20, 4, -100)), ESculptRefusal::None);
        ASSERT_EQ(Replayer.Receive(Server.Records[0].data(), Server.Records[0].size()), kOk);
    }

    ESculptRefusal Submit(const FSculptCommand& Command, FGroundReport& Report, bool bAsksVeto = true) {
        FSculptRequest Request{.Context = this};
        if (bAsksVeto) {
            Request.Allow = [](void* Self, const FSculptCommand* Step, const FGroundReport*) {
                static_cast<FMachine*>(Self)->OnVeto();
                return Step->Strength_mm < 0;
            };
        }
        uint8_t Bytes[kSculptCommandMaxBytes];
        return Authority.Submit(Request, Bytes, EncodeSculptCommand(Command, Bytes, sizeof Bytes), nullptr, Report);
    }

    void DestroyEverything() {
        Authority = {};
        Replayer = {};
        Predicted = {};
        World = {};
    }
};

/// A call that runs callbacks, and whether it succeeded.
struct FCall {
    const char* Name;
    void (FMachine::*SetUp)();
    bool (*Run)(FMachine&);
};

const FSculptCommand kDig = Raise(20, 20, 4, -100);
const FFeatureOp kBuild{EFeatureOpKind::Insert, Plate(1, 20, 20, 3, 3, 9000)};
constexpr FWorldXY kHere{20, 20};
constexpr ESculptRefusal kNone = ESculptRefusal::None;
FGroundReport Report;

FBytes EditedSave() {
    FTerrainWorld Edited = AuthoredWorld(300, 40);
    Apply(Edited, kDig);
    return SaveOf(Edited.Query());
}

const FCall kCalls[] = {
    {"ApplyBrush", nullptr, [](FMachine& M) { return M.World.ApplyBrush(kDig) == kNone; }},
    {"ApplyBrushes", nullptr, [](FMachine& M) { return M.World.ApplyBrushes(&kDig, 1) == 1; }},
    {"PreviewBrush", nullptr, [](FMachine& M) { return M.World.PreviewBrush(kDig, nullptr, Report) == kNone; }},
    {"ApplyFeatureOps", nullptr, [](FMachine& M) { return M.World.ApplyFeatureOps(&kBuild, 1) == kOk; }},
    {"PreviewFeatureOps", nullptr, [](FMachine& M) { return M.World.PreviewFeatureOps(&kBuild, 1, Report) == kOk; }},
    {"Load", nullptr, [](FMachine& M) { return Load(M.World, EditedSave()) == kOk; }},
    {"Stream", nullptr, [](FMachine& M) { return M.World.Stream(&kHere, 1) == kOk; }},
    {"Submit", &FMachine::Serve, [](FMachine& M) { return M.Submit(kDig, Report) == kNone; }},
    {"Authority.ApplyBrush", &FMachine::Serve, [](FMachine& M) { return M.Authority.ApplyBrush(kDig) == kNone; }},
    {"Authority.Commit", &FMachine::Serve,
     [](FMachine& M) {
         FFeatureEdit Edit;
         return M.Authority.Commit(&kBuild, 1, Edit) == kOk;
     }},
    {"RecordHash", &FMachine::Serve, [](FMachine& M) { return M.Authority.RecordHash() == 1; }},
    {"Replayer.Apply", &FMachine::Follow, [](FMachine& M) { return M.Replayer.Apply() == kOk; }},
    {"Predict", &FMachine::Follow,
     [](FMachine& M) {
         uint64_t Ticket = 0;
         return M.Replayer.Predict(kDig, nullptr, Ticket) == kNone;
     }},
};

/// Makes every call once for each kind of callback, with `Misbehave` in that kind. Each call must still succeed.
void InEveryCallback(const std::function<void(FMachine&)>& Misbehave) {
    for (const FCall& Call : kCalls) {
        SCOPED_TRACE(Call.Name);
        int Callbacks = 0;
        for (const auto Hook : {&FMachine::OnRead, &FMachine::OnNotice, &FMachine::OnVeto, &FMachine::OnRecord}) {
            FMachine Machine;
            if (Call.SetUp != nullptr) {
                (Machine.*Call.SetUp)();
            }
            bool bIsFirst = true;
            Machine.*Hook = [&] {
                if (std::exchange(bIsFirst, false)) {
                    ++Callbacks;
                    Misbehave(Machine);
                }
            };
            EXPECT_TRUE(Call.Run(Machine)) << LastTerrainError();
        }
        EXPECT_GT(Callbacks, 0);
    }
}

TEST(Callback, MayDestroyItsWorldAuthorityAndReplayer) { InEveryCallback(&FMachine::DestroyEverything); }

TEST(Callback, MayCallAnythingAndGetsAnAnswer) {
    InEveryCallback([](FMachine& M) {
        FFeature Found;
        FGroundPageRequest Page;
        M.World.SetFarData(true);
        M.World.FindFeature(1, Found);
        M.World.WantedOverlays(&Page, 1);
        M.World.OverlaysFor(kDig, nullptr, &Page, 1);
        EXPECT_NE(M.World.VectorLevel(), EVectorLevel::Best);
        EXPECT_TRUE(M.World.RemoveListener(M.World.AddListener([](void*, const FGroundNotice*) {}, nullptr)));
        EXPECT_FALSE(SaveOf(M.World.Query()).empty());
        EXPECT_FALSE(LastErrorHas("panicked"));
        for (const FCall& Again : kCalls) {
            EXPECT_TRUE(Again.Run(M) || !LastErrorHas("panicked")) << Again.Name << ": " << LastTerrainError();
        }
    });
}

TEST(Callback, ThatDestroysAWorldOrAnAuthorityIsTheLastToHearFromIt) {
    FMachine Machine;
    Machine.Serve();
    Machine.ListenTo(Machine.World);
    int Notices = 0;
    Machine.OnNotice = [&] {
        ++Notices;
        Machine.DestroyEverything();
    };
    EXPECT_EQ(Machine.Authority.ApplyBrush(kDig), kNone);
    EXPECT_EQ(Notices, 1);
    EXPECT_TRUE(Machine.Records.empty());
}

TEST(Callback, AWorldsListenersEndWithItThoughItsAuthorityGoesOn) {
    FMachine Machine;
    Machine.Serve();
    int Notices = 0;
    Machine.OnNotice = [&] { ++Notices; };
    ASSERT_EQ(Machine.Authority.ApplyBrush(kDig), kNone);
    ASSERT_GT(Notices, 0);
    Notices = 0;
    Machine.World = {};
    EXPECT_EQ(Machine.Authority.ApplyBrush(kDig), kNone);
    EXPECT_EQ(Notices, 0);
}

TEST(Callback, AReplayerThatIsApplyingSaysBusyAndDoesNotAskToJoin) {
    FMachine Machine;
    Machine.Follow();
    std::string State;
    Machine.OnNotice = [&] { State = NameOf(Machine.Replayer.State()); };
    ASSERT_EQ(Machine.Replayer.Apply(), kOk);
    EXPECT_EQ(State, "Busy");
    EXPECT_EQ(Machine.Replayer.State(), ESculptReplayState::CaughtUp);
}

TEST(Callback, AListenerMayRemoveALaterOneAndAddOneThatWaitsForTheNextPublish) {
    FTerrainWorld World = MakeWorld(GridOf(64, 64));
    std::string Heard;
    uint64_t LaterId = 0;
    const auto Later = [&](const FGroundNotice&) { Heard += "later "; };
    const auto Added = [&](const FGroundNotice&) { Heard += "added "; };
    const auto First = [&](const FGroundNotice&) {
        Heard += "first ";
        if (World.RemoveListener(LaterId)) {
            World.AddListener(&Added);
        }
    };
    World.AddListener(&First);
    LaterId = World.AddListener(&Later);
    Apply(World, kDig);
    Apply(World, kDig);
    EXPECT_EQ(Heard, "first first added ");
}

TEST(Callback, ASecondThreadOnAnAuthorityIsRefusedAtOnce) {
    FMachine Machine;
    Machine.Serve();
    ESculptRefusal Second = kNone;
    Machine.OnVeto = [&] { std::thread([&] { Second = Machine.Authority.ApplyBrush(kDig); }).join(); };
    EXPECT_EQ(Machine.Submit(kDig, Report), kNone);
    EXPECT_EQ(Second, ESculptRefusal::Busy);
}

TEST(Callback, IsNotNeededToLearnWhatAPlayerDug) {
    FMachine Machine;
    Machine.Serve();
    for (const bool bAsksVeto : {false, true}) {
        FGroundReport Expected, Dug;
        ASSERT_EQ(Machine.World.PreviewBrush(kDig, nullptr, Expected), kNone);
        ASSERT_EQ(Machine.Submit(kDig, Dug, bAsksVeto), kNone);
        EXPECT_GT(Dug.Cut_m3, 0);
        EXPECT_EQ(Dug.Cut_m3, Expected.Cut_m3);
        ASSERT_EQ(Machine.Submit(Raise(20, 20, 4, 100), Dug), ESculptRefusal::Vetoed);
        EXPECT_EQ(Dug.Cut_m3 + Dug.Fill_m3, 0);
    }
}

TEST(Lifetime, WhatAWorldMadeOutlivesIt) {
    FMachine Machine;
    Machine.Serve();
    FFeatureEdit Edit;
    ASSERT_EQ(Machine.Authority.Commit(&kBuild, 1, Edit), kOk);
    const FGroundQuery Ground = Machine.World.Query();
    const FSculptCheckpoint Checkpoint = Machine.Authority.Checkpoint();
    Machine.DestroyEverything();

    FGroundOverlay Overlay;
    EXPECT_EQ(Ground.ReadOverlay({{1, 0}}, Overlay), kOk);
    FMachine Other;
    EXPECT_EQ(Other.World.Land(&Overlay, 1), kOk);
    EXPECT_EQ(Other.World.Apply(Edit, EFeatureEditDirection::Redo), kOk);
    EXPECT_EQ(Other.World.StateHash(), Ground.StateHash());
    ASSERT_EQ(FSculptReplayer::Create(Other.World, Other.Replayer), kOk);
    EXPECT_EQ(Other.Replayer.Join(Checkpoint.Data(), Checkpoint.Size()), kOk);
}

TEST(Lifetime, AMovedFromObjectIsEmptyAndSaysSo) {
    FMachine Server, Client;
    Server.Serve();
    Client.Follow();
    FGroundQuery Ground = Server.World.Query();
    FSculptCheckpoint Checkpoint = Server.Authority.Checkpoint();
    FGroundTileQueue Queue;
    ASSERT_EQ(FGroundTileQueue::Create({}, Queue), kOk);
    const auto MoveAway = [](auto&... From) { const std::tuple Taken{std::move(From)...}; };
    MoveAway(Server.World, Server.Authority, Client.Replayer, Ground, Checkpoint, Queue);

    FTerrainBytes Bytes;
    for (const ETerrainStatus Status :
         {Server.World.Stream(&kHere, 1), Server.Authority.RemovePlayer(1), Client.Replayer.Apply(), Ground.Save(Bytes),
          Checkpoint.Save("unwritten"), Queue.Update(Client.World.Query())}) {
        EXPECT_EQ(Status, ETerrainStatus::EmptyObject);
    }
    EXPECT_TRUE(LastErrorHas("this FGroundTileQueue is empty"));
}

} // namespace
