// Follows undefined values through registers. Moving one is fine; letting it matter is a finding at its source.
#pragma once

#include "checks/reporter.hpp"

namespace cudalab {

struct Origin {
    enum class Kind : uint8_t { memory, variable, absentLane };
    Kind kind = Kind::memory;
    uint8_t elementBytes = 0;
    uint32_t line = 0;
    ThreadId thread = 0;
    uint64_t address = 0;  // or the lane that a shuffle read from
};

// The state of one row.
struct Taint {
    LaneMask undefined = 0;
    LaneMask computed = 0;  // of those: arithmetic was done on the undefined value
    Origin origin;

    void assign(LaneMask lanes, const Taint& value) {
        undefined = (undefined & ~lanes) | (value.undefined & lanes);
        computed = (computed & ~lanes) | (value.computed & value.undefined & lanes);
        if ((value.undefined & lanes) != 0) origin = value.origin;
    }
};

inline const Taint& taintOf(const Taint* taints, RowRef row) {
    static constexpr Taint defined;
    return row.bank == RowRef::frame ? taints[row.offset / sizeof(Row)] : defined;
}
inline Taint& outputTaint(Taint* taints, RowRef row) { return taints[row.offset / sizeof(Row)]; }

// `use` says what the value then did: "decided a branch".
void reportUndefinedUse(Reporter& reporter, const Origin& origin, LaneMask lanes, std::string_view use,
                        uint32_t useLine);

// Call before an instruction runs. Reports the uses that matter, and marks the outputs; those of loads, calls and
// shuffles, and the values of stores, are left to the engine.
void followUndefined(Reporter& reporter, const Instruction& instruction, const Annotation& about, uint32_t line,
                     const Lanes& lanes, Taint* taints);

}  // namespace cudalab
