// IEEE arithmetic on f32 and f64.
#include "isa/floats.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

// With no modifier but .rn, the CPU's own f32 arithmetic is the GPU's.
bool isPlain(Mode mode) { return mode.bits == 0; }

float fuseSingles(Mode mode, float a, float b, float c) {
    if (isPlain(mode)) return canonical(std::fma(a, b, c));
    return encodeSingle(mode, stickySum<double>(mode, double{flushed(mode, a)} * flushed(mode, b), flushed(mode, c)));
}

float subtractSingles(Mode mode, float a, float b) { return addSingles(mode, a, -b); }

float multiplySingles(Mode mode, float a, float b) {
    return isPlain(mode) ? canonical(a * b) : encodeSingle(mode, double{flushed(mode, a)} * flushed(mode, b));
}

// A double has over twice a float's precision, so a quotient or a root may be rounded twice.
float divideSingles(Mode mode, float a, float b) {
    return isPlain(mode) ? canonical(a / b) : encodeSingle(mode, double{flushed(mode, a)} / flushed(mode, b));
}

float invertSingle(Mode mode, float a) { return divideSingles(mode, 1, a); }

float rootOfSingle(Mode mode, float a) {
    return isPlain(mode) ? canonical(std::sqrt(a)) : encodeSingle(mode, std::sqrt(double{flushed(mode, a)}));
}

float negateSingle(Mode mode, float a) { return canonical(-flushed(mode, a)); }
float absoluteSingle(Mode mode, float a) { return canonical(std::abs(flushed(mode, a))); }

float extremeSingle(Mode mode, float a, float b) {
    return canonical(extremum(mode, flushed(mode, a), flushed(mode, b)));
}

double subtractDoubles(Mode mode, double a, double b) {
    return withPayload(roundedByCpu(mode, [](double x, double y) { return x - y; }, a, b), b, a);
}

double multiplyDoubles(Mode mode, double a, double b) {
    return withPayload(roundedByCpu(mode, [](double x, double y) { return x * y; }, a, b), b, a);
}

double divideDoubles(Mode mode, double a, double b) {
    return withPayload(roundedByCpu(mode, [](double x, double y) { return x / y; }, a, b), a, b);
}

double invertDouble(Mode mode, double a) { return divideDoubles(mode, 1, a); }

double rootOfDouble(Mode mode, double a) {
    return withPayload(roundedByCpu(mode, [](double x) { return std::sqrt(x); }, a), a);
}

double negateDouble(double a) { return withPayload(-a, a); }
double absoluteDouble(double a) { return withPayload(std::abs(a), a); }
double extremeDouble(Mode mode, double a, double b) { return withPayload(extremum(mode, a, b), b, a); }

template <class T>
T copySign(T sign, T magnitude) {
    return std::copysign(magnitude, sign);
}

Form selectSingle(Decoder& decoder) {
    decoder.cost(Unit::fp32);
    if (decoder.is("copysign")) return simd<copySign<float>>;
    const Mode& mode = decoder.mode;
    decoder.takeFlag("ftz", Mode::ftz);
    if (decoder.is("neg")) return simdIn<negateSingle, 0>(mode);
    if (decoder.is("abs")) return simdIn<absoluteSingle, 0>(mode);
    if (decoder.is("min") || decoder.is("max")) {
        if (decoder.is("max")) decoder.mode.bits |= takesMaximum;
        decoder.takeFlag("NaN", keepsNaN);
        return simdIn<extremeSingle, 0, takesMaximum>(mode);
    }
    const bool rounds = decoder.takeRounding();
    if (decoder.is("div") || decoder.is("rcp") || decoder.is("sqrt")) {
        // The exact result lies within the bounds of the approximate forms.
        const bool exact = rounds || !decoder.take(decoder.is("div") ? "full" : "approx");
        if (exact && !rounds) return {};
        decoder.cost(exact ? Unit::fp32 : Unit::special, exact ? 8 : 1);
        if (decoder.is("div")) return simdIn<divideSingles, 0>(mode);
        return decoder.is("rcp") ? simdIn<invertSingle, 0, Mode::ftz>(mode) : simdIn<rootOfSingle, 0>(mode);
    }
    decoder.takeFlag("sat", Mode::saturate);
    if (decoder.is("add")) return simdIn<addSingles, 0, Mode::ftz>(mode);
    if (decoder.is("sub")) return simdIn<subtractSingles, 0>(mode);
    if (decoder.is("mul")) return simdIn<multiplySingles, 0, Mode::ftz>(mode);
    // expf rounds one down.
    if (rounds && (decoder.is("fma") || decoder.is("mad")))
        return simdIn<fuseSingles, 0, Mode::ftz, Mode::downward>(mode);
    return {};
}

Form selectDouble(Decoder& decoder) {
    decoder.cost(Unit::fp64);
    const Mode& mode = decoder.mode;
    if (decoder.is("copysign")) return byLane<copySign<double>>;
    if (decoder.is("neg")) return simd<negateDouble>;
    if (decoder.is("abs")) return simd<absoluteDouble>;
    if (decoder.is("max")) decoder.mode.bits |= takesMaximum;
    if (decoder.is("min") || decoder.is("max")) return byLane<extremeDouble>;
    const bool rounds = decoder.takeRounding();
    if (decoder.is("add")) return simdIn<addDoubles, 0>(mode);
    if (decoder.is("sub")) return simdIn<subtractDoubles, 0>(mode);
    if (decoder.is("mul")) return simdIn<multiplyDoubles, 0>(mode);
    if (!rounds) return {};
    if (decoder.is("fma") || decoder.is("mad")) return simdIn<fuseDoubles, 0>(mode);
    decoder.cost(Unit::fp64, 10);
    if (decoder.is("div")) return simdIn<divideDoubles, 0>(mode);
    if (decoder.is("rcp")) return byLane<invertDouble>;
    return decoder.is("sqrt") ? byLane<rootOfDouble> : Form{};
}

}  // namespace

float addSingles(Mode mode, float a, float b) { return isPlain(mode) ? canonical(a + b) : fuseSingles(mode, a, 1, b); }

double addDoubles(Mode mode, double a, double b) {
    return withPayload(roundedByCpu(mode, [](double x, double y) { return x + y; }, a, b), b, a);
}

double fuseDoubles(Mode mode, double a, double b, double c) {
    const auto fuse = [](double x, double y, double z) { return std::fma(x, y, z); };
    return withPayload(roundedByCpu(mode, fuse, a, b, c), b, c, a);
}

Form selectFloating(Decoder& decoder) {
    const Type type = decoder.takeType();
    if (type == Type::f32) return selectSingle(decoder);
    return type == Type::f64 ? selectDouble(decoder) : Form{};
}

}  // namespace cudalab::isa
