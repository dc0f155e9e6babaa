// One valid access of a warp to one array: counters, race check, the move itself, and definedness.
#pragma once

#include "engine/buffers.hpp"
#include "engine/memory_access.hpp"
#include "engine/transfer.hpp"

namespace cudalab {

struct Request {
    Core& core;
    const Instruction& instruction;
    const Site& site;
    SiteState& state;
    uint64_t address;  // of the lowest lane
    uint32_t offset;   // of the same, in the array's storage

    [[nodiscard]] const RowRef* values() const { return instruction.rows + instruction.outputs + 2; }
    [[nodiscard]] Stamp stamp() const {
        return Stamp::of(core.warp->firstThread, core.lineOf(site.line), core.block->clock.time,
                         site.strong || site.guess);
    }
};

// The parts that few accesses need.
void markUndefinedLoad(const Request& request, const DefinedBytes& defined, bool shared);
void storeUndefined(const Request& request, DefinedBytes& defined, bool shared);
void updateAtomically(const Request& request, std::byte* data, DefinedBytes& defined, bool shared);
void sampleCache(const Request& request);
void countGlobalAtomics(const Request& request);
void acquireFrom(const Request& request);
void publishTo(const Request& request);
void signalHost(const Request& request, const Buffer& buffer);

template <Access access, class Detector>
[[gnu::always_inline]] inline void checkRaces(const Request& request, Detector& detector, std::byte* data) {
    Core& core = request.core;
    const WarpAccess::Comparison comparison{core, request.values(), data + request.offset, transfer::storeComparing};
    detector.check({request.site, request.state.shape, request.offset, request.address, request.stamp(),
                    core.block->clock, core.warp->clock, comparison});
}

template <Access access>
[[gnu::always_inline]] inline void move(const Request& request, std::byte* data, uint64_t size, DefinedBytes& defined,
                                        bool shared) {
    Core& core = request.core;
    const Site& site = request.site;
    const Shape& shape = request.state.shape;
    const uint32_t offset = request.offset;
    if constexpr (access == Access::read) {
        transfer::load(core, request.instruction.rows, site, request.state, data + offset, size - offset);
        if (!defined.inPrefix(offset, shape.span) && (shape.span > 512 || !defined.all(offset, shape.span)))
            markUndefinedLoad(request, defined, shared);
        if (site.strong) [[unlikely]]
            acquireFrom(request);
    } else if constexpr (access == Access::write) {
        const RowRef* values = request.values();
        const uint32_t rowBytes = site.rowBytes();
        for (uint32_t at = 0; at < site.bytes; at += rowBytes)
            transfer::scatter(site, shape, core.read(*values++), data + offset + at);
        if (!defined.inPrefix(offset, shape.span)) {
            if (!shared && core.plan.mode == Plan::Mode::speculative)
                shape.forEachRange(
                    [&](uint32_t delta, uint32_t bytes) { defined.defineConcurrently(offset + delta, bytes); });
            else
                shape.forEachRange([&](uint32_t delta, uint32_t bytes) { defined.define(offset + delta, bytes); });
        }
        if (core.warp->tainted) [[unlikely]]
            storeUndefined(request, defined, shared);
        if (site.strong) [[unlikely]]
            publishTo(request);
    } else {
        updateAtomically(request, data, defined, shared);
    }
}

template <Access access>
[[gnu::always_inline]] inline void performShared(const Request& request) {
    SiteState& state = request.state;
    const Site& site = request.site;
    Block& block = *request.core.block;
    if constexpr (access != Access::atomic) {
        const Transactions cost = state.costs.at(sectorBytes + request.offset % 4, [&] {
            if (site.machineBytes == 0) return Transactions{};
            return wavefrontsOf(state.shape, request.offset + site.machineOffset, site.machineBytes,
                                access == Access::read);
        });
        (access == Access::read ? state.counters.sharedLoadWavefronts : state.counters.sharedStoreWavefronts) +=
            cost.actual;
        state.counters.sharedIdealWavefronts += cost.ideal;
    }
    if (access != Access::read ||
        !block.sharedRaces->deferRead(state.shape, state.note, request.offset, request.stamp()))
        checkRaces<access>(request, *block.sharedRaces, block.shared.data());
    move<access>(request, block.shared.data(), block.shared.size(), block.sharedDefined, true);
}

template <Access access>
[[gnu::always_inline]] inline void performGlobal(const Request& request, Buffer& buffer) {
    SiteState& state = request.state;
    Counters& counters = state.counters;
    if (access == Access::read && request.site.space == ptx::Space::constant) {
        counters.constantRequests += distinctAddresses(state.shape);
    } else if constexpr (access != Access::atomic) {
        const Transactions cost =
            state.costs.at(request.offset % sectorBytes, [&] { return sectorsOf(state.shape, request.offset); });
        ++(access == Access::read ? counters.globalLoadRequests : counters.globalStoreRequests);
        (access == Access::read ? counters.globalLoadSectors : counters.globalStoreSectors) += cost.actual;
        counters.globalIdealSectors += cost.ideal;
        (access == Access::read ? buffer.loadedSectors : buffer.storedSectors) += cost.actual;
        if (access == Access::read) ++request.core.warp->globalLoads;
        if (request.core.block->cache.isSampled()) [[unlikely]]
            sampleCache(request);
    } else {
        countGlobalAtomics(request);
    }
    if (access != Access::read && !buffer.races) [[unlikely]]
        startChecking(request.core, buffer);
    if (buffer.footprinted) {
        recordFootprint(request.core, buffer, request.site, state.shape, request.offset);
        if (access != Access::read && request.site.strong) signalHost(request, buffer);
    }
    if (buffer.races) checkRaces<access>(request, *buffer.races, buffer.data);
    move<access>(request, buffer.data, buffer.size, buffer.allocation->defined, false);
}

}  // namespace cudalab
