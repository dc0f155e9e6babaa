#include <gtest/gtest.h>

#include <algorithm>

#include "isa/lanes.hpp"
#include "tests/engine/rig.hpp"

namespace cudalab {
namespace {

struct Grid {
    uint32_t blocks;
    uint32_t warps;

    [[nodiscard]] uint32_t leaders() const { return blocks * warps; }
    friend std::ostream& operator<<(std::ostream& out, Grid grid) { return out << grid.blocks << " x " << grid.warps; }
};

constexpr std::array<Grid, 10> grids{
    {{1, 2}, {1, 3}, {1, 4}, {1, 32}, {2, 1}, {3, 1}, {4, 1}, {5, 1}, {300, 1}, {40, 8}}};

struct Outcome {
    LaunchResult result;
    std::vector<uint32_t> a;
    std::vector<uint32_t> b;
};

// Lane 0 of each warp runs the body, with the warp's number in %r8 and a pointer to that element of b in %d8.
Outcome byLeaders(const std::string& body, Grid grid) {
    Rig rig(kernelWith("and.b32 %r8, %t, 31; setp.ne.u32 %p1, %r8, 0; @%p1 ret; shr.u32 %r8, %i, 5;"
                       "mad.wide.u32 %d8, %r8, 4, %b;" +
                       body),
            grid.leaders());
    LaunchResult result = rig.run(grid.blocks, grid.warps * laneCount);
    EXPECT_EQ(kindsOf(result), "") << grid << body;
    return {std::move(result), Rig::wordsOf(rig.a), Rig::wordsOf(rig.b)};
}

TEST(Pauses, AnUpdateMadeOfTwoAccessesIsLost) {
    for (const std::string read : {"atom.global.add.u32 %r1, [%a], 0;", "ld.volatile.global.u32 %r1, [%a];",
                                   "ld.acquire.gpu.u32 %r1, [%a];", "ld.global.u32 %r1, [%a];"})
        for (const char* write : {"atom.global.exch.b32 %r3, [%a], %r2;", "atom.global.cas.b32 %r3, [%a], %r1, %r2;"})
            for (const Grid grid : grids)
                EXPECT_LT(byLeaders(read + "add.u32 %r2, %r1, 1;" + write, grid).a[0], grid.leaders())
                    << grid << read << write;
}

TEST(Pauses, AlsoAfterAHarmlessPairOrAcrossABarrier) {
    for (const Grid grid : {Grid{2, 1}, Grid{6, 1}, Grid{300, 1}})
        for (const char* between : {"", "bar.sync 0;"})
            EXPECT_LT(byLeaders(concat("atom.global.add.u32 %r4, [%a+4], 1; st.global.u32 [%d8], %r4;"
                                       "atom.global.add.u32 %r1, [%a], 0; add.u32 %r2, %r1, 1;",
                                       between, "atom.global.exch.b32 %r3, [%a], %r2;"),
                                grid)
                          .a[0],
                      grid.leaders())
                << grid << between;
}

TEST(Pauses, AlsoInSharedMemory) {
    Rig rig(
        kernelWith("st.shared.u32 [%s], 0; bar.sync 0; and.b32 %r8, %t, 31; setp.eq.u32 %p1, %r8, 0;"
                   "@%p1 atom.shared.add.u32 %r1, [%s], 0; add.u32 %r2, %r1, 1;"
                   "@%p1 atom.shared.exch.b32 %r3, [%s], %r2;"
                   "bar.sync 0; ld.shared.u32 %r1, [%s]; st.global.u32 [%bi], %r1;"));
    EXPECT_EQ(kindsOf(rig.run(1, 8 * laneCount)), "");
    EXPECT_LT(Rig::wordsOf(rig.b)[0], 8);
}

TEST(Pauses, TheLastToRaiseAMaximumIsNotTheLastToSaySo) {
    for (const Grid grid : {Grid{1, 32}, Grid{300, 1}, Grid{40, 8}}) {
        const Outcome outcome = byLeaders(
            "atom.global.max.u32 %r1, [%a], %r8; setp.gt.u32 %p1, %r8, %r1; @%p1 atom.global.exch.b32 %r3, [%a+4], "
            "%r8;",
            grid);
        EXPECT_EQ(outcome.a[0], grid.leaders() - 1) << grid;
        EXPECT_LT(outcome.a[1], outcome.a[0]) << grid;
    }
}

TEST(Pauses, ATicketThatIsReadBackIsNotUnique) {
    for (const Grid grid : {Grid{1, 4}, Grid{4, 1}, Grid{40, 8}}) {
        const std::vector<uint32_t> tickets =
            byLeaders("red.global.add.u32 [%a], 1; ld.volatile.global.u32 %r1, [%a]; st.global.u32 [%d8], %r1;", grid)
                .b;
        EXPECT_LT(std::set(tickets.begin(), tickets.end()).size(), tickets.size()) << grid;
    }
}

TEST(Pauses, NoPauseStandsInForAMissingBarrier) {
    for (const Grid grid : {Grid{1, 8}, Grid{3, 1}, Grid{8, 1}, Grid{300, 1}}) {
        const std::vector<uint32_t> totals =
            byLeaders("red.global.add.u32 [%a], 1; ld.volatile.global.u32 %r1, [%a]; st.global.u32 [%d8], %r1;", grid)
                .b;
        EXPECT_LT(std::max(totals.front(), totals.back()), grid.leaders()) << grid;
    }
}

constexpr const char* retryLoop =
    "ld.global.u32 %r1, [%a]; RETRY: add.u32 %r2, %r1, 1; atom.global.cas.b32 %r3, [%a], %r1, %r2;"
    "setp.ne.u32 %p1, %r3, %r1; mov.u32 %r1, %r3; @%p1 bra RETRY;";
constexpr const char* lockedUpdate =
    "LOCK: atom.global.cas.b32 %r1, [%a+4], 1, 0; setp.eq.u32 %p1, %r1, 0; @%p1 bra LOCK; membar.gl;"
    "ld.global.u32 %r2, [%a]; add.u32 %r2, %r2, 1; st.global.u32 [%a], %r2; membar.gl;"
    "atom.global.exch.b32 %r3, [%a+4], 1;";
constexpr const char* ticketLock =
    "atom.global.add.u32 %r1, [%a+4], 1; WAIT: ld.volatile.global.u32 %r2, [%a]; add.u32 %r2, %r2, 1;"
    "setp.ne.u32 %p1, %r1, %r2; @%p1 bra WAIT; red.global.add.u32 [%a], 1;";

TEST(Pauses, RetriesAndLocksLoseNothing) {
    for (const char* body : {retryLoop, lockedUpdate, ticketLock})
        for (const Grid grid : grids) EXPECT_EQ(byLeaders(body, grid).a[0], grid.leaders()) << grid << body;
}

TEST(Pauses, ALargeGridDoesLittleMoreWork) {
    constexpr Grid grid{1000, 8};
    EXPECT_LT(byLeaders(retryLoop, grid).result.counters.globalAtomics, 1.05 * grid.leaders());
    EXPECT_LT(byLeaders(lockedUpdate, grid).result.counters.globalAtomics, 1.05 * 2 * grid.leaders());
}

}  // namespace
}  // namespace cudalab
