// Patch on the reference: the size is in elements, and CUDA takes bytes.
// fails: memory (too-small)
// passes: kernel, free, compute

// replace: n * sizeof(float)
// with: n
