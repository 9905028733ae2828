// What the authority and the replayer add to a brush step, and what a late join costs.
#include "Multiplayer.h"
#include "Steps.h"

namespace {

constexpr uint32_t kStrokeLength = 64;
constexpr double kAtMost15PercentMore = 1 / 1.15;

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
            Encoded.push_back(FWire::Of(Command));
        }
    }

    size_t At(uint64_t Index) const { return Index & (Commands.size() - 1); }
};

const FScript& Script() {
    static const FScript Made;
    return Made;
}

/// One step of the script.
void Submit(FServer& Server, uint64_t Index) { Server.Submit(Script().Encoded[Script().At(Index)]); }

FSide BareSteps(const FTerrainWorldOptions& Options) {
    return Timed([World = FractalGround().MakeWorld(Options), Limits = FSculptLimits{}](uint64_t Index) {
        Require(World->ApplyBrush(Script().Commands[Script().At(Index)], &Limits), "a step");
    });
}

/// A client that applies `Batch` records at a time. Their making is not timed.
FSide ReplayedSteps(size_t Batch) {
    const auto Server = std::make_shared<FServer>(FractalGround().MakeWorld(WithoutHistory()));
    const auto Client = std::make_shared<FClient>(FractalGround().MakeWorld());
    Client->Join(Server->Authority.Checkpoint());
    Server->bKeeps = true;
    return [Server, Client, Batch, Next = uint64_t{0}](uint64_t Calls) mutable {
        Server->Records.clear();
        for (uint64_t Call = 0; Call < Calls; ++Call) {
            Submit(*Server, Next++);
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
                   return FSides{Timed([Server](uint64_t Index) { Submit(*Server, Index); }), BareSteps(Options)};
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
        Submit(Server, 0);
        return FSides{Figure(double(Server.Records.back().Size)), Figure(32)};
    });
    // The ratio of this row is the number of players that one core serves. Sending the records is not counted.
    AddRow("Replication: a second of one of 256 players, 30 steps of radius 16", "a second", 0, [] {
        const auto Server = std::make_shared<FServer>(FractalGround().MakeWorld());
        const auto Second = [Server](uint64_t Index) {
            constexpr uint64_t kPlayers = 256;
            for (uint64_t Turn = Index * 30; Turn < (Index + 1) * 30; ++Turn) {
                Server->Request.Player = Turn % kPlayers;
                Submit(*Server, Turn % kPlayers * (Script().Commands.size() / kPlayers) + Turn / kPlayers);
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
    return Timed([Server = AfterSteps(Steps), Client = std::make_shared<FClient>(FractalGround().MakeWorld())](
                     uint64_t) { Client->Join(Server->Authority.Checkpoint()); });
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
    FClient Client(Ground.MakeWorld());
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

/// A client that predicts each step, and hears the server's answer this many steps later. Only the client is timed.
FSide PredictedSteps(size_t Lag) {
    const auto Server = std::make_shared<FServer>(FractalGround().MakeWorld(WithoutHistory()));
    const auto Client = std::make_shared<FClient>(FractalGround().MakeWorld());
    Client->Join(Server->Authority.Checkpoint());
    Server->bKeeps = true;
    const auto Predicted = std::make_shared<FTerrainWorld>();
    Require(Client->Replayer.PredictedWorld(*Predicted), "PredictedWorld");
    const auto Answer = [Server, Lag](uint64_t Index) {
        Server->Records.clear();
        if (Index >= Lag) {
            Submit(*Server, Index - Lag);
        }
    };
    return TimedAfter(Answer, [Server, Client, Predicted, Lag, Limits = FSculptLimits{}](uint64_t Index) {
        uint64_t Ticket = 0;
        Require(Client->Replayer.Predict(Script().Commands[Script().At(Index)], &Limits, Ticket), "Predict");
        if (Index >= Lag) {
            Require(Client->Replayer.Settle(Ticket - Lag, Server->Authority.Seq()), "Settle");
        }
        for (const FWire& Record : Server->Records) {
            Require(Client->Replayer.Receive(Record.Bytes.data(), Record.Size), "Receive");
        }
        Require(Client->Replayer.Apply(), "Apply");
    });
}

const FRows Rows([] {
    AddStepRows();
    for (const size_t Lag : {1, 8}) {
        AddRow("Replication: predict and confirm a step, " + std::to_string(Lag) + " in flight", "ApplyBrush", 0,
               [Lag] {
                   return FSides{PredictedSteps(Lag), BareSteps(WithoutHistory())};
               });
    }
    AddJoinRows();
});

} // namespace
