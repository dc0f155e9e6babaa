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
    // TODO(softmax): read each score once, and rescale the sum whenever the largest so far changes.
}

// For each head, sets out to softmax(q × kᵀ / 8) × v. q and out are heads × queries × width, and k and v are
// heads × keys × width. blockIdx.y is the head, and blockIdx.x counts groups of blockQueries queries.
__global__ void __launch_bounds__(blockQueries)
    attend(const half* q, const half* k, const half* v, half* out, int queries, int keys) {
    // TODO(attend): stage k and v a tile at a time, and keep a running softmax and a weighted sum for each query.
}

// Has the device set out to the attention of every head. All four are device pointers.
void launchAttention(const half* q, const half* k, const half* v, half* out, int heads, int queries, int keys) {
    // TODO(launch): launch a block for each group of queries in each head.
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
