// Multiplies two matrices on the GPU, directly and in tiles, and times both.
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
    // BEGIN naive: multiply this thread's row of a by its column of b.
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= m || column >= n) return;

    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
    c[row * n + column] = sum;
    // END naive
}

// Does the same. It is launched with a block for each tile of c: blockIdx.x counts tiles across, and y down.
__global__ void matmulTiled(const float* a, const float* b, float* c, int m, int n, int k) {
    // BEGIN tiled: in each round, load a tile of a and a tile of b into shared memory, and multiply those.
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
    // END tiled
}

// Has the device set c to the product of a and b. All three are device pointers.
void launchMatmul(const float* a, const float* b, float* c, int m, int n, int k) {
    // BEGIN launch: launch your faster kernel on a grid that covers c.
    const dim3 block(tileSize, tileSize);
    const dim3 grid((n + tileSize - 1) / tileSize, (m + tileSize - 1) / tileSize);
    matmulTiled<<<grid, block>>>(a, b, c, m, n, k);
    CUDA_CHECK_LAUNCH();
    // END launch
}

// The rest of the program is given.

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
