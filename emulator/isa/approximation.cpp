// The special function unit. Its tables are not public, so these give the rounded true value, which is within
// every bound that PTX states.
#include "isa/floats.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

// The C library's would not vectorise, and softmax is made of this. The relative error is below 2^-31.
double powerOfTwo(double x) {
    const double atLeast = x < -200 ? -200 : x;
    const double bounded = atLeast > 200 ? 200 : atLeast;
    const double shifted = bounded + 0x1.8p52;  // leaves the nearest integer in the low bits
    const double t = (bounded - (shifted - 0x1.8p52)) * 0.6931471805599453;
    const double square = t * t;
    const double tail = (1. / 24 + t * (1. / 120)) + square * (1. / 720 + t * (1. / 5040) + square * (1. / 40320));
    const double series = (1 + t) + square * (1. / 2 + t * (1. / 6)) + square * square * tail;
    return series * std::bit_cast<double>((std::bit_cast<uint64_t>(shifted) + 1023) << 52);
}

double inverseRoot(double x) { return 1 / std::sqrt(x); }
double inverse(double x) { return 1 / x; }
double logarithm(double x) { return std::log2(x); }
double hyperbolicTangent(double x) { return std::tanh(x); }
double sine(double x) { return std::sin(flushed({Mode::ftz}, x, 0x1p-126)); }
double cosine(double x) { return std::cos(x); }

template <auto Function>
float onSingle(Mode mode, float a) {
    return canonical(flushed(mode, static_cast<float>(Function(flushed(mode, a)))));
}

template <auto Function>
uint32_t onHalves(Mode mode, uint32_t a) {
    const Type type = mode.source();
    const auto one = [=](uint32_t bits) { return encodeHalf(type, mode, Function(decodeHalf(type, mode, bits))); };
    return isPacked(type) ? one(a) | one(a >> 16) << 16 : one(a);
}

// The seeds of f64 division and roots, which look at the upper word alone and give only an upper word.
template <auto Function>
double onUpperWord(double a) {
    constexpr uint64_t upper = 0xffffffff00000000;

    const double input = flushed({Mode::ftz}, std::bit_cast<double>(std::bit_cast<uint64_t>(a) & upper));
    const double result = flushed({Mode::ftz}, Function(input));
    return std::bit_cast<double>(std::isnan(result) ? uint64_t{singleNaN} << 32
                                                    : std::bit_cast<uint64_t>(result) & upper);
}

double inverseRootOfDouble(double a) { return withPayload(inverseRoot(a), a); }

// This multiplies by the reciprocal, which is zero for a divisor above 2^126.
float divideQuickly(Mode mode, float a, float b) {
    const float quotient = std::abs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : flushed(mode, a) / flushed(mode, b);
    return canonical(flushed(mode, quotient));
}

Form selectSingle(Decoder& decoder) {
    if (decoder.is("tanh")) return byLane<onSingle<hyperbolicTangent>>;
    decoder.takeFlag("ftz", Mode::ftz);
    if (decoder.is("ex2")) return simdIn<onSingle<powerOfTwo>, 0, Mode::ftz>(decoder.mode);
    if (decoder.is("rsqrt")) return simdIn<onSingle<inverseRoot>, 0, Mode::ftz>(decoder.mode);
    if (decoder.is("div")) return simdIn<divideQuickly, 0, Mode::ftz>(decoder.mode);
    if (decoder.is("lg2")) return byLane<onSingle<logarithm>>;
    if (decoder.is("sin")) return byLane<onSingle<sine>>;
    return decoder.is("cos") ? byLane<onSingle<cosine>> : Form{};
}

}  // namespace

Form selectApproximation(Decoder& decoder) {
    if (!decoder.take("approx")) return {};
    decoder.cost(Unit::special);
    const Type type = decoder.takeType();
    if (type == Type::f32) return selectSingle(decoder);
    if (type == Type::f64) {
        const bool seed = decoder.take("ftz");
        if (decoder.is("rcp") && seed) return byLane<onUpperWord<inverse>>;
        if (decoder.is("rsqrt")) return seed ? byLane<onUpperWord<inverseRoot>> : byLane<inverseRootOfDouble>;
    }
    if (type != Type::f16 && type != Type::f16x2) return {};
    decoder.mode.bits |= Mode::from(type);
    decoder.retype(type, type, 1);
    if (decoder.is("ex2")) return byLane<onHalves<powerOfTwo>>;
    return decoder.is("tanh") ? byLane<onHalves<hyperbolicTangent>> : Form{};
}

}  // namespace cudalab::isa
