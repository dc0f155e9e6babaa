// Logic, shifts and bit fields.
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

constexpr uint32_t clamps = Mode::own(0);
constexpr uint32_t countsFromTop = Mode::own(1);
constexpr uint32_t isSignedField = Mode::own(2);

uint32_t both(uint32_t a, uint32_t b) { return a & b; }
uint32_t either(uint32_t a, uint32_t b) { return a | b; }
uint32_t differing(uint32_t a, uint32_t b) { return a ^ b; }

template <class T, auto Logic>
T bitwise(T a, T b) {
    if constexpr (std::is_same_v<T, Halves>) {
        return {Logic(a.low, b.low), Logic(a.high, b.high)};
    } else {
        return static_cast<T>(Logic(a, b));
    }
}

template <class T>
T inverted(T a) {
    return static_cast<T>(~a);
}

template <class T>
T isZero(T a) {
    return a == 0 ? 1 : 0;
}

uint32_t lookUp(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
    const auto entry = [=](uint32_t index) { return 0 - ((table >> index) & 1); };
    const auto pick = [](uint32_t by, uint32_t ifSet, uint32_t ifClear) { return (by & ifSet) | (~by & ifClear); };
    const auto quarter = [=](uint32_t index) { return pick(c, entry(index + 1), entry(index)); };
    return pick(a, pick(b, quarter(6), quarter(4)), pick(b, quarter(2), quarter(0)));
}

// Unlike C++, a shift by the width or more is defined.
template <class T>
T shiftLeft(T a, uint32_t count) {
    if constexpr (std::is_same_v<T, Halves>) {
        const uint32_t within = count & 31;
        const uint32_t low = a.low << within;
        const uint32_t high = a.high << within | a.low >> 1 >> (31 - within);
        const uint32_t words = count >> 5;
        return {low & truth(words == 0), (high & truth(words == 0)) | (low & truth(words == 1))};
    } else {
        return static_cast<T>((uint32_t{a} << (count & 31)) & truth(count >> 5 == 0));
    }
}

template <class T>
T shiftRight(T a, uint32_t count) {
    using Word = std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>;
    const std::conditional_t<sizeof(T) == 8, T, Word> value = a;
    constexpr uint32_t last = 8 * sizeof(value) - 1;
    const auto shifted = static_cast<T>(value >> (count < last ? count : last));
    return std::is_signed_v<T> || count <= last ? shifted : 0;
}

uint32_t shiftCount(Mode mode, uint32_t count) { return mode.has(clamps) && count >= 32 ? 32 : count & 31; }

uint32_t funnelLeft(Mode mode, uint32_t low, uint32_t high, uint32_t count) {
    return shiftLeft(high, shiftCount(mode, count)) | shiftRight(low, 32 - shiftCount(mode, count));
}

uint32_t funnelRight(Mode mode, uint32_t low, uint32_t high, uint32_t count) {
    return shiftRight(low, shiftCount(mode, count)) | shiftLeft(high, 32 - shiftCount(mode, count));
}

template <class T>
T lowOnes(uint32_t count) {
    return count < bitsIn<T> ? (T{1} << (count % bitsIn<T>)) - 1 : ~T{0};
}

// Only a byte of a 32-bit field's position or length counts.
template <class T>
uint32_t fieldBound(uint32_t bound) {
    return sizeof(T) == 4 ? bound & 0xff : bound;
}

template <class T>
T extractField(T a, uint32_t position, uint32_t length) {
    using Bits = std::make_unsigned_t<T>;
    const Bits mask = lowOnes<Bits>(fieldBound<T>(length));
    const Bits field = shiftRight(a, fieldBound<T>(position)) & mask;
    const bool negative = std::is_signed_v<T> && field > mask >> 1;
    return static_cast<T>(negative ? field | ~mask : field);
}

template <class T>
T insertField(T field, T into, uint32_t position, uint32_t length) {
    const uint32_t start = fieldBound<T>(position);
    const T mask = start < bitsIn<T> ? lowOnes<T>(fieldBound<T>(length)) << (start % bitsIn<T>) : 0;
    return (into & ~mask) | (field << (start % bitsIn<T>)&mask);
}

uint32_t fieldMask(Mode mode, uint32_t position, uint32_t length) {
    return shiftLeft(lowOnes<uint32_t>(shiftCount(mode, length)), shiftCount(mode, position));
}

uint32_t extendField(Mode mode, uint32_t a, uint32_t length) {
    const uint32_t width = shiftCount(mode, length);
    return width == 0 ? 0 : static_cast<uint32_t>(extended(a, width, mode.has(isSignedField)));
}

template <class T>
uint32_t countOnes(T a) {
    return std::popcount(a);
}

template <class T>
uint32_t leadingZeros(T a) {
    return std::countl_zero(a);
}

template <class T>
uint32_t findTopBit(Mode mode, T a) {
    const T bits = mode.has(isSignedField) && a >> (bitsIn<T> - 1) != 0 ? ~a : a;
    if (bits == 0) return ~0U;
    return mode.has(countsFromTop) ? leadingZeros(bits) : bitsIn<T> - 1 - leadingZeros(bits);
}

template <class T>
T reversed(T a) {
    uint64_t bits = __builtin_bswap64(a);
    bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    return static_cast<T>(bits >> (64 - bitsIn<T>));
}

uint32_t findNthSet(uint32_t mask, uint32_t base, int32_t offset) {
    if (offset == 0) return base < 32 && hasLane(mask, base) ? base : ~0U;
    const int32_t step = offset > 0 ? 1 : -1;
    for (uint32_t position = base; position < 32; position += step) {
        if (hasLane(mask, position)) offset -= step;
        if (offset == 0) return position;
    }
    return ~0U;
}

