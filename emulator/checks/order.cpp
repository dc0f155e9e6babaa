#include "checks/order.hpp"

#include <algorithm>
#include <utility>

namespace cudalab {

void LaneTimes::join(uint32_t now, LaneMask lanes, LaneMask live) {
    if (lanes == live) {
        all = now;
        return;
    }
    if (!pairs) pairs = std::make_unique<std::array<Row, laneCount>>();
    const Row taking = predicateOf(lanes);
    Row joined = rowOf([&](uint32_t lane) { return now & taking[lane]; });
    forEachLane(lanes, [&](uint32_t member) {
        joined = rowOf([&](uint32_t lane) { return std::max(joined[lane], (*pairs)[member][lane]); });
    });
    forEachLane(lanes, [&](uint32_t member) { (*pairs)[member] = joined; });
}

// Past the limit, accesses count as ordered: a missed race is better than a false one.
Knowledge OrderGraph::add(Node node) {
    constexpr size_t mostNodes = 1 << 20;
    full_ = nodes_.size() >= mostNodes;
    if (!full_) nodes_.push_back(node);
    return nodes_.size() - 1;
}

Knowledge OrderGraph::join(Knowledge a, Knowledge b) {
    const auto [older, newer] = std::minmax(a, b);
    if (older == 0 || older == newer || nodes_[newer].a == older || nodes_[newer].b == older) return newer;
    return add({older, newer});
}

void OrderGraph::fence(BlockClock& block, WarpClock& warp, LaneMask lanes, bool blockScope) {
    if (full_) return;
    fences_.push_back({warp.firstThread, lanes, block.tick(), warp.met.all, block.barrierTime, blockScope});
    warp.fenced = add({warp.fenced, warp.acquired, static_cast<uint32_t>(fences_.size() - 1)});
    blocks_.try_emplace(warp.firstThread >> blockShift_, BlockFences{warp.fenced});
}

void OrderGraph::publish(const WarpClock& warp, uint64_t address) {
    if (full_) return;
    Knowledge& known = published_[address];
    known = join(known, warp.fenced);
}

void OrderGraph::acquire(WarpClock& warp, uint64_t address) {
    if (const auto known = published_.find(address); known != published_.end())
        warp.acquired = join(warp.acquired, known->second);
}

bool OrderGraph::covers(const Fence& fence, Stamp earlier, uint32_t asker) const {
    if (fence.blockScope && (fence.firstThread ^ asker) >> blockShift_ != 0) return false;
    if (earlier.time() < fence.barrierTime) return true;
    const uint32_t lane = earlier.thread() - fence.firstThread;
    return lane < laneCount && earlier.time() < (hasLane(fence.lanes, lane) ? fence.time : fence.syncTime);
}

bool OrderGraph::reaches(Knowledge from, Stamp earlier, uint32_t asker) {
    const auto entry = blocks_.find(earlier.thread() >> blockShift_);
    if (full_ || entry == blocks_.end()) return full_;
    const BlockFences& wanted = entry->second;
    if (from != root_) {
        root_ = from;
        ++search_;
        frontier_ = {};
        frontier_.push(from);
    }
    const auto isCovering = [&](uint32_t fence) { return covers(fences_[fence], earlier, asker); };
    if (wanted.search == search_ && std::ranges::any_of(wanted.reached, isCovering)) return true;
    while (!frontier_.empty() && frontier_.top() >= wanted.first) {
        const Node node = nodes_[frontier_.top()];
        frontier_.pop();
        for (const Knowledge next : {node.a, node.b})
            if (next != 0 && std::exchange(nodes_[next].search, search_) != search_) frontier_.push(next);
        if (node.fence == 0) continue;
        BlockFences& block = blocks_[fences_[node.fence].firstThread >> blockShift_];
        if (std::exchange(block.search, search_) != search_) block.reached.clear();
        block.reached.push_back(node.fence);
        if (&block == &wanted && isCovering(node.fence)) return true;
    }
    return false;
}

}  // namespace cudalab
