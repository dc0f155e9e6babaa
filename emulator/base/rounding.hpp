#pragma once

#include <concepts>
#include <type_traits>

namespace cudalab {

// How many units it takes to hold the value.
template <std::unsigned_integral T>
constexpr T unitsFor(T value, std::type_identity_t<T> unit) {
    return (value + unit - 1) / unit;
}

template <std::unsigned_integral T>
constexpr T roundUp(T value, std::type_identity_t<T> unit) {
    return unitsFor(value, unit) * unit;
}

}  // namespace cudalab
