#include "compiler/lowering.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/addresses.hpp"
#include "compiler/compile.hpp"
#include "compiler/expansions.hpp"
#include "isa/glue.hpp"
#include "ptx/parser.hpp"

namespace cudalab {
namespace {

using Kind = ptx::Operand::Kind;
using ptx::Type;

std::vector<const ptx::Operand*> scalarsOf(const ptx::Statement& statement) {
    std::vector<const ptx::Operand*> scalars;
    for (const ptx::Operand& operand : statement.operands) {
        if (operand.kind != Kind::vector && operand.kind != Kind::pair)
            scalars.push_back(&operand);
        else
            for (const ptx::Operand& element : operand.elements) scalars.push_back(&element);
    }
    return scalars;
}

bool isIntegral(const ptx::Statement& statement) { return std::ranges::none_of(statement.types(), ptx::isFloat); }

Flow flowOf(const ptx::Statement& statement) {
    const std::string& name = statement.mnemonic;
    if (name == "selp") return Flow::select;
    if (name == "and") return Flow::conjunction;
    if (name == "or") return Flow::disjunction;
    if (name == "prmt" || name == "bfi") return Flow::pack;
    return name == "cvt" && isIntegral(statement) ? Flow::move : Flow::compute;
}

ir::Algebra algebraOf(const ptx::Statement& statement) {
    using ir::Algebra;
    static const std::map<std::string, Algebra> known{{"add", Algebra::add},       {"sub", Algebra::subtract},
                                                      {"mul", Algebra::multiply},  {"mad", Algebra::multiplyAdd},
                                                      {"shl", Algebra::shiftLeft}, {"and", Algebra::bitAnd},
                                                      {"or", Algebra::bitOr}};
    const auto entry = known.find(statement.mnemonic);
    if (entry == known.end() || !isIntegral(statement) || statement.has("hi")) return Algebra::unknown;
    return entry->second;
}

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
            continue;
        }
        if (expansionDepth_ == 0 && statement.line >= 0) {
            followLine(statement.line);
            inLibrary_ = tables_.inAlgorithmLibrary(symbol_, statement.line);
        }
        guarded(statement);
    }
}

// A -G build inlines too, and does not say from where. The call is the student's line that came before.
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

bool Lowering::arithmetic(const Statement& statement) {
    const std::optional<isa::Operation> operation = isa::select(statement);
    if (!operation) return false;
    const std::vector<const Operand*> scalars = scalarsOf(statement);
    if (scalars.size() != operation->outputs.size() + operation->inputs.size())
        throw Malformed(concat(statement.opcode(), " has the wrong number of operands"));
    ir::Op op{{.flow = flowOf(statement), .unit = operation->unit, .issueSlots = operation->issueSlots, .line = line_},
              operation->run,
              operation->mode,
              {},
              {},
              algebraOf(statement)};
    // A bit-field is set as (word & ~field) | value, and the word's other fields need no value yet.
    const auto isMasked = [&](const Operand* operand) { return maskedWords_.contains(operand->name); };
    if (statement.mnemonic == "and" && scalars[2]->kind == Kind::integer && scalars[2]->value < -1)
        maskedWords_.insert(scalars[0]->name);
    if (statement.mnemonic == "or" && std::any_of(scalars.begin() + 1, scalars.end(), isMasked))
        op.about.flow = Flow::pack;
    auto scalar = scalars.begin();
    for (const Type type : operation->outputs)
        std::ranges::copy(write(**scalar++, type), std::back_inserter(op.outputs));
    for (const Type type : operation->inputs) {
        if (rowsOf(type) == 2 && op.inputs.size() < 31) op.about.pairedInputs |= 1U << op.inputs.size();
        std::ranges::copy(read(**scalar++, type), std::back_inserter(op.inputs));
    }
    if (operation->carry.writes) op.outputs.push_back(carry_);
    if (operation->carry.reads) op.inputs.push_back(carry_);
    if (operation->meeting == isa::Meeting::wholeWarp) {
        op.inputs.push_back(tables_.literal(allLanes));
        op.about.flow = Flow::matrix;
    }
    if (operation->meeting != isa::Meeting::none) op.about.effect = Effect::collective;
    // nvcc widens and narrows indices all the time, and that needs no arithmetic.
    const std::vector<Type> types = statement.types();
    if (op.about.flow == Flow::move && statement.modifiers.size() == 2 && types.size() == 2 &&
        ptx::bytesOf(types[0]) >= 4 && ptx::bytesOf(types[1]) >= 4) {
        if (op.outputs.size() > op.inputs.size())
            op.inputs.push_back(ptx::isSigned(types[1]) ? compute(glue::signOf, op.inputs, 0, Flow::move)
                                                        : tables_.literal(0));
        op.inputs.resize(op.outputs.size());
        copy(op.outputs, op.inputs);
    } else {
        emit(std::move(op));
    }
    return true;
}

void Lowering::move(const Statement& statement) {
    const Type type = typeOf(statement);
    const Operand& to = operandAt(statement, 0);
    const Operand& from = operandAt(statement, 1);
    if (to.kind != Kind::vector && from.kind != Kind::vector) return copy(write(to, type), read(from, type));
    const std::vector<Operand>& parts = (to.kind == Kind::vector ? to : from).elements;
    const uint32_t bytes = parts.empty() ? 0 : ptx::bytesOf(type) / parts.size();
    if (bytes * parts.size() != ptx::bytesOf(type)) throw Malformed("mov has a vector of the wrong length");
    const Type partType = *ptx::typeNamed(concat('b', bytes * 8));
    Values sources;
    Values targets;
    if (to.kind == Kind::vector) {
        const Values whole = read(from, type);
        for (const Operand& part : parts) std::ranges::copy(write(part, partType), std::back_inserter(targets));
        for (uint32_t offset = 0; bytes < 4 && offset < ptx::bytesOf(type); offset += bytes)
            sources.push_back(compute(glue::extract, {whole[offset / 4]}, glue::field(offset % 4, bytes), Flow::move));
        return copy(targets, bytes < 4 ? sources : whole);
    }
    for (uint32_t index = 0; index < parts.size(); ++index) {
        const Values part = read(parts[index], partType);
        if (index * bytes % 4 == 0)
            std::ranges::copy(part, std::back_inserter(sources));
        else
            sources.back() =
                compute(glue::insert, {sources.back(), part[0]}, glue::field(index * bytes % 4, bytes), Flow::pack);
    }
    copy(write(to, type), sources);
}

// Only shared addresses have two forms.
void Lowering::convertAddress(const Statement& statement) {
    const Type type = typeOf(statement);
    Values value = read(operandAt(statement, 1), type);
    if (spaceOf(statement) == ptx::Space::shared && value.size() == 2)
        value[1] = tables_.literal(statement.has("to") ? 0 : address::highWord(address::tagged(address::Tag::shared)));
    copy(write(operandAt(statement, 0), type), value);
}

void Lowering::testSpace(const Statement& statement) {
    using address::Tag;
    static const std::map<ptx::Space, Tag> tags{{ptx::Space::global, Tag::global},
                                                {ptx::Space::shared, Tag::shared},
                                                {ptx::Space::local, Tag::local},
                                                {ptx::Space::param, Tag::parameter}};
    const auto tag = tags.find(spaceOf(statement));
    const Value high = read(operandAt(statement, 1), Type::u64)[1];
    // Constant variables are addressed as global ones are.
    copy(write(operandAt(statement, 0), Type::pred),
         {tag == tags.end() ? tables_.literal(0)
                            : compute(glue::hasTag, {high}, static_cast<uint32_t>(tag->second), Flow::compute)});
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
