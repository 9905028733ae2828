// What the authority and the replayer add to a brush step, and what a late join costs.
#include "Native/SculptReplication.h"
#include "Steps.h"

#include <algorithm>
#include <array>

namespace {

constexpr uint32_t kStrokeLength = 64;
constexpr double kAtMost15PercentMore = 1 / 1.15;

/// A command or a record.
struct FWire {
    std::array<uint8_t, kSculptCommandMaxBytes> Bytes{};
    size_t Size = 0;
};

/// The steps that both sides of a row take: there and back again, so that the ground stays in range.
struct FScript {
    std::vector<FSculptCommand> Commands;
    std::vector<FWire> Encoded;

    FScript() {
        const FTerrainGrid& Grid = FractalGround().Grid;
        uint32_t Steps = 0;
        for (const int32_t Sign : {1, -1}) {
            for (FSculptCommand Step : BrushPath(BrushOf(EBrushKind::Raise, 16, Grid), Grid)) {
                Step.Stroke = Steps / kStrokeLength + 1;
                Step.Strength_mm *= Sign;
                Commands.push_back(Step);
                ++Steps;
            }
        }
        for (const FSculptCommand& Command : Commands) {
            FWire& Wire = Encoded.emplace_back();
            Wire.Size = EncodeSculptCommand(Command, Wire.Bytes.data(), Wire.Bytes.size());
        }
    }

    size_t At(uint64_t Index) const { return Index & (Commands.size() - 1); }
};

const FScript& Script() {
    static const FScript Made;
    return Made;
}

struct FServer {
    std::shared_ptr<FTerrainWorld> World;
    FSculptAuthority Authority;
    FSculptRequest Request;
    /// Filled only while `bKeeps`.
    std::vector<FWire> Records;
    bool bKeeps = false;

    explicit FServer(std::shared_ptr<FTerrainWorld> Ground) : World(std::move(Ground)) {
        const auto Sink = [](void* Context, uint64_t, const uint8_t* Record, size_t Size) {
            if (FServer& Self = *static_cast<FServer*>(Context); Self.bKeeps) {
                FWire& Kept = Self.Records.emplace_back();
                Kept.Size = std::min(Size, Kept.Bytes.size());
                std::copy_n(Record, Kept.Size, Kept.Bytes.begin());
            }
        };
        Require(FSculptAuthority::Create(*World, Sink, this, Authority) == ETerrainStatus::Ok, "Create");
    }

    /// One step of the script under the default rules, at 30 steps a second.
    void Submit(uint64_t Index) {
        const FWire& Wire = Script().Encoded[Script().At(Index)];
        Request.NowSeconds += 1.0 / 30;
        Require(Authority.Submit(Request, Wire.Bytes.data(), Wire.Size) == ESculptRefusal::None, "Submit");
    }

    void Apply(const FSculptCommand& Step) {
        Require(Authority.ApplyBrush(Step) == ESculptRefusal::None, "ApplyBrush");
    }
};

struct FClient {
    std::shared_ptr<FTerrainWorld> World;
    FSculptReplayer Replayer;

    explicit FClient(const FGround& Ground) : World(Ground.MakeWorld()) {
        Require(FSculptReplayer::Create(*World, Replayer) == ETerrainStatus::Ok, "Create");
    }

