// Patch on the reference: CUB does the work.
// library: CUB
#include <cub/device/device_select.cuh>

struct IsAbove {
    int threshold;
    __device__ bool operator()(int value) const { return value > threshold; }
};

// BEGIN launch
size_t bytes = (n / 64 + 1024) * sizeof(unsigned);
CUDA_CHECK(cub::DeviceSelect::If(scratch, bytes, x, kept, count, n, IsAbove{threshold}));
// END launch
