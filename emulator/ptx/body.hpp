#pragma once

#include "ptx/declaration.hpp"
#include "ptx/lexer.hpp"
#include "ptx/syntax.hpp"

namespace cudalab::ptx {

// Reads statements into `function`, and stops at the end of the text or at a '}' that they did not open.
void parseStatements(Lexer& lexer, DeclarationParser& declarations, Function& function);

// Skips the strings and the semicolon that follow ".pragma". Pragmas only advise ptxas.
void skipPragma(Lexer& lexer);

}  // namespace cudalab::ptx
