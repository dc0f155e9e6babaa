#include <gtest/gtest.h>

#include <random>

#include "base/error.hpp"
#include "tests/engine/rig.hpp"

namespace cudalab {
namespace {

TEST(Execution, LanesLeaveALoopApartAndGoOnTogether) {
    // The loop's exit stands first in the text, as nvcc sometimes lays it out.
    Rig rig(kernelWith("mov.u32 %r1, 0; bra LOOP; AFTER: activemask.b32 %r2; st.global.u32 [%bi], %r2; ret;"
                       "LOOP: add.u32 %r1, %r1, 1; setp.gt.u32 %p1, %r1, %t; @%p1 bra AFTER; bra LOOP;"),
            32);
    const LaunchResult result = rig.run(1, 32);
    EXPECT_EQ(Rig::wordsOf(rig.b), std::vector<uint32_t>(32, ~0U));
    EXPECT_EQ(result.counters.globalStoreRequests, 1);
    EXPECT_EQ(result.counters.divergentBranches, 31);
}

TEST(Execution, ShufflesInTwoBranchesMeet) {
    Rig rig(kernelWith("setp.lt.u32 %p1, %t, 16; add.u32 %r3, %t, 100; @%p1 shfl.sync.bfly.b32 %r1, %t, 16, 31, -1;"
                       "@%p1 bra DONE; shfl.sync.bfly.b32 %r1, %r3, 16, 31, -1; DONE: st.global.u32 [%bi], %r1;"),
            32);
    EXPECT_EQ(kindsOf(rig.run(1, 32)), "");
    EXPECT_EQ(Rig::wordsOf(rig.b)[0], 116);
    EXPECT_EQ(Rig::wordsOf(rig.b)[17], 1);
}

TEST(Execution, RecursionKeepsEachLanesFrame) {
    const std::string sum =
        ".func (.reg .b32 %out) sum(.reg .b32 %n) { .reg .b32 %m; .reg .pred %z; mov.u32 %out, 0;"
        "setp.eq.u32 %z, %n, 0; @%z ret; sub.u32 %m, %n, 1; call (%out), sum, (%m); add.u32 %out, %out, %n; ret; }";
    Rig rig(kernelWith("call (%r1), sum, (%t); st.global.u32 [%bi], %r1;", sum), 40);
    rig.run(1, 40);
    for (uint32_t thread = 0; thread < 40; ++thread) EXPECT_EQ(Rig::wordsOf(rig.b)[thread], thread * (thread + 1) / 2);
}

TEST(Execution, FourNeighbouringSharedLoadsBecomeOne) {
    Rig rig(kernelWith("st.shared.u32 [%st], %t; bar.sync 0; and.b32 %r0, %t, 28; mad.lo.u32 %r1, %r0, 4, %s;"
                       "ld.shared.u32 %r2, [%r1+8]; ld.shared.u32 %r3, [%r1]; ld.shared.u32 %r4, [%r1+12]; "
                       "ld.shared.u32 %r5, [%r1+4];"
                       "mad.lo.u32 %r6, %r2, 100, %r3; mad.lo.u32 %r7, %r6, 100, %r4; mad.lo.u32 %r8, %r7, 100, %r5; "
                       "st.global.u32 [%bi], %r8;"),
            32);
    EXPECT_EQ(rig.run(1, 32).counters.sharedLoadWavefronts, 2);
    EXPECT_EQ(Rig::wordsOf(rig.b)[13], 14'12'15'13);
}

TEST(Execution, AnUnknownInstructionIsAnErrorOnlyIfItRuns) {
    Rig rig(kernelWith("setp.gt.u32 %p1, %t, 31; @%p1 frobnicate.u32 %r1, %t;"));
    EXPECT_NO_THROW(rig.run(1, 32));
    EXPECT_THROW(rig.run(1, 33), Unsupported);
}

void expectSameOnAnyNumberOfCores(const std::string& body, const std::string& kinds) {
    constexpr uint32_t threads = 1 << 19;
    Rig one(kernelWith(body), threads);
    Rig many(kernelWith(body), threads);
    many.launch.cores = 4;
    const LaunchResult expected = one.run(threads / 100, 100);
    const LaunchResult result = many.run(threads / 100, 100);
    EXPECT_EQ(kindsOf(result), kinds);
    ASSERT_EQ(result.findings.size(), expected.findings.size());
    for (size_t index = 0; index < result.findings.size(); ++index) {
        EXPECT_EQ(result.findings[index].message, expected.findings[index].message);
        EXPECT_EQ(result.findings[index].count, expected.findings[index].count);
    }
    for (const CounterField& field : counterFields)
        EXPECT_EQ(result.counters.*field.member, expected.counters.*field.member) << field.name;
    EXPECT_EQ(result.modelledSeconds, expected.modelledSeconds);
    EXPECT_TRUE(Rig::wordsOf(many.a) == Rig::wordsOf(one.a));
    EXPECT_TRUE(Rig::wordsOf(many.b) == Rig::wordsOf(one.b));
}

TEST(Cores, IndependentBlocks) {
    expectSameOnAnyNumberOfCores("ld.global.u32 %r1, [%ai]; add.u32 %r1, %r1, 5; st.global.u32 [%bi], %r1;", "");
}

TEST(Cores, TicketsFromASharedCounter) {
    expectSameOnAnyNumberOfCores(
        "st.shared.u32 [%st], 0; bar.sync 0; atom.shared.add.u32 %r1, [%s], 1; st.global.u32 [%bi], %r1;", "");
}

TEST(Cores, ARaceBetweenFarBlocks) {
    expectSameOnAnyNumberOfCores(
        "setp.eq.u32 %p1, %i, 500000; selp.b64 %d1, %a, %ai, %p1; ld.global.u32 %r1, [%d1]; add.u32 %r1, %r1, 5; "
        "st.global.u32 [%ai], %r1;",
        "global-race");
}

TEST(Cores, AFaultInALateBlockAfterUpdatesInPlace) {
    expectSameOnAnyNumberOfCores(
        "ld.global.u32 %r1, [%ai]; add.u32 %r1, %r1, 5; st.global.u32 [%ai], %r1; st.global.u32 [%bi+400], %r1;",
        "out-of-bounds");
}

// Random accesses by two warps, with barriers between some of them, against the definition of a race.
TEST(Races, AgreeWithComparingEveryPair) {
    struct Step {
        bool writes;
        uint32_t stride, offset, firstThread, endThread, phase;
    };
    std::mt19937 random(7);
    int racy = 0;
    for (int round = 0; round < 600; ++round) {
        const bool shared = round % 2 == 0;
        std::vector<Step> steps;
        std::string body;
        for (uint32_t index = 0, phase = 0; index < 4; ++index) {
            const uint32_t first = random() % 2 * (random() % 64);
            const Step step{random() % 3 == 0,
                            std::array{1U, 1U, 2U, 0U}[random() % 4],
                            std::array{0U, 0U, 1U, 70U, 200U}[random() % 5],
                            first,
                            random() % 2 == 0 ? 64 : first + 1,
                            phase};
            steps.push_back(step);
            const std::string place = concat(shared ? "[%r1+" : "[%d1+", 4 * step.offset, ']');
            body += concat("mad.lo.u32 %r1, %t, ", 4 * step.stride, ", %s; mad.wide.u32 %d1, %t, ", 4 * step.stride,
                           ", %a; add.u32 %r2, %t, ", 1000 * (index + 1), "; sub.u32 %r3, %t, ", step.firstThread,
                           "; setp.lt.u32 %p1, %r3, ", step.endThread - step.firstThread, "; @%p1 ",
                           step.writes ? "st" : "ld", shared ? ".shared.u32 " : ".global.u32 ",
                           step.writes ? place + ", %r2;" : "%r4, " + place + ';');
            if (random() % 4 == 0) body += "bar.sync 0;", ++phase;
        }
        bool expected = false;
        for (const Step& x : steps)
            for (const Step& y : steps)
                for (uint32_t s = x.firstThread; s < x.endThread && x.writes && x.phase == y.phase; ++s)
                    for (uint32_t t = y.firstThread; t < y.endThread; ++t)
                        expected |= s != t && s * x.stride + x.offset == t * y.stride + y.offset;
        racy += static_cast<int>(expected);
        ASSERT_EQ(kindsOf(Rig(kernelWith(body)).run(1, 64)), !expected ? ""
                                                             : shared  ? "shared-race"
                                                                       : "global-race")
            << body;
    }
    EXPECT_GT(racy, 100);
    EXPECT_LT(racy, 500);
}

// Whatever the text, the outcome is a result or one of our two errors.
TEST(Execution, SurvivesMutatedKernels) {
    const std::vector<std::string> words{"%r1",        "%d1",     "%p1", "%ai",  "%st", "[%ai]", "[%st+2]", "[first+6]",
                                         "{%r1, %r2}", "%r1|%p1", "-1",  "tile", "L",   "_",     "(%r1)",   "test"};
    const std::vector<std::string> opcodes{"ld.global.v2.u32",
                                           "st.shared.u64",
                                           "ld.param.u16",
                                           "mov.b64",
                                           "mov.b32",
                                           "add.s64",
                                           "selp.b32",
                                           "and.b64",
                                           "shfl.sync.idx.b32",
                                           "bar.sync",
                                           "bar.red.popc.u32",
                                           "atom.add.u64",
                                           "cvt.s64.s32",
                                           "call",
                                           "bra",
                                           "cvta.shared.u64",
                                           "vote.sync.ballot.b32",
                                           "ld.local.u8",
                                           "cp.async.ca.shared.global"};
    std::mt19937 random(11);
    int ran = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string body = "ld.global.u32 %r1, [%bi];" + opcodes[random() % opcodes.size()];
        for (uint32_t operand = 0, count = random() % 6; operand < count; ++operand)
            body += (operand == 0 ? " " : ", ") + words[random() % words.size()];
        try {
            Rig(kernelWith(body + "; L:"), 64).run(1, 40);
            ++ran;
        } catch (const Malformed&) {
            continue;
        } catch (const Unsupported&) {
            continue;
        }
    }
    EXPECT_GT(ran, 50);
}

}  // namespace
}  // namespace cudalab
