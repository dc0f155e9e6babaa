// Turns an instruction's meaning, a function of one lane's values, into a handler for the warp.
//
// The function's signature gives the operands' types. It may take a Mode first, and return a pair.
#pragma once

#include <type_traits>
#include <utility>

#include "isa/decoder.hpp"

namespace cudalab::isa {

enum Predicate : uint32_t {};

// A 64-bit integer as it lies in its two rows. Adding or shifting it so saves interleaving them.
struct Halves {
    uint32_t low;
    uint32_t high;
};

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <class T>
inline constexpr uint32_t bitsIn = 8 * sizeof(T);

template <class T>
constexpr Type typeOf() {
    constexpr std::array unsignedTypes{Type::u8, Type::u16, Type::u32, Type::u64};
    constexpr std::array signedTypes{Type::s8, Type::s16, Type::s32, Type::s64};
    if (std::is_same_v<T, Predicate>) return Type::pred;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::f32 : Type::f64;
    return (std::is_signed_v<T> ? signedTypes : unsignedTypes)[std::countr_zero(sizeof(T))];
}

// The rows of one value.
template <class T>
inline constexpr uint32_t rowsOf = sizeof(T) == 8 ? 2 : 1;

template <class T>
[[gnu::always_inline]] inline T load(const Row& low, const Row& high, uint32_t lane) {
    if constexpr (std::is_same_v<T, Halves>) {
        return {low[lane], high[lane]};
    } else if constexpr (sizeof(T) == 8) {
        return std::bit_cast<T>(low[lane] | uint64_t{high[lane]} << 32);
    } else if constexpr (std::is_same_v<T, float>) {
        return std::bit_cast<float>(low[lane]);
    } else {
        return static_cast<T>(low[lane]);
    }
}

template <class T>
[[gnu::always_inline]] inline void store(Row& low, Row& high, uint32_t lane, T value) {
    if constexpr (std::is_same_v<T, Halves>) {
        low[lane] = value.low;
        high[lane] = value.high;
    } else if constexpr (sizeof(T) == 8) {
        low[lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value));
        high[lane] = static_cast<uint32_t>(std::bit_cast<uint64_t>(value) >> 32);
    } else if constexpr (std::is_same_v<T, float>) {
        low[lane] = std::bit_cast<uint32_t>(value);
    } else {
        low[lane] = static_cast<uint32_t>(+value);
    }
}

template <class T>
struct Results {
    static constexpr std::array types{typeOf<T>()};
    static constexpr uint32_t rows = rowsOf<T>;
    static void put(Row* out, uint32_t lane, T value) { store(out[0], out[rows - 1], lane, value); }
};

template <class First, class Second>
struct Results<std::pair<First, Second>> {
    static constexpr std::array types{typeOf<First>(), typeOf<Second>()};
    static constexpr uint32_t rows = rowsOf<First> + rowsOf<Second>;
    static void put(Row* out, uint32_t lane, std::pair<First, Second> value) {
        Results<First>::put(out, lane, value.first);
        Results<Second>::put(out + rowsOf<First>, lane, value.second);
    }
};

inline constexpr uint32_t anyMode = ~0U;

// Writes the instruction's outputs. It is out of line, to keep the many rare handlers small.
void writeOutputs(Lanes& lanes, const Instruction& instruction, const Row* rows);

template <auto Meaning, bool TakesMode, class Result, class... Arguments>
struct Lanewise {
    using Out = Results<Result>;
    static constexpr std::array inputTypes{typeOf<Arguments>()...};
    static constexpr auto firstRow = [] {
        std::array<uint32_t, sizeof...(Arguments) + 1> first{Out::rows};
        size_t index = 0;
        ((first[index + 1] = first[index] + rowsOf<Arguments>, ++index), ...);
        return first;
    }();
    using Inputs = std::array<const Row*, firstRow.back()>;

    [[gnu::always_inline]] static Inputs locate(const Lanes& lanes, const Instruction& instruction) {
        Inputs in{};

#pragma GCC unroll 8
        for (uint32_t row = Out::rows; row < in.size(); ++row) in[row] = &lanes.read(instruction.rows[row]);
        return in;
    }

    template <size_t... Index>
    [[gnu::always_inline]] static Result compute(Mode mode, const Inputs& in, uint32_t lane,
                                                 std::index_sequence<Index...> /*indices*/) {
        if constexpr (TakesMode) {
            return Meaning(mode, load<Arguments>(*in[firstRow[Index]], *in[firstRow[Index + 1] - 1], lane)...);
        } else {
            return Meaning(load<Arguments>(*in[firstRow[Index]], *in[firstRow[Index + 1] - 1], lane)...);
        }
    }

