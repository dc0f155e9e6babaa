// Runs one kernel launch to its end, with every check on.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "engine/module.hpp"
#include "memory/footprint.hpp"
#include "model/counters.hpp"
#include "model/demand.hpp"
#include "model/occupancy.hpp"

namespace cudalab {

using Dim3 = std::array<uint32_t, 3>;

// The caller has checked the shape and the shared memory against the device's and the kernel's limits.
struct Launch {
    Dim3 grid{1, 1, 1};
    Dim3 block{1, 1, 1};
    uint32_t dynamicSharedBytes = 0;
    std::vector<std::byte> parameters;  // laid out as KernelInfo says
    bool cooperative = false;
    Location site;                 // of the launch in host code
    uint64_t heapBytes = 8 << 20;  // what malloc in kernels may have handed out, in all

    // In warp instructions. Past either, the launch ends with a timeout finding.
    uint64_t blockInstructionLimit = 400'000'000;
    uint64_t launchInstructionLimit = UINT64_MAX;
    uint32_t cores = 1;  // changes the speed, never the result
    // Managed and pinned memory is always in the result's footprint. This adds all other memory, at some cost.
    bool wholeFootprint = false;
    const std::atomic<bool>* cancel = nullptr;  // once set, the launch stops soon
};

// How a launch ended early. On a GPU each of these is a sticky error.
enum class Fault : uint8_t { none, illegalAddress, misalignedAddress, trap, assertion, timeout, cancelled };

struct LineProfile {
    Location location;
    Counters counters;
    LineDemand demand;
};

struct LaunchResult {
    Fault fault = Fault::none;
    std::vector<Finding> findings;
    std::string output;       // of printf
    std::string errorOutput;  // of assert
    Counters counters;
    std::vector<LineProfile> lines;
    Occupancy occupancy;
    Skew skew;
    double modelledSeconds = 0;
    std::string_view bound;  // what the model says limits the launch, such as "memory" or "block scheduling"
    Footprint footprint;
    Signals signals;
};

// Throws Unsupported if the kernel reaches an instruction that is not modelled.
LaunchResult run(Kernel& kernel, const Launch& launch, AddressSpace& memory);

}  // namespace cudalab
