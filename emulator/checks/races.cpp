#include "checks/races.hpp"

#include <atomic>
#include <optional>
#include <utility>

#include "base/text.hpp"

namespace cudalab {
namespace {

// Of lanes that all read one address, two tell as much as 32.
LaneMask tellingLanes(const Shape& shape) {
    return shape.uniform ? (1U << shape.first) | std::bit_floor(shape.lanes) : shape.lanes;
}

std::string_view raceHint(int distance, bool bothWrite, bool readModifyWrite, bool isVolatile) {
    if (bothWrite)
        return "Which thread should own this element? If they must share it, how can their updates take turns?";
    if (readModifyWrite)
        return "Reading, changing and writing back are separate steps. What if another thread writes in between?";
    if (distance == 1 && isVolatile)
        return "The lanes of a warp do not run in lockstep, volatile or not. What makes one wait for the other?";
    // Two lanes of one warp are often just the first pair seen, in a race that spans the block.
    if (distance <= 2)
        return "Threads run in any order, even within a warp. What makes one wait until the other is done with this "
               "element?";
    return "Blocks run in any order, and __syncthreads() reaches only one block. What would make one wait for the "
           "other?";
}

}  // namespace

template <class Visit>
bool RaceDetector::everyPiece(const Shape& shape, uint32_t offset, Stamp stamp, Visit visit) const {
    return shape.everyRun([&](uint32_t lane, uint32_t count) {
        const uint32_t granule = (offset + shape.delta[lane]) >> granuleShift_;
        const uint64_t granules = ((1ULL << count) - 1) << (granule % laneCount);
        const auto spill = static_cast<uint32_t>(granules >> laneCount);
        const Stamp base = stamp + (int64_t{lane} - granule % laneCount);
        return visit(Piece{granule / laneCount, static_cast<uint32_t>(granules), base}) &&
               (spill == 0 || visit(Piece{granule / laneCount + 1, spill, base + laneCount}));
    });
}

template <class Visit>
void RaceDetector::forEachGranule(const Shape& shape, LaneMask lanes, uint32_t offset, Visit visit) const {
    const uint32_t each = shape.bytes >> granuleShift_;
    forEachLane(lanes, [&](uint32_t lane) {
        const uint32_t first = (offset + shape.delta[lane]) >> granuleShift_;
        for (uint32_t granule = first; granule < first + each; ++granule) visit(lane, granule);
    });
}

// A quick test that nothing in the layer can race with the access.
bool RaceDetector::clearOf(const ShadowLayer& layer, const WarpAccess& access) const {
    if (layer.empty()) return true;
    const bool ofReads = &layer != &writes_ && &layer != &atomics_;
    return inStrips(access.shape) && everyPiece(access.shape, access.offset, access.stamp, [&](const Piece& piece) {
               const ShadowLayer::Strip strip = layer.peek(piece.strip);
               const uint32_t both = strip.used & piece.granules;
               if (both == 0) return true;
               if (strip.split()) return layer.sameThreads(strip, piece.base, both);
               const auto precedes = [&](uint32_t index) {
                   return order_.precedesWarp(strip.base + index, ofReads, access.block, access.warp);
               };
               return strip.base.thread() == piece.base.thread() ||
                      (precedes(firstLane(both)) && precedes(std::bit_width(both) - 1));
           });
}

bool RaceDetector::races(Stamp earlier, Access earlierAccess, const WarpAccess& access, uint32_t lane) const {
    if (!earlier) return false;
    const Site& site = access.site;
    const bool anyAtomic = earlierAccess == Access::atomic || site.access == Access::atomic;
    const bool bothWrite = earlierAccess == Access::write && site.access == Access::write;
    if (earlier.strong() && access.stamp.strong()) {
        // Volatile makes a flag safe to poll. It makes neither an update atomic, nor a warp run in lockstep.
        // Nor a block: an array that is no flag, in a kernel that waits for none, needs its barriers.
        const bool isArray = !access.shape.uniform && !reporter_.scene.program.mayWaitForFlag;
        const bool lockstep =
            kind_ == FindingKind::sharedRace && (isArray || order_.distance(earlier, access.stamp + lane) == 1);
        if (anyAtomic || !site.isVolatile || !(bothWrite || lockstep)) return false;
    }
    // A debug twin cannot tell which plain reads are a guess that an atomic confirms.
    if (anyAtomic && reporter_.scene.program.debug && (earlierAccess == Access::read || site.access == Access::read))
        return false;
    return !order_.precedes(earlier, earlierAccess == Access::read, access.block, access.warp, lane);
}

void RaceDetector::report(Stamp earlier, Access earlierAccess, const WarpAccess& access, uint32_t lane,
                          uint32_t granule) const {
    const Stamp later = access.stamp + lane;
    reporter_.report(kind_, later.line(), earlier.line(), 1, [&] {
        const Element element =
            reporter_.element(access.address + ((granule << granuleShift_) - access.offset), access.site.elementBytes);
        const bool bothWrite = earlierAccess == Access::write && access.site.access == Access::write;
        const bool oneLine = later.line() == earlier.line();
        const auto at = [&](Stamp stamp) {
            return oneLine ? "" : concat(" on line ", reporter_.lineNumber(stamp.line()));
        };
        const bool readModifyWrite = oneLine && access.shape.uniform;
        const std::string_view hint =
            earlierAccess == Access::atomic && access.site.access == Access::atomic
                ? "An atomic of block scope takes turns only with its own block. Which blocks share this element?"
                : raceHint(order_.distance(earlier, later), bothWrite, readModifyWrite, access.site.isVolatile);
        return Reporter::Report{
            concat(reporter_.thread(later.thread()), ' ', pastTense(access.site.access), ' ', element.text(), at(later),
                   ", and ", reporter_.thread(earlier.thread()), ' ', pastTense(earlierAccess),
                   bothWrite ? " a different value there" : " it", at(earlier), ". Nothing decides which comes first."),
            std::string(hint), later.thread(), element};
    });
}

void RaceDetector::check(const WarpAccess& access) {
    if (access.shape.bytes >> granuleShift_ == 0) return;
    if (access.site.access != Access::read) return checkUpdate(access);
    // In thrust::unique a block reads the element before its tile, which can be overwritten only with itself.
    if (access.site.inLibrary && access.shape.uniform && kind_ == FindingKind::globalRace) return;
    checkRead(access);
}

void RaceDetector::checkRead(const WarpAccess& access) {
    if (!clearOf(writes_, access) || !clearOf(atomics_, access))
        forEachGranule(access.shape, tellingLanes(access.shape), access.offset, [&](uint32_t lane, uint32_t granule) {
            const Stamp write = writes_.get(granule);
            if (races(write, Access::write, access, lane) &&
                !(write.agreed() && hasLane(access.warp.agreedLanes, lane)))
                report(write, Access::write, access, lane, granule);
            if (const Stamp atomic = atomics_.get(granule); races(atomic, Access::atomic, access, lane))
                report(atomic, Access::atomic, access, lane, granule);
        });
    noteReads(access.shape, access.offset, access.stamp, access.block);
}

void RaceDetector::checkScope(const WarpAccess& access) {
    forEachGranule(access.shape, tellingLanes(access.shape), access.offset, [&](uint32_t lane, uint32_t granule) {
        const Stamp atomic = atomics_.get(granule);
        if (atomic && order_.distance(atomic, access.stamp) == 3 &&
            !order_.precedes(atomic, false, access.block, access.warp, lane))
            report(atomic, Access::atomic, access, lane, granule);
    });
}

void RaceDetector::checkUpdate(const WarpAccess& access) {
    if (access.site.blockScope && kind_ == FindingKind::globalRace) checkScope(access);
    const bool isStore = access.site.access == Access::write;
    ShadowLayer& layer = isStore ? writes_ : atomics_;
    const bool clearOfReads = clearOf(reads_[0], access) && clearOf(reads_[1], access);
    const bool clear = clearOfReads && clearOf(writes_, access) && (!isStore || clearOf(atomics_, access));
    // Whatever would race with a read that precedes a store also races with the store.
    const bool supersedesReads = !access.site.strong && !reads_[0].empty();
    if (clear && inStrips(access.shape)) {
        everyPiece(access.shape, access.offset, access.stamp, [&](const Piece& piece) {
            layer.assign(piece.strip, piece.base, piece.granules);
            if (supersedesReads) reads_[0].release(piece.strip, piece.granules);
            return true;
        });
        return;
    }
    // Lanes that store to one address race with each other, so stores are looked at one by one unless they are apart.
    if (clear && (!isStore || access.shape.runStarts != 0))
        return forEachGranule(access.shape, access.shape.lanes, access.offset,
                              [&](uint32_t lane, uint32_t granule) { layer.set(granule, access.stamp + lane); });
    std::optional<LaneMask> unchanged;
    forEachGranule(access.shape, access.shape.lanes, access.offset, [&](uint32_t lane, uint32_t granule) {
        Stamp stamp = access.stamp + lane;
        if (const Stamp write = writes_.get(granule); races(write, Access::write, access, lane)) {
            if (!unchanged) unchanged = isStore ? access.unchangedLanes() : 0;
            if (hasLane(*unchanged, lane)) {
                stamp.bits |= Stamp::agreedBit;
                access.warp.agreedLanes |=
                    1U << lane | (order_.distance(write, stamp) == 1 ? 1U << write.thread() % laneCount : 0);
            } else {
                report(write, Access::write, access, lane, granule);
            }
        }
        if (!clearOfReads && !stamp.agreed())
            for (const ShadowLayer& reads : reads_)
                if (const Stamp read = reads.get(granule); races(read, Access::read, access, lane))
                    report(read, Access::read, access, lane, granule);
        if (isStore)
            if (const Stamp atomic = atomics_.get(granule); races(atomic, Access::atomic, access, lane))
                report(atomic, Access::atomic, access, lane, granule);
        layer.set(granule, stamp);
        if (supersedesReads) reads_[0].release(granule / laneCount, 1U << granule % laneCount);
    });
}

void RaceDetector::noteReads(const Shape& shape, uint32_t offset, Stamp stamp, const BlockClock& block) {
    const auto fitsStrip = [&](const Piece& piece) {
        for (ShadowLayer& reads : reads_)
            if (reads.sameThreads(reads.peek(piece.strip), piece.base, piece.granules)) {
                reads.assign(piece.strip, piece.base, piece.granules);
                return true;
            }
        return false;
    };
    if (inStrips(shape) && everyPiece(shape, offset, stamp, fitsStrip)) return;
    forEachGranule(shape, tellingLanes(shape), offset,
                   [&](uint32_t lane, uint32_t granule) { noteRead(granule, stamp + lane, block); });
}

void RaceDetector::noteRead(uint32_t granule, Stamp stamp, const BlockClock& block) {
    const auto isSuperseded = [&](Stamp read) {
        const int distance = order_.distance(read, stamp);
        return !read || distance == 0 || (distance <= 2 && read.time() < block.barrierTime);
    };
    const Stamp first = reads_[0].get(granule);
    if (isSuperseded(first)) return reads_[0].set(granule, stamp);
    const Stamp second = reads_[1].get(granule);
    if (isSuperseded(second)) return reads_[1].set(granule, stamp);
    // Within a warp a later read is the likelier one to be unordered.
    if (order_.distance(first, stamp) == 1 && first.time() < second.time()) return reads_[0].set(granule, stamp);
    if (order_.distance(first, stamp) >= order_.distance(first, second)) reads_[1].set(granule, stamp);
}

uint64_t RaceDetector::bytesHeld() const {
    return writes_.bytesHeld() + atomics_.bytesHeld() + reads_[0].bytesHeld() + reads_[1].bytesHeld();
}

void RaceDetector::clear() {
    for (ShadowLayer* layer : {&writes_, &atomics_, reads_.data(), &reads_[1]}) layer->clear();
}

uint64_t SharedRaceDetector::newLogId() {
    static std::atomic<uint64_t> detectors = 0;
    return ++detectors << 32;
}

bool SharedRaceDetector::makeRoom(const Shape& shape, ShapeNote& note) {
    constexpr size_t mostReads = 1 << 15;
    constexpr size_t mostShapes = 1 << 11;
    if (logged_ == mostReads || shapes_.size() == mostShapes) return false;
    if (logged_ == log_.size()) log_.resize(std::max<size_t>(64, 2 * logged_));
    if (note.logId != logId_) {
        note = {logId_, static_cast<uint32_t>(shapes_.size())};
        shapes_.push_back(shape);
    }
    return true;
}

void SharedRaceDetector::check(const WarpAccess& access) {
    checked_ = true;
    if (access.site.access != Access::read) {
        const uint64_t zones = zonesOf(access.offset, access.shape.span);
        writtenZones_ |= zones;
        if ((zones & loggedZones_) != 0) {
            for (size_t index = 0; index < logged_; ++index)
                detector_.noteReads(shapes_[log_[index].shape], log_[index].offset, log_[index].stamp, access.block);
            dropLog();
        }
    }
    detector_.check(access);
}

// Shapes are kept while they are few, since the next stretch between barriers mostly has the same ones.
void SharedRaceDetector::dropLog() {
    logged_ = 0;
    loggedZones_ = 0;
    if (shapes_.size() < 256) return;
    shapes_.clear();
    ++logId_;
}

void SharedRaceDetector::clear() {
    dropLog();
    writtenZones_ = 0;
    if (std::exchange(checked_, false)) detector_.clear();
}

}  // namespace cudalab
