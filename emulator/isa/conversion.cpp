// cvt. One function converts between any two types, which the mode names; the common pairs fix that mode.
#include "isa/floats.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

// As ptx::bytesOf and its kin, but these fold to constants.
constexpr uint32_t widthOf(Type integer) {
    return 8U << (static_cast<uint32_t>(integer) - static_cast<uint32_t>(Type::u8)) % 4;
}
constexpr bool hasSign(Type integer) { return integer >= Type::s8; }
constexpr bool isWhole(Type type) { return type <= Type::s64; }

// The bits of an integer, extended to fill a T.
template <class T>
T extendedTo(Type type, T bits) {
    if (widthOf(type) >= bitsIn<T>) return bits;
    const uint32_t spare = bitsIn<T> - widthOf(type);
    const T top = bits << spare;
    return hasSign(type) ? static_cast<std::make_signed_t<T>>(top) >> spare : top >> spare;
}

template <class To, class From>
To resize(Mode mode, From bits) {
    const Type to = mode.result();
    const Type from = mode.source();
    if (mode.has(Mode::saturate))
        return static_cast<To>(clampedTo(extended(bits, widthOf(from), hasSign(from)), widthOf(to), hasSign(to)));
    return extendedTo(to, extendedTo(from, static_cast<To>(bits)));
}

template <bool Signed>
Halves widen(uint32_t word) {
    return {word, truth(Signed && static_cast<int32_t>(word) < 0)};
}

template <class From>
double integerAsDouble(Mode mode, From bits) {
    const Type from = mode.source();
    const From value = extendedTo(from, bits);
    if constexpr (sizeof(From) == 4) {
        return hasSign(from) ? static_cast<double>(static_cast<int32_t>(value)) : static_cast<double>(value);
    } else {
        const double high =
            (hasSign(from) ? static_cast<double>(static_cast<int64_t>(value) >> 32) : value >> 32) * 0x1p32;
        const double low = static_cast<uint32_t>(value);
        return mode.result() == Type::f64 ? addDoubles(mode, high, low) : stickySum(mode, high, low);
    }
}

template <class To, class Real>
To realAsInteger(Mode mode, Real whole) {
    const Type to = mode.result();
    const To top = To{1} << (widthOf(to) - 1);
    const To ifNaN = widthOf(to) == 64 || mode.source() == Type::f64 ? extendedTo(to, top) : 0;
    const Real least = hasSign(to) ? -static_cast<Real>(top) : 0;
    const Real end = static_cast<Real>(top) * (hasSign(to) ? 1 : 2);
    const Real bounded = whole > least ? whole : least;
    const Real within = bounded < end ? bounded : 0;
    // CPUs convert quickly only to signed integers.
    constexpr auto wrapsAt = static_cast<Real>(To{1} << (bitsIn<To> - 1));
    const To value = static_cast<std::make_signed_t<To>>(within >= wrapsAt ? within - 2 * wrapsAt : within);
    const To most = hasSign(to) ? top - 1 : top - 1 + top;
    const To number = bounded < end ? value : most;
    return std::isnan(whole) ? ifNaN : number;
}

template <class To, class Real>
To realAsFloat(Mode mode, Real value) {
    if constexpr (sizeof(To) == 8) {
        return std::bit_cast<To>(withPayload(limited<double>(mode, value), double{value}));
    } else {
        // A double's NaN keeps what fits of its payload.
        const bool keepsPayload = mode.source() == Type::f64 && !mode.has(Mode::saturate) && std::isnan(value);
        const auto nearest = std::bit_cast<uint32_t>(static_cast<float>(value));
        if (mode.result() != Type::f32) {
            if (keepsPayload) return (nearest >> 16 & 0x8000) | (nearest >> 13 & 0x7fff);
            return encodeHalf(mode.result(), {mode.bits & ~Mode::ftz}, value);
        }
        const float single =
            sizeof(Real) == 4 ? canonical(limited(mode, static_cast<float>(value))) : encodeSingle(mode, value);
        return keepsPayload ? nearest : std::bit_cast<To>(single);
    }
}

template <class To, class From>
To convert(Mode mode, From bits) {
    const Type from = mode.source();
    const Type to = mode.result();
    if (isWhole(from) && isWhole(to)) return resize<To>(mode, bits);
    if (isWhole(from)) return realAsFloat<To>(mode, integerAsDouble(mode, bits));
    auto value = std::bit_cast<std::conditional_t<sizeof(From) == 8, double, float>>(bits);
    if (from == Type::f32 && mode.has(Mode::ftz) && !isHalf(to))
        value = canonical(flushed(mode, static_cast<float>(value)));
    if (isHalf(from)) value = decodeHalf(from, {}, bits);
    // Where no arithmetic is needed the GPU does none, so a NaN stays as it is.
    const bool moves = !mode.has(Mode::integral | Mode::ftz | Mode::saturate);
    if (moves && from == Type::bf16) return bits << 16;
    if (moves && from == to && !isHalf(to)) return static_cast<To>(bits);
    if (mode.has(Mode::integral)) value = roundToInteger(mode, value);
    return isWhole(to) ? realAsInteger<To>(mode, value) : realAsFloat<To>(mode, value);
}

uint32_t convertPair(Mode mode, float upper, float lower) {
    return encodeHalf(mode.result(), mode, upper) << 16 | encodeHalf(mode.result(), mode, lower);
}

