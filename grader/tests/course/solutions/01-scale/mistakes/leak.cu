// Patch on the reference: nothing is freed.
// fails: round-trip (leak)

// BEGIN round-trip
CUDA_CHECK(cudaMemcpy(x, onDevice, n * sizeof(float), cudaMemcpyDeviceToHost));
// END round-trip
