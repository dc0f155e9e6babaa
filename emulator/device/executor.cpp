#include "device/executor.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "base/spec.hpp"
#include "base/text.hpp"
#include "device/buffers.hpp"

namespace cudalab::device {
namespace {

constexpr size_t mostParametersListed = 32;

cudaError_t errorOf(Fault fault) {
    switch (fault) {
        case Fault::none:
            return cudaSuccess;
        case Fault::illegalAddress:
            return cudaErrorIllegalAddress;
        case Fault::misalignedAddress:
            return cudaErrorMisalignedAddress;
        case Fault::assertion:
            return cudaErrorAssert;
        case Fault::timeout:
            return cudaErrorLaunchTimeout;
        default:
            return cudaErrorLaunchFailure;
    }
}

uint64_t volumeOf(const Dim3& shape) { return uint64_t{shape[0]} * shape[1] * shape[2]; }

std::string_view verbOf(Access access) {
    if (access == Access::atomic) return "updates";
    return access == Access::read ? "reads" : "writes";
}

// The streams of a graph's branches are our own, and mean nothing to the program.
std::string nameOf(const Work& work) {
    if (work.inGraph) return work.what + " in a graph";
    return concat(work.what, " in ",
                  work.stream == protocol::defaultStream ? "the default stream" : concat("stream ", work.stream));
}

Finding raceBetween(const Work& later, const Work& earlier, const Footprint::Conflict& conflict,
                    const std::string& buffer, uint64_t offset) {
    const bool nodes = later.inGraph && earlier.inGraph;
    return {
        .kind = FindingKind::globalRace,
        .message = concat(nodes ? "Two graph nodes" : "Two streams", " race at byte ", offset, " of ", buffer, ": ",
                          nodes ? later.what : nameOf(later), ' ', verbOf(conflict.mine.access), " it, and ",
                          nodes ? earlier.what : nameOf(earlier), ' ', verbOf(conflict.theirs.access), " it."),
        .hint = nodes ? "Nodes run in any order, unless edges lead from one to the other. Which should depend on which?"
                      : "Streams run in any order. What makes one of these wait for the other?",
        .details = {{"array", buffer}, {"byte", static_cast<int64_t>(offset)}}};
}

}  // namespace

Finding endlessLaunching(const Location& site, const std::string& limit) {
    return {.kind = FindingKind::timeout,
            .message = concat("The host was still launching kernels here after ", limit, ", which is the limit."),
            .hint = "What is meant to end the host's loop or recursion around this launch, and does it ever happen?",
            .locations = {site}};
}

void Executor::perform(Work& work, uint64_t call, const Action& action) {
    call_ = call;
    if (cancelled && failure == cudaSuccess) failure = cudaErrorLaunchFailure;
    if (failure == cudaSuccess) {
        try {
            if (action) action(work);
            findRaces(work);
        } catch (const std::bad_alloc&) {
            log.unsupported.insert(concat(work.what, ", which needs more memory than this machine has left"));
            failure = cudaErrorMemoryAllocation;
        } catch (const std::exception& error) {
            log.unsupported.insert(error.what());
            failure = cudaErrorNotSupported;
        }
    }
    work.error = failure;
    timeline.place(work);
    work.predecessors = {};
    work.rivals = {};
    if (launched_) {
        launched_->start = work.start;
        log.add(std::move(*launched_));
        launched_.reset();
    }
}

void Executor::launch(Work& work, Kernel& kernel, Launch& launch, std::optional<double> drySeconds) {
    launch.launchInstructionLimit = instructionsLeft_;
    launch.cancel = &cancelled;
    untouchedPages.update();
    LaunchResult result = drySeconds ? LaunchResult{.modelledSeconds = *drySeconds} : run(kernel, launch, memory);
    charge(work, result);
    failure = errorOf(result.fault);
    for (Finding& finding : result.findings) log.incidents.add(call_, std::move(finding));
    hold(work.output, std::move(result.output));
    hold(work.errorOutput, std::move(result.errorOutput));
    work.footprint = std::move(result.footprint);
    work.signals = std::move(result.signals);
    work.seconds = result.modelledSeconds + migrationSeconds(work.footprint);
    const double room = spec::multiprocessors * std::max(1U, result.occupancy.blocksPerMultiprocessor);
    work.share = drySeconds ? 1 : std::min(1.0, static_cast<double>(volumeOf(launch.grid)) / room);

    const KernelInfo& info = infoOf(kernel);
    launched_ = {.kernel = &info,
                 .grid = launch.grid,
                 .block = launch.block,
                 .sharedBytes = info.staticSharedBytes + launch.dynamicSharedBytes,
                 .stream = work.stream,
                 .call = call_,
                 .counters = result.counters,
                 .lines = std::move(result.lines),
                 .occupancy = result.occupancy,
                 .skew = result.skew,
                 .seconds = result.modelledSeconds,
                 .bound = result.bound,
                 .fault = result.fault};
    for (const auto& [offset, size] :
         std::span(info.parameters).first(std::min(info.parameters.size(), mostParametersListed)))
        std::memcpy(&launched_->parameters.emplace_back(), launch.parameters.data() + offset,
                    std::min<size_t>(size, sizeof(uint64_t)));
    launched_->hostVisibleBytes = hostVisibleBytesIn(work.footprint);
    if (traceBuffers) {
        launched_->reads = buffersIn(work.footprint, {Access::read, Access::atomic});
        launched_->writes = buffersIn(work.footprint, {Access::write, Access::atomic});
    }
}

// A small launch that meets the limit only happened to be the last of too many.
void Executor::charge(const Work& work, LaunchResult& result) {
    if (instructionLimit_ == UINT64_MAX) return;
    const uint64_t spent = result.counters.instructions;
    instructionsLeft_ -= std::min(instructionsLeft_, spent);
    if (instructionsLeft_ != 0 || spent > instructionLimit_ / 16) return;
    result.fault = Fault::timeout;
    std::erase_if(result.findings, [](const Finding& finding) { return finding.kind == FindingKind::timeout; });
    result.findings.push_back(endlessLaunching(work.site, concat(instructionLimit_, " warp instructions")));
}

// As on a GPU, output past the size of the buffer is lost.
void Executor::hold(std::string& held, std::string output) {
    constexpr uint64_t mostHeld = 16 << 20;
    output.resize(std::min<uint64_t>(output.size(), mostHeld - std::min<uint64_t>(mostHeld, outputHeld)));
    outputHeld += output.size();
    held = std::move(output);
}

// Managed memory starts on the host, and goes back there only by a prefetch, since the host's accesses are not seen.
double Executor::migrationSeconds(const Footprint& footprint) {
    std::map<const Allocation*, std::array<uint64_t, 3>> touched;
    for (const Access access : {Access::read, Access::write, Access::atomic})
        for (const Footprint::Range& range : footprint.coarseRanges(access))
            if (const Allocation* holder = memory.find(range.address); holder && holder->kind == MemoryKind::managed)
                touched[holder].at(static_cast<size_t>(access)) += range.size;
    uint64_t moved = 0;
    for (const auto& [allocation, bytes] : touched) {
        uint64_t& resident = residentBytes_[allocation->address];
        const uint64_t needed = std::max(resident, std::min(std::ranges::max(bytes), allocation->size));
        moved += needed - std::exchange(resident, needed);
    }
    return static_cast<double>(moved) / cost::faultedBytesPerSecond;
}

void Executor::migrate(Work& work, const Allocation& managed, uint64_t bytes, bool toHost) {
    uint64_t& resident = residentBytes_[managed.address];
    const uint64_t moved = std::min(bytes, toHost ? resident : managed.size - resident);
    resident = toHost ? resident - moved : resident + moved;
    work.seconds = cost::copyLatency + static_cast<double>(moved) / cost::pinnedBytesPerSecond;
}

void Executor::release(Allocation& allocation, const Location& site) {
    residentBytes_.erase(allocation.address);
    gradersBuffers.erase(allocation.address);
    untouchedPages.forget(allocation);
    memory.release(allocation, site);
}

std::set<std::string> Executor::buffersIn(const Footprint& footprint, std::initializer_list<Access> accesses) {
    std::set<std::string> names;
    for (const Access access : accesses)
        for (const Footprint::Range& range : footprint.coarseRanges(access))
            if (const Allocation* holder = memory.find(range.address); holder && !holder->name.empty())
                names.insert(holder->name);
    return names;
}

uint64_t Executor::hostVisibleBytesIn(Footprint& footprint) {
    uint64_t bytes = 0;
    for (const Access access : {Access::write, Access::atomic})
        for (const Footprint::Range& range : footprint.coarseRanges(access)) {
            const Allocation* holder = memory.find(range.address);
            if (holder == nullptr || !holder->hostVisible() || gradersBuffers.contains(holder->address)) continue;
            for (uint64_t page = range.address; page < range.address + range.size; page += Footprint::pageBytes)
                for (const uint64_t word : footprint.page(page, access, range.touch.location).bytes)
                    bytes += std::popcount(word);
        }
    return bytes;
}

void Executor::findRaces(const Work& work) {
    if (work.footprint.empty()) return;
    for (const WorkPtr& rival : work.rivals) {
        const auto conflict = work.footprint.conflictWith(rival->footprint);
        if (!conflict || rival->kind == Work::Kind::release) continue;  // a use after the free is found as such
        const Allocation* holder = memory.find(conflict->address);
        const std::string buffer = holder ? describe(*holder) : "registered host memory";
        Finding finding;
        if (work.kind == Work::Kind::release) {
            finding = {
                .kind = FindingKind::useAfterFree,
                .message = concat(nameOf(work), " frees ", buffer, ", which ", nameOf(*rival), " may still be using."),
                .hint = "A stream-ordered free waits only for its own stream. What tells it of the other one?"};
        } else {
            const uint64_t offset = conflict->address - (holder ? holder->address : conflict->address);
            finding = raceBetween(work, *rival, *conflict, buffer, offset);
        }
        // The fault is in how the two were submitted, so both calls are named, and then the kernel's line.
        finding.locations = {work.site, rival->site};
        const Location& inKernel =
            work.kind == Work::Kind::kernel ? conflict->mine.location : conflict->theirs.location;
        if (inKernel.line != 0) finding.locations.push_back(inKernel);
        log.incidents.add(call_, std::move(finding));
        return;
    }
}

}  // namespace cudalab::device
