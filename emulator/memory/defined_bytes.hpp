#pragma once

#include <cstdint>
#include <memory>

#include "memory/bitmap.hpp"

namespace cudalab {

// Zero-filled memory that costs nothing until it is touched.
std::shared_ptr<std::byte> zeroPages(uint64_t size);

// Which bytes of a buffer have been given a value. Ranges are never empty.
class DefinedBytes {
public:
    DefinedBytes() = default;
    explicit DefinedBytes(uint64_t size);  // nothing defined

    [[nodiscard]] bool inPrefix(uint64_t offset, uint64_t bytes) const { return offset + bytes <= load(prefix_); }
    [[nodiscard]] bool all(uint64_t offset, uint64_t bytes) const {
        return inPrefix(offset, bytes) || bits::everyWord(offset, bytes, [this](uint64_t word, uint64_t mask) {
                   return (~load(words()[word]) & mask) == 0;
               });
    }
    [[nodiscard]] bool none(uint64_t offset, uint64_t bytes) const {
        return bits::everyWord(offset, bytes,
                               [this](uint64_t word, uint64_t mask) { return (load(words()[word]) & mask) == 0; });
    }
    void define(uint64_t offset, uint64_t bytes) { bits::set(words(), offset, bytes); }
    // For when other threads define other bytes of the buffer.
    void defineConcurrently(uint64_t offset, uint64_t bytes);
    void undefine(uint64_t offset, uint64_t bytes);
    void undefineAll();
    // For a copy between buffers, which may overlap.
    void copy(uint64_t offset, const DefinedBytes& source, uint64_t sourceOffset, uint64_t bytes);
    // Notes how far the buffer is defined from its start, which makes all() one comparison there.
    void extendPrefix();

    [[nodiscard]] uint64_t* words() const { return reinterpret_cast<uint64_t*>(storage_.get()); }

private:
    static uint64_t load(const uint64_t& word) { return __atomic_load_n(&word, __ATOMIC_RELAXED); }

    std::shared_ptr<std::byte> storage_;
    uint64_t size_ = 0;
    uint64_t prefix_ = 0;
};

}  // namespace cudalab
