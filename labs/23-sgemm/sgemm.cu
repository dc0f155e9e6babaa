// Multiplies two matrices with a patch of the result in each thread's registers, and reports the kernel's occupancy.
//
// usage: sgemm [m n k]
#include <cstdio>
#include <cudalab/buffers.cuh>
#include <cudalab/check.cuh>
#include <cudalab/demo.cuh>
#include <vector>

constexpr int blockSide = 16;                    // a block has blockSide × blockSide threads
constexpr int patchSize = 8;                     // a thread computes patchSize × patchSize elements of c
constexpr int tileSize = blockSide * patchSize;  // and so a block computes tileSize × tileSize
constexpr int blockThreads = blockSide * blockSide;

// Sets c, which is m × n, to the product of a, which is m × k, and b, which is k × n.
// It is launched with a block for each tile of c: blockIdx.x counts tiles across, and y down.
// The launch bounds ask the compiler to use few enough registers for two blocks to share a multiprocessor.
__global__ void __launch_bounds__(blockThreads, 2)
    sgemmPatches(const float* a, const float* b, float* c, int m, int n, int k) {
    // TODO(patches): in each round, stage a slice of a and of b, and add outer products to this thread's patch.
}

// Has the device set c to the product of a and b. All three are device pointers.
void launchSgemm(const float* a, const float* b, float* c, int m, int n, int k) {
    // TODO(launch): launch a block for each tile of c.
}

// Returns how many blocks fit at once on a multiprocessor of an A100, by the rules in the README. Each has `threads`
// threads, with `registers` registers each, and `sharedBytes` of shared memory.
int residentBlocks(int threads, int registers, int sharedBytes) {
    // TODO(occupancy): find the limit that each resource sets, and return the lowest.
    return -1;
}

// The rest of the program is given.

int main(int argc, char** argv) try {
    const std::vector<int> sizes = cudalab::sizesFrom(argc, argv, {300, 400, 208}, 16384, "sgemm [m n k]");
    const int m = sizes[0], n = sizes[1], k = sizes[2];

    cudaFuncAttributes kernel{};
    int here = 0;
    CUDA_CHECK(cudaFuncGetAttributes(&kernel, sgemmPatches));
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&here, sgemmPatches, blockThreads, 0));
    const int shared = static_cast<int>(kernel.sharedSizeBytes);
    std::printf("sgemmPatches has %d registers a thread and %d bytes of shared memory\n", kernel.numRegs, shared);
    std::printf("Blocks on a multiprocessor: %d on this device, and by your count %d on an A100\n", here,
                residentBlocks(blockThreads, max(kernel.numRegs, 1), shared));

    const std::vector<float> hostA = cudalab::smallWholeNumbers(m * k), hostB = cudalab::smallWholeNumbers(k * n);
    const cudalab::DeviceBuffer<float> a(hostA), b(hostB);
    cudalab::Contest contest(cudalab::hostProduct(hostA, hostB, m, n, k), 2.0 * m * n * k, "GFLOP/s");
    contest.run("launchSgemm", [&] { launchSgemm(a.data(), b.data(), contest.result(), m, n, k); });
    return contest.exitStatus();
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
}
