// Integer arithmetic.
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

// Arithmetic in this type wraps, where C++ would promote to int and overflow.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
template <class T, class Narrow, class Word, class Wide>
using ByWidth = std::conditional_t<sizeof(T) == 2, Narrow, std::conditional_t<sizeof(T) == 4, Word, Wide>>;
template <class T>
using Doubled = std::conditional_t<std::is_signed_v<T>, ByWidth<T, int32_t, int64_t, Int128>,
                                   ByWidth<T, uint32_t, uint64_t, Uint128>>;

template <class T>
T add(T a, T b) {
    if constexpr (std::is_same_v<T, Halves>) {
        const uint32_t low = a.low + b.low;
        return {low, a.high + b.high - truth(low < a.low)};
    } else {
        return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
    }
}

template <class T>
T subtract(T a, T b) {
    if constexpr (std::is_same_v<T, Halves>) {
        return {a.low - b.low, a.high - b.high + truth(a.low < b.low)};
    } else {
        return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
    }
}

template <class T>
T negate(T a) {
    return subtract(T{}, a);
}

template <class T>
T absolute(T a) {
    return a < 0 ? negate(a) : a;
}

template <class T>
T lesser(T a, T b) {
    return b < a ? b : a;
}

template <class T>
T greater(T a, T b) {
    return b > a ? b : a;
}

template <class T>
T addDistance(T a, T b, T c) {
    return add(subtract(greater(a, b), lesser(a, b)), c);
}

template <class T>
T lowProduct(T a, T b) {
    return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}

template <class T>
T highProduct(T a, T b) {
    return static_cast<T>(Doubled<T>{a} * b >> bitsIn<T>);
}

template <class T>
auto wideProduct(T a, T b) {
    if constexpr (sizeof(T) == 4) {
        return Halves{static_cast<uint32_t>(lowProduct(a, b)), static_cast<uint32_t>(highProduct(a, b))};
    } else {
        return Doubled<T>{a} * b;
    }
}

template <class T, auto Product, class Sum = decltype(Product(T{}, T{}))>
Sum multiplyAdd(T a, T b, Sum c) {
    return add(Product(a, b), c);
}

int32_t saturated(int64_t value) { return static_cast<int32_t>(clampedTo(value, 32, true)); }
int32_t addSaturated(int32_t a, int32_t b) { return saturated(int64_t{a} + b); }
int32_t subtractSaturated(int32_t a, int32_t b) { return saturated(int64_t{a} - b); }

template <auto Product>
int32_t multiplyAddSaturated(int32_t a, int32_t b, int32_t c) {
    return addSaturated(Product(a, b), c);
}

template <class T, uint32_t Shift>
T product24(T a, T b) {
    return static_cast<T>(extended(a, 24, std::is_signed_v<T>) * extended(b, 24, std::is_signed_v<T>) >> Shift);
}

// Nothing traps on a GPU: dividing by zero gives all ones.
template <class T>
T quotient(T a, T b) {
    if constexpr (sizeof(T) == 4) {
        // CPUs have no SIMD integer division, but a double holds the quotient closely enough to truncate.
        const double divisor = b == 0 ? 1 : b;
        const double whole = __builtin_trunc(a / divisor);
        const auto wrapped = static_cast<int32_t>(whole >= 0x1p31 ? whole - 0x1p32 : whole);
        return static_cast<T>(wrapped | truth(b == 0));
    } else {
        if (b == 0) return static_cast<T>(-1);
        return std::is_signed_v<T> && b == static_cast<T>(-1) ? negate(a) : static_cast<T>(a / b);
    }
}

template <class T>
T remainder(T a, T b) {
    return static_cast<T>(subtract(a, lowProduct(quotient(a, b), b)) | (b == 0 ? static_cast<T>(-1) : 0));
}

// The operations that chain through the condition code. A subtraction adds the complement, as the hardware does.
constexpr uint32_t subtracts = Mode::own(0);
constexpr uint32_t takesHigh = Mode::own(1);
constexpr uint32_t signedFactors = Mode::own(2);

template <class T>
std::pair<T, uint32_t> addInOut(Mode mode, T a, T b, uint32_t carry) {
    const Uint128 sum = Uint128{a} + (mode.has(subtracts) ? ~b : b) + (carry & 1);
    return {static_cast<T>(sum), static_cast<uint32_t>(sum >> bitsIn<T>)};
}

template <class T>
std::pair<T, uint32_t> addOut(Mode mode, T a, T b) {
    return addInOut(mode, a, b, mode.has(subtracts) ? 1 : 0);
}

template <class T>
T addIn(Mode mode, T a, T b, uint32_t carry) {
    return addInOut(mode, a, b, carry).first;
}

template <class T>
std::pair<T, uint32_t> multiplyAddInOut(Mode mode, T a, T b, T c, uint32_t carry) {
    T product = lowProduct(a, b);
    if (mode.has(takesHigh))
        product = mode.has(signedFactors) ? highProduct<std::make_signed_t<T>>(a, b) : highProduct(a, b);
    return addInOut(mode, product, c, carry);
}

template <class T>
std::pair<T, uint32_t> multiplyAddOut(Mode mode, T a, T b, T c) {
    return multiplyAddInOut(mode, a, b, c, 0);
}

template <class T>
T multiplyAddIn(Mode mode, T a, T b, T c, uint32_t carry) {
    return multiplyAddInOut(mode, a, b, c, carry).first;
}

