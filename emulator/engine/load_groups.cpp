#include "engine/load_groups.hpp"

#include <algorithm>

#include "engine/loops.hpp"

namespace cudalab {
namespace {

// ptxas turns a branch over a few straight instructions into predicates, and then moves loads across it.
bool isPredicated(const Program& program, uint32_t branch) {
    constexpr uint32_t mostInstructions = 16;
    const auto targetOf = [&](uint32_t index) {
        return std::max(program.segments[index].next, program.segments[index].taken);
    };
    uint32_t skipped = 0;
    for (uint32_t index = branch + 1; index < targetOf(branch); ++index) {
        const Segment& segment = program.segments[index];
        const bool isNested = segment.exit == Effect::branch && targetOf(index) != targetOf(branch);
        for (const Instruction& instruction : segment.instructions()) skipped += program.about(instruction).issueSlots;
        if (isNested || headerOf(program, index) != noIndex || skipped > mostInstructions) return false;
    }
    return true;
}

// Moves each load up as far as it can go. A group's number counts from 1, and a value depends on groups up to its own.
class Grouping {
public:
    explicit Grouping(const Program& program) : program_(program) {
        rows_.resize(std::ranges::max(program.routines, {}, &Routine::rowCount).rowCount);
    }

    void add(const Instruction& instruction, uint32_t segment) {
        constexpr size_t mostInFlight = 16;
        size_t group = 0;
        for (const RowRef row : instruction.inputRows())
            if (row.bank == RowRef::frame) group = std::max(group, rows_[row.offset / sizeof(Row)]);
        if (program_.about(instruction).issueSlots != 0) used_ = std::max(used_, group);

        const Effect effect = program_.about(instruction).effect;
        if (loadsGlobal(program_, instruction)) {
            group = std::max({group, fixed_, program_.sites[instruction.mode].readOnly ? 0 : stored_});
            while (group < groups.size() && groups[group].size() == mostInFlight) ++group;
            if (group == groups.size()) groups.emplace_back();
            groups[group++].push_back({instruction.mode, segment});
        } else if (effect == Effect::store || effect == Effect::atomic) {
            // A later load may read the same bytes, unless its pointer is const and __restrict__.
            if (reachesGlobal(program_.sites[instruction.mode])) stored_ = std::max(stored_, group);
        } else if (effect == Effect::branch) {
            fixed_ = std::max(fixed_, isPredicated(program_, segment) ? group : used_);
        } else if (effect == Effect::barrier || effect == Effect::call) {
            close();
        }
        for (const RowRef row : instruction.outputRows())
            if (row.bank == RowRef::frame) rows_[row.offset / sizeof(Row)] = group;
    }

    void close() { fixed_ = groups.size(); }

    std::vector<std::vector<Load>> groups;

private:
    const Program& program_;
    std::vector<size_t> rows_;  // the last group that each depends on
    size_t used_ = 0;           // the last group whose values anything has needed
    size_t stored_ = 0;         // the last that a global store has needed
    size_t fixed_ = 0;          // the last that no further load can join
};

}  // namespace

std::vector<std::vector<Load>> loadGroupsOf(const Program& program, std::span<const SegmentTally> tallies) {
    std::vector<bool> bordersLoop(tallies.size() + 1);
    for (uint32_t index = 0; index < tallies.size(); ++index)
        if (const uint32_t header = headerOf(program, index); header != noIndex && tallies[index].runs != 0)
            bordersLoop[header] = bordersLoop[index + 1] = true;
    Grouping grouping(program);
    for (uint32_t index = 0; index < tallies.size(); ++index) {
        if (bordersLoop[index]) grouping.close();
        if (tallies[index].runs == 0) continue;
        for (const Instruction& instruction : program.segments[index].instructions()) grouping.add(instruction, index);
    }
    return std::move(grouping.groups);
}

}  // namespace cudalab
