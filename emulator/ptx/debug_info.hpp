// The one thing that is read from a -G build's DWARF: where on the stack each variable lies.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/syntax.hpp"

namespace cudalab::ptx {

// Takes the texts of the two sections, and gives the variables by the name of their function's depot. The information
// only sharpens findings, so reading ends quietly at anything unexpected.
std::map<std::string, std::vector<StackVariable>> stackVariables(std::string_view abbreviations, std::string_view info);

}  // namespace cudalab::ptx
