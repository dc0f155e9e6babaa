// Arithmetic on f16 and bf16, alone or in pairs. The mode's source type says which.
#include "isa/floats.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

// A float has over twice the precision of an f16, so a sum or a product may be rounded twice.
float sum(Mode /*mode*/, float a, float b) { return a + b; }
float difference(Mode /*mode*/, float a, float b) { return a - b; }
float product(Mode /*mode*/, float a, float b) { return a * b; }

float negation(Mode /*mode*/, float a) { return -a; }
float magnitude(Mode /*mode*/, float a) { return std::abs(a); }

// The product must be exact: for bf16 that takes a double's range.
template <class Wide>
Wide fused(Mode mode, float a, float b, float c) {
    return stickySum<Wide>(mode, Wide{a} * b, c);
}

template <auto Function, class... Words>
uint32_t onHalves(Mode mode, Words... words) {
    const Type type = mode.source();
    const auto one = [=](uint32_t shift) {
        return encodeHalf(type, mode, Function(mode, decodeHalf(type, mode, words >> shift)...));
    };
    return isPacked(type) ? one(0) | one(16) << 16 : one(0);
}

template <auto Function>
constexpr auto unary = onHalves<Function, uint32_t>;
template <auto Function>
constexpr auto binary = onHalves<Function, uint32_t, uint32_t>;
template <auto Function>
constexpr auto ternary = onHalves<Function, uint32_t, uint32_t, uint32_t>;

constexpr uint32_t one = Mode::from(Type::f16);
constexpr uint32_t two = Mode::from(Type::f16x2);

Form selectForm(Decoder& decoder, Type type) {
    const Mode& mode = decoder.mode;
    if (!isBfloat(type)) decoder.takeFlag("ftz", Mode::ftz);
    if (decoder.is("neg")) return byLane<unary<negation>>;
    if (decoder.is("abs")) return byLane<unary<magnitude>>;
    if (decoder.is("min") || decoder.is("max")) {
        if (decoder.is("max")) decoder.mode.bits |= takesMaximum;
        decoder.takeFlag("NaN", keepsNaN);
        return simdIn<binary<extremum<float>>, one | takesMaximum, two | takesMaximum>(mode);
    }
    const bool rounds = decoder.take("rn");
    const bool saturates = !isBfloat(type) && decoder.takeFlag("sat", Mode::saturate);
    if (decoder.is("fma") && rounds) {
        if (!saturates) decoder.takeFlag("relu", Mode::relu);
        if (!isBfloat(type)) return simdIn<ternary<fused<float>>, one, two>(mode);
        return simdIn<ternary<fused<double>>, Mode::from(Type::bf16), Mode::from(Type::bf16x2)>(mode);
    }
    // Before compute capability 9.0, bf16 has only fma.
    if (isBfloat(type)) return {};
    if (decoder.is("add")) return simdIn<binary<sum>, one, two>(mode);
    if (decoder.is("mul")) return simdIn<binary<product>, one, two>(mode);
    return decoder.is("sub") ? byLane<binary<difference>> : Form{};
}

}  // namespace

uint32_t addHalves(Mode mode, uint32_t a, uint32_t b) { return binary<sum>(mode, a, b); }

Form selectHalf(Decoder& decoder) {
    const Type type = decoder.takeType();
    if (!isHalf(type)) return {};
    decoder.cost(Unit::fp32);
    decoder.mode.bits |= Mode::from(type);
    const Form form = selectForm(decoder, type);
    decoder.retype(type, type, form.inputs.size());
    return form;
}

}  // namespace cudalab::isa
