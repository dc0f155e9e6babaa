// Loads, stores and atomics of a warp, each shown to the checkers and counters on its way.
#pragma once

#include <optional>

#include "compiler/addresses.hpp"
#include "engine/core.hpp"

namespace cudalab {

Handler accessHandler(const Site& site);

// The active lanes' access to their own stacks.
void accessLocal(Core& core, const Instruction& instruction);
// Makes room for the current frame's variables, which start undefined.
void openStackFrame(Core& core);

void asyncStore(Lanes& lanes, const Instruction& instruction);
void asyncCommit(Lanes& lanes, const Instruction& instruction);
void asyncWait(Lanes& lanes, const Instruction& instruction);

// For printf and assert: the byte that a lane sees at a generic address, unchecked; empty if there is none.
std::optional<std::byte> peek(Core& core, uint32_t lane, uint64_t address);

// Reports the lane's access, and stops the launch if a GPU would.
void rejectAccess(Core& core, const Site& site, uint32_t lane, uint64_t address);

// Library kernels compute on the unused ends of their tiles by design, so only the student's own loads count there.
inline bool tracksUndefined(const Site& site, uint64_t address) {
    return address::tagOf(address) == address::Tag::global || !site.inLibrary;
}

}  // namespace cudalab
