#include "ReplicationSupport.h"

#include <cmath>

using namespace Replication;

namespace {

/// Also checks that the refusal changed nothing and made no record.
template <typename TSent> void ExpectRefused(FServer& Server, const TSent& Sent, ERefusal Why, uint64_t Player = 1) {
    const FGroundQuery Before = Server.World.Query();
    const size_t Records = Server.Records.size();
    EXPECT_EQ(Server.Send(Sent, Player), Why);
    EXPECT_EQ(Server.Answer, 0U);
    EXPECT_EQ(Server.World.Query().Revision(), Before.Revision());
    EXPECT_EQ(Server.Records.size(), Records);
}

const FSculptCommand kDig = Raise(48, 48, 8, -500);

} // namespace

TEST(Authority, AnAcceptedStepIsTheBareBrushCallAndOneSmallRecord) {
    FServer Server;
    FTerrainWorld Bare = Hills();
    const uint64_t First = Server.Accept(kDig), Second = Server.Accept(kDig);
    Apply(Bare, kDig);
    Apply(Bare, kDig);
    EXPECT_EQ(Server.World.StateHash(), Bare.StateHash());
    EXPECT_EQ(Second, First + 1);
    EXPECT_EQ(Server.Authority.Seq(), Second);
    EXPECT_EQ(Server.World.Query().Seq(), Second);
    EXPECT_LE(Server.Records.at(Second).size(), 32U);
}

TEST(Authority, TheDefaultRulesSuitAPublicServer) {
    FServer Server;
    Server.Request.Rules = {};
    Server.Accept(kDig);
    ExpectRefused(Server, OnStroke(ESculptKind::UndoStroke, 1), ERefusal::UndoNotAllowed);
    ExpectRefused(Server, OnStroke(ESculptKind::RedoStroke, 1), ERefusal::UndoNotAllowed);
    ExpectRefused(Server, Brush(EBrushKind::Restore, 48, 48, 8, 500), ERefusal::BrushNotAllowed);
    ExpectRefused(Server, Raise(48, 48, 17, 500), ERefusal::RadiusTooLarge);
    ExpectRefused(Server, Raise(48, 48, 8, 1001), ERefusal::TooStrong);
    ExpectRefused(Server, SetClass(48, 48, 8, 1), ERefusal::ChannelNotAllowed);
}

