// Patch on the reference: when the second allocation fails, the first is lost.
// fails: allocate (leak)
// passes: upload, compute, download, release, round-trip
// says: cudaMalloc number 2 failing

// BEGIN allocate
const cudaError_t error = cudaMalloc(deviceX, n * sizeof(float));
if (error != cudaSuccess) return error;
return cudaMalloc(deviceY, n * sizeof(float));
// END allocate
