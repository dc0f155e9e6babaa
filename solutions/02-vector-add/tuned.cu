// Patch on the reference: 16 bytes a load, so that fewer instructions keep more bytes in flight.

__global__ void vecAddFour(const unsigned* __restrict__ a, const unsigned* __restrict__ b, unsigned* __restrict__ c,
                           int n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned groups = n / 4;
    if (i < groups) {
        // cudaMalloc aligns an array to 256 bytes, so each group of four is aligned as a uint4 must be.
        const uint4 x = reinterpret_cast<const uint4*>(a)[i];
        const uint4 y = reinterpret_cast<const uint4*>(b)[i];
        reinterpret_cast<uint4*>(c)[i] = make_uint4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
    } else if (i == groups) {
        for (int rest = 4 * groups; rest < n; ++rest) c[rest] = a[rest] + b[rest];
    }
}

// BEGIN launch
const int threadsPerBlock = 512;
const int threads = n / 4 + 1;  // the last one takes what does not fill a group
vecAddFour<<<(threads - 1) / threadsPerBlock + 1, threadsPerBlock>>>(a, b, c, n);
CUDA_CHECK_LAUNCH();
// END launch
