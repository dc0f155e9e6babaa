// Happens-before among the threads of one launch.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <queue>
#include <unordered_map>
#include <vector>

#include "isa/lanes.hpp"

namespace cudalab {

// Who made an access, where and when. Adding n gives the stamp of the thread n further on. 0 is no access.
struct Stamp {
    static constexpr uint32_t threadMask = (1U << 28) - 1;
    static constexpr uint32_t lastLine = (1U << 13) - 1;
    static constexpr uint32_t lastTime = (1U << 21) - 1;
    static constexpr uint64_t strongBit = 1ULL << 41;
    static constexpr uint64_t agreedBit = 1ULL << 42;  // unordered threads all stored this same value

    uint64_t bits = 0;

    static Stamp of(uint64_t thread, uint32_t line, uint64_t time, bool strong) {
        return {(thread & threadMask) | uint64_t{line <= lastLine ? line : 0} << 28 | (strong ? strongBit : 0) |
                time << 43};
    }
    [[nodiscard]] uint32_t thread() const { return bits & threadMask; }
    [[nodiscard]] uint32_t line() const { return (bits >> 28) & lastLine; }
    [[nodiscard]] uint32_t time() const { return bits >> 43; }
    [[nodiscard]] bool strong() const { return (bits & strongBit) != 0; }
    [[nodiscard]] bool agreed() const { return (bits & agreedBit) != 0; }
    Stamp operator+(int64_t threads) const { return {bits + threads}; }
    explicit operator bool() const { return bits != 0; }
    bool operator==(const Stamp&) const = default;
};

// A node of the OrderGraph, standing for all that it leads to; 0 is nothing.
using Knowledge = uint32_t;

// Time counts the synchronisations of a block, and every access is stamped with it.
struct BlockClock {
    uint64_t time = 1;
    uint32_t barrierTime = 0;  // accesses stamped before this precede every thread of the block

    uint32_t tick() { return time += static_cast<uint32_t>(time < Stamp::lastTime); }
};

// When the lanes of a warp last came together.
struct LaneTimes {
    uint32_t all = 0;  // accesses stamped before this precede every lane
    // After only some lanes did: [a][b] is the time before which lane b's accesses precede lane a.
    std::unique_ptr<std::array<Row, laneCount>> pairs;

    void join(uint32_t now, LaneMask lanes, LaneMask live);
    // For an access by a lane of the same warp.
    [[nodiscard]] bool precedes(Stamp earlier, uint32_t lane) const {
        return earlier.time() < all || (pairs && earlier.time() < (*pairs)[lane][earlier.thread() % laneCount]);
    }
};

struct WarpClock {
    uint32_t firstThread = 0;
    LaneTimes synced;  // by __syncwarp
    // Or by a shuffle or a vote, which orders no write. Reads count as ordered, since it mostly needs their values.
    LaneTimes met;
    Knowledge acquired = 0;
    Knowledge fenced = 0;      // what this warp's next atomic or volatile write publishes
    LaneMask agreedLanes = 0;  // took part in a store of one value by several threads, since the last barrier

    [[nodiscard]] const LaneTimes& timesFor(bool read) const { return read ? met : synced; }
};

// The order that fences and atomics make. Vector clocks would grow with the grid, so knowledge is a graph of fences
// that is searched only when two accesses would otherwise be a race.
class OrderGraph {
public:
    explicit OrderGraph(uint32_t blockShift) : blockShift_(blockShift) {}

    void fence(BlockClock& block, WarpClock& warp, LaneMask lanes, bool blockScope);
    void publish(const WarpClock& warp, uint64_t address);
    void acquire(WarpClock& warp, uint64_t address);
    [[nodiscard]] bool anyPublished() const { return !published_.empty(); }
    Knowledge join(Knowledge a, Knowledge b);

    // Whether the earlier access precedes what this lane does now.
    bool precedes(Stamp earlier, bool isRead, const BlockClock& block, const WarpClock& warp, uint32_t lane) {
        const uint32_t thread = earlier.thread();
        if (thread == warp.firstThread + lane || precedesWarp(earlier, isRead, block, warp)) return true;
        if (thread / laneCount == warp.firstThread / laneCount && warp.timesFor(isRead).precedes(earlier, lane))
            return true;
        return earlier.time() == Stamp::lastTime ||
               ((warp.acquired != 0 || full_) && reaches(warp.acquired, earlier, warp.firstThread));
    }

    // Whether a barrier or a sync of the whole warp lies between.
    [[nodiscard]] bool precedesWarp(Stamp earlier, bool isRead, const BlockClock& block, const WarpClock& warp) const {
        const uint32_t distance = earlier.thread() ^ warp.firstThread;
        return distance >> blockShift_ == 0 && (earlier.time() < block.barrierTime ||
                                                (distance < laneCount && earlier.time() < warp.timesFor(isRead).all));
    }

    // 0 for one thread, 1 within a warp, 2 within a block, else 3.
    [[nodiscard]] int distance(Stamp a, Stamp b) const {
        const uint32_t differing = a.thread() ^ b.thread();
        return differing == 0 ? 0 : differing < laneCount ? 1 : differing >> blockShift_ == 0 ? 2 : 3;
    }

private:
    struct Fence {
        uint32_t firstThread = 0;
        LaneMask lanes = 0;
        uint32_t time = 0;
        uint32_t syncTime = 0;
        uint32_t barrierTime = 0;
        bool blockScope = false;
    };
    struct Node {
        Knowledge a = 0;
        Knowledge b = 0;
        uint32_t fence = 0;  // 0 if it only joins
        uint32_t search = 0;
    };
    struct BlockFences {
        Knowledge first = 0;
        uint32_t search = 0;
        std::vector<uint32_t> reached;  // in that search
    };

    Knowledge add(Node node);
    bool reaches(Knowledge from, Stamp earlier, uint32_t asker);
    [[nodiscard]] bool covers(const Fence& fence, Stamp earlier, uint32_t asker) const;

    uint32_t blockShift_;
    bool full_ = false;
    std::vector<Node> nodes_{1};
    std::vector<Fence> fences_{1};
    std::unordered_map<uint64_t, Knowledge> published_;
    std::unordered_map<uint32_t, BlockFences> blocks_;
    // The search goes newest first, and resumes while questions come from the same node.
    Knowledge root_ = 0;
    uint32_t search_ = 0;
    std::priority_queue<Knowledge> frontier_;
};

}  // namespace cudalab
