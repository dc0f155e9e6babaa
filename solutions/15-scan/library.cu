// Patch on the reference: CUB does the work.
// library: CUB
#include <cub/device/device_scan.cuh>

// BEGIN launch
size_t bytes = (n / 64 + 1024) * sizeof(unsigned);
CUDA_CHECK(cub::DeviceScan::InclusiveSum(scratch, bytes, x, y, n));
// END launch
