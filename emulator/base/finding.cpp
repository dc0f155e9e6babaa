#include "base/finding.hpp"

#include <algorithm>
#include <array>

namespace cudalab {

std::string_view nameOf(FindingKind kind) {
    static constexpr std::array names{"out-of-bounds", "misaligned",     "uninitialized-read",
                                      "shared-race",   "global-race",    "barrier-divergence",
                                      "warp-mask",     "invalid-launch", "wrong-address-space",
                                      "missing-sync",  "bad-copy",       "use-after-free",
                                      "bad-free",      "leak",           "timeout"};
    return names.at(static_cast<size_t>(kind));
}

size_t Findings::add(Finding finding) {
    const auto same = std::ranges::find_if(list_, [&](const Finding& known) {
        return known.kind == finding.kind && std::ranges::is_permutation(known.locations, finding.locations);
    });
    if (same != list_.end()) {
        same->count += finding.count;
        return same - list_.begin();
    }
    list_.push_back(std::move(finding));
    return list_.size() - 1;
}

}  // namespace cudalab
