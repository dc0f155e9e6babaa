// What happens on the worker's thread: running work, timing it, and holding it against the work beside it.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <set>

#include "device/records.hpp"
#include "device/timeline.hpp"
#include "device/untouched_pages.hpp"
#include "device/work.hpp"

namespace cudalab::device {

// The timeout of a host that has launched kernels past a limit, such as "9 launches".
Finding endlessLaunching(const Location& site, const std::string& limit);

// Other threads may use it only while the worker is settled, but for the atomics.
class Executor {
public:
    using Action = std::function<void(Work&)>;

    // Skips the action once the device has failed.
    void perform(Work& work, uint64_t call, const Action& action);

    // For all launches from now on, together.
    void limit(uint64_t instructions) { instructionLimit_ = instructionsLeft_ = instructions; }

    // Actions.
    void launch(Work& work, Kernel& kernel, Launch& launch, std::optional<double> drySeconds);
    void migrate(Work& work, const Allocation& managed, uint64_t bytes, bool toHost);
    void release(Allocation& allocation, const Location& site);

    AddressSpace memory;
    UntouchedPages untouchedPages;
    WorkLog log;
    Timeline timeline;
    cudaError_t failure = cudaSuccess;
    std::set<uint64_t> gradersBuffers;
    bool traceBuffers = false;
    std::atomic<bool> cancelled = false;
    std::atomic<uint64_t> outputHeld = 0;  // bytes that have not reached the client

private:
    void charge(const Work& work, LaunchResult& result);
    void findRaces(const Work& work);
    void hold(std::string& held, std::string output);
    double migrationSeconds(const Footprint& footprint);
    uint64_t hostVisibleBytesIn(Footprint& footprint);
    std::set<std::string> buffersIn(const Footprint& footprint, std::initializer_list<Access> accesses);

    uint64_t call_ = 0;
    uint64_t instructionLimit_ = UINT64_MAX;
    uint64_t instructionsLeft_ = UINT64_MAX;
    std::optional<LaunchRecord> launched_;
    std::map<uint64_t, uint64_t> residentBytes_;  // how much of each managed allocation is on the device
};

}  // namespace cudalab::device