    template <uint32_t Fixed>
    [[gnu::flatten]] static void everyLane(Lanes& lanes, const Instruction& instruction) {
        const Mode mode{Fixed == anyMode ? instruction.mode : Fixed};
        const Inputs in = locate(lanes, instruction);
        const bool direct = lanes.active() == allLanes;
        std::array<Row, Out::rows> aside;
        Row& low = direct ? lanes.target(instruction.rows[0]) : aside.front();
        Row& high = direct ? lanes.target(instruction.rows[Out::rows - 1]) : aside.back();
        // No lane reads what another writes.
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
        for (uint32_t lane = 0; lane < laneCount; ++lane)
            store(low, high, lane, compute(mode, in, lane, std::index_sequence_for<Arguments...>{}));
        if (!direct) writeOutputs(lanes, instruction, aside.data());
    }

    static void activeLanes(Lanes& lanes, const Instruction& instruction) {
        const Inputs in = locate(lanes, instruction);
        std::array<Row, Out::rows> out;
        for (LaneMask rest = lanes.active(); rest != 0; rest &= rest - 1) {
            const uint32_t lane = firstLane(rest);
            Out::put(out.data(), lane, compute({instruction.mode}, in, lane, std::index_sequence_for<Arguments...>{}));
        }
        writeOutputs(lanes, instruction, out.data());
    }
};

template <auto Meaning, class Result, class... Arguments>
Lanewise<Meaning, false, Result, Arguments...> lanewiseOf(Result (*)(Arguments...));
template <auto Meaning, class Result, class... Arguments>
Lanewise<Meaning, true, Result, Arguments...> lanewiseOf(Result (*)(Mode, Arguments...));
template <auto Meaning>
using LanewiseOf = decltype(lanewiseOf<Meaning>(Meaning));

// For common instructions: all lanes at once. A fixed mode folds the meaning's tests of it away.
template <auto Meaning, uint32_t Fixed = anyMode>
inline constexpr Form simd{LanewiseOf<Meaning>::template everyLane<Fixed>, LanewiseOf<Meaning>::Out::types,
                           LanewiseOf<Meaning>::inputTypes};

// For rare ones, which should be quick to compile: one active lane after another.
template <auto Meaning>
inline constexpr Form byLane{LanewiseOf<Meaning>::activeLanes, LanewiseOf<Meaning>::Out::types,
                             LanewiseOf<Meaning>::inputTypes};

// SIMD in the listed modes, and lane by lane in any other.
template <auto Meaning, uint32_t... Common>
Form simdIn(Mode mode) {
    Form form = byLane<Meaning>;
    ((form.run = mode.bits == Common ? simd<Meaning, Common>.run : form.run), ...);
    return form;
}

// The Form for a type of 16, 32 or 64 bits.
inline Form byWidth(Type type, const Form& narrow, const Form& word, const Form& wide) {
    const uint32_t bytes = ptx::bytesOf(type);
    if (bytes == 2) return narrow;
    if (bytes == 4) return word;
    return bytes == 8 ? wide : Form{};
}

// Calls `choose` with a value of the C++ type that holds an integer or bit type of 16 to 64 bits.
template <class Choose>
Form byIntegerType(Type type, Choose choose) {
    if (ptx::isSigned(type)) return byWidth(type, choose(int16_t{}), choose(int32_t{}), choose(int64_t{}));
    return byWidth(type, choose(uint16_t{}), choose(uint32_t{}), choose(uint64_t{}));
}

// SIMD for 32-bit types alone, where nearly all of a kernel's arithmetic is.
template <class T, auto Meaning>
constexpr Form simdIfWord() {
    if constexpr (sizeof(T) == 4) {
        return simd<Meaning>;
    } else {
        return byLane<Meaning>;
    }
}

// The integer in the low `width` bits.
constexpr Int128 extended(uint64_t bits, uint32_t width, bool isSigned) {
    const uint64_t top = bits << (64 - width);
    return isSigned ? Int128{static_cast<int64_t>(top) >> (64 - width)} : Int128{top >> (64 - width)};
}

constexpr Int128 clampedTo(Int128 value, uint32_t width, bool isSigned) {
    const Int128 most = (Int128{1} << (isSigned ? width - 1 : width)) - 1;
    const Int128 least = isSigned ? -most - 1 : 0;
    if (value < least) return least;
    return value > most ? most : value;
}

}  // namespace cudalab::isa
