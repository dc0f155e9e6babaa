// The order of lanes, warps and blocks, where atomic or volatile accesses let a kernel tell. It is fixed, so that a run
// repeats, and far from that of their numbers, so that code which counts on that order gives a wrong result.
#pragma once

#include <cstddef>
#include <vector>

#include "isa/lanes.hpp"

namespace cudalab {

constexpr uint32_t fiveBitHash(uint64_t number) { return number * 0x9e3779b97f4a7c15 >> 59; }

// Turn t goes to the lane or warp t ^ key. The key is odd, so even two neighbours change places.
constexpr uint32_t turnKey(uint64_t firstThread) { return (fiveBitHash(firstThread) ^ 0b10100) | 1; }

template <class Visit>
[[gnu::always_inline]] inline void forEachLaneInTurn(LaneMask lanes, uint32_t key, Visit visit) {
    uint32_t distance = 1;
    for (const LaneMask lower : {0x55555555U, 0x33333333U, 0x0f0f0f0fU, 0x00ff00ffU, 0x0000ffffU}) {
        if ((key & distance) != 0) lanes = (lanes & lower) << distance | (lanes >> distance & lower);
        distance *= 2;
    }
    forEachLane(lanes, [&](uint32_t turn) { visit(turn ^ key); });
}

// The blocks that have yet to start. A scrambled one is among the lowest few, far fewer than are resident at once, so
// lowest() can still start every block that a GPU would have running beside it.
class UnstartedBlocks {
public:
    UnstartedBlocks(uint64_t first, uint64_t end) : next_(first), end_(end) {}

    [[nodiscard]] bool empty() const { return passedOver_.empty() && next_ == end_; }

    uint64_t lowest() { return passedOver_.empty() ? next_++ : take(0); }

    // Kernels single out the first block and the last, so those two are kept away from where they are expected.
    uint64_t scrambled() {
        constexpr size_t choices = 32;
        while (passedOver_.size() < choices && next_ < end_) passedOver_.push_back(next_++);
        if (draws_++ == 0 || passedOver_.back() + 1 == end_) return take(passedOver_.size() - 1);
        return take(passedOver_.front() == 0 ? 0 : fiveBitHash(draws_) % passedOver_.size());
    }

private:
    uint64_t take(size_t position) {
        const uint64_t block = passedOver_[position];
        passedOver_.erase(passedOver_.begin() + static_cast<ptrdiff_t>(position));
        return block;
    }

    uint64_t next_;
    uint64_t end_;
    uint64_t draws_ = 0;
    std::vector<uint64_t> passedOver_;  // rising
};

}  // namespace cudalab
