// A server that comes back: its clients, its record file and its checkpoints.
#include "ReplicationSupport.h"

#if defined(__linux__)
#include <csignal>
#include <sys/resource.h>
#endif

using namespace Replication;

namespace {

void WriteFile(const std::string& Path, const FBytes& Bytes) {
    std::ofstream(Path, std::ios::binary).write(reinterpret_cast<const char*>(Bytes.data()), long(Bytes.size()));
}

struct Restart : testing::Test {
    FScratch Scratch;
    std::string CheckpointPath = Scratch / "checkpoint", RecordsPath = Scratch / "records";
    FServer Server;
    FDice Dice{1};

    void SaveCheckpoint() const { ASSERT_EQ(Server.Authority.Checkpoint().Save(CheckpointPath.c_str()), EStatus::Ok); }

    /// The server dies, and resumes from the saved checkpoint and, if asked, the record file.
    void ComeBack(bool bReplays) {
        FClient Back;
        ASSERT_EQ(Back.Replayer.Join(CheckpointPath.c_str()), EStatus::Ok);
        if (bReplays) {
            ASSERT_EQ(Back.Replayer.ReplayFile(RecordsPath.c_str()), EStatus::Ok) << LastTerrainError();
        }
        Server.Records.clear();
        ASSERT_EQ(FSculptAuthority::Resume(Back.Replayer, FServer::Keep, &Server.Records, Server.Authority),
                  EStatus::Ok);
        Server.World = std::move(Back.World);
    }

    /// The server starts a new log on this ground.
    void StartOn(FTerrainWorld Ground) {
        Server.Records.clear();
        Server.World = std::move(Ground);
        ASSERT_EQ(FSculptAuthority::Create(Server.World, FServer::Keep, &Server.Records, Server.Authority),
                  EStatus::Ok);
    }

    void AppendAll() const {
        FSculptRecordFile File;
        ASSERT_EQ(FSculptRecordFile::Open(RecordsPath.c_str(), File), EStatus::Ok) << LastTerrainError();
        for (const auto& [Seq, Record] : Server.Records) {
            ASSERT_EQ(File.Append(Record.data(), Record.size()), EStatus::Ok) << LastTerrainError();
        }
    }

    testing::AssertionResult Recovers() const {
        FClient Back;
        if (Back.Replayer.Join(CheckpointPath.c_str()) != EStatus::Ok ||
            Back.Replayer.ReplayFile(RecordsPath.c_str()) != EStatus::Ok) {
            return testing::AssertionFailure() << LastTerrainError();
        }
        return testing::AssertionResult(Back.World.StateHash() == Server.World.StateHash()) << "on other ground";
    }

    static void Give(FClient& Client, const std::vector<FBytes>& Pieces, size_t First, size_t End) {
        for (size_t Index = First; Index < End; ++Index) {
            EXPECT_EQ(Client.Replayer.ReceivePiece(Pieces[Index].data(), Pieces[Index].size()), EStatus::Ok);
        }
    }
};

} // namespace

