// The protection of the client's pages: what it should be, and the changes that make it so.
#pragma once

#include <set>
#include <vector>

#include "protocol/messages.hpp"

namespace cudalab::device {

uint64_t pageBytes();
protocol::Protection pagesAround(uint64_t address, uint64_t size, protocol::PageAccess access);
protocol::Protection pagesWithin(uint64_t address, uint64_t size, protocol::PageAccess access);

class PageGuards {
public:
    // Where guards overlap, the stricter holds. One that allows `all` overrides the others.
    void add(const protocol::Protection& guard);
    void clear();
    // Ends the overrides.
    void enforce();
    void unmap(uint64_t address, uint64_t size);
    // The client has mapped these pages afresh, or may have changed their protection itself.
    void forget(const protocol::Protection& pages) { forgotten_.push_back(pages); }

    [[nodiscard]] std::vector<protocol::Protection> takeChanges();
    [[nodiscard]] bool any() const { return !applied_.empty(); }

private:
    [[nodiscard]] protocol::PageAccess accessAt(uint64_t address) const;

    std::set<protocol::Protection> wanted_;
    std::vector<protocol::Protection> applied_;  // sorted and disjoint
    std::vector<protocol::Protection> forgotten_;
    std::vector<protocol::Protection> unmapped_;
    bool changed_ = false;
    bool overridden_ = false;
};

}  // namespace cudalab::device
