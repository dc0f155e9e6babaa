#pragma once

#include <optional>
#include <string>

#include "ptx/syntax.hpp"

namespace cudalab {

// mbarrier operations and partial asynchronous copies, as PTX text over plain atomics, loads and stores.
std::optional<std::string> expandSynchronising(const ptx::Statement& statement, bool fourthIsPredicate);

}  // namespace cudalab
