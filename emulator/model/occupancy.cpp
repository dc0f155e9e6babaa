#include "model/occupancy.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/rounding.hpp"
#include "base/spec.hpp"

namespace cudalab {
namespace {

constexpr uint32_t warpsPerMultiprocessor = spec::threadsPerMultiprocessor / spec::warpSize;

// Each of the four schedulers has a quarter of the registers, and hands them to warps in units of 256.
uint32_t warpsThatFit(uint32_t registers) {
    return spec::registersPerMultiprocessor / 4 / roundUp(std::max(registers, 1U) * spec::warpSize, 256) * 4;
}

}  // namespace

Occupancy occupancyOf(uint32_t threadsPerBlock, uint32_t registers, uint32_t sharedBytes) {
    const uint32_t warps = std::max(1U, unitsFor(threadsPerBlock, spec::warpSize));
    const uint32_t shared = std::min(sharedBytes, spec::sharedPerMultiprocessor) + spec::sharedReservedPerBlock;
    using Limit = std::pair<uint32_t, std::string_view>;
    const std::array limits{Limit{warpsPerMultiprocessor / warps, "threads"},
                            Limit{spec::blocksPerMultiprocessor, "blocks"},
                            Limit{warpsThatFit(registers) / warps, "registers"},
                            Limit{spec::sharedPerMultiprocessor / roundUp(shared, 128), "shared memory"}};
    const auto [blocks, cause] = *std::ranges::min_element(limits, {}, &Limit::first);
    return {blocks, static_cast<double>(blocks * warps) / warpsPerMultiprocessor, cause};
}

uint32_t maxThreadsFor(uint32_t registers) {
    return std::min(spec::threadsPerBlock, warpsThatFit(registers) * spec::warpSize);
}

}  // namespace cudalab
