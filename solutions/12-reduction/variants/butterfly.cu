// No common and no main: a shared tree in extern memory that ends in __syncwarp, a butterfly, and a copy that clears.
template <typename T>
static __device__ T share(const float* __restrict__ x, int n) {
    T total = 0;
    for (int i = blockDim.x * blockIdx.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) total += x[i];
    return total;
}

static __device__ float tree(float value) {
    extern __shared__ float s[];
    const int t = threadIdx.x;
    s[t] = value;
    __syncthreads();
    for (unsigned d = blockDim.x >> 1; d >= 32; d >>= 1) {
        if (t < d) s[t] += s[t + d];
        __syncthreads();
    }
    for (int d = 16; d && t < 32; d >>= 1) {
        if (t < d) s[t] += s[t + d];
        __syncwarp();
    }
    return s[t];
}

__global__ void sumOneBlock(const float* x, float* sum, int n) {
    const float total = tree(share<double>(x, n));
    if (!threadIdx.x) sum[0] = total;
}

__global__ void sumManyBlocks(const float* x, float* sum, int n) {
    if (blockIdx.x * blockDim.x >= n) return;
    const float total = tree(share<float>(x, n));
    if (!threadIdx.x) atomicAdd(sum, total);
}

__global__ void sumWithShuffles(const float* x, float* sum, int n) {
    __shared__ float s[32];
    float total = share<float>(x, n);
    for (int bit = 1; bit < warpSize; bit <<= 1) total += __shfl_xor_sync(~0u, total, bit);
    if ((threadIdx.x & 31) == 31) s[threadIdx.x >> 5] = total;
    __syncthreads();
    if (threadIdx.x) return;
    for (int warp = 1; warp < blockDim.x / 32; warp++) total += s[warp];
    atomicAdd(sum, total);
}

void launchSum(const float* x, float* sum, int n) {
    const float zero = 0;
    int multiprocessors;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    cudaMemcpy(sum, &zero, sizeof zero, cudaMemcpyHostToDevice);
    sumWithShuffles<<<4 * multiprocessors, 512>>>(x, sum, n);
}
