// Declarations of variables, registers and parameters.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ptx/lexer.hpp"
#include "ptx/limits.hpp"
#include "ptx/syntax.hpp"

namespace cudalab::ptx {

class DeclarationParser {
public:
    explicit DeclarationParser(Lexer& lexer) : lexer_(lexer) {}

    [[nodiscard]] bool atDeclaration() const;
    // ".reg .b32 a, b;" or ".global .u32 x[2] = {1, 2};"
    std::vector<Variable> declaration(bool external);
    // "(.param .u64 a, .param .b32 b)"
    std::vector<Variable> parameters();

private:
    // All that stands before the names; `bytes` is that of one element.
    Variable header();
    // Reads a name and its dimensions. Returns the bytes of the whole (0 if not stated), of a row, and so on inwards.
    std::vector<uint64_t> declarator(Variable& variable);
    void initializer(Variable& variable, std::span<const uint64_t> extents, uint32_t depth);
    void element(Variable& variable);
    [[nodiscard]] bool atSymbol() const;
    Relocation symbol(uint64_t offset, uint32_t bytes);
    void extend(Variable& variable, uint64_t bytes);

    Lexer& lexer_;
    uint64_t initializerBytesLeft_ = limits::initializerBytes;
};

}  // namespace cudalab::ptx
