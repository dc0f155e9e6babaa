// Comparison and selection.
#include "isa/comparison.hpp"

#include "isa/floats.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

template <class T>
Predicate compare(Mode mode, T a, T b) {
    return Predicate{holds(mode.choice(), a, b)};
}

template <class T>
Predicate compareHalves(Mode mode, Halves a, Halves b) {
    const uint32_t tied = truth(a.high == b.high);
    return Predicate{(tied & holds(mode.choice(), a.low, b.low)) | (~tied & holds<T>(mode.choice(), a.high, b.high))};
}

template <class T, uint32_t... Relation>
Form comparisonOf(Mode mode, std::integer_sequence<uint32_t, Relation...> /*common*/) {
    Form form = simd<compare<T>>;
    ((form.run = mode.choice() == Relation + 1 ? simd<compare<T>, Mode::choosing(Relation + 1)>.run : form.run), ...);
    return form;
}

Form plainComparison(Mode mode, Type type) {
    constexpr std::make_integer_sequence<uint32_t, 6> ordered;
    if (type == Type::f32) return simd<compare<float>>;
    if (type == Type::f64) return simd<compare<double>>;
    if (ptx::isSigned(type))
        return byWidth(type, simd<compare<int16_t>>, comparisonOf<int32_t>(mode, ordered),
                       simd<compareHalves<int32_t>>);
    return byWidth(type, simd<compare<uint16_t>>, comparisonOf<uint32_t>(mode, ordered), simd<compareHalves<uint32_t>>);
}

bool compareBits(Mode mode, uint64_t a, uint64_t b) {
    const Type type = mode.source();
    const uint32_t relation = mode.choice() & 15;
    if (ptx::isFloat(type)) return holds(relation, decode(mode, type, a), decode(mode, type, b)) != 0;
    const uint32_t width = 8 * ptx::bytesOf(type);
    return holds(relation, extended(a, width, ptx::isSigned(type)), extended(b, width, ptx::isSigned(type))) != 0;
}

uint32_t trueValue(Type type) {
    if (type == Type::f32) return std::bit_cast<uint32_t>(1.0F);
    if (isHalf(type)) return encodeHalf(type, {}, 1.0F);
    return type == Type::u16 ? 0xffff : ~0U;
}

// Every other form of setp and set. Above the relation, the choice has a truth table for the predicate operand.
void compareAndCombine(Lanes& lanes, const Instruction& instruction) {
    const Mode mode{instruction.mode};
    const uint32_t rows = ptx::bytesOf(mode.source()) == 8 ? 2 : 1;
    const RowRef* in = instruction.rows + instruction.outputs;
    const uint32_t yes = trueValue(mode.result());
    const bool packed = isPacked(mode.source());
    std::array<Row, 2> out{};
    forEachLane(lanes.active(), [&](uint32_t lane) {
        const auto a = load<uint64_t>(lanes.read(in[0]), lanes.read(in[rows - 1]), lane);
        const auto b = load<uint64_t>(lanes.read(in[rows]), lanes.read(in[2 * rows - 1]), lane);
        const uint32_t other = instruction.inputs > 2 * rows ? lanes.read(in[2 * size_t{rows}])[lane] & 1 : 1;
        const auto combined = [&](bool outcome) {
            return hasLane(mode.choice() >> 4, (outcome ? 2 : 0) + other) ? yes : 0;
        };
        const bool first = compareBits(mode, a, b);
        out[0][lane] = combined(first);
        out[1][lane] = combined(packed ? compareBits(mode, a >> 16, b >> 16) : !first);
        if (packed && mode.result() != Type::pred) out[0][lane] = (out[0][lane] & 0xffff) | out[1][lane] << 16;
    });
    writeOutputs(lanes, instruction, out.data());
}

template <class T>
T choose(T a, T b, Predicate first) {
    if constexpr (std::is_same_v<T, Halves>) {
        return {choose(a.low, b.low, first), choose(a.high, b.high, first)};
    } else {
        return static_cast<T>((a & first) | (b & ~first));
    }
}

template <class T>
T chooseBySign(Mode mode, T a, T b, uint32_t c) {
    return (mode.source() == Type::f32 ? decode(mode, Type::f32, c) >= 0 : static_cast<int32_t>(c) >= 0) ? a : b;
}

