#define BUG 1  // global-race: two nodes of a graph use one buffer, and no edge joins them
// says: Two graph nodes race
__global__ void increment(int* data) {
    ++data[threadIdx.x];  // HERE
}
int main() {
    int* data;
    cudaMalloc(&data, 32 * sizeof(int));
    cudaMemset(data, 0, 32 * sizeof(int));
    cudaGraph_t graph;
    cudaGraphNode_t first, second;
    cudaGraphExec_t runnable;
    void* arguments[] = {&data};
    cudaKernelNodeParams launch{reinterpret_cast<void*>(increment), dim3(1), dim3(32), 0, arguments, nullptr};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&first, graph, nullptr, 0, &launch);            // HERE
    cudaGraphAddKernelNode(&second, graph, &first, BUG ? 0 : 1, &launch);  // HERE
    cudaGraphInstantiate(&runnable, graph);
    cudaGraphLaunch(runnable, 0);  // HERE
    cudaDeviceSynchronize();
    cudaGraphExecDestroy(runnable);
    cudaGraphDestroy(graph);
    cudaFree(data);
}
