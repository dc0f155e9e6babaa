// Five kernels that work on a series of daily readings. Each comment says what its kernel is meant to do.
//
// usage: debugging [days]
#include <climits>
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <vector>

constexpr int blockSize = 256;  // threads in each block of every kernel here

// Sets changes[i] = x[i] - x[i - 1]. The first day has no day before it, so changes[0] = 0.
// It is launched with a thread for each day, or more.
__global__ void dailyChanges(const int* x, int* changes, int n) {
    // BEGIN changes: mend this kernel.
    const int i = blockIdx.x * blockSize + threadIdx.x;
    if (i < n) changes[i] = i == 0 ? 0 : x[i] - x[i - 1];
    // END changes, stub:
    // | const int i = blockIdx.x * blockSize + threadIdx.x;
    // | if (i < n) changes[i] = x[i] - x[i - 1];
}

// Sets totals[week] to the sum of that week's 7 readings. The last week may have fewer.
// It is launched with a thread for each week, or more.
__global__ void weeklyTotals(const int* x, int* totals, int n) {
    // BEGIN totals: mend this kernel.
    const int week = blockIdx.x * blockSize + threadIdx.x;
    const int first = 7 * week;
    if (first >= n) return;
    int total = 0;  // new device memory holds whatever was there before
    for (int day = first; day < min(first + 7, n); ++day) total += x[day];
    totals[week] = total;
    // END totals, stub:
    // | const int week = blockIdx.x * blockSize + threadIdx.x;
    // | const int first = 7 * week;
    // | if (first >= n) return;
    // | for (int day = first; day < min(first + 7, n); ++day) totals[week] += x[day];
}

// Adds to *count the number of readings that are above the limit. The caller has set *count to 0.
// It is launched with a thread for each day, or more.
__global__ void countAbove(const int* x, int* count, int n, int limit) {
    // BEGIN count: mend this kernel.
    const int i = blockIdx.x * blockSize + threadIdx.x;
    if (i < n && x[i] > limit) atomicAdd(count, 1);  // no other thread can come between its read and its write
    // END count, stub:
    // | const int i = blockIdx.x * blockSize + threadIdx.x;
    // | if (i < n && x[i] > limit) *count += 1;
}

// Copies x to out, with each page of blockSize readings in reverse order. The last page may be shorter.
// It is launched with a block for each page.
__global__ void reversePages(const int* x, int* out, int n) {
    // BEGIN reverse: mend this kernel.
    __shared__ int page[blockSize];
    const int start = blockIdx.x * blockSize;
    const int length = min(blockSize, n - start);
    const int t = threadIdx.x;
    if (t < length) page[t] = x[start + t];
    __syncthreads();  // each thread goes on to read what another wrote
    if (t < length) out[start + t] = page[length - 1 - t];
    // END reverse, stub:
    // | __shared__ int page[blockSize];
    // | const int start = blockIdx.x * blockSize;
    // | const int length = min(blockSize, n - start);
    // | const int t = threadIdx.x;
    // | if (t < length) page[t] = x[start + t];
    // | if (t < length) out[start + t] = page[length - 1 - t];
}

// Sets gaps[i] to the highest reading of all, less x[i]. It is launched as one block.
// Each thread finds the peak of its share. Then, in rounds, the lower half of the peaks take in the upper half.
__global__ void belowPeak(const int* x, int* gaps, int n) {
    // BEGIN peak: mend this kernel.
    __shared__ int peaks[blockSize];
    const int t = threadIdx.x;
    peaks[t] = INT_MIN;
    for (int i = t; i < n; i += blockSize) peaks[t] = max(peaks[t], x[i]);
    for (int half = blockSize / 2; half > 0; half /= 2) {
        __syncthreads();  // all must reach it, even those with nothing to do in this round
        if (t < half) peaks[t] = max(peaks[t], peaks[t + half]);
    }
    __syncthreads();  // all read the result of the last round
    for (int i = t; i < n; i += blockSize) gaps[i] = peaks[0] - x[i];
    // END peak, stub:
    // | __shared__ int peaks[blockSize];
    // | const int t = threadIdx.x;
    // | peaks[t] = INT_MIN;
    // | for (int i = t; i < n; i += blockSize) peaks[t] = max(peaks[t], x[i]);
    // | for (int half = blockSize / 2; half > 0; half /= 2) {
    // |     if (t < half) {
    // |         __syncthreads();
    // |         peaks[t] = max(peaks[t], peaks[t + half]);
    // |     }
    // | }
    // | __syncthreads();
    // | for (int i = t; i < n; i += blockSize) gaps[i] = peaks[0] - x[i];
}

// The rest of the program is given, and has no faults.

void show(const char* name, const cudalab::DeviceBuffer<int>& result) {
    CUDA_CHECK_LAUNCH();
    const std::vector<int> values = result.toVector();
    std::printf("%-13s", name);
    for (size_t i = 0; i < values.size() && i < 10; ++i) std::printf(" %4d", values[i]);
    std::printf(values.size() > 10 ? " ...\n" : "\n");
}

int main(int argc, char** argv) try {
    const int n = cudalab::sizesFrom(argc, argv, {1000}, 10'000'000, "debugging [days]")[0];
    std::vector<int> readings(n);
    for (int& reading : readings) reading = static_cast<int>(lrand48() % 40);

    const cudalab::DeviceBuffer<int> x(readings);
    cudalab::DeviceBuffer<int> changes(n), totals((n + 6) / 7), count(std::vector<int>{0}), reversed(n), gaps(n);
    const int blocks = (n + blockSize - 1) / blockSize;
    show("readings", x);
    weeklyTotals<<<blocks, blockSize>>>(x.data(), totals.data(), n);
    show("weeklyTotals", totals);
    countAbove<<<blocks, blockSize>>>(x.data(), count.data(), n, 30);
    show("countAbove 30", count);
    reversePages<<<blocks, blockSize>>>(x.data(), reversed.data(), n);
    show("reversePages", reversed);
    dailyChanges<<<blocks, blockSize>>>(x.data(), changes.data(), n);
    show("dailyChanges", changes);
    belowPeak<<<1, blockSize>>>(x.data(), gaps.data(), n);
    show("belowPeak", gaps);
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
