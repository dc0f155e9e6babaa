// Moves values between rows and memory, once an access has passed its checks.
#pragma once

#include <cstring>
#include <type_traits>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "engine/core.hpp"

// Blocks of a racy kernel touch the same bytes from several cores before the attempt is found out and undone.
#define CUDALAB_KERNEL_DATA [[gnu::no_sanitize("thread")]]

namespace cudalab::transfer {

template <class T>
CUDALAB_KERNEL_DATA [[gnu::always_inline]] inline uint32_t valueAt(const std::byte* bytes) {
    return *reinterpret_cast<const T*>(bytes);
}

// Calls visit with a value of the type that one row of the site holds.
template <class Visit>
[[gnu::always_inline]] inline auto withRowType(const Site& site, Visit visit) {
    if (site.elementBytes >= 4) [[likely]]
        return visit(uint32_t{});
    if (site.elementBytes == 2) return site.isSigned ? visit(int16_t{}) : visit(uint16_t{});
    return site.isSigned ? visit(int8_t{}) : visit(uint8_t{});
}

// Inactive lanes read the lowest address, which is always valid.
inline Row gather(const Site& site, const Shape& shape, const std::byte* lowest) {
    return withRowType(site, [&]<class T>(T) {
        if (shape.uniform) return broadcast(valueAt<T>(lowest));
        if (shape.contiguous && shape.lanes == allLanes && shape.bytes == sizeof(T))
            return rowOf([&](uint32_t lane) { return valueAt<T>(lowest + size_t{lane} * sizeof(T)); });
        return rowOf([&](uint32_t lane) { return valueAt<T>(lowest + shape.delta[lane]); });
    });
}

inline void findWindows(SiteState& state) {
    state.windowFit = SiteState::Windows::fit;
    for (uint32_t group = 0; group < 4; ++group) {
        uint32_t lowest = state.shape.span - state.shape.bytes;
        uint32_t highest = 0;
        forEachLane(state.shape.lanes & 0xffU << 8 * group, [&](uint32_t lane) {
            lowest = std::min(lowest, state.shape.delta[lane]);
            highest = std::max(highest, state.shape.delta[lane]);
        });
        state.windows[group] = lowest;
        if (highest >= lowest + 32) state.windowFit = SiteState::Windows::doNotFit;
    }
}

// `room` is how many bytes may be read from `lowest` on.
CUDALAB_KERNEL_DATA [[gnu::always_inline]] inline void load(Lanes& lanes, const RowRef* outputs, const Site& site,
                                                            const SiteState& state, const std::byte* lowest,
                                                            [[maybe_unused]] uint64_t room) {
    const Shape& shape = state.shape;
#ifdef __AVX2__
    if (state.windowFit == SiteState::Windows::fit && site.elementBytes >= 4 && shape.span + uint64_t{32} <= room) {
        for (uint32_t index = 0; index < site.bytes / 4U; ++index) {
            Row row;
            for (uint32_t group = 0; group < 4; ++group) {
                const __m256i window = _mm256_loadu_si256(
                    reinterpret_cast<const __m256i*>(lowest + state.windows[group] + size_t{4} * index));
                const __m256i deltas = _mm256_load_si256(reinterpret_cast<const __m256i*>(&shape.delta[8 * group]));
                const __m256i words = _mm256_srli_epi32(
                    _mm256_sub_epi32(deltas, _mm256_set1_epi32(static_cast<int>(state.windows[group]))), 2);
                _mm256_store_si256(reinterpret_cast<__m256i*>(&row[8 * group]),
                                   _mm256_permutevar8x32_epi32(window, words));
            }
            lanes.write(outputs[index], row);
        }
        return;
    }
#endif
    const uint32_t rowBytes = site.rowBytes();
    for (uint32_t at = 0; at < site.bytes; at += rowBytes) lanes.write(*outputs++, gather(site, shape, lowest + at));
}

template <class T>
CUDALAB_KERNEL_DATA [[gnu::always_inline]] inline void storeAt(std::byte* bytes, uint32_t value) {
    *reinterpret_cast<T*>(bytes) = static_cast<T>(value);
}

inline void scatter(const Site& site, const Shape& shape, const Row& values, std::byte* lowest) {
    withRowType(site, [&]<class T>(T) {
        if (shape.contiguous && shape.lanes == allLanes && shape.bytes == sizeof(T)) {
            const Row copy = values;
            for (uint32_t lane = 0; lane < laneCount; ++lane) storeAt<T>(lowest + size_t{lane} * sizeof(T), copy[lane]);
        } else {
            forEachLane(shape.lanes, [&](uint32_t lane) { storeAt<T>(lowest + shape.delta[lane], values[lane]); });
        }
    });
}

// Stores lane by lane, and returns the lanes that changed nothing.
inline LaneMask storeComparing(const Lanes& lanes, const RowRef* inputs, const Site& site, const Shape& shape,
                               std::byte* lowest) {
    LaneMask changed = 0;
    withRowType(site, [&]<class T>(T) {
        forEachLane(shape.lanes, [&](uint32_t lane) {
            for (uint32_t index = 0; index < site.bytes / sizeof(T); ++index) {
                std::byte* bytes = lowest + shape.delta[lane] + index * sizeof(T);
                const uint32_t before = valueAt<T>(bytes);
                storeAt<T>(bytes, lanes.read(inputs[index])[lane]);
                if (valueAt<T>(bytes) != before) changed |= 1U << lane;
            }
        });
    });
    return shape.lanes & ~changed;
}

}  // namespace cudalab::transfer
