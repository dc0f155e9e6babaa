// What is read from a -G build's DWARF: where on the stack each variable lies, and from where code was inlined.
#pragma once

#include <string_view>

#include "ptx/syntax.hpp"

namespace cudalab::ptx {

// Takes the texts of the two sections. The information only sharpens findings, so reading ends quietly at anything
// unexpected.
void addDebugInfo(Module& module, std::string_view abbreviations, std::string_view info);

}  // namespace cudalab::ptx
