// mma and wmma.mma: D = A B + C.
#include "isa/floats.hpp"
#include "isa/fragment.hpp"
#include "isa/lanewise.hpp"

namespace cudalab::isa {
namespace {

// The choice is the shape, and above it the type of A.
constexpr uint32_t isWmma = Mode::own(0);
constexpr uint32_t halfC = Mode::own(1);
constexpr uint32_t halfD = Mode::own(2);
constexpr uint32_t signedB = Mode::own(3);
constexpr uint32_t countsDifferences = Mode::own(4);

template <class T, size_t Columns>
using Matrix = std::array<std::array<T, Columns>, 32>;

// The operands of one instruction. Where the hardware transposes the product, so does this: `left` is then B.
struct Product {
    struct Operand {
        Fragment fragment;
        Element element;
        bool isSigned;
        const RowRef* rows;
    };

    Product(const Lanes& warp, const Instruction& instruction)
        : lanes(warp), mode{instruction.mode}, shape(shapeAt(mode.choice() & 15)), factor(Element(mode.choice() >> 4)) {
        const RowRef* next = instruction.rows + instruction.outputs;
        const auto take = [&](Role role, Element element, bool isSigned) {
            const Operand operand{{shape, role, element}, element, isSigned, next};
            next +=
                size_t{writtenRegisters(mode.has(isWmma), shape, role, element)} * (element == Element::f64 ? 2 : 1);
            return operand;
        };
        left = take(Role::a, factor, factor == Element::s8 || factor == Element::s4);
        right = take(Role::b, factor, mode.has(signedB));
        addend = take(Role::accumulator, mode.has(halfC) ? Element::f16 : Element::f32, true);
        if (!shape.transposed()) return;
        std::swap(left, right);
        std::swap(shape.m, shape.n);
    }

    [[nodiscard]] const Row& row(const Operand& operand, uint32_t index) const {
        return lanes.read(operand.rows[index]);
    }

    const Lanes& lanes;
    Mode mode;
    Shape shape;
    Element factor;
    Operand left;
    Operand right;
    Operand addend;
};

// Fills matrix[line][along], or its transpose, from valueAt(tile, lane, index).
template <uint32_t PerLane, bool Transposed, class T, size_t Columns, class ValueAt>
[[gnu::flatten]] void unpack(const Fragment& fragment, Matrix<T, Columns>& matrix, ValueAt valueAt) {
    constexpr uint32_t length = 4 * PerLane;
    for (uint32_t tile = 0; tile < fragment.tiles(); ++tile) {
        std::array<T, size_t{8} * length> values;
        for (uint32_t lane = 0; lane < laneCount; ++lane)
            for (uint32_t index = 0; index < PerLane; ++index)
                values[lane * PerLane + index] = valueAt(tile, lane, index);
        const auto [firstLine, first] = fragment.origin(tile);
        for (size_t line = 0; line < 8; ++line)
            for (size_t at = 0; at < length; ++at)
                (Transposed ? matrix[first + at][firstLine + line] : matrix[firstLine + line][first + at]) =
                    values[line * length + at];
    }
}

template <bool Transposed, size_t Columns>
void unpackFloats(const Product& product, const Product::Operand& operand, Matrix<float, Columns>& matrix) {
    const auto halves = [&](auto type) {
        unpack<2, Transposed>(operand.fragment, matrix, [&](uint32_t tile, uint32_t lane, uint32_t index) {
            return decodeHalf(type, {}, product.row(operand, tile)[lane] >> 16 * index);
        });
    };
    if (operand.element == Element::f16) return halves(std::integral_constant<Type, Type::f16>{});
    if (operand.element == Element::bf16) return halves(std::integral_constant<Type, Type::bf16>{});
    if (operand.element == Element::tf32) {
        unpack<1, Transposed>(operand.fragment, matrix, [&](uint32_t tile, uint32_t lane, uint32_t) {
            return std::bit_cast<float>(product.row(operand, tile)[lane] & 0xffffe000);
        });
    } else if constexpr (!Transposed) {
        unpack<2, false>(operand.fragment, matrix, [&](uint32_t tile, uint32_t lane, uint32_t index) {
            return std::bit_cast<float>(product.row(operand, 2 * tile + index)[lane]);
        });
    }
}

// One line of a tile.
using Floats = float __attribute__((vector_size(32), aligned(4)));
using Integers = int32_t __attribute__((vector_size(32), aligned(4)));
using Doubles = double __attribute__((vector_size(64), aligned(8)));

constexpr int32_t ofZero = -1000;
constexpr int32_t ofInfinity = 10000;

int32_t exponentOf(float value, Element element) {
    const auto field = static_cast<int32_t>(std::bit_cast<uint32_t>(value) >> 23 & 0xff);
    const int32_t lowest = element == Element::f16 ? -14 : -126;
    const int32_t exponent = field - 127 > lowest ? field - 127 : lowest;
    const int32_t ofNumber = value == 0 ? ofZero : exponent;
    return field == 0xff ? ofInfinity : ofNumber;
}

struct Floating {
    template <bool Transposed>
    void read(const Product& product, const Product::Operand& operand, uint32_t rows, uint32_t columns) {
        unpackFloats<Transposed>(product, operand, values);
        for (size_t row = 0; row < rows; ++row)
            for (size_t first = 0; first < columns; first += 4)
                for (size_t at = first; at < first + 4; ++at)
                    exponents[row][at] = exponentOf(values[row][at], operand.element);
    }

