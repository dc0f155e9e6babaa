#include <gtest/gtest.h>

#include <numeric>
#include <thread>

#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>

using namespace cudalab;

__global__ void twice(int* values, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] *= 2;
}

cudaMemoryType typeOf(const void* pointer) {
    cudaPointerAttributes attributes{};
    CUDA_CHECK(cudaPointerGetAttributes(&attributes, pointer));
    return attributes.type;
}

TEST(Check, NamesTheFileLineExpressionAndError) {
    const int line = __LINE__ + 2;
    try {
        CUDA_CHECK(cudaSetDevice(1000));
        FAIL() << "nothing was thrown";
    } catch (const CudaError& error) {
        EXPECT_EQ(error.code(), cudaErrorInvalidDevice);
        const std::string start = __FILE__ ":" + std::to_string(line) + ": cudaSetDevice(1000) failed with ";
        EXPECT_EQ(std::string(error.what()).rfind(start + "cudaErrorInvalidDevice", 0), 0U) << error.what();
    }
    EXPECT_NO_THROW(CUDA_CHECK_LAUNCH()) << "the error was reported twice";
}

TEST(Check, EvaluatesItsArgumentOnce) {
    int calls = 0;
    CUDA_CHECK([&] { return ++calls, cudaSuccess; }());
    EXPECT_EQ(calls, 1);
}

TEST(Check, CatchesALaunchThatCannotStart) {
    twice<<<1, 2048>>>(nullptr, 0);
    EXPECT_THROW(CUDA_CHECK_LAUNCH(), CudaError);
    twice<<<1, 32>>>(nullptr, 0);
    EXPECT_NO_THROW(CUDA_CHECK_LAUNCH());
    CUDA_CHECK(cudaDeviceSynchronize());
}

TEST(Check, WarnPrintsAndGoesOn) {
    testing::internal::CaptureStderr();
    CUDA_WARN(cudaSuccess);
    CUDA_WARN(cudaErrorInvalidValue);
    const std::string printed = testing::internal::GetCapturedStderr();
    EXPECT_NE(printed.find("failed with cudaErrorInvalidValue"), std::string::npos);
    EXPECT_EQ(printed.find("cudaSuccess"), std::string::npos);
}

TEST(Timers, EventTimerMeasuresTheWorkBetweenStartAndStop) {
    const auto timeOf = [](int n) {
        DeviceBuffer<int> values(std::vector<int>(n, 1));
        twice<<<1, 32>>>(values.data(), n);  // loads the kernel
        EventTimer timer;
        timer.start();
        twice<<<n / 8, 8>>>(values.data(), n);
        return timer.stop();
    };
    const float brief = timeOf(8);
    EXPECT_GT(brief, 0);
    EXPECT_GT(timeOf(1 << 22), 2 * brief);
}

TEST(Timers, HostTimerCountsMilliseconds) {
    const HostTimer timer;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    EXPECT_GE(timer.stop(), 20);
    EXPECT_LT(timer.stop(), 20'000);
}

TEST(Buffers, EachKindLivesWhereItSays) {
    EXPECT_EQ(typeOf(DeviceBuffer<int>(4).data()), cudaMemoryTypeDevice);
    EXPECT_EQ(typeOf(PinnedBuffer<int>(4).data()), cudaMemoryTypeHost);
    EXPECT_EQ(typeOf(ManagedBuffer<int>(4).data()), cudaMemoryTypeManaged);
}

TEST(Buffers, DeviceBufferCopiesBothWays) {
    DeviceBuffer<int> values(std::vector<int>{1, 2, 3});
    EXPECT_EQ(values.bytes(), 3 * sizeof(int));
    twice<<<1, 32>>>(values.data(), 3);
    EXPECT_EQ(values.toVector(), (std::vector<int>{2, 4, 6}));
}

TEST(Buffers, HostAndDeviceShareAManagedBuffer) {
    ManagedBuffer<int> values(100);
    std::iota(values.begin(), values.end(), 0);
    twice<<<1, 128>>>(values.data(), 100);
    CUDA_CHECK(cudaDeviceSynchronize());
    EXPECT_EQ(values[99], 198);
}

TEST(Buffers, MovingHandsOverTheOneAllocation) {
    static_assert(!std::is_copy_constructible_v<DeviceBuffer<int>> && !std::is_copy_assignable_v<DeviceBuffer<int>>);
    PinnedBuffer<int> first(8);
    const int* address = first.data();
    PinnedBuffer<int> second(2);
    second = std::move(first);
    EXPECT_EQ(second.data(), address);
    EXPECT_EQ(second.size(), 8U);
    second = {};
    EXPECT_EQ(typeOf(address), cudaMemoryTypeUnregistered);
}

TEST(Buffers, AnEmptyBufferAllocatesNothing) {
    const DeviceBuffer<int> empty(0);
    EXPECT_EQ(empty.data(), nullptr);
    EXPECT_TRUE(empty.toVector().empty());
}

TEST(Buffers, ImpossibleSizesThrow) {
    EXPECT_THROW(DeviceBuffer<int>{SIZE_MAX / 2}, std::length_error);
    EXPECT_THROW(DeviceBuffer<char>{std::size_t{1} << 50}, CudaError);
    const int values[3] = {};
    EXPECT_THROW(DeviceBuffer<int>(2).copyFrom(values, 3), std::out_of_range);
}
