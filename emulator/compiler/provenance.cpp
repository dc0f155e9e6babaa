// What the race check needs to know of each access, such as the pointers that it may go through: reads of memory that
// no store can reach need no check.
#include <algorithm>
#include <map>
#include <utility>

#include "compiler/ir.hpp"

namespace cudalab::ir {
namespace {

bool accessesMemory(const Op& op) { return op.about.effect >= Effect::load && op.about.effect <= Effect::asyncStore; }

std::vector<Provenance> ofConstants(Program& program) {
    std::vector<Provenance> provenance;
    for (const Constant& constant : program.constants) {
        using Source = Constant::Source;
        const bool isHighWord =
            constant.source == Source::addressHigh ||
            (constant.source == Source::parameter && constant.bytes == 4 && constant.value % 8 == 4);
        if (constant.source == Source::gridWorkspace || (isHighWord && program.pointerSources.size() == 63)) {
            provenance.push_back(anyPointer);
        } else {
            provenance.push_back(isHighWord ? 1ULL << program.pointerSources.size() : 0);
            if (isHighWord) program.pointerSources.push_back(provenance.size() - 1);
        }
    }
    return provenance;
}

}  // namespace

void tracePointers(const Function& kernel, Program& program) {
    const std::vector<Provenance> constants = ofConstants(program);
    std::vector<Provenance> registers(kernel.registers);
    const auto of = [&](Value value) -> Provenance {
        return value.isRegister()                ? registers[value.index]
               : value.bank == RowRef::constants ? constants[value.index]
                                                 : 0;
    };
    const auto produced = [&](const Op& op) {
        if (op.about.effect == Effect::call || op.about.effect == Effect::builtin) return anyPointer;
        if (accessesMemory(op)) return program.sites[op.mode].elementBytes >= 8 ? anyPointer : 0;
        Provenance sources = 0;
        for (const Value input : op.inputs) sources |= of(input);
        return sources;
    };
    for (bool changed = true; std::exchange(changed, false);)
        for (const Block& block : kernel.blocks)
            for (const Op& op : block.ops) {
                const Provenance sources = produced(op);
                for (const Value output : op.outputs) {
                    changed |= (sources & ~registers[output.index]) != 0;
                    registers[output.index] |= sources;
                }
                if (accessesMemory(op))
                    program.sites[op.mode].provenance = of(op.inputs[1]) != 0 ? of(op.inputs[1]) : anyPointer;
            }
}

// A value that leaves the function may decide a branch elsewhere.
bool mayWaitForFlag(const Function& function, const Program& program) {
    std::vector<bool> polled(function.registers);
    const auto isPolled = [&](Value value) { return value.isRegister() && polled[value.index]; };
    for (bool changed = true; std::exchange(changed, false);)
        for (const Block& block : function.blocks)
            for (const Op& op : block.ops) {
                const Effect effect = op.about.effect;
                const bool takesPolled = std::ranges::any_of(op.inputs, isPolled);
                if (takesPolled && effect >= Effect::branch && effect <= Effect::ret) return true;
                if (!takesPolled && !(accessesMemory(op) && program.sites[op.mode].strong)) continue;
                for (const Value output : op.outputs) {
                    changed |= !polled[output.index];
                    polled[output.index] = true;
                }
            }
    return false;
}

// `old = *p; do { ... atomicCAS(p, old, ...) } while (...)` and `if (x > *p) atomicMax(p, x)` read a first guess,
// which the atomic then confirms. A debug twin hides the atomic in a call, so it leaves such pairs to the real launch.
void markGuesses(const Function& function, Program& program) {
    using Place = std::pair<Value, uint32_t>;  // the low word of an address: a value and an offset
    std::map<Value, Place> sums;
    std::map<Place, std::vector<uint32_t>> loads;
    for (const Block& block : function.blocks)
        for (const Op& op : block.ops) {
            if (op.algebra == Algebra::add && op.inputs.size() == 2 * op.outputs.size()) {
                const Value addend = op.inputs[op.outputs.size()];
                if (addend.bank == RowRef::constants &&
                    program.constants[addend.index].source == Constant::Source::literal)
                    sums[op.outputs[0]] = {op.inputs[0], program.constants[addend.index].value};
            }
            if (op.about.effect != Effect::load && op.about.effect != Effect::atomic) continue;
            Place place = sums.try_emplace(op.inputs[0], op.inputs[0], 0).first->second;
            place.second += program.sites[op.mode].offset;
            if (op.about.effect == Effect::load)
                loads[place].push_back(op.mode);
            else
                for (const uint32_t site : loads[place]) program.sites[site].guess = true;
        }
}

}  // namespace cudalab::ir
