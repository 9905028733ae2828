// A player who joins, drags a brush across the map with prediction, and ends on the server's ground.
#include "Game.h"

#include <string>

namespace {

constexpr int kSteps = 120;

class FClient {
public:
    explicit FClient(int InNumber) : Number(InNumber) {
        Require(FSculptReplayer::Create(Confirmed, Replayer));
        Require(Replayer.PredictedWorld(Predicted));
    }

    void Run(uint16_t Port) {
        ENetHost* Host = OpenHost(1);
        const ENetAddress Address = Loopback(Port);
        Server = enet_host_connect(Host, &Address, 1, 0);
        Require(Server != nullptr, "The connection could not be started.");
        while (Replayer.Seq() < LastSeq) {
            RunFrame(Host, *this);
            KeepUp();
        }
        enet_peer_disconnect(Server, 0);
        while (bConnected) {
            RunFrame(Host, *this);
        }
        enet_host_destroy(Host);
        Require(Predicted.StateHash() == Confirmed.StateHash(), "The prediction did not settle.");
        PrintHash(("client " + std::to_string(Number)).c_str(), Confirmed);
    }

    void OnConnect(ENetPeer* /*Peer*/) { bConnected = true; }

    void OnDisconnect(ENetPeer* /*Peer*/) {
        Require(Replayer.Seq() >= LastSeq, "The server went away.");
        bConnected = false;
    }

    void OnMessage(ENetPeer* /*From*/, const FMessage& Message) {
        if (Message.Kind == EMessage::Record) {
            Require(Replayer.Receive(Message.Bytes.data(), Message.Bytes.size()));
        } else if (Message.Kind == EMessage::Piece) {
            Require(Replayer.ReceivePiece(Message.Bytes.data(), Message.Bytes.size()));
            bAskedToJoin = NeedsCheckpoint();
        } else if (Message.Kind == EMessage::Answer) {
            Require(Replayer.Settle(Message.A, Message.B));
        } else if (Message.Kind == EMessage::GameOver) {
            LastSeq = Message.A;
        }
    }

private:
    bool NeedsCheckpoint() const {
        return Replayer.State() == ESculptReplayState::NeedsJoin || Replayer.State() == ESculptReplayState::Diverged;
    }

    void KeepUp() {
        if (NeedsCheckpoint()) {
            if (bConnected && !bAskedToJoin) {
                bAskedToJoin = true;
                Send(Server, {EMessage::Join});
            }
            return;
        }
        const ETerrainStatus Status = Replayer.Apply(500);
        Require(Status == ETerrainStatus::Ok || Status == ETerrainStatus::Diverged, LastTerrainError());
        FSculptSeqRange Gap;
        if (Replayer.Missing(&Gap, 1) > 0) {
            Send(Server, {EMessage::Resend, Gap.First, Gap.Last});
        }
        if (Steps < kSteps) {
            Sculpt();
        }
    }

    /// The players' paths cross, so the order that the server chooses matters.
    void Sculpt() {
        constexpr EBrushKind kBrushes[] = {EBrushKind::Raise, EBrushKind::Smooth, EBrushKind::Paint};
        FSculptCommand Step;
        Step.Stroke = 1 + Steps / 20;
        Step.Brush = kBrushes[(Step.Stroke + Number) % 3];
        Step.CentreX_mm = 10'000 + Steps * 2'000;
        Step.CentreY_mm = 110'000 + (Steps - kSteps / 2) * (Number - 2) * 300;
        Step.Radius_mm = 9'000;
        Step.Strength_mm = -400;
        Step.PaintLayer = static_cast<uint8_t>(Number);

        const FSculptLimits Limits;
        uint64_t Ticket = 0;
        if (Replayer.Predict(Step, &Limits, Ticket) != ESculptRefusal::None) {
            return;
        }
        uint8_t Bytes[kSculptCommandMaxBytes];
        Send(Server, {EMessage::Command, Ticket, 0, {Bytes, EncodeSculptCommand(Step, Bytes, sizeof(Bytes))}});
        if (++Steps == kSteps) {
            Send(Server, {EMessage::Done});
        }
    }

    /// A game draws `Predicted`, and hashes or saves `Confirmed`.
    FTerrainWorld Confirmed = MakeGround(), Predicted;
    FSculptReplayer Replayer;
    ENetPeer* Server = nullptr;
    int Number, Steps = 0;
    uint64_t LastSeq = UINT64_MAX;
    bool bConnected = false, bAskedToJoin = false;
};

} // namespace

int main(int Count, char** Arguments) {
    const char* Usage = "Usage: orrery_multiplayer_client PORT NUMBER, where NUMBER is 1, 2 or 3.";
    Require(Count == 3, Usage);
    const long Port = std::strtol(Arguments[1], nullptr, 10), Number = std::strtol(Arguments[2], nullptr, 10);
    Require(Port > 0 && Port <= UINT16_MAX && Number >= 1 && Number <= 3, Usage);
    FClient(static_cast<int>(Number)).Run(static_cast<uint16_t>(Port));
}
