#include "engine/scramble.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "tests/engine/rig.hpp"

namespace cudalab {
namespace {

std::vector<uint32_t> upTo(uint32_t end) {
    std::vector<uint32_t> numbers(end);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

// The tickets that one thread in `every` took from a counter.
std::vector<uint32_t> tickets(uint32_t blocks, uint32_t threads, uint32_t every) {
    Rig rig(kernelWith(
                concat("rem.u32 %r1, %i, ", every, "; setp.ne.u32 %p1, %r1, 0; @%p1 ret; div.u32 %r1, %i, ", every,
                       "; atom.global.add.u32 %r2, [%a], 1; mad.wide.u32 %d1, %r1, 4, %b; st.global.u32 [%d1], %r2;")),
            blocks * threads / every);
    EXPECT_EQ(kindsOf(rig.run(blocks, threads)), "");
    return Rig::wordsOf(rig.b);
}

TEST(Scramble, LanesWarpsAndBlocksEachComeOnceAndOutOfOrder) {
    for (const uint32_t count : {2, 3, 5, 8, 31, 32})
        for (const auto& taken : {tickets(1, count, 1), tickets(1, 32 * count, 32), tickets(count, 1, 1)}) {
            EXPECT_TRUE(std::ranges::is_permutation(taken, upTo(count))) << count;
            EXPECT_NE(taken[0], 0) << count;
            EXPECT_TRUE(count < 5 || !std::ranges::is_sorted(taken, std::greater())) << count;
        }
}

TEST(Scramble, NeitherTheFirstBlockNorTheLastComesLast) {
    for (const uint32_t blocks : {3, 33, 65, 1000}) {
        const std::vector<uint32_t> taken = tickets(blocks, 1, 1);
        EXPECT_LT(std::max(taken.front(), taken.back()), blocks - 1);
    }
}

TEST(Scramble, EveryKeyVisitsJustTheActiveLanes) {
    for (uint32_t key = 0; key < laneCount; ++key) {
        LaneMask visited = 0;
        forEachLaneInTurn(0x80c1'0f35, key, [&](uint32_t lane) { visited ^= 1U << lane; });
        EXPECT_EQ(visited, 0x80c1'0f35);
    }
}

// An A100 has room for 216 of these blocks at once.
constexpr uint32_t largestBlock = 1024;

TEST(Scramble, AChainOfBlocksThatWaitForTheirPredecessorsEnds) {
    Rig rig(kernelWith("setp.ne.u32 %p1, %t, 0; @%p1 ret; mad.wide.u32 %d1, %blk, 4, %a;"
                       "SPIN: ld.volatile.global.u32 %r1, [%d1]; setp.ne.u32 %p1, %r1, 0; @%p1 bra SPIN;"
                       "st.volatile.global.u32 [%d1+4], 0;"),
            701);
    EXPECT_EQ(kindsOf(rig.run(700, largestBlock)), "");
    EXPECT_EQ(Rig::wordsOf(rig.a), std::vector<uint32_t>(701, 0));
}

TEST(Scramble, BlocksThatFitTogetherCanMeetAndOneMoreCannot) {
    for (const auto& [together, kinds] : {std::pair{216, ""}, std::pair{217, "timeout"}}) {
        Rig rig(kernelWith(concat("setp.ne.u32 %p1, %t, 0; @%p1 ret; setp.ge.u32 %p1, %blk, ", together,
                                  "; @!%p1 red.global.add.u32 [%a], 1; SPIN: ld.volatile.global.u32 %r1, [%a];"
                                  "setp.lt.u32 %p1, %r1, ",
                                  together, "; @%p1 bra SPIN;")));
        rig.launch.blockInstructionLimit = 1'000'000;
        EXPECT_EQ(kindsOf(rig.run(300, largestBlock)), kinds);
    }
}

TEST(Scramble, AFindingStillNamesTheLowestThread) {
    const LaunchResult result =
        Rig(kernelWith("ld.global.u32 %r1, [%ai+4]; red.global.max.u32 [%a], 1;"), 1000).run(12, 256);
    ASSERT_EQ(result.findings.size(), 1);
    EXPECT_EQ(result.findings[0].message, "Thread 231 of block 3 read a[1000], one element past the end of a.");
    EXPECT_EQ(result.findings[0].count, 12 * 256 - 999);
}

}  // namespace
}  // namespace cudalab
