// The control socket.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "device/model_json.hpp"
#include "device/server.hpp"

namespace cudalab::device {
namespace {

using Json = nlohmann::json;

struct Frame {
    uint64_t textBytes = 0;
    uint64_t payloadBytes = 0;
};

template <class Pairs>
Json objectOf(const Pairs& pairs) {
    Json object = Json::object();
    for (const auto& [key, value] : pairs)
        std::visit([&object, name = std::string(key)](const auto& plain) { object[name] = plain; }, value);
    return object;
}

template <class List, class Convert>
Json arrayOf(const List& list, Convert convert) {
    Json array = Json::array();
    for (const auto& item : list) array.push_back(convert(item));
    return array;
}

Json countersJson(const Counters& counters) {
    return arrayOf(counterFields, [&](const CounterField& field) { return counters.*field.member; });
}

Json lineJson(const std::string& file, uint32_t line, const Counters& counters) {
    return {{"file", file}, {"line", line}, {"counters", countersJson(counters)}};
}

Json occupancyJson(const Occupancy& occupancy) {
    return {{"blocks_per_multiprocessor", occupancy.blocksPerMultiprocessor},
            {"fraction", occupancy.fraction},
            {"limited_by", occupancy.limitedBy}};
}

Json incidentJson(const Incident& incident) {
    const Finding& finding = incident.finding;
    const auto place = [](const Location& location) {
        return location.hostStack.empty() ? Json{{"file", location.file}, {"line", location.line}}
                                          : Json{{"stack", location.hostStack}};
    };
    Json json{{"kind", nameOf(finding.kind)},
              {"message", finding.message},
              {"hint", finding.hint},
              {"locations", arrayOf(finding.locations, place)},
              {"details", objectOf(finding.details)},
              {"count", finding.count}};
    if (const auto& refusal = incident.refusal)
        json["refusal"] = {{"call", refusal->call},
                           {"chevrons", refusal->chevrons},
                           {"fetched", refusal->fetched},
                           {"last", refusal->last}};
    return json;
}

Json launchJson(const LaunchRecord& launch) {
    static constexpr std::array faults{"",          "illegal address", "misaligned address", "trap",
                                       "assertion", "timeout",         "cancelled"};
    const auto line = [](const LineProfile& profile) {
        return lineJson(profile.location.file, profile.location.line, profile.counters);
    };
    return {{"kernel", launch.kernel->name},
            {"from_library", launch.kernel->fromLibrary},
            {"grid", launch.grid},
            {"block", launch.block},
            {"shared_bytes", launch.sharedBytes},
            {"registers", launch.kernel->registers},
            {"stream", launch.stream},
            {"counters", countersJson(launch.counters)},
            {"lines", arrayOf(launch.lines, line)},
            {"occupancy", occupancyJson(launch.occupancy)},
            {"start_seconds", launch.start},
            {"modelled_seconds", launch.seconds},
            {"bound", launch.bound},
            {"fault", faults.at(static_cast<size_t>(launch.fault))},
            {"parameters", launch.parameters},
            {"host_visible_bytes", launch.hostVisibleBytes},
            {"reads", launch.reads},
            {"writes", launch.writes},
            {"call", launch.call}};
}

Json totalJson(const KernelTotal& total) {
    const auto line = [](const auto& entry) { return lineJson(entry.first.first, entry.first.second, entry.second); };
    return {{"kernel", total.kernel->name},
            {"from_library", total.kernel->fromLibrary},
            {"launches", total.launches},
            {"counters", countersJson(total.counters)},
            {"lines", arrayOf(total.lines, line)},
            {"modelled_seconds", total.seconds},
            {"occupancy", occupancyJson(total.occupancy)},
            {"bound", total.bound}};
}

Json callJson(const CallRecord& call) {
    return {{"index", call.index},       {"name", call.name},
            {"action", call.action},     {"error", call.error},
            {"injected", call.injected}, {"fetched", call.fetched},
            {"stack", call.stack},       {"details", objectOf(call.details)}};
}

Json reportJson(Report report, bool listLaunches) {
    std::vector<Incident>& incidents = report.calls.incidents.list();
    std::ranges::move(report.work.incidents.list(), std::back_inserter(incidents));
    std::ranges::stable_sort(incidents, {}, &Incident::order);
    report.calls.unsupported.merge(report.work.unsupported);
    if (!listLaunches) report.work.launches.clear();
    return {{"counter_names", arrayOf(counterFields, [](const CounterField& field) { return field.name; })},
            {"findings", arrayOf(incidents, incidentJson)},
            {"launches", arrayOf(report.work.launches, launchJson)},
            {"kernels", arrayOf(report.work.kernels, totalJson)},
            {"calls", arrayOf(report.calls.calls, callJson)},
            {"launch_count", report.work.launchCount},
            {"call_count", report.calls.count},
            {"busy_seconds", report.busySeconds},
            {"unsupported", report.calls.unsupported},
            {"sticky_error", report.stickyError},
            {"unwaited_launches", report.unwaitedLaunches},
            {"read_event_times", report.calls.readEventTimes},
            {"crash", report.calls.crashStack}};
}

Settings settingsOf(const Json& command) {
    Settings settings{.devices = {}};
    command.value("source_texts", Json::object()).get_to(settings.modules.sources);
    command.at("library_folders").get_to(settings.modules.libraryFolders);
    command.at("registers").get_to(settings.modules.registers);
    command.at("debug_twins").get_to(settings.modules.debugTwins);
    command.at("cores").get_to(settings.cores);
    command.at("trace_calls").get_to(settings.traceCalls);
    command.at("trace_buffers").get_to(settings.traceBuffers);
    for (const Json& changes : command.at("devices")) {
        PresentedDevice& device = settings.devices.emplace_back(static_cast<int>(settings.devices.size()));
        for (const auto& change : changes.items())
            if (change.key() == "name")
                device.setName(change.value().get<std::string>());
            else
                device.set(change.key(), change.value());
    }
    return settings;
}

MemoryKind kindOf(const std::string& name) {
    for (const MemoryKind kind : {MemoryKind::device, MemoryKind::managed, MemoryKind::pinned})
        if (nameOf(kind) == name) return kind;
    throw Malformed("no kind of memory is called " + name);
}

template <class T>
std::optional<T> unlessNull(const Json& value) {
    return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

bool discard(int socket, uint64_t bytes) {
    std::array<std::byte, 4096> bin{};
    for (; bytes > 0; bytes -= std::min<uint64_t>(bytes, bin.size()))
        if (!protocol::receiveAll(socket, std::span(bin).first(std::min<uint64_t>(bytes, bin.size())))) return false;
    return true;
}

}  // namespace

bool Server::obey(int controlSocket) {
    Frame frame;
    if (!protocol::receiveAll(controlSocket, protocol::writableBytesOf(frame))) return false;
    std::string text(frame.textBytes, '\0');
    if (!protocol::receiveAll(controlSocket, std::as_writable_bytes(std::span(text)))) return false;

    std::unique_lock lock(mutex_, std::defer_lock);
    Json answer = Json::object();
    protocol::Bytes payload;
    try {
        const Json command = Json::parse(text);
        const std::string name = command.at("command");
        if ((name == "start") == runtime_.has_value()) throw Malformed("`start` comes first, and once");
        Runtime& runtime = runtime_ ? *runtime_ : runtime_.emplace(settingsOf(command));
        if (name == "cancel") runtime.cancel();  // before the lock, which a waiting client's call holds
        lock.lock();
        if (name == "allocate") {
            answer["address"] =
                runtime.allocateNamed(command.at("name"), command.at("size"), kindOf(command.at("kind")));
        } else if (name == "write") {
            runtime.markDefined(command.at("address"), frame.payloadBytes, command.at("defined"));
            const auto target = runtime.bytesAt(command.at("address"), std::exchange(frame.payloadBytes, 0));
            if (!protocol::receiveAll(controlSocket, target)) return false;
        } else if (name == "read") {
            payload = runtime.bytesAt(command.at("address"), command.at("size"));
        } else if (name == "free") {
            runtime.freeNamed(command.at("address"));
        } else if (name == "limit") {
            runtime.limit(unlessNull<uint64_t>(command.at("block")), unlessNull<uint64_t>(command.at("total")));
        } else if (name == "dry") {
            runtime.dryLaunches(unlessNull<double>(command.at("seconds")), command.value("copies", false));
        } else if (name == "fail") {
            runtime.plan({command.at("nth"), command.at("name"), command.at("action"), command.at("error")});
        } else if (name == "report") {
            Report report = runtime.report(command.at("leaks"), command.at("ended"));
            const Json demands =
                demandsJson(command.value("demands", false) ? report.work.launches : std::span<const LaunchRecord>());
            answer = reportJson(std::move(report), command.value("launches", true));
            answer["demands"] = demands;
        } else if (name == "cost") {
            answer["costs"] = costsJson(command.at("workloads"), command.at("card"));
        } else if (name != "start" && name != "cancel") {
            throw Malformed("no command is called " + name);
        }
    } catch (const std::exception& error) {
        answer = {{"error", error.what()}};
    }
    text = answer.dump(-1, ' ', false, Json::error_handler_t::replace);
    return discard(controlSocket, frame.payloadBytes) &&
           protocol::sendAll(controlSocket, {protocol::bytesOf(Frame{text.size(), payload.size()}),
                                             std::as_bytes(std::span(text)), payload});
}

bool Server::start(int controlSocket) { return obey(controlSocket) && runtime_; }

void Server::serveGrader(int controlSocket) {
    while (obey(controlSocket)) {
    }
}

}  // namespace cudalab::device
