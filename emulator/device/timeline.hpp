// When work would start and end on the modelled device, which has one copy engine each way beside its multiprocessors.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "device/work.hpp"

namespace cudalab::device {

// Round figures for an A100 on PCIe 4.
namespace cost {
inline constexpr double callSeconds = 2e-6;  // that the host spends in a call
inline constexpr double graphNodeSeconds = 0.2e-6;
inline constexpr double graphSavingSeconds = 1.2e-6;  // of a kernel's launch overhead
inline constexpr double copyLatency = 2e-6;
inline constexpr double markerSeconds = 0.5e-6;
inline constexpr double pinnedBytesPerSecond = 25e9;
inline constexpr double pageableBytesPerSecond = 10e9;
inline constexpr double faultedBytesPerSecond = 5e9;  // managed memory that nothing prefetched
inline constexpr double deviceBytesPerSecond = 1400e9;
}  // namespace cost

class Timeline {
public:
    // Call it in order of submission.
    void place(Work& work) {
        work.start = work.submittedAt;
        for (const WorkPtr& earlier : work.predecessors) work.start = std::max(work.start, earlier->end);
        double* freeAt = engineOf(work.kind);
        if (freeAt != nullptr) {
            work.start = std::max(work.start, *freeAt);
            *freeAt = work.start + work.seconds * work.share;
        }
        work.end = work.start + work.seconds;
        if (freeAt != nullptr && work.end > busyUntil_) {
            busySeconds_ += work.start >= busyUntil_ ? work.seconds : work.end - busyUntil_;
            busyUntil_ = work.end;
        }
    }

    double takeBusySeconds() { return std::exchange(busySeconds_, 0); }

private:
    double* engineOf(Work::Kind kind) {
        if (kind == Work::Kind::upload) return &uploadsFreeAt_;
        if (kind == Work::Kind::download) return &downloadsFreeAt_;
        return kind == Work::Kind::kernel || kind == Work::Kind::deviceCopy ? &multiprocessorsFreeAt_ : nullptr;
    }

    double uploadsFreeAt_ = 0;
    double downloadsFreeAt_ = 0;
    double multiprocessorsFreeAt_ = 0;
    double busyUntil_ = 0;
    double busySeconds_ = 0;
};

}  // namespace cudalab::device
