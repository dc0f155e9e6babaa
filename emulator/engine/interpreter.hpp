#pragma once

#include "engine/core.hpp"

namespace cudalab {

// Runs the warp until each of its lanes has exited, waits at a barrier, or has yielded. Lanes yield when they spin
// on memory that does not change, and in any loop once core.executed has passed `deadline`. A pause stops all its
// lanes.
void runWarp(Core& core, Warp& warp, uint64_t deadline);

}  // namespace cudalab
