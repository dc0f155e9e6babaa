// An instruction's modifiers, packed into Instruction::mode.
#pragma once

#include <cstdint>

#include "ptx/syntax.hpp"

namespace cudalab::isa {

struct Mode {
    // With none of the four directions, rounding is to nearest even.
    static constexpr uint32_t towardZero = 1U << 0;
    static constexpr uint32_t downward = 1U << 1;
    static constexpr uint32_t upward = 1U << 2;
    static constexpr uint32_t tiesAway = 1U << 3;
    static constexpr uint32_t integral = 1U << 4;  // .rni and its kin
    static constexpr uint32_t ftz = 1U << 5;
    static constexpr uint32_t saturate = 1U << 6;
    static constexpr uint32_t relu = 1U << 7;
    static constexpr uint32_t finite = 1U << 8;
    // Flags that an instruction names for itself.
    static constexpr uint32_t own(uint32_t index) { return 1U << (9 + index); }

    static constexpr uint32_t choosing(uint32_t choice) { return choice << 14; }
    static constexpr uint32_t from(ptx::Type type) { return static_cast<uint32_t>(type) << 22; }
    static constexpr uint32_t to(ptx::Type type) { return static_cast<uint32_t>(type) << 27; }

    uint32_t bits = 0;

    [[nodiscard]] constexpr bool has(uint32_t flags) const { return (bits & flags) != 0; }
    [[nodiscard]] constexpr bool nearestEven() const { return !has(towardZero | downward | upward | tiesAway); }
    [[nodiscard]] constexpr uint32_t choice() const { return (bits >> 14) & 0xff; }
    [[nodiscard]] constexpr ptx::Type source() const { return static_cast<ptx::Type>((bits >> 22) & 31); }
    [[nodiscard]] constexpr ptx::Type result() const { return static_cast<ptx::Type>(bits >> 27); }
};

}  // namespace cudalab::isa
