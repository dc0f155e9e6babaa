// sgemm.cu with its loads hidden behind its arithmetic. Only sgemmPipelined and its launch are new.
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
}

namespace tuned {

constexpr int tileRows = 128, tileColumns = 128, tileDepth = 8;  // of a block
constexpr int patchRows = 16, patchColumns = 8;                  // of a thread
constexpr int lanesDown = 4, lanesAcross = 32 / lanesDown;       // how a warp's patches lie
constexpr int warpsAcross = tileColumns / (lanesAcross * patchColumns);
constexpr int threads = tileRows * tileColumns / (patchRows * patchColumns);
constexpr int quadsOfA = tileRows * tileDepth / 4 / threads;  // the float4s that a thread fetches in a round
constexpr int quadsOfB = tileColumns * tileDepth / 4 / threads;

__device__ float4& quadAt(float* first) { return *reinterpret_cast<float4*>(first); }

// Needs k to be a multiple of tileDepth, and n of 4.
__global__ void __launch_bounds__(threads, 2) sgemmPipelined(const float* __restrict__ a, const float* __restrict__ b,
                                                             float* __restrict__ c, int m, int n, int k) {
    // There are two of each tile: one is filled while the other is read, so a round needs only one barrier.
    __shared__ __align__(16) float tileA[2][tileDepth][tileRows + 4];
    __shared__ __align__(16) float tileB[2][tileDepth][tileColumns];
    const int top = blockIdx.y * tileRows, left = blockIdx.x * tileColumns;

    // Rows and columns past an edge are clamped, which needs no branch. Their sums are never stored.
    const int rowOfA = threadIdx.x / (tileDepth / 4), termOfA = threadIdx.x % (tileDepth / 4) * 4;
    const int termOfB = threadIdx.x / (tileColumns / 4), columnOfB = threadIdx.x % (tileColumns / 4) * 4;
    constexpr int stepOfA = tileRows / quadsOfA, stepOfB = tileDepth / quadsOfB;
    const float *fromA[quadsOfA], *fromB = b + termOfB * n + min(left + columnOfB, n - 4);
    for (int i = 0; i < quadsOfA; ++i) fromA[i] = a + min(top + rowOfA + i * stepOfA, m - 1) * k + termOfA;

    float4 nextA[quadsOfA], nextB[quadsOfB];
    const auto fetch = [&] {
        for (int i = 0; i < quadsOfA; ++i) {
            nextA[i] = *reinterpret_cast<const float4*>(fromA[i]);
            fromA[i] += tileDepth;
        }
        for (int i = 0; i < quadsOfB; ++i) nextB[i] = *reinterpret_cast<const float4*>(fromB + i * stepOfB * n);
        fromB += tileDepth * n;
    };
    const auto fill = [&](int side) {
        for (int i = 0; i < quadsOfA; ++i) {
            const float terms[] = {nextA[i].x, nextA[i].y, nextA[i].z, nextA[i].w};
            for (int j = 0; j < 4; ++j) tileA[side][termOfA + j][rowOfA + i * stepOfA] = terms[j];
        }
        for (int i = 0; i < quadsOfB; ++i) quadAt(&tileB[side][termOfB + i * stepOfB][columnOfB]) = nextB[i];
    };

    // A patch is made of 4 × 4 squares, spaced so that the lanes of a warp read neighbouring float4s.
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    // Lanes go in pairs, one above the other, which lets shared memory serve their reads together.
    const int y = warp / warpsAcross * lanesDown * patchRows + (lane / 2 / lanesAcross * 2 + lane % 2) * 4;
    const int x = warp % warpsAcross * lanesAcross * patchColumns + lane / 2 % lanesAcross * 4;
    __align__(16) float down[2][patchRows], across[2][patchColumns];
    const auto read = [&](int side, int term) {
        for (int i = 0; i < patchRows; i += 4)
            quadAt(&down[term % 2][i]) = quadAt(&tileA[side][term][y + i * lanesDown]);
        for (int j = 0; j < patchColumns; j += 4) {
            quadAt(&across[term % 2][j]) = quadAt(&tileB[side][term][x + j * lanesAcross]);
        }
    };

    float sums[patchRows][patchColumns] = {};
    fetch();
    fill(0);
    __syncthreads();
    read(0, 0);
    int side = 0;
    for (int remaining = k - tileDepth; remaining >= 0; remaining -= tileDepth) {
        if (remaining > 0) fetch();  // the next round's, which arrive while this one computes
#pragma unroll
        for (int term = 0; term < tileDepth; ++term) {
            if (term == tileDepth - 1) {
                side ^= 1;
                fill(side);
                __syncthreads();
            }
            read(side, (term + 1) % tileDepth);  // a term early, so that it arrives during these multiplications
#pragma unroll
            for (int i = 0; i < patchRows; ++i) {
#pragma unroll
                for (int step = 0; step < patchColumns; ++step) {
                    const int j = i % 2 ? patchColumns - 1 - step : step;  // a zigzag always reuses one operand
                    sums[i][j] += down[term % 2][i] * across[term % 2][j];
                }
            }
        }
    }

#pragma unroll
    for (int i = 0; i < patchRows; ++i) {
#pragma unroll
        for (int j = 0; j < patchColumns; j += 4) {
            const int row = top + y + i / 4 * 4 * lanesDown + i % 4, column = left + x + j * lanesAcross;
            // A float4 store would tie four sums to neighbouring registers, whose banks then clash in the main loop.
            for (int part = 0; part < 4; ++part) {
                if (row < m && column < n) c[row * n + column + part] = sums[i][j + part];
            }
        }
    }
}

}  // namespace tuned

// Has the device set c to the product of a and b. All three are device pointers.
void launchSgemm(const float* a, const float* b, float* c, int m, int n, int k) {
    if (k % tuned::tileDepth == 0 && n % 4 == 0) {
        const dim3 grid((n - 1) / tuned::tileColumns + 1, (m - 1) / tuned::tileRows + 1);
        tuned::sgemmPipelined<<<grid, tuned::threads>>>(a, b, c, m, n, k);
    } else {
        const dim3 grid((n + tileSize - 1) / tileSize, (m + tileSize - 1) / tileSize);
        sgemmPatches<<<grid, dim3(blockSide, blockSide)>>>(a, b, c, m, n, k);
    }
    CUDA_CHECK_LAUNCH();
}

// Returns how many blocks fit at once on a multiprocessor of an A100, by the rules in the README. Each has `threads`
// threads, with `registers` registers each, and `sharedBytes` of shared memory.
int residentBlocks(int threads, int registers, int sharedBytes) {
    const auto units = [](int amount, int unit) { return (amount + unit - 1) / unit; };
    const int warps = units(threads, 32);
    const int warpsInQuarter = 16384 / (units(32 * registers, 256) * 256);
    const int byWarps = min(64, 4 * warpsInQuarter) / warps;
    const int byShared = 164 * 1024 / (units(sharedBytes + 1024, 128) * 128);
    return min(32, min(byWarps, byShared));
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
