#include "ReplicationSupport.h"

#include <deque>

using namespace Replication;

namespace {

struct FPredicting : FClient {
    FTerrainWorld Predicted;

    explicit FPredicting(const FServer& Server, FTerrainWorld Ground = Hills(),
                         const FSculptReplayerOptions& Options = {})
        : FClient(Server, std::move(Ground), Options) {
        EXPECT_EQ(Replayer.PredictedWorld(Predicted), EStatus::Ok);
    }

    uint64_t Predict(const FSculptCommand& Step) {
        const FSculptLimits Limits = WideLimits();
        uint64_t Ticket = 0;
        EXPECT_EQ(Replayer.Predict(Step, &Limits, Ticket), ERefusal::None);
        return Ticket;
    }

    void Settle(uint64_t Ticket, uint64_t Seq) { EXPECT_EQ(Replayer.Settle(Ticket, Seq), EStatus::Ok); }
};

const FSculptCommand kDig = InStroke(9, Raise(64, 64, 8, -500));

/// Own steps, refusals, other players, undo, features and streaming, all at once, with a mirror on the prediction.
void PlayWithCorrections(uint32_t Seed, FServer& Server, FPredicting& Client, bool bStreams) {
    FDice Dice(Seed);
    const FTerrainGrid Grid = Server.World.Query().Grid();
    const auto AnyStep = [&] {
        FSculptCommand Step = Dice.Step(int(Grid.CellsX), int(Grid.CellsY));
        // Half of them crowd round the corner of four pages.
        if (bStreams && Dice.OneIn(2)) {
            Step.CentreX_mm = 236'000 + Step.CentreX_mm % 40'000;
            Step.CentreY_mm = 236'000 + Step.CentreY_mm % 40'000;
        }
        return Step;
    };
    std::deque<std::pair<uint64_t, FSculptCommand>> Sent;
    std::deque<std::pair<uint64_t, uint64_t>> Answers;
    std::vector<FFeatureEdit> Edits;
    const auto Serve = [&] {
        Answers.emplace_back(Sent[0].first, Dice.OneIn(4) ? 0 : Server.Accept(Sent[0].second));
        Sent.pop_front();
    };
    FJournalMirror Mirror;
    for (uint32_t Round = 1; Round <= 250; ++Round) {
        const FSculptCommand Step = InStroke(Round, AnyStep());
        const int Choice = Dice.Below(9);
        if (Choice < 2) {
            Sent.emplace_back(Client.Predict(Step), Step);
        } else if (Choice == 2 && !Sent.empty()) {
            Serve();
        } else if (Choice == 3 && !Answers.empty()) {
            Client.Settle(Answers[0].first, Answers[0].second);
            Answers.pop_front();
        } else if (Choice == 4) {
            Server.Accept(Step, 2);
            Server.Send(OnStroke(ESculptKind::UndoStroke, Round - Dice.Below(9)), 2);
        } else if (Choice == 5 && !Edits.empty() && Dice.OneIn(2)) {
            ASSERT_EQ(Server.Authority.Apply(Edits.back(), EFeatureEditDirection::Undo), EStatus::Ok);
            Edits.pop_back();
        } else if (Choice == 5) {
            Edits.push_back(Server.Commit(Plate(Round, Step.CentreX_mm / 1e3, Step.CentreY_mm / 1e3, 6, 4, 9000)));
        } else if (Choice == 6 && bStreams) {
            const FWorldXY Eye{Step.CentreX_mm / 1e3, Step.CentreY_mm / 1e3};
            Client.Hear(Server);
            ASSERT_EQ(Client.World.Stream(&Eye, Dice.Below(2), {.FinestReachCells = 20}), EStatus::Ok);
        } else {
            Client.CatchUp(Server, Client.Replayer.Seq() + Dice.Below(8));
        }
        ASSERT_TRUE(Mirror.Follows(Client.Predicted.Query())) << "round " << Round << ", choice " << Choice;
    }
    while (!Sent.empty()) {
        Serve();
    }
    for (const auto& [Ticket, Seq] : Answers) {
        Client.Settle(Ticket, Seq);
    }
    Client.CatchUp(Server);
    EXPECT_TRUE(Mirror.Follows(Client.Predicted.Query()));
    EXPECT_EQ(Mirror.Resets, 1);
    EXPECT_EQ(Client.Predicted.StateHash(), Server.World.StateHash());
    EXPECT_EQ(AllPosts(Client.Predicted), AllPosts(Client.World));
}

TEST(Prediction, KeepsUpWithTheRecordsWhileAStepIsPending) {
    FServer Server;
    FPredicting Client(Server);
    Client.Predict(kDig);
    for (int Step = 0; Step < 3; ++Step) {
        const uint64_t Seq = Server.Accept(Raise(20, 20, 5, 100));
        Client.CatchUp(Server);
        EXPECT_EQ(Client.Predicted.Query().Seq(), Seq);
    }
}

} // namespace

