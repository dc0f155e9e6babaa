#include <cudalab/exports.cuh>

#include CUDALAB_SUBMISSION

// Streams and graphs cannot come from Python, so these adapters make them. Each is a template whose return type names
// the student's function, so that a missing one costs only its own steps.

// The trace of the copy says whether the array is pinned.
template <typename Count>
auto cudalabAllocatePinned(float* onDevice, Count n) -> decltype(void(freePinned(allocatePinned(n)))) {
    auto* array = allocatePinned(n);
    if (array == nullptr) return;
    cudaMemcpy(array, onDevice, sizeof(float) * n, cudaMemcpyDefault);
    freePinned(array);
}
CUDALAB_ADAPTED(allocatePinned, cudalabAllocatePinned, float*, int);

template <typename Count>
auto cudalabQueueChunk(float* input, float* output, float* onDevice,
                       Count n) -> decltype(void(queueChunk(input, output, onDevice, n, cudaStream_t{}))) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    queueChunk(input, output, onDevice, n, stream);
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
}
CUDALAB_ADAPTED(queueChunk, cudalabQueueChunk, float*, float*, float*, int);

// The tests take the time from the trace.
template <typename Work>
void cudalabTime(Work work) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    work();
    cudaDeviceSynchronize();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, stop);
}

// It reads all through the output, as a caller would, which is a finding if some of the work was not waited for.
template <typename Count>
auto cudalabSoftenInChunks(float* input, float* output, float* onDevice,
                           Count n) -> decltype(void(softenInChunks(input, output, onDevice, n))) {
    cudalabTime([&] {
        softenInChunks(input, output, onDevice, n);
        for (int i = n - 1; i >= 0; i -= 1024) {
            [[maybe_unused]] const float sample = static_cast<volatile float*>(output)[i];
        }
    });
}
CUDALAB_ADAPTED(softenInChunks, cudalabSoftenInChunks, float*, float*, float*, int);

void cudalabCopyBothWays(float* input, float* output, float* onDevice, int n) {
    cudalabTime([&] {
        cudaMemcpy(onDevice, input, sizeof(float) * n, cudaMemcpyDefault);
        cudaMemcpy(output, onDevice, sizeof(float) * n, cudaMemcpyDefault);
    });
}
CUDALAB_FUNCTION(cudalabCopyBothWays, float*, float*, float*, int);

// Returns whether there was a graph that could be launched.
template <typename Count>
auto cudalabRecordPasses(float* onDevice, Count n, int passes,
                         int launches) -> decltype(recordPasses(onDevice, n, passes) != nullptr) {
    cudaGraphExec_t graph = recordPasses(onDevice, n, passes);
    if (graph == nullptr) return false;
    for (int launch = 0; launch < launches; ++launch) cudaGraphLaunch(graph, cudaStream_t{});
    cudaDeviceSynchronize();
    return cudaGraphExecDestroy(graph) == cudaSuccess;
}
CUDALAB_ADAPTED(recordPasses, cudalabRecordPasses, float*, int, int, int);

__global__ void cudalabCountRun(int* runs) { ++*runs; }

template <typename Count>
auto cudalabReplay(int* runs, Count times) -> decltype(void(replay(cudaGraphExec_t{}, times))) {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudalabCountRun<<<1, 1, 0, stream>>>(runs);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    replay(executable, times);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
}
CUDALAB_ADAPTED(replay, cudalabReplay, int*, int);