    alignas(64) Matrix<float, 16> values;
    alignas(64) Matrix<int32_t, 16> exponents;
};

// A tensor core lines the exact products and the addend up with the largest of them, drops all but 25 bits after the
// point, and adds those. This is the H100's width; PTX leaves it open.
void sumLine(const Floating& a, const Floating& b, const Floating& c, size_t row, size_t column, size_t depth,
             double* sums) {
    constexpr int32_t kept = 25;
    const auto floatsAt = [=](const Floating& of, size_t line) {
        return reinterpret_cast<const Floats*>(&of.values[line][column]);
    };
    const auto exponentsAt = [=](const Floating& of, size_t line) {
        return reinterpret_cast<const Integers*>(&of.exponents[line][column]);
    };
    Integers top = *exponentsAt(c, row);
    top = top > kept - 126 ? top : kept - 126;
    for (size_t k = 0; k < depth; ++k) {
        const Integers exponent = *exponentsAt(b, k) + a.exponents[row][k];
        top = exponent > top ? exponent : top;
    }
    const Integers extreme = top > 125;
    top &= ~extreme;
    const auto scale = reinterpret_cast<Floats>((127 + kept - top) << 23);
    const auto unit = reinterpret_cast<Floats>((127 - kept + top) << 23);
    Integers total{};
    for (size_t k = 0; k < depth; ++k)
        total += __builtin_convertvector(*floatsAt(b, k) * a.values[row][k] * scale, Integers) & ~extreme;
    const Integers addend = __builtin_convertvector(*floatsAt(c, row) * scale, Integers);
    *reinterpret_cast<Doubles*>(sums) =
        (__builtin_convertvector(total, Doubles) + __builtin_convertvector(addend, Doubles)) *
        __builtin_convertvector(unit, Doubles);

    const auto words = std::bit_cast<std::array<uint64_t, 4>>(extreme);
    if ((words[0] | words[1] | words[2] | words[3]) == 0) return;
    for (size_t at = 0; at < 8; ++at) {
        if (extreme[at] == 0) continue;
        sums[at] = c.values[row][column + at];
        for (size_t k = 0; k < depth; ++k) sums[at] += double{a.values[row][k]} * b.values[k][column + at];
        if (std::abs(sums[at]) >= 0x1p128) sums[at] *= infinity;
    }
}

[[gnu::flatten]] void multiplyFloats(Lanes& lanes, const Instruction& instruction) {
    const Product product(lanes, instruction);
    const auto [m, n, k] = product.shape;
    Floating a;
    Floating b;
    Floating c;
    a.read<false>(product, product.left, m, k);
    b.read<true>(product, product.right, k, n);
    c.read<false>(product, product.addend, m, n);
    for (size_t tile = 0; tile < product.addend.fragment.tiles(); ++tile) {
        const auto [row, column] = product.addend.fragment.origin(tile);
        std::array<double, 64> sums;
        for (size_t line = 0; line < 8; ++line) sumLine(a, b, c, row + line, column, k, &sums[8 * line]);
        std::array<uint32_t, 64> bits;
        if (product.mode.has(halfD)) {
            for (size_t at = 0; at < 64; ++at) bits[at] = encodeHalf(Type::f16, {}, sums[at]);
            lanes.write(instruction.rows[tile],
                        rowOf([&](size_t lane) { return bits[2 * lane] | bits[2 * lane + 1] << 16; }));
            continue;
        }
        for (size_t at = 0; at < 64; ++at)
            bits[at] = std::bit_cast<uint32_t>(encodeSingle({Mode::towardZero}, sums[at]));
        lanes.write(instruction.rows[2 * tile], rowOf([&](size_t lane) { return bits[2 * lane]; }));
        lanes.write(instruction.rows[2 * tile + 1], rowOf([&](size_t lane) { return bits[2 * lane + 1]; }));
    }
}

template <uint32_t Width>
void multiplyIntegers(Lanes& lanes, const Instruction& instruction) {
    const Product product(lanes, instruction);
    const auto read = [&](const Product::Operand& operand) {
        Matrix<int16_t, 256 / Width> matrix;
        const int32_t sign = operand.isSigned ? 1 << (Width - 1) : 0;
        unpack<32 / Width, false>(operand.fragment, matrix, [&](uint32_t tile, uint32_t lane, uint32_t index) {
            const auto field =
                static_cast<int32_t>(product.row(operand, tile)[lane] >> Width * index & ((1U << Width) - 1));
            return static_cast<int16_t>((field ^ sign) - sign);
        });
        return matrix;
    };
    const auto a = read(product.left);
    const auto b = read(product.right);
    const bool differences = Width == 1 && product.mode.has(countsDifferences);
    std::array<Row, 8> out;
    for (uint32_t index = 0; index < instruction.outputs; ++index) {
        const auto [row, column] = product.addend.fragment.origin(index / 2);
        for (uint32_t lane = 0; lane < laneCount; ++lane) {
            const auto& left = a[row + lane / 4];
            const auto& right = b[column + lane % 4 * 2 + index % 2];
            int32_t sum = 0;
            for (uint32_t first = 0; first < product.shape.k; first += 16)
                for (size_t k = first; k < size_t{first} + 16; ++k)
                    sum += differences ? left[k] ^ right[k] : left[k] * right[k];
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
