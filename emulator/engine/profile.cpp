#include "engine/profile.hpp"

#include <algorithm>
#include <tuple>

#include "engine/demands.hpp"
#include "model/cost.hpp"

namespace cudalab {
namespace {

void countSegment(const Program& program, const Segment& segment, const SegmentTally& tally,
                  std::vector<Counters>& lines) {
    for (const Instruction& instruction : segment.instructions()) {
        const Annotation& about = program.about(instruction);
        if (about.issueSlots == 0) continue;
        Counters& line = lines[about.line];
        line.instructions += tally.runs;
        line.activeLanes += tally.lanes;
        if (about.unit == isa::Unit::shuffle) line.shuffles += tally.runs;
        if (about.unit == isa::Unit::tensor) line.tensorInstructions += tally.runs;
        if (about.effect == Effect::barrier) line.barriers += tally.runs;
        if (about.effect == Effect::branch) {
            line.branches += tally.runs;
            line.divergentBranches += tally.divergences;
        }
    }
}

}  // namespace

void profile(const std::vector<std::unique_ptr<Core>>& cores, LaunchResult& result) {
    const Plan& plan = cores[0]->plan;
    const Program& program = plan.scene.program;
    const Totals totals(cores);
    std::vector<Counters> lines(program.lines.size());
    for (size_t index = 0; index < program.segments.size(); ++index)
        if (totals.segments[index].runs != 0)
            countSegment(program, program.segments[index], totals.segments[index], lines);
    for (size_t index = 0; index < program.sites.size(); ++index)
        lines[program.sites[index].line] += totals.sites[index].counters;

    const std::vector<LineDemand> demands = demandsOf(plan, totals, result.occupancy);
    const Dim3& grid = plan.launch.grid;
    const uint32_t warps = (plan.threadsPerBlock + laneCount - 1) / laneCount;
    result.skew = skewOf(plan, totals);
    Workload work{.skew = result.skew,
                  .blocks = static_cast<double>(grid[0]) * grid[1] * grid[2],
                  .warpsPerBlock = static_cast<double>(warps),
                  .residentBlocks = static_cast<double>(result.occupancy.blocksPerMultiprocessor)};
    for (size_t index = 0; index < lines.size(); ++index) {
        if (lines[index].instructions == 0) continue;
        result.lines.push_back({program.lines[index].location, lines[index], demands[index]});
        result.counters += lines[index];
        work.demand += demands[index].once;
        work.demand += demands[index].looped;
    }
    std::ranges::sort(result.lines, {},
                      [](const LineProfile& line) { return std::tie(line.location.file, line.location.line); });
    const Cost cost = costOf(work);
    result.modelledSeconds = cost.seconds;
    result.bound = cost.bound();
}

}  // namespace cudalab
