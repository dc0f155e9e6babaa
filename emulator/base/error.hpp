#pragma once

#include <stdexcept>

namespace cudalab {

// Input that breaks the rules of its format, or one of our stated limits.
struct Malformed : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Valid CUDA that the emulator does not model. The text names the instruction or call.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace cudalab
