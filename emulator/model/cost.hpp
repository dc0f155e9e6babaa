// How long a launch would take, from what it did.
#pragma once

#include <array>
#include <string_view>

#include "base/spec.hpp"
#include "model/demand.hpp"

namespace cudalab {

// By default the emulated device. The rates within a multiprocessor are an H100's on every card.
struct Card {
    double multiprocessors = spec::multiprocessors;
    double hertz = 1e3 * spec::clockKilohertz;
    double peakBytesPerSecond = 2e3 * spec::memoryClockKilohertz * spec::memoryBusBits / 8;
};

struct Workload {
    Demand demand;
    Skew skew;
    double blocks = 1;
    double warpsPerBlock = 1;
    double residentBlocks = 1;  // the most that a multiprocessor holds
};

// The time that one resource would need if the others were free.
struct Limit {
    std::string_view name;
    double seconds = 0;
};

struct Cost {
    double seconds = 0;
    std::array<Limit, 8> limits;

    [[nodiscard]] std::string_view bound() const;
};

Cost costOf(const Workload& work, const Card& card = {});

}  // namespace cudalab
