// convolution.cu, with its reuse moved into registers. Only convolvePatches and its launch differ.
//
// usage: convolution [width height]
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <vector>

constexpr int radius = 3;  // how far the filter reaches from its centre
constexpr int filterSize = 2 * radius + 1;
constexpr int tileWidth = 32;  // a block of convolveTiled has a thread for each output in a tile
constexpr int tileHeight = 16;

// Kernels read this, and only the host writes it. Keep the declaration: the grader fills it too.
__constant__ float filter[filterSize][filterSize];

// Copies the 49 weights, which are in host memory, to `filter`.
void setFilter(const float* weights) { CUDA_CHECK(cudaMemcpyToSymbol(filter, weights, sizeof filter)); }

// Sets each output to the weighted sum of the 7 × 7 inputs around it. Inputs outside the image count as 0.
// It is launched with a thread for each pixel, or more: x counts columns, and y rows.
__global__ void convolveDirect(const float* in, float* out, int width, int height) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= height || column >= width) return;

    float sum = 0;
    for (int i = 0; i < filterSize; ++i) {
        for (int j = 0; j < filterSize; ++j) {
            const int y = row + i - radius, x = column + j - radius;
            if (y >= 0 && y < height && x >= 0 && x < width) sum += filter[i][j] * in[y * width + x];
        }
    }
    out[row * width + column] = sum;
}

// Does the same. It is launched with a block for each tile: blockIdx.x counts tiles across, and y down.
__global__ void convolveTiled(const float* in, float* out, int width, int height) {
    constexpr int stagedWidth = tileWidth + 2 * radius, stagedHeight = tileHeight + 2 * radius;
    __shared__ float staged[stagedHeight][stagedWidth];
    const int left = blockIdx.x * tileWidth;
    const int top = blockIdx.y * tileHeight;

    // There are more inputs than threads, so the block strides over them, as a grid does over a long array.
    for (int i = threadIdx.y; i < stagedHeight; i += tileHeight) {
        for (int j = threadIdx.x; j < stagedWidth; j += tileWidth) {
            const int y = top + i - radius, x = left + j - radius;
            staged[i][j] = y >= 0 && y < height && x >= 0 && x < width ? in[y * width + x] : 0;
        }
    }
    __syncthreads();  // a window is mostly what other threads loaded

    float sum = 0;
    for (int i = 0; i < filterSize; ++i) {
        for (int j = 0; j < filterSize; ++j) sum += filter[i][j] * staged[threadIdx.y + i][threadIdx.x + j];
    }
    const int row = top + threadIdx.y, column = left + threadIdx.x;
    if (row < height && column < width) out[row * width + column] = sum;
}

constexpr int patchRows = 8;  // a thread of convolvePatches computes this many rows of four outputs

// A thread takes in one row of inputs at a time, as three float4s, and adds it to every output whose window has it.
// That is 1.3 loads an output in place of 49, and few enough for the cache to serve. `width` must be a multiple of 4.
__global__ void convolvePatches(const float* __restrict__ in, float* __restrict__ out, int width, int height) {
    const int left = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
    const int top = patchRows * (blockIdx.y * blockDim.y + threadIdx.y);
    if (left >= width) return;

    const auto fourAt = [=](unsigned y, unsigned x) {  // as unsigned, a negative index is a very large one
        return y < height && x < width ? *reinterpret_cast<const float4*>(&in[y * width + x]) : float4{};
    };
    float sums[patchRows][4] = {};
#pragma unroll
    for (int down = 0; down < patchRows + 2 * radius; ++down) {
        const int y = top + down - radius;
        const float4 a = fourAt(y, left - 4), b = fourAt(y, left), c = fourAt(y, left + 4);
        const float inputs[] = {a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z};
#pragma unroll
        for (int row = 0; row < patchRows; ++row) {
            if (down < row || down - row >= filterSize) continue;  // decided while compiling
            for (int j = 0; j < filterSize; ++j) {
                for (int x = 0; x < 4; ++x) sums[row][x] += filter[down - row][j] * inputs[x + j];
            }
        }
    }
#pragma unroll
    for (int row = 0; row < patchRows; ++row) {
        const float4 four = {sums[row][0], sums[row][1], sums[row][2], sums[row][3]};
        if (top + row < height) *reinterpret_cast<float4*>(&out[(top + row) * width + left]) = four;
    }
}

// Has the device apply `filter` to the whole of `in`. Both pointers are device pointers.
void launchConvolve(const float* in, float* out, int width, int height) {
    const auto tilesOf = [=](int across, int down) { return dim3((width - 1) / across + 1, (height - 1) / down + 1); };
    if (width % 4 == 0) {
        convolvePatches<<<tilesOf(32 * 4, 2 * patchRows), dim3(32, 2)>>>(in, out, width, height);
    } else {  // rows do not start where a float4 may
        convolveTiled<<<tilesOf(tileWidth, tileHeight), dim3(tileWidth, tileHeight)>>>(in, out, width, height);
    }
    CUDA_CHECK_LAUNCH();
}

std::vector<float> convolveOnHost(const float* in, const float* weights, int width, int height) {
    std::vector<float> out(width * height);
    for (int tap = 0; tap < filterSize * filterSize; ++tap) {  // each adds a shifted copy of the image
        const int down = tap / filterSize - radius, across = tap % filterSize - radius;
        for (int y = max(0, -down); y < min(height, height - down); ++y) {
            for (int x = max(0, -across); x < min(width, width - across); ++x) {
                out[y * width + x] += weights[tap] * in[(y + down) * width + x + across];
            }
        }
    }
    return out;
}

int main(int argc, char** argv) try {
    const std::vector<int> sizes = cudalab::sizesFrom(argc, argv, {800, 600}, 16384, "convolution [width height]");
    const int width = sizes[0], height = sizes[1];

    const std::vector<float> image = cudalab::smallWholeNumbers(width * height);
    const std::vector<float> weights = cudalab::smallWholeNumbers(filterSize * filterSize);
    setFilter(weights.data());

    const cudalab::DeviceBuffer<float> onDevice(image);
    cudalab::Contest contest(convolveOnHost(image.data(), weights.data(), width, height), 2.0 * onDevice.bytes(),
                             "GB/s");
    const float* const in = onDevice.data();
    float* const out = contest.result();

    const dim3 block(32, 8), grid((width + 31) / 32, (height + 7) / 8);
    contest.run("convolveDirect", [=] { convolveDirect<<<grid, block>>>(in, out, width, height); });
    contest.run("launchConvolve", [=] { launchConvolve(in, out, width, height); });
    return contest.exitStatus();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
