#include "model/cost.hpp"

#include <algorithm>
#include <cmath>

#include "base/spec.hpp"

namespace cudalab {
namespace {

// In cycles, or in units a cycle.
constexpr double launchCycles = 2800;
constexpr double dramBytesPerCycle =
    0.9 * 2 * spec::memoryClockKilohertz * (spec::memoryBusBits / 8.0) / spec::clockKilohertz;
constexpr double l2BytesPerCycle = 3 * dramBytesPerCycle;
constexpr double partialStorePenalty = 96;  // bytes: L2 must merge a sector that a store fills only in part
constexpr double cyclesToStartBlock = 140;
constexpr double memoryLatency = 500;
constexpr double instructionLatency = 4;
constexpr double sharedLatency = 8;
constexpr double barrierLatency = 25;
constexpr double cyclesPerContendedAtomic = 2;

double real(uint64_t count) { return static_cast<double>(count); }

}  // namespace

// Each resource needs some time on its own. They work side by side, so the slowest one decides.
Cost costOf(const Workload& work) {
    const Counters& counted = work.counters;
    const double blocks = std::max(real(work.blocks), 1.0);
    const double rounds = std::ceil(blocks / spec::multiprocessors);
    const double share = rounds / blocks;  // of the work, on the busiest multiprocessor
    const double waves = std::max(1.0, rounds / std::max(work.occupancy.blocksPerMultiprocessor, 1U));

    const double sectors = real(counted.globalLoadSectors + counted.globalStoreSectors);
    const double requests = real(counted.globalLoadRequests + counted.globalStoreRequests + counted.localRequests);
    const double wavefronts = real(counted.sharedLoadWavefronts + counted.sharedStoreWavefronts);
    const double dramBytes = std::min(32 * (sectors + real(counted.globalAtomics)), real(work.reachableBytes));
    // Loads that repeat mostly hit in L1, but every stored sector goes to L2.
    const double l2Bytes =
        std::max(dramBytes, 32 * (real(counted.globalStoreSectors) + 0.25 * real(counted.globalLoadSectors)) +
                                8 * real(counted.globalAtomics) + partialStorePenalty * real(work.partialStoreSectors));
    const double warpCycles = (instructionLatency * real(work.issueSlots) + memoryLatency * real(work.memoryRounds) +
                               sharedLatency * wavefronts + barrierLatency * real(counted.barriers)) /
                              std::max(real(work.warps), 1.0);

    const std::array limits{
        Cost{std::max(dramBytes / dramBytesPerCycle, l2Bytes / l2BytesPerCycle), "memory"},
        Cost{share * (std::max(requests, sectors / 4) + wavefronts +
                      real(counted.shuffles + counted.constantRequests / 4) + real(counted.sharedAtomics) / 8),
             "load and store units"},
        Cost{share * std::max({real(work.issueSlots) / 4, real(work.fp64Slots), 2 * real(work.specialSlots),
                               real(work.tensorSlots)}),
             "instructions"},
        Cost{cyclesPerContendedAtomic * real(work.hottestAtomic), "atomics"},
        Cost{rounds * cyclesToStartBlock, "block scheduling"},
        Cost{waves * warpCycles, "latency"}};
    const Cost slowest = *std::ranges::max_element(limits, {}, &Cost::seconds);
    return {(launchCycles + slowest.seconds) / (1e3 * spec::clockKilohertz),
            slowest.seconds < launchCycles / 2 ? "launch overhead" : slowest.bound};
}

}  // namespace cudalab
