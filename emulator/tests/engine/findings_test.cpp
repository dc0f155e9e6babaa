#include <gtest/gtest.h>

#include "tests/engine/rig.hpp"

namespace cudalab {
namespace {

struct Case {
    const char* name;
    uint32_t blocks;
    uint32_t threads;
    const char* kinds;
    std::string body;
};

// Each block writes a word and takes a ticket; the last one reads block 0's word.
std::string ticket(const std::string& fence) {
    return "setp.ne.u32 %p1, %t, 0; @%p1 ret; st.global.u32 [%bi], %i;" + fence +
           "atom.global.add.u32 %r1, [%a], 1; setp.ne.u32 %p1, %r1, 7; @%p1 ret; ld.global.u32 %r2, [%b]; "
           "st.global.u32 [%a], 0;";
}

std::string lock(const std::string& fence) {
    return "SPIN: atom.global.cas.b32 %r1, [%a], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra SPIN;"
           "ld.global.u32 %r2, [%a+4]; add.u32 %r2, %r2, 1; st.global.u32 [%a+4], %r2;" +
           fence + "atom.global.exch.b32 %r1, [%a], 0;";
}

std::vector<Case> cases() {
    const std::string readNeighbour = "xor.b32 %r1, %t, 1; mad.lo.u32 %r1, %r1, 4, %s; ld.shared.u32 %r2, [%r1];";
    const std::string readOtherWarp = "xor.b32 %r1, %t, 32; mad.lo.u32 %r1, %r1, 4, %s; ld.shared.u32 %r2, [%r1];";
    const std::string writeOwn = "st.shared.u32 [%st], %t;";
    const std::string spoil = "ld.global.u32 %r1, [%bi]; add.u32 %r1, %r1, 1;";
    const std::string spoilShared = spoil + "st.shared.u32 [%st], %r1;";
    const std::string spoilLocal = ".local .align 4 .b8 own[4];" + spoil + "st.local.u32 [own], %r1;";
    const std::string copyOut = "ld.shared.u32 %r2, [%st]; st.global.u32 [%ai], %r2;";
    const std::string storeFragment =
        "wmma.store.d.sync.aligned.row.m16n16k16.shared.f32 [%s], {%t, %t, %t, %t, %t, %t, %t, %t}, 16;";
    const std::string writeVolatile = "st.volatile.shared.u32 [%st], %t;";
    const std::string readOtherWarpsVolatile =
        "xor.b32 %r1, %t, 32; mad.lo.u32 %r1, %r1, 4, %s; AGAIN: ld.volatile.shared.u32 %r2, [%r1];";
    return {
        {"VolatileIsNoBarrier", 1, 64, "shared-race", writeVolatile + readOtherWarpsVolatile},
        {"VolatileWithABarrier", 1, 64, "", writeVolatile + "bar.sync 0;" + readOtherWarpsVolatile},
        {"EachLanePollsAFlagOfItsOwn", 1, 64, "",
         "st.shared.u32 [%st], 99; bar.sync 0;" + writeVolatile + readOtherWarpsVolatile +
             "setp.eq.u32 %p1, %r2, 99; @%p1 bra AGAIN;"},
        {"BlockAtomicsOfTwoBlocks", 2, 64, "global-race", "atom.global.cta.add.u32 %r1, [%a], 1;"},
        {"BlockAtomicsOnAWordEach", 2, 64, "", "mad.wide.u32 %d1, %blk, 4, %a; atom.global.cta.add.u32 %r1, [%d1], 1;"},
        {"LastElement", 4, 256, "", "st.global.u32 [%bi], %i;"},
        {"OnePastTheEnd", 4, 256, "out-of-bounds", "st.global.u32 [%bi+4], %i;"},
        {"OneBeforeTheStart", 1, 32, "out-of-bounds", "ld.global.u32 %r1, [%ai+-4];"},
        {"SharedOverrun", 1, 1024, "out-of-bounds", "st.shared.u32 [%st+4], %t;"},
        {"NullPointer", 1, 1, "wrong-address-space", "mov.u64 %d1, 0; ld.u32 %r1, [%d1];"},
        {"Misaligned", 1, 1, "misaligned", "ld.global.v2.u32 {%r1, %r2}, [%a+4];"},
        {"LanesWithoutSync", 1, 32, "shared-race", writeOwn + readNeighbour},
        {"LanesWithSync", 1, 32, "", writeOwn + "bar.warp.sync -1;" + readNeighbour},
        {"ShuffleIsNoWarpSync", 1, 32, "shared-race",
         writeOwn + "shfl.sync.bfly.b32 %r3, %t, 1, 31, -1;" + readNeighbour},
        {"VoteIsNoWarpSync", 1, 32, "shared-race",
         writeOwn + "setp.eq.u32 %p1, %t, 0; vote.sync.ballot.b32 %r3, %p1, -1;" + readNeighbour},
        {"ShuffleNeedsWhatWasRead", 1, 32, "",
         writeOwn + "bar.warp.sync -1;" + readNeighbour +
             "shfl.sync.bfly.b32 %r3, %r2, 2, 31, -1; st.shared.u32 [%st], %r3;"},
        {"FragmentReadWithoutSync", 1, 32, "shared-race", storeFragment + readNeighbour},
        {"FragmentReadWithSync", 1, 32, "", storeFragment + "bar.warp.sync -1;" + readNeighbour},
        {"WarpSyncIsNoBarrier", 1, 64, "shared-race", writeOwn + "bar.warp.sync -1;" + readOtherWarp},
        {"WarpsWithBarrier", 1, 64, "", writeOwn + "bar.sync 0;" + readOtherWarp},
        {"WriteAfterRead", 1, 64, "shared-race", writeOwn + "bar.sync 0;" + readOtherWarp + "st.shared.u32 [%st], 7;"},
        {"CountedBarrier", 1, 64, "", writeOwn + "bar.sync 1, 64;" + readOtherWarp},
        {"HalfWarpsSyncApart", 1, 32, "",
         writeOwn + "and.b32 %r3, %t, 16; shl.b32 %r3, 0xffff, %r3; bar.warp.sync %r3;" + readNeighbour},
        {"HalfWarpsReadAcross", 1, 32, "shared-race",
         writeOwn + "and.b32 %r3, %t, 16; shl.b32 %r3, 0xffff, %r3; bar.warp.sync %r3; ld.shared.u32 %r2, [%s];"},
        {"NeighbouringBytes", 1, 64, "", "add.u32 %r1, %s, %t; st.shared.u8 [%r1], %t;"},
        {"OneValueFromAll", 4, 64, "", "st.global.u32 [%b], 1;"},
        {"ManyValuesToOneWord", 4, 1, "global-race", "st.global.u32 [%b], %blk;"},
        {"ReadOfAnotherBlock", 2, 1, "global-race", "ld.global.u32 %r1, [%ai+4]; st.global.u32 [%ai], %r1;"},
        {"AtomicsAgree", 4, 64, "", "red.global.add.u32 [%a], 1;"},
        {"ClearedWithoutBarrier", 1, 64, "global-race",
         "setp.eq.u32 %p1, %t, 0; @%p1 st.global.u32 [%a], 0; red.global.add.u32 [%a], 1;"},
        {"Ticket", 8, 32, "", ticket("membar.gl;")},
        {"TicketWithoutFence", 8, 32, "global-race", ticket("")},
        {"TicketWithBlockFence", 8, 32, "global-race", ticket("membar.cta;")},
        {"LockAmongLanesAndBlocks", 3, 64, "", lock("membar.gl;")},
        {"LockWithoutFence", 3, 64, "global-race", lock("")},
        {"WaitForALaterBlock", 2, 1, "",
         "setp.eq.u32 %p1, %blk, 1; @%p1 st.volatile.global.u32 [%a], 1; SPIN: ld.volatile.global.u32 %r1, [%a]; "
         "setp.eq.u32 %p1, %r1, 0; @%p1 bra SPIN;"},
        {"WaitForNobody", 2, 32, "timeout",
         "SPIN: ld.volatile.global.u32 %r1, [%a]; setp.eq.u32 %p1, %r1, 0; @%p1 bra SPIN;"},
        {"EndlessLoop", 2, 32, "timeout", "AGAIN: bra AGAIN;"},
        {"UndefinedMoved", 1, 32, "", "ld.global.u32 %r1, [%bi]; st.global.u32 [%ai], %r1;"},
        {"UndefinedComputedAndStored", 1, 32, "uninitialized-read",
         "ld.global.u32 %r1, [%bi]; add.u32 %r1, %r1, 1; st.global.u32 [%ai], %r1;"},
        {"UndefinedComputedAndDropped", 1, 32, "",
         "ld.global.u32 %r1, [%bi]; add.u32 %r1, %r1, 1; setp.gt.u32 %p1, %t, 40; selp.u32 %r1, %r1, 0, %p1; "
         "st.global.u32 [%ai], %r1;"},
        {"UndefinedComputedIntoShared", 1, 32, "", spoilShared},
        {"UndefinedComputedIntoSharedAndCopiedOut", 1, 32, "uninitialized-read", spoilShared + copyOut},
        {"UndefinedComputedIntoSharedAndReplaced", 1, 32, "",
         spoilShared + "ld.global.u32 %r3, [%bi]; st.shared.u32 [%st], %r3;" + copyOut},
        {"UndefinedComputedIntoLocal", 1, 32, "", spoilLocal},
        {"UndefinedComputedIntoLocalAndCopiedOut", 1, 32, "uninitialized-read",
         spoilLocal + "ld.local.u32 %r2, [own]; st.global.u32 [%ai], %r2;"},
        {"UndefinedBranch", 1, 32, "uninitialized-read",
         "ld.shared.u32 %r1, [%st]; setp.eq.u32 %p1, %r1, 0; @%p1 ret; st.global.u32 [%ai], 1;"},
        {"UndefinedBehindAFalseGuard", 1, 32, "",
         "ld.shared.u32 %r1, [%st]; setp.eq.u32 %p1, %r1, 0; setp.gt.u32 %p2, %t, 40; and.pred %p1, %p1, %p2; @%p1 "
         "ret; st.global.u32 [%ai], 1;"},
        {"UndefinedStaysSoInMemory", 1, 32, "uninitialized-read",
         "ld.global.u32 %r1, [%bi]; st.global.u32 [%ai], %r1; red.global.add.u32 [%ai], 1;"},
        {"ReturnBeforeBarrier", 1, 64, "", "setp.gt.u32 %p1, %t, 40; @%p1 ret; bar.sync 0;"},
        {"TwoBarriers", 1, 64, "barrier-divergence",
         "setp.gt.u32 %p1, %t, 31; @%p1 bra OTHER; bar.sync 0; ret; OTHER: bar.sync 0;"},
        {"MaskWithoutOwnLane", 1, 32, "warp-mask", "bar.warp.sync 0xffff;"},
        {"MaskNamesLanesAtABarrier", 1, 32, "warp-mask", "setp.lt.u32 %p1, %t, 16; @%p1 bar.warp.sync -1; bar.sync 0;"},
        {"ShuffleFromExitedLane", 1, 16, "warp-mask",
         "shfl.sync.down.b32 %r1, %t, 8, 31, -1; st.global.u32 [%bi], %r1;"},
        {"AsyncCopyAwaited", 1, 32, "",
         "cp.async.ca.shared.global [%st], [%ai], 4; cp.async.wait_all; red.shared.add.u32 [%st], 1;"},
        {"AsyncCopyNotAwaited", 1, 32, "uninitialized-read",
         "cp.async.ca.shared.global [%st], [%ai], 4; cp.async.commit_group; cp.async.wait_group 1; red.shared.add.u32 "
         "[%st], 1;"},
    };
}

class FindingsTest : public testing::TestWithParam<Case> {};

TEST_P(FindingsTest, HasExactlyTheExpectedKinds) {
    EXPECT_EQ(kindsOf(Rig(kernelWith(GetParam().body)).run(GetParam().blocks, GetParam().threads)), GetParam().kinds);
}

INSTANTIATE_TEST_SUITE_P(Engine, FindingsTest, testing::ValuesIn(cases()),
                         [](const auto& info) { return info.param.name; });

TEST(Findings, NameTheThreadAndElementOnceWithACount) {
    const LaunchResult result = Rig(kernelWith("ld.global.u32 %r1, [%ai];"), 1000).run(4, 256);
    ASSERT_EQ(result.findings.size(), 1);
    EXPECT_EQ(result.findings[0].message, "Thread 232 of block 3 read a[1000], one element past the end of a.");
    EXPECT_EQ(result.findings[0].count, 24);
    EXPECT_EQ(result.fault, Fault::none);
}

TEST(Findings, AnUndefinedResultIsTracedToTheLaneThatStoresIt) {
    const LaunchResult result =
        Rig(kernelWith("st.global.u32 [%b], 0; ld.global.u32 %r1, [%bi]; ld.global.u32 %r2, [%bi+128];"
                       "add.u32 %r3, %r1, %r2; setp.eq.u32 %p1, %t, 0; @%p1 st.global.u32 [%a], %r3;"))
            .run(1, 32);
    ASSERT_EQ(result.findings.size(), 1);
    EXPECT_TRUE(result.findings[0].message.starts_with("Thread 0 of block 0 read b[32],"))
        << result.findings[0].message;
}

constexpr const char* libraryFile = ".file 2 \"/toolkit/cub/agent.cuh\"\n";

TEST(Findings, ALibrarysKernelIsBlamedOnTheLineThatLaunchedIt) {
    std::string ptx = kernelWith("st.global.u32 [%bi+4], %i;", libraryFile);
    Rig rig(ptx.replace(ptx.find(".loc 1"), 6, ".loc 2"));
    rig.launch.site = {.hostStack = {0x1234}};
    const LaunchResult result = rig.run(4, 256);
    ASSERT_EQ(result.findings.size(), 1);
    EXPECT_EQ(result.findings[0].locations, std::vector{rig.launch.site});
}

// As thrust::unique and remove_if do: a block reads its input, says so with no fence, and the next overwrites it.
TEST(Findings, OnlyALibraryMayHandOnItsInputWithoutAFence) {
    for (const auto& [place, kinds] : {std::pair{".loc 2 70 0\n", ""}, std::pair{"", "global-race"}}) {
        Rig rig(kernelWith(concat(place,
                                  "setp.ne.u32 %p1, %blk, 0; @%p1 bra WAIT; ld.global.u32 %r1, [%a+8];"
                                  "st.relaxed.gpu.u32 [%a], %r1; ret;"
                                  "WAIT: ld.relaxed.gpu.u32 %r1, [%a]; setp.eq.u32 %p1, %r1, 0; @%p1 bra WAIT;"
                                  "st.global.u32 [%a+8], 7;"),
                           libraryFile));
        EXPECT_EQ(kindsOf(rig.run(2, 1)), kinds);
    }
}

TEST(Findings, ALibraryMayReadOneElementOfAnotherBlockButNotARow) {
    for (const auto& [read, kinds] : {std::pair{"[%a+124]", ""}, std::pair{"[%ai+-128]", "global-race"}}) {
        Rig rig(kernelWith(concat(".loc 2 70 0\n setp.ne.u32 %p1, %blk, 0; @%p1 ld.global.u32 %r1, ", read,
                                  "; st.global.u32 [%ai], %i;"),
                           libraryFile));
        EXPECT_EQ(kindsOf(rig.run(2, 32)), kinds);
    }
}

TEST(Findings, EndlessRecursionOverflowsTheStack) {
    const LaunchResult result = Rig(kernelWith("call deeper;", ".func deeper() { call deeper; ret; }")).run(1, 32);
    EXPECT_EQ(kindsOf(result), "out-of-bounds");
    EXPECT_EQ(result.fault, Fault::illegalAddress);
}

}  // namespace
}  // namespace cudalab
