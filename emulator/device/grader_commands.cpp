#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "device/runtime.hpp"

namespace cudalab::device {

// The program may be gone, so its host functions are not waited for.
void Runtime::finishWork() {
    for (; !hostFunctions_.empty(); hostFunctions_.pop_front()) worker_.resume();
    worker_.settle();
    staged_.reset();
}

uint64_t Runtime::allocateNamed(const std::string& name, uint64_t size, MemoryKind kind) {
    finishWork();
    const Buffer* buffer = allocate(std::max<uint64_t>(size, 1), kind, Buffer::Owner::grader, name);
    if (buffer == nullptr) throw Malformed(concat("no room for ", counted(size, "byte")));
    executor_.gradersBuffers.insert(buffer->address);
    return buffer->address;
}

std::span<std::byte> Runtime::bytesAt(uint64_t address, uint64_t size) {
    finishWork();
    if (size == 0) return {};
    const Allocation* holder = executor_.memory.find(address);
    if (holder == nullptr || holder->freed || !holder->contains(address, size))
        throw Malformed("the range is in no live buffer");
    return {holder->data() + (address - holder->address), size};
}

void Runtime::markDefined(uint64_t address, uint64_t size, bool defined) {
    if (bytesAt(address, size).empty()) return;
    Allocation& holder = *executor_.memory.find(address);
    if (defined || holder.hostVisible())
        holder.defined.define(address - holder.address, size);
    else
        holder.defined.undefine(address - holder.address, size);
}

void Runtime::freeNamed(uint64_t address) {
    finishWork();
    Buffer* buffer = buffers_.find(address);
    if (buffer == nullptr || buffer->freed() || buffer->owner != Buffer::Owner::grader)
        throw Malformed("no buffer of the grader is there");
    release(*buffer);
}

void Runtime::limit(std::optional<uint64_t> blockInstructions, std::optional<uint64_t> totalInstructions) {
    finishWork();
    blockInstructionLimit_ = blockInstructions.value_or(Launch().blockInstructionLimit);
    executor_.limit(totalInstructions.value_or(UINT64_MAX));
    launchesLeft_ = totalInstructions ? mostLimitedLaunches : UINT64_MAX;
}

void Runtime::findLeaks() {
    for (const auto& [address, allocation] : executor_.memory.allocations()) {
        const Buffer* buffer = buffers_.find(address);
        const bool isOwn = buffer && !buffer->freed() && buffer->owner == Buffer::Owner::program && !buffer->reported;
        if (allocation.freed || (!isOwn && allocation.kind != MemoryKind::heap)) continue;
        log_.incidents.add(log_.count,
                           {.kind = FindingKind::leak,
                            .message = concat("This allocates ", describe(allocation), ", which is never freed."),
                            .hint = "Who owns this buffer, and does every path out of that code free it?",
                            .locations = {allocation.allocatedAt},
                            .details = {{"bytes", static_cast<int64_t>(allocation.size)}}});
    }
}

Report Runtime::report(bool leaks, bool ended) {
    finishWork();
    std::vector<WorkPtr> unwaited = ordering_.pending();
    std::erase_if(unwaited, [](const WorkPtr& work) { return work->kind != Work::Kind::kernel || work->signalled; });
    retire(ordering_.frontierOfDevice());
    // A program whose device has failed cannot be expected to tidy up.
    const bool failed = executor_.failure != cudaSuccess;
    if (ended && !unwaited.empty() && !failed)
        log_.incidents.add(log_.count,
                           {.kind = FindingKind::missingSync,
                            .message = concat("The program ended without waiting for ", unwaited.back()->what,
                                              ", so its results, output and errors are lost."),
                            .hint = "A launch returns before the kernel has run. What makes the host wait for it?",
                            .locations = {unwaited.back()->site}});
    if (leaks && !failed) findLeaks();
    for (auto& [address, buffer] : buffers_.all()) buffer.reported = true;
    failure_.reset();
    return {std::exchange(log_, {}), std::exchange(executor_.log, {}), executor_.timeline.takeBusySeconds(),
            executor_.failure, unwaited.size()};
}

}  // namespace cudalab::device
