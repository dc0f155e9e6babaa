// ptxas joins neighbouring shared accesses into one wide access where it can prove their alignment. This pass finds
// the same groups, so that the counters agree. A group runs as one load too if no finding could tell the difference.
#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <utility>

#include "compiler/addresses.hpp"
#include "compiler/ir.hpp"

namespace cudalab::ir {
namespace {

constexpr uint32_t widest = 16;

// A value is `remainder` more than a multiple of `unit`, a power of two. A unit of 0 means not yet seen.
struct Alignment {
    uint32_t unit = 0;
    uint32_t remainder = 0;

    static Alignment of(uint32_t unit, uint32_t value) {
        unit = std::min(unit, widest);
        return {unit, value & (unit - 1)};
    }
    [[nodiscard]] uint32_t divisor() const { return 1U << std::countr_zero(unit | remainder | widest); }
    bool operator==(const Alignment&) const = default;
};

Alignment sum(Alignment a, Alignment b) { return Alignment::of(std::min(a.unit, b.unit), a.remainder + b.remainder); }

Alignment product(Alignment a, Alignment b) {
    return Alignment::of(std::min(a.unit * b.divisor(), b.unit * a.divisor()), a.remainder * b.remainder);
}

Alignment either(Alignment a, Alignment b) {
    if (a.unit == 0) return b;
    return Alignment::of(1U << std::countr_zero(a.unit | b.unit | (a.remainder ^ b.remainder)), a.remainder);
}

class Merger {
public:
    Merger(const Function& function, Program& program)
        : program_(program), alignments_(function.registers), definitions_(function.registers) {
        for (const Value parameter : function.parameters) alignments_[parameter.index] = {1, 0};
        for (const Block& block : function.blocks)
            for (const Op& op : block.ops)
                for (const Value output : op.outputs) definitions_[output.index].push_back(&op);
        while (refine(function)) {
        }
    }

    void mergeIn(Block& block) {
        for (Op& op : block.ops) {
            const Effect effect = op.about.effect;
            if (effect == Effect::load || effect == Effect::store || effect == Effect::atomic) note(op);
            if (effect == Effect::fence || effect >= Effect::jump) close([](const Key&) { return true; });
            for (const Value output : op.outputs) close([=](const Key& key) { return key.root == output; });
        }
    }

private:
    // Accesses of one kind at known distances from one register, or from the start of shared memory.
    struct Key {
        Access access;
        std::optional<Value> root;
        auto operator<=>(const Key&) const = default;
    };
    struct Member {
        Op* op;
        Site* site;
        uint32_t position;  // from the root
    };

    [[nodiscard]] std::optional<uint32_t> literal(Value value) const {
        if (value.bank != RowRef::constants || program_.constants[value.index].source != Constant::Source::literal)
            return {};
        return program_.constants[value.index].value;
    }

    [[nodiscard]] Alignment alignmentOf(Value value) const {
        if (value.isRegister()) return alignments_[value.index];
        return Alignment::of(literal(value) ? widest : 1, literal(value).value_or(0));
    }

    [[nodiscard]] Alignment result(const Op& op) const {
        if (op.algebra == Algebra::unknown || op.outputs.size() != 1 || op.about.pairedInputs != 0) return {1, 0};
        if (std::ranges::any_of(op.inputs, [&](Value input) { return alignmentOf(input).unit == 0; })) return {};
        const Alignment a = alignmentOf(op.inputs[0]);
        if (op.algebra == Algebra::copy) return a;
        const Alignment b = alignmentOf(op.inputs[1]);
        switch (op.algebra) {
            case Algebra::add:
                return sum(a, b);
            case Algebra::subtract:
                return sum(a, Alignment::of(b.unit, -b.remainder));
            case Algebra::multiply:
                return product(a, b);
            case Algebra::multiplyAdd:
                return sum(product(a, b), alignmentOf(op.inputs[2]));
            case Algebra::shiftLeft:
                return product(a, literal(op.inputs[1]) ? Alignment::of(widest, 1U << *literal(op.inputs[1]) % 32)
                                                        : Alignment{1, 0});
            case Algebra::bitAnd:
                return Alignment::of(std::max({std::min(a.unit, b.unit), a.divisor(), b.divisor()}),
                                     a.remainder & b.remainder);
            default:
                return Alignment::of(std::min(a.unit, b.unit), a.remainder | b.remainder);
        }
    }

    bool refine(const Function& function) {
        bool changed = false;
        for (const Block& block : function.blocks)
            for (const Op& op : block.ops)
                if (const Alignment found = result(op); found.unit != 0)
                    for (const Value output : op.outputs) {
                        const Alignment joined = either(alignments_[output.index], found);
                        changed |= joined != alignments_[output.index];
                        alignments_[output.index] = joined;
                    }
        return changed;
    }

