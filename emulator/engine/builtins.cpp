// The effects that are neither memory accesses nor control flow.
#include "engine/builtins.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/addresses.hpp"
#include "engine/memory_access.hpp"
#include "engine/printf.hpp"

namespace cudalab {
namespace {

// What one lane's call counts for, in instructions, so that an endless loop of them ends about as soon as any other.
constexpr uint64_t callWorth = 100;

Core& coreOf(Lanes& lanes) { return static_cast<Core&>(lanes); }

void writeWide(Lanes& lanes, const Instruction& instruction, uint64_t value) {
    lanes.write(instruction.rows[0], broadcast(value));
    if (instruction.outputs > 1) lanes.write(instruction.rows[1], broadcast(address::highWord(value)));
}

void fence(Lanes& lanes, const Instruction& instruction) {
    Core& core = coreOf(lanes);
    core.order.fence(core.block->clock, core.warp->clock, core.active(), instruction.mode != 0);
}

void localAddress(Lanes& lanes, const Instruction& instruction) {
    Core& core = coreOf(lanes);
    const LocalObject& object = core.program.localObjects[instruction.mode];
    const uint32_t start = core.frame->stackBase + object.start;
    writeWide(lanes, instruction, address::Local{start, instruction.mode, static_cast<int32_t>(start)}.encode());
}

void undefine(Lanes& lanes, const Instruction& instruction) {
    Core& core = coreOf(lanes);
    core.write(instruction.rows[0], Row{});
    if (core.program.lines[core.program.about(instruction).line].library) return;
    core.markUndefined(
        instruction.rows[0], core.active(),
        {Origin::Kind::variable, 0, core.lineOf(instruction), core.warp->firstThread + firstLane(core.active())});
}

// Each reading is a microsecond or so after the last, so that a loop that waits for the clock ends soon.
void readClock(Lanes& lanes, const Instruction& instruction) {
    writeWide(lanes, instruction, coreOf(lanes).block->cycles += 1024);
}

void activeMask(Lanes& lanes, const Instruction& instruction) { writeWide(lanes, instruction, lanes.active()); }

void unsupported(Lanes& lanes, const Instruction& instruction) {
    Core& core = coreOf(lanes);
    core.needOrder();
    const Location& location = core.program.lines[core.lineOf(instruction)].location;
    throw Unsupported(concat(core.program.unsupported[instruction.mode], ", in ", core.plan.scene.kernel, " at ",
                             location.file, ':', location.line));
}

void failAssertion(Core& core, const RowRef* arguments, uint32_t lane) {
    const ByteReader reader = [&](uint64_t address) { return peek(core, lane, address); };
    const auto triple = [&](Special x) {
        return concat('[', core.warp->special[x][lane], ',', core.warp->special[x + 1][lane], ',',
                      core.warp->special[x + 2][lane], ']');
    };
    core.errorOutput +=
        concat(readString(reader, wideValue(core, arguments + 2, lane)), ':', core.read(arguments[4])[lane], ": ",
               readString(reader, wideValue(core, arguments + 5, lane)), ": block: ", triple(blockX),
               ", thread: ", triple(tidX), " Assertion `", readString(reader, wideValue(core, arguments, lane)),
               "` failed.\n");
}

uint64_t print(Core& core, const RowRef* arguments, uint32_t lane) {
    // A GPU's buffer for printf is a ring of this size, and what does not fit is lost.
    constexpr size_t mostOutput = 8 << 20;
    if (core.output.size() >= mostOutput || core.plan.mode == Plan::Mode::twin) return 0;
    core.executed += callWorth;
    return formatPrintf([&](uint64_t address) { return peek(core, lane, address); }, wideValue(core, arguments, lane),
                        wideValue(core, arguments + 2, lane), core.output);
}

uint64_t allocate(Core& core, const Instruction& instruction, uint64_t bytes) {
    AddressSpace& memory = core.plan.scene.memory;
    const uint64_t limit = core.plan.launch.heapBytes;
    if (bytes > limit || memory.heapBytes() > limit - bytes) return 0;
    Allocation* allocation = memory.allocate(bytes, MemoryKind::heap);
    if (allocation == nullptr) return 0;
    allocation->allocatedAt = core.program.lines[core.lineOf(instruction)].location;
    return allocation->address;
}

void release(Core& core, const Instruction& instruction, uint64_t address, uint32_t lane) {
    if (address == 0) return;
    AddressSpace& memory = core.plan.scene.memory;
    Allocation* allocation = memory.find(address);
    if (allocation != nullptr && allocation->kind == MemoryKind::heap && allocation->address == address &&
        !allocation->freed) {
        if (const auto buffer = core.buffers.find(address); buffer != core.buffers.end()) {
            buffer->second.size = 0;
            buffer->second.races.reset();
        }
        return memory.release(*allocation, core.program.lines[core.lineOf(instruction)].location);
    }
    const ThreadId thread = core.warp->firstThread + lane;
    core.reporter.report(FindingKind::badFree, core.lineOf(instruction), noIndex, 1, [&] {
        const bool twice = allocation != nullptr && allocation->freed;
        return Reporter::Report{
            concat(core.reporter.thread(thread), twice ? " freed memory that had already been freed."
                                                       : " freed a pointer that no malloc in a kernel returned."),
            "Which one thread owns this memory, and where did it get the pointer?", thread};
    });
}

void builtin(Lanes& lanes, const Instruction& instruction) {
    Core& core = coreOf(lanes);
    core.needOrder();
    const auto which = static_cast<Builtin>(instruction.mode);
    if (core.plan.mode == Plan::Mode::twin && which != Builtin::print) throw Abandoned{};
    const RowRef* arguments = instruction.rows + instruction.outputs;
    std::array<Row, 2> results{};
    forEachLane(core.active(), [&](uint32_t lane) {
        core.executed += which == Builtin::print ? 1 : callWorth;
        uint64_t result = 0;
        if (which == Builtin::print)
            result = print(core, arguments, lane);
        else if (which == Builtin::assertFail)
            failAssertion(core, arguments, lane);
        else if (which == Builtin::release)
            release(core, instruction, wideValue(core, arguments, lane), lane);
        else
            result = allocate(core, instruction, wideValue(core, arguments, lane));
        results[0][lane] = result;
        results[1][lane] = address::highWord(result);
    });
    if (which == Builtin::assertFail) throw Stop{Fault::assertion};
    for (uint32_t output = 0; output < instruction.outputs; ++output)
        core.write(instruction.rows[output], results[output]);
}

Handler handlerFor(const Program& program, const Instruction& instruction) {
    switch (program.about(instruction).effect) {
        case Effect::load:
        case Effect::store:
        case Effect::atomic:
            return accessHandler(program.sites[instruction.mode]);
        case Effect::asyncStore:
            return asyncStore;
        case Effect::asyncCommit:
            return asyncCommit;
        case Effect::asyncWait:
            return asyncWait;
        case Effect::fence:
            return fence;
        case Effect::localAddress:
            return localAddress;
        case Effect::undefine:
            return undefine;
        case Effect::clock:
            return readClock;
        case Effect::activeMask:
            return activeMask;
        case Effect::builtin:
            return builtin;
        case Effect::unsupported:
            return unsupported;
        default:
            return instruction.run;
    }
}

}  // namespace

void bindHandlers(Program& program) {
    for (Instruction& instruction : program.instructions) instruction.run = handlerFor(program, instruction);
}

}  // namespace cudalab
