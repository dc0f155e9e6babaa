// The one device that is emulated: compute capability 8.0, with an A100's multiprocessors and less memory.
#pragma once

#include <array>
#include <cstdint>

namespace cudalab::spec {

inline constexpr const char* name = "cudalab emulator";
inline constexpr uint32_t major = 8;
inline constexpr uint32_t minor = 0;
inline constexpr uint32_t warpSize = 32;
inline constexpr uint32_t multiprocessors = 108;
inline constexpr uint32_t threadsPerBlock = 1024;
inline constexpr uint32_t threadsPerMultiprocessor = 2048;
inline constexpr uint32_t blocksPerMultiprocessor = 32;
inline constexpr uint32_t registersPerMultiprocessor = 65536;
inline constexpr std::array<uint32_t, 3> maxBlock{1024, 1024, 64};
inline constexpr std::array<uint32_t, 3> maxGrid{2147483647, 65535, 65535};
inline constexpr uint32_t sharedPerBlock = 48 << 10;
inline constexpr uint32_t sharedPerBlockOptIn = 163 << 10;
inline constexpr uint32_t sharedPerMultiprocessor = 164 << 10;
inline constexpr uint32_t sharedReservedPerBlock = 1 << 10;
inline constexpr uint32_t constantBytes = 64 << 10;
inline constexpr uint32_t parameterBytes = 32764;
inline constexpr uint64_t globalBytes = 4ULL << 30;
inline constexpr uint32_t l2Bytes = 40 << 20;
inline constexpr uint32_t clockKilohertz = 1410000;
inline constexpr uint32_t memoryClockKilohertz = 1215000;
inline constexpr uint32_t memoryBusBits = 5120;

// Every allocation has an address in this range, which a Linux process leaves unmapped.
inline constexpr uint64_t firstAddress = 0x2000'0000'0000;
inline constexpr uint64_t endAddress = 0x5000'0000'0000;

}  // namespace cudalab::spec
