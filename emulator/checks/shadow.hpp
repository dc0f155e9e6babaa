// One stamp for each granule of a buffer. Granules go in strips of 32, and a strip that consecutive threads touched
// in order is one stamp and a bitmask. It splits into 32 stamps only when it must.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "checks/order.hpp"

namespace cudalab {

class ShadowLayer {
public:
    using Cells = std::array<Stamp, laneCount>;
    struct Strip {
        Stamp base;  // of granule 0, whether or not that is in use
        uint32_t used = 0;
        uint32_t cells = 0;  // once split: 1 + its place in the pool

        [[nodiscard]] bool split() const { return cells != 0; }
    };

    [[nodiscard]] bool empty() const { return begin_ > end_; }

    [[nodiscard]] Strip peek(uint32_t strip) const {
        return strip < begin_ || strip > end_ || !pages_[strip / pageStrips]
                   ? Strip{}
                   : (*pages_[strip / pageStrips])[strip % pageStrips];
    }

    [[nodiscard]] Stamp get(uint32_t granule) const {
        const Strip strip = peek(granule / laneCount);
        const uint32_t index = granule % laneCount;
        if (!hasLane(strip.used, index)) return {};
        return strip.split() ? cellsOf(strip)[index] : strip.base + index;
    }

    [[gnu::always_inline]] void set(uint32_t granule, Stamp stamp) {
        Strip& strip = open(granule / laneCount);
        const uint32_t index = granule % laneCount;
        if (!strip.split() && merge(strip, stamp + -int64_t{index}, 1U << index)) return;
        cellsOf(strip)[index] = stamp;
        strip.used |= 1U << index;
    }

    // Gives granule i of the strip, for each i in `granules`, the stamp base + i.
    void assign(uint32_t number, Stamp base, uint32_t granules) {
        Strip& strip = open(number);
        if (!strip.split() && merge(strip, base, granules)) return;
        Cells& cells = cellsOf(strip);
        forEachLane(granules, [&](uint32_t index) { cells[index] = base + index; });
        strip.used |= granules;
    }

    // Whether each of these granules is unused, or has a stamp of the same thread as base + i.
    [[nodiscard]] bool sameThreads(const Strip& strip, Stamp base, uint32_t granules) const {
        granules &= strip.used;
        if (granules == 0 || !strip.split()) return granules == 0 || strip.base.thread() == base.thread();
        const Cells& cells = cellsOf(strip);
        return (granules &
                lanesWhere([&](uint32_t index) { return cells[index].thread() != (base + index).thread(); })) == 0;
    }

    // Forgets these granules if their strip is split, so that its cells can serve another.
    void release(uint32_t number, uint32_t granules) {
        if (!peek(number).split()) return;
        Strip& strip = open(number);
        strip.used &= ~granules;
        if (strip.used == 0) vacant_.push_back(std::exchange(strip.cells, 0));
    }

    [[nodiscard]] uint64_t bytesHeld() const { return pageCount_ * sizeof(Page) + pool_.size() * sizeof(Slab); }

    void clear() {
        for (uint32_t strip = begin_; strip <= end_; ++strip)
            if (const auto& page = pages_[strip / pageStrips]) (*page)[strip % pageStrips] = {};
        begin_ = UINT32_MAX;
        end_ = 0;
        pooled_ = 0;
        vacant_.clear();
    }

private:
    static constexpr uint32_t pageStrips = 128;
    static constexpr uint32_t slabCells = 16;
    using Page = std::array<Strip, pageStrips>;
    using Slab = std::array<Cells, slabCells>;

    [[nodiscard]] Cells& cellsOf(const Strip& strip) const {
        return (*pool_[(strip.cells - 1) / slabCells])[(strip.cells - 1) % slabCells];
    }

    [[gnu::always_inline]] Strip& open(uint32_t strip) {
        if (strip < begin_ || strip > end_ || !pages_[strip / pageStrips]) [[unlikely]]
            extendTo(strip);
        return (*pages_[strip / pageStrips])[strip % pageStrips];
    }

    [[gnu::noinline]] void extendTo(uint32_t strip) {
        begin_ = std::min(begin_, strip);
        end_ = std::max(end_, strip);
        if (strip / pageStrips >= pages_.size()) pages_.resize(strip / pageStrips + 1);
        if (pages_[strip / pageStrips]) return;
        pages_[strip / pageStrips] = std::make_unique<Page>();
        ++pageCount_;
    }

    // Stamps the granules if that keeps the strip in one piece, and else splits it.
    bool merge(Strip& strip, Stamp base, uint32_t granules) {
        if ((strip.used & ~granules) != 0 && strip.base != base) {
            split(strip);
            return false;
        }
        strip.base = base;
        strip.used |= granules;
        return true;
    }

    [[gnu::noinline]] void split(Strip& strip) {
        if (pooled_ == pool_.size() * slabCells) pool_.push_back(std::make_unique<Slab>());
        if (vacant_.empty()) vacant_.push_back(++pooled_);
        strip.cells = vacant_.back();
        vacant_.pop_back();
        Cells& cells = cellsOf(strip);
        const Stamp base = strip.base;
        for (uint32_t index = 0; index < laneCount; ++index) cells[index] = base + index;
    }

    std::vector<std::unique_ptr<Page>> pages_;
    std::vector<std::unique_ptr<Slab>> pool_;
    std::vector<uint32_t> vacant_;
    uint64_t pageCount_ = 0;
    uint32_t pooled_ = 0;
    uint32_t begin_ = UINT32_MAX;  // the strips in use lie in [begin_, end_]
    uint32_t end_ = 0;
};

}  // namespace cudalab
