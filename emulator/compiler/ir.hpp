// A function between PTX and the Program: basic blocks of operations on 32-bit values.
#pragma once

#include <vector>

#include "compiler/program.hpp"

namespace cudalab::ir {

struct Value {
    RowRef::Bank bank = RowRef::frame;
    uint32_t index = 0;  // a virtual register, a Program::constants entry or a Special

    [[nodiscard]] bool isRegister() const { return bank == RowRef::frame; }
    auto operator<=>(const Value&) const = default;
};
using Values = std::vector<Value>;

// What the passes know about the arithmetic of an operation's first output.
enum class Algebra : uint8_t { unknown, copy, add, subtract, multiply, multiplyAdd, shiftLeft, bitAnd, bitOr };

struct Op {
    Annotation about;
    Handler run = nullptr;
    uint32_t mode = 0;
    Values outputs;
    Values inputs;
    Algebra algebra = Algebra::unknown;
};

struct Block {
    std::vector<Op> ops;  // the last one ends the block
    uint32_t next = noIndex;
    uint32_t taken = noIndex;
    bool bypassable = false;
    std::vector<Edge> bypasses;

    [[nodiscard]] std::vector<uint32_t> successors() const {
        if (next == noIndex) return {};
        return taken == noIndex ? std::vector{next} : std::vector{next, taken};
    }
};

struct Function {
    std::vector<Block> blocks;  // the entry first; nothing jumps to it
    Values parameters;
    uint32_t registers = 0;
    uint32_t stackBytes = 0;
    uint32_t resultRows = 0;
};

Op copyOp(Value to, Value from, uint32_t line);
void removeIdleCopies(Function& function);  // of a register to itself

// The passes, in the order in which they run.
bool orderBlocks(Function& function);  // drops unreachable ones; true if there is a loop
void foldCopies(Function& function);
void removeDeadOps(Function& function);
void markObservers(const Function& function, Program& program);
void tracePointers(const Function& kernel, Program& program);
bool mayWaitForFlag(const Function& function, const Program& program);
void markGuesses(const Function& function, Program& program);
void mergeSharedAccesses(Function& function, Program& program);
void joinCopies(Function& function);
void findBypasses(Function& function);
// Renames the registers to as few rows as their lifetimes allow. Those that may be read before they are written
// start as `zero`, or as undefined if `debug`.
void assignRows(Function& function, Value zero, bool debug);

}  // namespace cudalab::ir
