#include "device/runtime.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace cudalab::device {

using namespace protocol;

namespace {

template <class... Types>
bool isAnyOf(const Request& request) {
    return (std::holds_alternative<Types>(request) || ...);
}

std::string_view actionOf(const Message& message) {
    const Request& request = message.request;
    if (isAnyOf<Allocate>(request)) return "alloc";
    if (isAnyOf<Free, FreeInStream>(request)) return "free";
    if (const auto* copy = std::get_if<Copy>(&request)) return copy->box.empty() ? "other" : "copy";
    if (const auto* fill = std::get_if<Fill>(&request)) return fill->box.empty() ? "other" : "memset";
    if (isAnyOf<LaunchKernel>(request)) return "launch";
    if (isAnyOf<RecordEvent>(request)) return "record";
    if (isAnyOf<ElapsedTime>(request)) return "elapsed";
    if (isAnyOf<Synchronize>(request)) return "sync";
    if (isAnyOf<WaitForEvent>(request)) return "wait";
    if (isAnyOf<Prefetch>(request)) return "prefetch";
    if (isAnyOf<Advise>(request)) return "advise";
    return isAnyOf<ErrorCheck>(request) ? "error-check" : "other";
}

// The client's own requests, which are no calls of the program. The type decides, so that no copy can go untraced.
bool isHousekeeping(const Request& request) {
    return isAnyOf<Hello, LoadModule, FindKernel, FindVariable, CreateMirror, Chunk, AwaitHostFunction,
                   HostFunctionDone, HostAccess, StepDone>(request);
}

bool survivesStickyError(const Request& request) {
    return isAnyOf<ErrorCheck, DeviceCount, SelectDevice, Properties, Attribute, Reset, Unimplemented>(request);
}

cudaError_t plausibleError(std::string_view action) {
    if (action == "alloc") return cudaErrorMemoryAllocation;
    if (action == "launch") return cudaErrorLaunchOutOfResources;
    return action == "sync" ? cudaErrorLaunchFailure : cudaErrorInvalidValue;
}

}  // namespace

Runtime::Runtime(Settings settings) : settings_(std::move(settings)), staging_(createSharedMemory(stagingBytes)) {
    executor_.traceBuffers = settings_.traceBuffers;
    settings_.modules.allocateManaged = [this](uint64_t size) {
        const Buffer* buffer = allocate(size, MemoryKind::managed, Buffer::Owner::module);
        return buffer ? buffer->allocation : nullptr;
    };
}

Reply Runtime::answer(Message message) {
    message_ = std::move(message);
    reply_ = {};
    call_ = {.index = log_.count, .name = message_.function, .action = actionOf(message_)};
    if (!isAnyOf<Chunk, HostAccess>(message_.request)) staged_.reset();
    const std::optional<PlannedFailure> plan = failure_;
    try {
        dispatch();
    } catch (const Blocked&) {
        reply_.header.askAgain = 1;
        failure_ = plan;
    } catch (Refused& refused) {
        call_.error = refused.error;
        const auto* launch = std::get_if<LaunchKernel>(&message_.request);
        if (refused.finding)
            log_.refuse(std::move(*refused.finding),
                        {message_.function, refused.error, launch && launch->chevrons != 0});
    } catch (const std::bad_alloc&) {
        call_.error = cudaErrorMemoryAllocation;
    } catch (const Malformed& error) {
        log_.addUnsupported(concat("device code that cannot be read: ", error.what()));
        call_.error = cudaErrorInvalidPtx;
    } catch (const Unsupported& error) {
        log_.addUnsupported(error.what());
        call_.error = cudaErrorNotSupported;
    }

    ReplyHeader& header = reply_.header;
    header.error = call_.error;
    reply_.protections = guards_.takeChanges();
    header.dataBytes = reply_.data.size();
    header.protections = reply_.protections.size();
    header.outputBytes = reply_.output.size();
    header.errorOutputBytes = reply_.errorOutput.size();
    if (header.askAgain == 0 && !isHousekeeping(message_.request)) {
        ++log_.count;
        hostTime_ += message_.origin == Origin::graph ? cost::graphNodeSeconds : cost::callSeconds;
        if (settings_.traceCalls) {
            if (captured()) note("captured", Detail(true));
            if (message_.origin == Origin::graph) note("graph", Detail(true));
            call_.stack = std::move(message_.stack);
            log_.add(std::move(call_));
        }
    }
    return std::move(reply_);
}

