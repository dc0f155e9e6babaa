// A graph built node by node, with a kernel's argument changed between launches.
#include "testbed.cuh"
__global__ void add(int* data, int amount) { data[threadIdx.x] += amount * threadIdx.x; }
int main() {
    Array<int> data(32);
    int *pinned, amount = 3;
    cudaMallocHost(&pinned, 32 * sizeof(int));
    cudaGraph_t graph;
    cudaGraphNode_t clear, kernel, copy, print;
    cudaGraphCreate(&graph, 0);
    cudaMemsetParams fill{data.data, 0, 7, sizeof(int), 32, 1};
    cudaGraphAddMemsetNode(&clear, graph, nullptr, 0, &fill);
    void* arguments[] = {&data.data, &amount};
    cudaKernelNodeParams launch{reinterpret_cast<void*>(add), dim3(1), dim3(32), 0, arguments, nullptr};
    cudaGraphAddKernelNode(&kernel, graph, &clear, 1, &launch);
    cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, pinned, data, 32 * sizeof(int), cudaMemcpyDeviceToHost);
    cudaHostNodeParams host{[](void* values) { std::printf("%d\n", static_cast<int*>(values)[31]); }, pinned};
    cudaGraphAddHostNode(&print, graph, &copy, 1, &host);
    cudaGraphExec_t runnable;
    cudaGraphInstantiate(&runnable, graph);
    amount = 10;
    cudaGraphLaunch(runnable, 0);
    cudaGraphExecKernelNodeSetParams(runnable, kernel, &launch);
    cudaGraphLaunch(runnable, 0);
    cudaDeviceSynchronize();
    data.show("data");
    cudaGraphExecDestroy(runnable);
    cudaGraphDestroy(graph);
    cudaFreeHost(pinned);
}
