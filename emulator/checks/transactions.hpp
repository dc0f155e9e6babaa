// What one warp-wide access costs the memory system.
#pragma once

#include "memory/shape.hpp"

namespace cudalab {

struct Transactions {
    uint32_t actual = 0;
    uint32_t ideal = 0;  // if the same bytes were packed and aligned
};

inline constexpr uint32_t sectorBytes = 32;

// `base` is the address of the shape's lowest byte.
Transactions sectorsOf(const Shape& shape, uint32_t base);
// `bytes` may be more than the shape's, for an access that ptxas merges with its neighbours.
Transactions wavefrontsOf(const Shape& shape, uint32_t base, uint32_t bytes, bool isLoad);
uint32_t mostLanesInABank(const Shape& shape);
// How many distinct addresses the lanes have.
uint32_t distinctAddresses(const Shape& shape);

}  // namespace cudalab