TEST(Authority, RulesDifferByPlayerAndToolAndClientsApplyTheSameGuards) {
    FServer Server;
    FClient Client(Server);
    // More sets of limits than the table has slots.
    for (uint32_t Depth = 1; Depth <= 1100; ++Depth) {
        Server.Request.Rules.Limits.MaxDig_mm = Depth;
        Server.Accept(Hard(kDig), Depth % 3);
    }
    Server.Request.Rules.Limits.MaxDig_mm = 7;
    Server.Accept(Hard(Raise(100, 100, 4, -500)));
    EXPECT_EQ(PostAt(Server.World, 48, 48), Rough(48, 48) - 1100);
    EXPECT_EQ(PostAt(Server.World, 100, 100), Rough(100, 100) - 7);
    Server.Request.Rules.AllowedBrushes = 1U << int(EBrushKind::Paint);
    ExpectRefused(Server, kDig, ERefusal::BrushNotAllowed);
    Server.Accept(Paint(20, 20, 5, 2));
    Client.CatchUp(Server);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST(Authority, TheGameVetoesAStepFromItsPreview) {
    FServer Server;
    double Room_m3 = 30;
    Server.Request.Context = &Room_m3;
    Server.Request.Allow = [](void* Context, const FSculptCommand* Command, const FGroundReport* Report) {
        EXPECT_EQ(Command->Stroke, 77U);
        double& Room = *static_cast<double*>(Context);
        const bool bFits = Report->Cut_m3 <= Room;
        Room -= bFits ? Report->Cut_m3 : 0;
        return bFits;
    };
    const FSculptCommand Step = InStroke(77, Hard(Raise(48, 48, 4, -500)));
    FGroundReport Preview;
    ASSERT_EQ(Server.World.PreviewBrush(Step, nullptr, Preview), ERefusal::None);
    Server.Accept(Step);
    EXPECT_EQ(Room_m3, 30 - Preview.Cut_m3);
    ExpectRefused(Server, Step, ERefusal::Vetoed);
}

TEST(Authority, ACallbackThatEditsIsRefusedAndDoesNotDeadlock) {
    FServer Server;
    Server.Request.Context = &Server;
    Server.Request.Allow = [](void* Context, const FSculptCommand*, const FGroundReport*) {
        FServer& Self = *static_cast<FServer*>(Context);
        const FBytes Bytes = Encode(kDig);
        uint64_t Seq = 99;
        EXPECT_EQ(Self.Authority.Submit({}, Bytes.data(), Bytes.size(), &Seq), ERefusal::Busy);
        EXPECT_EQ(Seq, 0U);
        EXPECT_EQ(Self.World.ApplyBrush(kDig), ERefusal::InsideListener);
        return true;
    };
    Server.Accept(kDig);
    EXPECT_EQ(PostAt(Server.World, 48, 48), Rough(48, 48) - 500);
}

TEST(Authority, AFloodIsHeldToItsPlayersBudget) {
    FServer Server;
    Server.Request.Rules.WorkPerSecond = 20;
    const auto Flood = [&](double NowSeconds, const FSculptCommand& Step) {
        Server.Request.NowSeconds = NowSeconds;
        int Accepted = 0;
        for (int Count = 0; Count < 500; ++Count) {
            Accepted += Server.Send(Step) == ERefusal::None ? 1 : 0;
        }
        return Accepted;
    };
    EXPECT_EQ(Flood(0, kDig), 20);
    ExpectRefused(Server, kDig, ERefusal::OverBudget);
    Server.Accept(kDig, 2);
    EXPECT_EQ(Flood(0.5, kDig), 10);
    EXPECT_EQ(Flood(1000, kDig), 20) << "only a second can be saved up";
    EXPECT_EQ(Flood(1001, Raise(64, 64, 8, 1)), 5) << "four tiles a step";
    EXPECT_EQ(Flood(NAN, kDig) + Flood(3, kDig) + Flood(2, kDig), 0);
}

TEST(Authority, GarbageCostsBudgetToo) {
    FServer Server;
    Server.Request.Rules.WorkPerSecond = 1;
    ExpectRefused(Server, FBytes{}, ERefusal::Malformed);
    ExpectRefused(Server, kDig, ERefusal::OverBudget);
}

TEST(Authority, AReachStopsDiggingFromAfar) {
    FServer Server;
    Server.Request.Rules.Reach_mm = 5000;
    Server.Request.Position = {45, 44};
    Server.Accept(kDig);
    Server.Request.Position = {45, 43.99};
    ExpectRefused(Server, kDig, ERefusal::OutOfReach);
    Server.Request.Position = {NAN, 48};
    ExpectRefused(Server, kDig, ERefusal::OutOfReach);
}

TEST(Authority, APlayerUndoesOnlyTheirOwnStrokes) {
    FServer Server;
    FClient Client(Server);
    Server.Accept(Hard(kDig), 1);
    Server.Accept(Hard(Raise(48, 48, 8, 70)), 2);
    ASSERT_EQ(Server.Authority.ApplyBrush(Hard(Raise(48, 48, 8, 3))), ERefusal::None);
    ExpectRefused(Server, OnStroke(ESculptKind::UndoStroke, 1), ERefusal::UnknownStroke, 3);
    ExpectRefused(Server, OnStroke(ESculptKind::UndoStroke, 2), ERefusal::UnknownStroke, 1);
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 1), 2);
    Client.CatchUp(Server);
    EXPECT_EQ(PostAt(Client.World, 48, 48), Rough(48, 48) - 497);
    ExpectRefused(Server, OnStroke(ESculptKind::UndoStroke, 1), ERefusal::AlreadyUndone, 2);
    Server.Accept(OnStroke(ESculptKind::RedoStroke, 1), 2);
    Client.CatchUp(Server);
    EXPECT_EQ(PostAt(Client.World, 48, 48), Rough(48, 48) - 427);
    ASSERT_EQ(Server.Authority.RemovePlayer(2), EStatus::Ok);
    ExpectRefused(Server, OnStroke(ESculptKind::UndoStroke, 1), ERefusal::UnknownStroke, 2);
}

