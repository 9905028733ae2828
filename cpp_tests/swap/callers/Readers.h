// A reader of the journal, written against the page for FGroundChange.
#pragma once

#include "Native/TerrainWorld.h"

#include <functional>
#include <set>

/// What the script knows about the run, and the readers do not.
struct FHints {
    /// Publishes with too many far rectangles. How those merge is open, so only their joint bounds are printed.
    std::set<FRevision> Crowded;
    /// Far data has been on since the last load, so far levels can be mirrored.
    bool bFarData = false;
};

struct FSeen {
    size_t Entries = 0;
    bool bReset = false;
};

/// Keeps a copy of the ground that it refreshes only where entries point, and prints all that it reads.
class FReader {
public:
    FReader(const char* InName, size_t InBufferSize, const FHints& InHints)
        : Name(InName), BufferSize(InBufferSize), Hints(InHints) {}

    FSeen Read(const FGroundQuery& Query, const FTerrainGrid& Grid);
    FSeen ReadAsFarField(const FTerrainWorld& World);

    /// Reads a snapshot that is older than the last one that this reader caught up with.
    void ExpectNothingFrom(const FGroundQuery& Older);

private:
    using FPull = std::function<FChangesRead(FGroundChange* Out)>;

    FSeen CatchUp(const FPull& Pull, const FGroundQuery& Query, const FTerrainGrid& Grid);
    void Print(const std::vector<FGroundChange>& Entries) const;

    const char* Name;
    size_t BufferSize;
    const FHints& Hints;
    FGroundCursor Cursor;
    std::vector<FToyTile> Mirror;
};
