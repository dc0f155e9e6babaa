// Patch on the reference: one loop for both kernels, in which a block takes two rows at a time, on a stream of its own.
template <typename Body>
__device__ void forEach(int n, Body body) {
    for (long long tile = 2LL * blockIdx.x * blockDim.x; tile < n; tile += 2LL * gridDim.x * blockDim.x) {
        for (int row = 0; row < 2; ++row) {
            const long long i = tile + row * blockDim.x + threadIdx.x;
            if (i < n) body(i);
        }
    }
}

// BEGIN fill
forEach(n, [=](unsigned i) { values[i] = offset + i; });
// END fill

// BEGIN multiply
forEach(n, [=](int i) { c[i] = b[i] * a[i]; });
// END multiply

// BEGIN allocate
void* memory;
return cudaMallocManaged(&memory, 4ULL * n, cudaMemAttachGlobal) ? nullptr : static_cast<unsigned*>(memory);
// END allocate

// BEGIN launch
cudaStream_t stream;
cudaStreamCreate(&stream);
multiply<<<dim3(blocks), dim3(threadsPerBlock), 0, stream>>>(b, a, c, n);
cudaStreamSynchronize(stream);
cudaStreamDestroy(stream);
// END launch
