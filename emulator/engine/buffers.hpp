// A core's bookkeeping for global memory.
#pragma once

#include "engine/core.hpp"

namespace cudalab {

// Null unless a live allocation holds the address.
Buffer* bufferAt(Core& core, uint64_t address);

// For a write that the kernel's code did not foretell.
void startChecking(Core& core, Buffer& buffer);

// The host memory that the core's race checks and footprint take.
uint64_t bookkeepingBytes(const Core& core);

// Adds to the footprint and, ahead of a write, to the journal.
void recordFootprint(Core& core, Buffer& buffer, const Site& site, const Shape& shape, uint32_t offset);

}  // namespace cudalab
