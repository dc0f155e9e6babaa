// Removes the copies and unused values that ptxas would, which about halves what a small kernel executes.
#include <algorithm>
#include <map>

#include "compiler/ir.hpp"

namespace cudalab::ir {
namespace {

struct Definition {
    uint32_t count = 0;
    uint32_t block = 0;
    uint32_t position = 0;
};

std::vector<Definition> definitionsIn(const Function& function) {
    std::vector<Definition> definitions(function.registers);
    for (const Value parameter : function.parameters) definitions[parameter.index].count = 1;
    uint32_t position = 0;
    for (uint32_t block = 0; block < function.blocks.size(); ++block)
        for (const Op& op : function.blocks[block].ops) {
            ++position;
            for (const Value output : op.outputs)
                definitions[output.index] = {definitions[output.index].count + 1, block, position};
        }
    return definitions;
}

std::vector<uint32_t> usesIn(const Function& function) {
    std::vector<uint32_t> uses(function.registers);
    for (const Block& block : function.blocks)
        for (const Op& op : block.ops)
            for (const Value input : op.inputs)
                if (input.isRegister()) ++uses[input.index];
    return uses;
}

bool isUsed(const Op& op, const std::vector<uint32_t>& uses) {
    return std::ranges::any_of(op.outputs, [&](Value output) { return uses[output.index] != 0; });
}

// Even a load whose value is unused stays, since it may be out of bounds.
bool isPure(const Op& op) { return op.about.effect == Effect::none || op.about.effect == Effect::localAddress; }

}  // namespace

void foldCopies(Function& function) {
    const std::vector<Definition> definitions = definitionsIn(function);
    std::vector<bool> usedEarly(function.registers);
    std::vector<Value> standsFor(function.registers);
    for (uint32_t index = 0; index < function.registers; ++index) standsFor[index] = {RowRef::frame, index};
    for (uint32_t block = 0; block < function.blocks.size(); ++block)
        for (Op& op : function.blocks[block].ops) {
            for (Value& input : op.inputs)
                if (input.isRegister()) {
                    usedEarly[input.index] = true;
                    input = standsFor[input.index];
                }
            if (op.algebra != Algebra::copy) continue;
            const uint32_t target = op.outputs[0].index;
            const Value source = op.inputs[0];
            if (definitions[target].count != 1 || usedEarly[target]) continue;
            // The source must not change without the copy being made again: it is set once, or right before the copy.
            const auto isSteady = [&](const Definition& definition) {
                return definition.count == 1 && (definition.block == 0 || definition.block == block) &&
                       definition.position < definitions[target].position;
            };
            if (!source.isRegister() || isSteady(definitions[source.index])) standsFor[target] = source;
        }
}

// A value that changes round a loop is computed into one register and then copied to another. It can go straight there.
void joinCopies(Function& function) {
    const std::vector<Definition> definitions = definitionsIn(function);
    const std::vector<uint32_t> uses = usesIn(function);
    for (Block& block : function.blocks) {
        std::map<Value, size_t> lastMention;
        std::map<Value, std::vector<Value*>> mentions;  // in this block, its definition first
        std::map<Value, size_t> definedAt;
        for (size_t position = 0; position < block.ops.size(); ++position) {
            Op& op = block.ops[position];
            for (Value& input : op.inputs) mentions[input].push_back(&input);
            if (op.algebra == Algebra::copy && definedAt.contains(op.inputs[0])) {
                const Value source = op.inputs[0];
                const Value target = op.outputs[0];
                const Op& maker = block.ops[definedAt[source]];
                const bool mayShareRow = maker.outputs.size() == 1 && maker.about.effect == Effect::none;
                const bool targetIsFree =
                    !lastMention.contains(target) || lastMention[target] < definedAt[source] + (mayShareRow ? 1 : 0);
                if (targetIsFree && definitions[source.index].count == 1 &&
                    mentions[source].size() == uses[source.index] + 1)
                    for (Value* mention : mentions[source]) *mention = target;
            }
            for (const Value input : op.inputs) lastMention[input] = position;
            for (Value& output : op.outputs) {
                lastMention[output] = definedAt[output] = position;
                mentions[output] = {&output};
            }
        }
    }
    removeIdleCopies(function);
}

void removeIdleCopies(Function& function) {
    for (Block& block : function.blocks)
        std::erase_if(block.ops, [](const Op& op) { return op.algebra == Algebra::copy && op.inputs == op.outputs; });
}

void removeDeadOps(Function& function) {
    std::vector<uint32_t> uses = usesIn(function);
    for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
        std::vector<Op> kept;
        for (auto op = block->ops.rbegin(); op != block->ops.rend(); ++op) {
            if (!isPure(*op) || isUsed(*op, uses)) {
                kept.push_back(std::move(*op));
                continue;
            }
            for (const Value input : op->inputs)
                if (input.isRegister()) --uses[input.index];
        }
        block->ops.assign(std::move_iterator(kept.rbegin()), std::move_iterator(kept.rend()));
    }
}

void markObservers(const Function& function, Program& program) {
    const std::vector<uint32_t> uses = usesIn(function);
    for (const Block& block : function.blocks)
        for (const Op& op : block.ops)
            if (op.about.effect == Effect::load || op.about.effect == Effect::atomic)
                program.sites[op.mode].observes = isUsed(op, uses);
}

}  // namespace cudalab::ir
