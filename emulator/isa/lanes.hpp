// The register file as instructions see it: rows of 32 lanes, under a mask.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace cudalab {

inline constexpr uint32_t laneCount = 32;
using LaneMask = uint32_t;
inline constexpr LaneMask allLanes = ~0U;

// 32 bits of each lane. A 64-bit value takes two rows, low then high. A predicate is 0 or ~0. A narrower value is
// read by truncation, and written extended as its type's sign says.
struct alignas(64) Row {
    std::array<uint32_t, laneCount> lane;

    uint32_t& operator[](uint32_t index) { return lane[index]; }
    const uint32_t& operator[](uint32_t index) const { return lane[index]; }
};

// Builds a row from a function of the lane. The compiler turns this loop into the widest SIMD of the build.
template <class Function>
[[gnu::always_inline]] inline Row rowOf(Function function) {
    Row row;
    for (uint32_t lane = 0; lane < laneCount; ++lane) row[lane] = function(lane);
    return row;
}

inline Row broadcast(uint32_t value) {
    return rowOf([=](uint32_t) { return value; });
}

inline uint32_t truth(bool condition) { return condition ? ~0U : 0U; }

inline Row predicateOf(LaneMask mask) {
    static constexpr Row bits = [] {
        Row row{};
        for (uint32_t lane = 0; lane < laneCount; ++lane) row.lane[lane] = 1U << lane;
        return row;
    }();
    return rowOf([=](uint32_t lane) { return truth((mask & bits[lane]) != 0); });
}

// The lanes whose top bit is set.
inline LaneMask maskOf(const Row& predicate) {
    LaneMask mask = 0;
#if defined(__AVX2__)
    for (uint32_t lane = 0; lane < laneCount; lane += 8)
        mask |=
            static_cast<LaneMask>(_mm256_movemask_ps(_mm256_load_ps(reinterpret_cast<const float*>(&predicate[lane]))))
            << lane;
#elif defined(__SSE2__)
    for (uint32_t lane = 0; lane < laneCount; lane += 4)
        mask |= static_cast<LaneMask>(_mm_movemask_ps(_mm_load_ps(reinterpret_cast<const float*>(&predicate[lane]))))
                << lane;
#else
    for (uint32_t lane = 0; lane < laneCount; ++lane) mask |= (predicate[lane] >> 31) << lane;
#endif
    return mask;
}

template <class Test>
[[gnu::always_inline]] inline LaneMask lanesWhere(Test test) {
    return maskOf(rowOf([&](uint32_t lane) { return truth(test(lane)); }));
}

inline uint32_t firstLane(LaneMask mask) { return std::countr_zero(mask); }
inline bool hasLane(LaneMask mask, uint32_t lane) { return ((mask >> lane) & 1) != 0; }

template <class Visit>
[[gnu::always_inline]] inline void forEachLane(LaneMask mask, Visit visit) {
    for (; mask != 0; mask &= mask - 1) visit(firstLane(mask));
}

// Where an operand's row is: a bank, and a byte offset into it.
struct RowRef {
    enum Bank : uint32_t { frame, constants, special };
    Bank bank = frame;
    uint32_t offset = 0;

    bool operator==(const RowRef&) const = default;
};

class Lanes;
struct Instruction;
using Handler = void (*)(Lanes&, const Instruction&);

struct Instruction {
    Handler run = nullptr;
    const RowRef* rows = nullptr;  // the outputs, then the inputs. No output shares a row with an input.
    uint32_t mode = 0;             // the handler's own: rounding, flags, a shape
    uint8_t outputs = 0;
    uint8_t inputs = 0;
};

class Lanes {
public:
    [[nodiscard]] LaneMask active() const { return active_; }

    // Inactive lanes hold arbitrary bits, on which a handler must not trap.
    [[nodiscard]] const Row& read(RowRef ref) const { return at(ref); }

    [[gnu::always_inline]] void write(RowRef ref, const Row& value) {
        Row& row = *reinterpret_cast<Row*>(banks_[RowRef::frame] + ref.offset);
        if (active_ == allLanes) {
            row = rowOf([&](uint32_t lane) { return value[lane]; });
        } else {
            const Row keep = predicateOf(~active_);
            row = rowOf([&](uint32_t lane) { return (row[lane] & keep[lane]) | (value[lane] & ~keep[lane]); });
        }
    }

    void activate(LaneMask mask) { active_ = mask; }
    void bind(RowRef::Bank bank, Row* rows) { banks_[bank] = reinterpret_cast<std::byte*>(rows); }

private:
    [[nodiscard]] Row& at(RowRef ref) const { return *reinterpret_cast<Row*>(banks_[ref.bank] + ref.offset); }

    std::array<std::byte*, 3> banks_{};
    LaneMask active_ = allLanes;
};

}  // namespace cudalab