TEST(Authority, AStrokeInUseOutlastsManyShortOnes) {
    FServer Server;
    for (uint32_t Stroke = 2; Stroke < 300; ++Stroke) {
        Server.Accept(kDig);
        Server.Accept(InStroke(Stroke, Raise(120, 100, 2, 10)));
    }
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 1));
    EXPECT_EQ(PostAt(Server.World, 48, 48), Rough(48, 48));
    ExpectRefused(Server, OnStroke(ESculptKind::UndoStroke, 2), ERefusal::UnknownStroke);
}

TEST(Authority, AnOpenStrokeThatWasPushedOutIsNotUndoneInPart) {
    FServer Server;
    Server.Accept(kDig);
    for (uint32_t Stroke = 2; Stroke < 300; ++Stroke) {
        Server.Accept(InStroke(Stroke, Raise(120, 100, 2, 10)));
    }
    Server.Accept(kDig);
    ExpectRefused(Server, OnStroke(ESculptKind::UndoStroke, 1), ERefusal::UnknownStroke);
    Server.Accept(OnStroke(ESculptKind::EndStroke, 1));
    Server.Accept(kDig);
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 1));
}

TEST(Authority, AnUndoDoesNotReachEditsFromBeforeTheMatch) {
    FTerrainWorld World = Hills();
    Apply(World, Raise(120, 100, 10, 900));
    const uint64_t AtStart = World.StateHash();
    FServer Server(std::move(World));
    Server.Accept(kDig);
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 1));
    EXPECT_EQ(Server.World.StateHash(), AtStart);
}

TEST(Authority, NobodyCanSendAPatchKind) {
    FServer Server;
    for (int Kind = 4; Kind < 256; ++Kind) {
        FBytes Bytes = Encode(OnStroke(ESculptKind::EndStroke, 1));
        Bytes[1] = static_cast<uint8_t>(Kind);
        ExpectRefused(Server, Bytes, ERefusal::BadKind);
        EXPECT_EQ(Server.Authority.ApplyBrush(OnStroke(ESculptKind(Kind), 1)), ERefusal::BadKind);
    }
}

