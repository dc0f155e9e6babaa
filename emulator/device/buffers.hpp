// The allocations as the API sees them. The worker owns the AddressSpace while it runs, so calls are checked here.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "memory/address_space.hpp"
#include "protocol/socket.hpp"

namespace cudalab::device {

struct SharedMemory {
    protocol::Descriptor descriptor;  // sealed, so that the client cannot shrink it under us
    std::shared_ptr<std::byte> bytes;
};

// Throws std::bad_alloc.
SharedMemory createSharedMemory(uint64_t size);

struct Buffer {
    enum class Owner : uint8_t { program, grader, graph, texture, module, mirror };

    uint64_t address = 0;
    uint64_t size = 0;
    MemoryKind kind = MemoryKind::device;
    Owner owner = Owner::program;
    std::string name;   // empty if the program allocated it
    std::string label;  // in traces
    Location allocatedAt;
    Location freedAt;
    Allocation* allocation = nullptr;  // null once freed
    protocol::Descriptor unmapped;     // of memory that the client has yet to map
    int device = 0;
    uint32_t flags = 0;
    bool isArray = false;
    bool reported = false;  // it is older than the last report

    [[nodiscard]] bool freed() const { return allocation == nullptr; }
    [[nodiscard]] bool hostVisible() const { return kind == MemoryKind::managed || kind == MemoryKind::pinned; }
    [[nodiscard]] bool contains(uint64_t first, uint64_t bytes) const {
        return first - address <= size && bytes <= size - (first - address);
    }
};

std::string_view nameOf(MemoryKind kind);
// "`a`", or "a device buffer of 400 bytes".
std::string describe(const Allocation& allocation);
std::string describe(const Buffer& buffer);

class Buffers {
public:
    Buffer& add(Allocation& allocation, Buffer::Owner owner, protocol::Descriptor unmapped = {});
    // Keeps the record for a while, to explain later uses.
    void markFreed(Buffer& buffer, const Location& site);

    // The buffer, live or freed, that holds the address; else null.
    [[nodiscard]] Buffer* find(uint64_t address);
    // The same, or else one that the address misses by less than the gap between buffers.
    [[nodiscard]] Buffer* near(uint64_t address);

    [[nodiscard]] std::map<uint64_t, Buffer>& all() { return buffers_; }
    // Addresses of the live buffers that the host and kernels both use directly.
    [[nodiscard]] const std::set<uint64_t>& shared() const { return shared_; }

private:
    std::map<uint64_t, Buffer> buffers_;
    std::set<uint64_t> shared_;
    std::deque<uint64_t> freed_;
    uint64_t unnamed_ = 0;
};

}  // namespace cudalab::device
