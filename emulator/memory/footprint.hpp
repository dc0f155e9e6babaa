// The bytes of global memory that one launch or copy touches, to hold against other work that may overlap it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/finding.hpp"

namespace cudalab {

enum class Access : uint8_t { read, write, atomic };

// Reads agree with reads, and atomics with atomics.
inline bool conflicting(Access a, Access b) { return a != b || a == Access::write; }

class Footprint {
public:
    static constexpr uint64_t pageBytes = 4096;

    struct Touch {
        Access access{};
        Location location;  // for a kernel, the first line that touched that page in that way
    };
    struct Conflict {
        uint64_t address = 0;
        Touch mine;
        Touch theirs;
    };
    struct Page {
        std::array<uint64_t, pageBytes / 64> bytes{};
        const Location* location = nullptr;  // belongs to the kernel's module
    };
    struct Range {
        uint64_t address = 0;
        uint64_t size = 0;
        Touch touch;
    };

    // For copies and host accesses.
    void add(uint64_t address, uint64_t size, Access access, Location location);
    // For kernels: the bitmap of the page that holds the address. It never moves.
    Page& page(uint64_t address, Access access, const Location& location);
    void merge(Footprint&& other);

    [[nodiscard]] std::optional<Conflict> conflictWith(const Footprint& theirs) const;
    // Everything touched in this way, with a kernel's bytes rounded out to whole pages.
    [[nodiscard]] std::vector<Range> coarseRanges(Access access) const;
    [[nodiscard]] bool empty() const;
    [[nodiscard]] const std::map<uint64_t, Page>& pages(Access access) const {
        return pages_[static_cast<size_t>(access)];
    }

private:
    std::array<std::map<uint64_t, Page>, 3> pages_;  // by Access, then by first address
    std::vector<Range> ranges_;
};

// What a kernel wrote in the manner of a flag, which the host may watch while the kernel runs.
struct Signals {
    Footprint flags;
    bool fenced = false;  // a fence came before one of them, so it vouches for the kernel's other writes
};

}  // namespace cudalab
