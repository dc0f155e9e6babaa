// Multiplies two matrices of halves on the tensor cores, directly and in tiles, and times both.
//
// usage: tensor_cores [m n k]
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <vector>

namespace wmma = nvcuda::wmma;

constexpr int side = 16;  // a fragment is side × side elements, spread over the registers of a warp
using FragmentA = wmma::fragment<wmma::matrix_a, side, side, side, half, wmma::row_major>;
using FragmentB = wmma::fragment<wmma::matrix_b, side, side, side, half, wmma::row_major>;
using FragmentC = wmma::fragment<wmma::accumulator, side, side, side, float>;

constexpr int tileSize = 128;      // a block of gemmTiled computes tileSize × tileSize elements of c
constexpr int blockThreads = 256;  // with these threads

// Sets c, which is m × n, to the product of a, which is m × k, and b, which is k × n. All are multiples of 16.
// It is launched with a block of one warp for each fragment of c: blockIdx.x counts them across, and y down.
__global__ void gemmFragments(const half* a, const half* b, float* c, int m, int n, int k) {
    // BEGIN fragments: walk along k, and multiply a fragment of a by a fragment of b at each step.
    const int row = blockIdx.y * side, column = blockIdx.x * side;
    FragmentA fromA;
    FragmentB fromB;
    FragmentC sum;
    wmma::fill_fragment(sum, 0.0f);
    for (int start = 0; start < k; start += side) {
        wmma::load_matrix_sync(fromA, &a[row * k + start], k);
        wmma::load_matrix_sync(fromB, &b[start * n + column], n);
        wmma::mma_sync(sum, fromA, fromB, sum);
    }
    wmma::store_matrix_sync(&c[row * n + column], sum, n, wmma::mem_row_major);
    // END fragments
}

// Given: the block copies rows × columns elements, from (top, left) of a matrix that is height × width, into a tile
// whose rows are `pitch` apart. Past an edge it writes zeros. All of the block's threads must call it, and it has no
// barrier. It moves 16 bytes at a time, so columns, pitch, width and left must be multiples of 8.
template <int rows, int columns, int pitch>
__device__ void stage(half (&tile)[rows][pitch], const half* matrix, int height, int width, int top, int left) {
#pragma unroll
    for (int first = 0; first < rows * columns / 8; first += blockThreads) {
        const int row = (first + threadIdx.x) / (columns / 8), column = (first + threadIdx.x) % (columns / 8) * 8;
        uint4 eight{};
        if (row < rows && top + row < height && left + column < width) {
            eight = *reinterpret_cast<const uint4*>(&matrix[(top + row) * width + left + column]);
        }
        if (row < rows) *reinterpret_cast<uint4*>(&tile[row][column]) = eight;
    }
}

// Computes the same product, for any m, and for n and k that are multiples of 8.
// It is launched with a block of blockThreads threads for each tile of c: blockIdx.x counts tiles across, and y down.
__global__ void __launch_bounds__(blockThreads, 2)
    gemmTiled(const half* a, const half* b, float* c, int m, int n, int k) {
    // BEGIN tiled: stage slices of a and b in shared memory, and give each warp several fragments of c.
    constexpr int depth = 64;            // the terms in a round
    constexpr int down = 4, across = 2;  // a warp's fragments of c. The warps lie 2 down and 4 across
    // The padding puts neighbouring rows in different banks.
    __shared__ __align__(32) half sliceA[tileSize][depth + 8];
    __shared__ __align__(32) half sliceB[depth][tileSize + 8];
    __shared__ __align__(32) float finished[blockThreads / 32][side * side];
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int top = blockIdx.y * tileSize, left = blockIdx.x * tileSize;
    const int y = warp / 4 * down * side, x = warp % 4 * across * side;

    FragmentC sums[down][across];
    for (auto& strip : sums) {
        for (FragmentC& fragment : strip) wmma::fill_fragment(fragment, 0.0f);
    }
    for (int start = 0; start < k; start += depth) {
        stage<tileSize, depth>(sliceA, a, m, k, top, start);
        stage<depth, tileSize>(sliceB, b, k, n, start, left);
        __syncthreads();  // the slices are full

#pragma unroll
        for (int term = 0; term < depth; term += side) {
            FragmentA ofA[down];
            FragmentB ofB[across];
            for (int i = 0; i < down; ++i) wmma::load_matrix_sync(ofA[i], &sliceA[y + i * side][term], depth + 8);
            for (int j = 0; j < across; ++j) wmma::load_matrix_sync(ofB[j], &sliceB[term][x + j * side], tileSize + 8);
            for (int i = 0; i < down; ++i) {
                for (int j = 0; j < across; ++j) wmma::mma_sync(sums[i][j], ofA[i], ofB[j], sums[i][j]);
            }
        }
        __syncthreads();  // all have finished with them
    }

    // A fragment can only be stored whole, and may stick out of c, so it goes through shared memory.
#pragma unroll
    for (int i = 0; i < down * across; ++i) {
        wmma::store_matrix_sync(finished[warp], sums[i / across][i % across], side, wmma::mem_row_major);
        __syncwarp();  // every lane's part is there
        for (int first = 0; first < side * side; first += 32) {
            const int row = top + y + i / across * side + (first + lane) / side;
            const int column = left + x + i % across * side + lane % side;
            if (row < m && column < n) c[row * n + column] = finished[warp][first + lane];
        }
        __syncwarp();  // and has been read
    }
    // END tiled
}

// Has the device set c to the product of a and b, for the sizes that gemmTiled takes. All three are device pointers.
void launchGemm(const half* a, const half* b, float* c, int m, int n, int k) {
    // BEGIN launch: launch a block for each tile of c.
    const dim3 grid((n + tileSize - 1) / tileSize, (m + tileSize - 1) / tileSize);
    gemmTiled<<<grid, blockThreads>>>(a, b, c, m, n, k);
    CUDA_CHECK_LAUNCH();
    // END launch
}

// The rest of the program is given.

int main(int argc, char** argv) try {
    const std::vector<int> sizes = cudalab::sizesFrom(argc, argv, {304, 400, 208}, 16384, "tensor_cores [m n k]");
    const int m = sizes[0], n = sizes[1], k = sizes[2];
    if (n % 8 != 0 || k % 8 != 0) throw std::invalid_argument("n and k must be multiples of 8");

    const std::vector<float> hostA = cudalab::smallWholeNumbers(m * k), hostB = cudalab::smallWholeNumbers(k * n);
    const cudalab::DeviceBuffer<half> a(std::vector<half>(hostA.begin(), hostA.end()));
    const cudalab::DeviceBuffer<half> b(std::vector<half>(hostB.begin(), hostB.end()));
    cudalab::Contest contest(cudalab::hostProduct(hostA, hostB, m, n, k), 2.0 * m * n * k, "GFLOP/s");
    if (m % side == 0 && n % side == 0 && k % side == 0) {
        const dim3 grid(n / side, m / side);
        contest.run("gemmFragments",
                    [&] { gemmFragments<<<grid, 32>>>(a.data(), b.data(), contest.result(), m, n, k); });
    }
    contest.run("launchGemm", [&] { launchGemm(a.data(), b.data(), contest.result(), m, n, k); });
    return contest.exitStatus();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
