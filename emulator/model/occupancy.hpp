#pragma once

#include <cstdint>
#include <string_view>

namespace cudalab {

struct Occupancy {
    uint32_t blocksPerMultiprocessor = 0;
    double fraction = 0;         // resident warps over the most that a multiprocessor holds
    std::string_view limitedBy;  // "threads", "blocks", "registers" or "shared memory"
};

Occupancy occupancyOf(uint32_t threadsPerBlock, uint32_t registers, uint32_t sharedBytes);

// The largest block whose registers fit a multiprocessor.
uint32_t maxThreadsFor(uint32_t registers);

}  // namespace cudalab
