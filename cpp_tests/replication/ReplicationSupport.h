// A server and its clients in one process, and a reader that trusts the journal alone.
#pragma once

#include "../support/Support.h"
#include "Native/SculptReplication.h"
#include "Native/TerrainPack.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>

inline void PrintTo(ESculptReplayState State, std::ostream* Out) { *Out << static_cast<int>(State); }

namespace Replication {

using namespace Support;
using EState = ESculptReplayState;
using ERefusal = ESculptRefusal;
using EStatus = ETerrainStatus;
using FBytes = std::vector<uint8_t>;

inline FTerrainWorld Hills(uint32_t CellsX = 200, uint32_t CellsY = 150) {
    return MakeWorld(GridOf(CellsX, CellsY), Rough);
}

inline FBytes Encode(const FSculptCommand& Command) {
    FBytes Bytes(kSculptCommandMaxBytes);
    Bytes.resize(EncodeSculptCommand(Command, Bytes.data(), Bytes.size()));
    return Bytes;
}

/// A Raise step's record, as if the link had changed the lowest byte of its strength.
inline FBytes Tampered(FBytes Record) {
    Record.at(28) ^= 0x40U;
    return Record;
}

inline FBytes ReadFile(const std::string& Path) {
    std::ifstream File(Path, std::ios::binary);
    return {std::istreambuf_iterator<char>(File), {}};
}

inline uint64_t RegisterMask(FTerrainWorld& World) {
    const uint16_t Samples[] = {0, 30'000, 65'535, 9'000, 50'000, 100};
    return World.BrushMasks().Register(Samples, 3, 2);
}

inline FSculptRules OpenRules() {
    FSculptRules Rules;
    Rules.Limits = WideLimits();
    Rules.AllowedBrushes = Rules.WorkPerSecond = UINT32_MAX;
    Rules.bAllowUndo = true;
    return Rules;
}

/// Seeded numbers that do not depend on the standard library's distributions.
struct FDice {
    std::mt19937 Engine;

    explicit FDice(uint32_t Seed) : Engine(Seed) {}
    int Below(size_t Count) { return static_cast<int>(Engine() % Count); }
    bool OneIn(size_t Count) { return Below(Count) == 0; }

    /// A step of any brush but a stamp, anywhere on a map of this many metres.
    FSculptCommand Step(int Width = 200, int Height = 150) {
        FSculptCommand Command = Raise(0, 0, 2 + Below(12), 0);
        Command.Brush = static_cast<EBrushKind>(Below(10));
        Command.Brush = Command.Brush == EBrushKind::Stamp ? EBrushKind::Raise : Command.Brush;
        Command.CentreX_mm = Below(Width * size_t{1000});
        Command.CentreY_mm = Below(Height * size_t{1000});
        Command.Strength_mm = Below(2000) - 1000;
        Command.Target_mm = Below(20'000);
        Command.PaintLayer = Command.ChannelValue = static_cast<uint8_t>(Below(4));
        return Command;
    }
};

/// A folder that is removed with its files.
struct FScratch {
    std::filesystem::path Folder =
        std::filesystem::temp_directory_path() / ("orrery-replication-" + std::to_string(std::random_device{}()));

    FScratch() { std::filesystem::create_directories(Folder); }
    FScratch(const FScratch&) = delete;
    ~FScratch() {
        std::error_code Ignored;
        std::filesystem::remove_all(Folder, Ignored);
    }
    std::string operator/(const char* Name) const { return (Folder / Name).string(); }
};

/// Hills of three pages by two, as a pack.
struct FPack {
    FScratch Scratch;

