#pragma once

#include <memory>
#include <vector>

#include "engine/core.hpp"

namespace cudalab {

// Fills in the result's counters, lines and modelled time from what the cores counted. Its occupancy must be set.
void profile(const std::vector<std::unique_ptr<Core>>& cores, LaunchResult& result);

}  // namespace cudalab
