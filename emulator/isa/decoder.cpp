#include "isa/decoder.hpp"

#include <cinttypes>
#include <cstdio>

namespace cudalab::isa {

using Kind = ptx::Operand::Kind;

Decoder::Decoder(const ptx::Statement& statement)
    : statement_(statement), rest_(statement.modifiers.begin(), statement.modifiers.end()) {}

bool Decoder::is(std::string_view mnemonic) const { return statement_.mnemonic == mnemonic; }

size_t Decoder::scalarsIn(size_t operand) const {
    if (operand >= statement_.operands.size()) return 0;
    const ptx::Operand& written = statement_.operands[operand];
    return written.kind == Kind::vector || written.kind == Kind::pair ? written.elements.size() : 1;
}

std::optional<uint32_t> Decoder::takeOneOf(std::initializer_list<std::string_view> names) {
    for (auto modifier = rest_.begin(); modifier != rest_.end(); ++modifier) {
        for (uint32_t index = 0; index < names.size(); ++index) {
            if (names.begin()[index] != *modifier) continue;
            rest_.erase(modifier);
            return index;
        }
    }
    return std::nullopt;
}

bool Decoder::take(std::string_view modifier) { return takeOneOf({modifier}).has_value(); }

Type Decoder::takeType() {
    for (auto modifier = rest_.begin(); modifier != rest_.end(); ++modifier) {
        const auto type = ptx::typeNamed(*modifier);
        if (!type || *type == noType) continue;
        rest_.erase(modifier);
        return *type;
    }
    return noType;
}

bool Decoder::takeFlag(std::string_view modifier, uint32_t flag) {
    const bool present = take(modifier);
    if (present) mode.bits |= flag;
    return present;
}

bool Decoder::takeRounding() {
    return take("rn") || takeFlag("rz", Mode::towardZero) || takeFlag("rm", Mode::downward) ||
           takeFlag("rp", Mode::upward);
}

bool Decoder::takeIntegerRounding() {
    return takeFlag("rni", Mode::integral) || takeFlag("rzi", Mode::integral | Mode::towardZero) ||
           takeFlag("rmi", Mode::integral | Mode::downward) || takeFlag("rpi", Mode::integral | Mode::upward);
}

void Decoder::cost(Unit unit, uint32_t issueSlots) {
    operation_.unit = unit;
    operation_.issueSlots = issueSlots;
}

void Decoder::retype(std::span<const Type> outputs, std::span<const Type> inputs) {
    operation_.outputs.assign(outputs.begin(), outputs.end());
    operation_.inputs.assign(inputs.begin(), inputs.end());
}

void Decoder::retype(Type output, Type input, size_t inputs) { retype({&output, 1}, std::vector<Type>(inputs, input)); }

std::optional<Operation> Decoder::finish(const Form& form) {
    if (form.run == nullptr || !finished()) return std::nullopt;
    if (operation_.outputs.empty()) retype(form.outputs, form.inputs);
    // The condition code is in the handler's signature, but not among the written operands.
    if (carry.writes) operation_.outputs.pop_back();
    if (carry.reads) operation_.inputs.pop_back();

    size_t inputs = 0;
    for (size_t operand = 1; operand < statement_.operands.size(); ++operand) inputs += scalarsIn(operand);
    if (scalarsIn(0) != operation_.outputs.size() || inputs != operation_.inputs.size()) return std::nullopt;

    operation_.run = form.run;
    operation_.mode = mode.bits;
    operation_.meeting = meeting;
    operation_.carry = carry;
    return std::move(operation_);
}

std::string textOf(const ptx::Operand& operand) {
    std::array<char, 24> literal{};
    switch (operand.kind) {
        case Kind::name:
            return operand.value == 0 ? operand.name : operand.name + "+" + std::to_string(operand.value);
        case Kind::float32:
            std::snprintf(literal.data(), literal.size(), "0f%08" PRIX32, static_cast<uint32_t>(operand.value));
            return literal.data();
        case Kind::float64:
            std::snprintf(literal.data(), literal.size(), "0d%016" PRIX64, static_cast<uint64_t>(operand.value));
            return literal.data();
        case Kind::address:
            return "[" + operand.name + (operand.name.empty() ? "" : "+") + std::to_string(operand.value) + "]";
        case Kind::integer:
            return std::to_string(operand.value);
        default:
            std::string text;
            for (const ptx::Operand& element : operand.elements) text += (text.empty() ? "" : ", ") + textOf(element);
            return "{" + text + "}";
    }
}

}  // namespace cudalab::isa
