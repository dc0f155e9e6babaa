// What atom and red leave in memory. Bits above the type's width are ignored, and zero in the result.
#include "isa/floats.hpp"

namespace cudalab::isa {
namespace {

template <class T, T (*Update)(T, T)>
uint64_t on(uint64_t old, uint64_t operand, uint64_t /*compare*/) {
    using Bits = BitsOf<T>;
    return std::bit_cast<Bits>(
        Update(std::bit_cast<T>(static_cast<Bits>(old)), std::bit_cast<T>(static_cast<Bits>(operand))));
}

template <class T>
uint64_t swapIfEqual(uint64_t old, uint64_t operand, uint64_t compare) {
    return static_cast<T>(static_cast<T>(old) == static_cast<T>(compare) ? operand : old);
}

// clang-format off
template <class T> T sum(T old, T operand) { return old + operand; }
template <class T> T least(T old, T operand) { return operand < old ? operand : old; }
template <class T> T most(T old, T operand) { return operand > old ? operand : old; }
template <class T> T both(T old, T operand) { return old & operand; }
template <class T> T either(T old, T operand) { return old | operand; }
template <class T> T differing(T old, T operand) { return old ^ operand; }
template <class T> T exchanged(T /*old*/, T operand) { return operand; }
// clang-format on

uint32_t incremented(uint32_t old, uint32_t limit) { return old >= limit ? 0 : old + 1; }
uint32_t decremented(uint32_t old, uint32_t limit) { return old == 0 || old > limit ? limit : old - 1; }

// A sum of two floats is exact where it is subnormal, so flushing can follow the rounding.
template <uint32_t Flags>
float singleSum(float old, float operand) {
    return flushed({Flags}, addSingles({}, flushed({Flags}, old), flushed({Flags}, operand)));
}

double sharedDoubleSum(double old, double operand) { return addDoubles({}, operand, old); }

// The adder in global memory passes a NaN on untouched.
double globalDoubleSum(double old, double operand) {
    return std::isnan(old + operand) ? firstNaN(operand, old) : old + operand;
}

template <Type Half>
uint32_t halfSum(uint32_t old, uint32_t operand) {
    return addHalves({Mode::from(Half)}, old, operand);
}

template <class T>
AtomicUpdate selectOnBits(Decoder& decoder) {
    if (decoder.take("and")) return on<T, both>;
    if (decoder.take("or")) return on<T, either>;
    if (decoder.take("xor")) return on<T, differing>;
    if (decoder.take("exch")) return on<T, exchanged>;
    return decoder.take("cas") ? swapIfEqual<T> : nullptr;
}

template <class T>
AtomicUpdate selectOnInteger(Decoder& decoder) {
    if (decoder.take("add")) return on<std::make_unsigned_t<T>, sum>;
    if (decoder.take("min")) return on<T, least>;
    return decoder.take("max") ? on<T, most> : nullptr;
}

AtomicUpdate selectOnFloat(Type type, bool shared) {
    if (type == Type::f32) return shared ? on<float, singleSum<0>> : on<float, singleSum<Mode::ftz>>;
    if (type == Type::f64) return shared ? on<double, sharedDoubleSum> : on<double, globalDoubleSum>;
    if (type == Type::f16) return on<uint32_t, halfSum<Type::f16>>;
    return type == Type::f16x2 ? on<uint32_t, halfSum<Type::f16x2>> : nullptr;
}

}  // namespace

// The space, the scope and the ordering are the engine's to read.
AtomicUpdate selectAtomic(const ptx::Statement& statement, bool shared) {
    Decoder decoder(statement);
    if (decoder.takeOneOf({"v2", "v4", "v8"})) return nullptr;
    const Type type = decoder.takeType();
    switch (type) {
        case Type::b16:
            return decoder.take("cas") ? swapIfEqual<uint16_t> : nullptr;
        case Type::b32:
            return selectOnBits<uint32_t>(decoder);
        case Type::b64:
            return selectOnBits<uint64_t>(decoder);
        case Type::u32:
            if (decoder.take("inc")) return on<uint32_t, incremented>;
            return decoder.take("dec") ? on<uint32_t, decremented> : selectOnInteger<uint32_t>(decoder);
        case Type::s32:
            return selectOnInteger<int32_t>(decoder);
        case Type::u64:
            return selectOnInteger<uint64_t>(decoder);
        case Type::s64:
            return selectOnInteger<int64_t>(decoder);
        default:
            return decoder.take("add") ? selectOnFloat(type, shared) : nullptr;
    }
}

}  // namespace cudalab::isa
