#include "engine/buffers.hpp"

namespace cudalab {

Buffer* bufferAt(Core& core, uint64_t address) {
    Allocation* allocation = core.plan.scene.memory.find(address);
    if (allocation == nullptr || allocation->freed) return nullptr;
    const auto [entry, added] = core.buffers.try_emplace(allocation->address);
    Buffer& buffer = entry->second;
    if (!added) return &buffer;
    const Plan& plan = core.plan;
    const auto planned = plan.uses.find(allocation->address);
    const Plan::Use use = planned == plan.uses.end() ? plan.otherUse : planned->second;
    buffer.allocation = allocation;
    buffer.address = allocation->address;
    buffer.size = allocation->size;
    buffer.data = allocation->data();
    buffer.constant = allocation->kind == MemoryKind::constant;
    buffer.granuleBytes = use.granuleBytes;
    buffer.footprinted = plan.launch.wholeFootprint || allocation->hostVisible();
    if (use.written && !buffer.constant) {
        buffer.races.emplace(FindingKind::globalRace, use.granuleBytes, core.order, core.reporter);
        buffer.footprinted |= plan.journal != nullptr;
    }
    if (plan.mode != Plan::Mode::speculative) allocation->defined.extendPrefix();
    return &buffer;
}

void startChecking(Core& core, Buffer& buffer) {
    core.needOrder();
    buffer.races.emplace(FindingKind::globalRace, buffer.granuleBytes, core.order, core.reporter);
    buffer.footprinted |= core.plan.journal != nullptr;
}

uint64_t bookkeepingBytes(const Core& core) {
    uint64_t bytes = 0;
    for (const Access access : {Access::read, Access::write})
        bytes += core.footprint.pages(access).size() * sizeof(Footprint::Page);
    for (const auto& [address, buffer] : core.buffers) bytes += buffer.races ? buffer.races->bytesHeld() : 0;
    return bytes;
}

void recordFootprint(Core& core, Buffer& buffer, const Site& site, const Shape& shape, uint32_t offset) {
    constexpr uint32_t pageBytes = Footprint::pageBytes;
    std::vector<Footprint::Page*>& pages = buffer.pages[static_cast<size_t>(site.access)];
    const auto pageAt = [&](uint32_t at) -> Footprint::Page& {
        if (at / pageBytes >= pages.size()) pages.resize(at / pageBytes + 1);
        Footprint::Page*& page = pages[at / pageBytes];
        if (page == nullptr) {
            if (site.access != Access::read && core.plan.journal != nullptr)
                core.plan.journal->save(*buffer.allocation, at - at % pageBytes);
            page = &core.footprint.page(buffer.address + at, site.access,
                                        core.program.lines[core.lineOf(site.line)].location);
        }
        return *page;
    };
    shape.forEachRange([&](uint32_t delta, uint32_t bytes) {
        const uint32_t at = offset + delta;
        const uint32_t here = std::min(bytes, pageBytes - at % pageBytes);
        bits::set(pageAt(at).bytes.data(), at % pageBytes, here);
        if (here < bytes) bits::set(pageAt(at + here).bytes.data(), 0, bytes - here);
    });
}

}  // namespace cudalab