template <class T>
Form selectChained(Decoder& decoder) {
    const auto [reads, writes] = decoder.carry;
    if (decoder.is("mad") || decoder.is("madc")) {
        if (!decoder.take("lo") && !decoder.takeFlag("hi", takesHigh)) return {};
        if (!writes) return byLane<multiplyAddIn<T>>;
        return reads ? byLane<multiplyAddInOut<T>> : byLane<multiplyAddOut<T>>;
    }
    if (decoder.is("sub") || decoder.is("subc")) {
        decoder.mode.bits |= subtracts;
    } else if (!decoder.is("add") && !decoder.is("addc")) {
        return {};
    }
    if (!writes) return byLane<addIn<T>>;
    return reads ? byLane<addInOut<T>> : byLane<addOut<T>>;
}

Form selectSaturating(Decoder& decoder) {
    if (decoder.is("add")) return byLane<addSaturated>;
    if (decoder.is("sub")) return byLane<subtractSaturated>;
    if (!decoder.take("hi")) return {};
    if (decoder.is("mad")) return byLane<multiplyAddSaturated<highProduct<int32_t>>>;
    return decoder.is("mad24") ? byLane<multiplyAddSaturated<product24<int32_t, 16>>> : Form{};
}

template <class T>
Form selectProduct24(Decoder& decoder) {
    const bool adds = decoder.is("mad24");
    if (decoder.take("lo")) return adds ? byLane<multiplyAdd<T, product24<T, 0>>> : byLane<product24<T, 0>>;
    if (decoder.take("hi")) return adds ? byLane<multiplyAdd<T, product24<T, 16>>> : byLane<product24<T, 16>>;
    return {};
}

Form selectProduct(Decoder& decoder, Type type) {
    const bool adds = decoder.is("mad");
    decoder.cost(Unit::integer, ptx::bytesOf(type) == 8 ? 4 : 1);
    if (decoder.take("lo")) {
        if (!adds)
            return byWidth(type, simd<lowProduct<uint16_t>>, simd<lowProduct<uint32_t>>, simd<lowProduct<uint64_t>>);
        return byWidth(type, byLane<multiplyAdd<uint16_t, lowProduct<uint16_t>>>,
                       simd<multiplyAdd<uint32_t, lowProduct<uint32_t>>>,
                       simd<multiplyAdd<uint64_t, lowProduct<uint64_t>>>);
    }
    if (decoder.take("hi")) {
        return byIntegerType(type, [=]<class T>(T) {
            return adds ? byLane<multiplyAdd<T, highProduct<T>>> : simdIfWord<T, highProduct<T>>();
        });
    }
    if (!decoder.take("wide")) return {};
    return byIntegerType(type, [=]<class T>(T) {
        if constexpr (sizeof(T) == 8) {
            return Form{};
        } else {
            return adds ? simdIfWord<T, multiplyAdd<T, wideProduct<T>>>() : simd<wideProduct<T>>;
        }
    });
}

Form selectDivision(Decoder& decoder, Type type) {
    // There is no divider: ptxas multiplies by a constant's reciprocal, or else emits a long sequence.
    const auto& operands = decoder.statement().operands;
    const bool byConstant = operands.size() == 3 && operands[2].kind == ptx::Operand::Kind::integer;
    decoder.cost(Unit::integer, (byConstant ? 4 : 20) * (ptx::bytesOf(type) == 8 ? 3 : 1));
    if (decoder.is("div")) return byIntegerType(type, []<class T>(T) { return simdIfWord<T, quotient<T>>(); });
    return byIntegerType(type, []<class T>(T) { return simdIfWord<T, remainder<T>>(); });
}

}  // namespace

Form selectInteger(Decoder& decoder) {
    const Type type = decoder.takeType();
    if (!isInteger(type)) return {};
    decoder.cost(Unit::integer, ptx::bytesOf(type) == 8 ? 2 : 1);

    decoder.carry = {decoder.is("addc") || decoder.is("subc") || decoder.is("madc"), decoder.take("cc")};
    if (decoder.carry.reads || decoder.carry.writes) {
        if (ptx::isSigned(type)) decoder.mode.bits |= signedFactors;
        if (ptx::bytesOf(type) == 8) return selectChained<uint64_t>(decoder);
        return ptx::bytesOf(type) == 4 ? selectChained<uint32_t>(decoder) : Form{};
    }
    if (type == Type::s32 && decoder.take("sat")) return selectSaturating(decoder);

    if (decoder.is("add")) return byWidth(type, simd<add<uint16_t>>, simd<add<uint32_t>>, simd<add<Halves>>);
    if (decoder.is("sub"))
        return byWidth(type, simd<subtract<uint16_t>>, simd<subtract<uint32_t>>, simd<subtract<Halves>>);
    if (decoder.is("mul") || decoder.is("mad")) return selectProduct(decoder, type);
    if (decoder.is("div") || decoder.is("rem")) return selectDivision(decoder, type);
    if (decoder.is("min")) return byIntegerType(type, []<class T>(T) { return simdIfWord<T, lesser<T>>(); });
    if (decoder.is("max")) return byIntegerType(type, []<class T>(T) { return simdIfWord<T, greater<T>>(); });
    if (decoder.is("sad")) return byIntegerType(type, []<class T>(T) { return byLane<addDistance<T>>; });
    if (decoder.is("mul24") || decoder.is("mad24")) {
        if (type == Type::s32) return selectProduct24<int32_t>(decoder);
        return type == Type::u32 ? selectProduct24<uint32_t>(decoder) : Form{};
    }
    if (!ptx::isSigned(type)) return {};
    if (decoder.is("neg")) return byWidth(type, byLane<negate<int16_t>>, simd<negate<int32_t>>, simd<negate<Halves>>);
    if (decoder.is("abs"))
        return byWidth(type, byLane<absolute<int16_t>>, simd<absolute<int32_t>>, byLane<absolute<int64_t>>);
    return {};
}

}  // namespace cudalab::isa
