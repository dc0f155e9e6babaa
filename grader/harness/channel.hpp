// The descriptors that the grader hands to the program.
#pragma once

#include <cstdlib>

namespace cudalab_harness {

inline int descriptorFrom(const char* variable) {
    const char* text = std::getenv(variable);
    return text == nullptr ? -1 : static_cast<int>(std::strtol(text, nullptr, 10));
}

// Carries a line of JSON each way for each request.
inline int graderSocket() { return descriptorFrom("CUDALAB_HARNESS_FD"); }

// Holds host arrays, and arrays on their way to and from a real GPU. A program that runs its own main has none.
inline int sharedFile() { return descriptorFrom("CUDALAB_SHARED_FD"); }

}  // namespace cudalab_harness
