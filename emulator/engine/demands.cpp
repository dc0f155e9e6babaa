#include "engine/demands.hpp"

#include <algorithm>

#include "base/spec.hpp"
#include "engine/load_groups.hpp"
#include "engine/loops.hpp"

namespace cudalab {
namespace {

double real(uint64_t count) { return static_cast<double>(count); }

double shareOf(uint64_t part, uint64_t whole, double ifUnknown) {
    return whole == 0 ? ifUnknown : real(part) / real(whole);
}

uint64_t warpsPerBlock(const Plan& plan) { return (plan.threadsPerBlock + laneCount - 1) / laneCount; }

// The segments that run more often when the data grows and the grid does not: the loops that do the loading. Where a
// thread has so few elements that an unrolled loop is never entered, the loads themselves stand for it.
std::vector<bool> growingSegments(const Program& program, const Totals& totals) {
    const std::vector<bool> inLoop = loadingLoopsOf(program);
    std::vector<bool> withLoads = inLoop;
    std::array<uint64_t, 2> loaded{};  // outside loops, and inside
    for (size_t index = 0; index < inLoop.size(); ++index)
        for (const Instruction& instruction : program.segments[index].instructions())
            if (loadsGlobal(program, instruction)) {
                withLoads[index] = true;
                loaded[inLoop[index] ? 1 : 0] += totals.sites[instruction.mode].counters.globalIdealSectors;
            }
    return loaded[1] >= loaded[0] ? inLoop : withLoads;
}

class Estimate {
public:
    Estimate(const Plan& plan, const Totals& totals, const Occupancy& occupancy)
        : lines(plan.scene.program.lines.size()),
          program_(plan.scene.program),
          totals_(totals),
          grows_(growingSegments(program_, totals)),
          looped_(loopedLoadsOf(program_, totals.segments)) {
        constexpr double cacheBytes = 256 << 10;  // of a multiprocessor, for L1 and shared memory together
        const Dim3& grid = plan.launch.grid;
        const double resident = std::clamp(real(grid[0]) * grid[1] * grid[2] / spec::multiprocessors, 1.0,
                                           real(std::max(occupancy.blocksPerMultiprocessor, 1U)));
        linesOfWarp_ = (cacheBytes / resident - plan.sharedBytes) / 128 / real(warpsPerBlock(plan));

        for (uint32_t index = 0; index < totals.segments.size(); ++index)
            if (totals.segments[index].runs != 0) addSegment(index);
        for (const std::vector<Load>& group : loadGroupsOf(program_, totals.segments)) addWait(group);
        shareOut(totals.firstReads, &Demand::readSectors, &Demand::dramReads);
        shareOut(totals.firstWrites, &Demand::writtenSectors, &Demand::dramWrites);
        shareOut(totals.hottestAtomics, &Demand::atomics, &Demand::hottestAtomics);
    }

    std::vector<LineDemand> lines;

private:
    Demand& demandAt(uint32_t line, uint32_t segment) {
        return grows_[segment] ? lines[line].looped : lines[line].once;
    }

    void addSegment(uint32_t index) {
        const double runs = real(totals_.segments[index].runs);
        for (const Instruction& instruction : program_.segments[index].instructions()) {
            const Annotation& about = program_.about(instruction);
            if (about.issueSlots == 0) continue;
            Demand& demand = demandAt(about.line, index);
            const double slots = about.issueSlots * runs;
            demand.issueSlots += slots;
            if (about.unit == isa::Unit::integer && about.effect == Effect::none) demand.integerSlots += slots;
            if (about.unit == isa::Unit::fp64) demand.fp64Slots += slots;
            if (about.unit == isa::Unit::special) demand.specialSlots += slots;
            if (about.unit == isa::Unit::tensor) demand.tensorSlots += slots;
            if (about.unit == isa::Unit::shuffle) demand.shuffles += runs;
            if (about.effect == Effect::barrier) demand.barriers += runs;
            if (about.effect == Effect::branch) demand.branches += runs;
            if (about.effect != Effect::load && about.effect != Effect::store && about.effect != Effect::atomic)
                continue;
            const Totals::Site& total = totals_.sites[instruction.mode];
            const bool isMerged = program_.sites[instruction.mode].machineBytes == 0;  // into its neighbour's
            const double share = looped_[instruction.mode].share;
            demand.issueSlots -= isMerged ? slots : slots * (1 - share);
            addShared(total.counters, runs, demand);
            addGlobal(total, share, demand);
        }
    }

