// Patch on the reference: the copy's size is in elements, not bytes.
// fails: download (short-copy)
// passes: allocate, upload, compute, release, round-trip

// BEGIN download
return cudaMemcpy(y, deviceY, n, cudaMemcpyDeviceToHost);
// END download
