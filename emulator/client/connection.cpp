#include "client/connection.hpp"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "client/host_heap.hpp"
#include "client/page_faults.hpp"

namespace cudalab::client {

using namespace protocol;

namespace {

using Lock = std::unique_lock<std::recursive_mutex>;  // a fault can come in the middle of a copy

// Where the executable is loaded. It is the first object that the loader lists.
struct Image {
    uint64_t base = 0;
    uint64_t begin = UINT64_MAX;
    uint64_t end = 0;

    Image() {
        const auto measure = [](dl_phdr_info* info, size_t, void* self) {
            auto& image = *static_cast<Image*>(self);
            image.base = info->dlpi_addr;
            for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
                if (segment.p_type != PT_LOAD) continue;
                image.begin = std::min<uint64_t>(image.begin, image.base + segment.p_vaddr);
                image.end = std::max<uint64_t>(image.end, image.base + segment.p_vaddr + segment.p_memsz);
            }
            return 1;
        };
        dl_iterate_phdr(measure, this);
    }
};

void apply(const Protection& change) {
    static constexpr std::array modes{PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE};
    auto* first = fromWord<void*>(change.begin);
    if (change.access == PageAccess::unmapped)
        munmap(first, change.end - change.begin);
    else
        mprotect(first, change.end - change.begin, modes.at(static_cast<size_t>(change.access)));
}

struct Output {
    std::string standard;
    std::string error;

    Output() = default;
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;
    // After the connection is unlocked: a thread that holds a stream's lock may be waiting for it.
    ~Output() {
        if (!standard.empty()) std::fwrite(standard.data(), 1, standard.size(), stdout);
        if (!error.empty()) std::fwrite(error.data(), 1, error.size(), stderr);
    }
};

class Connection {
public:
    Connection() {
        const char* number = std::getenv("CUDALAB_DEVICE_FD");
        if (number == nullptr) return;
        socket_ = static_cast<int>(std::strtol(number, nullptr, 10));
        fcntl(socket_, F_SETFD, FD_CLOEXEC);
        pthread_atfork(nullptr, nullptr, [] { immortal<Connection>().abandonInChild(); });
    }

    Answer exchange(Lock& lock, const Caller& caller, Request request, Bytes tail, std::span<std::byte> data,
                    Output& output) {
        if (!greeted_) greet();
        // A host function that the fault's own thread is holding up must not hang the program.
        constexpr int patience = 20'000;
        for (int attempt = 0;; ++attempt) {
            if (auto* access = std::get_if<HostAccess>(&request)) access->impatient = attempt > patience ? 1 : 0;
            ReplyHeader reply;
            Descriptor descriptor;
            if (!roundTrip(encode(caller, request, tail.size()), tail, reply, descriptor, data, output))
                return {socket_ < 0 && !forked_ ? cudaErrorNoDevice : cudaErrorInitializationError};
            if (reply.endsProgram != 0) std::_Exit(EXIT_FAILURE);
            if (reply.askAgain == 0) return {static_cast<cudaError_t>(reply.error), reply.values};
            lock.unlock();
            std::this_thread::sleep_for(std::chrono::microseconds(50));
            lock.lock();
        }
    }

