// The operands of mma and wmma.mma: D = A B + C.
#pragma once

#include "isa/fragment.hpp"

namespace cudalab::isa {

// The choice is the shape, and above it the type of A.
inline constexpr uint32_t isWmma = Mode::own(0);
inline constexpr uint32_t halfC = Mode::own(1);
inline constexpr uint32_t halfD = Mode::own(2);
inline constexpr uint32_t signedB = Mode::own(3);
inline constexpr uint32_t countsDifferences = Mode::own(4);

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

void multiplyFloats(Lanes& lanes, const Instruction& instruction);

}  // namespace cudalab::isa
