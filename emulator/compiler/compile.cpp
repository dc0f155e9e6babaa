#include "compiler/compile.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/rounding.hpp"
#include "base/spec.hpp"
#include "compiler/lowering.hpp"

namespace cudalab {
namespace {

RowRef rowOf(ir::Value value) { return {value.bank, value.index * static_cast<uint32_t>(sizeof(Row))}; }

bool isPlainBarrier(const Program& program, const ir::Op& op) {
    const auto isZero = [&](ir::Value value) {
        return value.bank == RowRef::constants && program.constants[value.index] == Constant{};
    };
    return op.about.effect == Effect::barrier && op.outputs.empty() && std::ranges::all_of(op.inputs, isZero);
}

void append(Program& program, const ir::Function& function) {
    const auto entry = static_cast<uint32_t>(program.segments.size());
    const auto placed = [=](uint32_t block) { return block == noIndex ? noIndex : entry + block; };
    Routine routine{entry, function.registers, function.stackBytes, function.resultRows};
    std::ranges::transform(function.parameters, std::back_inserter(routine.parameters), rowOf);
    program.routines.push_back(std::move(routine));
    for (const ir::Block& block : function.blocks) {
        Segment segment{.first = program.instructions.data() + program.instructions.size(),
                        .exit = block.ops.back().about.effect,
                        .next = placed(block.next),
                        .taken = placed(block.taken),
                        .weight = static_cast<uint32_t>(block.ops.size()),
                        .plainBarrier = isPlainBarrier(program, block.ops.back()),
                        .bypassable = block.bypassable};
        for (const Edge edge : block.bypasses) segment.bypasses.push_back({placed(edge.from), placed(edge.to)});
        for (const ir::Op& op : block.ops) {
            program.instructions.push_back({op.run, program.operands.data() + program.operands.size(), op.mode,
                                            static_cast<uint8_t>(op.outputs.size()),
                                            static_cast<uint8_t>(op.inputs.size())});
            program.annotations.push_back(op.about);
            for (const ir::Values* values : {&op.outputs, &op.inputs})
                std::ranges::transform(*values, std::back_inserter(program.operands), rowOf);
        }
        segment.last = &program.instructions.back();
        program.segments.push_back(std::move(segment));
    }
}

// Segments and instructions point into these vectors, so they may not grow.
void reserveFor(Program& program, const std::vector<ir::Function>& functions) {
    size_t instructions = 0;
    size_t operands = 0;
    for (const ir::Function& function : functions)
        for (const ir::Block& block : function.blocks) {
            instructions += block.ops.size();
            for (const ir::Op& op : block.ops) operands += op.outputs.size() + op.inputs.size();
        }
    program.instructions.reserve(instructions);
    program.operands.reserve(operands);
}

void markPauses(Program& program) {
    if (std::ranges::all_of(program.sites, [](const Site& site) { return !site.contends() || site.accumulates(); }))
        return;
    for (Segment& segment : program.segments)
        segment.mayPause = std::ranges::any_of(segment.instructions(), [&](const Instruction& instruction) {
            return program.contendingSite(instruction) != nullptr;
        });
}

}  // namespace

std::vector<uint32_t> parameterOffsets(const ptx::Function& kernel) {
    std::vector<uint32_t> offsets;
    uint64_t end = 0;
    for (const ptx::Variable& parameter : kernel.parameters) {
        const uint64_t alignment = std::max(parameter.alignment, ptx::bytesOf(parameter.type));
        const uint64_t offset = roundUp<uint64_t>(end, alignment);
        end = offset + parameter.bytes;
        if (parameter.bytes > spec::parameterBytes || end > spec::parameterBytes)
            throw Malformed("the kernel's parameters take more than 32,764 bytes");
        offsets.push_back(offset);
    }
    offsets.push_back(end);
    return offsets;
}

std::unique_ptr<Program> compile(const Linker& linker, const Linker::Symbol& kernel,
                                 const std::vector<std::string>& libraryFolders, bool debug) {
    auto program = std::make_unique<Program>();
    program->debug = debug;
    ProgramTables tables(*program, linker, libraryFolders);
    tables.line(kernel, kernel.function->lines.empty() ? -1 : 0);
    tables.routine(kernel);
    std::vector<ir::Function> functions;
    while (functions.size() < tables.routines().size()) {
        ir::Function function = Lowering(tables, *tables.routines()[functions.size()]).lower();
        program->hasLoops |= ir::orderBlocks(function);
        if (!debug) ir::foldCopies(function);
        ir::removeDeadOps(function);
        ir::markObservers(function, *program);
        if (functions.empty()) ir::tracePointers(function, *program);
        program->mayWaitForFlag |= debug || ir::mayWaitForFlag(function, *program);
        ir::markGuesses(function, *program);
        if (debug) {
            ir::findBypasses(function);
        } else {
            ir::mergeSharedAccesses(function, *program);
            ir::joinCopies(function);
        }
        ir::assignRows(function, tables.literal(0), debug);
        functions.push_back(std::move(function));
    }
    tables.finish();
    reserveFor(*program, functions);
    for (const ir::Function& function : functions) append(*program, function);
    if (!debug) markPauses(*program);
    return program;
}

}  // namespace cudalab
