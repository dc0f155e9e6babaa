#include "engine/scheduler.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/spec.hpp"
#include "base/text.hpp"
#include "engine/barrier.hpp"
#include "engine/buffers.hpp"
#include "engine/interpreter.hpp"
#include "engine/memory_access.hpp"
#include "engine/pauses.hpp"
#include "engine/scramble.hpp"

namespace cudalab {
namespace {

constexpr uint64_t warpSlice = 1 << 17;
constexpr uint64_t blockSlice = 1 << 23;
constexpr uint64_t mostIdlePolls = 1 << 21;
constexpr uint64_t instructionsWorthOfReport = 10;
// Blocks that wait mostly wait for lower ones. A few at once are enough to meet one that is only half done.
constexpr size_t mostWaitingWhileScrambling = 4;
constexpr size_t mostHeld = 16;

// The lanes to blame for a launch that does not end: those that were last going round a loop.
std::pair<Warp*, Path> culpritIn(Block& block) {
    std::pair<Warp*, Path> culprit{};
    for (Warp& warp : block.warps)
        for (const Path& path : warp.paths)
            if (culprit.first == nullptr || (path.state == Path::State::yielded && culprit.second.state != path.state))
                culprit = {&warp, path};
    return culprit;
}

// The test that decides whether the loop goes on: in its header if lanes can leave there, else on its way back.
uint32_t loopLine(const Core& core, uint32_t header) {
    const auto& segments = core.program.segments;
    uint32_t latch = header;
    for (uint32_t index = header; index < segments.size(); ++index)
        if (segments[index].next == header || segments[index].taken == header) latch = index;
    for (const uint32_t index : {latch, header})
        if (const Segment& segment = segments[index];
            segment.exit == Effect::branch && std::max(segment.next, segment.taken) > latch)
            return core.lineOf(*segment.last);
    return core.lineOf(*segments[latch].last);
}

}  // namespace

std::unique_ptr<Block> Scheduler::build() {
    const Plan& plan = core_.plan;
    const Dim3& size = plan.launch.block;
    auto block = std::make_unique<Block>();
    block->warps.resize(plan.warpsPerBlock);
    Dim3 thread{};
    for (uint32_t index = 0; index < block->warps.size(); ++index) {
        Warp& warp = block->warps[index];
        for (uint32_t lane = 0; lane < laneCount; ++lane) {
            for (uint32_t axis = 0; axis < 3; ++axis) warp.special[tidX + axis][lane] = thread[axis];
            for (uint32_t axis = 0; axis < 3 && ++thread[axis] == size[axis]; ++axis) thread[axis] = 0;
        }
        warp.special[warpId] = broadcast(index);
        warp.threads = allLanes >> (laneCount - std::min(laneCount, plan.threadsPerBlock - index * laneCount));
        const Routine& kernel = core_.program.routines[0];
        warp.root.rows.resize(kernel.rowCount);
        warp.root.taints.resize(kernel.rowCount);
        warp.root.stackEnd = kernel.stackBytes;
    }
    if (plan.sharedBytes != 0) {
        constexpr uint32_t roomForVectorLoads = 64;
        block->shared.resize(plan.sharedBytes + roomForVectorLoads);
        block->sharedDefined = DefinedBytes(plan.sharedBytes);
        block->sharedRaces.emplace(plan.sharedBytes, plan.sharedGranuleBytes, core_.order, core_.reporter);
    }
    return block;
}

std::unique_ptr<Block> Scheduler::start(uint64_t index) {
    if (spare_.empty()) spare_.push_back(build());
    std::unique_ptr<Block> block = std::move(spare_.back());
    spare_.pop_back();
    const Dim3& grid = core_.plan.launch.grid;
    const uint64_t row = index < grid[0] ? 0 : index / grid[0];
    const std::array<uint64_t, 3> position{index - row * grid[0], row == 0 ? 0 : row % grid[1],
                                           row == 0 ? 0 : row / grid[1]};
    block->liveWarps = block->warps.size();
    block->someExited = false;
    block->clock = {};
    block->cycles = 0;
    block->cache.start(index);
    block->countedBarriers = {};
    if (!block->spoilt.empty()) block->spoilt.clear();
    if (block->sharedRaces) {
        std::ranges::fill(block->shared, std::byte{});
        block->sharedDefined.undefineAll();
        block->sharedRaces->clear();
    }
    ThreadId thread = index << core_.plan.scene.blockShift;
    for (Warp& warp : block->warps) {
        for (uint32_t axis = 0; axis < 3; ++axis) warp.special[blockX + axis] = broadcast(position[axis]);
        warp.special[multiprocessorId] = broadcast(index % spec::multiprocessors);
        warp.firstThread = std::exchange(thread, thread + laneCount);
        warp.live = warp.threads;
        warp.clock = {.firstThread = static_cast<uint32_t>(warp.firstThread & Stamp::threadMask)};
        warp.polled = warp.polledBefore = 0;
        if (std::exchange(warp.tainted, false)) std::ranges::fill(warp.root.taints, Taint{});
        warp.asyncCopies.clear();
        if (core_.program.debug) warp.bypassCounts.clear();
        // Undefined values must not depend on which block this core ran before.
        std::ranges::fill(warp.local.words, Row{});
        warp.paths.push_back({&warp.root, 0, warp.threads});
        if (warp.root.stackEnd == 0) continue;
        core_.enter(warp);
        core_.enter(warp.paths[0]);
        openStackFrame(core_);
    }
    if (core_.plan.polls) startPauses(core_, *block);
    return block;
}

void Scheduler::checkLimits(Block& block) {
    const Launch& launch = core_.plan.launch;
    if (launch.cancel != nullptr && launch.cancel->load(std::memory_order_relaxed)) throw Stop{Fault::cancelled};
    if (core_.plan.mode == Plan::Mode::speculative && core_.executed >= nextAudit_) {
        nextAudit_ = core_.executed + warpSlice / 8;
        if (*core_.plan.abandoned || bookkeepingBytes(core_) > core_.plan.bookkeepingPerCore) throw Abandoned{};
    }
    const uint64_t spent = core_.executed + instructionsWorthOfReport * core_.reporter.occurrences();
    const bool deadlock = core_.idlePolls > (core_.plan.mode == Plan::Mode::twin ? 256 : mostIdlePolls);
    if (!deadlock && spent - executedAtLastFinish_ <= instructionLimit_ && spent <= launch.launchInstructionLimit)
        return;
    if (core_.plan.mode != Plan::Mode::ordered) throw Abandoned{};
    const auto [warp, path] = culpritIn(block);
    core_.enter(path);
    const ThreadId thread = warp->firstThread + firstLane(path.lanes);
    const bool loops = core_.program.hasLoops && path.state != Path::State::atBarrier;
    core_.reporter.report(
        FindingKind::timeout,
        loops ? loopLine(core_, path.segment) : core_.lineOf(*core_.program.segments[path.segment].last), noIndex, 1,
        [&, at = thread] {
            const std::string who = core_.reporter.thread(at);
            if (deadlock)
                return Reporter::Report{concat(who, " waits in this loop for a change that no running thread makes."),
                                        "Who should end the wait? Has it already missed its chance, or is it in a "
                                        "block that cannot start until this one ends?",
                                        at};
            if (spent > launch.launchInstructionLimit)
                return Reporter::Report{
                    concat(who, " was here when the launches had used up their limit of warp instructions."),
                    "Is the launch far larger than the work, or made far more often than it needs to be?", at};
            return Reporter::Report{
                concat(who, " was still running after ", instructionLimit_, " warp instructions, which is the limit."),
                "Does the loop's condition become false for every thread?", at};
        });
    throw Stop{Fault::timeout};
}

bool Scheduler::runRound(Block& block) {
    const bool scrambles = core_.plan.scrambles();
    const uint32_t warps = core_.plan.warpsPerBlock;
    const uint32_t turns = scrambles ? std::bit_ceil(warps) : warps;
    BlockPauses& pauses = block.pauses;
    const uint32_t key = scrambles ? (turnKey(block.warps[0].firstThread) ^ truth(pauses.backwards)) % turns : 0;
    for (uint32_t turn = std::exchange(pauses.turn, 0); turn < turns; ++turn) {
        if ((turn ^ key) >= warps || block.warps[turn ^ key].live == 0) continue;
        Warp& warp = block.warps[turn ^ key];
        if (scrambles) core_.reporter.witness = warp.firstThread;
        for (Path& path : warp.paths)
            if (path.state == Path::State::yielded && warp.pauses.at == nullptr) path.state = Path::State::ready;
        const uint64_t before = core_.executed;
        runWarp(core_, warp, before + warpSlice);
        warp.executed += core_.executed - before;
        if (!pauses.held) continue;
        pauses.turn = turn;
        return true;
    }
    return pauses.warpsMayPause && endRoundOfPauses(block);
}

Scheduler::Outcome Scheduler::advance(Block& block) {
    core_.block = &block;
    const uint64_t sliceEnd = core_.executed + blockSlice;
    for (;;) {
        checkLimits(block);
        const uint64_t pollsBefore = core_.idlePolls;
        if (runRound(block)) {
            if (std::exchange(block.pauses.held, false)) return Outcome::held;
            continue;
        }
        if (block.liveWarps == 0) return Outcome::finished;
        const auto allWait = [](const Warp& warp) {
            return std::ranges::all_of(warp.paths,
                                       [](const Path& path) { return path.state == Path::State::atBarrier; });
        };
        if (std::ranges::all_of(block.warps, allWait)) {
            releaseBarrier(core_);
            if (core_.plan.polls) restartWarpPauses(core_, block);
        }
        if (core_.plan.communicates && (core_.idlePolls > pollsBefore || core_.executed > sliceEnd))
            return Outcome::waits;
    }
}

Scheduler::Outcome Scheduler::giveTurn(std::unique_ptr<Block> block, bool mayBeHeld) {
    block->pauses.mayBeHeld = mayBeHeld && core_.plan.communicates && held_.size() < mostHeld;
    const Outcome outcome = advance(*block);
    justFinished_ = outcome == Outcome::finished;
    if (outcome == Outcome::waits) {
        waiting_.push_back(std::move(block));
    } else if (outcome == Outcome::held) {
        held_.push_back(std::move(block));
    } else {
        executedAtLastFinish_ = core_.executed + instructionsWorthOfReport * core_.reporter.occurrences();
        core_.idlePolls = 0;
        core_.instructionsOfWarps.take(*block, &Warp::executed);
        core_.loadsOfWarps.take(*block, &Warp::globalLoads);
        spare_.push_back(std::move(block));
    }
    return outcome;
}

void Scheduler::run(uint64_t firstBlock, uint64_t endBlock) {
    UnstartedBlocks unstarted(firstBlock, endBlock);
    const bool scrambles = core_.plan.scrambles() && core_.plan.communicates;
    const auto next = [&] {
        return scrambles && waiting_.size() < mostWaitingWhileScrambling ? unstarted.scrambled() : unstarted.lowest();
    };
    while (!unstarted.empty() || !waiting_.empty() || !held_.empty()) {
        const bool canStart = !unstarted.empty() && waiting_.size() + held_.size() < mostResident_;
        if (!canStart && waiting_.empty()) {
            // The block that has read the oldest value writes last.
            for (auto held = std::exchange(held_, {}); auto& block : held | std::views::reverse)
                giveTurn(std::move(block), true);
            continue;
        }
        // After a block has finished, the one that has waited longest gets its turn before a new one starts.
        const bool admit = canStart && (waiting_.empty() || !justFinished_);
        std::unique_ptr<Block> block = admit ? start(next()) : std::move(waiting_.front());
        if (!admit) waiting_.pop_front();
        if (giveTurn(std::move(block), true) != Outcome::waits) continue;
        // It may be waiting for a held block. Those go on in their first order, in which they need wait the least.
        for (auto& held : std::exchange(held_, {})) giveTurn(std::move(held), false);
    }
}

}  // namespace cudalab
