// The register file as instructions see it: rows of 32 lanes, under a mask.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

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

// As many lanes as the build's SIMD registers hold.
#ifdef __AVX2__
inline constexpr uint32_t chunkLanes = 8;
#else
inline constexpr uint32_t chunkLanes = 4;
#endif
using Chunk = uint32_t __attribute__((vector_size(4 * chunkLanes)));

// The lanes whose top bit is set.
inline LaneMask maskOf(const Row& predicate) {
    LaneMask mask = 0;
#ifdef __SSE2__
    using Signs = float __attribute__((vector_size(sizeof(Chunk))));
    for (uint32_t lane = 0; lane < laneCount; lane += chunkLanes) {
        const Signs signs = *reinterpret_cast<const Signs*>(&predicate[lane]);
#ifdef __AVX2__
        mask |= static_cast<LaneMask>(__builtin_ia32_movmskps256(signs)) << lane;
#else
        mask |= static_cast<LaneMask>(__builtin_ia32_movmskps(signs)) << lane;
#endif
    }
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

    [[nodiscard]] std::span<const RowRef> outputRows() const { return {rows, outputs}; }
    [[nodiscard]] std::span<const RowRef> inputRows() const { return {rows + outputs, inputs}; }
};

class Lanes {
public:
    [[nodiscard]] LaneMask active() const { return active_; }

    // Inactive lanes hold arbitrary bits, on which a handler must not trap.
    [[nodiscard]] const Row& read(RowRef ref) const { return at(ref); }

    // Whole chunks are stored: g++ would assign a Row in halves of them, which stalls the next instruction's loads.
    [[gnu::always_inline]] void write(RowRef ref, const Row& value) {
        auto* to = reinterpret_cast<Chunk*>(&target(ref));
        const auto* from = reinterpret_cast<const Chunk*>(&value);
        if (active_ == allLanes) {
#pragma GCC unroll 8
            for (uint32_t chunk = 0; chunk < laneCount / chunkLanes; ++chunk) to[chunk] = from[chunk];
            return;
        }
        const Row keep = predicateOf(~active_);
        for (uint32_t chunk = 0; chunk < laneCount / chunkLanes; ++chunk)
            to[chunk] = from[chunk] ^ ((from[chunk] ^ to[chunk]) & reinterpret_cast<const Chunk*>(&keep)[chunk]);
    }

    // An output's row, for a handler that computes straight into it when all lanes are active.
    [[nodiscard]] Row& target(RowRef ref) { return *reinterpret_cast<Row*>(banks_[RowRef::frame] + ref.offset); }

    void activate(LaneMask mask) { active_ = mask; }
    void bind(RowRef::Bank bank, Row* rows) { banks_[bank] = reinterpret_cast<std::byte*>(rows); }

private:
    [[nodiscard]] Row& at(RowRef ref) const { return *reinterpret_cast<Row*>(banks_[ref.bank] + ref.offset); }

    std::array<std::byte*, 3> banks_{};
    LaneMask active_ = allLanes;
};

}  // namespace cudalab
