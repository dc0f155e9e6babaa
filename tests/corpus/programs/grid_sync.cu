// A cooperative launch, in which every block reads what the others wrote before the grid's barrier.
#include <cooperative_groups.h>
#include "testbed.cuh"
__global__ void rotate(int* data, int rounds) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    for (int round = 0; round < rounds; ++round) {
        int other = data[(grid.thread_rank() + 77) % grid.size()];
        grid.sync();
        data[grid.thread_rank()] += other;
        grid.sync();
    }
}
int main() {
    Array<int> data(randomNumbers(12 * 64, 100));
    int rounds = 5, supported = 0;
    cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0);
    void* arguments[] = {&data.data, &rounds};
    cudaError_t error = cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotate), 12, 64, arguments);
    std::printf("%d %s\n", supported, cudaGetErrorName(error));
    data.show("rotated");
}
