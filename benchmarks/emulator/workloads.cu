// Times kernels of many kinds, each beside the same work in a plain host loop, and checks that the two agree.
// Usage: workloads [SCALE [NAME]]. Prints the median seconds of both, and their ratio.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

using Words = std::vector<unsigned>;

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__host__ __device__ unsigned collatzSteps(unsigned x) {
    unsigned steps = 0;
    for (x = x % 1000 + 1; x != 1; ++steps) x = x % 2 != 0 ? 3 * x + 1 : x / 2;
    return steps;
}

__global__ void add(const unsigned* in, unsigned* out, int n) {
    if (int i = globalIndex(); i < n) out[i] = in[i] + in[n + i];
}

__global__ void scaleInPlace(unsigned* out, int n) {
    for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) out[i] = out[i] * 3 + 1;
}

__global__ void collatz(const unsigned* in, unsigned* out) { out[globalIndex()] = collatzSteps(in[globalIndex()]); }

__global__ void gather(const unsigned* in, unsigned* out, int n) { out[globalIndex()] = in[in[globalIndex()] % n]; }

__global__ void globalHistogram(const unsigned* in, unsigned* out) { atomicAdd(&out[in[globalIndex()] % 256], 1); }

__global__ void sharedHistogram(const unsigned* in, unsigned* out, int n) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[in[i] % 256], 1);
    __syncthreads();
    atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void warpSums(const unsigned* in, unsigned* out) {
    unsigned sum = in[globalIndex()];
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0) out[globalIndex() / 32] = sum;
}

__global__ void blockScan(const unsigned* in, unsigned* out) {
    __shared__ unsigned sums[256];
    const unsigned t = threadIdx.x;
    sums[t] = in[globalIndex()];
    for (unsigned distance = 1; distance < 256; distance *= 2) {
        __syncthreads();
        const unsigned before = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += before;
    }
    out[globalIndex()] = sums[t];
}

__global__ void transpose(const unsigned* in, unsigned* out, int width, int height) {
    __shared__ unsigned tile[32][33];
    const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
    tile[y][x] = in[(top + y) * width + left + x];
    __syncthreads();
    out[(left + y) * height + top + x] = tile[x][y];
}

__global__ void stencil(const unsigned* in, unsigned* out, int width, int height) {
    const int x = globalIndex(), y = blockIdx.y * blockDim.y + threadIdx.y, i = y * width + x;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        out[i] = in[i - 1] + in[i + 1] + in[i - width] + in[i + width];
}

__global__ void naiveMatmul(const unsigned* in, unsigned* out, int side) {
    const int x = globalIndex(), y = blockIdx.y * blockDim.y + threadIdx.y;
    unsigned sum = 0;
    for (int k = 0; k < side; ++k) sum += in[y * side + k] * in[k * side + x];
    out[y * side + x] = sum;
}

template <class Work>
double medianSeconds(Work work) {
    double seconds[5];
    for (double& sample : seconds) {
        const auto start = std::chrono::steady_clock::now();
        work();
        sample = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(seconds, seconds + 5);
    return seconds[2];
}

int main(int argc, char** argv) {
    const int scale = argc > 1 ? std::atoi(argv[1]) : 1;
    const std::string only = argc > 2 ? argv[2] : "";
    const int width = 1024, height = 1024 * scale, n = width * height, side = 192;
    Words input(2 * n), expected(n), actual(n);
    unsigned state = 1;
    for (unsigned& word : input) word = (state = state * 1664525 + 1013904223) >> 8;
    unsigned *in, *out;
    cudaMalloc(&in, input.size() * 4);
    cudaMalloc(&out, actual.size() * 4);
    cudaMemcpy(in, input.data(), input.size() * 4, cudaMemcpyHostToDevice);

    int wrong = 0;
    // `element` does the host's share for one index below `count`.
    const auto compare = [&](const char* name, auto launch, int count, auto element) {
        if (!only.empty() && only != name) return;
        std::fill(expected.begin(), expected.end(), 0);
        cudaMemset(out, 0, actual.size() * 4);
        cudaDeviceSynchronize();
        const double host = medianSeconds([&] {
            for (int i = 0; i < count; ++i) element(i);
        });
        const double device = medianSeconds([&] {
            launch();
            cudaDeviceSynchronize();
        });
        cudaMemcpy(actual.data(), out, actual.size() * 4, cudaMemcpyDeviceToHost);
        wrong += actual != expected;
        std::printf("%-18s %9.2f ms   host loop %8.2f ms   %6.1fx%s\n", name, device * 1e3, host * 1e3, device / host,
                    actual == expected ? "" : "   WRONG");
    };
    const auto addOne = [&](int i) { expected[i] = input[i] + input[n + i]; };
    const auto countOne = [&](int i) { ++expected[input[i] % 256]; };
    const auto scaleOne = [&](int i) { expected[i] = expected[i] * 3 + 1; };
    compare("add", [&] { add<<<n / 256, 256>>>(in, out, n); }, n, addOne);
    compare("tiny-blocks", [&] { add<<<n / 8, 8>>>(in, out, n); }, n, addOne);
    compare("grid-stride", [&] { scaleInPlace<<<64, 128>>>(out, n); }, n, scaleOne);
    compare(
        "small-launches",
        [&] {
            for (int first = 0; first < n; first += 256) scaleInPlace<<<1, 256>>>(out + first, 256);
        },
        n, scaleOne);
    compare(
        "divergent", [&] { collatz<<<n / 1024, 256>>>(in, out); }, n / 4,
        [&](int i) { expected[i] = collatzSteps(input[i]); });
    compare(
        "gather", [&] { gather<<<n / 256, 256>>>(in, out, n); }, n, [&](int i) { expected[i] = input[input[i] % n]; });
    compare("global-atomics", [&] { globalHistogram<<<n / 256, 256>>>(in, out); }, n, countOne);
    compare("shared-atomics", [&] { sharedHistogram<<<64, 256>>>(in, out, n); }, n, countOne);
    compare(
        "shuffles", [&] { warpSums<<<n / 256, 256>>>(in, out); }, n,
        [&](int i) { expected[i / 32] = (i % 32 == 0 ? 0 : expected[i / 32]) + input[i]; });
    compare(
        "scan", [&] { blockScan<<<n / 256, 256>>>(in, out); }, n,
        [&](int i) { expected[i] = (i % 256 == 0 ? 0 : expected[i - 1]) + input[i]; });
    compare(
        "transpose", [&] { transpose<<<dim3(width / 32, height / 32), dim3(32, 32)>>>(in, out, width, height); }, n,
        [&](int i) { expected[i % width * height + i / width] = input[i]; });
    compare(
        "stencil", [&] { stencil<<<dim3(width / 16, height / 16), dim3(16, 16)>>>(in, out, width, height); }, n,
        [&](int i) {
            if (i % width > 0 && i % width < width - 1 && i >= width && i < n - width)
                expected[i] = input[i - 1] + input[i + 1] + input[i - width] + input[i + width];
        });
    compare(
        "naive-matmul", [&] { naiveMatmul<<<dim3(side / 16, side / 16 * scale), dim3(16, 16)>>>(in, out, side); },
        side * side * scale,
        [&](int i) {
            unsigned sum = 0;
            for (int k = 0; k < side; ++k) sum += input[i / side * side + k] * input[k * side + i % side];
            expected[i] = sum;
        });
    cudaFree(in);
    cudaFree(out);
    return wrong;
}
