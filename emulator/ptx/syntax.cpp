#include "ptx/syntax.hpp"

#include <algorithm>
#include <array>

namespace cudalab::ptx {
namespace {

struct TypeTraits {
    std::string_view name;
    uint32_t bytes;
};

// In the order of Type.
constexpr std::array<TypeTraits, 21> typeTraits{{
    {"pred", 1}, {"b8", 1},    {"b16", 2},  {"b32", 4},    {"b64", 8},  {"b128", 16}, {"u8", 1},
    {"u16", 2},  {"u32", 4},   {"u64", 8},  {"s8", 1},     {"s16", 2},  {"s32", 4},   {"s64", 8},
    {"f16", 2},  {"f16x2", 4}, {"bf16", 2}, {"bf16x2", 4}, {"tf32", 4}, {"f32", 4},   {"f64", 8},
}};
static_assert(typeTraits.size() == static_cast<size_t>(Type::f64) + 1);

}  // namespace

std::optional<Type> typeNamed(std::string_view name) {
    const auto* found = std::ranges::find(typeTraits, name, &TypeTraits::name);
    if (found == typeTraits.end()) return std::nullopt;
    return static_cast<Type>(found - typeTraits.begin());
}

uint32_t bytesOf(Type type) { return typeTraits[static_cast<size_t>(type)].bytes; }

bool isSigned(Type type) { return type >= Type::s8 && type <= Type::s64; }

bool isFloat(Type type) { return type >= Type::f16; }

bool Statement::has(std::string_view modifier) const {
    return std::ranges::find(modifiers, modifier) != modifiers.end();
}

std::vector<Type> Statement::types() const {
    std::vector<Type> found;
    for (const std::string& modifier : modifiers) {
        if (const auto type = typeNamed(modifier)) found.push_back(*type);
    }
    return found;
}

std::string Statement::opcode() const {
    std::string text = mnemonic;
    for (const std::string& modifier : modifiers) text.append(".").append(modifier);
    return text;
}

}  // namespace cudalab::ptx
