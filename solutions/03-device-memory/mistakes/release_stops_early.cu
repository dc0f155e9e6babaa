// Patch on the reference: when the first cudaFree fails, the second is never tried.
// fails: release (leak)
// passes: allocate, upload, compute, download, round-trip

// BEGIN release
const cudaError_t error = cudaFree(deviceX);
return error != cudaSuccess ? error : cudaFree(deviceY);
// END release
