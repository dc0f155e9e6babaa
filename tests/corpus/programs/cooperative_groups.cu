// Tiles, coalesced and labelled groups, their collectives, and a group's asynchronous copy.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include "testbed.cuh"
namespace cg = cooperative_groups;
__global__ void tiles(const int* in, int* out) {
    __shared__ alignas(16) int staged[128];
    cg::thread_block block = cg::this_thread_block();
    cg::memcpy_async(block, staged, in + blockIdx.x * 128, sizeof staged);
    cg::wait(block);
    auto warp = cg::tiled_partition<32>(block);
    auto eight = cg::tiled_partition<8>(warp);
    int value = staged[127 - block.thread_rank()];
    int result = cg::reduce(warp, value, cg::plus<int>()) + cg::inclusive_scan(eight, value);
    result += eight.shfl(value, 3) + eight.ballot(value % 2) + eight.meta_group_rank();
    result += cg::reduce(cg::labeled_partition(warp, value % 3), value, cg::greater<int>());
    result += cg::reduce(cg::tiled_partition<64>(block), value, cg::plus<int>());
    out[globalIndex()] = result;
}
__global__ void countOdd(const int* in, int* count) {
    if (in[globalIndex()] % 2 == 0) return;
    cg::coalesced_group active = cg::coalesced_threads();
    int total = cg::reduce(active, in[globalIndex()], cg::plus<int>());
    if (active.thread_rank() == 0) atomicAdd(count, active.size()), atomicAdd(count + 1, total);
}
int main() {
    Array<int> in(randomNumbers(256, 1000)), out(256), count(zeros(2));
    tiles<<<2, 128>>>(in, out);
    countOdd<<<2, 128>>>(in, count);
    out.show("tiles");
    count.show("odd");
}
