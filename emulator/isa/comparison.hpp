// A relation is the set of outcomes of a comparison under which it holds.
#pragma once

#include "isa/decoder.hpp"

namespace cudalab::isa {

inline constexpr uint32_t whenLess = 1;
inline constexpr uint32_t whenEqual = 2;
inline constexpr uint32_t whenGreater = 4;
inline constexpr uint32_t whenUnordered = 8;

template <class T>
uint32_t holds(uint32_t relation, T a, T b) {
    const auto when = [=](uint32_t outcome) { return truth((relation & outcome) != 0); };
    uint32_t result =
        (truth(a < b) & when(whenLess)) | (truth(a == b) & when(whenEqual)) | (truth(a > b) & when(whenGreater));
    if constexpr (std::is_floating_point_v<T>) result |= truth(__builtin_isunordered(a, b)) & when(whenUnordered);
    return result;
}

std::optional<uint32_t> takeRelation(Decoder& decoder, Type type);

}  // namespace cudalab::isa
