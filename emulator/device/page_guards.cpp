#include "device/page_guards.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/rounding.hpp"

namespace cudalab::device {

using protocol::PageAccess;
using protocol::Protection;

namespace {

void extend(std::vector<Protection>& list, const Protection& next) {
    if (!list.empty() && list.back().end == next.begin && list.back().access == next.access)
        list.back().end = next.end;
    else
        list.push_back(next);
}

}  // namespace

uint64_t pageBytes() {
    static const auto bytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
    return bytes;
}

Protection pagesAround(uint64_t address, uint64_t size, PageAccess access) {
    return {address - address % pageBytes(), roundUp(address + size, pageBytes()), access};
}

Protection pagesWithin(uint64_t address, uint64_t size, PageAccess access) {
    const uint64_t end = address + size;
    return {roundUp(address, pageBytes()), end - end % pageBytes(), access};
}

void PageGuards::add(const Protection& guard) {
    if (guard.begin >= guard.end) return;
    changed_ |= wanted_.insert(guard).second;
    overridden_ |= guard.access == PageAccess::all;
}

void PageGuards::clear() {
    changed_ |= !wanted_.empty();
    wanted_.clear();
    overridden_ = false;
}

void PageGuards::enforce() {
    if (!std::exchange(overridden_, false)) return;
    std::erase_if(wanted_, [](const Protection& guard) { return guard.access == PageAccess::all; });
    changed_ = true;
}

void PageGuards::unmap(uint64_t address, uint64_t size) {
    unmapped_.push_back(pagesAround(address, size, PageAccess::unmapped));
}

PageAccess PageGuards::accessAt(uint64_t address) const {
    const auto guard = std::ranges::upper_bound(applied_, address, {}, &Protection::end);
    return guard != applied_.end() && guard->begin <= address ? guard->access : PageAccess::all;
}

std::vector<Protection> PageGuards::takeChanges() {
    std::vector<Protection> changes = std::exchange(unmapped_, {});
    if (!std::exchange(changed_, false) && forgotten_.empty()) return changes;

    // A sweep over the edges of all ranges, counting the guards of each access, and the forgotten ranges.
    constexpr size_t forgotten = 3;
    std::map<uint64_t, std::array<int, 4>> edges;
    const auto mark = [&](const Protection& range, size_t counter, int step) {
        edges[range.begin][counter] += step;
        edges[range.end][counter] -= step;
    };
    for (const Protection& guard : wanted_) mark(guard, static_cast<size_t>(guard.access), 1);
    for (const Protection& guard : applied_) mark(guard, 0, 0);
    for (const Protection& range : std::exchange(forgotten_, {})) mark(range, forgotten, 1);

    std::vector<Protection> next;
    std::array<int, 4> inside{};
    uint64_t begin = 0;
    for (const auto& [end, steps] : edges) {
        const auto within = [&](PageAccess access) { return inside[static_cast<size_t>(access)] > 0; };
        PageAccess access = PageAccess::all;
        if (within(PageAccess::readOnly)) access = PageAccess::readOnly;
        if (within(PageAccess::none)) access = PageAccess::none;
        if (within(PageAccess::all)) access = PageAccess::all;
        if (access != PageAccess::all) extend(next, {begin, end, access});
        if (access != accessAt(begin) || inside[forgotten] > 0) extend(changes, {begin, end, access});
        std::ranges::transform(inside, steps, inside.begin(), std::plus());
        begin = end;
    }
    applied_ = std::move(next);
    return changes;
}

}  // namespace cudalab::device
