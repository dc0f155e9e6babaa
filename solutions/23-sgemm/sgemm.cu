// Multiplies two matrices with a patch of the result in each thread's registers, and reports the kernel's occupancy.
//
// usage: sgemm [m n k]
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <vector>

constexpr int blockSide = 16;                    // a block has blockSide × blockSide threads
constexpr int patchSize = 8;                     // a thread computes patchSize × patchSize elements of c
constexpr int tileSize = blockSide * patchSize;  // and so a block computes tileSize × tileSize
constexpr int blockThreads = blockSide * blockSide;

// Sets c, which is m × n, to the product of a, which is m × k, and b, which is k × n.
// It is launched with a block for each tile of c: blockIdx.x counts tiles across, and y down.
// The launch bounds ask the compiler to use few enough registers for two blocks to share a multiprocessor.
__global__ void __launch_bounds__(blockThreads, 2)
    sgemmPatches(const float* a, const float* b, float* c, int m, int n, int k) {
    // BEGIN patches: in each round, stage a slice of a and of b, and add outer products to this thread's patch.
    constexpr int depth = 8;  // the terms in a round
    // a's slice is transposed, so that a patch's rows lie side by side. Its padding spreads the stores over the banks.
    __shared__ __align__(16) float sliceA[depth][tileSize + 4];
    __shared__ __align__(16) float sliceB[depth][tileSize];
    const int thread = threadIdx.y * blockSide + threadIdx.x;
    const int top = blockIdx.y * tileSize, left = blockIdx.x * tileSize;

    // A patch's rows, and its columns, are two runs of four, half a tile apart. The compiler reads a run with one
    // instruction, and neighbouring threads read neighbouring runs, so no two meet in a bank.
    const auto place = [](int owner, int i) { return i / 4 * (tileSize / 2) + owner * 4 + i % 4; };

    float sums[patchSize][patchSize] = {};
    for (int start = 0; start < k; start += depth) {
#pragma unroll
        for (int first = 0; first < depth * tileSize; first += blockThreads) {
            const int row = (first + thread) / depth, termA = thread % depth;
            const int termB = (first + thread) / tileSize, column = thread % tileSize;
            sliceA[termA][row] = top + row < m && start + termA < k ? a[(top + row) * k + start + termA] : 0;
            sliceB[termB][column] = start + termB < k && left + column < n ? b[(start + termB) * n + left + column] : 0;
        }
        __syncthreads();  // the slices are full

        // Unrolled, every index into these arrays is a constant, which lets them live in registers.
#pragma unroll
        for (int term = 0; term < depth; ++term) {
            float down[patchSize], across[patchSize];
            for (int i = 0; i < patchSize; ++i) down[i] = sliceA[term][place(threadIdx.y, i)];
            for (int j = 0; j < patchSize; ++j) across[j] = sliceB[term][place(threadIdx.x, j)];
            for (int i = 0; i < patchSize; ++i) {
                for (int j = 0; j < patchSize; ++j) sums[i][j] += down[i] * across[j];
            }
        }
        __syncthreads();  // all have finished with them
    }

#pragma unroll
    for (int i = 0; i < patchSize; ++i) {
        for (int j = 0; j < patchSize; ++j) {
            const int row = top + place(threadIdx.y, i), column = left + place(threadIdx.x, j);
            if (row < m && column < n) c[row * n + column] = sums[i][j];
        }
    }
    // END patches
}

// Has the device set c to the product of a and b. All three are device pointers.
void launchSgemm(const float* a, const float* b, float* c, int m, int n, int k) {
    // BEGIN launch: launch a block for each tile of c.
    const dim3 grid((n + tileSize - 1) / tileSize, (m + tileSize - 1) / tileSize);
    sgemmPatches<<<grid, dim3(blockSide, blockSide)>>>(a, b, c, m, n, k);
    CUDA_CHECK_LAUNCH();
    // END launch
}

// Returns how many blocks fit at once on a multiprocessor of an A100, by the rules in the README. Each has `threads`
// threads, with `registers` registers each, and `sharedBytes` of shared memory.
int residentBlocks(int threads, int registers, int sharedBytes) {
    // BEGIN occupancy: find the limit that each resource sets, and return the lowest.
    const auto units = [](int amount, int unit) { return (amount + unit - 1) / unit; };
    const int warps = units(threads, 32);
    const int warpsInQuarter = 16384 / (units(32 * registers, 256) * 256);
    const int byWarps = min(64, 4 * warpsInQuarter) / warps;
    const int byShared = 164 * 1024 / (units(sharedBytes + 1024, 128) * 128);
    return min(32, min(byWarps, byShared));
    // END occupancy, stub: return -1;
}

// The rest of the program is given.

int main(int argc, char** argv) try {
    const std::vector<int> sizes = cudalab::sizesFrom(argc, argv, {300, 400, 208}, 16384, "sgemm [m n k]");
    const int m = sizes[0], n = sizes[1], k = sizes[2];

    cudaFuncAttributes kernel{};
    int here = 0;
    CUDA_CHECK(cudaFuncGetAttributes(&kernel, sgemmPatches));
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&here, sgemmPatches, blockThreads, 0));
    const int shared = static_cast<int>(kernel.sharedSizeBytes);
    std::printf("sgemmPatches has %d registers a thread and %d bytes of shared memory\n", kernel.numRegs, shared);
    std::printf("Blocks on a multiprocessor: %d on this device, and by your count %d on an A100\n", here,
                residentBlocks(blockThreads, max(kernel.numRegs, 1), shared));

    const std::vector<float> hostA = cudalab::smallWholeNumbers(m * k), hostB = cudalab::smallWholeNumbers(k * n);
    const cudalab::DeviceBuffer<float> a(hostA), b(hostB);
    cudalab::Contest contest(cudalab::hostProduct(hostA, hostB, m, n, k), 2.0 * m * n * k, "GFLOP/s");
    contest.run("launchSgemm", [&] { launchSgemm(a.data(), b.data(), contest.result(), m, n, k); });
    return contest.exitStatus();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
