// The check as an engine would write it for itself, in a file of its own so that it is called out of line.
#pragma once

#include "Native/SculptCommand.h"

#include <shared_mutex>
#include <unordered_set>

struct FNativeMasks {
    mutable std::shared_mutex Lock;
    std::unordered_set<uint64_t> Ids;
};

ESculptRefusal NativeCheck(const FSculptCommand& Command, const FSculptLimits& Limits, const FTerrainGrid* Grid,
                           const FNativeMasks* Masks);
