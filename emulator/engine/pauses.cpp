#include "engine/pauses.hpp"

#include <algorithm>

#include "engine/loops.hpp"

namespace cudalab {
namespace {

constexpr uint64_t blocksWhoseWarpsPause = 16;
constexpr uint32_t mostBlocksHeldAtASite = 4;

// Whether warp or block `index` of `count` gives way between two accesses. A pause of the first or the last would do
// the work of a missing barrier, since kernels leave the total to those. So they take part only where too few others
// could, and only between a read and a write.
bool givesWay(const Site* earlier, const Site& later, uint64_t index, uint64_t count) {
    if (earlier == nullptr || count == 1 || (earlier->accumulates() && later.accumulates())) return false;
    if (index != 0 && index != count - 1) return true;
    return count < 4 && earlier->observes && later.access != Access::read;
}

bool holdsBlock(Core& core, uint32_t site) {
    BlockPauses& pauses = core.block->pauses;
    uint32_t& blocksHeld = core.sites[site].blocksHeld;
    const Dim3& grid = core.plan.launch.grid;
    pauses.held = pauses.mayBeHeld && blocksHeld < mostBlocksHeldAtASite &&
                  givesWay(pauses.latest, core.program.sites[site], core.indexOf(*core.block),
                           uint64_t{grid[0]} * grid[1] * grid[2]);
    if (pauses.held) ++blocksHeld;
    return pauses.held;
}

bool pausesWarp(Core& core, uint32_t site) {
    WarpPauses& pauses = core.warp->pauses;
    const uint64_t bit = 1ULL << site % 64;
    if (!core.block->pauses.warpsMayPause || (pauses.sitesDone & bit) != 0 ||
        !givesWay(pauses.latest, core.program.sites[site], core.warp - core.block->warps.data(),
                  core.plan.warpsPerBlock))
        return false;
    pauses.sitesDone |= bit;
    return true;
}

}  // namespace

void startPauses(const Core& core, Block& block) {
    block.pauses = {};
    if (core.indexOf(block) >= blocksWhoseWarpsPause) return;
    for (Warp& warp : block.warps) warp.pauses = {};
    block.pauses.warpsMayPause = true;
}

void restartWarpPauses(const Core& core, Block& block) {
    if (core.indexOf(block) >= blocksWhoseWarpsPause) return;
    for (Warp& warp : block.warps) warp.pauses.latest = nullptr;
    block.pauses.warpsMayPause = true;
    block.pauses.backwards = false;
}

bool pausesBefore(Core& core, uint32_t site, bool resumed) {
    const Site& access = core.program.sites[site];
    const bool isGlobal = reachesGlobal(access);
    if ((isGlobal && !resumed && holdsBlock(core, site)) || pausesWarp(core, site)) return true;
    core.warp->pauses.latest = &access;
    if (isGlobal) core.block->pauses.latest = &access;
    return false;
}

bool endRoundOfPauses(Block& block) {
    const auto hasPaused = [](const Warp& warp) { return warp.pauses.at != nullptr; };
    const auto hasYielded = [](const Warp& warp) {
        return std::ranges::count(warp.paths, Path::State::yielded, &Path::state) != 0;
    };
    if (std::ranges::none_of(block.warps, hasPaused)) return false;
    // The warp that has read the oldest value writes last.
    block.pauses.backwards = !block.pauses.backwards;
    // Where warps wait for each other, as at a lock, every further pause would cost each of them a spin.
    if (std::ranges::any_of(block.warps, hasYielded)) block.pauses.warpsMayPause = false;
    return true;
}

}  // namespace cudalab
