// Whole messages over a Unix stream socket. Nothing here allocates, so a signal handler may call it.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <utility>

namespace cudalab::protocol {

using Bytes = std::span<const std::byte>;

template <class T>
Bytes bytesOf(const T& value) {
    return std::as_bytes(std::span(&value, 1));
}

template <class T>
std::span<std::byte> writableBytesOf(T& value) {
    return std::as_writable_bytes(std::span(&value, 1));
}

class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }

    [[nodiscard]] int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

// Both return false if the other side has gone. At most 8 parts.
bool sendAll(int socket, std::initializer_list<Bytes> parts, int descriptor = -1);
// Without `descriptor`, any that the peer sends is dropped.
bool receiveAll(int socket, std::span<std::byte> bytes, Descriptor* descriptor = nullptr);

}  // namespace cudalab::protocol
