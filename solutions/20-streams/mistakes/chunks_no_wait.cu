// Patch on the reference: destroying a stream does not wait for its work.
// fails: chunks (missing-sync)
// passes: pinned, queue, graph, replay

// BEGIN chunks
const int length = n / 8 + 1;
for (int first = 0; first < n; first += length) {
    cudaStream_t stream;
    CUDA_CHECK(cudaStreamCreate(&stream));
    queueChunk(input + first, output + first, onDevice + first, std::min(length, n - first), stream);
    CUDA_CHECK(cudaStreamDestroy(stream));
}
// END chunks
