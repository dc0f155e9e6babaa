#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/lowering.hpp"
#include "compiler/names.hpp"
#include "isa/glue.hpp"

namespace cudalab {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Type;

struct BuiltinSignature {
    Builtin builtin;
    size_t results;
    size_t arguments;
};

const BuiltinSignature* builtinNamed(const std::string& name) {
    static const std::map<std::string, BuiltinSignature> builtins{{"vprintf", {Builtin::print, 1, 4}},
                                                                  {"__assertfail", {Builtin::assertFail, 0, 9}},
                                                                  {"malloc", {Builtin::allocate, 2, 2}},
                                                                  {"free", {Builtin::release, 0, 2}}};
    const auto entry = builtins.find(name);
    return entry == builtins.end() ? nullptr : &entry->second;
}

BarrierKind barrierKind(const ptx::Statement& statement) {
    if (statement.has("arrive")) return BarrierKind::arrive;
    if (statement.has("red"))
        return statement.has("popc") ? BarrierKind::count : statement.has("and") ? BarrierKind::all : BarrierKind::any;
    return statement.mnemonic == "bar" || statement.has("aligned") ? BarrierKind::aligned : BarrierKind::anywhere;
}

}  // namespace

uint32_t Lowering::newBlock() {
    function_.blocks.emplace_back();
    return function_.blocks.size() - 1;
}

uint32_t Lowering::labelled(const std::string& label) {
    const auto [entry, added] = labels_.try_emplace(label);
    if (added) entry->second = newBlock();
    return entry->second;
}

void Lowering::finish(ir::Op op, uint32_t next, uint32_t taken) {
    ir::Block& block = function_.blocks[block_];
    block.ops.push_back(std::move(op));
    block.next = next;
    block.taken = taken;
}

void Lowering::branch(Value predicate, bool negated, uint32_t target) {
    const uint32_t next = newBlock();
    finish({.about = {.effect = Effect::branch, .unit = isa::Unit::control, .line = line_}, .inputs = {predicate}},
           negated ? target : next, negated ? next : target);
    block_ = next;
}

bool Lowering::control(const Statement& statement) {
    const std::string& name = statement.mnemonic;
    if (name == "bra") {
        finish({{.effect = Effect::jump, .unit = isa::Unit::control, .line = line_}},
               labelled(operandAt(statement, 0).name));
        block_ = newBlock();
    } else if (name == "brx")
        branchTable(statement);
    else if (name == "call")
        call(statement);
    else if (name == "ret")
        emit(Effect::ret, {}, results_);
    else if (name == "exit")
        emit(Effect::exit, {}, {});
    else if (name == "trap")
        emit(Effect::trap, {}, {});
    else if (name == "bar" && statement.has("warp"))
        emit(Effect::warpSync, {}, read(operandAt(statement, 0), Type::b32));
    else if ((name == "bar" || name == "barrier") && !statement.has("cluster"))
        barrier(statement);
    else if (name == "shfl" && statement.has("sync"))
        shuffle(statement);
    else
        return false;
    return true;
}

void Lowering::branchTable(const Statement& statement) {
    const Values index = read(operandAt(statement, 0), Type::u32);
    const auto table = symbol_.function->branchTargets.find(operandAt(statement, 1).name);
    if (table == symbol_.function->branchTargets.end()) throw Malformed("brx.idx names no list of targets");
    for (uint32_t entry = 0; entry < table->second.size(); ++entry)
        branch(compute(glue::equalsMode, index, entry, Flow::compute), false, labelled(table->second[entry]));
    emit(Effect::trap, {}, {});
}

void Lowering::call(const Statement& statement) {
    const auto rowsIn = [&](size_t index, bool written) {
        Values rows;
        if (index >= statement.operands.size() || statement.operands[index].kind != Kind::list) return rows;
        for (const Operand& element : statement.operands[index].elements) {
            const Name* name = lookUp(element.name);
            if (name == nullptr && written) throw Malformed("a call's result must be a parameter or a register");
            std::ranges::copy(name != nullptr ? name->rows : read(element, Type::b32), std::back_inserter(rows));
        }
        return rows;
    };
    const size_t calleeAt = operandAt(statement, 0).kind == Kind::list ? 1 : 0;
    const Operand& callee = operandAt(statement, calleeAt);
    const Values results = rowsIn(0, true);
    Values arguments = rowsIn(calleeAt + 1, false);
    if (lookUp(callee.name) != nullptr) {
        for (const Linker::Symbol* function : tables_.linker.pointedTo()) tables_.routine(*function);
        const Values pointer = read(callee, Type::u64);
        arguments.insert(arguments.begin(), pointer.begin(), pointer.end());
        return emit(Effect::call, results, arguments, noIndex);
    }
    const Linker::Symbol* function = tables_.linker.find(callee.name, symbol_.unit);
    if (function == nullptr || function->function == nullptr || function->function->kernel)
        throw Malformed(concat("a call of ", callee.name, ", which is no device function"));
    if (function->function->defined) return emit(Effect::call, results, arguments, tables_.routine(*function));
    const BuiltinSignature* signature = builtinNamed(callee.name);
    if (signature == nullptr || signature->results != results.size() || signature->arguments != arguments.size())
        throw Unsupported(concat("calling ", kernelName(callee.name), " from device code"));
    emit(Effect::builtin, results, arguments, static_cast<uint32_t>(signature->builtin));
}

void Lowering::barrier(const Statement& statement) {
    const BarrierKind kind = barrierKind(statement);
    const bool reduces = kind >= BarrierKind::count;
    const size_t first = reduces ? 1 : 0;
    const bool counted = statement.operands.size() == (reduces ? 4 : 2);
    const Values inputs{read(operandAt(statement, first), Type::u32)[0],
                        counted ? read(statement.operands[first + 1], Type::u32)[0] : tables_.literal(0),
                        reduces ? read(statement.operands.back(), Type::pred)[0] : tables_.literal(0)};
    emit(Effect::barrier, reduces ? write(statement.operands[0], Type::u32) : Values{}, inputs,
         static_cast<uint32_t>(kind));
}

void Lowering::shuffle(const Statement& statement) {
    const Operand& target = operandAt(statement, 0);
    const bool paired = target.kind == Kind::pair && target.elements.size() == 2;
    const Values outputs{write(paired ? target.elements[0] : target, Type::b32)[0],
                         (paired ? write(target.elements[1], Type::pred) : fresh(1))[0]};
    Values inputs;
    for (size_t index = 1; index <= 4; ++index) inputs.push_back(read(operandAt(statement, index), Type::b32)[0]);
    const ShuffleKind kind = statement.has("up")     ? ShuffleKind::up
                             : statement.has("down") ? ShuffleKind::down
                             : statement.has("bfly") ? ShuffleKind::butterfly
                                                     : ShuffleKind::index;
    emit(Effect::shuffle, outputs, inputs, static_cast<uint32_t>(kind));
}

}  // namespace cudalab
