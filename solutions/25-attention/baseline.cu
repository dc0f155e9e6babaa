// Patch on the reference: two passes over the keys, with nothing shared.
// fails: speed (slow)
__global__ void attendTwice(const half* q, const half* k, const half* v, half* out, int queries, int keys) {
    const int query = blockIdx.x * blockDim.x + threadIdx.x;
    if (query >= queries) return;
    const int row = (blockIdx.y * queries + query) * 64, head = blockIdx.y * keys * 64;
    const auto scoreOf = [&](int key) {
        float score = 0;
#pragma unroll
        for (int d = 0; d < 64; ++d) score += __half2float(q[row + d]) * __half2float(k[head + key * 64 + d]);
        return score / 8;
    };
    float largest = -INFINITY, total = 0, sums[64] = {};
    for (int key = 0; key < keys; ++key) largest = fmaxf(largest, scoreOf(key));
    for (int key = 0; key < keys; ++key) {
        const float weight = expf(scoreOf(key) - largest);
        total += weight;
#pragma unroll
        for (int d = 0; d < 64; ++d) sums[d] += weight * __half2float(v[head + key * 64 + d]);
    }
#pragma unroll
    for (int d = 0; d < 64; ++d) out[row + d] = __float2half(sums[d] / total);
}

// BEGIN launch
attendTwice<<<dim3((queries + 127) / 128, heads), 128>>>(q, k, v, out, queries, keys);
CUDA_CHECK_LAUNCH();
// END launch
