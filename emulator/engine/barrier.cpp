#include "engine/barrier.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace cudalab {
namespace {

constexpr const char* hint =
    "Every thread of a block that has not returned must reach the same __syncthreads(). "
    "Does the condition around this one, or the loop's trip count, differ between threads?";

struct Waiter {
    Warp* warp;
    Path* path;
    const Instruction* instruction;
    uint32_t id;
    uint32_t count;

    [[nodiscard]] BarrierKind kind() const { return static_cast<BarrierKind>(instruction->mode); }
    [[nodiscard]] ThreadId thread() const { return warp->firstThread + firstLane(path->lanes); }
};

Waiter waiterOf(Core& core, Warp& warp, Path& path) {
    core.enter(warp);
    core.enter(path);
    const Instruction* instruction = core.program.segments[path.segment].last;
    const RowRef* inputs = instruction->rows + instruction->outputs;
    const uint32_t lane = firstLane(path.lanes);
    return {&warp, &path, instruction, core.read(inputs[0])[lane] % 16, core.read(inputs[1])[lane]};
}

template <class Visit>
void forEachWaiter(Core& core, Visit visit) {
    for (Warp& warp : core.block->warps)
        for (Path& path : warp.paths)
            if (path.state == Path::State::atBarrier) visit(waiterOf(core, warp, path));
}

// Lets the chosen waiters go, with the result of __syncthreads_count and its kin.
template <class Choose>
void resume(Core& core, Choose chosen) {
    uint32_t threads = 0;
    uint32_t votes = 0;
    bool reduces = false;
    forEachWaiter(core, [&](const Waiter& waiter) {
        if (!chosen(waiter)) return;
        threads += std::popcount(waiter.path->lanes);
        if (waiter.instruction->outputs == 0) return;
        reduces = true;
        votes += std::popcount(waiter.path->lanes & maskOf(core.read(waiter.instruction->rows[3])));
    });
    forEachWaiter(core, [&](const Waiter& waiter) {
        if (!chosen(waiter)) return;
        if (reduces && waiter.instruction->outputs != 0)
            core.write(waiter.instruction->rows[0],
                       broadcast(waiter.kind() == BarrierKind::count
                                     ? votes
                                     : truth(waiter.kind() == BarrierKind::all ? votes == threads : votes != 0)));
        *waiter.path = {waiter.path->frame, core.program.segments[waiter.path->segment].next, waiter.path->lanes};
    });
}

void orderWholeBlock(Core& core) {
    Block& block = *core.block;
    block.clock.barrierTime = block.clock.tick();
    Knowledge acquired = 0;
    Knowledge fenced = 0;
    for (const Warp& warp : block.warps)
        if ((warp.clock.acquired | warp.clock.fenced) != 0) {
            acquired = core.order.join(acquired, warp.clock.acquired);
            fenced = core.order.join(fenced, warp.clock.fenced);
        }
    for (Warp& warp : block.warps) {
        warp.clock.acquired = acquired;
        warp.clock.fenced = fenced;
        warp.clock.agreedLanes = 0;
    }
    if (!block.sharedRaces) return;
    block.sharedRaces->clear();
    block.sharedDefined.extendPrefix();
}

uint32_t lineOf(Core& core, const Waiter& waiter) {
    core.enter(*waiter.path);
    return core.lineOf(*waiter.instruction);
}

void reportApart(Core& core, const Waiter& first, const Waiter& other) {
    const uint32_t line = lineOf(core, first);
    const uint32_t otherLine = lineOf(core, other);
    Reporter& reporter = core.reporter;
    reporter.report(FindingKind::barrierDivergence, line, otherLine, 1, [&] {
        const std::string there =
            line == otherLine ? "a different call of it" : concat("the one on line ", reporter.lineNumber(otherLine));
        return Reporter::Report{
            concat(reporter.thread(first.thread()), " waits at the barrier on line ", reporter.lineNumber(line),
                   ", while ", reporter.thread(other.thread()), " waits at ", there, '.'),
            hint, first.thread()};
    });
}

void reportAlone(Core& core, const Waiter& waiter, const std::string& why) {
    core.reporter.report(FindingKind::barrierDivergence, lineOf(core, waiter), noIndex, 1, [&] {
        return Reporter::Report{concat(core.reporter.thread(waiter.thread()), " waits at this barrier, but ", why, '.'),
                                hint, waiter.thread()};
    });
}

void checkBypasses(Core& core, const Waiter& waiter) {
    for (const Warp& warp : core.block->warps) {
        const LaneMask suspects = waiter.kind() == BarrierKind::anywhere ? warp.threads & ~warp.live : warp.threads;
        core.enter(*waiter.warp);
        if (const LaneMask lanes = bypassingLanes(core, warp, *waiter.path, suspects))
            return reportAlone(
                core, waiter,
                concat(core.reporter.thread(warp.firstThread + firstLane(lanes)), " went around it and carried on"));
    }
}

// The usual case: each warp waits in one piece at one plain __syncthreads().
bool resumeTogether(Core& core) {
    uint32_t segment = noIndex;
    for (const Warp& warp : core.block->warps)
        for (const Path& path : warp.paths) {
            if (segment == noIndex) segment = path.segment;
            if (path.segment != segment || path.frame->depth != 0) return false;
        }
    const Segment& barrier = core.program.segments[segment];
    if (!barrier.plainBarrier || core.program.debug) return false;
    for (Warp& warp : core.block->warps)
        for (Path& path : warp.paths) path = {path.frame, barrier.next, path.lanes};
    return true;
}

}  // namespace

