#pragma once

#include <driver_types.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "memory/footprint.hpp"
#include "protocol/messages.hpp"

namespace cudalab::device {

struct Work;
using WorkPtr = std::shared_ptr<Work>;

// One entry of a stream.
struct Work {
    enum class Kind : uint8_t { marker, kernel, upload, download, deviceCopy, release, hostFunction };

    Kind kind = Kind::marker;
    std::string what;  // "kernel scale", "cudaMemcpyAsync"
    Location site;
    uint64_t stream = 0;
    bool inGraph = false;
    uint64_t sequence = 0;                     // in order of submission, over all streams
    std::map<uint64_t, uint64_t> clock;        // by stream, the last sequence that is over when this is
    double submittedAt = 0;                    // on the modelled timeline
    std::vector<protocol::Protection> guards;  // pages that the host must leave alone meanwhile
    bool guardsAreGuessed = false;
    bool signalled = false;  // a host function follows it, and may tell the program so by means that we cannot see

    // The worker's, from submission until it has finished this work.
    std::vector<WorkPtr> predecessors;
    std::vector<WorkPtr> rivals;  // earlier work that nothing orders before this
    Footprint footprint;
    Signals signals;
    double seconds = 0;
    double share = 1;  // of its engine
    double start = 0;
    double end = 0;
    cudaError_t error = cudaSuccess;  // sticky
    std::string output;
    std::string errorOutput;

    [[nodiscard]] bool follows(const Work& other) const {
        const auto known = clock.find(other.stream);
        return known != clock.end() && known->second >= other.sequence;
    }
};

}  // namespace cudalab::device
