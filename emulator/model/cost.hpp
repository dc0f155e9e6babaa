// How long a launch would take on the emulated device, from what it did.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "model/counters.hpp"
#include "model/occupancy.hpp"

namespace cudalab {

struct Workload {
    Counters counters;
    Occupancy occupancy;
    uint64_t blocks = 0;
    uint64_t warps = 0;
    uint64_t issueSlots = 0;  // of every unit
    uint64_t fp64Slots = 0;
    uint64_t specialSlots = 0;
    uint64_t tensorSlots = 0;
    uint64_t memoryRounds = 0;         // times that a warp had to wait for global memory
    uint64_t partialStoreSectors = 0;  // beyond those that the stored bytes would fill
    uint64_t reachableBytes = 0;       // the size of the allocations that it touched
    uint64_t hottestAtomic = 0;        // the most global atomics that one instruction aimed at one address
};

struct Cost {
    double seconds = 0;
    std::string_view bound;
};

Cost costOf(const Workload& work);

}  // namespace cudalab
