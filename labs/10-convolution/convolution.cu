// Applies a 7 × 7 filter to an image on the GPU, directly and in tiles, and times both.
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
void setFilter(const float* weights) {
    // TODO(filter): copy the weights to constant memory, and check the call.
}

// Sets each output to the weighted sum of the 7 × 7 inputs around it. Inputs outside the image count as 0.
// It is launched with a thread for each pixel, or more: x counts columns, and y rows.
__global__ void convolveDirect(const float* in, float* out, int width, int height) {
    // TODO(direct): add up filter times input over this thread's window, straight from global memory.
}

// Does the same. It is launched with a block for each tile: blockIdx.x counts tiles across, and y down.
__global__ void convolveTiled(const float* in, float* out, int width, int height) {
    // TODO(tiled): load the tile and its halo into shared memory, then take every window from there.
}

// Has the device apply `filter` to the whole of `in`. Both pointers are device pointers.
void launchConvolve(const float* in, float* out, int width, int height) {
    // TODO(launch): launch your faster kernel on a grid that covers the image.
}

// The rest of the program is given.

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
