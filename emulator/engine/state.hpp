// What a running block consists of.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "checks/races.hpp"
#include "checks/undefined.hpp"
#include "compiler/program.hpp"
#include "engine/cache_sample.hpp"

namespace cudalab {

// One call of a function by some lanes of a warp.
struct Frame {
    std::vector<Row> rows;
    std::vector<Taint> taints;
    Frame* caller = nullptr;
    uint32_t callSegment = 0;
    uint32_t depth = 0;
    uint32_t stackBase = 0;
    uint32_t stackEnd = 0;
    uint32_t studentLine = noIndex;  // of the innermost call from the student's code
    uint64_t callPath = 0;           // a hash of the calls that led here
    LaneMask lanes = 0;              // that have not returned
};

// Lanes of a warp that are at the same place.
struct Path {
    enum class State : uint8_t { ready, yielded, atBarrier, atMeeting };

    Frame* frame = nullptr;
    uint32_t segment = 0;  // the next to run, or the one at whose end it waits
    LaneMask lanes = 0;
    State state = State::ready;

    // The lowest runs first: callees before callers, then in the order of the code.
    [[nodiscard]] uint64_t rank() const { return uint64_t{~frame->depth} << 32 | segment; }
};

// The stacks of a warp's threads, interleaved by words as on a GPU.
struct LocalMemory {
    std::vector<Row> words;
    std::vector<LaneMask> defined;  // for each byte
};

struct AsyncCopy {
    static constexpr uint32_t rowCount = 6;

    std::array<Row, rowCount> rows;  // the address, then the values
    Row group;                       // how many groups each lane had committed
    std::array<LaneMask, rowCount> undefined{};
    LaneMask lanes = 0;
    uint32_t site = 0;
    uint32_t studentLine = noIndex;
};

// See pauses.hpp.
struct WarpPauses {
    const Instruction* at = nullptr;  // where the warp's last path has paused
    uint64_t rival = 0;               // of that path
    const Site* latest = nullptr;     // the warp's last contending access since the last barrier
    uint64_t sitesDone = 0;           // a bit for each site that it has paused at, modulo 64
};

struct BlockPauses {
    const Site* latest = nullptr;  // the block's last contending access to global memory
    bool warpsMayPause = false;
    bool mayBeHeld = false;
    bool held = false;
    bool backwards = false;  // the warps take their turns in reverse
    uint32_t turn = 0;       // at which it is held
};

struct Warp {
    std::array<Row, specialCount> special;
    Row committedGroups;
    Frame root;
    std::vector<Path> paths;
    ThreadId firstThread = 0;
    LaneMask threads = 0;  // the lanes that exist
    LaneMask live = 0;
    bool tainted = false;  // some register may be undefined
    WarpClock clock;
    uint64_t polled = 0;  // a hash of what volatile and atomic reads saw in this trip round a loop
    uint64_t polledBefore = 0;
    WarpPauses pauses;
    uint64_t executed = 0;
    uint64_t globalLoads = 0;
    LocalMemory local;
    std::vector<AsyncCopy> asyncCopies;
    std::vector<std::unique_ptr<Frame>> frames;
    std::vector<Frame*> spareFrames;
    std::map<Edge, Row> bypassCounts;

    // Adds the lanes to a path at the same place, if there is one.
    void park(const Path& path) {
        for (Path& other : paths)
            if (other.segment == path.segment && other.frame == path.frame && other.state == path.state) {
                other.lanes |= path.lanes;
                return;
            }
        paths.push_back(path);
    }
};

// A barrier that waits for a stated number of threads.
struct CountedBarrier {
    uint32_t arrived = 0;
    Knowledge knowledge = 0;
};

struct Block {
    std::vector<Warp> warps;
    uint32_t liveWarps = 0;
    bool someExited = false;
    BlockClock clock;
    uint64_t cycles = 0;  // what clock() reads
    std::vector<std::byte> shared;
    DefinedBytes sharedDefined;
    std::unordered_map<uint64_t, Origin> spoilt;  // see spoilt.hpp
    std::optional<SharedRaceDetector> sharedRaces;
    std::array<CountedBarrier, 16> countedBarriers;
    BlockCache cache;
    BlockPauses pauses;
};

}  // namespace cudalab
