// NVIDIA's declarations of what this library defines. All else in it is hidden.
#pragma once

#include <cstdint>
#include <type_traits>

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

// For a function that the headers do not declare.
#define CUDALAB_EXPORT extern "C" __attribute__((visibility("default")))

namespace cudalab::client {

inline uint64_t addressOf(const volatile void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

template <class T>
T fromWord(uint64_t word) {
    if constexpr (std::is_pointer_v<T>)
        return reinterpret_cast<T>(word);
    else
        return static_cast<T>(word);
}

// Handles are the device's numbers, moved away from the small values that an uninitialised variable tends to hold.
inline constexpr uint64_t firstStreamHandle = 0x5700'0000'0000;
inline constexpr uint64_t firstEventHandle = 0x5e00'0000'0000;

inline uint64_t idOf(cudaEvent_t event) { return addressOf(event) - firstEventHandle; }

// State that outlives the program's static objects, whose destructors may still call CUDA.
template <class T>
T& immortal() {
    static T* const object = new T();
    return *object;
}

}  // namespace cudalab::client
