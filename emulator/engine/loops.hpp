// What the cost model needs to know of a program's loops.
#pragma once

#include <span>
#include <vector>

#include "engine/core.hpp"

namespace cudalab {

bool reachesGlobal(const Site& site);
bool loadsGlobal(const Program& program, const Instruction& instruction);

// The header of the loop that this segment closes, or else noIndex.
uint32_t headerOf(const Program& program, uint32_t segment);

// For each segment, whether it is in a loop that loads from global memory.
std::vector<bool> loadingLoopsOf(const Program& program);

// What ptxas does to a load in a loop of one segment that stores nothing, where the PTX has left that undone.
struct LoopedLoad {
    double share = 1;       // of its runs that remain: one that never moves goes ahead of the loop
    bool unrolled = false;  // the loop's step is a constant, so four trips go together
};

// By site.
std::vector<LoopedLoad> loopedLoadsOf(const Program& program, std::span<const SegmentTally> tallies);

}  // namespace cudalab
