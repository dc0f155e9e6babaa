#include "memory/footprint.hpp"

#include <algorithm>
#include <bit>

#include "memory/bitmap.hpp"

namespace cudalab {
namespace {

constexpr std::array accesses{Access::read, Access::write, Access::atomic};
using Pages = std::map<uint64_t, Footprint::Page>;
using Conflict = Footprint::Conflict;

std::optional<Conflict> between(const Footprint::Range& mine, const Footprint::Range& theirs) {
    const uint64_t first = std::max(mine.address, theirs.address);
    if (first >= std::min(mine.address + mine.size, theirs.address + theirs.size)) return {};
    return Conflict{first, mine.touch, theirs.touch};
}

std::optional<Conflict> between(const Footprint::Range& mine, const Pages& theirs, Access theirAccess) {
    const uint64_t end = mine.address + mine.size;
    for (auto entry = theirs.lower_bound(mine.address & ~(Footprint::pageBytes - 1));
         entry != theirs.end() && entry->first < end; ++entry) {
        const uint64_t base = entry->first;
        const Footprint::Page& page = entry->second;
        const uint64_t first = std::max(base, mine.address);
        uint64_t address = 0;
        const auto isClear = [&](uint64_t word, uint64_t mask) {
            address = base + word * 64 + std::countr_zero(page.bytes[word] & mask);
            return (page.bytes[word] & mask) == 0;
        };
        if (!bits::everyWord(first - base, std::min(end, base + Footprint::pageBytes) - first, isClear))
            return Conflict{address, mine.touch, {theirAccess, *page.location}};
    }
    return {};
}

std::optional<Conflict> between(const Pages& mine, Access myAccess, const Pages& theirs, Access theirAccess) {
    if (theirs.empty()) return {};
    for (const auto& [base, page] : mine) {
        const auto other = theirs.find(base);
        if (other == theirs.end()) continue;
        for (size_t word = 0; word < page.bytes.size(); ++word)
            if (const uint64_t both = page.bytes[word] & other->second.bytes[word])
                return Conflict{base + word * 64 + std::countr_zero(both),
                                {myAccess, *page.location},
                                {theirAccess, *other->second.location}};
    }
    return {};
}

}  // namespace

void Footprint::add(uint64_t address, uint64_t size, Access access, Location location) {
    if (size > 0) ranges_.push_back({address, size, {access, std::move(location)}});
}

Footprint::Page& Footprint::page(uint64_t address, Access access, const Location& location) {
    Page& page = pages_[static_cast<size_t>(access)][address & ~(pageBytes - 1)];
    if (page.location == nullptr) page.location = &location;
    return page;
}

void Footprint::merge(Footprint&& other) {
    for (size_t access = 0; access < pages_.size(); ++access) {
        pages_[access].merge(other.pages_[access]);
        for (const auto& [base, theirs] : other.pages_[access]) {
            Page& mine = pages_[access][base];
            std::ranges::transform(mine.bytes, theirs.bytes, mine.bytes.begin(), std::bit_or());
        }
    }
    std::ranges::move(other.ranges_, std::back_inserter(ranges_));
}

std::optional<Conflict> Footprint::conflictWith(const Footprint& theirs) const {
    for (const Range& mine : ranges_)
        for (const Range& other : theirs.ranges_)
            if (conflicting(mine.touch.access, other.touch.access))
                if (auto conflict = between(mine, other)) return conflict;
    for (const Access access : accesses) {
        const Pages& myPages = pages_[static_cast<size_t>(access)];
        for (const Range& mine : ranges_)
            if (conflicting(mine.touch.access, access))
                if (auto conflict = between(mine, theirs.pages_[static_cast<size_t>(access)], access)) return conflict;
        for (const Range& other : theirs.ranges_)
            if (conflicting(access, other.touch.access))
                if (auto flipped = between(other, myPages, access))
                    return Conflict{flipped->address, flipped->theirs, flipped->mine};
        for (const Access other : accesses)
            if (conflicting(access, other))
                if (auto conflict = between(myPages, access, theirs.pages_[static_cast<size_t>(other)], other))
                    return conflict;
    }
    return {};
}

std::vector<Footprint::Range> Footprint::coarseRanges(Access access) const {
    std::vector<Range> ranges;
    for (const auto& [base, page] : pages_[static_cast<size_t>(access)]) {
        if (!ranges.empty() && ranges.back().address + ranges.back().size == base)
            ranges.back().size += pageBytes;
        else
            ranges.push_back({base, pageBytes, {access, *page.location}});
    }
    std::ranges::copy_if(ranges_, std::back_inserter(ranges), [=](const Range& r) { return r.touch.access == access; });
    return ranges;
}

bool Footprint::empty() const {
    return ranges_.empty() && std::ranges::all_of(pages_, [](const Pages& pages) { return pages.empty(); });
}

}  // namespace cudalab