    std::recursive_mutex mutex;
    std::byte* staging = nullptr;
    std::atomic<bool> traces = true;

private:
    void greet() {
        greeted_ = true;
        ReplyHeader reply;
        Descriptor memory;
        Output output;
        if (!roundTrip(encode({}, Hello{}, 0), {}, reply, memory, {}, output)) return;
        traces = reply.values[0] != 0;
        void* pages = mmap(nullptr, stagingBytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
        if (pages == MAP_FAILED)
            socket_ = -1;
        else
            staging = static_cast<std::byte*>(pages);
    }

    // As with NVIDIA's runtime, the child of a process that has used CUDA cannot use it.
    void abandonInChild() {
        if (!greeted_) return;
        new (&mutex) std::recursive_mutex();
        socket_ = -1;
        forked_ = true;
    }

    bool roundTrip(const RequestHeader& request, Bytes tail, ReplyHeader& reply, Descriptor& descriptor,
                   std::span<std::byte> data, Output& output) const {
        const int savedErrno = errno;
        thisThread().inExchange = true;
        const bool answered = sendAll(socket_, {bytesOf(request), tail}) && receive(reply, descriptor, data, output);
        thisThread().inExchange = false;
        errno = savedErrno;
        return answered;
    }

    bool receive(ReplyHeader& reply, Descriptor& descriptor, std::span<std::byte> data, Output& output) const {
        if (!receiveAll(socket_, writableBytesOf(reply), &descriptor)) return false;
        if (reply.dataBytes > data.size() || !receiveAll(socket_, data.first(reply.dataBytes))) return false;
        if (reply.mapBytes != 0) {
            auto* wanted = fromWord<void*>(reply.mapAddress);
            if (mmap(wanted, reply.mapBytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor.get(), 0) != wanted)
                reply.error = cudaErrorMemoryAllocation;
        }
        std::array<Protection, 32> batch;
        for (size_t left = reply.protections; left > 0; left -= std::min(left, batch.size())) {
            const auto changes = std::span(batch).first(std::min(left, batch.size()));
            if (!receiveAll(socket_, std::as_writable_bytes(changes))) return false;
            std::ranges::for_each(changes, apply);
        }
        return append(output.standard, reply.outputBytes) && append(output.error, reply.errorOutputBytes);
    }

    bool append(std::string& text, size_t bytes) const {
        text.resize(text.size() + bytes);
        return receiveAll(socket_, std::as_writable_bytes(std::span(text).last(bytes)));
    }

    int socket_ = -1;
    bool greeted_ = false;
    bool forked_ = false;
};

}  // namespace

ThreadState& thisThread() {
    [[gnu::tls_model("initial-exec")]] static thread_local ThreadState state;
    return state;
}

bool isInProgram(uint64_t address) {
    static const Image image;
    return address >= image.begin && address < image.end;
}

Caller callerOf(const char* function) {
    Caller caller{.device = thisThread().device,
                  .origin = thisThread().inHostFunction ? Origin::hostFunction : Origin::program};
    const std::string_view name = function;
    name.substr(0, name.find("_pt")).copy(caller.function.data(), caller.function.size() - 1);
    const auto addFrame = [](_Unwind_Context* context, void* self) {
        static const Image image;
        auto& into = *static_cast<Caller*>(self);
        int interrupted = 0;
        const uint64_t next = _Unwind_GetIPInfo(context, &interrupted);
        // A return address may belong to the line after the call.
        if (isInProgram(next)) into.stack[into.depth++] = next - image.base - (interrupted != 0 ? 0 : 1);
        return into.depth < into.stack.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(addFrame, &caller);
    return caller;
}

Answer ask(const Caller& caller, const Request& request, Bytes tail, std::span<std::byte> data) {
    if (thisThread().inHostFunction && caller.function[0] != '\0') return {cudaErrorNotPermitted};
    auto& connection = immortal<Connection>();
    Output output;
    Lock lock(connection.mutex);
    return connection.exchange(lock, caller, request, tail, data, output);
}

cudaError_t askToCopy(const Caller& caller, Copy copy) {
    if (thisThread().inHostFunction) return cudaErrorNotPermitted;
    copy.toBlock = heapBlockAt(copy.to.address);
    copy.fromBlock = heapBlockAt(copy.from.address);
    auto& connection = immortal<Connection>();
    Output output;
    Lock lock(connection.mutex);
    Answer answer = connection.exchange(lock, caller, copy, {}, {}, output);
    const auto transfer = static_cast<Transfer>(answer.values[0]);
    if (transfer == Transfer::none) return answer.error;
    for (uint64_t done = 0; answer && done < copy.box.bytes(); done += stagingBytes) {
        const uint64_t count = std::min(stagingBytes, copy.box.bytes() - done);
        if (transfer != Transfer::download)
            copy.box.forEachRun(copy.from, done, count, [&](uint64_t offset, uint64_t address, uint64_t bytes) {
                std::memcpy(connection.staging + (offset - done), fromWord<const void*>(address), bytes);
            });
        if (transfer != Transfer::upload)
            copy.box.forEachRun(copy.to, done, count, [&](uint64_t offset, uint64_t address, uint64_t bytes) {
                std::memcpy(fromWord<void*>(address), connection.staging + (offset - done), bytes);
            });
        if (transfer != Transfer::onHost || done + count == copy.box.bytes())
            answer = connection.exchange(lock, {}, Chunk{}, {}, {}, output);
    }
    return answer.error;
}

cudaError_t returned(cudaError_t error) {
    if (error != cudaSuccess && error != cudaErrorNotReady) thisThread().lastError = error;
    return error;
}

bool deviceTracesCalls() { return immortal<Connection>().traces; }

cudaError_t unsupported(const char* function, std::string_view feature) {
    return call(function, Unimplemented{}, std::as_bytes(std::span(feature))).error;
}

// For unimplemented.cpp, which cannot include the real declarations of the functions that it defines.
int unimplemented(const char* function) { return unsupported(function); }

}  // namespace cudalab::client
