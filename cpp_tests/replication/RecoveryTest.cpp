#include "ReplicationSupport.h"

#include <utility>

#if defined(__unix__) || defined(__APPLE__)
#include <csignal>
#include <sys/wait.h>
#include <unistd.h>
#define ORRERY_CAN_FORK
#endif

using namespace Replication;

namespace {

void WriteFile(const std::string& Path, const FBytes& Bytes) {
    std::ofstream(Path, std::ios::binary).write(reinterpret_cast<const char*>(Bytes.data()), long(Bytes.size()));
}

std::string Frozen(const char* Name) {
    return (std::filesystem::path(__FILE__).parent_path() / "../frozen" / Name).string();
}

void Append(void* File, uint64_t, const uint8_t* Record, size_t Size) {
    EXPECT_EQ(static_cast<FSculptRecordFile*>(File)->Append(Record, Size), EStatus::Ok);
}

struct Recovery : testing::Test {
    FScratch Scratch;
    std::string CheckpointPath = Scratch / "checkpoint", RecordsPath = Scratch / "records";

    void WriteRecords(const FServer& Server, uint64_t First = 1) const {
        FSculptRecordFile File;
        ASSERT_EQ(FSculptRecordFile::Open(RecordsPath.c_str(), File), EStatus::Ok) << LastTerrainError();
        for (auto At = Server.Records.lower_bound(First); At != Server.Records.end(); ++At) {
            Append(&File, At->first, At->second.data(), At->second.size());
        }
        EXPECT_EQ(File.Sync(), EStatus::Ok);
    }

    EStatus Recover(FClient& Client) const {
        EXPECT_EQ(Client.Replayer.Join(CheckpointPath.c_str()), EStatus::Ok) << LastTerrainError();
        return Client.Replayer.ReplayFile(RecordsPath.c_str());
    }

    /// Carries on as a server, and checks that the same two files then give that server's ground.
    void ExpectToResume(const FClient& Recovered) const {
        FSculptRecordFile File;
        FSculptAuthority Authority;
        ASSERT_EQ(FSculptRecordFile::Open(RecordsPath.c_str(), File), EStatus::Ok);
        ASSERT_EQ(FSculptAuthority::Resume(Recovered.Replayer, Append, &File, Authority, {.MaxRecordBytes = 128}),
                  EStatus::Ok);
        EXPECT_EQ(Authority.Seq(), Recovered.Replayer.Seq());
        const FSculptLimits Limits = With(WideLimits(), &FSculptLimits::MaxPile_mm, 55);
        ASSERT_EQ(Authority.ApplyBrush(Raise(90, 90, 12, 800), &Limits), ERefusal::None);
        ASSERT_EQ(Authority.ApplyBrush(OnStroke(ESculptKind::UndoStroke, 1)), ERefusal::None);
        ASSERT_EQ(Authority.ApplyBrush(InStroke(2, Raise(20, 90, 12, 800)), &Limits), ERefusal::None);
        FClient Again;
        ASSERT_EQ(Recover(Again), EStatus::Ok) << LastTerrainError();
        EXPECT_EQ(Again.Replayer.Seq(), Authority.Seq());
        EXPECT_EQ(Again.World.StateHash(), Recovered.World.StateHash());
    }
};

/// Step `Index` of an endless game. Its limits change early on, and never again.
void PlayStep(FSculptAuthority& Authority, FDice& Dice, int Index) {
    const FSculptLimits Limits = With(WideLimits(), &FSculptLimits::MaxDig_mm, Index < 10 ? 5000 : 150);
    Authority.ApplyBrush(Dice.Step(), &Limits);
}

} // namespace

#ifdef ORRERY_CAN_FORK
TEST_F(Recovery, AKilledServerComesBackWithEveryRecordThatItWrote) {
    int Pipe[2];
    ASSERT_EQ(pipe(Pipe), 0);
    const pid_t Child = fork();
    ASSERT_GE(Child, 0);
    if (Child == 0) {
        close(Pipe[0]);
        FTerrainWorld World = Hills();
        FSculptRecordFile File;
        FSculptAuthority Authority;
        FSculptRecordFile::Open(RecordsPath.c_str(), File);
        FSculptAuthority::Create(World, Append, &File, Authority);
        FDice Dice(1);
        for (int Index = 0;; ++Index) {
            PlayStep(Authority, Dice, Index);
            if (Index % 200 == 50) {
                Authority.Checkpoint().Save(CheckpointPath.c_str());
            }
            const uint64_t Seq = Authority.Seq();
            if (write(Pipe[1], &Seq, sizeof(Seq)) != sizeof(Seq)) {
                _exit(1);
            }
        }
    }
    close(Pipe[1]);
    uint64_t Written = 0;
    while (read(Pipe[0], &Written, sizeof(Written)) == sizeof(Written)) {
        if (Written == 600) {
            kill(Child, SIGKILL);
        }
    }
    close(Pipe[0]);
    int How = 0;
    ASSERT_EQ(waitpid(Child, &How, 0), Child);
    ASSERT_TRUE(WIFSIGNALED(How));

    // A kill seldom lands inside a write, so the torn tail is added: the first frame, without the end of its record.
    FBytes Bytes = ReadFile(RecordsPath);
    const FBytes Torn(Bytes.begin() + 12, Bytes.begin() + 40);
    Bytes.insert(Bytes.end(), Torn.begin(), Torn.end());
    WriteFile(RecordsPath, Bytes);

    FClient Recovered;
    ASSERT_EQ(Recover(Recovered), EStatus::Ok) << LastTerrainError();
    EXPECT_GE(Recovered.Replayer.Seq(), Written);
    FServer Unharmed;
    FDice Dice(1);
    for (int Index = 0; Unharmed.Authority.Seq() < Recovered.Replayer.Seq(); ++Index) {
        PlayStep(Unharmed.Authority, Dice, Index);
    }
    EXPECT_EQ(Recovered.World.StateHash(), Unharmed.World.StateHash());
    ExpectToResume(Recovered);
}
#endif

