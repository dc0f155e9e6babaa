// A kernel and the functions that it calls, in the form that the engine executes.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/finding.hpp"
#include "isa/operation.hpp"
#include "memory/footprint.hpp"

namespace cudalab {

inline constexpr uint32_t noIndex = UINT32_MAX;

// What an instruction does besides computing. `mode` is the site of a memory effect; the rest say what theirs is.
enum class Effect : uint8_t {
    none,
    load,          // values <- address
    store,         // <- address, values
    atomic,        // old value <- address, operand, and for cas the value to compare with
    asyncStore,    // like store, but done at a later asyncWait
    asyncCommit,   // closes a group of asynchronous stores
    asyncWait,     // mode: how many groups may stay pending
    fence,         // mode: 1 if it reaches only the block
    localAddress,  // mode: index of the local object
    undefine,      // starts a variable that may be read before it is assigned
    clock,
    activeMask,
    builtin,      // mode: a Builtin
    unsupported,  // mode: index of its description
    // The rest end a segment.
    jump,
    branch,      // <- predicate
    call,        // results <- arguments; mode: the routine, or noIndex with a function pointer as the first input
    ret,         // <- results
    exit,        // ends the thread from any depth
    trap,        //
    barrier,     // [result] <- id, thread count or 0, predicate; mode: a BarrierKind
    warpSync,    // <- mask
    shuffle,     // value, in range <- value, lane, clamp, mask; mode: a ShuffleKind
    collective,  // an isa::Operation whose last input is the mask
};

enum class Builtin : uint8_t { print, assertFail, allocate, release };
enum class BarrierKind : uint8_t { aligned, anywhere, arrive, count, all, any };
enum class ShuffleKind : uint8_t { up, down, butterfly, index };

// How being undefined passes from inputs to outputs.
enum class Flow : uint8_t {
    compute,
    move,
    pack,         // undefined only if all its register inputs are
    matrix,       // mixes the lanes: undefined if a whole input row is
    select,       // by the last input
    conjunction,  // a defined 0 decides it
    disjunction,  // a defined ~0 decides it
};

// The facts about an instruction that its handler does not need.
struct Annotation {
    Effect effect = Effect::none;
    Flow flow = Flow::compute;
    isa::Unit unit = isa::Unit::integer;
    uint32_t issueSlots = 1;
    uint32_t line = 0;
    uint32_t pairedInputs = 0;  // bit i: inputs i and i + 1 are the halves of one 64-bit value
    bool inLibrary = false;     // as a Site's
};

// A set of Program::pointerSources; the top bit stands for any pointer at all.
using Provenance = uint64_t;
inline constexpr Provenance anyPointer = 1ULL << 63;

// One load, store or atomic in the code.
struct Site {
    ptx::Space space = ptx::Space::generic;
    Access access = Access::read;
    uint8_t elementBytes = 4;
    uint8_t bytes = 4;
    uint8_t machineBytes = 4;  // once ptxas has merged neighbours: more for the first of them, 0 for the others
    bool isSigned = false;
    bool strong = false;  // volatile, relaxed, acquire or release
    bool isVolatile = false;
    bool readOnly = false;    // a load of what no store of the kernel changes
    bool inLibrary = false;   // in CUB, Thrust or cooperative groups, though perhaps inlined into the student's code
    bool exchanges = false;   // an atomic whose result does not depend on the old value
    bool floating = false;    // of an atomic
    bool blockScope = false;  // an atomic that is one only to the threads of its block
    bool guess = false;       // a plain load that an atomic on the same address follows
    bool expanded = false;    // a step of an instruction that a GPU does at once
    bool observes = false;    // a load or an atomic whose result is used
    int32_t machineOffset = 0;
    int64_t offset = 0;
    uint32_t line = 0;
    Provenance provenance = anyPointer;
    std::array<isa::AtomicUpdate, 2> update{};  // in global and in shared memory

    [[nodiscard]] uint32_t rowBytes() const { return std::min<uint32_t>(elementBytes, 4); }
    [[nodiscard]] uint32_t rowCount() const { return bytes / rowBytes(); }
    // The student's accesses that may meet another thread's without a race, so that only the result shows their order.
    [[nodiscard]] bool contends() const { return (strong || guess) && !inLibrary && !expanded; }
    // Nothing that comes between two of these can change what they do.
    [[nodiscard]] bool accumulates() const { return access == Access::atomic && !observes && !exchanges; }
};

struct Edge {
    uint32_t from = 0;
    uint32_t to = 0;

