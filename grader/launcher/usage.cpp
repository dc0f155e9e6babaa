#include "usage.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace cudalab::launcher {
namespace {

constexpr int64_t bytesOfAnEntry = 64 << 10;  // so that the limit also bounds how many files there are
constexpr int deepestFolder = 64;

// A file in /proc with rows of "name: number".
class Table {
public:
    Table(int folder, const char* name) {
        const int file = openat(folder, name, O_RDONLY);
        [[maybe_unused]] const ssize_t length = read(file, text_.data(), text_.size() - 1);
        close(file);
    }

    int64_t operator[](const char* label) const {
        const char* row = std::strstr(text_.data(), label);
        return row != nullptr ? std::strtoll(row + std::strlen(label), nullptr, 10) : 0;
    }

private:
    std::array<char, 4096> text_{};
};

// Goes on while `visit(folder, name)` returns true.
template <typename Visit>
void forEntries(int parent, const char* name, Visit visit) {
    DIR* folder = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    if (folder == nullptr) return;
    while (const dirent* entry = readdir(folder)) {
        const bool isDots = std::strcmp(entry->d_name, ".") == 0 || std::strcmp(entry->d_name, "..") == 0;
        if (!isDots && !visit(dirfd(folder), entry->d_name)) break;
    }
    closedir(folder);
}

int64_t bytesBeneath(int parent, const char* name, int64_t most, int depth) {
    if (depth > deepestFolder) return most + 1;
    int64_t bytes = 0;
    forEntries(parent, name, [&](int folder, const char* entry) {
        struct stat status {};
        fstatat(folder, entry, &status, AT_SYMLINK_NOFOLLOW);
        bytes += std::max<int64_t>(status.st_size, bytesOfAnEntry);
        if (S_ISDIR(status.st_mode)) bytes += bytesBeneath(folder, entry, most - bytes, depth + 1);
        return bytes <= most;
    });
    return bytes;
}

// gVisor counts a link even to a deleted file.
bool isDeleted(int descriptors, const char* number, const struct stat& file) {
    std::array<char, PATH_MAX> target{};
    return file.st_nlink == 0 || readlinkat(descriptors, number, target.data(), target.size() - 1) < 0 ||
           std::string_view(target.data()).ends_with(" (deleted)");
}

// Files that are open and have no name: on the scratch folder's disk, or else in memory.
void addNamelessFiles(int thread, int scratch, Usage& usage, int64_t& memoryFileBytes) {
    struct stat disk {};
    fstat(scratch, &disk);
    forEntries(thread, "fd", [&](int folder, const char* entry) {
        struct stat file {};
        if (fstatat(folder, entry, &file, 0) == 0 && S_ISREG(file.st_mode) && isDeleted(folder, entry, file))
            (file.st_dev == disk.st_dev ? usage.diskBytes : memoryFileBytes) += file.st_blocks * S_BLKSIZE;
        return true;
    });
}

}  // namespace

Usage measure(int process, int scratch, int64_t mostDisk) {
    Usage usage;
    // Once the first thread has ended, only the others show the process's memory and files.
    forEntries(process, "task", [&](int threads, const char* name) {
        const int thread = openat(threads, name, O_PATH);
        const Table status(thread, "status");
        usage.threads = status["\nThreads:"];
        usage.memoryBytes = (status["\nVmRSS:"] + status["\nVmSwap:"] + status["\nVmPTE:"]) << 10;
        if (usage.memoryBytes > 0 && scratch >= 0) {
            int64_t memoryFileBytes = 0;
            addNamelessFiles(thread, scratch, usage, memoryFileBytes);
            // What is mapped of them has been counted.
            usage.memoryBytes += std::max<int64_t>(0, memoryFileBytes - (status["\nRssShmem:"] << 10));
        }
        close(thread);
        return usage.memoryBytes == 0;
    });
    if (scratch >= 0) {
        // The kernel's own count also has the files that only a mapping keeps.
        const Table traffic(process, "io");
        usage.diskBytes = std::max(usage.diskBytes + bytesBeneath(scratch, ".", mostDisk, 0),
                                   traffic["\nwrite_bytes:"] - traffic["\ncancelled_write_bytes:"]);
    }
    return usage;
}

}  // namespace cudalab::launcher
