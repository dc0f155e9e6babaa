// Reads a statement's modifiers. Each family takes those that it knows, and any left over refuse the statement.
#pragma once

#include <initializer_list>
#include <span>

#include "isa/mode.hpp"
#include "isa/operation.hpp"

namespace cudalab::isa {

using ptx::Type;

// A handler with the types of its operands. Without a handler, the statement is not modelled.
struct Form {
    Handler run = nullptr;
    std::span<const Type> outputs;
    std::span<const Type> inputs;
};

class Decoder {
public:
    static constexpr Type noType = Type::b128;  // which no instruction computes on

    explicit Decoder(const ptx::Statement& statement);

    [[nodiscard]] const ptx::Statement& statement() const { return statement_; }
    [[nodiscard]] bool is(std::string_view mnemonic) const;
    [[nodiscard]] bool finished() const { return rest_.empty(); }
    // How many scalars an operand holds: 0 if there is no such operand.
    [[nodiscard]] size_t scalarsIn(size_t operand) const;

    bool take(std::string_view modifier);
    // The index of the first modifier left that is one of `names`.
    std::optional<uint32_t> takeOneOf(std::initializer_list<std::string_view> names);
    Type takeType();
    bool takeFlag(std::string_view modifier, uint32_t flag);
    bool takeRounding();
    bool takeIntegerRounding();

    void cost(Unit unit, uint32_t issueSlots = 1);
    // For a handler that works on raw bits, or on any number of operands.
    void retype(std::span<const Type> outputs, std::span<const Type> inputs);
    void retype(Type output, Type input, size_t inputs);

    std::optional<Operation> finish(const Form& form);

    Mode mode;
    Meeting meeting = Meeting::none;
    CarryUse carry;

private:
    const ptx::Statement& statement_;
    std::vector<std::string_view> rest_;
    Operation operation_;
};

inline bool isUnsigned(Type type) { return type >= Type::u8 && type <= Type::u64; }
inline bool isInteger(Type type) { return type >= Type::u8 && type <= Type::s64; }
inline bool isBits(Type type) { return type >= Type::b8 && type <= Type::b64; }
inline bool isHalf(Type type) { return type >= Type::f16 && type <= Type::bf16x2; }
constexpr bool isPacked(Type type) { return type == Type::f16x2 || type == Type::bf16x2; }
constexpr bool isBfloat(Type type) { return type == Type::bf16 || type == Type::bf16x2; }

// The families. Each gives an empty Form for a statement that is not its own.
Form selectInteger(Decoder& decoder);
Form selectBits(Decoder& decoder);
Form selectVideo(Decoder& decoder);
Form selectComparison(Decoder& decoder);
Form selectFloating(Decoder& decoder);
Form selectApproximation(Decoder& decoder);
Form selectHalf(Decoder& decoder);
Form selectConversion(Decoder& decoder);
Form selectWarp(Decoder& decoder);
Form selectMatrixProduct(Decoder& decoder);
Form selectMatrixMove(Decoder& decoder);
Form selectTextureStep(Decoder& decoder);

std::optional<std::string> expandMatrixAccess(Decoder& decoder);
std::optional<std::string> expandTexture(Decoder& decoder);

// An operand as PTX text, for expansions.
std::string textOf(const ptx::Operand& operand);

}  // namespace cudalab::isa