TEST_F(Restart, AClientThatIsAheadAsksToJoinAtTheFirstRecordThatItHears) {
    SaveCheckpoint();
    FClient Client(Server);
    Server.Play(Dice, 40);
    Client.CatchUp(Server);
    const std::map<uint64_t, FBytes> Old = Server.Records;
    ComeBack(false);
    Server.Play(Dice, 5);
    Client.Receive(Server.Records[4]);
    EXPECT_EQ(Client.Replayer.State(), EState::NeedsJoin);

    const std::vector<FBytes> Pieces = PiecesOf(Server.Authority.Checkpoint(), 300);
    Give(Client, Pieces, 0, Pieces.size());
    for (const auto& [Seq, Late] : Old) {
        Client.Receive(Late);
    }
    Server.Play(Dice, 50);
    Client.CatchUp(Server);
    EXPECT_EQ(Client.Replayer.State(), EState::CaughtUp);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST_F(Restart, AClientThatIsBehindANewLogLearnsItFromAHashRecord) {
    FClient Client(Server);
    FTerrainWorld Other = Hills();
    ASSERT_EQ(Other.SetRecordSeq(500), EStatus::Ok);
    StartOn(std::move(Other));
    Server.Play(Dice, 3);
    Client.Receive(Server.Records[503]);
    EXPECT_EQ(Client.Replayer.State(), EState::NeedsRecords);
    Client.Receive(Server.Records[Server.Authority.RecordHash()]);
    EXPECT_EQ(Client.Replayer.State(), EState::NeedsJoin);
}

TEST_F(Restart, AServerThatLostNothingIsFollowedWithNoJoin) {
    SaveCheckpoint();
    FClient Client(Server);
    Server.Play(Dice, 10);
    Client.CatchUp(Server);
    AppendAll();
    ComeBack(true);
    const uint64_t First = Server.Authority.Seq() + 1;
    Server.Request.Rules.Limits.MaxDig_mm = 10;
    Server.Play(Dice, 10);
    Client.Receive(Server.Records[First + 2]);
    EXPECT_EQ(Client.Missing(), (std::vector<std::pair<uint64_t, uint64_t>>{{First, First + 1}}));
    Client.CatchUp(Server);
    EXPECT_EQ(Client.Replayer.State(), EState::CaughtUp);
    EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
}

TEST_F(Restart, ANewCheckpointGetsInHalfWayThroughAnOlderJoin) {
    for (const bool bJoinInSteps : {false, true}) {
        Server.Play(Dice, 30);
        const std::vector<FBytes> Old = PiecesOf(Server.Authority.Checkpoint(), 300);
        FClient Client(Hills(), {.bJoinInSteps = bJoinInSteps});
        Give(Client, Old, 0, bJoinInSteps ? Old.size() : Old.size() / 2);
        StartOn(Hills());
        Server.Play(Dice, 5);
        const std::vector<FBytes> New = PiecesOf(Server.Authority.Checkpoint(), 300);
        Give(Client, New, 0, 2);
        Give(Client, Old, Old.size() - 2, Old.size());
        ASSERT_EQ(Client.Replayer.Apply(), EStatus::Ok);
        Give(Client, New, 2, New.size());
        Client.CatchUp(Server);
        EXPECT_EQ(Client.Replayer.State(), EState::CaughtUp);
        EXPECT_EQ(Client.World.StateHash(), Server.World.StateHash());
    }
}

TEST_F(Restart, StepsThatWereSentToTheOldServerLeaveThePredictedGround) {
    FClient Client(Server);
    FTerrainWorld Predicted;
    ASSERT_EQ(Client.Replayer.PredictedWorld(Predicted), EStatus::Ok);
    uint64_t Ticket = 0;
    ASSERT_EQ(Client.Replayer.Predict(Raise(50, 50, 4, 900), nullptr, Ticket), ERefusal::None);
    StartOn(Hills());
    ASSERT_EQ(Client.Join(Server), EStatus::Ok);
    EXPECT_EQ(Predicted.StateHash(), Server.World.StateHash());
}

TEST_F(Restart, OneFileServesEveryRunThatAppendsToIt) {
    SaveCheckpoint();
    Server.Play(Dice, 20);
    AppendAll();
    // A plain save, and no new checkpoint: the new run begins where the file ends.
    const std::string SavePath = Scratch / "save";
    ASSERT_EQ(Server.World.Save(SavePath.c_str()), EStatus::Ok);
    FTerrainWorld Loaded = Hills();
    ASSERT_EQ(Loaded.Load(SavePath.c_str()), EStatus::Ok);
    StartOn(std::move(Loaded));
    Server.Play(Dice, 8);
    AppendAll();
    EXPECT_TRUE(Recovers());

    // A restored backup: the first runs' records are now a dead end.
    ComeBack(false);
    Server.Play(Dice, 5);
    AppendAll();
    EXPECT_TRUE(Recovers());

    // A new match, whose checkpoint is newer than all that the file holds.
    StartOn(Hills());
    SaveCheckpoint();
    EXPECT_TRUE(Recovers());
    Server.Play(Dice, 30);
    AppendAll();
    EXPECT_TRUE(Recovers());
}

TEST_F(Restart, AFileThatDoesNotFollowFromTheCheckpointIsRefused) {
    Server.Play(Dice, 5);
    SaveCheckpoint();
    StartOn(Hills());
    Server.Play(Dice, 20);
    AppendAll();
    FClient Back;
    ASSERT_EQ(Back.Replayer.Join(CheckpointPath.c_str()), EStatus::Ok);
    const uint64_t Before = Back.World.StateHash();
    EXPECT_EQ(Back.Replayer.ReplayFile(RecordsPath.c_str()), EStatus::OtherRun);
    EXPECT_EQ(Back.World.StateHash(), Before);
}

TEST_F(Restart, AppendIgnoresARepeatAndRefusesWhatRecoveryCouldNotReach) {
    SaveCheckpoint();
    Server.Play(Dice, 6);
    const std::map<uint64_t, FBytes> First = Server.Records;
    FSculptRecordFile File;
    ASSERT_EQ(FSculptRecordFile::Open(RecordsPath.c_str(), File), EStatus::Ok);
    const auto Append = [&](const FBytes& Record) { return File.Append(Record.data(), Record.size()); };
    EXPECT_EQ(Append(First.at(1)), EStatus::Ok);
    EXPECT_EQ(Append(First.at(3)), EStatus::Conflict);
    for (const auto& [Seq, Record] : First) {
        EXPECT_EQ(Append(Record), EStatus::Ok);
        EXPECT_EQ(Append(First.at(1)), EStatus::Ok);
    }
    EXPECT_TRUE(Recovers());
    ComeBack(true);
    EXPECT_EQ(Append(Server.Records[Server.Authority.RecordHash()]), EStatus::Ok);
    EXPECT_EQ(Append(First.at(2)), EStatus::OtherRun);
    EXPECT_TRUE(Recovers());
}

#if defined(__linux__)
TEST_F(Restart, RecordsAfterAFailedWriteLeaveNoGap) {
    SaveCheckpoint();
    Server.Play(Dice, 30);
    FSculptRecordFile File;
    ASSERT_EQ(FSculptRecordFile::Open(RecordsPath.c_str(), File), EStatus::Ok);
    rlimit Usual{};
    getrlimit(RLIMIT_FSIZE, &Usual);
    const rlimit Full{300, Usual.rlim_max};
    const auto Handler = signal(SIGXFSZ, SIG_IGN);
    int Failures = 0;
    for (const auto& [Seq, Record] : Server.Records) {
        setrlimit(RLIMIT_FSIZE, Seq < 20 ? &Full : &Usual);
        Failures += File.Append(Record.data(), Record.size()) == EStatus::Io ? 1 : 0;
    }
    signal(SIGXFSZ, Handler);
    EXPECT_GT(Failures, 10);
    EXPECT_TRUE(Recovers());
}
#endif

TEST_F(Restart, DamagePastTheLastSyncCostsOnlyWhatWasNotSynced) {
    SaveCheckpoint();
    Server.Play(Dice, 12);
    for (const uint64_t Synced : {0, 6}) {
        std::filesystem::remove(RecordsPath);
        FSculptRecordFile File;
        ASSERT_EQ(FSculptRecordFile::Open(RecordsPath.c_str(), File), EStatus::Ok);
        size_t SyncedBytes = 0;
        for (const auto& [Seq, Record] : Server.Records) {
            ASSERT_EQ(File.Append(Record.data(), Record.size()), EStatus::Ok);
            if (Seq == Synced) {
                SyncedBytes = ReadFile(RecordsPath).size();
                ASSERT_EQ(File.Sync(), EStatus::Ok);
            }
        }
        File = {};
        const FBytes Whole = ReadFile(RecordsPath);
        for (size_t At = SyncedBytes; At < Whole.size(); At += At < SyncedBytes + 14 ? 1 : 37) {
            FBytes Cut(Whole.begin(), Whole.begin() + long(At)), Flipped = Whole, Holed = Whole;
            // A head that names a later format is no damage, and is refused.
            Flipped[At == 8 ? 9 : At] ^= 0x80U;
            std::fill_n(Holed.begin() + long(At), std::min<size_t>(64, Whole.size() - At), 0);
            for (const FBytes& Damaged : {Cut, Flipped, Holed}) {
                WriteFile(RecordsPath, Damaged);
                FClient Back;
                ASSERT_EQ(Back.Replayer.Join(CheckpointPath.c_str()), EStatus::Ok);
                ASSERT_EQ(Back.Replayer.ReplayFile(RecordsPath.c_str()), EStatus::Ok) << At << LastTerrainError();
                ASSERT_GE(Back.Replayer.Seq(), Synced);
                AppendAll();
                ASSERT_TRUE(Recovers()) << At;
            }
        }
    }
}

TEST_F(Restart, ACheckpointOutlivesItsMasks) {
    const uint64_t Mask = RegisterMask(Server.World);
    EXPECT_EQ(FClient().Join(Server), EStatus::Ok) << "no record has used the mask";
    Server.Accept(With(Raise(40, 20, 5, 900), &FSculptCommand::Mask, Mask));
    EXPECT_EQ(FClient().Join(Server), EStatus::MissingMask);
    SaveCheckpoint();
    Server.Records.clear();
    Server.Play(Dice, 5);
    AppendAll();
    EXPECT_TRUE(Recovers());
}

TEST_F(Restart, LoadTakesACheckpoint) {
    Server.Play(Dice, 9);
    Server.Commit(Plate(1, 60, 60, 4, 3, 9000));
    SaveCheckpoint();
    FTerrainWorld World = Hills();
    ASSERT_EQ(World.Load(CheckpointPath.c_str()), EStatus::Ok) << LastTerrainError();
    EXPECT_EQ(World.StateHash(), Server.World.StateHash());
    const std::string Released =
        (std::filesystem::path(__FILE__).parent_path() / "../frozen/match-v1.checkpoint").string();
    World = Hills(70, 70);
    ASSERT_EQ(World.Load(Released.c_str()), EStatus::Ok) << LastTerrainError();
    FFeature Found;
    EXPECT_TRUE(World.FindFeature(1, Found));
}
