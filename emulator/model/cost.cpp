// The constants are fitted to an H100's times. benchmarks/model has those, and holds the model against them.
#include "model/cost.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace cudalab {
namespace {

constexpr double launchSeconds = 2.8e-6;
constexpr double dramEfficiency = 0.965;
constexpr double cyclesToStartBlock = 150;      // on each multiprocessor
constexpr double cyclesOfHottestAtomic = 3.75;  // for the whole device

// These three are in cycles of one multiprocessor.
double l2Cycles(const Demand& asked) {
    return 0.12 * asked.readSectors + 0.55 * asked.readLines + 1.3 * asked.writtenSectors + 2.1 * asked.writtenLines +
           0.95 * asked.partialSectors + 2.3 * asked.atomics;
}

double loadStoreCycles(const Demand& asked) {
    return 0.93 * asked.cachePasses + 0.09 * asked.cacheLines + asked.sharedPasses + 5.9 * asked.sharedAtomics +
           11.5 * asked.sharedRetries + 1.1 * asked.shuffles;
}

// Four schedulers each issue an instruction in a cycle, and some units take fewer.
double instructionCycles(const Demand& asked) {
    return std::max({0.27 * asked.issueSlots, 0.325 * asked.integerSlots, 0.5 * asked.fp64Slots, 2 * asked.specialSlots,
                     0.5 * asked.tensorSlots});
}

// These two are in cycles for which one warp can do nothing else.
double memoryLatency(const Demand& asked) {
    const double fromDram = std::min(asked.dramReads / std::max(asked.readSectors, 1.0), 1.0);
    return 18 * asked.waits + 185 * asked.peerWaits + (335 + 380 * fromDram) * asked.farWaits;
}

// Addresses and tests are chains of integer steps, while a kernel's floating-point work mostly overlaps.
double ownLatency(const Demand& asked) {
    return 3 * asked.integerSlots + 10.5 * asked.branches + 6.5 * asked.shuffles + 30 * asked.sharedRetries;
}

// Resources work side by side, but not perfectly. The higher the power, the nearer this is to the longest time alone.
double overlapped(double power, std::initializer_list<double> times) {
    double sum = 0;
    for (const double time : times) sum += std::pow(time, power);
    return std::pow(sum, 1 / power);
}

// The blocks go in waves, each as long as one block's life.
double latencyCycles(const Workload& work, const Card& card) {
    constexpr double firstAndLastSteps = 510;
    constexpr double barrierLatency = 55;
    constexpr double ownQueueing = 0.47;  // the share of a block's work in the units that its other warps wait behind
    const Demand& asked = work.demand;
    const double resident = std::max(work.residentBlocks, 1.0);
    // Without a barrier, the warps that end early make room for another block.
    const double held = asked.barriers > 0 ? 1 : 1 / resident;
    const double ofWarps = memoryLatency(asked) * std::lerp(1.0, work.skew.loads, held) +
                           ownLatency(asked) * std::lerp(1.0, work.skew.instructions, held) +
                           barrierLatency * asked.barriers;
    const double inUnits = l2Cycles(asked) + loadStoreCycles(asked) + instructionCycles(asked);
    const double life = firstAndLastSteps + (ofWarps / work.warpsPerBlock + ownQueueing * inUnits) / work.blocks;
    return life * std::max(work.blocks / (card.multiprocessors * resident), 1.0);
}

// A warp with far more to load than the rest is still at it when they have ended.
double tailCycles(const Workload& work) {
    const double average = memoryLatency(work.demand) / (work.blocks * work.warpsPerBlock);
    return 1.13 * average * (work.skew.mostLoads - work.skew.loads);
}

}  // namespace

std::string_view Cost::bound() const { return std::ranges::max(limits, {}, &Limit::seconds).name; }

Cost costOf(const Workload& work, const Card& card) {
    const Demand& asked = work.demand;
    const double busy = std::min(work.blocks, card.multiprocessors);
    const double dram = 32 * (asked.dramReads + asked.dramWrites) / (dramEfficiency * card.peakBytesPerSecond);
    const double l2 = l2Cycles(asked) / busy / card.hertz;
    const double loadStore = loadStoreCycles(asked) / busy / card.hertz;
    const double latency = latencyCycles(work, card) / card.hertz;
    const double tail = tailCycles(work) / card.hertz;
    const double instructions = instructionCycles(asked) / busy / card.hertz;
    const double atomics = cyclesOfHottestAtomic * asked.hottestAtomics / card.hertz;
    const double starts = cyclesToStartBlock * work.blocks / card.multiprocessors / card.hertz;

    // A load queues at each of these on its way, so they hide each other less well than the rest.
    const double accesses = overlapped(2.4, {dram, l2, loadStore, latency});
    return {launchSeconds + overlapped(4.3, {accesses, instructions, atomics, starts}) + tail,
            {{{"memory", dram},
              {"L2 traffic", l2},
              {"load and store units", loadStore},
              {"latency", latency + tail},
              {"instructions", instructions},
              {"atomics", atomics},
              {"block scheduling", starts},
              {"launch overhead", launchSeconds}}}};
}

}  // namespace cudalab