void Runtime::dispatch() {
    const Request& request = message_.request;
    if (!isHousekeeping(request)) {
        if (isAnyOf<LaunchKernel>(request)) countLaunch();
        if (settings_.devices.empty() && !isAnyOf<ErrorCheck>(request)) throw Refused{cudaErrorNoDevice};
        if (stickyError_ != cudaSuccess && !survivesStickyError(request)) throw Refused{stickyError_};
        if (failsOnPurpose()) {
            const PlannedFailure failure = *std::exchange(failure_, std::nullopt);
            call_.injected = true;
            const bool kernelDies = failure.name == "kernel";
            const cudaError_t usual = kernelDies ? cudaErrorLaunchFailure : plausibleError(call_.action);
            const cudaError_t error = failure.error != cudaSuccess ? failure.error : usual;
            if (!kernelDies) throw Refused{error};
            const WorkPtr work = newWork(Work::Kind::kernel, std::get<LaunchKernel>(request).stream);
            return submit(work, [this, error](Work&) { executor_.failure = error; });
        }
    }
    std::visit([this](const auto& arguments) { handle(arguments); }, request);
}

// An error alone would not end a loop that checks for none.
void Runtime::countLaunch() {
    if (launchesLeft_ > 0) {
        --launchesLeft_;
        return;
    }
    log_.incidents.add(log_.count, endlessLaunching(site(), concat(mostLimitedLaunches, " launches")));
    reply_.header.endsProgram = 1;
    throw Refused{cudaErrorLaunchTimeout};
}

bool Runtime::failsOnPurpose() {
    if (!failure_) return false;
    bool matches = failure_->action.empty() || failure_->action == call_.action;
    if (failure_->name == "kernel")
        matches = call_.action == "launch";
    else if (!failure_->name.empty())
        matches &= failure_->name == call_.name;
    else if (failure_->action.empty())
        matches = call_.action != "other" && call_.action != "error-check";
    return matches && failure_->callsBefore-- == 0;
}

void Runtime::note(std::string_view key, Detail value) {
    if (settings_.traceCalls) call_.details.emplace_back(key, std::move(value));
}

void Runtime::refuse(cudaError_t error, FindingKind kind, std::string message, std::string hint,
                     const std::vector<Location>& related) const {
    Finding finding{.kind = kind, .message = std::move(message), .hint = std::move(hint), .locations = {site()}};
    finding.locations.insert(finding.locations.end(), related.begin(), related.end());
    throw Refused{error, std::move(finding)};
}

const PresentedDevice& Runtime::presented(int64_t device) const {
    if (device < 0 || device >= std::ssize(settings_.devices)) throw Refused{cudaErrorInvalidDevice};
    return settings_.devices[device];
}

void Runtime::handle(const Hello& /*request*/) {
    reply_.header.values[0] = settings_.traceCalls ? 1 : 0;
    reply_.descriptor = std::move(staging_.descriptor);
}

void Runtime::handle(const Plain& /*request*/) {}

void Runtime::handle(const Unimplemented& /*request*/) {
    const auto* feature = reinterpret_cast<const char*>(message_.tail.data());
    const std::string_view detail(feature, std::min<size_t>(message_.tail.size(), 100));
    throw Unsupported(concat(message_.function, detail.empty() ? "" : " with ", detail));
}

void Runtime::handle(const ErrorCheck& request) {
    note("returned", request.returned);
    if (request.returned <= cudaErrorUnknown) log_.markFetched(static_cast<cudaError_t>(request.returned));
}

void Runtime::handle(const DeviceCount& /*request*/) { reply_.header.values[0] = settings_.devices.size(); }

void Runtime::handle(const SelectDevice& request) {
    note("device", Detail(request.device));
    static_cast<void>(presented(request.device));
}

void Runtime::handle(const Properties& request) {
    note("device", Detail(request.device));
    const Bytes bytes = bytesOf(presented(request.device).properties);
    reply_.data.assign(bytes.begin(), bytes.end());
}

void Runtime::handle(const Attribute& request) {
    const std::optional<int> value = presented(request.device).attribute(request.attribute);
    if (!value) throw Refused{};
    reply_.header.values[0] = *value;
}

void Runtime::handle(const Reset& /*request*/) {
    drain();
    retire(ordering_.frontierOfDevice());
    deliverOutput();
    if (unseenError_ != cudaSuccess) stickyError_ = cudaErrorDevicesUnavailable;  // only a new process recovers
    std::vector<uint64_t> owned;
    for (const auto& [address, buffer] : buffers_.all())
        if (!buffer.freed() && buffer.owner != Buffer::Owner::grader && buffer.owner != Buffer::Owner::module)
            owned.push_back(address);
    for (const uint64_t address : owned) release(*buffers_.find(address));
    owned.clear();
    for (const auto& [address, allocation] : executor_.memory.allocations())
        if (allocation.kind == MemoryKind::heap && !allocation.freed) owned.push_back(address);
    for (const uint64_t address : owned) executor_.release(*executor_.memory.find(address), site());
    for (const auto& module : modules_) module->resetVariables();
    registrations_.clear();
    streams_ = {{defaultStream, {}}};
    events_.clear();
}

}  // namespace cudalab::device
