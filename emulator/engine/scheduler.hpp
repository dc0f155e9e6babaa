// Runs blocks on one core, in a fixed and fair order.
#pragma once

#include <deque>
#include <memory>

#include "engine/core.hpp"

namespace cudalab {

class Scheduler {
public:
    // At most `mostResident` blocks are under way at once; another starts only when those wait.
    // The limit is on instructions without a block finishing. Throws Stop or Abandoned.
    Scheduler(Core& core, uint64_t mostResident, uint64_t instructionLimit)
        : core_(core), mostResident_(mostResident), instructionLimit_(instructionLimit) {}

    void run(uint64_t firstBlock, uint64_t endBlock);

private:
    enum class Outcome : uint8_t { finished, waits, held };

    std::unique_ptr<Block> start(uint64_t index);
    std::unique_ptr<Block> build();
    // Runs the block, and puts it where it then belongs.
    Outcome giveTurn(std::unique_ptr<Block> block, bool mayBeHeld);
    Outcome advance(Block& block);
    // Gives each warp a turn, unless the block is held first. Returns whether a warp has paused.
    bool runRound(Block& block);
    void checkLimits(Block& block);

    Core& core_;
    uint64_t mostResident_;
    uint64_t instructionLimit_;
    uint64_t executedAtLastFinish_ = 0;
    uint64_t nextAudit_ = 0;
    bool justFinished_ = false;
    std::deque<std::unique_ptr<Block>> waiting_;
    std::vector<std::unique_ptr<Block>> held_;
    std::vector<std::unique_ptr<Block>> spare_;
};

}  // namespace cudalab
