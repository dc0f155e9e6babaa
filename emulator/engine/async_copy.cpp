// cp.async reads at once and writes at the wait, so a kernel that does not wait sees undefined shared memory.
#include <algorithm>
#include <utility>

#include "engine/memory_access.hpp"

namespace cudalab {
namespace {

// Runs the copy's store for some of its lanes, from a frame of its own.
void store(Core& core, const AsyncCopy& copy, LaneMask lanes, bool arrived) {
    static constexpr auto operands = [] {
        std::array<RowRef, AsyncCopy::rowCount> rows;
        for (uint32_t index = 0; index < rows.size(); ++index) rows[index].offset = index * sizeof(Row);
        return rows;
    }();
    const Path resume{core.frame, 0, core.active()};
    Frame& frame = core.scratchFrame;
    frame.rows.assign(copy.rows.begin(), copy.rows.end());
    frame.taints.assign(AsyncCopy::rowCount, {});
    frame.studentLine = copy.studentLine;
    for (uint32_t row = 2; row < AsyncCopy::rowCount; ++row)
        frame.taints[row].undefined = arrived ? copy.undefined[row] : allLanes;
    const bool wasTainted = std::exchange(core.warp->tainted, true);
    Counters& counters = core.sites[copy.site].counters;
    const Counters before = counters;
    core.enter({&frame, 0, lanes});
    accessHandler(core.program.sites[copy.site])(core, {.rows = operands.data(), .mode = copy.site});
    if (arrived) counters = before;
    core.warp->tainted = wasTainted;
    core.enter(resume);
}

}  // namespace

void asyncStore(Lanes& lanes, const Instruction& instruction) {
    auto& core = static_cast<Core&>(lanes);
    AsyncCopy copy{.group = core.warp->committedGroups,
                   .lanes = core.active(),
                   .site = instruction.mode,
                   .studentLine = core.frame->studentLine};
    for (uint32_t row = 0; row < instruction.inputs; ++row) {
        copy.rows[row] = core.read(instruction.rows[row]);
        copy.undefined[row] = taintOf(core.frame->taints.data(), instruction.rows[row]).undefined;
    }
    store(core, copy, copy.lanes, false);
    // More than this would not fit in shared memory, so the oldest have been overwritten.
    constexpr size_t mostPending = 2048;
    std::vector<AsyncCopy>& pending = core.warp->asyncCopies;
    if (pending.size() == mostPending) pending.erase(pending.begin(), pending.begin() + mostPending / 4);
    pending.push_back(copy);
}

void asyncCommit(Lanes& lanes, const Instruction& /*instruction*/) {
    Row& groups = static_cast<Core&>(lanes).warp->committedGroups;
    forEachLane(lanes.active(), [&](uint32_t lane) { ++groups[lane]; });
}

void asyncWait(Lanes& lanes, const Instruction& instruction) {
    auto& core = static_cast<Core&>(lanes);
    const Row& groups = core.warp->committedGroups;
    for (AsyncCopy& copy : core.warp->asyncCopies) {
        const LaneMask due = copy.lanes & core.active() & lanesWhere([&](uint32_t lane) {
                                 return groups[lane] - copy.group[lane] > instruction.mode;
                             });
        if (due != 0) store(core, copy, due, true);
        copy.lanes &= ~due;
    }
    std::erase_if(core.warp->asyncCopies, [](const AsyncCopy& copy) { return copy.lanes == 0; });
}

}  // namespace cudalab