TEST(Prediction, FindsTheConfirmedFeatures) {
    FServer Server;
    FPredicting Client(Server);
    const FFeatureOp Op{EFeatureOpKind::Insert, Plate(7, 30, 30, 4, 4, 1234)};
    FFeatureEdit Edit;
    ASSERT_EQ(Server.Authority.Commit(&Op, 1, Edit), EStatus::Ok);
    Client.CatchUp(Server);
    FFeature Found;
    ASSERT_TRUE(Client.Predicted.FindFeature(7, Found));
    EXPECT_EQ(Found.Height_mm, 1234);
}

TEST(Prediction, AStepShowsAtOnceOnThePredictedGroundAlone) {
    const FServer Server;
    FPredicting Client(Server);
    EXPECT_EQ(EntriesOf(Client.Predicted, [&] { Client.Predict(kDig); }).size(), 1U);
    EXPECT_EQ(PostAt(Client.Predicted, 64, 64), Rough(64, 64) - 500);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
    EXPECT_EQ(Client.Predicted.ApplyBrush(kDig), ERefusal::ReadOnly);
}

TEST(Prediction, AConfirmedStepCausesNoFlickerWhicheverComesFirst) {
    for (const bool bAnswerFirst : {false, true}) {
        FServer Server;
        FPredicting Client(Server);
        const FSculptCommand Steps[] = {kDig, kDig, Brush(EBrushKind::Smooth, 60, 64, 9, 300), Paint(64, 60, 5, 2, 90)};
        std::deque<uint64_t> Tickets;
        for (const FSculptCommand& Step : Steps) {
            Tickets.push_back(Client.Predict(Step));
        }
        const uint64_t Shown = Client.Predicted.StateHash();
        auto Listener = [&](const FGroundNotice&) { EXPECT_EQ(Client.Predicted.StateHash(), Shown); };
        Client.Predicted.AddListener(&Listener);
        FGroundCursor Cursor = CursorAtEnd(Client.Predicted.Query());
        for (const FSculptCommand& Step : Steps) {
            const uint64_t Seq = Server.Accept(Step);
            Client.CatchUp(Server, bAnswerFirst ? 0 : Seq);
            Client.Settle(Tickets[0], Seq);
            Client.CatchUp(Server);
            Tickets.pop_front();
        }
        EXPECT_EQ(ReadAll(Client.Predicted.Query(), Cursor).size(), 0U);
        EXPECT_EQ(Shown, Server.World.StateHash());
    }
}

TEST(Prediction, ARefusedStepIsTakenBackAndJournalled) {
    const FServer Server;
    FPredicting Client(Server);
    const uint64_t Ticket = Client.Predict(kDig);
    const auto Entries = EntriesOf(Client.Predicted, [&] { Client.Settle(Ticket, 0); });
    ASSERT_EQ(Entries.size(), 1U);
    EXPECT_EQ(Corners(Entries[0].EditTiles), (FCorners{1, 1, 2, 2}));
    EXPECT_EQ(Client.Predicted.StateHash(), Server.World.StateHash());
}

