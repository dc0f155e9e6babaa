// Lets a launch be undone: keeps each page as it was before its first write.
#pragma once

#include <array>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "memory/address_space.hpp"
#include "memory/footprint.hpp"

namespace cudalab {

class Journal {
public:
    // Thread-safe. Call it before writing to the page that starts at `offset`.
    void save(Allocation& allocation, uint64_t offset);
    // Restores only the bytes written, since the host may be using the rest of a managed page.
    void undo(const Footprint& written);

private:
    struct Page {
        Allocation* allocation = nullptr;
        std::vector<std::byte> data;  // empty if nothing was defined
        std::array<uint64_t, Footprint::pageBytes / 64> defined{};
    };
    struct Shard {
        std::mutex mutex;
        std::unordered_map<uint64_t, Page> pages;
    };
    Shard& shardOf(uint64_t address) { return shards_[address / Footprint::pageBytes % shards_.size()]; }

    std::array<Shard, 61> shards_;
};

}  // namespace cudalab
