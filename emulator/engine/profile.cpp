#include "engine/profile.hpp"

#include <algorithm>
#include <tuple>

#include "model/cost.hpp"

namespace cudalab {
namespace {

void countSegment(const Program& program, const Segment& segment, const SegmentTally& tally,
                  std::vector<Counters>& lines, Workload& work) {
    bool waitsForMemory = false;
    for (const Instruction* instruction = segment.first; instruction <= segment.last; ++instruction) {
        const Annotation& about = program.about(*instruction);
        if (about.issueSlots == 0) continue;
        Counters& line = lines[about.line];
        line.instructions += tally.runs;
        line.activeLanes += tally.lanes;
        const uint64_t slots = about.issueSlots * tally.runs;
        work.issueSlots += slots;
        if (about.unit == isa::Unit::fp64) work.fp64Slots += slots;
        if (about.unit == isa::Unit::special) work.specialSlots += slots;
        if (about.unit == isa::Unit::shuffle) line.shuffles += tally.runs;
        if (about.unit == isa::Unit::tensor) {
            work.tensorSlots += slots;
            line.tensorInstructions += tally.runs;
        }
        if (about.effect == Effect::barrier) line.barriers += tally.runs;
        if (about.effect == Effect::branch) {
            line.branches += tally.runs;
            line.divergentBranches += tally.divergences;
        }
        if (about.effect == Effect::load) {
            const ptx::Space space = program.sites[instruction->mode].space;
            waitsForMemory |= space == ptx::Space::global || space == ptx::Space::generic;
        }
    }
    // The loads of one segment are in flight together.
    if (waitsForMemory) work.memoryRounds += tally.runs;
}

}  // namespace

void profile(const std::vector<std::unique_ptr<Core>>& cores, LaunchResult& result) {
    const Plan& plan = cores[0]->plan;
    const Program& program = plan.scene.program;
    const Dim3& grid = plan.launch.grid;
    Workload work{.occupancy = result.occupancy, .blocks = uint64_t{grid[0]} * grid[1] * grid[2]};
    work.warps = work.blocks * ((plan.threadsPerBlock + laneCount - 1) / laneCount);
    std::vector<Counters> lines(program.lines.size());
    std::map<uint64_t, uint64_t> touched;
    for (const auto& core : cores) {
        for (size_t index = 0; index < program.segments.size(); ++index)
            if (core->tallies[index].runs != 0)
                countSegment(program, program.segments[index], core->tallies[index], lines, work);
        for (size_t index = 0; index < program.sites.size(); ++index) {
            const SiteState& site = core->sites[index];
            lines[program.sites[index].line] += site.counters;
            if (program.sites[index].access == Access::write)
                work.partialStoreSectors += site.counters.globalStoreSectors - site.counters.globalIdealSectors;
            if (site.counters.globalAtomics != 0)
                work.hottestAtomic = std::max(work.hottestAtomic, site.repeatedAtomics);
        }
        for (const auto& [address, buffer] : core->buffers) touched[address] = buffer.size;
    }
    for (const auto& [address, size] : touched) work.reachableBytes += size;
    for (size_t index = 0; index < lines.size(); ++index) {
        if (lines[index].instructions == 0) continue;
        result.lines.push_back({program.lines[index].location, lines[index]});
        result.counters += lines[index];
    }
    std::ranges::sort(result.lines, {},
                      [](const LineProfile& line) { return std::tie(line.location.file, line.location.line); });
    work.counters = result.counters;
    const Cost cost = costOf(work);
    result.modelledSeconds = cost.seconds;
    result.bound = cost.bound;
}

}  // namespace cudalab
