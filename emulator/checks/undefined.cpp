#include "checks/undefined.hpp"

#include <span>

#include "base/text.hpp"
#include "compiler/addresses.hpp"

namespace cudalab {
namespace {

using Rows = std::span<const RowRef>;

std::string_view memoryHint(uint64_t address) {
    switch (address::tagOf(address)) {
        case address::Tag::shared:
            return "Shared memory starts with leftovers. Which thread writes this element, and has it done so by then?";
        case address::Tag::local:
            return "A local array starts with leftovers. Where does this element get its first value?";
        default:
            return "cudaMalloc does not clear memory. What should have filled this element, and did it cover that many "
                   "bytes?";
    }
}

}  // namespace

void reportUndefinedUse(Reporter& reporter, const Origin& origin, LaneMask lanes, std::string_view use,
                        uint32_t useLine) {
    const bool isLane = origin.kind == Origin::Kind::absentLane;
    reporter.report(
        isLane ? FindingKind::warpMask : FindingKind::uninitializedRead, origin.line, noIndex, std::popcount(lanes),
        [&] {
            const std::string who = reporter.thread(origin.thread);
            const std::string then =
                concat(" The value then ", use,
                       useLine == origin.line ? "" : concat(" on line ", reporter.lineNumber(useLine)), '.');
            if (isLane)
                return Reporter::Report{
                    concat(who, " shuffled a value from lane ", origin.address, ", which took no part in the shuffle.",
                           then),
                    "A lane that has exited, or is not in the mask, has nothing to give. Which lanes reach this line?",
                    origin.thread};
            if (origin.kind == Origin::Kind::variable)
                return Reporter::Report{concat(who, " used a variable that was never given a value.", then),
                                        "Where does the variable get its first value, on every path to this line?",
                                        origin.thread};
            const Element element = reporter.element(origin.address, origin.elementBytes);
            return Reporter::Report{concat(who, " read ", element.text(), ", which nothing had written.", then),
                                    std::string(memoryHint(origin.address)), origin.thread, element};
        });
}

namespace {

// A row has one origin. That of the lowest lane is kept, since a later guard is the likeliest to let that lane through.
void include(Taint& result, const Taint& input, LaneMask lanes) {
    if (std::countr_zero(input.undefined & lanes) < std::countr_zero(result.undefined)) result.origin = input.origin;
    result.undefined |= input.undefined & lanes;
    result.computed |= input.computed & lanes;
}

// Half of a 64-bit value may be padding, so it counts as undefined only where both halves are.
Taint anyOf(Rows inputs, uint32_t paired, const Taint* taints, LaneMask lanes) {
    Taint result;
    for (size_t index = 0; index < inputs.size(); ++index) {
        const Taint& input = taintOf(taints, inputs[index]);
        const bool isPair = index < 32 && hasLane(paired, index);
        const Taint& high = isPair ? taintOf(taints, inputs[++index]) : input;
        const bool highIsPadding = isPair && inputs[index].bank == RowRef::frame;
        include(result, input, highIsPadding ? lanes & (high.undefined | input.computed) : lanes);
    }
    return result;
}

Taint flow(const Annotation& about, Rows inputs, size_t output, size_t outputs, const Lanes& lanes,
           const Taint* taints) {
    const LaneMask active = lanes.active();
    Taint result;
    switch (about.flow) {
        case Flow::move:
            return anyOf(inputs, about.pairedInputs, taints, active);
        case Flow::pack:
            result = anyOf(inputs, about.pairedInputs, taints, active);
            for (const RowRef input : inputs)
                if (input.bank != RowRef::constants) result.undefined &= taintOf(taints, input).undefined;
            return result;
        case Flow::select: {
            const LaneMask chosen = maskOf(lanes.read(inputs.back()));
            include(result, taintOf(taints, inputs.back()), active);
            result.computed = result.undefined;
            include(result, taintOf(taints, inputs[output]), active & chosen);
            include(result, taintOf(taints, inputs[outputs + output]), active & ~chosen);
            return result;
        }
        case Flow::conjunction:
        case Flow::disjunction: {
            const uint32_t deciding = about.flow == Flow::conjunction ? 0 : ~0U;
            LaneMask open = active;
            for (const RowRef input : {inputs[output], inputs[outputs + output]}) {
                const Row& row = lanes.read(input);
                open &=
                    taintOf(taints, input).undefined | lanesWhere([&](uint32_t lane) { return row[lane] != deciding; });
            }
            for (const RowRef input : {inputs[output], inputs[outputs + output]})
                include(result, taintOf(taints, input), open);
            break;
        }
        case Flow::matrix:
            for (const RowRef input : inputs)
                if (const Taint& taint = taintOf(taints, input); taint.undefined == active)
                    include(result, taint, active);
            break;
        case Flow::compute:
            result = anyOf(inputs, about.pairedInputs, taints, active);
    }
    result.computed = result.undefined;
    return result;
}

}  // namespace

void followUndefined(Reporter& reporter, const Instruction& instruction, const Annotation& about, uint32_t line,
                     const Lanes& lanes, Taint* taints) {
    const Rows inputs(instruction.rows + instruction.outputs, instruction.inputs);
    const LaneMask active = lanes.active();
    const auto require = [&](Rows rows, std::string_view use) {
        for (const RowRef row : rows) {
            const Taint& taint = taintOf(taints, row);
            if (const LaneMask bad = active & taint.undefined)
                return reportUndefinedUse(reporter, taint.origin, bad, use, line);
        }
    };
    switch (about.effect) {
        case Effect::none:
        case Effect::collective:
            for (size_t output = 0; output < instruction.outputs; ++output)
                outputTaint(taints, instruction.rows[output])
                    .assign(active, flow(about, inputs, output, instruction.outputs, lanes, taints));
            return;
        case Effect::load:
        case Effect::store:
        case Effect::asyncStore:
        case Effect::atomic:
            require(inputs.first(2), "decided an address");
            if (about.effect == Effect::atomic) require(inputs.subspan(2), "went into an atomic");
            break;
        case Effect::branch:
        case Effect::barrier:
            require(inputs, "decided a branch");
            break;
        case Effect::call:
        case Effect::shuffle:
            return;
        default:
            break;
    }
    for (const RowRef output : Rows(instruction.rows, instruction.outputs))
        outputTaint(taints, output).assign(active, {});
}

}  // namespace cudalab
