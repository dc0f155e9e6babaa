// What code asks of each part of a GPU. The cost model turns that into time.
#pragma once

#include <array>
#include <string_view>

namespace cudalab {

// X(member, name in reports). Each is summed over all warps.
#define CUDALAB_DEMANDS(X)                                                                             \
    X(issueSlots, "issue_slots") /* machine instructions of every unit */                              \
    X(integerSlots, "integer_slots")                                                                   \
    X(fp64Slots, "fp64_slots")                                                                         \
    X(specialSlots, "special_slots")                                                                   \
    X(tensorSlots, "tensor_slots")                                                                     \
    X(branches, "branches")                                                                            \
    X(barriers, "barriers")                                                                            \
    X(shuffles, "shuffles")                                                                            \
    X(sharedPasses, "shared_passes")   /* through the banks, for shared and local memory */            \
    X(sharedAtomics, "shared_atomics") /* requests that the hardware does itself */                    \
    X(sharedRetries, "shared_retries") /* trips round the loop that stands for the others */           \
    X(cachePasses, "cache_passes")     /* through the same banks, for global memory */                 \
    X(cacheLines, "cache_lines")       /* that loads look up in L1 */                                  \
    X(readSectors, "read_sectors")     /* that miss L1 */                                              \
    X(readLines, "read_lines")                                                                         \
    X(writtenSectors, "written_sectors")                                                               \
    X(writtenLines, "written_lines")                                                                   \
    X(partialSectors, "partial_sectors") /* written, beyond those that the bytes would fill */         \
    X(dramReads, "dram_reads")           /* in sectors */                                              \
    X(dramWrites, "dram_writes")                                                                       \
    X(atomics, "atomics")                /* operations in L2 */                                        \
    X(hottestAtomics, "hottest_atomics") /* those of them that go to the busiest sector */             \
    X(waits, "waits")                    /* for a group of global loads that are in flight together */ \
    X(farWaits, "far_waits")             /* those of them that miss L1 */                              \
    X(peerWaits, "peer_waits")           /* and those for a line that another warp has only just asked for */

struct Demand {
#define CUDALAB_DEMAND_MEMBER(member, name) double member = 0;
    CUDALAB_DEMANDS(CUDALAB_DEMAND_MEMBER)
#undef CUDALAB_DEMAND_MEMBER

    Demand& operator+=(const Demand& other);
};

struct DemandField {
    std::string_view name;
    double Demand::*member;
};

#define CUDALAB_DEMAND_FIELD(member, name) DemandField{name, &Demand::member},
inline constexpr std::array demandFields{CUDALAB_DEMANDS(CUDALAB_DEMAND_FIELD)};
#undef CUDALAB_DEMAND_FIELD

inline Demand& Demand::operator+=(const Demand& other) {
    for (const DemandField& field : demandFields) this->*field.member += other.*field.member;
    return *this;
}

// Apart, so that a launch can be scaled to a larger problem.
struct LineDemand {
    Demand once;    // grows with the grid
    Demand looped;  // grows with the data, since it is in a loop that loads from global memory
};

// How unevenly a launch's warps share its work. Each is a multiple of the average warp's.
struct Skew {
    double instructions = 1;  // of the longest warp in each block
    double loads = 1;         // likewise
    double mostLoads = 1;     // of the longest warp in the grid
};

}  // namespace cudalab
