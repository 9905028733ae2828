// A whole seeded match over a bad network, with a host that does what docs/multiplayer.md says.
#include "ReplicationSupport.h"

#include <deque>
#include <set>

using namespace Replication;

namespace {

constexpr int kPlayers = 64, kPlayTicks = 120, kLastTick = 400;
constexpr uint64_t kCheater = 1000;

struct FPlayer : FClient {
    FTerrainWorld Predicted;
    int ArrivesAt = 0, MayAskToJoinAt = 0, Divergences = 0;
};

class FMatch {
public:
    explicit FMatch(uint32_t Seed) : Dice(Seed) {
        Server.Request.Rules.Limits = With(FSculptLimits{}, &FSculptLimits::bPaintGroundClass, true);
        Server.Request.Rules.WorkPerSecond = 100;
        for (int Index = 0; Index < kPlayers; ++Index) {
            FPlayer& Player = Players.emplace_back();
            Player.ArrivesAt = Index % 4 == 3 ? Dice.Below(kPlayTicks) : 0;
            EXPECT_EQ(Player.Replayer.PredictedWorld(Player.Predicted), EStatus::Ok);
        }
    }

    void Run() {
        for (Tick = 0; Tick < kLastTick; ++Tick) {
            Server.Request.NowSeconds = Tick / 30.0;
            for (const auto& Deliver : InFlight[Tick]) {
                Deliver();
            }
            InFlight.erase(Tick);
            RunServer();
            for (size_t Index = 0; Index < Players.size(); ++Index) {
                RunPlayer(Players[Index], Index);
            }
            if (Tick == kPlayTicks / 2) {
                // One client gets a damaged step. It has every record before it, so the good copy comes too late.
                Players[0].CatchUp(Server);
                EXPECT_EQ(Server.Authority.ApplyBrush(Raise(100, 70, 2, 90)), ERefusal::None);
                Players[0].Receive(Tampered(Server.Records[Server.Authority.Seq()]));
                EXPECT_EQ(Players[0].Replayer.Apply(), EStatus::Ok);
            }
        }
    }

