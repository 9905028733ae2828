// The authority of a match for three players. It prints its port, and ends when all three have played and left.
#include "Game.h"

#include <set>

namespace {

constexpr size_t kPlayers = 3, kPieceBytes = 1000;
constexpr uint64_t kMostResentAtOnce = 256;

class FServer {
public:
    FServer() { Require(FSculptAuthority::Create(World, Broadcast, this, Authority)); }

    void Run() {
        ENetHost* Host = OpenHost(kPlayers);
        std::printf("server port: %u\n", Host->address.port);
        bool bBuilt = false;
        for (int Frame = 1; Finished.size() < kPlayers || !Peers.empty(); ++Frame) {
            RunFrame(Host, *this);
            if (Frame % 15 == 0 && !Peers.empty()) {
                Authority.RecordHash();
            }
            if (!bBuilt && Accepted >= 100) {
                bBuilt = true;
                BuildPad();
            }
        }
        enet_host_destroy(Host);
        std::printf("server accepted %d commands and refused %d\n", Accepted, Refused);
        PrintHash("server", World);
    }

    void OnConnect(ENetPeer* Peer) { Peers.insert(Peer); }

    void OnDisconnect(ENetPeer* Peer) {
        Peers.erase(Peer);
        Require(Authority.RemovePlayer(Peer->incomingPeerID));
    }

    void OnMessage(ENetPeer* From, const FMessage& Message) {
        if (Message.Kind == EMessage::Command) {
            Submit(From, Message);
        } else if (Message.Kind == EMessage::Join) {
            SendCheckpoint(From);
        } else if (Message.Kind == EMessage::Resend) {
            Resend(From, Message.A, Message.B);
        } else if (Message.Kind == EMessage::Done && Finished.insert(From).second && Finished.size() == kPlayers) {
            const uint64_t Last = Authority.RecordHash();
            for (ENetPeer* Peer : Peers) {
                Send(Peer, {EMessage::GameOver, Last});
            }
        }
    }

private:
    static void Broadcast(void* Self, uint64_t /*Seq*/, const uint8_t* Record, size_t Size) {
        for (ENetPeer* Peer : static_cast<FServer*>(Self)->Peers) {
            Send(Peer, {.Kind = EMessage::Record, .Bytes = {Record, Size}});
        }
    }

    void Submit(ENetPeer* From, const FMessage& Message) {
        FSculptRequest Request;
        Request.Player = From->incomingPeerID;
        Request.NowSeconds = SecondsSinceStart();
        // A land claim that clients know nothing of, so that some of their predictions are wrong.
        Request.Allow = [](void*, const FSculptCommand* Command, const FGroundReport*) {
            return Command->CentreX_mm < 200'000;
        };
        uint64_t Seq = 0;
        const ESculptRefusal Refusal = Authority.Submit(Request, Message.Bytes.data(), Message.Bytes.size(), &Seq);
        ++(Refusal == ESculptRefusal::None ? Accepted : Refused);
        Send(From, {EMessage::Answer, Message.A, Seq});
    }

    void SendCheckpoint(ENetPeer* To) const {
        const FSculptCheckpoint Checkpoint = Authority.Checkpoint();
        uint8_t Piece[kPieceBytes];
        for (size_t Index = 0; Index < Checkpoint.PieceCount(kPieceBytes); ++Index) {
            Send(To, {.Kind = EMessage::Piece, .Bytes = {Piece, Checkpoint.CopyPiece(Index, Piece, kPieceBytes)}});
        }
        std::printf("server sent a checkpoint of %zu bytes at record %llu\n", Checkpoint.Size(),
                    static_cast<unsigned long long>(Checkpoint.Seq()));
    }

    void Resend(ENetPeer* To, uint64_t First, uint64_t Last) const {
        uint8_t Record[FSculptAuthorityOptions{}.MaxRecordBytes];
        for (uint64_t Seq = First; Seq <= Last && Seq - First < kMostResentAtOnce; ++Seq) {
            const size_t Size = Authority.CopyRecord(Seq, Record, sizeof(Record));
            if (Size == 0) {
                return SendCheckpoint(To);
            }
            Send(To, {.Kind = EMessage::Record, .Bytes = {Record, Size}});
        }
    }

    void BuildPad() {
        const FFeatureOp Pad{EFeatureOpKind::Insert, {1, 128'000, 128'000, 6'000, 10'000, 6'000}};
        FFeatureEdit Edit;
        Require(Authority.Commit(&Pad, 1, Edit));
        std::printf("server built a pad: the match is under way\n");
    }

    FTerrainWorld World = MakeGround();
    FSculptAuthority Authority;
    std::set<ENetPeer*> Peers, Finished;
    int Accepted = 0, Refused = 0;
};

} // namespace

int main() {
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    FServer().Run();
}
