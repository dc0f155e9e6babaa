// Instructions on the bytes or halves of a word: dot products and the video instructions, without selectors.
#include "isa/comparison.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

constexpr uint32_t signedA = Mode::own(0);
constexpr uint32_t signedB = Mode::own(1);
constexpr uint32_t signedResult = Mode::own(2);
constexpr uint32_t accumulates = Mode::own(3);
constexpr uint32_t wraps = Mode::own(4);

// The choice is an operation in its low four bits, and above them a relation or a second operation.
enum Video : uint32_t { sum, least, most, difference, distance, average, shiftLeft, shiftRight, test };
constexpr std::array<std::string_view, 9> mnemonics{"vadd",  "vmin", "vmax", "vsub", "vabsdiff",
                                                    "vavrg", "vshl", "vshr", "vset"};

int64_t part(uint32_t word, uint32_t index, uint32_t width, bool isSigned) {
    return static_cast<int64_t>(extended(word >> index * width, width, isSigned));
}

template <uint32_t Terms, uint32_t FirstByte>
uint32_t dotProduct(Mode mode, uint32_t a, uint32_t b, uint32_t c) {
    // Flipping the sign bit and subtracting it extends a field with no branch.
    const auto field = [](uint32_t word, uint32_t index, uint32_t width, bool isSigned) {
        const uint32_t sign = static_cast<uint32_t>(isSigned) << (width - 1);
        return ((word >> index * width & ((1U << width) - 1)) ^ sign) - sign;
    };
    for (uint32_t term = 0; term < Terms; ++term)
        c += field(a, term, 32 / Terms, mode.has(signedA)) * field(b, FirstByte + term, 8, mode.has(signedB));
    return c;
}

int64_t combine(Mode mode, uint32_t operation, int64_t a, int64_t b) {
    const int64_t count = mode.has(wraps) || b < 32 ? b & 31 : 32;
    switch (operation) {
        case sum:
            return a + b;
        case least:
            return a < b ? a : b;
        case most:
            return a > b ? a : b;
        case difference:
            return a - b;
        case distance:
            return a > b ? a - b : b - a;
        case average:
            return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
        case shiftLeft:
            return static_cast<int64_t>(extended(static_cast<uint64_t>(a) << count, 34, true));
        case shiftRight:
            return a >> count;
        default:
            return holds(mode.choice() >> 4, a, b) & 1;
    }
}

int64_t combineParts(Mode mode, uint32_t a, uint32_t b, uint32_t index, uint32_t width) {
    const int64_t value = combine(mode, mode.choice() & 15, part(a, index, width, mode.has(signedA)),
                                  part(b, index, width, mode.has(signedB)));
    return mode.has(Mode::saturate) ? static_cast<int64_t>(clampedTo(value, width, mode.has(signedResult))) : value;
}

uint32_t onWord(Mode mode, uint32_t a, uint32_t b) { return combineParts(mode, a, b, 0, 32); }

uint32_t onWordTwice(Mode mode, uint32_t a, uint32_t b, uint32_t c) {
    return combine(mode, mode.choice() >> 4, combineParts(mode, a, b, 0, 32), part(c, 0, 32, mode.has(signedResult)));
}

template <uint32_t Width>
uint32_t onParts(Mode mode, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t packed = 0;
    for (uint32_t index = 0; index < 32 / Width; ++index) {
        const auto value = static_cast<uint32_t>(combineParts(mode, a, b, index, Width));
        c += value;
        packed |= (value & ((1U << Width) - 1)) << index * Width;
    }
    return mode.has(accumulates) ? c : packed;
}

bool takeSign(Decoder& decoder, uint32_t flag) {
    const Type type = decoder.takeType();
    if (type == Type::s32) decoder.mode.bits |= flag;
    return type == Type::s32 || type == Type::u32;
}

Form selectOnWord(Decoder& decoder, uint32_t operation) {
    if (operation == average || operation == test) return {};
    const bool shifts = operation == shiftLeft || operation == shiftRight;
    if (shifts && (decoder.mode.has(signedB) || !(decoder.take("clamp") || decoder.takeFlag("wrap", wraps)))) return {};
    const auto second = decoder.takeOneOf({"add", "min", "max"});
    // Where these overflow, GPUs differ from what PTX says.
    if ((operation == sum || operation == difference) && second.value_or(sum) != sum) return {};
    if (operation == sum && decoder.mode.has(Mode::saturate) && !decoder.mode.has(signedResult)) return {};
    if (!second) return byLane<onWord>;
    decoder.mode.bits |= Mode::choosing(*second << 4);
    return byLane<onWordTwice>;
}

Form selectOnParts(Decoder& decoder, uint32_t operation, bool bytes) {
    if (operation == shiftLeft || operation == shiftRight) return {};
    if (operation == test) {
        const auto relation = takeRelation(decoder, Type::s32);
        if (!relation) return {};
        decoder.mode.bits |= Mode::choosing(*relation << 4);
    }
    if (!decoder.mode.has(Mode::saturate)) decoder.takeFlag("add", accumulates);
    return bytes ? byLane<onParts<8>> : byLane<onParts<16>>;
}

}  // namespace

Form selectVideo(Decoder& decoder) {
    if (decoder.is("dp4a") || decoder.is("dp2a")) {
        if (!takeSign(decoder, signedA) || !takeSign(decoder, signedB)) return {};
        if (decoder.is("dp4a")) return simd<dotProduct<4, 0>>;
        if (decoder.take("lo")) return byLane<dotProduct<2, 0>>;
        return decoder.take("hi") ? byLane<dotProduct<2, 2>> : Form{};
    }
    const std::string_view written = decoder.statement().mnemonic;
    const bool inParts = written.ends_with('2') || written.ends_with('4');
    for (uint32_t operation = 0; operation < mnemonics.size(); ++operation) {
        if (written.substr(0, written.size() - (inParts ? 1 : 0)) != mnemonics[operation]) continue;
        if (operation != test && !takeSign(decoder, signedResult)) return {};
        if (!takeSign(decoder, signedA) || !takeSign(decoder, signedB)) return {};
        if (operation != test) decoder.takeFlag("sat", Mode::saturate);
        decoder.mode.bits |= Mode::choosing(operation);
        return inParts ? selectOnParts(decoder, operation, written.ends_with('4')) : selectOnWord(decoder, operation);
    }
    return {};
}

}  // namespace cudalab::isa
