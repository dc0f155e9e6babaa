#include "memory/address_space.hpp"

#include <algorithm>

#include "base/rounding.hpp"
#include "base/spec.hpp"

namespace cudalab {
namespace {

constexpr uint64_t window = 1ULL << 32;
constexpr uint64_t placement = 64 << 10;  // the largest page size of a host
constexpr uint64_t reservedBytes = 64 << 20;
constexpr size_t freedRecordsKept = 4096;

uint64_t chargeFor(uint64_t size, MemoryKind kind) { return kind == MemoryKind::pinned ? 0 : roundUp(size, 512); }

}  // namespace

// The gap is no round number, so that a wrong power-of-two stride does not land in a neighbour. No allocation
// crosses a 4 GiB boundary, which lets the engine compute addresses in 32 bits.
uint64_t AddressSpace::place(uint64_t size) {
    const uint64_t gap = (allocations_.size() < 2 * freedRecordsKept ? 16411 : 67) * placement;
    for (;;) {
        uint64_t address = std::max(next_, spec::firstAddress) + gap;
        if (address / window != (address + size) / window) address = roundUp(address, window);
        next_ = roundUp(address + size, placement);
        if (next_ + gap > spec::endAddress) {
            next_ = 0;
            continue;
        }
        const auto after = allocations_.lower_bound(next_ + placement);
        if (after == allocations_.begin()) return address;
        const Allocation& before = std::prev(after)->second;
        if (before.address + before.size + placement <= address) return address;
    }
}

Allocation* AddressSpace::allocate(uint64_t size, MemoryKind kind, std::shared_ptr<std::byte> storage) {
    constexpr size_t mostAllocations = 1 << 20;
    if (size > spec::globalBytes - reservedBytes || chargeFor(size, kind) > freeBytes()) return nullptr;
    if (allocations_.size() >= mostAllocations) return nullptr;
    Allocation allocation{.address = place(size), .size = size, .kind = kind, .defined = DefinedBytes(size)};
    if (storage && size > 0) allocation.defined.define(0, size);
    allocation.storage = storage ? std::move(storage) : zeroPages(size);
    used_ += chargeFor(size, kind);
    if (kind == MemoryKind::heap) heap_ += size;
    return &(allocations_[allocation.address] = allocation);
}

void AddressSpace::release(Allocation& allocation, Location freedAt) {
    used_ -= chargeFor(allocation.size, allocation.kind);
    if (allocation.kind == MemoryKind::heap) heap_ -= allocation.size;
    allocation.freed = true;
    allocation.freedAt = std::move(freedAt);
    allocation.storage.reset();
    allocation.defined = {};
    freed_.push_back(allocation.address);
    if (freed_.size() > freedRecordsKept) {
        allocations_.erase(freed_.front());
        freed_.pop_front();
    }
}

Allocation* AddressSpace::find(uint64_t address) {
    const auto after = allocations_.upper_bound(address);
    if (after == allocations_.begin()) return nullptr;
    Allocation& before = std::prev(after)->second;
    return address - before.address < std::max<uint64_t>(before.size, 1) ? &before : nullptr;
}

Allocation* AddressSpace::nearest(uint64_t address) {
    constexpr uint64_t reach = 16 * window;  // a 32-bit index into 16-byte elements
    if (allocations_.empty() || address < spec::firstAddress - reach || address >= spec::endAddress) return nullptr;
    const auto after = allocations_.upper_bound(address);
    if (after == allocations_.begin()) return &after->second;
    Allocation& before = std::prev(after)->second;
    const uint64_t end = before.address + before.size;
    const bool beforeIsNearer = after == allocations_.end() || address < end || address - end <= after->first - address;
    return beforeIsNearer ? &before : &after->second;
}

uint64_t AddressSpace::freeBytes() const { return spec::globalBytes - reservedBytes - used_; }

}  // namespace cudalab
