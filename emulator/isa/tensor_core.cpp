// Matrix products of f16, bf16 and tf32, rounded as a tensor core rounds them.
//
// It lines the exact products and the addend up with the largest of them, drops all but 25 bits after the point, adds
// those, and truncates the sum. PTX leaves this open: the figures are the H100's.
#include "isa/floats.hpp"
#include "isa/matrix_product.hpp"

namespace cudalab::isa {
namespace {

constexpr int32_t keptBits = 25;
constexpr int32_t ofZero = -1000;
constexpr int32_t ofInfinity = 10000;
constexpr size_t tileSize = 64;

// Eight lines of eight. A tile of tf32 fills only the even places along its lines.
struct alignas(64) Tile {
    void findExponents(int32_t lowest) {
        for (size_t at = 0; at < tileSize; ++at) {
            const auto exponent = static_cast<int32_t>(std::bit_cast<uint32_t>(values[at]) >> 23 & 0xff) - 127;
            const int32_t ofNumber = values[at] == 0 ? ofZero : (exponent > lowest ? exponent : lowest);
            exponents[at] = exponent == 128 ? ofInfinity : ofNumber;
        }
    }

    template <class Decode>
    void fill(const Row& even, const Row& odd, Decode decode) {
        for (size_t lane = 0; lane < laneCount; ++lane) {
            values[2 * lane] = decode(even[lane], 0);
            values[2 * lane + 1] = decode(odd[lane], 16);
        }
    }

    void read(const Product& product, const Product::Operand& operand, uint32_t tile) {
        const uint32_t first = tile * operand.fragment.registersPerTile;
        const Row& even = product.row(operand, first);
        const Row& odd = product.row(operand, first + operand.fragment.registersPerTile - 1);
        if (operand.element == Element::f16) {
            fill(even, odd, [](uint32_t word, uint32_t shift) { return decodeHalf(Type::f16, {}, word >> shift); });
        } else if (operand.element == Element::bf16) {
            fill(even, odd, [](uint32_t word, uint32_t shift) { return decodeHalf(Type::bf16, {}, word >> shift); });
        } else {
            const uint32_t kept = operand.element == Element::tf32 ? 0xffffe000 : ~0U;
            fill(even, odd, [=](uint32_t word, uint32_t) { return std::bit_cast<float>(word & kept); });
        }
    }

    void transpose() {
        const std::array<float, tileSize> lines = values;
        for (size_t line = 0; line < 8; ++line)
            for (size_t at = 0; at < 8; ++at) values[8 * at + line] = lines[8 * line + at];
    }

    std::array<float, tileSize> values;
    std::array<int32_t, tileSize> exponents;
};

// A factor's tiles, by line and then along k.
using Factor = std::array<std::array<Tile, 2>, 4>;

void read(const Product& product, const Product::Operand& operand, bool transposed, Factor& factor) {
    for (uint32_t index = 0; index < operand.fragment.tiles(); ++index) {
        const auto [line, along] = operand.fragment.origin(index);
        Tile& tile = factor[line / 8][along == 0 ? 0 : 1];
        tile.read(product, operand, index);
        if (transposed) tile.transpose();
        tile.findExponents(operand.element == Element::f16 ? -14 : -126);
    }
}

using Floats = float __attribute__((vector_size(sizeof(Chunk))));
using Integers = int32_t __attribute__((vector_size(sizeof(Chunk))));
constexpr size_t chunksInTile = tileSize / chunkLanes;

Floats chunkAt(const std::array<float, tileSize>& of, size_t at) { return *reinterpret_cast<const Floats*>(&of[at]); }
Integers chunkAt(const std::array<int32_t, tileSize>& of, size_t at) {
    return *reinterpret_cast<const Integers*>(&of[at]);
}

// The terms of one rounded sum: `tiles` of A and of transposed B, at every `step`-th place along them.
struct Terms {
    // Calls visit(a, b, chunk, place in a, place in b) for every term of every chunk of the result.
    template <class Visit>
    [[gnu::always_inline]] void forEach(Visit visit) const {
        for (size_t tile = 0; tile < tiles; ++tile) {
            for (size_t k = 0; k < 8; k += step) {
#pragma GCC unroll 16
                for (size_t at = 0; at < tileSize; at += chunkLanes)
                    visit(a[tile], b[tile], at / chunkLanes, at / 8 * 8 + k, 8 * k + at % 8);
            }
        }
    }

    // For infinities, NaNs and sums near overflow.
    [[nodiscard]] double plainSum(double sum, size_t at) const {
        for (size_t tile = 0; tile < tiles; ++tile)
            for (size_t k = 0; k < 8; k += step)
                sum += double{a[tile].values[at / 8 * 8 + k]} * b[tile].values[8 * k + at % 8];
        return sum;
    }

