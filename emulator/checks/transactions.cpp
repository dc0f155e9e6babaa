#include "checks/transactions.hpp"

#include "base/rounding.hpp"

namespace cudalab {
namespace {

// The first lane of each distinct value.
LaneMask leadersOf(const Row& values, LaneMask lanes) {
    constexpr int fewValues = 3;
    LaneMask leaders = 0;
    for (int round = 0; round < fewValues; ++round) {
        const uint32_t value = values[firstLane(lanes | 1U << 31)];
        leaders |= lanes & -lanes;
        lanes &= ~lanesWhere([&](uint32_t lane) { return values[lane] == value; });
        if (lanes == 0) return leaders;
    }
    // Each lane is held against all before it. No value is ~0, which stands for inactive lanes and pads the row.
    const Row on = predicateOf(lanes);
    std::array<uint32_t, 2 * laneCount> row;
    for (uint32_t lane = 0; lane < laneCount; ++lane) {
        row[lane] = ~0U;
        row[laneCount + lane] = values[lane] | ~on[lane];
    }
    Row repeats{};
#pragma GCC unroll 31
    for (uint32_t distance = 1; distance < laneCount; ++distance)
        for (uint32_t lane = distance / 8 * 8; lane < laneCount; ++lane)
            repeats[lane] |= truth(values[lane] == row[laneCount + lane - distance]);
    return leaders | (lanes & ~maskOf(repeats));
}

// Each bank serves one word a pass, to any number of lanes.
uint32_t passes(const Row& elements, LaneMask lanes, uint32_t elementsPerPass) {
    std::array<uint8_t, laneCount> wanted{};
    uint32_t most = 0;
    forEachLane(leadersOf(elements, lanes), [&](uint32_t lane) {
        most = std::max<uint32_t>(most, ++wanted[elements[lane] & (elementsPerPass - 1)]);
    });
    return most;
}

bool pairsUp(const Row& elements, LaneMask lanes, uint32_t partner) {
    return (lanes & lanesWhere([&](uint32_t lane) {
                return hasLane(lanes, lane ^ partner) && elements[lane] != elements[lane ^ partner];
            })) == 0;
}

}  // namespace

uint32_t distinctAddresses(const Shape& shape) {
    if (shape.uniform || shape.contiguous) return shape.span / shape.bytes;
    return std::popcount(leadersOf(shape.delta, shape.lanes));
}

uint32_t mostLanesInABank(const Shape& shape) {
    std::array<uint32_t, laneCount> lanes{};
    forEachLane(shape.lanes, [&](uint32_t lane) { ++lanes[shape.delta[lane] / 4 % laneCount]; });
    return std::ranges::max(lanes);
}

Transactions sectorsOf(const Shape& shape, uint32_t base) {
    const uint32_t start = base % sectorBytes;
    if (shape.uniform || shape.contiguous)
        return {unitsFor(start + shape.span, sectorBytes), unitsFor(shape.span, sectorBytes)};
    const uint32_t sectors = std::popcount(
        leadersOf(rowOf([&](uint32_t lane) { return (start + shape.delta[lane]) / sectorBytes; }), shape.lanes));
    const uint32_t addresses =
        sectors == static_cast<uint32_t>(std::popcount(shape.lanes)) ? sectors : distinctAddresses(shape);
    return {sectors, unitsFor(addresses * shape.bytes, sectorBytes)};
}

// A pass moves 128 bytes, so wide accesses go by half or quarter warps. A load in which neighbouring lanes pair up
// on one address takes twice as many lanes at a time.
Transactions wavefrontsOf(const Shape& shape, uint32_t base, uint32_t bytes, bool isLoad) {
    if (bytes <= 4 && base % 4 + shape.span <= 128) return {1, 1};
    const uint32_t shift = std::countr_zero(std::max(bytes, 4U));
    const Row elements = rowOf([&](uint32_t lane) { return (base + shape.delta[lane]) >> shift; });
    const uint32_t elementsPerPass = 128 >> shift;
    const auto lanesFrom = [&](uint32_t first, uint32_t count) {
        return shape.lanes & (allLanes >> (laneCount - count) << first);
    };
    Transactions wavefronts;
    for (uint32_t first = 0; first < laneCount;) {
        const bool mayPair = isLoad && bytes > 4 && first % (2 * elementsPerPass) == 0;
        const LaneMask both = mayPair ? lanesFrom(first, 2 * elementsPerPass) : 0;
        const uint32_t count = mayPair && (pairsUp(elements, both, 1) || pairsUp(elements, both, 2))
                                   ? 2 * elementsPerPass
                                   : elementsPerPass;
        wavefronts.actual += passes(elements, lanesFrom(first, count), elementsPerPass);
        wavefronts.ideal += static_cast<uint32_t>(lanesFrom(first, count) != 0);
        first += count;
    }
    return wavefronts;
}

}  // namespace cudalab
