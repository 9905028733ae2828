// This folder is what the swap deletes. Its field orders and enumerator numbers differ from the library's on purpose.
#pragma once

#include <cstddef>
#include <cstdint>

using FRevision = uint64_t;

enum class ETerrainStatus { Failed, Ok };

struct FTileXY {
    int32_t X = 0, Y = 0;
};

struct FTileRange {
    FTileXY Min, Max{-1, -1};
};

struct FWorldXY {
    double X = 0, Y = 0;
};