    const Tile* a;
    const Tile* b;
    size_t tiles;
    size_t step;
};

std::array<double, tileSize> sumOf(const Terms& terms, const Tile& addend) {
    std::array<Integers, chunksInTile> tops;
    for (size_t chunk = 0; chunk < chunksInTile; ++chunk) {
        const Integers exponents = chunkAt(addend.exponents, chunk * chunkLanes);
        tops[chunk] = exponents > keptBits - 126 ? exponents : keptBits - 126;
    }
    terms.forEach([&](const Tile& a, const Tile& b, size_t chunk, size_t inA, size_t inB) {
        const Integers exponents = chunkAt(b.exponents, inB) + a.exponents[inA];
        const Integers top = tops[chunk];
        tops[chunk] = exponents > top ? exponents : top;
    });
    std::array<Floats, chunksInTile> scales;
    for (size_t chunk = 0; chunk < chunksInTile; ++chunk)
        scales[chunk] = reinterpret_cast<Floats>(reinterpret_cast<Chunk>(127 + keptBits - tops[chunk]) << 23);
    // Sixteen products, each below 2^27, just fit.
    std::array<Chunk, chunksInTile> totals{};
    terms.forEach([&](const Tile& a, const Tile& b, size_t chunk, size_t inA, size_t inB) {
        const Floats aligned = chunkAt(b.values, inB) * a.values[inA] * scales[chunk];
        totals[chunk] += reinterpret_cast<Chunk>(__builtin_convertvector(aligned, Integers));
    });

    const auto* top = reinterpret_cast<const int32_t*>(tops.data());
    const auto* total = reinterpret_cast<const int32_t*>(totals.data());
    const auto* scale = reinterpret_cast<const float*>(scales.data());
    std::array<double, tileSize> sums;
    int32_t highest = 0;
    for (size_t at = 0; at < tileSize; ++at) {
        const auto unit = std::bit_cast<float>(static_cast<uint32_t>(127 - keptBits + top[at]) << 23);
        sums[at] = (total[at] + double{std::trunc(addend.values[at] * scale[at])}) * unit;
        highest = top[at] > highest ? top[at] : highest;
    }
    constexpr int32_t highestSafe = 125;
    for (size_t at = 0; highest > highestSafe && at < tileSize; ++at)
        if (top[at] > highestSafe) sums[at] = terms.plainSum(addend.values[at], at);
    return sums;
}

// Unlike rounding toward zero, this overflows to infinity.
float truncated(double sum) {
    return canonical(static_cast<float>(std::bit_cast<double>(std::bit_cast<uint64_t>(sum) >> 29 << 29)));
}

}  // namespace

void multiplyFloats(Lanes& lanes, const Instruction& instruction) {
    const Product product(lanes, instruction);
    Factor a;
    Factor b;
    read(product, product.left, false, a);
    read(product, product.right, true, b);
    const bool halves = product.mode.has(halfD);
    const size_t step = product.factor == Element::tf32 ? 2 : 1;
    const size_t tiles = product.left.fragment.alongTiles;
    // wmma is made of the shorter of the two tf32 products, so it rounds twice.
    const size_t tilesPerSum = step == 2 && product.mode.has(isWmma) ? 1 : tiles;

    for (size_t index = 0; index < product.addend.fragment.tiles(); ++index) {
        const auto [row, column] = product.addend.fragment.origin(index);
        Tile result;
        result.read(product, product.addend, index);
        std::array<double, tileSize> sums;
        for (size_t first = 0; first < tiles; first += tilesPerSum) {
            result.findExponents(halves && product.mode.has(halfC) ? -14 : -126);
            sums = sumOf({&a[row / 8][first], &b[column / 8][first], tilesPerSum, step}, result);
            for (size_t at = 0; at < tileSize; ++at) result.values[at] = truncated(sums[at]);
        }
        if (halves) {
            std::array<uint32_t, tileSize> bits;
            for (size_t at = 0; at < tileSize; ++at) bits[at] = encodeHalf(Type::f16, {}, sums[at]);
            lanes.write(instruction.rows[index],
                        rowOf([&](size_t lane) { return bits[2 * lane] | bits[2 * lane + 1] << 16; }));
            continue;
        }
        for (size_t odd = 0; odd < 2; ++odd)
            lanes.write(instruction.rows[2 * index + odd],
                        rowOf([&](size_t lane) { return std::bit_cast<uint32_t>(result.values[2 * lane + odd]); }));
    }
}

}  // namespace cudalab::isa
