// attention.cu on the tensor cores, after FlashAttention-2 (Dao, 2023). Only namespace tuned and the launch are new.
//
// usage: attention [heads queries keys]
#include <cuda_fp16.h>

#include <cuda_pipeline_primitives.h>
#include <cmath>

#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <cudalab/mma.cuh>
#include <cudalab/timers.cuh>
#include <vector>

constexpr int width = 64;          // the elements in a row of q, k, v and out
constexpr int blockQueries = 128;  // the queries of a block of attend, and its threads

// For each query, finds the largest of its scores, and the sum of exp(score - largest) over them.
// A score is scores[key * queries + query]. It is launched with a thread for each query, or more.
__global__ void softmaxTotals(const float* scores, float* largest, float* total, int queries, int keys) {
    const int query = blockIdx.x * blockDim.x + threadIdx.x;
    if (query >= queries) return;

    float highest = -INFINITY, sum = 0;
    for (int key = 0; key < keys; ++key) {
        const float score = scores[key * queries + query];
        const float next = fmaxf(highest, score);
        sum = sum * expf(highest - next) + expf(score - next);
        highest = next;
    }
    largest[query] = highest;
    total[query] = sum;
}

// For each head, sets out to softmax(q × kᵀ / 8) × v. q and out are heads × queries × width, and k and v are
// heads × keys × width. blockIdx.y is the head, and blockIdx.x counts groups of blockQueries queries.
__global__ void __launch_bounds__(blockQueries)
    attend(const half* q, const half* k, const half* v, half* out, int queries, int keys) {
    constexpr int tileKeys = 32;
    // These hold floats, so that an element is converted once, and not by every thread that uses it.
    __shared__ __align__(16) float tileK[tileKeys * width];
    __shared__ __align__(16) float tileV[tileKeys * width];
    const int query = blockIdx.x * blockQueries + threadIdx.x;
    // A thread with no query still loads for the others. It repeats the last query, and stores nothing.
    const int row = blockIdx.y * queries + min(query, queries - 1);

    float mine[width], sums[width] = {};
#pragma unroll
    for (int d = 0; d < width; ++d) mine[d] = __half2float(q[row * width + d]) / 8;

    float peak = -INFINITY, weights = 0;
    for (int start = 0; start < keys; start += tileKeys) {
        const int count = min(tileKeys, keys - start);
        const int first = (blockIdx.y * keys + start) * width;
        for (int i = threadIdx.x; i < count * width; i += blockQueries) {
            tileK[i] = __half2float(k[first + i]);
            tileV[i] = __half2float(v[first + i]);
        }
        __syncthreads();  // the tiles are full

        for (int key = 0; key < count; ++key) {
            float score = 0;
#pragma unroll
            for (int d = 0; d < width; ++d) score += mine[d] * tileK[key * width + d];

            if (score > peak) {  // rare after the first few keys
                const float shrink = __expf(peak - score);
                peak = score;
                weights *= shrink;
#pragma unroll
                for (int d = 0; d < width; ++d) sums[d] *= shrink;
            }
            const float weight = __expf(score - peak);
            weights += weight;
#pragma unroll
            for (int d = 0; d < width; ++d) sums[d] += weight * tileV[key * width + d];
        }
        __syncthreads();  // all have finished with them
    }

    if (query >= queries) return;
    const float share = 1 / weights;
#pragma unroll
    for (int d = 0; d < width; ++d) out[row * width + d] = __float2half(sums[d] * share);
}

namespace tuned {

constexpr int warps = 4, threads = 32 * warps;
constexpr int strips = 2;  // of 16 queries, in a warp
constexpr int blockQueries = 16 * strips * warps;
constexpr int roundKeys = 64;
constexpr int pitch = width + 8;          // so that the 8 rows of a matrix lie in different banks
constexpr float scale = 1.44269504f / 8;  // log2(e) / sqrt(width), for powers of 2
constexpr unsigned wholeWarp = 0xFFFFFFFF;

__device__ float powerOfTwo(float exponent) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(exponent));
    return exponent;
}

__device__ unsigned packed(float low, float high) {
    const __half2_raw pair = __floats2half2_rn(low, high);
    unsigned bits;
    memcpy(&bits, &pair, sizeof bits);
    return bits;
}

