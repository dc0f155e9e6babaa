// Lets other threads come between two atomic or volatile accesses, so that an update which is made of two gets lost.
// Just before the second, a warp pauses while the others of its block run, or a whole block is held while the others of
// its grid do. Both happen only a few times at each access, so a right kernel retries and spins little more for it.
#pragma once

#include "engine/core.hpp"

namespace cudalab {

void startPauses(const Core& core, Block& block);
// After a barrier.
void restartWarpPauses(const Core& core, Block& block);

// Whether the running warp stops before this contending access. If its whole block does, that is marked as held.
bool pausesBefore(Core& core, uint32_t site, bool resumed);

// Once each warp has had its turn. Returns whether any has paused.
bool endRoundOfPauses(Block& block);

}  // namespace cudalab
