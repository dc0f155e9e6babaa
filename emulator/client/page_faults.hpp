#pragma once

#include <cstdint>

namespace cudalab::client {

// Whether the address is in the executable, rather than in a shared library.
bool isInProgram(uint64_t address);

// Sends the host's faults to the device, and what the device does not resolve on to the handler that was there before.
void catchPageFaults();

// Whether the device may protect these bytes, now or while they are in use.
bool mayBeGuarded(const void* bytes, uint64_t size);

}  // namespace cudalab::client
