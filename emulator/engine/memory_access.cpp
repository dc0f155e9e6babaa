#include "engine/memory_access.hpp"

#include "checks/bounds.hpp"
#include "compiler/addresses.hpp"
#include "engine/buffers.hpp"
#include "engine/perform.hpp"
#include "engine/spoilt.hpp"

namespace cudalab {
namespace {

using address::Tag;

// Makes the site's shape that of these addresses, and returns the lowest.
[[gnu::always_inline]] inline uint32_t fitShape(SiteState& state, const Site& site, const Row& addresses,
                                                LaneMask lanes) {
    if (!state.shape.matches(addresses, lanes)) [[unlikely]] {
        state.shape.measure(addresses, lanes, site.bytes);
        state.windowFit = SiteState::Windows::unknown;
        state.costs.clear();
        state.note = {};
    } else if (state.windowFit == SiteState::Windows::unknown) [[unlikely]] {
        transfer::findWindows(state);
        state.shape.findRuns();
    }
    return state.shape.baseOf(addresses);
}

// The offset in the block's shared memory of `bytes` bytes that lie within one variable; else noIndex.
[[gnu::always_inline]] inline uint32_t sharedOffsetOf(const Core& core, uint32_t address, uint32_t bytes) {
    const uint32_t number = address::sharedVariable(address);
    if (number >= core.plan.sharedExtents.size()) return noIndex;
    const Plan::Extent& extent = core.plan.sharedExtents[number];
    const uint32_t within = address - extent.address;
    return uint64_t{within} + bytes <= extent.size ? extent.offset + within : noIndex;
}

[[gnu::always_inline]] inline bool holds(const Buffer* buffer, const Site& site, uint64_t address, uint32_t bytes) {
    return buffer != nullptr && address - buffer->address < buffer->size &&
           address - buffer->address + bytes <= buffer->size && (site.access == Access::read || !buffer->constant);
}

// Does the access if all its lanes are valid and in one array.
template <Access access, bool knownShared>
[[gnu::always_inline]] inline bool tryWhole(Core& core, const Instruction& instruction, const Row& low, uint32_t high,
                                            int64_t displacement) {
    const Site& site = core.program.sites[instruction.mode];
    SiteState& state = core.sites[instruction.mode];
    uint64_t address = (uint64_t{high} << 32 | fitShape(state, site, low, core.active())) + displacement;
    if (!state.shape.aligned || (address & (site.bytes - 1)) != 0) [[unlikely]]
        return false;
    if (knownShared || address::tagOf(address) == Tag::shared) {
        const uint32_t offset = sharedOffsetOf(core, address, state.shape.span);
        if (offset == noIndex) [[unlikely]]
            return false;
        performShared<access>(
            {core, instruction, site, state, address::tagged(Tag::shared, static_cast<uint32_t>(address)), offset});
        return true;
    }
    if (!holds(state.buffer, site, address, state.shape.span)) [[unlikely]] {
        state.buffer = bufferAt(core, address);
        if (!holds(state.buffer, site, address, state.shape.span)) return false;
    }
    performGlobal<access>(
        {core, instruction, site, state, address, static_cast<uint32_t>(address - state.buffer->address)},
        *state.buffer);
    return true;
}

bool readsParameters(const Core& core, const Site& site, uint64_t address) {
    const uint64_t size = core.plan.launch.parameters.size();
    return site.access == Access::read && site.bytes <= size && address - address::firstParameter <= size - site.bytes;
}

// Lanes that are in different arrays or spaces go in turns, and invalid ones are reported. Those load zeros.
template <Access access>
[[gnu::noinline]] void accessInParts(Core& core, const Instruction& instruction) {
    const Site& site = core.program.sites[instruction.mode];
    const LaneMask active = core.active();
    const Row low = core.read(instruction.rows[instruction.outputs]);
    const Row high = core.read(instruction.rows[instruction.outputs + 1]);
    const LaneMask local =
        active & lanesWhere([&](uint32_t lane) { return high[lane] >> 28 == static_cast<uint32_t>(Tag::local); });
    if (local != 0) {
        core.activate(local);
        accessLocal(core, instruction);
    }
    Row offsets{};
    std::array<uint64_t, laneCount> arrays{};  // an address that stands for the lane's array
    LaneMask valid = 0;
    LaneMask parameters = 0;
    Buffer* buffer = nullptr;
    forEachLane(active & ~local, [&](uint32_t lane) {
        uint64_t address = (uint64_t{high[lane]} << 32 | low[lane]) + site.offset;
        offsets[lane] = address;
        if (site.space == ptx::Space::shared) address = address::tagged(Tag::shared, offsets[lane]);
        const bool isShared = address::tagOf(address) == Tag::shared;
        if (!isShared && !holds(buffer, site, address, site.bytes)) buffer = bufferAt(core, address);
        if (address % site.bytes == 0 && (isShared ? sharedOffsetOf(core, address, site.bytes) != noIndex
                                                   : holds(buffer, site, address, site.bytes))) {
            valid |= 1U << lane;
            arrays[lane] = isShared ? address::tagged(Tag::shared, address::sharedVariable(address)) : buffer->address;
        } else if (address % site.bytes == 0 && readsParameters(core, site, address)) {
            parameters |= 1U << lane;
        } else {
            rejectAccess(core, site, lane, address);
        }
    });
    if (const LaneMask rejected = active & ~(local | valid | parameters)) {
        core.activate(rejected);
        for (uint32_t output = 0; output < instruction.outputs; ++output) core.write(instruction.rows[output], Row{});
    }
    if (parameters != 0) {
        core.activate(parameters);
        SiteState state;
        const uint32_t offset =
            fitShape(state, site, offsets, parameters) - static_cast<uint32_t>(address::firstParameter);
        transfer::load(core, instruction.rows, site, state, core.plan.launch.parameters.data() + offset, 0);
    }
    // The hardware makes one request of them all.
    Counters& counters = core.sites[instruction.mode].counters;
    const Counters before = counters;
    while (valid != 0) {
        const uint64_t array = arrays[firstLane(valid)];
        core.activate(valid & lanesWhere([&](uint32_t lane) { return arrays[lane] == array; }));
        valid &= ~core.active();
        tryWhole<access, false>(core, instruction, offsets, address::highWord(array), 0);
    }
    for (uint64_t Counters::*requests : {&Counters::globalLoadRequests, &Counters::globalStoreRequests})
        counters.*requests = std::min(counters.*requests, before.*requests + 1);
    core.activate(active);
}

template <Access access, bool knownShared>
void handle(Lanes& lanes, const Instruction& instruction) {
    auto& core = static_cast<Core&>(lanes);
    const RowRef* address = instruction.rows + instruction.outputs;
    uint32_t high = 0;
    if constexpr (!knownShared) {
        const Row& highs = core.read(address[1]);
        high = highs[firstLane(core.active())];
        const LaneMask alike = lanesWhere([&](uint32_t lane) { return highs[lane] == high; });
        if ((core.active() & ~alike) != 0) [[unlikely]]
            return accessInParts<access>(core, instruction);
        if (high >> 28 == static_cast<uint32_t>(Tag::local)) return accessLocal(core, instruction);
    }
    if (!tryWhole<access, knownShared>(core, instruction, core.read(address[0]), high,
                                       core.program.sites[instruction.mode].offset)) [[unlikely]]
        accessInParts<access>(core, instruction);
}

template <Access access>
Handler handlerIn(ptx::Space space) {
    return space == ptx::Space::shared ? handle<access, true> : handle<access, false>;
}

}  // namespace

Handler accessHandler(const Site& site) {
    if (site.access == Access::read) return handlerIn<Access::read>(site.space);
    return site.access == Access::write ? handlerIn<Access::write>(site.space) : handle<Access::atomic, false>;
}

void rejectAccess(Core& core, const Site& site, uint32_t lane, uint64_t address) {
    constexpr uint64_t instructionsWorth = 20;
    core.executed += instructionsWorth;
    const BadAccess access{site, core.lineOf(site.line), core.warp->firstThread + lane, address};
    const bool isMemory = address::tagOf(address) != Tag::global || core.plan.scene.memory.nearest(address) != nullptr;
    if (isMemory && address % site.bytes != 0) {
        reportMisaligned(core.reporter, access);
        throw Stop{Fault::misalignedAddress};
    }
    if (reportInvalidAddress(core.reporter, access)) throw Stop{Fault::illegalAddress};
}

std::optional<std::byte> peek(Core& core, uint32_t lane, uint64_t address) {
    const Site site{.bytes = 1};
    if (address::tagOf(address) == Tag::local) {
        const auto offset = static_cast<uint32_t>(address::Local::decode(address).offset);
        if (offset / 4 >= core.warp->local.words.size()) return {};
        if (const Origin* origin = spoiltBy(core, localPlace(core, lane, offset));
            origin != nullptr && !hasLane(core.warp->local.defined[offset], lane))
            reportUndefinedUse(core.reporter, *origin, 1U << lane, "went into a result that was printed", origin->line);
        return static_cast<std::byte>(core.warp->local.words[offset / 4][lane] >> offset % 4 * 8);
    }
    if (address::tagOf(address) == Tag::shared) {
        const uint32_t offset = sharedOffsetOf(core, address, 1);
        return offset == noIndex ? std::nullopt : std::optional(core.block->shared[offset]);
    }
    if (readsParameters(core, site, address)) return core.plan.launch.parameters[address - address::firstParameter];
    const Buffer* buffer = bufferAt(core, address);
    return holds(buffer, site, address, 1) ? std::optional(buffer->data[address - buffer->address]) : std::nullopt;
}

}  // namespace cudalab
