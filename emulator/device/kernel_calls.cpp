// Loading device code, and launching it.
#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "device/runtime.hpp"
#include "ptx/fatbin.hpp"

namespace cudalab::device {

using namespace protocol;

namespace {

std::string textOf(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

std::string shapeOf(const Dim3& shape) {
    if (shape[2] != 1) return concat(shape[0], " x ", shape[1], " x ", shape[2]);
    return shape[1] != 1 ? concat(shape[0], " x ", shape[1]) : concat(shape[0]);
}

}  // namespace

Module& Runtime::moduleOf(uint64_t module) {
    if (module >= modules_.size()) throw Refused{cudaErrorInvalidResourceHandle};
    worker_.settle();
    return *modules_[module];
}

Runtime::LoadedKernel& Runtime::kernelOf(uint64_t kernel) {
    if (kernel >= kernels_.size()) throw Refused{cudaErrorInvalidDeviceFunction};
    return kernels_[kernel];
}

void Runtime::handle(const LoadModule& /*request*/) {
    constexpr size_t mostModules = 1024;
    if (modules_.size() >= mostModules) throw Unsupported(concat("more than ", mostModules, " modules"));
    const std::vector<std::string> units = ptx::ptxUnits(message_.tail);
    worker_.settle();
    modules_.push_back(std::make_unique<Module>(units, executor_.memory, settings_.modules));
    reply_.header.values[0] = modules_.size() - 1;
}

void Runtime::handle(const FindKernel& request) {
    Kernel* kernel = moduleOf(request.module).kernel(textOf(message_.tail));
    if (kernel == nullptr) throw Refused{cudaErrorInvalidDeviceFunction};
    const KernelInfo& info = infoOf(*kernel);
    const auto index =
        static_cast<size_t>(std::ranges::find(kernels_, kernel, &LoadedKernel::kernel) - kernels_.begin());
    if (index == kernels_.size())
        kernels_.push_back({kernel, spec::sharedPerBlock - std::min(spec::sharedPerBlock, info.staticSharedBytes)});
    reply_.header.values = {index, info.parameters.size(), info.parameterBytes};
    for (const auto& [offset, size] : info.parameters)
        std::ranges::copy(bytesOf(Parameter{offset, size}), std::back_inserter(reply_.data));
}

void Runtime::handle(const FindVariable& request) {
    Allocation* variable = moduleOf(request.module).variable(textOf(message_.tail));
    if (variable == nullptr) throw Refused{cudaErrorInvalidSymbol};
    Buffer* buffer = buffers_.find(variable->address);
    if (buffer == nullptr) buffer = &buffers_.add(*variable, Buffer::Owner::module);
    buffer->name = buffer->label = variable->name;
    offerMapping(*buffer);
    reply_.header.values = {variable->address, variable->size};
}

void Runtime::handle(const KernelAttributes& request) {
    const LoadedKernel& loaded = kernelOf(request.kernel);
    const KernelInfo& info = infoOf(*loaded.kernel);
    cudaFuncAttributes attributes{};
    attributes.sharedSizeBytes = info.staticSharedBytes;
    attributes.localSizeBytes = info.localBytes;
    attributes.maxThreadsPerBlock = static_cast<int>(info.maxThreadsPerBlock);
    attributes.numRegs = static_cast<int>(info.registers);
    attributes.ptxVersion = attributes.binaryVersion = spec::major * 10 + spec::minor;
    attributes.maxDynamicSharedSizeBytes = static_cast<int>(loaded.dynamicSharedLimit);
    attributes.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    std::ranges::copy(bytesOf(attributes), std::back_inserter(reply_.data));
}

void Runtime::handle(const AllowSharedBytes& request) {
    LoadedKernel& loaded = kernelOf(request.kernel);
    const int64_t room = int64_t{spec::sharedPerBlockOptIn} - infoOf(*loaded.kernel).staticSharedBytes;
    if (request.bytes < 0 || request.bytes > room) throw Refused{};
    loaded.dynamicSharedLimit = request.bytes;
}

void Runtime::handle(const BlocksPerMultiprocessor& request) {
    const LoadedKernel& loaded = kernelOf(request.kernel);
    const KernelInfo& info = infoOf(*loaded.kernel);
    if (request.threads <= 0) throw Refused{};
    if (request.threads > spec::threadsPerBlock || request.sharedBytes > loaded.dynamicSharedLimit) return;
    uint64_t blocks = occupancyOf(request.threads, info.registers, info.staticSharedBytes + request.sharedBytes)
                          .blocksPerMultiprocessor;
    const cudaDeviceProp& shown = presented(message_.device).properties;
    blocks = std::min<uint64_t>({blocks, static_cast<uint64_t>(shown.maxBlocksPerMultiProcessor),
                                 static_cast<uint64_t>(shown.maxThreadsPerMultiProcessor / request.threads)});
    reply_.header.values[0] = blocks;
}

void Runtime::checkLaunch(const LaunchKernel& launch, const LoadedKernel& loaded) const {
    const KernelInfo& info = infoOf(*loaded.kernel);
    const auto invalid = [&](const std::string& problem, const char* hint, cudaError_t error = cudaErrorInvalidValue) {
        refuse(error, FindingKind::invalidLaunch, concat("Kernel ", info.name, " did not run: ", problem, '.'), hint);
    };
    if (std::ranges::min(launch.grid) == 0)
        invalid(concat("its grid of ", shapeOf(launch.grid), " blocks is empty"),
                "How is the number of blocks computed, and which way does an integer division round?");
    if (std::ranges::min(launch.block) == 0)
        invalid(concat("its blocks of ", shapeOf(launch.block), " threads are empty"),
                "How is the block's size computed? An unused dimension is 1.");
    const uint64_t threads =
        std::min<uint64_t>(uint64_t{launch.block[0]} * launch.block[1], UINT32_MAX) * launch.block[2];
    if (threads > spec::threadsPerBlock)
        invalid(concat("a block of ", shapeOf(launch.block), " threads is over the limit of ", spec::threadsPerBlock,
                       " in all"),
                "The grid comes first in <<<grid, block>>>. How else can the same threads be split into blocks?");
    for (size_t axis = 0; axis < 3; ++axis) {
        if (launch.block[axis] > spec::maxBlock[axis])
            invalid(concat("blockDim.", "xyz"[axis], " is ", launch.block[axis], ", and the limit is ",
                           spec::maxBlock[axis]),
                    "Which of a block's dimensions may be large?");
        if (launch.grid[axis] > spec::maxGrid[axis])
            invalid(
                concat("gridDim.", "xyz"[axis], " is ", launch.grid[axis], ", and the limit is ", spec::maxGrid[axis]),
                "Which of a grid's dimensions may be large, and could this number have been negative?");
    }
    if (threads > maxThreadsFor(info.registers))
        invalid(concat("with ", info.registers, " registers a thread, a block can have ", maxThreadsFor(info.registers),
                       " threads, not ", threads),
                "A block's threads share one multiprocessor's registers. Which of the two numbers can shrink?",
                cudaErrorLaunchOutOfResources);
    if (threads > info.maxThreadsPerBlock)
        invalid(concat("its __launch_bounds__ allow ", info.maxThreadsPerBlock, " threads a block, not ", threads),
                "Do the kernel's declaration and this launch agree on the block's size?");
    if (launch.sharedBytes > loaded.dynamicSharedLimit)
        invalid(concat("it asks for ", launch.sharedBytes, " bytes of dynamic shared memory a block, and may have ",
                       loaded.dynamicSharedLimit),
                "Is this the size for one block, or for the whole problem? Past 48 KB a kernel has to opt in.");
    if (launch.cooperative == 0) return;
    const uint64_t room =
        uint64_t{spec::multiprocessors} *
        occupancyOf(threads, info.registers, info.staticSharedBytes + launch.sharedBytes).blocksPerMultiprocessor;
    if (uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2] > room)
        invalid(concat("a cooperative grid must fit the device at once, and ", room, " of its ", shapeOf(launch.grid),
                       " blocks do"),
                "What does the occupancy calculator say about this kernel?", cudaErrorCooperativeLaunchTooLarge);
}

void Runtime::handle(const LaunchKernel& request) {
    constexpr uint64_t launchesAlwaysTracked = 32;
    constexpr uint64_t smallGridBlocks = 256;
    const LoadedKernel& loaded = kernelOf(request.kernel);
    const KernelInfo& info = infoOf(*loaded.kernel);
    note("kernel", info.name);
    if (message_.tail.size() != info.parameterBytes) throw Refused{};
    if (!drySeconds_) checkLaunch(request, loaded);
    const WorkPtr work = newWork(Work::Kind::kernel, request.stream);
    work->what = "kernel " + info.name;
    guessGuards(*work, message_.tail);

    // Only a non-blocking stream can overlap the default one. It may be created later, so cheap launches expect it.
    const bool isCheap = ++launchesSubmitted_ <= launchesAlwaysTracked &&
                         uint64_t{request.grid[0]} * request.grid[1] * request.grid[2] <= smallGridBlocks;
    const bool mayOverlap = request.stream != defaultStream || sawNonBlockingStream_ || isCheap;
    Launch launch{.grid = request.grid,
                  .block = request.block,
                  .dynamicSharedBytes = static_cast<uint32_t>(request.sharedBytes),
                  .parameters = std::move(message_.tail),
                  .cooperative = request.cooperative != 0,
                  .site = site(),
                  .heapBytes = request.heapBytes,
                  .blockInstructionLimit = blockInstructionLimit_,
                  .cores = settings_.cores,
                  .wholeFootprint = mayOverlap || settings_.traceBuffers};
    const double saving = message_.origin == Origin::graph && !drySeconds_ ? cost::graphSavingSeconds : 0;
    submit(work, [this, saving, kernel = loaded.kernel, launch = std::move(launch),
                  dry = drySeconds_](Work& running) mutable {
        executor_.launch(running, *kernel, launch, dry);
        running.seconds -= std::min(running.seconds, saving);
    });
}

}  // namespace cudalab::device
