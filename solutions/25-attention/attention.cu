// Computes a transformer's attention in one kernel, without ever storing the matrix of scores.
//
// usage: attention [heads queries keys]
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <cudalab/timers.cuh>
#include <vector>

constexpr int width = 64;          // the elements in a row of q, k, v and out
constexpr int blockQueries = 128;  // the queries of a block of attend, and its threads

// For each query, finds the largest of its scores, and the sum of exp(score - largest) over them.
// A score is scores[key * queries + query]. It is launched with a thread for each query, or more.
__global__ void softmaxTotals(const float* scores, float* largest, float* total, int queries, int keys) {
    // BEGIN softmax: read each score once, and rescale the sum whenever the largest so far changes.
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
    // END softmax
}

// For each head, sets out to softmax(q × kᵀ / 8) × v. q and out are heads × queries × width, and k and v are
// heads × keys × width. blockIdx.y is the head, and blockIdx.x counts groups of blockQueries queries.
__global__ void __launch_bounds__(blockQueries)
    attend(const half* q, const half* k, const half* v, half* out, int queries, int keys) {
    // BEGIN attend: stage k and v a tile at a time, and keep a running softmax and a weighted sum for each query.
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
    // END attend
}

// Has the device set out to the attention of every head. All four are device pointers.
void launchAttention(const half* q, const half* k, const half* v, half* out, int heads, int queries, int keys) {
    // BEGIN launch: launch a block for each group of queries in each head.
    const dim3 grid((queries + blockQueries - 1) / blockQueries, heads);
    attend<<<grid, blockQueries>>>(q, k, v, out, queries, keys);
    CUDA_CHECK_LAUNCH();
    // END launch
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
