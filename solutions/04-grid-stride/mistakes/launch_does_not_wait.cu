// Patch on the reference: the host is let at c while the kernel may still be running.
// fails: launch (missing-sync)
// passes: fill, multiply, sharing, allocate

// BEGIN launch
multiply<<<blocks, threadsPerBlock>>>(a, b, c, n);
CUDA_CHECK_LAUNCH();
// END launch
