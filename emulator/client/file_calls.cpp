// The C library's calls that hand a buffer straight to the operating system, wrapped to announce it first.
#include <dlfcn.h>
#include <sys/types.h>

#include <cstddef>

#include "client/page_faults.hpp"

using cudalab::client::announceAccess;

namespace {

// The system's headers stay out, since they may define these functions inline.
struct Piece {
    void* bytes;
    size_t size;
};

void announcePieces(const Piece* pieces, int count, bool writes) {
    for (int index = 0; index < count; ++index) announceAccess(pieces[index].bytes, pieces[index].size, writes);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUDALAB_WRAP(Result, name, parameters, arguments, announcement)                            \
    extern "C" __attribute__((visibility("default"))) Result name parameters {                     \
        static auto* const real = reinterpret_cast<Result(*) parameters>(dlsym(RTLD_NEXT, #name)); \
        announcement;                                                                              \
        return real arguments;                                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
CUDALAB_WRAP(ssize_t, read, (int file, void* to, size_t size), (file, to, size), announceAccess(to, size, true))
CUDALAB_WRAP(ssize_t, __read_chk, (int file, void* to, size_t size, size_t room), (file, to, size, room), announceAccess(to, size, true))
CUDALAB_WRAP(ssize_t, pread, (int file, void* to, size_t size, off_t at), (file, to, size, at), announceAccess(to, size, true))
CUDALAB_WRAP(ssize_t, pread64, (int file, void* to, size_t size, off_t at), (file, to, size, at), announceAccess(to, size, true))
CUDALAB_WRAP(ssize_t, readv, (int file, const void* to, int count), (file, to, count), announcePieces(static_cast<const Piece*>(to), count, true))
CUDALAB_WRAP(size_t, fread, (void* to, size_t size, size_t count, void* file), (to, size, count, file), announceAccess(to, size * count, true))
CUDALAB_WRAP(size_t, fread_unlocked, (void* to, size_t size, size_t count, void* file), (to, size, count, file), announceAccess(to, size * count, true))
CUDALAB_WRAP(size_t, __fread_chk, (void* to, size_t room, size_t size, size_t count, void* file), (to, room, size, count, file), announceAccess(to, size * count, true))
CUDALAB_WRAP(ssize_t, write, (int file, const void* from, size_t size), (file, from, size), announceAccess(from, size, false))
CUDALAB_WRAP(ssize_t, pwrite, (int file, const void* from, size_t size, off_t at), (file, from, size, at), announceAccess(from, size, false))
CUDALAB_WRAP(ssize_t, pwrite64, (int file, const void* from, size_t size, off_t at), (file, from, size, at), announceAccess(from, size, false))
CUDALAB_WRAP(ssize_t, writev, (int file, const void* from, int count), (file, from, count), announcePieces(static_cast<const Piece*>(from), count, false))
CUDALAB_WRAP(size_t, fwrite, (const void* from, size_t size, size_t count, void* file), (from, size, count, file), announceAccess(from, size * count, false))
CUDALAB_WRAP(size_t, fwrite_unlocked, (const void* from, size_t size, size_t count, void* file), (from, size, count, file), announceAccess(from, size * count, false))
// clang-format on
