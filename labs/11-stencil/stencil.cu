// Lets heat spread through a 3-D block on the GPU, and times two kernels for one step of that.
//
// usage: stencil [nx ny nz]
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <utility>
#include <vector>

constexpr int blockWidth = 32;  // a block of stepCoarsened has blockWidth × blockHeight threads
constexpr int blockHeight = 8;
constexpr int planesPerThread = 8;  // and each takes this many points, along z

// Says whether a point is on one of the six faces, where the temperature stays as it is.
__host__ __device__ bool isOnFace(int x, int y, int z, int nx, int ny, int nz) {
    return x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1;
}

// A point's next temperature, from its own and from the sum of its six neighbours'.
__host__ __device__ float nextValue(float here, float neighbours, float rate) {
    return here + rate * (neighbours - 6 * here);
}

// Writes to `out` the temperatures one step after those of `in`. Point (x, y, z) is element (z * ny + y) * nx + x.
// It is launched with a thread for each point, or more, in three dimensions.
__global__ void stepNaive(const float* in, float* out, int nx, int ny, int nz, float rate) {
    // TODO(naive): copy this thread's point if it is on a face, and otherwise compute it from seven loads.
}

// Does the same. A thread takes one x and y, and planesPerThread values of z from blockIdx.z * planesPerThread on.
__global__ void stepCoarsened(const float* in, float* out, int nx, int ny, int nz, float rate) {
    // TODO(coarsened): walk along z, and keep the points below, here and above in registers.
}

// Has the device take one step from `in` to `out`. Both are device pointers.
void launchStep(const float* in, float* out, int nx, int ny, int nz, float rate) {
    // TODO(launch): launch your faster kernel on a grid that covers every point.
}

// Has the device advance `field` by `steps` steps. `spare` is a device array of the same size, to use as you like.
void simulate(float* field, float* spare, int nx, int ny, int nz, float rate, int steps) {
    // TODO(simulate): call launchStep back and forth between the arrays, and leave the result in `field`.
}

// The rest of the program is given.

std::vector<float> stepOnHost(const std::vector<float>& in, int nx, int ny, int nz, float rate) {
    std::vector<float> out = in;
    for (int i = 0; i < nx * ny * nz; ++i) {
        if (isOnFace(i % nx, i / nx % ny, i / nx / ny, nx, ny, nz)) continue;
        float neighbours = 0;
        for (const int stride : {1, nx, nx * ny}) neighbours += in[i - stride] + in[i + stride];
        out[i] = nextValue(in[i], neighbours, rate);
    }
    return out;
}

// Prints how the centre of a cold cube warms up, when its bottom face is held at 100 degrees.
void warmCube(float rate) {
    const int side = 17, stepsPerLine = 45;
    std::vector<float> start(side * side * side);
    for (int i = 0; i < side * side; ++i) start[i] = 100;
    cudalab::DeviceBuffer<float> field(start), spare(start.size());
    std::printf("\nThe centre of a cube with one face at 100 degrees, and five at 0:\n");
    for (int line = 1; line <= 8; ++line) {
        simulate(field.data(), spare.data(), side, side, side, rate, stepsPerLine);
        std::printf("%5d steps %6.2f\n", line * stepsPerLine, field.toVector()[start.size() / 2]);
    }
}

int main(int argc, char** argv) try {
    const std::vector<int> sizes = cudalab::sizesFrom(argc, argv, {128, 100, 80}, 1024, "stencil [nx ny nz]");
    const int nx = sizes[0], ny = sizes[1], nz = sizes[2];
    const float rate = 0.125F;

    const std::vector<float> field = cudalab::smallWholeNumbers(nx * ny * nz);
    const cudalab::DeviceBuffer<float> onDevice(field);
    cudalab::Contest contest(stepOnHost(field, nx, ny, nz, rate), 2.0 * onDevice.bytes(), "GB/s");
    const float* const in = onDevice.data();
    float* const out = contest.result();

    const dim3 block(32, 4, 2), grid((nx + 31) / 32, (ny + 3) / 4, (nz + 1) / 2);
    contest.run("stepNaive", [=] { stepNaive<<<grid, block>>>(in, out, nx, ny, nz, rate); });
    contest.run("launchStep", [=] { launchStep(in, out, nx, ny, nz, rate); });
    warmCube(rate);
    return contest.exitStatus();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
