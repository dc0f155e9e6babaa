// The device's side of the CUDA runtime. It believes nothing that the client says.
// Each *_calls.cpp implements one group of its handlers.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "base/spec.hpp"
#include "device/buffers.hpp"
#include "device/executor.hpp"
#include "device/ordering.hpp"
#include "device/page_guards.hpp"
#include "device/properties.hpp"
#include "device/worker.hpp"
#include "protocol/codec.hpp"

namespace cudalab::device {

struct Settings {
    ModuleOptions modules;
    std::vector<PresentedDevice> devices{PresentedDevice(0)};
    uint32_t cores = 1;
    bool traceCalls = false;
    bool traceBuffers = false;
};

struct Reply {
    protocol::ReplyHeader header;
    protocol::Descriptor descriptor;
    std::vector<std::byte> data;
    std::vector<protocol::Protection> protections;
    std::string output;
    std::string errorOutput;
};

struct PlannedFailure {
    uint64_t callsBefore = 0;
    std::string name;
    std::string action;
    cudaError_t error = cudaSuccess;
};

// Thrown by a handler, before it has changed anything, to return an error.
struct Refused {
    cudaError_t error = cudaErrorInvalidValue;
    std::optional<Finding> finding;
};

inline bool isDeviceAddress(uint64_t address) { return address >= spec::firstAddress && address < spec::endAddress; }

// One thread at a time, but for `cancel`.
class Runtime {
public:
    explicit Runtime(Settings settings);
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;
    ~Runtime() { cancel(); }

    Reply answer(protocol::Message message);
    // The client broke the protocol.
    void complain(const std::string& what) { log_.addUnsupported(what); }

    // The grader's commands, which throw Malformed.
    uint64_t allocateNamed(const std::string& name, uint64_t size, MemoryKind kind);
    std::span<std::byte> bytesAt(uint64_t address, uint64_t size);
    void markDefined(uint64_t address, uint64_t size, bool defined);
    void freeNamed(uint64_t address);
    void limit(std::optional<uint64_t> blockInstructions, std::optional<uint64_t> totalInstructions);
    // While set, every launch is accepted, runs nothing, and takes this long.
    void dryLaunches(std::optional<double> seconds, bool copies = false) {
        drySeconds_ = seconds;
        dryCopies_ = copies;
    }
    void plan(PlannedFailure failure) { failure_ = std::move(failure); }
    Report report(bool leaks, bool ended);
    void cancel() { executor_.cancelled = true; }

private:
    struct Blocked {};  // thrown, before anything has changed, when a host function has to run first

    struct Stream {
        uint32_t flags = 0;
        int32_t priority = 0;

        [[nodiscard]] bool blocking() const { return (flags & cudaStreamNonBlocking) == 0; }
    };
    struct Event {
        uint32_t flags = 0;
        WorkPtr recorded;
    };
    struct LoadedKernel {
        Kernel* kernel = nullptr;
        uint32_t dynamicSharedLimit = 0;
    };
    struct Registration {
        uint64_t size = 0;
        uint64_t mirror = 0;
    };
    // One side of a copy.
    struct Side {
        protocol::Layout layout;
        uint64_t extent = 0;       // from its first byte to its last
        Buffer* buffer = nullptr;  // null for the host's own memory
        bool registered = false;
        bool mirrored = false;

        [[nodiscard]] bool onDevice() const { return buffer != nullptr && buffer->kind != MemoryKind::pinned; }
        [[nodiscard]] bool onlyOnDevice() const { return buffer != nullptr && !buffer->hostVisible(); }
        [[nodiscard]] bool pageable() const { return buffer == nullptr && !registered; }
    };
    // A copy whose bytes are passing through the staging memory.
    struct Staged {
        protocol::Transfer transfer{};
        protocol::Layout layout;  // of the device's side
        protocol::Box box;
        std::string function;
        uint64_t done = 0;
    };

    // runtime.cpp
    void dispatch();
    void countLaunch();
    bool failsOnPurpose();
    void note(std::string_view key, Detail value);
    void note(std::string_view key, uint64_t value) { note(key, Detail(static_cast<int64_t>(value))); }
    [[noreturn]] void refuse(cudaError_t error, FindingKind kind, std::string message, std::string hint,
                             const std::vector<Location>& related = {}) const;
    [[nodiscard]] Location site() const { return {.hostStack = message_.stack}; }
    [[nodiscard]] bool captured() const { return message_.origin == protocol::Origin::capture; }
    [[nodiscard]] const PresentedDevice& presented(int64_t device) const;
    void handle(const protocol::Hello&), handle(const protocol::Plain&), handle(const protocol::Unimplemented&);
    void handle(const protocol::ErrorCheck&), handle(const protocol::DeviceCount&);
    void handle(const protocol::SelectDevice&), handle(const protocol::Properties&), handle(const protocol::Attribute&);
    void handle(const protocol::Reset&);

