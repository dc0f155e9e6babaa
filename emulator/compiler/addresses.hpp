// Device addresses say which variable they were derived from, so an overrun cannot pass as an access to a neighbour.
// Global and constant addresses are those of the AddressSpace. The other spaces have a tag in the top four bits.
#pragma once

#include <cstdint>

namespace cudalab::address {

enum class Tag : uint8_t { global = 0, shared = 1, parameter = 2, function = 3, local = 4 };

inline constexpr uint64_t tagged(Tag tag, uint64_t rest = 0) { return static_cast<uint64_t>(tag) << 60 | rest; }
inline constexpr Tag tagOf(uint64_t address) { return static_cast<Tag>(address >> 60); }
inline constexpr uint32_t highWord(uint64_t address) { return address >> 32; }

// A shared address has 32 bits: the variable's number, then a biased offset into the block's shared memory.
inline constexpr uint32_t sharedOffsetBits = 23;
inline constexpr uint32_t sharedBias = 1U << (sharedOffsetBits - 1);
inline constexpr uint32_t mostSharedVariables = (1U << (31 - sharedOffsetBits)) - 1;
inline constexpr uint32_t shared(uint32_t variable, uint32_t offset) {
    return ((variable + 1) << sharedOffsetBits) + sharedBias + offset;
}
inline constexpr uint32_t sharedVariable(uint32_t address) { return (address >> sharedOffsetBits) - 1; }
inline constexpr uint32_t sharedOffset(uint32_t address) { return address % (1U << sharedOffsetBits) - sharedBias; }

inline constexpr uint64_t firstParameter = tagged(Tag::parameter, 1U << 31);

// A local address carries its object's number and start, and a biased offset into the thread's stack.
struct Local {
    static constexpr uint32_t offsetBits = 22;
    static constexpr uint32_t boundBits = 19;
    static constexpr int32_t bias = 1 << (offsetBits - 1);
    static constexpr uint32_t mostBytes = (1U << boundBits) - 1;

    uint32_t start = 0;
    uint32_t object = 0;
    int32_t offset = 0;

    [[nodiscard]] constexpr uint64_t encode() const {
        return tagged(Tag::local, (uint64_t{object} << boundBits | start) << offsetBits | (offset + bias));
    }
    static constexpr Local decode(uint64_t address) {
        return {static_cast<uint32_t>(address >> offsetBits) & mostBytes,
                static_cast<uint32_t>(address >> (offsetBits + boundBits)) & mostBytes,
                static_cast<int32_t>(address % (1U << offsetBits)) - bias};
    }
};

}  // namespace cudalab::address
