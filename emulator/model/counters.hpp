#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace cudalab {

// X(member, name in reports)
#define CUDALAB_COUNTERS(X)                             \
    X(globalLoadRequests, "global_load_requests")       \
    X(globalStoreRequests, "global_store_requests")     \
    X(globalLoadSectors, "global_load_sectors")         \
    X(globalStoreSectors, "global_store_sectors")       \
    X(globalIdealSectors, "global_ideal_sectors")       \
    X(sharedLoadWavefronts, "shared_load_wavefronts")   \
    X(sharedStoreWavefronts, "shared_store_wavefronts") \
    X(sharedIdealWavefronts, "shared_ideal_wavefronts") \
    X(localRequests, "local_requests")                  \
    X(constantRequests, "constant_requests")            \
    X(globalAtomics, "global_atomics")                  \
    X(sharedAtomics, "shared_atomics")                  \
    X(atomicConflicts, "atomic_conflicts")              \
    X(instructions, "instructions")                     \
    X(activeLanes, "active_lanes")                      \
    X(branches, "branches")                             \
    X(divergentBranches, "divergent_branches")          \
    X(barriers, "barriers")                             \
    X(shuffles, "shuffles")                             \
    X(tensorInstructions, "tensor_instructions")

// Counts are per warp, but for activeLanes (summed over instructions), the atomics (per lane) and atomicConflicts
// (lanes that waited for another lane at their address). "Ideal" is the least that the same bytes could take.
struct Counters {
#define CUDALAB_MEMBER(member, name) uint64_t member = 0;
    CUDALAB_COUNTERS(CUDALAB_MEMBER)
#undef CUDALAB_MEMBER

    Counters& operator+=(const Counters& other);
};

struct CounterField {
    std::string_view name;
    uint64_t Counters::*member;
};

#define CUDALAB_FIELD(member, name) CounterField{name, &Counters::member},
inline constexpr std::array counterFields{CUDALAB_COUNTERS(CUDALAB_FIELD)};
#undef CUDALAB_FIELD

inline Counters& Counters::operator+=(const Counters& other) {
    for (const CounterField& field : counterFields) this->*field.member += other.*field.member;
    return *this;
}

}  // namespace cudalab