    // stream_calls.cpp
    const Stream& streamOf(uint64_t stream);
    Event& eventOf(uint64_t event);
    WorkPtr newWork(Work::Kind kind, uint64_t stream);
    void submit(const WorkPtr& work, Executor::Action action = {}, const WorkPtr& alsoAfter = nullptr);
    void drain();
    void retire(const std::vector<WorkPtr>& seen);
    void deliverOutput();
    void synchronize(const std::vector<WorkPtr>& seen);
    void handle(const protocol::CreateStream&), handle(const protocol::DestroyStream&);
    void handle(const protocol::StreamInfo&), handle(const protocol::CreateEvent&);
    void handle(const protocol::DestroyEvent&), handle(const protocol::RecordEvent&);
    void handle(const protocol::WaitForEvent&), handle(const protocol::ElapsedTime&);
    void handle(const protocol::Synchronize&), handle(const protocol::QueueHostFunction&);
    void handle(const protocol::AwaitHostFunction&), handle(const protocol::HostFunctionDone&);

    // memory_calls.cpp
    Buffer* allocate(uint64_t size, MemoryKind kind, Buffer::Owner owner, const std::string& name = {});
    void release(Buffer& buffer);
    void offerMapping(Buffer& buffer);
    void noteBuffer(const Buffer& buffer);
    Buffer& bufferToFree(uint64_t address, protocol::Memory memory);
    Buffer& managedRange(uint64_t address, uint64_t size);
    std::map<uint64_t, Registration>::iterator registrationAt(uint64_t address);
    void handle(const protocol::MemoryInfo&), handle(const protocol::Allocate&), handle(const protocol::Free&);
    void handle(const protocol::FreeInStream&), handle(const protocol::CreateTexture&);
    void handle(const protocol::DestroyTexture&), handle(const protocol::RegisterHost&);
    void handle(const protocol::UnregisterHost&), handle(const protocol::CreateMirror&);
    void handle(const protocol::PointerInfo&), handle(const protocol::Prefetch&), handle(const protocol::Advise&);

    // copy_calls.cpp
    Side sideOf(const protocol::Layout& layout, const protocol::Box& box, std::string_view role);
    void checkDirection(const protocol::Copy& copy, const Side& to, const Side& from);
    void checkHeapBlock(const Side& side, const protocol::HeapBlock& block, std::string_view role);
    static void cover(Work& work, const Side& side, const protocol::Box& box, Access access);
    void stage(const protocol::Copy& copy, const Side& to, const Side& from);
    void moveChunk();
    bool skipsDry(const protocol::Box& box, std::initializer_list<uint64_t> addresses);
    void handle(const protocol::Copy&), handle(const protocol::Chunk&), handle(const protocol::Fill&);

    // kernel_calls.cpp
    Module& moduleOf(uint64_t module);
    LoadedKernel& kernelOf(uint64_t kernel);
    void checkLaunch(const protocol::LaunchKernel& launch, const LoadedKernel& loaded) const;
    void handle(const protocol::LoadModule&), handle(const protocol::FindKernel&);
    void handle(const protocol::FindVariable&), handle(const protocol::KernelAttributes&);
    void handle(const protocol::AllowSharedBytes&), handle(const protocol::BlocksPerMultiprocessor&);
    void handle(const protocol::LaunchKernel&);

    // host_access.cpp
    void guessGuards(Work& work, protocol::Bytes parameters);
    void narrowGuards(Work& work);
    void rebuildGuards();
    void explainCrash(const protocol::HostAccess& access);
    void heedSignals(const protocol::HostAccess& access);
    bool findMissingSync(const protocol::HostAccess& access, const Buffer* buffer);
    void handle(const protocol::HostAccess&), handle(const protocol::StepDone&);

    // grader_commands.cpp
    void finishWork();
    void findLeaks();

    Settings settings_;
    Executor executor_;
    std::vector<std::unique_ptr<Module>> modules_;
    std::vector<LoadedKernel> kernels_;
    Buffers buffers_;
    std::map<uint64_t, Registration> registrations_;
    uint64_t pinnedBytes_ = 0;
    SharedMemory staging_;
    std::optional<Staged> staged_;

    std::map<uint64_t, Stream> streams_{{protocol::defaultStream, {}}};
    std::map<uint64_t, Event> events_;
    uint64_t streamsCreated_ = 0;
    uint64_t eventsCreated_ = 0;
    Ordering ordering_;
    std::deque<WorkPtr> hostFunctions_;
    std::set<uint64_t> polled_;  // sequences of pending work that a query has called not ready
    PageGuards guards_;
    uint64_t singleStepsLeft_ = 5'000;
    double hostTime_ = 0;
    bool sawNonBlockingStream_ = false;
    uint64_t launchesSubmitted_ = 0;

    // Of work that has retired. The program learns of them at its next synchronisation.
    cudaError_t unseenError_ = cudaSuccess;
    std::string unseenOutput_;
    std::string unseenErrorOutput_;
    cudaError_t stickyError_ = cudaSuccess;

    static constexpr uint64_t mostLimitedLaunches = 5'000;  // while instructions have a total limit
    uint64_t launchesLeft_ = UINT64_MAX;
    uint64_t blockInstructionLimit_ = Launch().blockInstructionLimit;
    std::optional<PlannedFailure> failure_;
    std::optional<double> drySeconds_;
    bool dryCopies_ = false;  // copies within the device, and memsets, are only noted
    CallLog log_;

    // The call in progress.
    protocol::Message message_;
    CallRecord call_;
    Reply reply_;

    Worker worker_;  // last, so that it stops before what its jobs use is destroyed
};

}  // namespace cudalab::device
