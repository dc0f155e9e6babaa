// Finds accesses to one buffer that conflict and that nothing orders.
#pragma once

#include "checks/reporter.hpp"
#include "checks/shadow.hpp"
#include "memory/shape.hpp"

namespace cudalab {

struct WarpAccess {
    // What it takes to compare a store's values with memory, which is seldom needed.
    struct Comparison {
        const Lanes& lanes;
        const RowRef* values;
        std::byte* lowest;
        LaneMask (*store)(const Lanes&, const RowRef*, const Site&, const Shape&, std::byte*);
    };

    const Site& site;
    const Shape& shape;
    uint32_t offset;   // of the lowest lane, in the buffer
    uint64_t address;  // of the same
    Stamp stamp;       // of lane 0
    const BlockClock& block;
    WarpClock& warp;
    const Comparison& comparison;

    // For a store: the lanes that leave memory as the lanes and warps before them left it.
    [[nodiscard]] LaneMask unchangedLanes() const {
        return comparison.store(comparison.lanes, comparison.values, site, shape, comparison.lowest);
    }
};

class RaceDetector {
public:
    // Accesses are no smaller than a granule.
    RaceDetector(FindingKind kind, uint32_t granuleBytes, OrderGraph& order, Reporter& reporter)
        : kind_(kind), granuleShift_(std::countr_zero(granuleBytes)), order_(order), reporter_(reporter) {}

    void check(const WarpAccess& access);
    // For reads that are known to conflict with no write.
    void noteReads(const Shape& shape, uint32_t offset, Stamp stamp, const BlockClock& block);
    [[nodiscard]] uint64_t bytesHeld() const;
    void clear();

private:
    // The part of a run of lanes that lies in one strip.
    struct Piece {
        uint32_t strip;
        uint32_t granules;
        Stamp base;
    };
    [[nodiscard]] bool inStrips(const Shape& shape) const {
        return shape.runStarts != 0 && shape.bytes == 1U << granuleShift_;
    }
    template <class Visit>
    bool everyPiece(const Shape& shape, uint32_t offset, Stamp stamp, Visit visit) const;
    template <class Visit>
    void forEachGranule(const Shape& shape, LaneMask lanes, uint32_t offset, Visit visit) const;

    [[nodiscard]] bool clearOf(const ShadowLayer& layer, const WarpAccess& access) const;
    void checkRead(const WarpAccess& access);
    void checkUpdate(const WarpAccess& access);
    void checkScope(const WarpAccess& access);
    void noteRead(uint32_t granule, Stamp stamp, const BlockClock& block);
    [[nodiscard]] bool races(Stamp earlier, Access earlierAccess, const WarpAccess& access, uint32_t lane) const;
    void report(Stamp earlier, Access earlierAccess, const WarpAccess& access, uint32_t lane, uint32_t granule) const;

    FindingKind kind_;
    uint32_t granuleShift_;
    OrderGraph& order_;
    Reporter& reporter_;
    ShadowLayer writes_;
    ShadowLayer atomics_;  // the latest is enough, since it follows all the others
    // Two readers, as far apart as were seen: any writer is a different thread from one of them.
    std::array<ShadowLayer, 2> reads_;
};

// Between two barriers most kernels only read the part of shared memory that they read. Such reads are merely
// logged, and reach the detector only if a write to that part follows.
class SharedRaceDetector {
public:
    SharedRaceDetector(uint32_t bytes, uint32_t granuleBytes, OrderGraph& order, Reporter& reporter)
        : detector_(FindingKind::sharedRace, granuleBytes, order, reporter), zoneShift_(std::bit_width(bytes / 64)) {}

    // Where the log holds a site's current shape. Reset it when the shape changes.
    struct ShapeNote {
        uint64_t logId = 0;
        uint32_t index = 0;
    };

    // Returns false if the read needs check().
    [[gnu::always_inline]] bool deferRead(const Shape& shape, ShapeNote& note, uint32_t offset, Stamp stamp) {
        const uint64_t zones = zonesOf(offset, shape.span);
        if ((zones & writtenZones_) != 0) return false;
        if (note.logId != logId_ || logged_ == log_.size()) [[unlikely]] {
            if (!makeRoom(shape, note)) return false;
        }
        log_[logged_++] = {stamp, offset, note.index};
        loggedZones_ |= zones;
        return true;
    }
    void check(const WarpAccess& access);
    // At a barrier of the whole block.
    void clear();

private:
    struct Read {
        Stamp stamp;
        uint32_t offset;
        uint32_t shape;
    };
    [[nodiscard]] uint64_t zonesOf(uint32_t offset, uint32_t bytes) const {
        return (~0ULL << (offset >> zoneShift_)) & (~0ULL >> (63 - ((offset + bytes - 1) >> zoneShift_)));
    }
    bool makeRoom(const Shape& shape, ShapeNote& note);
    void dropLog();
    static uint64_t newLogId();

    RaceDetector detector_;
    uint32_t zoneShift_;
    uint64_t writtenZones_ = 0;
    uint64_t loggedZones_ = 0;
    bool checked_ = false;
    uint64_t logId_ = newLogId();
    size_t logged_ = 0;
    std::vector<Read> log_;
    std::vector<Shape> shapes_;
};

}  // namespace cudalab