uint32_t permute(uint32_t a, uint32_t b, uint32_t selectors) {
    const auto byte = [=](uint32_t index) {
        const uint32_t selector = selectors >> 4 * index;
        const uint32_t value = ((selector & 4) != 0 ? b : a) >> 8 * (selector & 3);
        return (((selector & 8) != 0 ? truth((value & 0x80) != 0) : value) & 0xff) << 8 * index;
    };
    return byte(0) | byte(1) | byte(2) | byte(3);
}

uint32_t permuteByPattern(Mode mode, uint32_t a, uint32_t b, uint32_t variant) {
    static constexpr std::array<std::array<uint16_t, 4>, 6> selectors{{
        {0x3210, 0x4321, 0x5432, 0x6543},  // f4e
        {0x5670, 0x6701, 0x7012, 0x0123},  // b4e
        {0x0000, 0x1111, 0x2222, 0x3333},  // rc8
        {0x3210, 0x3211, 0x3222, 0x3333},  // ecl
        {0x0000, 0x1110, 0x2210, 0x3210},  // ecr
        {0x1010, 0x3232, 0x1010, 0x3232},  // rc16
    }};
    return permute(a, b, selectors[mode.choice()][variant & 3]);
}

template <auto Logic>
Form selectLogic(Decoder& decoder, Type type) {
    if (type != Type::pred)
        return byWidth(type, simd<bitwise<uint16_t, Logic>>, simd<Logic>, simd<bitwise<Halves, Logic>>);
    decoder.retype(type, type, 2);
    return simd<Logic>;
}

bool takeShiftMode(Decoder& decoder) { return decoder.take("wrap") || decoder.takeFlag("clamp", clamps); }

Form selectOnWord(Decoder& decoder) {
    if (decoder.is("lop3")) return simd<lookUp>;
    if (decoder.is("fns")) return byLane<findNthSet>;
    if (decoder.is("bmsk") && takeShiftMode(decoder)) return byLane<fieldMask>;
    if (decoder.is("shf") && takeShiftMode(decoder)) {
        if (decoder.take("l")) return simdIn<funnelLeft, 0>(decoder.mode);
        if (decoder.take("r")) return simdIn<funnelRight, 0>(decoder.mode);
    }
    if (!decoder.is("prmt")) return {};
    const auto pattern = decoder.takeOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
    if (!pattern) return simd<permute>;
    decoder.mode.bits |= Mode::choosing(*pattern);
    return byLane<permuteByPattern>;
}

Form selectOnInteger(Decoder& decoder, Type type) {
    if (ptx::isSigned(type)) decoder.mode.bits |= isSignedField;
    if (decoder.is("bfe")) {
        if (ptx::isSigned(type)) return byWidth(type, {}, simd<extractField<int32_t>>, byLane<extractField<int64_t>>);
        return byWidth(type, {}, simd<extractField<uint32_t>>, byLane<extractField<uint64_t>>);
    }
    if (decoder.is("szext") && takeShiftMode(decoder)) return byWidth(type, {}, byLane<extendField>, {});
    if (!decoder.is("bfind")) return {};
    decoder.takeFlag("shiftamt", countsFromTop);
    return byWidth(type, {}, byLane<findTopBit<uint32_t>>, byLane<findTopBit<uint64_t>>);
}

}  // namespace

Form selectBits(Decoder& decoder) {
    const Type type = decoder.takeType();
    decoder.cost(Unit::integer, ptx::bytesOf(type) == 8 ? 2 : 1);
    if (decoder.is("shr") && (isInteger(type) || isBits(type)))
        return byIntegerType(type, []<class T>(T) { return simd<shiftRight<T>>; });
    if (isInteger(type)) return selectOnInteger(decoder, type);
    if (!isBits(type) && type != Type::pred) return {};

    if (decoder.is("and")) return selectLogic<both>(decoder, type);
    if (decoder.is("or")) return selectLogic<either>(decoder, type);
    if (decoder.is("xor")) return selectLogic<differing>(decoder, type);
    if (decoder.is("not") && type == Type::pred) {
        decoder.retype(type, type, 1);
        return simd<inverted<uint32_t>>;
    }
    if (decoder.is("not"))
        return byWidth(type, byLane<inverted<uint16_t>>, simd<inverted<uint32_t>>, simd<inverted<uint64_t>>);
    if (decoder.is("cnot"))
        return byWidth(type, byLane<isZero<uint16_t>>, byLane<isZero<uint32_t>>, byLane<isZero<uint64_t>>);
    if (decoder.is("shl"))
        return byWidth(type, simd<shiftLeft<uint16_t>>, simd<shiftLeft<uint32_t>>, simd<shiftLeft<Halves>>);
    if (decoder.is("bfi")) return byWidth(type, {}, simd<insertField<uint32_t>>, byLane<insertField<uint64_t>>);
    if (decoder.is("popc")) return byWidth(type, {}, simd<countOnes<uint32_t>>, byLane<countOnes<uint64_t>>);
    if (decoder.is("clz")) return byWidth(type, {}, simd<leadingZeros<uint32_t>>, byLane<leadingZeros<uint64_t>>);
    if (decoder.is("brev")) return byWidth(type, {}, byLane<reversed<uint32_t>>, byLane<reversed<uint64_t>>);
    return type == Type::b32 ? selectOnWord(decoder) : Form{};
}

}  // namespace cudalab::isa
