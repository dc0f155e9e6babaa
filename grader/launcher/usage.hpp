// Measures what no resource limit can bound.
#pragma once

#include <cstdint>

namespace cudalab::launcher {

struct Usage {
    int64_t memoryBytes = 0;
    int64_t threads = 0;
    int64_t diskBytes = 0;
};

// `process` is its folder in /proc. The disk is left out if `scratch` is -1, and counted no further than `mostDisk`.
Usage measure(int process, int scratch, int64_t mostDisk);

}  // namespace cudalab::launcher
