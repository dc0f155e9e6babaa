// The confined process's parent. It is outside the sandbox, and outlives the grader for as long as it takes to kill.
#pragma once

#include <sys/types.h>

#include "orders.hpp"

namespace cudalab::launcher {

// Holds the child to its limits until it ends or the grader hangs up. Then ends its whole group, and returns its wait
// status. `process` is the child's folder in /proc, and `scratch` its scratch folder or -1.
int watchOver(const Orders& orders, pid_t child, int process, int scratch);

}  // namespace cudalab::launcher
