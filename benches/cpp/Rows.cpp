// The table's rows, as benches/table/rows.rs reads them.
#include "Rows.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <malloc.h>
#include <unistd.h>
#include <vector>

namespace {

struct FRow {
    std::string Name, Peer, Unit;
    double Target;
    std::function<FSides()> SetUp;
};

struct FRowText {
    const char *Name, *Peer, *Unit;
    double Target;
};

std::vector<FRow>& Rows() {
    static std::vector<FRow> All;
    return All;
}

FSides Current;

const FRowText* Describe(size_t Index) {
    static FRowText Text;
    if (Index >= Rows().size()) {
        return nullptr;
    }
    const FRow& Row = Rows()[Index];
    Text = {Row.Name.c_str(), Row.Peer.c_str(), Row.Unit.c_str(), Row.Target};
    return &Text;
}

void TearDown() { Current = {}; }

bool SetUp(size_t Index) {
    TearDown();
    Current = Rows()[Index].SetUp();
    return Current.Ours && Current.Peer;
}

double Run(bool bOurs, uint64_t Calls) { return (bOurs ? Current.Ours : Current.Peer)(Calls); }

} // namespace

struct FBenchEntries {
    const FRowText* (*Describe)(size_t);
    bool (*SetUp)(size_t);
    double (*Run)(bool, uint64_t);
    void (*TearDown)();
};
extern "C" const FBenchEntries OrreryBench{Describe, SetUp, Run, TearDown};

void AddRow(std::string Name, std::string Peer, double Target, std::function<FSides()> SetUp) {
    AddFigure(std::move(Name), std::move(Peer), Target, "", std::move(SetUp));
}

void AddFigure(std::string Name, std::string Peer, double Target, std::string Unit, std::function<FSides()> SetUp) {
    Rows().push_back({std::move(Name), std::move(Peer), std::move(Unit), Target, std::move(SetUp)});
}

void Require(bool bHolds, const char* What) {
    if (!bHolds) {
        std::fprintf(stderr, "%s failed. The last error was: %s\n", What, LastTerrainError());
        std::abort();
    }
}

FScratchFile::FScratchFile(const char* Extension) {
    static int Count = 0;
    const std::string Name = "orrery-" + std::to_string(getpid()) + "-" + std::to_string(++Count) + Extension;
    Path = std::filesystem::temp_directory_path() / Name;
}

FScratchFile::~FScratchFile() { std::remove(Path.c_str()); }

double HeapBytes() {
    const struct mallinfo2 Heap = mallinfo2();
    return static_cast<double>(Heap.uordblks + Heap.hblkhd);
}
