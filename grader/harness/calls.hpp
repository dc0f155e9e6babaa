// The submission's exported functions, by name.
#pragma once

#include <string>

#include "cudalab/harness.hpp"

namespace cudalab_harness {

// Throws std::invalid_argument if the lab exports no function of this name with this many parameters.
Invoke findExport(const std::string& name, size_t argumentCount);

}  // namespace cudalab_harness
