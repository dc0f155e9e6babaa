// Copies and memsets, of one, two or three dimensions.
#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "device/runtime.hpp"

namespace cudalab::device {

using namespace protocol;

namespace {

constexpr uint64_t tooLong = 1ULL << 62;

uint64_t cappedProduct(uint64_t a, uint64_t b) { return b != 0 && a > tooLong / b ? tooLong : a * b; }

double secondsFor(uint64_t bytes, double bytesPerSecond) {
    return cost::copyLatency + static_cast<double>(bytes) / bytesPerSecond;
}

// Which bytes the host has written cannot be seen, so a copy to or from memory that it maps gives defined ones.
void copyRows(Allocation& to, const Allocation& from, const Copy& copy) {
    for (uint64_t row = 0; row < copy.box.rows * copy.box.slices; ++row) {
        const uint64_t target = copy.box.addressOfRow(copy.to, row) - to.address;
        const uint64_t source = copy.box.addressOfRow(copy.from, row) - from.address;
        std::memmove(to.data() + target, from.data() + source, copy.box.rowBytes);
        if (to.hostVisible() || from.hostVisible())
            to.defined.define(target, copy.box.rowBytes);
        else
            to.defined.copy(target, from.defined, source, copy.box.rowBytes);
    }
}

void fillRows(Allocation& to, const Fill& fill) {
    fill.box.forEachRun(fill.to, 0, fill.box.bytes(), [&](uint64_t, uint64_t address, uint64_t bytes) {
        std::byte* row = to.data() + (address - to.address);
        if (fill.valueBytes == 1)
            std::memset(row, static_cast<int>(fill.value), bytes);
        else
            for (uint64_t byte = 0; byte < bytes; ++byte) row[byte] = bytesOf(fill.value)[byte % fill.valueBytes];
        to.defined.define(address - to.address, bytes);
    });
}

}  // namespace

Runtime::Side Runtime::sideOf(const Layout& layout, const Box& box, std::string_view role) {
    const auto subject = [&] { return concat("The ", role, " of ", message_.function); };
    if (layout.address == 0)
        refuse(cudaErrorInvalidValue, FindingKind::badCopy, subject() + " is a null pointer.",
               "Was it allocated, and did the allocation set this very variable and not a copy of it?");
    const bool isFill = std::holds_alternative<Fill>(message_.request);
    if (layout.rowPitch < box.rowBytes && (box.rows > 1 || !isFill))
        refuse(box.rows > 1 && !isFill ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue, FindingKind::badCopy,
               concat(subject(), " has a pitch of ", counted(layout.rowPitch, "byte"), ", but each row is ",
                      box.rowBytes, " wide."),
               "Pitches and widths are both in bytes. Which pitch belongs to which side?");
    const uint64_t slice = cappedProduct(box.rows - 1, layout.rowPitch) + std::min(box.rowBytes, tooLong);
    if (box.slices > 1 && layout.slicePitch < slice) throw Refused{};
    Side side{layout, slice + cappedProduct(box.slices - 1, layout.slicePitch)};
    if (!isDeviceAddress(layout.address)) {
        const auto registration = registrationAt(layout.address);
        side.registered = registration != registrations_.end() &&
                          side.extent <= registration->second.size - (layout.address - registration->first);
        side.mirrored = side.registered && registration->second.mirror != 0;
        return side;
    }

    if (buffers_.find(layout.address) == nullptr) {  // a kernel may have handed out the address of a variable
        worker_.settle();
        Allocation* variable = executor_.memory.find(layout.address);
        if (variable && variable->size > 0 &&
            (variable->kind == MemoryKind::variable || variable->kind == MemoryKind::constant))
            buffers_.add(*variable, Buffer::Owner::module);
    }
    const Buffer* buffer = side.buffer = buffers_.near(layout.address);
    if (buffer == nullptr)
        refuse(cudaErrorInvalidValue, FindingKind::badCopy, subject() + " is in no buffer that the host allocated.",
               "How was this pointer computed?");
    if (buffer->freed())
        refuse(cudaErrorInvalidValue, FindingKind::useAfterFree,
               concat(subject(), " is ", describe(*buffer), " that has been freed."),
               "Where is this buffer's last use, and where is it freed?", {buffer->freedAt});
    if (!buffer->contains(layout.address, side.extent)) {
        const auto offset = static_cast<int64_t>(layout.address - buffer->address);
        refuse(
            cudaErrorInvalidValue, FindingKind::badCopy,
            concat(message_.function, " covers ", counted(side.extent, "byte"),
                   offset == 0 ? "" : concat(" from byte ", offset), " of its ", role, ", which is ", describe(*buffer),
                   buffer->name.empty() ? "" : concat(", of ", counted(buffer->size, "byte")), '.'),
            offset == 0 ? "Do this call and the allocation compute their sizes in the same way?"
                        : "Pointer offsets count elements, and sizes count bytes. How much is left from this offset?",
            {buffer->allocatedAt});
    }
    return side;
}

void Runtime::checkDirection(const Copy& copy, const Side& to, const Side& from) {
    static constexpr std::array names{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                                      "cudaMemcpyDeviceToDevice"};
    if (copy.direction == cudaMemcpyDefault) return;
    const bool saysToDevice = (copy.direction & 1) != 0;
    const bool saysFromDevice = (copy.direction & 2) != 0;
    const bool impossible = (saysToDevice && to.pageable()) || (saysFromDevice && from.pageable());
    const bool misleading = (!saysToDevice && to.onlyOnDevice()) || (!saysFromDevice && from.onlyOnDevice());
    if (!impossible && !misleading) return;
    const auto where = [](const Side& side) { return side.buffer ? nameOf(side.buffer->kind) : "host"; };
    std::string message = concat(message_.function, " says ", names.at(copy.direction), ", but its source is ",
                                 where(from), " memory and its destination is ", where(to), " memory.");
    const char* hint = to.pageable() && from.pageable()
                           ? "Is one of them the pointer that cudaMalloc set? Its address is not, and nor is the name "
                             "of a __device__ or __constant__ variable."
                           : "The destination comes first, then the source. Do their order and the direction agree?";
    if (impossible) refuse(cudaErrorInvalidValue, FindingKind::badCopy, std::move(message), hint);
    log_.incidents.add(log_.count, {FindingKind::badCopy, std::move(message), hint, {site()}});
}

// A GPU's runtime cannot tell, so the copy goes ahead.
void Runtime::checkHeapBlock(const Side& side, const HeapBlock& block, std::string_view role) {
    if (block.offset >= block.size || side.extent <= block.size - block.offset) return;
    log_.incidents.add(log_.count, {FindingKind::badCopy,
                                    concat(message_.function, " covers ", counted(side.extent, "byte"),
                                           block.offset == 0 ? "" : concat(" from byte ", block.offset), " of its ",
                                           role, ", which is a host buffer of ", counted(block.size, "byte"), '.'),
                                    "Do this call and the host's allocation compute their sizes in the same way?",
                                    {site()}});
}

// Enters the side in the work's footprint, and keeps the host off it.
void Runtime::cover(Work& work, const Side& side, const Box& box, Access access) {
    constexpr uint64_t mostRows = 256;  // of a taller box only the first count, since footprints are compared in pairs
    if (side.pageable()) return;
    if (side.extent == box.bytes())
        work.footprint.add(side.layout.address, side.extent, access, work.site);
    else
        for (uint64_t row = 0; row < std::min(mostRows, box.rows * box.slices); ++row)
            work.footprint.add(box.addressOfRow(side.layout, row), box.rowBytes, access, work.site);
    const PageAccess left = access == Access::read ? PageAccess::readOnly : PageAccess::none;
    if (side.mirrored) return;
    if (side.registered)  // its outer pages hold other data of the program
        work.guards.push_back(pagesWithin(side.layout.address, side.extent, left));
    else if (side.buffer->hostVisible() && side.buffer->owner != Buffer::Owner::mirror)
        work.guards.push_back(pagesAround(side.layout.address, side.extent, left));
}

// Such a call may have been told of larger arrays than it has.
bool Runtime::skipsDry(const protocol::Box& box, std::initializer_list<uint64_t> addresses) {
    const auto isOnDevice = [&](uint64_t address) {
        const Buffer* buffer = buffers_.find(address);
        return buffer != nullptr && !buffer->hostVisible();
    };
    if (!dryCopies_ || !std::ranges::all_of(addresses, isOnDevice)) return false;
    note("bytes", box.bytes());
    return true;
}

void Runtime::handle(const Copy& request) {
    const bool toSymbol = request.toSymbol != 0;
    if ((toSymbol && request.to.address == 0) || (request.fromSymbol != 0 && request.from.address == 0))
        refuse(cudaErrorInvalidSymbol, FindingKind::badCopy,
               concat("The symbol given to ", message_.function, " is no __device__ or __constant__ variable."),
               "It takes the variable itself: not its address, its name in quotes, or a pointer from cudaMalloc.");
    const bool leavesSymbolOut =
        request.direction != cudaMemcpyDefault &&
        ((toSymbol && (request.direction & 1) == 0) || (request.fromSymbol != 0 && (request.direction & 2) == 0));
    if (request.direction > cudaMemcpyDefault || leavesSymbolOut)
        refuse(cudaErrorInvalidMemcpyDirection, FindingKind::badCopy,
               concat(message_.function, " was given a direction that it cannot copy in."),
               "On which side is the source, and on which the destination?");
    if (request.box.empty()) return;
    if (skipsDry(request.box, {request.to.address, request.from.address})) return note("direction", "DtoD");
    const Side to = sideOf(request.to, request.box, "destination");
    const Side from = sideOf(request.from, request.box, "source");
    const bool staged = to.buffer == nullptr || from.buffer == nullptr;
    // As on a GPU, even an async copy waits if it ends in pageable memory or stays on the host.
    const bool waits = request.async != 0 ? to.pageable() || (!to.onDevice() && !from.onDevice())
                                          : !(to.onlyOnDevice() && from.onlyOnDevice());
    if (!captured() && (staged || waits)) drain();
    checkDirection(request, to, from);
    checkHeapBlock(to, request.toBlock, "destination");
    checkHeapBlock(from, request.fromBlock, "source");

    const uint64_t bytes = request.box.bytes();
    const bool pageable = to.pageable() || from.pageable();
    const bool crosses = to.onDevice() != from.onDevice();
    Work::Kind kind = Work::Kind::deviceCopy;
    if (crosses) kind = to.onDevice() ? Work::Kind::upload : Work::Kind::download;
    const WorkPtr work = newWork(kind, request.stream);
    const double overBus = pageable ? cost::pageableBytesPerSecond : cost::pinnedBytesPerSecond;
    work->seconds = secondsFor(bytes, to.onDevice() && from.onDevice() ? cost::deviceBytesPerSecond / 2 : overBus);
    note("direction", concat(from.onDevice() ? 'D' : 'H', "to", to.onDevice() ? 'D' : 'H'));
    note("from", from.buffer ? from.buffer->label : "");
    note("to", to.buffer ? to.buffer->label : "");
    note("bytes", bytes);
    note("pageable", Detail(pageable));
    note("host_visible",
         Detail(to.buffer != nullptr && to.buffer->hostVisible() && to.buffer->owner != Buffer::Owner::grader));
    if (captured()) return;

    cover(*work, to, request.box, Access::write);
    cover(*work, from, request.box, Access::read);
    if (staged)
        submit(work);
    else
        submit(work, [request, target = to.buffer->allocation, source = from.buffer->allocation](Work&) {
            copyRows(*target, *source, request);
        });
    if (waits)
        synchronize({work});
    else if (pageable)
        hostTime_ += work->seconds;
    if (staged) stage(request, to, from);
}

void Runtime::stage(const Copy& copy, const Side& to, const Side& from) {
    Transfer transfer = Transfer::onHost;
    if (to.buffer != nullptr) transfer = Transfer::upload;
    if (from.buffer != nullptr) transfer = Transfer::download;
    for (const Side* side : {&to, &from})
        if (side->buffer == nullptr && (guards_.any() || side->registered))
            guards_.add(pagesAround(side->layout.address, side->extent, PageAccess::all));
    reply_.header.values[0] = static_cast<uint64_t>(transfer);
    staged_ = {transfer, transfer == Transfer::upload ? to.layout : from.layout, copy.box, message_.function};
    if (transfer == Transfer::download) moveChunk();
}

void Runtime::moveChunk() {
    worker_.settle();
    Staged& staged = staged_.value();
    const Buffer* buffer = buffers_.find(staged.layout.address);
    if (buffer == nullptr || buffer->freed()) throw Refused{};
    Allocation& memory = *buffer->allocation;
    const uint64_t count = std::min(stagingBytes, staged.box.bytes() - staged.done);
    staged.box.forEachRun(staged.layout, staged.done, count, [&](uint64_t offset, uint64_t address, uint64_t bytes) {
        std::byte* passing = staging_.bytes.get() + (offset - staged.done);
        std::byte* stored = memory.data() + (address - memory.address);
        if (staged.transfer == Transfer::download) {
            std::memcpy(passing, stored, bytes);
        } else {
            std::memcpy(stored, passing, bytes);
            memory.defined.define(address - memory.address, bytes);
        }
    });
    staged.done += count;
}

void Runtime::handle(const Chunk& /*request*/) {
    if (!staged_) throw Refused{};
    const auto finished = [&] { return staged_->done == staged_->box.bytes(); };
    const Transfer transfer = staged_->transfer;
    const bool nothingLeft = transfer == Transfer::onHost || finished();
    if (!nothingLeft) moveChunk();
    if (nothingLeft || (transfer == Transfer::upload && finished())) {
        staged_.reset();
        guards_.enforce();
    }
}

void Runtime::handle(const Fill& request) {
    if (request.valueBytes != 1 && request.valueBytes != 2 && request.valueBytes != 4) throw Refused{};
    if (request.box.empty() || skipsDry(request.box, {request.to.address})) return;
    const Side to = sideOf(request.to, request.box, "target");
    if (to.buffer == nullptr)
        refuse(cudaErrorInvalidValue, FindingKind::badCopy,
               concat(message_.function, " was given ordinary host memory."),
               "Is this the device pointer, or the address of the variable that holds it?");
    const bool waits = request.async == 0 && to.buffer->hostVisible() && !captured();
    if (waits) drain();
    const WorkPtr work = newWork(Work::Kind::deviceCopy, request.stream);
    work->seconds =
        secondsFor(request.box.bytes(), to.onDevice() ? cost::deviceBytesPerSecond : cost::pinnedBytesPerSecond);
    note("to", to.buffer->label);
    note("bytes", request.box.bytes());
    note("value", uint64_t{request.value});
    cover(*work, to, request.box, Access::write);
    submit(work, [request, target = to.buffer->allocation](Work&) { fillRows(*target, request); });
    if (waits) synchronize({work});
}

}  // namespace cudalab::device
