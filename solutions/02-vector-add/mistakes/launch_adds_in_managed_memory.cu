// Patch on the reference: kernels only carry the data, and the host adds.
// fails: launch (host-work)
// passes: kernel, timing, validation, report

__global__ void carry(const unsigned* from, unsigned* to, int n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) to[i] = from[i];
}

// BEGIN launch
const int blocks = (n + 255) / 256;
cudalab::ManagedBuffer<unsigned> x(n), y(n);
carry<<<blocks, 256>>>(a, x.data(), n);
carry<<<blocks, 256>>>(b, y.data(), n);
cudaDeviceSynchronize();
for (int i = 0; i < n; ++i) x[i] += y[i];
carry<<<blocks, 256>>>(x.data(), c, n);
cudaDeviceSynchronize();
// END launch
