// Finds the declarations at namespace scope, and the names through which each can be reached.
#pragma once

#include <span>
#include <vector>

#include "tokens.hpp"

namespace cudalab::trimmer {

struct Declaration {
    std::span<const Token> tokens;
    // It matters only to a program that has one of these words. With none it always matters, as do operators,
    // variables, enumerations, the braces of a namespace, and whatever is not understood.
    std::vector<Token> names;
};

// Every token is in exactly one of the declarations.
std::vector<Declaration> splitIntoDeclarations(std::span<const Token> tokens);

}  // namespace cudalab::trimmer
