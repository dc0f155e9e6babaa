// Shared and local memory are a kernel's scratch paper: what was computed from an undefined value may lie there, as
// past the end of a scan. Such a word stays undefined and keeps its origin, for the finding if it ever matters.
#pragma once

#include "engine/core.hpp"

namespace cudalab {

// A shared word's place is its offset.
inline uint64_t localPlace(const Core& core, uint32_t lane, uint32_t offset) {
    const uint64_t thread = (core.warp->firstThread + lane) % (1U << core.plan.scene.blockShift);
    return (thread + 1) << 32 | offset;
}

// For a store of the row to scratch memory. Returns the lanes whose words become undefined.
template <class PlaceOf>
LaneMask noteSpoilt(Core& core, RowRef row, LaneMask lanes, PlaceOf placeOf) {
    if (!core.warp->tainted) return 0;
    const Taint& taint = taintOf(core.frame->taints.data(), row);
    auto& spoilt = core.block->spoilt;
    forEachLane(lanes & taint.computed, [&](uint32_t lane) { spoilt[placeOf(lane)] = taint.origin; });
    if (!spoilt.empty())
        forEachLane(lanes & taint.undefined & ~taint.computed, [&](uint32_t lane) { spoilt.erase(placeOf(lane)); });
    return lanes & taint.undefined;
}

// For a store anywhere else, or by a library, whose loads are not followed. Returns the lanes that were only moved.
inline LaneMask reportStored(Core& core, RowRef row, LaneMask lanes, const Site& site) {
    if (!core.warp->tainted) return 0;
    const Taint& taint = taintOf(core.frame->taints.data(), row);
    if (const LaneMask computed = lanes & taint.computed)
        reportUndefinedUse(core.reporter, taint.origin, computed, "went into a result that was stored",
                           core.lineOf(site.line));
    return lanes & taint.undefined & ~taint.computed;
}

inline const Origin* spoiltBy(const Core& core, uint64_t place) {
    const auto entry = core.block->spoilt.find(place);
    return entry == core.block->spoilt.end() ? nullptr : &entry->second;
}

// After a load that found these lanes' words undefined.
template <class PlaceOf>
void recallSpoilt(Core& core, RowRef row, LaneMask undefined, PlaceOf placeOf) {
    if (core.block->spoilt.empty()) return;
    const LaneMask spoilt =
        undefined & lanesWhere([&](uint32_t lane) { return spoiltBy(core, placeOf(lane)) != nullptr; });
    if (spoilt != 0) core.markUndefined(row, spoilt, *spoiltBy(core, placeOf(firstLane(spoilt))), true);
}

}  // namespace cudalab