    FPack() { EXPECT_EQ(BakePack(Hills(600, 300).Query(), (Scratch / "pack").c_str()), EStatus::Ok); }
    FTerrainWorld Open() const {
        FTerrainWorld World;
        EXPECT_EQ(OpenPackedWorld((Scratch / "pack").c_str(), World), EStatus::Ok) << LastTerrainError();
        return World;
    }
};

inline std::vector<FBytes> PiecesOf(const FSculptCheckpoint& Checkpoint, size_t PieceBytes) {
    std::vector<FBytes> Pieces(Checkpoint.PieceCount(PieceBytes), FBytes(PieceBytes));
    for (size_t Index = 0; Index < Pieces.size(); ++Index) {
        Pieces[Index].resize(Checkpoint.CopyPiece(Index, Pieces[Index].data(), PieceBytes));
    }
    return Pieces;
}

struct FServer {
    FTerrainWorld World;
    FSculptAuthority Authority;
    std::map<uint64_t, FBytes> Records;
    /// What `Send` submits under.
    FSculptRequest Request;
    /// `Submit`'s last `OutSeq`.
    uint64_t Answer = 0;

    explicit FServer(FTerrainWorld Ground = Hills(), const FSculptAuthorityOptions& Options = {})
        : World(std::move(Ground)) {
        Request.Rules = OpenRules();
        EXPECT_EQ(FSculptAuthority::Create(World, Keep, &Records, Authority, Options), EStatus::Ok);
    }
    FServer(const FServer&) = delete;

    static void Keep(void* Records, uint64_t Seq, const uint8_t* Record, size_t Size) {
        (*static_cast<std::map<uint64_t, FBytes>*>(Records))[Seq].assign(Record, Record + Size);
    }

    ERefusal Send(const FBytes& Bytes, uint64_t Player = 1) {
        Request.Player = Player;
        return Authority.Submit(Request, Bytes.data(), Bytes.size(), &Answer);
    }
    ERefusal Send(const FSculptCommand& Command, uint64_t Player = 1) { return Send(Encode(Command), Player); }

    /// Sends a command that must be accepted, and returns its position.
    uint64_t Accept(const FSculptCommand& Command, uint64_t Player = 1) {
        EXPECT_EQ(Send(Command, Player), ERefusal::None);
        return Answer;
    }

    void Play(FDice& Dice, int Steps) {
        for (int Count = 0; Count < Steps; ++Count) {
            Accept(Dice.Step());
        }
    }

    FFeatureEdit Commit(const FFeature& Feature, EFeatureOpKind Kind = EFeatureOpKind::Insert) {
        const FFeatureOp Op{Kind, Feature};
        FFeatureEdit Edit;
        EXPECT_EQ(Authority.Commit(&Op, 1, Edit), EStatus::Ok) << LastTerrainError();
        return Edit;
    }
};

struct FClient {
    FTerrainWorld World;
    FSculptReplayer Replayer;

    explicit FClient(FTerrainWorld Ground = Hills(), const FSculptReplayerOptions& Options = {})
        : World(std::move(Ground)) {
        EXPECT_EQ(FSculptReplayer::Create(World, Replayer, Options), EStatus::Ok);
    }

    explicit FClient(const FServer& Server, FTerrainWorld Ground = Hills(), const FSculptReplayerOptions& Options = {})
        : FClient(std::move(Ground), Options) {
        EXPECT_EQ(Join(Server), EStatus::Ok) << LastTerrainError();
    }

    EStatus Join(const FServer& Server) {
        const FSculptCheckpoint Checkpoint = Server.Authority.Checkpoint();
        return Replayer.Join(Checkpoint.Data(), Checkpoint.Size());
    }

    void Receive(const FBytes& Record) { EXPECT_EQ(Replayer.Receive(Record.data(), Record.size()), EStatus::Ok); }

    /// Takes every record that it has not applied, up to `Last`.
    void Hear(const FServer& Server, uint64_t Last = UINT64_MAX) {
        for (auto At = Server.Records.upper_bound(Replayer.Seq()); At != Server.Records.end() && At->first <= Last;
             ++At) {
            Receive(At->second);
        }
    }

    void CatchUp(const FServer& Server, uint64_t Last = UINT64_MAX) {
        Hear(Server, Last);
        EXPECT_EQ(Replayer.Apply(), EStatus::Ok) << LastTerrainError();
    }

