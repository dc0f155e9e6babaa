// Which loads ptxas would have in flight together, so that a warp waits once for them all.
#pragma once

#include <span>
#include <vector>

#include "engine/core.hpp"

namespace cudalab {

struct Load {
    uint32_t site = 0;
    uint32_t segment = 0;
};

// Of the global loads in the segments that ran.
std::vector<std::vector<Load>> loadGroupsOf(const Program& program, std::span<const SegmentTally> tallies);

}  // namespace cudalab
