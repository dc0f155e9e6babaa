#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/addresses.hpp"
#include "compiler/lowering.hpp"
#include "isa/glue.hpp"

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

}  // namespace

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

}  // namespace cudalab
