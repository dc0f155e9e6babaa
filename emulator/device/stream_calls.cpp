// Streams, events, host functions, and waiting for them.
#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "device/runtime.hpp"

namespace cudalab::device {

using namespace protocol;

namespace {

constexpr size_t mostHandles = 1 << 20;

}  // namespace

const Runtime::Stream& Runtime::streamOf(uint64_t stream) {
    if (const auto known = streams_.find(stream); known != streams_.end()) return known->second;
    if (stream > streamsCreated_)
        refuse(cudaErrorInvalidResourceHandle, FindingKind::invalidLaunch,
               concat(message_.function, " was given a stream that was never created."),
               "Which call gives this stream variable its value?");
    refuse(cudaErrorInvalidResourceHandle, FindingKind::useAfterFree,
           concat(message_.function, " was given a stream that has been destroyed."),
           "Where is this stream's last use, and where is it destroyed?");
}

Runtime::Event& Runtime::eventOf(uint64_t event) {
    if (const auto known = events_.find(event); known != events_.end()) return known->second;
    if (event == 0 || event > eventsCreated_) throw Refused{cudaErrorInvalidResourceHandle};
    refuse(cudaErrorInvalidResourceHandle, FindingKind::useAfterFree,
           concat(message_.function, " was given an event that has been destroyed."),
           "Where is this event's last use, and where is it destroyed?");
}

// As on a GPU, a full queue makes the host wait.
WorkPtr Runtime::newWork(Work::Kind kind, uint64_t stream) {
    constexpr size_t mostPending = 2048;
    static_cast<void>(streamOf(stream));
    note("stream", stream);
    if (ordering_.pendingCount() >= mostPending) {
        std::vector<WorkPtr> older = ordering_.pending();
        older.resize(mostPending / 2);
        retire(older);
    }
    const double seconds = kind == Work::Kind::marker ? cost::markerSeconds : 0;
    return std::make_shared<Work>(Work{.kind = kind,
                                       .what = message_.function,
                                       .site = site(),
                                       .stream = stream,
                                       .inGraph = message_.origin == Origin::graph,
                                       .seconds = seconds});
}

void Runtime::submit(const WorkPtr& work, Executor::Action action, const WorkPtr& alsoAfter) {
    if (captured()) return;
    work->submittedAt = hostTime_;
    ordering_.append(work, streams_.at(work->stream).blocking(), alsoAfter);
    if (work->kind != Work::Kind::marker) log_.markProgress();
    if (!work->guards.empty()) guards_.enforce();
    for (const Protection& guard : work->guards) guards_.add(guard);
    const bool isHostFunction = work->kind == Work::Kind::hostFunction;
    if (isHostFunction) hostFunctions_.push_back(work);
    worker_.post(
        work->sequence,
        [this, work, call = log_.count, action = std::move(action)] { executor_.perform(*work, call, action); },
        isHostFunction);
}

// Lets the worker finish. The program has not waited, so the work stays pending.
void Runtime::drain() {
    if (!worker_.reach(ordering_.lastSequence())) throw Blocked{};
}

void Runtime::retire(const std::vector<WorkPtr>& seen) {
    if (seen.empty()) return;
    if (!worker_.reach(std::ranges::max(seen, {}, &Work::sequence)->sequence)) throw Blocked{};
    bool guarded = false;
    for (const WorkPtr& work : ordering_.retire(seen)) {
        hostTime_ = std::max(hostTime_, work->end);
        if (unseenError_ == cudaSuccess) unseenError_ = work->error;
        unseenOutput_ += std::exchange(work->output, {});
        unseenErrorOutput_ += std::exchange(work->errorOutput, {});
        polled_.erase(work->sequence);
        work->clock.clear();
        guarded |= !work->guards.empty();
    }
    if (guarded) rebuildGuards();
}

void Runtime::deliverOutput() {
    executor_.outputHeld -= unseenOutput_.size() + unseenErrorOutput_.size();
    reply_.output += std::exchange(unseenOutput_, {});
    reply_.errorOutput += std::exchange(unseenErrorOutput_, {});
}

void Runtime::synchronize(const std::vector<WorkPtr>& seen) {
    retire(seen);
    deliverOutput();
    stickyError_ = unseenError_;
    if (stickyError_ != cudaSuccess) throw Refused{stickyError_};
}

void Runtime::handle(const CreateStream& request) {
    if (request.flags > cudaStreamNonBlocking) throw Refused{};
    if (streams_.size() >= mostHandles) throw Refused{cudaErrorMemoryAllocation};
    const Stream stream{request.flags, std::clamp(request.priority, highestPriority, 0)};
    sawNonBlockingStream_ |= !stream.blocking();
    streams_[++streamsCreated_] = stream;
    note("stream", reply_.header.values[0] = streamsCreated_);
}

void Runtime::handle(const DestroyStream& request) {
    if (request.stream == defaultStream) throw Refused{cudaErrorInvalidResourceHandle};
    if (request.stream <= streamsCreated_ && !streams_.contains(request.stream))
        refuse(cudaErrorInvalidResourceHandle, FindingKind::badFree, "This stream has already been destroyed.",
               "Which part of the program owns the stream?");
    if (streams_.erase(request.stream) == 0) throw Refused{cudaErrorInvalidResourceHandle};
}

void Runtime::handle(const StreamInfo& request) {
    const Stream& stream = streamOf(request.stream);
    reply_.header.values = {stream.flags, static_cast<uint64_t>(stream.priority)};
}

void Runtime::handle(const CreateEvent& request) {
    const bool timedAcrossProcesses =
        (request.flags & (cudaEventInterprocess | cudaEventDisableTiming)) == cudaEventInterprocess;
    if (request.flags > (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess) ||
        timedAcrossProcesses)
        throw Refused{};
    if (events_.size() >= mostHandles) throw Refused{cudaErrorMemoryAllocation};
    events_[++eventsCreated_] = {request.flags};
    note("event", reply_.header.values[0] = eventsCreated_);
}

void Runtime::handle(const DestroyEvent& request) {
    if (request.event != 0 && request.event <= eventsCreated_ && !events_.contains(request.event))
        refuse(cudaErrorInvalidResourceHandle, FindingKind::badFree, "This event has already been destroyed.",
               "Which part of the program owns the event?");
    if (events_.erase(request.event) == 0) throw Refused{cudaErrorInvalidResourceHandle};
}

void Runtime::handle(const RecordEvent& request) {
    Event& event = eventOf(request.event);
    note("event", request.event);
    const WorkPtr marker = newWork(Work::Kind::marker, request.stream);
    submit(marker);
    if (!captured()) event.recorded = marker;
}

void Runtime::handle(const WaitForEvent& request) {
    const Event& event = eventOf(request.event);
    note("event", request.event);
    submit(newWork(Work::Kind::marker, request.stream), {}, event.recorded);
}

void Runtime::handle(const ElapsedTime& request) {
    note("start", request.start);
    note("stop", request.stop);
    const Event& start = eventOf(request.start);
    const Event& stop = eventOf(request.stop);
    if (!start.recorded || !stop.recorded || ((start.flags | stop.flags) & cudaEventDisableTiming) != 0)
        throw Refused{cudaErrorInvalidResourceHandle};
    // The earlier event is let off, since programs often leave it in an idle stream that they never wait for.
    const Work& later = *std::ranges::max(start.recorded, stop.recorded, {}, &Work::sequence);
    if (ordering_.isPending(later))
        refuse(cudaErrorNotReady, FindingKind::missingSync,
               "cudaEventElapsedTime was asked about an event that may not have happened yet, so it gave no time.",
               "cudaEventRecord only puts the event in a queue. What makes the host wait until the device gets there?",
               {later.site});
    const auto milliseconds = static_cast<float>((stop.recorded->end - start.recorded->end) * 1e3);
    note("milliseconds", Detail(static_cast<double>(milliseconds)));
    reply_.header.values[0] = std::bit_cast<uint32_t>(milliseconds);
    log_.readEventTimes = true;
}

// A query's answer may not depend on the worker's pace, so the first says "not ready" and the second waits.
void Runtime::handle(const Synchronize& request) {
    std::vector<WorkPtr> seen;
    if (request.scope == Scope::stream) {
        note("stream", request.id);
        const bool blocking = streamOf(request.id).blocking();
        if (request.id == defaultStream || request.onlyAsk == 0)
            seen = ordering_.frontier(request.id, blocking);
        else if (WorkPtr newest = ordering_.newestIn(request.id))
            seen = {std::move(newest)};
    } else if (request.scope == Scope::event) {
        note("event", request.id);
        if (const WorkPtr& marker = eventOf(request.id).recorded; marker && ordering_.isPending(*marker))
            seen = {marker};
    } else {
        seen = ordering_.frontierOfDevice();
    }
    if (request.onlyAsk != 0 && !seen.empty()) {
        const uint64_t newest = std::ranges::max(seen, {}, &Work::sequence)->sequence;
        if (polled_.insert(newest).second || !worker_.reach(newest)) throw Refused{cudaErrorNotReady};
    }
    synchronize(seen);
}

void Runtime::handle(const QueueHostFunction& request) {
    const WorkPtr function = newWork(Work::Kind::hostFunction, request.stream);
    submit(function);
    for (const WorkPtr& work : ordering_.pending()) work->signalled |= function->follows(*work);
}

void Runtime::handle(const AwaitHostFunction& /*request*/) {
    worker_.settle();
    reply_.header.values[0] = executor_.failure;
}

void Runtime::handle(const HostFunctionDone& /*request*/) {
    if (hostFunctions_.empty()) return;
    hostFunctions_.pop_front();
    guards_.enforce();
    worker_.resume();
}

}  // namespace cudalab::device
