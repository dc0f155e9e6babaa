// PTX comes from the student's process, so every size in it is bounded.
#pragma once

#include <cstdint>

namespace cudalab::ptx::limits {

inline constexpr uint64_t textBytes = 128 << 20;
inline constexpr uint64_t nameBytes = 1 << 20;  // mangled names of Thrust's kernels reach tens of kilobytes
inline constexpr uint32_t nesting = 32;         // of scopes, of expressions and of initialisers, each
inline constexpr uint64_t variableBytes = 4ULL << 30;
inline constexpr uint64_t initializerBytes = 128 << 20;  // of one module, in all
inline constexpr uint64_t alignment = 1 << 20;
inline constexpr uint64_t registers = 1 << 22;  // of one function, in all
inline constexpr uint64_t operands = 256;       // of one instruction, vector or call
inline constexpr uint64_t modifiers = 32;
inline constexpr uint64_t threads = 1 << 20;  // in launch bounds

}  // namespace cudalab::ptx::limits
