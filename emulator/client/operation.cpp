#include "client/operation.hpp"

#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <thread>

#include "client/arrays.hpp"
#include "client/devices.hpp"
#include "client/modules.hpp"
#include "client/registered_memory.hpp"

namespace cudalab::client {

using namespace protocol;

namespace {

// Runs host functions on a thread of their own, each when the device has come to it.
class HostFunctions {
public:
    cudaError_t queue(const Operation& operation) {
        const std::lock_guard inOrder(submitting_);
        const Answer answer = ask(operation.caller, operation.request);
        if (!answer || operation.caller.origin == Origin::capture) return answer.error;
        const std::lock_guard lock(mutex_);
        functions_.push_back(operation.hostFunction);
        if (!std::exchange(started_, true)) std::thread([this] { loop(); }).detach();
        queued_.notify_one();
        return cudaSuccess;
    }

private:
    [[noreturn]] void loop() {
        thisThread().inHostFunction = true;
        for (;;) {
            std::unique_lock lock(mutex_);
            queued_.wait(lock, [this] { return !functions_.empty(); });
            const auto function = std::move(functions_.front());
            functions_.pop_front();
            lock.unlock();
            const auto status = static_cast<cudaError_t>(ask({}, AwaitHostFunction{}).values[0]);
            mergeMirrors();
            function(status);
            mergeMirrors();
            ask({}, HostFunctionDone{});
        }
    }

    std::mutex submitting_;
    std::mutex mutex_;
    std::condition_variable queued_;
    std::deque<std::function<void(cudaError_t)>> functions_;
    bool started_ = false;
};

std::atomic<uint64_t> resets = 0;

struct PerThreadStream {
    uint64_t stream = 0;
    uint64_t createdAfterResets = UINT64_MAX;
};
thread_local PerThreadStream perThread;

Layout layoutOf(const cudaPitchedPtr& memory, const cudaPos& position) {
    const uint64_t slicePitch = memory.pitch * memory.ysize;
    return {addressOf(memory.ptr) + position.z * slicePitch + position.y * memory.pitch + position.x, memory.pitch,
            slicePitch};
}

}  // namespace

uint64_t idOf(cudaStream_t stream) {
    if (stream == nullptr || stream == cudaStreamLegacy) return defaultStream;
    if (stream != cudaStreamPerThread) return addressOf(stream) - firstStreamHandle;
    if (perThread.createdAfterResets != resets) perThread = {ask({}, CreateStream{}).values[0], resets};
    return perThread.stream;
}

void forgetPerThreadStreams() { ++resets; }

cudaError_t perform(Operation operation, uint64_t stream) {
    if (operation.error != cudaSuccess) return operation.error;
    const auto address = [stream](auto& arguments) {
        if constexpr (requires { arguments.stream; }) arguments.stream = stream;
    };
    std::visit(address, operation.request);
    if (operation.hostFunction) return immortal<HostFunctions>().queue(operation);
    if (const auto* copy = std::get_if<Copy>(&operation.request)) {
        const cudaError_t error = askToCopy(operation.caller, *copy);
        mergeMirrors();
        return error;
    }
    if (auto* fill = std::get_if<Fill>(&operation.request)) fill->to.address = forKernels(fill->to.address);
    redirectToMirrors(operation.parameters);
    mergeMirrors();
    const cudaError_t error = ask(operation.caller, operation.request, operation.parameters).error;
    if (std::holds_alternative<Fill>(operation.request)) mergeMirrors();
    return error;
}

Operation launchOf(const Caller& caller, const void* kernel, dim3 grid, dim3 block, void** arguments,
                   size_t sharedBytes) {
    const LoadedKernel& loaded = findKernel(kernel);
    if (loaded.error != cudaSuccess) return {.error = loaded.error};
    if (arguments == nullptr && !loaded.parameters.empty()) return {.error = cudaErrorInvalidValue};
    Operation launch{.caller = caller,
                     .request = LaunchKernel{.kernel = loaded.id,
                                             .grid = {grid.x, grid.y, grid.z},
                                             .block = {block.x, block.y, block.z},
                                             .sharedBytes = sharedBytes,
                                             .heapBytes = heapLimit()},
                     .parameters = std::vector<std::byte>(loaded.parameterBytes),
                     .kernel = kernel};
    for (size_t index = 0; index < loaded.parameters.size(); ++index)
        std::memcpy(launch.parameters.data() + loaded.parameters[index].offset, arguments[index],
                    loaded.parameters[index].size);
    return launch;
}

Operation copyOf(const char* function, void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return {callerOf(function), Copy{.to = {addressOf(to), bytes},
                                     .from = {addressOf(from), bytes},
                                     .box = {bytes},
                                     .direction = kind,
                                     .async = 1}};
}

Operation copyOf(const char* function, const cudaMemcpy3DParms* copy) {
    if (copy == nullptr || (copy->srcArray != nullptr) == (copy->srcPtr.ptr != nullptr) ||
        (copy->dstArray != nullptr) == (copy->dstPtr.ptr != nullptr))
        return {.error = cudaErrorInvalidValue};
    // With an array on either side, widths count its elements.
    const cudaArray* array = copy->dstArray != nullptr ? copy->dstArray : copy->srcArray;
    const Box box{copy->extent.width * (array ? array->elementBytes : 1), copy->extent.height, copy->extent.depth};
    const auto side = [&](const cudaArray* within, const cudaPitchedPtr& memory, cudaPos position) {
        if (within == nullptr) return std::optional(layoutOf(memory, position));
        position.x *= within->elementBytes;
        return within->layoutOf(position, box);
    };
    const std::optional<Layout> to = side(copy->dstArray, copy->dstPtr, copy->dstPos);
    const std::optional<Layout> from = side(copy->srcArray, copy->srcPtr, copy->srcPos);
    if (!to || !from) return {.error = cudaErrorInvalidValue};
    return {callerOf(function), Copy{.to = *to, .from = *from, .box = box, .direction = copy->kind, .async = 1}};
}

Operation symbolCopyOf(const char* function, bool toSymbol, const void* symbol, size_t offset, const void* other,
                       size_t bytes, cudaMemcpyKind kind) {
    const Answer variable = findVariable(symbol);
    if (!variable && variable.error != cudaErrorInvalidSymbol) return {.error = variable.error};
    const Layout inSymbol{variable ? variable.values[0] + offset : 0, bytes};
    const Layout elsewhere{addressOf(other), bytes};
    return {callerOf(function), Copy{.to = toSymbol ? inSymbol : elsewhere,
                                     .from = toSymbol ? elsewhere : inSymbol,
                                     .box = {bytes},
                                     .direction = kind,
                                     .async = 1,
                                     .toSymbol = toSymbol,
                                     .fromSymbol = !toSymbol}};
}

Operation hostFunctionOf(const char* function, cudaHostFn_t callback, void* data) {
    if (callback == nullptr) return {.error = cudaErrorInvalidValue};
    return {.caller = callerOf(function), .request = QueueHostFunction{}, .hostFunction = [=](cudaError_t status) {
                if (status == cudaSuccess) callback(data);
            }};
}

}  // namespace cudalab::client
