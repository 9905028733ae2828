// How a benchmark file adds rows to the table.
#pragma once

#include "Native/SculptCommand.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

/// Does some work this many times, and returns the nanoseconds that it took or, in a row with a unit, a figure.
using FSide = std::function<double(uint64_t Calls)>;

/// Our side of a row and the peer's. Leave them empty to skip a row that lacks its data.
struct FSides {
    FSide Ours, Peer;
};

/// Adds a timed row. `Target` is the least ratio of the peer's time to ours, or 0. `SetUp` runs only if the row does.
void AddRow(std::string Name, std::string Peer, double Target, std::function<FSides()> SetUp);

/// Adds a row of figures that are measured once, such as sizes. Smaller is better.
void AddFigure(std::string Name, std::string Peer, double Target, std::string Unit, std::function<FSides()> SetUp);

/// Runs a file's `AddRow` calls when the library loads.
struct FRows {
    explicit FRows(void (*Add)()) { Add(); }
};

template <typename TWork> double Nanoseconds(TWork&& Work) {
    const auto Start = std::chrono::steady_clock::now();
    Work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - Start).count();
}

/// A side that times `Call(Index)`. The index carries on from one run to the next.
template <typename TCall> FSide Timed(TCall Call) {
    return [Call, Next = uint64_t{0}](uint64_t Calls) mutable {
        const uint64_t First = Next;
        Next += Calls;
        return Nanoseconds([&] {
            for (uint64_t Index = First; Index < First + Calls; ++Index) {
                Call(Index);
            }
        });
    };
}

/// A side that runs `Prepare(Index)` before each `Call(Index)`, and times only the call.
template <typename TPrepare, typename TCall> FSide TimedAfter(TPrepare Prepare, TCall Call) {
    return [Prepare, Call, Next = uint64_t{0}](uint64_t Calls) mutable {
        double Total = 0;
        for (const uint64_t End = Next + Calls; Next < End; ++Next) {
            Prepare(Next);
            Total += Nanoseconds([&] { Call(Next); });
        }
        return Total;
    };
}

inline FSide Figure(double Value) {
    return [Value](uint64_t) { return Value; };
}

/// Stops the compiler from dropping the work behind a value.
template <typename T> void Keep(const T& Value) { asm volatile("" : : "r,m"(Value) : "memory"); }

/// Stops the benchmark if the work that it times is being refused.
void Require(bool bHolds, const char* What);
inline void Require(ETerrainStatus Status, const char* What) { Require(Status == ETerrainStatus::Ok, What); }
inline void Require(ESculptRefusal Refusal, const char* What) { Require(Refusal == ESculptRefusal::None, What); }

/// A path in the system's temporary folder, whose file is removed with this.
struct FScratchFile {
    std::string Path;

    explicit FScratchFile(const char* Extension);
    FScratchFile(const FScratchFile&) = delete;
    FScratchFile& operator=(const FScratchFile&) = delete;
    ~FScratchFile();
};

/// The bytes that the process has allocated and not freed.
double HeapBytes();
