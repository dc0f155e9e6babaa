// The steps by which a process gives up its rights. None can be undone.
#pragma once

#include "orders.hpp"

namespace cudalab::launcher {

// Enters "root" and "folder", becomes "user" and "group", and drops capabilities. The warden shares all this.
void changeIdentity(const Orders& orders);

// Applies resource limits, Landlock and seccomp, and runs the command.
[[noreturn]] void runConfined(const Orders& orders, int filterFile);

}  // namespace cudalab::launcher
