// What holds for every file that the library replaces: links, modes, failures, and writers that race or are killed.
#ifdef __linux__

#include "Support.h"

#include "Native/Heightmap.h"
#include "Native/SculptReplication.h"
#include "Native/TerrainPack.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <thread>

using namespace Support;
namespace fs = std::filesystem;

namespace {

constexpr ETerrainStatus kDone = ETerrainStatus::Ok, kFailed = ETerrainStatus::Io;

using FNames = std::set<std::string>;

struct FKind {
    const char* Name;
    ETerrainStatus (*Write)(const char* Path);
};

void PrintTo(const FKind& Kind, std::ostream* Out) { *Out << Kind.Name; }

FTerrainWorld SmallWorld() { return MakeWorld(GridOf(40, 40), Rough); }

const FKind kKinds[] = {
    {"Save", [](const char* Path) { return SmallWorld().Save(Path); }},
    {"Pack", [](const char* Path) { return BakePack(SmallWorld().Query(), Path); }},
    {"Export",
     [](const char* Path) {
         FHeightmapExported Exported;
         return ExportHeightmap(SmallWorld().Query(), Path, Exported);
     }},
    {"Checkpoint",
     [](const char* Path) {
         FTerrainWorld World = SmallWorld();
         FSculptAuthority Authority;
         const auto Ignore = [](void*, uint64_t, const uint8_t*, size_t) {};
         EXPECT_EQ(FSculptAuthority::Create(World, Ignore, nullptr, Authority), kDone);
         return Authority.Checkpoint().Save(Path);
     }},
};

/// A system call, and the error that it is to give.
struct FFault {
    uint32_t Call;
    uint32_t Error;
};

/// Runs `Work` on a thread of its own, on which these system calls fail.
void WithFaults(const std::vector<FFault>& Faults, const std::function<void()>& Work) {
    std::vector<sock_filter> Filter = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
    for (const FFault& Fault : Faults) {
        Filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, Fault.Call, 0, 1));
        Filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | Fault.Error));
    }
    Filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    std::thread([&] {
        const sock_fprog Program{static_cast<uint16_t>(Filter.size()), Filter.data()};
        ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
        ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Program), 0);
        Work();
    }).join();
}

#ifdef SYS_rename
constexpr uint32_t kRename = SYS_rename;
#else
constexpr uint32_t kRename = SYS_renameat;
#endif

std::string TextOf(const fs::path& Path) {
    std::ostringstream Text;
    Text << std::ifstream(Path).rdbuf();
    return Text.str();
}

struct stat StatusOf(const fs::path& Path) {
    struct stat Status = {};
    EXPECT_EQ(stat(Path.c_str(), &Status), 0);
    return Status;
}

mode_t ModeOf(const fs::path& Path) { return StatusOf(Path).st_mode & 07777; }

/// Runs `Work` in a child process, which exits with what it returns.
pid_t Spawn(const std::function<int()>& Work) {
    const pid_t Child = fork();
    if (Child == 0) {
        _exit(Work());
    }
    return Child;
}

int WaitFor(pid_t Child) {
    int Status = -1;
    EXPECT_EQ(waitpid(Child, &Status, 0), Child);
    return Status;
}

struct Files : testing::Test {
    fs::path Folder, File;

    void SetUp() override {
        std::string Name = testing::TempDir() + "orrery-files-XXXXXX";
        ASSERT_NE(mkdtemp(Name.data()), nullptr);
        Folder = Name;
        File = Folder / "ground.png";
        std::ofstream(File) << "old";
    }

    void TearDown() override { fs::remove_all(Folder); }

    FNames Names() const {
        FNames Found;
        for (const fs::directory_entry& Entry : fs::directory_iterator(Folder)) {
            Found.insert(Entry.path().filename());
        }
        return Found;
    }

    void KillAWriterOf(const fs::path& Path) const {
        const int Status = WaitFor(Spawn([&] {
            FTerrainPackWriter Writer;
            return FTerrainPackWriter::Create(GridOf(40, 40), Path.c_str(), Writer) == kDone ? raise(SIGKILL) : 1;
        }));
        EXPECT_TRUE(WIFSIGNALED(Status));
    }
};

struct ReplacedFile : Files, testing::WithParamInterface<FKind> {
    static ETerrainStatus Write(const fs::path& Path) { return GetParam().Write(Path.c_str()); }

    ETerrainStatus WriteWith(const std::vector<FFault>& Faults) const {
        ETerrainStatus Status = ETerrainStatus::Internal;
        WithFaults(Faults, [&] { Status = Write(File); });
        return Status;
    }
};

