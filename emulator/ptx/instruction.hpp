#pragma once

#include <string_view>

#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace cudalab::ptx {

// Reads the modifiers, the operands and the semicolon that follow a mnemonic.
Statement parseInstruction(Lexer& lexer, std::string_view mnemonic);

}  // namespace cudalab::ptx
