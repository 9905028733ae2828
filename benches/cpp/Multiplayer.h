// A server and a client, with no network between them.
#pragma once

#include "Native/SculptReplication.h"
#include "Rows.h"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

/// A command or a record.
struct FWire {
    /// A record of limits is longer than any command.
    std::array<uint8_t, 128> Bytes{};
    size_t Size = 0;

    static FWire Of(const FSculptCommand& Command) {
        FWire Wire;
        Wire.Size = EncodeSculptCommand(Command, Wire.Bytes.data(), Wire.Bytes.size());
        return Wire;
    }
};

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
                Require(Size <= Kept.Bytes.size(), "Keeping a record");
                Kept.Size = Size;
                std::copy_n(Record, Kept.Size, Kept.Bytes.begin());
            }
        };
        Require(FSculptAuthority::Create(*World, Sink, this, Authority), "Create");
    }

    /// One step under the default rules, at 30 steps a second.
    void Submit(const FWire& Wire) {
        Request.NowSeconds += 1.0 / 30;
        Require(Authority.Submit(Request, Wire.Bytes.data(), Wire.Size), "Submit");
    }

    void Apply(const FSculptCommand& Step) { Require(Authority.ApplyBrush(Step), "ApplyBrush"); }
};

struct FClient {
    std::shared_ptr<FTerrainWorld> World;
    FSculptReplayer Replayer;

    explicit FClient(std::shared_ptr<FTerrainWorld> Ground) : World(std::move(Ground)) {
        Require(FSculptReplayer::Create(*World, Replayer), "Create");
    }

    void Join(const FSculptCheckpoint& Checkpoint) {
        Require(Replayer.Join(Checkpoint.Data(), Checkpoint.Size()), "Join");
    }
};
