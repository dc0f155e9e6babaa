#include "memory/defined_bytes.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <new>

#include "base/rounding.hpp"

namespace cudalab {

std::shared_ptr<std::byte> zeroPages(uint64_t size) {
    constexpr uint64_t worthMapping = 256 << 10;
    if (size < worthMapping) {
        auto* bytes = static_cast<std::byte*>(std::calloc(size + 1, 1));
        if (bytes == nullptr) throw std::bad_alloc();
        return {bytes, std::free};
    }
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, size, MADV_HUGEPAGE);
    return {static_cast<std::byte*>(pages), [size](std::byte* mapped) { munmap(mapped, size); }};
}

DefinedBytes::DefinedBytes(uint64_t size) : storage_(zeroPages(unitsFor(size, 64) * sizeof(uint64_t))), size_(size) {}

void DefinedBytes::defineConcurrently(uint64_t offset, uint64_t bytes) {
    bits::everyWord(offset, bytes, [this](uint64_t word, uint64_t mask) {
        if (mask == ~0ULL)
            __atomic_store_n(words() + word, mask, __ATOMIC_RELAXED);
        else if ((~load(words()[word]) & mask) != 0)
            __atomic_fetch_or(words() + word, mask, __ATOMIC_RELAXED);
        return true;
    });
}

void DefinedBytes::undefineAll() {
    std::fill_n(words(), unitsFor(size_, 64), 0);
    prefix_ = 0;
}

void DefinedBytes::extendPrefix() {
    while (prefix_ < size_) {
        const int run = std::countr_one(words()[prefix_ / 64] >> (prefix_ % 64));
        if (run == 0) return;
        prefix_ += run;
    }
}

void DefinedBytes::undefine(uint64_t offset, uint64_t bytes) {
    if (offset < load(prefix_)) __atomic_store_n(&prefix_, 0, __ATOMIC_RELAXED);
    bits::everyWord(offset, bytes, [this](uint64_t word, uint64_t mask) {
        __atomic_fetch_and(words() + word, ~mask, __ATOMIC_RELAXED);
        return true;
    });
}

void DefinedBytes::copy(uint64_t offset, const DefinedBytes& source, uint64_t sourceOffset, uint64_t bytes) {
    if (source.all(sourceOffset, bytes)) return define(offset, bytes);
    if (source.none(sourceOffset, bytes)) return undefine(offset, bytes);
    // Halves go in the order that keeps an overlapping source intact, as in memmove.
    const uint64_t half = bytes / 2;
    if (offset <= sourceOffset) copy(offset, source, sourceOffset, half);
    copy(offset + half, source, sourceOffset + half, bytes - half);
    if (offset > sourceOffset) copy(offset, source, sourceOffset, half);
}

}  // namespace cudalab
