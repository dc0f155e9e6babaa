// Arrays that free themselves. They can be moved but not copied, so each allocation has exactly one owner.
//
//   DeviceBuffer<T>    on the GPU. The host reaches it only by copying.
//   PinnedBuffer<T>    on the host, locked in place, so that copies are faster and can overlap with kernels.
//   ManagedBuffer<T>   one address for both sides. The driver moves its pages to whoever touches them.
//
// A new buffer's contents are undefined, as malloc's are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "check.cuh"

namespace cudalab {

enum class Memory { device, pinned, managed };

template <typename T, Memory where>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>, "CUDA copies bytes, and runs no constructors");

public:
    Buffer() = default;

    explicit Buffer(std::size_t size) : size_(size) {
        if (size > SIZE_MAX / sizeof(T)) throw std::length_error("the buffer's size in bytes overflows");
        if (size == 0) return;
        if constexpr (where == Memory::device) CUDA_CHECK(cudaMalloc(&data_, bytes()));
        if constexpr (where == Memory::pinned) CUDA_CHECK(cudaMallocHost(&data_, bytes()));
        if constexpr (where == Memory::managed) CUDA_CHECK(cudaMallocManaged(&data_, bytes()));
    }

    explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) { copyFrom(values.data(), size_); }

    Buffer(Buffer&& other) noexcept
        : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}

    Buffer& operator=(Buffer other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        return *this;
    }

    ~Buffer() {
        if (data_ == nullptr) return;
        if constexpr (where == Memory::pinned) {
            CUDA_WARN(cudaFreeHost(data_));
        } else {
            CUDA_WARN(cudaFree(data_));
        }
    }

    T* data() { return data_; }
    const T* data() const { return data_; }
    std::size_t size() const { return size_; }
    std::size_t bytes() const { return size_ * sizeof(T); }

    // The host's way in, which a DeviceBuffer does not have.
    T* begin() { return onHost(); }
    T* end() { return onHost() + size_; }
    T& operator[](std::size_t index) { return onHost()[index]; }
    const T* begin() const { return onHost(); }
    const T* end() const { return onHost() + size_; }
    const T& operator[](std::size_t index) const { return onHost()[index]; }

    // Each copies the first `count` elements.
    void copyFrom(const T* source, std::size_t count) { copy(data_, source, count); }
    void copyTo(T* destination, std::size_t count) const { copy(destination, data_, count); }

    std::vector<T> toVector() const {
        std::vector<T> values(size_);
        copyTo(values.data(), size_);
        return values;
    }

private:
    T* onHost() const {
        static_assert(where != Memory::device, "the host cannot touch device memory: use copyFrom, copyTo or toVector");
        return data_;
    }

    void copy(T* destination, const T* source, std::size_t count) const {
        if (count > size_) throw std::out_of_range("the copy is longer than the buffer");
        if (count > 0) CUDA_CHECK(cudaMemcpy(destination, source, count * sizeof(T), cudaMemcpyDefault));
    }

    T* data_ = nullptr;
    std::size_t size_ = 0;
};

template <typename T>
using DeviceBuffer = Buffer<T, Memory::device>;
template <typename T>
using PinnedBuffer = Buffer<T, Memory::pinned>;
template <typename T>
using ManagedBuffer = Buffer<T, Memory::managed>;

}  // namespace cudalab
