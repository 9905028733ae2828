// The memory that the process really holds, which only glibc on Linux lets a test measure.
#pragma once

#include <cstdint>
#include <fstream>

#ifdef __GLIBC__
#include <malloc.h>
#include <unistd.h>

namespace Support {

/// False under a sanitizer, which replaces the allocator and holds freed memory back.
inline bool CanMeasureResident() { return mallinfo2().uordblks != 0; }

inline int64_t ResidentMiB() {
    int64_t Size = 0, Resident = 0;
    std::ifstream Pages("/proc/self/statm");
    Pages.exceptions(std::ios::failbit);
    Pages >> Size >> Resident;
    return Resident * sysconf(_SC_PAGESIZE) >> 20;
}

} // namespace Support
#endif
