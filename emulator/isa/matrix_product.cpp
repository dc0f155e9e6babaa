// The forms of mma and wmma.mma, and their products of integers and of doubles.
#include "isa/matrix_product.hpp"

#include "isa/floats.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

template <uint32_t Width>
auto linesOf(const Product& product, const Product::Operand& operand) {
    constexpr size_t perLane = 32 / Width;
    std::array<std::array<int16_t, 256 / Width>, 32> lines;
    const int32_t sign = operand.isSigned ? 1 << (Width - 1) : 0;
    for (uint32_t tile = 0; tile < operand.fragment.tiles(); ++tile) {
        const auto [line, along] = operand.fragment.origin(tile);
        const Row& words = product.row(operand, tile);
        for (size_t lane = 0; lane < laneCount; ++lane) {
            for (size_t index = 0; index < perLane; ++index) {
                const auto field = static_cast<int32_t>(words[lane] >> Width * index & ((1U << Width) - 1));
                lines[line + lane / 4][along + lane % 4 * perLane + index] =
                    static_cast<int16_t>((field ^ sign) - sign);
            }
        }
    }
    return lines;
}

template <uint32_t Width>
void multiplyIntegers(Lanes& lanes, const Instruction& instruction) {
    const Product product(lanes, instruction);
    const auto a = linesOf<Width>(product, product.left);
    const auto b = linesOf<Width>(product, product.right);
    const bool differences = Width == 1 && product.mode.has(countsDifferences);
    std::array<Row, 8> out;
    for (uint32_t index = 0; index < instruction.outputs; ++index) {
        const auto [row, column] = product.addend.fragment.origin(index / 2);
        for (uint32_t lane = 0; lane < laneCount; ++lane) {
            const auto& left = a[row + lane / 4];
            const auto& right = b[column + lane % 4 * 2 + index % 2];
            int32_t sum = 0;
            for (size_t k = 0; k < product.shape.k; ++k) sum += differences ? left[k] ^ right[k] : left[k] * right[k];
            const int64_t total = int64_t{sum} + static_cast<int32_t>(product.row(product.addend, index)[lane]);
            out[index][lane] =
                static_cast<uint32_t>(product.mode.has(Mode::finite) ? clampedTo(total, 32, true) : total);
        }
    }
    writeOutputs(lanes, instruction, out.data());
}

void multiplyDoubles(Lanes& lanes, const Instruction& instruction) {
    const Product product(lanes, instruction);
    const auto valueOf = [&](const Product::Operand& operand, uint32_t index, uint32_t lane) {
        return load<double>(product.row(operand, 2 * index), product.row(operand, 2 * index + 1), lane);
    };
    std::array<Row, 4> out;
    for (uint32_t element = 0; element < 64; ++element) {
        double sum = valueOf(product.addend, element % 2, element / 2);
        for (uint32_t k = 0; k < 4; ++k)
            sum = fuseDoubles(product.mode, valueOf(product.left, 0, element / 8 * 4 + k),
                              valueOf(product.right, 0, element % 8 * 4 + k), sum);
        Results<double>::put(&out[size_t{element % 2} * 2], element / 2, sum);
    }
    writeOutputs(lanes, instruction, out.data());
}

Handler handlerFor(Decoder& decoder, Element factor) {
    if (factor == Element::f64) {
        decoder.takeRounding();
        return multiplyDoubles;
    }
    if (factor == Element::b1) {
        const bool combines = decoder.take("and") || decoder.takeFlag("xor", countsDifferences);
        return combines && decoder.take("popc") ? multiplyIntegers<1> : nullptr;
    }
    if (bitsOf(factor) > 8) return multiplyFloats;
    decoder.takeFlag("satfinite", Mode::finite);
    return bitsOf(factor) == 8 ? multiplyIntegers<8> : multiplyIntegers<4>;
}

}  // namespace

Form selectMatrixProduct(Decoder& decoder) {
    const bool wmma = decoder.is("wmma") && decoder.take("mma");
    if (!(wmma || decoder.is("mma")) || !decoder.take("sync") || !decoder.take("aligned")) return {};
    // The layout was dealt with when the fragments were loaded.
    const auto layoutA = decoder.takeOneOf({"row", "col"});
    const auto layoutB = decoder.takeOneOf({"row", "col"});
    const auto shapeIndex = takeShape(decoder);
    if (!shapeIndex || !layoutB || (!wmma && (layoutA != 0 || layoutB != 1))) return {};

    std::vector<Element> elements;
    while (const auto element = takeElement(decoder)) elements.push_back(*element);
    if (wmma && elements.size() == 2) elements.insert(elements.begin() + 1, 2, Element::f16);
    if (elements.size() != 4) return {};
    const Shape shape = shapeAt(*shapeIndex);
    const auto [d, a, b, c] = std::array{elements[0], elements[1], elements[2], elements[3]};
    const bool alike = a == b || (bitsOf(a) == bitsOf(b) && bitsOf(a) <= 8);
    if (!alike || !multiplies(wmma, shape, a) || !accumulatesIn(a, c) || !accumulatesIn(a, d)) return {};

    std::vector<Type> inputs(writtenRegisters(wmma, shape, Role::a, a) + writtenRegisters(wmma, shape, Role::b, b),
                             registerType(a));
    inputs.insert(inputs.end(), writtenRegisters(wmma, shape, Role::accumulator, c), registerType(c));
    decoder.retype(std::vector(writtenRegisters(wmma, shape, Role::accumulator, d), registerType(d)), inputs);
    decoder.meeting = Meeting::wholeWarp;
    // One slot is an m16n8k16 of halves.
    decoder.cost(Unit::tensor, (shape.m * shape.n * shape.k * bitsOf(a) + 32767) / 32768);
    decoder.mode.bits |= Mode::choosing(*shapeIndex | static_cast<uint32_t>(a) << 4) | (wmma ? isWmma : 0) |
                         (c == Element::f16 ? halfC : 0) | (d == Element::f16 ? halfD : 0) |
                         (b == Element::s8 || b == Element::s4 ? signedB : 0);
    return {handlerFor(decoder, a)};
}

}  // namespace cudalab::isa
