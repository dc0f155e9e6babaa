#include "engine/loops.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace cudalab {
namespace {

using RowSet = std::set<uint32_t>;  // offsets in the frame

bool isIn(const RowSet& rows, RowRef row) { return row.bank == RowRef::frame && rows.contains(row.offset); }

// Follows the loop's test back to its counter, which may depend on nothing but itself and literals.
bool hasConstantStep(const Program& program, const Segment& loop, const RowSet& written) {
    RowSet needed{loop.last->inputRows()[0].offset};
    bool isTest = true;
    for (const Instruction& instruction : loop.instructions() | std::views::reverse) {
        if (std::ranges::none_of(instruction.outputRows(), [&](RowRef row) { return isIn(needed, row); })) continue;
        if (program.about(instruction).effect != Effect::none) return false;
        for (const RowRef row : instruction.outputRows()) needed.erase(row.offset);
        for (const RowRef row : instruction.inputRows()) {
            const bool isLiteral = row.bank == RowRef::constants &&
                                   program.constants[row.offset / sizeof(Row)].source == Constant::Source::literal;
            if (isIn(written, row))
                needed.insert(row.offset);
            else if (!isLiteral && !isTest)
                return false;
        }
        isTest = false;
    }
    return true;
}

void describeLoads(const Program& program, const Segment& loop, double trips, std::vector<LoopedLoad>& loads) {
    RowSet written;
    for (const Instruction& instruction : loop.instructions()) {
        const Effect effect = program.about(instruction).effect;
        const bool writes = effect == Effect::store || effect == Effect::atomic;
        if (writes && reachesGlobal(program.sites[instruction.mode])) return;
        if (effect == Effect::load && program.sites[instruction.mode].strong) return;
        for (const RowRef row : instruction.outputRows()) written.insert(row.offset);
    }
    const bool unrolled = hasConstantStep(program, loop, written);
    for (const Instruction& instruction : loop.instructions())
        if (loadsGlobal(program, instruction))
            loads[instruction.mode] = {isIn(written, instruction.inputRows()[0]) ? 1 : 1 / trips, unrolled};
}

}  // namespace

bool reachesGlobal(const Site& site) { return site.space == ptx::Space::global || site.space == ptx::Space::generic; }

bool loadsGlobal(const Program& program, const Instruction& instruction) {
    return program.about(instruction).effect == Effect::load && reachesGlobal(program.sites[instruction.mode]);
}

uint32_t headerOf(const Program& program, uint32_t segment) {
    const uint32_t lowest = std::min(program.segments[segment].next, program.segments[segment].taken);
    return lowest <= segment ? lowest : noIndex;
}

std::vector<bool> loadingLoopsOf(const Program& program) {
    std::vector<bool> inLoop(program.segments.size());
    uint32_t afterLastLoad = 0;
    for (uint32_t index = 0; index < inLoop.size(); ++index) {
        for (const Instruction& instruction : program.segments[index].instructions())
            if (loadsGlobal(program, instruction)) afterLastLoad = index + 1;
        if (const uint32_t header = headerOf(program, index); header < afterLastLoad)
            std::fill(inLoop.begin() + header, inLoop.begin() + index + 1, true);
    }
    return inLoop;
}

std::vector<LoopedLoad> loopedLoadsOf(const Program& program, std::span<const SegmentTally> tallies) {
    constexpr uint64_t fewestTrips = 4;  // a loop with fewer is what remains of one that was unrolled already
    std::vector<LoopedLoad> loads(program.sites.size());
    uint64_t entries = 0;  // the runs of the last segment that ran
    for (uint32_t index = 0; index < tallies.size(); ++index) {
        const uint64_t runs = tallies[index].runs;
        const Segment& segment = program.segments[index];
        if (segment.exit == Effect::branch && headerOf(program, index) == index && entries != 0 &&
            runs >= fewestTrips * entries)
            describeLoads(program, segment, static_cast<double>(runs) / static_cast<double>(entries), loads);
        if (runs != 0) entries = runs;
    }
    return loads;
}

}  // namespace cudalab
