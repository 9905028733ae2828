// One player cannot hurt the rest.
#include "ReplicationSupport.h"

using namespace Replication;

namespace {

FTerrainWorld Plain(uint32_t Cells) {
    FTerrainWorld World;
    EXPECT_EQ(FTerrainWorld::Create(GridOf(Cells, Cells), nullptr, World), EStatus::Ok);
    return World;
}

/// A mark of a millimetre, on the corner of four tiles of its own.
FSculptCommand Mark(int Index, int Strength_mm = 1) {
    const int Column = Index % 100, Row = Index / 100;
    return Raise(Column * 64 + 32, Row * 64 + 32, 0.5, Strength_mm);
}

/// Sends a command again, later, for as long as it is over budget.
ERefusal SendPatiently(FServer& Server, const FSculptCommand& Command, uint64_t Player) {
    ERefusal Refusal = ERefusal::None;
    while ((Refusal = Server.Send(Command, Player)) == ERefusal::OverBudget) {
        Server.Request.NowSeconds += 1;
    }
    return Refusal;
}

} // namespace

TEST(Fairness, PagesThatACommandReadsAreChargedEvenIfItIsRefused) {
    const FPack Pack;
    FServer Server(Pack.Open());
    Server.Request.Rules = {};
    Server.Request.Allow = [](void*, const FSculptCommand*, const FGroundReport*) { return false; };
    int Vetoed = 0;
    while (Server.Send(Raise(256, 256, 1, 0)) == ERefusal::Vetoed) {
        ++Vetoed;
    }
    EXPECT_EQ(Vetoed, 4) << "each reads four pages";
}

TEST(Fairness, AClientReadsNoGroundForAStepThatMovedNothing) {
    const FPack Pack;
    FServer Server(Pack.Open());
    FClient Client(Server, Pack.Open(), {.bReadPages = false});
    Server.Accept(Raise(256, 256, 3, 0));
    Client.CatchUp(Server);
    EXPECT_EQ(Client.Replayer.State(), EState::CaughtUp);
    Server.Accept(Raise(256, 256, 3, 1));
    Client.CatchUp(Server);
    EXPECT_EQ(Client.Replayer.State(), EState::NeedsPages);
}

TEST(Fairness, APlayerSpreadsSlowlyAndCannotStartAfreshByLeaving) {
    FServer Server(Plain(8192));
    Server.Request.Rules = {};
    int Marks = 0;
    for (int Tick = 0; Tick < 6000; ++Tick) {
        Server.Request.NowSeconds = Tick / 100.0;
        while (Server.Send(Mark(Marks), 666) == ERefusal::None) {
            ++Marks;
        }
        ASSERT_EQ(Server.Authority.RemovePlayer(666), EStatus::Ok);
    }
    EXPECT_GT(Marks, 500);
    EXPECT_LT(Marks, 1100) << "in a minute";
    EXPECT_EQ(Server.Send(Raise(8000, 8000, 2, -200), 2), ERefusal::None);
}

TEST(Fairness, APlayerWhoMayNotSpreadStillDigsWhereTheyAre) {
    FServer Server(Plain(8192));
    Server.Request.Rules = {};
    int Marks = 0;
    for (; Server.Send(Mark(Marks)) == ERefusal::None; ++Marks) {
        Server.Request.NowSeconds += 0.01;
    }
    EXPECT_EQ(Server.Send(Mark(Marks - 1, -300)), ERefusal::None);
}

TEST(Fairness, TheEditedAreaFollowsTheGroundAndSurvivesRecovery) {
    const FPack Pack;
    const FSculptAuthorityOptions Options{.MaxEditedTiles = 8};
    FServer Server(Pack.Open(), Options);
    Server.Commit(Plate(1, 400, 200, 40, 40, 9000));
    Server.Accept(Mark(0));
    Server.Accept(InStroke(2, Mark(1)));
    EXPECT_EQ(Server.Send(Mark(2)), ERefusal::AreaFull);
    Server.Accept(Mark(0, -1));
    Server.Accept(Mark(2));
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 2));

    FClient Back(Server, Pack.Open());
    ASSERT_EQ(FSculptAuthority::Resume(Back.Replayer, FServer::Keep, &Server.Records, Server.Authority, Options),
              EStatus::Ok);
    Server.Accept(Mark(3));
    EXPECT_EQ(Server.Send(Mark(4)), ERefusal::AreaFull);
}

TEST(Fairness, AnUndoIsChargedForItsBytesAndAHugeOneIsRefused) {
    FServer Server(Hills(1500, 1500));
    FClient Client(Server, Hills(1500, 1500));
    Server.Request.Rules = {};
    Server.Request.Rules.bAllowUndo = true;
    for (int Index = 0; Index < 23 * 23; ++Index) {
        const FSculptCommand Step = Mark(Index / 23 * 100 + Index % 23);
        ASSERT_EQ(SendPatiently(Server, InStroke(Index < 40 ? 1 : 2, Step), 1), ERefusal::None);
    }
    const uint64_t Before = Server.Authority.Seq();
    EXPECT_EQ(SendPatiently(Server, OnStroke(ESculptKind::UndoStroke, 2), 1), ERefusal::StrokeTooLarge);
    EXPECT_EQ(Server.Authority.Seq(), Before);
    EXPECT_EQ(Server.Send(Mark(0)), ERefusal::OverBudget) << "the refused undo was work too";
    EXPECT_EQ(SendPatiently(Server, OnStroke(ESculptKind::UndoStroke, 1), 1), ERefusal::None);
    EXPECT_EQ(Server.Send(OnStroke(ESculptKind::RedoStroke, 1)), ERefusal::OverBudget);
    Client.CatchUp(Server);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST(Fairness, OnePlayerCannotPushOutAnothersUndoHistory) {
    FTerrainWorld World;
    ASSERT_EQ(FTerrainWorld::Create(GridOf(512, 512), nullptr, {.HistoryBytes = 8 << 20}, World), EStatus::Ok);
    FServer Server(std::move(World));
    Server.Accept(Raise(500, 500, 3, 700), 2);
    FDice Dice(4);
    for (uint32_t Stroke = 1; Stroke <= 250; ++Stroke) {
        const FSculptCommand Step = Raise(100 + Dice.Below(300), 100 + Dice.Below(300), 100, 9000);
        Server.Accept(InStroke(Stroke, With(Step, &FSculptCommand::Brush, EBrushKind::Noise)), 666);
    }
    EXPECT_EQ(Server.Send(OnStroke(ESculptKind::UndoStroke, 1), 666), ERefusal::UnknownStroke);
    EXPECT_EQ(Server.Send(OnStroke(ESculptKind::UndoStroke, 1), 2), ERefusal::None);
}

// Each player digs a new tile every 20 seconds for a week, which covers the map several times.
TEST(Fairness, DISABLED_HonestPlayersMeetNoWallInAWeek) {
    FServer Server(Plain(16'384));
    Server.Request.Rules = {};
    FDice Dice(5);
    for (int Second = 0; Second < 7 * 86'400; Second += 20) {
        Server.Request.NowSeconds = Second;
        for (uint64_t Player = 0; Player < 64; ++Player) {
            const FSculptCommand Dig = Raise(Dice.Below(16'384), Dice.Below(16'384), 3, -200);
            ASSERT_EQ(Server.Send(InStroke(Second + 1, Dig), Player), ERefusal::None) << Second;
        }
        Server.Records.clear();
    }
}
