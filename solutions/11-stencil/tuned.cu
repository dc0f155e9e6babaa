// stencil.cu, coarsened along x as well. Only stepInFours and its launch differ.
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
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= nx || y >= ny || z >= nz) return;

    const int plane = nx * ny;
    const int i = z * plane + y * nx + x;
    if (isOnFace(x, y, z, nx, ny, nz)) {
        out[i] = in[i];
    } else {
        out[i] =
            nextValue(in[i], in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - plane] + in[i + plane], rate);
    }
}

// Does the same. A thread takes one x and y, and planesPerThread values of z from blockIdx.z * planesPerThread on.
__global__ void stepCoarsened(const float* in, float* out, int nx, int ny, int nz, float rate) {
    const int x = blockIdx.x * blockWidth + threadIdx.x;
    const int y = blockIdx.y * blockHeight + threadIdx.y;
    if (x >= nx || y >= ny) return;

    const int first = blockIdx.z * planesPerThread;
    const int end = min(first + planesPerThread, nz);
    const int plane = nx * ny;
    int i = first * plane + y * nx + x;

    float below = first > 0 ? in[i - plane] : 0;
    float here = in[i];
    for (int z = first; z < end; ++z, i += plane) {
        const float above = z + 1 < nz ? in[i + plane] : 0;
        if (isOnFace(x, y, z, nx, ny, nz)) {
            out[i] = here;
        } else {
            out[i] = nextValue(here, in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + below + above, rate);
        }
        below = here;
        here = above;
    }
}

constexpr int planesPerFour = 4;  // that a thread of stepInFours walks

// A thread takes four points in a row, as a float4. That keeps more bytes in flight, and six of the eight neighbours
// along x are in its own registers. nx must be a multiple of 4.
__global__ void stepInFours(const float* __restrict__ in, float* __restrict__ out, int nx, int ny, int nz, float rate) {
    const int x = 4 * (blockIdx.x * blockWidth + threadIdx.x);
    const int y = blockIdx.y * blockHeight + threadIdx.y;
    if (x >= nx || y >= ny) return;

    const auto fourAt = [=](int i, bool exists) {
        return exists ? *reinterpret_cast<const float4*>(&in[i]) : float4{};
    };
    const int first = blockIdx.z * planesPerFour;
    const int plane = nx * ny;
    int i = first * plane + y * nx + x;

    float4 below = fourAt(i - plane, first > 0), here = fourAt(i, true);
#pragma unroll
    for (int turn = 0; turn < planesPerFour; ++turn, i += plane) {
        const int z = first + turn;
        if (z >= nz) break;
        const bool isInnerRow = y > 0 && y < ny - 1 && z > 0 && z < nz - 1;
        const float4 above = fourAt(i + plane, z + 1 < nz);
        const float4 front = fourAt(i - nx, isInnerRow), back = fourAt(i + nx, isInnerRow);
        const float left = x > 0 ? in[i - 1] : 0, right = x + 4 < nx ? in[i + 4] : 0;

        float4 next = here;
        if (isInnerRow) {
            if (x > 0) next.x = nextValue(here.x, left + here.y + front.x + back.x + below.x + above.x, rate);
            next.y = nextValue(here.y, here.x + here.z + front.y + back.y + below.y + above.y, rate);
            next.z = nextValue(here.z, here.y + here.w + front.z + back.z + below.z + above.z, rate);
            if (x + 4 < nx) next.w = nextValue(here.w, here.z + right + front.w + back.w + below.w + above.w, rate);
        }
        *reinterpret_cast<float4*>(&out[i]) = next;
        below = here;
        here = above;
    }
}

// Has the device take one step from `in` to `out`. Both are device pointers.
void launchStep(const float* in, float* out, int nx, int ny, int nz, float rate) {
    const dim3 block(blockWidth, blockHeight);
    const auto gridOf = [=](int across, int planes) {
        return dim3((nx - 1) / across + 1, (ny - 1) / blockHeight + 1, (nz - 1) / planes + 1);
    };
    if (nx % 4 == 0) {
        stepInFours<<<gridOf(4 * blockWidth, planesPerFour), block>>>(in, out, nx, ny, nz, rate);
    } else {  // rows do not start where a float4 may
        stepCoarsened<<<gridOf(blockWidth, planesPerThread), block>>>(in, out, nx, ny, nz, rate);
    }
    CUDA_CHECK_LAUNCH();
}

// Has the device advance `field` by `steps` steps. `spare` is a device array of the same size, to use as you like.
void simulate(float* field, float* spare, int nx, int ny, int nz, float rate, int steps) {
    float* from = field;
    float* to = spare;
    for (int step = 0; step < steps; ++step) {
        launchStep(from, to, nx, ny, nz, rate);  // a launch starts only when the one before it has ended
        std::swap(from, to);
    }
    if (from != field) CUDA_CHECK(cudaMemcpyAsync(field, from, sizeof(float) * nx * ny * nz, cudaMemcpyDeviceToDevice));
}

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
