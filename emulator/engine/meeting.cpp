#include "engine/meeting.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "engine/barrier.hpp"

namespace cudalab {
namespace {

const Row& masksOf(const Core& core, const Instruction& instruction) {
    return core.read(instruction.rows[instruction.outputs + instruction.inputs - 1]);
}

template <ShuffleKind kind>
void findSources(const Row& lanes, const Row& bounds, Row& sources, Row& inRange) {
    for (int32_t lane = 0; lane < static_cast<int32_t>(laneCount); ++lane) {
        const auto operand = static_cast<int32_t>(lanes[lane] & 31);
        const auto group = static_cast<int32_t>(bounds[lane] >> 8 & 31);
        const int32_t limit = (lane & group) | (static_cast<int32_t>(bounds[lane] & 31) & ~group);
        const int32_t source = kind == ShuffleKind::up          ? lane - operand
                               : kind == ShuffleKind::down      ? lane + operand
                               : kind == ShuffleKind::butterfly ? lane ^ operand
                                                                : (lane & group) | (operand & ~group);
        const bool valid = kind == ShuffleKind::up ? source >= limit : source <= limit;
        sources[lane] = valid ? source : lane;
        inRange[lane] = truth(valid);
    }
}

void shuffle(Core& core, const Instruction& instruction, uint32_t line) {
    static constexpr std::array finders{findSources<ShuffleKind::up>, findSources<ShuffleKind::down>,
                                        findSources<ShuffleKind::butterfly>, findSources<ShuffleKind::index>};
    const RowRef* rows = instruction.rows;
    Row sources;
    Row inRange;
    finders[instruction.mode](core.read(rows[3]), core.read(rows[4]), sources, inRange);
    const LaneMask active = core.active();
    const Row& masks = masksOf(core, instruction);
    const Row absent = rowOf([&](uint32_t lane) { return ((masks[lane] & active) >> sources[lane] & 1) - 1; });
    const Row& values = core.read(rows[2]);
    core.write(rows[0], rowOf([&](uint32_t lane) { return values[sources[lane]] & ~absent[lane]; }));
    core.write(rows[1], inRange);
    if (core.warp->tainted) {
        Taint* taints = core.frame->taints.data();
        Taint moved = taintOf(taints, rows[2]);
        for (LaneMask* lanes : {&moved.undefined, &moved.computed})
            *lanes = lanesWhere([&](uint32_t lane) { return hasLane(*lanes, sources[lane]); });
        outputTaint(taints, rows[0]).assign(active, moved);
        outputTaint(taints, rows[1]).assign(active, {});
    }
    if (const LaneMask empty = active & maskOf(absent); empty != 0 && !core.program.lines[line].library)
        core.markUndefined(
            rows[0], empty,
            {Origin::Kind::absentLane, 0, line, core.warp->firstThread + firstLane(empty), sources[firstLane(empty)]},
            true);
}

// Only __syncwarp orders memory. A library may know better, and a twin cannot tell whose call this is.
void perform(Core& core, const Instruction& instruction, const Instruction& original) {
    const Annotation& about = core.program.about(original);
    const bool syncs = about.effect == Effect::warpSync || about.inLibrary || core.program.debug;
    const Row masks = masksOf(core, instruction);
    for (LaneMask rest = core.active(); rest != 0;) {
        const LaneMask group = (masks[firstLane(rest)] & core.active()) | (rest & -rest);
        if ((masks[firstLane(rest)] & core.warp->threads & ~core.warp->live) != 0) core.suspectBlock();
        const uint32_t now = core.block->clock.tick();
        core.warp->clock.met.join(now, group, core.warp->live);
        if (syncs) core.warp->clock.synced.join(now, group, core.warp->live);
        rest &= ~group;
    }
    if (about.effect == Effect::shuffle) shuffle(core, instruction, core.lineOf(about.line));
    if (about.effect != Effect::collective) return;
    if (core.warp->tainted)
        followUndefined(core.reporter, instruction, about, core.lineOf(about.line), core, core.frame->taints.data());
    instruction.run(core, instruction);
}

// For lanes that came by different ways: collects their inputs in one frame, and hands the outputs back.
void performAcross(Core& core, const std::vector<Path>& paths) {
    const Instruction& model = *core.program.segments[paths[0].segment].last;
    const uint32_t rowCount = model.outputs + model.inputs;
    Frame& scratch = core.scratchFrame;
    scratch.rows.resize(rowCount);
    scratch.taints.assign(rowCount, {});
    scratch.studentLine = paths[0].frame->studentLine;
    std::vector<RowRef> rows(rowCount);
    for (uint32_t index = 0; index < rowCount; ++index) rows[index].offset = index * sizeof(Row);
    LaneMask lanes = 0;
    for (const Path& path : paths) {
        core.enter(path);
        lanes |= path.lanes;
        for (uint32_t index = model.outputs; index < rowCount; ++index) {
            const RowRef input = core.program.segments[path.segment].last->rows[index];
            forEachLane(path.lanes, [&](uint32_t lane) { scratch.rows[index][lane] = core.read(input)[lane]; });
            scratch.taints[index].assign(path.lanes, taintOf(path.frame->taints.data(), input));
        }
    }
    core.enter({&scratch, 0, lanes});
    perform(core, {model.run, rows.data(), model.mode, model.outputs, model.inputs}, model);
    for (const Path& path : paths) {
        core.enter(path);
        for (uint32_t index = 0; index < model.outputs; ++index) {
            const RowRef output = core.program.segments[path.segment].last->rows[index];
            core.write(output, scratch.rows[index]);
            outputTaint(path.frame->taints.data(), output).assign(path.lanes, scratch.taints[index]);
        }
    }
}

bool sameOperation(const Segment& a, const Segment& b) {
    return a.exit == b.exit && a.last->run == b.last->run && a.last->mode == b.last->mode &&
           a.last->inputs == b.last->inputs && a.last->outputs == b.last->outputs;
}

void reportMask(Core& core, const Path& path, uint32_t lane, LaneMask mask, const std::string& problem) {
    core.enter(path);
    const ThreadId thread = core.warp->firstThread + lane;
    core.reporter.report(
        FindingKind::warpMask, core.lineOf(*core.program.segments[path.segment].last), noIndex, 1, [&] {
            return Reporter::Report{
                concat(core.reporter.thread(thread), " gave the mask 0x", std::hex, mask, std::dec, ", ", problem, '.'),
                "The mask must name exactly the lanes that make this call together. Which lanes get here?", thread};
        });
}

// The lanes of `path` that may go, given who else waits at the same operation.
LaneMask readyLanes(Core& core, const Path& path, const Row& masks, LaneMask present, bool stuck) {
    LaneMask ready = 0;
    for (LaneMask rest = path.lanes; rest != 0;) {
        const uint32_t lane = firstLane(rest);
        const LaneMask mask = masks[lane];
        const LaneMask alike = present & lanesWhere([&](uint32_t other) { return masks[other] == mask; });
        const LaneMask missing = mask & core.warp->live & ~alike;
        rest &= ~alike;
        if (missing != 0 && !stuck) continue;
        ready |= alike & path.lanes;
        const LaneMask gone = core.program.debug
                                  ? bypassingLanes(core, *core.warp, path, mask & core.warp->threads & ~core.warp->live)
                                  : 0;
        if (const LaneMask unnamed = alike & ~mask)
            reportMask(core, path, firstLane(unnamed), mask, "which leaves out its own lane");
        else if ((missing & present) != 0)
            reportMask(core, path, lane, mask, concat("but ", laneList(missing & present), " gave a different one"));
        else if ((missing | gone) != 0)
            reportMask(core, path, lane, mask,
                       concat("but ", laneList(missing | gone), " went another way and never made the call"));
    }
    return ready;
}

}  // namespace

bool meetAtOnce(Core& core, const Segment& segment) {
    const Row& masks = masksOf(core, *segment.last);
    const LaneMask expected = core.program.debug ? core.warp->threads : core.warp->live;
    for (LaneMask rest = core.active(); rest != 0;) {
        const LaneMask mask = masks[firstLane(rest)];
        const LaneMask alike = core.active() & lanesWhere([&](uint32_t lane) { return masks[lane] == mask; });
        if ((mask & expected) != alike) return false;
        rest &= ~alike;
    }
    perform(core, *segment.last, *segment.last);
    return true;
}

bool holdMeetings(Core& core, bool stuck) {
    Warp& warp = *core.warp;
    const auto& segments = core.program.segments;
    for (const Path& host : warp.paths) {
        if (host.state != Path::State::atMeeting) continue;
        std::vector<Path*> waiting;
        Row masks{};
        LaneMask present = 0;
        for (Path& path : warp.paths) {
            if (path.state != Path::State::atMeeting || !sameOperation(segments[path.segment], segments[host.segment]))
                continue;
            waiting.push_back(&path);
            present |= path.lanes;
            core.enter(path);
            forEachLane(path.lanes,
                        [&](uint32_t lane) { masks[lane] = masksOf(core, *segments[path.segment].last)[lane]; });
        }
        std::vector<Path> going;
        for (Path* path : waiting)
            if (const LaneMask ready = readyLanes(core, *path, masks, present, stuck)) {
                going.push_back({path->frame, path->segment, ready});
                path->lanes &= ~ready;
            }
        if (going.empty()) continue;
        performAcross(core, going);
        std::erase_if(warp.paths, [](const Path& path) { return path.lanes == 0; });
        for (const Path& path : going) warp.park({path.frame, segments[path.segment].next, path.lanes});
        return true;
    }
    return false;
}

}  // namespace cudalab
