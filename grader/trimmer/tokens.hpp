// Splits the output of `g++ -E -dD` into tokens.
#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

namespace cudalab::trimmer {

using Token = std::string_view;

// Stands for the name of every literal operator, and follows each literal that may call one.
constexpr Token literalSuffix = "<suffix>";

struct Program {
    std::vector<Token> tokens;
    // This many come from libraries, before the user's first token or macro. So nothing of the user's has shaped them.
    std::size_t openingSize = 0;
    std::vector<std::string_view> macroLines;  // which -dD added
};

bool isWord(Token token);

Program tokenize(std::string_view text, const std::function<bool(std::string_view file)>& isLibrary);

}  // namespace cudalab::trimmer
