// Formats and rounding. A double holds any narrower value, so results are worked out there and rounded once.
// Nothing here branches on a value, so that it vectorises when the mode is fixed.
#pragma once

#include <cfenv>
#include <cmath>
#include <limits>

#include "isa/decoder.hpp"

namespace cudalab::isa {

struct Format {
    double epsilon;
    double smallestNormal;
    double largest;
};

inline constexpr Format singleFormat{0x1p-23, 0x1p-126, 0x1.fffffep127};
inline constexpr Format tensorFormat{0x1p-10, 0x1p-126, 0x1.ffcp127};
inline constexpr Format bfloatFormat{0x1p-7, 0x1p-126, 0x1.fep127};
inline constexpr Format halfFormat{0x1p-10, 0x1p-14, 0x1.ffcp15};

// The GPU's arithmetic gives these, whatever NaN went in. Only f64 passes payloads on.
inline constexpr uint32_t singleNaN = 0x7fffffff;
inline constexpr uint32_t halfNaN = 0x7fff;
inline constexpr uint64_t doubleNaN = 0xfff8000000000000;
inline constexpr uint64_t doubleQuietBit = uint64_t{1} << 51;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline float canonical(float value) { return std::isnan(value) ? std::bit_cast<float>(singleNaN) : value; }
inline double quieted(double nan) { return std::bit_cast<double>(std::bit_cast<uint64_t>(nan) | doubleQuietBit); }

template <class T>
T flushed(Mode mode, T value, const Format& format = singleFormat) {
    const bool flush = mode.has(Mode::ftz) && std::abs(value) < static_cast<T>(format.smallestNormal);
    return flush ? std::copysign(T{0}, value) : value;
}

// Applies .sat and .relu.
template <class T>
T limited(Mode mode, T value) {
    if (mode.has(Mode::relu)) return value <= 0 ? 0 : value;
    if (!mode.has(Mode::saturate)) return value;
    const T positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

template <class T>
T roundToInteger(Mode mode, T value) {
    if (mode.has(Mode::towardZero)) return std::trunc(value);
    if (mode.has(Mode::downward)) return std::floor(value);
    if (mode.has(Mode::upward)) return std::ceil(value);
    return mode.has(Mode::tiesAway) ? std::round(value) : std::rint(value);
}

// The greatest power of two that a normal value reaches.
inline double binadeOf(double value) {
    return std::bit_cast<double>(std::bit_cast<uint64_t>(value) & std::bit_cast<uint64_t>(infinity));
}

inline double roundTo(const Format& format, Mode mode, double value) {
    // Under .ftz there are no subnormals to round to: the result has full precision, and is flushed if it is tiny.
    const double lowest = mode.has(Mode::ftz) ? format.smallestNormal / 2 : format.smallestNormal;
    const double binade = binadeOf(value) > lowest ? binadeOf(value) : lowest;
    const double step = (binade < 0x1p200 ? binade : 0x1p200) * format.epsilon;
    const auto perStep = std::bit_cast<double>(2 * std::bit_cast<uint64_t>(1.0) - std::bit_cast<uint64_t>(step));
    const double rounded = roundToInteger(mode, value * perStep) * step;

    const double above = mode.has(Mode::towardZero | Mode::downward) && value != infinity ? format.largest : infinity;
    const double below = mode.has(Mode::towardZero | Mode::upward) && value != -infinity ? format.largest : infinity;
    const double overflow =
        mode.has(Mode::finite) ? std::copysign(format.largest, value) : (value > 0 ? above : -below);
    return flushed(mode, std::abs(rounded) > format.largest ? overflow : rounded, format);
}

// a + b with its last bit set if it is inexact, so that rounding it to a narrower format is as rounding the true sum.
inline double stickySum(Mode mode, double a, double b) {
    const double sum = mode.has(Mode::downward) ? -(-a - b) : a + b;  // where x - x is -0
    const double partOfB = sum - a;
    const double error = (a - (sum - partOfB)) + (b - partOfB);
    const auto bits = std::bit_cast<uint64_t>(sum);
    const uint64_t overshot = (bits ^ std::bit_cast<uint64_t>(error)) >> 63;
    return std::abs(error) > 0 ? std::bit_cast<double>((bits - overshot) | 1) : sum;
}

// Has the CPU round, for doubles, which no wider type can do it for.
template <class Compute, class... Values>
double roundedByCpu(Mode mode, Compute compute, Values... values) {
    if (mode.nearestEven()) return compute(values...);
    const int direction = mode.has(Mode::downward) ? FE_DOWNWARD : FE_UPWARD;
    std::fesetround(mode.has(Mode::towardZero) ? FE_TOWARDZERO : direction);
    // Volatile keeps the arithmetic between the two calls.
    const auto opaque = []<class T>(T value) {
        const volatile T copy = value;
        return T{copy};
    };
    const double result = opaque(compute(opaque(values)...));
    std::fesetround(FE_TONEAREST);
    return result;
}

inline float encodeSingle(Mode mode, double value) {
    return canonical(limited(mode, static_cast<float>(roundTo(singleFormat, mode, value))));
}

// The f16 or bf16 in the low 16 bits.
inline float decodeHalf(Type type, Mode mode, uint32_t bits) {
    if (isBfloat(type)) return flushed(mode, std::bit_cast<float>(bits << 16));
    const auto magnitude = static_cast<int32_t>(bits & 0x7fff);
    const int32_t rebiased = (magnitude << 13) + ((magnitude >= 0x7c00 ? 255 - 31 : 127 - 15) << 23);
    const float subnormal = mode.has(Mode::ftz) ? 0 : static_cast<float>(magnitude) * 0x1p-24F;
    const uint32_t single = magnitude < 0x400 ? std::bit_cast<int32_t>(subnormal) : rebiased;
    return std::bit_cast<float>(single | (bits & 0x8000) << 16);
}

inline uint32_t encodeHalf(Type type, Mode mode, double value) {
    const Format format = isBfloat(type) ? bfloatFormat : halfFormat;
    const float rounded = limited(mode, static_cast<float>(roundTo(format, mode, value)));
    const auto single = std::bit_cast<uint32_t>(rounded);
    if (isBfloat(type)) return std::isnan(rounded) ? halfNaN : single >> 16;
    // Adding a half lines a subnormal's bits up with the end of the mantissa.
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::abs(rounded) + 0.5F) & 0x3ff;
    const uint32_t normal = ((single & 0x7fffffff) >> 13) - ((127 - 15) << 10);
    const uint32_t magnitude = std::abs(rounded) < 0x1p-14F ? subnormal : normal;
    return std::isnan(rounded) ? halfNaN : (magnitude < 0x7c00 ? magnitude : 0x7c00) | (single >> 16 & 0x8000);
}

inline double decode(Mode mode, Type type, uint64_t bits) {
    if (type == Type::f64) return std::bit_cast<double>(bits);
    const auto word = static_cast<uint32_t>(bits);
    return type == Type::f32 ? flushed(mode, std::bit_cast<float>(word)) : decodeHalf(type, mode, word);
}

// min and max: -0 is below +0, and a number wins over a NaN.
inline constexpr uint32_t takesMaximum = Mode::own(0);
inline constexpr uint32_t keepsNaN = Mode::own(1);

template <class T>
T extremum(Mode mode, T a, T b) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    const auto bitsA = std::bit_cast<Bits>(a);
    const auto bitsB = std::bit_cast<Bits>(b);
    const auto tie = std::bit_cast<T>(mode.has(takesMaximum) ? bitsA & bitsB : bitsA | bitsB);
    const T ordered = (mode.has(takesMaximum) ? a > b : a < b) ? a : b;
    const T number = a == b ? tie : ordered;
    if (mode.has(keepsNaN)) return std::isnan(a) ? a : number;
    return std::isnan(b) ? a : number;
}

inline double firstNaN() { return std::bit_cast<double>(doubleNaN); }

template <class... Rest>
double firstNaN(double first, Rest... rest) {
    const double later = firstNaN(rest...);
    return std::isnan(first) ? first : later;
}

// The result of f64 arithmetic, with the NaN that the GPU picks: the first of `operands` that is one.
template <class... Operands>
double withPayload(double result, Operands... operands) {
    const double nan = quieted(firstNaN(operands...));
    return std::isnan(result) ? nan : result;
}

// The additions that atomics share.
float addSingles(Mode mode, float a, float b);
double addDoubles(Mode mode, double a, double b);
uint32_t addHalves(Mode mode, uint32_t a, uint32_t b);

}  // namespace cudalab::isa
