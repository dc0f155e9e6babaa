// Instructions for which lanes of a warp wait for each other: shuffles, votes, __syncwarp and matrix operations.
#pragma once

#include "engine/core.hpp"

namespace cudalab {

// Performs the instruction if the active lanes are exactly those that it waits for.
bool meetAtOnce(Core& core, const Segment& segment);

// Performs the meetings of the current warp whose lanes have all arrived; returns whether there was one. If `stuck`,
// no other lane can come, which is reported, and those present go ahead.
bool holdMeetings(Core& core, bool stuck);

}  // namespace cudalab
