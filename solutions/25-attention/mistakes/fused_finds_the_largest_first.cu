// Patch on the reference: a first pass over k finds the largest score, so the softmax is not online.
// fails: fused (reloaded)
// fails: speed (slow)
// passes: attend, launch
__device__ float largestScore(const float (&query)[64], const half* k, int keys, float* tile) {
    float largest = -INFINITY;
    for (int start = 0; start < keys; start += 32) {
        const int count = min(32, keys - start);
        for (int i = threadIdx.x; i < count * 64; i += blockDim.x) tile[i] = __half2float(k[start * 64 + i]);
        __syncthreads();
        for (int key = 0; key < count; ++key) {
            float score = 0;
#pragma unroll
            for (int d = 0; d < 64; ++d) score += query[d] * tile[key * 64 + d];
            largest = fmaxf(largest, score);
        }
        __syncthreads();
    }
    return largest;
}

// With 16 bytes a load, q leaves unused most of the sectors that it is allowed.
__device__ float elementOf(const half* row, int d) {
    const uint4 eight = reinterpret_cast<const uint4*>(row)[d / 8];
    return __half2float(reinterpret_cast<const half*>(&eight)[d % 8]);
}

// replace: __half2float(q[row * width + d])
// with: elementOf(q + row * width, d)
// replace: float peak = -INFINITY, weights = 0;
// with: float peak = largestScore(mine, k + blockIdx.y * keys * width, keys, tileK), weights = 0;
