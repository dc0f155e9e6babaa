#include "device/records.hpp"

#include <algorithm>
#include <utility>

namespace cudalab::device {
namespace {

constexpr size_t mostIncidents = 200;
constexpr size_t mostListed = 20'000;
constexpr size_t mostWithLines = 1'000;

}  // namespace

Incident* Incidents::add(uint64_t order, Finding finding) {
    const auto same = std::ranges::find_if(list_, [&](const Incident& known) {
        return known.finding.kind == finding.kind &&
               std::ranges::is_permutation(known.finding.locations, finding.locations);
    });
    if (same != list_.end()) {
        same->finding.count += finding.count;
        return &*same;
    }
    if (list_.size() == mostIncidents) return nullptr;
    return &list_.emplace_back(Incident{order, std::move(finding)});
}

void CallLog::add(CallRecord call) {
    if (calls.size() < mostListed) calls.push_back(std::move(call));
}

void CallLog::refuse(Finding finding, Refusal refusal) {
    Incident* incident = incidents.add(count, std::move(finding));
    if (incident == nullptr) return;
    incident->refusal = std::move(refusal);
    refusedLately_ = true;
}

void CallLog::markFetched(cudaError_t error) {
    if (error == cudaSuccess) return;
    for (auto call = calls.rbegin(); call != calls.rend() && !call->fetched; ++call)
        call->fetched = call->error == error;
    // One check after a loop, or after several calls, answers for all that failed in this way.
    for (Incident& incident : incidents.list())
        if (incident.refusal && incident.refusal->error == error) incident.refusal->fetched = true;
}

void CallLog::markProgress() {
    if (!std::exchange(refusedLately_, false)) return;
    for (Incident& incident : incidents.list())
        if (incident.refusal) incident.refusal->last = false;
}

void CallLog::addUnsupported(std::string what) {
    if (unsupported.size() < mostIncidents) unsupported.insert(std::move(what));
}

void WorkLog::add(LaunchRecord launch) {
    const auto [entry, isNew] = totalOf_.try_emplace(launch.kernel, kernels.size());
    if (isNew) kernels.push_back({.kernel = launch.kernel});
    KernelTotal& total = kernels[entry->second];
    ++total.launches;
    total.counters += launch.counters;
    total.seconds += launch.seconds;
    for (const LineProfile& line : launch.lines) total.lines[{line.location.file, line.location.line}] += line.counters;
    if (launch.seconds > total.longestSeconds) {
        total.longestSeconds = launch.seconds;
        total.occupancy = launch.occupancy;
        total.bound = launch.bound;
    }
    if (++launchCount > mostWithLines) launch.lines = std::vector<LineProfile>();
    if (launches.size() < mostListed) launches.push_back(std::move(launch));
}

}  // namespace cudalab::device
