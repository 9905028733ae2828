#include "ReplicationSupport.h"

#include <algorithm>

using namespace Replication;
using FGaps = std::vector<std::pair<uint64_t, uint64_t>>;

TEST(Replayer, OrderRepeatsAndBatchingDoNotChangeTheGround) {
    FServer Server;
    FClient Client(Server);
    FDice Dice(1);
    for (uint32_t Stroke = 1; Stroke <= 30; ++Stroke) {
        for (int Count = 0; Count < 8; ++Count) {
            Server.Accept(InStroke(Stroke, Dice.Step()));
        }
        Server.Accept(OnStroke(Stroke % 3 == 0 ? ESculptKind::UndoStroke : ESculptKind::EndStroke, Stroke));
        if (Stroke % 5 == 0) {
            Server.Commit(Plate(Stroke, Stroke * 6, 70, 9, 5, 8000));
            Server.Authority.RecordHash();
        }
    }
    FJournalMirror Mirror;
    while (Client.Replayer.Seq() < Server.Authority.Seq()) {
        for (int Count = 0; Count < 40; ++Count) {
            Client.Receive(Server.Records.at(1 + Dice.Below(Server.Records.size())));
        }
        ASSERT_EQ(Client.Replayer.Apply(1 + Dice.Below(40)), EStatus::Ok) << LastTerrainError();
        ASSERT_TRUE(Mirror.Follows(Client.World.Query()));
    }
    EXPECT_EQ(Mirror.Resets, 1);
    EXPECT_EQ(Client.Replayer.State(), EState::CaughtUp);
    EXPECT_EQ(AllPosts(Client.World), AllPosts(Server.World));
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST(Replayer, ItSaysWhatIsMissing) {
    FServer Server;
    FClient Client(Server);
    FDice Dice(2);
    Server.Play(Dice, 10);
    for (const int Seq : {1, 2, 5, 6, 9}) {
        Client.Receive(Server.Records.at(Seq));
    }
    EXPECT_EQ(Client.Replayer.State(), EState::Ready);
    ASSERT_EQ(Client.Replayer.Apply(), EStatus::Ok);
    EXPECT_EQ(Client.Replayer.Seq(), 2U);
    EXPECT_EQ(Client.Replayer.State(), EState::NeedsRecords);
    EXPECT_EQ(Client.Missing(), (FGaps{{3, 4}, {7, 8}}));
}

TEST(Replayer, AFullBufferDropsTheFurthestRecordsAndListsThem) {
    FServer Server;
    FClient Client(Server, Hills(), {.BufferBytes = 1000});
    FDice Dice(3);
    Server.Play(Dice, 100);
    Client.CatchUp(Server);
    EXPECT_GT(Client.Replayer.Seq(), 5U);
    EXPECT_LT(Client.Replayer.Seq(), 15U);
    EXPECT_EQ(Client.Missing(), (FGaps{{Client.Replayer.Seq() + 1, Server.Answer}}));
    for (int Round = 0; Round < 20; ++Round) {
        Client.CatchUp(Server);
    }
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST(Replayer, AWildPositionMakesABoundedGapThatAJoinForgets) {
    FServer Server;
    FClient Client(Server);
    FBytes Wild = Server.Records[Server.Accept(Raise(9, 9, 3, 100))];
    std::fill_n(Wild.begin(), 6, 0xFF);
    Client.Receive(Wild);
    EXPECT_EQ(Client.Missing(), (FGaps{{1, 65'536}}));
    ASSERT_EQ(Client.Join(Server), EStatus::Ok);
    EXPECT_EQ(Client.Replayer.State(), EState::CaughtUp);
}

TEST(Replayer, ItStopsAtAWorkBudget) {
    FServer Server;
    FClient Client(Server);
    for (int Count = 0; Count < 10; ++Count) {
        ASSERT_EQ(Server.Authority.ApplyBrush(Hard(Raise(64, 64, 8, 10))), ERefusal::None);
    }
    Client.Hear(Server);
    ASSERT_EQ(Client.Replayer.Apply(12), EStatus::Ok);
    EXPECT_EQ(PostAt(Client.World, 64, 64), Rough(64, 64) + 30) << "four tiles a step";
    EXPECT_EQ(Client.Replayer.State(), EState::Ready);
}

TEST(Replayer, ItNamesThePagesThatItNeedsAndReadsNone) {
    const FPack Pack;
    FServer Server(Hills(600, 300));
    FClient Client(Server, Pack.Open(), {.bReadPages = false});
    Server.Accept(Raise(100, 100, 8, 500));
    Server.Commit(Plate(1, 400, 100, 9, 5, 8000));
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 1));
    Server.Authority.RecordHash();
    for (const int32_t PageX : {0, 1, 0}) {
        Client.CatchUp(Server);
        ASSERT_EQ(Client.Replayer.State(), EState::NeedsPages);
        FGroundPageRequest Request;
        ASSERT_EQ(Client.Replayer.NeededOverlays(&Request, 1), 1U);
        EXPECT_EQ(Request.Page.X, PageX);
        ASSERT_EQ(Client.World.SetInterest(nullptr, 0, {.BudgetBytes = 0}), EStatus::Ok);
        FGroundOverlay Overlay;
        ASSERT_EQ(Client.World.Query().ReadOverlay(Request, Overlay), EStatus::Ok);
        ASSERT_EQ(Client.World.Land(&Overlay, 1), EStatus::Ok);
    }
    Client.CatchUp(Server);
    EXPECT_EQ(Client.Replayer.State(), EState::CaughtUp);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST(Replayer, APageThatCannotBeReadIsTriedAgainAndIsNoDivergence) {
    const FPack Pack;
    struct FArchive {
        FBytes Bytes;
        bool bFails = false;
    } Archive{ReadFile(Pack.Scratch / "pack")};
    const auto Read = [](void* Context, uint64_t Offset, uint8_t* Out, size_t Size) {
        const FArchive& From = *static_cast<FArchive*>(Context);
        std::copy_n(From.Bytes.data() + Offset, Size, Out);
        return !From.bFails;
    };
    FTerrainWorld Streamed;
    ASSERT_EQ(OpenPackedWorld(Read, &Archive, Archive.Bytes.size(), Streamed), EStatus::Ok);
    FServer Server(Hills(600, 300));
    FClient Client(Server, std::move(Streamed));
    Server.Accept(Raise(100, 100, 8, 500));
    Client.CatchUp(Server);
    Server.Accept(Raise(100, 100, 8, 500));
    const uint64_t BeforeTheRead = Server.World.StateHash();
    Server.Accept(Raise(400, 100, 8, 500));
    Client.Hear(Server);
    Archive.bFails = true;
    EXPECT_EQ(Client.Replayer.Apply(), EStatus::Io);
    EXPECT_EQ(Client.World.StateHash(), BeforeTheRead);
    Archive.bFails = false;
    EXPECT_EQ(Client.Replayer.Apply(), EStatus::Ok);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST(Replayer, AnEntrysSeqNamesTheSamePositionOnEveryMachine) {
    FServer Server;
    FClient Eager(Server), Batching(Server);
    FGroundCursor Cursors[] = {CursorAtEnd(Server.World.Query()), CursorAtEnd(Eager.World.Query()),
                               CursorAtEnd(Batching.World.Query())};
    std::map<uint64_t, uint64_t> HashAt;
    const auto Note = [&] {
        HashAt[Server.World.Query().Seq()] = Server.World.StateHash();
        Eager.CatchUp(Server);
    };
    for (int Count = 1; Count <= 40; ++Count) {
        Server.Accept(InStroke(Count, Raise(Count * 4, 70, 6, 300)));
        Note();
        Server.Accept(OnStroke(Count % 9 == 0 ? ESculptKind::UndoStroke : ESculptKind::EndStroke, Count));
        Note();
        if (Count % 15 == 0) {
            const FFeatureEdit Edit = Server.Commit(Plate(Count, Count, 30, 5, 5, 100));
            Note();
            Server.Authority.Apply(Edit, EFeatureEditDirection::Undo);
            Note();
        }
    }
    const auto Keys = [](const std::vector<FGroundChange>& Entries) {
        std::vector<std::tuple<uint64_t, int, int, FCorners>> Out;
        Out.reserve(Entries.size());
        for (const FGroundChange& Entry : Entries) {
            Out.emplace_back(Entry.Seq, int(Entry.Cause), int(Entry.What), Corners(Entry.EditTiles));
        }
        return Out;
    };
    const auto OnServer = Keys(ReadAll(Server.World.Query(), Cursors[0]));
    EXPECT_EQ(Keys(ReadAll(Eager.World.Query(), Cursors[1])), OnServer);

    auto Listener = [&](const FGroundNotice&) {
        EXPECT_EQ(Batching.World.StateHash(), HashAt[Batching.World.Query().Seq()]);
    };
    Batching.World.AddListener(&Listener);
    Batching.CatchUp(Server);
    const auto Batched = ReadAll(Batching.World.Query(), Cursors[2]);
    EXPECT_LT(Batched.size(), OnServer.size());
    EXPECT_EQ(Batched.back().Seq, std::get<0>(OnServer.back()));
}

TEST(Replayer, DistantEditsDoNotShareARange) {
    FServer Server;
    FClient Client(Server);
    Server.Accept(Raise(16, 16, 4, 100));
    Server.Accept(Raise(176, 112, 4, 100));
    const auto Entries = EntriesOf(Client.World, [&] { Client.CatchUp(Server); });
    ASSERT_EQ(Entries.size(), 2U);
    EXPECT_EQ(Corners(Entries[1].EditTiles), (FCorners{5, 3, 5, 3}));
}

TEST(Replayer, DivergenceIsReportedAtANamedSeqAndMendedByJoining) {
    FServer Server;
    FClient Client(Server);
    FDice Dice(4);
    Server.Play(Dice, 20);
    Client.CatchUp(Server);
    Client.Receive(Tampered(Server.Records[Server.Accept(Raise(9, 9, 3, 100))]));
    ASSERT_EQ(Client.Replayer.Apply(), EStatus::Ok);
    const uint64_t Check = Server.Authority.RecordHash();
    Server.Play(Dice, 5);
    Client.Hear(Server);
    for (int Twice = 0; Twice < 2; ++Twice) {
        EXPECT_EQ(Client.Replayer.Apply(), EStatus::Diverged);
        EXPECT_TRUE(LastErrorHas("record " + std::to_string(Check)));
    }
    EXPECT_EQ(Client.Replayer.State(), EState::Diverged);
    ASSERT_EQ(Client.Join(Server), EStatus::Ok);
    Server.Play(Dice, 5);
    Server.Authority.RecordHash();
    Client.CatchUp(Server);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST(Replayer, ADamagedRecordNeverGoesUnnoticed) {
    FServer Server(Hills(70, 70), {.MaxRecordBytes = 200});
    const FSculptCheckpoint Start = Server.Authority.Checkpoint();
    Server.Accept(Raise(30, 30, 6, 700));
    Server.Accept(Paint(30, 30, 4, 3));
    Server.Accept(SetClass(30, 30, 4, 3));
    Server.Commit(Plate(1, 50, 50, 5, 5, 100));
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 1));
    Server.Accept(OnStroke(ESculptKind::RedoStroke, 1));
    Server.Authority.RecordHash();
    FClient Client(Hills(70, 70));
    FDice Dice(5);
    int Noticed = 0;
    for (int Round = 0; Round < 2000; ++Round) {
        ASSERT_EQ(Client.Replayer.Join(Start.Data(), Start.Size()), EStatus::Ok);
        Client.Hear(Server);
        FBytes Record = Server.Records.at(1 + Dice.Below(Server.Records.size()));
        const int At = 6 + Dice.Below(Record.size() - 6);
        Record[At] ^= static_cast<uint8_t>(1 + Dice.Below(255));
        Record.resize(Dice.OneIn(8) ? At + 2 : Record.size());
        const bool bTaken = Client.Replayer.Receive(Record.data(), Record.size()) == EStatus::Ok;
        const EStatus Status = Client.Replayer.Apply();
        if (!bTaken || Client.Replayer.State() == EState::NeedsJoin) {
            ++Noticed;
        } else if (Status == EStatus::Ok) {
            ASSERT_EQ(Client.World.StateHash(), Server.World.StateHash());
        } else {
            ASSERT_EQ(Status, EStatus::Diverged);
            ASSERT_FALSE(LastErrorHas("panic"));
            ++Noticed;
        }
    }
    EXPECT_GT(Noticed, 1000);
    EXPECT_EQ(Client.Replayer.Receive(Start.Data(), 7), EStatus::Corrupt);
}

TEST(LateJoin, JoiningMidStrokeAtEdit50Of100GivesTheSameHash) {
    FServer Server;
    Server.Request.Rules.Limits.MaxDig_mm = 300;
    FDice Dice(6);
    Server.Play(Dice, 50);
    const FSculptCheckpoint Checkpoint = Server.Authority.Checkpoint();
    Server.Play(Dice, 50);
    FClient Client;
    Client.CatchUp(Server);
    std::vector<FBytes> Pieces = PiecesOf(Checkpoint, 300);
    ASSERT_GT(Pieces.size(), 10U);
    std::shuffle(Pieces.begin(), Pieces.end(), Dice.Engine);
    for (const FBytes& Piece : Pieces) {
        EXPECT_LE(Piece.size(), 300U);
        EXPECT_EQ(Client.Replayer.State(), EState::NeedsJoin);
        ASSERT_EQ(Client.Replayer.ReceivePiece(Piece.data(), Piece.size()), EStatus::Ok) << LastTerrainError();
        ASSERT_EQ(Client.Replayer.ReceivePiece(Pieces[0].data(), Pieces[0].size()), EStatus::Ok);
    }
    EXPECT_EQ(Client.Replayer.Seq(), Checkpoint.Seq());
    ASSERT_EQ(Client.Replayer.Apply(), EStatus::Ok);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());

    for (const FBytes& Stray : Pieces) {
        ASSERT_EQ(Client.Replayer.ReceivePiece(Stray.data(), Stray.size()), EStatus::Ok);
    }
    EXPECT_EQ(Client.Replayer.Seq(), Server.Answer) << "repeats do not take it back in time";
    Server.Accept(OnStroke(ESculptKind::UndoStroke, 1));
    Client.CatchUp(Server);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash()) << "it never saw half of that stroke";
}

TEST(LateJoin, ADamagedPieceIsRefusedAndTheGoodOnesStillJoin) {
    FServer Server;
    Server.Accept(Raise(30, 30, 9, 700));
    FClient Client;
    for (const FBytes& Piece : PiecesOf(Server.Authority.Checkpoint(), 48)) {
        for (size_t At = 0; At < Piece.size(); ++At) {
            FBytes Damaged = Piece;
            Damaged[At] ^= 0x40U;
            ASSERT_EQ(Client.Replayer.ReceivePiece(Damaged.data(), Damaged.size()), EStatus::Corrupt);
            ASSERT_EQ(Client.Replayer.ReceivePiece(Piece.data(), At), EStatus::Corrupt);
        }
        ASSERT_EQ(Client.Replayer.ReceivePiece(Piece.data(), Piece.size()), EStatus::Ok);
    }
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
    EXPECT_EQ(Server.Authority.Checkpoint().PieceCount(47), 0U);
}

TEST(LateJoin, ItsSizeFollowsTheEditedAreaAndNotTheLengthOfTheGame) {
    FServer Server;
    FDice Dice(7);
    const auto SizeAfter = [&](int Steps) {
        for (int Count = 0; Count < Steps; ++Count) {
            Server.Accept(Dice.Step(60, 60));
        }
        return Server.Authority.Checkpoint().Size();
    };
    EXPECT_LT(SizeAfter(0), 200U);
    const size_t Early = SizeAfter(1000);
    EXPECT_LT(SizeAfter(20'000), 2 * Early);
}

TEST(LateJoin, AClientWithOtherAssetsIsToldWhichBeforeAnythingApplies) {
    FServer Server;
    const uint64_t Mask = RegisterMask(Server.World);
    Server.Accept(With(Raise(30, 30, 9, 700), &FSculptCommand::Mask, Mask));
    const auto ExpectRefused = [&](FClient& Client, EStatus Why, const std::string& Text) {
        Client.CatchUp(Server);
        EXPECT_EQ(Client.Join(Server), Why);
        EXPECT_TRUE(LastErrorHas(Text));
        EXPECT_EQ(Client.Replayer.Apply(), EStatus::Ok);
        EXPECT_EQ(Client.Replayer.State(), EState::NeedsJoin);
        EXPECT_EQ(Client.World.Query().Revision(), 0U);
    };
    FClient Flat(MakeWorld(GridOf(200, 150))), Small(Hills(100, 150)), Maskless;
    RegisterMask(Flat.World);
    RegisterMask(Small.World);
    ExpectRefused(Flat, EStatus::OtherBase, "base");
    ExpectRefused(Small, EStatus::OtherBase, "100");
    ExpectRefused(Maskless, EStatus::MissingMask, (std::ostringstream() << std::hex << Mask).str());

    RegisterMask(Maskless.World);
    const FSculptCheckpoint Checkpoint = Server.Authority.Checkpoint();
    FBytes Newer(Checkpoint.Data(), Checkpoint.Data() + Checkpoint.Size());
    ++Newer[8];
    EXPECT_EQ(Maskless.Replayer.Join(Newer.data(), Newer.size()), EStatus::Unsupported);
    EXPECT_TRUE(LastErrorHas("format 3"));
    EXPECT_EQ(Maskless.Join(Server), EStatus::Ok);
}

TEST(LateJoin, ARecordOfAnotherVersionIsNamed) {
    FServer Server;
    FClient Client(Server);
    FBytes Record = Server.Records[Server.Authority.RecordHash()];
    ++Record[8];
    Client.Receive(Record);
    EXPECT_EQ(Client.Replayer.Apply(), EStatus::Diverged);
    EXPECT_TRUE(LastErrorHas("version " + std::to_string(kSculptCommandVersion + 1)));
}

TEST(LateJoin, AMaskAddedMidGameIsNamedAndReplayGoesOnOnceItIsThere) {
    FServer Server;
    FClient Client(Server);
    const uint64_t Mask = RegisterMask(Server.World);
    Server.Accept(With(Raise(30, 30, 9, 700), &FSculptCommand::Mask, Mask));
    Client.Hear(Server);
    EXPECT_EQ(Client.Replayer.Apply(), EStatus::MissingMask);
    EXPECT_TRUE(LastErrorHas((std::ostringstream() << std::hex << Mask).str()));
    RegisterMask(Client.World);
    EXPECT_EQ(Client.Replayer.Apply(), EStatus::Ok);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}