    // ptxas loops on a load and a compare-and-swap for a floating-point atomic, which is why that one has loads.
    static void addShared(const Counters& counted, double runs, Demand& demand) {
        if (counted.sharedAtomics == 0)
            demand.sharedPasses +=
                real(counted.sharedLoadWavefronts + counted.sharedStoreWavefronts + counted.localRequests);
        else if (counted.sharedLoadWavefronts == 0)
            demand.sharedAtomics += runs;
        else
            demand.sharedRetries += real(counted.sharedLoadWavefronts);
    }

    // The share of an instruction's repeated loads whose lines have left L1, which all resident warps fill.
    [[nodiscard]] double evicted(const CacheSample& sample) const {
        const double distance = shareOf(sample.distance, sample.repeatedSectors, 0);
        return distance <= linesOfWarp_ ? 0 : 1 - linesOfWarp_ / distance;
    }

    void addGlobal(const Totals::Site& total, double share, Demand& demand) const {
        const Counters& counted = total.counters;
        const CacheSample& sample = total.sample;
        const double requests = share * real(counted.globalLoadRequests + counted.globalStoreRequests);
        const double touched = requests * shareOf(sample.lines, sample.requests, 1);
        demand.cachePasses += requests * shareOf(sample.passes, sample.requests, 1);
        demand.atomics += real(total.atomics);
        if (counted.globalStoreRequests != 0) {
            demand.writtenSectors += real(counted.globalStoreSectors);
            demand.writtenLines += touched;
            demand.partialSectors += real(counted.globalStoreSectors - counted.globalIdealSectors);
            return;
        }
        const double lost = evicted(sample) * shareOf(sample.repeatedSectors, sample.sectors, 0);
        demand.cacheLines += touched;
        demand.readSectors +=
            share * real(counted.globalLoadSectors) * (shareOf(sample.newSectors, sample.sectors, 1) + lost);
        demand.readLines += touched * std::min(1.0, shareOf(sample.newLines, sample.lines, 1) + lost);
    }

    // A warp waits once for a whole group, and as long as for its slowest load.
    void addWait(const std::vector<Load>& group) {
        double waits = 0;
        double farWaits = 0;
        double peerWaits = 0;
        Load slowest = group.front();
        for (const Load load : group) {
            const Totals::Site& total = totals_.sites[load.site];
            const LoopedLoad& looped = looped_[load.site];
            const double together = looped.unrolled ? std::max(1.0, 4 / real(group.size())) : 1;
            const double requests = looped.share * real(total.counters.globalLoadRequests) / together;
            const double fresh = shareOf(total.sample.newRequests, total.sample.requests, 1);
            const double far = requests * (fresh + (1 - fresh) * evicted(total.sample));
            if (far > farWaits) slowest = load;
            waits = std::max(waits, requests);
            farWaits = std::max(farWaits, far);
            peerWaits = std::max(peerWaits, requests * shareOf(total.sample.peerRequests, total.sample.requests, 0));
        }
        Demand& demand = demandAt(program_.sites[slowest.site].line, slowest.segment);
        demand.waits += waits;
        demand.farWaits += farWaits;
        demand.peerWaits += std::min(peerWaits, waits - farWaits);
    }

    // Gives each line its part of an amount that is known only for the whole launch.
    void shareOut(uint64_t amount, double Demand::*whole, double Demand::*part) {
        double sum = 0;
        for (const LineDemand& line : lines) sum += line.once.*whole + line.looped.*whole;
        const double share = sum <= real(amount) ? 1 : real(amount) / sum;
        for (LineDemand& line : lines)
            for (Demand* demand : {&line.once, &line.looped}) demand->*part = share * demand->*whole;
    }

    const Program& program_;
    const Totals& totals_;
    std::vector<bool> grows_;
    std::vector<LoopedLoad> looped_;
    double linesOfWarp_ = 0;  // its share of L1
};

}  // namespace

std::vector<LineDemand> demandsOf(const Plan& plan, const Totals& totals, const Occupancy& occupancy) {
    return Estimate(plan, totals, occupancy).lines;
}

Skew skewOf(const Plan& plan, const Totals& totals) {
    const uint64_t warps = warpsPerBlock(plan);
    const Dim3& grid = plan.launch.grid;
    const uint64_t blocks = uint64_t{grid[0]} * grid[1] * grid[2];
    return {shareOf(totals.instructions.longestOfBlocks * warps, totals.instructions.sum, 1),
            shareOf(totals.loads.longestOfBlocks * warps, totals.loads.sum, 1),
            shareOf(totals.loads.longest * warps * blocks, totals.loads.sum, 1)};
}

}  // namespace cudalab
