// The C library lets a program replace these four functions, and then uses the replacements itself.
#include "client/host_heap.hpp"

#include <malloc.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);
void __libc_free(void* block);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace cudalab::client {
namespace {

template <class T>
struct Unrecorded {
    using value_type = T;

    Unrecorded() = default;
    template <class Other>
    explicit Unrecorded(const Unrecorded<Other>& /*other*/) {}
    T* allocate(size_t count) {
        if (void* room = __libc_malloc(count * sizeof(T))) return static_cast<T*>(room);
        std::abort();  // an exception would need memory too
    }
    void deallocate(T* room, size_t /*count*/) { __libc_free(room); }
    bool operator==(const Unrecorded&) const = default;
};

class HostHeap {
public:
    // It is in use before any constructor has run, and after every destructor.
    static HostHeap& get() {
        alignas(HostHeap) static std::array<std::byte, sizeof(HostHeap)> room;
        static auto* const heap = new (room.data()) HostHeap();
        return *heap;
    }

    void* add(void* block, size_t size) {
        if (block == nullptr || ignores(size)) return block;
        const std::lock_guard lock(mutex);
        if (!onlyLarge_ && (++added_ == mostSmallAdded || sizes_.size() == mostBlocks)) {
            std::erase_if(sizes_, [](const auto& entry) { return entry.second < largeBytes; });
            onlyLarge_ = true;
        }
        if (!ignores(size) && sizes_.size() < mostBlocks) sizes_[reinterpret_cast<uintptr_t>(block)] = size;
        return block;
    }

    void remove(void* block) {
        if (ignores(malloc_usable_size(block))) return;
        const std::lock_guard lock(mutex);
        sizes_.erase(reinterpret_cast<uintptr_t>(block));
    }

    protocol::HeapBlock at(uint64_t address) {
        const std::lock_guard lock(mutex);
        const auto block = sizes_.lower_bound(address);
        if (block == sizes_.end() || address - block->first >= block->second) return {};
        return {address - block->first, block->second};
    }

    std::mutex mutex;

private:
    // A program of many small objects would wait for the lock, and leave no room for the buffers that it copies.
    static constexpr size_t mostBlocks = 1 << 14;
    static constexpr size_t mostSmallAdded = 1 << 18;
    static constexpr size_t largeBytes = 1024;

    [[nodiscard]] bool ignores(size_t size) const { return size < largeBytes && onlyLarge_; }

    std::atomic<bool> onlyLarge_ = false;
    size_t added_ = 0;
    std::map<uint64_t, uint64_t, std::greater<>, Unrecorded<std::pair<const uint64_t, uint64_t>>> sizes_;
};

[[gnu::constructor]] void holdHeapAcrossForks() {
    const auto unlock = [] { HostHeap::get().mutex.unlock(); };
    pthread_atfork([] { HostHeap::get().mutex.lock(); }, unlock, unlock);
}

}  // namespace

protocol::HeapBlock heapBlockAt(uint64_t address) { return HostHeap::get().at(address); }

}  // namespace cudalab::client

using cudalab::client::HostHeap;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

[[gnu::visibility("default")]] void* malloc(size_t size) noexcept {
    return HostHeap::get().add(__libc_malloc(size), size);
}

[[gnu::visibility("default")]] void* calloc(size_t count, size_t size) noexcept {
    return HostHeap::get().add(__libc_calloc(count, size), count * size);
}

[[gnu::visibility("default")]] void* realloc(void* block, size_t size) noexcept {
    HostHeap::get().remove(block);
    return HostHeap::get().add(__libc_realloc(block, size), size);
}

[[gnu::visibility("default")]] void free(void* block) noexcept {
    if (block == nullptr) return;
    HostHeap::get().remove(block);
    __libc_free(block);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
