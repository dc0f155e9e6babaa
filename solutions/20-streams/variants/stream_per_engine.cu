// Patch on the reference: registered memory, a stream for each engine joined by events, and a graph built by hand.

// BEGIN pinned
const size_t bytes = (sizeof(float) * n + 4095) / 4096 * 4096;
float* array = (float*)aligned_alloc(4096, bytes);
CUDA_CHECK(cudaHostRegister(array, bytes, cudaHostRegisterDefault));
return array;
// END pinned

// BEGIN pinned-free
cudaHostUnregister(array);
free(array);
// END pinned-free

// BEGIN chunks
cudaStream_t up, run, down;
for (auto* stream : {&up, &run, &down}) cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
cudaEvent_t done;
cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
for (long long part = 0; part < 8; part++) {
    const int from = n * part / 8, count = n * (part + 1) / 8 - from;
    if (count == 0) continue;
    cudaMemcpyAsync(onDevice + from, input + from, count * 4ul, cudaMemcpyDefault, up);
    cudaEventRecord(done, up);
    cudaStreamWaitEvent(run, done);
    launchSoften(onDevice + from, count, run);
    cudaEventRecord(done, run);
    cudaStreamWaitEvent(down, done);
    cudaMemcpyAsync(output + from, onDevice + from, count * 4ul, cudaMemcpyDefault, down);
}
cudaStreamSynchronize(down);
cudaEventDestroy(done);
for (auto stream : {up, run, down}) cudaStreamDestroy(stream);
// END chunks

// BEGIN graph
cudaGraph_t graph;
CUDA_CHECK(cudaGraphCreate(&graph, 0));
void* arguments[] = {&onDevice, &n};
cudaKernelNodeParams launch = {(void*)soften, dim3((n + 127) / 128), dim3(128), 0, arguments, nullptr};
cudaGraphNode_t previous = nullptr;
for (int pass = 0; pass < passes; pass++) {
    cudaGraphNode_t node;
    CUDA_CHECK(cudaGraphAddKernelNode(&node, graph, pass ? &previous : nullptr, pass ? 1 : 0, &launch));
    previous = node;
}
cudaGraphExec_t executable;
CUDA_CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
cudaGraphDestroy(graph);
return executable;
// END graph

// BEGIN replay
while (times--) cudaGraphLaunch(graph, cudaStreamPerThread);
cudaDeviceSynchronize();
// END replay
