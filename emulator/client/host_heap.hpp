// The blocks that the program has from malloc and new, so that a copy which overruns one can be told.
#pragma once

#include <cstdint>

#include "protocol/messages.hpp"

namespace cudalab::client {

// The block that holds this address, if one is known.
protocol::HeapBlock heapBlockAt(uint64_t address);

}  // namespace cudalab::client
