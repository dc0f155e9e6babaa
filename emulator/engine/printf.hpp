#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace cudalab {

// The byte at a device address, if there is one.
using ByteReader = std::function<std::optional<std::byte>(uint64_t address)>;

std::string readString(const ByteReader& reader, uint64_t address);

// Appends what a kernel's printf prints, and returns how many arguments it took, as CUDA's does.
uint32_t formatPrintf(const ByteReader& reader, uint64_t format, uint64_t arguments, std::string& output);

}  // namespace cudalab
