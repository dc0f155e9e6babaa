#include "engine/cache_sample.hpp"

#include <span>

#include "checks/transactions.hpp"

namespace cudalab {

CacheSample& CacheSample::operator+=(const CacheSample& other) {
    using Sample = CacheSample;
    for (const auto count :
         {&Sample::requests, &Sample::sectors, &Sample::lines, &Sample::passes, &Sample::newRequests,
          &Sample::peerRequests, &Sample::newSectors, &Sample::newLines, &Sample::repeatedSectors, &Sample::distance})
        this->*count += other.*count;
    return *this;
}

void BlockCache::record(const Access& access, CacheSample& sample) {
    constexpr uint32_t lineBytes = 128;
    struct Touch {
        uint64_t line;
        uint32_t sectors;
    };
    const Shape& shape = access.shape;
    std::array<Touch, laneCount> touches{};
    size_t count = 0;
    forEachLane(shape.lanes, [&](uint32_t lane) {
        const uint64_t address = access.address + shape.delta[lane];
        const auto at = std::ranges::find(std::span(touches).first(count), address / lineBytes, &Touch::line);
        if (at == std::span(touches).first(count).end()) touches[count++].line = address / lineBytes;
        std::to_address(at)->sectors |= 1U << address % lineBytes / sectorBytes;
    });
    ++sample.requests;
    sample.lines += count;
    sample.passes += wavefrontsOf(shape, access.address, shape.bytes, access.isLoad).actual;
    linesLeft_ -= static_cast<int64_t>(count);
    if (!access.isLoad) return;

    bool isNew = false;
    bool isPeers = false;
    for (const auto& [number, sectors] : std::span(touches).first(count)) {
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
