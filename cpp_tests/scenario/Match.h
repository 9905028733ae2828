// A small match: a server, and a client that joins late and gets its records out of order.
#pragma once

#include "Native/SculptReplication.h"
#include "Replay.h"

struct FMatch {
    static constexpr uint32_t kMostRecordBytes = 256;

    FReplay& Replay;
    FSculptAuthority Authority;
    FTerrainWorld Confirmed, Predicted;
    FSculptReplayer Replayer;

    explicit FMatch(FReplay& InReplay) : Replay(InReplay) {
        // The bytes themselves must be the same everywhere, or machines could not play together.
        const auto SeeRecord = [](void* Context, uint64_t, const uint8_t* Record, size_t Size) {
            // A record names its run, which is random. So only its position, flags and length are the same everywhere.
            static_cast<FReplay*>(Context)->SeeBytes(Record, 8);
            static_cast<FReplay*>(Context)->See(uint64_t{Size});
        };
        FSculptAuthorityOptions Options;
        Options.MaxRecordBytes = kMostRecordBytes;
        Require(FSculptAuthority::Create(Replay.World, SeeRecord, &Replay, Authority, Options) == ETerrainStatus::Ok,
                "the authority is made");
        Replay.MakeWorld(Confirmed);
        Require(FSculptReplayer::Create(Confirmed, Replayer) == ETerrainStatus::Ok, "the replayer is made");
        Require(Replayer.PredictedWorld(Predicted) == ETerrainStatus::Ok, "the predicted world is made");
    }

    /// Player 0 is the client, and predicts. Some steps break the limits, and some are undone.
    void PlayTurn(uint64_t Player) {
        FSculptRequest Request;
        Request.Player = Player;
        Request.NowSeconds = Replay.Stroke / 30.0;
        Request.Rules.bAllowUndo = true;
        Request.Rules.Limits.MaxRadius_mm = 20'000;
        Request.Rules.Limits.MaxStrength_mm = 2'500;
        Request.Rules.Limits.MaxDig_mm = 1'000 * static_cast<uint32_t>(Player + 1);
        FSculptCommand Command = Replay.AnyStep(Replay.UpTo(EBrushKind::Restore));
        uint64_t Ticket = 0;
        if (Player == 0) {
            Replay.See(Replayer.Predict(Command, &Request.Rules.Limits, Ticket));
            Replay.See(Predicted.StateHash());
        }
        Require(Replayer.Settle(Ticket, Submit(Request, Command)) == ETerrainStatus::Ok, "an answer is taken");
        if (Replay.UpTo(7) == 0) {
            Command.Kind = ESculptKind::UndoStroke;
            Submit(Request, Command);
        }
    }

    void Join() {
        const FSculptCheckpoint Checkpoint = Authority.Checkpoint();
        uint8_t Piece[1000];
        for (size_t Left = Checkpoint.PieceCount(sizeof(Piece)); Left > 0; --Left) {
            const size_t Size = Checkpoint.CopyPiece(Left - 1, Piece, sizeof(Piece));
            Replay.See(uint64_t{Size});
            Require(Replayer.ReceivePiece(Piece, Size) == ETerrainStatus::Ok, "a piece is taken");
        }
        Require(Replayer.Seq() == Authority.Seq(), "the client joins");
    }

    /// Sends all that the client has not applied, newest first, and loses a fifth of it.
    void Deliver() {
        for (uint64_t Seq = Authority.Seq(); Seq > Replayer.Seq(); --Seq) {
            uint8_t Record[kMostRecordBytes];
            const size_t Size = Authority.CopyRecord(Seq, Record, sizeof(Record));
            if (Replay.UpTo(4) != 0) {
                Require(Replayer.Receive(Record, Size) == ETerrainStatus::Ok, "a record is taken");
            }
        }
        Require(Replayer.Apply() == ETerrainStatus::Ok, "the records apply");
        Replay.See(Predicted.StateHash());
    }

private:
    uint64_t Submit(const FSculptRequest& Request, const FSculptCommand& Command) {
        uint8_t Bytes[kSculptCommandMaxBytes];
        const size_t Size = EncodeSculptCommand(Command, Bytes, sizeof(Bytes));
        uint64_t Seq = 0;
        Replay.See(Authority.Submit(Request, Bytes, Size, &Seq));
        return Seq;
    }
};
