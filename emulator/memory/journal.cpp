#include "memory/journal.hpp"

#include <algorithm>
#include <bit>

#include "base/rounding.hpp"

namespace cudalab {

void Journal::save(Allocation& allocation, uint64_t offset) {
    Shard& shard = shardOf(allocation.address + offset);
    const std::lock_guard lock(shard.mutex);
    const auto [entry, added] = shard.pages.try_emplace(allocation.address + offset);
    if (!added) return;
    Page& page = entry->second;
    page.allocation = &allocation;
    const uint64_t bytes = std::min(Footprint::pageBytes, allocation.size - offset);
    if (allocation.defined.none(offset, bytes)) return;
    page.data.assign(allocation.data() + offset, allocation.data() + offset + bytes);
    std::copy_n(allocation.defined.words() + offset / 64, unitsFor(bytes, 64), page.defined.begin());
}

void Journal::undo(const Footprint& written) {
    for (const Access access : {Access::write, Access::atomic})
        for (const auto& [address, touched] : written.pages(access)) {
            const auto saved = shardOf(address).pages.find(address);
            if (saved == shardOf(address).pages.end()) continue;
            const Page& page = saved->second;
            Allocation& allocation = *page.allocation;
            for (uint64_t word = 0; word < touched.bytes.size(); ++word)
                for (uint64_t rest = touched.bytes[word]; rest != 0;) {
                    // One run of written bytes that were all defined, or all undefined.
                    const int start = std::countr_zero(rest);
                    const bool defined = (page.defined[word] >> start & 1) != 0;
                    const int bytes =
                        std::countr_one((rest & (defined ? page.defined[word] : ~page.defined[word])) >> start);
                    rest &= ~(~0ULL >> (64 - bytes) << start);
                    const uint64_t inPage = word * 64 + start;
                    const uint64_t offset = address - allocation.address + inPage;
                    if (page.data.empty())
                        std::fill_n(allocation.data() + offset, bytes, std::byte{});
                    else
                        std::copy_n(page.data.data() + inPage, bytes, allocation.data() + offset);
                    if (defined)
                        allocation.defined.define(offset, bytes);
                    else
                        allocation.defined.undefine(offset, bytes);
                }
        }
}

}  // namespace cudalab
