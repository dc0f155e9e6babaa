// Puts blocks in the order in which diverged lanes should run them.
#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "compiler/ir.hpp"

namespace cudalab::ir {
namespace {

// Strongly connected components in topological order, and within a loop the same again without its header.
class LoopOrder {
public:
    explicit LoopOrder(Function& function) : blocks_(function.blocks), visit_(blocks_.size(), unvisited) {
        place({0}, 0);
    }

    std::vector<uint32_t> order;
    bool hasLoops = false;

private:
    static constexpr uint32_t unvisited = 0;
    static constexpr uint32_t done = noIndex;
    using Component = std::vector<uint32_t>;  // its header last

    void place(const std::vector<uint32_t>& roots, uint32_t depth) {
        if (depth > 64) throw Malformed("loops are nested more than 64 deep");
        std::vector<Component> components;
        for (const uint32_t root : roots)
            if (root < visit_.size() && visit_[root] == unvisited) search(root, components);
        for (auto component = components.rbegin(); component != components.rend(); ++component) {
            const uint32_t header = component->back();
            order.push_back(header);
            hasLoops |= component->size() > 1 || blocks_[header].next == header || blocks_[header].taken == header;
            if (component->size() == 1) continue;
            for (const uint32_t block : *component) visit_[block] = block == header ? done : unvisited;
            place(blocks_[header].successors(), depth + 1);
            addLatch(*component);
        }
    }

    // Tarjan's algorithm, with its own stack, since a function may have very many blocks in a row.
    void search(uint32_t root, std::vector<Component>& components) {
        struct Visit {
            uint32_t block;
            uint32_t lowest;
            std::vector<uint32_t> pending;
        };
        std::vector<Visit> path;
        std::vector<uint32_t> open;
        const auto enter = [&](uint32_t block) {
            open.push_back(block);
            visit_[block] = open.size();
            path.push_back({block, visit_[block], blocks_[block].successors()});
        };
        for (enter(root); !path.empty();) {
            Visit& top = path.back();
            if (!top.pending.empty()) {
                const uint32_t next = top.pending.back();
                top.pending.pop_back();
                if (visit_[next] == unvisited)
                    enter(next);
                else
                    top.lowest = std::min(top.lowest, visit_[next]);
                continue;
            }
            const uint32_t lowest = top.lowest;
            if (lowest == visit_[top.block]) {
                for (const uint32_t block : components.emplace_back(open.rbegin(), open.rend() - (lowest - 1)))
                    visit_[block] = done;
                open.resize(lowest - 1);
            }
            path.pop_back();
            if (!path.empty()) path.back().lowest = std::min(path.back().lowest, lowest);
        }
    }

    // With one way back, at the loop's end, lanes that `continue` wait for the rest of their iteration.
    void addLatch(const Component& loop) {
        const uint32_t header = loop.back();
        const auto goesBack = [&](uint32_t block) {
            return blocks_[block].next == header || blocks_[block].taken == header;
        };
        if (std::ranges::count_if(loop, goesBack) == 1 && goesBack(order.back())) return;
        const auto latch = static_cast<uint32_t>(blocks_.size());
        for (const uint32_t block : loop)
            for (uint32_t* target : {&blocks_[block].next, &blocks_[block].taken})
                if (*target == header) *target = latch;
        blocks_.push_back(
            {{{{.effect = Effect::jump, .issueSlots = 0, .line = blocks_[header].ops.back().about.line}}}, header});
        visit_.push_back(done);
        order.push_back(latch);
    }

    std::vector<Block>& blocks_;
    std::vector<uint32_t> visit_;
};

// Labels, guards and `bra.uni` leave many blocks that only jump, or that only one jump leads to.
void straighten(std::vector<Block>& blocks) {
    const auto onlyJumps = [&](uint32_t block) {
        return blocks[block].ops.size() == 1 && blocks[block].ops[0].about.effect == Effect::jump;
    };
    for (Block& block : blocks)
        for (uint32_t* target : {&block.next, &block.taken})
            for (int hops = 0; hops < 8 && *target != noIndex && onlyJumps(*target); ++hops)
                *target = blocks[*target].next;
    std::vector<uint32_t> entries(blocks.size());
    entries[0] = 1;
    for (std::vector<uint32_t> pending{0}; !pending.empty();) {
        const uint32_t block = pending.back();
        pending.pop_back();
        for (const uint32_t next : blocks[block].successors())
            if (entries[next]++ == 0) pending.push_back(next);
    }
    for (uint32_t index = 0; index < blocks.size(); ++index) {
        Block& block = blocks[index];
        while (entries[index] != 0 && block.ops.back().about.effect == Effect::jump && entries[block.next] == 1 &&
               block.next != index) {
            entries[block.next] = 0;
            Block follower = std::exchange(blocks[block.next], {});
            block.ops.pop_back();
            std::ranges::move(follower.ops, std::back_inserter(block.ops));
            block.next = follower.next;
            block.taken = follower.taken;
        }
    }
}

}  // namespace

bool orderBlocks(Function& function) {
    straighten(function.blocks);
    const LoopOrder loops(function);
    std::vector<uint32_t> position(function.blocks.size());
    for (uint32_t index = 0; index < loops.order.size(); ++index) position[loops.order[index]] = index;
    std::vector<Block> ordered;
    for (const uint32_t index : loops.order) {
        Block& block = ordered.emplace_back(std::move(function.blocks[index]));
        for (uint32_t* target : {&block.next, &block.taken})
            if (*target != noIndex) *target = position[*target];
    }
    function.blocks = std::move(ordered);
    return loops.hasLoops;
}

}  // namespace cudalab::ir
