// Patch on the reference: a grid-stride loop, a grid from the occupancy API, common's timer, and a warm-up.
#include <algorithm>

// BEGIN kernel
const size_t stride = static_cast<size_t>(gridDim.x) * blockDim.x;
#pragma unroll 4
for (size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += stride) c[i] = a[i] + b[i];
// END kernel

// BEGIN launch
int blocksToFillDevice = 0;
int threadsPerBlock = 0;
CUDA_CHECK(cudaOccupancyMaxPotentialBlockSize(&blocksToFillDevice, &threadsPerBlock, vecAdd));
vecAdd<<<std::min(blocksToFillDevice, (n - 1) / threadsPerBlock + 1), threadsPerBlock>>>(a, b, c, n);
CUDA_CHECK_LAUNCH();
// END launch

// BEGIN timing
launchVecAdd(a, b, c, n);
cudalab::EventTimer timer;
timer.start();
launchVecAdd(a, b, c, n);
return timer.stop();
// END timing