uint32_t toTensorFloat(Mode mode, float a) {
    const auto bits = std::bit_cast<uint32_t>(a);
    const uint32_t magnitude = shortened(std::isnan(a) ? Mode{Mode::towardZero} : mode, bits, 13);
    const bool stepsBack = mode.has(Mode::finite) && magnitude >= 0x7f800000 >> 13;
    return (bits & 0x80000000) | (magnitude - (stepsBack ? 1 : 0)) << 13;
}

// cvt.pack: the choice is the width of the two results.
uint32_t packOnto(Mode mode, int32_t upper, int32_t lower, uint32_t rest) {
    const uint32_t width = mode.choice();
    const auto field = [=](int32_t value) {
        return static_cast<uint32_t>(clampedTo(value, width, hasSign(mode.result()))) & ((1U << width) - 1);
    };
    return (rest << width | field(upper)) << width | field(lower);
}

uint32_t pack(Mode mode, int32_t upper, int32_t lower) { return packOnto(mode, upper, lower, 0); }

Form selectPack(Decoder& decoder) {
    const auto part = decoder.takeOneOf({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
    if (!part || !decoder.take("sat") || !decoder.take("s32")) return {};
    const uint32_t width = 2U << *part / 2;
    decoder.mode.bits |= Mode::choosing(width) | Mode::to(*part % 2 == 0 ? Type::u32 : Type::s32);
    if (width == 16) return byLane<pack>;
    return decoder.take("b32") ? byLane<packOnto> : Form{};
}

template <Type To, Type From, uint32_t Flags = 0>
constexpr uint32_t cvt = Mode::to(To) | Mode::from(From) | Flags;

Form conversionIn(Mode mode) {
    using enum ptx::Type;
    constexpr uint32_t rzi = Mode::integral | Mode::towardZero;
    const bool wideSource = ptx::bytesOf(mode.source()) == 8;
    if (ptx::bytesOf(mode.result()) == 8) {
        if (wideSource) return byLane<convert<uint64_t, uint64_t>>;
        if (mode.bits == cvt<s64, s32> || mode.bits == cvt<u64, s32>) return simd<widen<true>>;
        if (mode.bits == cvt<u64, u32> || mode.bits == cvt<s64, u32>) return simd<widen<false>>;
        return simdIn<convert<uint64_t, uint32_t>, cvt<f64, f32>, cvt<f64, s32>, cvt<u64, u16>>(mode);
    }
    if (wideSource) return simdIn<convert<uint32_t, uint64_t>, cvt<u32, u64>, cvt<u16, u64>, cvt<f32, f64>>(mode);
    return simdIn<convert<uint32_t, uint32_t>, cvt<u32, u16>, cvt<u16, u32>, cvt<s32, s16>, cvt<s32, s8>, cvt<u32, u8>,
                  cvt<f32, s32>, cvt<f32, u32>, cvt<f32, u16>, cvt<s32, f32, rzi>, cvt<u32, f32, rzi>,
                  cvt<s32, f32, Mode::integral>, cvt<f32, f32, Mode::saturate>, cvt<f32, f32, Mode::integral>,
                  cvt<f32, f32, Mode::integral | Mode::downward>, cvt<f32, f16>, cvt<f16, f32>, cvt<bf16, f32>>(mode);
}

// Whether the statement has the rounding that PTX asks of this pair of types, and no other.
bool takeRoundingFor(Decoder& decoder, Type to, Type from) {
    if (isInteger(to)) return isInteger(from) || decoder.takeIntegerRounding();
    if (isInteger(from) || ptx::bytesOf(to) < ptx::bytesOf(from)) return decoder.takeRounding();
    if (to == from) decoder.takeIntegerRounding();
    return true;
}

bool isConvertible(Type type) { return isInteger(type) || type == Type::f16 || type == Type::f32 || type == Type::f64; }

}  // namespace

Form selectConversion(Decoder& decoder) {
    if (!decoder.is("cvt")) return {};
    if (decoder.take("pack")) return selectPack(decoder);
    const Type to = decoder.takeType();
    const Type from = decoder.takeType();
    decoder.mode.bits |= Mode::to(to) | Mode::from(from);
    decoder.cost(isInteger(to) && isInteger(from) ? Unit::integer : Unit::special);
    if (isHalf(from) && to == Type::f32) decoder.cost(Unit::fp32);

    if (from == Type::f32 && (isHalf(to) || to == Type::tf32)) {
        decoder.cost(Unit::fp32);
        decoder.takeFlag("satfinite", Mode::finite);
        if (to == Type::tf32) return decoder.takeFlag("rna", Mode::tiesAway) ? byLane<toTensorFloat> : Form{};
        decoder.takeFlag("relu", Mode::relu);
        if (isPacked(to)) {
            if (!decoder.take("rn") && !decoder.takeFlag("rz", Mode::towardZero)) return {};
            return simdIn<convertPair, cvt<Type::f16x2, Type::f32>, cvt<Type::bf16x2, Type::f32>>(decoder.mode);
        }
    } else if (!isConvertible(to) || !(isConvertible(from) || (from == Type::bf16 && to == Type::f32))) {
        return {};
    }
    if (!takeRoundingFor(decoder, to, from)) return {};
    if (to == Type::f32 || from == Type::f32) decoder.takeFlag("ftz", Mode::ftz);
    if (!decoder.mode.has(Mode::relu)) decoder.takeFlag("sat", Mode::saturate);
    decoder.retype(to, from, 1);
    return conversionIn(decoder.mode);
}

}  // namespace cudalab::isa
