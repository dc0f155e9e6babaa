// Patch on the reference: it works on Linux, and stops the program in WSL2.
// fails: prefetch (unsupported)
// passes: kernel, cpu, launch, wait, arguments

// BEGIN prefetch
CUDA_CHECK(prefetchAsync(x, n * sizeof(unsigned), 0));
CUDA_CHECK(prefetchAsync(y, n * sizeof(unsigned), 0));
return true;
// END prefetch
