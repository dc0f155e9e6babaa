// Linear-scan allocation. A warp whose rows are few stays in the host's first-level cache.
#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

#include "base/error.hpp"
#include "compiler/ir.hpp"

namespace cudalab::ir {
namespace {

struct Lifetime {
    uint32_t first = noIndex;
    uint32_t last = 0;
    uint32_t firstUseLine = noIndex;
    bool liveAtEntry = false;
    std::vector<uint32_t> writtenIn;
    std::vector<uint32_t> neededBy;  // blocks that read it before they write it

    void include(uint32_t position) {
        first = std::min(first, position);
        last = std::max(last, position);
    }
};

std::vector<Lifetime> lifetimesIn(const Function& function) {
    const std::vector<Block>& blocks = function.blocks;
    std::vector<Lifetime> lifetimes(function.registers);
    std::vector<uint32_t> starts{1};
    std::vector<std::vector<uint32_t>> predecessors(blocks.size());
    for (uint32_t block = 0; block < blocks.size(); ++block) {
        const auto lacks = [=](const std::vector<uint32_t>& list) { return list.empty() || list.back() != block; };
        uint32_t position = starts.back();
        for (const Op& op : blocks[block].ops) {
            for (const Value input : op.inputs) {
                if (!input.isRegister()) continue;
                Lifetime& lifetime = lifetimes[input.index];
                lifetime.include(position);
                if (lifetime.firstUseLine == noIndex) lifetime.firstUseLine = op.about.line;
                if (lacks(lifetime.writtenIn) && lacks(lifetime.neededBy)) lifetime.neededBy.push_back(block);
            }
            for (const Value output : op.outputs) {
                lifetimes[output.index].include(position);
                if (lacks(lifetimes[output.index].writtenIn)) lifetimes[output.index].writtenIn.push_back(block);
            }
            ++position;
        }
        starts.push_back(position);
        for (const uint32_t next : blocks[block].successors()) predecessors[next].push_back(block);
    }
    std::vector<const Lifetime*> settled(blocks.size());
    for (Lifetime& lifetime : lifetimes) {
        for (const auto* list : {&lifetime.writtenIn, &lifetime.neededBy})
            for (const uint32_t block : *list) settled[block] = &lifetime;
        while (!lifetime.neededBy.empty()) {
            const uint32_t block = lifetime.neededBy.back();
            lifetime.neededBy.pop_back();
            lifetime.include(block == 0 ? 0 : starts[block]);
            lifetime.liveAtEntry |= block == 0;
            for (const uint32_t before : predecessors[block]) {
                lifetime.include(starts[before + 1] - 1);
                if (std::exchange(settled[before], &lifetime) != &lifetime) lifetime.neededBy.push_back(before);
            }
        }
    }
    return lifetimes;
}

std::vector<uint32_t> rowsFor(const std::vector<Lifetime>& lifetimes, uint32_t& rowCount) {
    std::vector<uint32_t> byStart(lifetimes.size());
    std::iota(byStart.begin(), byStart.end(), 0);
    std::ranges::stable_sort(byStart, {}, [&](uint32_t index) { return lifetimes[index].first; });
    using Lease = std::pair<uint32_t, uint32_t>;  // last position, row
    std::priority_queue<Lease, std::vector<Lease>, std::greater<>> leases;
    std::vector<uint32_t> rows(lifetimes.size());
    std::vector<uint32_t> vacant;
    rowCount = 0;
    for (const uint32_t index : byStart) {
        if (lifetimes[index].first == noIndex) break;
        for (; !leases.empty() && leases.top().first < lifetimes[index].first; leases.pop())
            vacant.push_back(leases.top().second);
        if (vacant.empty()) vacant.push_back(rowCount++);
        rows[index] = vacant.back();
        vacant.pop_back();
        leases.emplace(lifetimes[index].last, rows[index]);
    }
    return rows;
}

}  // namespace

void assignRows(Function& function, Value zero, bool debug) {
    std::vector<Lifetime> lifetimes = lifetimesIn(function);
    for (const Value parameter : function.parameters) {
        lifetimes[parameter.index].include(0);
        lifetimes[parameter.index].liveAtEntry = false;
    }
    std::vector<Op> starters;
    for (uint32_t index = 0; index < lifetimes.size(); ++index) {
        if (!lifetimes[index].liveAtEntry) continue;
        Op& starter = starters.emplace_back(copyOp({RowRef::frame, index}, zero, lifetimes[index].firstUseLine));
        if (debug) starter.about.effect = Effect::undefine;
    }
    std::vector<Op>& entry = function.blocks[0].ops;
    entry.insert(entry.begin(), starters.begin(), starters.end());

    const std::vector<uint32_t> rows = rowsFor(lifetimes, function.registers);
    if (function.registers > 16384) throw Malformed("a function keeps more than 16,384 registers alive at once");
    const auto rename = [&](Values& values) {
        for (Value& value : values)
            if (value.isRegister()) value.index = rows[value.index];
    };
    rename(function.parameters);
    for (Block& block : function.blocks)
        for (Op& op : block.ops) {
            rename(op.outputs);
            rename(op.inputs);
        }
}

}  // namespace cudalab::ir