TEST(Prediction, AStepThatTheServerPutFirstGoesBeneathThePendingOne) {
    FServer Server;
    FPredicting Client(Server);
    const uint64_t Ticket = Client.Predict(kDig);
    Server.Accept(Hard(Brush(EBrushKind::Flatten, 64, 64, 10, 100'000)), 2);
    Client.CatchUp(Server);
    EXPECT_EQ(PostAt(Client.World, 64, 64), 0);
    EXPECT_EQ(PostAt(Client.Predicted, 64, 64), -500);
    Client.Settle(Ticket, Server.Accept(kDig));
    Client.CatchUp(Server);
    EXPECT_EQ(Client.Predicted.StateHash(), Server.World.StateHash());
}

TEST(Prediction, AJoinKeepsOnlyTheStepsThatItDoesNotInclude) {
    FServer Server;
    FPredicting Client(Server);
    const uint64_t Ticket = Client.Predict(kDig);
    Client.Predict(kDig);
    Client.Settle(Ticket, Server.Accept(kDig));
    FGroundCursor Cursor = CursorAtEnd(Client.Predicted.Query());
    ASSERT_EQ(Client.Join(Server), EStatus::Ok);
    EXPECT_TRUE(Client.Predicted.Query().ChangesSince(Cursor, nullptr, 0).bReset);
    EXPECT_EQ(PostAt(Client.Predicted, 64, 64), Rough(64, 64) - 1000);
}

TEST(Prediction, AnIdleFramePublishesNothing) {
    FServer Server;
    Server.Accept(kDig);
    FPredicting Client(Server);
    EXPECT_EQ(Client.Predicted.Query().Seq(), Server.Answer);
    Client.Predict(kDig);
    const FRevision Before = Client.Predicted.Query().Revision();
    Client.CatchUp(Server);
    EXPECT_EQ(Client.Predicted.Query().Revision(), Before);
}

TEST(Prediction, OnlyABoundedNumberOfAllowedBrushStepsMayWait) {
    const FServer Server;
    FPredicting Client(Server);
    const FSculptLimits Limits;
    uint64_t Ticket = 0;
    EXPECT_EQ(Client.Replayer.Predict(Raise(9, 9, 99, 1), &Limits, Ticket), ERefusal::RadiusTooLarge);
    EXPECT_EQ(Client.Replayer.Predict(OnStroke(ESculptKind::UndoStroke, 1), &Limits, Ticket), ERefusal::BadKind);
    for (size_t Count = 0; Count < kMaxPredictedSteps; ++Count) {
        Client.Predict(kDig);
    }
    EXPECT_EQ(Client.Replayer.Predict(kDig, &Limits, Ticket), ERefusal::TooManyPending);
}

TEST(Prediction, ItReadsNoPageWhenTheHostHasSaidNotTo) {
    const FPack Pack;
    const FServer Server(Pack.Open());
    FPredicting Client(Server, Pack.Open(), {.bReadPages = false});
    uint64_t Ticket = 0;
    EXPECT_EQ(Client.Replayer.Predict(kDig, nullptr, Ticket), ERefusal::PageUnreadable);
    const FWorldXY Eye{64, 64};
    ASSERT_EQ(Client.World.Stream(&Eye, 1), EStatus::Ok);
    Client.Predict(kDig);
    EXPECT_EQ(PostAt(Client.Predicted, 64, 64), Rough(64, 64) - 500);
}

TEST(Prediction, TheJournalCoversEveryCorrection) {
    for (uint32_t Seed = 1; Seed <= 3; ++Seed) {
        FServer Server;
        FPredicting Client(Server);
        PlayWithCorrections(Seed, Server, Client, false);
    }
}

TEST(Prediction, TheJournalCoversEveryCorrectionOnStreamedGround) {
    const FPack Pack;
    for (uint32_t Seed = 1; Seed <= 3; ++Seed) {
        FServer Server(Pack.Open());
        FPredicting Client(Server, Pack.Open());
        PlayWithCorrections(Seed, Server, Client, true);
    }
}
