// CUB's collectives in a kernel of ours, and its device-wide algorithms, on sizes that leave a ragged last tile.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include "testbed.cuh"
__global__ void collectives(const int* in, int* out) {
    using Sort = cub::BlockRadixSort<int, 64, 2>;
    using Scan = cub::BlockScan<int, 64>;
    using Reduce = cub::BlockReduce<int, 64>;
    __shared__ union {
        Sort::TempStorage sort;
        Scan::TempStorage scan;
        Reduce::TempStorage reduce;
    } storage;
    int t = threadIdx.x, items[2] = {in[2 * t], in[2 * t + 1]};
    Sort(storage.sort).Sort(items);
    __syncthreads();
    Scan(storage.scan).ExclusiveSum(items, items);
    __syncthreads();
    int total = Reduce(storage.reduce).Sum(items[0], 50);
    out[t] = t == 0 ? total : items[1];
}
template <class Algorithm>
void withScratch(Algorithm algorithm) {
    size_t bytes = 0;
    algorithm(nullptr, bytes);
    algorithm(Array<char>(bytes), bytes);
}
struct Odd {
    __device__ bool operator()(int value) const { return value % 2; }
};
int main() {
    const int n = 20011;
    Array<int> in(randomNumbers(n, 1000)), out(n), few(64), one(1);
    collectives<<<1, 64>>>(in, few);
    few.show("collectives");
    withScratch([&](char* scratch, size_t& bytes) { cub::DeviceReduce::Sum(scratch, bytes, in.data, one.data, n); });
    one.show("sum");
    withScratch(
        [&](char* scratch, size_t& bytes) { cub::DeviceScan::ExclusiveSum(scratch, bytes, in.data, out.data, n); });
    out.show("scan");
    withScratch([&](char* scratch, size_t& bytes) {
        cub::DeviceSelect::If(scratch, bytes, in.data, out.data, one.data, n, Odd{});
    });
    one.show("selected");
    out.show("select");
    withScratch([&](char* scratch, size_t& bytes) {
        cub::DeviceHistogram::HistogramEven(scratch, bytes, in.data, few.data, 65, 0, 1024, n);
    });
    few.show("histogram");
}
