#pragma once

#include <string_view>

#include "ptx/syntax.hpp"

namespace cudalab::ptx {

// Throws Malformed, with the line of the text.
Module parse(std::string_view text);

// Parses what may stand between a function's braces. Names that it does not declare are left as they are.
Function parseBody(std::string_view text);

}  // namespace cudalab::ptx
