// Patch on the reference: the host is let at y while the kernel may still be running.
// fails: wait (missing-sync)
// passes: kernel, cpu, launch, prefetch, arguments

// BEGIN launch
mix<<<(n - 1) / threadsPerBlock + 1, threadsPerBlock>>>(x, y, n, rounds);
CUDA_CHECK_LAUNCH();
// END launch
