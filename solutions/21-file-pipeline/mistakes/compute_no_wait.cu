// Patch on the reference: the host goes on to the results while the kernel may still be writing them.
// fails: compute (not-waited)
// passes: kernel, memory, free, program

// replace: CUDA_CHECK(cudaDeviceSynchronize());
// with:
