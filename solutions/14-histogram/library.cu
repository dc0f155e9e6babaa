// Patch on the reference: CUB does the work, in scratch memory that is allocated once.
// library: CUB
#include <cub/device/device_histogram.cuh>

// BEGIN launch
static cudalab::DeviceBuffer<char> scratch;
size_t bytes = 0;
CUDA_CHECK(cub::DeviceHistogram::HistogramEven(nullptr, bytes, x, bins, binCount + 1, 0, binCount, n));
if (scratch.size() < bytes) scratch = cudalab::DeviceBuffer<char>(bytes);
CUDA_CHECK(cub::DeviceHistogram::HistogramEven(scratch.data(), bytes, x, bins, binCount + 1, 0, binCount, n));
// END launch
