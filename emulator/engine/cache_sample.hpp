// Follows the global accesses of a few blocks line by line, to estimate what L1 does for all of them.
#pragma once

#include <unordered_map>

#include "memory/shape.hpp"

namespace cudalab {

// What the sampled requests of one instruction did.
struct CacheSample {
    uint64_t requests = 0;
    uint64_t sectors = 0;
    uint64_t lines = 0;
    uint64_t passes = 0;  // through L1's banks
    // Loads that the block had not made before.
    uint64_t newRequests = 0;
    uint64_t newSectors = 0;
    uint64_t newLines = 0;
    uint64_t peerRequests = 0;  // the others that need what another warp has loaded since the last barrier
    // Sectors that the same warp had loaded, and the sum over them of the lines that it has loaded since.
    uint64_t repeatedSectors = 0;
    uint64_t distance = 0;

    CacheSample& operator+=(const CacheSample& other);
};

// The lines that one block has loaded.
class BlockCache {
public:
    struct Access {
        const Shape& shape;
        uint64_t address;  // of the lowest lane
        bool isLoad;
        uint64_t warp;
        uint64_t phase;  // the block's count of synchronisations
    };

    // Which blocks are sampled does not depend on the cores. The stride is a prime, so it follows no column of a grid.
    void start(uint64_t block) {
        constexpr uint64_t stride = 127;
        constexpr int64_t mostLines = 1 << 14;
        linesLeft_ = block % stride == 0 ? mostLines : 0;
        if (linesLeft_ != 0) lines_.clear();
    }
    [[nodiscard]] bool isSampled() const { return linesLeft_ > 0; }
    void record(const Access& access, CacheSample& sample);

private:
    struct Line {
        uint64_t warp = 0;  // that loaded it last
        uint64_t phase = 0;
        int64_t linesLeft = 0;
        uint32_t sectors = 0;  // a bit for each
    };

    std::unordered_map<uint64_t, Line> lines_;
    int64_t linesLeft_ = 0;
};

}  // namespace cudalab
