// What libcudart asks of the device process. Every field is an integer, so that any bytes are a valid value.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

namespace cudalab::protocol {

inline constexpr uint64_t stagingBytes = 1 << 20;  // shared memory, through which pageable data passes
inline constexpr uint64_t mostTailBytes = 256 << 20;
inline constexpr uint64_t defaultStream = 0;
inline constexpr int32_t highestPriority = -5;

// Where a box of bytes starts, and how its rows and slices are spaced.
struct Layout {
    uint64_t address = 0;
    uint64_t rowPitch = 0;
    uint64_t slicePitch = 0;
};

// Where an address lies in a block from the host's malloc or new.
struct HeapBlock {
    uint64_t offset = 0;
    uint64_t size = 0;  // 0 if it is in none that is known
};

struct Box {
    uint64_t rowBytes = 0;
    uint64_t rows = 1;
    uint64_t slices = 1;

    [[nodiscard]] uint64_t bytes() const { return rowBytes * rows * slices; }
    [[nodiscard]] bool empty() const { return rowBytes == 0 || rows == 0 || slices == 0; }

    // Calls visit(offset in the box, address, bytes) for each piece of a row in [first, first + count).
    template <class Visit>
    void forEachRun(const Layout& layout, uint64_t first, uint64_t count, Visit visit) const {
        for (uint64_t offset = first; offset < first + count;) {
            const uint64_t row = offset / rowBytes;
            const uint64_t column = offset % rowBytes;
            const uint64_t left = first + count - offset;
            const uint64_t run = rowBytes - column < left ? rowBytes - column : left;
            visit(offset, addressOfRow(layout, row) + column, run);
            offset += run;
        }
    }
    [[nodiscard]] uint64_t addressOfRow(const Layout& layout, uint64_t row) const {
        return layout.address + row / rows * layout.slicePitch + row % rows * layout.rowPitch;
    }
};

// A comment gives what the reply holds: its values, then its data.

struct Hello {};          // whether calls are traced; the staging memory's descriptor
struct Plain {};          // a call that only needs a working device
struct Unimplemented {};  // a call that the emulator lacks
struct ErrorCheck {
    uint64_t returned;
};

struct DeviceCount {};  // count
struct SelectDevice {
    int64_t device;
};
struct Properties {  // data: cudaDeviceProp
    int64_t device;
};
struct Attribute {  // value
    int64_t attribute, device;
};
struct MemoryInfo {};  // free, total
struct Reset {};

struct LoadModule {};  // tail: fat binaries, end to end. Module
struct FindKernel {    // tail: symbol. Kernel, parameter count and bytes; data: a Parameter each
    uint64_t module;
};
struct Parameter {
    uint32_t offset, size;
};
struct FindVariable {  // tail: symbol. Address, size
    uint64_t module;
};
struct KernelAttributes {  // data: cudaFuncAttributes
    uint64_t kernel;
};
struct AllowSharedBytes {
    uint64_t kernel;
    int64_t bytes;
};
struct BlocksPerMultiprocessor {  // count
    uint64_t kernel;
    int64_t threads;
    uint64_t sharedBytes;
};
struct LaunchKernel {  // tail: parameters
    uint64_t stream, kernel;
    std::array<uint32_t, 3> grid, block;
    uint64_t sharedBytes;
    uint32_t cooperative, chevrons;
    uint64_t heapBytes;
};

enum class Memory : uint8_t { device, managed, pinned, array };
struct Allocate {  // address
    uint64_t size;
    Memory memory;
    uint32_t flags;
};
struct Free {
    uint64_t address;
    Memory memory;  // what the function is for; `device` covers managed memory
};
struct FreeInStream {
    uint64_t stream, address;
};
struct CreateTexture {};  // tail: TextureDescriptor. Address
struct DestroyTexture {
    uint64_t address;
};
struct RegisterHost {
    uint64_t address, size;
};
struct UnregisterHost {
    uint64_t address;
};
struct CreateMirror {  // address of pinned memory that stands for a registered range in kernels
    uint64_t address;
};
struct PointerInfo {  // cudaMemoryType, device, flags
    uint64_t address;
};
struct Prefetch {
    uint64_t stream, address, size, toHost;
    int64_t device;
};
struct Advise {
    uint64_t address, size, toHost, advice;
};

// What the client must do for a copy: nothing, or move the bytes of a pageable side.
enum class Transfer : uint8_t { none, upload, download, onHost };
struct Copy {  // Transfer. The first chunk of a download is then staged
    uint64_t stream;
    Layout to, from;
    Box box;
    uint32_t direction;  // cudaMemcpyKind
    uint8_t async, toSymbol, fromSymbol;
    HeapBlock toBlock, fromBlock;
};
struct Chunk {};  // the client has filled, or emptied, the staging memory
struct Fill {
    uint64_t stream;
    Layout to;
    Box box;
    uint32_t value;
    uint8_t valueBytes, async;
};

struct CreateStream {  // stream
    uint32_t flags;
    int32_t priority;
};
struct DestroyStream {
    uint64_t stream;
};
struct StreamInfo {  // flags, priority
    uint64_t stream;
};
struct CreateEvent {  // event
    uint32_t flags;
};
struct DestroyEvent {
    uint64_t event;
};
struct RecordEvent {
    uint64_t stream, event;
};
struct WaitForEvent {
    uint64_t stream, event;
};
struct ElapsedTime {  // the bits of a float
    uint64_t start, stop;
};
enum class Scope : uint8_t { device, stream, event };
struct Synchronize {
    uint64_t id;
    Scope scope;
    uint8_t onlyAsk;
};

struct QueueHostFunction {
    uint64_t stream;
};
struct AwaitHostFunction {};  // the stream's status, once the oldest one's turn has come
struct HostFunctionDone {};

// What the client does after a fault.
enum class Resume : uint8_t { crash, proceed, oneInstruction };
struct HostAccess {  // Resume
    uint64_t address;
    uint8_t writes, inLibrary, canStep, impatient;
};
struct StepDone {};  // the one instruction has run

using Request = std::variant<Hello, Plain, Unimplemented, ErrorCheck, DeviceCount, SelectDevice, Properties, Attribute,
                             MemoryInfo, Reset, LoadModule, FindKernel, FindVariable, KernelAttributes,
                             AllowSharedBytes, BlocksPerMultiprocessor, LaunchKernel, Allocate, Free, FreeInStream,
                             CreateTexture, DestroyTexture, RegisterHost, UnregisterHost, CreateMirror, PointerInfo,
                             Prefetch, Advise, Copy, Chunk, Fill, CreateStream, DestroyStream, StreamInfo, CreateEvent,
                             DestroyEvent, RecordEvent, WaitForEvent, ElapsedTime, Synchronize, QueueHostFunction,
                             AwaitHostFunction, HostFunctionDone, HostAccess, StepDone>;

enum class Origin : uint8_t {
    program,
    capture,  // is checked, and not run
    graph,
    hostFunction,
};

// Who asks.
struct Caller {
    std::array<char, 48> function{};  // empty for the client's own housekeeping
    int32_t device = 0;
    Origin origin = Origin::program;
    uint8_t depth = 0;
    std::array<uint32_t, 64> stack{};  // offsets into the executable, innermost first
};

struct RequestHeader {
    uint64_t tailBytes = 0;
    uint64_t type = 0;  // index in Request
    Caller caller;
    std::array<std::byte, sizeof(Copy)> arguments{};
};

enum class PageAccess : uint8_t { all, readOnly, none, unmapped };
struct Protection {
    uint64_t begin = 0;
    uint64_t end = 0;
    PageAccess access = PageAccess::all;

    auto operator<=>(const Protection&) const = default;
};

// Followed by the data, the protections to apply, and the two outputs.
struct ReplyHeader {
    int32_t error = 0;
    uint16_t askAgain = 0;  // a host function has to finish first
    uint16_t endsProgram = 0;
    std::array<uint64_t, 3> values{};
    uint64_t mapAddress = 0;  // where the descriptor that comes with this reply belongs
    uint64_t mapBytes = 0;
    uint32_t dataBytes = 0;
    uint32_t protections = 0;
    uint32_t outputBytes = 0;
    uint32_t errorOutputBytes = 0;
};

}  // namespace cudalab::protocol
