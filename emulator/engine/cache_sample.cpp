#include "engine/cache_sample.hpp"

#include <span>

#include "checks/transactions.hpp"

namespace cudalab {
namespace {

struct Touch {
    uint64_t line;
    uint32_t sectors;  // a bit for each
};

std::span<Touch> touchesOf(const Shape& shape, uint64_t lowest, std::span<Touch, laneCount> room) {
    constexpr uint32_t lineBytes = 128;
    size_t count = 0;
    uint64_t seen = 0;  // a bit for each hash of a line, which spares most searches
    shape.forEachRange([&](uint32_t delta, uint32_t bytes) {
        const uint64_t start = lowest + delta;
        for (uint64_t at = start - start % sectorBytes; at < start + bytes; at += sectorBytes) {
            const uint64_t line = at / lineBytes;
            const uint64_t bit = 1ULL << (line * 0x9e3779b97f4a7c15 >> 58);
            size_t after = (seen & bit) != 0 ? count : 0;
            while (after != 0 && room[after - 1].line != line) --after;
            if (after == 0) {
                room[count] = {line, 0};
                after = ++count;
            }
            room[after - 1].sectors |= 1U << at % lineBytes / sectorBytes;
            seen |= bit;
        }
    });
    return room.first(count);
}

}  // namespace

CacheSample& CacheSample::operator+=(const CacheSample& other) {
    using Sample = CacheSample;
    for (const auto count :
         {&Sample::requests, &Sample::sectors, &Sample::lines, &Sample::passes, &Sample::newRequests,
          &Sample::peerRequests, &Sample::newSectors, &Sample::newLines, &Sample::repeatedSectors, &Sample::distance})
        this->*count += other.*count;
    return *this;
}

void BlockCache::record(const Access& access, CacheSample& sample) {
    const Shape& shape = access.shape;
    std::array<Touch, laneCount> room{};
    const std::span<Touch> touches = touchesOf(shape, access.address, room);
    ++sample.requests;
    sample.lines += touches.size();
    sample.passes += wavefrontsOf(shape, access.address, shape.bytes, access.isLoad).actual;
    linesLeft_ -= std::ssize(touches);
    if (!access.isLoad) return;

    bool isNew = false;
    bool isPeers = false;
    for (const auto& [number, sectors] : touches) {
        Line& line = lines_[number];
        const uint32_t missing = sectors & ~line.sectors;
        isNew |= missing != 0;
        sample.sectors += std::popcount(sectors);
        sample.newSectors += std::popcount(missing);
        sample.newLines += missing != 0 ? 1 : 0;
        if (line.warp == access.warp) {
            const uint64_t repeated = std::popcount(sectors & line.sectors);
            sample.repeatedSectors += repeated;
            sample.distance += repeated * (line.linesLeft - linesLeft_);
        } else {
            isPeers |= line.phase == access.phase;
        }
        line = {access.warp, access.phase, linesLeft_, line.sectors | sectors};
    }
    sample.newRequests += isNew ? 1 : 0;
    sample.peerRequests += isPeers && !isNew ? 1 : 0;
}

}  // namespace cudalab
