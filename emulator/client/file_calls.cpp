// The operating system fails a read or write on a protected page, where the program's own access would fault and be
// dealt with. So these wrappers pass such buffers through ordinary memory.
#undef _FORTIFY_SOURCE  // which defines them inline
#include <dlfcn.h>
#include <sys/types.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include "client/page_faults.hpp"

#undef fread_unlocked
#undef fwrite_unlocked

using cudalab::client::mayBeGuarded;

namespace {

// An iovec. Its header would bring a second declaration of writev.
struct Piece {
    void* bytes;
    size_t size;
};

// Aligned as O_DIRECT needs it.
auto detourOf(size_t size) {
    static constexpr std::align_val_t alignment{4096};
    const auto release = [](void* bytes) { operator delete(bytes, alignment); };
    return std::unique_ptr<void, decltype(release)>(operator new(size, alignment), release);
}

// `transfer` returns how many items it moved.
template <class Transfer>
auto readInto(void* to, size_t itemBytes, size_t items, Transfer transfer) {
    if (!mayBeGuarded(to, itemBytes * items)) return transfer(to);
    const auto detour = detourOf(itemBytes * items);
    const auto count = transfer(detour.get());
    if (count > 0) std::memcpy(to, detour.get(), count * itemBytes);
    return count;
}

template <class Transfer>
auto writeFrom(const void* from, size_t size, Transfer transfer) {
    if (!mayBeGuarded(from, size)) return transfer(from);
    const auto detour = detourOf(size);
    std::memcpy(detour.get(), from, size);
    return transfer(detour.get());
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUDALAB_WRAP(Result, name, parameters, body)                                               \
    extern "C" __attribute__((visibility("default"))) Result name parameters {                     \
        static auto* const real = reinterpret_cast<Result(*) parameters>(dlsym(RTLD_NEXT, #name)); \
        return body;                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

CUDALAB_WRAP(ssize_t, read, (int file, void* to, size_t size),
             readInto(to, 1, size, [&](void* bytes) { return real(file, bytes, size); }))
CUDALAB_WRAP(ssize_t, pread, (int file, void* to, size_t size, off_t at),
             readInto(to, 1, size, [&](void* bytes) { return real(file, bytes, size, at); }))
CUDALAB_WRAP(ssize_t, pread64, (int file, void* to, size_t size, off_t at),
             readInto(to, 1, size, [&](void* bytes) { return real(file, bytes, size, at); }))
CUDALAB_WRAP(size_t, fread, (void* to, size_t size, size_t count, FILE* file),
             readInto(to, size, count, [&](void* bytes) { return real(bytes, size, count, file); }))
CUDALAB_WRAP(size_t, fread_unlocked, (void* to, size_t size, size_t count, FILE* file),
             readInto(to, size, count, [&](void* bytes) { return real(bytes, size, count, file); }))
CUDALAB_WRAP(ssize_t, write, (int file, const void* from, size_t size),
             writeFrom(from, size, [&](const void* bytes) { return real(file, bytes, size); }))
CUDALAB_WRAP(ssize_t, pwrite, (int file, const void* from, size_t size, off_t at),
             writeFrom(from, size, [&](const void* bytes) { return real(file, bytes, size, at); }))
CUDALAB_WRAP(ssize_t, pwrite64, (int file, const void* from, size_t size, off_t at),
             writeFrom(from, size, [&](const void* bytes) { return real(file, bytes, size, at); }))
CUDALAB_WRAP(size_t, fwrite, (const void* from, size_t size, size_t count, FILE* file),
             writeFrom(from, size* count, [&](const void* bytes) { return real(bytes, size, count, file); }))
CUDALAB_WRAP(size_t, fwrite_unlocked, (const void* from, size_t size, size_t count, FILE* file),
             writeFrom(from, size* count, [&](const void* bytes) { return real(bytes, size, count, file); }))

// std::ofstream writes a large block with this.
extern "C" __attribute__((visibility("default"))) ssize_t writev(int file, const Piece* first, int count) {
    static auto* const real = reinterpret_cast<decltype(&writev)>(dlsym(RTLD_NEXT, "writev"));
    const std::span pieces(first, std::max(count, 0));
    if (std::ranges::none_of(pieces, [](const Piece& piece) { return mayBeGuarded(piece.bytes, piece.size); }))
        return real(file, first, count);
    std::vector<char> joined;
    for (const auto& [bytes, size] : pieces)
        joined.insert(joined.end(), static_cast<char*>(bytes), static_cast<char*>(bytes) + size);
    return write(file, joined.data(), joined.size());
}