TEST_F(Recovery, LimitsThatChangedBeforeTheCheckpointStillHold) {
    FServer Server;
    Server.Accept(Hard(Raise(20, 20, 5, -900)));
    Server.Request.Rules.Limits.MaxDig_mm = 120;
    const uint64_t Saved = Server.Accept(Hard(Raise(50, 50, 5, -900)));
    ASSERT_EQ(Server.Authority.Checkpoint().Save(CheckpointPath.c_str()), EStatus::Ok);
    Server.Accept(Hard(Raise(90, 90, 5, -900)));
    WriteRecords(Server, Saved + 1);
    FClient Recovered;
    ASSERT_EQ(Recover(Recovered), EStatus::Ok);
    EXPECT_EQ(PostAt(Recovered.World, 90, 90), Rough(90, 90) - 120);
    ExpectToResume(Recovered);
}

TEST_F(Recovery, AFileCutAtAnyByteGivesItsWholeRecordsAndGoesOn) {
    FServer Server(Hills(), {.MaxRecordBytes = 128});
    ASSERT_EQ(Server.Authority.Checkpoint().Save(CheckpointPath.c_str()), EStatus::Ok);
    std::map<uint64_t, uint64_t> HashFrom{{0, Server.World.StateHash()}};
    for (const FSculptCommand& Command :
         {Raise(16, 16, 4, 300), InStroke(2, Raise(18, 16, 4, 300)), OnStroke(ESculptKind::UndoStroke, 1)}) {
        Server.Accept(Command);
        HashFrom[Server.Answer] = Server.World.StateHash();
    }
    ASSERT_GT(Server.Answer, 5U) << "the undo spans records";
    WriteRecords(Server);
    const FBytes Whole = ReadFile(RecordsPath);
    FClient Recovered;
    size_t End = 12;
    for (const auto& [Seq, Record] : Server.Records) {
        const size_t Start = std::exchange(End, End + 12 + Record.size());
        for (size_t Cut = Start; Cut < End; Cut += Seq < 6 ? 1 : 50) {
            FBytes Bytes(Whole.data(), Whole.data() + Cut);
            // After a power cut, the rest can read as zeros.
            Bytes.resize(Cut == Start + 5 ? Whole.size() : Cut);
            WriteFile(RecordsPath, Bytes);
            ASSERT_EQ(Recover(Recovered), EStatus::Ok) << LastTerrainError();
            ASSERT_EQ(Recovered.Replayer.Seq(), Seq - 1);
            ASSERT_EQ(Recovered.World.StateHash(), std::prev(HashFrom.lower_bound(Seq))->second);
        }
        if (Seq <= 6) {
            ExpectToResume(Recovered);
        }
    }
}

TEST_F(Recovery, DamageOrAGapBeforeTheTailIsAnError) {
    FServer Server;
    FDice Dice(2);
    ASSERT_EQ(Server.Authority.Checkpoint().Save(CheckpointPath.c_str()), EStatus::Ok);
    Server.Play(Dice, 10);
    WriteRecords(Server, 3);
    FClient Recovered;
    EXPECT_EQ(Recover(Recovered), EStatus::Corrupt);
    EXPECT_TRUE(LastErrorHas("record 1 is needed"));

    const FBytes Whole = ReadFile(RecordsPath);
    for (size_t At = 12; At < 100; ++At) {
        FBytes Damaged = Whole;
        Damaged[At] ^= 0x80U;
        WriteFile(RecordsPath, Damaged);
        FSculptRecordFile File;
        ASSERT_EQ(FSculptRecordFile::Open(RecordsPath.c_str(), File), EStatus::Corrupt);
        ASSERT_TRUE(LastErrorHas("damaged at byte"));
        ASSERT_EQ(ReadFile(RecordsPath), Damaged);
    }
}

