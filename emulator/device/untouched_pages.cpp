#include "device/untouched_pages.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "device/buffers.hpp"

namespace cudalab::device {
namespace {

int64_t blocksOf(const protocol::Descriptor& file) {
    struct stat status {};
    return fstat(file.get(), &status) == 0 ? status.st_blocks : -1;
}

// Some sandboxes stand in for Linux without doing so.
bool kernelCountsTouchedPages() {
    const SharedMemory probe = createSharedMemory(1);
    const bool wasHole = blocksOf(probe.descriptor) == 0;
    *static_cast<volatile std::byte*>(probe.bytes.get()) = std::byte{1};
    return wasHole && blocksOf(probe.descriptor) > 0 && lseek(probe.descriptor.get(), 0, SEEK_DATA) == 0;
}

// Returns whether that was all of the allocation.
bool defineTouched(Allocation& allocation, int file) {
    const auto size = static_cast<off_t>(allocation.size);
    for (off_t end = 0; end < size;) {
        off_t begin = lseek(file, end, SEEK_DATA);
        if (begin < 0 && errno == ENXIO) break;
        end = lseek(file, begin, SEEK_HOLE);
        if (begin < 0 || end <= begin) begin = 0, end = size;  // this kernel cannot tell
        end = std::min(end, size);
        if (begin < end) allocation.defined.define(begin, end - begin);
        if (begin == 0 && end == size) return true;
    }
    return false;
}

}  // namespace

void UntouchedPages::watch(Allocation& allocation, const protocol::Descriptor& file) {
    constexpr size_t mostWatched = 32;
    static const bool systemCounts = kernelCountsTouchedPages();
    if (!systemCounts || watched_.size() >= mostWatched) return;
    protocol::Descriptor own(dup(file.get()));
    if (!own) return;
    allocation.defined = DefinedBytes(allocation.size);
    watched_[&allocation] = {std::move(own)};
}

void UntouchedPages::update() {
    for (auto entry = watched_.begin(); entry != watched_.end();) {
        auto& [file, blocks] = entry->second;
        const int64_t now = blocksOf(file);
        const bool complete = std::exchange(blocks, now) != now && defineTouched(*entry->first, file.get());
        entry = complete ? watched_.erase(entry) : std::next(entry);
    }
}

}  // namespace cudalab::device
