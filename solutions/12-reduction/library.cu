// Patch on the reference: CUB does the work, in scratch memory that is allocated once.
// library: CUB
#include <cub/device/device_reduce.cuh>

// BEGIN launch
static cudalab::DeviceBuffer<char> scratch;
size_t bytes = 0;
CUDA_CHECK(cub::DeviceReduce::Sum(nullptr, bytes, x, sum, n));
if (scratch.size() < bytes) scratch = cudalab::DeviceBuffer<char>(bytes);
CUDA_CHECK(cub::DeviceReduce::Sum(scratch.data(), bytes, x, sum, n));
// END launch
