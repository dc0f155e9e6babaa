// Constant expressions, as in operands, array sizes and initialisers.
#pragma once

#include <cstdint>
#include <string_view>

#include "ptx/lexer.hpp"

namespace cudalab::ptx {

struct Constant {
    enum class Kind : uint8_t { signedInteger, unsignedInteger, float32, float64 };
    Kind kind = Kind::signedInteger;
    uint64_t bits = 0;

    [[nodiscard]] bool isInteger() const { return kind <= Kind::unsignedInteger; }
    [[nodiscard]] double real() const;
};

Constant parseConstant(Lexer& lexer);

int64_t parseInteger(Lexer& lexer);

// The "+4" or "-4" that may follow a name; 0 if there is none.
int64_t parseOffset(Lexer& lexer);

// One integer literal of at most `limit`. `what` names it in errors.
uint64_t parseCount(Lexer& lexer, uint64_t limit, std::string_view what);

}  // namespace cudalab::ptx
