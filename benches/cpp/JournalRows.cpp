// The journal, beside a deque under a mutex.
#include "Rows.h"

#include "Native/GroundJournal.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <random>
#include <thread>
#include <vector>

namespace {

constexpr size_t kCapacity = 4096;
using FBatch = std::array<FGroundChange, 64>;

class FDequeJournal {
public:
    [[gnu::noinline]] void Publish(const FGroundPublish& What) {
        const FTileRange& Tiles = What.Changed;
        const FGroundChange Entry{What.Revision,
                                  What.Seq,
                                  Tiles,
                                  {Tiles.Min.X * 32.0, Tiles.Min.Y * 32.0},
                                  {Tiles.Max.X * 32.0 + 32, Tiles.Max.Y * 32.0 + 32},
                                  What.Cause,
                                  What.Moved};
        const std::lock_guard Guard(Lock);
        Entries.push_back(Entry);
        if (Entries.size() > kCapacity) {
            Entries.pop_front();
            ++First;
        }
    }

    [[gnu::noinline]] FChangesRead ChangesSince(FGroundCursor& Cursor, FGroundChange* Out, size_t Capacity) {
        const std::lock_guard Guard(Lock);
        const uint64_t End = First + Entries.size();
        if (Cursor.Position < First) {
            Cursor.Position = End;
            return {0, true};
        }
        const size_t Count = std::min<size_t>(Capacity, End - Cursor.Position);
        std::copy_n(Entries.begin() + ptrdiff_t(Cursor.Position - First), Count, Out);
        Cursor.Position += Count;
        return {Count, false, Cursor.Position < End};
    }

private:
    std::mutex Lock;
    std::deque<FGroundChange> Entries;
    uint64_t First = 0;
};

/// A journal, and the writer and reader of it.
template <typename TJournal> struct TBench {
    TJournal Journal;
    FGroundPublish What{
        .Cause = EChangeCause::Sculpt, .Changed = {{3, 4}, {5, 6}}, .Moved = EGroundChangeWhat::Heights};
    alignas(128) FGroundCursor Cursor;
    FBatch Batch;

    TBench() {
        if constexpr (std::is_same_v<TJournal, FGroundJournal>) {
            Require(FGroundJournal::Create({0, 0, 1000, 2047, 2047}, kCapacity, Journal), "Create");
        }
        // The C library skips a mutex's atomics until a second thread has existed.
        std::thread([this] { Read(); }).join();
    }
    void Publish() {
        ++What.Revision;
        Journal.Publish(What);
    }
    size_t Read() { return Journal.ChangesSince(Cursor, Batch.data(), Batch.size()).Count; }

    template <typename TWork> double WhileReading(TWork Work) {
        std::atomic<bool> bStarted = false;
        const std::jthread Reader([&](const std::stop_token& Stop) {
            for (bStarted = true; !Stop.stop_requested();) {
                Read();
            }
        });
        while (!bStarted) {
            std::this_thread::yield();
        }
        return Work();
    }
};

/// A row whose two sides are `Side` of each journal.
template <typename TSide> std::function<FSides()> OnBoth(TSide Side) {
    return [Side] {
        return FSides{Side(std::make_shared<TBench<FGroundJournal>>()),
                      Side(std::make_shared<TBench<FDequeJournal>>())};
    };
}

template <typename TRead> FSides ReadBesideMemcpy(TRead Read) {
    const auto Bench = std::make_shared<TBench<FGroundJournal>>();
    const FGroundCursor Start = Bench->Cursor;
    for (size_t Entry = 0; Entry < kCapacity; ++Entry) {
        Bench->Publish();
    }
    const auto Source = std::make_shared<std::vector<FBatch>>(kCapacity / 64);
    return {Timed([Bench, Start, Read](uint64_t Index) {
                Bench->Cursor = Index % (kCapacity / 64) == 0 ? Start : Bench->Cursor;
                Require(Read(*Bench) == 64, "ChangesSince");
            }),
            Timed([Bench, Source, Bytes = Source->size() * sizeof(FGroundChange)](uint64_t Index) {
                Keep(std::memcpy(Bench->Batch.data(), (*Source)[Index % (kCapacity / 64)].data(), Bytes));
            })};
}

FSides FarPublishes(size_t Count) {
    std::mt19937 Random(6);
    std::vector<FFarChange> Changes(Count);
    for (FFarChange& Change : Changes) {
        const FTileXY Tile{int32_t(Random() % 60), int32_t(Random() % 60)};
        Change.EditTiles = {Tile, {Tile.X + 2, Tile.Y + 2}};
    }
    const auto Far = std::make_shared<TBench<FGroundJournal>>();
    Far->Journal.SetFarData(true);
    const auto Ours = [Far, Changes](uint64_t) {
        Far->What.FarChanges = Changes.data();
        Far->What.FarCount = Changes.size();
        Far->Publish();
    };
    const FSide Plain = Timed([Bench = std::make_shared<TBench<FGroundJournal>>()](uint64_t) { Bench->Publish(); });
    return {Timed(Ours), [Plain, Count](uint64_t Calls) { return Plain(Calls * Count); }};
}

const FRows Rows([] {
    AddRow("Journal: empty poll", "mutex + deque", 2,
           OnBoth([](auto Bench) { return Timed([Bench](uint64_t) { Keep(Bench->Read()); }); }));
    AddRow("Journal: read 64 entries", "memcpy", 1 / 1.25,
           [] { return ReadBesideMemcpy([](auto& Bench) { return Bench.Read(); }); });
    AddRow("Journal: read 64 entries from a new view", "memcpy", 0, [] {
        return ReadBesideMemcpy(
            [](auto& Bench) { return Bench.Journal.View().ChangesSince(Bench.Cursor, Bench.Batch.data(), 64).Count; });
    });
    AddRow("Journal: read 64 entries through a filter", "memcpy", 0, [] {
        return ReadBesideMemcpy([](auto& Bench) {
            return Bench.Journal
                .ChangesSince(Bench.Cursor, {.What = EGroundChangeWhat::Heights}, Bench.Batch.data(), 64)
                .Count;
        });
    });
    for (const size_t Count : {16, 256}) {
        AddRow("Journal: publish " + std::to_string(Count) + " far rectangles", "that many publishes", 0,
               [Count] { return FarPublishes(Count); });
    }
    AddRow("Journal: publish", "mutex + deque", 0,
           OnBoth([](auto Bench) { return Timed([Bench](uint64_t) { Bench->Publish(); }); }));
    AddRow("Journal: publish beside a spinning reader", "mutex + deque", 2, OnBoth([](auto Bench) {
               return [Bench, Publishes = Timed([Bench](uint64_t) { Bench->Publish(); })](uint64_t Calls) {
                   return Bench->WhileReading([&] { return Publishes(Calls); });
               };
           }));
    AddFigure("Journal: the same, 99.9th percentile", "mutex + deque", 1, "ns", OnBoth([](auto Bench) {
                  return Figure(Bench->WhileReading([&] {
                      std::vector<double> Times(1'000'000);
                      std::ranges::generate(Times, [&] { return Nanoseconds([&] { Bench->Publish(); }); });
                      std::ranges::sort(Times);
                      return Times[Times.size() / 1000 * 999];
                  }));
              }));
});

} // namespace