    auto operator<=>(const Edge&) const = default;
};

// Straight-line code. Segments are in topological order with each loop in one piece, so lanes reconverge if
// those at the lowest segment always run first.
struct Segment {
    const Instruction* first = nullptr;
    const Instruction* last = nullptr;  // the one that ends it
    Effect exit = Effect::jump;
    uint32_t next = noIndex;
    uint32_t taken = noIndex;
    uint32_t weight = 0;
    bool plainBarrier = false;  // ends in __syncthreads()
    bool mayPause = false;      // see engine/pauses.hpp
    // In a debug twin: the edges that go around this segment's wait and join up after it, and whether such an edge
    // starts here.
    bool bypassable = false;
    std::vector<Edge> bypasses;

    [[nodiscard]] std::span<const Instruction> instructions() const { return {first, last + 1}; }
};

struct Routine {
    uint32_t entry = 0;
    uint32_t rowCount = 0;
    uint32_t stackBytes = 0;
    uint32_t resultRows = 0;
    std::vector<RowRef> parameters;
};

// A row that is the same for every warp of a launch.
struct Constant {
    enum class Source : uint8_t {
        literal,
        addressHigh,  // value: the whole address of a variable
        parameter,    // value: byte offset
        blockDim,     // value: axis
        gridDim,
        laneId,
        laneMask,  // value: bit 0 for lower lanes, bit 1 for the lane itself, bit 2 for higher lanes
        dynamicShared,
        gridWorkspace,  // value: 1 for the high word
    };
    Source source = Source::literal;
    uint64_t value = 0;
    uint8_t bytes = 4;
    bool isSigned = false;

    auto operator<=>(const Constant&) const = default;
};

// The rows that differ between warps.
enum Special : uint8_t { tidX, tidY, tidZ, blockX, blockY, blockZ, warpId, multiprocessorId, specialCount };

struct Line {
    Location location;
    bool library = false;  // no line of the student's was inlined around it
    bool inlined = false;  // library code, located at the student's line that it was inlined into

    [[nodiscard]] bool isStudents() const { return !library || inlined; }
};

struct SharedVariable {
    std::string name;
    uint32_t offset = 0;
    uint32_t size = 0;
    bool dynamic = false;
};

struct LocalObject {
    uint32_t start = 0;  // in its function's frame
    uint32_t size = 0;
    std::string name;  // known in a debug twin
};

struct Program {
    std::vector<Instruction> instructions;
    std::vector<Annotation> annotations;  // one for each instruction
    std::vector<RowRef> operands;
    std::vector<Segment> segments;
    std::vector<Routine> routines;           // the kernel first
    std::map<uint64_t, uint32_t> routineAt;  // by function pointer
    std::vector<Site> sites;
    std::vector<Constant> constants;
    std::vector<Line> lines;  // the kernel's own first
    std::vector<SharedVariable> sharedVariables;
    std::vector<LocalObject> localObjects;
    std::vector<uint32_t> pointerSources;  // the constants that may be the high word of a pointer
    std::vector<std::string> unsupported;
    uint32_t staticSharedBytes = 0;
    uint32_t dynamicSharedOffset = 0;
    bool hasLoops = false;
    bool addressesHost = false;   // has a fence or an atomic of system scope
    bool mayWaitForFlag = false;  // what an atomic or volatile read saw can decide a branch
    bool debug = false;

    // A wild address may hold any number.
    [[nodiscard]] const LocalObject& localObject(uint32_t number) const {
        static const LocalObject none;
        return number < localObjects.size() ? localObjects[number] : none;
    }
    [[nodiscard]] const Annotation& about(const Instruction& instruction) const {
        return annotations[&instruction - instructions.data()];
    }
    // The instruction's site if that contends, or else null.
    [[nodiscard]] const Site* contendingSite(const Instruction& instruction) const {
        const Effect effect = about(instruction).effect;
        const bool accesses = effect == Effect::load || effect == Effect::store || effect == Effect::atomic;
        return accesses && sites[instruction.mode].contends() ? &sites[instruction.mode] : nullptr;
    }
};

}  // namespace cudalab
