// Formats and rounding. A double holds any narrower value, so results are worked out there and rounded once.
// Nothing here branches on a value, so that it vectorises when the mode is fixed.
#pragma once

#include <cfenv>
#include <cmath>
#include <limits>

#include "isa/decoder.hpp"

namespace cudalab::isa {

// The GPU's arithmetic gives these, whatever NaN went in. Only f64 passes payloads on.
inline constexpr uint32_t singleNaN = 0x7fffffff;
inline constexpr uint32_t halfNaN = 0x7fff;
inline constexpr uint64_t doubleNaN = 0xfff8000000000000;
inline constexpr uint64_t doubleQuietBit = uint64_t{1} << 51;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

inline float canonical(float value) { return std::isnan(value) ? std::bit_cast<float>(singleNaN) : value; }
inline double quieted(double nan) { return std::bit_cast<double>(std::bit_cast<uint64_t>(nan) | doubleQuietBit); }

template <class T>
T flushed(Mode mode, T value, T smallestNormal = std::numeric_limits<T>::min()) {
    return mode.has(Mode::ftz) && std::abs(value) < smallestNormal ? std::copysign(T{0}, value) : value;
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
    return std::rint(value);
}

// Whether a directed rounding increases the magnitude of an inexact value with these f32 bits.
inline bool roundsOutward(Mode mode, uint32_t bits) {
    return (mode.has(Mode::upward) && bits >> 31 == 0) || (mode.has(Mode::downward) && bits >> 31 != 0);
}

// The bits of an f32's magnitude, rounded so as to lose the last `dropped`.
inline uint32_t shortened(Mode mode, uint32_t bits, uint32_t dropped) {
    const uint32_t half = 1U << (dropped - 1);
    uint32_t increment = roundsOutward(mode, bits) ? 2 * half - 1 : 0;
    if (mode.nearestEven()) increment = half - 1 + (bits >> dropped & 1);
    if (mode.has(Mode::tiesAway)) increment = half;
    return ((bits & 0x7fffffff) + increment) >> dropped;
}

struct Truncation {
    uint32_t bits;
    uint32_t inexact;
};

inline Truncation truncatedToSingle(double value) {
    const auto nearest = static_cast<float>(value);
    // As a float, so that the tests are as wide as the result. Any error that a double can have here survives.
    const auto error = static_cast<float>((std::abs(value) - std::abs(nearest)) * 0x1p1000);
    return {std::bit_cast<uint32_t>(nearest) - (error < 0 ? 1 : 0), std::abs(error) > 0 ? 1U : 0U};
}

inline float roundToSingle(Mode mode, double value) {
    if (mode.nearestEven()) return static_cast<float>(value);
    const auto [bits, inexact] = truncatedToSingle(value);
    return std::bit_cast<float>(bits + (roundsOutward(mode, bits) ? inexact : 0));
}

// a + b with its last bit set if it is inexact, so that rounding it to a narrower format is as rounding the true sum.
template <class T>
T stickySum(Mode mode, T a, T b) {
    const T sum = mode.has(Mode::downward) ? -(-a - b) : a + b;  // where x - x is -0
    const T partOfB = sum - a;
    const T error = (a - (sum - partOfB)) + (b - partOfB);
    const auto bits = std::bit_cast<BitsOf<T>>(sum);
    const BitsOf<T> overshot = (bits ^ std::bit_cast<BitsOf<T>>(error)) >> (8 * sizeof(T) - 1);
    return std::abs(error) > 0 ? std::bit_cast<T>((bits - overshot) | 1) : sum;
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
    const float rounded = roundToSingle(mode, value);
    // Under .ftz a result is tiny if it is so when rounded to full precision.
    const bool tiny = mode.has(Mode::ftz) && std::abs(roundToSingle(mode, 2 * value)) < 0x1p-125F;
    return canonical(limited(mode, tiny ? std::copysign(0.0F, rounded) : rounded));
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

inline uint32_t encodeHalf(Type type, Mode mode, float unlimited) {
    const float value = limited(mode, unlimited);
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t ofInfinity = isBfloat(type) ? 0x7f80 : 0x7c00;
    uint32_t magnitude = shortened(mode, bits, 16);
    if (!isBfloat(type)) {
        const auto normal = static_cast<int32_t>(shortened(mode, bits, 13)) - ((127 - 15) << 10);
        // Adding 2^23 leaves a small integer in the low bits.
        const float steps = std::abs(roundToInteger(mode, value * 0x1p24F)) + 0x1p23F;
        const uint32_t subnormal = mode.has(Mode::ftz) ? 0 : std::bit_cast<uint32_t>(steps) & 0x7ff;
        magnitude = normal < 0x400 ? subnormal : normal;
    }
    const bool overflows = mode.nearestEven() || roundsOutward(mode, bits) || std::isinf(value);
    const uint32_t most = overflows && !mode.has(Mode::finite) ? ofInfinity : ofInfinity - 1;
    return std::isnan(value) ? halfNaN : (magnitude < most ? magnitude : most) | (bits >> 16 & 0x8000);
}

inline uint32_t encodeHalf(Type type, Mode mode, double value) {
    const auto [bits, inexact] = truncatedToSingle(value);
    return encodeHalf(type, mode, std::bit_cast<float>(bits | inexact));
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
    using Bits = BitsOf<T>;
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

// What atomics, conversions and matrix products share.
float addSingles(Mode mode, float a, float b);
double addDoubles(Mode mode, double a, double b);
double fuseDoubles(Mode mode, double a, double b, double c);
uint32_t addHalves(Mode mode, uint32_t a, uint32_t b);

}  // namespace cudalab::isa
