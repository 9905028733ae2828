// Commits the fault that its argument names, so that scripts/sanitize can see each sanitizer catch something.
// In the "rust-" faults a careless caller makes the library do the harm, where only instrumented Rust code sees it.
#include "Native/SculptReplication.h"

#include <climits>
#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <thread>

namespace {

// NOLINTBEGIN(clang-analyzer-*): the faults are the point.

/// Hides a value from the compiler, which would otherwise warn of the fault or remove it.
template <typename T> T Hidden(T Value) {
    const volatile T Copy = Value;
    return Copy;
}

template <typename T> T* Freed() {
    T* const Memory = new T();
    delete Hidden(Memory);
    return Memory;
}

template <typename TWork> void OnTwoThreads(const TWork& Work) {
    std::thread First(Work), Second(Work);
    First.join();
    Second.join();
}

FGroundJournal MakeJournal() {
    FGroundJournal Journal;
    FGroundJournal::Create({0, 0, 1000, 64, 64}, 100, Journal);
    return Journal;
}

/// The library reads and writes the cursor by itself, and not through a `memcpy` that a sanitizer would intercept.
void Poll(FGroundCursor* Cursor) { MakeJournal().ChangesSince(*Cursor, nullptr, 0); }

FGroundCursor SharedCursor;
int SharedCount = 0;

void CopyACheckpointOverItself() {
    FTerrainWorld World;
    FTerrainWorld::Create({0, 0, 1000, 64, 64}, nullptr, World);
    FSculptAuthority Authority;
    FSculptAuthority::Create(
        World, [](void*, uint64_t, const uint8_t*, size_t) {}, nullptr, Authority);
    const FSculptCheckpoint Checkpoint = Authority.Checkpoint();
    Checkpoint.CopyPiece(0, const_cast<uint8_t*>(Checkpoint.Data()), Checkpoint.Size());
}

void LeakAJournal() {
    // On a thread that ends, so that no stale copy of the handle is left on a stack.
    std::thread([] {
        alignas(FGroundJournal) char NeverDestroyed[sizeof(FGroundJournal)];
        new (NeverDestroyed) FGroundJournal(MakeJournal());
    }).join();
}

void RaceOnACursor() {
    // A view takes no lock and counts no reference, so nothing puts the two reads in order by chance.
    const FGroundJournalView View = MakeJournal().View();
    OnTwoThreads([&] { View.ChangesSince(SharedCursor, nullptr, 0); });
}

const std::map<std::string, void (*)()> kFaults{
    {"none", [] { Poll(&SharedCursor); }},
    {"cpp-use-after-free", [] { SharedCount = *Freed<int>(); }},
    {"cpp-signed-overflow", [] { SharedCount = Hidden(INT_MAX) + 1; }},
    {"cpp-race", [] { OnTwoThreads([] { ++SharedCount; }); }},
    {"rust-use-after-free", [] { Poll(Freed<FGroundCursor>()); }},
    {"rust-overrun", [] { Poll(Hidden(std::make_unique<FGroundCursor[]>(1).get()) + 1); }},
    {"rust-overlap", CopyACheckpointOverItself},
    {"rust-leak", LeakAJournal},
    {"rust-race", RaceOnACursor}};

// NOLINTEND(clang-analyzer-*)

} // namespace

int main(int Count, char** Arguments) {
    const auto Fault = kFaults.find(Count == 2 ? Arguments[1] : "");
    if (Fault == kFaults.end()) {
        std::fputs("usage: orrery_planted_faults FAULT\n", stderr);
        return 2;
    }
    Fault->second();
}