    void Join(const FSculptCheckpoint& Checkpoint) {
        Require(Replayer.Join(Checkpoint.Data(), Checkpoint.Size()) == ETerrainStatus::Ok, "Join");
    }
};

FSide BareSteps(const FTerrainWorldOptions& Options) {
    return Timed([World = FractalGround().MakeWorld(Options), Limits = FSculptLimits{}](uint64_t Index) {
        Require(World->ApplyBrush(Script().Commands[Script().At(Index)], &Limits) == ESculptRefusal::None, "a step");
    });
}

/// A client that applies `Batch` records at a time. Their making is not timed.
FSide ReplayedSteps(size_t Batch) {
    const auto Server = std::make_shared<FServer>(FractalGround().MakeWorld(WithoutHistory()));
    const auto Client = std::make_shared<FClient>(FractalGround());
    Client->Join(Server->Authority.Checkpoint());
    Server->bKeeps = true;
    return [Server, Client, Batch, Next = uint64_t{0}](uint64_t Calls) mutable {
        Server->Records.clear();
        for (uint64_t Call = 0; Call < Calls; ++Call) {
            Server->Submit(Next++);
        }
        return Nanoseconds([&] {
            size_t Left = Server->Records.size();
            for (const FWire& Record : Server->Records) {
                Client->Replayer.Receive(Record.Bytes.data(), Record.Size);
                if ((--Left & (Batch - 1)) == 0) {
                    Client->Replayer.Apply();
                }
            }
            Require(Client->Replayer.Seq() == Server->Authority.Seq(), "Apply");
        });
    };
}

void AddStepRows() {
    for (const bool bHistory : {false, true}) {
        const FTerrainWorldOptions Options = bHistory ? FTerrainWorldOptions{} : WithoutHistory();
        AddRow(std::string("Replication: Submit, radius 16") + (bHistory ? ", with history" : ""), "ApplyBrush",
               kAtMost15PercentMore, [Options] {
                   const auto Server = std::make_shared<FServer>(FractalGround().MakeWorld(Options));
                   return FSides{Timed([Server](uint64_t Index) { Server->Submit(Index); }), BareSteps(Options)};
               });
    }
    for (const size_t Batch : {1, 16}) {
        AddRow("Replication: replay, radius 16, " + std::to_string(Batch) + " a frame", "ApplyBrush",
               kAtMost15PercentMore, [Batch] {
                   return FSides{ReplayedSteps(Batch), BareSteps(WithoutHistory())};
               });
    }
    AddFigure("Replication: a plain step as a record", "the limit", 1, "B", [] {
        FServer Server(FractalGround().MakeWorld());
        Server.bKeeps = true;
        Server.Submit(0);
        return FSides{Figure(double(Server.Records.back().Size)), Figure(32)};
    });
    // The ratio of this row is the number of players that one core serves. Sending the records is not counted.
    AddRow("Replication: a second of one of 256 players, 30 steps of radius 16", "a second", 0, [] {
        const auto Server = std::make_shared<FServer>(FractalGround().MakeWorld());
        const auto Second = [Server](uint64_t Index) {
            constexpr uint64_t kPlayers = 256;
            for (uint64_t Turn = Index * 30; Turn < (Index + 1) * 30; ++Turn) {
                Server->Request.Player = Turn % kPlayers;
                Server->Submit(Turn % kPlayers * (Script().Commands.size() / kPlayers) + Turn / kPlayers);
            }
        };
        return FSides{Timed(Second), [](uint64_t Calls) { return double(Calls) * 1e9; }};
    });
}

/// A server after this many steps, up and down, at seeded places in one square of 128 m.
std::shared_ptr<FServer> AfterSteps(int Steps) {
    auto Server = std::make_shared<FServer>(FractalGround().MakeWorld(WithoutHistory()));
    FSculptCommand Step = BrushOf(EBrushKind::Raise, 16, FractalGround().Grid);
    uint64_t Seed = 1;
    for (int Count = 0; Count < Steps; ++Count) {
        Seed = Seed * 6364136223846793005ULL + 1442695040888963407ULL;
        Step.CentreX_mm = 900'000 + int32_t((Seed >> 20U) % 128'000);
        Step.CentreY_mm = 900'000 + int32_t((Seed >> 42U) % 128'000);
        Step.Strength_mm = -Step.Strength_mm;
        Server->Apply(Step);
    }
    return Server;
}

/// Taking a checkpoint, compressing it, and loading it.
FSide Joins(int Steps) {
    return Timed([Server = AfterSteps(Steps), Client = std::make_shared<FClient>(FractalGround())](uint64_t) {
        Client->Join(Server->Authority.Checkpoint());
    });
}

/// The join size and the client's extra memory for 10 square kilometres dug over, beside the raw heights.
FSides DugOver(bool bMemory) {
    constexpr int32_t kSide = 3163;
    const FGround Ground = MakeFractalGround(kSide + 1, kSide + 1);
    FServer Server(Ground.MakeWorld(WithoutHistory()));
    FSculptCommand Step = BrushOf(EBrushKind::Raise, 8, Ground.Grid);
    uint64_t Seed = 1;
    for (int32_t Y = 0; Y < kSide; Y += 6) {
        for (int32_t X = 0; X < kSide; X += 6) {
            Seed = Seed * 6364136223846793005ULL + 1442695040888963407ULL;
            Step.CentreX_mm = X * 1000 + int32_t((Seed >> 20U) % 4000);
            Step.CentreY_mm = Y * 1000 + int32_t((Seed >> 35U) % 4000);
            Step.Strength_mm = -100 - int32_t((Seed >> 50U) % 900);
            Server.Apply(Step);
        }
    }
    const FSculptCheckpoint Checkpoint = Server.Authority.Checkpoint();
    const auto Size = double(Checkpoint.Size());
    FClient Client(Ground);
    const double Before = HeapBytes();
    Client.Join(Checkpoint);
    return {Figure((bMemory ? HeapBytes() - Before : Size) / 1e6), Figure(double(Ground.Heights_mm.size()) * 4 / 1e6)};
}

void AddJoinRows() {
    AddRow("Replication: joining after a million steps", "after a thousand", 0.5, [] {
        return FSides{Joins(1'000'000), Joins(1000)};
    });
    AddFigure("Replication: join size after a million steps", "after a thousand", 0.5, "kB", [] {
        const auto Size = [](int Steps) { return double(AfterSteps(Steps)->Authority.Checkpoint().Size()) / 1e3; };
        return FSides{Figure(Size(1'000'000)), Figure(Size(1000))};
    });
    AddFigure("Replication: join size, 10 km2 dug over", "raw heights", 0, "MB", [] { return DugOver(false); });
    AddFigure("Replication: client memory over the base, 10 km2 dug over", "raw heights", 0, "MB",
              [] { return DugOver(true); });
}

const FRows Rows([] {
    AddStepRows();
    AddJoinRows();
});

} // namespace