INSTANTIATE_TEST_SUITE_P(, ReplacedFile, testing::ValuesIn(kKinds), testing::PrintToStringParamName());

TEST_P(ReplacedFile, AChainOfLinksLeadsToTheFileAndStays) {
    fs::create_directories(Folder / "deep/slots");
    fs::create_directory_symlink("deep/slots", Folder / "slots");
    fs::create_symlink("../../ground.png", Folder / "slots/relative.png");
    fs::create_symlink(Folder / "slots/relative.png", Folder / "absolute.png");
    fs::permissions(File, fs::perms(0640));
    ASSERT_EQ(Write(Folder / "absolute.png"), kDone) << LastTerrainError();
    EXPECT_TRUE(fs::is_symlink(Folder / "absolute.png") && fs::is_symlink(Folder / "slots/relative.png"));
    EXPECT_NE(TextOf(File), "old");
    EXPECT_EQ(ModeOf(File), 0640u);
}

TEST_P(ReplacedFile, ADanglingLinkGetsItsTarget) {
    fs::create_symlink("new.png", Folder / "link.png");
    ASSERT_EQ(Write(Folder / "link.png"), kDone) << LastTerrainError();
    EXPECT_TRUE(fs::is_symlink(Folder / "link.png"));
    EXPECT_GT(fs::file_size(Folder / "new.png"), 0u);
}

TEST_P(ReplacedFile, OnlyARegularFileIsReplaced) {
    fs::create_symlink("loop.png", Folder / "loop.png");
    fs::create_symlink("missing/new.png", Folder / "nowhere.png");
    fs::create_directory(Folder / "folder.png");
    ASSERT_EQ(mkfifo((Folder / "pipe.png").c_str(), 0600), 0);
    const FNames Before = Names();
    for (const char* Name : {"loop.png", "nowhere.png", "folder.png", "pipe.png"}) {
        EXPECT_EQ(Write(Folder / Name), kFailed);
        EXPECT_TRUE(LastErrorHas(Name));
        EXPECT_FALSE(fs::is_regular_file(fs::symlink_status(Folder / Name)));
    }
    EXPECT_EQ(Names(), Before);
}

TEST_P(ReplacedFile, AnOldFileKeepsItsModeAndOwnerAndANewOneFollowsTheUmask) {
    const mode_t Umask = umask(027);
    // Only root can give a file away.
    const uid_t Owner = chown(File.c_str(), 1234, 5678) == 0 ? 1234 : geteuid();
    const gid_t Group = StatusOf(File).st_gid;
    for (const mode_t Mode : {0600, 0666, 0444}) {
        fs::permissions(File, fs::perms(Mode));
        EXPECT_EQ(Write(File), kDone);
        EXPECT_EQ(ModeOf(File), Mode);
    }
    EXPECT_EQ(StatusOf(File).st_uid, Owner);
    EXPECT_EQ(StatusOf(File).st_gid, Group);
    EXPECT_EQ(Write(Folder / "new.png"), kDone);
    EXPECT_EQ(ModeOf(Folder / "new.png"), 0640u);
    umask(Umask);
}

TEST_P(ReplacedFile, TheLongestNameWorks) { EXPECT_EQ(Write(Folder / (std::string(251, 'n') + ".png")), kDone); }

TEST_P(ReplacedFile, AFailedWriteSyncOrRenameLeavesOnlyTheOldFile) {
    for (const FFault Fault : {FFault{SYS_write, ENOSPC}, {SYS_fdatasync, EIO}, {kRename, EACCES}}) {
        EXPECT_EQ(WriteWith({Fault}), kFailed) << Fault.Call;
        EXPECT_EQ(Names(), FNames{"ground.png"});
        EXPECT_EQ(TextOf(File), "old");
    }
}

// On Linux fdatasync stands where macOS has F_FULLFSYNC, and the same code falls back from either.
TEST_P(ReplacedFile, ARefusedSyncFallsBackToFsync) {
    EXPECT_EQ(WriteWith({{SYS_fdatasync, ENOTSUP}, {SYS_fsync, EIO}}), kFailed);
    EXPECT_EQ(TextOf(File), "old");
    for (const uint32_t Refusal : {ENOTSUP, ENOTTY, EINVAL}) {
        EXPECT_EQ(WriteWith({{SYS_fdatasync, Refusal}}), kDone);
    }
    EXPECT_NE(TextOf(File), "old");
}

TEST_P(ReplacedFile, AFolderThatCannotBeSyncedTakesIt) {
    EXPECT_EQ(WriteWith({{SYS_fsync, EIO}}), kDone);
    EXPECT_NE(TextOf(File), "old");
}

