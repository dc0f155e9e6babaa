// Where the lanes of one warp-wide access lie, relative to the lowest of them. An instruction nearly always repeats
// its shape, so all that follows from it is worked out once.
#pragma once

#include <algorithm>

#include "isa/lanes.hpp"

namespace cudalab {

struct Shape {
    Row delta;  // in bytes; 0 for inactive lanes
    LaneMask lanes = 0;
    uint32_t first = 0;  // the first active lane
    uint32_t bytes = 0;  // of each lane
    uint32_t span = 0;   // from the lowest byte to past the highest
    bool aligned = false;
    bool uniform = false;
    bool contiguous = false;  // a run of lanes on consecutive elements

    // If the lanes form a few such runs, one above the other, as the rows of a tile do: the first lane of each. Else 0.
    LaneMask runStarts = 0;

    // The lowest of the addresses, if they have this shape.
    [[nodiscard]] uint32_t baseOf(const Row& addresses) const { return addresses[first] - delta[first]; }

    [[nodiscard, gnu::always_inline]] bool matches(const Row& addresses, LaneMask active) const {
        const uint32_t base = baseOf(addresses);
        return active == lanes &&
               (active & ~lanesWhere([&](uint32_t lane) { return addresses[lane] - delta[lane] == base; })) == 0;
    }

    void measure(const Row& addresses, LaneMask active, uint32_t laneBytes) {
        const Row on = predicateOf(active);
        uint32_t lowest = ~0U;
        for (uint32_t lane = 0; lane < laneCount; ++lane) lowest = std::min(lowest, addresses[lane] | ~on[lane]);
        delta = rowOf([&](uint32_t lane) { return (addresses[lane] - lowest) & on[lane]; });
        uint32_t highest = 0;
        uint32_t anyBits = 0;
        for (uint32_t lane = 0; lane < laneCount; ++lane) {
            highest = std::max(highest, delta[lane]);
            anyBits |= delta[lane];
        }
        lanes = active;
        first = firstLane(active);
        bytes = laneBytes;
        span = std::min(highest, ~0U - laneBytes) + laneBytes;
        aligned = anyBits % laneBytes == 0;
        uniform = highest == 0;
        const uint32_t start = first * laneBytes;
        contiguous =
            span == std::popcount(active) * laneBytes &&
            (active & ~lanesWhere([&](uint32_t lane) { return delta[lane] + start == lane * laneBytes; })) == 0;
        runStarts = contiguous ? 1U << first : 0;
    }

    // Worth calling once the shape is seen to repeat.
    void findRuns() {
        constexpr int mostRuns = 4;
        LaneMask starts = 0;
        bool rising = true;
        uint32_t end = 0;
        forEachLane(lanes, [&](uint32_t lane) {
            if (lane == first || !hasLane(lanes, lane - 1) || delta[lane] != end) starts |= 1U << lane;
            rising &= delta[lane] >= end;
            end = delta[lane] + bytes;
        });
        runStarts = rising && std::popcount(starts) <= mostRuns ? starts : 0;
    }

    // Calls visit(first lane, count) for each of the runs, while it returns true.
    template <class Visit>
    [[gnu::always_inline]] bool everyRun(Visit visit) const {
        for (LaneMask rest = runStarts; rest != 0;) {
            const uint32_t start = firstLane(rest);
            rest &= rest - 1;
            if (!visit(start, std::countr_one((lanes & ~rest) >> start))) return false;
        }
        return true;
    }

    // Calls visit(delta, bytes) for ranges that together are the bytes touched.
    template <class Visit>
    [[gnu::always_inline]] void forEachRange(Visit visit) const {
        if (contiguous || uniform) return visit(0U, span);
        if (runStarts == 0) return forEachLane(lanes, [&](uint32_t lane) { visit(delta[lane], bytes); });
        everyRun([&](uint32_t lane, uint32_t count) {
            visit(delta[lane], count * bytes);
            return true;
        });
    }
};

}  // namespace cudalab
