#include <algorithm>

#include "checks/bounds.hpp"
#include "compiler/addresses.hpp"
#include "engine/memory_access.hpp"
#include "engine/spoilt.hpp"

namespace cudalab {
namespace {

// Accesses the same offset in the stacks of all active lanes.
void accessAt(Core& core, const Instruction& instruction, const Site& site, uint64_t address, uint32_t offset) {
    LocalMemory& local = core.warp->local;
    const LaneMask lanes = core.active();
    const uint32_t bytes = site.rowBytes();
    const uint32_t unused = 32 - 8 * bytes;
    const Row taking = predicateOf(lanes);
    for (uint32_t row = 0; row < site.rowCount(); ++row) {
        const uint32_t at = offset + row * bytes;
        const uint32_t shift = at % 4 * 8;
        Row& word = local.words[at / 4];
        LaneMask* defined = &local.defined[at];
        const auto placeOf = [&](uint32_t lane) { return localPlace(core, lane, at); };
        if (site.access == Access::read) {
            const uint32_t keep = site.isSigned ? ~0U : ~0U >> unused;
            core.write(instruction.rows[row], rowOf([&](uint32_t lane) {
                           return (static_cast<int32_t>(word[lane] >> shift << unused) >> unused) & keep;
                       }));
            LaneMask undefined = lanes;
            for (uint32_t byte = 0; byte < bytes; ++byte) undefined &= ~defined[byte];
            if (undefined == 0 || !tracksUndefined(site, address)) continue;
            core.markUndefined(instruction.rows[row], undefined,
                               {Origin::Kind::memory, site.elementBytes, core.lineOf(site.line),
                                core.warp->firstThread + firstLane(undefined), address + uint64_t{row} * bytes});
            recallSpoilt(core, instruction.rows[row], undefined, placeOf);
            continue;
        }
        const RowRef source = instruction.rows[instruction.outputs + 2 + row];
        const Row& value = core.read(source);
        const uint32_t field = ~0U >> unused << shift;
        word = rowOf(
            [&](uint32_t lane) { return word[lane] ^ ((word[lane] ^ value[lane] << shift) & field & taking[lane]); });
        const LaneMask undefined =
            site.inLibrary ? reportStored(core, source, lanes, site) : noteSpoilt(core, source, lanes, placeOf);
        for (uint32_t byte = 0; byte < bytes; ++byte) defined[byte] = (defined[byte] & ~lanes) | (lanes & ~undefined);
    }
}

}  // namespace

void accessLocal(Core& core, const Instruction& instruction) {
    const Site& site = core.program.sites[instruction.mode];
    const LaneMask active = core.active();
    const Row low = core.read(instruction.rows[instruction.outputs]);
    const Row high = core.read(instruction.rows[instruction.outputs + 1]);
    for (LaneMask rest = active; rest != 0; rest &= ~core.active()) {
        const uint32_t first = firstLane(rest);
        core.activate(rest & lanesWhere([&](uint32_t lane) {
                          return ((low[lane] ^ low[first]) | (high[lane] ^ high[first])) == 0;
                      }));
        core.sites[instruction.mode].counters.localRequests += site.rowCount();
        const uint64_t address = (uint64_t{high[first]} << 32 | low[first]) + site.offset;
        const auto local = address::Local::decode(address);
        const auto offset = static_cast<uint32_t>(local.offset);
        if (site.access == Access::atomic) {
            reportLocalAtomic(core.reporter, {site, core.lineOf(site.line), core.warp->firstThread + first, address});
            throw Stop{Fault::illegalAddress};
        }
        if (offset % site.bytes == 0 && offset >= local.start &&
            uint64_t{offset} + site.bytes <=
                std::min<uint64_t>(local.start + core.program.localObject(local.object).size,
                                   core.warp->local.defined.size())) {
            accessAt(core, instruction, site, address, offset);
            continue;
        }
        forEachLane(core.active(), [&](uint32_t lane) { rejectAccess(core, site, lane, address); });
        for (uint32_t output = 0; output < instruction.outputs; ++output) core.write(instruction.rows[output], Row{});
    }
    core.activate(active);
}

void openStackFrame(Core& core) {
    LocalMemory& local = core.warp->local;
    const Frame& frame = *core.frame;
    if (local.defined.size() < frame.stackEnd) {
        local.defined.resize(frame.stackEnd);
        local.words.resize(frame.stackEnd / 4);
    }
    const LaneMask others = ~core.active();
    for (uint32_t byte = frame.stackBase; byte < frame.stackEnd; ++byte) local.defined[byte] &= others;
}

}  // namespace cudalab
