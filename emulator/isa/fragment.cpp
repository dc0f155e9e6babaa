#include "isa/fragment.hpp"

namespace cudalab::isa {

Fragment::Fragment(Shape shape, Role role, Element element) {
    const uint32_t bits = bitsOf(element);
    const uint32_t longer = shape.transposed() ? shape.n : shape.m;
    if (role == Role::accumulator) {
        perLane = 2;
        registersPerTile = bits == 16 ? 1 : 2;
        lineTiles = group = longer / 8;
        alongTiles = (shape.m + shape.n - longer) / 8;
        return;
    }
    perLane = bits == 64 ? 1 : 32 / bits;
    registersPerTile = 1;
    lineTiles = (role == Role::a ? shape.m : shape.n) / 8;
    alongTiles = shape.k / (4 * perLane);
    group = (role == Role::a) != shape.transposed() && lineTiles > 1 ? 2 : 1;
}

Fragment::Origin Fragment::origin(uint32_t tile) const {
    const uint32_t groups = tile / group;
    return {8 * (tile % group + groups / alongTiles * group), groups % alongTiles * 4 * perLane};
}

std::optional<uint32_t> takeShape(Decoder& decoder) {
    return decoder.takeOneOf({"m8n8k4", "m8n8k16", "m8n8k32", "m8n8k128", "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32",
                              "m16n8k64", "m16n8k128", "m16n8k256", "m16n16k8", "m16n16k16", "m32n8k16", "m8n32k16"});
}

Shape shapeAt(uint32_t index) {
    // clang-format off
    static constexpr std::array<Shape, 15> shapes{{
        {8, 8, 4},   {8, 8, 16},   {8, 8, 32},   {8, 8, 128}, {16, 8, 4},   {16, 8, 8},  {16, 8, 16}, {16, 8, 32},
        {16, 8, 64}, {16, 8, 128}, {16, 8, 256}, {16, 16, 8}, {16, 16, 16}, {32, 8, 16}, {8, 32, 16}}};
    // clang-format on
    return shapes[index];
}

std::optional<Element> takeElement(Decoder& decoder) {
    const auto index = decoder.takeOneOf({"f16", "bf16", "tf32", "f64", "s8", "u8", "s4", "u4", "b1", "f32", "s32"});
    return index ? std::optional(static_cast<Element>(*index)) : std::nullopt;
}

bool multiplies(bool wmma, Shape shape, Element factor) {
    if (factor > Element::b1) return false;
    const uint32_t bits = bitsOf(factor);
    const uint32_t area = shape.m * shape.n;
    const uint32_t depth = shape.k * bits;
    if (factor == Element::f64) return area == 64 && shape.k == 4;
    if (!wmma) return area == 128 ? depth == 128 || depth == 256 : area == 64 && bits <= 8 && depth == 128;
    return bits < 8 ? area == 64 && depth == 128 : area == 256 && shape.k == (bits == 32 ? 8 : 16);
}

bool accumulatesIn(Element factor, Element sum) {
    if (factor == Element::f64) return sum == Element::f64;
    if (bitsOf(factor) <= 8) return sum == Element::s32;
    return sum == Element::f32 || (factor == Element::f16 && sum == Element::f16);
}

uint32_t writtenRegisters(bool wmma, Shape shape, Role role, Element element) {
    return wmma && element == Element::f16 && role != Role::accumulator ? 8
                                                                        : Fragment(shape, role, element).registers();
}

Type registerType(Element element) {
    if (element == Element::f64) return Type::f64;
    return element == Element::f32 ? Type::f32 : Type::b32;
}

}  // namespace cudalab::isa