// Scores and weights never leave the registers: one product's result has the layout that the next needs of its input.
__global__ void __launch_bounds__(threads, 2)
    attendOnTensorCores(const half* __restrict__ q, const half* __restrict__ k, const half* __restrict__ v,
                        half* __restrict__ out, int queries, int keys) {
    __shared__ __align__(16) half tileK[2][roundKeys][pitch], tileV[2][roundKeys][pitch];
    q += blockIdx.y * queries * width, out += blockIdx.y * queries * width;
    k += blockIdx.y * keys * width, v += blockIdx.y * keys * width;
    const int lane = threadIdx.x % 32, pair = lane % 4 * 2;
    const int firstQuery = blockIdx.x * blockQueries + threadIdx.x / 32 * strips * 16 + lane / 4;

    // Past the end, the last key is repeated, and its weight becomes 0 below.
    const auto fetch = [&](int start, int side) {
        for (int i = 0; i < roundKeys; i += threads / 8) {
            const int row = i + threadIdx.x / 8, column = threadIdx.x % 8 * 8;
            const int from = min(start + row, keys - 1) * width + column;
            __pipeline_memcpy_async(&tileK[side][row][column], k + from, 16);
            __pipeline_memcpy_async(&tileV[side][row][column], v + from, 16);
        }
        __pipeline_commit();
    };
    fetch(0, 0);

    unsigned query[strips][width / 16][4];
    float sums[strips][width / 8][4] = {}, largest[strips][2], total[strips][2] = {};
    for (int s = 0; s < strips; ++s) {
        largest[s][0] = largest[s][1] = -INFINITY;
        for (int i = 0; i < width / 4; ++i) {
            const int row = min(firstQuery + s * 16 + i % 2 * 8, queries - 1);
            query[s][i / 4][i % 4] = *reinterpret_cast<const unsigned*>(&q[row * width + i / 2 * 8 + pair]);
        }
    }

    for (int start = 0, side = 0; start < keys; start += roundKeys, side ^= 1) {
        __pipeline_wait_prior(0);
        __syncthreads();  // this side is full, and all have finished with the other
        if (start + roundKeys < keys) fetch(start + roundKeys, side ^ 1);

        float scores[strips][roundKeys / 8][4] = {};
#pragma unroll
        for (int d = 0; d < width / 16; ++d) {
#pragma unroll
            for (int j = 0; j < roundKeys / 8; j += 2) {
                unsigned key[4];
                cudalab::loadMatrices(key, &tileK[side][j * 8 + lane / 16 * 8 + lane % 8][d * 16 + (lane & 8)]);
                for (int s = 0; s < strips; ++s) {
                    cudalab::multiplyAdd(scores[s][j], query[s][d], key[0], key[1]);
                    cudalab::multiplyAdd(scores[s][j + 1], query[s][d], key[2], key[3]);
                }
            }
        }
        if (start + roundKeys > keys) {
#pragma unroll
            for (int i = 0; i < roundKeys / 2; ++i) {
                if (start + i / 4 * 8 + pair + i % 2 < keys) continue;
                for (int s = 0; s < strips; ++s) scores[s][i / 4][i % 4] = -INFINITY;
            }
        }

        // The online softmax. Four lanes share a query: they agree on its largest score, and keep their own totals.
        unsigned weights[strips][roundKeys / 16][4];
#pragma unroll
        for (int i = 0; i < 2 * strips; ++i) {
            const int s = i / 2, row = i % 2;
            float peak = largest[s][row];
            for (const auto& four : scores[s]) peak = fmaxf(peak, fmaxf(four[2 * row], four[2 * row + 1]));
            for (int gap = 1; gap < 4; gap *= 2) peak = fmaxf(peak, __shfl_xor_sync(wholeWarp, peak, gap));
            const float shrink = powerOfTwo((largest[s][row] - peak) * scale);
            largest[s][row] = peak;
            total[s][row] *= shrink;
            for (auto& four : sums[s]) four[2 * row] *= shrink, four[2 * row + 1] *= shrink;
#pragma unroll
            for (int j = 0; j < roundKeys / 8; ++j) {
                const float left = powerOfTwo(fmaf(scores[s][j][2 * row], scale, -peak * scale));
                const float right = powerOfTwo(fmaf(scores[s][j][2 * row + 1], scale, -peak * scale));
                total[s][row] += left + right;
                weights[s][j / 2][j % 2 * 2 + row] = packed(left, right);
            }
        }

#pragma unroll
        for (int j = 0; j < roundKeys / 16; ++j) {
#pragma unroll
            for (int d = 0; d < width / 8; d += 2) {
                unsigned value[4];
                cudalab::loadTransposed(value, &tileV[side][j * 16 + lane % 16][d * 8 + lane / 16 * 8]);
                for (int s = 0; s < strips; ++s) {
                    cudalab::multiplyAdd(sums[s][d], weights[s][j], value[0], value[1]);
                    cudalab::multiplyAdd(sums[s][d + 1], weights[s][j], value[2], value[3]);
                }
            }
        }
    }

#pragma unroll
    for (int i = 0; i < 2 * strips; ++i) {
        const int s = i / 2, row = i % 2;
        for (int gap = 1; gap < 4; gap *= 2) total[s][row] += __shfl_xor_sync(wholeWarp, total[s][row], gap);
        if (firstQuery + i * 8 >= queries) continue;
        const float share = 1 / total[s][row];
        for (int d = 0; d < width / 8; ++d) {
            *reinterpret_cast<half2*>(&out[(firstQuery + i * 8) * width + d * 8 + pair]) =
                __floats2half2_rn(sums[s][d][2 * row] * share, sums[s][d][2 * row + 1] * share);
        }
    }
}

}  // namespace tuned

