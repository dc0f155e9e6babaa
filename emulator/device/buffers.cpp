#include "device/buffers.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <new>

#include "base/text.hpp"
#include "device/page_guards.hpp"

namespace cudalab::device {
namespace {

std::string describe(const std::string& name, MemoryKind kind, uint64_t size) {
    return name.empty() ? concat("a ", nameOf(kind), " buffer of ", counted(size, "byte")) : name;
}

}  // namespace

SharedMemory createSharedMemory(uint64_t size) {
    const uint64_t length = pagesAround(0, std::max<uint64_t>(size, 1), {}).end;
    protocol::Descriptor file(memfd_create("cudalab", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!file || ftruncate(file.get(), static_cast<off_t>(length)) != 0 ||
        fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        throw std::bad_alloc();
    void* pages = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return {std::move(file), {static_cast<std::byte*>(pages), [length](std::byte* mapped) { munmap(mapped, length); }}};
}

std::string_view nameOf(MemoryKind kind) {
    if (kind == MemoryKind::managed) return "managed";
    return kind == MemoryKind::pinned ? "pinned" : "device";
}

std::string describe(const Allocation& allocation) {
    return describe(allocation.name, allocation.kind, allocation.size);
}
std::string describe(const Buffer& buffer) { return describe(buffer.name, buffer.kind, buffer.size); }

Buffer& Buffers::add(Allocation& allocation, Buffer::Owner owner, protocol::Descriptor unmapped) {
    // Once addresses have gone round, the new buffer may lie on records of freed ones.
    buffers_.erase(buffers_.lower_bound(allocation.address),
                   buffers_.upper_bound(allocation.address + allocation.size));
    Buffer& buffer = buffers_[allocation.address];
    buffer = {.address = allocation.address,
              .size = allocation.size,
              .kind = allocation.kind,
              .owner = owner,
              .name = allocation.name,
              .label = allocation.name.empty() ? concat('#', ++unnamed_) : allocation.name,
              .allocatedAt = allocation.allocatedAt,
              .allocation = &allocation,
              .unmapped = std::move(unmapped)};
    if (buffer.hostVisible() && owner != Buffer::Owner::mirror) shared_.insert(buffer.address);
    return buffer;
}

void Buffers::markFreed(Buffer& buffer, const Location& site) {
    constexpr size_t freedRecordsKept = 4096;
    buffer.allocation = nullptr;
    buffer.freedAt = site;
    buffer.unmapped = {};
    shared_.erase(buffer.address);
    freed_.push_back(buffer.address);
    if (freed_.size() <= freedRecordsKept) return;
    if (const auto oldest = buffers_.find(freed_.front()); oldest != buffers_.end() && oldest->second.freed())
        buffers_.erase(oldest);
    freed_.pop_front();
}

Buffer* Buffers::find(uint64_t address) {
    const auto after = buffers_.upper_bound(address);
    if (after == buffers_.begin()) return nullptr;
    Buffer& before = std::prev(after)->second;
    return before.contains(address, 1) ? &before : nullptr;
}

Buffer* Buffers::near(uint64_t address) {
    constexpr uint64_t reachAfter = 1ULL << 30;
    constexpr uint64_t reachBefore = 1 << 20;
    if (Buffer* holder = find(address)) return holder;
    const auto after = buffers_.upper_bound(address);
    if (after != buffers_.end() && after->first - address <= reachBefore) return &after->second;
    if (after == buffers_.begin()) return nullptr;
    Buffer& before = std::prev(after)->second;
    return address - before.address <= before.size + reachAfter ? &before : nullptr;
}

}  // namespace cudalab::device
