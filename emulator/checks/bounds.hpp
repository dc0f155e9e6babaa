// Explains accesses to addresses that the thread may not use.
#pragma once

#include "checks/reporter.hpp"

namespace cudalab {

struct BadAccess {
    const Site& site;
    uint32_t line;
    ThreadId thread;
    uint64_t address;
};

// Returns whether a GPU would stop the kernel. Mostly it would not: its allocations are rounded up and packed.
bool reportInvalidAddress(Reporter& reporter, const BadAccess& access);
void reportLocalAtomic(Reporter& reporter, const BadAccess& access);
void reportMisaligned(Reporter& reporter, const BadAccess& access);

}  // namespace cudalab
