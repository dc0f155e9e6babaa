#pragma once

#include <cstdint>

namespace cudalab::client {

// Whether the address is in the executable, rather than in a shared library.
bool isInProgram(uint64_t address);

// Sends the host's faults to the device, and what the device does not resolve on to the handler that was there before.
void catchPageFaults();

// For memory that the operating system is about to use, where a protected page would fail the call and not fault.
void announceAccess(const void* bytes, uint64_t size, bool writes);

}  // namespace cudalab::client
