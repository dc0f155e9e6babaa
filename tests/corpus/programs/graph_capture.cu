// A graph captured from two streams that fork and join, launched several times.
#include "testbed.cuh"
__global__ void add(int* data, int amount) { data[threadIdx.x] += amount; }
__global__ void mix(int* a, const int* b) { a[threadIdx.x] = 2 * a[threadIdx.x] + b[threadIdx.x]; }
int main() {
    Array<int> a(randomNumbers(64, 10)), b(64);
    int* pinned;
    cudaMallocHost(&pinned, 64 * sizeof(int));
    cudaStream_t first, second;
    cudaEvent_t fork, join;
    cudaStreamCreate(&first), cudaStreamCreate(&second), cudaEventCreate(&fork), cudaEventCreate(&join);
    cudaGraph_t graph;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(b, 0, 64 * sizeof(int), first);
    cudaEventRecord(fork, first);
    cudaStreamWaitEvent(second, fork);
    add<<<1, 64, 0, first>>>(a, 1);
    add<<<1, 64, 0, second>>>(b, 5);
    cudaEventRecord(join, second);
    cudaStreamWaitEvent(first, join);
    mix<<<1, 64, 0, first>>>(a, b);
    cudaMemcpyAsync(pinned, a, 64 * sizeof(int), cudaMemcpyDeviceToHost, first);
    cudaStreamEndCapture(first, &graph);
    size_t nodes = 0;
    cudaGraphGetNodes(graph, nullptr, &nodes);
    std::printf("%zu nodes\n", nodes);
    a.show("before any launch");
    cudaGraphExec_t runnable;
    cudaGraphInstantiate(&runnable, graph, nullptr, nullptr, 0);
    cudaGraphDestroy(graph);
    for (int i = 0; i < 3; ++i) cudaGraphLaunch(runnable, first);
    cudaStreamSynchronize(first);
    std::printf("%d %d\n", pinned[0], pinned[63]);
    cudaGraphExecDestroy(runnable);
    cudaStreamDestroy(first), cudaStreamDestroy(second), cudaEventDestroy(fork), cudaEventDestroy(join);
    cudaFreeHost(pinned);
}