TEST_F(Recovery, WrongFilesAndEarlyResumesAreRefused) {
    FServer Server;
    ASSERT_EQ(Server.Authority.Checkpoint().Save(CheckpointPath.c_str()), EStatus::Ok);
    FSculptRecordFile File;
    EXPECT_EQ(FSculptRecordFile::Open(CheckpointPath.c_str(), File), EStatus::Unsupported);
    FClient Client;
    FSculptAuthority Authority;
    EXPECT_EQ(FSculptAuthority::Resume(Client.Replayer, Append, &File, Authority), EStatus::NotJoined);
    EXPECT_EQ(Recover(Client), EStatus::Io);
    Client.Receive(Server.Records[Server.Accept(Raise(9, 9, 3, 100))]);
    EXPECT_EQ(FSculptAuthority::Resume(Client.Replayer, Append, &File, Authority), EStatus::NotJoined);
    ASSERT_EQ(FSculptRecordFile::Open(RecordsPath.c_str(), File), EStatus::Ok);
    EXPECT_EQ(File.Append(Server.Records[1].data(), 3), EStatus::Corrupt);
}

TEST_F(Recovery, TheSameFileReplaysAMatchOnStreamedGround) {
    const FPack Pack;
    FServer Server(Pack.Open());
    FDice Dice(3);
    ASSERT_EQ(Server.Authority.Checkpoint().Save(CheckpointPath.c_str()), EStatus::Ok);
    Server.Play(Dice, 40);
    WriteRecords(Server);
    std::map<uint64_t, FBytes> Read;
    ASSERT_EQ(FSculptRecordFile::Read(RecordsPath.c_str(), FServer::Keep, &Read), EStatus::Ok);
    EXPECT_EQ(Read, Server.Records);
    FClient Viewer(Pack.Open(), {.bReadPages = false});
    ASSERT_EQ(Recover(Viewer), EStatus::Ok) << LastTerrainError();
    EXPECT_EQ(Viewer.World.StateHash(), Server.World.StateHash());
}

// These files hold every kind of record. If this fails, a format or a brush has changed and its version must rise.
TEST(FrozenMatch, Version1StillReplays) {
    FClient Client(Hills(70, 70));
    RegisterMask(Client.World);
    ASSERT_EQ(Client.Replayer.Join(Frozen("match-v1.checkpoint").c_str()), EStatus::Ok) << LastTerrainError();
    ASSERT_EQ(Client.Replayer.ReplayFile(Frozen("match-v1.records").c_str()), EStatus::Ok) << LastTerrainError();
    EXPECT_EQ(Client.World.StateHash(), 0xD2A19B778750917CULL);
}

// For a new version: run this with --gtest_also_run_disabled_tests, rename the two files, and pin their hash.
TEST(FrozenMatch, DISABLED_Write) {
    FTerrainWorld World = Hills(70, 70);
    const FSculptLimits Limits = With(WideLimits(), &FSculptLimits::MaxDig_mm, 400);
    const FSculptCommand Masked = With(Raise(40, 20, 5, 900), &FSculptCommand::Mask, RegisterMask(World));
    FSculptRecordFile File;
    FSculptAuthority Authority;
    ASSERT_EQ(FSculptRecordFile::Open(Frozen("match-new.records").c_str(), File), EStatus::Ok);
    ASSERT_EQ(FSculptAuthority::Create(World, Append, &File, Authority, {.MaxRecordBytes = 128}), EStatus::Ok);
    for (const uint32_t Half : {1U, 2U}) {
        for (const FSculptCommand& Command :
             {Raise(30, 30, 5, -300), Masked, Paint(30, 30, 4, int(Half), 99), SetClass(33, 30, 3, int(Half)),
              OnStroke(ESculptKind::EndStroke, 1), OnStroke(ESculptKind::UndoStroke, 1),
              OnStroke(ESculptKind::RedoStroke, 1)}) {
            ASSERT_EQ(Authority.ApplyBrush(InStroke(Half, Command), &Limits), ERefusal::None);
        }
        const FFeatureOp Op{EFeatureOpKind::Insert, Plate(Half, 20.0 * Half, 55, 4, 3, 9000)};
        FFeatureEdit Edit;
        ASSERT_EQ(Authority.Commit(&Op, 1, Edit), EStatus::Ok);
        if (Half == 1) {
            ASSERT_EQ(Authority.Checkpoint().Save(Frozen("match-new.checkpoint").c_str()), EStatus::Ok);
        }
    }
    const FSculptLimits Other;
    ASSERT_EQ(Authority.ApplyBrush(InStroke(3, Raise(10, 10, 4, 200)), &Other), ERefusal::None);
    Authority.RecordHash();
    std::printf("hash: 0x%016llX\n", static_cast<unsigned long long>(World.StateHash()));
}
