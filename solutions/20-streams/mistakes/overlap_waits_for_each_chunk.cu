// Patch on the reference: the host waits for each chunk before it queues the next.
// fails: overlap (waits-between)
// passes: pinned, queue, chunks, graph, replay

// replace: const int first = chunk * chunkLength;
// with: const int first = chunk * chunkLength; CUDA_CHECK(cudaDeviceSynchronize());
