// Allocating, freeing, registering and moving memory.
#include <algorithm>

#include "base/text.hpp"
#include "base/texture.hpp"
#include "device/runtime.hpp"

namespace cudalab::device {

using namespace protocol;

namespace {

constexpr uint64_t mostPinnedBytes = 4ULL << 30;

Memory familyOf(const Buffer& buffer) {
    if (buffer.isArray) return Memory::array;
    return buffer.kind == MemoryKind::pinned ? Memory::pinned : Memory::device;
}

}  // namespace

Buffer* Runtime::allocate(uint64_t size, MemoryKind kind, Buffer::Owner owner, const std::string& name) {
    worker_.settle();
    const bool pinned = kind == MemoryKind::pinned;
    if (size == 0 || size > (pinned ? mostPinnedBytes - pinnedBytes_ : executor_.memory.freeBytes())) return nullptr;
    SharedMemory shared = pinned || kind == MemoryKind::managed ? createSharedMemory(size) : SharedMemory();
    Allocation* allocation = executor_.memory.allocate(size, kind, std::move(shared.bytes));
    if (allocation == nullptr) return nullptr;
    allocation->name = name;
    if (owner != Buffer::Owner::grader && owner != Buffer::Owner::module) allocation->allocatedAt = site();
    if (pinned) pinnedBytes_ += size;
    if (shared.descriptor && owner == Buffer::Owner::program)
        executor_.untouchedPages.watch(*allocation, shared.descriptor);
    return &buffers_.add(*allocation, owner, std::move(shared.descriptor));
}

// The worker must have finished.
void Runtime::release(Buffer& buffer) {
    const Location freedAt = buffer.owner == Buffer::Owner::grader ? Location() : site();
    if (buffer.kind == MemoryKind::pinned) pinnedBytes_ -= buffer.size;
    if (buffer.hostVisible() && !buffer.unmapped) guards_.unmap(buffer.address, buffer.size);
    executor_.release(*buffer.allocation, freedAt);
    buffers_.markFreed(buffer, freedAt);
}

void Runtime::offerMapping(Buffer& buffer) {
    if (!buffer.unmapped) return;
    const Protection pages = pagesAround(buffer.address, buffer.size, PageAccess::all);
    reply_.descriptor = std::move(buffer.unmapped);
    reply_.header.mapAddress = pages.begin;
    reply_.header.mapBytes = pages.end - pages.begin;
    if (guards_.any()) guards_.forget(pages);
}

void Runtime::noteBuffer(const Buffer& buffer) {
    note("buffer", buffer.label);
    note("address", buffer.address);
    note("bytes", buffer.size);
    note("kind", std::string(nameOf(buffer.kind)));
}

void Runtime::handle(const MemoryInfo& /*request*/) {
    const PresentedDevice& device = presented(message_.device);
    note("device", Detail(int64_t{message_.device}));
    drain();
    const uint64_t total = device.properties.totalGlobalMem;
    const uint64_t freeAtFirst = AddressSpace().freeBytes();
    const uint64_t used = freeAtFirst - executor_.memory.freeBytes();
    const uint64_t reserved = spec::globalBytes - freeAtFirst;
    const uint64_t available = device.freeMemory.value_or(total - std::min(total, reserved));
    reply_.header.values = {available - std::min(available, used), total};
}

void Runtime::handle(const Allocate& request) {
    MemoryKind kind = MemoryKind::device;
    if (request.memory == Memory::managed) kind = MemoryKind::managed;
    if (request.memory == Memory::pinned) kind = MemoryKind::pinned;
    if (request.size == 0) return;
    Buffer* buffer = allocate(request.size, kind, captured() ? Buffer::Owner::graph : Buffer::Owner::program);
    if (buffer == nullptr) throw Refused{cudaErrorMemoryAllocation};
    buffer->isArray = request.memory == Memory::array;
    buffer->flags = request.flags;
    buffer->device = message_.device;
    noteBuffer(*buffer);
    offerMapping(*buffer);
    reply_.header.values[0] = buffer->address;
}

Buffer& Runtime::bufferToFree(uint64_t address, Memory memory) {
    const std::string& function = message_.function;
    const auto bad = [&](const std::string& problem, const char* hint, const std::vector<Location>& related = {}) {
        refuse(cudaErrorInvalidValue, FindingKind::badFree, concat(function, " was given ", problem, '.'), hint,
               related);
    };
    Buffer* buffer = buffers_.near(address);
    if (buffer == nullptr)
        bad("a pointer that CUDA did not allocate",
            "Where does this pointer come from? Each way of allocating has its own way of freeing.");
    if (buffer->owner == Buffer::Owner::grader)
        bad(concat(describe(*buffer), ", which belongs to the caller"),
            "Who allocated this buffer, and so must free it?");
    if (buffer->owner != Buffer::Owner::program && buffer->owner != Buffer::Owner::graph)
        bad(concat(describe(*buffer), ", which the program did not allocate"), "Does this memory need freeing at all?");
    if (buffer->freed())
        bad(concat(describe(*buffer), " that is already freed"),
            "Do two pointers, or two copies of one object, own the same buffer?", {buffer->freedAt});
    if (address != buffer->address)
        bad(concat("a pointer to byte ", static_cast<int64_t>(address - buffer->address), " of ", describe(*buffer),
                   ", not to its start"),
            "Has the pointer been moved since it was allocated?", {buffer->allocatedAt});
    if (familyOf(*buffer) != memory)
        bad(concat(describe(*buffer), ", which is not the kind of memory that it frees"),
            "Which function allocated this buffer, and which one is its partner?", {buffer->allocatedAt});
    return *buffer;
}

void Runtime::handle(const Free& request) {
    if (request.address == 0) return;
    Buffer& buffer = bufferToFree(request.address, request.memory);
    noteBuffer(buffer);
    synchronize(ordering_.frontierOfDevice());
    worker_.settle();
    release(buffer);
}

void Runtime::handle(const FreeInStream& request) {
    if (request.address == 0) return;
    Buffer& buffer = bufferToFree(request.address, Memory::device);
    if (buffer.hostVisible()) throw Refused{cudaErrorNotSupported};
    noteBuffer(buffer);
    const WorkPtr work = newWork(Work::Kind::release, request.stream);
    if (captured() || message_.origin == Origin::graph) return;  // a graph keeps its memory for its next launch
    work->footprint.add(buffer.address, buffer.size, Access::write, site());
    submit(work, [this, allocation = buffer.allocation](Work& done) { executor_.release(*allocation, done.site); });
    buffers_.markFreed(buffer, site());
}

void Runtime::handle(const CreateTexture& /*request*/) {
    if (message_.tail.size() != sizeof(TextureDescriptor)) throw Refused{};
    Buffer* buffer =
        allocate(sizeof(TextureDescriptor), MemoryKind::device, Buffer::Owner::texture, "a texture object");
    if (buffer == nullptr) throw Refused{cudaErrorMemoryAllocation};
    std::ranges::copy(message_.tail, buffer->allocation->data());
    buffer->allocation->defined.define(0, buffer->size);
    reply_.header.values[0] = buffer->address;
}

// A launch that is still queued keeps its texture, as it does in practice on a GPU.
void Runtime::handle(const DestroyTexture& request) {
    Buffer* buffer = buffers_.find(request.address);
    if (buffer == nullptr || buffer->freed() || buffer->owner != Buffer::Owner::texture) return;
    drain();
    release(*buffer);
}

std::map<uint64_t, Runtime::Registration>::iterator Runtime::registrationAt(uint64_t address) {
    const auto after = registrations_.upper_bound(address);
    if (after == registrations_.begin()) return registrations_.end();
    const auto before = std::prev(after);
    return address - before->first < before->second.size ? before : registrations_.end();
}

void Runtime::handle(const RegisterHost& request) {
    constexpr size_t mostRegistrations = 1 << 16;
    if (request.address == 0 || request.size == 0 || isDeviceAddress(request.address)) throw Refused{};
    if (request.size > mostPinnedBytes || registrations_.size() >= mostRegistrations)
        throw Refused{cudaErrorMemoryAllocation};
    const auto next = registrations_.lower_bound(request.address);
    if (registrationAt(request.address) != registrations_.end() ||
        (next != registrations_.end() && next->first - request.address < request.size))
        throw Refused{cudaErrorHostMemoryAlreadyRegistered};
    registrations_[request.address] = {request.size};
}

void Runtime::handle(const UnregisterHost& request) {
    const auto registration = registrations_.find(request.address);
    if (registration == registrations_.end())
        refuse(registrationAt(request.address) == registrations_.end() ? cudaErrorHostMemoryNotRegistered
                                                                       : cudaErrorInvalidValue,
               FindingKind::badFree,
               "cudaHostUnregister was given a pointer that is not the start of a registered range.",
               "Which pointer did cudaHostRegister get?");
    synchronize(ordering_.frontierOfDevice());
    worker_.settle();
    if (Buffer* mirror = buffers_.find(registration->second.mirror)) release(*mirror);
    registrations_.erase(registration);
}

void Runtime::handle(const CreateMirror& request) {
    const auto registration = registrations_.find(request.address);
    if (registration == registrations_.end() || registration->second.mirror != 0) throw Refused{};
    retire(ordering_.frontierOfDevice());  // ends the guards, which the client's merging would trip
    Buffer* mirror = allocate(registration->second.size, MemoryKind::pinned, Buffer::Owner::mirror);
    if (mirror == nullptr) throw Refused{cudaErrorMemoryAllocation};
    offerMapping(*mirror);
    reply_.header.values[0] = registration->second.mirror = mirror->address;
}

void Runtime::handle(const PointerInfo& request) {
    const Buffer* buffer = buffers_.find(request.address);
    if (buffer != nullptr && !buffer->freed()) {
        cudaMemoryType type = cudaMemoryTypeDevice;
        if (buffer->hostVisible())
            type = buffer->kind == MemoryKind::pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
        reply_.header.values = {type, static_cast<uint64_t>(buffer->device), buffer->flags};
    } else if (registrationAt(request.address) != registrations_.end()) {
        reply_.header.values[0] = cudaMemoryTypeHost;
    }
}

Buffer& Runtime::managedRange(uint64_t address, uint64_t size) {
    Buffer* buffer = buffers_.find(address);
    if (buffer == nullptr || buffer->kind != MemoryKind::managed || size == 0) throw Refused{};
    if (buffer->freed())
        refuse(cudaErrorInvalidValue, FindingKind::useAfterFree,
               concat(message_.function, " was given ", describe(*buffer), " that has been freed."),
               "Where is this buffer's last use, and where is it freed?", {buffer->freedAt});
    if (!buffer->contains(address, size))
        refuse(cudaErrorInvalidValue, FindingKind::badCopy,
               concat(message_.function, " was given ", counted(size, "byte"), ", which runs past the end of ",
                      describe(*buffer), '.'),
               "Do this call and the allocation compute their sizes in the same way?", {buffer->allocatedAt});
    if (presented(message_.device).properties.concurrentManagedAccess == 0) throw Refused{cudaErrorInvalidDevice};
    note("buffer", buffer->label);
    note("bytes", size);
    return *buffer;
}

void Runtime::handle(const Prefetch& request) {
    const Allocation* managed = managedRange(request.address, request.size).allocation;
    const bool toHost = request.toHost != 0;
    if (!toHost) static_cast<void>(presented(request.device));
    note("to", std::string(toHost ? "host" : "device"));
    submit(
        newWork(toHost ? Work::Kind::download : Work::Kind::upload, request.stream),
        [this, managed, toHost, size = request.size](Work& work) { executor_.migrate(work, *managed, size, toHost); });
}

void Runtime::handle(const Advise& request) {
    if (request.advice < cudaMemAdviseSetReadMostly || request.advice > cudaMemAdviseUnsetAccessedBy) throw Refused{};
    managedRange(request.address, request.size);
    note("to", std::string(request.toHost != 0 ? "host" : "device"));
    note("advice", request.advice);
}

}  // namespace cudalab::device
