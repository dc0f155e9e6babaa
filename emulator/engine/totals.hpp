// What all the cores of a launch counted. These are whole numbers, so they do not depend on which core ran what.
#pragma once

#include <memory>
#include <vector>

#include "engine/core.hpp"

namespace cudalab {

struct Totals {
    struct Site {
        Counters counters;
        CacheSample sample;
        uint64_t atomics = 0;  // operations in L2
    };

    explicit Totals(const std::vector<std::unique_ptr<Core>>& cores);

    std::vector<SegmentTally> segments;
    std::vector<Site> sites;
    WarpTally instructions;
    WarpTally loads;
    // Sectors that go to or from DRAM, if L2 keeps each that is used again.
    uint64_t firstReads = 0;
    uint64_t firstWrites = 0;
    uint64_t hottestAtomics = 0;
};

}  // namespace cudalab