template <class T>
Predicate classify(Mode mode, T a) {
    const bool tiny = a != 0 && std::abs(a) < std::numeric_limits<T>::min();
    const std::array tests{std::isfinite(a),          std::isinf(a), !std::isnan(a), std::isnan(a),
                           std::isfinite(a) && !tiny, tiny};
    return Predicate{truth(tests[mode.choice()])};
}

bool isScalar(Type type) {
    return type == Type::f32 || type == Type::f64 || ((isInteger(type) || isBits(type)) && ptx::bytesOf(type) > 1);
}

bool canSet(Type result, Type source) {
    if (isPacked(source)) return result == source || result == Type::u32 || result == Type::s32;
    if (isHalf(source)) return result == source || (isInteger(result) && isScalar(result) && ptx::bytesOf(result) < 8);
    return result == Type::u32 || result == Type::s32 || result == Type::f32 || result == Type::f16;
}

Form selectSet(Decoder& decoder) {
    const Type result = decoder.is("setp") ? Type::pred : decoder.takeType();
    const Type source = decoder.takeType();
    if (!(isScalar(source) || isHalf(source)) || (decoder.is("set") && !canSet(result, source))) return {};
    const auto relation = takeRelation(decoder, source);
    if (!relation) return {};
    decoder.cost(source == Type::f64 ? Unit::fp64 : Unit::integer);
    if (source == Type::f32 || (isHalf(source) && !isBfloat(source))) decoder.takeFlag("ftz", Mode::ftz);
    const auto logic = decoder.takeOneOf({"and", "or", "xor"});
    const size_t outputs = result == Type::pred && decoder.scalarsIn(0) == 2 ? 2 : 1;
    const std::array outputTypes{result, result};
    const std::array inputTypes{source, source, Type::pred};
    decoder.retype({outputTypes.data(), outputs}, {inputTypes.data(), logic ? 3U : 2U});

    const bool plain = result == Type::pred && outputs == 1 && !logic && !isHalf(source) && decoder.mode.bits == 0;
    decoder.mode.bits |= Mode::choosing(*relation);
    if (plain) return plainComparison(decoder.mode, source);
    constexpr std::array<uint32_t, 3> truthTables{0b1000, 0b1110, 0b0110};
    decoder.mode.bits |= Mode::choosing(truthTables[logic.value_or(0)] << 4) | Mode::from(source) | Mode::to(result);
    return {compareAndCombine};
}

}  // namespace

std::optional<uint32_t> takeRelation(Decoder& decoder, Type type) {
    // In these lists, a relation's place is its set of outcomes less one.
    auto place =
        decoder.takeOneOf({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
    if (!place && isUnsigned(type)) place = decoder.takeOneOf({"lo", "eq", "ls", "hi", "ne", "hs"});
    if (!place) return std::nullopt;
    const uint32_t relation = *place + 1;
    if (isBits(type) && relation != whenEqual && relation != (whenLess | whenGreater)) return std::nullopt;
    if (!ptx::isFloat(type) && relation > (whenEqual | whenGreater)) return std::nullopt;
    return relation;
}

Form selectComparison(Decoder& decoder) {
    if (decoder.is("setp") || decoder.is("set")) return selectSet(decoder);
    const Type type = decoder.takeType();
    if (!isScalar(type)) return {};
    if (decoder.is("selp")) {
        decoder.retype(std::array{type}, std::array{type, type, Type::pred});
        decoder.cost(Unit::integer, ptx::bytesOf(type) == 8 ? 2 : 1);
        const Form narrow = type == Type::s16 ? simd<choose<int16_t>> : simd<choose<uint16_t>>;
        return byWidth(type, narrow, simd<choose<uint32_t>>, simd<choose<Halves>>);
    }
    if (decoder.is("slct")) {
        const Type sign = decoder.takeType();
        if (sign != Type::s32 && sign != Type::f32) return {};
        if (sign == Type::f32) decoder.takeFlag("ftz", Mode::ftz);
        decoder.mode.bits |= Mode::from(sign);
        decoder.retype(std::array{type == Type::s16 ? Type::u16 : type}, std::array{type, type, sign});
        return byWidth(type, byLane<chooseBySign<uint16_t>>, byLane<chooseBySign<uint32_t>>,
                       byLane<chooseBySign<uint64_t>>);
    }
    const auto test = decoder.takeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    if (!decoder.is("testp") || !test || !ptx::isFloat(type)) return {};
    decoder.mode.bits |= Mode::choosing(*test);
    return type == Type::f32 ? byLane<classify<float>> : byLane<classify<double>>;
}

}  // namespace cudalab::isa
