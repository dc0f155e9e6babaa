// Barriers among the threads of a block, and the check that they all reach the same one.
#pragma once

#include "engine/core.hpp"

namespace cudalab {

// The path is at the end of a segment that ends in a barrier. Parks it.
void arriveAtBarrier(Core& core, Path path);

// Call when no thread of the block can run. Lets them all go on, and reports them if they wait for different things.
void releaseBarrier(Core& core);

// Of the `suspects` in a warp, those that went around the place where `waiting` waits more often than it did.
LaneMask bypassingLanes(const Core& core, const Warp& warp, const Path& waiting, LaneMask suspects);

}  // namespace cudalab