    std::vector<std::pair<uint64_t, uint64_t>> Missing() const {
        std::vector<FSculptSeqRange> Ranges(Replayer.Missing(nullptr, 0));
        Replayer.Missing(Ranges.data(), Ranges.size());
        std::vector<std::pair<uint64_t, uint64_t>> Pairs;
        Pairs.reserve(Ranges.size());
        for (const FSculptSeqRange& Range : Ranges) {
            Pairs.emplace_back(Range.First, Range.Last);
        }
        return Pairs;
    }
};

/// What a reader would keep of each tile, refreshed only where entries point and only for the bits that they name.
class FJournalMirror {
public:
    /// Reads the new entries, and then compares all that it holds with the snapshot.
    testing::AssertionResult Follows(const FGroundQuery& Query) {
        std::vector<FGroundChange> Entries(4096);
        const FChangesRead Read = Query.ChangesSince(Cursor, Entries.data(), Entries.size());
        Entries.resize(Read.Count);
        Resets += Read.bReset ? 1 : 0;
        const FTerrainGrid Grid = Query.Grid();
        for (int32_t Y = 0; Y * 32 < int32_t(Grid.CellsY); ++Y) {
            for (int32_t X = 0; X * 32 < int32_t(Grid.CellsX); ++X) {
                for (const EWhat Bit :
                     {EWhat::Heights, EWhat::GroundClass, EWhat::Paint, EWhat::Features, EWhat::Detail}) {
                    const auto Names = [&](const FGroundChange& Entry) {
                        const auto& [Min, Max] = Entry.EditTiles;
                        return !!(Entry.What & Bit) && X >= Min.X && X <= Max.X && Y >= Min.Y && Y <= Max.Y;
                    };
                    std::vector<uint32_t> Now = ReadTile(Query, X, Y, Bit), &Held = Tiles[{X, Y, int(Bit)}];
                    if (Now != Held && !Read.bReset && std::none_of(Entries.begin(), Entries.end(), Names)) {
                        return testing::AssertionFailure()
                               << "no entry names bit " << int(Bit) << " of tile " << X << ", " << Y;
                    }
                    Held = std::move(Now);
                }
            }
        }
        return testing::AssertionSuccess();
    }

    int Resets = 0;

private:
    static std::vector<uint32_t> ReadTile(const FGroundQuery& Query, int32_t X, int32_t Y, EWhat Bit) {
        const FTerrainGrid Grid = Query.Grid();
        const FGroundRect Cells{X * 32, Y * 32, std::min(32U, Grid.CellsX - X * 32),
                                std::min(32U, Grid.CellsY - Y * 32)};
        const FGroundRect Posts{X * 32, Y * 32, Cells.Width + 1, Cells.Height + 1};
        constexpr size_t kPosts = size_t{33} * 33;
        std::vector<uint32_t> Out(Bit == EWhat::Heights ? 2 * kPosts : kPosts);
        auto* Bytes = reinterpret_cast<uint8_t*>(Out.data());
        const FWorldXY Low{X * 32 + 0.5, Y * 32 + 0.5}, High{Low.X + Cells.Width - 1, Low.Y + Cells.Height - 1};
        if (Bit == EWhat::Heights) {
            Query.CopyHeights(Posts, reinterpret_cast<int32_t*>(Bytes));
            Query.CopyNormalsRgba(Posts, &Out[kPosts]);
        } else if (Bit == EWhat::GroundClass) {
            Query.CopyClasses(Cells, Bytes);
        } else if (Bit == EWhat::Paint) {
            Query.CopyPaintRgba(Posts, 0, Out.data());
        } else if (Bit == EWhat::Detail) {
            Query.DetailAt(Low, *Bytes);
        } else {
            FFeature Features[64];
            const size_t Count = std::min(Query.FeaturesIn(Low, High, Features, 64), size_t{64});
            for (size_t Index = 0; Index < Count; ++Index) {
                Out[2 * Index] = static_cast<uint32_t>(Features[Index].Id);
                Out[2 * Index + 1] = Features[Index].Height_mm;
            }
        }
        return Out;
    }

    FGroundCursor Cursor;
    std::map<std::array<int32_t, 3>, std::vector<uint32_t>> Tiles;
};

} // namespace Replication
