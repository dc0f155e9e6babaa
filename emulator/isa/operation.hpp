// What the instructions that only compute on registers mean. Memory and control flow belong to the engine.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "isa/lanes.hpp"
#include "ptx/syntax.hpp"

namespace cudalab::isa {

// The unit that an instruction occupies, for the cost model.
enum class Unit : uint8_t { integer, fp32, fp64, special, tensor, shuffle, memory, control };

// How an instruction involves the other lanes of its warp.
enum class Meeting : uint8_t {
    none,
    masked,     // its last input is a member mask: vote.sync, match.sync, redux.sync
    wholeWarp,  // mma, wmma.mma, movmatrix
};

// The condition code of add.cc and its kin is one more register, after the written outputs or inputs.
struct CarryUse {
    bool reads = false;
    bool writes = false;
};

struct Operation {
    Handler run = nullptr;
    uint32_t mode = 0;
    // A type for each scalar operand, in written order, with {a, b} and p|q flattened. A 64-bit type takes two rows.
    std::vector<ptx::Type> outputs;
    std::vector<ptx::Type> inputs;
    Unit unit = Unit::integer;
    uint32_t issueSlots = 1;  // about how many machine instructions of that unit it becomes
    Meeting meeting = Meeting::none;
    CarryUse carry;
};

// Empty if the statement is no such instruction, or has a modifier that is not modelled. The engine itself handles
// mov, cvta, isspacep, ld, ldu, st, atom, red, cp.async, shfl, activemask, barriers, fences and control flow, as
// well as guards, "!p" and "_".
std::optional<Operation> select(const ptx::Statement& statement);

// For an instruction that is best told as simpler ones (wmma.load, wmma.store, ldmatrix, tex): those, as text for
// ptx::parseBody. The text may declare registers and labels, and name the statement's own operands.
std::optional<std::string> expand(const ptx::Statement& statement);

// The value that atom or red leaves in memory. `compare` is used by cas alone.
using AtomicUpdate = uint64_t (*)(uint64_t old, uint64_t operand, uint64_t compare);
// Null if the operation is not modelled. `shared` matters to add.f32, which flushes subnormals in global memory only.
AtomicUpdate selectAtomic(const ptx::Statement& statement, bool shared);

}  // namespace cudalab::isa
