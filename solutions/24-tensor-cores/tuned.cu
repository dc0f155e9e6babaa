// tensor_cores.cu with its loads hidden behind its arithmetic. Only namespace tuned and the launch are new.
//
// usage: tensor_cores [m n k]
#include <cuda_fp16.h>
#include <mma.h>

#include <cuda_pipeline_primitives.h>

#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <cudalab/mma.cuh>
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
}

namespace tuned {

constexpr int tileRows = 128, tileColumns = 128, tileDepth = 32;  // of a block
constexpr int warpRows = 64, warpColumns = 32;
constexpr int warpsAcross = tileColumns / warpColumns;
constexpr int threads = 32 * warpsAcross * tileRows / warpRows;
constexpr int stages = 3;  // one is read while the others are on their way

// The padding puts the 8 rows of a matrix in different banks.
struct Stage {
    half a[tileRows][tileDepth + 8];
    half b[tileDepth][tileColumns + 8];
};

// Starts to copy a tile, 8 elements at a time, without passing through registers. Past an edge it writes zeros.
template <int rows, int pitch>
__device__ void fetchTile(half (&tile)[rows][pitch], const half* matrix, int height, int width, int top, int left) {
    constexpr int across = pitch / 8 - 1;
    const int column = threadIdx.x % across * 8;
#pragma unroll
    for (int first = 0; first < rows; first += threads / across) {
        const int row = first + threadIdx.x / across;
        if (top + row < height && left + column < width) {
            __pipeline_memcpy_async(&tile[row][column], &matrix[(top + row) * width + left + column], 16);
        } else {
            *reinterpret_cast<uint4*>(&tile[row][column]) = {};
        }
    }
}

__global__ void __launch_bounds__(threads, 2)
    gemmPipelined(const half* __restrict__ a, const half* __restrict__ b, float* __restrict__ c, int m, int n, int k) {
    extern __shared__ uint4 memory[];
    Stage* const ring = reinterpret_cast<Stage*>(memory);
    const int top = blockIdx.y * tileRows, left = blockIdx.x * tileColumns;
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    const int y = warp / warpsAcross * warpRows, x = warp % warpsAcross * warpColumns;
    const int rounds = (k + tileDepth - 1) / tileDepth;

    const auto fetch = [&](int round) {
        if (round < rounds) {
            fetchTile(ring[round % stages].a, a, m, k, top, round * tileDepth);
            fetchTile(ring[round % stages].b, b, k, n, round * tileDepth, left);
        }
        __pipeline_commit();
    };
    for (int round = 0; round < stages - 1; ++round) fetch(round);

    float sums[warpRows / 16][warpColumns / 8][4] = {};
    for (int round = 0; round < rounds; ++round) {
        __pipeline_wait_prior(stages - 2);
        __syncthreads();  // this round's stage is full, and all have finished with the last
        const Stage& stage = ring[round % stages];
#pragma unroll
        for (int term = 0; term < tileDepth; term += 16) {
            unsigned fromA[warpRows / 16][4], fromB[warpColumns / 16][4];
            for (int i = 0; i < warpRows / 16; ++i)
                cudalab::loadMatrices(fromA[i], &stage.a[y + i * 16 + lane % 16][term + lane / 16 * 8]);
            for (int j = 0; j < warpColumns / 16; ++j)
                cudalab::loadTransposed(fromB[j], &stage.b[term + lane % 16][x + j * 16 + lane / 16 * 8]);
#pragma unroll
            for (int i = 0; i < warpRows / 16; ++i) {
#pragma unroll
                for (int j = 0; j < warpColumns / 8; ++j) {
                    cudalab::multiplyAdd(sums[i][j], fromA[i], fromB[j / 2][j % 2 * 2], fromB[j / 2][j % 2 * 2 + 1]);
                }
            }
            if (term == 0) fetch(round + stages - 1);  // while the tensor cores are busy
        }
    }

#pragma unroll
    for (int i = 0; i < warpRows / 8; ++i) {
#pragma unroll
        for (int j = 0; j < warpColumns / 8; ++j) {
            const int row = top + y + i * 8 + lane / 4, column = left + x + j * 8 + lane % 4 * 2;
            const float* const pair = &sums[i / 2][j][i % 2 * 2];
            if (row < m && column < n) *reinterpret_cast<float2*>(&c[row * n + column]) = {pair[0], pair[1]};
        }
    }
}

}  // namespace tuned

// Has the device set c to the product of a and b, for the sizes that gemmTiled takes. All three are device pointers.
void launchGemm(const half* a, const half* b, float* c, int m, int n, int k) {
    constexpr int bytes = tuned::stages * sizeof(tuned::Stage);
    CUDA_CHECK(cudaFuncSetAttribute(tuned::gemmPipelined, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    const dim3 grid((n - 1) / tuned::tileColumns + 1, (m - 1) / tuned::tileRows + 1);
    tuned::gemmPipelined<<<grid, tuned::threads, bytes>>>(a, b, c, m, n, k);
    CUDA_CHECK_LAUNCH();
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