TEST(Authority, WhateverBytesItAcceptsAClientCanReplay) {
    FServer Server;
    Server.Request.Rules.Limits = {};
    FClient Client(Server);
    FDice Dice(1);
    int Accepted = 0;
    for (int Count = 0; Count < 5000; ++Count) {
        FBytes Bytes = Encode(Dice.Step());
        Bytes.resize(Bytes.size() + (Dice.OneIn(3) ? Dice.Below(16) : 0));
        for (int Flips = 0; Flips < 2; ++Flips) {
            const int At = Dice.Below(Bytes.size());
            Bytes[At] = static_cast<uint8_t>(Dice.Below(256));
        }
        Accepted += Server.Send(Bytes) == ERefusal::None ? 1 : 0;
    }
    EXPECT_GT(Accepted, 200);
    Client.CatchUp(Server);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST(Authority, TheEditedAreaHasACeilingForPlayersOnly) {
    FTerrainWorld World = Hills();
    Apply(World, Raise(16, 16, 4, 100));
    FServer Server(std::move(World), {.MaxEditedTiles = 2});
    Server.Accept(kDig);
    ExpectRefused(Server, Raise(80, 80, 4, 100), ERefusal::AreaFull);
    Server.Accept(kDig);
    Server.Accept(Raise(16, 16, 4, 100));
    EXPECT_EQ(Server.Authority.ApplyBrush(Raise(80, 80, 4, 100)), ERefusal::None);
}

TEST(Authority, TheServersOwnEditsJoinTheLogAndNoRecordIsTooLong) {
    FServer Server(Hills(), {.MaxRecordBytes = 128});
    FClient Client(Server);
    const auto ExpectInStep = [&] {
        Client.CatchUp(Server);
        EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
        EXPECT_EQ(Client.World.Query().Seq(), Server.World.Query().Seq());
    };
    ASSERT_EQ(Server.Authority.ApplyBrush(Raise(90, 70, 60, 9000)), ERefusal::None);
    const FFeatureEdit Edit = Server.Commit(Plate(5, 60, 60, 10, 6, 4000));
    ExpectInStep();
    const uint64_t BeforeUndo = Server.Authority.Seq();
    ASSERT_EQ(Server.Authority.ApplyBrush(OnStroke(ESculptKind::UndoStroke, 1)), ERefusal::None);
    EXPECT_GT(Server.Authority.Seq(), BeforeUndo + 10);
    ExpectInStep();
    for (const auto Direction : {EFeatureEditDirection::Undo, EFeatureEditDirection::Redo}) {
        ASSERT_EQ(Server.Authority.Apply(Edit, Direction), EStatus::Ok);
        ExpectInStep();
    }
    Server.Commit(Plate(5, 100, 60, 10, 6, 1000), EFeatureOpKind::Replace);
    ExpectInStep();
    const uint64_t Last = Server.Authority.Seq();
    EXPECT_EQ(Server.Authority.Apply(Edit, EFeatureEditDirection::Undo), EStatus::Conflict);
    EXPECT_EQ(Server.Authority.Seq(), Last);
    for (const auto& [Seq, Record] : Server.Records) {
        EXPECT_LE(Record.size(), 128U) << Seq;
    }
}

TEST(Authority, RecentRecordsCanBeSentAgainAndOldOnesCannot) {
    FServer Server(Hills(), {.BacklogBytes = 3000});
    FDice Dice(2);
    Server.Play(Dice, 400);
    FBytes Copy(64);
    for (uint64_t Seq = Server.Answer; Seq > Server.Answer - 75; --Seq) {
        const size_t Size = Server.Authority.CopyRecord(Seq, Copy.data(), Copy.size());
        EXPECT_EQ(FBytes(Copy.data(), Copy.data() + Size), Server.Records.at(Seq));
    }
    for (const uint64_t Seq : {uint64_t{0}, uint64_t{5}, Server.Answer + 1, UINT64_MAX}) {
        EXPECT_EQ(Server.Authority.CopyRecord(Seq, Copy.data(), Copy.size()), 0U);
    }
}

TEST(Authority, BadArgumentsAreNamed) {
    FTerrainWorld World = Hills(), Empty;
    FSculptAuthority Authority;
    EXPECT_EQ(FSculptAuthority::Create(Empty, FServer::Keep, nullptr, Authority), EStatus::EmptyObject);
    EXPECT_EQ(FSculptAuthority::Create(World, nullptr, nullptr, Authority), EStatus::InvalidArgument);
    EXPECT_TRUE(LastErrorHas("Sink"));
    EXPECT_EQ(FSculptAuthority::Create(World, FServer::Keep, nullptr, Authority, {.MaxRecordBytes = 9}),
              EStatus::OutOfRange);
    EXPECT_TRUE(LastErrorHas("MaxRecordBytes"));
    EXPECT_EQ(Authority.ApplyBrush(kDig), ERefusal::NoWorld);
    EXPECT_EQ(Authority.Checkpoint().Size(), 0U);
}