LaneMask bypassingLanes(const Core& core, const Warp& warp, const Path& waiting, LaneMask suspects) {
    LaneMask found = 0;
    uint32_t segment = waiting.segment;
    for (const Frame* frame = waiting.frame; frame != nullptr; segment = frame->callSegment, frame = frame->caller)
        for (const Edge edge : core.program.segments[segment].bypasses) {
            const auto theirs = warp.bypassCounts.find(edge);
            if (theirs == warp.bypassCounts.end()) continue;
            uint32_t mine = 0;
            if (const auto counts = core.warp->bypassCounts.find(edge); counts != core.warp->bypassCounts.end())
                forEachLane(waiting.lanes, [&](uint32_t lane) { mine = std::max(mine, counts->second[lane]); });
            found |= lanesWhere([&](uint32_t lane) { return theirs->second[lane] > mine; });
        }
    return found & suspects;
}

void arriveAtBarrier(Core& core, Path path) {
    Warp& warp = *core.warp;
    const Segment& segment = core.program.segments[path.segment];
    path.state = Path::State::atBarrier;
    const Waiter arrival = waiterOf(core, warp, path);
    if (arrival.count == 0) return warp.park(path);

    // A barrier of some of the warps orders them as a fence and a flag would.
    CountedBarrier& barrier = core.block->countedBarriers[arrival.id];
    const Knowledge fenced = warp.clock.fenced;
    core.order.fence(core.block->clock, warp.clock, path.lanes, true);
    barrier.knowledge = core.order.join(barrier.knowledge, std::exchange(warp.clock.fenced, fenced));
    barrier.arrived += path.lanes == warp.live ? laneCount : std::popcount(path.lanes);
    warp.park(arrival.kind() == BarrierKind::arrive ? Path{path.frame, segment.next, path.lanes} : path);
    if (barrier.arrived < arrival.count) return;
    resume(core, [&](const Waiter& waiter) {
        if (waiter.id != arrival.id) return false;
        waiter.warp->clock.acquired = core.order.join(waiter.warp->clock.acquired, barrier.knowledge);
        return true;
    });
    barrier = {};
    core.enter(warp);
}

void releaseBarrier(Core& core) {
    if (core.block->someExited) core.suspectBlock();
    if (!resumeTogether(core)) {
        std::vector<Waiter> waiters;
        forEachWaiter(core, [&](const Waiter& waiter) { waiters.push_back(waiter); });
        const Waiter& first = waiters.front();
        const auto apart = std::ranges::find_if(waiters, [&](const Waiter& other) {
            const bool samePlace = other.path->segment == first.path->segment &&
                                   other.path->frame->callPath == first.path->frame->callPath;
            return other.id != first.id ||
                   !(samePlace || first.count != 0 ||
                     (first.kind() == BarrierKind::anywhere && other.kind() == BarrierKind::anywhere));
        });
        if (apart != waiters.end())
            reportApart(core, first, *apart);
        else if (first.count != 0)
            reportAlone(core, first, concat("fewer than the ", first.count, " threads that it expects can come"));
        else if (core.program.debug)
            checkBypasses(core, first);
        resume(core, [](const Waiter&) { return true; });
        core.block->countedBarriers = {};
    }
    orderWholeBlock(core);
}

}  // namespace cudalab
