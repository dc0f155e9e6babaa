#include "engine/perform.hpp"

#include <utility>

#include "compiler/addresses.hpp"
#include "engine/scramble.hpp"
#include "engine/spoilt.hpp"

namespace cudalab {
namespace {

Origin originOf(const Request& request, uint32_t lane, uint32_t within) {
    return {Origin::Kind::memory, request.site.elementBytes, request.core.lineOf(request.site.line),
            request.core.warp->firstThread + lane, request.address + request.state.shape.delta[lane] + within};
}

// Where each lane's part of a row is, in the array's storage.
auto offsetsOf(const Request& request, uint32_t row) {
    return [&request, row](uint32_t lane) {
        return request.offset + request.state.shape.delta[lane] + row * request.site.rowBytes();
    };
}

// Each block has its own shared memory at the same addresses.
uint64_t flagAt(const Request& request, uint32_t delta) {
    const uint64_t address = request.address + delta;
    const uint64_t block = request.core.warp->firstThread >> request.core.plan.scene.blockShift;
    return address::tagOf(address) == address::Tag::shared ? address ^ block << 32 : address;
}

template <class Visit>
void forEachFlag(const Request& request, Visit visit) {
    const Shape& shape = request.state.shape;
    forEachLane(shape.uniform ? 1U << shape.first : shape.lanes,
                [&](uint32_t lane) { visit(flagAt(request, shape.delta[lane])); });
}

template <class T>
void applyUpdates(const Request& request, std::byte* lowest, isa::AtomicUpdate update) {
    Core& core = request.core;
    const Shape& shape = request.state.shape;
    const RowRef* values = request.values();
    const auto operand = [&](uint32_t index, uint32_t lane) -> uint64_t {
        return sizeof(T) == 8 ? wideValue(core, values + size_t{2} * index, lane) : core.read(values[index])[lane];
    };
    std::array<Row, 2> old{};
    bool changed = false;
    forEachLaneInTurn(shape.lanes, turnKey(core.warp->firstThread), [&](uint32_t lane) {
        T& value = *reinterpret_cast<T*>(lowest + shape.delta[lane]);
        const uint64_t before = value;
        value = update(before, operand(0, lane), operand(1, lane));
        changed |= value != before;
        old[0][lane] = before;
        old[1][lane] = before >> 32;
    });
    for (uint32_t output = 0; output < request.instruction.outputs; ++output)
        core.write(request.instruction.rows[output], old[output]);
    if (changed) core.idlePolls = 0;
}

}  // namespace

// A word that is partly defined counts as defined: the rest may be a struct's padding.
void markUndefinedLoad(const Request& request, const DefinedBytes& defined, bool shared) {
    const Site& site = request.site;
    const Shape& shape = request.state.shape;
    if (!tracksUndefined(site, request.address)) return;
    const uint32_t rowBytes = site.rowBytes();
    const uint64_t rowBits = (1U << rowBytes) - 1;
    for (uint32_t row = 0; row < site.rowCount(); ++row) {
        LaneMask undefined = 0;
        for (uint32_t lane = 0; lane < laneCount; ++lane) {
            const uint32_t at = request.offset + shape.delta[lane] + row * rowBytes;
            undefined |= static_cast<LaneMask>(
                             (__atomic_load_n(defined.words() + at / 64, __ATOMIC_RELAXED) >> at % 64 & rowBits) == 0)
                         << lane;
        }
        undefined &= shape.lanes;
        if (undefined == 0) continue;
        const RowRef output = request.instruction.rows[row];
        request.core.markUndefined(output, undefined, originOf(request, firstLane(undefined), row * rowBytes));
        if (shared) recallSpoilt(request.core, output, undefined, offsetsOf(request, row));
    }
}

// A value that was only moved leaves its copy undefined. One that was computed on is a finding, or else is spoilt.
void storeUndefined(const Request& request, DefinedBytes& defined, bool shared) {
    Core& core = request.core;
    const Site& site = request.site;
    const LaneMask lanes = request.state.shape.lanes;
    for (uint32_t row = 0; row < site.rowCount(); ++row) {
        const auto offsetOf = offsetsOf(request, row);
        const RowRef value = request.values()[row];
        const LaneMask undefined = shared && !site.inLibrary ? noteSpoilt(core, value, lanes, offsetOf)
                                                             : reportStored(core, value, lanes, site);
        forEachLane(undefined, [&](uint32_t lane) { defined.undefine(offsetOf(lane), site.rowBytes()); });
    }
}

void sampleCache(const Request& request) {
    const Core& core = request.core;
    core.block->cache.record({request.state.shape, request.address, request.site.access == Access::read,
                              core.warp->firstThread, core.block->clock.time},
                             request.state.sample);
}

// L2 takes a run of neighbouring lanes a sector at a time, and any others one by one. But where a whole warp adds
// integers at one address, ptxas adds them up first.
void countGlobalAtomics(const Request& request) {
    constexpr uint32_t hashBits = 10;
    const Shape& shape = request.state.shape;
    std::vector<uint64_t>& bySector = request.core.atomicsBySector;
    bySector.resize(1U << hashBits);
    const auto count = [&](uint32_t delta) {
        ++bySector[(request.address + delta) / sectorBytes * 0x9e3779b97f4a7c15 >> (64 - hashBits)];
        ++request.state.atomics;
    };
    if (shape.contiguous || (shape.uniform && !request.site.floating)) {
        for (uint32_t delta = 0; delta < shape.span; delta += sectorBytes) count(delta);
    } else {
        forEachLane(shape.lanes, [&](uint32_t lane) { count(shape.delta[lane]); });
    }
}

void acquireFrom(const Request& request) {
    Core& core = request.core;
    core.communicated |= address::tagOf(request.address) == address::Tag::global;
    const uint32_t seen = core.read(request.instruction.rows[0])[request.state.shape.first];
    core.warp->polled = (core.warp->polled * 31 + request.address * 0x9e3779b97f4a7c15 + seen + core.active()) | 1;
    if (core.order.anyPublished())
        forEachFlag(request, [&](uint64_t flag) { core.order.acquire(core.warp->clock, flag); });
}

void publishTo(const Request& request) {
    Core& core = request.core;
    if (request.site.access == Access::write) {
        core.idlePolls = 0;
        // CUB's blocks hand on a count with no fence, and then overwrite the input that went into it.
        if (request.site.inLibrary && address::tagOf(request.address) == address::Tag::global)
            core.order.fence(core.block->clock, core.warp->clock, core.active(), false);
    }
    if (core.warp->clock.fenced != 0)
        forEachFlag(request, [&](uint64_t flag) { core.order.publish(core.warp->clock, flag); });
}

// An ordinary atomic is a result that the host must wait for, unless the kernel shows that it has the host in mind.
void signalHost(const Request& request, const Buffer& buffer) {
    Core& core = request.core;
    const Site& site = request.site;
    if (!buffer.allocation->hostVisible() || (site.access == Access::atomic && !core.program.addressesHost)) return;
    core.signals.fenced |= core.warp->clock.fenced != 0;
    const Location& location = core.program.lines[core.lineOf(site.line)].location;
    forEachFlag(request, [&](uint64_t flag) {
        bits::set(core.signals.flags.page(flag, Access::write, location).bytes.data(), flag % Footprint::pageBytes,
                  site.bytes);
    });
}

void updateAtomically(const Request& request, std::byte* data, DefinedBytes& defined, bool shared) {
    Core& core = request.core;
    const Site& site = request.site;
    SiteState& state = request.state;
    const Shape& shape = state.shape;
    const auto lanes = static_cast<uint32_t>(std::popcount(shape.lanes));
    core.executed += 4 + lanes;  // what it takes to emulate, so that an endless loop of them ends as soon as any other
    (shared ? state.counters.sharedAtomics : state.counters.globalAtomics) += lanes;
    state.counters.atomicConflicts += lanes - distinctAddresses(shape);
    // Shared memory has no floating-point atomics, so ptxas loops on a load and a compare-and-swap.
    if (shared && site.floating) state.counters.sharedLoadWavefronts += mostLanesInABank(shape);

    if (!defined.inPrefix(request.offset, shape.span))
        forEachLane(shape.lanes, [&](uint32_t lane) {
            const uint32_t at = request.offset + shape.delta[lane];
            // No atomic is optimised away, and a twin cannot tell whether a library made this one.
            if (!site.exchanges && !core.program.debug && defined.none(at, site.bytes) &&
                tracksUndefined(site, request.address)) {
                const Origin here = originOf(request, lane, 0);
                const Origin* earlier = shared ? spoiltBy(core, at) : nullptr;
                reportUndefinedUse(core.reporter, earlier ? *earlier : here, 1U << lane, "went into an atomic",
                                   here.line);
            }
            defined.define(at, site.bytes);
        });
    const isa::AtomicUpdate update = site.update[shared ? 1 : 0];
    if (site.bytes == 4)
        applyUpdates<uint32_t>(request, data + request.offset, update);
    else if (site.bytes == 8)
        applyUpdates<uint64_t>(request, data + request.offset, update);
    else
        applyUpdates<uint16_t>(request, data + request.offset, update);
    acquireFrom(request);
    publishTo(request);
}

}  // namespace cudalab
