// What the student calls things.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cudalab {

std::string kernelName(const std::string& symbol);    // "scale<float>"
std::string variableName(const std::string& symbol);  // "tile"

// The parameter names of the kernel whose definition starts near `line`; empty unless exactly `count` are found.
std::vector<std::string> parameterNames(const std::string& source, uint32_t line, const std::string& kernel,
                                        size_t count);

}  // namespace cudalab
