// Does the same arithmetic on the GPU and on the CPU, and shows what moving managed memory costs.
//
// usage: unified_memory N T, for N elements and T threads a block
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/timers.cuh>
#include <vector>

// One round for element i is three repeats of:  y[i] += x[i];  y[i] *= 2;  y[i] += i;  y[i] += 3;

// Puts every element below n through `rounds` rounds. It must be right for any 1-D launch with at least n threads.
__global__ void mix(const unsigned* x, unsigned* y, int n, int rounds) {
    // TODO(kernel): find this thread's element, and put it through the rounds if there is one.
}

// Does the same work as mix, every round of it, on the host.
void mixOnCpu(const unsigned* x, unsigned* y, int n, int rounds) {
    // TODO(cpu): loop over the elements, and put each through the rounds.
}

// Runs mix on managed arrays, in blocks of threadsPerBlock threads. When it returns, the host may read y.
void mixOnGpu(const unsigned* x, unsigned* y, int n, int rounds, int threadsPerBlock) {
    // TODO(launch): launch enough blocks for all n elements, check the launch, and wait for it.
}

// This function is given. It is cudaMemPrefetchAsync, whose parameters changed in CUDA 13.
cudaError_t prefetchAsync(const void* data, size_t bytes, int device) {
#if CUDART_VERSION >= 13000
    return cudaMemPrefetchAsync(data, bytes, cudaMemLocation{cudaMemLocationTypeDevice, device}, 0);
#else
    return cudaMemPrefetchAsync(data, bytes, device);
#endif
}

// Starts moving two managed arrays of n elements to the current device, and returns true. If that device cannot
// prefetch, it does not try, and returns false.
bool prefetch(const unsigned* x, const unsigned* y, int n) {
    // TODO(prefetch): ask whether the device has concurrent managed access and, if so, prefetch both arrays.
    return false;
}

// This function is given. It returns the number that the text spells, or 0 unless that is whole and from 1 to INT_MAX.
int positiveNumber(const char* text) {
    char* rest = nullptr;
    const long long number = std::strtoll(text, &rest, 10);
    return *rest == '\0' && number >= 1 && number <= INT_MAX ? static_cast<int>(number) : 0;
}

// Reads N and T from main's arguments. Returns false unless there are just those two, and a launch can use them.
bool parseArguments(int argc, char** argv, int& n, int& threadsPerBlock) {
    // TODO(arguments): count the arguments before you read them, and check each number's range.
    return false;
}

// The rest of the program is given.

struct Trial {
    float allocationMs, prefetchMs, gpuMs;
    bool prefetched;
    std::vector<unsigned> y;
};

// Each trial has new arrays, which the host fills, so that their pages start on the host.
Trial tryGpu(const std::vector<unsigned>& x, const std::vector<unsigned>& y, int rounds, int threads,
             bool prefetching) {
    const int n = static_cast<int>(x.size());
    Trial trial;
    const cudalab::HostTimer hostTimer;
    cudalab::ManagedBuffer<unsigned> managedX(n), managedY(n);
    trial.allocationMs = hostTimer.stop();
    std::copy(x.begin(), x.end(), managedX.begin());
    std::copy(y.begin(), y.end(), managedY.begin());

    cudalab::EventTimer timer;
    timer.start();
    trial.prefetched = prefetching && prefetch(managedX.data(), managedY.data(), n);
    trial.prefetchMs = timer.stop();
    timer.start();
    mixOnGpu(managedX.data(), managedY.data(), n, rounds, threads);
    trial.gpuMs = timer.stop();
    trial.y.assign(managedY.begin(), managedY.end());
    return trial;
}

int compare(int n, int threads) {
    const int rounds = 200;
    std::vector<unsigned> x(n), y(n);
    for (unsigned& value : x) value = static_cast<unsigned>(mrand48());
    for (unsigned& value : y) value = static_cast<unsigned>(mrand48());

    // Many rounds leave no trace of the first y, so compare a single round too. It also loads the kernel's code.
    std::vector<unsigned> expected = y;
    mixOnCpu(x.data(), expected.data(), n, 1);
    bool valid = expected != y && tryGpu(x, y, 1, threads, false).y == expected;

    expected = y;
    const cudalab::HostTimer cpuTimer;
    mixOnCpu(x.data(), expected.data(), n, rounds);
    const float cpuMs = cpuTimer.stop();
    const Trial onDemand = tryGpu(x, y, rounds, threads, false);
    const Trial ahead = tryGpu(x, y, rounds, threads, true);
    valid = valid && onDemand.y == expected && ahead.y == expected;

    std::printf("%d elements, %d rounds, %d threads a block\n", n, rounds, threads);
    std::printf("Allocation:        %10.3f ms\n", onDemand.allocationMs);
    std::printf("CPU:               %10.3f ms\n", cpuMs);
    std::printf("GPU, on demand:    %10.3f ms   CPU / GPU = %.1f\n", onDemand.gpuMs, cpuMs / onDemand.gpuMs);
    if (ahead.prefetched) {
        std::printf("Prefetch:          %10.3f ms\n", ahead.prefetchMs);
        std::printf("GPU, prefetched:   %10.3f ms   CPU / GPU = %.1f, or %.1f with the prefetch\n", ahead.gpuMs,
                    cpuMs / ahead.gpuMs, cpuMs / (ahead.prefetchMs + ahead.gpuMs));
    } else {
        std::printf("Prefetch:          not available on this device\n");
    }
    std::printf("Results are %s\n", valid ? "VALID" : "INVALID");
    return valid ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char** argv) {
    int n = 0;
    int threadsPerBlock = 0;
    if (!parseArguments(argc, argv, n, threadsPerBlock)) {
        std::fprintf(stderr,
                     "usage: unified_memory N T, for N elements (1 or more) and T threads a block (1 to 1024)\n");
        return 2;
    }
    try {
        return compare(n, threadsPerBlock);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return EXIT_FAILURE;
    }
}
