// Patch on the reference: the copies are in the stream, and the kernel is not.
// fails: queue (wrong-stream)
// passes: pinned, chunks, graph, replay

// BEGIN queue
CUDA_CHECK(cudaMemcpyAsync(onDevice, input, n * sizeof(float), cudaMemcpyHostToDevice, stream));
launchSoften(onDevice, n, 0);
CUDA_CHECK(cudaMemcpyAsync(output, onDevice, n * sizeof(float), cudaMemcpyDeviceToHost, stream));
// END queue
