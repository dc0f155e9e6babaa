// What goes into the next report. Every list is bounded.
#pragma once

#include <driver_types.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "engine/launch.hpp"

namespace cudalab::device {

using Detail = std::variant<int64_t, double, bool, std::string>;

struct CallRecord {
    uint64_t index = 0;
    std::string name;
    std::string_view action;
    cudaError_t error = cudaSuccess;
    bool injected = false;
    bool fetched = false;
    std::vector<uint64_t> stack;
    std::vector<std::pair<std::string_view, Detail>> details;
};

// A call that CUDA refuses is a mistake unless the program handles the error, which the grader decides from this.
struct Refusal {
    std::string call;
    cudaError_t error = cudaSuccess;
    bool chevrons = false;  // a <<<...>>> launch, which returns nothing
    bool fetched = false;   // cudaGetLastError has returned the error since
    bool last = true;       // no work was submitted since
};

struct Incident {
    uint64_t order = 0;  // index of the call that led to it
    Finding finding;
    std::optional<Refusal> refusal;
};

// Findings, each once per kind and place.
class Incidents {
public:
    // Null if there are too many.
    Incident* add(uint64_t order, Finding finding);
    [[nodiscard]] std::vector<Incident>& list() { return list_; }

private:
    std::vector<Incident> list_;
};

struct LaunchRecord {
    const KernelInfo* kernel = nullptr;
    Dim3 grid{};
    Dim3 block{};
    uint32_t sharedBytes = 0;
    uint64_t stream = 0;
    uint64_t call = 0;
    Counters counters;
    std::vector<LineProfile> lines;
    Occupancy occupancy;
    Skew skew;
    double start = 0;
    double seconds = 0;
    std::string_view bound;
    Fault fault = Fault::none;
    std::vector<uint64_t> parameters;  // the first 8 bytes of each
    uint64_t hostVisibleBytes = 0;
    std::set<std::string> reads;
    std::set<std::string> writes;
};

struct KernelTotal {
    const KernelInfo* kernel = nullptr;
    uint64_t launches = 0;
    Counters counters;
    std::map<std::pair<std::string, uint32_t>, Counters> lines;
    double seconds = 0;
    double longestSeconds = -1;
    Occupancy occupancy;
    std::string_view bound;
};

// Written by the thread that answers the client.
struct CallLog {
    std::vector<CallRecord> calls;
    uint64_t count = 0;
    Incidents incidents;
    std::set<std::string> unsupported;
    std::vector<uint64_t> crashStack;
    bool readEventTimes = false;

    void add(CallRecord call);
    void refuse(Finding finding, Refusal refusal);
    void markFetched(cudaError_t error);
    void markProgress();
    void addUnsupported(std::string what);

private:
    bool refusedLately_ = false;
};

// Written by the worker.
struct WorkLog {
    std::vector<LaunchRecord> launches;
    std::vector<KernelTotal> kernels;
    uint64_t launchCount = 0;
    Incidents incidents;
    std::set<std::string> unsupported;

    void add(LaunchRecord launch);

private:
    std::map<const KernelInfo*, size_t> totalOf_;
};

struct Report {
    CallLog calls;
    WorkLog work;
    double busySeconds = 0;
    cudaError_t stickyError = cudaSuccess;
    uint64_t unwaitedLaunches = 0;
};

}  // namespace cudalab::device