// Has the device set out to the attention of every head. All four are device pointers.
void launchAttention(const half* q, const half* k, const half* v, half* out, int heads, int queries, int keys) {
    const dim3 grid((queries + tuned::blockQueries - 1) / tuned::blockQueries, heads);
    tuned::attendOnTensorCores<<<grid, tuned::threads>>>(q, k, v, out, queries, keys);
    CUDA_CHECK_LAUNCH();
}

// The rest of the program is given.

std::vector<half> randomRows(int rows) {
    std::vector<half> values(static_cast<size_t>(rows) * width);
    for (half& value : values) value = __double2half(4 * drand48() - 2);
    return values;
}

// Whether a row of out is right, given its query and its head's k and v. These scores are too small to overflow.
bool isRight(const half* out, const half* query, const half* k, const half* v, int keys) {
    double sums[width] = {}, total = 0;
    for (int j = 0; j < keys; ++j) {
        double score = 0;
        for (int d = 0; d < width; ++d) score += __half2float(query[d]) * __half2float(k[j * width + d]);
        const double weight = std::exp(score / 8);
        total += weight;
        for (int d = 0; d < width; ++d) sums[d] += weight * __half2float(v[j * width + d]);
    }
    for (int d = 0; d < width; ++d) {
        if (!(std::abs(__half2float(out[d]) - sums[d] / total) < 0.004)) return false;
    }
    return true;
}

int main(int argc, char** argv) try {
    const std::vector<int> sizes =
        cudalab::sizesFrom(argc, argv, {2, 200, 300}, 4096, "attention [heads queries keys]");
    const int heads = sizes[0], queries = sizes[1], keys = sizes[2];
    const std::vector<half> hostQ = randomRows(heads * queries);
    const std::vector<half> hostK = randomRows(heads * keys), hostV = randomRows(heads * keys);
    const cudalab::DeviceBuffer<half> q(hostQ), k(hostK), v(hostV);
    cudalab::DeviceBuffer<half> out(hostQ.size());
    CUDA_CHECK(cudaMemset(out.data(), 0xFF, out.bytes()));  // NaN

    cudalab::EventTimer timer;
    float milliseconds = 0;
    for (int turn = 0; turn < 2; ++turn) {  // the first also loads the kernel's code
        timer.start();
        launchAttention(q.data(), k.data(), v.data(), out.data(), heads, queries, keys);
        milliseconds = timer.stop();
    }

    const std::vector<half> result = out.toVector();
    bool valid = true;
    for (int row = heads * queries - 1; row >= 0; row -= 1 + heads * queries / 50) {  // a sample, to spare the host
        const int head = row / queries * keys * width;
        valid = valid && isRight(&result[row * width], &hostQ[row * width], &hostK[head], &hostV[head], keys);
    }
    const double scores = 1.0 * heads * queries * keys;
    std::printf("%.3f ms, %.1f GFLOP/s, with %.1f MB of scores never stored   %s\n", milliseconds,
                4 * width * scores / milliseconds / 1e6, sizeof(float) * scores / 1e6, valid ? "VALID" : "INVALID");
    return valid ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