TEST_P(ReplacedFile, AVolumeWithoutLocksOrModesTakesItAndLosesNoLiveFile) {
    const std::vector<FFault> Faults = {{SYS_flock, ENOLCK}, {SYS_fchmod, EPERM}, {SYS_fchown, ENOTSUP}};
    FTerrainPackWriter Live;
    WithFaults(Faults, [&] { EXPECT_EQ(FTerrainPackWriter::Create(GridOf(40, 40), File.c_str(), Live), kDone); });
    EXPECT_EQ(WriteWith(Faults), kDone);
    EXPECT_EQ(Live.FillRest(0), kDone);
    EXPECT_EQ(Live.Finish(), kDone);
}

TEST_P(ReplacedFile, LeftoversGoWhileLiveFilesAndTheUsersStay) {
    for (const char* Name : {".ground.png.backup", ".orrery-notes.tmp", ".orrery-1-draft.tmp", "ground.png.tmp"}) {
        std::ofstream(Folder / Name) << "mine";
    }
    fs::create_symlink("ground.png", Folder / ".orrery-1-abcdefghijkl.tmp");
    const FNames Before = Names();
    for (const char* Name : {"ground.png", "autosave1", "autosave2"}) {
        KillAWriterOf(Folder / Name);
        EXPECT_EQ(Names().size(), Before.size() + 1);
    }
    EXPECT_EQ(Write(File), kDone);
    EXPECT_EQ(Names(), Before);

    FTerrainPackWriter Live;
    ASSERT_EQ(FTerrainPackWriter::Create(GridOf(40, 40), File.c_str(), Live), kDone);
    EXPECT_EQ(Write(File), kDone);
    EXPECT_EQ(WaitFor(Spawn([&] { return int(Write(File)); })), 0);
    EXPECT_EQ(Live.FillRest(0), kDone);
    EXPECT_EQ(Live.Finish(), kDone) << LastTerrainError();
    EXPECT_EQ(Names(), Before);
}

TEST_F(Files, ACrowdedFolderIsListedOnlyNowAndThen) {
    for (int Index = 0; Index < 2100; ++Index) {
        fs::create_hard_link(File, Folder / std::to_string(Index));
    }
    const FTerrainWorld World = SmallWorld();
    ASSERT_EQ(World.Save(File.c_str()), kDone);
    KillAWriterOf(File);
    for (const size_t Leftovers : {1, 1, 0}) {
        ASSERT_EQ(World.Save(File.c_str()), kDone);
        EXPECT_EQ(Names().size(), 2101 + Leftovers);
    }
}

TEST_F(Files, APackWriterWhoseWriteFailedGivesItsRoomBackAtOnce) {
    FTerrainPackWriter Writer;
    ASSERT_EQ(FTerrainPackWriter::Create(GridOf(40, 40), File.c_str(), Writer), kDone);
    const std::vector<int32_t> Heights = AllPosts(SmallWorld());
    ETerrainStatus Status = kDone;
    WithFaults({{SYS_write, ENOSPC}}, [&] { Status = Writer.AddPage({0, 0}, Heights.data()); });
    EXPECT_EQ(Status, kFailed);
    EXPECT_EQ(Names(), FNames{"ground.png"});
    EXPECT_NE(Writer.Finish(), kDone);
    EXPECT_EQ(TextOf(File), "old");
}

TEST_F(Files, ThreadsAndProcessesSaveToOnePathAtOnce) {
    const auto CountFailures = [&](int Writer) {
        FTerrainWorld World = SmallWorld(), Loaded = SmallWorld();
        int Failures = World.ApplyBrush(Raise(20, 20, 3 + Writer * 3, 500)) != ESculptRefusal::None;
        for (int Round = 0; Round < 50; ++Round) {
            Failures += World.Save(File.c_str()) != kDone || Loaded.Load(File.c_str()) != kDone;
        }
        return Failures;
    };
    const pid_t Children[] = {Spawn([&] { return CountFailures(0); }), Spawn([&] { return CountFailures(1); })};
    std::thread Other([&] { EXPECT_EQ(CountFailures(2), 0); });
    EXPECT_EQ(CountFailures(3), 0);
    Other.join();
    for (const pid_t Child : Children) {
        EXPECT_EQ(WaitFor(Child), 0);
    }
    EXPECT_EQ(Names(), FNames{"ground.png"});
}

TEST_F(Files, ARecordFileStartsInAFolderThatRefusesASync) {
    WithFaults({{SYS_fsync, EINVAL}}, [&] {
        FSculptRecordFile Records;
        EXPECT_EQ(FSculptRecordFile::Open((Folder / "records").c_str(), Records), kDone) << LastTerrainError();
    });
}

} // namespace

#endif
