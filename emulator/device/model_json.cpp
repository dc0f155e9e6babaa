#include "device/model_json.hpp"

#include <nlohmann/json.hpp>

#include "model/cost.hpp"

namespace cudalab::device {
namespace {

// Most are 0, and are left out.
nlohmann::json demandJson(const Demand& demand) {
    nlohmann::json amounts = nlohmann::json::object();
    for (const auto& [name, member] : demandFields)
        if (demand.*member != 0) amounts[std::string(name)] = demand.*member;
    return amounts;
}

Workload workloadOf(const nlohmann::json& json) {
    const nlohmann::json& skew = json.at("skew");
    Workload work{.skew = {skew.at("instructions"), skew.at("loads"), skew.at("most_loads")},
                  .blocks = json.at("blocks"),
                  .warpsPerBlock = json.at("warps_per_block"),
                  .residentBlocks = json.at("resident_blocks")};
    for (const auto& [name, member] : demandFields)
        work.demand.*member = json.at("demand").value(std::string(name), 0.0);
    return work;
}

}  // namespace

nlohmann::json demandsJson(std::span<const LaunchRecord> launches) {
    nlohmann::json all = nlohmann::json::array();
    for (const LaunchRecord& launch : launches) {
        const Skew& skew = launch.skew;
        nlohmann::json entry{
            {"skew", {{"instructions", skew.instructions}, {"loads", skew.loads}, {"most_loads", skew.mostLoads}}},
            {"once", nlohmann::json::array()},
            {"looped", nlohmann::json::array()}};
        for (const LineProfile& line : launch.lines) {
            entry["once"].push_back(demandJson(line.demand.once));
            entry["looped"].push_back(demandJson(line.demand.looped));
        }
        all.push_back(std::move(entry));
    }
    return all;
}

nlohmann::json costsJson(const nlohmann::json& workloads, const nlohmann::json& card) {
    const Card modelled{card.at("multiprocessors"), card.at("hertz"), card.at("peak_bytes_per_second")};
    nlohmann::json costs = nlohmann::json::array();
    for (const nlohmann::json& workload : workloads) {
        const Cost cost = costOf(workloadOf(workload), modelled);
        nlohmann::json entry{{"seconds", cost.seconds}};
        for (const auto& [name, seconds] : cost.limits) entry["limits"][std::string(name)] = seconds;
        costs.push_back(std::move(entry));
    }
    return costs;
}

}  // namespace cudalab::device
