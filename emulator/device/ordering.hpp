// What CUDA promises about the order of work: vector clocks over the streams, and what the host has waited for.
// None of it depends on how far the worker has really come.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "device/work.hpp"

namespace cudalab::device {

class Ordering {
public:
    // Gives the work its sequence, clock, predecessors and rivals. A blocking stream takes turns with the default one.
    void append(const WorkPtr& work, bool blocking, const WorkPtr& alsoAfter);

    // The newest pending work of each stream that new work in this stream would have to follow.
    [[nodiscard]] std::vector<WorkPtr> frontier(uint64_t stream, bool blocking) const;
    [[nodiscard]] std::vector<WorkPtr> frontierOfDevice() const;
    [[nodiscard]] WorkPtr newestIn(uint64_t stream) const;

    // The host has seen these end. Returns all the work that thereby stops pending, oldest first.
    std::vector<WorkPtr> retire(const std::vector<WorkPtr>& seen);

    // Work is pending until the host has waited for it, or for something that follows it.
    [[nodiscard]] bool isPending(const Work& work) const;
    [[nodiscard]] std::vector<WorkPtr> pending() const;  // oldest first
    [[nodiscard]] size_t pendingCount() const { return pendingCount_; }
    [[nodiscard]] uint64_t lastSequence() const { return lastSequence_; }

private:
    struct Queue {
        std::deque<WorkPtr> work;  // never empty
        bool blocking = true;
    };

    [[nodiscard]] std::vector<WorkPtr> rivalsOf(const Work& work) const;

    std::map<uint64_t, Queue> queues_;
    size_t pendingCount_ = 0;
    uint64_t lastSequence_ = 0;
};

}  // namespace cudalab::device
