// Patch on the reference: N / T blocks leave out the last elements.
// fails: launch (too-few-threads)
// passes: kernel, cpu, wait, prefetch, arguments
// says: the last 232 elements

// BEGIN launch
mix<<<n / threadsPerBlock, threadsPerBlock>>>(x, y, n, rounds);
CUDA_CHECK_LAUNCH();
CUDA_CHECK(cudaDeviceSynchronize());
// END launch
