// Where a matrix's elements lie in a warp's registers, for mma and wmma.
//
// A fragment is a sequence of tiles of 8 lines. Lane 4g + t holds the t-th quarter of line g. In A a line is a row,
// and in B a column, so that both run along k. In C and D it is a row.
#pragma once

#include "isa/decoder.hpp"

namespace cudalab::isa {

struct Shape {
    uint32_t m;
    uint32_t n;
    uint32_t k;

    // The hardware has no tall B, so it works out the transposed product, and its C holds columns.
    [[nodiscard]] bool transposed() const { return n > m; }
};

enum class Element : uint8_t { f16, bf16, tf32, f64, s8, u8, s4, u4, b1, f32, s32 };
enum class Role : uint8_t { a, b, accumulator };

constexpr uint32_t bitsOf(Element element) {
    return std::array<uint32_t, 11>{16, 16, 32, 64, 8, 8, 4, 4, 1, 32, 32}[static_cast<size_t>(element)];
}

struct Fragment {
    struct Origin {
        uint32_t line;
        uint32_t along;
    };

    Fragment() = default;
    Fragment(Shape shape, Role role, Element element);

    [[nodiscard]] uint32_t tiles() const { return lineTiles * alongTiles; }
    [[nodiscard]] uint32_t registers() const { return tiles() * registersPerTile; }
    [[nodiscard]] Origin origin(uint32_t tile) const;

    uint32_t perLane;  // elements of a tile
    uint32_t registersPerTile;
    uint32_t lineTiles;
    uint32_t alongTiles;
    uint32_t group;  // tiles step across this many lines first, then along them, then across the rest
};

// Shapes go by their index, which fits in a mode.
std::optional<uint32_t> takeShape(Decoder& decoder);
Shape shapeAt(uint32_t index);
std::optional<Element> takeElement(Decoder& decoder);

// Whether compute capability 8.0 multiplies such factors in this shape, and into what.
bool multiplies(bool wmma, Shape shape, Element factor);
bool accumulatesIn(Element factor, Element sum);

// The registers that the instruction is written with: wmma repeats f16 factors to fill eight.
uint32_t writtenRegisters(bool wmma, Shape shape, Role role, Element element);
Type registerType(Element element);

}  // namespace cudalab::isa
