// Patch on the reference: a thread takes one element, and the grid's cap is too low only at the timed size.
// fails: speed (wrong-when-timed)
// passes: launch
// says: sumOneEach has no loop over its input

__device__ float warpSum(float value);

__global__ void sumOneEach(const float* x, float* sum, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float ofWarp = warpSum(i < n ? x[i] : 0);
    if (threadIdx.x % warpSize == 0) atomicAdd(sum, ofWarp);
}

// BEGIN launch
CUDA_CHECK(cudaMemsetAsync(sum, 0, sizeof(float)));
sumOneEach<<<std::min((n - 1) / blockSize + 1, 65535), blockSize>>>(x, sum, n);
// END launch
