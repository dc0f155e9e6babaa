#include "compiler/lowering.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/compile.hpp"
#include "compiler/expansions.hpp"
#include "isa/glue.hpp"
#include "ptx/parser.hpp"

namespace cudalab {
namespace {

using ptx::Type;

// Hints to the hardware, which change no result.
bool isHint(const ptx::Statement& statement) {
    const std::string& name = statement.mnemonic;
    return name == "nanosleep" || name == "prefetch" || name == "prefetchu" || name == "pmevent" ||
           name == "applypriority" || name == "discard" || name == "brkpt";
}

}  // namespace

const ptx::Operand& operandAt(const ptx::Statement& statement, size_t index) {
    if (index >= statement.operands.size()) throw Malformed(concat(statement.opcode(), " has too few operands"));
    return statement.operands[index];
}

Type typeOf(const ptx::Statement& statement) {
    const std::vector<Type> types = statement.types();
    if (types.empty()) throw Malformed(concat(statement.opcode(), " has no type"));
    return types.back();
}

ptx::Space spaceOf(const ptx::Statement& statement) {
    using ptx::Space;
    static const std::map<std::string, Space> spaces{{"global", Space::global},
                                                     {"shared", Space::shared},
                                                     {"local", Space::local},
                                                     {"const", Space::constant},
                                                     {"param", Space::param}};
    for (const std::string& modifier : statement.modifiers)
        if (const auto entry = spaces.find(modifier.substr(0, modifier.find(':'))); entry != spaces.end())
            return entry->second;
    return Space::generic;
}

ir::Op ir::copyOp(Value to, Value from, uint32_t line) {
    return {{.flow = Flow::move, .issueSlots = 0, .line = line}, glue::copy, 0, {to}, {from}, Algebra::copy};
}

ir::Function Lowering::lower() {
    const ptx::Function& source = *symbol_.function;
    line_ = tables_.line(symbol_, source.lines.empty() ? -1 : 0);
    block_ = newBlock();
    carry_ = fresh(1)[0];
    const std::vector<uint32_t> offsets = source.kernel ? parameterOffsets(source) : std::vector<uint32_t>{};
    for (size_t index = 0; index < source.parameters.size(); ++index) {
        const ptx::Variable& parameter = source.parameters[index];
        if (source.kernel) {
            names_[parameter.name] = {.variable = &parameter, .offset = offsets[index], .kernelParameter = true};
            continue;
        }
        declare(parameter);
        std::ranges::copy(names_[parameter.name].rows, std::back_inserter(function_.parameters));
    }
    for (const ptx::Variable& result : source.results) {
        declare(result);
        std::ranges::copy(names_[result.name].rows, std::back_inserter(results_));
    }
    function_.resultRows = results_.size();
    for (const ptx::Variable& variable : source.variables) declare(variable);
    findLocalObjects();
    body(source);
    emit(Effect::ret, {}, results_);
    for (const ir::Block& block : function_.blocks)
        if (block.ops.empty() && &block != &function_.blocks[block_])
            throw Malformed(concat(source.name, " jumps to a label that it lacks"));
    return std::move(function_);
}

void Lowering::body(const ptx::Function& function) {
    for (const Statement& statement : function.body) {
        if (!statement.label.empty()) {
            const uint32_t target = labelled(statement.label);
            if (target == block_ || !function_.blocks[target].ops.empty())
                throw Malformed(concat("the label ", statement.label, " stands twice"));
            finish({{.effect = Effect::jump, .issueSlots = 0, .line = line_}}, target);
            block_ = target;
            if (statement.inlinedCall >= 0) followLine(statement.inlinedCall);
            continue;
        }
        if (expansionDepth_ == 0 && statement.line >= 0) {
            followLine(statement.line);
            inLibrary_ = tables_.inAlgorithmLibrary(symbol_, statement.line);
        }
        guarded(statement);
    }
}

// A -G build inlines too, and says from where only at the start. The call is the student's line that came before.
void Lowering::followLine(int32_t index) {
    line_ = tables_.line(symbol_, index);
    const std::vector<Line>& lines = tables_.program.lines;
    if (!lines[line_].library)
        studentLine_ = line_;
    else if (studentLine_ != noIndex && !lines[tables_.line(symbol_, 0)].library)
        line_ = tables_.inlinedAt(studentLine_);
}

// A guard becomes a branch around its statement, so no handler has to look at one.
void Lowering::guarded(const Statement& statement) {
    if (!statement.guard) return this->statement(statement);
    Operand predicate = *statement.guard;
    const bool negated = std::exchange(predicate.negated, false);
    const Value value = read(predicate, Type::pred)[0];
    if (statement.mnemonic == "bra") return branch(value, negated, labelled(operandAt(statement, 0).name));
    const uint32_t after = newBlock();
    branch(value, !negated, after);
    this->statement(statement);
    finish({{.effect = Effect::jump, .issueSlots = 0, .line = line_}}, after);
    block_ = after;
}

void Lowering::statement(const Statement& statement) {
    const std::string& name = statement.mnemonic;
    try {
        if (offsetsFrame(statement) || control(statement) || isHint(statement)) {
        } else if (name == "mov")
            move(statement);
        else if (name == "cvta")
            convertAddress(statement);
        else if (name == "isspacep")
            testSpace(statement);
        else if (name == "ld" || name == "ldu" || name == "st")
            loadOrStore(statement);
        else if (name == "atom" || name == "red")
            atomic(statement);
        else if (name == "membar" || name == "fence")
            fence(statement);
        else if (name == "activemask")
            emit(Effect::activeMask, write(operandAt(statement, 0), Type::b32), {});
        else if (const auto text = expandSynchronising(statement, isPredicate(statement, 3)))
            expansion(*text);
        else if (name == "cp")
            asyncCopy(statement);
        else if (const auto text = isa::expand(statement))
            expansion(*text);
        else if (!arithmetic(statement))
            throw Unsupported(concat("the PTX instruction ", statement.opcode()));
        finishWrites();
    } catch (const Unsupported& error) {
        extensions_.clear();
        unsupported(error.what());
    }
}

// An error only if a thread gets there: library kernels carry much code that they never run.
void Lowering::unsupported(const std::string& what) {
    emit(Effect::unsupported, {}, {}, tables_.program.unsupported.size());
    tables_.program.unsupported.push_back(what);
}

void Lowering::expansion(const std::string& text) {
    const ptx::Function& function = expansions_.emplace_back(ptx::parseBody(text));
    for (const ptx::Variable& variable : function.variables) declare(variable);
    auto outerLabels = std::exchange(labels_, {});
    ++expansionDepth_;
    body(function);
    --expansionDepth_;
    labels_ = std::move(outerLabels);
}

void Lowering::emit(Effect effect, Values outputs, Values inputs, uint32_t mode) {
    const bool touchesMemory = effect >= Effect::load && effect <= Effect::asyncStore;
    const isa::Unit unit = touchesMemory               ? isa::Unit::memory
                           : effect == Effect::shuffle ? isa::Unit::shuffle
                                                       : isa::Unit::control;
    emit({{.effect = effect, .unit = unit, .line = line_}, nullptr, mode, std::move(outputs), std::move(inputs)});
}

void Lowering::emit(ir::Op op) {
    if (op.outputs.size() > UINT8_MAX || op.inputs.size() > UINT8_MAX)
        throw Unsupported("passing more than 1,020 bytes to or from a device function");
    op.about.inLibrary = inLibrary_;
    // An operation with several outputs could overwrite an input before it has read it.
    const Values outputs = op.outputs;
    const bool overlaps = outputs.size() > 1 && std::ranges::find_first_of(outputs, op.inputs) != outputs.end();
    if (overlaps) op.outputs = fresh(outputs.size());
    const Values written = op.outputs;
    if (op.about.effect < Effect::jump) {
        function_.blocks[block_].ops.push_back(std::move(op));
    } else {
        const Effect effect = op.about.effect;
        const uint32_t next = newBlock();
        finish(std::move(op),
               effect == Effect::ret || effect == Effect::exit || effect == Effect::trap ? noIndex : next);
        block_ = next;
    }
    if (overlaps) copy(outputs, written);
}

ir::Value Lowering::compute(Handler run, Values inputs, uint32_t mode, Flow flow) {
    const Values output = fresh(1);
    emit({{.flow = flow, .line = line_}, run, mode, output, std::move(inputs)});
    return output[0];
}

void Lowering::copy(const Values& to, const Values& from) {
    if (to.size() != from.size()) throw Malformed("a move between values of different sizes");
    if (to.size() > 1 && to != from && std::ranges::find_first_of(to, from) != to.end()) {
        const Values saved = fresh(from.size());
        copy(saved, from);
        return copy(to, saved);
    }
    for (size_t index = 0; index < to.size(); ++index) emit(ir::copyOp(to[index], from[index], line_));
}

}  // namespace cudalab