    void note(Op& op) {
        Site& site = program_.sites[op.mode];
        if (site.space != ptx::Space::shared && site.space != ptx::Space::generic) return;
        close([&](const Key& key) { return key.access != site.access; });
        if (site.space != ptx::Space::shared || site.strong) return;
        Value root = op.inputs[0];
        auto position = static_cast<uint32_t>(site.offset);
        for (int steps = 0; steps < 8 && root.isRegister() && definitions_[root.index].size() == 1; ++steps) {
            const Op& definition = *definitions_[root.index][0];
            if (definition.algebra != Algebra::add || definition.outputs.size() != 1 || !literal(definition.inputs[1]))
                break;
            if (address::sharedVariable(*literal(definition.inputs[1])) < program_.sharedVariables.size()) break;
            position += *literal(definition.inputs[1]);
            root = definition.inputs[0];
        }
        if (const auto fixed = literal(root))
            open_[{site.access}].push_back({&op, &site, address::sharedOffset(*fixed + position)});
        else
            open_[{site.access, root}].push_back({&op, &site, position});
    }

    template <class Chosen>
    void close(Chosen chosen) {
        for (auto entry = open_.begin(); entry != open_.end();) {
            if (!chosen(entry->first)) {
                ++entry;
                continue;
            }
            const Key& key = entry->first;
            if (key.root && key.access == Access::read && alignmentOf(*key.root).divisor() == widest)
                fuse(entry->second);
            // Of a register, ptxas knows only how many of its low bits are zero.
            for (uint32_t width = key.root ? alignmentOf(*key.root).divisor() : widest; width >= 4; width /= 2)
                merge(entry->second, width);
            entry = open_.erase(entry);
        }
    }

    // Makes one load of four words that a line reads from one aligned stretch. The other three become idle copies.
    void fuse(std::vector<Member>& members) const {
        std::map<uint32_t, std::vector<Member*>> stretches;
        for (Member& member : members) stretches[member.position / widest].push_back(&member);
        for (const auto& [stretch, group] : stretches) {
            Member& first = *group[0];
            Values outputs(4, Value{RowRef::special});
            for (const Member* member : group) {
                const Site& site = *member->site;
                const Value output = member->op->outputs[0];
                if (site.elementBytes == 4 && site.bytes == 4 && member->position % 4 == 0 &&
                    site.line == first.site->line && definitions_[output.index].size() == 1 &&
                    output != first.op->inputs[0])
                    outputs[member->position % widest / 4] = output;
            }
            if (group.size() != 4 || !std::ranges::all_of(outputs, &Value::isRegister)) continue;
            for (Member* member : group)
                if (member != &first) {
                    const Value output = member->op->outputs[0];
                    *std::exchange(member->op, nullptr) = copyOp(output, output, first.site->line);
                }
            first.op->outputs = outputs;
            first.site->offset -= first.position % widest;
            first.site->bytes = widest;
            first.position = stretch * widest;
        }
        std::erase_if(members, [](const Member& member) { return member.op == nullptr; });
    }

    // Merges the members that fill an aligned stretch of `width` bytes, and removes them. A load may leave one of four
    // words unused.
    static void merge(std::vector<Member>& members, uint32_t width) {
        std::map<uint32_t, uint32_t> covered;
        for (const Member& member : members)
            if (member.site->bytes <= width)
                covered[member.position / width] |= ((1U << member.site->bytes) - 1) << member.position % width;
        std::map<uint32_t, bool> led;
        std::erase_if(members, [&](const Member& member) {
            Site& site = *member.site;
            const uint32_t needed = width == widest && site.access == Access::read ? 12 : width;
            if (site.bytes > width || static_cast<uint32_t>(std::popcount(covered[member.position / width])) < needed)
                return false;
            site.machineBytes = led.emplace(member.position / width, true).second ? width : 0;
            site.machineOffset = -static_cast<int32_t>(member.position % width);
            return true;
        });
    }

    Program& program_;
    std::vector<Alignment> alignments_;
    std::vector<std::vector<const Op*>> definitions_;
    std::map<Key, std::vector<Member>> open_;
};

}  // namespace

void mergeSharedAccesses(Function& function, Program& program) {
    if (program.sharedVariables.empty()) return;
    Merger merger(function, program);
    for (Block& block : function.blocks) merger.mergeIn(block);
    removeIdleCopies(function);
}

}  // namespace cudalab::ir
