#include <gtest/gtest.h>

#include <bit>

#include "tests/device/session.hpp"

namespace cudalab::device {
namespace {

using namespace protocol;
using Kinds = std::vector<FindingKind>;

struct Device : testing::Test, Session {
    uint64_t buffer = value(Allocate{4096});
    uint64_t managed = value(Allocate{4 * pageBytes(), Memory::managed});
    uint64_t first = value(CreateStream{});
    uint64_t second = value(CreateStream{});
    uint64_t event = value(CreateEvent{});

    Resume touch(uint64_t address) { return static_cast<Resume>(value(HostAccess{.address = address, .canStep = 1})); }
};

TEST_F(Device, StreamsRaceOnlyOnTheSameBytes) {
    store(buffer, first);
    store(buffer + 128, second);
    EXPECT_EQ(findings(), Kinds{});
    store(buffer, first);
    store(buffer + 124, second);
    EXPECT_EQ(findings(), Kinds{FindingKind::globalRace});
}

TEST_F(Device, ACopyOrMemsetOfNoBytesIsTracedAsDoingNothing) {
    runtime.report(false, false);
    for (const uint64_t bytes : {0, 4}) {
        ask(Copy{.to = {buffer, bytes}, .from = {buffer + 4, bytes}, .box = {bytes}, .direction = cudaMemcpyDefault});
        ask(Fill{.to = {buffer, bytes}, .box = {bytes}, .valueBytes = 1});
    }
    std::vector<std::string_view> actions;
    std::ranges::transform(runtime.report(false, false).calls.calls, std::back_inserter(actions), &CallRecord::action);
    EXPECT_EQ(actions, (std::vector<std::string_view>{"other", "other", "copy", "memset"}));
}

TEST_F(Device, AnEventOrdersOnlyWhatCameBeforeIt) {
    store(buffer, first);
    ask(RecordEvent{first, event});
    store(buffer + 128, first);
    ask(WaitForEvent{second, event});
    store(buffer, second);
    EXPECT_EQ(findings(), Kinds{});
    ask(RecordEvent{first, event});
    store(buffer, first);
    ask(WaitForEvent{second, event});
    store(buffer, second);
    EXPECT_EQ(findings(), Kinds{FindingKind::globalRace});
}

TEST_F(Device, TheDefaultStreamOrdersOnlyBlockingStreams) {
    for (const uint64_t stream : {first, defaultStream, second}) store(buffer, stream);
    EXPECT_EQ(findings(), Kinds{});
    store(buffer);
    store(buffer, value(CreateStream{cudaStreamNonBlocking}));
    EXPECT_EQ(findings(), Kinds{FindingKind::globalRace});
}

TEST_F(Device, ALaunchGuardsManagedMemoryUntilItIsWaitedFor) {
    const uint64_t end = managed + 4 * pageBytes();
    EXPECT_EQ(store(managed, first).protections, (std::vector<Protection>{{managed, end, PageAccess::none}}));
    EXPECT_TRUE(ask(Synchronize{second, Scope::stream}).protections.empty());
    EXPECT_EQ(ask(Synchronize{first, Scope::stream}).protections,
              (std::vector<Protection>{{managed, end, PageAccess::all}}));
}

TEST_F(Device, TheHostMayTouchOtherBytesThanTheKernel) {
    store(managed);
    EXPECT_EQ(touch(managed + pageBytes()), Resume::proceed);
    EXPECT_EQ(touch(managed + 128), Resume::oneInstruction);
    EXPECT_EQ(ask(StepDone{}).protections,
              (std::vector<Protection>{{managed, managed + pageBytes(), PageAccess::none}}));
    EXPECT_EQ(findings(), Kinds{});
    store(managed);
    EXPECT_EQ(touch(managed + 127), Resume::proceed);
    EXPECT_EQ(findings(), Kinds{FindingKind::missingSync});
}

TEST_F(Device, AQueryDoesNotDependOnTheWorkersPace) {
    store(buffer, first);
    ask(MemoryInfo{});  // by which the kernel has really ended
    EXPECT_EQ(error(Synchronize{first, Scope::stream, 1}), cudaErrorNotReady);
    EXPECT_EQ(error(Synchronize{first, Scope::stream, 1}), cudaSuccess);
}

TEST_F(Device, AHostFunctionHoldsItsStreamUp) {
    ask(QueueHostFunction{first});
    store(buffer, first);
    EXPECT_EQ(ask(Synchronize{first, Scope::stream}).header.askAgain, 1);
    ask(HostFunctionDone{});
    EXPECT_EQ(ask(Synchronize{first, Scope::stream}).header.askAgain, 0);
}

TEST_F(Device, CopiesInOppositeDirectionsOverlapInTime) {
    constexpr uint64_t size = 4 << 20;
    const uint64_t onDevice = value(Allocate{2 * size});
    const uint64_t onHost = value(Allocate{2 * size, Memory::pinned});
    const uint64_t stop = value(CreateEvent{});
    const auto millisecondsWith = [&](uint64_t downloadStream) {
        ask(RecordEvent{defaultStream, event});
        ask(Copy{first, {onDevice, size}, {onHost, size}, {size}, cudaMemcpyDefault, 1});
        ask(Copy{downloadStream, {onHost + size, size}, {onDevice + size, size}, {size}, cudaMemcpyDefault, 1});
        ask(RecordEvent{defaultStream, stop});
        ask(Synchronize{stop, Scope::event});
        return std::bit_cast<float>(static_cast<uint32_t>(value(ElapsedTime{event, stop})));
    };
    EXPECT_NEAR(millisecondsWith(first) / millisecondsWith(second), 2, 0.1);
}

TEST_F(Device, LongQueuesStayBoundedAndOrdered) {
    for (int launch = 0; launch < 5000; ++launch) ASSERT_EQ(store(buffer, first, 1).header.error, cudaSuccess);
    const Report report = runtime.report(false, false);
    EXPECT_EQ(report.work.launchCount, 5000);
    EXPECT_LE(report.unwaitedLaunches, 2048);
}

TEST(PageGuards, TheStricterGuardHoldsWhereTheyOverlap) {
    PageGuards guards;
    guards.add({10, 40, PageAccess::readOnly});
    guards.add({20, 30, PageAccess::none});
    using Changes = std::vector<Protection>;
    EXPECT_EQ(guards.takeChanges(),
              (Changes{{10, 20, PageAccess::readOnly}, {20, 30, PageAccess::none}, {30, 40, PageAccess::readOnly}}));
    EXPECT_EQ(guards.takeChanges(), Changes{});
    guards.clear();
    guards.add({10, 20, PageAccess::readOnly});
    EXPECT_EQ(guards.takeChanges(), (Changes{{20, 40, PageAccess::all}}));
}

}  // namespace
}  // namespace cudalab::device
