// Tells an early return, which satisfies a barrier, from a branch that goes around the barrier and carries on.
#include <algorithm>
#include <utility>

#include "compiler/ir.hpp"

namespace cudalab::ir {
namespace {

bool mayWait(const Block& block) {
    const Effect exit = block.ops.back().about.effect;
    return exit == Effect::call || exit >= Effect::barrier;
}

// For each block, the first one that every way out of it leads to; blocks.size() stands for the function's end.
std::vector<uint32_t> joinsOf(const std::vector<Block>& blocks) {
    const auto end = static_cast<uint32_t>(blocks.size());
    std::vector<uint32_t> rank(end + 1, noIndex);  // distance in a search back from the end
    std::vector<std::vector<uint32_t>> predecessors(end + 1);
    const auto waysOut = [&](uint32_t block) {
        return blocks[block].next == noIndex ? std::vector{end} : blocks[block].successors();
    };
    for (uint32_t block = 0; block < end; ++block)
        for (const uint32_t next : waysOut(block)) predecessors[next].push_back(block);
    std::vector<uint32_t> order{end};
    std::vector<uint32_t> join(end + 1, end);
    rank[end] = 0;
    for (size_t index = 0; index < order.size(); ++index)
        for (const uint32_t before : predecessors[order[index]])
            if (rank[before] == noIndex) {
                rank[before] = order.size();
                join[before] = order[index];
                order.push_back(before);
            }
    for (bool changed = true; std::exchange(changed, false);)
        for (size_t index = 1; index < order.size(); ++index) {
            uint32_t common = join[order[index]];
            for (uint32_t other : waysOut(order[index]))
                while (rank[other] != noIndex && other != common) {
                    uint32_t& later = rank[other] > rank[common] ? other : common;
                    later = join[later];
                }
            changed |= std::exchange(join[order[index]], common) != common;
        }
    return join;
}

// The blocks that may wait, among those reached from `start` before `join`, and before coming round to `branch`.
std::vector<uint32_t> waitsBetween(const std::vector<Block>& blocks, uint32_t start, uint32_t join, uint32_t branch) {
    std::vector<bool> seen(blocks.size());
    seen[join] = true;
    std::vector<uint32_t> waits;
    for (std::vector<uint32_t> pending{start}; !pending.empty();) {
        const uint32_t block = pending.back();
        pending.pop_back();
        if (seen[block] || block == branch) continue;
        seen[block] = true;
        if (mayWait(blocks[block])) waits.push_back(block);
        std::ranges::copy(blocks[block].successors(), std::back_inserter(pending));
    }
    return waits;
}

bool onlyReturns(const Block& block) { return block.ops.size() == 1 && block.next == noIndex; }

}  // namespace

void findBypasses(Function& function) {
    std::vector<Block>& blocks = function.blocks;
    if (std::ranges::none_of(blocks, mayWait)) return;
    const std::vector<uint32_t> joins = joinsOf(blocks);
    for (uint32_t index = 0; index < blocks.size(); ++index) {
        Block& branch = blocks[index];
        const uint32_t join = joins[index];
        if (branch.taken == noIndex || join == blocks.size() || onlyReturns(blocks[join])) continue;
        const std::vector<uint32_t> ifTaken = waitsBetween(blocks, branch.taken, join, index);
        const std::vector<uint32_t> otherwise = waitsBetween(blocks, branch.next, join, index);
        branch.bypassable = !ifTaken.empty() || !otherwise.empty();
        for (const uint32_t wait : ifTaken)
            if (std::ranges::count(otherwise, wait) == 0) blocks[wait].bypasses.push_back({index, branch.next});
        for (const uint32_t wait : otherwise)
            if (std::ranges::count(ifTaken, wait) == 0) blocks[wait].bypasses.push_back({index, branch.taken});
    }
}

}  // namespace cudalab::ir
