// The cost model's part of the control protocol.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>

#include "device/records.hpp"

namespace cudalab::device {

// For each launch: its skew, and what each of its lines asked of the hardware.
nlohmann::json demandsJson(std::span<const LaunchRecord> launches);

// For each workload: its time on the card, and that of each limit.
nlohmann::json costsJson(const nlohmann::json& workloads, const nlohmann::json& card);

}  // namespace cudalab::device
