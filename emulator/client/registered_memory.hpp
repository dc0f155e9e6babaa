// Memory from cudaHostRegister is the program's own, which the device process cannot map. Kernels use a mirror of it,
// and the two are merged before each launch and after each wait.
#pragma once

#include <cstdint>
#include <span>

namespace cudalab::client {

// Takes no lock, and may say yes wrongly.
bool mayBeRegistered(uint64_t address, uint64_t size);
// The address by which kernels reach this one.
uint64_t forKernels(uint64_t address);
// Does the same to each pointer among a launch's parameters.
void redirectToMirrors(std::span<std::byte> parameters);
void mergeMirrors();
void forgetRegistrations();

}  // namespace cudalab::client
