#include "engine/core.hpp"

#include <algorithm>
#include <cstring>

#include "base/rounding.hpp"
#include "compiler/addresses.hpp"

namespace cudalab {
namespace {

uint64_t parameterAt(const Launch& launch, uint64_t offset, uint32_t bytes) {
    uint64_t value = 0;
    if (offset + bytes <= launch.parameters.size()) std::memcpy(&value, launch.parameters.data() + offset, bytes);
    return value;
}

Row rowFor(const Constant& constant, const Launch& launch, uint64_t gridWorkspace) {
    using Source = Constant::Source;
    const uint64_t value = constant.value;
    switch (constant.source) {
        case Source::literal:
            return broadcast(value);
        case Source::addressHigh:
            return broadcast(address::highWord(value));
        case Source::blockDim:
            return broadcast(launch.block.at(value));
        case Source::gridDim:
            return broadcast(launch.grid.at(value));
        case Source::dynamicShared:
            return broadcast(launch.dynamicSharedBytes);
        case Source::gridWorkspace:
            return broadcast(gridWorkspace >> (32 * value));
        case Source::laneId:
            return rowOf([](uint32_t lane) { return lane; });
        case Source::laneMask:
            return rowOf([=](uint32_t lane) {
                return (truth((value & 1) != 0) & ((1U << lane) - 1)) | (truth((value & 2) != 0) & (1U << lane)) |
                       (truth((value & 4) != 0) & (~1U << lane));
            });
        case Source::parameter:
            break;
    }
    const uint32_t unused = constant.isSigned ? 32 - 8 * constant.bytes : 0;
    return broadcast(static_cast<int32_t>(parameterAt(launch, value, constant.bytes) << unused) >> unused);
}

void include(Plan::Use& use, const Plan::Use& more) {
    use.written |= more.written;
    use.granuleBytes = std::min(use.granuleBytes, more.granuleBytes);
}

void planUses(Plan& plan) {
    const Program& program = plan.scene.program;
    std::vector<Plan::Use> bySource(program.pointerSources.size());
    for (const Site& site : program.sites) {
        const Plan::Use use{site.access != Access::read, site.bytes};
        if (site.space == ptx::Space::shared || site.space == ptx::Space::generic)
            plan.sharedGranuleBytes = std::min(plan.sharedGranuleBytes, use.granuleBytes);
        plan.polls |= site.strong;
        if (site.space != ptx::Space::global && site.space != ptx::Space::generic) continue;
        plan.communicates |= site.strong;
        if ((site.provenance & anyPointer) != 0) include(plan.otherUse, use);
        for (Provenance rest = site.provenance & ~anyPointer; rest != 0; rest &= rest - 1)
            include(bySource[std::countr_zero(rest)], use);
    }
    for (size_t index = 0; index < bySource.size(); ++index) {
        const Constant& source = program.constants[program.pointerSources[index]];
        const bool isParameter = source.source == Constant::Source::parameter;
        const uint64_t pointer = isParameter ? parameterAt(plan.launch, source.value - 4, 8) : source.value;
        if (const Allocation* allocation = plan.scene.memory.nearest(pointer))
            include(plan.uses.try_emplace(allocation->address, plan.otherUse).first->second, bySource[index]);
    }
}

}  // namespace

Plan planFor(const Scene& scene, const Launch& launch, uint64_t gridWorkspace) {
    const Program& program = scene.program;
    Plan plan{scene, launch};
    plan.constants.reserve(program.constants.size());
    for (const Constant& constant : program.constants)
        plan.constants.push_back(rowFor(constant, launch, gridWorkspace));
    plan.threadsPerBlock = launch.block[0] * launch.block[1] * launch.block[2];
    plan.warpsPerBlock = unitsFor(plan.threadsPerBlock, laneCount);
    plan.sharedBytes = program.sharedVariables.empty() ? 0 : program.dynamicSharedOffset + launch.dynamicSharedBytes;
    for (const SharedVariable& variable : program.sharedVariables)
        plan.sharedExtents.push_back({address::shared(plan.sharedExtents.size(), variable.offset),
                                      variable.dynamic ? program.dynamicSharedOffset : variable.offset,
                                      variable.dynamic ? launch.dynamicSharedBytes : variable.size});
    planUses(plan);
    return plan;
}

Core::Core(const Plan& plan)
    : plan(plan),
      program(plan.scene.program),
      sites(program.sites.size()),
      tallies(program.segments.size()),
      reporter(plan.scene, plan.mode == Plan::Mode::speculative),
      order(plan.scene.blockShift) {
    // Lanes writes only to the frame bank.
    bind(RowRef::constants, const_cast<Row*>(plan.constants.data()));
}

void Core::markUndefined(RowRef row, LaneMask lanes, const Origin& origin, bool computed) {
    if (lanes == 0) return;
    warp->tainted = true;
    outputTaint(frame->taints.data(), row).assign(lanes, {lanes, computed ? lanes : 0, origin});
}

}  // namespace cudalab