    FServer Server{Hills(), {.BacklogBytes = 40'000}};
    std::deque<FPlayer> Players;
    std::set<ERefusal> CheatersRefusals;
    int Accepted = 0, Resent = 0;

private:
    void Reliably(const std::function<void()>& Deliver) { InFlight[Tick + 1 + Dice.Below(6)].push_back(Deliver); }

    /// A tenth is lost, and a tenth comes twice.
    void Unreliably(const std::function<void()>& Deliver) {
        const int Luck = Dice.Below(10);
        for (int Copies = Luck == 0 ? 0 : Luck == 1 ? 2 : 1; Copies > 0; --Copies) {
            Reliably(Deliver);
        }
    }

    void RunServer() {
        if (Tick < kPlayTicks) {
            Cheat();
            if (Tick % 25 == 0) {
                Server.Commit(Plate(Tick + 1, 20 + Tick, 40, 6, 4, 9000));
            }
        }
        if (Tick % 30 == 0 && Tick < kLastTick - 40) {
            Server.Authority.RecordHash();
        }
        for (; Broadcast < Server.Authority.Seq(); ++Broadcast) {
            for (FPlayer& Player : Players) {
                if (Tick >= Player.ArrivesAt) {
                    Unreliably([&Player, &Record = Server.Records.at(Broadcast + 1)] { Player.Receive(Record); });
                }
            }
        }
    }

    void Cheat() {
        FBytes Patch = Encode(Dice.Step());
        Patch[1] = static_cast<uint8_t>(ESculptKind::TilePatch);
        for (const FBytes& Bytes : {Patch, FBytes{1, 0, 7}, Encode(Raise(90, 90, 500, 100)),
                                    Encode(Raise(90, 90, 5, -90'000)), Encode(OnStroke(ESculptKind::UndoStroke, 77))}) {
            CheatersRefusals.insert(Server.Send(Bytes, kCheater));
        }
        for (int Flood = 0; Flood < 50; ++Flood) {
            CheatersRefusals.insert(Server.Send(Raise(90, 90, 5, -10), kCheater));
        }
    }

    void RunPlayer(FPlayer& Player, uint64_t Id) {
        if (Tick < Player.ArrivesAt) {
            return;
        }
        const bool bWasDiverged = Player.Replayer.State() == EState::Diverged;
        const EStatus Status = Player.Replayer.Apply(300);
        ASSERT_TRUE(Status == EStatus::Ok || Status == EStatus::Diverged) << LastTerrainError();
        Player.Divergences += Status == EStatus::Diverged && !bWasDiverged ? 1 : 0;
        if (Status == EStatus::Diverged || Player.Replayer.State() == EState::NeedsJoin) {
            return AskToJoin(Player);
        }
        if (Tick % 4 == 0) {
            Unreliably([this, &Player, Gaps = Player.Missing()] { Resend(Player, Gaps); });
        }
        if (Tick < kPlayTicks && Dice.OneIn(5)) {
            Sculpt(Player, Id);
        }
    }

    void Sculpt(FPlayer& Player, uint64_t Id) {
        const uint32_t Stroke = 1 + Tick / 20;
        const FSculptCommand Command =
            Dice.OneIn(60) ? OnStroke(ESculptKind::UndoStroke, Stroke) : InStroke(Stroke, Dice.Step());
        uint64_t Ticket = 0;
        Player.Replayer.Predict(Command, &Server.Request.Rules.Limits, Ticket);
        Reliably([this, &Player, Id, Command, Ticket] {
            // The game refuses some steps for reasons of its own.
            const uint64_t Seq = !Dice.OneIn(15) && Server.Send(Command, Id) == ERefusal::None ? Server.Answer : 0;
            Accepted += Seq != 0 ? 1 : 0;
            Reliably([&Player, Ticket, Seq] { EXPECT_EQ(Player.Replayer.Settle(Ticket, Seq), EStatus::Ok); });
        });
    }

    void Resend(FPlayer& Player, const std::vector<std::pair<uint64_t, uint64_t>>& Gaps) {
        for (const auto& [First, Last] : Gaps) {
            for (uint64_t Seq = First; Seq <= Last; ++Seq) {
                FBytes Record(Server.Authority.CopyRecord(Seq, nullptr, 0));
                if (Server.Authority.CopyRecord(Seq, Record.data(), Record.size()) == 0) {
                    return AskToJoin(Player);
                }
                ++Resent;
                Unreliably([&Player, Record] { Player.Receive(Record); });
            }
        }
    }

    void AskToJoin(FPlayer& Player) {
        if (Tick < Player.MayAskToJoinAt) {
            return;
        }
        Player.MayAskToJoinAt = Tick + 10;
        for (const FBytes& Piece : PiecesOf(Server.Authority.Checkpoint(), 1000)) {
            const auto Deliver = [&Player, Piece] {
                EXPECT_EQ(Player.Replayer.ReceivePiece(Piece.data(), Piece.size()), EStatus::Ok) << LastTerrainError();
            };
            Reliably(Deliver);
            Unreliably(Deliver);
        }
    }

    FDice Dice;
    int Tick = 0;
    uint64_t Broadcast = 0;
    std::map<int, std::vector<std::function<void()>>> InFlight;
};

} // namespace

TEST(Match, EveryHonestClientEndsOnTheServersHash) {
    FMatch Match(1);
    Match.Run();
    EXPECT_GT(Match.Accepted, 1000);
    EXPECT_GT(Match.Resent, 1000);
    EXPECT_EQ(Match.CheatersRefusals,
              (std::set{ERefusal::None, ERefusal::BadKind, ERefusal::Malformed, ERefusal::RadiusTooLarge,
                        ERefusal::TooStrong, ERefusal::UnknownStroke, ERefusal::OverBudget}));
    for (const FPlayer& Player : Match.Players) {
        EXPECT_EQ(Player.World.StateHash(), Match.Server.World.StateHash());
        EXPECT_EQ(Player.Predicted.StateHash(), Match.Server.World.StateHash());
        EXPECT_EQ(Player.Divergences, &Player == &Match.Players[0] ? 1 : 0) << "only the damaged step is noticed";
    }
}
