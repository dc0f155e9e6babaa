// One host thread's view of a launch. Handlers get it as their Lanes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "checks/transactions.hpp"
#include "engine/launch.hpp"
#include "engine/state.hpp"
#include "memory/journal.hpp"

namespace cudalab {

// Thrown to end a launch.
struct Stop {
    Fault fault;
};

// What all cores share, and none changes.
struct Plan {
    enum class Mode : uint8_t {
        ordered,      // blocks run on one core in a fixed order
        speculative,  // blocks spread over the cores; anything that depends on their order abandons the attempt
        twin,         // a debug twin, whose writes are undone
    };
    // How a kernel may use an allocation, as far as its code shows.
    struct Use {
        bool written = false;
        uint32_t granuleBytes = 16;
    };

    struct Extent {
        uint32_t address = 0;
        uint32_t offset = 0;
        uint32_t size = 0;
    };

    const Scene& scene;
    const Launch& launch;
    Mode mode = Mode::ordered;
    Journal* journal = nullptr;
    std::atomic<bool>* abandoned = nullptr;
    uint64_t bookkeepingPerCore = UINT64_MAX;  // past this many bytes, a speculation is abandoned
    std::vector<Row> constants;
    std::vector<Extent> sharedExtents;  // by variable
    std::map<uint64_t, Use> uses;       // by address
    Use otherUse;
    uint32_t sharedBytes = 0;
    uint32_t sharedGranuleBytes = 16;
    uint32_t threadsPerBlock = 0;
    uint32_t warpsPerBlock = 0;
    bool polls = false;         // has atomic or volatile accesses
    bool communicates = false;  // and they may reach global memory

    // In other kernels only a race lets the order show, and races are found in any order. A twin keeps the plain order,
    // so that its findings are the simplest.
    [[nodiscard]] bool scrambles() const { return polls && mode != Mode::twin; }
};

Plan planFor(const Scene& scene, const Launch& launch, uint64_t gridWorkspace);

// A core's records of one allocation.
struct Buffer {
    Allocation* allocation = nullptr;
    uint64_t address = 0;
    uint64_t size = 0;  // 0 once the kernel has freed it
    std::byte* data = nullptr;
    bool constant = false;
    bool footprinted = false;
    uint32_t granuleBytes = 0;
    std::optional<RaceDetector> races;
    std::array<std::vector<Footprint::Page*>, 3> pages;  // by Access
    uint64_t loadedSectors = 0;
    uint64_t storedSectors = 0;
};

// What a shape costs at each alignment: 32 in global memory, then 4 in shared memory.
class CostCache {
public:
    template <class Compute>
    Transactions at(uint32_t alignment, Compute compute) {
        if ((known_ >> alignment & 1) == 0) [[unlikely]] {
            const Transactions cost = compute();
            costs_[alignment] = {static_cast<uint8_t>(cost.actual), static_cast<uint8_t>(cost.ideal)};
            known_ |= 1ULL << alignment;
        }
        return {costs_[alignment][0], costs_[alignment][1]};
    }
    void clear() { known_ = 0; }

private:
    uint64_t known_ = 0;
    std::array<std::array<uint8_t, 2>, sectorBytes + 4> costs_{};
};

struct SiteState {
    Shape shape;
    // Where each 8 lanes lie within 8 words, a load is a permutation of 4 vectors.
    std::array<uint32_t, 4> windows{};
    enum class Windows : uint8_t { unknown, fit, doNotFit } windowFit = Windows::unknown;
    CostCache costs;
    SharedRaceDetector::ShapeNote note;
    Buffer* buffer = nullptr;
    Counters counters;
    CacheSample sample;
    uint64_t atomics = 0;  // operations in L2
    uint32_t blocksHeld = 0;
};

struct SegmentTally {
    uint64_t runs = 0;
    uint64_t lanes = 0;
    uint64_t divergences = 0;
};

// How the warps of the blocks that have finished shared one kind of work.
struct WarpTally {
    uint64_t sum = 0;
    uint64_t longestOfBlocks = 0;  // summed over the blocks
    uint64_t longest = 0;

    WarpTally& operator+=(const WarpTally& other) {
        sum += other.sum;
        longestOfBlocks += other.longestOfBlocks;
        longest = std::max(longest, other.longest);
        return *this;
    }
    // Leaves the warps' counts at 0.
    void take(Block& block, uint64_t Warp::*count) {
        WarpTally own;
        for (Warp& warp : block.warps) {
            own.sum += warp.*count;
            own.longestOfBlocks = own.longest = std::max(own.longest, std::exchange(warp.*count, 0));
        }
        *this += own;
    }
};

struct Core : Lanes {
    explicit Core(const Plan& plan);

    void enter(const Path& path) {
        frame = path.frame;
        bind(RowRef::frame, frame->rows.data());
        activate(path.lanes);
    }
    void enter(Warp& next) {
        warp = &next;
        bind(RowRef::special, next.special.data());
    }
    // A line in a library function stands for the student's line that called it.
    [[nodiscard]] uint32_t lineOf(uint32_t line) const {
        return frame->studentLine != noIndex && !program.lines[line].isStudents() ? frame->studentLine : line;
    }
    [[nodiscard]] uint32_t lineOf(const Instruction& instruction) const {
        return lineOf(program.about(instruction).line);
    }
    void markUndefined(RowRef row, LaneMask lanes, const Origin& origin, bool computed = false);
    void follow(const Instruction& instruction) {
        if (warp->tainted) [[unlikely]]
            followUndefined(reporter, instruction, program.about(instruction), lineOf(instruction), *this,
                            frame->taints.data());
    }
    [[nodiscard]] uint64_t indexOf(const Block& of) const { return of.warps[0].firstThread >> plan.scene.blockShift; }
    // Threads that a barrier or a mask counted on have exited. Only a twin can tell whether they went around it.
    void suspectBlock() {
        if (const uint64_t index = indexOf(*block); index != 0) suspect = std::min(suspect, index);
    }
    // Call before anything whose outcome depends on the order of blocks.
    void needOrder() const {
        if (plan.mode == Plan::Mode::speculative) throw Abandoned{};
    }

    const Plan& plan;
    const Program& program;
    Block* block = nullptr;
    Warp* warp = nullptr;
    Frame* frame = nullptr;
    uint64_t executed = 0;          // warp instructions, and a like charge for slow calls
    uint64_t idlePolls = 0;         // since an atomic or volatile write changed memory
    uint64_t suspect = UINT64_MAX;  // the lowest block but the first that suspectBlock() has seen
    bool communicated = false;
    Frame scratchFrame;
    std::vector<SiteState> sites;
    std::vector<SegmentTally> tallies;
    WarpTally instructionsOfWarps;
    WarpTally loadsOfWarps;
    std::vector<uint64_t> atomicsBySector;  // by a hash of the sector
    Reporter reporter;
    OrderGraph order;
    std::map<uint64_t, Buffer> buffers;
    Footprint footprint;
    Signals signals;
    std::string output;
    std::string errorOutput;
};

inline uint64_t wideValue(const Lanes& lanes, const RowRef* rows, uint32_t lane) {
    return lanes.read(rows[0])[lane] | uint64_t{lanes.read(rows[1])[lane]} << 32;
}

}  // namespace cudalab
