// What the server and its clients agree on: the ground, the messages, and how ENet carries them.
#pragma once

#include "Native/SculptReplication.h"

#include <enet/enet.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

using FBytes = std::span<const uint8_t>;

enum class EMessage : uint8_t {
    // From a client.
    Join,    // Asks for a checkpoint.
    Command, // A is the ticket.
    Resend,  // Asks for records A to B.
    Done,    // It will send no more commands.
    // From the server.
    Piece,
    Record,   // The only message that may be lost or reordered.
    Answer,   // A is the ticket, and B the record's position or 0.
    GameOver, // A is the last position to apply.
};

struct FMessage {
    EMessage Kind = {};
    uint64_t A = 0, B = 0;
    FBytes Bytes = {};
};

/// Both ends are on one machine, so the numbers go in its byte order.
constexpr size_t kMessageHeaderBytes = 17;
constexpr double kTimeLimitSeconds = 30;

inline void Require(bool bHolds, const char* What) {
    if (!bHolds) {
        std::fprintf(stderr, "%s\n", What);
        std::exit(1);
    }
}

inline void Require(ETerrainStatus Status) { Require(Status == ETerrainStatus::Ok, LastTerrainError()); }

inline double SecondsSinceStart() {
    static const auto Start = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - Start).count();
}

/// Every machine makes the same base, as a game ships the same map.
inline FTerrainWorld MakeGround() {
    constexpr int32_t kCells = 256;
    std::vector<int32_t> Heights_mm;
    for (int32_t Y = 0; Y <= kCells; ++Y) {
        for (int32_t X = 0; X <= kCells; ++X) {
            Heights_mm.push_back((X - 128) * (X - 128) + Y * 40);
        }
    }
    FTerrainWorld World;
    Require(FTerrainWorld::Create({0, 0, 1000, kCells, kCells}, Heights_mm.data(), World));
    return World;
}

inline ENetAddress Loopback(uint16_t Port) { return {ENET_HOST_TO_NET_32(0x7F000001), Port}; }

/// A host on a free port of 127.0.0.1.
inline ENetHost* OpenHost(size_t Peers) {
    Require(enet_initialize() == 0, "ENet could not start.");
    const ENetAddress Address = Loopback(0);
    ENetHost* Host = enet_host_create(&Address, Peers, 1, 0, 0);
    Require(Host != nullptr, "No port could be opened on 127.0.0.1.");
    return Host;
}

inline void Send(ENetPeer* To, const FMessage& Message) {
    const auto Delivery = Message.Kind == EMessage::Record ? ENET_PACKET_FLAG_UNSEQUENCED : ENET_PACKET_FLAG_RELIABLE;
    ENetPacket* Packet = enet_packet_create(nullptr, kMessageHeaderBytes + Message.Bytes.size(), Delivery);
    Require(Packet != nullptr, "There is no memory for a packet.");
    Packet->data[0] = static_cast<uint8_t>(Message.Kind);
    std::memcpy(Packet->data + 1, &Message.A, sizeof(Message.A));
    std::memcpy(Packet->data + 9, &Message.B, sizeof(Message.B));
    std::copy(Message.Bytes.begin(), Message.Bytes.end(), Packet->data + kMessageHeaderBytes);
    if (enet_peer_send(To, 0, Packet) != 0) {
        enet_packet_destroy(Packet);
    }
}

/// Hands one frame's network events to `Side`.
template <typename TSide> void RunFrame(ENetHost* Host, TSide& Side) {
    Require(SecondsSinceStart() < kTimeLimitSeconds, "The match did not end in time.");
    for (const double End = SecondsSinceStart() + 1.0 / 60; SecondsSinceStart() < End;) {
        ENetEvent Event;
        Require(enet_host_service(Host, &Event, 2) >= 0, "The network failed.");
        if (Event.type == ENET_EVENT_TYPE_CONNECT) {
            Side.OnConnect(Event.peer);
        } else if (Event.type == ENET_EVENT_TYPE_DISCONNECT) {
            Side.OnDisconnect(Event.peer);
        } else if (Event.type == ENET_EVENT_TYPE_RECEIVE) {
            const FBytes Bytes(Event.packet->data, Event.packet->dataLength);
            if (Bytes.size() >= kMessageHeaderBytes) {
                FMessage Message{static_cast<EMessage>(Bytes[0]), 0, 0, Bytes.subspan(kMessageHeaderBytes)};
                std::memcpy(&Message.A, &Bytes[1], sizeof(Message.A));
                std::memcpy(&Message.B, &Bytes[9], sizeof(Message.B));
                Side.OnMessage(Event.peer, Message);
            }
            enet_packet_destroy(Event.packet);
        }
    }
}

inline void PrintHash(const char* Who, const FTerrainWorld& World) {
    std::printf("%s hash: %016llx\n", Who, static_cast<unsigned long long>(World.StateHash()));
}
