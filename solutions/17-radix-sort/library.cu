// Patch on the reference: CUB does the work. It wants its scratch memory in one piece, which is allocated once.
// library: CUB
#include <cub/device/device_radix_sort.cuh>

// BEGIN launch
static cudalab::DeviceBuffer<char> room;
size_t bytes = 0;
CUDA_CHECK(cub::DeviceRadixSort::SortKeys(nullptr, bytes, keys, sorted, n));
if (room.size() < bytes) room = cudalab::DeviceBuffer<char>(bytes);
CUDA_CHECK(cub::DeviceRadixSort::SortKeys(room.data(), bytes, keys, sorted, n));
// END launch
