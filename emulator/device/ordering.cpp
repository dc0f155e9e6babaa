#include "device/ordering.hpp"

#include <algorithm>

namespace cudalab::device {
namespace {

void sortOldestFirst(std::vector<WorkPtr>& list) { std::ranges::sort(list, {}, &Work::sequence); }

}  // namespace

void Ordering::append(const WorkPtr& work, bool blocking, const WorkPtr& alsoAfter) {
    work->sequence = ++lastSequence_;
    work->predecessors = frontier(work->stream, blocking);
    if (alsoAfter && isPending(*alsoAfter)) work->predecessors.push_back(alsoAfter);
    for (const WorkPtr& earlier : work->predecessors)
        for (const auto& [stream, sequence] : earlier->clock)
            if (queues_.contains(stream)) work->clock[stream] = std::max(work->clock[stream], sequence);
    work->clock[work->stream] = work->sequence;
    if (work->kind != Work::Kind::marker) work->rivals = rivalsOf(*work);
    Queue& queue = queues_[work->stream];
    queue.blocking = blocking;
    queue.work.push_back(work);
    ++pendingCount_;
}

// Only the newest, so that the cost of a launch does not grow with the length of the queues.
std::vector<WorkPtr> Ordering::rivalsOf(const Work& work) const {
    constexpr size_t mostRivals = 256;
    const size_t mostEach = std::max<size_t>(1, mostRivals / std::max<size_t>(1, queues_.size()));
    std::vector<WorkPtr> rivals;
    for (const auto& [stream, queue] : queues_) {
        const size_t enough = rivals.size() + mostEach;
        for (auto other = queue.work.rbegin(); other != queue.work.rend() && rivals.size() < enough; ++other) {
            if (work.follows(**other)) break;
            if ((*other)->kind != Work::Kind::marker && !(*other)->signalled) rivals.push_back(*other);
        }
    }
    return rivals;
}

std::vector<WorkPtr> Ordering::frontier(uint64_t stream, bool blocking) const {
    std::vector<WorkPtr> newest;
    if (stream == protocol::defaultStream) {
        for (const auto& [other, queue] : queues_)
            if (queue.blocking) newest.push_back(queue.work.back());
        return newest;
    }
    if (WorkPtr own = newestIn(stream)) newest.push_back(std::move(own));
    if (WorkPtr legacy = newestIn(protocol::defaultStream); legacy && blocking) newest.push_back(std::move(legacy));
    return newest;
}

std::vector<WorkPtr> Ordering::frontierOfDevice() const {
    std::vector<WorkPtr> newest;
    newest.reserve(queues_.size());
    for (const auto& [stream, queue] : queues_) newest.push_back(queue.work.back());
    return newest;
}

WorkPtr Ordering::newestIn(uint64_t stream) const {
    const auto queue = queues_.find(stream);
    return queue == queues_.end() ? nullptr : queue->second.work.back();
}

std::vector<WorkPtr> Ordering::retire(const std::vector<WorkPtr>& seen) {
    std::vector<WorkPtr> retired;
    for (const WorkPtr& last : seen)
        for (const auto& [stream, sequence] : last->clock) {
            const auto queue = queues_.find(stream);
            if (queue == queues_.end()) continue;
            std::deque<WorkPtr>& work = queue->second.work;
            for (; !work.empty() && work.front()->sequence <= sequence; work.pop_front())
                retired.push_back(work.front());
            if (work.empty()) queues_.erase(queue);
        }
    pendingCount_ -= retired.size();
    sortOldestFirst(retired);
    return retired;
}

bool Ordering::isPending(const Work& work) const {
    const auto queue = queues_.find(work.stream);
    return queue != queues_.end() && queue->second.work.front()->sequence <= work.sequence;
}

std::vector<WorkPtr> Ordering::pending() const {
    std::vector<WorkPtr> all;
    for (const auto& [stream, queue] : queues_) all.insert(all.end(), queue.work.begin(), queue.work.end());
    sortOldestFirst(all);
    return all;
}

}  // namespace cudalab::device
