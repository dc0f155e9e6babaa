// matmul.cu with one more level of reuse. Only matmulPatches and its launch differ. The sgemm lab goes further.
//
// usage: matmul [m n k]
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <vector>

constexpr int tileSize = 32;  // a block of matmulTiled has tileSize × tileSize threads, one for each element of a tile

// Sets c, which is m × n, to the product of a, which is m × k, and b, which is k × n.
// It is launched with a thread for each element of c, or more: x counts its columns, and y its rows.
__global__ void matmulNaive(const float* a, const float* b, float* c, int m, int n, int k) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n) return;

    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
}

// Does the same. It is launched with a block for each tile of c: blockIdx.x counts tiles across, and y down.
__global__ void matmulTiled(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float tileA[tileSize][tileSize];
    __shared__ float tileB[tileSize][tileSize];
    const int x = threadIdx.x, y = threadIdx.y;
    const int column = blockIdx.x * tileSize + x;
    const int row = blockIdx.y * tileSize + y;

    float sum = 0;
    for (int start = 0; start < k; start += tileSize) {
        // A thread with no element of c still loads for the others. Zeros past the edge add nothing to the sums.
        tileA[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        tileB[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads();  // the tiles are full

        for (int i = 0; i < tileSize; ++i) sum += tileA[y][i] * tileB[i][x];
        __syncthreads();  // all have finished with them, so the next round may overwrite them
    }
    if (row < m && column < n) c[row * n + column] = sum;
}

constexpr int patchSize = 4;   // a thread of matmulPatches computes patchSize × patchSize elements
constexpr int blockSide = 16;  // its block has blockSide × blockSide threads, and a round takes blockSide terms
constexpr int wideSize = patchSize * blockSide;

// Tiles let a block share what it loads. Registers do the same for a thread: two reads of shared memory, of four floats
// each, feed 16 multiply-adds.
__global__ void __launch_bounds__(blockSide* blockSide)
    matmulPatches(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int m, int n,
                  int k) {
    // a's tile is transposed, so that a patch's four rows lie side by side. Its padding spreads the stores over banks.
    __shared__ __align__(16) float tileA[blockSide][wideSize + 4];
    __shared__ __align__(16) float tileB[blockSide][wideSize];
    const int x = threadIdx.x, y = threadIdx.y;
    const int top = blockIdx.y * wideSize, left = blockIdx.x * wideSize;

    // Each round's elements are fetched a round early, so that they arrive while the thread computes. An index past an
    // edge is clamped, which needs no branch: such rows and columns are never stored, and such terms become 0 below.
    float nextA[patchSize], nextB[patchSize];
    const auto fetch = [&](int start) {
        for (int part = 0; part < patchSize; ++part) {
            const int row = min(top + part * blockSide + y, m - 1), column = min(left + part * blockSide + x, n - 1);
            nextA[part] = a[row * k + min(start + x, k - 1)];
            nextB[part] = b[min(start + y, k - 1) * n + column];
        }
    };

    float sums[patchSize][patchSize] = {};
    fetch(0);
    for (int start = 0; start < k; start += blockSide) {
        for (int part = 0; part < patchSize; ++part) {
            tileA[x][part * blockSide + y] = start + x < k ? nextA[part] : 0;
            tileB[y][part * blockSide + x] = start + y < k ? nextB[part] : 0;
        }
        __syncthreads();
        fetch(start + blockSide);

#pragma unroll
        for (int term = 0; term < blockSide; ++term) {
            const float4 fromA = *reinterpret_cast<const float4*>(&tileA[term][patchSize * y]);
            const float4 fromB = *reinterpret_cast<const float4*>(&tileB[term][patchSize * x]);
            const float down[] = {fromA.x, fromA.y, fromA.z, fromA.w}, across[] = {fromB.x, fromB.y, fromB.z, fromB.w};
            for (int i = 0; i < patchSize; ++i) {
                for (int j = 0; j < patchSize; ++j) sums[i][j] += down[i] * across[j];
            }
        }
        __syncthreads();
    }

    for (int i = 0; i < patchSize; ++i) {
        for (int j = 0; j < patchSize; ++j) {
            const int row = top + patchSize * y + i, column = left + patchSize * x + j;
            if (row < m && column < n) c[row * n + column] = sums[i][j];
        }
    }
}

// Has the device set c to the product of a and b. All three are device pointers.
void launchMatmul(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 grid((n + wideSize - 1) / wideSize, (m + wideSize - 1) / wideSize);
    matmulPatches<<<grid, dim3(blockSide, blockSide)>>>(a, b, c, m, n, k);
    CUDA_CHECK_LAUNCH();
}

int main(int argc, char** argv) try {
    const std::vector<int> sizes = cudalab::sizesFrom(argc, argv, {300, 400, 200}, 16384, "matmul [m n k]");
    const int m = sizes[0], n = sizes[1], k = sizes[2];

    const std::vector<float> hostA = cudalab::smallWholeNumbers(m * k), hostB = cudalab::smallWholeNumbers(k * n);
    const cudalab::DeviceBuffer<float> deviceA(hostA), deviceB(hostB);
    cudalab::Contest contest(cudalab::hostProduct(hostA, hostB, m, n, k), 2.0 * m * n * k, "GFLOP/s");
    const float *const a = deviceA.data(), *const b = deviceB.data();
    float* const c = contest.result();

    const dim3 block(32, 8), grid((n + 31) / 32, (m + 7) / 8);
    contest.run("matmulNaive", [=] { matmulNaive<<<grid, block>>>(a, b, c, m, n, k); });
    contest.run("launchMatmul", [=] { launchMatmul(a, b, c, m, n, k); });
    return contest.exitStatus();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
