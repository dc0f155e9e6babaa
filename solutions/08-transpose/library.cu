// Patch on the reference: a copy of the same bytes shows what the memory can deliver.
// library: device copy
// unverified: it transposes nothing

// BEGIN launch
CUDA_CHECK(cudaMemcpyAsync(out, in, sizeof(float) * rows * columns, cudaMemcpyDeviceToDevice));
// END launch
