#include "engine/totals.hpp"

#include <algorithm>

namespace cudalab {

Totals::Totals(const std::vector<std::unique_ptr<Core>>& cores)
    : segments(cores[0]->tallies.size()), sites(cores[0]->sites.size()) {
    struct Traffic {
        uint64_t held = 0;
        uint64_t loaded = 0;
        uint64_t stored = 0;
    };
    std::map<uint64_t, Traffic> buffers;
    for (const auto& core : cores) {
        for (size_t index = 0; index < segments.size(); ++index) {
            segments[index].runs += core->tallies[index].runs;
            segments[index].lanes += core->tallies[index].lanes;
            segments[index].divergences += core->tallies[index].divergences;
        }
        for (size_t index = 0; index < sites.size(); ++index) {
            sites[index].counters += core->sites[index].counters;
            sites[index].sample += core->sites[index].sample;
            sites[index].atomics += core->sites[index].atomics;
        }
        for (const auto& [address, buffer] : core->buffers) {
            Traffic& traffic = buffers[address];
            traffic.held = (buffer.size + sectorBytes - 1) / sectorBytes;
            traffic.loaded += buffer.loadedSectors;
            traffic.stored += buffer.storedSectors;
        }
        instructions += core->instructionsOfWarps;
        loads += core->loadsOfWarps;
        // A kernel with global atomics has one core.
        if (!core->atomicsBySector.empty()) hottestAtomics = std::ranges::max(core->atomicsBySector);
    }
    for (const auto& [address, traffic] : buffers) {
        firstReads += std::min(traffic.loaded, traffic.held);
        firstWrites += std::min(traffic.stored, traffic.held);
    }
}

}  // namespace cudalab
