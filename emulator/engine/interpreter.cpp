#include "engine/interpreter.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/addresses.hpp"
#include "engine/barrier.hpp"
#include "engine/meeting.hpp"
#include "engine/memory_access.hpp"
#include "engine/pauses.hpp"

namespace cudalab {
namespace {

constexpr uint32_t deepestCall = 1024;

[[noreturn]] void failCall(Core& core, const Instruction& instruction, const std::string& deed, const char* hint) {
    const ThreadId thread = core.warp->firstThread + firstLane(core.active());
    core.reporter.report(FindingKind::outOfBounds, core.lineOf(instruction), noIndex, 1, [&] {
        return Reporter::Report{concat(core.reporter.thread(thread), ' ', deed, '.'), hint, thread};
    });
    throw Stop{Fault::illegalAddress};
}

// Copies the active lanes of rows of the current frame, with their taints, to rows of another.
void pass(Core& core, const RowRef* from, Frame& to, const RowRef* into, size_t count) {
    Lanes target = core;
    target.bind(RowRef::frame, to.rows.data());
    for (size_t index = 0; index < count; ++index) {
        target.write(into[index], core.read(from[index]));
        if (core.warp->tainted)
            outputTaint(to.taints.data(), into[index])
                .assign(core.active(), taintOf(core.frame->taints.data(), from[index]));
    }
}

Frame& newFrame(Warp& warp) {
    if (warp.spareFrames.empty()) return *warp.frames.emplace_back(std::make_unique<Frame>());
    Frame& frame = *warp.spareFrames.back();
    warp.spareFrames.pop_back();
    return frame;
}

void enterRoutine(Core& core, const Path& path, const Routine& routine, const RowRef* arguments, size_t argumentCount) {
    const Instruction& instruction = *core.program.segments[path.segment].last;
    const Frame& caller = *path.frame;
    if (routine.parameters.size() != argumentCount || routine.resultRows != instruction.outputs)
        failCall(core, instruction, "called a function that takes or returns something else than the call says",
                 "Was a function pointer cast to another type?");
    if (caller.depth == deepestCall || caller.stackEnd + routine.stackBytes > address::Local::mostBytes)
        failCall(core, instruction, concat("overflowed its stack, ", counted(caller.depth, "call"), " deep"),
                 "A thread's stack is small. Does every path through the recursion reach its base case?");
    Frame& frame = newFrame(*core.warp);
    if (frame.rows.size() < routine.rowCount) frame.rows.resize(routine.rowCount);
    frame.taints.assign(routine.rowCount, {});
    const uint32_t line = core.lineOf(instruction);
    frame.caller = path.frame;
    frame.callSegment = path.segment;
    frame.depth = caller.depth + 1;
    frame.stackBase = caller.stackEnd;
    frame.stackEnd = caller.stackEnd + routine.stackBytes;
    frame.studentLine = core.program.lines[line].isStudents() ? line : noIndex;
    frame.callPath = (caller.callPath + path.segment + 1) * 0x9e3779b97f4a7c15;
    frame.lanes = path.lanes;
    pass(core, arguments, frame, routine.parameters.data(), argumentCount);
    core.warp->paths.push_back({&frame, routine.entry, path.lanes});
    core.enter(core.warp->paths.back());
    openStackFrame(core);
}

void call(Core& core, const Path& path, const Instruction& instruction) {
    const RowRef* inputs = instruction.rows + instruction.outputs;
    if (instruction.mode != noIndex)
        return enterRoutine(core, path, core.program.routines[instruction.mode], inputs, instruction.inputs);
    for (LaneMask rest = path.lanes; rest != 0;) {
        core.enter(path);
        const uint64_t pointer = wideValue(core, inputs, firstLane(rest));
        const Path part{path.frame, path.segment,
                        rest & lanesWhere([&](uint32_t lane) { return wideValue(core, inputs, lane) == pointer; })};
        rest &= ~part.lanes;
        core.activate(part.lanes);
        const auto routine = core.program.routineAt.find(pointer);
        if (routine == core.program.routineAt.end() && core.program.debug) throw Abandoned{};
        if (routine == core.program.routineAt.end())
            failCall(core, instruction, "called a pointer that is not to a device function",
                     "The address of a function, or an object with virtual functions, means something only on the side "
                     "that made it. Was this one made on the host?");
        enterRoutine(core, part, core.program.routines[routine->second], inputs + 2, instruction.inputs - 2);
    }
}

void leaveFrame(Warp& warp, Frame& frame, LaneMask lanes) {
    frame.lanes &= ~lanes;
    if (frame.lanes == 0) warp.spareFrames.push_back(&frame);
}

void exitThreads(Core& core, const Path& path) {
    for (Frame* frame = path.frame; frame->caller != nullptr; frame = frame->caller)
        leaveFrame(*core.warp, *frame, path.lanes);
    core.warp->live &= ~path.lanes;
    core.block->someExited = true;
    if (core.warp->live == 0) --core.block->liveWarps;
}

void returnFromCall(Core& core, const Path& path, const Instruction& instruction) {
    Frame& frame = *path.frame;
    const Segment& callSite = core.program.segments[frame.callSegment];
    pass(core, instruction.rows, *frame.caller, callSite.last->rows, instruction.inputs);
    core.warp->park({frame.caller, callSite.next, path.lanes});
    leaveFrame(*core.warp, frame, path.lanes);
}

void countBypasses(Core& core, uint32_t from, LaneMask taken) {
    const Segment& segment = core.program.segments[from];
    for (const auto& [to, lanes] : {std::pair{segment.taken, taken}, std::pair{segment.next, core.active() & ~taken}}) {
        Row& counts = core.warp->bypassCounts[{from, to}];
        forEachLane(lanes, [&](uint32_t lane) { ++counts[lane]; });
    }
}

// A trip round a loop that polled the same values as the trip before is waiting for another thread.
bool spins(Core& core) {
    Warp& warp = *core.warp;
    if (warp.polled == 0) return false;
    const bool same = std::exchange(warp.polledBefore, warp.polled) == warp.polled;
    warp.polled = 0;
    core.idlePolls += static_cast<uint64_t>(same);
    return same;
}

[[gnu::always_inline]] inline void countRun(Core& core, const Segment& segment, SegmentTally& tally, LaneMask lanes) {
    ++tally.runs;
    tally.lanes += std::popcount(lanes);
    core.executed += segment.weight;
}

[[gnu::always_inline]] inline void execute(Core& core, const Instruction& instruction) {
    core.follow(instruction);
    instruction.run(core, instruction);
}

// Runs the body of the path's segment, or what a pause has left of it. Returns false if it pauses.
[[gnu::noinline]] bool runUnlessPaused(Core& core, Path path, uint64_t rival) {
    const Segment& segment = core.program.segments[path.segment];
    WarpPauses& pauses = core.warp->pauses;
    const Instruction* resumed = std::exchange(pauses.at, nullptr);
    if (resumed == nullptr) countRun(core, segment, core.tallies[path.segment], path.lanes);
    for (const Instruction* next = resumed != nullptr ? resumed : segment.first; next != segment.last; ++next) {
        if (core.program.contendingSite(*next) != nullptr && pausesBefore(core, next->mode, next == resumed)) {
            pauses.at = next;
            pauses.rival = rival;
            core.warp->paths.push_back(path);
            return false;
        }
        execute(core, *next);
    }
    return true;
}

// Runs one path until it has to wait, or until `rival`, the rank of another that is ready, comes first.
void runPath(Core& core, Path path, uint64_t rival, uint64_t deadline) {
    Warp& warp = *core.warp;
    const Segment* segments = core.program.segments.data();
    core.enter(path);
    for (;;) {
        const uint32_t current = path.segment;
        const Segment& segment = segments[current];
        SegmentTally& tally = core.tallies[current];
        if (segment.mayPause) [[unlikely]] {
            if (!runUnlessPaused(core, path, rival)) return;
        } else {
            countRun(core, segment, tally, path.lanes);
            for (const Instruction* next = segment.first; next != segment.last; ++next) execute(core, *next);
        }
        const Instruction& last = *segment.last;
        if (segment.exit == Effect::branch) {
            core.follow(last);
            const LaneMask taken = maskOf(core.read(last.rows[0])) & path.lanes;
            if (segment.bypassable) [[unlikely]]
                countBypasses(core, current, taken);
            path.segment = taken == 0 ? segment.next : segment.taken;
            if (taken != 0 && taken != path.lanes && segment.next != segment.taken) {
                ++tally.divergences;
                Path later{path.frame, segment.next, path.lanes & ~taken};
                path.lanes = taken;
                if (later.segment < path.segment) std::swap(later, path);
                warp.park(later);
                rival = std::min(rival, later.rank());
                core.activate(path.lanes);
            }
        } else if (segment.exit == Effect::jump) {
            path.segment = segment.next;
        } else if (segment.exit == Effect::barrier) {
            core.follow(last);
            if (!segment.plainBarrier) return arriveAtBarrier(core, path);
            return warp.park({path.frame, current, path.lanes, Path::State::atBarrier});
        } else if (segment.exit >= Effect::warpSync) {
            if (!meetAtOnce(core, segment)) {
                warp.park({path.frame, current, path.lanes, Path::State::atMeeting});
                holdMeetings(core, false);
                return;
            }
            path.segment = segment.next;
        } else if (segment.exit == Effect::call) {
            return call(core, path, last);
        } else if (segment.exit == Effect::trap) {
            throw Stop{Fault::trap};
        } else {
            return segment.exit == Effect::ret && path.frame->caller != nullptr ? returnFromCall(core, path, last)
                                                                                : exitThreads(core, path);
        }
        if (path.segment <= current && (spins(core) || core.executed > deadline)) {
            path.state = Path::State::yielded;
            return warp.park(path);
        }
        if (path.rank() >= rival) return warp.park(path);
    }
}

}  // namespace

void runWarp(Core& core, Warp& warp, uint64_t deadline) {
    core.enter(warp);
    std::vector<Path>& paths = warp.paths;
    // Mostly a warp is in one piece from one barrier to the next.
    if ((paths.size() == 1 && paths[0].state == Path::State::ready) || warp.pauses.at != nullptr) {
        const Path path = paths.back();
        paths.pop_back();
        runPath(core, path, paths.empty() ? UINT64_MAX : warp.pauses.rival, deadline);
        if (paths.size() == 1 && paths[0].state == Path::State::atBarrier) return;
    }
    while (!paths.empty() && warp.pauses.at == nullptr) {
        Path* best = nullptr;
        uint64_t rival = UINT64_MAX;
        bool yielded = false;
        bool meeting = false;
        for (Path& path : paths) {
            yielded |= path.state == Path::State::yielded;
            meeting |= path.state == Path::State::atMeeting;
            if (path.state != Path::State::ready) continue;
            if (best != nullptr && best->frame == path.frame && best->segment == path.segment) {
                best->lanes |= std::exchange(path.lanes, 0);
            } else if (best == nullptr || path.rank() < best->rank()) {
                if (best != nullptr) rival = best->rank();
                best = &path;
            } else {
                rival = std::min(rival, path.rank());
            }
        }
        if (best == nullptr) {
            if (!meeting || !(holdMeetings(core, false) || (!yielded && holdMeetings(core, true)))) return;
            continue;
        }
        const Path path = *best;
        best->lanes = 0;
        std::erase_if(paths, [](const Path& other) { return other.lanes == 0; });
        runPath(core, path, rival, deadline);
        if (warp.pauses.at != nullptr) return;
        // Recursion can go on for long with no loop in it.
        if (core.executed > deadline && !paths.empty() && paths.back().frame->depth > path.frame->depth)
            paths.back().state = Path::State::yielded;
        // Lanes that run out of time keep their place, unless they may be waiting for the others.
        if (core.executed > deadline && !core.plan.polls &&
            std::ranges::count(paths, Path::State::yielded, &Path::state) != 0)
            return;
    }
}

}  // namespace cudalab
