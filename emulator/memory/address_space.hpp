// Global memory: every allocation that a kernel can address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>

#include "base/finding.hpp"
#include "memory/defined_bytes.hpp"

namespace cudalab {

enum class MemoryKind : uint8_t { device, managed, pinned, variable, constant, heap };

struct Allocation {
    uint64_t address = 0;
    uint64_t size = 0;
    MemoryKind kind = MemoryKind::device;
    std::string name;  // of a variable, or as the grader calls a buffer; else empty
    Location allocatedAt;
    Location freedAt;
    bool freed = false;
    std::shared_ptr<std::byte> storage;  // null once freed
    DefinedBytes defined;

    [[nodiscard]] std::byte* data() const { return storage.get(); }
    [[nodiscard]] bool hostVisible() const { return kind == MemoryKind::managed || kind == MemoryKind::pinned; }
    [[nodiscard]] bool contains(uint64_t first, uint64_t bytes) const {
        return first - address <= size && bytes <= size - (first - address);
    }
};

// Allocations lie far apart and a freed address is not given out again soon, so a stray pointer hits nothing.
// Not thread-safe: one thread allocates, copies and launches.
class AddressSpace {
public:
    // Page-aligned, and null if the device is full. Without `storage` the bytes are private and start undefined.
    // With it (memory that the host maps too) they count as defined, since the host's writes cannot be seen.
    Allocation* allocate(uint64_t size, MemoryKind kind, std::shared_ptr<std::byte> storage = nullptr);
    // Drops the bytes and keeps the record, to explain later uses.
    void release(Allocation& allocation, Location freedAt);

    // The allocation, live or freed, that holds the address; else null.
    [[nodiscard]] Allocation* find(uint64_t address);
    // The allocation, live or freed, that a stray address most likely came from; null if it is no device address.
    [[nodiscard]] Allocation* nearest(uint64_t address);

    [[nodiscard]] uint64_t freeBytes() const;
    [[nodiscard]] uint64_t heapBytes() const { return heap_; }
    [[nodiscard]] std::map<uint64_t, Allocation>& allocations() { return allocations_; }

private:
    uint64_t place(uint64_t size);

    std::map<uint64_t, Allocation> allocations_;
    std::deque<uint64_t> freed_;  // oldest first
    uint64_t next_ = 0;
    uint64_t used_ = 0;
    uint64_t heap_ = 0;
};

}  // namespace cudalab
